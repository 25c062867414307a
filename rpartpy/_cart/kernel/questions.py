"""Which side a split that was found sends a value to."""

import math
from typing import Any

import numpy as np

from rpartpy._cart.kernel.state import PRIMARY, UNORDERED, UNPLACED, Data, Work
from rpartpy._jit import inlined, kernel
from rpartpy._types import Ints


@inlined
def question_of(data: Data, work: Work, role: int, j: int) -> tuple[float, int, int]:
    """The cut of an ordered predictor and the side below it; or a factor's first bin."""
    found, column = work.found[role, j], data.columns[j]
    return found["cut"], found["below"], column["first"] * (column["stream"] == UNORDERED)


@inlined
def side_of(value: float, question: tuple[float, int, int], sides_of_bins: Ints) -> int:
    cut, below, first = question
    if math.isnan(value):
        return UNPLACED
    return int(sides_of_bins[np.uint64(first + int(value))]) if first else below ^ (value >= cut)


@kernel
def send_alike(data: Data, work: Work, node: Any, j: int, k: int) -> bool:
    """Whether two predictors' splits place all the node's rows, held out or not, on like sides."""
    first, second = question_of(data, work, PRIMARY, j), question_of(data, work, PRIMARY, k)
    sides, values, others = work.sides_of_bins[PRIMARY], data.x[j], data.x[k]
    held = work.held[node["held_start"] : node["held_stop"]]
    for rows in (held, work.rows[node["start"] : node["stop"]]):
        for row in rows:
            side = side_of(values[row], first, sides)
            if side == UNPLACED or side != side_of(others[row], second, sides):
                return False
    return True
