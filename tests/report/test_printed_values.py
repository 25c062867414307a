"""A number that is printed, typed back in, gives the result that the text says."""

import math
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot

import rpartpy as rp
from rpartpy._report.rules import rules
from rpartpy._text.cp_values import format_cp

TITANIC = rp.datasets.load("ptitanic")
GROWN = rp.rpart("survived ~ .", TITANIC, cp=0, seed=1)


@settings(max_examples=200, derandomize=True)
@given(st.floats(-10, 10), st.floats(1e-16, 1))
def test_a_printed_cp_lies_in_its_rows_range(cp, gap):
    next_cp = max(cp + gap * abs(cp), math.nextafter(cp, math.inf))
    assert cp <= float(format_cp(cp, next_cp)) < next_cp


@pytest.mark.parametrize("seed", range(4))
def test_every_printed_cp_gives_the_tree_that_it_names(seed):
    fit = rp.rpart("age ~ .", TITANIC, cp=0.0005, seed=seed)
    legend = " ".join(text.get_text() for text in fit.plotcp().get_legend().get_texts())
    pyplot.close()
    named = re.findall(r"(\d+) leaves, CP = (\S+)", legend)
    table = fit.summary().as_markdown().split("Complexity table")[1].split("##")[0]
    named += [(int(n) + 1, cp) for cp, n in re.findall(r"(?m)^\| +([\d.e-]+) \| +(\d+)", table)]
    assert len(named) == 2 + len(fit.cptable)
    for leaf_count, cp in named:
        assert fit.prune(float(cp)).nodes["variable"].isna().sum() == int(leaf_count)


@pytest.mark.parametrize(
    ("options", "argument"),
    [
        ({"cp": "1se"}, "'1se'"),
        ({"cp": "min"}, "'min'"),
        ({"cp": 0.02}, "0.02"),
        ({"leaves": 3}, "leaves=3"),
    ],
)
def test_edits_repeat_a_pruning_by_its_rule(options, argument):
    assert GROWN.prune(**options).edits == [f"fit = fit.prune({argument})"]


@pytest.mark.parametrize("grow", [rp.rpart, rp.chaid])
@pytest.mark.parametrize("seed", range(8))
def test_a_shortened_threshold_is_true_at_the_printed_value(grow, seed):
    random = np.random.default_rng(seed)
    data = pd.DataFrame({"x": random.uniform(20, 40, 300).round(1 + seed % 3)})
    data["y"] = np.sin(data["x"] / 2) + random.normal(0, 0.2, 300)
    fit = grow("y ~ x", data)
    for node, rule in rules(fit._briefly().labelled)["rule"].items():
        points = pd.DataFrame({"x": list(map(float, re.findall(r"\d+\.?\d*", rule)))})
        assert points.eval(rule).tolist() == (fit.predict(points, "node") == node).tolist(), rule


def test_a_typed_threshold_has_no_slack():
    random = np.random.default_rng(0)
    data = pd.DataFrame({"x": random.uniform(2e5, 3e6, 900).round(2), "y": random.random(900)})
    fit = rp.chaid("y ~ x", data).split(0, "x", at=[1_000_000], grow=False)
    assert fit.predict(pd.DataFrame({"x": [1e6, 1_000_000.01]}), "node").tolist() == [1, 2]


def test_an_unused_class_changes_no_measure():
    padded = TITANIC.assign(survived=TITANIC["survived"].cat.add_categories(["unknown"]))
    expected, actual = (rp.chaid("survived ~ sex", data) for data in (TITANIC, padded))
    pd.testing.assert_frame_equal(
        actual.evaluate(padded).metrics, expected.evaluate(TITANIC).metrics
    )


def test_the_gini_risk_is_twice_the_brier_score_and_says_so():
    fit = rp.rpart("survived ~ .", TITANIC, prune_by="gini", xval=0)
    assert fit.risk.estimate == pytest.approx(2 * fit.evaluate().metrics.at["brier", "estimate"])
    assert "twice the Brier score" in fit._risk_meaning()


def test_times_that_differ_by_rounding_error_are_tied():
    """survfit ties 1 with 1 + 2.4e-8 here, and not with 1 + 2.6e-8."""
    for gap, expected in ((2.4e-8, 7 / 8), (2.6e-8, 6 / 7)):
        data = pd.DataFrame({"time": [1, 1 + gap] + [3] * 6, "event": [0] + [1] * 7, "x": 0.0})
        survival = rp.rpart("Surv(time, event) ~ x", data, xval=0).survival(times=[2])
        assert survival.iloc[0, 0] == pytest.approx(expected)
