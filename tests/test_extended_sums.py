"""Sums with a 64-bit significand, against exact rational arithmetic."""

from fractions import Fraction

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from rpartpy._extended_sums import compute_running_sums, sum_by_group


def round_to_64_bits(value):
    if not value:
        return value
    exponent = value.numerator.bit_length() - value.denominator.bit_length() + 1
    quantum = Fraction(2) ** (exponent - 64)
    return round(value / quantum) * quantum


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.floats(1e-3, 1e3), min_size=1, max_size=30))
def test_each_step_is_rounded_as_a_long_double_is(values):
    total, values = Fraction(0), np.array(values)
    for value, (high, low) in zip(values, compute_running_sums(values), strict=True):
        total = round_to_64_bits(total + Fraction(value))
        assert Fraction(high) + Fraction(low) == total
    assert sum_by_group(np.ones(len(values), int), values, 2).tolist() == [0, float(total)]
