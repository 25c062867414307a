"""Cheap ceilings on the gain of cuts, so that R's formula runs only where it may win.

A gain grows with the first group's excess: its amount beyond its share of the whole. Within a run
of bins the excess cannot stray further than its rows' absolute residuals allow.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rpartpy._cart.kernel.criterion import (
    DIVERGENCE,
    NO_BOUND,
    ONE_LABEL_EACH,
    Criterion,
    contribution,
    is_labelled,
    unsplit_merit,
)
from rpartpy._cart.kernel.state import Data, Work, bin_of
from rpartpy._cart.kernel.tables import AMOUNT, MASS, SQUARE, mass_to, rows_to
from rpartpy._jit import inlined, kernel
from rpartpy._types import Floats, Ints

# The rounding error of a merit, for each row summed and as a share of the terms that make it up.
_ROUNDING = 1e-15
_SPARE_ROWS = 1000
_RUN_WIDTH = 0.7  # the rows in a run of bins, over the root of the node's


@kernel
def gauge(method: Criterion, work: Work, node: Any) -> None:
    """Note what the bounds need of a predictor whose rows are all in the second group."""
    search, bounds, whole = work.search[0], work.bounds, work.groups[1]
    size = search["mass"] = whole[method.channels]
    rows = node["counted_rows"] + _SPARE_ROWS
    search["unsplit"] = unsplit_merit(method, work.groups)
    if is_labelled(method):
        for k in range(method.channels):
            share = bounds.shares[k] = method.multipliers[k] * whole[k] / size
            # A divergence is at most Pearson's chi-square.
            bounds.emphasis[k] = 1 / share if method.bound == DIVERGENCE and share > 0 else 1.0
        search["rate"] = 0.5 if method.bound == ONE_LABEL_EACH else bounds.shares[1]
        search["emphasis"] = bounds.emphasis[0] + bounds.emphasis[1]
        search["weight"] = whole[0] + whole[1]
    elif method.is_centred:
        spread = math.sqrt(node["risk"] / node["weight"])
        search["emphasis"], search["spread"] = 1.0, spread
        size = node["risk"] + abs(node["value"]) * spread * size / math.sqrt(search["count"] + 1)
    else:
        rate = search["rate"] = max(whole[0], 0.0) / size
        search["emphasis"] = 1 / rate if rate and method.bound == DIVERGENCE else 1.0
        size = whole[0] * (1 + abs(math.log(rate))) if rate else 0.0
    # A light group's mass is a difference of large sums, whose errors grow as a random walk does.
    magnified = size * method.weight_range + method.leverage
    search["tolerance"] = _ROUNDING * (rows * size + math.sqrt(rows) * magnified)


@inlined
def excess_of(method: Criterion, work: Work, group: Floats, k: int) -> float:
    if is_labelled(method):
        return method.multipliers[k] * group[k] - work.bounds.shares[k] * group[method.channels]
    return group[0] if method.is_centred else group[0] - work.search[0]["rate"] * group[1]


@inlined
def imbalance(method: Criterion, work: Work, group: Floats) -> float:
    """What a group would gain, at most, by being parted from an endless rest."""
    total = 0.0
    for k in range(method.channels):
        emphasis = work.bounds.emphasis[k] if is_labelled(method) else work.search[0]["emphasis"]
        total += excess_of(method, work, group, k) ** 2 * emphasis
    return total / group[method.channels]


@kernel
def bound_cuts(
    method: Criterion, data: Data, work: Work, j: int, rows: Ints, first: int, stop: int
) -> float:
    """Bound the cut after each of `rows[first:stop]`, were they to join the first group in turn.

    The ceilings go in `work.bounds.cuts`. Returns the highest that reaches the bar and does not
    part equal values, if any does.
    """
    ceilings = work.bounds.cuts[:stop]
    if method.bound == NO_BOUND or (method.bound == ONE_LABEL_EACH and method.channels > 2):
        ceilings[:] = math.inf
    elif method.channels > 2:
        _bound_by_many(method, data, work, rows, ceilings)
    else:
        _bound_by_one(method, data, work, rows, ceilings)
    highest, bar = -math.inf, work.search[0]["bar"]
    for position in range(np.uint64(first), np.uint64(stop)):
        if ceilings[position] >= bar and not ties_with_next(data, j, rows, position):
            highest = bar = ceilings[position]
    return highest


@inlined
def ties_with_next(data: Data, j: int, rows: Ints, position: Any) -> bool:
    """The rows' codes are in the cache, and their values seldom are."""
    column, after = data.columns[j], np.uint64(position) + np.uint64(1)
    if not column["has_ties"] or after == len(rows):
        return False
    row, other = rows[position], rows[after]
    k = bin_of(data, row, j)
    return k == bin_of(data, other, j) and (
        not math.isnan(data.bin_values[np.uint64(k)]) or data.x[j, row] == data.x[j, other]
    )


