"""A node's value and risk, from its rows or its table, and the least that its split can cost."""

from typing import Any

from rpartpy._cart.kernel.complexity import budget_beside
from rpartpy._cart.kernel.criterion import (
    SUMMED_ROWS,
    Criterion,
    Evaluated,
    evaluate,
    evaluate_totals,
    is_labelled,
)
from rpartpy._cart.kernel.inheritance import is_precise, table_from
from rpartpy._cart.kernel.ordering import copy_to, follows_value_order
from rpartpy._cart.kernel.state import MAIN, R_ORDERED_ROWS, Data, Work
from rpartpy._jit import inlined, kernel
from rpartpy._types import Ints, Records

_SAMPLED_SPLITS = 3  # a child's risk is bounded from rows that should have this many splits' worth


@kernel
def evaluate_rows(
    method: Criterion, data: Data, work: Work, rows: Ints, is_root: bool
) -> Evaluated:
    """The hook, compiled once rather than into each of its callers."""
    return evaluate(method, data, work, rows, is_root)


@inlined
def evaluate_node(
    method: Criterion, data: Data, work: Work, nodes: Records, node: Any, fold: int
) -> Evaluated:
    parent, is_root = nodes[max(node["parent"], 0)], node["depth"] == 0
    if node["parent"] >= 0 and parent["is_counted"] and suits_totals(method, work, node, fold):
        totals = work.tables[table_from(node, parent), data.columns[0]["missing"]]
        own = evaluate_totals(method, work, totals, parent["center"])
        if own.weight and is_precise(method, own.risk, own.weight, parent):
            return own
    rows = work.by_value if follows_value_order(data, fold) and not is_root else work.rows
    return evaluate_rows(method, data, work, rows[node["start"] : node["stop"]], is_root)


@inlined
def suits_totals(method: Criterion, work: Work, node: Any, fold: int) -> bool:
    """A table's sums will do if they are exact, or if nothing can show their last bits."""
    size = node["stop"] - node["start"]
    is_hidden = fold != MAIN and size > SUMMED_ROWS and len(work.side) > R_ORDERED_ROWS
    return size > work.most_sorted and (
        method.has_whole_amounts or (method.is_centred and is_hidden)
    )


@kernel
def could_pay(method: Criterion, data: Data, work: Work, node: Any, price: float) -> bool:
    """Whether the split could keep to its budget, wherever the unplaced rows go."""
    left = work.rows[node["start"] : node["middle"]]
    right = work.rows[node["middle"] : node["stay"]]
    copy_to(work.estimate_aside, work.estimate)
    node["right_cost"] = _least_cost(method, data, work, node, right, price)
    budget = budget_beside(node, node["right_cost"], price)
    is_enough = budget >= price or budget >= _least_cost(method, data, work, node, left, price)
    copy_to(work.estimate, work.estimate_aside)
    return is_enough


@inlined
def _least_cost(
    method: Criterion, data: Data, work: Work, node: Any, rows: Ints, price: float
) -> float:
    """A subtree with these rows costs a split or its risk, and further rows only add to a risk."""
    share = min(_SAMPLED_SPLITS * price / node["risk"], 1.0)
    some = rows[: 1 + int(share * (node["stop"] - node["start"]))]
    is_whole = len(some) == len(rows) and node["stay"] == node["stop"]
    # The exception is a rate, which is shrunk towards the root's.
    if not (len(some) and (is_whole or method.is_centred or is_labelled(method))):
        return 0.0
    risk = evaluate_rows(method, data, work, some, False).risk
    return min(risk, price) if risk > 0 else 0.0
