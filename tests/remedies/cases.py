"""A case is a piece of a message, the slip that gives it, and a call for each of its remedies."""

import re
import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest

import rpartpy as rp

ROW = pd.Series(np.arange(60))
DATA = pd.DataFrame(
    {
        "y": ROW // 20 * 10.0 + ROW % 3 + 1,
        "c": np.where(ROW < 36, "no", "yes"),
        "x": ROW + 1.0,
        "z": ROW * 7 % 11 + 1,
        "g": np.repeat(["low", "mid", "high"], 20),
        "w": ROW % 2 + 1,
        "died": ROW % 2,
        "day": pd.date_range("2020-01-01", periods=60),
    }
)


def having(**columns):
    return DATA.assign(**columns)


def cycled(*values):
    """A column that repeats these values."""
    return pd.Series([values[row % len(values)] for row in ROW])


def rpart(formula="y ~ x", data=DATA, **arguments):
    """A call to make later."""
    return partial(rp.rpart, formula, data, **{"xval": 0, "seed": 1, **arguments})


def chaid(formula="c ~ x", data=DATA, **arguments):
    """A call to make later, with size limits that suit DATA."""
    return partial(rp.chaid, formula, data, **{"min_parent": 10, "min_child": 5, **arguments})


def then(grow, method, /, *positional, **keywords):
    """A call to make later, of a method of the fit that `grow` returns."""
    return lambda: getattr(grow(), method)(*positional, **keywords)


def error(piece, slip, *remedies, kind=(ValueError, TypeError)):
    return pytest.param(partial(pytest.raises, kind), piece, slip, remedies, id=piece)


def warning(piece, slip, *remedies):
    return pytest.param(partial(pytest.warns, rp.TreeWarning), piece, slip, remedies, id=piece)


def each(cases):
    return pytest.mark.parametrize(("gives", "piece", "slip", "remedies"), cases)


def follow(gives, piece, slip, remedies):
    assert remedies
    with gives(match=re.escape(piece)):
        slip()
    with warnings.catch_warnings():
        warnings.simplefilter("error", rp.TreeWarning)
        for remedy in remedies:
            remedy()
