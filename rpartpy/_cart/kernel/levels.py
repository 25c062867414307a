"""The best split of an unordered factor, from the totals of its levels."""

import math
from typing import Any

import numpy as np

from rpartpy._cart.kernel.bounds import imbalance
from rpartpy._cart.kernel.criterion import (
    DIVERGENCE,
    SQUARES,
    Criterion,
    contribution,
    is_labelled,
    merit_if_parted,
)
from rpartpy._cart.kernel.groups import move_level, offer
from rpartpy._cart.kernel.ordering import sort_by_key
from rpartpy._cart.kernel.state import (
    LEFT,
    PRIMARY,
    RIGHT,
    UNPLACED,
    Data,
    Work,
    bin_of,
    get_frequency,
)
from rpartpy._cart.kernel.subsets import (
    EXHAUSTIVE_LEVELS,
    improve_by_single_moves,
    principal_keys,
    search_subsets,
)
from rpartpy._cart.kernel.tables import rows_to, totals_between
from rpartpy._jit import inlined, kernel
from rpartpy._types import Floats, Ints

# With this many more levels than rows, sorting the rows' levels beats visiting every level.
_SPARSE = 16
# So few levels are quickly taken through R's every step, which saves settling ties later.
_FEW_LEVELS = 7


@inlined
def list_known(data: Data, work: Work, node: Any, j: int) -> slice:
    """Where `work.lists` has the node's rows that count and have a level of factor j."""
    count, missing = 0, data.columns[j]["missing"]
    for row in work.rows[node["start"] : node["stop"]]:
        work.spare[np.uint64(count)] = row
        count += (work.marks[row] > 0) & (bin_of(data, row, j) != missing)
    return slice(0, count)


@kernel
def total_by_rows(method: Criterion, data: Data, work: Work, j: int, rows: Ints) -> int:
    """Fill `work.levels` with the levels present, ascending, and their totals. Counts them."""
    table, present, last, size = work.levels.table, work.levels.present, method.channels, 0
    first = data.columns[j]["first"]
    for row in rows:
        level: Any = np.uint64(bin_of(data, row, j) - first)
        present[np.uint64(size)] = level
        channel, amount, mass = contribution(method, data, row, work.search[0]["center"])
        size += table[level, np.uint64(last + 1)] == 0
        table[level, np.uint64(channel)] += amount
        table[level, np.uint64(last)] += mass
        table[level, np.uint64(last + 1)] += get_frequency(data, row)
    if data.columns[j]["levels"] > _SPARSE * size:
        for own in present[:size]:
            work.levels.keys[own] = own
        sort_by_key(present[:size], work.levels.keys, work.levels.spare)
        return size
    size = 0
    for k in range(data.columns[j]["levels"]):
        present[size] = k
        size += table[k, last + 1] > 0
    return size


@kernel
def total_by_bins(method: Criterion, data: Data, work: Work, table: Floats, j: int) -> int:
    """As `total_by_rows`, from a node's table."""
    first, size, through = data.columns[j]["first"], 0, 0.0
    for k in range(first, data.columns[j]["missing"]):
        before, through = through, rows_to(data, table, k, len(method.multipliers))
        if through > before:
            totals_between(method, work, table, k - 1, k, work.levels.table[k - first])
            work.levels.table[k - first, method.channels + 1] = through - before
            work.levels.present[size] = k - first
            size += 1
    return size


@kernel
def part_levels(
    method: Criterion, data: Data, work: Work, node: Any, j: int, size: int, settles: bool
) -> None:
    """Put the best split of the levels present in `work.found`, and clear their totals."""
    search, column, levels = work.search[0], data.columns[j], work.levels.present[:size]
    found = work.found[search["role"], j]
    sides = work.sides_of_bins[search["role"], column["first"] : column["missing"]]
    if size > 1 and _could_win(method, work, levels):
        sides[:] = UNPLACED
        if search["role"] != PRIMARY:
            _side_by_majority(data, work, node, j, levels, sides)
        elif method.level_order or size > EXHAUSTIVE_LEVELS:
            _part_by_order(method, work, levels, found, sides)
        else:
            search["as_in_r"] &= settles or size <= _FEW_LEVELS
            search_subsets(method, work, levels, found, sides)
    for level in levels:
        for k in range(method.channels + 2):
            work.levels.table[level, k] = 0.0


@inlined
def _could_win(method: Criterion, work: Work, levels: Ints) -> bool:
    """No split gains more than giving every level a child of its own."""
    if method.bound != SQUARES and method.bound != DIVERGENCE:
        return True
    ceiling = 0.0
    for level in levels:
        ceiling += imbalance(method, work, work.levels.table[level])
    return not ceiling < work.search[0]["bar"]


@kernel
def _part_by_order(method: Criterion, work: Work, levels: Ints, found: Any, sides: Ints) -> None:
    search, table, sign = work.search[0], work.levels.table, method.level_order or 1
    if is_labelled(method) and not method.level_order:
        principal_keys(method, work, levels)
    else:
        for level in levels:
            work.levels.keys[level] = sign * (table[level, 0] / table[level, method.channels])
    sort_by_key(levels, work.levels.keys, work.levels.spare)
    length, moved, barred = 0, 0, -math.inf
    for position in range(len(levels) - 1):
        moved += move_level(method, work, levels[position], 1.0)
        if search["minbucket"] <= moved <= search["count"] - search["minbucket"]:
            length = position + 1 if offer(method, work, found) else length
        elif not search["as_in_r"]:
            barred = max(barred, merit_if_parted(method, work.groups))
    for position, level in enumerate(levels):
        sides[level] = found["below"] if position < length else 1 - found["below"]
    if not method.level_order:
        search["as_in_r"] = True  # R has no answer to follow
        if length:
            improve_by_single_moves(method, work, levels, found, sides)
    else:  # the order of levels with equal keys matters only where minbucket bars a better split
        found["is_unsure"] = barred - search["unsplit"] >= search["bar"]


@kernel
def _side_by_majority(data: Data, work: Work, node: Any, j: int, levels: Ints, sides: Ints) -> None:
    """A surrogate sends each level where most of its weight went."""
    search, table = work.search[0], work.levels.table
    found, left, right, agreed = work.found[search["role"], j], 0.0, 0.0, 0.0
    for level in levels:
        left, right = left + table[level, LEFT], right + table[level, RIGHT]
    search["weight"] = left + right
    for level in levels:
        lead = table[level, LEFT] - table[level, RIGHT]
        sides[level] = LEFT if (lead or left - right) > 0 else RIGHT
        agreed += table[level, sides[level]]
        if abs(lead) <= search["tolerance"]:
            found["rival"] = math.inf
    # R asks for two rows that agree and two that do not, which discards the very best.
    if agreed >= search["bar"] and min(agreed, left + right - agreed) < 1.5 * data.heaviest:
        agreeing = 0
        for row in work.lists[list_known(data, work, node, j)]:
            if work.side[row] == work.sides_of_bins[search["role"], bin_of(data, row, j)]:
                agreeing += get_frequency(data, row)
        if min(agreeing, search["count"] - agreeing) < search["minbucket"]:
            return
    found["merit"] = agreed
