"""Pooling the nodes in which few test rows end, so that no document or curve shows one alone.

A mean and its interval determine the responses of two rows, and blanking them is not enough: the
totals would give them back. So every table and curve of a test set uses one partition of its nodes.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rpartpy._evaluate.observed import sums_by
from rpartpy._evaluate.outcomes import rows_with_weight
from rpartpy._tree.model import Model, Training
from rpartpy._tree.structure import NONE, Tree
from rpartpy._types import Floats, Ints

MIN_SHOWN_ROWS = 5
# The mean, rmse and R-square are two linear equations, which would solve a lone pool of two nodes.
_MIN_POOLED_NODES = 3


class PooledTestSet(NamedTuple):
    """A test set, with a model whose leaves may each be shown."""

    model: Model  # if `is_pooled`, a root over one leaf per pool, with a number such as "4, 9"
    rows: Training
    is_pooled: bool
    is_shown: bool  # False if the rows are too few, or all in one pool


def pool_test_set(model: Model, test_set: Training) -> PooledTestSet:
    """Return the test set with no leaf of 1 to 4 rows. Rows of weight 0 do not count."""
    row_counts = rows_with_weight(model, *test_set)
    if not ((row_counts > 0) & (row_counts < MIN_SHOWN_ROWS)).any():
        return PooledTestSet(model, test_set, is_pooled=False, is_shown=True)
    pool_indices = _assign_pools(model, row_counts)
    is_listed = model.tree.is_leaf | (np.bincount(test_set.ends, minlength=len(model.tree)) > 0)
    nodes = np.flatnonzero(is_listed)
    leaf_indices = np.zeros(len(model.tree), np.int64)
    leaf_indices[nodes] = 1 + np.unique(pool_indices[nodes], return_inverse=True)[1]
    return PooledTestSet(
        _build_pooled_model(model, nodes, leaf_indices[nodes] - 1),
        test_set._replace(ends=leaf_indices[test_set.ends]),
        is_pooled=True,
        is_shown=len(set(pool_indices[row_counts > 0])) > 1,
    )


def pool_for_curves(model: Model, test_set: Training, purpose: str) -> tuple[Model, Training]:
    """Return the pooled model and rows, or refuse rows that cannot be shown."""
    pooled = pool_test_set(model, test_set)
    if not pooled.is_shown:
        raise build_too_few_rows_error(purpose)
    return pooled.model, pooled.rows


def build_too_few_rows_error(purpose: str) -> ValueError:
    return ValueError(
        f"{purpose} pools the leaves that have under {MIN_SHOWN_ROWS} test rows, so as not to "
        "disclose a row's response, and here that leaves one pool. Use a larger test set, or read "
        "the table evaluate(newdata).nodes."
    )


def _assign_pools(model: Model, row_counts: Floats) -> Ints:
    """Return, for each node, the lowest node of its pool.

    Small nodes are taken in the order of their predictions, and a larger node is added only where
    they have too few rows. Where it can, a pool keeps to one predicted class, because the confusion
    table gives the totals of each.
    """
    is_classifier = model.classes is not None
    scores = model.probabilities[:, model.rarest_class] if is_classifier else model.value
    classes = model.value if is_classifier else np.zeros(len(scores))
    pool_indices, occupied = np.arange(len(scores)), np.flatnonzero(row_counts)

    def join_nearest(members: Ints) -> Ints:
        others = np.setdiff1d(occupied, members)
        if len(others):
            distances = np.abs(scores[others] - scores[members].mean())
            nearest = others[np.lexsort((distances, classes[others] != classes[members[0]]))[0]]
            members = np.append(members, np.flatnonzero(pool_indices == pool_indices[nearest]))
        pool_indices[members] = members.min()
        return members

    small = occupied[row_counts[occupied] < MIN_SHOWN_ROWS]
    small = small[np.lexsort((scores[small], classes[small]))]
    remainders = []
    for run in np.split(small, np.flatnonzero(np.diff(classes[small])) + 1):
        pools = _cut_run(run, row_counts)
        for members in pools:
            pool_indices[members] = members.min()
        remainders.append(pools[0][0])
    for node in remainders:
        members = np.flatnonzero(pool_indices == pool_indices[node])
        while row_counts[members].sum() < MIN_SHOWN_ROWS and len(members) < len(occupied):
            members = join_nearest(members)
    pooled = np.flatnonzero(np.bincount(pool_indices)[pool_indices] > 1)
    if 0 < len(pooled) < _MIN_POOLED_NODES:
        join_nearest(pooled)
    return pool_indices


def _cut_run(nodes: Ints, row_counts: Floats) -> list[Ints]:
    """Return `nodes` in consecutive pools of enough rows, or as one pool if they have too few."""
    boundaries, total = [], 0.0
    for index, row_count in enumerate(row_counts[nodes].tolist(), 1):
        total += row_count
        if total >= MIN_SHOWN_ROWS:
            boundaries.append(index)
            total = 0.0
    return np.split(nodes, boundaries[:-1])


def _build_pooled_model(model: Model, nodes: Ints, pool_indices: Ints) -> Model:
    """Return a root with one leaf per pool, which has the training totals of its `nodes`."""
    pool_count = int(pool_indices.max()) + 1
    weights = sums_by(pool_indices, model.weight[nodes])
    shares = model.weight[nodes] / weights[pool_indices]

    def sum_by_pool(values: Any, factors: Any = 1) -> Any:
        sums = np.zeros((pool_count, *values.shape[1:]), values.dtype)
        np.add.at(sums, pool_indices, (values[nodes].T * factors).T)
        return np.concatenate([values[:1], sums])

    values = sum_by_pool(model.value, shares)
    if model.classes is not None:  # the class of the pool's largest node
        order = np.lexsort((-shares, pool_indices))
        values[1:] = model.value[nodes[order[pool_indices[order].searchsorted(range(pool_count))]]]
    members: list[list[int]] = [[] for _ in range(pool_count)]
    for pool_index, number in zip(pool_indices, model.number[nodes].tolist(), strict=True):
        members[pool_index].append(number)
    labels = [pool[0] if len(pool) == 1 else ", ".join(map(str, sorted(pool))) for pool in members]
    return replace(
        model,
        tree=Tree.from_parents(np.append(NONE, np.zeros(pool_count, np.int64))),
        number=np.array([model.number[0], *labels], object),
        n=sum_by_pool(model.n),
        weight=sum_by_pool(model.weight),
        value=values,
        loss=sum_by_pool(model.loss),
        class_weights=sum_by_pool(model.class_weights),
        probabilities=sum_by_pool(model.probabilities, shares),
        forced=np.zeros(pool_count + 1, bool),
    )
