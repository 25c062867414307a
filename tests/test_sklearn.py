import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks

import rpartpy as rp
from rpartpy.sklearn import ChaidClassifier, ChaidRegressor, RpartClassifier, RpartRegressor

ESTIMATORS = [
    RpartClassifier(),
    RpartRegressor(),
    ChaidClassifier(),
    ChaidRegressor(),
    ChaidClassifier(min_parent=10, min_child=3),
    ChaidRegressor(min_parent=10, min_child=3),
]


def cannot_apply(estimator):
    reasons = {}
    if isinstance(estimator, RpartClassifier | RpartRegressor):
        reasons["check_sample_weight_equivalence_on_dense_data"] = (
            "as in R, minsplit and minbucket count rows whatever their weights"
        )
    return reasons


@pytest.mark.filterwarnings("ignore::rpartpy.TreeWarning")
@parametrize_with_checks(ESTIMATORS, expected_failed_checks=cannot_apply)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def titanic():
    data = rp.datasets.load("ptitanic").astype({"sex": object})
    return data.drop(columns="survived"), data["survived"]


@pytest.mark.parametrize(
    ("estimator", "grow"), [(RpartClassifier, rp.rpart), (ChaidClassifier, rp.chaid)]
)
def test_a_classifier_is_the_function(titanic, estimator, grow):
    X, y = titanic
    before, fit = X.copy(), grow("survived ~ .", X.assign(survived=y))
    model = estimator().fit(X, y)
    assert str(model.tree_) == str(fit)
    assert model.predict(X).tolist() == fit.predict(type="class").tolist()
    np.testing.assert_array_equal(model.predict_proba(X), fit.predict()[model.classes_])
    np.testing.assert_array_equal(model.apply(X), fit.predict(type="node"))
    shares = pd.Series(model.feature_importances_, model.feature_names_in_)
    expected = fit.variable_importance / fit.variable_importance.sum()
    np.testing.assert_allclose(shares[expected.index], expected)
    pd.testing.assert_frame_equal(X, before)


@pytest.mark.parametrize(
    ("estimator", "grow"),
    [(RpartRegressor, rp.rpart), (ChaidRegressor, lambda *given: rp.chaid(*given, test="f"))],
)
def test_a_regressor_is_the_function_even_for_two_values(titanic, estimator, grow):
    X, y = titanic[0], (titanic[1] == "survived") * 1.0
    expected = grow("y ~ .", X.assign(y=y)).predict()
    np.testing.assert_array_equal(estimator().fit(X, y).predict(X), expected)


@pytest.mark.parametrize("estimator", [RpartClassifier, ChaidClassifier])
def test_frames_in_other_forms_give_the_same_predictions(titanic, estimator):
    X, y = titanic
    expected = estimator().fit(X, y).predict_proba(X)
    for form in [
        X.set_axis(["y", "y_", "a b`c", ".", "log(x) ~"], axis=1),
        X.set_axis([4, 3, 2, 1, 0], axis=1),
        X.set_axis([7] * len(X)),
        X.to_numpy(),
        X.to_numpy().tolist(),
        pl.from_pandas(X),
    ]:
        np.testing.assert_array_equal(estimator().fit(form, y).predict_proba(form), expected)


def test_an_ordered_response_keeps_its_order_and_classes_are_sorted():
    x = np.arange(300.0)
    y = pd.Series(pd.cut(x, 3, labels=["low", "mid", "high"])).cat.add_categories("unused")
    model = ChaidClassifier(test="ordinal", bins=3).fit(x[:, None], y)
    assert model.tree_.classes == ["low", "mid", "high"]
    assert model.classes_.tolist() == ["high", "low", "mid"]
    assert model.predict([[0], [150], [299]]).tolist() == ["low", "mid", "high"]
    assert model.predict_proba([[0], [150], [299]]).argmax(axis=1).tolist() == [1, 2, 0]


