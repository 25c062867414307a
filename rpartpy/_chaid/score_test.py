"""A second test that a split on classes must pass under survey weights, clusters or strata.

Rao and Scott's test takes each group's variance from its own rows or clusters. A group with a few
clusters, or with a few heavy rows of a rare class, often shows too little, and merging seeks out
just such groups. So noise would split far more often than alpha_split. This test takes the
residuals about the pooled proportions instead, as a score test does. In large groups the two agree.
"""

import math
from typing import Any

import numpy as np

from rpartpy._data.sampling_units import SamplingUnits
from rpartpy._types import Floats, Ints
from rpartpy.merge.cells import CLASSES, SIZE


def compute_cluster_score_log_p(cell_weights: Floats, units: SamplingUnits) -> float:
    """Return the log p of independence, from the weights as (groups, clusters, classes).

    Every cluster of `units` must have some weight.
    """
    cells = cell_weights[:, :, cell_weights.any(axis=(0, 1))] / cell_weights.sum()
    group_count, cluster_count, class_count = cells.shape
    residual_df = units.count_degrees_of_freedom(0) - (group_count - 1)
    if min(group_count, class_count) < 2 or residual_df < 1:
        return 0.0
    group_roots = np.sqrt(cells.sum(axis=(1, 2)))[:, None, None]
    class_proportions = cells.sum(axis=(0, 1))
    residuals = cells - cells.sum(axis=2, keepdims=True) * class_proportions
    residuals /= group_roots * np.sqrt(class_proportions)
    residuals -= group_roots * (group_roots * residuals).sum(axis=0)  # the classes' main effect
    contributions = residuals.transpose(1, 0, 2).reshape(cluster_count, -1)
    covariance = units.compute_cluster_covariance(contributions)
    trace, chi_square = np.trace(covariance), np.square(contributions.sum(axis=0)).sum()
    if not trace > 0:  # every cluster shows the same association
        return -math.inf if chi_square > 0 else 0.0
    return float(_compute_f_log_p(chi_square, trace, np.square(covariance).sum(), residual_df))


def compute_row_score_log_p(groups: Floats, starts: Ints, class_count: int) -> Floats:
    """Return the log p of each of some stacked count tables, whose rows are independent.

    Table t is groups[starts[t]:starts[t + 1]]. Strata are ignored, which is conservative. In closed
    form, observations in cells (g, k) and (h, l) have residuals whose inner product is
    (δ_gh / r_g - 1)(δ_kl / c_k - 1), where r and c are the proportions of the groups and classes.
    """
    table_indices = np.arange(len(starts) - 1).repeat(np.diff(starts))

    def sum_by_table(values: Floats) -> Floats:
        return np.add.reduceat(values, starts[:-1])

    def invert(values: Floats) -> Floats:
        return np.divide(1, values, np.zeros(values.shape), where=values > 0)

    weights, squares = np.hsplit(groups[:, CLASSES : CLASSES + 2 * class_count], 2)
    scale = invert(sum_by_table(weights.sum(axis=1)))[table_indices, None]
    weights, squares = weights * scale, squares * scale * scale
    group_shares, class_shares = weights.sum(axis=1)[:, None], sum_by_table(weights)[table_indices]
    by_group, by_class = invert(group_shares), invert(class_shares)
    residuals = weights - group_shares * class_shares
    chi_square = sum_by_table((residuals**2 * by_group * by_class).sum(axis=1))
    trace = sum_by_table((squares * (by_group - 1) * (by_class - 1)).sum(axis=1))
    group_factors, class_factors = by_group * (by_group - 2), by_class * (by_class - 2)
    class_squares = sum_by_table(squares)
    partners = squares * group_factors * class_factors + class_squares.sum(1)[table_indices, None]
    partners += squares.sum(axis=1)[:, None] * group_factors
    partners += class_squares[table_indices] * class_factors
    residual_df = sum_by_table(groups[:, SIZE] - (groups[:, SIZE] > 0))
    log_p = _compute_f_log_p(
        chi_square, trace, sum_by_table((squares * partners).sum(axis=1)), residual_df
    )
    return np.where(np.isnan(log_p), 0.0, log_p)


def _compute_f_log_p(chi_square: Any, trace: Any, squared_trace: Any, residual_df: Any) -> Any:
    """Return the log p of Satterthwaite's F, from the traces of a covariance and of its square."""
    from scipy.special import fdtrc

    with np.errstate(divide="ignore", invalid="ignore"):
        df = trace**2 / squared_trace
        return np.log(fdtrc(df, df * residual_df, chi_square / trace))
