"""The measures against pROC, caret and survival, as record.R recorded them."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rpartpy as rp
from rpartpy._evaluate.survival import curves

R = json.loads(gzip.decompress(Path(__file__).with_name("recorded.json.gz").read_bytes()))
TRAIN, TEST = pd.DataFrame(R["train"]), pd.DataFrame(R["test"])
WEIGHTS = {"plain": {}, "w": {"freq_weights": "w"}, "v": {"weights": "v"}}
CARET = {
    "accuracy": "Accuracy",
    "kappa": "Kappa",
    "balanced_accuracy": "Balanced Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Pos Pred Value",
    "npv": "Neg Pred Value",
}


@pytest.fixture(scope="module")
def survival_tree():
    return rp.rpart("Surv(time, died) ~ a + b", TRAIN, xval=0, maxdepth=2)


@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("plain", {}),
        ("threshold", {"threshold": 0.3, "level": 0.9}),
        ("frequencies", {"freq_weights": "w"}),
    ],
)
def test_classes(case, options):
    metrics = rp.rpart("y ~ a + b", TRAIN, xval=0).evaluate(TEST, **options).metrics
    wanted = R["classes"][case]
    for ours, theirs in CARET.items():
        assert metrics["estimate"][ours] == pytest.approx(wanted["estimates"][theirs])
    for name in ("accuracy", "sensitivity"):
        assert metrics.loc[name].tolist()[1:] == pytest.approx(wanted[name])
    assert metrics.loc["auc"].tolist() == pytest.approx(wanted["auc"])
    assert metrics["estimate"]["ks"] == pytest.approx(wanted["ks"])


def test_numbers():
    found = rp.rpart("number ~ a + b", TRAIN, xval=0).evaluate(TEST).metrics["estimate"]
    assert [found["rmse"], found["mae"]] == pytest.approx(
        [R["numbers"]["RMSE"], R["numbers"]["MAE"]]
    )
    assert found["r2"] == pytest.approx(1 - found["rmse"] ** 2 / TEST["number"].var(ddof=0))


@pytest.mark.parametrize("weights", ["plain", "w", "v"])
def test_concordance(survival_tree, weights):
    score = survival_tree.evaluate(TEST, **WEIGHTS[weights])
    estimate, error = R["concordance"][weights]
    wanted = estimate + error * np.array([0, -1.959963984540054, 1.959963984540054])
    assert score.metrics.loc["concordance"].tolist() == pytest.approx(wanted)


@pytest.mark.parametrize("weights", ["plain", "w", "v"])
def test_curves_bands_and_medians(survival_tree, weights):
    design, ends = survival_tree._read_test_set(
        TRAIN,
        *(WEIGHTS[weights].get(name) for name in ("weights", "freq_weights", "survey_weights")),
    )
    model, rows = survival_tree._model, survival_tree._observed(design)
    for node, wanted in R["curves"][weights].items():
        (curve,) = curves(model.tree, ends, rows, [model.position(int(node))])
        found = curve.times, curve.survival, *curve.band(0.95)
        alive = curve.survival > 0
        for ours, name in zip(found, ("time", "surv", "lower", "upper"), strict=True):
            np.testing.assert_allclose(ours[alive], np.array(wanted[name], float)[alive], rtol=1e-8)
        assert curve.median == wanted["median"]
        assert weights == "v" or curve.at_risk.tolist() == wanted["n.risk"]


def test_survival_and_medians_by_row(survival_tree):
    nodes, wanted = survival_tree.predict(TEST, "node"), R["curves"]["plain"]
    by_leaf = survival_tree.survival(times=[0, 2.5, 10**6])
    for node, curve in wanted.items():
        at = curve["surv"][np.searchsorted(curve["time"], 2.5) - 1]
        last = 0 if curve["surv"][-1] == 0 else np.nan
        assert by_leaf.loc[int(node)].tolist() == pytest.approx([1, at, last], nan_ok=True)
    by_row = survival_tree.survival(TEST, by_leaf.columns)
    pd.testing.assert_frame_equal(by_row, by_leaf.loc[nodes].set_axis(TEST.index))
    assert survival_tree.predict(TEST, "median").tolist() == [
        wanted[str(k)]["median"] for k in nodes
    ]
