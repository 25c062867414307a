"""What `chaid()` solves, `grow`, and the whole fit: the tree, and then a tree for each fold."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from rpartpy._chaid import validation
from rpartpy._chaid.binning import with_bins
from rpartpy._chaid.coding import Coding
from rpartpy._chaid.details import Details
from rpartpy._chaid.growth import Growth
from rpartpy._chaid.sample import Effort, InMemory, Part, Sample
from rpartpy._chaid.settings import Settings
from rpartpy._data.resamples import Resample
from rpartpy._data.schema import Schema
from rpartpy._threads import progress_bar
from rpartpy._tree.model import Model
from rpartpy._types import Mask


@dataclass(frozen=True)
class Problem:
    schema: Schema
    unbinned: tuple[Coding, ...]  # each sample finds its own breaks
    settings: Settings
    sample: Sample  # in its folds
    folds: int
    seed: int | None
    effort: Effort

    @property
    def part(self) -> Part:
        assert isinstance(self.sample, InMemory), "only a fit in memory keeps its problem"
        return self.sample.part

    @cached_property
    def codings(self) -> tuple[Coding, ...]:
        return with_bins(self.schema.predictors, self.unbinned, self.sample, self.effort)

    @cached_property
    def ordered(self) -> Sample:
        """The sample, sorted once for every later tree if it is in memory."""
        if not isinstance(self.sample, InMemory):
            return self.sample
        binned = [j for j, own in enumerate(self.unbinned) if own.bins or own.edges is not None]
        orders = {j: self.part.x[j].argsort().astype(np.uint32) for j in binned}
        return InMemory(replace(self.part, orders=orders))


def grow(
    problem: Problem,
    get_resample: Callable[[Part], Resample] | None = None,
    depth: int = 0,
    report: Callable[[float], object] = float,
    trial_rows: Mask | None = None,
) -> Growth:
    """Grow on the rows, or on a resample. Below the root, bins and limits are the whole tree's.

    With `trial_rows`, make one split of those by the best predictor, however large its p.
    """
    schema, settings, sample = problem.schema, problem.settings, problem.sample
    if get_resample is not None:
        sample = problem.ordered.map(lambda part, _: part.apply_resample(get_resample(part)))
    if get_resample is None or depth:
        codings = problem.codings
    else:
        codings = with_bins(schema.predictors, problem.unbinned, sample, problem.effort)
    if depth:
        counts = problem.part.frequencies
        settings = settings.below(depth, len(problem.part.y) if counts is None else counts.sum())
    if trial_rows is not None:
        settings = replace(settings, max_depth=1, min_parent=1, alpha_split=math.inf)
    if get_resample is not None:
        sample = sample.map(lambda part, _: part.take_rows(trial_rows))
    return Growth(schema, codings, settings, sample, problem.effort).run(report)


def solve(problem: Problem, dropped: int, progress: bool) -> tuple[Model, Details, Sample]:
    """The model, its details, and the sample with the node where each row ends."""
    folds, loss, threads = problem.folds, problem.settings.loss, problem.effort.threads
    with progress_bar("Growing", 1 + folds, progress) as report:
        growth = grow(problem, report=report)
        model = growth.model(dropped)
        routed = validation.routed(problem.sample, model, threads)
        details = growth.details(validation.risk_of(model, loss, routed))
        del growth  # and its codes, before the folds make theirs
        if folds > model.n[0]:
            raise ValueError(
                f"xval={folds} needs a row for each fold, and there are {model.n[0]}. Lower it."
            )

        def without(fold: int) -> Model:
            get_resample = partial(validation.leave_out_fold, fold)
            return grow(
                problem, get_resample, report=lambda share: report(1 + fold + share)
            ).model()

        if folds:
            cv_risk = validation.cross_validate(without, problem.sample, folds, loss, threads)
            details = replace(details, cv_risk=cv_risk, folds=folds, seed=problem.seed)
    return model, details, routed
