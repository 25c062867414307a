"""Sending a node's rows to its children while the tree grows."""

from typing import Any

import numpy as np

from rpartpy._cart.kernel.criterion import Criterion
from rpartpy._cart.kernel.inheritance import divide_table
from rpartpy._cart.kernel.ordering import (
    add_copies,
    copy_to,
    counted_in_order,
    follows_value_order,
    merge_in,
    order_by_side,
)
from rpartpy._cart.kernel.questions import question_of, side_of
from rpartpy._cart.kernel.state import (
    LEFT,
    MAIN,
    PRIMARY,
    R_ORDERED_ROWS,
    RIGHT,
    SORTED,
    SURROGATE,
    UNORDERED,
    UNPLACED,
    Data,
    Rules,
    Sample,
    Work,
    count_observations,
    get_frequency,
    weight_of,
)
from rpartpy._cart.kernel.surrogates import open_surrogates, rank_surrogates
from rpartpy._cart.kernel.tables import count
from rpartpy._jit import inlined, kernel, prefetch
from rpartpy._types import Ints

_AHEAD = 48  # rows
_FIRST_TRIED = 2  # so many surrogates mostly place every row, and are quicker to find than all
# By side. Comparisons in place of these would compile to branches that cannot be predicted.
_IS_LEFT, _IS_RIGHT = np.array([1.0, 0.0, 0.0]), np.array([0.0, 1.0, 0.0])


@kernel
def send_by_primary(data: Data, work: Work, node: Any) -> None:
    """Order the node's rows by its best split. For now, those that it cannot place stay."""
    to_left, to_right = _send(data, work, work.rows[node["start"] : node["stop"]])
    node["middle"], node["stay"] = node["start"] + to_left, node["start"] + to_left + to_right
    node["smaller"] = LEFT if to_left < to_right else RIGHT
    to_left, to_right = _send(data, work, work.held[node["held_start"] : node["held_stop"]])
    node["held_middle"] = node["held_start"] + to_left
    node["held_stay"] = node["held_middle"] + to_right


@kernel
def divide(
    method: Criterion,
    sides: Criterion,
    data: Data,
    rules: Rules,
    work: Work,
    node: Any,
    fold: int,
    is_shown: bool,
) -> None:
    """After `send_by_primary`, settle the sides of the rows that are left."""
    unplaced, held = node["stop"] - node["stay"], node["held_stop"] - node["held_stay"]
    needed = is_shown or (rules.usesurrogate > 0 and unplaced + held > 0)
    if needed or node["table"] == SORTED or follows_value_order(data, fold):
        _note_sides(work, node)
    sent = float(node["middle"] - node["start"]), float(node["stay"] - node["middle"])
    if needed and len(data.weights):
        sent = _weights_sent(data, work, node, not sides.exact and len(work.side) <= R_ORDERED_ROWS)
    majority = _heavier(*sent) if rules.usesurrogate == 2 else UNPLACED
    most = rules.maxsurrogate * needed
    if most:
        open_surrogates(method, data, rules, work, node, sent)
    for wanted in (most if is_shown else min(most, _FIRST_TRIED), most):
        node["surrogates"] = rank_surrogates(sides, data, work, node, wanted) if wanted else 0
        by_majority, held_by_majority = _place_all(data, rules, work, node, majority, fold)
        if not (by_majority + held_by_majority and node["surrogates"] == wanted < most):
            break

    _, node["held_middle"], node["held_stay"] = _join(
        work, work.held, node["held_start"], node["held_middle"], node["held_stay"], held
    )
    joining, node["middle"], node["stay"] = _join(
        work, work.rows, node["start"], node["middle"], node["stay"], unplaced
    )
    if most and node["table"] != SORTED:  # the search for surrogates counted the rest of that side
        start, stop = joining[node["smaller"]], joining[node["smaller"] + 1]
        count(method, data, work.spare[start:stop], node["center"], work.counted)
        divide_table(method, data, work, node)
    if follows_value_order(data, fold):
        some_stay = node["stay"] < node["stop"]
        order_by_side(work.by_value[node["start"] : node["stop"]], work, some_stay)
    # New rows follow the training rows that had no surrogate, and otherwise R's predict rule.
    node["default"] = majority
    if rules.usesurrogate == 2 and not by_majority:
        left_count = count_observations(data, work.rows[node["start"] : node["middle"]])
        right_count = count_observations(data, work.rows[node["middle"] : node["stay"]])
        node["default"] = _heavier(left_count, right_count)


@inlined
def _heavier(left: float, right: float) -> int:
    return UNPLACED if left == right else LEFT if left > right else RIGHT


