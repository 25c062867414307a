"""Figures that describe a fitted rpart tree."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rpartpy._cart import cptable
from rpartpy._cart.result import HELD_OUT, TRAINING, Details
from rpartpy._data.collation import collation_key
from rpartpy._tree.model import Model, Risk
from rpartpy._tree.structure import ranges
from rpartpy._types import Floats


def training_risk(model: Model, details: Details) -> Risk:
    leaf, root_risk = model.tree.is_leaf, model.loss[0] or 1.0
    squares, stay_loss, stay_squares = details.relative_losses.T
    loss = np.where(leaf, model.loss / root_risk, stay_loss).sum()
    risk = Risk.from_sums(loss, np.where(leaf, squares, stay_squares).sum(), model.weight[0])
    std_error = risk.std_error * root_risk
    if details.std_errors is not None:
        std_error = details.std_errors[-1, TRAINING]
    return Risk(float(risk.estimate * root_risk), float(std_error))


def held_out_risk(model: Model, details: Details) -> Risk | None:
    if not details.is_cross_validated:
        return None
    row, per_weight = details.table[-1], model.loss[0] / model.weight[0]
    std_error = row[cptable.XSTD] * per_weight
    if details.std_errors is not None:
        std_error = details.std_errors[-1, HELD_OUT]
    return Risk(float(row[cptable.XERROR] * per_weight), float(std_error))


def get_weight_unit(model: Model) -> float:
    """Return the mean survey weight, in units of which R's output is shown; otherwise 1."""
    if model.schema.sample_design.weight_kind != "survey":
        return 1.0
    return float(model.weight[0] / model.n[0])


def normalize_weights(model: Model) -> Model:
    """Return the model with any survey weights at a mean of 1, as the tree was grown."""
    unit = get_weight_unit(model)
    if unit == 1:
        return model
    totals = {name: getattr(model, name) / unit for name in ("weight", "loss", "class_weights")}
    return replace(model, **totals)


def importance(model: Model, details: Details) -> pd.Series:
    """Each primary split's improvement, and adj times that for each of its surrogates."""
    tree, names = model.tree, model.schema.names
    inner = tree.preorder[~tree.is_leaf[tree.preorder]]
    primaries, counts = tree.split_start[inner], details.surrogates[inner]
    surrogates = ranges(primaries + 1, counts)
    credit = details.score[primaries] * (
        model.loss[inner] if details.method.improves_by_share else 1
    )
    shares = (credit, np.repeat(credit, counts) * details.adj[surrogates])
    totals = np.zeros(len(names))
    for splits, amounts in zip((primaries, surrogates), shares, strict=True):
        totals += np.bincount(tree.splits.variable[splits], amounts, len(names))
    credited = np.unique(tree.splits.variable[np.append(primaries, surrogates)])
    order = sorted(credited, key=lambda j: (-totals[j], collation_key(names[j])))
    return pd.Series(totals[order], [names[j] for j in order], name="importance")


def node_probabilities(model: Model, details: Details) -> Floats:
    """The share of the population, under the priors, that reaches each node."""
    totals = model.class_weights[0]
    return model.class_weights @ (details.parms["prior"] / np.where(totals > 0, totals, 1))


def exposure(model: Model, details: Details) -> Floats:
    """Each node's, worked back from its events and its shrunken rate. NaN where that is 0 / 0."""
    tree, shrink = model.tree, details.parms["shrink"]
    prior_events = 1 / max(shrink * shrink, 1e-200) if shrink else 0.0
    with np.errstate(divide="ignore", invalid="ignore"):
        totals = (details.outputs["events"] + prior_events) / model.value
    is_swamped = prior_events > 1e8 * details.outputs["events"][0]
    totals = np.where(is_swamped, np.nan, totals - prior_events / model.value[0])
    # A node without events has what its sibling leaves of their parent's, unless rows stayed there.
    rest, none_stayed = tree.own(np.nan_to_num(totals)), tree.own(model.n) == 0
    unknown = np.isnan(totals)
    is_lone = (np.bincount(tree.parent[1:], unknown[1:], len(tree)) == 1) & ~unknown & none_stayed
    totals = np.where(unknown & is_lone[tree.parent], rest[tree.parent], totals)
    return np.array([float(f"{total:.7g}") for total in totals.tolist()])


def impurity(model: Model) -> pd.Series:
    """The four textbook measures. Rows that stay at an inner node count at its proportions."""
    ends = model.is_end
    counts = np.maximum(model.tree.own(model.class_weights)[ends], 0)
    shares = (model.class_weights / model.class_weights.sum(axis=1, keepdims=True))[ends]
    total = counts.sum()
    deviance = abs(2 * (counts * np.log(np.where(shares > 0, shares, 1))).sum())
    right = np.take_along_axis(counts, shares.argmax(axis=1, keepdims=True), axis=1).sum()
    brier = 1 - 2 * shares + (shares**2).sum(axis=1, keepdims=True)
    measures = {
        "deviance": deviance,
        "entropy": deviance / (2 * total),
        "misclassification": (total - right) / total,
        "gini": (counts * brier).sum() / total,
    }
    return pd.Series(measures, name="impurity")
