"""Term labels, expressions and the order of text, against what record_formulas.R recorded."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rpartpy as rp

R = json.loads(Path(__file__).with_name("recorded_formulas.json").read_bytes())
DATA = pd.DataFrame(R["data"]).astype({"size": pd.CategoricalDtype(["S", "M", "L", "XL"], True)})

# The data has the levels "b" and "B", to show their order.
pytestmark = pytest.mark.filterwarnings("ignore:.*differ only in case")


def as_r_prints(level):
    if isinstance(level, bool):
        return str(level).upper()
    return level if isinstance(level, str) else f"{level:g}"


@pytest.mark.parametrize(("formula", "labels"), R["terms"].items())
def test_terms_have_rs_labels_and_order(formula, labels):
    fit = rp.rpart(formula, DATA, xval=0)
    assert list(fit.design_matrix) == [label.strip("`") for label in labels]


@pytest.mark.parametrize(("expression", "expected"), R["values"].items())
@pytest.mark.filterwarnings("ignore:.* names 'absent'")
@pytest.mark.filterwarnings("ignore:.* has no value in")
def test_expressions_have_rs_values(expression, expected):
    column = rp.rpart(f"y ~ I({expression}) + z", DATA, xval=0).design_matrix.iloc[:, 0]
    if "levels" in expected:
        spelled = column.cat.rename_categories(as_r_prints)
        assert list(spelled.cat.categories) == expected["levels"]
        assert [None if pd.isna(value) else value for value in spelled] == expected["values"]
        assert column.cat.ordered == expected["ordered"]
    else:
        values = [float(value.replace("NA", "nan")) for value in expected["values"]]
        np.testing.assert_allclose(column.to_numpy(float, na_value=np.nan), values, rtol=1e-15)
        assert (column.dtype == "boolean") == expected["logical"]


@pytest.mark.filterwarnings("ignore:.*blank text")
def test_text_levels_come_in_rs_order():
    data = pd.DataFrame({"y": sorted(R["sorted"]), "x": 1})
    assert rp.rpart("y ~ x", data, xval=0).classes == R["sorted"]