@kernel
def _send(data: Data, work: Work, rows: Ints) -> tuple[int, int]:
    """Order `rows` as left, right and unplaced, by the primary split. Counts the two sides."""
    j, spare, sides = work.ranking[PRIMARY, 0], work.spare, work.sides_of_bins[PRIMARY]
    values, question, to_left, to_right = data.x[j], question_of(data, work, PRIMARY, j), 0, 0
    unplaced, ahead = 0, rows[_AHEAD:]
    for position in range(np.uint64(len(rows))):
        if position < np.uint64(len(ahead)):
            prefetch(values, ahead[position])
        row = rows[position]
        side = side_of(values[row], question, sides)
        if side == UNPLACED:
            work.uncounted[np.uint64(unplaced)] = row
            unplaced += 1
        else:  # writing to both places spares a branch that cannot be predicted
            rows[np.uint64(to_left)] = spare[np.uint64(to_right)] = row
            to_left, to_right = to_left + 1 - side, to_right + side
    copy_to(rows[to_left:], spare[:to_right])
    copy_to(rows[to_left + to_right :], work.uncounted[:unplaced])
    return to_left, to_right


@kernel
def _note_sides(work: Work, node: Any) -> None:
    ends = node["start"], node["middle"], node["stay"], node["stop"]
    for side in (LEFT, RIGHT, UNPLACED):
        for row in work.rows[ends[side] : ends[side + 1]]:
            work.side[row] = side


@kernel
def _weights_sent(data: Data, work: Work, node: Any, in_r_order: bool) -> tuple[float, float]:
    rows, primary = work.rows[node["start"] : node["stop"]], work.ranking[PRIMARY, 0]
    if in_r_order and data.columns[primary]["stream"] != UNORDERED:
        rows = work.lists[counted_in_order(data, work, node, primary)]
    left = right = 0.0
    for row in rows:
        weight, side = data.weights[row], work.side[row]
        left, right = left + weight * _IS_LEFT[side], right + weight * _IS_RIGHT[side]
    return left, right


@inlined
def _place_all(
    data: Data, rules: Rules, work: Work, node: Any, majority: int, fold: int
) -> tuple[int, int]:
    """`_place` for the training rows and for those held out, which go right on a tie."""
    usable = node["surrogates"] if rules.usesurrogate else 0
    rows = work.rows[node["stay"] : node["stop"]]
    held = work.held[node["held_stay"] : node["held_stop"]]
    is_tied = majority == UNPLACED and rules.usesurrogate == 2
    return (
        _place(data, work, rows, usable, majority, fold != MAIN),
        _place(data, work, held, usable, RIGHT if is_tied else majority, False),
    )


@kernel
def _place(
    data: Data, work: Work, rows: Ints, surrogates: int, majority: int, as_in_r: bool
) -> int:
    """Give each row its side by surrogate, or else by majority. Counts those that came to that.

    R strands a weightless row whose level the primary has not seen; with `as_in_r`, so do we.
    """
    by_majority = 0
    for row in rows:
        side = work.side[row] = UNPLACED
        if as_in_r and not weight_of(data, row) and data.x[work.ranking[PRIMARY, 0], row] >= 0:
            continue
        for j in work.ranking[SURROGATE, :surrogates]:
            question = question_of(data, work, SURROGATE, j)
            side = side_of(data.x[j, row], question, work.sides_of_bins[SURROGATE])
            if side != UNPLACED:
                work.found[SURROGATE, j]["count"] += get_frequency(data, row)
                break
        by_majority += side == UNPLACED
        work.side[row] = majority if side == UNPLACED else side
    return by_majority


@kernel
def _join(work: Work, rows: Ints, start: int, middle: int, stay: int, late: int) -> Any:
    """Move the `late` rows from `stay` on to their sides.

    Returns where `work.spare` has those that joined each side, and the new `middle` and `stay`.
    """
    to_left, to_right = order_by_side(rows[stay : stay + late], work, True)
    joining = work.spare[: to_left + to_right]
    copy_to(joining, rows[stay : stay + len(joining)])
    merge_in(rows, middle, stay, joining[to_left:], stay + len(joining))
    merge_in(rows, start, middle, joining[:to_left], middle + to_left)
    return (0, to_left, len(joining)), middle + to_left, stay + len(joining)


@kernel
def load_fold(data: Data, sample: Sample, work: Work, fold: int) -> tuple[int, int]:
    """Put the sample's rows outside `fold` in `work.rows`, and those in it in `work.held`."""
    training = held = 0
    if len(sample.times):
        work.marks[:] = 0
        for row, copies in enumerate(sample.times):
            if len(sample.folds) and sample.folds[row] == fold:
                held = add_copies(work.held, held, row, copies)
            else:
                training, work.marks[row] = add_copies(work.rows, training, row, copies), copies > 0
    else:
        for row in range(len(work.side)):
            trains = work.marks[row] = not len(sample.folds) or sample.folds[row] != fold
            work.rows[np.uint64(training)] = work.held[np.uint64(row - training)] = row
            training += trains
        held = len(work.side) - training
    if follows_value_order(data, fold):
        size = 0
        for row in data.value_order:
            copies = sample.times[row] if len(sample.times) else 1
            size = add_copies(work.by_value, size, row, copies * int(work.marks[row]))
    for row in range(len(data.weights) * data.has_zero_weights):
        work.marks[row] *= data.weights[row] > 0
    for marked in work.marked:
        marked["start"] = marked["stop"] = 0
    return training, held
