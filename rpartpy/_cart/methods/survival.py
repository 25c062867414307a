"""Survival times rescaled so that the root's hazard is 1, which makes a rate tree of them."""

import numpy as np

from rpartpy._cart.methods.poisson import Poisson
from rpartpy._extended_sums import compute_running_sums, sum_by_group
from rpartpy._types import Floats

_MOST_INTERVALS = 1000


class Survival(Poisson):
    name, title, default_for = "exp", "Survival regression tree", "Surv"
    response_forms = ("Surv",)
    aim = "to lower an exponential model's deviance most, on times rescaled to a constant hazard"

    def rescaled(self, time: Floats, events: Floats, frequencies: Floats | None) -> Floats:
        return exposure_by_hazard(time, events, frequencies) if events.any() else time


def exposure_by_hazard(time: Floats, events: Floats, frequencies: Floats | None = None) -> Floats:
    """Each time's cumulative hazard, with a constant hazard between event times."""
    counts = np.ones(len(time)) if frequencies is None else frequencies
    ends = _distinct(np.unique(time[events > 0]))
    if len(ends) > _MOST_INTERVALS:
        ends = _quantiles(ends)
    edges = np.concatenate([[0], ends[:-1], [time.max()]])
    widths, count = np.diff(edges), len(ends)
    interval = np.searchsorted(edges, time) - 1
    inside = time - edges[interval]
    outlasting = counts.sum() - np.cumsum(np.bincount(interval, counts, count))
    person_time = sum_by_group(interval, inside * counts, count) + widths * outlasting
    hazard = np.bincount(interval, events * counts, count) / person_time
    # Summed in extended precision and interpolated as in R, since the last bit can settle a tie.
    at_edges = np.append(0, compute_running_sums(hazard * widths).sum(axis=1))
    low, high = at_edges[interval], at_edges[interval + 1]
    return np.where(
        time == edges[interval + 1], high, low + (high - low) * (inside / widths[interval])
    )


def _quantiles(times: Floats) -> Floats:
    """Type 7 quantiles, counted from 1 as in R.

    Where one lands on an event, its last bit decides that event's interval.
    """
    position = 1 + (len(times) - 1) * (np.arange(_MOST_INTERVALS + 1) / _MOST_INTERVALS)
    below, above = np.floor(position).astype(np.intp), np.ceil(position).astype(np.intp)
    share = position - below
    return (1 - share) * times[below - 1] + share * times[above - 1]


def _distinct(times: Floats) -> Floats:
    """Ascending times, less those that differ from the last one kept only by rounding."""
    tolerance = np.finfo(float).eps * (times[3 * len(times) // 4] - times[len(times) // 4])
    keep = np.ones(len(times), bool)
    last_kept = times[0]
    for position in np.flatnonzero(np.diff(times) <= tolerance) + 1:
        last_kept = times[position - 1] if keep[position - 1] else last_kept
        keep[position] = times[position] - last_kept > tolerance
    return times[keep]
