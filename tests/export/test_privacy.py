"""What a saved fit, a query or an estimator holds, and what it does not."""

import pickle

import numpy as np
import pandas as pd
import pytest

import rpartpy as rp
from rpartpy.sklearn import ChaidRegressor, RpartRegressor

pytestmark = pytest.mark.filterwarnings("ignore:'email' looks like an ID")
BOTH = pytest.mark.parametrize("grow", [rp.rpart, rp.chaid])


@pytest.fixture
def staff():
    """Simulated. The first row is the only chief."""
    random = np.random.default_rng(0)
    x, job = random.normal(size=600), np.array(["chief", *random.choice(["clerk", "nurse"], 599)])
    return pd.DataFrame(
        {
            "x": x,
            "email": [f"u{k}@corp.example" for k in range(600)],
            "job": job,
            "town": random.choice(["Ayr", "Ely", "Rye"], 600),
            "pay": (20_000 * (x > 0) + 9_000 * (job == "nurse") + random.normal(0, 900, 600)).round(
                2
            ),
        }
    )


@pytest.fixture
def saved(tmp_path):
    def save(fit):
        fit.save(tmp_path / "fit.json")
        return (tmp_path / "fit.json").read_text(), rp.load(tmp_path / "fit.json")

    return save


def test_no_count_table_is_kept(staff, saved):
    fit = rp.chaid("pay ~ x + email", staff)
    text, loaded = saved(fit)
    assert not any(repr(pay) in text for pay in staff["pay"])
    assert loaded.candidates(0)["groups"].tolist() == fit.candidates(0)["groups"].map(len).tolist()
    with pytest.raises(ValueError, match="needs the training rows"):
        loaded.merge_history(0, "x")


@pytest.mark.parametrize(
    "estimator", [ChaidRegressor(max_depth=1), RpartRegressor(maxsurrogate=0, maxdepth=1)]
)
def test_an_estimator_keeps_no_more_than_a_file(staff, estimator):
    pickled = pickle.dumps(estimator.fit(staff[["x", "town"]], staff["pay"]))
    assert b"Ayr" not in pickled
    assert not any(np.float64(pay).tobytes() in pickled for pay in staff["pay"])


@BOTH
@pytest.mark.parametrize(
    "term",
    [
        "is.na(email)",
        'I(email == "none" | x > 0)',
        'I(email %in% c("none") | x > 0)',
        "I(email == job | x > 0)",
    ],
)
def test_a_column_that_is_only_tested_keeps_no_levels(grow, term, staff, saved):
    data = staff.assign(email=staff["email"].mask(staff["x"] > 0))
    data.loc[3, "email"] = "none"
    text, loaded = saved(fit := grow(f"pay ~ {term}", data))
    assert "@corp" not in text
    assert len(fit.nodes) > 1
    assert loaded.predict(data).equals(fit.predict(data))


@BOTH
def test_a_level_is_not_kept_for_having_the_digits_of_a_tested_one(grow, staff, saved):
    data = staff.assign(job=staff["job"].map({"chief": "40_71", "nurse": "4071", "clerk": "5"}))
    text, loaded = saved(fit := grow('pay ~ I(job == "4071")', data))
    assert "40_71" not in text
    assert loaded.predict(data).equals(fit.predict(data))


@BOTH
def test_a_level_that_spells_nan_is_kept_like_any_other(grow, staff, saved):
    _, loaded = saved(grow('pay ~ I(job == "Nan")', staff.replace("nurse", "Nan")))
    with pytest.warns(rp.TreeWarning, match="never saw: 'NAN'"):
        loaded.predict(pd.DataFrame({"job": ["NAN", "clerk"]}))


def test_a_loaded_fit_still_notices_a_respelled_level(staff, saved):
    text, loaded = saved(rp.rpart('pay ~ I(job == "nurse")', staff))
    assert "clerk" not in text
    with pytest.warns(rp.TreeWarning, match="never saw: 'Nurse'"):
        loaded.predict(pd.DataFrame({"job": ["Nurse", "clerk"]}))


