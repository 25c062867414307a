"""Putting a node's rows, a factor's levels or the predictors in order, without allocating."""

from typing import Any

import numpy as np

from rpartpy._cart.kernel.state import LEFT, MAIN, R_ORDERED_ROWS, RIGHT, SORTED, Data, Work, bin_of
from rpartpy._jit import inlined, kernel
from rpartpy._types import Floats, Ints, Records

DIGIT_BITS = 11
_INSERTED_RUN = 16
_ROW_BITS = np.uint64(32)


@inlined
def enter(ranking: Ints, size: int, most: int, found: Records, j: int) -> int:
    """Enter predictor j in a list of the `most` best scores, after its equals. Returns the size."""
    place = size
    while place and found[ranking[place - 1]]["score"] < found[j]["score"]:
        if place < most:
            ranking[place] = ranking[place - 1]
        place -= 1
    if place < most:
        ranking[place] = j
    return min(size + 1, most)


@inlined
def follows_value_order(data: Data, fold: int) -> bool:
    return len(data.value_order) > 0 and (fold == MAIN or len(data.value_order) <= R_ORDERED_ROWS)


@inlined
def stream_of(data: Data, work: Work, node: Any, j: int) -> slice:
    """Where `work.lists` has a small node's rows by ascending value of predictor j."""
    base = len(work.spare) + data.columns[j]["stream"] * work.most_sorted - node["sorted_from"]
    return slice(base + node["start"], base + node["stop"])


@inlined
def counted_in_order(data: Data, work: Work, node: Any, j: int) -> slice:
    """Where `work.lists` has the node's rows that count and have a value of j, by that value."""
    column, size = data.columns[j], node["stop"] - node["start"]
    if node["table"] != SORTED:
        return slice(0, list_bins(data, work, node, j, column["first"], column["missing"]))
    stream = stream_of(data, work, node, j)
    rows = work.lists[stream]
    while column["has_missing"] and size and bin_of(data, rows[size - 1], j) == column["missing"]:
        size -= 1
    if not work.search[0]["uncounted"]:
        return slice(stream.start, stream.start + size)
    count = 0
    for row in rows[:size]:
        work.spare[np.uint64(count)] = row
        count += work.marks[row] > 0
    return slice(0, count)


