import numpy as np
import pandas as pd
import pytest

import rpartpy as rp

# From R: nrow, ncol, sum(is.na(d)), and the sum of as.numeric() of every column, in which a factor
# counts by its levels' positions.
IN_R = {
    "kyphosis": (81, 4, 0, 8133),
    "stagec": (146, 8, 12, 13936.56),
    "cu.summary": (117, 5, 89, 1844977),
    "car.test.frame": (60, 8, 11, 949620),
    "car90": (111, 34, 323, 2835987.07),
    "solder": (900, 6, 0, 17487),
    "solder.balance": (720, 6, 0, 13295),
    "iris": (150, 5, 0, 2378.7),
    "airquality": (153, 6, 44, 48960.5),
    "mtcars": (32, 11, 0, 13942.202),
    "ptitanic": (1309, 6, 263, 39377.6667),
}


@pytest.mark.parametrize("name", IN_R)
def test_data_equals_rs(name):
    data = rp.datasets.load(name)
    rows, columns, missing, total = IN_R[name]
    assert (*data.shape, data.isna().sum().sum()) == (rows, columns, missing)
    numbers = [c.cat.codes + 1.0 if c.dtype == "category" else c for _, c in data.items()]
    assert np.nansum(numbers) == pytest.approx(total, rel=1e-11)


def test_factors_keep_their_order_and_rows_their_names():
    cars = rp.datasets.load("cu.summary")
    order = ["Much worse", "worse", "average", "better", "Much better"]
    assert cars["Reliability"].dtype == pd.CategoricalDtype(order, ordered=True)
    assert (cars.index[0], cars.index.name) == ("Acura Integra 4", None)


def test_an_empty_level_is_not_a_missing_value():
    gearbox = rp.datasets.load("car90")["Trans1"]
    assert ((gearbox == "").sum(), gearbox.isna().sum()) == (35, 3)


def test_levels_that_are_numbers_stay_numbers():
    sizes = rp.datasets.load("subscription")["hhsize"]
    assert sorted(sizes.dropna().unique()) == [1, 2, 3, 4, 5]
    assert sizes.isna().any()


def test_the_listing_describes_every_data_set():
    listing = rp.datasets.listing()
    assert list(listing.index) == rp.datasets.names()
    assert set(IN_R) < set(listing.index)
    assert listing.loc["kyphosis", "source"] == "R package rpart"
    assert "simulated" in listing.loc["subscription", "title"]


def test_names_may_be_spelled_loosely_and_each_load_is_fresh():
    first = rp.datasets.load("CU_summary")
    first["Price"] = 0
    assert rp.datasets.load("cu.summary")["Price"].min() > 0


@pytest.mark.parametrize(("name", "hint"), [("kyphosys", "'kyphosis'"), ("../py", "Choose from")])
def test_an_unknown_name_gets_a_hint(name, hint):
    with pytest.raises(ValueError, match=hint):
        rp.datasets.load(name)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", rp.datasets.names())
def test_bundled_data_draws_no_warning(name):
    data = rp.datasets.load(name).iloc[:1000].drop(columns=["Tires", "Model2"], errors="ignore")
    data = data.assign(row=np.arange(len(data)) % 2)
    fit = rp.rpart("row ~ .", data, xval=0, maxdepth=1)
    assert fit.design_matrix.shape[1] == data.shape[1] - 1