@inlined
def _bound_by_one(method: Criterion, data: Data, work: Work, rows: Ints, ceilings: Floats) -> None:
    """For a response with one free channel: the second of two labels tells of both."""
    search, groups, last = work.search[0], work.groups, method.channels
    center, total, mass = search["center"], search["mass"], groups[0, last]
    rate, scale = 0.0 if method.is_centred else search["rate"], search["emphasis"] * total
    multiplier = method.multipliers[1] if last == 2 else 1.0
    excess = multiplier * groups[0, last - 1] - rate * mass
    if method.bound == ONE_LABEL_EACH:
        middle = (excess + multiplier * groups[1, 1] - rate * groups[1, last]) / 2
        least = total / 2 - search["unsplit"]
        for position in range(len(ceilings)):
            label, _, own = contribution(method, data, rows[position], center)
            excess += (label - rate) * own
            ceilings[position] = least + 2 * abs(excess - middle)
        return
    for position in range(len(ceilings)):
        label, amount, own = contribution(method, data, rows[position], center)
        excess += (label - rate) * own if last == 2 else amount - rate * own
        mass += own
        ceilings[position] = excess * excess / (mass * (total - mass)) * scale


@inlined
def _bound_by_many(method: Criterion, data: Data, work: Work, rows: Ints, ceilings: Floats) -> None:
    """The sum of squared excesses is expanded, so that a row costs the same for any labels.

    Beside a light group its terms all but cancel, so they are raised by their rounding error.
    """
    bounds, total, start = work.bounds, work.search[0]["mass"], work.groups[0, method.channels]
    squares = cross = purity = moved = 0.0
    for k in range(method.channels):
        excess = bounds.excess[k] = excess_of(method, work, work.groups[0], k)
        squares += bounds.emphasis[k] * excess * excess
        cross += bounds.emphasis[k] * excess * bounds.shares[k]
        purity += bounds.emphasis[k] * bounds.shares[k] * bounds.shares[k]
    raised = 1 + _ROUNDING * (len(ceilings) + method.channels)
    for position in range(len(ceilings)):
        channel, _, own = contribution(method, data, rows[position], 0.0)
        label = np.uint64(channel)
        squares += bounds.emphasis[label] * own * (2 * bounds.excess[label] + own)
        cross += bounds.emphasis[label] * own * bounds.shares[label]
        bounds.excess[label] += own
        moved += own
        spread = raised * squares - moved * (2 * cross - moved * (raised * purity))
        ceilings[position] = spread / ((start + moved) * (total - start - moved)) * total


@kernel
def bound_bins(method: Criterion, data: Data, work: Work, table: Floats, j: int) -> int:
    """List in `work.bounds` the bins of predictor j where a cut could reach the bar.

    Returns the bin after which a cut seems best, or 0.
    """
    if not is_labelled(method):  # constants let the compiler unroll the loops over labels
        return _bound_bins(method, data, work, table, j, 0)
    if method.channels == 2:
        return _bound_bins(method, data, work, table, j, 2)
    if method.channels <= 3:
        return _bound_bins(method, data, work, table, j, 3)
    if method.channels == 4:
        return _bound_bins(method, data, work, table, j, 4)
    if method.channels == 5:
        return _bound_bins(method, data, work, table, j, 5)
    return _bound_bins(method, data, work, table, j, method.channels)


