"""A cp as text, such that pruning at the printed number gives the tree that it names."""

import math
from decimal import ROUND_CEILING, Context, Decimal

from rpartpy._cart.cptable import CP
from rpartpy._types import Floats

_MAX_DIGITS = 17


def format_cp(cp: float, next_cp: float, min_digits: int = 4) -> str:
    """Return `cp` rounded up, to the fewest digits that keep it under `next_cp`."""
    exact = Decimal(repr(float(cp)))
    for digits in range(min_digits, _MAX_DIGITS if math.isfinite(cp) else 0):
        text = f"{float(Context(digits, ROUND_CEILING).plus(exact)):.{digits}g}"
        if float(text) == cp or cp < float(text) < next_cp:
            return text
    return repr(float(cp))


def format_cp_column(table: Floats, min_digits: int = 4) -> list[str]:
    """Return the CP of each row of a cp table."""
    cps = table[:, CP].tolist()
    return [format_cp(*pair, min_digits) for pair in zip(cps, [math.inf, *cps], strict=False)]
