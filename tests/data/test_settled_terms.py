"""Terms that R works out from the rows at hand keep the training rows' breaks and levels."""

import sqlite3
from contextlib import closing

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import rpartpy as rp

TERMS = [
    "cut(wt, 4)",
    'factor(am, labels = c("automatic", "manual"))',
    "as.numeric(factor(cyl))",
    "as.numeric(size)",
    'as.numeric(factor(maker)) + ordered(gear, labels = c("few", "some", "many"))',
]
CARS = rp.datasets.load("mtcars").assign(
    maker=lambda cars: cars.index.str[0],
    size=lambda cars: pd.Categorical.from_codes(cars["cyl"] // 2 - 2, ["S", "M", "L"]),
)
GROWERS = [
    lambda formula: rp.rpart(formula, CARS, minsplit=4, xval=0),
    lambda formula: rp.chaid(formula, CARS, min_parent=4, min_child=2),
]


@pytest.mark.parametrize("grow", GROWERS)
@pytest.mark.parametrize("term", TERMS)
def test_a_row_alone_gets_the_prediction_that_it_had_in_training(term, grow, tmp_path):
    fit = grow(f"mpg ~ {term}")
    fit.save(tmp_path / "fit.json")
    assert len(fit.nodes) > 1
    for scorer in (fit, rp.load(tmp_path / "fit.json")):
        for row in (0, 4, 14, 19):
            alone = CARS.iloc[[row]].astype({"size": str})
            assert scorer.predict(alone).item() == fit.predict().iloc[row]


def test_as_numeric_reads_no_number_in_text_with_an_underscore():
    data = pd.DataFrame({"y": range(4), "x": ["12_3", " 12 ", "1e3", "1_000"]})
    values = rp.rpart("y ~ as.numeric(x) + I(y > 1)", data, xval=0).design_matrix.iloc[:, 0]
    np.testing.assert_array_equal(values, [np.nan, 12, 1000, np.nan])  # as in R


def test_a_term_that_no_split_reads_saves_nothing_that_it_learned(tmp_path):
    names = CARS.assign(name=[f"secret {k % 3}" for k in range(32)], pay=np.arange(32) % 2 * 7777.5)
    formula = "am ~ wt + as.numeric(factor(name)) + cut(pay, 2)"
    fit = rp.rpart(formula, names, maxdepth=1, maxsurrogate=0, xval=0)
    fit.save(tmp_path / "fit.json")
    assert not any(word in (tmp_path / "fit.json").read_text() for word in ("secret", "7785"))
    assert str(rp.load(tmp_path / "fit.json")) == str(fit)


def test_a_level_that_only_excluded_rows_had_is_not_saved(tmp_path):
    data = CARS.assign(job=["chief", *["clerk"] * 16, *["nurse"] * 15])
    formula = 'mpg ~ factor(job, labels = c("a", "b", "c"))'
    fit = rp.rpart(formula, data, subset=data["job"] != "chief", xval=0)
    fit.save(tmp_path / "fit.json")
    assert "chief" not in (tmp_path / "fit.json").read_text() + fit.to_sql("sqlite")
    assert rp.load(tmp_path / "fit.json").predict(data[1:]).equals(fit.predict())


@pytest.mark.parametrize("response", ["cut(mpg, 2)", 'factor(gear, labels = c("a", "b", "c"))'])
def test_a_test_row_beyond_the_responses_classes_is_not_dropped(response):
    fit = GROWERS[0](f"{response} ~ wt")
    test = CARS.assign(mpg=[99, *CARS["mpg"][1:]], gear=[99, *CARS["gear"][1:]])
    with pytest.raises(ValueError, match="has no class for 99"):
        fit.evaluate(test)
    assert fit.confusion(test[1:]).to_numpy().sum() == 31


@pytest.mark.parametrize("term", ["I(x <= 0.3)", "I(0.3 == x)", "cut(x, c(0, 0.3, 0.7, 1))"])
def test_single_precision_meets_a_constant_as_its_decimals_would(term):
    doubles = pd.DataFrame({"x": np.arange(90) % 9 / 10 + 0.1}).round(1).assign(y=lambda d: d.x)
    fit, singles = rp.rpart(f"y ~ {term}", doubles, xval=0), doubles.astype({"x": "float32"})
    assert len(fit.nodes) > 1
    assert str(rp.rpart(f"y ~ {term}", singles, xval=0)) == str(fit)
    with closing(sqlite3.connect(":memory:")) as database:
        singles.to_sql("data", database)
        scored = pd.read_sql(fit.to_sql("sqlite", "data"), database)
    assert scored["prediction"].tolist() == fit.predict().tolist()


def test_chaid_keeps_the_intervals_of_a_cut_in_order_unless_they_are_free():
    x, term = np.arange(600) % 3 + 0.5, "cut(x, 0:3)"
    data = pd.DataFrame({"x": x, "y": x == 1.5})
    assert len(rp.chaid(f"y ~ {term}", data).nodes) == 4
    assert len(rp.chaid(f"y ~ {term}", data, {term: "free"}).nodes) == 3


def test_on_dask_they_must_be_written_out():
    parts = dd.from_pandas(CARS.reset_index(drop=True), 3)
    with pytest.raises(
        ValueError, match=r"all the rows at once, unless it is written as cut\(x, c"
    ):
        rp.chaid("mpg ~ cut(wt, 4)", parts)
    formula = "mpg ~ cut(wt, 1:6) + match(size, c('S', 'M', 'L'))"
    assert str(rp.chaid(formula, parts, min_parent=4, min_child=2)) == str(GROWERS[1](formula))


def test_q_names_any_column():
    data = CARS.rename(columns={"wt": "weight (t)", "hp": "a`b", "mpg": "m/g", "qsec": "Q"})
    fit = rp.rpart("""Q("m/g") ~ Q('weight (t)') + log(Q("a`b")) + Q""", data, xval=0)
    assert list(fit.design_matrix) == ["weight (t)", 'log(Q("a`b"))', "Q"]
    assert fit.predict().equals(rp.rpart(fit.formula, data, xval=0).predict())


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("as.numeric(maker)", r"write as.numeric\(factor\(x\)\)"),
        ("cut(wt, 1)", "a number of intervals from 2"),
        ("cut(wt, c(1, 1, 3))", "numbers that all differ"),
        ("cut(maker, c(1, 2))", "it needs numbers"),
        ("cut(wt, 1:3, 'a')", "2 levels or intervals, and labels must name each"),
        ("cut(wt, 1:3, right = 'no')", "right must be TRUE or FALSE"),
        ("round(wt, 0.5)", "digits must be a whole number"),
        ("round(wt, cyl)", "as constants"),
        ("I(wt %in% 1:1e9)", "at most 50,000 values"),
        ("I(wt %in% seq(1, 5, -1))", "must step towards their ends"),
        ("I(wt %in% 1:cyl)", "a range runs between numbers"),
        ("I(wt + 1:3)", "can only follow %in%"),
        ("pmin(wt, 1, na.rm = TRUE)", r"write pmin\(x, y\)"),
    ],
)
def test_bad_settings_are_named(term, message):
    with pytest.raises(ValueError, match=message):
        rp.rpart(f"mpg ~ {term}", CARS)
