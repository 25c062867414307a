"""Simulated frames with every kind of predictor, for the CHAID tests."""

import numpy as np
import pandas as pd

SMALL = {"min_parent": 20, "min_child": 8}
PREDICTORS = "size + score + region + grade + member + joined"


def survey(seed, rows=600):
    """`answer` has three classes, `spend` is a number, `count` and `weight` are weights."""
    random = np.random.default_rng(seed)
    size, score = random.integers(1, 7, rows), random.normal(size=rows).round(1)
    region, grade = random.integers(5, size=rows), random.integers(-1, 4, rows)
    member, days = random.random(rows) < 0.4, random.integers(900, size=rows)
    signal = size / 3 + score + region % 2 + grade % 3 / 2 + member + random.normal(size=rows)
    return pd.DataFrame(
        {
            "size": size,
            "score": np.where(random.random(rows) < 0.1, np.nan, score),
            "region": np.array(["north", "south", "east", "west", None])[region],
            "grade": pd.Categorical.from_codes(grade, ["low", "mid", "high", "top"], ordered=True),
            "member": member,
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"),
            "answer": np.array(["no", "maybe", "yes"])[np.digitize(signal, [1.5, 3])],
            "spend": signal,
            "count": random.integers(4, size=rows),
            "weight": random.lognormal(3, 0.5, rows),
        }
    )


def from_table(table, categories=None, ordered=False):
    """One row per cell, with predictor x, class y and frequency n."""
    table = np.asarray(table)
    x, y = np.indices(table.shape).reshape(2, -1)
    x = pd.Categorical.from_codes(x, categories or list("abcdefghij"[: len(table)]), ordered)
    return pd.DataFrame({"x": x, "y": pd.Categorical(y), "n": table.ravel()})


def assert_same_tree(one, other):
    pd.testing.assert_frame_equal(one.nodes, other.nodes, rtol=1e-8, atol=0)
    np.testing.assert_allclose(one.risk, other.risk, rtol=1e-9)
