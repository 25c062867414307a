"""Forcing, snipping and growing an rpart tree."""

import numpy as np
import pandas as pd
import pytest
from cart.cart_samples import PREDICTORS, RESPONSES, grow, rows_under, simulate
from cart.written_methods import Anova
from hypothesis import given, settings
from hypothesis import strategies as st

import rpartpy as rp

CASES = {
    "seed": st.integers(0, 1000),
    "rows": st.sampled_from([200, 1500]),
    "response": st.sampled_from(list(RESPONSES)),
    "weights": st.sampled_from([None, "counts", "fractions", "some_zero"]),
    "missing": st.sampled_from([0, 0.15]),
    "pruned": st.booleans(),
}


def fit_and_node(seed, rows, response, weights, missing, pruned):
    data = simulate(seed, rows, missing)
    fit = grow(data, response, weights=weights, xval=0, cp=0.005, minsplit=rows // 15)
    fit = fit.prune(leaves=6) if pruned else fit
    inner = fit.frame.index[fit.frame["var"] != "<leaf>"]
    return data, fit, inner[seed % len(inner)] if len(inner) else None


def assert_same_tree(one, other):
    frames = (fit.frame.drop(columns="complexity") for fit in (one, other))
    pd.testing.assert_frame_equal(*frames)
    splits = (fit.splits.query("role == 'primary'") for fit in (one, other))
    pd.testing.assert_frame_equal(*splits)
    pd.testing.assert_series_equal(one.predict(type="node"), other.predict(type="node"))
    np.testing.assert_allclose(one.risk, other.risk)


@settings(max_examples=30)
@given(**CASES)
def test_forcing_the_chosen_split_changes_nothing(**case):
    _, fit, node = fit_and_node(**case)
    if node is not None:
        forced = fit.split(node, fit.frame["var"][node])
        assert_same_tree(forced, fit)
        pd.testing.assert_series_equal(forced.variable_importance, fit.variable_importance)


@settings(max_examples=30)
@given(**CASES)
def test_snipping_and_growing_again_gives_the_same_tree(**case):
    _, fit, node = fit_and_node(**case)
    if node is not None:
        assert_same_tree(fit.snip(node).grow(node), fit)


@pytest.mark.parametrize("response", ["two", "many", "anova"])
@pytest.mark.parametrize("weights", [None, "counts"])
def test_a_forced_child_is_a_fit_to_its_rows(response, weights):
    data = simulate(5, 3000, 0.1)
    fit = grow(data, response, weights=weights, xval=0, cp=0.004, minsplit=60)
    forced = fit.split(1, "skewed", at=1)
    for child in (2, 3):
        cp = 0.004 * fit.frame["dev"][1] / forced.frame["dev"][child]
        rows = rows_under(forced.predict(type="node"), child)
        alone = grow(data[rows], response, weights=weights, xval=0, cp=cp, minsplit=60).frame
        branch = forced.frame[rows_under(forced.frame.index, child)]
        assert len(branch) > 1
        assert branch[["var", "n"]].to_numpy().tolist() == alone[["var", "n"]].to_numpy().tolist()


def test_a_forced_split_has_the_improvement_and_surrogates_of_its_indicator():
    data = simulate(2, 800, 0.1)
    data["side"] = (data["smooth"] >= 0.7).astype(float).mask(data["smooth"].isna())
    forced = grow(data, "two", ["smooth", "echo", "few"]).split(1, "smooth", at=0.7, grow=False)
    alone = grow(data, "two", ["side", "echo", "few"], cost={"side": 1e-3}, maxdepth=1, cp=-1)
    assert forced.splits["improve"].iloc[0] == pytest.approx(alone.splits["improve"].iloc[0] / 1e3)
    surrogates = [fit.splits.query("role == 'surrogate'") for fit in (forced, alone)]
    assert len(surrogates[0])
    pd.testing.assert_frame_equal(*surrogates)
    assert forced.frame["n"].tolist() == alone.frame["n"].tolist()


def test_a_forced_split_overrides_the_limits_and_outlasts_pruning():
    data = simulate(1, 600)
    fit = grow(data, "anova", maxdepth=2, cp=0)
    values = data["skewed"][fit.predict(type="node") == 4].sort_values()
    forced = fit.split(4, "skewed", at=values.iloc[1])
    assert sorted(forced.frame["n"][[8, 9]]) == [1, len(values) - 1]
    for pruned in (forced.prune(np.inf), forced.prune(1), forced.prune(leaves=4)):
        assert pruned.frame.index.tolist() == [1, 2, 4, 8, 9, 5, 3]
    for row in forced.cptable.itertuples():
        leaves = forced.prune(row.CP).frame.query("var == '<leaf>'")
        assert len(leaves) == row.nsplit + 1
        assert leaves["dev"].sum() / fit.frame["dev"][1] == pytest.approx(row[3])
    assert "xerror" not in forced.cptable
    assert forced.cv_risk is None
    assert forced.snip(2).prune(1).frame.index.tolist() == [1]


def test_an_edit_keeps_the_cp_of_a_pruning_and_one_that_adds_nothing_is_none():
    pruned = grow(simulate(1, 600), "anova", cp=0.001).prune(0.02)
    assert pruned.split(3, "skewed", at=1).cptable["CP"].iloc[-1] == 0.02
    for leaf in pruned.frame.query("var == '<leaf>'").index:
        assert pruned.grow(leaf).cv_risk == pruned.cv_risk


@settings(max_examples=20)
@given(seed=st.integers(0, 1000))
def test_no_two_rows_of_the_cp_table_differ_only_by_rounding(seed):
    fit = grow(simulate(seed, 600, 0.1), "two", weights="counts", xval=0, cp=0.002)
    steps = fit.split(1, "factor").cptable["CP"].to_numpy()[:-1]
    assert (steps[1:] < steps[:-1] * (1 - 1e-11)).all()


def test_a_written_method_is_edited_as_the_built_in_one_is():
    data = simulate(6, 200, 0.1)
    written, built_in = (
        grow(data, "anova", method=method, xval=0).split(1, "few", at=0).split(2, "factor").frame
        for method in (Anova(), "anova")
    )
    pd.testing.assert_frame_equal(written, built_in)


def test_a_pure_leaf_can_be_split():
    iris = rp.datasets.load("iris")
    forced = rp.rpart("Species ~ .", iris).split(2, "Sepal.Length", at=5)
    assert sorted(forced.frame["n"][[4, 5]]) == [20, 30]


@pytest.mark.parametrize("response", ["two", "anova"])
def test_candidates_are_each_predictors_own_stump(response):
    data = simulate(3, 500, 0.1)
    fit = grow(data, response, maxdepth=1, cp=-1)
    found, rows = fit.candidates(2), data[fit.predict(type="node") == 2]
    assert sorted(found.index) == sorted(PREDICTORS)
    assert found["improve"].dropna().is_monotonic_decreasing
    alone = grow(rows, response, maxdepth=1, cp=-1, maxcompete=9, maxsurrogate=0).splits
    assert found["left"].dropna().to_dict() == alone["left"].to_dict()
    np.testing.assert_allclose(found["improve"].dropna(), alone["improve"])
