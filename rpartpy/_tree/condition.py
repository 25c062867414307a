"""A branch's condition as data. Labels, rules, figures and SQL are all written from it."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from rpartpy._data.schema import Variable
from rpartpy._tree.names import Names
from rpartpy._tree.structure import Split


class Interval(NamedTuple):
    """An infinite end means no bound on that side."""

    low: float
    high: float


@dataclass(frozen=True)
class Condition:
    """The values of one variable that take a branch."""

    variable: Variable
    intervals: tuple[Interval, ...]  # of a numeric variable, ascending and apart
    levels: tuple[int, ...]  # of a categorical one, as ascending codes
    missing: bool
    right_closed: bool
    names: Names = field(default_factory=Names)

    @property
    def name(self) -> str:
        return self.names.term(self.variable)

    @classmethod
    def of(
        cls, split: Split, branch: int, variable: Variable, right_closed: bool, names: Names
    ) -> "Condition":
        """With the cuts as they are shown to readers."""
        missing = split.missing == branch
        bins = np.flatnonzero(split.branches == branch).tolist()
        if variable.scale.is_category:
            return cls(variable, (), tuple(bins), missing, right_closed, names)
        edges = [-math.inf, *split.shown.tolist(), math.inf]
        intervals: list[Interval] = []
        for position in bins:
            low = intervals.pop().low if position - 1 in bins else edges[position]
            intervals.append(Interval(low, edges[position + 1]))
        return cls(variable, tuple(intervals), (), missing, right_closed, names)

    def __and__(self, other: "Condition") -> "Condition":
        """The values that meet two conditions on the same variable."""
        overlaps = (
            Interval(max(a.low, b.low), min(a.high, b.high))
            for a in self.intervals
            for b in other.intervals
        )
        return replace(
            self,
            intervals=tuple(overlap for overlap in overlaps if overlap.low < overlap.high),
            levels=tuple(sorted(set(self.levels).intersection(other.levels))),
            missing=self.missing and other.missing,
        )
