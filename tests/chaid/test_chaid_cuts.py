"""A row reaches the same leaf in single precision, and a cut reads as a short decimal."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rpartpy as rp

EAGER = {"alpha_merge": 1, "alpha_split": 1, "min_parent": 2, "min_child": 1, "max_depth": 1}
DOSES = [-0.7, 0.1, 0.2, 0.3, 0.7, 1.3]


def frame(values, dtype="float64"):
    return pd.DataFrame(
        {"x": np.repeat(values, 4).astype(dtype), "y": np.arange(len(values)).repeat(4)}
    )


@pytest.mark.parametrize("stored", [("float64", "float32"), ("float32", "float64")])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"predictor_types": {"x": "monotonic"}},
        {"predictor_types": {"x": "free"}},
        {"predictor_types": {"x": rp.Floating(0.3)}},
        {"predictor_types": {"x": rp.Floating(0.3)}, "bins": {"x": 6}},
        {"bins": {"x": DOSES[:-1]}},
    ],
)
def test_single_and_double_precision_reach_the_same_leaves(stored, options):
    training, new = (frame(DOSES, dtype) for dtype in stored)
    fit = rp.chaid("y ~ x", training, **EAGER, **options)
    assert fit.predict(new).tolist() == fit.predict().tolist() == training["y"].tolist()


@pytest.mark.parametrize(
    ("values", "dtype", "rule"),
    [
        ([0.1, 1], "float32", "x <= 0.1"),
        ([0.7, 1], "float32", "x <= 0.7"),
        ([-0.1, 1], "float32", "x <= -0.1"),
        ([0.1 * 3, 1], "float64", "x <= 0.3"),
        ([28.079205818990676, 30], "float64", "x <= 28.079206"),
        ([1.00000000123, 1.00000000124], "float64", "x <= 1.00000000123"),
        ([20200120, 20200121], "int64", "x <= 20200120"),
    ],
)
def test_a_cut_reads_as_the_shortest_decimal_in_its_slack(values, dtype, rule):
    assert rp.chaid("y ~ x", frame(values, dtype), **EAGER).rules()["rule"].iloc[0] == rule


@given(st.lists(st.floats(allow_nan=False), min_size=2, max_size=8, unique=True), st.booleans())
def test_slack_never_moves_a_training_row(tmp_path_factory, values, add_neighbours):
    with np.errstate(over="ignore"):
        values = np.unique([*values, *np.nextafter(values, 0)[: 8 * add_neighbours]])
    values = values[values != -np.finfo(float).max]  # which no finite cut parts from -inf
    data = frame(values)
    fit = rp.chaid("y ~ I(x)", data, {"I(x)": "monotonic"}, test="f", **EAGER)
    fit.save(path := tmp_path_factory.getbasetemp() / "cuts.json")
    assert rp.load(path).predict(data).tolist() == data["y"].tolist()
