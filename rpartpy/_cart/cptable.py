"""The cp table: the training and held-out error of each subtree in the pruning sequence."""

import sys
from typing import Annotated

import numpy as np

from rpartpy._cart.kernel.state import MAIN, SPAN
from rpartpy._jit import entry, inlined, runner
from rpartpy._types import Floats, Matrix, Records

CP, NSPLIT, REL_ERROR, XERROR, XSTD = range(5)
COLUMNS = ("CP", "nsplit", "rel error", "xerror", "xstd")


def pruning_steps(spans: Records, floor: float) -> Floats:
    """The distinct complexities of the main tree's splits, descending, and then `floor`."""
    inner = spans["low"][np.isfinite(spans["low"])]
    return np.append(np.unique(inner)[::-1], floor)


def between(steps: Floats) -> Floats:
    """The geometric mean of each two neighbouring steps: a cp typical of the later one."""
    means = np.sqrt(np.maximum(steps[:-1] * steps[1:], 0))
    return np.where(steps[:-1] < 0, -means, means)


def find_held_out_thresholds(steps: Floats) -> Floats:
    """Return the complexity at which the folds' trees are pruned, for each of `steps`."""
    first = 10 * steps[0] if len(steps) > 1 and steps[0] > 0 else sys.float_info.max / 4
    return np.append(first, between(steps))


def tabulate(
    main: Records, held_out: Records, steps: Floats, shares: Floats, weight: float
) -> Floats:
    """The table, from the spans of the main tree and of the folds' trees."""
    root_risk = main["loss"][0]
    scale = 1 / root_risk if root_risk else 1.0
    table = np.empty((len(steps), 5 if len(shares) else 3))
    table[:, CP] = steps * scale
    table[:, NSPLIT] = np.searchsorted(np.sort(-main["low"]), -steps)
    table[:, REL_ERROR] = _losses(main, steps, shares)[0] * scale
    if len(shares):
        loss, squares = _losses(held_out, find_held_out_thresholds(steps), shares)
        table[:, XERROR] = loss * scale
        with np.errstate(invalid="ignore"):  # an infinite xerror has no xstd
            table[:, XSTD] = np.sqrt(np.maximum(squares - loss * loss / weight, 0)) * scale
    return table


def _losses(spans: Records, thresholds: Floats, shares: Floats) -> Floats:
    sums = np.zeros((2 * len(thresholds), 2))
    runner(_sum_spans, 30 * len(spans))(spans, thresholds.copy(), shares, sums)
    return sums[len(thresholds) :].T


@entry
def _sum_spans(
    spans: Annotated[Records, SPAN], thresholds: Floats, shares: Floats, sums: Matrix
) -> None:
    """Add each node's losses to the thresholds at which rows stop there.

    `sums` is a segment tree. Running differences would be simpler, but would leave the root's
    rounding error in the far smaller sums of large trees.
    """
    fold = MAIN
    for span in spans:
        while fold < span["fold"]:
            fold += 1
            for position in range(len(thresholds)):
                thresholds[position] *= shares[fold]
        first, last = _first_below(thresholds, span["high"]), _first_below(thresholds, span["low"])
        _add_range(sums, first, last, span["loss"], span["squared_loss"])
        if span["stay_loss"]:
            _add_range(sums, last, len(thresholds), span["stay_loss"], span["stay_squared_loss"])
    for position in range(2, len(sums)):
        sums[position, 0] += sums[position // 2, 0]
        sums[position, 1] += sums[position // 2, 1]


@inlined
def _first_below(descending: Floats, value: float) -> int:
    low, high = 0, len(descending)
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if descending[middle] < value else (middle + 1, high)
    return low


@inlined
def _add_range(sums: Floats, first: int, last: int, loss: float, squares: float) -> None:
    low, high = first + len(sums) // 2, last + len(sums) // 2
    while low < high:
        for position, is_edge in ((low, low % 2), (high - 1, high % 2)):
            if is_edge:
                sums[position, 0] += loss
                sums[position, 1] += squares
        low, high = (low + 1) // 2, high // 2


def best_row(table: Floats) -> int:
    """The first row with the least xerror, give or take the order in which it was summed."""
    xerror = table[:, XERROR]
    return int(np.argmax(xerror <= np.nanmin(xerror) * (1 + 1e-12)))


def one_se_row(table: Floats) -> int:
    """The smallest tree whose xerror is within one xstd of the least."""
    best = table[best_row(table)]
    return int(
        np.argmax(table[:, XERROR] <= (best[XERROR] + np.nan_to_num(best[XSTD])) * (1 + 1e-12))
    )
