"""Figures and reports shorten long cuts. Everything else keeps them."""

import operator
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot

import rpartpy as rp
from rpartpy._report.rules import rules

SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
GROWERS = [
    lambda data: rp.rpart("y ~ a + b", data, xval=0),
    lambda data: rp.chaid("y ~ a + b", data, min_parent=40, min_child=10),
]


def simulated(seed, scale=30.0, dtype=float):
    a, b, noise = np.random.default_rng(seed).normal(size=(3, 400))
    frame = pd.DataFrame({"a": scale * a, "b": scale * (b + 50)}).astype(dtype)
    return frame.assign(y=a + (b > 0) + noise / 3)


def shown_rules(tree):
    return rules(tree._briefly().labelled)["rule"]


def meeting(rule, data):
    met = np.ones(len(data), bool)
    for part in rule.split(" and "):
        words = part.split()
        for left, sign, right in zip(words[::2], words[1::2], words[2::2], strict=False):
            left, right = (data[w].astype(float) if w in data else float(w) for w in (left, right))
            met &= SIGNS[sign](left, right)
    return met


@settings(max_examples=25)
@given(st.integers(0, 999), st.sampled_from([1e-6, 1, 30, 1e9]), st.sampled_from(GROWERS))
def test_short_rules_divide_the_training_rows_as_the_tree_does(seed, scale, grow):
    tree = grow(data := simulated(seed, scale))
    for node, rule in shown_rules(tree).items():
        assert (meeting(rule, data) == (tree.predict(type="node") == node)).all()


@pytest.mark.parametrize("seed", range(8))
def test_no_shorter_number_would_do(seed):
    tree = rp.rpart("y ~ a", data := simulated(seed), maxdepth=1, xval=0)
    cut, short = tree.splits["index"].iloc[0], float(shown_rules(tree).iloc[0].split()[-1])
    low, high = data.a[data.a < cut].max(), data.a[data.a >= cut].min()
    decimals = next(k for k in range(-2, 15) if low < np.floor(high * 10**k) / 10**k)
    assert round(short, decimals) == short


def test_short_cuts_are_left_and_single_precision_is_tidied():
    iris = rp.rpart("Species ~ .", rp.datasets.load("iris"), xval=0)
    assert shown_rules(iris).iloc[0] == "Petal.Length < 2.45"
    data = pd.DataFrame({"x": np.repeat([-1.2, -0.66], 50).astype("float32"), "y": np.arange(100)})
    assert shown_rules(rp.rpart("y ~ x", data, xval=0)).iloc[0] == "x < -0.93"


@pytest.mark.parametrize("grow", GROWERS)
def test_a_cut_given_by_hand_is_left(grow):
    tree = grow(simulated(0))
    forced = tree.split(tree.nodes.index[0], "a", at=1.23456, grow=False)
    assert all(rule.endswith(" 1.23456") for rule in shown_rules(forced))


@pytest.mark.parametrize("grow", GROWERS)
def test_a_loaded_fit_shows_the_same_cuts_and_keeps_the_exact_ones(grow, tmp_path):
    tree = grow(simulated(1)).with_labels({"a": "Dose"})
    tree.save(tmp_path / "fit.json")
    loaded = rp.load(tmp_path / "fit.json").with_labels({"y": "Response"})
    assert shown_rules(loaded).equals(shown_rules(tree))
    assert loaded.rules().equals(tree.rules())
    long = re.compile(r"\.\d{5}|…")
    assert long.search(loaded.rules()["rule"].iloc[0])
    assert long.search(loaded.to_sql("postgres"))
    assert not any(long.search(t.get_text()) for t in loaded.plot().texts if "<" in t.get_text())
    pyplot.close()
    loaded.report(tmp_path / "fit.html")
    assert "rounded to the fewest digits" in (tmp_path / "fit.html").read_text("utf-8")


def test_rules_round_on_request():
    tree = rp.rpart("y ~ a", simulated(0), maxdepth=1, xval=0)
    cut = tree.splits["index"].iloc[0]
    assert (
        tree.rules(digits=2)["rule"].iloc[0]
        == f"a {'<=' if float(f'{cut:.2g}') < cut else '<'} {cut:.2g}"
    )
    assert tree.rules()["rule"].iloc[0] == f"a < {float(cut)!r}"


@pytest.mark.parametrize("grow", GROWERS)
@pytest.mark.parametrize("span", ["400D", "3D"])
def test_a_cut_on_timestamps_is_a_round_time_that_divides_them_alike(grow, span):
    data = simulated(1)
    when = pd.Timestamp("2021-03-01") + pd.Timedelta(span) * data["a"] / 180
    tree = grow(data.assign(a=when.dt.round("ms"), b=0))
    for node, rule in shown_rules(tree).items():
        assert "." not in rule
        query = re.sub(r"(\d{4}-[-\d :T]*\d)", r"'\1'", rule)
        met = pd.DataFrame({"a": when.dt.round("ms")}).eval(query)
        assert (met == (tree.predict(type="node") == node)).all()
