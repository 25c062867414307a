"""Columns as other programs and files give them: the clean result, or a message with the cause."""

import datetime
import io
import sys

import numpy as np
import pandas as pd
import pytest

import rpartpy as rp

TITANIC, STAGEC = rp.datasets.load("ptitanic"), rp.datasets.load("stagec")
SCHOOLS = {1.0: "Primary", 2.0: "Secondary", 3.0: "College", 4.0: "Master"}


def simulate_survey(row_count=3000):
    """Return a frame with the dtypes and the `attrs` that `pandas.read_spss` gives."""
    random = np.random.default_rng(0)
    school, region = random.integers(1, [[5], [7]], (2, row_count)).astype(float)
    age = np.where(random.random(row_count) < 0.03, 99.0, random.integers(18, 90, row_count))
    chance = 0.1 * school + 0.25 * np.isin(region, [2, 5]) + 0.2 * (age > 60) * (age < 99)
    data = pd.DataFrame(
        {
            "school": pd.Series(school).map(SCHOOLS).astype("category"),
            "region": region,
            "age": pd.Series(age, dtype=object).replace(99.0, "Refused").astype("category"),
            "buy": np.where(random.random(row_count) < chance, "Yes", "No"),
        }
    )
    data.attrs = {
        "variable_value_labels": {"school": SCHOOLS, "age": {99.0: "Refused"}},
        "variable_measure": {"school": "nominal", "region": "nominal", "age": "scale"},
    }
    return data


def test_the_status_coding_is_read_before_the_subset():
    data = pd.DataFrame({"time": np.arange(1.0, 61), "status": [1] * 30 + [1, 2] * 15, "x": 0.0})
    with pytest.raises(ValueError, match="no events"):
        rp.rpart("Surv(time, status) ~ x", data, subset=data["time"] <= 30)


def test_a_duration_as_survival_time_is_in_days():
    data = pd.DataFrame({"stay": pd.to_timedelta(np.arange(1, 41), "D"), "event": 1, "x": 0.0})
    fit = rp.rpart("Surv(stay, event) ~ x", data, xval=0)
    assert fit.survival(times=[10]).iloc[0, 0] == pytest.approx(0.75)
    assert fit.evaluate(data).nodes["estimate"].iloc[0] == pytest.approx(1)


@pytest.mark.parametrize(
    "time",
    [
        "{stay} / 365.25",
        "as.numeric({stay})",
        "pmin({stay}, 25)",
        "{stay} + 1",
        "{end} - {start} + 1",
    ],
)
def test_a_survival_times_whole_expression_is_in_days(time):
    days = np.arange(1, 41)
    start = pd.Timestamp("2020-01-01 08:30")
    data = pd.DataFrame({"stay": pd.to_timedelta(days, "D"), "start": start, "days": days, "x": 0})
    data["end"] = data["start"] + data["stay"]
    names = (
        {"stay": "stay", "end": "end", "start": "start"},
        {"stay": "days", "end": "days", "start": 0},
    )
    fits = (rp.rpart(f"Surv({time.format(**each)}) ~ x", data, xval=0) for each in names)
    np.testing.assert_allclose(*(fit.predict(type="median") for fit in fits))


@pytest.mark.parametrize(
    ("response", "equivalent"),
    [
        ("survival::Surv(pgtime, pgstat)", "Surv(pgtime, pgstat)"),
        ('Surv(pgtime, pgstat, type = "right")', "Surv(pgtime, pgstat)"),
        ("Surv(pgtime)", "Surv(pgtime, pgtime > 0)"),
        ("as.integer(-pgtime)", "ceiling(-pgtime)"),
    ],
)
def test_other_spellings_of_a_response(response, equivalent):
    fits = (rp.rpart(f"{y} ~ age + grade", STAGEC, xval=0) for y in (response, equivalent))
    pd.testing.assert_frame_equal(*(fit.cptable for fit in fits))


@pytest.mark.parametrize("grow", [rp.rpart, rp.chaid])
@pytest.mark.parametrize("formula", ["log(profit) ~ sales", "sales ~ sqrt(profit) + sales2"])
def test_the_log_or_root_of_a_negative_number_is_reported(grow, formula):
    data = pd.DataFrame({"profit": np.arange(60) - 9.5, "sales": range(60), "sales2": range(60)})
    with pytest.warns(rp.TreeWarning, match=r"\(profit\) has no value in 10 of the rows"):
        grow(formula, data)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (
            pd.Categorical(np.arange(300) % 100, ordered=True),
            "a categorical that looks like numbers",
        ),
        (["Rate your visit", "Q2", *map(str, np.arange(298) % 7)], "text that looks like numbers"),
        (
            [datetime.datetime(2020, 1, 2), 43831] * 150,
            "mixes (dates and numbers|numbers and dates)",
        ),
    ],
)
def test_misread_numbers_get_one_warning(column, message):
    with pytest.warns(rp.TreeWarning, match=message) as caught:
        rp.rpart("y ~ x", pd.DataFrame({"x": column, "y": np.arange(300.0)}), xval=0)
    assert len(caught) == 1