@pytest.mark.parametrize("name", ["survived", "who `lived`", 0])
@pytest.mark.parametrize("estimator", [RpartClassifier, ChaidClassifier])
def test_the_tree_knows_its_response_by_name(titanic, estimator, name):
    X, y = titanic[0], titanic[1].rename(name)
    model = estimator().fit(X, y)
    counts = model.tree_.confusion(X.join(y)).to_numpy()
    assert counts.trace() / counts.sum() == model.score(X, y)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_the_tags_say_what_x_may_hold(estimator):
    tags = get_tags(estimator).input_tags
    assert (tags.string, tags.categorical, tags.allow_nan) == (True, True, True)


def test_cross_validation_is_for_pruning_or_on_request(titanic):
    X, y = titanic
    assert RpartClassifier().fit(X, y).tree_.cv_risk is None
    pruned = RpartClassifier(cp=0.002, prune="1se", xval=3, random_state=1).fit(X, y)
    fit = rp.rpart("y ~ .", X.assign(y=y), cp=0.002, xval=3, seed=1)
    assert str(pruned.tree_) == str(fit.prune("1se")) != str(fit)
    unpruned = RpartClassifier(cp=0.002, xval=3, random_state=1).fit(X, y)
    assert unpruned.tree_.cptable.equals(fit.cptable)


def test_weights_and_parms_reach_the_tree(titanic):
    X, y = titanic[0], titanic[1].rename(None)
    data, weights = X.assign(y=y), np.arange(len(X)) % 3 + 1
    parms = {"split": "information", "prior": {"died": 0.3, "survived": 0.7}}
    for model, given, fit in [
        (RpartClassifier(**parms), weights, rp.rpart("y ~ .", data, weights=weights, parms=parms)),
        (ChaidClassifier(), weights, rp.chaid("y ~ .", data, weights=weights)),
        (ChaidClassifier(), weights / 2, rp.chaid("y ~ .", data, survey_weights=weights / 2)),
        (
            ChaidClassifier(weight_type="survey"),
            weights,
            rp.chaid("y ~ .", data, survey_weights=weights),
        ),
    ]:
        assert str(model.fit(X, y, sample_weight=given).tree_) == str(fit)


@pytest.mark.parametrize(
    ("estimator", "depth"), [(RpartClassifier, "maxdepth"), (ChaidClassifier, "max_depth")]
)
def test_in_pipelines_searches_and_ensembles(titanic, estimator, depth):
    X, y = titanic
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(estimator(), {depth: [1, 3]}, cv=folds, scoring="roc_auc").fit(X, y)
    assert search.best_params_ == {depth: 3}
    pipeline = make_pipeline(SimpleImputer(strategy="most_frequent"), estimator())
    assert cross_val_score(pipeline, X, y, cv=folds).min() > 0.72
    numbers = X[["sibsp", "parch"]].assign(male=X["sex"] == "male")
    boosted = AdaBoostClassifier(estimator(**{depth: 1}), n_estimators=3, random_state=0)
    assert boosted.fit(numbers, y).score(numbers, y) > 0.75


def test_a_pickled_estimator_holds_no_rows(titanic):
    X, y = titanic
    X, y = pd.concat([X] * 4, ignore_index=True), pd.concat([y] * 4, ignore_index=True)
    assert len(pickle.dumps(RpartClassifier().fit(X, y))) < X["age"].nbytes / 2


def test_the_import_without_scikit_learn_gives_the_install_command():
    code = "import sys; sys.modules['sklearn'] = None; import rpartpy.sklearn"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert 'pip install "scikit-learn"' in result.stderr


@pytest.mark.parametrize("form", [lambda y: y, pl.Series.to_frame])
@pytest.mark.filterwarnings("error")
def test_a_loss_follows_the_order_of_a_polars_enum(form):
    y = pl.Series("y", ["low"] * 70 + ["high"] * 30, pl.Enum(["low", "high"]))
    model = RpartClassifier(loss=[[0, 1], [5, 0]]).fit(np.zeros((100, 1)), form(y))
    assert model.predict([[0]]).tolist() == ["high"]
