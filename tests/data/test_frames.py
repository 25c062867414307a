"""The same data gives the same tree and predictions, however the frame holds it."""

from decimal import Decimal
from io import StringIO

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rpartpy as rp

REGIONS = ["east", "North", "south", "West"]


def in_arrow(data, **types):
    table = pa.Table.from_pandas(data, preserve_index=False).replace_schema_metadata()
    return pa.table({name: table[name].cast(types.get(name) or table[name].type) for name in data})


def arrow_backed(table):
    return table.to_pandas(types_mapper=pd.ArrowDtype)


def in_polars(data):
    return pl.from_arrow(in_arrow(data))


def with_levels(data):
    return data.astype({"region": pd.CategoricalDtype(REGIONS), "buys": "category"})


NARROW = {"age": pa.int8(), "income": pa.decimal128(9, 2), "joined": pa.date32()}
FORMS = {
    "object": lambda d: d.astype(object),
    "None": lambda d: d.astype(object).where(d.notna(), None),
    "pd.NA": lambda d: d.astype(object).where(d.notna(), pd.NA),
    "python strings": lambda d: d.astype({"region": "string[python]", "buys": "string[python]"}),
    "category": with_levels,
    "nullable": lambda d: d.convert_dtypes(),
    "narrow": lambda d: d.astype({"income": "float32", "age": "uint8", "joined": "M8[s]"}),
    "float16": lambda d: d.astype({"income": "float16"}),
    "nanoseconds": lambda d: d.astype({"joined": "M8[ns]"}),
    "periods": lambda d: d.assign(joined=d["joined"].dt.to_period("D")),
    "date objects": lambda d: d.assign(joined=d["joined"].dt.date),
    "Decimal objects": lambda d: d.assign(income=d["income"].map(Decimal)),
    "sparse": lambda d: d.astype(
        {
            "age": pd.SparseDtype(int, 30),
            "income": pd.SparseDtype(float),
            "owner": pd.SparseDtype(bool),
            "region": pd.SparseDtype(object),
        }
    ),
    "Arrow dtypes": lambda d: arrow_backed(in_arrow(d, region=pa.string())),
    "Arrow date32 and decimal": lambda d: arrow_backed(in_arrow(d, **NARROW)),
    "Arrow dictionary": lambda d: arrow_backed(in_arrow(with_levels(d))),
    "pyarrow": in_arrow,
    "pyarrow date32 and decimal": lambda d: in_arrow(d, **NARROW),
    "pyarrow dictionary": lambda d: in_arrow(with_levels(d)),
    "pyarrow chunks": lambda d: pa.concat_tables([in_arrow(d)[:99], in_arrow(d)[99:]]),
    "pyarrow string_view": lambda d: in_arrow(d, region=pa.string_view()),
    "polars": in_polars,
    "polars date and decimal": lambda d: pl.from_arrow(in_arrow(d, **NARROW)),
    "polars Categorical": lambda d: in_polars(d).cast({"region": pl.Categorical}),
    "duplicate index": lambda d: d.set_axis(np.arange(len(d)) % 3),
    "multi-level index": lambda d: d.set_index([d["age"], d["region"]]),
    "multi-level names": lambda d: d.set_axis([(name, "") for name in d], axis=1).pipe(
        lambda e: e.set_axis(pd.MultiIndex.from_tuples(e.columns), axis=1)
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_tree_and_predictions(grow, survey, form):
    other = FORMS[form](survey)
    expected, fit = grow("buys ~ .", survey), grow("buys ~ .", other)
    assert len(expected.nodes) > 6
    assert str(fit) == str(expected)
    pd.testing.assert_frame_equal(fit.design_matrix.reset_index(drop=True), expected.design_matrix)
    for predicted in (fit.predict(), fit.predict(survey), expected.predict(other)):
        np.testing.assert_array_equal(predicted, expected.predict())
    assert expected.predict(other[:0]).shape == (0, 2)


@pytest.mark.parametrize("form", ["object", "category", "nullable", "multi-level index"])
def test_the_frame_is_unchanged_and_lends_its_index(grow, survey, form):
    data = FORMS[form](survey)
    before = data.copy(deep=True)
    fit = grow("buys ~ .", data, subset=data["age"] > 20, weights=data["age"] % 2 + 1)
    assert fit.predict().index.equals(data.index[data["age"] > 20])
    assert fit.predict(data).index.equals(data.index)
    pd.testing.assert_frame_equal(data, before)


def test_later_changes_to_the_frame_do_not_reach_the_fit(grow, survey):
    fit = grow("income ~ age", data := survey.dropna().astype({"age": float}))
    before = fit.design_matrix
    data.loc[:, ["age", "income"]] = 0.0
    pd.testing.assert_frame_equal(fit.design_matrix, before)


def test_integer_column_names(grow, survey):
    numbered = survey.set_axis(range(6), axis=1)
    fit = grow("`0` ~ . - `5` + log(`1`)", numbered, weights=4)
    expected = grow("buys ~ . - joined + log(age)", survey, weights="owner")
    assert list(fit.design_matrix) == ["1", "2", "3", "log(`1`)"]
    assert fit.predict(numbered).equals(expected.predict(survey))


def test_multi_level_names_are_joined_by_dots(grow, survey):
    data = survey.groupby("age").agg({"income": ["min", "max"]}).reset_index()
    assert list(grow("income.max ~ .", data).design_matrix) == ["age", "income.min"]


def test_a_repeated_name_is_refused_only_when_used(grow, survey):
    data = pd.concat([survey, survey["age"]], axis=1)
    assert list(grow("buys ~ income", data).design_matrix) == ["income"]
    with pytest.raises(ValueError, match="several columns named 'age'"):
        grow("buys ~ .", data)


@pytest.mark.parametrize("form", ["object", "nullable", "polars", "pyarrow"])
@pytest.mark.filterwarnings("ignore:Some rows lack")
def test_empty_rows_are_left_out(grow, survey, form):
    padded = survey.assign(w=1).reindex([-1, *survey.index, -2, -3]).reset_index(drop=True)
    fit = grow("buys ~ .", FORMS[form](padded), weights="w")
    pd.testing.assert_frame_equal(fit.nodes, grow("buys ~ .", survey).nodes)
    assert fit.predict(FORMS[form](padded)).notna().all(axis=None)


@pytest.mark.parametrize("extra", [{}, {"weights": "w"}])
def test_rpart_drops_rows_without_any_predictor_whatever_else_is_passed(survey, extra):
    survey.loc[[0, 7, 100], ["income", "region"]] = np.nan
    fit = rp.rpart("buys ~ income + region + age - age", survey.assign(w=1), xval=0, **extra)
    expected = survey[["income", "region"]].dropna(how="all")
    assert len(expected) < len(survey)
    pd.testing.assert_frame_equal(fit.design_matrix.astype(expected.dtypes), expected)


@pytest.mark.parametrize("dtype", [float, object, "category", "string", "M8[s]", "null[pyarrow]"])
def test_a_column_without_values_changes_nothing(grow, survey, dtype):
    data = survey.assign(nothing=pd.Series([None] * len(survey), dtype=dtype))
    assert grow("buys ~ .", data).predict(data).equals(grow("buys ~ .", survey).predict())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d[:0], "data has no rows"),
        (lambda d: d.assign(buys=None), "'buys' is missing in every row"),
        (lambda d: d[["buys"]], "no predictors"),
        (lambda d: pd.read_csv(StringIO(d.to_csv(sep=";"))), "check sep="),
        (lambda d: pd.read_csv(StringIO("Title,,,,,,\n" + d.to_csv())), "skiprows="),
        (lambda d: d.assign(age=1j), "'age' holds complex numbers"),
        (lambda d: d.assign(age=[[1]] * len(d)), "'age' holds lists"),
        (lambda d: arrow_backed(in_arrow(d.assign(age=[[1]] * len(d)))), "'age' holds lists"),
        (lambda d: in_polars(d).with_columns(age=pl.struct("age", "owner")), "'age' holds lists"),
        (lambda d: in_polars(d).lazy(), "collect"),
        (lambda d: d.to_numpy(), "must be a data frame"),
        (lambda d: d.to_dict("list"), "must be a data frame"),
        (lambda d: d["age"], "must be a data frame"),
        (lambda d: "survey.csv", "must be a data frame"),
    ],
)
def test_unusable_data_is_refused(grow, survey, change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        grow("buys ~ .", change(survey))


@pytest.mark.parametrize("form", ["pandas", "polars", "pyarrow", "Arrow dtypes"])
def test_times_are_seconds_in_any_library(grow, survey, form):
    moment = survey["joined"] + pd.Timedelta("90min")
    times = pd.DataFrame(
        {
            "naive": moment,
            "zoned": moment.dt.tz_localize("Asia/Tokyo").dt.tz_convert("UTC"),
            "span": moment - moment.min(),
        }
    ).apply(lambda column: column.dt.as_unit("us"))
    data = times.assign(y=survey["age"], age=survey["age"])
    data["zoned"] = data["zoned"].dt.tz_convert("Asia/Tokyo")
    convert = {"pandas": pd.DataFrame, "Arrow dtypes": lambda d: arrow_backed(in_arrow(d))}
    fit = grow("y ~ .", (FORMS | convert)[form](data))
    pd.testing.assert_frame_equal(fit.design_matrix.drop(columns="age"), times)


def test_rpart_cuts_booleans_at_a_half_and_dates_in_days():
    data = pd.DataFrame({"y": [0] * 20 + [1] * 20, "day": pd.date_range("1970-01-01", periods=40)})
    assert "day< 19.5" in str(rp.rpart("y ~ day", data, xval=0))
    assert "on< 0.5" in str(rp.rpart("y ~ on", data.assign(on=data["y"] == 1), xval=0))


def test_a_polars_enum_is_ordered(grow, survey):
    data = in_polars(survey).cast({"region": pl.Enum(REGIONS[::-1])})
    found = grow("buys ~ .", data).design_matrix["region"]
    assert found.equals(survey["region"].astype(pd.CategoricalDtype(REGIONS[::-1], ordered=True)))


@pytest.mark.parametrize(
    "labels",
    [
        [pd.Timestamp("2020-01-01"), pd.Timestamp("2021-06-01")],
        [pd.Timestamp("2020-01-01 10:00", tz="UTC"), pd.Timestamp("2020-01-01 10:30", tz="UTC")],
        [pd.Timedelta("1D"), pd.Timedelta("36h")],
        [False, True],
        [2, 10],
        [0.5, 2.0],
    ],
    ids=lambda labels: str(labels[0]),
)
def test_any_values_can_be_classes_or_categories(grow, survey, labels):
    data = survey.assign(y=pd.Series(labels).take(survey["buys"].eq("yes").astype(int)).array)
    fit, expected = grow("factor(y) ~ . - buys", data), grow("buys ~ .", survey)
    assert fit.classes == labels
    assert list(fit.predict(data, "class")) == [
        labels[k - 1] for k in expected.predict(type="vector")
    ]
    np.testing.assert_array_equal(fit.confusion(data), expected.confusion())
    assert list(grow("buys ~ factor(y)", data).predict(data, "class")) == list(data["buys"])


def test_integers_beyond_a_floats_precision_are_never_merged(grow):
    codes = np.tile([2**53, 2**53 + 1], 30)
    data = pd.DataFrame({"code": codes, "y": np.tile(["a", "b"], 30)})
    for formula in ("y ~ factor(code)", "y ~ C(code)", "factor(code) ~ y"):
        with pytest.raises(ValueError, match=r'beyond 2\^53.*astype\("category"\)'):
            grow(formula, data)
    with pytest.raises(ValueError, match=r"'code' has integers beyond 2\^53"):
        rp.rpart("code ~ y", data, "class")
    exact = data.astype({"code": "category"})
    assert list(grow("code ~ y", exact).predict(data, "class")) == list(codes)
    assert list(grow("y ~ code", exact).predict(data, "class")) == list(data["y"])


ANSWERS = {1: "never", 2: "sometimes", 3: "always"}
CODED = pd.DataFrame({"often": [1, 2, 3] * 20, "brand": [3, 1, 2] * 20, "y": range(60)})


def test_stata_labels_keep_their_order(grow, tmp_path):
    CODED.to_stata(tmp_path / "survey.dta", write_index=False, value_labels={"often": ANSWERS})
    found = grow("y ~ often", pd.read_stata(tmp_path / "survey.dta")).design_matrix["often"]
    assert found.dtype == pd.CategoricalDtype(list(ANSWERS.values()), ordered=True)


def test_a_frames_attrs_are_not_copied_for_each_column(grow, survey):
    copies = []

    class Labels:
        def __deepcopy__(self, memo):
            copies.append(self)
            return self

    survey.attrs["value_labels"] = Labels()
    grow("buys ~ .", survey).predict(survey)
    assert not copies


def test_series_arguments_are_aligned_on_the_index(grow, survey):
    weights, subset = survey["age"] % 3, survey["income"].convert_dtypes() > 20
    expected = grow(
        "buys ~ .", survey, weights=list(weights), subset=survey["income"].to_numpy() > 20
    )
    assert str(grow("buys ~ .", survey, weights=weights[::-1], subset=subset[::-1])) == str(
        expected
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"weights": "agee"}, "Did you mean 'age'"),
        ({"weights": "region"}, "weights must be numbers"),
        ({"weights": "income"}, "weights must not be negative, missing"),
        ({"weights": [1, 2]}, "one value for each of the 240 rows"),
        ({"weights": pd.Series([1, 2])}, "index does not match"),
        ({"subset": range(240)}, "True or False"),
        ({"subset": [False] * 240}, "subset is False in every row"),
        ({"n_jobs": 0}, "n_jobs cannot be 0"),
    ],
)
def test_bad_arguments_by_row_are_refused(grow, survey, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        grow("buys ~ .", survey, **arguments)


def test_columns_that_pandas_has_no_type_for(grow):
    x, y = np.arange(60) % 3, np.arange(60) % 3 * 1.0
    wide = pl.DataFrame({"x": pl.Series(x, dtype=pl.Int128), "y": y})
    mixed = pd.DataFrame({"x": [0, Decimal(1), 2.0] * 20, "y": y})
    for data in wide, mixed:
        assert grow("y ~ x", data).design_matrix["x"].tolist() == x.tolist()
    table = pa.table({"x": pa.array(np.where(x, x, np.nan)).dictionary_encode(), "z": x, "y": y})
    for data in table, table.to_pandas(types_mapper=pd.ArrowDtype):
        assert grow("y ~ .", data).design_matrix["x"].isna().tolist() == (x == 0).tolist()
