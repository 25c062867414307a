"""A tree as flat arrays, with any number of children per node."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Annotated, Any, NamedTuple

import numpy as np

from rpartpy._types import Floats, Ints, Mask

NONE = -1  # no parent, or no branch
# Past this many levels, rpart's splits hold one entry for each run of levels with the same branch.
# A deep node has few of them, and the rest make long runs of NONE.
LISTED_LEVELS = 256


class Split(NamedTuple):
    """A map from one variable's bins or levels to a node's branches, numbered from 0."""

    variable: int
    breaks: Floats  # ascending; none for a categorical variable, whose bins are its levels
    runs: Ints  # the branch of each run of bins; NONE where this split cannot place the row
    missing: int = NONE
    # The breaks as they are written for readers, if otherwise: CHAID's carry some slack.
    written: Floats | None = None
    run_ends: Ints | None = None  # the bin after each run; None if each is one bin

    @property
    def branches(self) -> Ints:
        """Per bin."""
        if self.run_ends is None:
            return self.runs
        return self.runs.repeat(np.diff(self.run_ends, prepend=0))

    @property
    def shown(self) -> Floats:
        return self.breaks if self.written is None else self.written


class Splits(NamedTuple):
    """Many splits, packed. Split s owns breaks[break_start[s]:break_start[s + 1]]."""

    variable: Ints
    missing: Ints
    break_start: Ints
    breaks: Floats
    shown: Floats
    branch_start: Ints
    branches: Annotated[Ints, np.int16]  # by run
    run_ends: Annotated[Ints, np.int32]

    @classmethod
    def pack(cls, splits: Sequence[Split]) -> "Splits":
        return cls(
            np.array([split.variable for split in splits], np.int64),
            np.array([split.missing for split in splits], np.int64),
            starts([len(split.breaks) for split in splits]),
            np.concatenate([np.zeros(0), *(split.breaks for split in splits)]),
            np.concatenate([np.zeros(0), *(split.shown for split in splits)]),
            starts([len(split.runs) for split in splits]),
            np.concatenate([[], *(split.runs for split in splits)]).astype(np.int16),
            np.concatenate([[], *map(_run_ends, splits)]).astype(np.int32),
        )

    def at(self, s: int) -> Split:
        cuts = slice(self.break_start[s], self.break_start[s + 1])
        runs = slice(self.branch_start[s], self.branch_start[s + 1])
        ends = self.run_ends[runs]
        return Split(
            int(self.variable[s]),
            self.breaks[cuts],
            self.branches[runs],
            int(self.missing[s]),
            self.shown[cuts],
            ends if len(ends) and ends[-1] > len(ends) else None,
        )

    def joined(self, later: "Splits") -> "Splits":
        return Splits._make(
            np.append(own, more[1:] + own[-1] if name.endswith("_start") else more)
            for name, own, more in zip(self._fields, self, later, strict=True)
        )

    def take(self, chosen: Ints) -> "Splits":
        breaks, branches = np.diff(self.break_start)[chosen], np.diff(self.branch_start)[chosen]
        cuts = ranges(self.break_start[chosen], breaks)
        runs = ranges(self.branch_start[chosen], branches)
        return Splits(
            self.variable[chosen],
            self.missing[chosen],
            starts(breaks),
            self.breaks[cuts],
            self.shown[cuts],
            starts(branches),
            self.branches[runs],
            self.run_ends[runs],
        )


def _run_ends(split: Split) -> Ints:
    return np.arange(1, len(split.runs) + 1) if split.run_ends is None else split.run_ends


def starts(lengths: Sequence[int] | Ints) -> Ints:
    """Where each of some consecutive runs begins, and where the last ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=bounds[1:])
    return bounds


def ranges(first: Ints, lengths: Ints) -> Ints:
    """range(first[i], first[i] + lengths[i]) for every i, joined."""
    bounds = starts(lengths)
    return np.arange(bounds[-1]) + (first - bounds[:-1]).repeat(lengths)


