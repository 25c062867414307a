import numpy as np
import pandas as pd
import pytest
from cart.written_methods import Anova

import rpartpy as rp
from rpartpy.datasets import load

CARS = load("car.test.frame")


@pytest.mark.parametrize(
    ("name", "formula", "options"),
    [
        ("car.test.frame", "Mileage ~ Weight", {}),
        ("cu.summary", "Price ~ Mileage + Type + Country + Reliability", {}),
        ("airquality", "Ozone ~ .", {"weights": np.arange(153) % 4, "cost": [1, 2, 1.5, 1, 3]}),
        ("airquality", "Temp ~ Ozone + Solar.R + offset(Wind)", {"usesurrogate": 1}),
    ],
)
def test_anova_written_by_hand_gives_the_built_in_tree(name, formula, options):
    written, built_in = (
        rp.rpart(formula, load(name), method, seed=1, **options) for method in (Anova(), "anova")
    )
    assert (written.method, str(written)) == ("user", str(built_in))
    pd.testing.assert_frame_equal(written.cptable, built_in.cptable)
    pd.testing.assert_frame_equal(written.frame, built_in.frame)
    assert written.splits["left"].tolist() == built_in.splits["left"].tolist()
    pd.testing.assert_series_equal(written.variable_importance, built_in.variable_importance)
    assert written.predict(load(name), "node").equals(built_in.predict(load(name), "node"))
    assert str(written.prune("1se")) == str(built_in.prune("1se"))


def test_xpred_and_residuals_equal_the_built_in_ones():
    written, built_in = (rp.rpart("Price ~ HP + Type", CARS, m, seed=1) for m in (Anova(), "anova"))
    np.testing.assert_allclose(written.xpred(), built_in.xpred())
    np.testing.assert_allclose(written.residuals(), built_in.residuals())


class TwoMeans(Anova):
    """Splits on the first of two responses, and reports the mean of both."""

    def init(self, y, offset, parms, weights):
        return y * parms["scale"]

    def eval(self, y, weights):
        if y.ndim == 1:
            return super().eval(y, weights)
        return np.average(y, axis=0, weights=weights), super().eval(y[:, 0], weights)[1]

    def split(self, y, weights, x, continuous):
        return super().split(y[:, 0], weights, x, continuous)

    def error(self, y, value):
        return (y[:, 0] - value[0]) ** 2


def test_several_responses_and_values():
    fit = rp.rpart("cbind(Mileage, HP) ~ Weight", CARS, TwoMeans(), parms={"scale": 2}, seed=1)
    means = 2 * CARS[["Mileage", "HP"]].groupby(fit.predict(type="node")).transform("mean")
    np.testing.assert_allclose(fit.predict(CARS, "matrix"), means)
    assert fit.cptable["xerror"].round(5).tolist() == [1.03378, 0.58366, 0.44092, 0.44158]
    assert "value=49.16667 244.7, mean deviance=" in str(fit.summary())


def test_a_method_may_change_the_arrays_it_is_given():
    class Careless(Anova):
        def eval(self, y, weights):
            answer = super().eval(y, weights)
            y[:] = weights[:] = 0
            return answer

        def split(self, y, weights, x, continuous):
            return Anova().split(y, weights, x, continuous)

    careless, careful = (rp.rpart("Price ~ HP", CARS, m, seed=1) for m in (Careless(), Anova()))
    assert careless.cptable.equals(careful.cptable)


@pytest.mark.parametrize(
    ("name", "broken", "message"),
    [
        ("init", lambda y, *_: y[1:], "init must return 60 rows"),
        ("eval", lambda y, w: (0, np.nan), "finite risk"),
        ("eval", lambda y, w: (y, 1e9), "values from eval"),
        ("split", lambda y, w, x, _: (y, np.unique(x)), "goodness values"),
        ("split", lambda y, w, x, _: (np.ones(5), np.zeros(6)), "each code in x just once"),
        ("error", lambda y, value: 0, "1 errors where"),
    ],
)
def test_a_wrong_answer_is_named(name, broken, message):
    method = Anova()
    setattr(method, name, broken)
    if message == "values from eval":
        method.error = lambda y, value: y
    with pytest.raises(ValueError, match=message):
        rp.rpart("Price ~ Type", CARS, method)


def test_the_class_is_no_substitute_for_an_instance():
    with pytest.raises(TypeError, match="an object with the methods"):
        rp.rpart("Price ~ HP", CARS, Anova)
