"""The risk of a tree, on its training rows and on held-out folds."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rpartpy._chaid.sample import InMemory, Part, Sample
from rpartpy._data.resamples import Resample, assign_unit_folds, divide_counts
from rpartpy._data.sampling_units import SamplingUnits, get_cluster_indices
from rpartpy._tree.model import Model, Risk
from rpartpy._types import Floats, Ints

MAX_FOLDS = 25


class _LossSums(NamedTuple):
    # (5, units): the weighted sums of 1 and the loss; then those of 1, the loss and its square
    # under the squared weights. Without clusters or strata there is one column.
    sums: Floats
    units: SamplingUnits | None  # without their rows


def routed(sample: Sample, model: Model, threads: int) -> Sample:
    return sample.map(lambda part, _: part.routed(model.tree, threads))


def risk_of(model: Model, loss: Floats, routed_sample: Sample) -> Risk:
    return _compute_risk(routed_sample.reduce(partial(_loss_sums, model.value, loss), _add_sums))


def in_folds(sample: Sample, asked: int | Ints, seed: int) -> tuple[Sample, int, int | None]:
    """The sample in the folds asked for, their number, and the seed if it drew them."""
    if not isinstance(asked, int):
        folds = int(asked.max()) + 1
        return sample.map(lambda part, _: _in_folds(part, asked, folds)), folds, None
    draw = _draw_folds if isinstance(sample, InMemory) else _hash_folds
    return (sample.map(partial(draw, asked, seed)), asked, seed) if asked else (sample, 0, None)


def cross_validate(
    grow: Callable[[int], Model], sample: Sample, folds: int, loss: Floats, threads: int
) -> Risk:
    """The pooled loss of each fold under the tree that `grow` gives without it."""
    fold_sums = []
    for fold in range(folds):
        model = grow(fold)
        held_out = routed(sample.map(partial(_fold_rows, fold)), model, threads)
        fold_sums.append(held_out.reduce(partial(_loss_sums, model.value, loss), _add_sums))
    return _compute_risk(reduce(_add_sums, fold_sums))


def _draw_folds(folds: int, seed: int, part: Part, position: int) -> Part:
    random = np.random.default_rng([seed % 2**64, position])
    if part.frequencies is not None and get_cluster_indices(part.units) is None:
        counts = divide_counts(part.frequencies.astype(np.int64), folds, random)
        return replace(part, held_out=counts.T)
    if part.units is None:
        return _in_folds(part, (random.permutation(len(part.y)) + position) % folds, folds)
    labels = assign_unit_folds(part.units, len(part.y), folds, random.permutation)
    return _in_folds(part, labels, folds)


def _hash_folds(folds: int, seed: int, part: Part, position: int) -> Part:
    """Folds from the rows' own values, because Dask may order them otherwise in every pass."""
    keys = np.full(len(part.y), seed % 2**64, np.uint64)
    for values in (*part.x, part.y, *([] if part.weights is None else [part.weights])):
        keys = _mixed(keys, pd.util.hash_array(np.where(np.isnan(values), np.nan, values + 0.0)))
    # Identical rows can stand in for one another, so their order may tell them apart.
    keys = _mixed(keys, pd.Series(keys).groupby(keys).cumcount().to_numpy(np.uint64))
    if part.frequencies is None:
        return _in_folds(part, keys % np.uint64(folds), folds)
    from scipy.stats import binom

    held_out, left = np.empty((folds, len(keys))), part.frequencies.copy()
    for fold in range(folds):
        keys = _mixed(keys, np.uint64(fold))
        held_out[fold] = binom.ppf(
            ((keys >> np.uint64(12)) + 0.5) / 2**52, left, 1 / (folds - fold)
        )
        left -= held_out[fold]
    return replace(part, held_out=held_out)


def _mixed(keys: Ints, more: Any) -> Ints:
    return pd.util.hash_array(keys * np.uint64(0x9E3779B97F4A7C15) + more + np.uint64(1))


def _in_folds(part: Part, labels: Ints, folds: int) -> Part:
    held_out: Any = labels == np.arange(folds)[:, None]
    if part.frequencies is not None:
        held_out = held_out * part.frequencies
    return replace(part, held_out=held_out)


def _fold_rows(fold: int, part: Part, position: int) -> Part:
    return replace(part, frequencies=part.held_out[fold].astype(np.float64)).take_rows()


def leave_out_fold(fold: int, part: Part) -> Resample:
    inside = part.held_out[fold]
    return Resample(~inside if part.frequencies is None else part.frequencies - inside)


def _loss_sums(predictions: Floats, loss: Floats, part: Part) -> _LossSums:
    if loss.size:
        by_node = loss.T[predictions.astype(np.intp)]
        losses = by_node.take(part.ends * len(loss) + part.y.astype(np.intp))
    else:
        losses = np.square(part.y - predictions[part.ends])
    if part.weights is None and part.units is None:
        total = losses.sum()
        sums = [len(losses), total, len(losses), total, np.square(losses).sum()]
        return _LossSums(np.array(sums)[:, None], None)
    weights = np.ones(len(losses)) if part.weights is None else part.weights
    squares = part.squared_weights
    terms = weights, weights * losses, squares, squares * losses, squares * losses * losses
    if part.units is None:
        return _LossSums(np.array([[term.sum()] for term in terms]), None)
    by_unit = np.array([part.units.sum_by_unit(term) for term in terms])
    return _LossSums(by_unit, part.units.take_rows(slice(0)))


def _add_sums(first: _LossSums, second: _LossSums) -> _LossSums:
    return first._replace(sums=first.sums + second.sums)


def _compute_risk(loss_sums: _LossSums) -> Risk:
    weights, losses, squared_weights, products, squared_losses = loss_sums.sums
    risk = losses.sum() / weights.sum()
    squares = (squared_losses - risk * products) - risk * (products - risk * squared_weights)
    variance = max(0.0, squares.sum())
    if loss_sums.units is not None:
        variance = loss_sums.units.compute_variance(losses - risk * weights, squares)
    return Risk(float(risk), float(np.sqrt(variance) / weights.sum()))
