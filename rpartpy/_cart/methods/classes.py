"""Classification trees: a node predicts its least costly class, and a split lowers an impurity."""

import math
from typing import Any, NamedTuple

import numpy as np

from rpartpy._cart.kernel import criterion
from rpartpy._cart.kernel.criterion import (
    Criterion,
    Evaluated,
    Losses,
    add_loss,
    count_labels,
    labelled,
)
from rpartpy._cart.kernel.state import Data, Work
from rpartpy._cart.methods.base import CartMethod, Parms, Setup, kernel_weights
from rpartpy._data.arguments import float_array, in_class_order, is_labelled, read_loss
from rpartpy._data.design import Design
from rpartpy._data.scale import Scale
from rpartpy._extended_sums import sum_by_group
from rpartpy._jit import inlined, new_kind
from rpartpy._messages import choice, listing
from rpartpy._tree.model import Model, Training
from rpartpy._types import Floats, Ints

KIND = new_kind()
GINI, INFORMATION, MISCLASSIFICATION = range(3)
MEASURES = {
    "gini": GINI,
    "information": INFORMATION,
    "entropy": INFORMATION,
    "deviance": INFORMATION,
    "misclassification": MISCLASSIFICATION,
}
_BOUNDS = {
    GINI: criterion.SQUARES,
    INFORMATION: criterion.DIVERGENCE,
    MISCLASSIFICATION: criterion.ONE_LABEL_EACH,
}
_MEANINGS = {
    "gini": "Gini index per row, which is the Brier score",
    "entropy": "entropy per row, which is the log loss",
    "deviance": "deviance per row",
}
_PRIOR_TOLERANCE = 1e-6
_ENOUGH_ROWS = 10  # of a class, however many folds there are


class _Pricing(NamedTuple):
    """What a node's risk is made of. It travels as the rows of `Criterion.parms`."""

    measure: Any  # the impurity that cp acts on
    factor: Any  # 2 turns entropy into deviance
    multipliers: Floats  # prior / class share
    pseudo_counts: Floats  # one row's weight, shared by the priors; keeps held-out logs finite
    loss: Floats  # (true, predicted)
    held_out_loss: Floats

    def packed(self) -> Floats:
        return np.vstack([part + np.zeros(len(self.loss)) for part in self])


@inlined
def _pricing(method: Criterion) -> _Pricing:
    rows, middle = method.parms, 4 + method.channels
    return _Pricing(int(rows[0, 0]), rows[1, 0], rows[2], rows[3], rows[4:middle], rows[middle:])


