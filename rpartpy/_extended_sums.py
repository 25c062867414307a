"""Sums with the 64-bit significand of the long double in which R adds on x86-64.

Their last bit can settle a tie. NumPy's longdouble is only a double on Windows and Apple silicon,
so each sum is held as a pair of doubles and rounded to 64 bits after every addition.
"""

import math

import numpy as np

from rpartpy._jit import entry, inlined, runner
from rpartpy._types import Floats, Ints, Matrix

_SIGNIFICAND_BITS = 64
_MIN_EXPONENT = -1000  # under this, the 64th bit is not a normal double


def sum_by_group(group_indices: Ints, values: Floats, group_count: int) -> Floats:
    """Return each group's sum, rounded to a double."""
    sums = np.zeros((group_count, 2))
    indices, values = group_indices.astype(np.int64), np.ascontiguousarray(values, float)
    runner(_accumulate_extended, 5 * len(values))(indices, values, sums, np.zeros((0, 2)))
    return sums.sum(axis=1)


def compute_running_sums(values: Floats) -> Floats:
    """Return (values, 2): each running sum, as two doubles that add up to it exactly."""
    running_sums = np.zeros((len(values), 2))
    indices, values = np.zeros(len(values), np.int64), np.ascontiguousarray(values, float)
    runner(_accumulate_extended, 5 * len(values))(indices, values, np.zeros((1, 2)), running_sums)
    return running_sums


@entry
def _accumulate_extended(
    group_indices: Ints, values: Floats, sums: Matrix, running_sums: Matrix
) -> None:
    """Add `values` to `sums` (groups, 2). Each step goes in `running_sums`, if not empty."""
    for index in range(len(values)):
        group = group_indices[index]
        high, error = _add_exactly(sums[group, 0], values[index])
        high, low = _add_exactly(high, error + sums[group, 1])
        fraction, exponent = math.frexp(high)
        if abs(fraction) == 0.5 and low * high < 0:  # the sum is just under a power of two
            exponent -= 1
        quantum = math.ldexp(1.0, max(exponent, _MIN_EXPONENT) - _SIGNIFICAND_BITS)
        sums[group, 0] = high
        sums[group, 1] = np.rint(low / quantum) * quantum
        if len(running_sums):
            running_sums[index, 0] = high
            running_sums[index, 1] = sums[group, 1]


@inlined
def _add_exactly(first: float, second: float) -> tuple[float, float]:
    """Return the rounded sum and its rounding error, by Knuth's two-sum."""
    total = first + second
    second_part = total - first
    return total, (first - (total - second_part)) + (second - second_part)
