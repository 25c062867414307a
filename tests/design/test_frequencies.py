"""A fit with freq_weights equals the fit to the repeated rows."""

import numpy as np
import pandas as pd
import pytest
from cart.cart_samples import PREDICTORS, RESPONSES, grow, simulate
from cart.written_methods import Anova
from hypothesis import given
from hypothesis import strategies as st

import rpartpy as rp
from rpartpy._cart import folds, frequencies

pytestmark = pytest.mark.filterwarnings("ignore:The class.* fewer rows")


def repeat_rows(data):
    return data.loc[data.index.repeat(data["counts"])]


def format_summary(fit):
    """Return the summary without the call."""
    return str(fit.summary()).partition("  n=")[2]


@pytest.fixture
def never_repeating(monkeypatch):
    """Take the path of large totals, on which frequencies stay weights."""
    monkeypatch.setattr(frequencies, "R_ORDERED_ROWS", 0)
    monkeypatch.setattr(folds, "R_ORDERED_ROWS", 0)


@given(
    st.integers(0, 1000),
    st.sampled_from(["two", "many", "anova", "poisson"]),
    st.sampled_from([0, 0.2]),
)
def test_a_small_table_gives_the_text_and_the_folds_of_its_repeated_rows(seed, response, missing):
    data = simulate(seed, 80, missing).assign(counts=lambda d: d["counts"] * d["some_zero"])
    data.loc[:3, ["two", "many", "number", "events"]] = None
    fit, expected = grow(data, response, freq_weights="counts"), grow(repeat_rows(data), response)
    assert format_summary(fit) == format_summary(expected)
    assert fit.risk == pytest.approx(expected.risk)
    pd.testing.assert_frame_equal(fit.xpred(), expected.xpred().groupby(level=0).head(1))
    assert fit.predict(type="node").equals(expected.predict(type="node").groupby(level=0).head(1))


@pytest.mark.usefixtures("never_repeating")
@pytest.mark.parametrize("row_count", [150, 3_000])
@pytest.mark.parametrize("missing", [0, 0.2])
@pytest.mark.parametrize("response", RESPONSES)
def test_size_limits_and_counts_follow_the_frequencies(response, missing, row_count):
    data = simulate(1, row_count, missing).assign(fold=lambda d: d.index % 3)
    data["counts"] = np.random.default_rng(1).choice(
        [1, 2, 3, 25], row_count, p=[0.5, 0.3, 0.15, 0.05]
    )
    options = {"xval": "fold", "minbucket": row_count // 4, "cp": 0.001, "maxsurrogate": 2}
    fit = grow(data, response, freq_weights="counts", **options)
    expected = grow(repeat_rows(data), response, **options)
    assert len(fit.nodes) >= 5
    pd.testing.assert_frame_equal(fit.frame, expected.frame)
    pd.testing.assert_frame_equal(fit.splits, expected.splits)
    pd.testing.assert_frame_equal(fit.cptable, expected.cptable)
    edited, expected_edit = (f.split(1, "smooth", at=0.3) for f in (fit, expected))
    pd.testing.assert_frame_equal(edited.frame, expected_edit.frame)
    pd.testing.assert_frame_equal(fit.candidates(2), expected.candidates(2))


@pytest.mark.usefixtures("never_repeating")
def test_a_user_method_has_its_size_limits_in_observations():
    data = simulate(2, 60).assign(counts=lambda d: 3 * d["counts"])
    fit, expected = (
        grow(
            data,
            "anova",
            PREDICTORS[:1],
            method=method,
            freq_weights="counts",
            xval=0,
            minbucket=40,
        )
        for method in (Anova(), "anova")
    )
    assert fit.nodes["n"].tolist() == expected.nodes["n"].tolist()


@pytest.mark.parametrize("arguments", [{}, {"clusters": "cluster"}, {"strata": "stratum"}])
@pytest.mark.parametrize("response", ["two", "number"])
@pytest.mark.parametrize("algorithm", [rp.rpart, rp.chaid])
def test_statistics_equal_those_of_the_repeated_rows(algorithm, response, arguments):
    data = simulate(3, 400).assign(
        cluster=lambda d: d.index // 10,
        stratum=lambda d: d.index % 3,
        fold=lambda d: d.index // 100,
    )
    repeated, formula = repeat_rows(data), f"{response} ~ smooth + factor + grade"
    fit = algorithm(formula, data, freq_weights="counts", xval="fold", **arguments)
    expected = algorithm(formula, repeated, xval="fold", **arguments)
    pd.testing.assert_frame_equal(fit.nodes, expected.nodes)
    assert [*fit.risk, *fit.cv_risk] == pytest.approx([*expected.risk, *expected.cv_risk])
    for table in ("metrics", "nodes"):
        pd.testing.assert_frame_equal(
            getattr(fit.evaluate(data), table), getattr(expected.evaluate(repeated), table)
        )
    pd.testing.assert_frame_equal(fit.validate("fold").metrics, expected.validate("fold").metrics)


@pytest.mark.parametrize("algorithm", [rp.rpart, rp.chaid])
def test_billions_of_observations_cost_no_more_than_their_rows(algorithm):
    table = rp.datasets.load("ptitanic")[["survived", "sex", "pclass"]].value_counts().reset_index()
    fit = algorithm(
        "survived ~ .",
        table.eval("count = count * 10_000_000"),
        freq_weights="count",
        xval=10,
        seed=1,
    )
    assert fit.nodes["n"].iloc[0] == 13_090_000_000
    assert fit.cv_risk == pytest.approx(fit.risk, rel=1e-3)
    fit = fit.prune("1se") if algorithm is rp.rpart else fit
    assert fit.validate(seed=1).metrics["estimate"]["risk"] == pytest.approx(
        fit.risk.estimate, rel=1e-3
    )
    assert fit.stability(5, seed=1).variables["root"]["sex"] == 1


def test_the_seed_does_not_settle_the_ties_of_a_large_table():
    data = simulate(4, 60).assign(counts=lambda d: 1_000 * d["counts"])
    texts = {str(grow(data, "anova", freq_weights="counts", cp=0, seed=seed)) for seed in range(4)}
    assert len(texts) == 1
