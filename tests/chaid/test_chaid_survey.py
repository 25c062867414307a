"""Survey weights: design-based tests, and n beside the weight."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from chaid.chaid_samples import PREDICTORS, SMALL, survey
from scipy import stats

import rpartpy as rp

RECORDED = json.loads((Path(__file__).parents[1] / "merge" / "survey_tests.json").read_text())
UNMERGED = {"alpha_merge": 1, "min_parent": 2, "min_child": 1, "max_depth": 1}


def whole_table(formula, data, **options):
    return rp.chaid(formula, data, survey_weights="w", **UNMERGED, **options).candidates(0).iloc[0]


@pytest.mark.parametrize("case", RECORDED)
def test_rao_scott_equals_svychisq(case):
    found = whole_table("factor(y) ~ factor(x)", pd.DataFrame({key: case[key] for key in "xyw"}))
    figures = found[["statistic", "df", "residual_df", "raw_p_value"]].tolist()
    assert figures == pytest.approx([case["f"], *case["df"], case["p"]], rel=1e-9)


@pytest.mark.parametrize("test", ["f", "ordinal"])
@pytest.mark.parametrize("case", RECORDED[:6])
def test_means_get_walds_test(case, test):
    data = pd.DataFrame({key: case[key] for key in "xyw"})
    gaps = data["y"] - np.average(data["y"], weights=data["w"])
    weight, gap, squares = (
        values.groupby(data["x"]).sum()
        for values in (data["w"], data["w"] * gaps, (data["w"] * gaps) ** 2)
    )
    means, precisions, df = gap / weight, weight**2 / squares, len(weight) - 1
    f = (precisions * (means - np.average(means, weights=precisions)) ** 2).sum() / df
    scores = {"scores": np.unique(data["y"]).tolist()} if test == "ordinal" else {}
    found = whole_table("y ~ factor(x)", data, test=test, **scores)
    expected = [f, stats.f.sf(f, df, len(data) - df - 1)]
    assert [found["statistic"], found["raw_p_value"]] == pytest.approx(expected)


def test_a_perfect_association_is_significant_and_finite():
    data = pd.DataFrame({"x": list("ab") * 30, "y": list("uv") * 30, "w": 2.5})
    assert -np.inf < whole_table("y ~ x", data)["log_p"] < -20


@pytest.mark.parametrize("test", ["pearson", "likelihood", "ordinal", "f"])
@pytest.mark.parametrize("depends_on", ["x", "y"])
def test_noise_splits_about_one_time_in_twenty(test, depends_on):
    random, rows, runs = np.random.default_rng(0), 1000, 1200
    rare = np.arange(rows) < 100
    if depends_on == "y":
        frame = pd.DataFrame(random.random((rows, runs)) < 0.4).add_prefix("x")
        frame = frame.assign(y=rare * 1.0, w=np.where(rare, 1, 20))
        found = rp.chaid("y ~ .", frame, survey_weights="w", test=test, max_depth=1).candidates(0)
        p_values = found["p_value"]
    else:
        frame = pd.DataFrame({"x": rare, "w": np.where(rare, 3, 1)})
        samples = (frame.assign(y=(random.random(rows) < 0.4) * 1.0) for _ in range(300))
        p_values = np.array([whole_table("y ~ x", d, test=test)["p_value"] for d in samples])
    assert 0.02 < np.mean(p_values < 0.05) < 0.085


def test_survey_weights_give_the_shares_and_the_risk():
    data = survey(0)
    fit = rp.chaid("answer ~ member", data, survey_weights="weight")
    table = data.pivot_table("weight", "member", "answer", "sum")
    assert fit.nodes["n"].tolist() == [600, *data["member"].value_counts().sort_index()]
    assert fit.nodes["weight"].iloc[1:].tolist() == pytest.approx(table.sum(axis=1).tolist())
    shares = fit.predict(pd.DataFrame({"member": [False, True]}))
    np.testing.assert_allclose(shares, table.div(table.sum(axis=1), axis=0))
    wrong, w = fit.predict(type="class") != data["answer"], data["weight"] / data["weight"].sum()
    assert fit.risk == pytest.approx((w @ wrong, np.linalg.norm(w * (wrong - w @ wrong))))


@pytest.mark.parametrize("response", ["answer", "spend"])
def test_the_scale_of_the_weights_changes_only_the_weight(response):
    one, other = (
        rp.chaid(f"{response} ~ {PREDICTORS}", survey(1), survey_weights=w, **SMALL)
        for w in (survey(1)["weight"], survey(1)["weight"] / 1234.5)
    )
    pd.testing.assert_frame_equal(*(f.nodes.filter(regex="^(?!weight)") for f in (one, other)))
    assert one.risk == pytest.approx(other.risk)
