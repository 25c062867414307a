"""A count table has one row of statistics per category, and these rows add up."""

from typing import Any

import numpy as np

from rpartpy._jit import inlined, kernel
from rpartpy._types import Floats

SIZE = 0  # rows, or frequencies: what the size limits count
WEIGHT = 1
# The sum of the observations' squared weights, where the copies of an observation in a bootstrap
# sample are one observation of that weight. Without those or survey weights it equals WEIGHT.
SQUARES = 2
CLASSES = 3  # each class's weight follows from here, or else for a numeric response:
MEAN = 3
SPREAD = 4  # the sum of squares about MEAN, because raw sums of squares cancel badly
NUMERIC_WIDTH = 5
# Under survey weights the columns from CLASSES on follow once more, weighted by the squares.
SQUARES_MEAN, SQUARES_SPREAD = 5, 6
# Any columns after those are sums by cluster or stratum; see cluster_tests.py.
_MEANS_STOP = 7

SMALLEST = 1e-300  # lets two empty groups pool to 0


def from_counts(counts: Floats) -> Floats:
    """The table for frequencies by category and class."""
    return np.column_stack([*[counts.sum(axis=1)] * CLASSES, counts])


@inlined
def pool_means(weight: Any, mean: Any, other_weight: Any, other_mean: Any) -> tuple[Any, Any]:
    """The mean of two groups together, and the sum of squares between them.

    Equal means give exactly 0, which the F test relies on. Takes numbers or arrays.
    """
    gap = other_mean - mean
    step = gap * (other_weight / (weight + other_weight + SMALLEST))
    return mean + step, weight * gap * step


def added(table: Floats, other: Floats, numeric: bool) -> Floats:
    """The table for the rows of both."""
    total = table + other
    for mean in range(MEAN, min(table.shape[-1], _MEANS_STOP) if numeric else 0, 2):
        weight = WEIGHT if mean == MEAN else SQUARES
        total[..., mean], between = pool_means(
            table[..., weight], table[..., mean], other[..., weight], other[..., mean]
        )
        total[..., mean + 1] += between
    return total


@kernel
def add_row(table: Floats, row: int, source: Floats, source_row: int, numeric: bool) -> None:
    """`added` for one row, in place."""
    for mean in range(MEAN, min(table.shape[1], _MEANS_STOP) if numeric else 0, 2):
        weight = WEIGHT if mean == MEAN else SQUARES
        table[row, mean], between = pool_means(
            table[row, weight],
            table[row, mean],
            source[source_row, weight],
            source[source_row, mean],
        )
        table[row, mean + 1] += source[source_row, mean + 1] + between
    for column in range(MEAN if numeric else table.shape[1]):
        table[row, column] += source[source_row, column]
    for column in range(_MEANS_STOP, table.shape[1] if numeric else 0):
        table[row, column] += source[source_row, column]


@kernel
def copy_row(table: Floats, row: int, source: Floats, source_row: int) -> None:
    for column in range(table.shape[1]):
        table[row, column] = source[source_row, column]


@kernel
def clear_row(table: Floats, row: int) -> None:
    for column in range(table.shape[1]):
        table[row, column] = 0.0
