from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rpartpy._plot.layout import Reach, lay_out
from rpartpy._tree.structure import Splits, Tree


@given(st.lists(st.sampled_from([0, 2, 2, 3, 5]), max_size=20), st.booleans(), st.integers(0, 99))
def test_nodes_keep_apart_and_parents_stand_midway(child_counts, level, seed):
    parent = [-1]
    for node, count in enumerate(child_counts):
        parent += [node] * count * (node < len(parent))
    unused = np.zeros(len(parent), int)
    tree = Tree(np.array(parent), unused, unused, unused, Splits.pack([]), False)
    left, right, up, down = np.random.default_rng(seed).uniform(1, 50, (4, len(tree)))
    x, y, *_ = lay_out(tree, Reach(left, right), Reach(up, down), 5, 2, unused + 3.0, level)
    for a, b in combinations(range(len(tree)), 2):
        beside = max(x[a] - left[a] - x[b] - right[b], x[b] - left[b] - x[a] - right[a])
        below = max(y[a] - up[a] - y[b] - down[b], y[b] - up[b] - y[a] - down[a])
        assert max(beside, below) > 5 - 1e-9
    for node in np.flatnonzero(~tree.is_leaf):
        children = x[tree.children(node)]
        assert (np.diff(children) > 0).all()
        assert np.isclose(x[node], (children[0] + children[-1]) / 2)
