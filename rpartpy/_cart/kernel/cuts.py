"""The best cut of an ordered predictor: along its rows, or inside the bins that could win."""

import math
from typing import Any

import numpy as np

from rpartpy._cart.kernel.bounds import bound_bins, bound_cuts, gauge, ties_with_next
from rpartpy._cart.kernel.criterion import ONE_LABEL_EACH, SQUARES, Criterion, merit_if_parted
from rpartpy._cart.kernel.groups import move_row, move_rows, offer, open_groups, raise_bar
from rpartpy._cart.kernel.ordering import list_bins
from rpartpy._cart.kernel.state import (
    UNORDERED,
    Data,
    Work,
    count_observations,
    cut_between,
    get_frequency,
)
from rpartpy._cart.kernel.tables import AMOUNT, MASS, rows_to, totals_between
from rpartpy._jit import inlined, kernel
from rpartpy._types import Floats, Ints

# Most ceilings on a single cut are its very gain, but for rounding. That grows with the range of
# the masses. Among many labels one may also be too high by a few tolerances, times that range.
_LEAST_DOUBT, _DOUBT_PER_RANGE, _RAISES = 1e-6, 1e-13, 8
_PROBES, _LEAST_STEP = 10, 4  # cuts, and bins between them


@kernel
def open_rows(
    method: Criterion, data: Data, work: Work, node: Any, rows: Ints, backwards: bool
) -> None:
    """Start on a predictor from its rows that count. R totals a surrogate's from the top down."""
    search = work.search[0]
    search["count"], search["as_in_r"] = count_observations(data, rows), True
    search["center"] = open_groups(method, data, work, rows)
    if backwards and not method.has_whole_amounts:
        work.groups[1, :2] = 0.0
        for row in rows[::-1]:
            work.groups[1, method.labels[row]] += data.weights[row]
    gauge(method, work, node)


@kernel
def open_bins(method: Criterion, data: Data, work: Work, node: Any, table: Floats, j: int) -> None:
    """Start on predictor j from its totals."""
    search, last = work.search[0], data.columns[j]["missing"] - 1
    search["count"] = int(rows_to(data, table, last, len(method.multipliers)))
    search["as_in_r"] = method.exact
    if method.is_centred:
        search["rate"] = table[last, AMOUNT] / table[last, MASS]
        search["center"] = node["center"] + search["rate"]
    _part_after(method, data, work, table, j, data.columns[j]["first"] - 1)
    gauge(method, work, node)


@inlined
def _part_after(method: Criterion, data: Data, work: Work, table: Floats, j: int, k: int) -> None:
    totals_between(method, work, table, data.columns[j]["first"] - 1, k, work.groups[0])
    totals_between(method, work, table, k, data.columns[j]["missing"] - 1, work.groups[1])


@inlined
def allowed_cuts(data: Data, work: Work, rows: Ints, before: int) -> tuple[int, int]:
    """The range of `rows` that a cut may follow, when `before` other observations come first."""
    search = work.search[0]
    max_count = search["count"] - search["minbucket"]
    if not data.has_frequencies:
        stop = max(min(len(rows), max_count - before), 0)
        return min(max(search["minbucket"] - before - 1, 0), stop), stop
    first = stop = 0
    count = before
    for row in rows:
        count += get_frequency(data, row)
        first += count < search["minbucket"]
        stop += count <= max_count
    return min(first, stop), stop


@inlined
def surely_reached(method: Criterion, work: Work, highest: float) -> float:
    """A gain that some cut reaches, from the highest of `bound_cuts`' ceilings."""
    if method.bound != SQUARES and (method.bound != ONE_LABEL_EACH or method.channels > 2):
        return -math.inf
    search = work.search[0]
    reach = search["mass"] / method.lightest
    cancelled = _RAISES * search["tolerance"] * reach if method.channels > 2 else 0.0
    return highest - abs(highest) * (_LEAST_DOUBT + _DOUBT_PER_RANGE * reach) - cancelled


