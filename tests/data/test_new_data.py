"""New data is matched by column name and level label, and converted only where that is exact."""

import datetime
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rpartpy as rp

SIZES = pd.CategoricalDtype(["S", "M", "L"], ordered=True)
DAYS = pd.to_datetime(["2020-01-01", "2020-03-01"])
MOMENTS = pd.to_datetime(["2020-01-01 00:00", "2020-03-01 12:30"])
BANDS = pd.cut([5, 15], [0, 10, 20])


def fitted_to(grow, pair, term="x"):
    """A tree that tells the first value from the second."""
    x = pd.Series(pair).iloc[[0, 1] * 20].reset_index(drop=True)
    return grow(f"y ~ {term}", pd.DataFrame({"x": x, "y": ["first", "second"] * 20}))


def classes(fit, x):
    return list(fit.predict(pd.DataFrame({"x": x}), "class"))


def test_columns_may_be_shuffled_and_extra_ones_are_not_read(grow, survey):
    fit = grow("buys ~ .", survey)
    new = survey.iloc[::-1, :0:-1].assign(extra=1j)
    assert fit.predict(new).equals(fit.predict()[::-1])


def test_a_row_is_predicted_alike_alone_and_in_company(grow, survey):
    fit = grow("buys ~ factor(age > 45) + ifelse(owner, region, 'none') + joined", survey)
    alone = pd.concat([fit.predict(survey[k : k + 1]) for k in range(25)])
    assert alone.equals(fit.predict()[:25])


def test_a_missing_column_is_named(grow, survey):
    with pytest.raises(ValueError, match=r"newdata has no column 'age'.*Rename 'Age '"):
        grow("buys ~ age", survey).predict(survey.rename(columns={"age": "Age "}))


@pytest.mark.parametrize("kind", ["prob", "class", "vector", "matrix", "node"])
def test_empty_new_data_gives_empty_predictions(grow, survey, kind):
    fit = grow("buys ~ .", survey)
    assert fit.predict(pd.DataFrame(columns=survey.columns), kind).shape == (
        fit.predict(type=kind)[:0].shape
    )


@pytest.mark.parametrize("nothing", [np.nan, None, pd.NaT, pd.NA])
def test_a_column_of_missing_values_fits_any_type(grow, survey, nothing):
    fit = grow("buys ~ .", survey)
    for name in ["income", "region", "joined"]:
        typed = survey.assign(**{name: survey[name].where(survey["age"] < 0)})
        assert fit.predict(survey.assign(**{name: nothing})).equals(fit.predict(typed))


@pytest.mark.parametrize(
    ("trained", "new"),
    [
        ([1, 5], ["1", " 5.0"]),
        ([1, 5], pd.Categorical([1, 5], [5, 1])),
        ([0, 1], [False, True]),
        ([False, True], [0.0, 1.0]),
        ([False, True], ["false", "TRUE"]),
        ([False, True], pd.Categorical([False, True])),
        (["a", "b"], pd.Categorical(["a", "b"], ["unused", "b", "a"], ordered=True)),
        (pd.Categorical([1, 5]), [1.0, 5.0]),
        (pd.Categorical([1, 5]), ["1.0", "5"]),
        (pd.Categorical([0.5, 2.0]), [0.5, 2]),
        (pd.Categorical(["01", "02"]), [1, 2]),
        (["False", "True"], [False, True]),
        (pd.Categorical([False, True]), ["False", "true"]),
        (DAYS, ["2020-01-01", "2020-03-01"]),
        (DAYS, MOMENTS),
        (DAYS, pd.Categorical(DAYS)),
        (MOMENTS, pd.to_datetime(["2020-01-01", "2020-03-02"])),
        (MOMENTS, ["2020-01-01", "2020-03-01T12:30"]),
        (MOMENTS.tz_localize("UTC"), MOMENTS.tz_localize("UTC").tz_convert("Asia/Tokyo")),
        (MOMENTS.tz_localize("UTC"), ["2020-01-01 00:00Z", "2020-03-01 13:30:00+01"]),
        (pd.Categorical(DAYS), DAYS.date),
        (pd.Categorical(DAYS.date), DAYS),
        (pd.Categorical(["2020-01-01", "2020-03-01"]), DAYS),
        (BANDS, pd.cut([1, 19], [-10.0, 0.0, 10.0, 20.0])),
        (BANDS, ["(0, 10]", "(10, 20]"]),
        (BANDS, pd.IntervalIndex(BANDS)),
        (pd.IntervalIndex(BANDS), BANDS),
    ],
)
def test_a_changed_type_is_converted_where_that_is_exact(grow, trained, new):
    assert classes(fitted_to(grow, trained), new) == ["first", "second"]


