"""CHAID's tests under clusters and strata, against R's survey package and by brute force."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from design.design_samples import DESIGNS, simulate_rare_class, simulate_sample
from design.variance_oracle import ARGUMENTS, DATA, RECORDED, compute_covariance
from scipy import stats

import rpartpy as rp

UNMERGED = {"alpha_merge": 1, "min_parent": 2, "min_child": 1, "max_depth": 1}
TEST_COLUMNS = ["statistic", "df", "residual_df", "raw_p_value"]


def get_root_test(formula, data=DATA, **options):
    return rp.chaid(formula, data, **UNMERGED, **options).candidates(0).iloc[0]


@pytest.mark.parametrize("design", ARGUMENTS)
@pytest.mark.parametrize("formula", ["y ~ x", "y ~ program", "sparse ~ x"])
def test_rao_scott_equals_svychisq(design, formula):
    test = get_root_test(formula, **ARGUMENTS[design])
    expected = RECORDED[design]["tests"][formula]
    assert test[TEST_COLUMNS].tolist() == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("design", ARGUMENTS)
def test_a_subset_and_a_node_are_domains_of_the_design(design):
    expected = pytest.approx(RECORDED[design]["domain_test"], rel=1e-9)
    test = get_root_test("y ~ x", subset="is_in_domain", **ARGUMENTS[design])
    assert test[TEST_COLUMNS].tolist() == expected
    fit = rp.chaid("y ~ x + is_in_domain", DATA, **UNMERGED | {"max_depth": 2}, **ARGUMENTS[design])
    edited = fit.split(0, "is_in_domain", groups=[[False], [True]])
    assert edited.candidates(2).loc["x", TEST_COLUMNS].tolist() == expected


@pytest.mark.parametrize("design", ARGUMENTS)
@pytest.mark.parametrize("test", ["f", "ordinal"])
def test_means_get_walds_test(design, test):
    scores = {"low": 1, "mid": 2, "top": 4}
    y = DATA["number"] if test == "f" else DATA["y"].map(scores)
    weights = pd.get_dummies(DATA["x"]).mul(DATA["w"], axis=0)
    contributions = weights.mul(y - np.average(y, weights=DATA["w"]), axis=0) / weights.sum()
    covariance, design_df = compute_covariance(contributions, DATA, ARGUMENTS[design])
    contrasts = np.diff(np.eye(4), axis=0)
    gaps = contrasts @ contributions.sum()
    f = gaps @ np.linalg.solve(contrasts @ covariance @ contrasts.T, gaps) / 3
    options = {"test": test, "scores": None if test == "f" else scores}
    actual = get_root_test("number ~ x" if test == "f" else "y ~ x", **options, **ARGUMENTS[design])
    expected = [f, 3, design_df - 3, stats.f.sf(f, 3, design_df - 3)]
    assert actual[TEST_COLUMNS].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("response", ["y", "number"])
@pytest.mark.parametrize("options", [{}, {"algorithm": "kass"}, {"algorithm": "exhaustive"}])
def test_merged_groups_are_tested_as_a_recoded_predictor(response, options):
    data = simulate_sample(DESIGNS["40 clusters of 25"], 1).assign(
        x=lambda d: d["a"].round().clip(-2, 2)
    )
    fit = rp.chaid(
        f"{response} ~ factor(x)", data, clusters="cluster", max_depth=1, min_child=150, **options
    )
    assert len(fit.merge_history(0, "factor(x)")) > 0
    recoded = data.assign(group=fit.predict(type="node").astype("category"))
    expected = get_root_test(f"{response} ~ group", recoded, clusters="cluster")
    assert fit.nodes["statistic"][0] == pytest.approx(expected["statistic"])


@pytest.mark.parametrize("response", ["y", "number"])
@pytest.mark.parametrize("predictor", ["noise_binary", "noise_numeric"])
def test_noise_that_is_constant_within_few_clusters_seldom_splits(response, predictor):
    samples = (simulate_sample(DESIGNS["12 clusters of 80"], seed) for seed in range(200))
    fits = (rp.chaid(f"{response} ~ {predictor}", data, clusters="cluster") for data in samples)
    assert np.mean([len(fit.nodes) > 1 for fit in fits]) <= 0.08


def test_a_leaf_says_when_only_the_score_test_stopped_it(tmp_path):
    rates = np.repeat([0.95, 0.2, 0.3, 0.1, 0.4, 0.25], 100)
    data = pd.DataFrame({"cluster": np.arange(600) // 100, "y": np.arange(600) % 100 < 100 * rates})
    fit = rp.chaid("y ~ I(cluster == 0)", data, clusters="cluster", alpha_split=0.01)
    assert fit.candidates(0)["p_value"].iloc[0] < 0.01 < fit.candidates(0)["score_p_value"].iloc[0]
    fit.save(tmp_path / "fit.json")
    assert "too few rows or clusters" in rp.load(tmp_path / "fit.json").nodes["stop_reason"][0]


@pytest.mark.parametrize("response", ["y", "number"])
def test_strata_on_dask_equal_strata_in_memory(response):
    design = DESIGNS["6 strata"]
    data, formula = simulate_sample(design, 1, scale=4), f"{response} ~ a + b + c"
    data["stratum"] = "region " + data["stratum"].astype(str)
    frame = dd.from_pandas(data.sort_values("stratum", ignore_index=True), npartitions=4)
    expected, actual = (
        rp.chaid(formula, d, xval=3, seed=1, **design.arguments) for d in (data, frame)
    )
    assert len(expected.nodes) > 5
    pd.testing.assert_frame_equal(actual.nodes, expected.nodes)
    assert actual.risk == pytest.approx(expected.risk)
    assert actual.cv_risk == pytest.approx(expected.cv_risk, rel=0.2)
    assert actual.sample_design == expected.sample_design
    with pytest.raises(ValueError, match=r"clusters needs the rows in memory.*compute\(\)"):
        rp.chaid(formula, frame, clusters="cluster")


@pytest.mark.parametrize("seed", range(3))
def test_the_score_test_of_rows_equals_its_definition(seed):
    random = np.random.default_rng(seed)
    x, y, w = random.integers(4, size=200), random.integers(3, size=200), random.lognormal(size=200)
    data = pd.DataFrame({"x": pd.Categorical(x), "y": pd.Categorical(y)})
    test = get_root_test("y ~ x", data, survey_weights=w, bonferroni=False)
    w = w / w.sum()
    group_shares, class_shares = np.bincount(x, w), np.bincount(y, w)
    by_group = (np.eye(4)[x] - group_shares) / np.sqrt(group_shares)
    by_class = (np.eye(3)[y] - class_shares) / np.sqrt(class_shares)
    residuals = np.einsum("i,ig,ik->igk", w, by_group, by_class).reshape(200, -1)
    covariance = residuals.T @ residuals
    df = covariance.trace() ** 2 / np.square(covariance).sum()
    statistic = np.square(residuals.sum(axis=0)).sum() / covariance.trace()
    assert test["score_p_value"] == pytest.approx(stats.f.sf(statistic, df, df * (200 - 4)))


def test_a_rare_class_under_survey_weights_seldom_splits_on_noise():
    fits = (
        rp.chaid("y ~ x", simulate_rare_class(seed), survey_weights="w", max_depth=1)
        for seed in range(200)
    )
    assert np.mean([len(fit.nodes) > 1 for fit in fits]) <= 0.08