@kernel
def scan_rows(
    method: Criterion, data: Data, work: Work, j: int, rows: Ints, before: int, found: Any
) -> bool:
    """Move sorted rows to the first group as R does, and offer each cut that may win."""
    search, x, (first, stop) = work.search[0], data.x[j], allowed_cuts(data, work, rows, before)
    highest = bound_cuts(method, data, work, j, rows, first, stop)
    if highest == -math.inf:
        return False
    raise_bar(search, surely_reached(method, work, highest))
    moved, has_won = 0, False
    for position in range(first, stop):
        if work.bounds.cuts[position] < search["bar"] or ties_with_next(data, j, rows, position):
            continue
        if moved < position:
            move_rows(method, data, work, rows[moved:position], search["center"])
        move_row(method, data, work.groups, rows[position], search["center"])
        moved = position + 1
        if offer(method, work, found):
            found["low"], has_won = x[rows[position]], True
            found["high"] = x[rows[moved]] if moved < len(rows) else math.nan
    return has_won


@kernel
def survey_bins(
    method: Criterion, data: Data, work: Work, table: Floats, j: int, found: Any
) -> float:
    """List the bins that could win. Returns the highest ceiling, and leaves in `found` the merit
    of some cut between bins."""
    if work.search[0]["bar"] <= 0:
        _probe(method, data, work, table, j)
    edge, highest = bound_bins(method, data, work, table, j), -math.inf
    for k in work.bounds.open_bins[data.columns[j]["first"] : found["open_stop"]]:
        highest = max(highest, work.bounds.bins[k])
    if edge and highest > -math.inf:
        _part_after(method, data, work, table, j, edge)
        found["merit"] = merit_if_parted(method, work.groups)
    return highest


@inlined
def _probe(method: Criterion, data: Data, work: Work, table: Floats, j: int) -> None:
    """Raise the bar by trying a few cuts, since under no bar every bin could win."""
    search, first, stop = work.search[0], data.columns[j]["first"], data.columns[j]["missing"]
    step = (stop - first) // _PROBES
    if step < _LEAST_STEP:
        return
    for k in range(first + step // 2, stop, step):
        before = rows_to(data, table, k, len(method.multipliers))
        if search["minbucket"] <= before <= search["count"] - search["minbucket"]:
            _part_after(method, data, work, table, j, k)
            raise_bar(search, merit_if_parted(method, work.groups) - search["unsplit"])
    _part_after(method, data, work, table, j, first - 1)


@kernel
def scan_bins(
    method: Criterion, data: Data, work: Work, node: Any, table: Floats, j: int, found: Any
) -> None:
    """Try the bins that could win, and look inside those of several values."""
    search, bounds = work.search[0], work.bounds
    for listed in bounds.open_bins[data.columns[j]["first"] : found["open_stop"]]:
        k: Any = np.int64(listed)
        if bounds.bins[k] < search["bar"]:
            continue
        is_whole, labels = not math.isnan(data.bin_values[k]), len(method.multipliers)
        _part_after(method, data, work, table, j, k if is_whole else k - 1)
        if not is_whole:
            rows = work.spare[: list_bins(data, work, node, j, k, k + 1)]
            before = int(rows_to(data, table, k - 1, labels))
            if scan_rows(method, data, work, j, rows, before, found):
                found["bin"] = k
        elif offer(method, work, found):
            found["low"], found["high"], found["bin"] = data.bin_values[k], math.nan, k


@kernel
def place_cut(method: Criterion, data: Data, work: Work, node: Any, table: Floats, j: int) -> None:
    """Put the cut that was found halfway to the next value. An unordered factor has none."""
    if data.columns[j]["stream"] == UNORDERED:
        return
    found, labels = work.found[work.search[0]["role"], j], len(method.multipliers)
    if math.isnan(found["high"]):
        k = found["bin"] + 1
        while rows_to(data, table, k, labels) == rows_to(data, table, k - 1, labels):
            k += 1
        found["high"] = data.bin_values[k]
        if math.isnan(found["high"]):
            list_bins(data, work, node, j, k, k + 1)
            found["high"] = data.x[j, work.spare[0]]
    found["cut"] = cut_between(found["low"], found["high"])