@pytest.mark.parametrize(
    ("trained", "new"),
    [
        ([1, 5], ["1", "?"]),
        ([1, 5], ["1,5", "5"]),
        ([1, 5], DAYS),
        ([1, 5], BANDS),
        ([False, True], [0, 2]),
        ([False, True], ["no", "yes"]),
        (["a", "b"], [0, 1]),
        (["a", "b"], [False, True]),
        (["a", "b"], DAYS),
        (BANDS, [5, 15]),
        (DAYS, [18262, 18322]),
        (DAYS, ["01/02/2020", "03/01/2020"]),
        (DAYS, ["2020-01-01", "2020-02-30"]),
        (MOMENTS, MOMENTS.tz_localize("UTC")),
        (MOMENTS.tz_localize("UTC"), MOMENTS),
        (MOMENTS.tz_localize("UTC"), ["2020-01-01 00:00Z", "2020-03-01 13:30"]),
        (DAYS - DAYS[0], [0, 60]),
    ],
)
def test_any_other_change_of_type_is_refused(grow, trained, new):
    with pytest.raises(TypeError, match=r"Column 'x' held .* in the fit, and now holds"):
        classes(fitted_to(grow, trained), new)


def test_unseen_levels_give_one_warning_and_count_as_missing(survey):
    fit = rp.rpart("buys ~ . + factor(region)", survey, xval=0)
    odd = survey["age"] % 2 == 1
    new = survey.assign(
        region=survey["region"].mask(odd, np.where(survey["owner"], "Mars", "EAST"))
    )
    with pytest.warns(rp.TreeWarning, match="never saw: 'EAST', 'Mars'.*recode") as caught:
        predicted = fit.predict(new)
    assert [warning.filename for warning in caught] == [__file__]
    assert predicted.equals(fit.predict(survey.assign(region=survey["region"].mask(odd))))


@pytest.mark.parametrize("term", ["x", "I(x > 'M')", "I('M' < as.factor(x))", "x + I(x >= 'L')"])
@pytest.mark.filterwarnings("ignore:Some rows lack")
def test_an_unseen_level_has_no_place_in_an_order(grow, term):
    x = pd.Series(["S", "M", "L"] * 20, dtype=SIZES)
    fit = grow(f"y ~ {term}", pd.DataFrame({"x": x, "y": np.where(x == "L", "big", "small")}))
    with pytest.warns(rp.TreeWarning) as caught:
        assert classes(fit, ["XS", "L", None]) == ["small", "big", "small"]
    assert sum("'x' has levels that the fit never saw: 'XS'" in str(w.message) for w in caught) == 1


@pytest.mark.parametrize("term", ["I(x != 'a')", "I(!x %in% c('a'))"])
def test_an_unseen_level_is_simply_unequal(grow, term):
    with pytest.warns(rp.TreeWarning, match="never saw: 'c'. They match none"):
        assert classes(fitted_to(grow, ["a", "b"], term), ["a", "c"]) == ["first", "second"]


def test_bands_cut_elsewhere_are_unseen_levels(grow):
    with pytest.warns(rp.TreeWarning, match="never saw: Interval"):
        classes(fitted_to(grow, BANDS), pd.cut([5, 15], [0, 11, 20]))


def test_a_level_found_only_in_dropped_rows_is_unseen(grow, survey):
    fit = grow("buys ~ region", survey, subset=survey["region"] != "east")
    assert list(fit.design_matrix["region"].cat.categories) == ["North", "south", "West"]
    with pytest.warns(rp.TreeWarning, match="never saw: 'east'"):
        fit.predict(survey.dropna())


@pytest.mark.parametrize("term", ["I(ordered(x) > 'b')", "I(ordered(factor(x)) >= 'c')"])
def test_a_row_is_ranked_alike_whichever_rows_come_with_it(grow, term):
    fit = grow(f"y ~ {term}", pd.DataFrame({"x": list("abcd") * 20, "y": list("llhh") * 20}))
    assert [classes(fit, [x]) for x in "abcd"] == [["l"], ["l"], ["h"], ["h"]]


def test_codes_that_are_one_number_are_refused_as_numbers(grow):
    fit = fitted_to(grow, pd.Categorical(["1.1", "1.10"]), "factor(x)")
    with pytest.raises(TypeError, match=r"could be any of '1.1', '1.10'"):
        classes(fit, [1.1])
    assert classes(fit, ["1.10"]) == ["second"]


def test_text_with_an_underscore_is_not_the_level_of_its_digits(grow):
    fit = fitted_to(grow, pd.Categorical([123, 45]))
    assert classes(fit, ["123", "45.0"]) == ["first", "second"]
    with pytest.warns(rp.TreeWarning, match="never saw: '12_3'"):
        classes(fit, ["12_3", "45"])
    assert classes(fitted_to(grow, pd.Categorical(["1_2", "12"]), "factor(x)"), [12]) == ["second"]


