"""The groups of rows within which caret and caTools choose a training set."""

from typing import Any

import numpy as np
import pandas as pd

from rpartpy._data.columns import read_series
from rpartpy._data.scale import Kind, Vector, as_categories
from rpartpy._types import Floats, Ints

_MOST_QUANTILES = 5


def read_outcome(y: Any) -> Vector:
    if np.ndim(y) != 1 or len(y) < 2:
        raise ValueError(
            'y must be one column of 2 or more values, as data["outcome"] is, not the whole frame.'
        )
    return read_series(y if isinstance(y, pd.Series) else pd.Series(y), "y")


def by_level(outcome: Vector) -> list[Ints]:
    """Numbers go by their quartiles. The missing values come last."""
    values = outcome.values
    known = values[~np.isnan(values)]
    if outcome.scale.kind is not Kind.NUMBER or not len(known):
        return _groups(as_categories(outcome).values)
    if len(known) < len(values):
        raise ValueError("y has missing numbers, at which caret stops. Drop those rows first.")
    edges = np.unique(_quantiles(np.sort(known), min(_MOST_QUANTILES, len(values))))
    return _groups(np.maximum(edges.searchsorted(values), 1))


def by_appearance(outcome: Vector) -> tuple[list[Ints], bool]:
    """The rows of each known value, and whether the values are so many or few that none counts."""
    codes, distinct = pd.factorize(outcome.values)
    count = len(distinct) + (codes.min() < 0)
    if 2 * count > len(codes) or count == 1:
        return [np.arange(len(codes))], True
    return _groups(codes)[int(codes.min() < 0) :], False


def _quantiles(ascending: Floats, count: int) -> Floats:
    """Evenly spaced ones of R's type 7, which is exact where two neighbours are equal."""
    places = np.linspace(0, len(ascending) - 1, count)
    low, high = ascending[np.floor(places).astype(int)], ascending[np.ceil(places).astype(int)]
    return np.where(low == high, low, (1 - places % 1) * low + places % 1 * high)


def _groups(codes: Floats | Ints) -> list[Ints]:
    order = codes.argsort(kind="stable")
    return np.split(order, np.unique(codes[order], return_index=True)[1][1:])
