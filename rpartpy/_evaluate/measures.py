"""How good some predictions are, and how much each row moves that figure."""

import math
from typing import Literal, NamedTuple

import numpy as np

from rpartpy._evaluate.observed import Question, Scored
from rpartpy._evaluate.ranks import pair_sums
from rpartpy._tree.model import Model
from rpartpy._types import Floats, Ints, Mask

# What an interval must allow for: a share of rows, a skewed positive mean, 1 less such a mean, or
# only a range.
Form = Literal["share", "positive", "shortfall", "signed", "unit", "rank", "maximum"]


class Measure(NamedTuple):
    form: Form
    estimate: float
    influence: Floats  # the estimate's derivative by each row's weight
    among: Mask | slice = slice(None)  # the rows that a share is of


def measures(model: Model, rows: Scored, question: Question) -> dict[str, Measure]:
    """Those that add up over rows, so that folds may be pooled."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if model.classes is not None:
            return _of_classes(rows, question)
        if model.schema.response_form == "Surv":
            return {}
        return _of_rates(rows) if model.predicts == "rate" else _of_numbers(rows)


def rank_measures(model: Model, rows: Scored, target: int | None) -> dict[str, Measure]:
    """Those that compare rows with one another, which only one tree's scores can do."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if model.schema.response_form == "Surv":
            return {
                "concordance": _concordance(rows, 2 * _ranks(rows.time) + (rows.y == 0), rows.y > 0)
            }
        if target is None:
            return {}
        return {"auc": _auc(rows, rows.y == target), "ks": _ks(rows, rows.y == target)}


def separation(rows: Scored, target: int, cut: float) -> Measure:
    """The share of the target with a score above `cut`, less that of the other classes."""
    with np.errstate(divide="ignore", invalid="ignore"):
        hit, false = (
            _share(rows, rows.score > cut, among) for among in (rows.y == target, rows.y != target)
        )
    return Measure("signed", hit.estimate - false.estimate, hit.influence - false.influence)


def _mean(rows: Scored, values: Floats, form: Form) -> Measure:
    mean = rows.weights @ values / rows.weights.sum()
    return Measure(form, mean, (values - mean) / rows.weights.sum())


def _share(rows: Scored, holds: Mask, among: Mask) -> Measure:
    weight = rows.weights[among].sum()
    share = rows.weights[among & holds].sum() / weight
    return Measure("share", share, among * (holds - share) / weight, among)


def _of_classes(rows: Scored, question: Question) -> dict[str, Measure]:
    y, predicted, loss = rows.y.astype(np.intp), rows.predicted.astype(np.intp), question.loss
    is_right, every, total = y == predicted, np.ones(len(y), bool), rows.weights.sum()
    accuracy, is_plain = _share(rows, is_right, every), (loss == 1 - np.eye(len(loss))).all()
    seen, said = (np.bincount(part, rows.weights, len(loss)) / total for part in (y, predicted))
    chance = seen @ said
    kappa = (accuracy.estimate - chance) / (1 - chance)
    by_chance = (said[y] + seen[predicted] - 2 * chance) / total
    recalls = np.bincount(y, rows.weights * is_right, len(loss)) / (seen * total)
    found = {
        "risk": _share(rows, ~is_right, every)
        if is_plain
        else _mean(rows, loss[y, predicted], "positive"),
        "accuracy": accuracy,
        "kappa": Measure(
            "signed", kappa, (accuracy.influence - (1 - kappa) * by_chance) / (1 - chance)
        ),
        "balanced_accuracy": Measure(
            "unit",
            recalls[seen > 0].mean(),
            (is_right - recalls[y]) / (seen[y] * total * np.count_nonzero(seen)),
        ),
        "brier": _mean(rows, rows.brier, "positive"),
    }
    if question.target is None:
        return found
    is_target, is_flagged = y == question.target, predicted == question.target
    return found | {
        "sensitivity": _share(rows, is_flagged, is_target),
        "specificity": _share(rows, ~is_flagged, ~is_target),
        "ppv": _share(rows, is_target, is_flagged),
        "npv": _share(rows, ~is_target, ~is_flagged),
    }


def _of_numbers(rows: Scored) -> dict[str, Measure]:
    errors = rows.y - rows.predicted
    squared = _mean(rows, errors**2, "positive")
    spread = _mean(rows, (rows.y - np.average(rows.y, weights=rows.weights)) ** 2, "positive")
    rmse, unexplained = np.sqrt(squared.estimate), squared.estimate / spread.estimate
    r2 = 1 - unexplained if np.ptp(rows.y) else math.nan
    return {
        "rmse": Measure("positive", rmse, squared.influence / (2 * rmse)),
        "mae": _mean(rows, np.abs(errors), "positive"),
        "r2": Measure(
            "shortfall", r2, (unexplained * spread.influence - squared.influence) / spread.estimate
        ),
    }


def _of_rates(rows: Scored) -> dict[str, Measure]:
    expected = rows.predicted * rows.exposure
    deviance = 2 * (np.where(rows.y > 0, rows.y * np.log(rows.y / expected), 0) - rows.y + expected)
    return {"deviance": _mean(rows, deviance, "positive")}


def _ranks(values: Floats) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _concordance(rows: Scored, order: Ints, leads: Mask) -> Measure:
    """Of the pairs in which a row that `leads` comes strictly first in `order`, the share in which
    it has the higher score. Equal scores count a half."""
    scores = _ranks(rows.score)
    ahead = leads * pair_sums(-order, scores, rows.weights)
    right, pairs = ahead + pair_sums(order, scores.max() - scores, rows.weights * leads)
    share = (rows.weights @ right) / (rows.weights @ pairs)
    return Measure("rank", share, (right - share * pairs) / (rows.weights @ pairs / 2))


def _auc(rows: Scored, is_target: Mask) -> Measure:
    """DeLong's variance divides each class's squares by one less than its rows."""
    auc = _concordance(rows, 1 - is_target, is_target)
    counts = np.where(is_target, rows.counts[is_target].sum(), rows.counts[~is_target].sum())
    return auc._replace(influence=auc.influence * np.sqrt(counts / (counts - 1)))


def _ks(rows: Scored, is_target: Mask) -> Measure:
    scores = _ranks(rows.score)
    hit, false = (
        np.bincount(scores, rows.weights * among).cumsum() for among in (is_target, ~is_target)
    )
    return Measure("maximum", np.abs(hit / hit[-1] - false / false[-1]).max(), 0 * rows.weights)
