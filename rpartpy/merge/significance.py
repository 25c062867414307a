"""Tests of whether some rows of a count table differ in their response."""

import math
from typing import Annotated, NamedTuple

from rpartpy._jit import inlined, kernel
from rpartpy._types import Floats, Ints
from rpartpy.merge.cells import (
    CLASSES,
    MEAN,
    SIZE,
    SPREAD,
    SQUARES,
    SQUARES_MEAN,
    SQUARES_SPREAD,
    WEIGHT,
    pool_means,
)
from rpartpy.merge.cluster_tests import (
    NUMERIC_UNIT_WIDTH,
    Units,
    add_mean_covariance,
    clear_covariance,
    compute_design_effects,
    compute_wald_statistic,
    count_design_df,
    has_clusters,
)
from rpartpy.merge.design_effects import Cells, design_effects
from rpartpy.merge.tails import log_chi_square_tail, log_f_tail

TESTS = ("pearson", "likelihood", "ordinal", "f")
PEARSON, LIKELIHOOD, ORDINAL, F = range(4)

# SPSS's limits for fitting the row-effects model.
FIT_TOLERANCE = 0.001
FIT_ROUNDS = 100
FIT_EXCESS = 1.01

# Two log p this close differ only by rounding.
ABSOLUTE_TIE = 1e-10
RELATIVE_TIE = 1e-13


# Design effects this far under Kish's are rounding error: empty cells leave nothing to estimate.
LEAST_DESIGN_EFFECT = 1e-9


class Test(NamedTuple):
    """A test, with its scratch space."""

    kind: int
    classes: int
    is_design_based: bool
    scores: Floats  # of the classes
    fitted: Annotated[Floats, 3]  # (2, rows + 1, classes), for the ordinal test
    cells: Cells  # for the design-based chi-square
    units: Units  # the clusters or strata


class Verdict(NamedTuple):
    statistic: float
    df: float
    residual_df: float  # of an F
    log_p: float


@inlined
def tie_margin(log_p: float) -> float:
    return ABSOLUTE_TIE + RELATIVE_TIE * min(abs(log_p), 1e300)


@kernel
def compare_rows(table: Floats, rows: Ints, test: Test) -> Verdict:
    """Whether `rows`, none of which is empty, differ."""
    statistic, df, residual_df, is_f = _measure(table, rows, test)
    log_p = log_f_tail(statistic, df, residual_df) if is_f else log_chi_square_tail(statistic, df)
    return Verdict(statistic, df, residual_df, log_p)


@inlined
def log_p_at_most(table: Floats, rows: Ints, test: Test) -> float:
    """A ceiling on the log p of `compare_rows`, which is far cheaper at one degree of freedom."""
    statistic, df, residual_df, is_f = _measure(table, rows, test)
    if df != 1 or not 0 < statistic < math.inf or (is_f and residual_df < 1):
        return (
            log_f_tail(statistic, df, residual_df) if is_f else log_chi_square_tail(statistic, df)
        )
    if statistic < 1:  # no t has heavier tails than Cauchy's
        return -0.6 * math.sqrt(statistic) / (1 + math.sqrt(statistic))
    return -0.49 * (residual_df * math.log1p(statistic / residual_df) if is_f else statistic)


@kernel
def _measure(table: Floats, rows: Ints, test: Test) -> tuple[float, float, float, bool]:
    """The statistic, its two degrees of freedom, and whether it is an F or a chi-square."""
    weight, df = _column_total(table, rows, WEIGHT), len(rows) - 1.0
    if test.is_design_based:
        return _measure_by_design(table, rows, weight, test)
    # A table is tested at Kish's effective size. That is its own size, except in a bootstrap
    # sample, and under survey weights in a file of version 1.
    kish = weight / _column_total(table, rows, SQUARES)
    if test.kind == F:
        residual_df = max(0.0, weight * kish - len(rows))
        return _variance_ratio(table, rows, df, residual_df), df, residual_df, True
    statistic, classes = _chi_square(table, rows, weight, test)
    if classes < 2 or len(rows) < 2:
        return 0.0, 0.0, 0.0, False
    if test.kind == ORDINAL:
        ordinal = _row_effects(table, rows, weight, kish, test)
        # No model's optimum passes the likelihood ratio, so a fit well beyond it has gone astray.
        if ordinal * kish < (statistic * kish + 1) * FIT_EXCESS:
            statistic = ordinal
    else:
        df *= classes - 1
    return statistic * kish, df, 0.0, False


