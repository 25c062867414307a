"""Reading what recorded/record.R wrote, and fitting its cases."""

import gzip
import json
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

import rpartpy as rp

FOLDER = Path(__file__).parent / "recorded"
CASES = json.loads((FOLDER / "cases.json").read_bytes())
ROWS = 24


@cache
def recorded(name):
    return json.loads(gzip.decompress((FOLDER / f"{name}.json.gz").read_bytes()))


def read_data(name):
    if name in rp.datasets.names():
        return rp.datasets.load(name)
    factors = json.loads((FOLDER / "data" / f"{name}.json").read_bytes())["factors"] or {}
    dtypes = {k: pd.CategoricalDtype(f["levels"], f["ordered"]) for k, f in factors.items()}
    return pd.read_csv(FOLDER / "data" / f"{name}.csv", dtype=dtypes)


def data_of(case):
    data = read_data(case["data"])
    row = np.arange(1, len(data) + 1)
    made = {"counts": 1 + row % 3, "fractions": 0.5 + 7 * (row % 11) / 8, "some_zero": row % 4}
    named = case["formula"] + case["options"].get("weights", "")
    return data.assign(**{name: values for name, values in made.items() if name in named})


def with_holes(data):
    row = np.arange(1, ROWS + 1)
    holes = data.iloc[row * 37 % len(data)].copy()
    for j, column in enumerate(holes, 1):
        holes[column] = holes[column].mask((row + 3 * j) % 4 == 0)
    return holes


def generator(case):
    return rp.RRandom(case["seed"], case.get("sample_kind", "Rejection"))


@cache
def fit_of(name):
    case = CASES[name]
    options = case["options"] | {"seed": generator(case), "r_loss_order": True}
    if case["options"].get("weights") != "fractions":
        return rp.rpart(case["formula"], data_of(case), **options)
    # These average about 5, so R's xstd is too small, and we give it only within a wider range.
    with mock.patch("rpartpy._cart.standard_errors.MAX_MEAN_WEIGHT", 10):
        return rp.rpart(case["formula"], data_of(case), **options)


def cases_with(output):
    """The cases in which R gave this output, and gave it rightly."""
    return [
        name
        for name, case in CASES.items()
        if output in recorded("fits")[name] and output not in case.get("r_is_wrong", ())
    ]


def comparable(lines):
    """Text without the echoed call, trailing spaces, and blank lines at either end."""
    kept, depth = [], 0
    for line in lines.splitlines() if isinstance(lines, str) else lines:
        if depth or line.startswith("rpart("):
            depth += line.count("(") - line.count(")")
        else:
            kept.append(line.rstrip())
    return "\n".join(kept).strip("\n").split("\n")
