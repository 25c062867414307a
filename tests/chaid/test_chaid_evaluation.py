import numpy as np
import pandas as pd
import pytest
from chaid.chaid_samples import PREDICTORS, SMALL, assert_same_tree, from_table, survey

import rpartpy as rp
from rpartpy._fit.chaid_fit import ChaidFit
from rpartpy._text.chaid_text import p_text

CLASSES, NUMBERS = f"answer ~ {PREDICTORS}", f"spend ~ {PREDICTORS}"


def test_a_zero_weight_or_a_missing_response_drops_the_row():
    data = survey(0)
    data.loc[:9, ["answer", "count"]] = None, 1
    fit = rp.chaid("answer ~ .", data[["answer", "size", "count"]], weights="count")
    assert fit.predict().index.equals(data.index[10:][data["count"][10:] > 0])
    assert "missing response: 10" in str(fit)
    assert fit.design_matrix.columns.tolist() == ["size"]


def test_loss_changes_the_predictions_and_the_risk_but_not_the_splits():
    data = from_table([[90, 10], [70, 30]])
    plain, costly = (rp.chaid("y ~ x", data, weights="n", loss=m) for m in (None, [[0, 1], [4, 0]]))
    assert costly.nodes["statistic"].equals(plain.nodes["statistic"])
    assert plain.nodes["prediction"].tolist() == [0, 0, 0]
    assert costly.nodes["prediction"].tolist() == [0, 0, 1]  # the root is a tie
    assert costly.risk == pytest.approx((110 / 200, np.sqrt(230 - 200 * 0.55**2) / 200))


@pytest.mark.parametrize("weights", [None, "count"])
def test_cross_validation_equals_refitting_without_each_fold(weights):
    data, folds = survey(2), np.arange(600) % 4
    options = {"weights": weights, "min_parent": 0.1, "min_child": 0.03}
    losses = pd.Series(0.0, data.index)
    for fold in range(4):
        fit = rp.chaid(NUMBERS, data[folds != fold], **options)
        losses[folds == fold] = (fit.predict(data[folds == fold]) - data["spend"]) ** 2
    losses = losses.repeat(data[weights] if weights else 1)
    fit = rp.chaid(NUMBERS, data, xval=folds, **options)
    assert fit.cv_risk == pytest.approx((losses.mean(), losses.std(ddof=0) / np.sqrt(len(losses))))
    assert_same_tree(fit, rp.chaid(NUMBERS, data, **options))


def test_a_seed_repeats_the_folds():
    def fit(seed):
        return rp.chaid(NUMBERS, survey(0), xval=3, seed=seed)

    fresh, stream = fit(None), rp.RRandom(1)
    assert fit(fresh.seed).cv_risk == fresh.cv_risk
    assert fit(1).cv_risk != fit(2).cv_risk
    assert fit(stream).cv_risk == fit(rp.RRandom(1)).cv_risk != fit(stream).cv_risk


def test_folds_divide_a_rows_frequency():
    data = from_table([[900, 100], [100, 900]])
    assert rp.chaid("y ~ x", data, weights="n", xval=10, seed=1).cv_risk.estimate == 0.1


def test_print():
    data = from_table([[90, 10], [88, 12], [20, 80]])
    assert str(rp.chaid("y ~ x", data, weights="n")).splitlines() == [
        "CHAID: y ~ x",
        "[node] condition: n, predicted class (shares of 0, 1); * marks a leaf",
        "",
        "[0] root: n = 300, 0 (66.00%, 34.00%)",
        "|   split on x: chi-square = 141.444, df = 1, adjusted p = 3.86e-32",
        "|   [1] x in {a, b}: n = 200, 0 (89.00%, 11.00%) *",
        "|   [2] x = c: n = 100, 1 (20.00%, 80.00%) *",
    ]


