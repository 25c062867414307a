"""Growing on rows that each stand for several observations."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rpartpy._cart.kernel.state import R_ORDERED_ROWS
from rpartpy._cart.problem import Problem
from rpartpy._types import Ints


class Expansion(NamedTuple):
    """A problem whose rows are each in one fold, and the sample of those rows to grow on."""

    problem: Problem
    source_rows: Ints  # for each of its rows, the row of the fit that it comes from
    sample_counts: Ints | None  # the copies of each of its rows; None for one of each

    def find_first_rows(self) -> Ints:
        """Return the first of its rows that comes from each of the fit's rows."""
        return np.flatnonzero(np.diff(self.source_rows, prepend=-1))


def expand_problem(problem: Problem, counts: Ints | None, n_jobs: int | None = 1) -> Expansion:
    """Return the problem for a sample of `counts` observations of each row, by default all.

    Without frequencies that is `problem` itself. With them, the counts become the weights, so the
    cost does not follow their size. Up to R_ORDERED_ROWS observations the rows are repeated
    instead, because R settles exact ties by the rounding of sums over the repeated rows.
    """
    design, folds = problem.setup.design, problem.folds
    all_rows = np.arange(len(design))
    if design.frequencies is None:
        return Expansion(problem, all_rows, counts)
    counts = design.frequencies.astype(np.int64) if counts is None else counts
    fold_indices = folds.of_row
    if folds.parts is not None:
        rows, counts = folds.parts
    else:
        rows = np.flatnonzero(counts)
        counts = counts[rows]
        fold_indices = fold_indices[rows] if len(fold_indices) else fold_indices
    if counts.sum() <= R_ORDERED_ROWS:
        fold_indices = fold_indices.repeat(counts) if len(fold_indices) else fold_indices
        rows = rows.repeat(counts)
        counts = np.ones(len(rows), np.int64)
    folds = folds._replace(of_row=fold_indices, parts=None)
    if np.array_equal(rows, all_rows) and np.array_equal(counts, design.frequencies):
        return Expansion(replace(problem, folds=folds), rows, None)
    weights = counts.astype(float)
    setup = problem.setup._replace(
        design=design.take_rows(rows, weights),
        criterion=problem.method.take_rows(problem.setup.criterion, rows, weights),
    )
    costs = problem.data.columns["cost"]
    return Expansion(
        Problem.of(problem.method, setup, problem.rules, costs, folds, n_jobs), rows, None
    )
