"""Counting the pairs of rows that are in order, without visiting each pair."""

import numpy as np

from rpartpy._jit import entry, inlined, runner
from rpartpy._types import Floats, Ints, Matrix


def pair_sums(order: Ints, scores: Ints, weights: Floats) -> Floats:
    """(2, rows): of the rows strictly before each in `order`, the weight of those with a lower
    score, and half that of those with the same; then the weight of them all."""
    sums, order, scores = np.zeros((2, len(order))), order.astype(np.int64), scores.astype(np.int64)
    runner(_fill_pair_sums, 20 * len(order))(
        order.argsort(), order, scores, weights, np.zeros(scores.max() + 2), sums
    )
    return sums


@entry
def _fill_pair_sums(
    rows: Ints, order: Ints, scores: Ints, weights: Floats, tree: Floats, sums: Matrix
) -> None:
    """`tree` is Fenwick's, of the weight by score."""
    entered, total = 0, 0.0
    for row in rows:
        while order[rows[entered]] < order[row]:
            position, weight = scores[rows[entered]] + 1, weights[rows[entered]]
            entered, total = entered + 1, total + weight
            while position < len(tree):
                tree[position] += weight
                position += position & -position
        sums[0, row] = (_below(tree, scores[row]) + _below(tree, scores[row] + 1)) / 2
        sums[1, row] = total


@inlined
def _below(tree: Floats, score: int) -> float:
    total = 0.0
    while score:
        total, score = total + tree[score], score & (score - 1)
    return total
