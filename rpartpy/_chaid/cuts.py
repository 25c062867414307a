"""Where a cut goes, so that a value keeps its side in single precision and through rounding."""

import sys
from decimal import ROUND_CEILING, Context, Decimal

import numpy as np

from rpartpy._data.scale import precision_twins
from rpartpy._types import Floats

SLACK = 2.0**-23  # the spacing of single-precision numbers, at its widest
_DOUBLE_ROUNDING = 2.0**-50


def slack_cuts(tops: Floats, following: Floats, is_calculated: bool) -> Floats:
    """Cuts a little above `tops`, and never past halfway to the training values that follow."""
    tops = np.maximum(tops, -sys.float_info.max)  # an infinite end would read as no end at all
    half_gaps = following / 2 - tops / 2
    # A calculated value near 0 has the rounding error of its larger operands.
    sizes = np.maximum(np.abs(tops), is_calculated * np.minimum(half_gaps, 1))
    with np.errstate(over="ignore"):
        cuts = np.minimum(tops + np.minimum(SLACK * sizes, half_gaps), sys.float_info.max)
    return np.where(cuts < following, cuts, tops)


def widen_given_thresholds(thresholds: Floats, following: Floats, is_calculated: bool) -> Floats:
    """Return the user's thresholds, raised only as far as their own single-precision values.

    A calculated term also gets the rounding error of a double. No threshold reaches `following`.
    """
    widened = np.array([max([value, *precision_twins(value)]) for value in thresholds.tolist()])
    if is_calculated:
        widened = np.maximum(widened, thresholds + _DOUBLE_ROUNDING * np.abs(thresholds).clip(1))
    return np.where(widened < following, widened, thresholds)


def shortest_decimal(top: float, cut: float, floor: float) -> float:
    """The cut for readers: the fewest digits between `top` and `cut`.

    It is under `top`, though above `floor`, only where `top` is a short decimal that storage or
    arithmetic has rounded up.
    """
    if top.is_integer() and abs(top) < 2**53:
        return top
    low = min(
        [
            top - _DOUBLE_ROUNDING * abs(top),
            *(t for t in precision_twins(top) if float(np.float32(top)) == top),
        ]
    )
    high = min(cut, top + SLACK * abs(top))
    for digits in range(1, 16):
        for start in (low, top):
            decimal = float(Context(digits, ROUND_CEILING).plus(Decimal(repr(start))))
            if floor < decimal <= high:
                return decimal
    return top
