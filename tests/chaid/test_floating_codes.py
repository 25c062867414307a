"""Several codes float together, and one that nobody chose is no error."""

import numpy as np
import pandas as pd
import pytest
from export.databases import connect

import rpartpy as rp
from rpartpy.merge import merge_categories


def wave(highest):
    random = np.random.default_rng(highest)
    x = random.integers(1, highest + 1, 2000).astype(float)
    y = random.random(2000) < x / highest
    x[:300], y[:300] = random.choice([997, 998, np.nan], 300), random.random(300) < 0.9
    return pd.DataFrame({"x": x, "y": y})


@pytest.mark.parametrize("highest", [5, 200])
def test_codes_float_as_missing_values_do(highest, tmp_path):
    data = wave(highest)
    fit = rp.chaid("y ~ x", data, predictor_types={"x": rp.Floating([997, 998, 999])}, max_depth=1)
    blanked = rp.chaid("y ~ x", data.assign(x=data["x"].where(data["x"] < 900)), max_depth=1)
    pd.testing.assert_series_equal(fit.predict(type="node"), blanked.predict(type="node"))
    assert fit.nodes["log_p"][0] == pytest.approx(blanked.nodes["log_p"][0])
    fit.save(tmp_path / "fit.json")
    codes = pd.DataFrame({"x": [997, 998, 999, np.nan]})
    nodes = rp.load(tmp_path / "fit.json").predict(codes, type="node")
    assert set(nodes) == {fit.predict(type="node")[0]}
    with connect("sqlite") as database:
        database.load(codes)
        assert database.query(fit.to_sql("sqlite", type="node"))["prediction"] == nodes.tolist()
    bands = fit.split(0, "x", at=[2, 3], grow=False).predict(type="node")
    assert bands[:300].nunique() == 1
    assert bands[data["x"] == 3].unique().tolist() == [2]


@pytest.mark.parametrize("highest", [5, 200])
@pytest.mark.parametrize("code", [997, [997, 998], "?"])
def test_a_code_that_nobody_chose_changes_nothing(highest, code):
    data = wave(highest)[300:]
    fit = rp.chaid("y ~ x", data, predictor_types={"x": rp.Floating(code)})
    pd.testing.assert_frame_equal(fit.predict(), rp.chaid("y ~ x", data).predict())


def test_the_rows_of_a_table_float_together():
    table = pd.DataFrame([[90, 10], [20, 20], [10, 90], [25, 25]], ["a", "dk", "b", "no"])
    merged = merge_categories(table, rp.Floating(["dk", "no", "other"]))
    assert merged.groups == [["a"], ["b"], ["dk", "no"]]