def test_p_values_are_shown_beyond_the_smallest_float():
    assert p_text(np.log(2.5) - 4000 * np.log(10)) == "2.50e-4000"
    assert p_text(np.log(9.999) - 4000 * np.log(10)) == "1.00e-3999"
    assert [p_text(3.0), p_text(-np.inf)] == ["1", "0"]


def test_summary_has_the_nodes_the_risk_and_the_classification():
    data = from_table([[90, 10], [20, 80]])
    text = str(rp.chaid("y ~ x", data, weights="n", xval=2, seed=1).summary())
    rows = [line.split() for line in text.splitlines()]
    assert ["2", "0", "x", "=", "b", "100", "50.00", "20.00", "80.00", "1"] in rows
    assert ["resubstitution", "0.15", "0.0252488"] in rows
    assert ["all", "100", "100", "85.00"] in rows
    assert "2-fold cross-validation" in text
    numbers = survey(0)
    assert f"{numbers['spend'].std():.6g}" in str(rp.chaid(NUMBERS, numbers).summary())


@pytest.mark.parametrize("algorithm", ["spss", "kass", "exhaustive"])
def test_candidates_agree_with_the_tree_and_need_no_rows(algorithm):
    fit = rp.chaid(CLASSES, survey(0), algorithm=algorithm, **SMALL)
    bare, columns = (
        ChaidFit(fit._model, fit._details, None),
        ["statistic", "df", "multiplier", "p_value"],
    )
    for node, row in fit.nodes.dropna(subset="variable").iterrows():
        best = bare.candidates(node).iloc[0]
        assert (best.name, *best[columns]) == (row["variable"], *row[columns])
        assert len(best["groups"]) == (fit.nodes["parent"] == node).sum()


def test_a_leaf_that_was_never_searched_is_searched_on_request():
    shallow, deep = (rp.chaid(CLASSES, survey(0), max_depth=depth) for depth in (1, 2))
    node = deep.nodes["parent"].iloc[-1]
    pd.testing.assert_frame_equal(shallow.candidates(node), deep.candidates(node))
    with pytest.raises(ValueError, match="needs the training rows"):
        ChaidFit(shallow._model, shallow._details, None).candidates(node)


def test_merge_history_gives_each_step_with_its_rates():
    data = from_table([[90, 10], [88, 12], [20, 80], [0, 20]], ordered=True)
    history = rp.chaid("y ~ x", data, weights="n").merge_history(0, "x")
    assert history["action"].tolist() == ["merge", "merge undersized"]
    assert history.loc[1, ["before", "after"]].tolist() == [["{a}", "{b}"], ["{a, b}"]]
    assert history.loc[1, ["rates_before", "rates_after"]].tolist() == [[0.1, 0.12], [0.11]]
    assert history.at[1, "p_value"] == rp.merge.chi_square([[90, 10], [88, 12]]).p_value


def test_importance_adds_up_to_the_sum_of_squares_explained():
    data = survey(0)
    fit = rp.chaid(NUMBERS, data, **SMALL)
    importance = fit.variable_importance
    assert importance.is_monotonic_decreasing
    assert importance.sum() == pytest.approx(600 * (data["spend"].var(ddof=0) - fit.risk.estimate))
    assert rp.chaid(NUMBERS, data, max_depth=0).variable_importance.empty


def test_merge_history_and_gains_take_the_same_class_when_two_are_as_rare():
    data = from_table([[90, 10], [88, 12], [22, 178]], ordered=True)
    fit = rp.chaid("y ~ x", data, weights="n")
    assert fit.merge_history(0, "x").at[1, "rates_after"] == [0.11]
    assert fit.gains()["response_pct"].tolist() == [89, 11]


def test_the_remedy_for_a_response_of_dates_is_a_formula_that_works():
    data = pd.DataFrame({"due date": pd.to_datetime(["2020-01-01", "2020-02-01"]), "x": [1, 2]})
    with pytest.raises(TypeError, match=r"write factor\(`due date`\)"):
        rp.chaid("`due date` ~ x", data)
    assert len(rp.chaid("factor(`due date`) ~ x", data).classes) == 2