@dataclass(frozen=True)
class Tree:
    """Nodes are stored breadth first, so `parent` never decreases and siblings are adjacent."""

    parent: Ints
    # Node t owns the splits split_start[t]:split_start[t + 1]. The first is its primary; a row
    # tries the first routes[t] of them in turn, and any others are only for reports.
    split_start: Ints
    routes: Ints
    default: Ints  # the branch for a row that no split places; with NONE it stays at the node
    splits: Splits
    right_closed: bool  # bins are (low, high], as in SPSS, rather than R's [low, high)

    @classmethod
    def from_parents(cls, parent: Ints) -> "Tree":
        """Return a tree of this shape that has no splits, and so cannot route rows."""
        unused = np.zeros(len(parent), np.int64)
        return cls(parent, unused, unused, unused, Splits.pack([]), False)

    def __len__(self) -> int:
        return len(self.parent)

    def __getstate__(self) -> dict[str, Any]:
        """Without what is worked out on first use."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def child_start(self) -> Ints:
        """Node t's children are child_start[t]:child_start[t + 1]."""
        return starts(np.bincount(self.parent[1:], minlength=len(self))) + 1

    @cached_property
    def is_leaf(self) -> Mask:
        return self.child_start[1:] == self.child_start[:-1]

    @cached_property
    def primary_variables(self) -> Ints:
        """The predictor that each inner node splits on."""
        return self.splits.variable[self.split_start[:-1][~self.is_leaf]]

    @cached_property
    def depth(self) -> Ints:
        sizes = [level.stop - level.start for level in self.levels()]
        return np.repeat(np.arange(len(sizes)), sizes)

    @cached_property
    def preorder(self) -> Ints:
        """The nodes depth first, as they are printed."""
        first = self.child_start.tolist()
        order, stack = [], [0]
        while stack:
            order.append(node := stack.pop())
            stack.extend(range(first[node + 1] - 1, first[node] - 1, -1))
        return np.array(order)

    @cached_property
    def preorder_spans(self) -> tuple[Ints, Ints]:
        """Each node's place in `preorder`, and the place after its last descendant."""
        first = self.preorder.argsort()
        return first, first + self.accumulate(np.ones(len(self))).astype(np.int64)

    def levels(self) -> Iterator[slice]:
        """The nodes of each depth, from the root down."""
        start, stop = 0, 1
        while start < stop:
            yield slice(start, stop)
            start, stop = stop, int(self.child_start[stop])

    def children(self, node: int) -> range:
        return range(self.child_start[node], self.child_start[node + 1])

    def branch(self, node: int) -> int:
        """Which of its parent's branches leads to `node`."""
        return int(node - self.child_start[self.parent[node]])

    def primary(self, node: int) -> Split:
        return self.splits.at(self.split_start[node])

    def path(self, node: int) -> list[int]:
        """The nodes from the root down to `node`."""
        nodes = [node]
        while nodes[-1]:
            nodes.append(int(self.parent[nodes[-1]]))
        return nodes[::-1]

    def holds(self, node: int) -> Mask:
        """`node` and its descendants."""
        first, stop = self.preorder_spans
        return (first[node] <= first) & (first < stop[node])

    def accumulate(self, own: Floats) -> Floats:
        """For each node, the sum of `own` over it and its descendants."""
        totals = own.copy()
        for level in list(self.levels())[:0:-1]:
            np.add.at(totals, self.parent[level], totals[level])
        return totals

    def own(self, totals: Floats) -> Floats:
        """Each node's totals less its children's: those of the rows that end there."""
        own = totals.copy()
        np.subtract.at(own, self.parent[1:], totals[1:])
        return own

    def cut(self, at: Mask) -> "Cut":
        """The tree with the nodes in `at` turned into leaves."""
        inner = ~(at | self.is_leaf)
        kept = np.ones(len(self), bool)
        home = np.arange(len(self))
        for level in list(self.levels())[1:]:
            parents = self.parent[level]
            kept[level] = inner[parents]
            inner[level] &= kept[level]
            home[level] = np.where(kept[level], home[level], home[parents])
        nodes, position = np.flatnonzero(kept), np.cumsum(kept) - 1
        split_counts = (np.diff(self.split_start) * inner)[nodes]
        splits = ranges(self.split_start[nodes], split_counts)
        tree = Tree(
            parent=np.append(NONE, position[self.parent[nodes[1:]]]),
            split_start=starts(split_counts),
            routes=(self.routes * inner)[nodes],
            default=np.where(inner, self.default, NONE)[nodes],
            splits=self.splits.take(splits),
            right_closed=self.right_closed,
        )
        return Cut(tree, nodes, splits, position[home])

    def graft(self, leaf: int, branch: "Tree") -> "Graft":
        """The tree with `branch` in place of a leaf."""
        size, levels, level = len(self), [], np.zeros(1, np.int64)
        children = np.append(self.child_start[:-1], branch.child_start[:-1] + size)
        counts = np.append(np.diff(self.child_start), np.diff(branch.child_start))
        while len(level):
            levels.append(level := np.where(level == leaf, size, level))
            level = ranges(children[level], counts[level])
        nodes, home = np.concatenate(levels), np.zeros(size + len(branch), np.int64)
        home[nodes] = np.arange(len(nodes))
        bounds = np.append(self.split_start, branch.split_start[1:] + self.split_start[-1])
        splits = ranges(bounds[nodes], np.diff(bounds)[nodes])
        tree = Tree(
            parent=np.append(NONE, np.arange(len(nodes)).repeat(counts[nodes])),
            split_start=starts(np.diff(bounds)[nodes]),
            routes=np.append(self.routes, branch.routes)[nodes],
            default=np.append(self.default, branch.default)[nodes],
            splits=self.splits.joined(branch.splits).take(splits),
            right_closed=self.right_closed,
        )
        return Graft(tree, nodes, splits, home)


class Graft(NamedTuple):
    """As a Cut, where the branch's old positions follow the tree's."""

    tree: Tree
    nodes: Ints
    splits: Ints
    home: Ints


class Cut(NamedTuple):
    tree: Tree
    nodes: Ints  # the old position of each node kept
    splits: Ints  # the old position of each split kept
    home: Ints  # for each old node, the new node that holds its rows
