"""Merging the categories of one table: alike pairs, the floating category, undersized groups."""

import math
from typing import NamedTuple

from rpartpy._jit import inlined, kernel
from rpartpy._types import Floats, Ints, Matrix
from rpartpy.merge.board import (
    MERGE,
    MERGE_FLOATING,
    MERGE_UNDERSIZED,
    RESPLIT,
    RETURN,
    START,
    STEPS_PER_CATEGORY,
    Board,
    Trail,
    compare_groups,
    join,
    list_groups,
    pair_log_p,
    pool_groups,
    record,
    was_visited,
)
from rpartpy.merge.cells import SIZE
from rpartpy.merge.resplit import best_division
from rpartpy.merge.significance import Verdict, log_p_at_most, tie_margin

ALGORITHMS = ("spss", "kass", "exhaustive")
SPSS, KASS, EXHAUSTIVE = range(3)

NOBODY = -1
FORBIDDEN = -math.inf
LEAST_ALIKE = -1e300  # stands for p = 0 in a pair that is allowed


class Policy(NamedTuple):
    algorithm: int
    resplit: bool
    log_alpha: float
    min_size: float
    groups_apart: bool  # while the floating category waits, the others are grouped without it


class Pairs(NamedTuple):
    """Which groups may join, and how alike they are."""

    ordered: bool
    floater: int  # the floating category, which is the last, or NOBODY
    log_p: Matrix  # at most, until it matters; [first, second] for first < second
    bound: Floats  # no entry in that row of `log_p` is larger


@kernel
def merge_board(board: Board, pairs: Pairs, policy: Policy, trail: Trail, scratch: Ints) -> Verdict:
    """Take `board` from one group per category to its final groups, and test those."""
    for category in range(len(board.group)):
        board.group[category] = category
    pool_groups(board)
    trail.length[0] = 0
    record(trail, board.group, START, math.nan)
    if len(board.group) > 2 and (policy.log_alpha < 0 or policy.algorithm == EXHAUSTIVE):
        _merge_alike(board, pairs, policy, trail, scratch)
        if pairs.floater != NOBODY and policy.algorithm != KASS and list_groups(board) > 2:
            _place_floater(board, pairs.floater, trail)
    _merge_undersized(board, pairs, policy.min_size, trail)
    return compare_groups(board, 0)


@kernel
def _merge_alike(board: Board, pairs: Pairs, policy: Policy, trail: Trail, scratch: Ints) -> None:
    # Outside Kass's algorithm the floating category waits.
    floats, exhaustive = policy.algorithm == KASS, policy.algorithm == EXHAUSTIVE
    apart = int(pairs.floater != NOBODY and not floats and policy.groups_apart)
    _rate_all(board, pairs, floats, math.inf)
    best_step, best = 0, compare_groups(board, apart).log_p if exhaustive else 0.0
    while list_groups(board) - apart > 2:
        first, second, log_p = _most_alike(board, pairs)
        if first == NOBODY or not (exhaustive or log_p > policy.log_alpha):
            break
        join(board, first, second)
        record(trail, board.group, MERGE, log_p)
        _rate_again(board, pairs, first, second, floats, math.inf)
        if exhaustive:
            log_p = compare_groups(board, apart).log_p
            if log_p < best - tie_margin(log_p):
                best_step, best = trail.length[0] - 1, log_p
        elif policy.resplit and trail.length[0] < STEPS_PER_CATEGORY * len(board.group):
            members, proposal = scratch[0], scratch[1, : len(board.group)]
            log_p, new = best_division(
                board, first, pairs.ordered, pairs.floater, members, proposal
            )
            if log_p <= policy.log_alpha and not was_visited(trail, proposal):
                _regroup(board, proposal)
                record(trail, board.group, RESPLIT, log_p)
                _rate_again(board, pairs, first, new, floats, math.inf)
    if exhaustive and best_step < trail.length[0] - 1:
        _regroup(board, trail.groupings[best_step])
        record(trail, board.group, RETURN, best)


@kernel
def _regroup(board: Board, group: Ints) -> None:
    for category in range(len(board.group)):
        board.group[category] = group[category]
    pool_groups(board)


@kernel
def _place_floater(board: Board, floater: int, trail: Trail) -> None:
    """Join it to the group most like it, if that makes the whole table more significant."""
    nearest, likeness = 0, pair_log_p(board, board.group[0], floater)
    for group in range(1, floater):
        if board.group[group] == group:
            log_p = pair_log_p(board, group, floater)
            if log_p > likeness + tie_margin(log_p):
                nearest, likeness = group, log_p
    alone = compare_groups(board, 0).log_p
    join(board, nearest, floater)
    joined = compare_groups(board, 0).log_p
    if joined < alone - tie_margin(joined):
        record(trail, board.group, MERGE_FLOATING, likeness)
    else:
        _regroup(board, trail.groupings[trail.length[0] - 1])


@kernel
def _merge_undersized(board: Board, pairs: Pairs, min_size: float, trail: Trail) -> None:
    floats = pairs.floater != NOBODY
    _rate_all(board, pairs, floats, min_size)
    while True:
        first, second, log_p = _most_alike(board, pairs)
        if first == NOBODY:
            return
        join(board, first, second)
        record(trail, board.group, MERGE_UNDERSIZED, log_p)
        _rate_again(board, pairs, first, second, floats, min_size)


@inlined
def _rate(board: Board, pairs: Pairs, first: int, second: int, floats: bool, size: float) -> None:
    """Note the pair's log p if it may join, for which one of the two must be under `size`."""
    group, log_p = board.group, FORBIDDEN
    if group[first] == first and group[second] == second:
        near = (
            floats if second == pairs.floater else not pairs.ordered or group[second - 1] == first
        )
        if near and min(board.pooled[first, SIZE], board.pooled[second, SIZE]) < size:
            board.rows[0], board.rows[1] = first, second
            log_p = max(LEAST_ALIKE, log_p_at_most(board.pooled, board.rows[:2], board.test))
    pairs.log_p[first, second] = log_p
    pairs.bound[first] = max(pairs.bound[first], log_p)


@kernel
def _rate_all(board: Board, pairs: Pairs, floats: bool, size: float) -> None:
    for first in range(len(board.group)):
        pairs.bound[first] = FORBIDDEN
        for second in range(first + 1, len(board.group)):
            _rate(board, pairs, first, second, floats, size)


@kernel
def _rate_again(board: Board, pairs: Pairs, one: int, two: int, floats: bool, size: float) -> None:
    """Rate the pairs that hold either of two groups."""
    for changed in (one, two):
        for other in range(len(board.group)):
            if other != changed:
                _rate(board, pairs, min(other, changed), max(other, changed), floats, size)


@kernel
def _most_alike(board: Board, pairs: Pairs) -> tuple[int, int, float]:
    """The first allowed pair with the largest p, and its log p.

    Bounds are tightened only when they mislead, so a step rarely reads more than a few rows.
    """
    count = len(board.group)
    while True:
        top = FORBIDDEN
        for first in range(count):
            top = max(top, pairs.bound[first])
        if top == FORBIDDEN:
            return NOBODY, NOBODY, top
        enough, first = top - tie_margin(top), 0
        while pairs.bound[first] < enough:
            first += 1
        bound = FORBIDDEN
        for second in range(first + 1, count):
            if pairs.log_p[first, second] >= enough:
                pairs.log_p[first, second] = max(LEAST_ALIKE, pair_log_p(board, first, second))
            if pairs.log_p[first, second] >= enough:
                return first, second, pairs.log_p[first, second]
            bound = max(bound, pairs.log_p[first, second])
        pairs.bound[first] = bound