class Classes(CartMethod):
    name, title, predicts, default_for = "class", "Classification tree", "class", "categories"
    parm_names = ("prior", "loss", "split")

    def set_up(self, design: Design, parms: Parms) -> Setup:
        if design.schema.offsets:
            raise ValueError("A classification tree cannot use an offset. Remove offset(...).")
        design = design.with_classes()
        classes = design.schema.response[0].scale
        weights = kernel_weights(design)
        labels = design.y[0].astype(np.uint16)
        counts = np.bincount(labels, design.weights).astype(float)
        used = len(counts)  # as in R, unused last levels are no classes
        total = float(np.cumsum(weights)[-1]) if len(weights) else len(labels)
        shares = counts / total
        if len(weights):
            counts = sum_by_group(labels, weights, used)
        prior = (
            _read_prior(parms["prior"], design, used)
            if "prior" in parms
            else counts / math.fsum(counts)
        )
        loss = _read_loss(parms.get("loss"), classes, used)
        if "loss" in parms and not loss.any(axis=1).all():
            raise ValueError(
                "loss has a row of zeros. Misclassifying each class must cost something."
            )
        used_loss, used_prior = loss[:used, :used], prior[:used]

        products = used_loss * used_prior[:, None]
        altered, whole = np.cumsum(products, axis=1)[:, -1], np.cumsum(products)[-1]
        occurs, safe_shares = shares > 0, np.where(shares > 0, shares, 1)
        multipliers = occurs * (altered / (whole * safe_shares) if whole else 1.0)
        split = choice("split in parms:", parms.get("split", "gini"), MEASURES)
        risk = choice("prune_by", parms["prune_by"] or "misclassification", MEASURES)
        pricing = _Pricing(
            measure=MEASURES[risk],
            factor=2 if risk == "deviance" else 1,
            multipliers=occurs * (used_prior / safe_shares),
            pseudo_counts=used_prior * total / design.observation_count,
            loss=used_loss,
            held_out_loss=used_loss.T if parms["r_loss_order"] else used_loss,
        )
        if not pricing.multipliers.any():
            raise ValueError("prior gives no weight to any class in the data. Check its order.")
        own = labelled(KIND, labels, multipliers)._replace(
            # The bounds divide by a group's mass, and a class with a prior of 0 has none.
            bound=_BOUNDS[MEASURES[split]] if multipliers[occurs].all() else criterion.NO_BOUND,
            level_order=int(used <= 2),
            variant=MEASURES[split],
            parms=pricing.packed(),
        )
        stated = {
            "prior": [*prior.tolist(), *[0.0] * (len(classes.levels) - len(prior))],
            "loss": loss.tolist(),
            "split": split,
            "prune_by": "entropy" if risk == "information" else risk,
            "r_loss_order": bool(parms["r_loss_order"]),
        }
        return Setup(design, own, used, stated)

    def node_tables(self, estimates: Floats, setup: Setup) -> tuple[Floats, Floats, Floats]:
        prior = np.array(setup.parms["prior"])
        totals = np.bincount(setup.criterion.labels, setup.design.weights, len(prior))
        weights = np.zeros((len(estimates), len(prior)))
        weights[:, : estimates.shape[1]] = estimates
        scaled = weights * (prior / np.where(totals > 0, totals, 1))
        # R adds these in extended precision, which shows in the last digit at exact halves.
        sums = np.array([math.fsum(row) or 1.0 for row in scaled.tolist()])
        return weights, scaled / sums[:, None], estimates[:, :0]

    def residuals(self, model: Model, parms: Parms, training: Training, kind: str) -> Floats:
        truth, ends = training.design.y[0].astype(np.intp), training.ends
        if kind == "usual":
            return np.array(parms["loss"])[truth, model.value[ends].astype(np.intp)]
        chance = model.probabilities[ends, truth]
        with np.errstate(divide="ignore"):
            return (1 - chance) / chance if kind == "pearson" else 0.0 - 2 * np.log(chance)

    def criterion_text(self, parms: Parms) -> str:
        names = {GINI: "Gini index", INFORMATION: "entropy", MISCLASSIFICATION: "misclassification"}
        return f"to lower the {names[MEASURES[parms['split']]]} most"

    def pruning_measure(self, parms: Parms) -> str | None:
        return None if parms["prune_by"] == "misclassification" else parms["prune_by"]

    def risk_meaning(self, model: Model, parms: Parms, is_cross_validated: bool) -> str | None:
        proviso = ", if the classes occur in the shares that the prior gives" * model.has_prior
        if measure := self.pruning_measure(parms):
            meaning = _MEANINGS[measure]
            if measure == "gini" and np.count_nonzero(model.class_weights[0]) <= 2:
                meaning = "Gini index per row, which for two classes is twice the Brier score"
            return f"the {model.mean_word} {meaning}{proviso}"
        is_plain = np.array_equal(parms["loss"], 1 - np.eye(len(parms["loss"])))
        priced = (
            "the chance of an error" if is_plain else "the mean cost per row, with the costs above"
        )
        return priced + proviso if model.has_prior else None

    def advice(self, setup: Setup, folds: int, values: Floats, xerror: Floats) -> str | None:
        if not 0 < folds < setup.design.observation_count:
            return None
        rows, labels = (
            np.bincount(setup.criterion.labels, setup.design.frequencies),
            setup.design.schema.response[0].scale.levels,
        )
        rare = [labels[k] for k in np.flatnonzero((rows > 0) & (rows < min(folds, _ENOUGH_ROWS)))]
        noun, verb, pronoun = ("classes", "have", "them") if rare[1:] else ("class", "has", "it")
        return (
            f"The {noun} {listing(rare)} {verb} fewer rows than there are folds ({folds}), so "
            f"xerror says little about {pronoun}. Merge rare classes, or lower xval (0 skips it)."
        ) * bool(rare)

    def could_give(self, model: Model, parms: Parms, estimates: Floats) -> bool:
        count = model.class_weights.shape[1]
        shapes = {
            "prior": (count,),
            "loss": (count, count),
            "split": (),
            "prune_by": (),
            "r_loss_order": (),
        }
        return (
            {name: _shape(value) for name, value in parms.items()} == shapes
            and parms["prune_by"] in (*_MEANINGS, "misclassification")
            and all(0 <= share < math.inf for share in parms["prior"])
        )


def _read_loss(value: Any, classes: Scale, used: int) -> Floats:
    """R sizes a loss matrix by the classes up to the last one that occurs; so may our users."""
    count = len(classes.levels)
    if used < count and not is_labelled(value, classes) and _shape(value) == (used, used):
        padded = 1 - np.eye(count)
        padded[:used, :used] = value
        value = padded
    return read_loss(value, classes)


def _shape(value: Any) -> tuple[int, ...]:
    """Unlike np.shape, this lets ragged lists through to the check that explains them."""
    return np.array(value, object).shape


def _read_prior(prior: Any, design: Design, used: int) -> Floats:
    classes = design.schema.response[0].scale
    if is_labelled(prior, classes):
        prior = in_class_order("prior", prior, classes)
    count = used if _shape(prior) == (used,) else len(classes.levels)
    meaning = f"one entry for each of the classes {listing(classes.levels)}"
    values = float_array("prior", prior, (count,), meaning)
    if abs(values.sum() - 1) > _PRIOR_TOLERANCE:
        raise ValueError(f"prior sums to {values.sum():.7g}, not 1. Divide it by its sum.")
    return values


