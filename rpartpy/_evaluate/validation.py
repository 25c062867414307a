"""Repeated cross-validation of the whole procedure."""

import math
from collections import defaultdict
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from rpartpy._data.resamples import Resample, assign_unit_folds, divide_counts
from rpartpy._data.sampling_units import SamplingUnits, get_cluster_indices
from rpartpy._evaluate.intervals import Precision, interval, metrics_table
from rpartpy._evaluate.measures import Form, Measure, measures, rank_measures, separation
from rpartpy._evaluate.observed import Observed, Question, Scored, Segments, sums_by
from rpartpy._evaluate.resampling import Plan
from rpartpy._tree.model import Model
from rpartpy._types import Floats, Ints


class Validated(NamedTuple):
    metrics: pd.DataFrame
    cells: Floats  # (observed, predicted), for one pass over the rows
    segments: list[Segments]  # by fold
    lacking_edits: int  # how many of the folds' trees went without one


class _Fold(NamedTuple):
    scored: Scored
    ranked: dict[str, Measure]
    segments: Segments
    on_all_rows: dict[str, float]  # only their spread is of use: how much the trees differ
    lacks_an_edit: bool


class _Repeat(NamedTuple):
    """One measure in one pass over the rows."""

    form: Form
    estimate: float
    by_fold: Floats
    precision: Precision


def validate(
    model: Model,
    rows: Observed,
    question: Question,
    plan: Plan,
    folds: int | Ints,
    repeats: int,
    level: float,
) -> Validated:
    """`folds` is their number, or each row's. Drawn folds keep the clusters of `rows` whole."""
    fold_count = folds if isinstance(folds, int) else int(folds.max()) + 1
    cluster_indices, row_count = get_cluster_indices(rows.units), len(rows.y)
    has_frequencies = rows.weight_kind == "frequency"
    sizes = rows.weights.astype(np.int64) if has_frequencies else np.ones(row_count, np.int64)
    divides_counts = isinstance(folds, int) and cluster_indices is None and sizes.max() > 1
    has_classes = model.classes is not None or model.schema.response_form == "Surv"

    @lru_cache(maxsize=2)
    def draw_folds(repeat: int) -> Ints:
        if not isinstance(folds, int):
            return folds
        random = plan.random(repeat)
        if divides_counts:
            return divide_counts(sizes, fold_count, random)
        classes = rows.y if has_classes else None
        return assign_unit_folds(rows.units, row_count, fold_count, random.permutation, classes)

    def judge(job: int) -> _Fold | None:
        repeat, fold = divmod(job, fold_count)
        drawn = draw_folds(repeat)
        held_out_counts = drawn[:, fold] if divides_counts else sizes * (drawn == fold)
        weights = held_out_counts * (1.0 if has_frequencies else rows.weights)
        if not weights.any() or (weights == rows.weights).all():
            return None
        training = Resample(sizes - held_out_counts, group_indices=cluster_indices)
        refit = plan.procedure.refit(training, plan.random(repeat, fold, 1))
        ends, own = plan.ends(refit), rows.reweighted(weights)
        scored = Scored.of(refit, ends[weights > 0], own, question)
        return _Fold(
            scored,
            _ranked(refit, scored, question.target),
            Segments.of(refit, ends[weights > 0], own, question.target),
            _estimate_measures(refit, ends, rows, question),
            len(refit.edits) < len(model.edits),
        )

    results, passes = plan.in_turn("Validating", judge, fold_count * repeats), defaultdict(list)
    cells, segments, on_all_rows, lacking_edits = np.zeros_like(question.loss), [], [], 0
    for _ in range(repeats):
        if not (judged := [fold for fold in islice(results, fold_count) if fold]):
            raise ValueError("One fold holds all of the weight. Give other folds, or more rows.")
        pooled = Scored.joined(fold.scored for fold in judged)
        for name, repeat in _one_pass(model, question, judged, pooled, rows.units).items():
            passes[name].append(repeat)
        segments += [fold.segments for fold in judged]
        on_all_rows += [fold.on_all_rows for fold in judged]
        lacking_edits += sum(fold.lacks_an_edit for fold in judged)
        cells += confusion_cells(pooled, len(cells)) / repeats
    next(results, None)  # which closes its progress bar
    with np.errstate(invalid="ignore"):
        fold_estimates = pd.DataFrame(on_all_rows)
        between_trees = fold_estimates.var().fillna(0)
        if cluster_indices is not None:
            # With few clusters, leaving one out can cost every fold's tree the same split.
            estimates = pd.Series(_estimate_measures(model, plan.ends(model), rows, question))
            between_trees += ((fold_estimates.mean() - estimates) ** 2).fillna(0)
    max_df = math.inf if isinstance(folds, int) else fold_count - 1
    table = {
        name: _combined(own, fold_count, max_df, between_trees[name], level)
        for name, own in passes.items()
    }
    metrics = metrics_table(table)
    if len(model.tree) == 1 and "r2" in table and metrics.at["r2", "upper"] < 0:
        # A constant's r2 is just under 0, by an error of the sample's mean that no fold can show.
        metrics.at["r2", "upper"] = 0.0
    return Validated(metrics, cells, segments, lacking_edits)


