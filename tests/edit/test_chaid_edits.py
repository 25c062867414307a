"""Forcing, snipping and growing a CHAID tree."""

import numpy as np
import pandas as pd
import pytest
from chaid.chaid_samples import PREDICTORS, SMALL, survey
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

import rpartpy as rp


def chaid(data, response="answer", **options):
    return rp.chaid(f"{response} ~ {PREDICTORS}", data, **SMALL | options)


@settings(max_examples=25)
@given(
    seed=st.integers(0, 1000),
    response=st.sampled_from(["answer", "spend"]),
    algorithm=st.sampled_from(["spss", "kass", "exhaustive"]),
    weights=st.sampled_from([{}, {"weights": "count"}, {"survey_weights": "weight"}]),
)
def test_forcing_the_chosen_split_or_growing_a_snip_changes_nothing(
    seed, response, algorithm, weights
):
    fit = chaid(survey(seed), response, algorithm=algorithm, **weights)
    inner = fit.nodes["variable"].dropna()
    node = inner.index[seed % len(inner)]
    for edited in (fit.split(node, inner[node]), fit.snip(node).grow(node)):
        pd.testing.assert_frame_equal(edited.nodes.drop(columns="forced"), fit.nodes)
        pd.testing.assert_series_equal(edited.predict(type="node"), fit.predict(type="node"))
        np.testing.assert_allclose(edited.risk, fit.risk)
        for other in fit.nodes.index[::4]:
            pd.testing.assert_frame_equal(edited.candidates(other), fit.candidates(other))


def test_a_forced_child_is_a_fit_to_its_rows():
    data, bins = survey(1, 3000), {"score": [-1, 0, 1], "size": [2, 4], "joined": ["2021-01-01"]}
    forced = chaid(data, bins=bins).split(0, "member").snip(1)
    alone = chaid(data[data["member"]], bins=bins, max_depth=2).nodes[["condition", "n", "log_p"]]
    assert len(alone) > 4
    pd.testing.assert_frame_equal(
        forced.nodes[alone.columns][3:].reset_index(drop=True), alone[1:].reset_index(drop=True)
    )


def test_given_bands_are_kept_and_have_a_statistic_but_no_p():
    data = survey(2).assign(noise=np.arange(600) % 50)
    fit = rp.chaid("answer ~ score + noise", data, xval=5, seed=1)
    forced = fit.split(0, "noise", at=[0, 20, 40], grow=False)
    table = pd.crosstab(pd.cut(data["noise"], [-1, 0, 20, 40, 99]), data["answer"])
    assert forced.nodes["n"][1:].tolist() == table.sum(axis=1).tolist()
    assert forced.nodes["statistic"][0] == pytest.approx(chi2_contingency(table).statistic)
    assert forced.nodes.loc[0, ["p_value", "multiplier"]].isna().all()
    assert "adjusted p" not in str(forced)
    assert forced.cv_risk is None
    assert forced.risk.estimate == pytest.approx(1 - table.max(axis=1).sum() / 600)


def test_missing_values_go_where_they_are_put_or_else_with_their_like():
    x = np.repeat(["a", "b", None], 100)
    for like, wanted in (("p", [200, 100]), ("q", [100, 200]), ("r", [100, 100, 100])):
        data = pd.DataFrame({"x": x, "y": np.repeat(["p", "q", like], 100)})
        fit = rp.chaid("y ~ x", data)
        assert fit.split(0, "x", groups=["a", "b"], grow=False).nodes["n"][1:].tolist() == wanted
        placed = fit.split(0, "x", groups=[["b"], ["a", None]], grow=False)
        assert placed.nodes["condition"][1:].tolist() == ["x = b", "x = a or missing"]


@pytest.mark.parametrize("response", ["answer", "spend"])
def test_a_loaded_fit_snips_to_the_same_risk(response, tmp_path):
    fit = chaid(survey(3), response, weights="count")
    fit.save(tmp_path / "fit.json")
    own, loaded = fit.snip([1, 2]), rp.load(tmp_path / "fit.json").snip([1, 2])
    assert str(loaded) == str(own)
    wanted = own.risk if response == "answer" else (own.risk.estimate, np.nan)
    np.testing.assert_allclose(loaded.risk, wanted)
