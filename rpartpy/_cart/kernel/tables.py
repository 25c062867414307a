"""A large node's totals by bin. Each predictor's are cumulative, so any run of bins costs one step.

A table's lanes are, for a labelled response, each label's weight; and for a measured one, those
named below. The last lane counts the observations that have weight, unless the labels' lanes do.
"""

from typing import Any

import numpy as np

from rpartpy._cart.kernel.criterion import Criterion, contribution, is_labelled
from rpartpy._cart.kernel.state import Data, Work, weight_of
from rpartpy._jit import add_pair, inlined, kernel, prefetch, set_pair
from rpartpy._types import Floats, Ints

AMOUNT, MASS = 0, 1
SQUARE = WEIGHT = 2  # a centred amount's square, since there the mass is the weight
_MEASURED_LANES = 4
_AHEAD = 12  # rows


def lane_count(labels: int, has_weights: bool) -> int:
    """Even, because lanes are added in pairs."""
    return (labels + has_weights + 1) // 2 * 2 if labels else _MEASURED_LANES


@kernel
def count(method: Criterion, data: Data, rows: Ints, center: float, table: Floats) -> None:
    """Add the rows to a table that is not yet cumulative."""
    for page in range(len(data.pages) - 1):
        start, stop = np.uint64(data.pages[page]), np.uint64(data.pages[page + 1])
        _count_page(method, data, rows, center, table[data.columns[start]["base"] :], start, stop)


@inlined
def _count_page(
    method: Criterion, data: Data, rows: Ints, center: float, table: Floats, start: Any, stop: Any
) -> None:
    last = np.uint64(table.shape[1] - 1)
    for position, row in enumerate(rows):
        ahead = rows[np.uint64(min(position + _AHEAD, len(rows) - 1))]
        prefetch(data.codes[ahead], start)
        prefetch(data.codes[ahead], stop - np.uint64(1))
        codes, weight = data.codes[row], weight_of(data, row)
        channel, amount, mass = contribution(method, data, row, center)
        counts = weight if data.has_frequencies else 1.0 if weight > 0 else 0.0
        if not is_labelled(method):
            prefetch(method.y, ahead)
            other = amount * (method.y[row] - center) if method.is_centred else weight
            for j in range(start, stop):
                cell = _MEASURED_LANES * np.int64(codes[j])
                add_pair(table, cell + AMOUNT, amount, mass)
                add_pair(table, cell + SQUARE, other, counts)
        elif len(data.weights):
            for j in range(start, stop):
                table[codes[j], np.uint64(channel)] += amount
                table[codes[j], last] += counts
        else:
            for j in range(start, stop):
                table[codes[j], np.uint64(channel)] += 1.0


@kernel
def take_out(data: Data, counted: Floats, part: Floats, rest: Floats) -> None:
    """Empty `counted` into the table `part`, and out of the table `rest`. Either may be empty."""
    lanes = counted.shape[1]
    for column in data.columns:
        for lane in range(0, lanes, 2):
            first, second, own, other = 0.0, 0.0, np.uint64(lane), np.uint64(lane + 1)
            for k in range(column["first"] - 1, column["missing"] + 1):
                first += counted[np.uint64(k), own]
                second += counted[np.uint64(k), other]
                set_pair(counted, k * lanes + lane, 0.0, 0.0)
                if len(part):
                    set_pair(part, k * lanes + lane, first, second)
                if len(rest):
                    add_pair(rest, k * lanes + lane, -first, -second)


@inlined
def rows_to(data: Data, table: Floats, k: Any, labels: int) -> float:
    """The rows up to and including bin k. A constant for `labels` unrolls the loops here."""
    if len(data.weights) or not labels:
        return table[k, np.uint64(table.shape[1] - 1)]
    return _sum_labels(table, k, labels)


@inlined
def weight_to(method: Criterion, table: Floats, k: Any, labels: int) -> float:
    if labels:
        return _sum_labels(table, k, labels)
    return table[k, MASS] if method.is_centred else table[k, WEIGHT]


@inlined
def _sum_labels(table: Floats, k: Any, labels: int) -> float:
    total = table[k, 0]
    for label in range(1, labels):
        total += table[k, label]
    return total


@inlined
def mass_to(method: Criterion, table: Floats, k: Any, labels: int) -> float:
    if not labels:
        return table[k, MASS]
    total = method.multipliers[0] * table[k, 0]
    for label in range(1, labels):
        total += method.multipliers[label] * table[k, label]
    return total


@inlined
def totals_between(
    method: Criterion, work: Work, table: Floats, low: int, high: int, group: Floats
) -> None:
    """Fill `group` with the amounts and mass of the bins after `low`, up to `high`."""
    mass = 0.0
    for label in range(len(method.multipliers)):
        group[label] = table[high, label] - table[low, label]
        mass += method.multipliers[label] * group[label]
    if not is_labelled(method):
        mass = table[high, MASS] - table[low, MASS]
        drift = work.search[0]["rate"] if method.is_centred else 0.0
        group[0] = table[high, AMOUNT] - table[low, AMOUNT] - drift * mass
    group[method.channels] = mass
