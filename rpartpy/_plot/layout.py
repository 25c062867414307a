"""Where a tree's nodes go. Geometry only: `along` runs from root to leaves, `across` crosswise."""

from typing import NamedTuple

import numpy as np

from rpartpy._tree.structure import Tree
from rpartpy._types import Floats


class Reach(NamedTuple):
    """How far each node's ink extends from its anchor, on the two sides of one axis."""

    before: Floats
    after: Floats


class Layout(NamedTuple):
    """Per node."""

    across: Floats
    along: Floats
    fork: Floats  # where, along, the bar that joins its children lies
    row_start: Floats  # where the row of its own depth begins


def lay_out(
    tree: Tree,
    across: Reach,
    along: Reach,
    gap: float,
    stem: float,
    drops: Floats,
    level: bool,
    least: tuple[float, ...] = (0, 0),
    signs: Floats | None = None,
) -> Layout:
    """Pack the nodes as closely as `gap` allows, each parent midway over its children.

    A row of nodes is followed by `stem`, the bars, and that depth's entry in `drops`. With `level`,
    all leaves stand in the last row, and `signs` has the size of what each leaves at its own depth.
    The whole is then drawn out to the `least` size. Sizes are across by along.
    """
    last = tree.depth[-1]
    rows = np.where(tree.is_leaf & level, last, tree.depth)
    signs = np.zeros((len(tree), 2)) if signs is None else signs
    before, after = np.zeros((2, last + 1))
    np.maximum.at(before, rows, along.before)
    np.maximum.at(after, rows, along.after)
    np.maximum.at(after, tree.depth, signs[:, 1] - before[tree.depth])
    steps = before + np.append(0, after[:-1] + stem + drops[:last])
    spare = max(least[1] - steps.sum() - after[-1], 0) / max(last, 1)
    anchors = np.cumsum(steps) + spare * np.arange(last + 1)
    places = _spread(tree, rows, across, gap, signs[:, 0] / 2)
    wide = Reach(*np.maximum(across, signs[:, 0] / 2))
    return Layout(
        _drawn_out(places, wide, least[0]),
        anchors[rows],
        (anchors + after + stem + spare / 3)[rows],
        (anchors - before)[tree.depth],
    )


def _drawn_out(places: Floats, reach: Reach, least: float) -> Floats:
    """Which nodes are outermost can change on the way, so it takes a few steps."""
    factor = 1.0
    for _ in range(4 if np.ptp(places) else 0):
        extent = (factor * places + reach.after).max() - (factor * places - reach.before).min()
        factor += max(least - extent, 0) / np.ptp(places)
    return factor * places


def _spread(tree: Tree, rows: np.ndarray, reach: Reach, gap: float, half_signs: Floats) -> Floats:
    """Push each subtree up against the outline of those before it, from the leaves upward."""
    # Per node and row, the outline of its subtree, measured from the node.
    low = np.full((len(tree), rows.max() + 1), np.inf)
    high = -low
    offset = np.zeros(len(tree))
    for node in reversed(range(len(tree))):
        children = tree.children(node)
        for child in children:
            if child != children[0]:
                offset[child] = np.max(high[node] - low[child]) + gap
            low[node] = np.minimum(low[node], low[child] + offset[child])
            high[node] = np.maximum(high[node], high[child] + offset[child])
        if children:
            middle = offset[children[-1]] / 2
            offset[children] -= middle
            low[node] -= middle
            high[node] -= middle
        passed = slice(tree.depth[node], rows[node])  # rows that a leaf's branch runs through
        low[node, passed] = high[node, passed] = 0
        low[node, tree.depth[node]], high[node, tree.depth[node]] = (
            -half_signs[node],
            half_signs[node],
        )
        low[node, rows[node]], high[node, rows[node]] = -reach.before[node], reach.after[node]
    for nodes in list(tree.levels())[1:]:
        offset[nodes] += offset[tree.parent[nodes]]
    return offset
