"""Gains and confusion tables of rpart fits, against counts made from the predictions."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import rpartpy as rp

TITANIC = rp.datasets.load("ptitanic")
TRAIN, TEST = TITANIC.iloc[::2], TITANIC.iloc[1::2]
CARS = rp.datasets.load("car.test.frame")


@pytest.fixture(params=[2, 0], ids=["all placed", "some stay"])
def fit(request):
    return rp.rpart("survived ~ .", TRAIN, usesurrogate=request.param, cp=0.005, xval=0)


@pytest.mark.parametrize("newdata", [None, TEST], ids=["training", "new"])
def test_gains_count_the_rows_of_each_segment(fit, newdata):
    rows, gains = TRAIN if newdata is None else newdata, fit.gains(newdata=newdata)
    hits = (rows.survived == "survived").groupby(fit.predict(rows, "node")).agg(["size", "sum"])
    hits = hits.reindex(gains.index, fill_value=0)
    overall = (rows.survived == "survived").mean()
    for prefix, counted in (("", hits), ("cum_", hits.cumsum())):
        size, gain = counted["size"], counted["sum"]
        wanted = {
            "n": size,
            "n_pct": 100 * size / len(rows),
            "gain": gain,
            "gain_pct": 100 * gain / hits["sum"].sum(),
            "response_pct": 100 * gain / size,
            "index_pct": 100 * gain / size / overall,
        }
        for name, values in wanted.items():
            np.testing.assert_allclose(gains[prefix + name], values)
    assert gains["cum_n"].iloc[-1] == len(rows)


def test_segments_are_ranked_on_the_training_rows(fit):
    gains = fit.gains()
    assert gains["response_pct"].is_monotonic_decreasing
    assert [node for node in fit.gains(newdata=TEST).index if node in gains.index] == [*gains.index]
    assert fit.gains("died")["response_pct"].tolist() == pytest.approx(
        (100 - gains["response_pct"]).tolist()[::-1]
    )


def test_gains_of_a_mean_are_weighted():
    fit = rp.rpart("Price ~ Weight", CARS, weights="HP", xval=0)
    gains = fit.gains()
    assert gains["mean"].tolist() == pytest.approx(sorted(set(fit.predict()), reverse=True))
    assert gains["cum_gain"].iloc[-1] == pytest.approx(CARS.Price @ CARS.HP)


@pytest.mark.parametrize("newdata", [None, TEST], ids=["training", "new"])
def test_confusion_is_the_crosstab(fit, newdata):
    rows = TRAIN if newdata is None else newdata
    table, wanted = fit.confusion(newdata), pd.crosstab(rows.survived, fit.predict(rows, "class"))
    assert table.to_numpy().tolist() == wanted.to_numpy().tolist()
    assert (table.index.name, table.columns.name) == ("observed", "predicted")


def test_confusion_sums_weights_and_skips_rows_without_a_response():
    fit = rp.rpart("survived ~ sex", TRAIN, weights=np.full(len(TRAIN), 0.5), xval=0)
    assert fit.confusion().equals(fit.confusion(TRAIN, weights=1) / 2)
    fit = rp.rpart("survived ~ sex", TRAIN, xval=0)
    blanked = TEST.assign(survived=TEST.survived.mask(TEST.sex == "male"))
    assert fit.confusion(blanked).equals(fit.confusion(TEST[TEST.sex != "male"]))


@pytest.mark.parametrize(
    ("formula", "call", "message"),
    [
        ("Type ~ Weight", lambda fit: fit.gains(), "Say which class"),
        ("Type ~ Weight", lambda fit: fit.gains("Smal"), "Did you mean 'Small'"),
        ("Type ~ Weight", lambda fit: fit.confusion(CARS.assign(Type=None)), "no value of 'Type'"),
        ("Price ~ Weight", lambda fit: fit.gains("Small"), "target is a class"),
        ("Price ~ Weight", lambda fit: fit.confusion(), "classification trees"),
        ("cbind(HP, Mileage) ~ Weight", lambda fit: fit.gains(), "predicts rates"),
    ],
)
def test_refusals(formula, call, message):
    with pytest.raises(ValueError, match=message):
        call(rp.rpart(formula, CARS, xval=0))


@pytest.fixture(scope="module")
def mailing():
    """Segment a has 100 rows, b 300 and c 600."""
    counts = [50, 10, 40, 30, 30, 240, 6, 0, 594]
    table = pd.MultiIndex.from_product(
        [list("abc"), ["paid", "owes", "none"]], names=["x", "y"]
    ).to_frame(False)
    return table.assign(n=counts), rp.chaid("y ~ x", table.assign(n=counts), weights="n")


def test_several_classes_count_together(mailing):
    table = mailing[1].gains(["paid", "owes"])
    assert table["gain"].tolist() == [60, 60, 6]
    assert table["response_pct"].tolist() == pytest.approx([60, 20, 1])


def test_percentiles_take_part_of_a_leaf_at_its_own_rate(mailing):
    table = mailing[1].gains("paid", step=25)
    assert table.index.tolist() == [25, 50, 75, 100]
    assert table["nodes"].tolist() == ["1, 2", "2, 3", "3", "3"]
    assert table["cum_gain"].tolist() == pytest.approx([50 + 15, 80 + 1, 83.5, 86])
    assert mailing[1].gains("paid", step=30)["n"].tolist() == pytest.approx([300, 300, 300, 100])


def test_profit_and_its_chart(mailing):
    data, fit = mailing
    prices = {"revenue": {"paid": 30, "owes": -5}, "expense": 2}
    table = fit.gains("paid", **prices)
    assert table["profit"].tolist() == pytest.approx([12.5, 0.5, -1.7])
    assert table["roi_pct"].tolist() == pytest.approx([625, 25, -85])
    assert table["cum_profit"].tolist() == pytest.approx([1250, 1400, 380])
    doubled = data.eval("n = 2 * n")
    assert fit.gains("paid", doubled, step=10, **prices)["cum_profit"][40] == pytest.approx(2800)
    pd.testing.assert_frame_equal(
        fit.evaluate(doubled).gains("paid", **prices), fit.gains("paid", doubled, **prices)
    )
    ax = fit.plot_gains("paid", **prices, ax=Figure().subplots())
    assert ax.get_legend().get_texts()[0].get_text() == "Greatest profit: 1400 at 40%"
