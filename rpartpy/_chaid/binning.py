"""SPSS's bins: a value of mid-rank R among N goes to bin floor(K·R / (N + 1))."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rpartpy._chaid.coding import Coding
from rpartpy._chaid.sample import Effort, InMemory, Part, Sample
from rpartpy._data.scale import precision_twins
from rpartpy._data.schema import Variable
from rpartpy._threads import spread
from rpartpy._types import Floats, Ints

# A partition's summary is thinned to about this many values once it has four times as many.
MARKS = 16_384
# With many bins it needs more, or a pass would not narrow the brackets.
MARKS_PER_BIN = 100


class Ranking(NamedTuple):
    """Ascending values, which may repeat. Each stands for the rows since the one before."""

    values: Floats
    ranks: Ints  # the rows up to and including each
    slack: int = 0  # the true ranks are larger by at most this

    @classmethod
    def of(
        cls, values: Floats, counts: Floats | Ints | None, slack: int = 0, order: Any = None
    ) -> "Ranking":
        """NaN is left out, as are values that count for nothing. `order` spares a sort."""
        if counts is None:
            values, ranks = np.sort(values), np.arange(1, len(values) + 1)
        else:
            order = np.argsort(values) if order is None else order
            order = order[counts[order] > 0]
            values, ranks = values[order], np.cumsum(counts[order].astype(np.int64))
        known = np.searchsorted(values, np.nan)
        return cls(values[:known], ranks[:known], slack)

    @property
    def total(self) -> int:
        return int(self.ranks[-1]) if len(self.ranks) else 0

    @property
    def counts(self) -> Ints:
        return np.diff(self.ranks, prepend=0)

    def at(self, ranks: Ints) -> Floats:
        return self.values[np.searchsorted(self.ranks, ranks)]

    def following(self, values: Floats) -> Floats:
        """The least value above each of these, or infinity."""
        positions = np.searchsorted(self.values, values, "right")
        found = self.values[np.minimum(positions, len(self.values) - 1)] if self.total else np.inf
        return np.where(positions < len(self.values), found, np.inf)

    def critical_ranks(self, bins: int) -> Ints:
        """Values below the one at such a rank lie before that cut, and those above it after."""
        return np.minimum(-(-np.arange(1, bins) * (self.total + 1) // bins), self.total)


def spss_breaks(ranking: Ranking, bins: int) -> Floats:
    """The largest value of every bin but the last.

    The ranking need only be exact at each critical rank's value, and at the values beside it.
    """
    if not ranking.total:
        return np.zeros(0)
    values, ranks = ranking.values, ranking.ranks
    doubtful = ranking.at(ranking.critical_ranks(bins))
    first, last = np.searchsorted(values, doubtful), np.searchsorted(values, doubtful, "right") - 1
    twice_mid_rank = np.where(first > 0, ranks[first - 1], 0) + 1 + ranks[last]
    stays_below = bins * twice_mid_rank // (2 * (ranking.total + 1)) < np.arange(1, bins)
    tops = np.unique(np.where(stays_below, last, first - 1))
    return values[tops[(tops >= 0) & (tops < len(values) - 1)]] + 0.0


class Brackets(NamedTuple):
    """For each cut, two values between which the one at its critical rank is known to lie."""

    lows: Floats
    highs: Floats

    @classmethod
    def widest(cls, bins: int) -> "Brackets":
        return cls(np.full(bins - 1, -np.inf), np.full(bins - 1, np.inf))

    @property
    def bins(self) -> int:
        return len(self.lows) + 1

    def narrowed(self, ranking: Ranking) -> "Brackets":
        ranks = ranking.critical_ranks(self.bins)
        lows = np.where(ranks > ranking.slack, ranking.at(ranks - ranking.slack), -np.inf)
        return Brackets(np.maximum(self.lows, lows), np.minimum(self.highs, ranking.at(ranks)))

    def summary(self, ranking: Ranking) -> Ranking:
        """A ranking of bounded size. The rows between two brackets go to their largest value."""
        values, ranks, slack = ranking
        if not ranking.total:
            return ranking
        kept = np.zeros(len(values), bool)
        stops = np.searchsorted(values, ranking.following(self.highs), "right")
        for first, stop in zip(np.searchsorted(values, self.lows), stops, strict=True):
            kept[max(first - 1, 0) : stop] = True
        kept = np.append(kept[:-1] & (values[:-1] < values[1:]), True)
        return self._thinned(Ranking(values[kept], ranks[kept], slack))

    def joined(self, one: Ranking, other: Ranking) -> Ranking:
        values, counts = np.append(one.values, other.values), np.append(one.counts, other.counts)
        return self.summary(Ranking.of(values, counts, one.slack + other.slack))

    def _thinned(self, ranking: Ranking) -> Ranking:
        marks = max(MARKS, MARKS_PER_BIN * self.bins)
        if len(ranking.values) <= 4 * marks:
            return ranking
        # The gaps, and the ties at a bracket's two ends, can be heavy however narrow it is.
        light = len(ranking.values) - 3 * self.bins
        step = int(np.partition(ranking.counts, light)[:light].sum()) // marks + 1
        kept = np.diff(ranking.ranks // step, prepend=0) > 0
        kept[-1] = True
        return Ranking(ranking.values[kept], ranking.ranks[kept], ranking.slack + step - 1)


class Gaps(NamedTuple):
    """Where the cuts go: after each of `tops`, and before the value that follows it."""

    tops: Floats
    following: Floats

    @classmethod
    def of(cls, coding: Coding, ranking: Ranking) -> "Gaps":
        if coding.edges is None:
            tops = spss_breaks(ranking, coding.bins)
            return cls(tops, ranking.following(tops))
        # A value that is the edge in single precision belongs with the edge.
        twins = [max([edge, *precision_twins(edge)]) for edge in coding.edges.tolist()]
        following = ranking.following(coding.edges)
        following = np.where(following == twins, ranking.following(np.array(twins)), following)
        return cls(coding.edges, np.minimum(following, np.append(coding.edges[1:], np.inf)))


def with_bins(
    predictors: Sequence[Variable], codings: Sequence[Coding], sample: Sample, effort: Effort
) -> tuple[Coding, ...]:
    """The codings, with breaks for those that take them from the rows."""
    binned = {j: coding for j, coding in enumerate(codings) if coding.bins}
    # The gaps at given edges, or of a sample in one part, need no brackets.
    direct = {j: coding for j, coding in enumerate(codings) if coding.edges is not None}
    if isinstance(sample, InMemory):
        direct, binned = direct | binned, {}
    gaps = _partitioned_gaps(binned, sample, effort)
    if direct:
        finders = {j: partial(Gaps.of, coding) for j, coding in direct.items()}
        gaps |= sample.reduce(partial(_of_rankings, finders, direct, effort), _narrower)
    return tuple(
        coding.with_breaks(predictors[j], *gaps[j]) if j in gaps else coding
        for j, coding in enumerate(codings)
    )


def _narrower(ones: dict[int, Gaps], others: dict[int, Gaps]) -> dict[int, Gaps]:
    return {
        j: Gaps(own.tops, np.minimum(own.following, others[j].following)) for j, own in ones.items()
    }


def _partitioned_gaps(binned: dict[int, Coding], sample: Sample, effort: Effort) -> dict[int, Gaps]:
    """Each pass narrows the brackets, until the values inside them can be counted exactly."""
    brackets = {j: Brackets.widest(coding.bins) for j, coding in binned.items()}
    gaps: dict[int, Gaps] = {}
    while brackets:
        summaries = {j: own.summary for j, own in brackets.items()}
        rankings = sample.reduce(
            partial(_of_rankings, summaries, binned, effort), partial(_joined, brackets)
        )
        gaps |= {j: Gaps.of(binned[j], r) for j, r in rankings.items() if not r.slack}
        brackets = {j: brackets[j].narrowed(r) for j, r in rankings.items() if r.slack}
    return gaps


def _of_rankings(
    functions: Mapping[int, Callable[[Ranking], Any]],
    codings: dict[int, Coding],
    effort: Effort,
    part: Part,
) -> dict[int, Any]:
    """For some predictors, a function of the ranking of their values in `part`."""

    def apply(j: int) -> Any:
        values, counts = part.x[j], part.frequencies
        if codings[j].floating_values:
            counts = np.where(codings[j].floats(values), 0, 1 if counts is None else counts)
        return functions[j](Ranking.of(values, counts, order=part.orders.get(j)))

    return dict(zip(functions, spread(apply, list(functions), effort.threads), strict=True))


def _joined(
    brackets: dict[int, Brackets], ones: dict[int, Ranking], others: dict[int, Ranking]
) -> dict[int, Ranking]:
    return {j: own.joined(ones[j], others[j]) for j, own in brackets.items()}