@kernel
def _measure_by_design(
    table: Floats, rows: Ints, weight: float, test: Test
) -> tuple[float, float, float, bool]:
    """Wald's test of the means, or Rao and Scott's second-order correction of the chi-square."""
    size, df = _column_total(table, rows, SIZE), len(rows) - 1.0
    has_units, design_df = len(test.units.table) > 0, size - 1
    if has_units:
        design_df = count_design_df(table, rows, test.units, test.classes or NUMERIC_UNIT_WIDTH)
    if test.kind >= ORDINAL and df:
        if not has_units:
            return _wald(table, rows, test) / df, df, design_df - df, True
        if design_df <= df:
            return 0.0, 0.0, 0.0, False
        return _compute_unit_wald(table, rows, test) / df, df, design_df - df, True
    statistic, classes = _chi_square(table, rows, weight, test)
    if classes < 2 or not df or design_df < 1:
        return 0.0, 0.0, 0.0, False
    df *= classes - 1
    statistic /= weight
    if has_units:
        trace, squares = compute_design_effects(
            table, rows, test.classes, weight, test.cells, test.units
        )
    else:
        trace, squares = design_effects(table, rows, test.classes, weight, test.cells)
        statistic = statistic * (size - 1) / size
    by_kish = df * _column_total(table, rows, SQUARES) / weight / weight
    if trace > LEAST_DESIGN_EFFECT * by_kish:
        df = max(1.0, min(df, trace * trace / squares))
    else:
        trace = by_kish
    return statistic / trace, df, df * design_df, True


@kernel
def _compute_unit_wald(table: Floats, rows: Ints, test: Test) -> float:
    """Return Wald's chi-square for equal means, in a sample with clusters or strata."""
    covariance, pooled = test.units.scratch, _compute_pooled_mean(table, rows, test)
    clear_covariance(test.units, len(rows))
    for i in range(0 if has_clusters(test.units) else len(rows)):
        weight = table[rows[i], WEIGHT]
        covariance[i, i] = _squares_about(table, rows[i], pooled, test) / weight / weight
    add_mean_covariance(table, rows, test.scores, test.units)
    means = covariance[-2, : len(rows)]
    for i in range(len(rows)):
        means[i] = mean_of(table, rows[i], test)
    return compute_wald_statistic(covariance, means)


@inlined
def _compute_pooled_mean(table: Floats, rows: Ints, test: Test) -> float:
    weight = pooled = 0.0
    for row in rows:
        pooled, _ = pool_means(weight, pooled, table[row, WEIGHT], mean_of(table, row, test))
        weight += table[row, WEIGHT]
    return pooled


@kernel
def _wald(table: Floats, rows: Ints, test: Test) -> float:
    """The squared distances of the rows' means from their centre, each over its own variance."""
    pooled = _compute_pooled_mean(table, rows, test)
    precision = centre = statistic = about_pooled = 0.0
    is_pinned = False
    for row in rows:
        variance = (
            _squares_about(table, row, pooled, test) / table[row, WEIGHT] / table[row, WEIGHT]
        )
        gap = mean_of(table, row, test) - pooled
        if variance > 0:
            centre, gained = pool_means(precision, centre, 1 / variance, gap)
            precision, statistic = precision + 1 / variance, statistic + gained
            about_pooled += gap * gap / variance
        else:  # every value is the pooled mean, which makes that the centre
            is_pinned = True
    return about_pooled if is_pinned else statistic


@kernel
def mean_of(table: Floats, row: int, test: Test) -> float:
    """A row's mean, or its mean score."""
    if test.kind == F:
        return table[row, MEAN]
    mean = 0.0
    for k in range(test.classes):
        mean += test.scores[k] * (table[row, CLASSES + k] / table[row, WEIGHT])
    return mean


