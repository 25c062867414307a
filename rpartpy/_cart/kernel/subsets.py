"""Parting a factor's levels where, as among three or more classes, no order is enough."""

import math
from typing import Any

from rpartpy._cart.kernel.bounds import excess_of, imbalance
from rpartpy._cart.kernel.criterion import (
    NO_BOUND,
    Criterion,
    is_labelled,
    lead_of_first,
    merit_if_parted,
    unsplit_merit,
)
from rpartpy._cart.kernel.groups import move_level, offer
from rpartpy._cart.kernel.ordering import sort_by_key
from rpartpy._cart.kernel.state import CANCELLED, LEFT, Work
from rpartpy._jit import inlined, kernel
from rpartpy._types import Ints

EXHAUSTIVE_LEVELS = 24
_UNBOUNDED_LEVELS = 5  # a tight bound for the first few to be placed costs more than it saves
_POWER_STEPS = 50
_MOST_PASSES = 100


@kernel
def search_subsets(method: Criterion, work: Work, levels: Ints, found: Any, sides: Ints) -> None:
    """The best of all subsets, in Gray code order as in R, less those that cannot win.

    Joining groups never raises their merit. So a partial split can reach at most its own merit
    plus that of the best split of the levels still to place, which is found first in the same way
    (Brusco's repetitive branch and bound).
    """
    search, best_parted = work.search[0], work.levels.best_parted
    best_parted[1:], best_parted[0] = math.inf, 0.0
    if method.bound != NO_BOUND and is_labelled(method):
        if not search["as_in_r"]:  # placing the most distinct levels first saves nine steps in ten
            for level in levels:
                work.levels.keys[level] = imbalance(method, work, work.levels.table[level])
            sort_by_key(levels, work.levels.keys, work.levels.spare)
        apart, alone = work.levels.apart, work.levels.placed[0]
        apart[len(levels)] = 0.0
        for size in range(len(levels) - 1, -1, -1):
            for k in range(method.channels + 1):
                alone[1, k] = work.levels.table[levels[size], k]
            apart[size] = apart[size + 1] + unsplit_merit(method, alone)
        for size in range(1, len(levels)):
            if size == 1 or size >= len(levels) - _UNBOUNDED_LEVELS:
                best_parted[size] = best_parted[size - 1] + apart[size - 1] - apart[size]
                continue
            least = best_parted[size] = search["bar"] + search["unsplit"] - apart[size]
            _walk(method, work, levels[:size], found, 1 << (size - 1), False)
            if best_parted[size] == least:
                return
    # R meets each partition twice when the last declared level is absent, and rounding may prefer
    # either visit.
    is_mirrored = search["as_in_r"] and levels[-1] != len(sides) - 1
    subset = _walk(method, work, levels, found, 1 << (len(levels) - 1 + is_mirrored), True)
    for bit, level in enumerate(levels):
        sides[level] = found["below"] if subset >> bit & 1 else 1 - found["below"]


@kernel
def _walk(method: Criterion, work: Work, levels: Ints, found: Any, steps: int, offers: bool) -> int:
    """Offer each split that could win and return the best, or else raise `best_parted`."""
    search, placed, merits = work.search[0], work.levels.placed, work.levels.merits
    size, best_parted, rows = len(levels), work.levels.best_parted, method.channels + 1
    placed[size, :, :], merits[size, :] = 0.0, 0.0
    step, bit, walked, best = 0, size - 1, 0, 0
    while step < steps and not work.signals[CANCELLED]:
        # The second of `placed[bit]` is the group that the level joins, as the hook expects.
        subset = step ^ step >> 1
        joined = 1 - ((subset >> bit ^ subset >> bit + 1) & 1)
        for k in range(rows + 1):
            placed[bit, 0, k] = placed[bit + 1, 1 - joined, k]
            placed[bit, 1, k] = placed[bit + 1, joined, k] + work.levels.table[levels[bit], k]
        merits[bit, 0], merits[bit, 1] = merits[bit + 1, 1 - joined], 0.0
        ceiling = math.inf
        if method.bound != NO_BOUND and is_labelled(method):
            merits[bit, 1] = unsplit_merit(method, placed[bit])
            ceiling = merits[bit, 0] + merits[bit, 1] + best_parted[bit]
        if ceiling >= search["bar"] + search["unsplit"] if offers else ceiling > best_parted[size]:
            if bit:
                bit -= 1
                continue
            if not offers:
                best_parted[size] = ceiling
            elif min(placed[0, 0, rows], placed[0, 1, rows]) >= search["minbucket"]:
                _reach(method, work, levels, walked, step)
                walked, best = step, subset if offer(method, work, found) else best
        step += 1 << bit
        while not step >> bit & 1:
            bit += 1
    return best


