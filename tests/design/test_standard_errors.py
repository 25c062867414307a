"""Standard errors and intervals under each design, against R and by brute force."""

import numpy as np
import pandas as pd
import pytest
from cart.written_methods import Anova
from design.design_samples import DESIGNS, FORMULAS, simulate_population, simulate_sample
from design.variance_oracle import (
    ARGUMENTS,
    DATA,
    RECORDED,
    compute_covariance,
    compute_mean_std_error,
)
from scipy import stats

import rpartpy as rp
from rpartpy._evaluate.survival import curves

ALL_ARGUMENTS = ARGUMENTS | {
    "survey": {"survey_weights": "w"},
    "case": {"weights": "w"},
    "unweighted clusters": {"clusters": "cluster"},
}
RESPONSES = {"anova": "number", "class": "y", "poisson": "cbind(time, event)"}


def compute_losses(method, predictions):
    if method == "class":
        return predictions.astype(str) != DATA["y"]
    if method == "anova":
        return (predictions - DATA["number"]) ** 2
    expected = predictions * DATA["time"]
    return 2 * (expected - DATA["event"] - DATA["event"] * np.log(expected))


@pytest.mark.parametrize("design", ALL_ARGUMENTS)
@pytest.mark.parametrize("method", RESPONSES)
def test_each_subtrees_standard_errors_are_those_of_its_rows_losses(design, method, tmp_path):
    arguments, kind = ALL_ARGUMENTS[design], "class" if method == "class" else "vector"
    formula = f"{RESPONSES[method]} ~ x + program + sparse + I(cluster * 7 %% 24)"
    formula = formula.replace("sparse", "time") if method == "class" else formula
    fit = rp.rpart(formula, DATA, cp=0.002, seed=1, **arguments)
    fit.save(tmp_path / "fit.json")
    held_out, table = fit.xpred(), fit.cptable
    assert len(table) > 3
    for column, cp in list(zip(held_out, table["CP"], strict=True))[1:]:
        pruned = fit.prune(cp)
        losses = compute_losses(method, held_out[column])
        expected = compute_mean_std_error(losses, DATA, arguments)
        assert pruned.cv_risk.std_error == pytest.approx(expected)
        if design != "case":
            xerror, xstd = pruned.cptable[["xerror", "xstd"]].iloc[-1]
            assert xstd / xerror == pytest.approx(expected / pruned.cv_risk.estimate)
        losses = compute_losses(method, pruned.predict(type=kind))
        assert pruned.risk.std_error == pytest.approx(
            compute_mean_std_error(losses, DATA, arguments)
        )
        loaded = rp.load(tmp_path / "fit.json").prune(cp)
        assert (loaded.risk, loaded.cv_risk) == (pruned.risk, pruned.cv_risk)
    edited = fit.split(1, "program").prune(leaves=4)
    losses = compute_losses(method, edited.predict(type=kind))
    assert edited.risk.std_error == pytest.approx(compute_mean_std_error(losses, DATA, arguments))
    assert np.isnan(rp.load(tmp_path / "fit.json").snip(1).risk.std_error)


def test_rows_that_stop_at_an_inner_node_count_in_the_standard_error():
    data = DATA.assign(time=DATA["time"].mask(DATA.index % 3 == 0))
    fit = rp.rpart("number ~ time + x", data, usesurrogate=0, cp=0.005, seed=1, **ARGUMENTS["both"])
    losses = compute_losses("anova", fit.xpred().iloc[:, -1])
    assert fit.cv_risk.std_error == pytest.approx(
        compute_mean_std_error(losses, data, ARGUMENTS["both"])
    )


def test_a_user_method_gets_the_same_standard_errors():
    built_in, written = (
        rp.rpart("number ~ x + time", DATA, method, seed=1, xval=3, **ARGUMENTS["both"])
        for method in ("anova", Anova())
    )
    pd.testing.assert_frame_equal(written.cptable, built_in.cptable)
    assert written.risk == pytest.approx(built_in.risk)


@pytest.mark.parametrize("design", ARGUMENTS)
def test_chaids_risk_allows_for_the_design(design):
    folds = DATA["cluster"] % 3
    options = {"min_parent": 20, "min_child": 10, "alpha_split": 0.5, **ARGUMENTS[design]}
    fit = rp.chaid("number ~ x", DATA, xval=folds.to_numpy(), **options)
    losses = compute_losses("anova", fit.predict())
    assert fit.risk.std_error == pytest.approx(
        compute_mean_std_error(losses, DATA, ARGUMENTS[design])
    )
    root = rp.chaid("number ~ x", DATA, xval=folds.to_numpy(), max_depth=0, **options)
    means = [np.average(DATA["number"], weights=DATA["w"] * (folds != k)) for k in range(3)]
    losses = compute_losses("anova", np.array(means)[folds])
    assert root.cv_risk.std_error == pytest.approx(
        compute_mean_std_error(losses, DATA, ARGUMENTS[design])
    )


