"""Which fold each row is held out in."""

from typing import NamedTuple

import numpy as np

from rpartpy._cart.kernel.state import R_ORDERED_ROWS
from rpartpy._data.design import Design
from rpartpy._data.resamples import assign_unit_folds, divide_counts
from rpartpy._data.sampling_units import get_cluster_indices
from rpartpy._random.stream import RRandom, fresh_seed
from rpartpy._types import Floats, Ints

DEFAULT_FOLDS = 10


class RowParts(NamedTuple):
    """Rows with frequencies, each divided into parts that hold some of its observations."""

    rows: Ints  # (parts,), ascending
    counts: Ints  # (parts,)


class Folds(NamedTuple):
    of_row: Ints  # int32, from 0; empty without cross-validation
    shares: Floats  # each fold's training weight over the previous fold's, as R rescales cp
    are_given: bool = False  # rather than drawn
    parts: RowParts | None = None  # if set, `of_row` has an entry for each part


NO_FOLDS = Folds(np.zeros(0, np.int32), np.zeros(0))


def generator(seed: int | RRandom | None) -> RRandom:
    return seed if isinstance(seed, RRandom) else RRandom(fresh_seed() if seed is None else seed)


def assign_folds(requested: int | Ints, design: Design, random: RRandom) -> Folds:
    """Return the folds for a result of `read_folds`. A number of folds is drawn as R draws it."""
    if not isinstance(requested, int):
        return folds_of(requested, design.weights)._replace(are_given=True)
    if not requested:
        return NO_FOLDS
    units, fold_count = design.units, min(requested, design.observation_count)

    def draw_folds(rows: Ints) -> Ints:
        if units is None:
            return random.sample(len(rows)) % fold_count
        return assign_unit_folds(units.take_rows(rows), len(rows), fold_count, random.sample)

    if design.frequencies is None or get_cluster_indices(units) is not None:
        return folds_of(draw_folds(np.arange(len(design))), design.weights)
    frequencies = design.frequencies.astype(np.int64)
    if design.observation_count <= R_ORDERED_ROWS:  # the folds that R draws for the repeated rows
        rows = np.arange(len(design)).repeat(frequencies)
        return _attach_parts(draw_folds(rows), RowParts(rows, np.ones(len(rows), np.int64)))
    numpy_random = np.random.default_rng(random.sample(2**31 - 1, 1, replace=True))
    return build_divided_folds(divide_counts(frequencies, fold_count, numpy_random))


def build_divided_folds(counts: Ints) -> Folds:
    """Return the folds in which row i has `counts[i, k]` observations in fold k."""
    rows, folds = np.nonzero(counts)
    return _attach_parts(folds, RowParts(rows, counts[rows, folds]))


def _attach_parts(of_part: Ints, parts: RowParts) -> Folds:
    folds = folds_of(of_part, parts.counts.astype(float))
    return folds._replace(parts=parts) if len(folds.shares) else folds


def folds_of(of_row: Ints, weights: Floats | None) -> Folds:
    held = np.bincount(of_row, weights)
    training = np.append(held.sum(), held.sum() - held)
    if not training.all():  # some fold would have nothing to learn from
        return NO_FOLDS
    return Folds(of_row.astype(np.int32), training[1:] / training[:-1])
