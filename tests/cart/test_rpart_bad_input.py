"""Bad input raises an error that names the cause."""

import numpy as np
import pandas as pd
import pytest

import rpartpy as rp

DATA = rp.datasets.load("kyphosis")
FORMULA = "Kyphosis ~ Age + Number + Start"
ONES = np.ones(81)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("Kyphosis ~ Agee", "Did you mean 'Age'"),
        ("kyphosis ~ Age", "Did you mean 'Kyphosis'"),
        ("Kyphosis ~ Age * Start", "(?i)interaction"),
        ("Kyphosis ~ Age:Start", "(?i)interaction"),
        ("Kyphosis ~ 1", "predictor"),
        ("Kyphosis ~ Age + offset(Start)", "cannot use an offset"),
        ("Surv(Age, Number) ~ Start", "status in Surv"),
        ("Surv(Age, Age < 0) ~ Start", "no events"),
        ("cbind(Age, 3 - Number) ~ Start", "Events cannot be negative"),
    ],
)
def test_formulas(formula, message):
    with pytest.raises(ValueError, match=message):
        rp.rpart(formula, DATA)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"minsplt": 5}, TypeError, "Did you mean 'minsplit'"),
        ({"control": {"minsplt": 5}}, ValueError, "Did you mean 'minsplit'"),
        ({"control": 5}, TypeError, "rpart_control"),
        ({"method": "clas s"}, ValueError, "Did you mean 'class'"),
        ({"method": "exp"}, ValueError, r"needs Surv\(time, status\)"),
        ({"method": "poisson"}, ValueError, "holds categories"),
        ({"method": len}, TypeError, "init, eval, split and error"),
        ({"weights": -ONES}, ValueError, "must not be negative"),
        ({"weights": ONES * np.nan}, ValueError, "missing"),
        ({"weights": ONES * 0}, ValueError, "Every weight is zero"),
        ({"weights": ONES * 1e200}, ValueError, "too extreme"),
        ({"weights": ONES[1:]}, ValueError, "each of the 81 rows"),
        ({"weights": "Numbr"}, ValueError, "Did you mean 'Number'"),
        ({"subset": ONES < 0}, ValueError, "subset is False in every row"),
        ({"parms": "gini"}, TypeError, "parms must be a dict"),
        ({"parms": {"priors": [0.5, 0.5]}}, ValueError, "Did you mean 'prior'"),
        ({"parms": {"split": "gni"}}, ValueError, "Did you mean 'gini'"),
        ({"parms": {"prior": [0.2, 0.3, 0.5]}}, ValueError, "each of the classes"),
        ({"parms": {"prior": [0.2, 0.3]}}, ValueError, "sums to 0.5"),
        ({"parms": {"prior": [-1, 2]}}, ValueError, "negative"),
        ({"parms": {"prior": [0.5, [0.5]]}}, ValueError, "prior must be numbers"),
        ({"parms": {"prior": {"absent": 1}}}, ValueError, "no entry for 'present'"),
        ({"parms": {"loss": np.ones((3, 3))}}, ValueError, "2 rows"),
        ({"parms": {"loss": [0, 1, 1, 0]}}, ValueError, "2 rows"),
        ({"parms": {"loss": [[0, 1], [1]]}}, ValueError, "loss must be numbers"),
        ({"parms": {"loss": [[1, 1], [1, 0]]}}, ValueError, "diagonal"),
        ({"parms": {"loss": [[0, 0], [1, 0]]}}, ValueError, "row of zeros"),
        ({"cost": [1, 2]}, ValueError, "one entry for each of 'Age'"),
        ({"cost": [1, 0, 1]}, ValueError, "above 0"),
        ({"cost": {"age": 2}}, ValueError, "Did you mean 'Age'"),
        ({"cp": np.nan}, ValueError, "cp must be"),
        ({"cp": np.inf}, ValueError, "cp must be a finite"),
        ({"cp": [0.1, 0.2]}, TypeError, "single number"),
        ({"minbucket": -5}, ValueError, "minbucket must be at least 0"),
        ({"maxdepth": 0}, ValueError, "between 1 and 30"),
        ({"usesurrogate": 3}, ValueError, "between 0 and 2"),
        ({"xval": 1}, ValueError, "holds no rows out"),
        ({"xval": -2}, ValueError, "xval must be at least 0"),
        ({"xval": [1, 2]}, ValueError, "2 labels, for 81 rows"),
        ({"xval": ONES}, ValueError, "only one distinct label"),
        ({"xval": ONES * np.nan}, ValueError, "no label in rows"),
        ({"seed": "1"}, TypeError, "seed must be a single number"),
        ({"n_jobs": 0}, ValueError, "n_jobs cannot be 0"),
        ({"prune_by": "gni"}, ValueError, "Did you mean 'gini'"),
    ],
)
def test_arguments(options, error, message):
    with pytest.raises(error, match=message):
        rp.rpart(FORMULA, DATA, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"parms": {"split": "gini"}}, "takes no parms"), ({"prune_by": "gini"}, "for class trees")],
)
def test_class_arguments_on_a_regression(options, message):
    with pytest.raises(ValueError, match=message):
        rp.rpart("Age ~ Start", DATA, **options)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (DATA.head(0), "no rows"),
        (DATA.assign(Age=np.nan), "every predictor is missing"),
        (DATA.assign(Kyphosis=None), "response 'Kyphosis' is missing"),
    ],
)
def test_nothing_to_fit(data, message):
    with pytest.raises(ValueError, match=message):
        rp.rpart("Kyphosis ~ Age", data)


