"""From a problem to a model with its cp table, on the fit's own rows or on a resample of them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from rpartpy._cart import cptable
from rpartpy._cart.folds import NO_FOLDS
from rpartpy._cart.frequencies import expand_problem
from rpartpy._cart.methods.base import Setup
from rpartpy._cart.problem import Problem, grow
from rpartpy._cart.result import HELD_OUT, Details, assemble
from rpartpy._cart.standard_errors import (
    add_training_std_errors,
    compute_held_out_std_errors,
    find_unusual_mean_weight,
    needs_design_variance,
)
from rpartpy._data.design import Design
from rpartpy._data.resamples import Resample
from rpartpy._tree.model import Model
from rpartpy._types import Floats, Ints

_SURVEY_WEIGHT_BITS = 40


def normalize_survey_weights(design: Design) -> tuple[Design, float]:
    """Return the design with any survey weights at a mean of 1, and their former mean.

    Exact ties fall by the last bits of sums of weights. Rounding those bits off makes the weights
    the same, whatever their scale was.
    """
    if design.weights is None or design.schema.sample_design.weight_kind != "survey":
        return design, 1.0
    mean = float(design.weights.mean())
    mantissas, exponents = np.frexp(design.weights / mean)
    rounded = np.round(np.ldexp(mantissas, _SURVEY_WEIGHT_BITS))
    return replace(design, weights=np.ldexp(rounded, exponents - _SURVEY_WEIGHT_BITS)), mean


def fit_all_rows(
    problem: Problem, call: Mapping[str, str], seed: int, n_jobs: int | None, progress: bool
) -> tuple[Model, Details, Ints]:
    """Return the model, its details, and the node where each training row ends."""
    setup = problem.setup
    needs_std_errors = needs_design_variance(setup.design)
    expansion = main_expansion = expand_problem(problem, None, n_jobs)
    parts = problem.folds.parts
    # Sums over the rows' parts would let the draw of the folds settle the main tree's ties.
    grows_apart = parts is not None and parts.counts.max() > 1
    forest = grow(
        expansion.problem,
        n_jobs=n_jobs,
        progress=progress,
        held_out="estimates" if grows_apart else "errors" if needs_std_errors else "table",
    )
    if grows_apart:
        main_expansion = expand_problem(replace(problem, folds=NO_FOLDS), None, n_jobs)
        forest = grow(main_expansion.problem, n_jobs=n_jobs, progress=progress)._replace(
            held_out_spans=forest.held_out_spans,
            held_out_estimates=forest.held_out_estimates,
            held_out_ends=forest.held_out_ends,
        )
    model, details, node_indices = assemble(forest, problem, call, seed)
    if setup.design.frequencies is not None:
        node_indices = node_indices[main_expansion.find_first_rows()]
    if not needs_std_errors:
        return model, details, node_indices
    std_errors = np.full((len(details.table), 2), np.nan)
    if details.is_cross_validated:
        held_out = compute_held_out_std_errors(expansion.problem, forest, None)
        is_finite = np.isfinite(details.table[:, cptable.XERROR])
        std_errors[is_finite, HELD_OUT] = held_out[is_finite]
        details = _correct_xstd(setup, model, details, std_errors[:, HELD_OUT])
    details = replace(details, std_errors=std_errors)
    return model, add_training_std_errors(problem, model, details, node_indices), node_indices


def fit_resample(problem: Problem, resample: Resample) -> tuple[Model, Details]:
    """Return the model of a resample, with the xstd that the fit's design calls for."""
    setup, design = problem.setup, problem.setup.design
    expanded, _, sample_counts = expand_problem(problem, resample.counts)
    needs_std_errors = design.schema.sample_design.is_complex and len(problem.folds.shares) > 0
    held_out = "errors" if needs_std_errors else "table"
    forest = grow(expanded, sample_counts, n_jobs=1, held_out=held_out)  # type: ignore[arg-type]
    model, details, _ = assemble(forest, problem, {}, 0)
    if not details.is_cross_validated:
        return model, details
    std_errors = None
    if needs_std_errors:
        std_errors = compute_held_out_std_errors(expanded, forest, sample_counts)
    return model, _correct_xstd(setup, model, details, std_errors)


def _correct_xstd(
    setup: Setup, model: Model, details: Details, std_errors: Floats | None
) -> Details:
    """Return `details` with xstd from `std_errors` for a complex design, and otherwise R's.

    Case weights with fractions cannot be frequencies, so if their mean is far from 1, R's xstd is
    taken at a mean weight of 1.
    """
    design = setup.design
    if std_errors is not None and design.schema.sample_design.is_complex:
        return _replace_xstd(details, std_errors * model.weight[0] / (model.loss[0] or 1.0))
    mean_weight = find_unusual_mean_weight(design)
    if mean_weight is None or design.has_integer_weights:
        return details
    return _replace_xstd(details, details.table[:, cptable.XSTD] * np.sqrt(mean_weight))


def _replace_xstd(details: Details, xstd: Floats) -> Details:
    table = details.table.copy()
    table[:, cptable.XSTD] = xstd
    return replace(details, table=table)
