import numpy as np
import pandas as pd
import pytest
from cart.cart_samples import assert_same_fit
from cart.recordings import recorded

import rpartpy as rp
from rpartpy._cart.methods.survival import exposure_by_hazard


def test_over_1000_event_times_are_rescaled_as_in_r():
    row = np.arange(1, 2002)
    rescaled = exposure_by_hazard(np.sqrt(row), 1.0 * (row % 4 != 0))
    np.testing.assert_allclose(rescaled[::50], recorded("base")["rescaled_times"], rtol=1e-11)


@pytest.mark.parametrize("status", ["pgstat + 1", "pgstat == 1"])
def test_every_coding_of_the_status_gives_the_same_fit(status):
    data = rp.datasets.load("stagec")
    assert_same_fit(
        *(rp.rpart(f"Surv(pgtime, {s}) ~ age + g2", data, seed=1) for s in ("pgstat", status))
    )


def test_the_last_bit_of_a_rescaled_time_settles_a_tie_as_in_r():
    """The two predictors are one. R 4.5 takes the factor."""
    time = [9.79972275387383, 0.000478656155265047, 0.06362195114874329, 0.7529469881058801]
    data = pd.DataFrame({"x": [3, 0, 4, 3, 1], "time": [*time, 0.4734587312253289]})
    data["died"] = [0, 0, 1, 1, 0]
    fit = rp.rpart("Surv(time, died) ~ factor(x) + x", data, minsplit=2, maxdepth=1, xval=0)
    assert fit.frame["var"][1] == "factor(x)"
