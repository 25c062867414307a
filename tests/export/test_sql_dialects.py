"""Value labels' codes in SQL, and what the manuals of the untested databases require."""

import re

import numpy as np
import pandas as pd
import pytest
import sqlglot
from export.databases import DIALECTS, connect
from export.test_sql import assert_same_nodes

import rpartpy as rp

pytestmark = pytest.mark.filterwarnings("ignore:The SQL for .* is untested")
CITIES = pd.DataFrame({"city": ["東京", "Łódź"] * 50, "y": ["high (>0.5)", "high [>0,5]"] * 50})
FIT = rp.rpart("y ~ city", CITIES, xval=0)


def build_labelled(labels):
    """Return the codes of a file, and the frame that `pandas.read_spss` makes of them."""
    codes = pd.DataFrame({"school": np.tile([1.0, 2, 3, 4, np.nan], 60)})
    data = pd.DataFrame({"school": codes["school"].replace(labels).astype("category")})
    data["y"] = codes["school"].fillna(9) + np.random.default_rng(0).normal(0, 0.1, 300)
    data.attrs["variable_value_labels"] = {"school": labels}
    data.attrs["variable_measure"] = {"school": "nominal"}
    return codes, data


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("dtype", ["float", "Int64", "labels"])
@pytest.mark.parametrize("is_loaded", [False, True])
def test_a_table_may_hold_codes_or_labels(dialect, dtype, is_loaded, tmp_path):
    codes, data = build_labelled({1.0: "Primary", 2.0: "Secondary", 3.0: "College", 4.0: "Master"})
    fit = rp.chaid("y ~ school", data)
    if is_loaded:
        fit.save(tmp_path / "fit.json")
        fit = rp.load(tmp_path / "fit.json")
    table = data[["school"]].astype(object) if dtype == "labels" else codes.astype(dtype)
    expected = fit.predict(data, "node").tolist()
    assert len(set(expected)) == 5
    assert fit.predict(table, "node").tolist() == expected
    with connect(dialect) as database:
        database.load(table)
        assert_same_nodes(database, fit, table)


def test_a_code_that_is_another_codes_label_is_refused():
    _, data = build_labelled({1.0: "0", 2.0: "1", 3.0: "2", 4.0: "3 or more"})
    with pytest.raises(ValueError, match="could be a value label or another label's code"):
        rp.chaid("y ~ school", data).to_sql("sqlite")


@pytest.mark.parametrize("dialect", ["oracle", "snowflake"])
def test_plain_names_are_in_upper_case(dialect):
    query = FIT.to_sql(dialect, "sales.My table")
    assert re.search(r"SELECT\s+t\.\*,", query)
    assert 't."CITY"' in query
    assert '"SALES"."My table"' in query


def test_sql_server_gets_unicode_literals():
    literals = re.findall(r"(.)'[^']+'", FIT.to_sql("tsql"))
    assert set(literals) == {"N"}


def test_bigquery_gets_distinct_names_without_punctuation():
    query = sqlglot.parse_one(FIT.to_sql("bigquery", type="prob"), read="bigquery")
    assert query.named_selects == ["*", "prob_high _>0_5__1", "prob_high _>0_5__2"]
    with pytest.raises(ValueError, match="unlike a name such as 'city_name'"):
        rp.rpart("y ~ .", CITIES.rename(columns={"city": "city.name"}), xval=0).to_sql("bigquery")