@pytest.mark.parametrize("design", ARGUMENTS)
def test_intervals_equal_svyciprop_and_svymean(design):
    root = rp.rpart(
        "y ~ x",
        DATA[DATA["y"] == "low"].astype({"y": pd.CategoricalDtype(["low", "mid", "top"])}),
        xval=0,
    )
    accuracy = root.evaluate(DATA, **ARGUMENTS[design]).metrics.loc["accuracy"]
    estimate, lower, upper = RECORDED[design]["proportion"]
    assert accuracy.tolist() == pytest.approx([estimate, lower, upper])
    nodes = rp.chaid("number ~ x", DATA, **ARGUMENTS[design]).evaluate(DATA).nodes
    assert nodes.loc[0, ["estimate", "lower", "upper"]].tolist() == pytest.approx(
        RECORDED[design]["mean"]
    )


@pytest.mark.parametrize("design", ARGUMENTS)
def test_survival_bands_come_from_the_rows_influence(design):
    data = DATA[::3].reset_index(drop=True)

    def compute_curve(weights, **arguments):
        fit = rp.rpart(
            "Surv(time, event) ~ x", data, cp=9, xval=0, **arguments | {"survey_weights": weights}
        )
        rows = fit._observed(fit._training.design)
        return next(curves(fit._model.tree, fit._training.ends, rows, [0]))

    curve, step = compute_curve("w", **ARGUMENTS[design]), 1e-6
    early = slice(0, 40)
    perturbed = [compute_curve(data["w"] * (1 + step * (data.index == row))) for row in data.index]
    influence = [
        np.log(other.survival[early] / curve.survival[early]) / step for other in perturbed
    ]
    covariance, df = compute_covariance(influence, data, ARGUMENTS[design])
    expected = curve.survival[early] * np.exp(
        stats.t.ppf(0.025, df) * np.sqrt(covariance.diagonal())
    )
    np.testing.assert_allclose(curve.band(0.95)[0][early], expected, rtol=1e-4)


@pytest.mark.parametrize(
    "name", ["case weights of 100 to 900", "40 clusters of 25", "15 strata of 2 clusters"]
)
@pytest.mark.parametrize("formula", FORMULAS.values())
def test_intervals_on_a_test_set_cover_the_truth(name, formula):
    design = DESIGNS[name]
    fit = rp.rpart(formula, simulate_sample(design, 1), xval=0, **design.arguments).prune(leaves=4)
    truth = fit.evaluate(simulate_population(design, 200_000)).metrics["estimate"]
    tables = [fit.evaluate(simulate_sample(design, seed)).metrics for seed in range(2, 152)]
    is_missed = [(truth < table["lower"]) | (truth > table["upper"]) for table in tables]
    assert pd.DataFrame(is_missed).mean().max() < 0.11


def test_the_rmse_interval_allows_for_a_long_tail():
    random = np.random.default_rng(0)
    fit = rp.rpart("y ~ x", pd.DataFrame({"x": [0, 1], "y": np.exp(0.5)}), xval=0)
    true_rmse, covered_count = np.sqrt(np.e * (np.e - 1)), 0
    for _ in range(300):
        test = pd.DataFrame({"x": 0, "y": random.lognormal(size=300)})
        _, lower, upper = fit.evaluate(test).metrics.loc["rmse"]
        covered_count += lower <= true_rmse <= upper
    assert covered_count > 0.87 * 300


@pytest.mark.parametrize("response", [*RESPONSES.values(), "Surv(time, event)"])
def test_no_result_of_rpart_depends_on_the_scale_of_survey_weights(response):
    formula = f"{response} ~ x + program + I(cluster %% 7) + I(-(cluster %% 7))"
    fit, scaled = (
        rp.rpart(formula, data, survey_weights="w", cp=0, minsplit=5, seed=1)
        for data in (DATA, DATA.assign(w=DATA["w"] / 12_345.6))
    )
    assert str(fit.summary()) == str(scaled.summary())
    pd.testing.assert_frame_equal(fit.cptable, scaled.cptable)
    assert fit.nodes["weight"][1] == pytest.approx(DATA["w"].sum())
    pd.testing.assert_frame_equal(*(f.validate(3, 1, seed=1).metrics for f in (fit, scaled)))
    assert str(fit.split(1, "program")) == str(scaled.split(1, "program"))


def test_plain_weights_keep_rs_xstd_unless_fractions_are_far_from_1():
    titanic = rp.datasets.load("ptitanic")

    def fit_with(weight):
        return rp.rpart("survived ~ .", titanic, weights=np.full(len(titanic), weight), seed=1)

    expected = fit_with(1)
    for weight in (1 / len(titanic), 4.5):
        pd.testing.assert_frame_equal(fit_with(weight).cptable, expected.cptable, atol=0.02)
        assert fit_with(weight).cptable["xstd"][1] == pytest.approx(expected.cptable["xstd"][1])
    assert fit_with(1.5).cptable["xstd"][1] == pytest.approx(expected.cptable["xstd"][1] / 1.5**0.5)
    with pytest.warns(rp.TreeWarning, match="freq_weights.*survey_weights"):
        hundred = fit_with(100)
    np.testing.assert_allclose(hundred.cptable["xstd"], expected.cptable["xstd"] / 10)
    assert hundred.cv_risk == pytest.approx(expected.cv_risk)
