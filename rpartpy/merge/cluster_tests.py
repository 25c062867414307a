"""The covariances behind the tests of a sample with clusters or strata.

Such a count table has further columns for each unit, which is a cluster or, without clusters, a
stratum: the unit's weight in each class, or its weight and weighted response. They add up as the
other columns do, so merging needs no change. Without clusters each observation is a primary
sampling unit, and the table's squared weights carry its stratum's factor n / (n - 1).
"""

from typing import NamedTuple

import numpy as np

from rpartpy._jit import inlined, kernel
from rpartpy._types import Floats, Ints, Matrix
from rpartpy.merge.cells import SIZE, WEIGHT
from rpartpy.merge.design_effects import Cells, prepare_projection, remove_main_effects

# The columns of `Units.table`: the unit's stratum, and the coefficients in the covariance of the
# unit's own outer product and of its stratum's.
STRATUM, UNIT_COEFFICIENT, STRATUM_COEFFICIENT = range(3)
NUMERIC_UNIT_WIDTH = 2
# A pivot under this proportion of the variance before elimination is rounding error.
_MIN_RELATIVE_PIVOT = 1e-12


class Units(NamedTuple):
    table: Matrix  # (units, 3), ordered by stratum; empty without clusters or strata
    # (cells + 2, cells): the covariance, then the contributions of one unit and of its stratum.
    scratch: Matrix

    @classmethod
    def allocate(cls, table: Floats | None, cell_count: int) -> "Units":
        if table is None:
            return cls(np.zeros((0, 3)), np.zeros((0, 0)))
        return cls(table, np.empty((cell_count + 2, cell_count)))


@kernel
def count_design_df(table: Floats, rows: Ints, units: Units, unit_width: int) -> float:
    """Return the primary sampling units less the strata, among those with rows in `rows`."""
    first_column = table.shape[1] - len(units.table) * unit_width
    unit_count = stratum_count = 0
    previous_stratum = -1.0
    for unit in range(len(units.table)):
        if _has_rows(table, rows, first_column + unit * unit_width, unit_width):
            unit_count += 1
            stratum_count += units.table[unit, STRATUM] != previous_stratum
            previous_stratum = units.table[unit, STRATUM]
    if has_clusters(units):
        return float(unit_count - stratum_count)
    observation_count = 0.0
    for row in rows:
        observation_count += table[row, SIZE]
    return observation_count - stratum_count


@inlined
def has_clusters(units: Units) -> bool:
    return units.table[0, UNIT_COEFFICIENT] > 0


@inlined
def _has_rows(table: Floats, rows: Ints, first_column: int, unit_width: int) -> bool:
    for row in rows:
        for column in range(first_column, first_column + unit_width):
            if table[row, column] != 0:
                return True
    return False


@kernel
def clear_covariance(units: Units, size: int) -> None:
    for i in range(size):
        units.scratch[-1, i] = 0.0
        for j in range(size):
            units.scratch[i, j] = 0.0


@inlined
def _add_outer_product(covariance: Floats, vector: Floats, coefficient: float) -> None:
    for i in range(len(vector)):
        scaled = coefficient * vector[i]
        for j in range(len(vector)):
            covariance[i, j] += scaled * vector[j]


@inlined
def _add_unit(units: Units, unit: int, size: int, has_rows: bool) -> None:
    """Add the unit's contributions to the covariance, and centre its stratum if it is the last."""
    contributions, stratum_totals = units.scratch[-2, :size], units.scratch[-1, :size]
    if has_rows:
        _add_outer_product(units.scratch, contributions, units.table[unit, UNIT_COEFFICIENT])
        for i in range(size):
            stratum_totals[i] += contributions[i]
    is_last = unit + 1 == len(units.table)
    if is_last or units.table[unit + 1, STRATUM] != units.table[unit, STRATUM]:
        _add_outer_product(units.scratch, stratum_totals, units.table[unit, STRATUM_COEFFICIENT])
        for i in range(size):
            stratum_totals[i] = 0.0


