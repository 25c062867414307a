"""Sorting the predictors, and numbering their bins."""

import numpy as np
import pandas as pd
import pytest
from cart.cart_samples import assert_same_fit, grow, simulate
from hypothesis import given
from hypothesis import strategies as st

import rpartpy as rp
from rpartpy._cart import prepare

AWKWARD = [0.0, -0.0, np.inf, -np.inf, np.nan, -np.nan, 5e-324, 1.0, np.nextafter(1, 2)]


@given(
    seed=st.integers(0, 10**6),
    rows=st.sampled_from([100, 256, 1_000, 20_000]),
    distinct=st.sampled_from([0, 22, 23, 24, 110, 2_040, 2_041, 2_042, 10**5]),
)
def test_counting_and_sorting_keys_both_give_a_stable_order(seed, rows, distinct):
    random = np.random.default_rng(seed)
    values = np.append(AWKWARD, random.normal(size=distinct))
    columns = {"few": random.choice(values, rows), "many": random.normal(size=rows)}
    data = pd.DataFrame(columns | {"also": columns["few"][::-1], "y": np.arange(rows) % 2 > 0})
    # Two classes of equal size are summed exactly, so R's order among equal values is not sought.
    prepared = rp.rpart("y ~ .", data, method="class", xval=0, maxdepth=1)._problem.data
    np.testing.assert_array_equal(prepared.order, np.argsort(prepared.x, kind="stable"))


@pytest.mark.parametrize("weights", [None, "fractions"])
@pytest.mark.parametrize("response", ["two", "many", "anova", "poisson"])
def test_pages_of_any_size_give_one_fit(response, weights, monkeypatch):
    data = simulate(1, 3_000, missing=0.1)
    fit = grow(data, response, weights=weights, cp=0.003)
    monkeypatch.setattr(prepare, "_PAGE_BINS", 40)
    paged = grow(data, response, weights=weights, cp=0.003)
    assert len(paged._problem.data.pages) > 4
    assert_same_fit(fit, paged)


def test_more_bins_in_all_than_a_code_can_number():
    data, factors = simulate(2, 500, missing=0.1), ["f0", "f1", "f2"]
    codes = np.random.default_rng(0).integers(4, size=(3, 500))
    data["number"] += codes.sum(axis=0)
    few, many = (
        grow(
            data.assign(
                **{
                    name: pd.Categorical.from_codes(own * (levels // 4), range(levels))
                    for name, own in zip(factors, codes, strict=True)
                }
            ),
            "anova",
            [*factors, "smooth", "few"],
        )
        for levels in (4, 40_000)
    )
    assert set(factors) <= set(few.frame["var"])
    pd.testing.assert_frame_equal(few.frame, many.frame)
    pd.testing.assert_frame_equal(few.cptable, many.cptable)
