"""Columns that fit, but probably not as meant, get one warning each. Ordinary ones get none."""

import re
import time

import numpy as np
import pandas as pd
import pytest

import rpartpy as rp

ROWS = 60


def frame(values, name="x"):
    column = pd.Series(values).iloc[np.arange(ROWS) % len(values)].reset_index(drop=True)
    return pd.DataFrame({name: column, "y": np.arange(ROWS) % 7})


def only_warning(grow, formula, data):
    with pytest.warns(rp.TreeWarning) as caught:
        grow(formula, data).predict(data)
    assert [warning.filename for warning in caught] == [__file__]
    return str(caught[0].message)


@pytest.mark.parametrize(
    ("values", "cause", "remedy"),
    [
        (["1,5", "2,25", "3"], "looks like numbers", "decimal="),
        (["1.5", "2", "?"], "with '?' among them", "na_values="),
        (["1.5", "2", "N/A", " "], "'N/A' among them", "to_numeric"),
        ([1.5, 2, "#DIV/0!"], "'#DIV/0!' among them", "to_numeric"),
        ([*map(str, range(20)), "twenty"], "'twenty' among them", "to_numeric"),
        (["$1,200", "$950", "(30)"], "looks like numbers", "if the commas are decimal"),
        (["5 %", "12%", "−3%"], "looks like numbers", "factor(x)"),
        ([f"{k},5" for k in range(ROWS)], "looks like numbers", "decimal="),
        (["2020-01-31", "2020-02-01"], "looks like dates", "to_datetime"),
        (["31/01/2020 10:00", "1.2.2020", "?"], "looks like dates", "to_datetime"),
        (["03 Jan 2023", "March 5, 2023"], "looks like dates", "to_datetime"),
        (["2023-01", "2023-02"], "looks like dates", "to_datetime"),
        (["9:30", "17:05:10"], "looks like times of day", ".dt.time"),
        ([f"{k} kg" for k in range(12)], "numbers with a unit", "removesuffix('kg')"),
        (["1", "2", "3", "DK"], "'DK' among them", "to_numeric"),
        (["yes", "no", "NA"], "the text ('NA')", "NaN"),
        (pd.Categorical(np.arange(25) / 2), "categorical that looks like numbers", "to_numeric"),
        ([f"ticket {k}" for k in range(21)], "21 levels in 60 rows", "factor(x)"),
        ([1, 2, 3, 4, 5, 98], "has 98, apart", "rp.Floating(98)"),
        ([*range(18, 70), 9999], "has 9999, apart", ".mask("),
        ([*range(0, 5000, 100), -999], "has -999, apart", ".mask("),
        (
            pd.Categorical(["a", "b", "Don't know"], ["a", "b", "Don't know"], True),
            "know",
            ".mask(",
        ),
        (["yes", "no", " "], "blank text", "NaN"),
        (["yes", "Yes", "no"], "case or spaces ('yes', 'Yes')", ".str.lower()"),
        (["yes", "yes\u00a0", "no"], "case or spaces", ".str.strip()"),
        (pd.Categorical(["a", " a", "B", "b"]), "case or spaces", ".str.strip()"),
        ([f"c{k}" for k in range(ROWS)], "looks like an ID", "y ~ . - x"),
        ([f"c{k}" if k % 3 else None for k in range(ROWS)], "looks like an ID", "y ~ . - x"),
        (pd.Categorical(range(ROWS)), "looks like an ID", "y ~ . - x"),
    ],
)
def test_one_warning_names_the_column_and_the_remedy(grow, values, cause, remedy):
    message = only_warning(grow, "y ~ x + is.na(x)", frame(values))
    assert message.startswith("'x' ")
    assert cause in message
    assert remedy in message


def days(*texts, **zone):
    return pd.to_datetime(list(texts), **zone).tolist()


