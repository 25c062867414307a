"""A method that the package has never heard of, in one file, against the brute-force oracle.

It is Piccarreta's ordinal Gini index: with F the cumulative class shares, the sum of F (1 - F).
A node predicts its median class, and an error costs the number of classes that it is out by.
"""

import cart.cart_oracle as oracle
import numpy as np
import pandas as pd
import pytest
from cart.cart_samples import PREDICTORS, grow, rows_under, simulate

from rpartpy._cart.kernel import criterion
from rpartpy._cart.methods.base import CartMethod, Setup
from rpartpy._jit import new_kind

KIND = new_kind(is_compiled=False)


class Ordinal(CartMethod):
    name, title = "ordinal", "Ordinal tree"

    def set_up(self, design, parms):
        labels = design.y[0].astype(np.uint16)
        return Setup(design, criterion.labelled(KIND, labels, np.ones(labels.max() + 1)), 1, {})


def weights_of(data, rows):
    return data.weights[rows] if len(data.weights) else np.ones(len(rows))


def impurity(counts):
    mass = counts.sum(axis=-1, keepdims=True)
    below = counts.cumsum(axis=-1)
    return (below * (1 - below / mass)).sum(axis=-1)


@criterion.evaluate.case(KIND)
def evaluate(method, data, work, rows, is_root):
    counts = np.bincount(method.labels[rows], weights_of(data, rows), method.channels)
    median = work.estimate[0] = counts.cumsum().searchsorted(counts.sum() / 2)
    risk = counts @ np.abs(np.arange(len(counts)) - median)
    return criterion.Evaluated(counts.sum(), median, risk, risk == 0)


@criterion.total_loss.case(KIND)
def total_loss(method, data, work, rows, value, held_out):
    losses, weights = np.abs(method.labels[rows] - float(value)), weights_of(data, rows)
    return criterion.Losses(losses @ weights, losses**2 @ weights)


@criterion.merit.case(KIND)
def merit(method, groups):
    return -impurity(groups[:, : method.channels]).sum()


@criterion.unsplit_merit.case(KIND)
def unsplit_merit(method, groups):
    return -impurity(groups[1, : method.channels])


@criterion.improvement.case(KIND)
def improvement(method, gain, risk):
    return gain


@pytest.mark.parametrize(
    ("rows", "weights", "missing"), [(80, None, 0), (400, "fractions", 0.2), (2_500, "counts", 0)]
)
def test_every_split_is_the_best_by_brute_force(rows, weights, missing):
    data = simulate(rows, rows, missing)
    fit = grow(data, "many", method=Ordinal(), weights=weights, maxdepth=3, cp=-1, xval=0)
    w = np.ones(rows) if weights is None else data[weights].to_numpy()
    statistics = pd.get_dummies(data["many"]).to_numpy(float) * w[:, None]
    ends, splits = fit.predict(type="node"), fit.splits.query("role != 'surrogate'")
    assert splits["node"].nunique() > 2
    for node, listed in splits.groupby("node"):
        best = []
        for name in PREDICTORS:
            known = rows_under(ends, node) & data[name].notna().to_numpy()
            x = pd.factorize(data[name][known], sort=True)[0]
            best.append(oracle.best_gain(x, name == "factor", statistics[known], impurity, 7))
        assert listed["improve"].tolist() == pytest.approx(sorted(best)[::-1][: len(listed)])


def test_it_is_cross_validated_pruned_and_printed():
    fit = grow(simulate(1, 300), "many", method=Ordinal(), xval=3).prune(leaves=3)
    assert fit.cptable["xerror"].iloc[-1] < fit.cptable["xerror"].iloc[0]
    assert str(fit).count("*") == 1 + 3
    assert fit.method == "ordinal"
