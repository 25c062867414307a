"""Sorting each ordered predictor once, and cutting it into bins."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from rpartpy._cart.kernel.ordering import sort_by_key
from rpartpy._cart.kernel.state import COLUMN, Rows
from rpartpy._jit import allocating, entry, inlined, kernel
from rpartpy._types import Floats, Ints, Matrix, Records

Codes = Annotated[Ints, np.uint16, 2]
_LAST_PLACE = 2**16 - 1
_WIDEST_BIN = _LAST_PLACE // 2
_SIZE_BITS, _INFINITY = 2**63 - 1, 0x7FF << 52  # of a double
_FEWEST_VALUES, _MOST_VALUES = 32, 2048  # the range of a counting sort's room
_SCRAMBLER = 0x2545F4914F6CDD1D
_INSERTED_ROWS = 11
_TRANSPOSED_ROWS = 256


class Binned(NamedTuple):
    """By stream, but for `codes`, which are by predictor."""

    order: Annotated[Ints, np.uint32, 2]
    codes: Codes
    places: Codes
    starts: Annotated[Ints, np.uint32, 2]  # of each bin, and of the missing values
    values: Matrix
    first_in_r: Rows  # the first predictor's rows as R sorts them; empty to pass over R's order


@entry
def sort_or_pack(
    x: Matrix,
    chosen: Ints,
    keys: Annotated[Ints, 2],
    columns: Annotated[Records, COLUMN],
    binned: Binned,
) -> int:
    """Sort the predictors of few values. The rest go first in `chosen`, and are counted.

    Those get `keys` that sort as the values' leading bits do, and then as the rows. A plain sort
    of integers uses the processor's vector units, and is far faster than an argsort.
    """
    row_bits, packed = _row_bits(x.shape[1]), 0
    for k, j in enumerate(chosen):
        bits = x[j].view(np.int64)
        if not _sort_by_counting(bits, binned.order[columns[j]["stream"]]):
            for row in range(len(bits)):
                keys[packed, row] = _key_of(bits[row]) & ~row_bits | row
            chosen[k], chosen[packed] = chosen[packed], j
            packed += 1
    return packed


@inlined
def _key_of(bits: int) -> int:
    """An integer that sorts as the double with these bits does; missing last."""
    size, sign = bits & _SIZE_BITS, bits >> 63
    is_missing = _INFINITY - size >> 63  # all ones, or none
    return ((size ^ sign) - sign) & ~is_missing | _SIZE_BITS & is_missing


@allocating
def _sort_by_counting(bits: Ints, order: Ints) -> bool:
    """A stable argsort of the doubles with these bits, unless they have too many values."""
    most = min(len(bits) // 8, _MOST_VALUES)
    if most < _FEWEST_VALUES:
        return False
    mask = _row_bits(8 * most)
    keys, starts = np.empty(mask + 1, np.int64), np.zeros(mask + 1, np.uint32)
    slots, used, distinct = np.empty(len(bits), np.uint16), np.empty(most, np.uint32), 0
    for row in range(len(bits)):
        key = _key_of(bits[row])
        slot = (key ^ key >> 37) * _SCRAMBLER >> 47 & mask
        while starts[np.uint64(slot)] and keys[np.uint64(slot)] != key:
            slot = slot + 1 & mask
        if not starts[np.uint64(slot)]:
            if distinct == most:
                return False
            keys[slot], used[distinct], distinct = key, slot, distinct + 1
        starts[np.uint64(slot)] += 1
        slots[row] = slot
    sort_by_key(used[:distinct], keys, order)
    start = 0
    for own in used[:distinct]:
        starts[own], start = start, start + starts[own]
    for row, own in enumerate(slots):
        order[starts[own]] = row
        starts[own] += 1
    return True


@entry
def bin_columns(
    x: Matrix,
    chosen: Ints,
    sorted_keys: Annotated[Ints, 2],
    width: float,
    columns: Annotated[Records, COLUMN],
    binned: Binned,
) -> None:
    """Fill `binned`. Of `columns`, note the ties and gaps, and in `missing` the number of bins."""
    spare = np.empty(x.shape[1], np.uint32)
    for k, j in enumerate(chosen):
        values, column, order = x[j], columns[j], binned.order[columns[j]["stream"]]
        column["has_ties"] = k >= len(sorted_keys) or _unpack_keys(
            values, sorted_keys[k], order, spare
        )
        column["has_missing"] = math.isnan(values[order[-1]])
        if len(binned.first_in_r) and (column["has_ties"] or not j):
            in_r = spare if j else binned.first_in_r
            _order_as_r_does(values, -1.0 if column["levels"] else 0.0, in_r, order)
        column["missing"] = _cut_into_bins(values, width, binned, column["stream"], j)


@kernel
def _row_bits(rows: int) -> int:
    bits = 1
    while bits < rows:
        bits = 2 * bits + 1
    return bits


@kernel
def _unpack_keys(values: Floats, keys: Ints, order: Ints, spare: Ints) -> bool:
    """A stable argsort, and whether any values tie. Only those alike in their leading bits can."""
    row_bits, start, has_ties = _row_bits(len(values)), 0, False
    for position in range(len(keys)):
        order[position] = keys[position] & row_bits
    while start < len(keys):
        stop, is_sorted, last_key = start + 1, True, keys[start] | row_bits
        while stop < len(keys) and keys[np.uint64(stop)] <= last_key:
            is_sorted &= not values[order[np.uint64(stop)]] < values[order[np.uint64(stop - 1)]]
            stop += 1
        if not is_sorted:
            sort_by_key(order[start:stop], values, spare)
        for position in range(start + 1, start if has_ties else stop):
            has_ties |= values[order[position]] == values[order[position - 1]]
        start = stop
    return has_ties


@allocating
def _order_as_r_does(values: Floats, zero: float, in_r: Ints, order: Ints) -> None:
    """R sorts whatever is not finite as its 0, into `in_r`. `order` has those at the ends."""
    keys, kinds = np.empty(len(values)), np.empty(len(values), np.uint8)
    starts = np.zeros(5, np.int64)
    for row, value in enumerate(values):
        keys[row], in_r[row] = value if math.isfinite(value) else zero, row
        kinds[row] = 1 if math.isfinite(value) else 0 if value < 0 else 2 if value > 0 else 3
        starts[kinds[row] + 1] += 1
    _quicksort(keys, in_r)
    for kind in range(1, 4):
        starts[kind] += starts[kind - 1]
    for row in in_r:
        order[starts[kinds[row]]] = row
        starts[kinds[row]] += 1


@allocating
def _quicksort(keys: Floats, order: Ints) -> None:
    """Sort `keys` and `order` with them, leaving equal keys as R's rpart leaves them.

    This was found by experiment, from the order in which a user-written method is handed its rows.
    tests/cart/test_tie_order.py holds it to recordings of that.
    """
    waiting, stops = [(0, len(keys) - 1)], np.empty((2, len(keys)), np.uint32)
    while waiting:
        first, last = waiting.pop()
        if last - first < _INSERTED_ROWS:
            _insert(keys, order, first, last)
            continue
        a, b, c = keys[first], keys[(first + last) // 2], keys[last]
        pivot = max(min(a, b), min(max(a, b), c))
        low, high = _exchange(keys, order, first, last, pivot, stops)
        while high > first and keys[high] >= pivot:
            high -= 1
        while low < last and keys[low] <= pivot:
            low += 1
        waiting.append((first, high))
        waiting.append((low, last))


@kernel
def _exchange(
    keys: Floats, order: Ints, first: int, last: int, pivot: float, stops: Ints
) -> tuple[int, int]:
    """From both ends inwards, pair the keys that are not on their side of the pivot, and swap
    those that differ. Returns the last pair. Listing them first spares the branches."""
    lows, highs, low_count, high_count = stops[0], stops[1], 0, 0
    for position in range(np.uint64(first), np.uint64(last + 1)):
        lows[np.uint64(low_count)] = highs[np.uint64(high_count)] = position
        low_count += keys[position] >= pivot
        high_count += keys[position] <= pivot
    for pair in range(min(low_count, high_count)):
        low, high = lows[pair], highs[np.uint64(high_count - 1 - pair)]
        if low >= high:
            break
        swapped = (order[low] ^ order[high]) * (keys[low] > keys[high])
        order[low], order[high] = order[low] ^ swapped, order[high] ^ swapped
        keys[low], keys[high] = keys[high], keys[low]
        first, last = int(low), int(high)
    return first, last


@kernel
def _insert(keys: Floats, order: Ints, first: int, last: int) -> None:
    for position in range(first + 1, last + 1):
        key, row, place = keys[position], order[position], position
        while place > first and keys[place - 1] > key:
            keys[place], order[place], place = keys[place - 1], order[place - 1], place - 1
        keys[place], order[place] = key, row


@kernel
def _cut_into_bins(values: Floats, width: float, binned: Binned, stream: int, j: int) -> int:
    """A bin holds `width` times the root of its distance from the nearer end, as the noise in a
    gain does. Equal values share a bin, and have it to themselves if they fill it."""
    order, starts, known = binned.order[stream], binned.starts[stream], len(values)
    while known and math.isnan(values[order[known - 1]]):
        known -= 1
    bins, start, room = 0, 0, 0
    while start < known:
        value, stop = values[order[np.uint64(start)]], start + 1
        while stop < known and values[order[np.uint64(stop)]] == value:
            stop += 1
        if stop - start > room:
            room = min(int(width * math.sqrt(min(start, known - start) + 1)), _WIDEST_BIN)
            starts[bins], binned.values[stream, bins] = start, value
            bins += 1
        else:
            binned.values[stream, bins - 1] = math.nan
        room, start = room - (stop - start), stop
    starts[bins], starts[bins + 1] = known, len(values)
    codes, places = binned.codes[j], binned.places[stream]
    for k in range(bins + 1):
        for place, row in enumerate(order[starts[k] : starts[k + 1]]):
            codes[row], places[row] = k, min(place, _LAST_PLACE)
    return bins


@entry
def transpose(by_column: Codes, added: Ints, by_row: Codes) -> None:
    for start in range(0, len(by_row), _TRANSPOSED_ROWS):
        block = by_row[start : start + _TRANSPOSED_ROWS]
        for j in range(len(by_column)):
            more = added[j]
            for row, code in enumerate(by_column[j, start : start + _TRANSPOSED_ROWS]):
                block[row, j] = code + more
