"""Sending rows down a tree: the primary split, then the surrogates, then the default branch."""

from collections.abc import Sequence

import numpy as np

from rpartpy._jit import entry, inlined, runner
from rpartpy._threads import spread, thread_count
from rpartpy._tree.structure import NONE, Splits, Tree
from rpartpy._types import Floats, Ints, Mask, Matrix

# Rows are routed in blocks whose columns fit a core's cache.
BLOCK_CELLS = 131_072
_ONE = np.uint64(1)


def routing_variables(tree: Tree) -> Ints:
    """The predictors that can decide where a row goes."""
    rank = np.arange(tree.split_start[-1]) - np.repeat(
        tree.split_start[:-1], np.diff(tree.split_start)
    )
    return np.unique(tree.splits.variable[rank < np.repeat(tree.routes, np.diff(tree.split_start))])


def route(
    tree: Tree,
    columns: Sequence[Floats],
    rows: int,
    n_jobs: int | None = None,
    so_far: Ints | None = None,
) -> Ints:
    """The node where each row ends. `columns` holds the values of `routing_variables(tree)`."""
    return route_noting_gaps(tree, columns, rows, n_jobs, so_far)[0]


def route_matrix(
    tree: Tree, x: Floats, rows: Ints | None = None, n_jobs: int = 1, so_far: Ints | None = None
) -> Ints:
    """`route` for a matrix of every predictor, or for some of its rows."""
    columns = [x[j] if rows is None else x[j, rows] for j in routing_variables(tree)]
    return route(tree, columns, x.shape[1] if rows is None else len(rows), n_jobs, so_far)


def route_noting_gaps(
    tree: Tree,
    columns: Sequence[Floats],
    rows: int,
    n_jobs: int | None = None,
    so_far: Ints | None = None,
) -> tuple[Ints, Mask]:
    """`route`, and for each of `columns` whether no split could place some row that lacked it."""
    unplaced = np.zeros(len(columns), bool)
    nodes = np.zeros(rows, np.int64) if so_far is None else so_far.copy()
    if len(tree) == 1 or not rows:
        return nodes, unplaced
    slots = np.searchsorted(routing_variables(tree), tree.splits.variable)
    splits = tree.splits._replace(variable=slots)
    shape = (tree.child_start, tree.split_start, tree.routes, tree.default, tree.right_closed)
    descend = runner(_descend, steps=4 * rows * tree.depth[-1])
    size = max(256, BLOCK_CELLS // len(columns))
    threads = thread_count(n_jobs, rows)

    def route_share(thread: int) -> None:
        block = np.empty((len(columns), min(size, rows)))
        for start in range(thread * size, rows, threads * size):
            ends = nodes[start : start + size]
            for slot, column in enumerate(columns):
                block[slot, : len(ends)] = column[start : start + size]
            descend(block, splits, *shape, ends, unplaced)

    spread(route_share, range(threads), threads)
    return nodes, unplaced


@inlined
def _branch_of(splits: Splits, s: np.uint64, value: float, right_closed: bool) -> int:
    """The branch that split `s` gives `value`, or NONE."""
    if np.isnan(value):
        return splits.missing[s]
    first, last = np.uint64(splits.break_start[s]), np.uint64(splits.break_start[s + _ONE])
    position = splits.branch_start[s]
    if first == last:
        level, stop = int(value), splits.branch_start[s + _ONE]
        if level >= splits.run_ends[stop - 1]:
            return NONE
        if splits.run_ends[stop - 1] == stop - position:
            return splits.branches[position + level]
        while position < stop:
            middle = (position + stop) // 2
            is_later = splits.run_ends[middle] <= level
            position, stop = (middle + 1, stop) if is_later else (position, middle)
        return splits.branches[position]
    position += value > splits.breaks[first] if right_closed else value >= splits.breaks[first]
    for k in range(first + _ONE, last):
        position += value > splits.breaks[k] if right_closed else value >= splits.breaks[k]
    return splits.branches[np.uint64(position)]


@entry
def _descend(
    x: Matrix,
    splits: Splits,
    child_start: Ints,
    split_start: Ints,
    routes: Ints,
    default: Ints,
    right_closed: bool,
    ends: Ints,
    unplaced: Mask,
) -> None:
    """Move all rows one level at a time, so that the processor can overlap their steps.

    Unsigned positions spare numba's check for negative ones.
    """
    moving, count = np.empty(len(ends), np.uint32), 0
    for first in range(len(ends)):
        moving[np.uint64(count)] = first
        count += routes[np.uint64(ends[first])] > 0
    while count:
        rows, count = count, 0
        for position in range(rows):
            row = moving[position]
            node = np.uint64(ends[row])
            s, branch = np.uint64(split_start[node]), NONE
            for _ in range(routes[node]):
                branch = _branch_of(splits, s, x[np.uint64(splits.variable[s]), row], right_closed)
                if branch != NONE:
                    break
                s += _ONE
            if branch == NONE:
                primary = splits.variable[split_start[node]]
                if not unplaced[primary] and np.isnan(x[primary, row]):
                    unplaced[primary] = True
                branch = default[node]
                if branch == NONE:
                    continue
            ends[row] = child = child_start[node] + branch
            moving[np.uint64(count)] = row
            count += routes[np.uint64(child)] > 0