@inlined
def _squares_about(table: Floats, row: int, centre: float, test: Test) -> float:
    """Σw²(y - centre)²."""
    if test.kind == F:
        gap = table[row, SQUARES_MEAN] - centre
        return table[row, SQUARES_SPREAD] + table[row, SQUARES] * gap * gap
    total = 0.0
    for k in range(test.classes):
        gap = test.scores[k] - centre
        total += table[row, CLASSES + test.classes + k] * gap * gap
    return total


@inlined
def _column_total(table: Floats, rows: Ints, column: int) -> float:
    total = 0.0
    for row in rows:
        total += table[row, column]
    return total


@kernel
def _chi_square(table: Floats, rows: Ints, weight: float, test: Test) -> tuple[float, int]:
    """The statistic, and the number of classes that occur."""
    statistic, classes = 0.0, 0
    for column in range(CLASSES, CLASSES + test.classes):
        total = _column_total(table, rows, column)
        if total > 0:
            classes += 1
            for row in rows:
                observed, expected = table[row, column], table[row, WEIGHT] * total / weight
                statistic += (
                    _deviance(observed, expected)
                    if test.kind != PEARSON
                    else (observed - expected) * (observed - expected) / expected
                )
    return max(statistic, 0.0), classes


@inlined
def _deviance(observed: float, expected: float) -> float:
    ratio = observed / expected
    return 0.0 if ratio == 0 or expected == 0 else 2 * observed * math.log(ratio)


@kernel
def _variance_ratio(table: Floats, rows: Ints, df: float, residual_df: float) -> float:
    weight = mean = between = within = 0.0
    for row in rows:
        mean, gained = pool_means(weight, mean, table[row, WEIGHT], table[row, MEAN])
        weight += table[row, WEIGHT]
        between += gained
        within += table[row, SPREAD]
    if between == 0:
        return 0.0
    return (between / df) / (within / residual_df) if within > 0 else math.inf


@kernel
def _row_effects(table: Floats, rows: Ints, weight: float, kish: float, test: Test) -> float:
    """The likelihood ratio of Goodman's row-effects model against independence."""
    scores, fitted, earlier = test.scores, test.fitted[0], test.fitted[1]
    totals = fitted[len(rows)]
    centre = 0.0
    for j in range(len(scores)):
        totals[j] = _column_total(table, rows, CLASSES + j)
        centre += scores[j] * totals[j] / weight
        for i in range(len(rows)):
            fitted[i, j] = earlier[i, j] = 1.0 if totals[j] > 0 else 0.0
    for _ in range(FIT_ROUNDS):
        _match_margins(fitted, table, rows, totals)
        converged = True
        for i in range(len(rows)):
            _tilt(fitted[i], table[rows[i]], scores, centre)
            for j in range(len(scores)):
                converged &= abs(fitted[i, j] - earlier[i, j]) * kish < FIT_TOLERANCE
                earlier[i, j] = fitted[i, j]
        if converged:
            break
    statistic = 0.0
    for i in range(len(rows)):
        for j in range(len(scores)):
            statistic += _deviance(fitted[i, j], table[rows[i], WEIGHT] * totals[j] / weight)
    return 0.0 if statistic < 0 else statistic


@kernel
def _match_margins(fitted: Floats, table: Floats, rows: Ints, totals: Floats) -> None:
    for i in range(len(rows)):
        total = 0.0
        for j in range(len(totals)):
            total += fitted[i, j]
        for j in range(len(totals)):
            fitted[i, j] *= table[rows[i], WEIGHT] / total
    for j in range(len(totals)):
        total = 0.0
        for i in range(len(rows)):
            total += fitted[i, j]
        if total > 0:
            for i in range(len(rows)):
                fitted[i, j] *= totals[j] / total


@kernel
def _tilt(fitted: Floats, observed: Floats, scores: Floats, centre: float) -> None:
    """Move one row's fitted mean score towards its observed one."""
    shortfall = curvature = 0.0
    for j in range(len(scores)):
        score = scores[j] - centre
        shortfall += score * (observed[CLASSES + j] - fitted[j])
        curvature += score * score * fitted[j]
    effect = 1 + shortfall / curvature
    if effect > 0:
        for j in range(len(scores)):
            if fitted[j] > 0:
                fitted[j] *= effect ** (scores[j] - centre)
