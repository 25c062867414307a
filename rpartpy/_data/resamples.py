"""Folds and bootstrap samples that follow the sample design."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rpartpy._data.sampling_units import SamplingUnits
from rpartpy._types import Floats, Ints, Mask


class Resample(NamedTuple):
    """A sample of a fit's observations, on which to fit again."""

    counts: Ints | Mask  # (rows,): the observations taken, copies included
    # (rows,): the sum over a row's observations of (copies taken) ** 2, so that a test can allow
    # for the copies. None if no observation is taken twice.
    squared_counts: Floats | None = None
    group_indices: Ints | None = None  # (rows,): the groups that a refit's own folds keep whole


def assign_unit_folds(
    units: SamplingUnits | None,
    row_count: int,
    fold_count: int,
    permute: Callable[[int], Ints],
    classes: Floats | None = None,
) -> Ints:
    """Return each row's fold, with whole clusters in a fold and each stratum spread evenly.

    `permute(n)` returns a random permutation of range(n). With `classes`, each row's class code,
    the classes are spread evenly too; a cluster is ranked by its mean code.
    """
    if units is not None and units.are_clusters:
        units = units.drop_empty_units()
        indices, strata = units.unit_indices, units.unit_strata
        if classes is not None:
            classes = np.round(units.sum_by_unit(classes) / np.bincount(indices))
    else:
        indices = np.arange(row_count)
        strata = np.zeros(row_count, np.int64) if units is None else units.row_strata
    order = permute(len(strata))
    for keys in (classes, strata):
        if keys is not None:
            order = order[keys[order].argsort(kind="stable")]
    folds = np.empty(len(order), np.int64)
    folds[order] = np.arange(len(order)) % fold_count
    return folds[indices]


def divide_counts(counts: Ints, fold_count: int, random: np.random.Generator) -> Ints:
    """Return (rows, folds): each row's observations, put in folds independently of one another.

    Equal shares would make every fold a copy of the others.
    """
    return random.multinomial(counts, np.full(fold_count, 1 / fold_count))


def draw_bootstrap(
    units: SamplingUnits | None,
    frequencies: Floats | None,
    row_count: int,
    random: np.random.Generator,
) -> tuple[Resample, Floats]:
    """Return a bootstrap sample, and the proportion of each row that it leaves out."""
    has_clusters = units is not None and units.are_clusters
    if frequencies is not None and not has_clusters:
        strata = np.zeros(row_count, np.int64) if units is None else units.row_strata
        counts = _draw_observations(strata, frequencies, random)
        # The expected sum of squares, when `counts` draws fall on `frequencies` observations.
        squared_counts = counts + counts * (counts - 1.0) / frequencies
        return Resample(counts, squared_counts), (1 - 1 / frequencies) ** counts
    group_indices = None
    if units is None:
        copies = np.bincount(random.integers(row_count, size=row_count), minlength=row_count)
    elif has_clusters:
        units = units.drop_empty_units()
        group_indices = units.unit_indices
        copies = _draw_from_design(units.unit_strata, units.stratum_sizes, random)[group_indices]
    else:
        copies = _draw_from_design(units.row_strata, units.stratum_sizes, random)
    counts = copies if frequencies is None else copies * frequencies.astype(np.int64)
    return Resample(counts, 1.0 * counts * copies, group_indices), 1.0 * (copies == 0)


def _draw_observations(strata: Ints, frequencies: Floats, random: np.random.Generator) -> Ints:
    """Return each row's count in a draw with replacement of each stratum's observations."""
    counts = np.empty(len(strata), np.int64)
    order = strata.argsort(kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(strata[order])) + 1):
        total = frequencies[rows].sum()
        counts[rows] = random.multinomial(int(total), frequencies[rows] / total)
    return counts


def _draw_from_design(strata: Ints, stratum_sizes: Floats, random: np.random.Generator) -> Ints:
    """Return the copies of each unit, in a draw that includes the units with no row in the fit."""
    present_counts = np.bincount(strata, minlength=len(stratum_sizes))
    absent_counts = np.maximum(stratum_sizes.astype(np.int64) - present_counts, 0)
    absent_strata = np.arange(len(stratum_sizes)).repeat(absent_counts * (present_counts > 0))
    return _draw_doubled_half(np.append(strata, absent_strata), random)[: len(strata)]


def _draw_doubled_half(strata: Ints, random: np.random.Generator) -> Ints:
    """Return the copies of each unit, where half of every stratum's units are taken twice.

    Drawing n of n units with replacement gives only (n - 1) / n of the sampling variance, which
    is a half with the usual two clusters in a stratum. This draw gives all of it. For an odd n,
    the last copy goes to a unit already taken with probability 1/4, and otherwise to a new one.
    """
    sizes = np.bincount(strata)
    order = np.lexsort((random.random(len(strata)), strata))
    starts = sizes.cumsum() - sizes
    ranks = np.arange(len(strata)) - starts[strata[order]]
    copies = np.empty(len(strata), np.int64)
    copies[order] = 2 * (ranks < sizes[strata[order]] // 2)
    is_odd = sizes % 2 == 1
    last_ranks = np.where(random.random(len(sizes)) < 0.25, 0, sizes - 1)
    copies[order[(starts + last_ranks)[is_odd]]] += 1
    return copies
