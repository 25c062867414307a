"""Folds and bootstrap samples follow the declared design, and the text says which it was."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from design.design_samples import DESIGNS, FORMULAS, simulate_sample
from design.variance_oracle import ARGUMENTS, DATA
from export.saved_fits import assert_alike

import rpartpy as rp
from rpartpy._data.resamples import draw_bootstrap
from rpartpy._data.sampling_units import SamplingUnits

EACH_ALGORITHM = pytest.mark.parametrize("algorithm", [rp.rpart, rp.chaid])


def simulate_patients(patient_count):
    """Return 10 nearly equal visits of each patient, whose response is noise."""
    random = np.random.default_rng(1)
    patients = pd.DataFrame(random.normal(size=(patient_count, 3)), columns=list("abc"))
    patients["y"] = random.choice(["no", "yes"], patient_count)
    data = patients.loc[patients.index.repeat(10)].reset_index(names="patient")
    data[list("abc")] += random.normal(0, 0.02, (len(data), 3))
    return data


@pytest.mark.parametrize(
    ("argument", "phrase"), [("clusters", "whole clusters"), ("xval", "whole groups of xval")]
)
def test_resampling_keeps_a_patients_visits_together(argument, phrase):
    fit = rp.rpart("y ~ .", simulate_patients(80), seed=1, **{argument: "patient"})
    assert list(fit.design_matrix) == list("abc")
    validation, stability = fit.validate(seed=1), fit.prune("min").stability(30, seed=1)
    assert max(1 - fit.cv_risk.estimate, validation.metrics["estimate"]["accuracy"]) < 0.65
    assert f"10 folds of {phrase}, drawn 5 times" in " ".join(str(validation).split())
    assert f"30 bootstrap samples of {phrase}" in " ".join(str(stability).split())
    leaves = fit.stability(50, seed=1).leaves
    assert leaves["shrunken"].std() < 0.4 * leaves["training"].std()


@EACH_ALGORITHM
def test_few_clusters_are_one_fold_each_and_widen_the_interval(algorithm):
    data = simulate_sample(DESIGNS["3 clusters of 300"], 1)
    fit = algorithm(FORMULAS["class"], data, clusters="cluster", xval=10, seed=1)
    validation = fit.validate(seed=1)
    assert "3 folds, one for each of the clusters" in " ".join(str(validation).split())
    pd.testing.assert_frame_equal(validation.metrics, fit.validate("cluster").metrics)
    _, lower, upper = (
        algorithm(FORMULAS["class"], data, xval=0).validate("cluster").metrics.loc["accuracy"]
    )
    assert upper - lower > 0.2


def test_pruning_by_xerror_is_repeated_on_a_single_cluster():
    data = simulate_sample(DESIGNS["3 clusters of 300"], 1).query("cluster < 2")
    fit = rp.rpart(FORMULAS["number"], data, clusters="cluster", seed=1).prune("1se")
    assert fit.validate(seed=1).metrics["estimate"]["r2"] > 0
    assert fit.stability(10, seed=1).variables["root"]["a"] > 0.5


def test_the_bootstrap_has_the_whole_sampling_variance_in_small_strata():
    strata = np.repeat([0, 1, 2], [2, 3, 6])
    units = SamplingUnits(np.arange(11), strata, np.bincount(strata) * 1.0, True)
    random, values = np.random.default_rng(0), np.random.default_rng(1).normal(size=11)
    counts = np.array([draw_bootstrap(units, None, 11, random)[0].counts for _ in range(8_000)])
    assert (counts @ np.eye(3)[strata] == [2, 3, 6]).all()
    np.testing.assert_allclose(counts.mean(axis=0), 1, atol=0.05)
    np.testing.assert_allclose(counts.var(axis=0), 1, atol=0.05)
    assert (counts @ values).var() == pytest.approx(
        units.compute_variance(values, values**2), rel=0.05
    )


@pytest.mark.parametrize("response", ["y", "number"])
@pytest.mark.parametrize(
    "name", ["independent rows", "frequencies", "survey weights", "15 strata of 2 clusters"]
)
def test_refits_do_not_take_copies_for_new_evidence(name, response):
    design, rates = DESIGNS[name], []
    for seed in range(25):
        fit = rp.chaid(
            f"{response} ~ noise_binary", simulate_sample(design, seed), **design.arguments
        )
        rates.append(fit.stability(16, seed=seed).variables["root"].sum())
    assert np.mean(rates) < 0.1  # taken as new rows, the copies give 0.17


def test_a_splits_recurrence_stands_beside_its_variables_use():
    stability = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1).stability(40, seed=1)
    splits = stability.splits
    assert splits["used"].tolist() == stability.variables["used"][splits["variable"]].tolist()
    assert "given the rows of that node" in " ".join(str(stability).split())


@EACH_ALGORITHM
def test_the_design_is_saved_reported_and_read_from_a_test_set(algorithm, tmp_path):
    data = DATA[["y", "x", "number", "w", "cluster", "stratum"]]
    fit = algorithm("y ~ .", data, xval=5, seed=1, **ARGUMENTS["both"])
    assert fit.sample_design == rp.SampleDesign("survey", "w", "cluster", 24, "stratum", 5)
    fit.save(tmp_path / "fit.json")
    loaded = rp.load(tmp_path / "fit.json")
    assert_alike(fit, loaded, data)
    expected = fit.evaluate(data).metrics
    pd.testing.assert_frame_equal(loaded.evaluate(data).metrics, expected)
    bare = data.drop(columns=["cluster", "stratum"])
    with pytest.raises(ValueError, match="clusters from 'cluster', which newdata lacks"):
        loaded.evaluate(bare)
    given = loaded.evaluate(bare, clusters=data["cluster"], strata=data["stratum"])
    pd.testing.assert_frame_equal(given.metrics, expected)
    assert "allow for" not in str(loaded.evaluate(bare, clusters=False, strata=False))
    assert loaded.confusion(bare).equals(fit.confusion(data))
    fit.report(
        tmp_path / "r.md", newdata=data, validation=fit.validate(3, 1), stability=fit.stability(3)
    )
    text = (tmp_path / "r.md").read_text()
    assert "24 clusters (cluster) in 5 strata (stratum)" in text
    assert "of whole clusters, within strata" in text
    assert "frequenc" not in text


@EACH_ALGORITHM
@pytest.mark.parametrize(
    "convert",
    [
        lambda data: data.assign(cluster="school " + data["cluster"].map("{:02}".format)),
        lambda data: data.astype({"cluster": "category", "stratum": "Int64"}),
        lambda data: data.assign(cluster=data.groupby("stratum")["cluster"].rank("dense")),
        pl.from_pandas,
    ],
)
def test_labels_of_any_type_and_labels_nested_in_strata_give_one_result(algorithm, convert):
    data = DATA[["number", "x", "w", "cluster", "stratum"]]
    expected, actual = (
        algorithm("number ~ .", d, xval=4, seed=1, **ARGUMENTS["both"])
        for d in (data, convert(data))
    )
    assert (actual.risk, actual.cv_risk) == (expected.risk, expected.cv_risk)


@EACH_ALGORITHM
def test_the_dot_leaves_out_a_column_passed_by_its_values(algorithm):
    data = DATA[["number", "x", "cluster", "stratum"]]
    fit = algorithm(
        "number ~ .", data, clusters=data["cluster"].to_numpy(), strata=data["stratum"].tolist()
    )
    assert list(fit.design_matrix) == ["x"]


@EACH_ALGORITHM
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            {"clusters": "cluster", "strata": DATA["stratum"].mask(DATA["cluster"] == 9, 77)},
            "one cluster in stratum 77",
        ),
        ({"strata": DATA["stratum"].mask(DATA.index == 9, 77)}, "one observation in stratum 77"),
        ({"clusters": DATA["cluster"].mask(DATA.index == 5)}, "no label in rows 5"),
        ({"clusters": DATA["x"].mask(DATA.index == 5, " ")}, "no label in rows 5"),
        ({"clusters": np.ones(len(DATA))}, "at least 2 clusters"),
        ({"freq_weights": "w"}, "whole numbers.*survey_weights"),
        ({"weights": "cluster", "survey_weights": "w"}, "weights or survey_weights, not both"),
    ],
)
def test_a_wrong_design_is_refused(algorithm, arguments, message):
    with pytest.raises(ValueError, match=message):
        algorithm("number ~ x", DATA, **arguments)


@EACH_ALGORITHM
def test_doubtful_labels_get_a_warning(algorithm):
    with pytest.warns(rp.TreeWarning, match="24 of the clusters in more than one fold"):
        algorithm("number ~ x", DATA, clusters="cluster", xval=DATA.index % 3)
    with pytest.warns(rp.TreeWarning, match="differ only in case"):
        algorithm("number ~ time", DATA, clusters=DATA["x"].mask(DATA.index == 5, "A "))