@criterion.evaluate.case(KIND)
def _evaluate(method: Criterion, data: Data, work: Work, rows: Ints, is_root: bool) -> Evaluated:
    counts, weight = work.estimate, 0.0
    counts[:] = 0.0
    if len(data.weights):
        for row in rows:
            counts[method.labels[row]] += data.weights[row]
            weight += data.weights[row]
    else:
        weight = float(len(rows))
        count_labels(method, work.label_tally, rows, counts)
    return _judge_counts(method, work, weight)


@criterion.evaluate_totals.case(KIND)
def _evaluate_totals(method: Criterion, work: Work, totals: Floats, center: float) -> Evaluated:
    weight = 0.0
    for k in range(method.channels):
        work.estimate[k] = totals[k]
        weight += totals[k]
    return _judge_counts(method, work, weight)


@inlined
def _judge_counts(method: Criterion, work: Work, weight: float) -> Evaluated:
    counts, costs, classes, pricing = work.estimate, work.own[0], method.channels, _pricing(method)
    occurring, mass, best = 0, 0.0, 0
    costs[:] = 0.0
    for k in range(classes):
        if counts[k] > 0:
            occurring += 1
            mass += counts[k] * pricing.multipliers[k]
            for predicted in range(classes):
                costs[predicted] += counts[k] * pricing.loss[k, predicted] * pricing.multipliers[k]
    for predicted in range(classes):
        if costs[predicted] < costs[best]:
            best = predicted
    risk = costs[best]
    if pricing.measure != MISCLASSIFICATION and mass > 0:
        risk = 0.0
        for k in range(classes):
            risk += _impurity_term(pricing.measure, counts[k] * pricing.multipliers[k], mass)
        risk *= pricing.factor
    return Evaluated(weight, float(best), risk, occurring < 2)


@criterion.total_loss.case(KIND)
def _total_loss(
    method: Criterion, data: Data, work: Work, rows: Ints, value: float, held_out: bool
) -> Losses:
    losses, shares, pricing = work.own[1], work.own[2], _pricing(method)
    mass = purity = 0.0
    for k in range(method.channels):
        shares[k] = work.estimate[k] * pricing.multipliers[k]
        if held_out and pricing.measure == INFORMATION:
            shares[k] += pricing.pseudo_counts[k]
        mass += shares[k]
        purity += shares[k] * shares[k]
    mass = mass or 1.0  # a fold may train on nothing but classes whose prior is 0
    for k in range(method.channels):
        if pricing.measure == MISCLASSIFICATION:
            loss = pricing.held_out_loss[k, int(value)] if held_out else pricing.loss[k, int(value)]
        elif pricing.measure == GINI:  # the Brier score, whose mean over a node is its Gini index
            loss = 1 - 2 * shares[k] / mass + purity / (mass * mass)
        else:
            loss = -pricing.factor * math.log(shares[k] / mass) if shares[k] > 0 else 0.0
        losses[k] = pricing.multipliers[k] * loss
    total = squares = 0.0
    for row in rows:
        total, squares = add_loss(data, work, row, losses[method.labels[row]], total, squares)
    return Losses(total, squares)


@inlined
def _impurity_term(measure: int, class_mass: float, mass: float) -> float:
    share = class_mass / mass
    if measure == GINI:
        return mass * (share * (1 - share))
    return mass * (-share * math.log(share)) if share > 0 else 0.0


@inlined
def _largest_class(method: Criterion, groups: Floats, group: int) -> float:
    largest = 0.0
    for k in range(method.channels):
        largest = max(largest, method.multipliers[k] * groups[group, k])
    return largest


@criterion.merit.case(KIND)
def _merit(method: Criterion, groups: Floats) -> float:
    if method.variant == MISCLASSIFICATION:
        return _largest_class(method, groups, 0) + _largest_class(method, groups, 1)
    impurity, first_mass, second_mass = 0.0, groups[0, method.channels], groups[1, method.channels]
    for k in range(method.channels):
        impurity += _impurity_term(method.variant, method.multipliers[k] * groups[0, k], first_mass)
        impurity += _impurity_term(
            method.variant, method.multipliers[k] * groups[1, k], second_mass
        )
    return -impurity


@criterion.unsplit_merit.case(KIND)
def _unsplit_merit(method: Criterion, groups: Floats) -> float:
    impurity, mass = 0.0, groups[1, method.channels]
    if method.variant == MISCLASSIFICATION:
        return _largest_class(method, groups, 1) + 1e-12 * mass  # ties abound, and must not win
    for k in range(method.channels):
        impurity += _impurity_term(method.variant, method.multipliers[k] * groups[1, k], mass)
    return -impurity


@criterion.improvement.case(KIND)
def _improvement(method: Criterion, gain: float, risk: float) -> float:
    return gain
