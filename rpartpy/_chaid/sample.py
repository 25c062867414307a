"""The training rows, in memory or in partitions. Growth sees them only through sums."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from rpartpy._data.design import Design
from rpartpy._data.resamples import Resample
from rpartpy._data.sampling_units import SamplingUnits
from rpartpy._tree.router import route_matrix
from rpartpy._tree.structure import Tree
from rpartpy._types import Floats, Ints, Mask

Result = TypeVar("Result")

# The risk's standard error sums weighted fourth powers, which must not overflow.
MAX_MAGNITUDE = 1e50


class Effort(NamedTuple):
    """How to do the work. It never changes the result."""

    threads: int = 1
    progress: bool = False


@dataclass(frozen=True)
class Part:
    """Some rows, with what has been worked out for each so far."""

    x: Floats  # (predictors, rows)
    y: Floats
    frequencies: Floats | None
    survey_weights: Floats | None
    units: SamplingUnits | None = None
    squared_counts: Floats | None = None  # in a bootstrap sample; see Resample
    codes: Any = None  # (predictors, rows): the categories
    ends: Any = None  # the node where each row ends
    held_out: Any = None  # (folds, rows): how many times the row is in each fold
    orders: Mapping[int, Ints] = field(default_factory=dict)  # by predictor: ascending rows

    @classmethod
    def of(cls, design: Design) -> "Part":
        _check_response(design)
        survey_weights = design.weights if design.frequencies is None else None
        return cls(design.x, design.y[0], design.frequencies, survey_weights, design.units)

    @cached_property
    def weights(self) -> Floats | None:
        if self.frequencies is None or self.survey_weights is None:
            return self.survey_weights if self.frequencies is None else self.frequencies
        return self.frequencies * self.survey_weights

    @property
    def squared_weights(self) -> Floats:
        """(rows,): the sum of the squared weights of each row's observations."""
        counts = self.frequencies if self.squared_counts is None else self.squared_counts
        squares = np.ones(len(self.y)) if counts is None else counts
        return squares if self.survey_weights is None else squares * np.square(self.survey_weights)

    def routed(self, tree: Tree, threads: int) -> "Part":
        return replace(self, ends=route_matrix(tree, self.x, n_jobs=threads, so_far=self.ends))

    def apply_resample(self, resample: Resample) -> "Part":
        """Return the same rows with the resample's counts, some of them 0, as their frequencies."""
        return replace(
            self,
            frequencies=resample.counts.astype(np.float64),
            squared_counts=resample.squared_counts,
            units=self.units and self.units.recount_clusters(resample.counts),
        )

    def take_rows(self, is_selected: Mask | None = None) -> "Part":
        """Return the selected rows, by default all, without any of frequency 0."""
        if is_selected is None:
            is_selected = np.ones(len(self.y), bool)
        if self.frequencies is not None:
            is_selected = is_selected & (self.frequencies > 0)
        rows = np.flatnonzero(is_selected)
        frequencies, survey_weights, squared_counts = (
            None if values is None else values[rows]
            for values in (self.frequencies, self.survey_weights, self.squared_counts)
        )
        if frequencies is not None and (frequencies == 1).all():
            frequencies = None  # which is counted faster
        units = self.units and self.units.take_rows(rows)
        x = self.x.take(rows, axis=1)
        return Part(x, self.y[rows], frequencies, survey_weights, units, squared_counts)


class Sample(Protocol):
    def map(self, function: Callable[[Part, int], Part]) -> "Sample":
        """`function` of each part and its position."""

    def reduce(
        self, summarise: Callable[[Part], Result], combine: Callable[[Result, Result], Result]
    ) -> Result:
        """One pass over the parts."""


@dataclass(frozen=True)
class InMemory:
    """A sample of one part."""

    part: Part

    def map(self, function: Callable[[Part, int], Part]) -> "InMemory":
        return InMemory(function(self.part, 0))

    def reduce(
        self, summarise: Callable[[Part], Result], combine: Callable[[Result, Result], Result]
    ) -> Result:
        return summarise(self.part)


def _check_response(design: Design) -> None:
    (y,), (response,) = design.y, design.schema.response
    if max(y.max(initial=0), -y.min(initial=0)) > MAX_MAGNITUDE:
        raise ValueError(
            f"The response {response.name!r} is infinite or beyond {MAX_MAGNITUDE:g} in rows "
            f"{design.rows_where(np.abs(y) > MAX_MAGNITUDE)}. Drop those "
            f"rows{', or rescale it' * bool(np.isfinite(y).all())}."
        )
