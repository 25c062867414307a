"""Standard errors of the risk of each subtree in the cp table, under the sample design.

R's xstd takes the weights for frequencies and the rows for independent. Where either is false,
the standard errors come from the rows' losses, grouped as the design requires.
"""

from dataclasses import replace

import numpy as np

from rpartpy._cart import cptable
from rpartpy._cart.kernel.loss_variance import (
    PRODUCTS,
    SQUARES,
    TOTAL,
    LossGroups,
    PrunedTrees,
    sweep_losses,
)
from rpartpy._cart.problem import Forest, Problem, bind_loss_kernel
from rpartpy._cart.result import TRAINING, Details, find_pruning_steps
from rpartpy._data.design import Design
from rpartpy._data.sampling_units import list_variance_terms
from rpartpy._tree.model import Model
from rpartpy._types import Floats, Ints

# Case weights with a mean in this range are on the scale that R's xstd assumes.
MIN_MEAN_WEIGHT, MAX_MEAN_WEIGHT = 0.5, 2.0


def needs_design_variance(design: Design) -> bool:
    """Return whether R's formula for a standard error is wrong for these rows."""
    if design.units is not None:
        return True
    if design.weights is None or design.frequencies is not None:
        return False
    return bool((design.weights != 1).any())


def find_unusual_mean_weight(design: Design) -> float | None:
    """Return the mean of the positive case weights, if it makes R's xstd depend on their kind."""
    sample_design = design.schema.sample_design
    if design.weights is None or sample_design.weight_kind != "case" or sample_design.is_complex:
        return None
    positive_mean = float(design.weights[design.weights > 0].mean())
    means = (design.weights.mean(), positive_mean)
    if any(MIN_MEAN_WEIGHT <= mean <= MAX_MEAN_WEIGHT for mean in means):
        return None
    return positive_mean


def add_training_std_errors(
    problem: Problem, model: Model, details: Details, node_indices: Ints
) -> Details:
    """Return `details` with the standard error of each subtree's risk on the training rows."""
    if details.std_errors is None:
        return details
    setup, cps = problem.setup, details.table[:, cptable.CP]
    counts = np.minimum((-cps).searchsorted(-details.complexity, "right"), len(cps) - 1)
    values = (model.value - setup.shift) / setup.unit
    # A method's estimate is its class weights, what it keeps beside them, or else its value.
    estimates = np.column_stack([model.class_weights, details.estimates, values])
    trees = PrunedTrees(
        parents=model.tree.parent.astype(np.int64),
        leaf_row_counts=np.where(model.tree.is_leaf, len(cps), counts),
        values=values,
        estimates=np.ascontiguousarray(estimates[:, : setup.estimate_size]),
        node_indices=node_indices.astype(np.int64),
        are_held_out=False,
    )
    std_errors = details.std_errors.copy()
    std_errors[:, TRAINING] = _compute_std_errors(problem, trees, None, len(cps))
    return replace(details, std_errors=std_errors)


def compute_held_out_std_errors(
    problem: Problem, forest: Forest, sample_counts: Ints | None
) -> Floats:
    """Return the standard error of the cross-validated risk, for each row of the cp table."""
    spans, folds = forest.held_out_spans, problem.folds
    thresholds = cptable.find_held_out_thresholds(find_pruning_steps(forest, problem.rules.cp))
    starts = spans["fold"].searchsorted(np.arange(len(folds.shares) + 1))
    counts = np.empty(len(spans), np.int64)
    for share, start, stop in zip(folds.shares, starts[:-1], starts[1:], strict=True):
        thresholds = thresholds * share
        counts[start:stop] = (-thresholds).searchsorted(-spans["low"][start:stop], "right")
    parents = np.arange(len(spans)) - spans["up"]
    parents[starts[:-1]] = -1
    trees = PrunedTrees(
        parents=parents,
        leaf_row_counts=counts,
        values=spans["value"].copy(),
        estimates=forest.held_out_estimates.reshape(len(spans), -1),
        node_indices=starts[folds.of_row] + forest.held_out_ends,
        are_held_out=True,
    )
    return _compute_std_errors(problem, trees, sample_counts, len(thresholds))


def _compute_std_errors(
    problem: Problem, trees: PrunedTrees, sample_counts: Ints | None, table_row_count: int
) -> Floats:
    groups = _build_groups(problem.setup.design, sample_counts)
    order = trees.leaf_row_counts.argsort(kind="stable")[::-1].copy()
    changes = np.zeros((table_row_count, 3))
    bind_loss_kernel(problem, sweep_losses)(trees, groups, order, changes)
    sums = changes[::-1].cumsum(axis=0)[::-1]
    total_weight = groups.row_weights.sum()
    risks = sums[:, TOTAL] / total_weight
    weight_squares = groups.coefficients @ groups.weights**2
    variances = sums[:, SQUARES] - risks * (2 * sums[:, PRODUCTS] - risks * weight_squares)
    return np.sqrt(np.maximum(variances, 0)) / total_weight * problem.setup.unit**2


def _build_groups(design: Design, sample_counts: Ints | None) -> LossGroups:
    """Copies of a row count here as separate observations, and copies of a cluster as one."""
    copies = np.ones(len(design)) if sample_counts is None else sample_counts.astype(float)
    row_weights = copies if design.weights is None else copies * design.weights
    observation_counts = copies if design.frequencies is None else row_weights
    units = design.units and design.units.recount_clusters(copies)
    terms = list_variance_terms(units, observation_counts)
    offsets = np.cumsum([0, *(len(term.coefficients) for term in terms)])
    indices = np.array([term.group_indices for term in terms]) + offsets[:-1, None]
    coefficients = np.concatenate([term.coefficients for term in terms])
    group_weights = np.bincount(indices.ravel(), np.tile(row_weights, len(terms)), offsets[-1])
    return LossGroups(row_weights, indices, coefficients, group_weights.astype(float))
