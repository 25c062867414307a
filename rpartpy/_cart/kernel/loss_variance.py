"""The sums behind the design-based variance of each subtree's loss, in one sweep up the trees."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from rpartpy._cart.kernel.criterion import total_loss
from rpartpy._cart.kernel.growth import Task, Worker
from rpartpy._cart.kernel.ordering import copy_to
from rpartpy._cart.kernel.state import Rows, Work
from rpartpy._jit import by_reference, entry, inlined, kernel
from rpartpy._types import Floats, Ints, Matrix

# The columns of the result. With L a group's total loss, W its weight and k its coefficient, they
# are the sum of all weighted losses, the sum of k * L ** 2, and the sum of k * L * W.
TOTAL, SQUARES, PRODUCTS = range(3)
_END_OF_LIST = -1


class PrunedTrees(NamedTuple):
    """One or more trees, with every parent before its children, and their pruning sequence."""

    parents: Ints  # (nodes,): -1 for a root
    leaf_row_counts: Ints  # (nodes,): in this many first rows of the cp table, it is not split
    values: Floats  # (nodes,)
    estimates: Matrix  # (nodes, estimate size)
    node_indices: Ints  # (rows,): the node that scores each row in the unpruned trees
    are_held_out: bool


class LossGroups(NamedTuple):
    """The variance terms of `sampling_units.list_variance_terms`, with one numbering of groups."""

    row_weights: Floats  # (rows,)
    indices: Annotated[Ints, 2]  # (terms, rows)
    coefficients: Floats  # (groups,)
    weights: Floats  # (groups,)


class _Sweep(NamedTuple):
    first_rows: Ints  # (nodes,): each node's rows form a linked list
    last_rows: Ints  # (nodes,)
    next_rows: Ints  # (rows,)
    scored_rows: Rows  # (rows,): scratch
    row_losses: Floats  # (rows,): at the node that now scores the row
    group_losses: Floats  # (groups,)


@entry
def sweep_losses(
    task: Task, worker: Worker, trees: PrunedTrees, groups: LossGroups, order: Ints, changes: Matrix
) -> None:
    """Fill `changes` (cp table rows, 3) with each row's sums less those of the row after it.

    `order` lists the nodes by descending `leaf_row_counts`, children first. When a node's split
    is pruned, only the rows under it change their loss, so the cost is rows times depth.
    """
    shared, work = by_reference(task), by_reference(worker).work
    parents, leaf_row_counts = trees.parents, trees.leaf_row_counts
    node_count, row_count, last = len(parents), len(trees.node_indices), len(changes) - 1
    sweep = _Sweep(
        np.full(node_count, _END_OF_LIST),
        np.full(node_count, _END_OF_LIST),
        np.full(row_count, _END_OF_LIST),
        np.empty(row_count, np.uint32),
        np.zeros(row_count),
        np.zeros(len(groups.weights)),
    )
    scoring_nodes = np.arange(node_count)  # in the largest tree of the table
    for node in range(node_count):
        if parents[node] >= 0 and leaf_row_counts[parents[node]] > last:
            scoring_nodes[node] = scoring_nodes[parents[node]]
    for row in range(row_count):
        if groups.row_weights[row] > 0:
            _append_rows(sweep, scoring_nodes[trees.node_indices[row]], row, row)
    for node in range(node_count):
        _score_rows(shared, work, trees, groups, sweep, node, changes[last])
    for node in order:
        parent, count = parents[node], leaf_row_counts[node]
        if (0 if parent < 0 else leaf_row_counts[parent]) < count <= last:
            _score_rows(shared, work, trees, groups, sweep, node, changes[count - 1])
        if parent >= 0 and sweep.first_rows[node] != _END_OF_LIST:
            _append_rows(sweep, parent, sweep.first_rows[node], sweep.last_rows[node])


@inlined
def _append_rows(sweep: _Sweep, node: int, first_row: int, last_row: int) -> None:
    if sweep.first_rows[node] == _END_OF_LIST:
        sweep.first_rows[node] = first_row
    else:
        sweep.next_rows[sweep.last_rows[node]] = first_row
    sweep.last_rows[node] = last_row


@kernel
def _score_rows(
    task: Task,
    work: Work,
    trees: PrunedTrees,
    groups: LossGroups,
    sweep: _Sweep,
    node: int,
    change: Floats,
) -> None:
    """Score the node's rows by its estimate, and add the effect on the sums to `change`."""
    count, next_row = 0, sweep.first_rows[node]
    while next_row != _END_OF_LIST:
        sweep.scored_rows[count] = next_row
        count += 1
        next_row = sweep.next_rows[next_row]
    if not count:
        return
    rows = sweep.scored_rows[:count]
    copy_to(work.estimate, trees.estimates[node])
    total_loss(task.method, task.data, work, rows, trees.values[node], trees.are_held_out)
    for row in rows:
        # An infinite loss would turn later sums into NaN. Its table row has no standard error.
        loss = work.row_losses[row] if math.isfinite(work.row_losses[row]) else 0.0
        difference = groups.row_weights[row] * (loss - sweep.row_losses[row])
        sweep.row_losses[row] = loss
        change[TOTAL] += difference
        for term in range(len(groups.indices)):
            group = groups.indices[term, row]
            scaled = groups.coefficients[group] * difference
            change[SQUARES] += scaled * (2 * sweep.group_losses[group] + difference)
            change[PRODUCTS] += scaled * groups.weights[group]
            sweep.group_losses[group] += difference
