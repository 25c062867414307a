"""Bundled example data, with factor levels in their original order."""

import json
import re
from importlib.resources import files
from io import StringIO
from typing import Any

import pandas as pd

from rpartpy._messages import unknown

__all__ = ["listing", "load", "names"]

# An empty field is missing, while "" is a level of car90. pandas would read them alike.
_EMPTY_FIELD = re.compile(r"(?<![^,\n])(?=[,\n])")


def names() -> list[str]:
    """The names that `load` accepts.

    Examples
    --------
    >>> import rpartpy as rp
    >>> rp.datasets.names()[:3]
    ['airquality', 'car.test.frame', 'car90']
    """
    found = (path.name for path in files(__name__).iterdir())
    return sorted(name.removesuffix(".json") for name in found if name.endswith(".json"))


def listing() -> pd.DataFrame:
    """Each data set's title and source, indexed by name.

    Examples
    --------
    >>> import rpartpy as rp
    >>> rp.datasets.listing().at["iris", "title"]
    "Anderson's iris flowers"
    """
    rows = {name: _description(name) for name in names()}
    return pd.DataFrame.from_dict(rows, orient="index")[["title", "source"]].rename_axis("name")


def load(name: str) -> pd.DataFrame:
    """Read a bundled data set.

    Parameters
    ----------
    name : str
        One of `names()`. An underscore may stand for a dot: "cu_summary".

    Returns
    -------
    DataFrame
        A fresh copy, with R's factors as categoricals and R's row names as the index.

    Examples
    --------
    >>> import rpartpy as rp
    >>> rp.datasets.load("kyphosis").shape
    (81, 4)
    """
    spelled = str(name).casefold().replace("_", ".")
    if spelled not in names():
        raise unknown("data set", name, names())
    description = _description(spelled)
    dtypes = {
        column: pd.CategoricalDtype(factor["levels"], factor["ordered"])
        for column, factor in description["factors"].items()
    }
    text = (files(__name__) / f"{spelled}.csv").read_text("utf-8")
    return pd.read_csv(
        StringIO(_EMPTY_FIELD.sub("NA", text)),
        dtype=dtypes,
        index_col=0 if description["row_names"] else None,
        keep_default_na=False,
        na_values=["NA"],
    )


def _description(name: str) -> dict[str, Any]:
    return json.loads((files(__name__) / f"{name}.json").read_bytes())