@BOTH
@pytest.mark.parametrize("dtype", ["category", object])
@pytest.mark.parametrize("way", ["subset", "weight", "response", "filter"])
def test_a_level_that_only_excluded_rows_had_is_withheld(grow, dtype, way, staff, saved):
    data, others = staff.astype({"job": dtype}), staff.index > 0
    fit = {
        "subset": lambda: grow("pay ~ job", data, subset=others),
        "weight": lambda: grow("pay ~ job", data, weights=others * 2),
        "response": lambda: grow("pay ~ job", data.assign(pay=data["pay"].where(others))),
        "filter": lambda: grow("pay ~ job", data[others]),
    }[way]()
    text, loaded = saved(fit)
    assert "chief" not in text + fit.to_sql("sqlite")
    assert (str(loaded), str(loaded.summary())) == (str(fit), str(fit.summary()))
    assert "<level" not in loaded.rules().to_string()
    with pytest.warns(rp.TreeWarning, match="never saw: 'chief'"):
        assert loaded.predict(data)[0] in fit.predict().tolist()


def test_a_competitor_and_a_pruned_split_keep_no_levels(staff, saved):
    fit = rp.rpart("pay ~ x + job", staff, maxsurrogate=0, xval=0)
    assert "nurse" in saved(fit)[0]
    text, loaded = saved(pruned := fit.prune(leaves=2))
    assert "nurse" not in text
    assert str(loaded.summary()) == str(pruned.summary())


@pytest.mark.parametrize("term", ["email", "I(email)", 'ifelse(x > 9, "none", email)'])
@pytest.mark.parametrize("dtype", ["category", object])
def test_ids_are_written_only_if_the_formula_says_factor(term, dtype, staff, saved, tmp_path):
    data = staff.assign(email=[f"u{k // 2}@corp.example" for k in range(600)]).astype(
        {"email": dtype}
    )
    fit = rp.rpart(f"factor(x > 0) ~ pay + {term}", data, xval=0)
    assert set(fit.nodes["variable"].dropna()) == {"pay"}
    for write in lambda: fit.to_sql("sqlite"), lambda: saved(fit):
        with pytest.raises(ValueError, match="300 levels of 'email'"):
            write()
    assert not list(tmp_path.iterdir())
    assert "@corp" in saved(rp.rpart(f"factor(x > 0) ~ pay + factor({term})", data, xval=0))[0]


@pytest.mark.filterwarnings("ignore::rpartpy.TreeWarning")
@pytest.mark.parametrize("term", ["as.character(number)", "as.numeric(factor(number))"])
def test_numbers_that_a_term_makes_levels_can_be_ids(term, staff, saved):
    fit = rp.rpart(f"pay ~ {term}", staff.assign(number=staff["pay"].rank() + 1000), xval=0)
    with pytest.raises(ValueError, match="600 levels of 'number'"):
        saved(fit)


def test_a_report_names_no_ids(staff, tmp_path):
    with pytest.raises(ValueError, match=r"report\(\) would write out the 600 levels of 'email'"):
        rp.rpart("pay ~ email", staff, xval=0).report(tmp_path / "fit.html")
    assert not list(tmp_path.iterdir())
    shared = staff.assign(email=[f"u{rank // 3}@corp.example" for rank in staff["x"].abs().rank()])
    as_surrogate = rp.rpart("pay ~ x + email", shared, xval=0, cost=[1, 9], maxdepth=1)
    assert "email" in as_surrogate.variable_importance
    as_surrogate.report(tmp_path / "fit.html")
    assert "@corp" not in (tmp_path / "fit.html").read_text()


def test_a_filler_does_not_hide_an_id(staff, saved):
    data = staff.assign(email=staff["email"].where(staff.index < 50, "none"))
    with pytest.raises(ValueError, match="levels of 'email'"):
        saved(rp.rpart("pay ~ email", data, xval=0))


def test_a_methods_parms_by_row_are_not_echoed(staff, saved):
    from export.saved_fits import LeastSquares

    few = staff[:50]
    fit = rp.rpart("pay ~ x", few, LeastSquares(), parms={"own": few["pay"].tolist()}, xval=0)
    assert repr(few["pay"].tolist()[7]) not in saved(fit)[0]
