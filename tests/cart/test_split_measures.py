"""The four textbook measures: to grow by, to prune by, and to report."""

import numpy as np
import pandas as pd
import pytest
from cart.cart_samples import leaves
from scipy.special import xlogy

import rpartpy as rp

MEASURES = ["deviance", "entropy", "misclassification", "gini"]
BOARD = rp.datasets.load("checkerboard")
IRIS = rp.datasets.load("iris")


def by_definition(fit, labels):
    counts = pd.crosstab(fit.predict(type="node"), labels).to_numpy()
    sizes, n = counts.sum(axis=1), counts.sum()
    shares = counts / sizes[:, None]
    deviance = -2 * xlogy(counts, shares).sum()
    return {
        "deviance": deviance,
        "entropy": deviance / (2 * n),
        "misclassification": sizes @ (1 - shares.max(axis=1)) / n,
        "gini": sizes @ (1 - (shares**2).sum(axis=1)) / n,
    }


@pytest.mark.parametrize("split", MEASURES)
def test_impurity_follows_the_definitions(split):
    fit = rp.rpart("Species ~ Sepal.Length + Sepal.Width", IRIS, parms={"split": split})
    assert leaves(fit) > 2
    assert fit.impurity().to_dict() == pytest.approx(by_definition(fit, IRIS.Species))


def test_impurity_needs_classes():
    with pytest.raises(ValueError, match="classification trees"):
        rp.rpart("Sepal.Length ~ .", IRIS).impurity()


@pytest.mark.parametrize("measure", MEASURES)
def test_prune_by_makes_the_measure_the_tables_error(measure, capsys):
    fit = rp.rpart("y ~ .", BOARD, minsplit=5, cp=0, prune_by=measure, seed=1)
    values = np.array([fit.prune(cp).impurity()[measure] for cp in fit.cptable["CP"]])
    np.testing.assert_allclose(fit.cptable["rel error"], values / values[0])
    assert np.isfinite(fit.cptable).all(axis=None)
    fit.printcp()
    named = "error" if measure == "misclassification" else measure
    assert f"Root node {named}: " in capsys.readouterr().out


@pytest.mark.parametrize("measure", ["gini", "entropy", "deviance"])
def test_the_held_out_error_is_the_brier_score_or_the_smoothed_log_loss(measure):
    formula, folds = "Species ~ Sepal.Length + Sepal.Width", np.arange(150) % 5
    options = {"prune_by": measure, "maxdepth": 1, "cp": 0}
    fit, loss = rp.rpart(formula, IRIS, xval=folds, **options), 0
    for fold in range(5):
        tree, held = rp.rpart(formula, IRIS[folds != fold], **options), IRIS[folds == fold]
        counts = tree.predict(held, "matrix").filter(like="count.").to_numpy()
        counts = counts + (measure != "gini") / 3
        shares, truth = (
            counts / counts.sum(axis=1)[:, None],
            pd.get_dummies(held.Species).to_numpy(),
        )
        loss += ((truth - shares) ** 2).sum() if measure == "gini" else -np.log(shares[truth]).sum()
    scale = 2 if measure == "deviance" else 1
    assert fit.cptable["xerror"].iloc[-1] * fit.frame.dev[1] == pytest.approx(scale * loss)


@pytest.mark.filterwarnings("ignore:The class.* fewer rows")
def test_a_fold_of_classes_with_no_prior_has_a_finite_error():
    data = pd.DataFrame({"x": range(6), "y": list("abbbbb")})
    fit = rp.rpart("y ~ x", data, parms={"prior": [1, 0]}, prune_by="gini", xval=2, seed=1)
    assert np.isfinite(fit.cptable).all(axis=None)


def test_pruning_by_impurity_keeps_a_split_that_changes_no_class():
    data = pd.DataFrame({"x": range(100), "y": ["a"] * 60 + ["b", "a", "a", "a"] * 10})
    sizes = [leaves(rp.rpart("y ~ x", data, maxdepth=1, prune_by=by)) for by in MEASURES]
    assert sizes == [2, 2, 1, 2]


def test_the_recipe_recovers_the_checkerboard_for_most_seeds():
    fits = [rp.rpart("y ~ .", BOARD, minsplit=5, cp=0, seed=s).prune("1se") for s in range(1, 21)]
    assert sum(leaves(fit) == 4 for fit in fits) >= 16
    frame = fits[0].frame.query("var == '<leaf>'")
    assert BOARD.y.value_counts().to_dict() == {0: 40, 1: 15}
    assert fits[0].labels()[[2, 4]].tolist() == ["X2< 7.015", "X1< 6.39"]
    assert frame.yval.tolist() == [0, 1, 0, 1]
    assert frame[["count.0", "count.1"]].iloc[0].tolist() == [27, 3]
