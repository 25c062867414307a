"""Factors with many levels: the pruned search of subsets, and splits that hold runs of levels."""

import cart.cart_oracle as oracle
import numpy as np
import pandas as pd
import pytest

import rpartpy as rp


def frame(levels, rows, ordered=False):
    random = np.random.default_rng(levels)
    names = [f"L{k:04}" for k in range(levels)]
    factor = pd.Categorical.from_codes(random.integers(levels, size=rows), names, ordered)
    classes = pd.Categorical(random.integers(6, size=rows))
    return pd.DataFrame({"f": factor, "y": random.normal(size=rows), "c": classes})


@pytest.mark.parametrize("split", ["gini", "information", "misclassification"])
@pytest.mark.parametrize(("levels", "rows"), [(8, 40), (13, 60), (17, 3_000)])
def test_pruning_the_subsets_loses_none_that_could_win(levels, rows, split):
    data = frame(levels, rows)
    fit = rp.rpart("c ~ f", data, parms={"split": split}, maxdepth=1, cp=-1, xval=0)
    criterion = oracle.class_criterion(data["c"], np.ones(rows), split)
    wanted = oracle.best_gain(data["f"].cat.codes, True, *criterion, 7)
    assert fit.splits["improve"].iloc[0] == pytest.approx(wanted)


@pytest.mark.parametrize("ordered", [False, True])
def test_a_split_holds_only_runs_of_the_levels_present(ordered, tmp_path):
    data = frame(3_000, 12_000, ordered)
    fit = rp.rpart("y ~ factor(f)" if not ordered else "y ~ ordered(f)", data, cp=0, xval=0)
    splits = fit._model.tree.splits
    assert len(splits.branches) < len(splits.variable) * 3_000 / 20
    assert set(fit.splits["index"].str.len()) == {data["f"].nunique()}
    fit.save(tmp_path / "fit.json")
    for own in (fit, rp.load(tmp_path / "fit.json")):
        pd.testing.assert_series_equal(own.predict(data), fit.predict())
        pd.testing.assert_series_equal(own.prune(1e-3).predict(data), fit.prune(1e-3).predict())
