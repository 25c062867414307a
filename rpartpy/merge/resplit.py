"""Kass's re-split: the most significant way to divide one group in two."""

import math

from rpartpy._jit import kernel
from rpartpy._types import Ints
from rpartpy.merge.board import Board, pair_log_p
from rpartpy.merge.cells import CLASSES, WEIGHT, add_row, clear_row, copy_row
from rpartpy.merge.significance import ORDINAL, F, mean_of, tie_margin

# A free group has 2^(k-1) - 1 divisions. A larger one is ranked by its response and then cut,
# which still finds the best division for two classes or a number.
MAX_SUBSET_MEMBERS = 12


@kernel
def best_division(
    board: Board, group: int, ordered: bool, floater: int, members: Ints, proposal: Ints
) -> tuple[float, int]:
    """The log p of the best division and its new group, with the grouping put in `proposal`.

    A group of fewer than three categories has none, and gives infinity. `members` is scratch.
    """
    count = 0
    for category in range(len(board.group)):
        proposal[category] = board.group[category]
        if board.group[category] == group:
            members[count] = category
            count += 1
    if count < 3:
        return math.inf, group
    members = members[:count]
    # Until the end, `proposal` holds 0 or 1 for each member: its side of the division.
    if not ordered and count <= MAX_SUBSET_MEMBERS:
        log_p = _try_subsets(board, members, proposal)
    else:
        if not ordered:
            _rank_by_response(board, group, members)
        log_p = _try_cuts(board, members, proposal, math.inf)
        if members[-1] == floater:
            for position in range(count - 1, 0, -1):
                members[position] = members[position - 1]
            members[0] = floater
            log_p = _try_cuts(board, members, proposal, log_p)
    staying, new = proposal[group], len(board.group)
    for member in members:
        if proposal[member] != staying:
            new = min(new, member)
    for member in members:
        proposal[member] = group if proposal[member] == staying else new
    return log_p, new


@kernel
def _try_subsets(board: Board, members: Ints, sides: Ints) -> float:
    spare, numeric, best = len(board.group), board.test.kind == F, math.inf
    for subset in range(2, 1 << len(members), 2):
        clear_row(board.pooled, spare)
        clear_row(board.pooled, spare + 1)
        for position in range(len(members)):
            side = subset >> position & 1
            add_row(board.pooled, spare + side, board.table, members[position], numeric)
        log_p = pair_log_p(board, spare, spare + 1)
        if log_p < best - tie_margin(log_p):
            best = log_p
            for position in range(len(members)):
                sides[members[position]] = subset >> position & 1
    return best


@kernel
def _try_cuts(board: Board, members: Ints, sides: Ints, best: float) -> float:
    """Improve on `best` by cutting the sequence of members."""
    spare, numeric, count = len(board.group), board.test.kind == F, len(members)
    # Row spare + cut pools the members from the cut on, and row spare those before it.
    clear_row(board.pooled, spare + count)
    for cut in range(count - 1, 0, -1):
        copy_row(board.pooled, spare + cut, board.pooled, spare + cut + 1)
        add_row(board.pooled, spare + cut, board.table, members[cut], numeric)
    clear_row(board.pooled, spare)
    for cut in range(1, count):
        add_row(board.pooled, spare, board.table, members[cut - 1], numeric)
        log_p = pair_log_p(board, spare, spare + cut)
        if log_p < best - tie_margin(log_p):
            best = log_p
            for position in range(count):
                sides[members[position]] = position >= cut
    return best


@kernel
def _rank_by_response(board: Board, group: int, members: Ints) -> None:
    """Sort by the mean, the mean score, or the share of the group's commonest class."""
    table, commonest = board.table, CLASSES
    for column in range(CLASSES, CLASSES + board.test.classes):
        if board.pooled[group, column] > board.pooled[group, commonest]:
            commonest = column
    keys = board.pooled[len(board.group) :, WEIGHT]
    for done in range(len(members)):
        member = members[done]
        key = table[member, commonest] / table[member, WEIGHT]
        if board.test.kind >= ORDINAL:
            key = mean_of(table, member, board.test)
        position = done
        while position and keys[position - 1] > key:
            keys[position], members[position] = keys[position - 1], members[position - 1]
            position -= 1
        keys[position], members[position] = key, member