@pytest.mark.parametrize("table", [pl.DataFrame, pa.table])
def test_large_integers_keep_their_levels_beside_a_gap(grow, table):
    codes = [2**60, 2**60 + 1]
    fit = fitted_to(grow, pd.Categorical(codes))
    with pytest.warns(rp.TreeWarning, match="Some rows lack"):
        assert list(fit.predict(table({"x": [*codes, None]}), "class"))[:2] == ["first", "second"]
    with pytest.raises(TypeError, match=r'may have rounded them\. Read it with dtype="Int64"'):
        classes(fit, np.array(codes, float))
    with pytest.raises(TypeError, match="may have rounded them"):
        classes(fit, pd.Categorical(np.array(codes, float)))
    assert classes(fit, pd.array(codes, "Int64")) == ["first", "second"]


def test_a_formula_names_a_large_integer_in_quotes(grow):
    codes = pd.Categorical([2**60, 2**60 + 1])
    with pytest.raises(ValueError, match="which a formula rounds"):
        fitted_to(grow, codes, f"I(x == {2**60 + 1})")
    fit = fitted_to(grow, codes, f'I(x == "{2**60 + 1}")')
    assert fit.design_matrix.iloc[:2, 0].tolist() == [False, True]


def test_a_null_in_an_arrow_dictionary_merges_no_large_integers(grow):
    x = pa.array([2**60, 2**60 + 1, None] * 20).dictionary_encode(null_encoding="encode")
    assert grow("y ~ x", pa.table({"x": x, "y": range(60)})).design_matrix["x"].nunique() == 2


@pytest.mark.parametrize("term", ['I(x == "0.1")', 'I(x %in% c("0.1"))'])
def test_a_single_precision_level_meets_its_decimal_in_quotes(grow, term):
    fit = fitted_to(grow, pd.Categorical(np.float32([0.1, 0.2])), term)
    assert fit.design_matrix.iloc[:2, 0].tolist() == [True, False]


def test_new_text_meets_another_columns_number_as_old_text_does(grow):
    data = pd.DataFrame({"a": ["01", "x"] * 20, "b": 1, "y": ["same", "other"] * 20})
    new = pd.DataFrame({"a": ["03", "04"], "b": 3})
    assert list(grow("y ~ I(a == b)", data).predict(new, "class")) == ["same", "other"]


def test_a_level_at_midnight_is_found_with_its_hours_written_out(grow):
    texts = ["2020-01-01 00:00:00", "2020-03-01T12:30:00"]
    assert classes(fitted_to(grow, pd.Categorical(MOMENTS)), texts) == ["first", "second"]
    assert classes(fitted_to(grow, texts, "factor(x)"), MOMENTS) == ["first", "second"]


@pytest.mark.parametrize("term", ["I(x == 1.1)", "I(x %in% c(1.1))", "match(x, c(1.1, 2))"])
def test_a_number_in_a_formula_must_name_one_level(grow, term):
    with pytest.raises(ValueError, match=r"any of '1.1', '1.10' in 'x'. Write the level in quotes"):
        fitted_to(grow, ["1.1", "1.10"], term)
    fit = fitted_to(grow, ["1.1", "1.10"], 'I(x == "1.1")')
    assert classes(fit, ["1.1", "1.10"]) == ["first", "second"]


def test_a_new_level_that_the_formula_names_draws_no_warning(grow):
    fit = fitted_to(grow, ["a", "b"], 'I(x %in% c("a", "z"))')
    assert classes(fit, ["z", "b"]) == ["first", "second"]


def test_times_of_day_are_ordered_in_any_form(grow):
    fit = fitted_to(grow, [datetime.time(9), datetime.time(17, 30)])
    times = [datetime.time(0, 5), datetime.time(23, 59, 59)]
    for new in times, ["00:05", "23:59:59"], pd.to_timedelta(["00:05:00", "23:59:59"]):
        assert classes(fit, new) == ["first", "second"]
    assert re.fullmatch(r"x <=? (09:00|13:15):00", fit.rules()["rule"].min())


def test_a_gap_that_only_the_default_branch_can_place_is_pointed_out(grow, survey):
    fit = grow("buys ~ age", survey)
    with pytest.warns(rp.TreeWarning, match="Some rows lack 'age', which no row that grew"):
        fit.predict(pd.DataFrame({"age": [30, None]}))
    assert len(grow("buys ~ income + owner", survey).predict(survey)) == len(survey)
    twins = survey.assign(months=12 * survey["age"])
    placed = rp.rpart("buys ~ age + months", twins, xval=0).predict(twins.assign(age=None))
    assert len(placed) == len(survey)
