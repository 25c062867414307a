"""What a node takes over from its parent before it is searched: its table, or its sorted rows.

Many children are never searched, so that waits for the search, unless the table is of use sooner.
"""

from typing import Any

from rpartpy._cart.kernel.criterion import Criterion
from rpartpy._cart.kernel.ordering import order_by_side, sort_rows, stream_of
from rpartpy._cart.kernel.state import LEFT, SORTED, UNORDERED, Data, Work, weight_of
from rpartpy._cart.kernel.tables import count, take_out
from rpartpy._jit import inlined, kernel
from rpartpy._types import Floats, Ints

# A table that is left by subtraction carries the rounding error of the larger node that was
# counted. It is counted afresh once its own risk or weight is under this share of that one's.
_LEAST_SHARE = 1e-3


@kernel
def inherit(method: Criterion, data: Data, work: Work, node: Any, parent: Any) -> None:
    if node["stop"] - node["start"] <= work.most_sorted:
        if parent["table"] != SORTED:
            sort_streams(data, work, node)
            return
        node["table"], node["sorted_from"] = SORTED, parent["sorted_from"]
        node["counted_rows"] = node["stop"] - node["start"]
        is_divided, parent["has_handed_down"] = parent["has_handed_down"], True
        for j in range(0 if is_divided else len(data.columns)):
            if data.columns[j]["stream"] != UNORDERED:
                rows = work.lists[stream_of(data, work, parent, j)]
                order_by_side(rows, work, parent["stay"] < parent["stop"])
    else:
        hand_down(method, data, work, parent)
        node["table"] = table_from(node, parent)
        _check_precision(method, data, work, node, parent)


@inlined
def hand_down(method: Criterion, data: Data, work: Work, node: Any) -> None:
    if not node["has_handed_down"]:
        count_smaller(method, data, work, node)
        divide_table(method, data, work, node)


@inlined
def table_from(node: Any, parent: Any) -> int:
    return node["depth"] if node["number"] % 2 == parent["smaller"] else parent["table"]


@kernel
def sort_streams(data: Data, work: Work, node: Any) -> None:
    rows = work.rows[node["start"] : node["stop"]]
    node["table"], node["sorted_from"], node["counted_rows"] = SORTED, node["start"], len(rows)
    for j in range(len(data.columns)):
        if data.columns[j]["stream"] != UNORDERED:
            sort_rows(data, work, j, rows, work.lists[stream_of(data, work, node, j)])


@kernel
def count_afresh(method: Criterion, data: Data, work: Work, node: Any) -> None:
    rows, table = work.rows[node["start"] : node["stop"]], work.tables[node["table"]]
    node["center"], node["counted_rows"] = node["value"], len(rows)
    node["counted_risk"], node["counted_weight"] = node["risk"], node["weight"]
    count(method, data, rows, node["center"], work.counted)
    take_out(data, work.counted, table, table[:0])


@kernel
def leave_out(
    method: Criterion, data: Data, work: Work, node: Any, whole: Any, table: Floats
) -> None:
    """A fold's root is the `whole` sample, with this table, less the rows held out."""
    own = work.tables[node["table"]]
    for position in range(table.size):
        own.flat[position] = table.flat[position]
    _take_away(method, data, work, work.held[: node["held_stop"]], whole["center"], own)
    _check_precision(method, data, work, node, whole)


@inlined
def count_smaller(method: Criterion, data: Data, work: Work, node: Any) -> None:
    start, stop = _smaller_run(node)
    count(method, data, work.rows[start:stop], node["center"], work.counted)


@inlined
def mark(data: Data, work: Work, rows: Ints, value: int) -> None:
    for row in rows:
        work.marks[row] = value * (not data.has_zero_weights or weight_of(data, row) > 0)


@inlined
def _smaller_run(node: Any) -> tuple[int, int]:
    return (
        (node["start"], node["middle"])
        if node["smaller"] == LEFT
        else (node["middle"], node["stay"])
    )


@kernel
def divide_table(method: Criterion, data: Data, work: Work, node: Any) -> None:
    """Once its rows are counted, the smaller child gets the table of its depth, and the larger
    what is left of the node's."""
    own, smaller = work.tables[node["table"]], work.tables[node["depth"] + 1]
    (start, stop), node["has_handed_down"] = _smaller_run(node), True
    take_out(data, work.counted, smaller if stop - start > work.most_sorted else smaller[:0], own)
    if node["stay"] < node["stop"]:
        staying = work.rows[node["stay"] : node["stop"]]
        _take_away(method, data, work, staying, node["center"], own)
        mark(data, work, staying, 0)
    marked = work.marked[node["depth"] + 1]  # the rows that last had this mark are finished
    mark(data, work, work.rows[marked["start"] : marked["stop"]], 0)
    mark(data, work, work.rows[start:stop], node["depth"] + 2)
    marked["start"], marked["stop"] = start, stop


@kernel
def _take_away(
    method: Criterion, data: Data, work: Work, rows: Ints, center: float, table: Floats
) -> None:
    count(method, data, rows, center, work.counted)
    take_out(data, work.counted, table[:0], table)


@inlined
def _check_precision(method: Criterion, data: Data, work: Work, node: Any, parent: Any) -> None:
    node["center"], node["counted_rows"] = parent["center"], parent["counted_rows"]
    node["counted_risk"], node["counted_weight"] = parent["counted_risk"], parent["counted_weight"]
    if not is_precise(method, node["risk"], node["weight"], parent):
        count_afresh(method, data, work, node)


@inlined
def is_precise(method: Criterion, risk: float, weight: float, parent: Any) -> bool:
    """Whether a child of this size can trust the totals that it is left."""
    return method.has_whole_amounts or (
        risk >= _LEAST_SHARE * parent["counted_risk"]
        and weight >= _LEAST_SHARE * parent["counted_weight"]
    )
