"""The state of one table while its categories are merged, and the steps that led to it."""

from typing import Annotated, NamedTuple

import numpy as np

from rpartpy._jit import kernel
from rpartpy._types import Floats, Ints, Matrix
from rpartpy.merge.cells import add_row, clear_row
from rpartpy.merge.significance import F, Test, Verdict, compare_rows

ACTIONS = ("start", "merge", "re-split", "return to best", "merge floating", "merge undersized")
START, MERGE, RESPLIT, RETURN, MERGE_FLOATING, MERGE_UNDERSIZED = range(6)

# Re-splitting stops after this many steps per category, so that it ends whatever the data.
STEPS_PER_CATEGORY = 8


class Trail(NamedTuple):
    """Every grouping so far. It is the merge history, and it keeps re-splits from cycling."""

    groupings: Annotated[Ints, np.int16, 2]  # (steps, categories)
    actions: Ints
    log_p: Floats  # of the test behind each step
    length: Ints  # one number


class Board(NamedTuple):
    """A group goes by the number of its first category."""

    table: Matrix  # of the categories present
    group: Ints  # of each of those
    pooled: Matrix  # each group's row of statistics, and then spare rows
    rows: Ints  # scratch, for the rows of `pooled` to test
    test: Test


def empty_trail(categories: int) -> Trail:
    # Once re-splitting stops, each category can still be merged twice.
    steps = (STEPS_PER_CATEGORY + 2) * categories + 4
    return Trail(
        np.empty((steps, categories), np.int16),
        np.empty(steps, np.int64),
        np.empty(steps),
        np.zeros(1, np.int64),
    )


@kernel
def record(trail: Trail, group: Ints, action: int, log_p: float) -> None:
    step = trail.length[0]
    for category in range(len(group)):
        trail.groupings[step, category] = group[category]
    trail.actions[step], trail.log_p[step] = action, log_p
    trail.length[0] = step + 1


@kernel
def was_visited(trail: Trail, group: Ints) -> bool:
    for step in range(trail.length[0]):
        same = 0
        while same < len(group) and trail.groupings[step, same] == group[same]:
            same += 1
        if same == len(group):
            return True
    return False


@kernel
def pool_groups(board: Board) -> None:
    for category in range(len(board.group)):
        clear_row(board.pooled, category)
        numeric = board.test.kind == F
        add_row(board.pooled, board.group[category], board.table, category, numeric)


@kernel
def join(board: Board, first: int, second: int) -> None:
    add_row(board.pooled, first, board.pooled, second, board.test.kind == F)
    for category in range(second, len(board.group)):
        if board.group[category] == second:
            board.group[category] = first


@kernel
def list_groups(board: Board) -> int:
    """Put the groups in `board.rows`, and return their number."""
    count = 0
    for category in range(len(board.group)):
        if board.group[category] == category:
            board.rows[count] = category
            count += 1
    return count


@kernel
def compare_groups(board: Board, without: int) -> Verdict:
    """The test of the whole table, but for the last `without` groups."""
    return compare_rows(board.pooled, board.rows[: list_groups(board) - without], board.test)


@kernel
def pair_log_p(board: Board, first: int, second: int) -> float:
    board.rows[0], board.rows[1] = first, second
    return compare_rows(board.pooled, board.rows[:2], board.test).log_p
