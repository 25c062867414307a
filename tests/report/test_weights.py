"""Weights reach held-out rows, n means rows, and a report's sentences are true of its fit."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import rpartpy as rp

DATA = rp.datasets.load("ptitanic").assign(w=lambda d: np.where(d["survived"] == "died", 3, 1))
FORMULA = "survived ~ sex + pclass + age"
GROWERS = {
    "case": lambda weights, **more: rp.rpart(FORMULA, DATA, weights=weights, xval=0, **more),
    "repeats": lambda weights, **more: rp.chaid(FORMULA, DATA, weights=weights, **more),
    "survey": lambda weights, **more: rp.chaid(FORMULA, DATA, survey_weights=weights, **more),
}
EACH_KIND = pytest.mark.parametrize("kind", GROWERS)


@pytest.fixture
def report(tmp_path):
    return lambda fit: fit.report(tmp_path / "r.md") or (tmp_path / "r.md").read_text()


@EACH_KIND
@pytest.mark.parametrize("weights", ["w", DATA["w"], DATA["w"].to_numpy()], ids=type)
def test_new_rows_are_weighted_by_the_fits_column(kind, weights, tmp_path):
    GROWERS[kind](weights).save(tmp_path / "fit.json")
    fit = rp.load(tmp_path / "fit.json")
    pd.testing.assert_frame_equal(fit.gains(newdata=DATA), fit.gains())
    pd.testing.assert_frame_equal(fit.confusion(DATA), fit.confusion())
    bare = DATA.drop(columns="w")
    with pytest.raises(ValueError, match="weighted by 'w', which newdata lacks"):
        fit.gains(newdata=bare)
    assert fit.confusion(bare, weights=DATA["w"]).equals(fit.confusion())
    assert fit.confusion(bare, weights=1).sum(axis=None) == len(DATA)


@pytest.mark.parametrize("grow", [rp.rpart, rp.chaid])
@pytest.mark.parametrize("weights", [DATA["w"], DATA["w"].tolist(), 2 * DATA["w"], DATA["w"][::-1]])
def test_the_dot_leaves_out_the_column_that_the_weights_are(grow, weights):
    assert "w" not in grow("survived ~ .", DATA, weights=weights).design_matrix
    assert "sibsp" in grow("survived ~ .", DATA, weights=DATA["sibsp"] + 1).design_matrix


@EACH_KIND
def test_n_is_the_same_in_every_table(kind):
    fit = GROWERS[kind]("w")
    gains, rules = fit.gains().sort_index(), fit.rules().sort_index()
    assert gains["n"].equals(rules["n"])
    assert gains["n"].tolist() == fit.nodes.loc[gains.index, "n"].tolist()
    assert ("weight" in gains) == ("weight" in rules) == (kind != "repeats")
    assert gains["n"].sum() == (DATA["w"].sum() if kind == "repeats" else len(DATA))


@pytest.mark.parametrize("kind", ["case", "survey"])
def test_no_share_of_weight_is_called_a_share_of_rows(kind, report):
    fit = GROWERS[kind](DATA["w"] / DATA["w"].mean())  # which add up to the number of rows
    drawn = " ".join(text.get_text() for text in fit.plot(Figure((20, 9)).subplots()).texts)
    for shown in report(fit), fit._repr_html_(), drawn:
        assert "weight" in shown
        assert not any(words in shown for words in ("% of rows", "share of rows", "of all rows."))


@pytest.mark.parametrize(
    ("grow", "said", "unsaid"),
    [
        (partial(rp.chaid, loss=[[0, 1], [28.5, 0]]), ["28.5", "mean cost"], "misclassified"),
        (partial(rp.rpart, parms={"loss": [[0, 1], [2.5, 0]]}), ["mean cost"], "misclassified"),
        (partial(rp.rpart, parms={"prior": [0.5, 0.5]}), ["the prior gives"], "misclassified"),
        (partial(rp.rpart, prune_by="deviance"), ["mean deviance"], "misclassified"),
        (partial(rp.chaid, first_split="age"), ["age was forced", "Each other"], "Each split is"),
        (partial(rp.chaid, algorithm="exhaustive"), ["most significant stage"], "do not differ"),
        (lambda *given: rp.rpart(*given).prune(leaves=2), ["then pruned"], "whole values"),
        (lambda _, data: rp.rpart("survived ~ parch", data), ["whole values"], "meets no rule"),
    ],
)
def test_a_report_says_what_is_true_of_its_fit(grow, said, unsaid, report):
    text = report(grow(FORMULA, DATA))
    assert [words for words in said if words not in text] == []
    assert unsaid not in text


def test_a_level_that_surrogates_place_is_said_to_meet_no_rule(report):
    fit = rp.rpart("Reliability ~ .", rp.datasets.load("cu.summary"), xval=0)
    assert "Some levels of Country never came to a split" in report(fit)
    assert "Brazil" in fit.rules()["rule"].iloc[0]
    assert any("Brazil" in text.get_text() for text in fit.plot(Figure((20, 9)).subplots()).texts)


def test_shares_of_a_total_that_is_not_positive_are_blank():
    data = pd.DataFrame({"x": ["a"] * 100 + ["b"] * 300, "y": [1.0, 2] * 50 + [-3.0, -2] * 150})
    assert rp.chaid("y ~ x", data).gains().filter(regex="index|gain_pct").isna().all(axis=None)


def test_reports_written_in_threads_leave_matplotlibs_settings_alone(tmp_path):
    fit, before = rp.rpart("survived ~ sex", DATA, xval=0), dict(matplotlib.rcParams)
    paths = [tmp_path / f"{k}.{suffix}" for k in range(2) for suffix in ("html", "tex")]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fit.report, paths))
    assert dict(matplotlib.rcParams) == before
    assert paths[0].read_bytes() == paths[2].read_bytes()