def test_rows_without_a_class_are_dropped():
    fit = rp.rpart(FORMULA, DATA.assign(Kyphosis=DATA.Kyphosis.mask(DATA.index == 0)))
    assert str(fit).startswith("n=80 (1 observation deleted due to missingness)")


def test_control_is_checked_at_once():
    with pytest.raises(TypeError, match="Did you mean 'minsplit'"):
        rp.rpart_control(minsplt=5)
    with pytest.raises(ValueError, match="maxdepth"):
        rp.rpart_control(maxdepth=31)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda fit: fit.prune(), TypeError, "either a cp"),
        (lambda fit: fit.prune(0.1, leaves=2), TypeError, "either a cp"),
        (lambda fit: fit.prune("2se"), ValueError, "Did you mean '1se'"),
        (lambda fit: fit.prune(np.nan), ValueError, "cp must be"),
        (lambda fit: fit.prune(leaves=0), ValueError, "at least 1"),
        (lambda fit: fit.snip(2).prune("min"), ValueError, "needs xerror"),
        (lambda fit: fit.snip(99), ValueError, "no node 99"),
        (lambda fit: fit.path([1, 7]), ValueError, "no node 7"),
        (lambda fit: fit.predict(type="probs"), ValueError, "Did you mean 'prob'"),
        (lambda fit: fit.predict(pd.DataFrame({"Age": [1]})), ValueError, "'(Start|Number)'"),
        (lambda fit: fit.residuals("person"), ValueError, "Did you mean 'pearson'"),
        (lambda fit: fit.xpred(0), ValueError, "at least 2 folds"),
        (lambda fit: fit.printcp(digits=0), ValueError, "digits must be between"),
        (lambda fit: rp.printcp(fit.cptable), TypeError, r"result of rpart\(\)"),
    ],
)
def test_methods_of_a_fit(call, error, message):
    with pytest.raises(error, match=message):
        call(rp.rpart(FORMULA, DATA, seed=1))


def test_rpart_control_shows_its_defaults_and_a_fit_takes_what_was_chosen():
    control, cars = rp.rpart_control(cp=0.001), rp.datasets.load("mtcars")
    assert control == {
        "minsplit": 20, "minbucket": 7, "cp": 0.001, "maxcompete": 4, "maxsurrogate": 5,
        "usesurrogate": 2, "surrogatestyle": 0, "maxdepth": 30, "xval": 10,
    }  # fmt: skip
    assert rp.rpart_control(minsplit=9)["minbucket"] == 3
    control["maxdepth"] = 2
    fit = rp.rpart("mpg ~ .", cars, control=control, minsplit=6)
    assert [fit.control[name] for name in ("cp", "maxdepth", "minbucket")] == [0.001, 2, 2]
    assert "rpart.control(cp = 0.001, maxdepth = 2)" in " ".join(str(fit.summary()).split())
