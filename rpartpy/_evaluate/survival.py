"""Kaplan-Meier curves of a survival tree's nodes, as R's survfit gives them."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from rpartpy._data.sampling_units import VarianceTerm, list_variance_terms
from rpartpy._evaluate.observed import Observed, rows_under, sums_by
from rpartpy._tree.structure import Tree
from rpartpy._types import Floats, Ints

_HALF_TOLERANCE = 2.0**-26  # within which R takes a curve to stand at a half


class Curve(NamedTuple):
    """At each time when some row has its event or leaves."""

    times: Floats
    survival: Floats
    log_error: Floats  # the standard error of its logarithm
    at_risk: Floats  # rows, or their frequencies
    design_df: float = math.inf  # the primary sampling units less the strata

    def at(self, times: Floats) -> Floats:
        """Blank after the last row has left, unless none survived."""
        if not len(self.times):
            return times * np.nan
        survival = np.append(1, self.survival)[self.times.searchsorted(times, "right")]
        return np.where((times > self.times[-1]) & (survival > 0), np.nan, survival)

    def at_risk_at(self, times: Floats) -> Floats:
        return np.append(self.at_risk, 0)[self.times.searchsorted(times)]

    def in_steps(self, last: float, steps: int) -> "Curve":
        """As seen at evenly spaced times, up to the first at which no row is left."""
        times = np.arange(steps + 1) * last / steps
        times = times[: times.searchsorted(self.times[-1]) + 1]
        seen = self.times.searchsorted(times, "right")
        survival, log_error = np.append(1, self.survival)[seen], np.append(0, self.log_error)[seen]
        return Curve(times, survival, log_error, self.at_risk_at(times), self.design_df)

    def band(self, level: float) -> tuple[Floats, Floats]:
        from rpartpy._evaluate.intervals import get_t_quantile

        factor = np.exp(get_t_quantile(self.design_df, (1 + level) / 2) * self.log_error)
        return self.survival / factor, np.minimum(self.survival * factor, 1)

    @property
    def median(self) -> float:
        """The middle of any span at exactly a half. Blank if the curve stays above that."""
        reached = self.times[self.survival < 0.5 + _HALF_TOLERANCE]
        passed = self.times[self.survival < 0.5 - _HALF_TOLERANCE]
        if not len(reached):
            return np.nan
        return (reached[0] + passed[0]) / 2 if len(passed) else reached[0]


def curves(tree: Tree, ends: Ints, rows: Observed, nodes: Iterable[int]) -> Iterator[Curve]:
    """Of the rows under each of `nodes`."""
    for indices in rows_under(tree, ends, rows, nodes):
        yield _kaplan_meier(rows.take_rows(indices))


def round_times(rows: Observed) -> Floats:
    """A few, evenly spaced from 0 to just past the last row's."""
    last = rows.time[rows.weights > 0].max()
    steps = 10 ** np.floor(np.log10(last / 6)) * np.array([1, 2, 5, 10])
    step = steps[steps.searchsorted(last / 6)]
    return np.array([float(f"{step * k:.3g}") for k in range(math.ceil(last / step) + 1)])


def _kaplan_meier(rows: Observed) -> Curve:
    """The variance is that of the rows' total influence. Under frequencies it is Greenwood's."""
    times, time_indices = np.unique(rows.time, return_inverse=True)

    def sum_from_each_time(values: Floats) -> Floats:
        return sums_by(time_indices, values, len(times))[::-1].cumsum()[::-1]

    at_risk = sum_from_each_time(rows.weights)
    died = sums_by(time_indices, rows.weights * rows.y, len(times))
    units = rows.units and rows.units.drop_empty_units()
    with np.errstate(divide="ignore", invalid="ignore"):
        # The influence on log survival of a row that is still at risk, and of one that has left.
        drift = np.cumsum(died / at_risk / (at_risk - died))
        final = drift[time_indices] - rows.y / (at_risk - died)[time_indices]
        final = np.where(np.isfinite(final), final, 0.0)
        variance = sum(
            _sum_squared_totals(term, time_indices, rows.weights, final, drift)
            for term in list_variance_terms(units, rows.counts)
        )
        log_error = np.sqrt(np.where(np.isfinite(drift), np.maximum(variance, 0), np.nan))
    return Curve(
        times,
        (1 - died / at_risk).cumprod(dtype=float),
        log_error,
        sum_from_each_time(rows.counts),
        math.inf if units is None else units.count_degrees_of_freedom(rows.counts.sum()),
    )


def _sum_squared_totals(
    term: VarianceTerm, time_indices: Ints, weights: Floats, final: Floats, drift: Floats
) -> Floats:
    """Return the term's value at each time, for rows whose influence is `drift` and then `final`.

    A group's total is A + R * drift, where A sums the rows that have left and R weighs the rest.
    Both change only when one of its rows leaves.
    """
    order = np.argsort(term.group_indices * len(drift) + time_indices, kind="stable")
    groups, time_indices, weights = term.group_indices[order], time_indices[order], weights[order]
    coefficients, leaving = term.coefficients[groups], weights * final[order]
    group_sizes = np.bincount(groups)

    def accumulate_in_groups(values: Floats) -> Floats:
        sums = np.append(0, values.cumsum())
        return sums[1:] - sums[group_sizes.cumsum() - group_sizes][groups]

    def sum_by_time(changes: Floats) -> Floats:
        return sums_by(time_indices, coefficients * changes, len(drift))

    departed = accumulate_in_groups(leaving)
    remaining = np.bincount(groups, weights)[groups] - accumulate_in_groups(weights)
    departed_squares = sum_by_time(leaving * (2 * departed - leaving)).cumsum()
    products = sum_by_time(departed * remaining - (departed - leaving) * (remaining + weights))
    lost_squares = sum_by_time(weights * (2 * remaining + weights))
    remaining_squares = lost_squares[::-1].cumsum()[::-1] - lost_squares
    return departed_squares + drift * (2 * products.cumsum() + drift * remaining_squares)