def _estimate_measures(
    model: Model, ends: Ints, rows: Observed, question: Question
) -> dict[str, float]:
    scored = Scored.of(model, ends, rows._replace(units=None), question)
    estimated = measures(model, scored, question) | _ranked(model, scored, question.target)
    return {name: measure.estimate for name, measure in estimated.items()}


def _ranked(refit: Model, rows: Scored, target: int | None) -> dict[str, Measure]:
    """The largest gap among a fold's few rows is biased, so ks takes the training cut."""
    found = rank_measures(refit, rows, target)
    if target is not None:
        found["ks"] = separation(rows, target, refit.probabilities[0, target])
    return found


def confusion_cells(rows: Scored, classes: int) -> Floats:
    if not classes:
        return np.zeros((0, 0))
    cells = (rows.y * classes + rows.predicted).astype(np.intp)
    return sums_by(cells, rows.weights, classes**2).reshape(classes, classes)


def _one_pass(
    model: Model,
    question: Question,
    folds: list[_Fold],
    pooled: Scored,
    units: SamplingUnits | None,
) -> dict[str, _Repeat]:
    of_row = np.repeat(np.arange(len(folds)), [len(fold.scored.y) for fold in folds])
    found = {}
    for name, measure in measures(model, pooled, question).items():
        # To first order this is each fold's own figure, and it exists in the smallest folds.
        with np.errstate(invalid="ignore"):  # a deviance may be infinite
            by_fold = measure.estimate + len(folds) * sums_by(
                of_row, pooled.weights * measure.influence
            )
        precision = Precision.of(measure, pooled, units)
        found[name] = _Repeat(measure.form, measure.estimate, by_fold, precision)
    for name, first in folds[0].ranked.items():
        usable = [fold for fold in folds if np.isfinite(fold.ranked[name].estimate)]
        if 2 * sum(fold.scored.counts.sum() for fold in usable) < pooled.counts.sum():
            usable = []  # they would not stand for the rest
        by_fold = np.array([fold.ranked[name].estimate for fold in usable])
        if not usable:
            precision = Precision.of(Measure(first.form, np.nan, 0 * pooled.y), pooled, units)
            found[name] = _Repeat(first.form, np.nan, by_fold, precision)
            continue
        influence = np.concatenate([fold.ranked[name].influence for fold in usable])
        influence = np.where(np.isfinite(influence), influence, 0.0) / len(usable)
        mean = Measure(first.form, by_fold.mean(), influence)
        precision = Precision.of(mean, Scored.joined(fold.scored for fold in usable), units)
        found[name] = _Repeat(first.form, mean.estimate, by_fold, precision)
    return found


def _combined(
    passes: list[_Repeat], fold_count: int, max_df: float, between_trees: float, level: float
) -> tuple[float, float, float]:
    """Return the estimate over all repeats, and its bounds on at most `max_df` degrees of freedom.

    The variance is Nadeau and Bengio's, for folds that share their training rows; or that of the
    held-out rows under their sample design, if it is more. The user's one tree adds its own.
    """
    if not (passes := [own for own in passes if not np.isnan(own.estimate)]):
        return np.nan, np.nan, np.nan
    estimate = float(np.mean([own.estimate for own in passes]))
    by_fold = np.concatenate([own.by_fold for own in passes])
    if len(by_fold) < 2 or not np.isfinite(by_fold).all():
        return estimate, np.nan, np.nan
    precision = Precision(*np.mean([own.precision for own in passes], axis=0))
    between_folds = by_fold.var(ddof=1) * (1 / len(by_fold) + 1 / (fold_count - 1))
    precision = precision._replace(
        variance=max(precision.variance, between_folds) + between_trees,
        design_df=min(precision.design_df, max_df),
    )
    return estimate, *interval(passes[0].form, estimate, precision, level)
