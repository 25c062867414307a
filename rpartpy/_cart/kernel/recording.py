"""Writing down the main tree's estimates and splits, in arrays that grow."""

from typing import Any, NamedTuple

import numpy as np

from rpartpy._cart.kernel.ordering import copy_to
from rpartpy._cart.kernel.state import PRIMARY, SPLIT, SURROGATE, UNORDERED, UNPLACED, Data, Work
from rpartpy._jit import allocating, inlined, kernel
from rpartpy._tree.structure import LISTED_LEVELS
from rpartpy._types import Floats, Records


class Grown(NamedTuple):
    """A tree, depth first, with room to spare. Of a fold's tree only the nodes are kept."""

    nodes: Records
    estimates: Floats  # flat, by node
    splits: Records
    branches: Records


@allocating
def recorded(data: Data, work: Work, tree: Grown, position: int, is_shown: bool) -> Grown:
    """The tree with what its newest node predicts, and if it is shown that node's splits."""
    node, width = tree.nodes[position], len(work.estimate)
    estimates, splits, branches = (
        with_room(tree.estimates, (position + 1) * width),
        tree.splits,
        tree.branches,
    )
    copy_to(estimates[position * width :], work.estimate)
    if node["reason"] == SPLIT and is_shown:
        splits = with_room(splits, node["split_start"] + 2 * len(data.columns))
        branches = with_room(branches, node["branch_start"] + _branch_total(data, work, node))
        _record_splits(data, work, node, splits, branches)
    return Grown(tree.nodes, estimates, splits, branches)


@allocating
def with_room(array: Any, size: int) -> Any:
    if size <= len(array):
        return array
    larger = np.empty(2 * size, array.dtype)
    copy_to(larger, array)
    return larger


@inlined
def _listed(work: Work, node: Any, position: int) -> tuple[int, int]:
    """The role and predictor of a node's splits in turn: primary, surrogates, competitors."""
    if 0 < position <= node["surrogates"]:
        return SURROGATE, work.ranking[SURROGATE, position - 1]
    return PRIMARY, work.ranking[PRIMARY, max(0, position - node["surrogates"])]


@kernel
def _branch_total(data: Data, work: Work, node: Any) -> int:
    total = 0
    for position in range(1 + node["surrogates"] + node["competitors"]):
        total += data.columns[_listed(work, node, position)[1]]["levels"] or 2
    return total


@kernel
def _record_splits(data: Data, work: Work, node: Any, splits: Records, branches: Records) -> None:
    count, branch_count = 1 + node["surrogates"] + node["competitors"], node["branch_start"]
    for position in range(count):
        role, j = _listed(work, node, position)
        found, split = work.found[role, j], splits[node["split_start"] + position]
        split["variable"], split["count"], split["cut"] = j, found["count"], found["cut"]
        split["score"], split["adj"] = found["score"], found["adj"]
        levels, first, previous = data.columns[j]["levels"], branch_count, -1
        for level in range(levels or 2):
            if data.columns[j]["stream"] == UNORDERED:
                side = int(work.sides_of_bins[role, data.columns[j]["first"] + level])
            else:  # as in R, an ordered level that falls on the cut is listed below it
                side = found["below"] ^ (int(level > found["cut"]) if levels else level)
            branch_count += side != previous or levels <= LISTED_LEVELS
            run, previous = branches[branch_count - 1], side
            run["branch"], run["end"] = -1 if side == UNPLACED else side, level + 1
        split["runs"] = branch_count - first
    node["split_stop"], node["branch_stop"] = node["split_start"] + count, branch_count
