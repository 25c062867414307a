"""The sample design together with subsets, fold labels and rows of weight 0."""

import numpy as np
import pandas as pd
import pytest

import rpartpy as rp

RANDOM = np.random.default_rng(0)
HOSPITAL = np.repeat(np.arange(20), 40)
# The response is noise by hospital, so the accuracy in new hospitals is 0.5.
VISITS = pd.DataFrame(
    {
        "hospital": HOSPITAL,
        "patient": np.arange(800) // 4,
        "region": HOSPITAL // 2,
        "x": RANDOM.normal(size=20)[HOSPITAL],
        "y": RANDOM.permutation(list("ab") * 10)[HOSPITAL],
        "noise": RANDOM.normal(size=800),
    }
)


def test_a_subset_with_one_cluster_in_each_stratum_is_still_resampled():
    design = {"clusters": "hospital", "strata": "region", "subset": HOSPITAL % 2 == 0}
    fit = rp.rpart("noise ~ x", VISITS, cp=0, seed=1, **design)
    assert fit.stability(20, seed=1).rows["change"].min() > 0


@pytest.mark.parametrize("grow", [rp.rpart, rp.chaid])
def test_fold_labels_that_hold_whole_clusters_stay_whole(grow):
    fit = grow("y ~ x", VISITS, xval="hospital", clusters="patient")
    assert fit.validate(seed=1).metrics.at["accuracy", "estimate"] < 0.75
    assert "whole groups of xval" in " ".join(str(fit.stability(2, seed=1)).split())


def test_fold_labels_are_resampled_within_strata():
    fits = [
        rp.rpart("y ~ x", VISITS, strata="region", seed=1, **{name: "hospital"})
        for name in ("xval", "clusters")
    ]
    actual, expected = (fit.stability(10, seed=1) for fit in fits)
    pd.testing.assert_frame_equal(actual.rows, expected.rows)
    assert "within strata" in " ".join(str(actual).split())


@pytest.mark.parametrize("kind", ["freq_weights", "survey_weights"])
def test_a_test_row_of_weight_zero_is_removed(kind):
    data = pd.DataFrame({"t": np.arange(1.0, 13), "e": 1, "x": [0, 1] * 6, "n": [5] * 11 + [0]})
    fit = rp.rpart("Surv(t, e) ~ x", data, xval=0, **{kind: "n"})
    pd.testing.assert_frame_equal(fit.evaluate(data).nodes, fit.evaluate(data[:11]).nodes)


@pytest.mark.parametrize("grow", [rp.rpart, rp.chaid])
def test_a_class_of_frequency_zero_is_not_in_the_test_set(grow):
    counts = [200, 50, 0, 60, 180, 0]
    table = pd.DataFrame({"x": list("aaabbb"), "y": ["no", "yes", "maybe"] * 2, "n": counts})
    fit = grow("y ~ x", table, freq_weights="n", xval=0)
    pd.testing.assert_frame_equal(fit.evaluate(table).confusion, fit.confusion())


@pytest.mark.parametrize(
    "options", [{"clusters": VISITS["hospital"].astype(str)}, {"xval": HOSPITAL}]
)
def test_the_dot_leaves_out_a_column_of_labels_in_any_form(options):
    fit = rp.rpart("y ~ .", VISITS[["y", "x", "hospital"]], seed=1, **options)
    assert list(fit.design_matrix) == ["x"]


def test_too_many_fold_labels_for_chaid_name_clusters_as_the_remedy():
    with pytest.raises(ValueError, match="pass them as clusters="):
        rp.chaid("y ~ x", VISITS, xval="patient")
    assert rp.chaid("y ~ x", VISITS, clusters="patient", xval=10).cv_risk.std_error > 0
