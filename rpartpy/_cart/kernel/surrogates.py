"""Splits on other predictors that send the rows most nearly as the primary split does.

They are the best splits for a response of two labels, the sides, whose merit is agreement.
"""

from typing import Any

import numpy as np

from rpartpy._cart.kernel import criterion
from rpartpy._cart.kernel.criterion import ONE_LABEL_EACH, Criterion
from rpartpy._cart.kernel.inheritance import count_smaller, mark
from rpartpy._cart.kernel.search import rank_splits, search_predictors
from rpartpy._cart.kernel.state import (
    LEFT,
    PRIMARY,
    RIGHT,
    SORTED,
    SURROGATE,
    UNORDERED,
    UNPLACED,
    Data,
    Rules,
    Work,
    cut_between,
    weight_of,
)
from rpartpy._cart.kernel.tables import count, rows_to, weight_to
from rpartpy._jit import inlined, kernel, new_kind
from rpartpy._types import Floats

KIND = new_kind()
_LEAST_ROWS = 2
# Its labels are each thread's own `Work.side`.
AGREEMENT = Criterion(KIND, 2, multipliers=np.ones(2), bound=ONE_LABEL_EACH)


@criterion.merit.case(KIND)
def _merit(method: Criterion, groups: Floats) -> float:
    return max(groups[0, LEFT] + groups[1, RIGHT], groups[0, RIGHT] + groups[1, LEFT])


@criterion.unsplit_merit.case(KIND)
def _unsplit_merit(method: Criterion, groups: Floats) -> float:
    return 0.0


@criterion.improvement.case(KIND)
def _improvement(method: Criterion, gain: float, risk: float) -> float:
    return gain / risk


@kernel
def open_surrogates(
    method: Criterion, data: Data, rules: Rules, work: Work, node: Any, sent: Any
) -> None:
    """Start on the sides of a primary split that `sent` these weights left and right."""
    search, size, total = work.search[0], 0, sent[0] + sent[1]
    for row in work.rows[node["start"] if data.has_zero_weights else node["stay"] : node["stop"]]:
        work.uncounted[np.uint64(size)] = row
        size += (work.side[row] == UNPLACED) | (weight_of(data, row) == 0)
    search["role"], search["minbucket"], search["uncounted"] = SURROGATE, _LEAST_ROWS, size
    search["is_unseen"] = False
    search["base"] = 0.0 if rules.surrogatestyle else total
    search["majority"] = 0.0 if rules.surrogatestyle else max(sent[0], sent[1]) / total
    if node["table"] != SORTED:
        count_smaller(method, data, work, node)
        count(method, data, work.uncounted[:size], node["center"], work.unplaced)
        _fill_side_table(method, data, work, node)
        for position in range(work.unplaced.size if size else 0):
            work.unplaced.flat[position] = 0.0


@kernel
def rank_surrogates(sides: Criterion, data: Data, work: Work, node: Any, most: int) -> int:
    """Put the `most` best surrogates in `work.ranking`, and say how many there are."""
    uncounted, table = work.uncounted[: work.search[0]["uncounted"]], work.side_table
    mark(data, work, uncounted, 0)
    search_predictors(sides, data, work, node, table, most, work.ranking[PRIMARY, 0])
    size = rank_splits(sides, data, work, node, table, most)
    mark(data, work, uncounted, node["table"] + 1)
    for j in work.ranking[SURROGATE, :size]:
        found = work.found[SURROGATE, j]
        found["count"] = 0
        if data.columns[j]["stream"] != UNORDERED:  # R cuts between the values of all the rows
            low, high = found["low"], found["high"]
            for row in uncounted:
                value = data.x[j, row]
                high = min(high, value if value > low else high)
            found["cut"] = cut_between(low, high)
    return size


@kernel
def _fill_side_table(method: Criterion, data: Data, work: Work, node: Any) -> None:
    if len(method.multipliers) == 2:
        _fill_by_difference(method, data, work, node, 2)
    elif len(method.multipliers) == 3:
        _fill_by_difference(method, data, work, node, 3)
    elif len(method.multipliers):
        _fill_by_difference(method, data, work, node, method.channels)
    else:
        _fill_by_difference(method, data, work, node, 0)


@inlined
def _fill_by_difference(method: Criterion, data: Data, work: Work, node: Any, labels: int) -> None:
    """The larger side's weights are the node's, less the smaller side's and the unplaced rows'."""
    own, smaller, unplaced = work.tables[node["table"]], work.counted, work.unplaced
    table, side, other = work.side_table, np.uint64(node["smaller"]), np.uint64(1 - node["smaller"])
    for column in data.columns:
        on_side = gone = rows_gone = 0.0
        for k in range(np.uint64(column["first"]), np.uint64(column["missing"])):
            on_side += weight_to(method, smaller, k, labels)
            gone += weight_to(method, unplaced, k, labels)
            table[k, side], table[k, other] = (
                on_side,
                weight_to(method, own, k, labels) - on_side - gone,
            )
            if len(data.weights):
                rows_gone += rows_to(data, unplaced, k, labels)
                table[k, 3] = rows_to(data, own, k, labels) - rows_gone
