"""Growing, pruning and editing a tree again, as a fit was, on another sample of its rows."""

from dataclasses import dataclass, replace

import numpy as np

from rpartpy._cart import pruning
from rpartpy._cart.editing import Editor, in_order
from rpartpy._cart.fitting import fit_resample
from rpartpy._cart.folds import NO_FOLDS, Folds, build_divided_folds, folds_of
from rpartpy._cart.frequencies import expand_problem
from rpartpy._cart.problem import Problem, best_splits
from rpartpy._cart.result import Details
from rpartpy._data.resamples import Resample, divide_counts
from rpartpy._tree.editing import Site, replay, routed
from rpartpy._tree.edits import Edit
from rpartpy._tree.model import Model
from rpartpy._types import Floats, Ints


@dataclass(frozen=True)
class Procedure:
    problem: Problem
    model: Model
    details: Details
    ends: Ints
    sites: tuple[Site, ...]

    def refit(self, resample: Resample, random: np.random.Generator) -> Model:
        prunings, folds = self.details.prunings, NO_FOLDS
        if any(step.rule in pruning.BY_XERROR for step in prunings):
            folds = self._choose_folds(resample, random)
        rules = self.problem.rules._replace(maxcompete=0)
        problem = replace(self.problem, folds=folds, rules=rules)
        model, details = fit_resample(problem, resample)
        editor, sites = Editor(problem, resample.counts), iter(self.sites)
        for step in in_order(self.model.edits, prunings):
            if isinstance(step, Edit):
                before = routed(model, details, problem.data.x)
                model, details, _ = replay(editor, before, step, next(sites), resample.counts)
                continue
            if step.rule in pruning.BY_XERROR and not details.is_cross_validated:
                raise ValueError(
                    f'A sample\'s rows all lie in one fold, so prune("{step.rule}") cannot be '
                    "repeated on it. Use more rows, or prune at a cp."
                )
            model, details, _ = pruning.prune(model, details, step)
        return model

    def best_splits(self, resample: Resample) -> Floats:
        first, stop = self.model.tree.preorder_spans
        spans = np.column_stack([first, stop])[~self.model.tree.is_leaf]
        problem, rows, counts = expand_problem(
            replace(self.problem, folds=NO_FOLDS), resample.counts
        )
        counts = np.ones(len(rows), np.int64) if counts is None else counts
        return best_splits(problem, counts, first[self.ends[rows]], spans)[:, [0, 1, 1]]

    def _choose_folds(self, resample: Resample, random: np.random.Generator) -> Folds:
        """Return folds that keep the resample's groups whole, unless it holds only one group."""
        design, fit_folds = self.problem.setup.design, self.problem.folds
        counts, fold_count = resample.counts, len(fit_folds.shares)
        weights = counts.astype(np.float64)
        if design.weights is not None and design.frequencies is None:
            weights *= design.weights

        def assign_groups(group_indices: Ints) -> Folds:
            sampled_groups = np.flatnonzero(np.bincount(group_indices, counts))
            group_folds = np.zeros(group_indices.max() + 1, np.int32)
            group_folds[sampled_groups] = random.permutation(len(sampled_groups)) % fold_count
            return folds_of(group_folds[group_indices], weights)

        folds = NO_FOLDS
        if fit_folds.are_given:
            folds = folds_of(fit_folds.of_row, weights)
        elif resample.group_indices is not None:
            folds = assign_groups(resample.group_indices)
        if len(folds.shares):
            return folds
        if design.frequencies is None:  # a fold for each row, so that its copies share it
            return assign_groups(np.arange(len(counts)))
        if resample.squared_counts is None:
            return build_divided_folds(divide_counts(counts, fold_count, random))
        # The copies of an observation share its fold, so the observations are divided first.
        divided = divide_counts(design.frequencies.astype(np.int64), fold_count, random)
        return build_divided_folds(
            random.multinomial(counts, divided / design.frequencies[:, None])
        )
