"""R's complexity rule: which splits pay for themselves, and how far to look for those that do.

R looks as far as its ceilings allow, which follow from alpha: cp in units of risk. A fold shows no
complexities, so it also keeps to a budget. A subtree costs its leaves' risk and a price for each
split, and unless it costs less than its budget, it or one above it will be pruned away. The price
is alpha, or once the main tree is known, the least complexity at which the cp table reads a fold.
"""

import math
from typing import Any

from rpartpy._cart.kernel.state import SPLIT
from rpartpy._jit import inlined
from rpartpy._types import Records

_LEEWAY = 1 + 1e-9  # for rounding


@inlined
def left_ceiling(parent: Any, alpha: float) -> float:
    """The highest complexity that the left child could reach."""
    return min(parent["risk"], parent["ceiling"]) - alpha


@inlined
def right_ceiling(parent: Any, left: Any, alpha: float) -> float:
    per_split = (parent["risk"] - left["kept_risk"]) / (left["kept_splits"] + 1)
    return min(parent["ceiling"], max(parent["risk"] - left["risk"], per_split)) - alpha


@inlined
def least_read(main: Records, alpha: float) -> float:
    """Just under the last threshold of this tree's cp table. A lone root's is endless."""
    weakest = math.inf
    for node in main:
        weakest = min(weakest, node["complexity"] if node["reason"] == SPLIT else math.inf)
    return math.sqrt(weakest * alpha) / _LEEWAY


@inlined
def budget_beside(parent: Any, sibling_cost: float, price: float) -> float:
    """A child's budget, if its sibling's subtree costs at least this much."""
    return min(parent["risk"], parent["budget"]) * _LEEWAY - price - sibling_cost


@inlined
def settle_complexity(node: Any, left: Any, right: Any) -> None:
    """The risk saved per split under `node`, writing off a child that would be pruned sooner."""
    weaker, stronger = (left, right) if left["complexity"] < right["complexity"] else (right, left)
    _pool(
        node,
        weaker["kept_risk"],
        weaker["kept_splits"],
        stronger["kept_risk"],
        stronger["kept_splits"],
    )
    if node["complexity"] > weaker["complexity"]:
        _pool(node, weaker["risk"], 0, stronger["kept_risk"], stronger["kept_splits"])
        if node["complexity"] > stronger["complexity"]:
            _pool(node, weaker["risk"], 0, stronger["risk"], 0)


@inlined
def _pool(node: Any, risk: float, splits: int, other_risk: float, other_splits: int) -> None:
    node["kept_risk"] = risk + other_risk + node["stay_risk"]
    node["kept_splits"] = splits + other_splits + 1
    node["complexity"] = (node["risk"] - node["kept_risk"]) / node["kept_splits"]