@kernel
def compute_design_effects(
    table: Floats, rows: Ints, classes: int, weight: float, cells: Cells, units: Units
) -> tuple[float, float]:
    """Return tr Δ and tr Δ² of Rao and Scott's correction, for a total weight of 1.

    Δ is the covariance of the cells' proportions p, each divided by √p, with the main effects
    projected out on both sides.
    """
    size, width, effect_count = prepare_projection(table, rows, classes, weight, cells)
    covariance, root = units.scratch, cells.root[:size]
    clear_covariance(units, size)
    if not has_clusters(units):
        _add_observation_covariance(covariance, root, cells.ratio)
    first_column = table.shape[1] - len(units.table) * classes
    for unit in range(len(units.table)):
        column = first_column + unit * classes
        unit_weight = _fill_cell_weights(table, rows, column, cells, width, covariance[-2, :size])
        for cell in range(size if unit_weight > 0 else 0):
            if root[cell] > 0:
                excess = covariance[-2, cell] - unit_weight * root[cell] * root[cell]
                covariance[-2, cell] = excess / root[cell] / weight
        _add_unit(units, unit, size, unit_weight > 0)
    for _ in range(2):
        for i in range(size):
            remove_main_effects(cells, covariance[i, :size], width, effect_count)
        _transpose(covariance, size)
    trace = squares = 0.0
    for i in range(size):
        trace += covariance[i, i]
        for j in range(size):
            squares += covariance[i, j] * covariance[i, j]
    return trace, squares


@inlined
def _add_observation_covariance(covariance: Floats, root: Floats, ratio: Floats) -> None:
    """Add the outer products of the observations' own contributions, from Σw² in each cell."""
    total = 0.0
    for i in range(len(root)):
        total += ratio[i] * root[i] * root[i]
    for i in range(len(root)):
        covariance[i, i] += ratio[i]
        for j in range(len(root)):
            covariance[i, j] += (total - ratio[i] - ratio[j]) * root[i] * root[j]


@inlined
def _fill_cell_weights(
    table: Floats, rows: Ints, first_column: int, cells: Cells, width: int, weights: Floats
) -> float:
    """Fill `weights` with one unit's weight in each cell, laid out as `cells`. Return their sum."""
    class_count, total = len(weights) // len(rows), 0.0
    for i in range(len(rows)):
        for j in range(class_count):
            cell = i * width + j if width == class_count else j * width + i
            weights[cell] = table[rows[i], first_column + cells.classes[j]]
            total += weights[cell]
    return total


@inlined
def _transpose(matrix: Floats, size: int) -> None:
    for i in range(size):
        for j in range(i):
            matrix[i, j], matrix[j, i] = matrix[j, i], matrix[i, j]


@inlined
def _sum_unit(table: Floats, row: int, first_column: int, scores: Floats) -> tuple[float, float]:
    """Return a unit's weight in one row, and its weighted sum of the response or of the scores."""
    if not len(scores):
        return table[row, first_column], table[row, first_column + 1]
    weight = total = 0.0
    for k in range(len(scores)):
        weight += table[row, first_column + k]
        total += table[row, first_column + k] * scores[k]
    return weight, total


@kernel
def add_mean_covariance(table: Floats, rows: Ints, scores: Floats, units: Units) -> None:
    """Add to `units.scratch` the units' covariance of the rows' means, about the pooled mean."""
    unit_width = len(scores) or NUMERIC_UNIT_WIDTH
    first_column = table.shape[1] - len(units.table) * unit_width
    pooled_weight = pooled_total = 0.0
    for row in rows:
        for column in range(first_column, table.shape[1], unit_width):
            weight, total = _sum_unit(table, row, column, scores)
            pooled_weight += weight
            pooled_total += total
    pooled_mean = pooled_total / pooled_weight
    for unit in range(len(units.table)):
        unit_weight = 0.0
        for i in range(len(rows)):
            weight, total = _sum_unit(table, rows[i], first_column + unit * unit_width, scores)
            units.scratch[-2, i] = (total - weight * pooled_mean) / table[rows[i], WEIGHT]
            unit_weight += weight
        _add_unit(units, unit, len(rows), unit_weight > 0)


@kernel
def compute_wald_statistic(covariance: Floats, means: Floats) -> float:
    """Return Wald's chi-square for equal `means`. Both arguments are overwritten."""
    last = len(means) - 1
    scale = 0.0
    for i in range(last):  # the covariance of each mean's difference from the last
        means[i] -= means[last]
        for j in range(last):
            covariance[i, j] += covariance[last, last] - covariance[i, last] - covariance[last, j]
        scale = max(scale, covariance[i, i], means[i] * means[i])
    statistic = 0.0
    for i in range(last if scale > 0 else 0):  # Gaussian elimination
        pivot = max(covariance[i, i], _MIN_RELATIVE_PIVOT * scale)
        statistic += means[i] * means[i] / pivot
        for j in range(i + 1, last):
            factor = covariance[j, i] / pivot
            means[j] -= factor * means[i]
            for k in range(i + 1, last):
                covariance[j, k] -= factor * covariance[i, k]
    return statistic
