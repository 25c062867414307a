"""What survives when the whole procedure is repeated on bootstrap samples."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rpartpy._data.resamples import Resample, draw_bootstrap
from rpartpy._evaluate.observed import Observed, by_class, sums_by
from rpartpy._evaluate.resampling import Plan
from rpartpy._tree.model import Model
from rpartpy._types import Floats, Ints


class Survived(NamedTuple):
    variables: pd.DataFrame
    splits: pd.DataFrame
    leaves: pd.DataFrame
    rows: dict[str, Floats]
    slope: float
    switched: float  # the mean over rows
    lacking_edits: int  # how many of the samples' trees went without one


class _Refit(NamedTuple):
    used: Ints  # the predictors that it splits on, the root's first
    best: Floats
    moves: list[Floats]  # by row: its change, and whether it switched
    products: Floats  # the sums whose ratio is the slope
    lacks_an_edit: bool


def stability(
    model: Model,
    ends: Ints,
    rows: Observed,
    target: int | None,
    plan: Plan,
    resamples: int,
    level: float,
) -> Survived:
    fitted, weights = _outputs(model, target), rows.weights
    if model.classes is not None:  # so that outcomes meet any prior, as the probabilities do
        shares = model.class_weights[0] / model.weight[0]
        weights = (
            weights * (model.probabilities[0] / np.where(shares, shares, 1))[rows.y.astype(np.intp)]
        )

    def resample(job: int) -> _Refit:
        random = plan.random(job)
        sample, left_out = _draw_weighted_bootstrap(rows, random)
        refit = plan.procedure.refit(sample, random)
        own_ends, outputs = plan.ends(refit), _outputs(refit, target)
        of_row, pairs = pd.factorize(ends * len(outputs) + own_ends)
        before, after = np.divmod(pairs, len(outputs))
        # Over all classes, each share that is gained is also lost.
        moves = [np.abs(fitted[before] - outputs[after]).sum(axis=1) / min(outputs.shape[1], 2)]
        moves += [model.value[before] != refit.value[after]] * (model.classes is not None)
        products = _products(refit, own_ends, rows, weights * left_out, target)
        return _Refit(
            refit.tree.primary_variables,
            plan.procedure.best_splits(sample),
            [move[of_row] for move in moves],
            products,
            len(refit.edits) < len(model.edits),
        )

    used, moves = np.zeros((2, len(model.schema.names))), np.zeros((2, len(ends)))
    products, best, lacking_edits = np.zeros(2), [], 0
    for refit in plan.in_turn("Resampling", resample, resamples):
        used[0, refit.used] += 1
        used[1, refit.used[:1]] += 1
        moves[: len(refit.moves)] += refit.moves
        products += refit.products
        best.append(refit.best)
        lacking_edits += refit.lacks_an_edit
    slope = float(np.clip(products[0] / products[1], 0, 1)) if products[1] else 0.0
    variables = pd.DataFrame(
        used.T / resamples, pd.Index(model.schema.names, name="variable"), ["used", "root"]
    )
    names = ["change", "switched"][: 1 + (model.classes is not None)]
    return Survived(
        variables.sort_values(["used", "root"], ascending=False, kind="stable"),
        _tabulate_splits(model, np.array(best), used[0] / resamples, level),
        _leaves(model, fitted, slope),
        dict(zip(names, moves / resamples, strict=False)),
        slope,
        np.average(moves[1], weights=rows.sizes) / resamples,
        lacking_edits,
    )


def _outputs(model: Model, target: int | None) -> Floats:
    """By node: the mean or rate, the target's probability, or without a target every class's."""
    if model.classes is None:
        return model.value[:, None]
    return model.probabilities if target is None else model.probabilities[:, [target]]


def _draw_weighted_bootstrap(
    rows: Observed, random: np.random.Generator
) -> tuple[Resample, Floats]:
    """Return `draw_bootstrap` of the rows, drawn again until the sample has some weight."""
    frequencies = rows.weights if rows.weight_kind == "frequency" else None
    while True:
        sample, left_out = draw_bootstrap(rows.units, frequencies, len(rows.y), random)
        if sample.counts @ rows.weights:
            return sample, left_out


def _products(
    refit: Model, ends: Ints, rows: Observed, weights: Floats, target: int | None
) -> Floats:
    """Of the predictions' and the outcomes' excesses over the root, the sums for a slope."""
    outputs = _outputs(refit, target)
    mass = sums_by(ends, weights * rows.exposure, len(outputs))[:, None]
    if refit.classes is None:
        totals = sums_by(ends, weights * rows.y, len(outputs))[:, None]
    else:
        totals = by_class(refit, ends, rows.y, weights)
        totals = totals if target is None else totals[:, [target]]
    excess = outputs - outputs[0]
    return np.array([(excess * (totals - mass * outputs[0])).sum(), (mass * excess**2).sum()])


def _tabulate_splits(model: Model, best: Floats, used: Floats, level: float) -> pd.DataFrame:
    """`best` is resamples by inner nodes by what `Procedure.best_splits` gives.

    `used` is the proportion of refits that split on each predictor anywhere.
    """
    variables, tail = model.tree.primary_variables, (1 - level) / 2
    recurs, cuts = best[:, :, 0] == variables, np.full((2, len(variables)), np.nan)
    for k, j in enumerate(variables):
        own = best[recurs[:, k] & ~np.isnan(best[:, k, 1]), k]
        if len(own) and not model.schema.predictors[j].scale.is_category:
            cuts[:, k] = np.quantile(own[:, 1], tail), np.quantile(own[:, 2], 1 - tail)
    columns = {
        "variable": [model.schema.names[j] for j in variables],
        "recurs": recurs.mean(axis=0),
        "used": used[variables],
        "cut_lower": cuts[0],
        "cut_upper": cuts[1],
    }
    return pd.DataFrame(columns, pd.Index(model.number[~model.tree.is_leaf], name="node"))


def _leaves(model: Model, outputs: Floats, slope: float) -> pd.DataFrame:
    leaves = np.flatnonzero(model.tree.is_leaf)
    shown = model.value[leaves].astype(np.intp) if outputs.shape[1] > 1 else 0
    training, root = outputs[leaves, shown], outputs[0, shown]
    columns = {"training": training, "shrunken": root + slope * (training - root)}
    return pd.DataFrame(columns, pd.Index(model.number[leaves], name="node"))