@kernel
def list_bins(data: Data, work: Work, node: Any, j: int, first: int, stop: int) -> int:
    """List in `work.spare` a large node's rows in some bins, by value. They are picked out from
    the order of all rows, or from the node's own if those are far fewer."""
    rows = data.order[data.columns[j]["stream"], data.bin_starts[first] : data.bin_starts[stop]]
    mark, count = node["table"] + 1, 0
    if node["stop"] - node["start"] <= min(len(rows) // 8, work.sort_keys.shape[1]):
        for row in work.rows[node["start"] : node["stop"]]:
            work.spare[np.uint64(count)], k = row, bin_of(data, row, j)
            count += (first <= k) & (k < stop) & (work.marks[row] > 0)
        if count:
            sort_rows(data, work, j, work.spare[:count], work.spare)
        return count
    if len(work.times):
        for row in rows:
            count = add_copies(work.spare, count, row, work.times[row] * (work.marks[row] == mark))
        return count
    for row in rows:
        work.spare[np.uint64(count)] = row
        count += work.marks[row] == mark
    return count


@inlined
def add_copies(rows: Ints, size: int, row: Any, copies: int) -> int:
    """Writing the first without asking spares most of the branches that cannot be predicted."""
    rows[np.uint64(size)] = row
    for position in range(size + 1, size + copies):
        rows[np.uint64(position)] = row
    return size + copies


@kernel
def sort_rows(data: Data, work: Work, j: int, rows: Ints, ordered: Ints) -> None:
    """A stable radix sort, by the rows' positions in predictor j's order of all rows."""
    column, keys, other = data.columns[j], work.sort_keys[0], work.sort_keys[1]
    starts, places = data.bin_starts[column["base"] :], data.places[:, column["stream"]]
    lowest, highest = len(places), 0
    for position, row in enumerate(rows):
        rank: Any = np.int64(starts[data.codes[row, np.uint64(j)]] + places[row])
        keys[position] = np.uint64(rank) << _ROW_BITS | np.uint64(row)
        lowest, highest = min(lowest, rank), max(highest, rank)
    bits = _bit_length(highest - lowest)
    passes = -(-bits // min(_bit_length(len(rows)) + 1, DIGIT_BITS))
    width, base = -(-bits // max(passes, 1)), np.uint64(lowest) << _ROW_BITS
    digits, mask = work.digit_starts[: 1 << width], np.uint64((1 << width) - 1)
    for turn in range(passes):
        shift, start = _ROW_BITS + np.uint64(turn * width), 0
        digits[:] = 0
        for key in keys[: len(rows)]:
            digits[(key - base) >> shift & mask] += 1
        for digit in range(len(digits)):
            digits[digit], start = start, start + digits[digit]
        for key in keys[: len(rows)]:
            digit = (key - base) >> shift & mask
            other[digits[digit]] = key
            digits[digit] += 1
        keys, other = other, keys
    for position in range(len(rows)):
        ordered[position] = keys[position] & np.uint64(0xFFFFFFFF)


@inlined
def _bit_length(number: int) -> int:
    bits = 0
    while number >> bits:
        bits += 1
    return bits


@kernel
def sort_by_key(items: Ints, keys: Floats | Ints, spare: Ints) -> None:
    """A stable merge sort of short runs, which are sorted by insertion."""
    size, width = len(items), _INSERTED_RUN
    for position in range(1, size):
        item, place = items[position], position
        while place % _INSERTED_RUN and keys[item] < keys[items[place - 1]]:
            items[place], place = items[place - 1], place - 1
        items[place] = item
    while width < size:
        for start in range(0, size, 2 * width):
            middle, stop = min(start + width, size), min(start + 2 * width, size)
            a, b = start, middle
            for position in range(start, stop):
                if b == stop or (a < middle and not keys[items[b]] < keys[items[a]]):
                    spare[position], a = items[a], a + 1
                else:
                    spare[position], b = items[b], b + 1
        copy_to(items, spare[:size])
        width *= 2


@kernel
def order_by_side(rows: Ints, work: Work, some_stay: bool) -> tuple[int, int]:
    """Order `rows` as left, right and staying, keeping their order otherwise. Counts two sides."""
    to_left = _bring_forward(rows, work, LEFT)
    rest = rows[to_left:]
    return to_left, _bring_forward(rest, work, RIGHT) if some_stay else len(rest)


@kernel
def merge_in(rows: Ints, start: int, stop: int, joining: Ints, end: int) -> None:
    """Merge the ascending `rows[start:stop]` and `joining`, so that they finish at `end`."""
    for row in joining[::-1]:
        while stop > start and rows[np.uint64(stop - 1)] > row:
            stop, end = stop - 1, end - 1
            rows[np.uint64(end)] = rows[np.uint64(stop)]
        end -= 1
        rows[np.uint64(end)] = row
    for back in range(1, stop - start + 1 if end > stop else 0):
        rows[np.uint64(end - back)] = rows[np.uint64(stop - back)]


@inlined
def copy_to(target: Any, source: Any) -> None:
    """Assigning a slice would allocate, in case the two overlap."""
    for position in range(len(source)):
        target[position] = source[position]


@inlined
def _bring_forward(rows: Ints, work: Work, side: int) -> int:
    front, spare, sides = 0, work.spare, work.side
    for position, row in enumerate(rows):
        # Writing to both places costs less than a branch that cannot be predicted. Unsigned
        # positions spare numba's check for negative ones.
        rows[np.uint64(front)] = spare[np.uint64(position - front)] = row
        front += sides[row] == side
    copy_to(rows[front:], spare[: len(rows) - front])
    return front
