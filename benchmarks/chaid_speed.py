"""chaid() against the PyPI package CHAID, from a DataFrame to a finished tree."""

import math

import numpy as np
import pandas as pd
from timing import best_seconds

import rpartpy as rp

PREDICTORS = 15
LIMITS = {"max_depth": 3, "min_parent": 100, "min_child": 50}


def simulate(rows: int, dtype: str, seed: int = 0) -> pd.DataFrame:
    """Two classes, and predictors of 3 to 10 levels, of which five carry a signal.

    `dtype` is "category", "str", or "float" for continuous predictors.
    """
    random = np.random.default_rng(seed)
    columns, logit = {}, np.zeros(rows)
    for j in range(PREDICTORS):
        levels = 3 + j % 8
        codes = random.integers(levels, size=rows)
        if j % 3 == 0:
            logit += np.cos(codes) / 2
        if dtype == "float":
            columns[f"x{j}"] = codes + random.random(rows)
        else:
            labels = list("abcdefghij"[:levels])
            columns[f"x{j}"] = pd.Series(pd.Categorical.from_codes(codes, labels)).astype(dtype)
    return pd.DataFrame(columns).assign(y=(random.logistic(size=rows) < logit).astype(int))


def ours(frame: pd.DataFrame) -> object:
    return rp.chaid("y ~ .", frame, progress=False, **LIMITS)


def theirs(frame: pd.DataFrame) -> object:
    from CHAID import Tree

    tree = Tree.from_pandas_df(
        frame,
        dict.fromkeys(frame.columns.drop("y"), "nominal"),
        "y",
        max_depth=LIMITS["max_depth"],
        min_parent_node_size=LIMITS["min_parent"],
        min_child_node_size=LIMITS["min_child"],
    )
    tree.build_tree()
    return tree


def measure() -> list[tuple[str, float, float]]:
    """Each workload with our seconds and the peer's, which are NaN where it is not run."""
    results = []
    for rows, dtype, with_peer in [
        (1_000_000, "category", False),
        (1_000_000, "str", False),
        (1_000_000, "float", False),
        (100_000, "category", True),
        (100_000, "str", True),
    ]:
        frame = simulate(rows, dtype)
        peer = best_seconds(theirs, frame, runs=2)[0] if with_peer else math.nan
        workload = f"chaid, {rows:,} rows by {PREDICTORS} {dtype} columns"
        results.append((workload, best_seconds(ours, frame, runs=5)[0], peer))
    return results
