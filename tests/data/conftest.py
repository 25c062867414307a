from functools import partial

import numpy as np
import pandas as pd
import pytest

import rpartpy as rp


@pytest.fixture(params=["rpart", "chaid"])
def grow(request):
    """Either algorithm, set up for small data."""
    if request.param == "rpart":
        return partial(rp.rpart, xval=0, maxdepth=4)
    return partial(rp.chaid, min_parent=20, min_child=8)


@pytest.fixture
def survey():
    """Simulated answers with gaps. Every number is exact as a float32 and as a decimal."""
    random, rows = np.random.default_rng(1), 240
    age = random.integers(18, 80, rows)
    income = random.integers(40, 400, rows) / 4
    region = random.choice(["east", "North", "south", "West"], rows)
    owner = random.random(rows) < 0.5
    day = random.integers(0, 60, rows)
    score = (
        1.0 * (age > 45) + (income > 55) + np.isin(region, ["east", "West"]) + owner + (day > 30)
    )
    data = pd.DataFrame(
        {
            "buys": np.where(score + random.normal(0, 0.2, rows) > 2.5, "yes", "no"),
            "age": age,
            "income": income,
            "region": region,
            "owner": owner,
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D"),
        }
    )
    for name in ["income", "region", "joined"]:
        data[name] = data[name].mask(random.random(rows) < 0.06)
    return data
