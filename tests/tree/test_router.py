"""The router and the tree's operations, on random trees that neither algorithm would grow."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rpartpy._tree.router import route, routing_variables
from rpartpy._tree.structure import NONE, Split, Splits, Tree, starts

LEVELS = 4  # of variable 0; variables 1 and 2 are numbers
seeds = st.integers(0, 10**6)


def random_tree(random):
    parent, splits, counts, routes, default = [NONE], [], [], [], []
    for node, _ in enumerate(parent):
        children = int(random.choice([0, 2, 3])) if len(parent) < 30 else 0
        parent += [node] * children
        counts.append(int(random.integers(1, 4)) if children else 0)
        routes.append(random.integers(1, counts[-1] + 1) if children else 0)
        default.append(random.integers(NONE, children))
        for variable in random.integers(3, size=counts[-1]):
            breaks = np.unique(random.integers(5, size=3 * bool(variable))).astype(float)
            branches = random.integers(NONE, children, len(breaks) + 1 if variable else LEVELS)
            splits.append(Split(variable, breaks, branches, random.integers(NONE, children)))
    arrays = np.array(parent), starts(counts), np.array(routes), np.array(default)
    return Tree(*arrays, Splits.pack(splits), bool(random.integers(2)))


def random_rows(random, count=60):
    x = random.choice([np.nan, 0, 1, 2, 3, LEVELS], (3, count))
    x[1:] += random.choice([0, 0, 0.5, np.inf, -np.inf], (2, count))
    return x


def by_hand(tree, row, node=0):
    branch = NONE
    for split in map(tree.splits.at, tree.split_start[node] + np.arange(tree.routes[node])):
        value = row[split.variable]
        if np.isnan(value):
            branch = split.missing
        elif split.variable:
            side = "left" if tree.right_closed else "right"
            branch = split.branches[np.searchsorted(split.breaks, value, side)]
        elif value < LEVELS:
            branch = split.branches[int(value)]
        if branch != NONE:
            break
    branch = tree.default[node] if branch == NONE else branch
    return node if branch == NONE else by_hand(tree, row, tree.children(node)[branch])


def routed(tree, x):
    return route(tree, list(x[routing_variables(tree)]), x.shape[1])


@given(seeds)
def test_rows_end_where_a_walk_by_hand_ends(seed):
    random = np.random.default_rng(seed)
    tree, x = random_tree(random), random_rows(random)
    assert routed(tree, x).tolist() == [by_hand(tree, row) for row in x.T]


def test_blocks_and_threads_change_nothing():
    random = np.random.default_rng(5)
    tree = max((random_tree(random) for _ in range(10)), key=len)
    x = random_rows(random)
    assert (routed(tree, np.tile(x, 3000)) == np.tile(routed(tree, x), 3000)).all()


@given(seeds)
def test_a_cut_tree_sends_rows_to_their_old_nodes_homes(seed):
    random = np.random.default_rng(seed)
    tree, x = random_tree(random), random_rows(random)
    cut = tree.cut(random.random(len(tree)) < 0.2)
    assert (routed(cut.tree, x) == cut.home[routed(tree, x)]).all()


@given(seeds)
def test_own_totals_undo_accumulation(seed):
    random = np.random.default_rng(seed)
    tree = random_tree(random)
    own = random.integers(9, size=len(tree)).astype(float)
    totals = tree.accumulate(own)
    assert totals[0] == own.sum()
    assert (tree.own(totals) == own).all()