@pytest.mark.parametrize("dtype", [object, "string[pyarrow]"])
@pytest.mark.parametrize(
    ("texts", "meant"),
    [
        (["1 200", "950", "12\u00a0500", "7\u00a0"], [1200, 950, 12500, 7]),
        (["1'200", "950", "30"], [1200, 950, 30]),
        (["−5", "(120)", "-2.5", " 1e3 "], [-5, -120, -2.5, 1000]),
        (["-$5", "$1,200.50", "($300.00)", "?"], [-5, 1200.5, -300, np.nan]),
        (["1.200,50 €", "3,5 €", "2.000.000 €"], [1200.5, 3.5, 2e6]),
        (["5 %", "12%", "−3%"], [5, 12, -3]),
        ([*(f"${k}.50" for k in range(20)), "$3..50", "$1.2.3"], np.arange(20) + 0.5),
        ([f"{300 * k:,} kg " for k in range(-1, 11)], range(-300, 3300, 300)),
        (
            ["2020-01-02", "25/03/2020", "2020/03/04"],
            days("2020-01-02", "2020-03-25", "2020-03-04"),
        ),
        (
            ["2020-01-02T10:00+01:00", "2020-07-02T10:00+02:00"],
            days("2020-01-02 09:00", "2020-07-02 08:00", utc=True),
        ),
        (
            [*(f"2020-01-{k}" for k in range(10, 20)), "soon"],
            days(*(f"2020-01-{k}" for k in range(10, 20)), None),
        ),
    ],
)
def test_the_call_in_a_warning_converts_every_value(texts, meant, dtype):
    column = pd.Series(texts, dtype=dtype)
    message = only_warning(rp.rpart, "y ~ x", frame(column))
    call = re.search(r"Convert it with (.*?\))(\. If|, but|, or)", message)[1]
    converted = eval(call, {"pandas": pd, "column": column})
    assert converted.dropna().tolist() == pd.Series(meant).dropna().tolist()


@pytest.mark.parametrize(
    "name", ["id", "ID", "customer_id", "PassengerId", "Unnamed: 0", "rownames"]
)
@pytest.mark.parametrize("dtype", [int, str])
def test_numbers_are_an_id_by_their_name(grow, name, dtype):
    message = only_warning(grow, "y ~ .", frame(np.arange(ROWS).astype(dtype), name))
    assert message.startswith(f"{name!r} looks like an ID")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", ["18-24", "25-34", "35+"]),
        ("children", ["0", "1", "2", "3+"]),
        ("income", ["<$10k", "$10k-$50k", ">$50k"]),
        ("class", ["1st", "2nd", "3rd"]),
        ("answer", ["yes", "no", "?", "N/A", "none", None]),
        ("sign", ["+", "-"]),
        ("zip", pd.Categorical(["01234", "99999"])),
        ("paid", range(ROWS)),
        ("percent", range(40, 100)),
        ("humid", np.linspace(0, 1, ROWS)),
        ("store_id", [1, 2, 3]),
        ("day", pd.date_range("2020-01-01", periods=ROWS)),
        ("town", [f"town {k}" for k in range(20)]),
    ],
)
def test_ordinary_columns_draw_no_warning(grow, name, values, recwarn):
    grow("y ~ .", frame(values, name))
    assert not recwarn.list


def test_the_remedies_end_the_warnings(grow, recwarn):
    grow("y ~ . - id - x + factor(x) + I(id)", frame(["1", "2", "?"]).assign(id=range(ROWS)))
    assert not recwarn.list


def test_a_response_of_numbers_with_a_stray_mark(grow):
    assert "'x' is text that looks like numbers, with '?'" in only_warning(
        grow, "x ~ y", frame(["1.5", "2.5", "?"])
    )
    assert grow("x ~ y", frame(["0", "1"])).classes == ["0", "1"]


def test_a_row_of_blank_text_is_pointed_out_in_each_column(grow):
    data = pd.DataFrame({"y": ["a", "b"] * 20 + [""], "x": [1, 2] * 20 + [""]})
    with pytest.warns(rp.TreeWarning) as caught:
        grow("y ~ x", data)
    response, predictor = (str(warning.message) for warning in caught)
    assert response.startswith("'y' has blank text")
    assert predictor.startswith("'x' is text that looks like numbers, with '' among them")


@pytest.mark.filterwarnings("ignore::rpartpy.TreeWarning")
@pytest.mark.parametrize("piece", ["1", "1 ", ".", "#", "1-1-1 1:", ":11"])
def test_long_text_is_judged_in_linear_time(piece):
    days = pd.DataFrame({"x": pd.date_range("2020-01-01", periods=40), "y": range(40)})
    fit, data = rp.rpart("y ~ x", days, xval=0), frame([piece * 50_000 + "\nx", "a"])[:2]
    start = time.process_time()
    rp.rpart("y ~ x", data, xval=0)
    with pytest.raises(TypeError, match="now holds text"):
        fit.predict(data)
    assert time.process_time() - start < 2