@inlined
def _bound_bins(
    method: Criterion, data: Data, work: Work, table: Floats, j: int, labels: int
) -> int:
    search, bounds, column = work.search[0], work.bounds, data.columns[j]
    fewest, most = float(search["minbucket"]), float(search["count"] - search["minbucket"])
    listed, best, edge = column["first"], 0.0, 0
    stop = _sift_bins(method, data, work, table, column, labels)
    for high in bounds.open_bins[column["first"] : stop]:
        low = high - np.uint32(1)
        before, through = rows_to(data, table, low, labels), rows_to(data, table, high, labels)
        if not math.isnan(data.bin_values[high]):  # a cut can only follow its one value
            low, before = high, through - 1 if through > before else through
        if max(before + 1, fewest) > min(through, most):
            continue
        if labels and method.bound == ONE_LABEL_EACH:
            ceiling, guess = _largest_labels(method, work, table, (low, high), labels)
        else:
            ceiling, guess = _largest_excess(method, work, table, (low, high), labels)
        if guess > best and through <= most:
            best, edge = guess, int(high)
        bounds.open_bins[np.uint64(listed)], bounds.bins[high] = high, ceiling
        listed += ceiling >= search["bar"]
    work.found[search["role"], j]["open_stop"] = listed
    return edge


@inlined
def _sift_bins(
    method: Criterion, data: Data, work: Work, table: Floats, column: Any, labels: int
) -> int:
    """List the bins that pass a looser test; in a node with few rows to a bin, by runs at first."""
    bounds, first, stop = work.bounds, column["first"], column["missing"]
    test = _test_of(method, work, labels)
    width = int(_RUN_WIDTH * (stop - first) / math.sqrt(work.search[0]["count"] + 1))
    runs, bounds.open_runs[0] = 1, stop - 1
    if width > 2:
        runs = _sift(
            method, data, work, table, (first, stop, width), test, bounds.open_runs, labels
        )
    listed, width = first, width if width > 2 else stop - first
    for last in bounds.open_runs[:runs]:
        span = first + (last - first) // width * width, last + 1, 1
        listed += _sift(method, data, work, table, span, test, bounds.open_bins[listed:], labels)
    return listed


class _Test(NamedTuple):
    """With one free channel, its excess, its mass and a bound on its absolute residuals are each
    a weighted sum of a table's lanes."""

    to_excess: Any
    to_mass: Any
    to_swing: Any
    offset: float
    level: float
    scale: float


@inlined
def _test_of(method: Criterion, work: Work, labels: int) -> _Test:
    search = work.search[0]
    total, rate = search["mass"], search["rate"]
    to_excess, to_mass, to_swing = (1.0, -rate), (0.0, 1.0), (1.0, rate, 0.0)
    if labels:
        first, second = to_mass = method.multipliers[0], method.multipliers[1]
        to_excess = -rate * first, (1 - rate) * second
        to_swing = rate * first, (1 - rate) * second, 0.0
    elif method.is_centred:  # |r| <= r^2 / 2s + s / 2, for any s
        spread = search["spread"]
        to_swing = -rate / spread, (rate * rate / spread + spread) / 2, 0.5 / spread
    if method.bound != ONE_LABEL_EACH:
        emphasis = search["emphasis"] if labels < 3 else 1.0
        return _Test(to_excess, to_mass, to_swing, 0.0, 0.0, 4 * search["bar"] / (emphasis * total))
    offset = to_excess[0] * work.groups[1, 0] + to_excess[1] * work.groups[1, 1]
    level = search["bar"] + search["unsplit"] - total / 2 if labels < 3 else 0.0
    return _Test(to_excess, to_mass, to_swing, offset, level * abs(level), 0.0)


@inlined
def _sift(
    method: Criterion,
    data: Data,
    work: Work,
    table: Floats,
    span: Any,
    test: _Test,
    passed: Ints,
    labels: int,
) -> int:
    """List the last bin of each run in `span` that passes. There is no division."""
    (first, stop, width), total, bounds = span, work.search[0]["mass"], work.bounds
    least = work.search[0]["minbucket"] * method.lightest
    least, low, size = least * (total - least), np.uint64(first - 1), 0
    mass, excess, swing = _sums_to(method, table, low, test, labels)
    for start in range(first, stop, width):
        high, before = np.uint64(min(start + width, stop) - 1), (mass, excess, swing)
        mass, excess, swing = _sums_to(method, table, high, test, labels)
        if width == 1 and not math.isnan(data.bin_values[high]):  # no cut runs through it
            low, before = high, (mass, excess, swing)
        reach = (abs(excess + before[1] - test.offset) + (swing - before[2])) ** 2
        for k in range(labels if labels > 2 else 0):
            multiplier, share = method.multipliers[k], bounds.shares[k]
            opening, closing = multiplier * table[low, k], multiplier * table[high, k]
            own = (1 - 2 * share) * (closing - opening) + share * (mass - before[0])
            own += abs(opening + closing - share * (mass + before[0]))
            reach += own * own * bounds.emphasis[k]
        room = max(min(mass * (total - mass), before[0] * (total - before[0])), least)
        passed[np.uint64(size)], low = high, high
        size += reach >= test.level + test.scale * room
    return size


