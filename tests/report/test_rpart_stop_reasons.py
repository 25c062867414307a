"""Each leaf names the rule that stopped it, and the advice works."""

import pandas as pd
import pytest

import rpartpy as rp

KYPHOSIS = rp.datasets.load("kyphosis")
LOPSIDED = pd.DataFrame({"x": range(40), "y": ["a"] * 24 + ["b", "a", "a", "a"] * 4})
STEP = pd.DataFrame({"x": [0] * 37 + [1] * 3, "y": [0] * 37 + [1] * 3})


@pytest.mark.parametrize(
    ("data", "formula", "options", "node", "reason", "remedy"),
    [
        (KYPHOSIS, "Kyphosis ~ .", {}, 3, "minsplit: n=19 is under minsplit=20", {"minsplit": 10}),
        (KYPHOSIS, "Age ~ .", {"maxdepth": 1}, 3, "maxdepth: it is at depth 1", {"maxdepth": 9}),
        (KYPHOSIS, "Kyphosis ~ .", {"cp": 0.5}, 1, "cp: its splits gain 0.176 each", {"cp": 0.1}),
        (KYPHOSIS, "Kyphosis ~ .", {"cp": 1}, 1, "cp: no split here could gain", {"cp": 0.1}),
        (STEP, "y ~ x", {}, 1, "minbucket: no split that leaves minbucket=7", {"minbucket": 3}),
        (LOPSIDED, "y ~ x", {"cp": 0}, 1, "change no predicted class", {"cp": -1}),
        (LOPSIDED, "y ~ x", {}, 1, "change no predicted class", {"prune_by": "gini"}),
    ],
)
def test_following_the_advice_splits_the_leaf(data, formula, options, node, reason, remedy):
    assert reason in rp.rpart(formula, data, xval=0, **options).nodes.stop_reason[node]
    assert pd.isna(rp.rpart(formula, data, xval=0, **options | remedy).nodes.stop_reason[node])


def test_reasons_that_no_control_changes():
    assert rp.rpart("y ~ x", STEP, minbucket=1).nodes.stop_reason[2].startswith("pure")
    flat = rp.rpart("y ~ x", STEP.assign(x=1), minbucket=1)
    assert flat.nodes.stop_reason[1].startswith("predictors")


def test_just_the_leaves_have_a_reason_after_cutting_back():
    fit = rp.rpart("Kyphosis ~ .", KYPHOSIS, xval=0)
    for cut, word in ((fit.prune(0.1), "prune"), (fit.snip(2), "snip")):
        assert cut.nodes.stop_reason.str.partition(":")[0].dropna().to_dict() == {
            2: word,
            3: "minsplit",
        }