def test_a_frame_of_one_column_suggests_the_separator():
    data = pd.read_csv(io.StringIO("y;a;b\n" + "1;2;3\n" * 30))
    with pytest.raises(ValueError, match="sep="):
        rp.rpart("`y;a;b` ~ .", data)


@pytest.mark.parametrize("name", ["อายุ", "उम्र"])
def test_a_name_with_combining_marks_needs_no_backticks(name):
    fit = rp.rpart(f"pgstat ~ {name}", STAGEC.rename(columns={"age": name}), xval=0)
    assert list(fit.design_matrix) == [name]


def test_a_renamed_spss_column_is_reported():
    with pytest.warns(rp.TreeWarning, match="'area'"):
        rp.chaid("buy ~ area", simulate_survey().rename(columns={"region": "area"}))


def test_the_warning_names_the_likeliest_old_name():
    survey = simulate_survey()
    survey.attrs["variable_measure"] = {"wave": "nominal"} | survey.attrs["variable_measure"]
    with pytest.warns(rp.TreeWarning, match="describes 'region'"):
        rp.chaid("BUY ~ REGION", survey.rename(columns=str.upper))


@pytest.mark.parametrize("grow", [rp.rpart, rp.chaid])
def test_a_nominal_response_without_labels_is_classified(grow):
    assert len(grow("region ~ buy", simulate_survey(), xval=0).classes) == 6


def test_a_floating_code_goes_by_its_label_and_leaves_ranges_whole(tmp_path):
    survey = simulate_survey()
    by_code, by_label = (
        rp.chaid("buy ~ age", survey, {"age": rp.Floating(c)}) for c in (99, "Refused")
    )
    assert str(by_label) == str(by_code)
    by_label.split(0, "age", at=[29, 49, 64], grow=False).save(tmp_path / "fit.json")
    text = " ".join(rp.load(tmp_path / "fit.json").rules()["rule"])
    assert "Refused" in text
    assert "98" not in text


def test_monotonic_follows_the_order_of_the_codes():
    fit = rp.chaid("buy ~ school", simulate_survey(), {"school": "monotonic"}, alpha_merge=1)
    assert fit.nodes["condition"].str.split().str[-1].tolist()[1:] == list(SCHOOLS.values())


@pytest.mark.parametrize("grow", [rp.rpart, rp.chaid])
@pytest.mark.filterwarnings("ignore:.*classes that the fit never saw")
def test_an_unseen_class_in_a_test_set_is_an_error_of_the_tree(grow, tmp_path):
    fit = grow("survived ~ sex + pclass", TITANIC, xval=0)
    test = TITANIC[::5].astype({"survived": str})
    test.iloc[0, test.columns.get_loc("survived")] = "unknown"
    with pytest.warns(rp.TreeWarning, match="count as errors of the tree"):
        result = fit.evaluate(test)
    is_right = fit.predict(test, "class").astype(str) == test["survived"]
    assert result.metrics.at["accuracy", "estimate"] == pytest.approx(is_right.mean())
    pd.testing.assert_frame_equal(fit.confusion(test), result.confusion)
    assert fit.gains(newdata=test, revenue=2)["n"].sum() == len(test)
    fit.report(tmp_path / "fit.md", newdata=test)
    assert "unknown" in (tmp_path / "fit.md").read_text("utf-8")


def test_a_test_row_that_is_left_out_draws_no_routing_warning(recwarn):
    data = rp.datasets.load("kyphosis").reset_index(drop=True).reindex(range(82))
    rp.rpart("Kyphosis ~ .", data, xval=0).evaluate(data)
    assert not recwarn.list


def test_an_arrow_record_batch_gives_the_same_tree():
    pyarrow = pytest.importorskip("pyarrow")
    data = STAGEC[["pgtime", "age", "grade"]].reset_index(drop=True)
    fits = (
        rp.rpart("pgtime ~ .", d, xval=0) for d in (data, pyarrow.RecordBatch.from_pandas(data))
    )
    assert len(set(map(str, fits))) == 1


def test_stderr_needs_no_isatty(monkeypatch):
    monkeypatch.setattr(sys, "stderr", object())
    assert len(rp.rpart("survived ~ sex", TITANIC, seed=1).nodes) == 3


def test_a_seed_past_rs_range_repeats_its_folds():
    first, second = (rp.rpart("age ~ .", TITANIC, seed=2**32 - 1).cptable for _ in range(2))
    pd.testing.assert_frame_equal(first, second)