@inlined
def _sums_to(
    method: Criterion, table: Floats, k: Any, test: _Test, labels: int
) -> tuple[float, float, float]:
    if labels > 2:
        return mass_to(method, table, k, labels), 0.0, 0.0
    first, second = table[k, 0], table[k, 1]
    swing = test.to_swing[0] * first + test.to_swing[1] * second
    return (
        test.to_mass[0] * first + test.to_mass[1] * second if labels else second,
        test.to_excess[0] * first + test.to_excess[1] * second,
        swing if labels else swing + test.to_swing[2] * table[k, SQUARE],
    )


@inlined
def _largest_labels(
    method: Criterion, work: Work, table: Floats, ends: Any, labels: int
) -> tuple[float, float]:
    """A cut gains only if its groups' largest labels differ."""
    low, high = ends
    whole, unsplit = work.groups[1], work.search[0]["unsplit"]
    ceiling = guess = first = second = second_at_edge = -math.inf
    for k in range(labels):
        multiplier = method.multipliers[k]
        own_first, own_second = multiplier * table[high, k], multiplier * (whole[k] - table[low, k])
        own_at_edge = multiplier * whole[k] - own_first
        ceiling = max(ceiling, own_first + second, own_second + first)
        guess = max(guess, own_first + second_at_edge, own_at_edge + first)
        first, second = max(first, own_first), max(second, own_second)
        second_at_edge = max(second_at_edge, own_at_edge)
    return ceiling - unsplit, guess - unsplit


@inlined
def _largest_excess(
    method: Criterion, work: Work, table: Floats, ends: Any, labels: int
) -> tuple[float, float]:
    search, (low, high) = work.search[0], ends
    total, least = search["mass"], search["minbucket"] * method.lightest
    before, through = mass_to(method, table, low, labels), mass_to(method, table, high, labels)
    first, second = max(before, least), max(total - through, least)
    ceiling = guess = 0.0
    for k in range(max(labels, 1)):
        share, emphasis = search["rate"], search["emphasis"]
        opening, closing = table[low, k], table[high, k]
        if labels:
            share, emphasis = work.bounds.shares[k], work.bounds.emphasis[k]
            opening, closing = method.multipliers[k] * opening, method.multipliers[k] * closing
            swing = (1 - 2 * share) * (closing - opening) + share * (through - before)
        elif method.is_centred:
            swing = _centred_swing(table, low, high, share, search["tolerance"])
        else:
            swing = closing - opening + share * (through - before)
        opening, closing = opening - share * before, closing - share * through
        guess += closing * closing * emphasis
        middle, swing = (opening + closing) / 2, swing / 2
        if method.bound != DIVERGENCE:
            ceiling += (abs(middle) + swing) ** 2
        elif share > 0:
            sides = share * first, share * second
            ceiling += max(_divergence(middle - swing, *sides), _divergence(middle + swing, *sides))
    if method.bound != DIVERGENCE:
        ceiling = ceiling / min(first * (total - first), second * (total - second)) * total
    return ceiling, guess / (through * second) * total


@inlined
def _centred_swing(table: Floats, low: Any, high: Any, mean: float, slack: float) -> float:
    """At least the sum of absolute residuals, by the Cauchy-Schwarz inequality."""
    amount, mass = table[high, AMOUNT] - table[low, AMOUNT], table[high, MASS] - table[low, MASS]
    squares = table[high, SQUARE] - table[low, SQUARE] - mean * (2 * amount - mean * mass)
    return math.sqrt(abs(mass * (squares + slack)))


@inlined
def _divergence(excess: float, first: float, second: float) -> float:
    """At least the divergence of two groups that expect at least these amounts."""
    return _one_side(excess, first) + _one_side(-excess, second)


@inlined
def _one_side(excess: float, expected: float) -> float:
    """An upper bound on o ln(o / e) - (o - e), for o = e + excess >= 0 and any e >= expected.

    It follows from the Padé bound ln(1 + u) <= u (6 + u) / (6 + 4u).
    """
    least = max(expected, -excess)
    return excess * excess / least * ((3 * least + excess) / (6 * least + 4 * excess))
