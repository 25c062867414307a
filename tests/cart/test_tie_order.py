"""Where candidates tie, R's rounding decides, and that follows its order among equal values."""

import numpy as np
import pandas as pd
import pytest
from cart.cart_samples import grow, simulate
from cart.recordings import comparable, recorded
from hypothesis import given
from hypothesis import strategies as st

import rpartpy as rp
from rpartpy._cart import prepare

TIES = recorded("ties")


def assert_as_recorded(fit, case):
    assert fit.frame.index.tolist() == case["number"]
    assert fit.splits.index.tolist() == case["splits"]
    np.testing.assert_allclose(fit.cptable, case["cptable"], rtol=1e-9)


@pytest.mark.parametrize("case", TIES["orders"], ids=lambda case: len(case["x"]))
def test_equal_values_are_taken_in_rs_order(case):
    data = pd.DataFrame({"x": np.array(case["x"], float), "z": 1, "y": range(len(case["x"]))})
    (order, _) = rp.rpart("y ~ x + z", data, xval=0)._problem.data.order
    assert order[: data["x"].count()].tolist() == case["order"]


def test_samples_of_mtcars():
    cars = rp.datasets.load("mtcars")
    for case in TIES["mtcars"]:
        assert_as_recorded(rp.rpart("mpg ~ .", cars.iloc[case["rows"]], minsplit=8, xval=0), case)


@pytest.mark.parametrize("case", TIES["simulated"])
def test_predictors_that_part_the_rows_alike(case):
    data = pd.DataFrame(case["data"])
    assert_as_recorded(rp.rpart("y ~ .", data, weights="w", seed=1, **case["options"]), case)


def test_the_vignettes_regression_example():
    cars = rp.datasets.load("car90").drop(columns=["Rim", "Tires", "Model2"])
    fit = rp.rpart("Price/1000 ~ .", cars, seed=1)
    assert "Disp< 156" in str(fit)
    assert comparable(str(fit)) == comparable(TIES["car90"]["print"])
    assert comparable(str(fit.summary())) == comparable(TIES["car90"]["summary"])


@pytest.mark.parametrize("seed", range(6))
def test_a_fold_settles_a_tie_that_only_a_held_out_row_can_show(seed, monkeypatch):
    """The second predictor is the first, but for rows of one fold."""
    random, folds = np.random.default_rng(seed), np.arange(2_000) % 2
    x = random.normal(size=2_000)
    data = pd.DataFrame({"x": x, "twin": np.where(folds, -x, x[::-1]), "number": np.sin(3 * x)})
    fit = grow(data, "anova", ["x", "twin"], xval=folds, cp=0.001)
    monkeypatch.setattr(prepare, "_FEWEST_COUNTED", len(data))
    scanned = grow(data, "anova", ["x", "twin"], xval=folds, cp=0.001)
    pd.testing.assert_frame_equal(fit.cptable, scanned.cptable, rtol=1e-9)


@given(
    seed=st.integers(0, 10**6),
    rows=st.sampled_from([200, 1_500, 25_000]),
    response=st.sampled_from(["two", "many", "anova", "poisson", "exp"]),
    weights=st.sampled_from([None, "counts", "fractions", "some_zero"]),
    missing=st.sampled_from([0, 0.15]),
    outliers=st.booleans(),
    usesurrogate=st.sampled_from([1, 2]),
    surrogatestyle=st.sampled_from([0, 1]),
)
def test_tables_give_what_a_scan_of_every_row_gives(
    seed, rows, response, missing, outliers, **options
):
    data = simulate(seed, rows, missing, outliers, levels=9).eval("echo = 3 * few")
    options |= {"xval": 2, "cp": 0.001, "minsplit": max(6, rows // 100)}
    fit = grow(data, response, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prepare, "_FEWEST_COUNTED", rows)
        scanned = grow(data, response, **options)
    for table in ("frame", "splits", "cptable"):
        pd.testing.assert_frame_equal(getattr(fit, table), getattr(scanned, table), rtol=1e-7)