@inlined
def _reach(method: Criterion, work: Work, levels: Ints, walked: int, step: int) -> None:
    """Fill the groups for a step. R's rounding there depends on every step before it."""
    groups, table, last = work.groups, work.levels.table, method.channels
    first = (step ^ step >> 1) & 1
    follows_r = work.search[0]["as_in_r"] and not method.exact
    for k in range(last + 1):
        if not follows_r or (k < last and method.has_whole_amounts):
            groups[0, k], groups[1, k] = (
                work.levels.placed[0, first, k],
                work.levels.placed[0, 1 - first, k],
            )
            continue
        inside, outside = groups[0, k], groups[1, k]
        for passed in range(walked + 1, step + 1):
            bit = 0
            while not passed >> bit & 1:
                bit += 1
            moved = table[levels[bit], k] * (1 - (passed >> bit & 2))
            inside, outside = inside + moved, outside - moved
        groups[0, k], groups[1, k] = inside, outside


@kernel
def principal_keys(method: Criterion, work: Work, levels: Ints) -> None:
    """Key the levels by the first principal component of their class shares.

    This is the ordering of Coppersmith, Hong and Hosking (1999), found by power iteration.
    """
    table, last = work.levels.table, method.channels
    shares, axis, widest = work.bounds.shares, work.levels.axis, -1.0
    for level in levels:
        spread = imbalance(method, work, table[level])
        work.levels.keys[level] = 0.0
        if spread > widest:
            widest, start = spread, level
    work.levels.keys[start] = 1.0
    for _ in range(_POWER_STEPS):
        length = 0.0
        for k in range(last):
            axis[k] = 0.0
            for level in levels:
                axis[k] += work.levels.keys[level] * excess_of(method, work, table[level], k)
            length = max(length, abs(axis[k]))
        if length == 0:
            return
        for level in levels:
            key = 0.0
            for k in range(last):
                share = method.multipliers[k] * table[level, k] / table[level, last]
                key += (share - shares[k]) * axis[k]
            work.levels.keys[level] = key / length


@kernel
def improve_by_single_moves(
    method: Criterion, work: Work, levels: Ints, found: Any, sides: Ints
) -> None:
    """Move one level at a time to the other side while that helps."""
    search, groups, moved = work.search[0], work.groups, 0
    for k in range(method.channels + 1):
        groups[0, k], groups[1, k] = 0.0, groups[0, k] + groups[1, k]
    for level in levels:
        if sides[level] == LEFT:
            moved += move_level(method, work, level, 1.0)
    best = merit_if_parted(method, groups)
    for _ in range(_MOST_PASSES):
        before = best
        for level in levels:
            sign = -1.0 if sides[level] == LEFT else 1.0
            moved += move_level(method, work, level, sign)
            is_allowed = min(moved, search["count"] - moved) >= search["minbucket"]
            score = merit_if_parted(method, groups) if is_allowed else -math.inf
            if score > best + search["tolerance"]:
                best, sides[level] = score, 1 - sides[level]
            else:
                moved += move_level(method, work, level, -sign)
        if best == before:
            break
    found["merit"] = best
    if not lead_of_first(method, groups) < 0:
        for level in levels:
            sides[level] = 1 - sides[level]
