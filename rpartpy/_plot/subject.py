"""What a tree figure is of, and how it is to look."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from rpartpy._chaid.details import Details
from rpartpy._evaluate.observed import Observed
from rpartpy._plot.palette import Palette
from rpartpy._tree.model import Model
from rpartpy._tree.structure import NONE, Tree
from rpartpy._types import Floats, Ints, Mask


class Rates(NamedTuple):
    """Per node of a tree that predicts rates."""

    events: Floats
    exposure: Floats  # NaN where it is not known
    is_expected: bool  # the exposure is the events that the root's hazard would give


class Subject(NamedTuple):
    """A fit, as far as its figure needs it."""

    model: Model
    rows: Callable[[], tuple[Ints, Observed]]  # where they end and what they were; it may refuse
    tests: Details | None = None  # of a CHAID tree
    rates: Rates | None = None
    notes: Mapping[int, str] = {}  # by node number, to go under the node
    legend: str = ""  # what those mean


class Style(NamedTuple):
    """The arguments of `plot`, checked, and what a page or a slide asks for besides."""

    type: int | None = None
    extra: int | None = None
    panels: bool = False
    target: tuple[int, ...] = ()  # class codes
    digits: int | None = None
    palette: Palette = None
    label: Callable[[int], str] | None = None  # given a node's position
    horizontal: bool = False
    node_numbers: bool = False
    key: bool = True
    compact: bool = False  # CHAID's nodes have a few lines, in place of a table
    enclosed: bool = False  # all of a node's text is inside its box
    wrap: float = 1  # times the usual length of a line


class View(NamedTuple):
    """The part of a tree that one figure shows."""

    nodes: Ints  # their positions in the whole tree, ascending
    shape: Tree

    @classmethod
    def of(cls, tree: Tree, shown: Mask) -> "View":
        nodes = np.flatnonzero(shown)
        parent = np.append(NONE, nodes.searchsorted(tree.parent[nodes[1:]]))
        return cls(nodes, Tree.from_parents(parent))

    @classmethod
    def under(cls, tree: Tree, root: int = 0, max_depth: int | None = None) -> "View":
        deepest = (
            tree.depth[-1] if max_depth is None else tree.depth[root] + min(max_depth, len(tree))
        )
        return cls.of(tree, tree.holds(root) & (tree.depth <= deepest))

    @property
    def ends(self) -> Ints:
        return self.nodes[self.shape.is_leaf]

    def depth_for(self, ends: int) -> int:
        """The greatest depth at which it can be cut to show no more than so many ends."""
        depth, is_leaf = self.shape.depth, self.shape.is_leaf
        shown = np.cumsum(np.bincount(depth, is_leaf)) + np.bincount(depth, ~is_leaf)
        return int(np.count_nonzero(shown <= ends)) - 1
