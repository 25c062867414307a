"""What happened to the rows that a tree is judged on, and what the tree said of them."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rpartpy._data.design import Design
from rpartpy._data.sample_design import WeightKind
from rpartpy._data.sampling_units import SamplingUnits
from rpartpy._tree.model import Model
from rpartpy._tree.structure import Tree
from rpartpy._types import Floats, Ints, Mask

_FEWEST_RANKED = 5  # rows; the curve of fewer is drawn toward chance
_TIME_TOLERANCE = 2.0**-26  # times the mean, within which survfit ties two times


def sums_by(groups: Ints, values: Any, size: int = 0) -> Floats:
    return np.bincount(groups, values, size).astype(float)


def by_class(model: Model, ends: Ints, y: Floats, values: Floats) -> Floats:
    """Sums, as nodes by classes."""
    nodes, classes = model.probabilities.shape
    return sums_by(ends * classes + y.astype(np.intp), values, nodes * classes).reshape(nodes, -1)


def _tie_close_times(times: Floats) -> Floats:
    """Return each time as the first of its run of times that differ only by rounding error."""
    distinct, indices = np.unique(times, return_inverse=True)
    is_first = np.append(True, np.diff(distinct) > _TIME_TOLERANCE * np.abs(distinct).mean())
    return times if is_first.all() else distinct[is_first][is_first.cumsum()[indices] - 1]


class Observed(NamedTuple):
    y: Floats  # the class's code, the number less any offset, or the events
    exposure: Floats  # 1, but for rates
    time: Floats  # of survival; otherwise 0
    offset: Floats
    weights: Floats
    weight_kind: WeightKind
    units: SamplingUnits | None

    @classmethod
    def of(cls, design: Design, exposure_and_events: tuple[Floats, Floats] | None) -> "Observed":
        ones, zeros = np.ones(len(design)), np.zeros(len(design))
        offset = zeros if design.offset is None else design.offset
        weights = ones if design.weights is None else design.weights
        exposure, y = exposure_and_events or (ones, design.y[0] - offset)
        time = _tie_close_times(design.y[0]) if design.schema.response_form == "Surv" else zeros
        weight_kind = design.schema.sample_design.weight_kind
        return cls(y, exposure, time, offset, weights, weight_kind, design.units)

    def take_rows(self, rows: Ints | Mask) -> "Observed":
        units = self.units and self.units.take_rows(rows)
        return Observed._make([*(values[rows] for values in self[:5]), self.weight_kind, units])

    def reweighted(self, weights: Floats) -> "Observed":
        """The rows to which these weights give any."""
        return self._replace(weights=weights).take_rows(weights > 0)

    @property
    def counts(self) -> Floats:
        """Each row's observations that have weight."""
        return self.weights if self.weight_kind == "frequency" else np.sign(self.weights)

    @property
    def sizes(self) -> Floats:
        """What each row adds to a node's n. As in R, a case weight of 0 still counts."""
        return np.ones(len(self.y)) if self.weight_kind == "case" else self.counts

    @property
    def varying(self) -> Floats:
        """The sum of the squared weights of each row's observations."""
        return self.weights if self.weight_kind == "frequency" else self.weights**2


def rows_under(tree: Tree, ends: Ints, rows: Observed, nodes: Iterable[int]) -> Iterator[Ints]:
    """For each of `nodes`, the rows of some weight that come to it."""
    first, stop = tree.preorder_spans
    order = first[ends].argsort(kind="stable")
    order = order[rows.weights[order] > 0]
    places = first[ends][order]
    for node in nodes:
        yield order[slice(*places.searchsorted([first[node], stop[node]]))]


class Question(NamedTuple):
    """What is asked of a classification tree."""

    target: int | None
    threshold: float | None
    loss: Floats  # (true, predicted)
    is_binary: bool = False  # at most two classes occur in the training rows

    def with_class_count(self, class_count: int) -> "Question":
        """Return the question with classes added, whose errors have the greatest cost."""
        added_count = class_count - len(self.loss)
        if not added_count:
            return self
        loss = np.pad(self.loss, (0, added_count), constant_values=self.loss.max())
        np.fill_diagonal(loss, 0)
        return self._replace(loss=loss)

    def decisions(self, model: Model) -> Floats:
        """What each node predicts. Under the threshold, that is the least costly other class."""
        if self.threshold is None:
            return model.value
        costs = model.probabilities @ self.loss
        costs[:, self.target] = np.inf
        is_above = model.probabilities[:, self.target] > self.threshold
        return np.where(is_above, self.target or 0, costs.argmin(axis=1)).astype(float)


class Scored(NamedTuple):
    """Rows with their predictions. Those of one class, node and sampling unit are one entry."""

    y: Floats
    exposure: Floats
    time: Floats
    predicted: Floats
    score: Floats  # the target's probability, the mean, or the rate with its offset
    brier: Floats
    weights: Floats
    varying: Floats
    counts: Floats
    unit_indices: Ints  # 0 without clusters or strata

    @classmethod
    def of(cls, model: Model, ends: Ints, rows: Observed, question: Question) -> "Scored":
        sizes: Any = rows.weights, rows.varying, rows.counts
        units = rows.units
        unit_indices = np.zeros(len(ends), np.int64) if units is None else units.unit_indices
        if model.classes is None:
            value = model.value[ends]
            score = value * np.exp(rows.offset) if model.predicts == "rate" else value
            y = rows.y if model.predicts == "rate" else rows.y + rows.offset
            predicted = value if model.predicts == "rate" else value + rows.offset
            return cls._make(
                [y, rows.exposure, rows.time, predicted, score, 0 * value, *sizes, unit_indices]
            )
        classes = len(question.loss)
        cell_count = len(model.tree) * classes
        keys = unit_indices * cell_count + ends * classes + rows.y.astype(np.int64)
        of_row, distinct_keys = pd.factorize(keys)
        unit_indices, cells = np.divmod(distinct_keys, cell_count)
        (nodes, y), chances = np.divmod(cells, classes), model.probabilities
        brier = 1 - 2 * chances[nodes, y] + (chances**2).sum(axis=1)[nodes]
        return cls(
            y.astype(float),
            np.ones(len(y)),
            np.zeros(len(y)),
            question.decisions(model)[nodes],
            chances[nodes, question.target or 0],
            brier / 2 if question.is_binary else brier,
            sums_by(of_row, rows.weights),
            sums_by(of_row, rows.varying),
            sums_by(of_row, rows.counts),
            unit_indices,
        )

    @classmethod
    def joined(cls, parts: Iterable["Scored"]) -> "Scored":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Segments(NamedTuple):
    """Rows with one score taken together, highest first: all that a curve needs."""

    score: Floats
    weight: Floats  # times the exposure
    gain: Floats  # the target's weight, the sum of the response, or the events
    can_be_ranked: bool

    @classmethod
    def of(cls, model: Model, ends: Ints, rows: Observed, target: int | None) -> "Segments":
        scores = model.value if model.classes is None else model.probabilities[:, target or 0]
        distinct, of_node = np.unique(-scores, return_inverse=True)
        gained = rows.y if model.classes is None else rows.y == target
        weight, gain = (
            sums_by(of_node[ends], rows.weights * part, len(distinct))
            for part in (rows.exposure, gained)
        )
        return cls(
            -distinct[weight > 0],
            weight[weight > 0],
            gain[weight > 0],
            bool(rows.counts.sum() >= _FEWEST_RANKED and np.ptp(1.0 * gained[rows.weights > 0])),
        )
