"""The bounds rule out no split that wins, though some rows outweigh others many million times."""

import numpy as np
import pandas as pd
import pytest

import rpartpy as rp
from rpartpy._cart import prepare

ROWS = 300
COSTLY = np.array([[0, 1, 1], [1e6, 0, 1e6], [1, 1, 0]])
CALLS = {
    "loss": ("kind ~ a + b + c", {"parms": {"loss": COSTLY}}),
    "prior": ("kind ~ a + b + c", {"parms": {"prior": [2.0**-24, 1 - 2.0**-23, 2.0**-24]}}),
    "class weights": ("kind ~ a + b + c", {"weights": "few"}),
    "exposures": ("cbind(few, events) ~ a + b + c", {}),
    "one heavy row": ("y ~ a + b + c + I(-a)", {"weights": "one"}),
}


def simulated(seed):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.normal(size=(ROWS, 3)), columns=["a", "b", "c"]).round({"c": 0})
    y, base = data["a"] * data["b"] + random.normal(size=ROWS), random.uniform(1, 2, ROWS)
    return data.assign(
        y=y,
        kind=pd.qcut(y, 3, ["p", "q", "r"]),
        events=random.poisson(10 * np.exp(y / 3)),
        few=base * np.where(random.random(ROWS) < 0.02, 1e8, 1),
        one=base * np.where(data.index == 9, 1e9, 1),
    )


@pytest.mark.filterwarnings("ignore::rpartpy.TreeWarning")
@pytest.mark.parametrize(("formula", "arguments"), CALLS.values(), ids=CALLS)
def test_the_splits_are_those_found_by_trying_every_cut(formula, arguments, monkeypatch):
    def splits():
        fits = (
            rp.rpart(formula, simulated(seed), cp=0, minsplit=4, xval=0, **arguments)
            for seed in range(20)
        )
        return pd.concat(fit.splits for fit in fits)[["node", "role", "ncat", "index"]]

    bounded = splits()
    monkeypatch.setattr(prepare, "_WIDEST_RANGE", 0)
    pd.testing.assert_frame_equal(bounded, splits())
