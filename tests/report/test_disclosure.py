"""No document, text or pickle discloses a row's response, an ID or an index label."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot

import rpartpy as rp
from rpartpy._evaluate.pooling import pool_test_set

LEVELS = list("abcdefghij")
TRAINING = pd.DataFrame({"g": np.repeat(LEVELS, 40)}).assign(
    number=np.repeat(np.arange(10.0), 40),
    label=np.where(np.tile(np.arange(40), 10) < np.repeat(range(2, 40, 4), 40), "yes", "no"),
)
FITS = {name: rp.rpart(f"{name} ~ g", TRAINING, cp=-1, xval=0) for name in ("number", "label")}
EMAILS = rp.datasets.load("ptitanic").assign(email=[f"p{i % 300}@example.org" for i in range(1309)])


def simulate_test_set(row_counts):
    groups = np.repeat(LEVELS, row_counts)
    numbers = np.random.default_rng(0).normal(5, 3, len(groups))
    return pd.DataFrame(
        {"g": groups, "number": numbers, "label": np.where(numbers > 5, "yes", "no")}
    )


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(0, 7), min_size=10, max_size=10).filter(any), st.sampled_from(list(FITS))
)
def test_no_shown_leaf_has_under_five_rows(row_counts, response):
    fit = FITS[response]
    test_set = fit._read_test_set(simulate_test_set(row_counts), *[None] * 5)
    pooled = pool_test_set(fit._model, test_set)
    sizes = np.bincount(pooled.rows.ends)
    assert sizes.sum() == sum(row_counts)
    assert not pooled.is_shown or sizes[sizes > 0].min() >= 5
    pooled_node_count = sum(str(n).count(",") + 1 for n in pooled.model.number if "," in str(n))
    assert pooled_node_count != 2 or not pooled.is_shown
    assert pooled.model.weight[pooled.model.tree.is_leaf].sum() == len(TRAINING)


def test_pools_keep_to_one_predicted_class_where_they_can():
    fit, test = FITS["label"], simulate_test_set([1, 2, 2, 1, 1, 3, 1, 1, 1, 1])
    ends = pool_test_set(fit._model, fit._read_test_set(test, *[None] * 5)).rows.ends
    assert fit.predict(test, "class").groupby(ends).nunique().tolist() == [1, 1]


@pytest.mark.parametrize("method", ["__str__", "as_markdown", "as_html", "as_latex"])
def test_text_pools_the_leaves_and_the_table_does_not(method):
    test = simulate_test_set([2, 2, 2, 9, 9, 9, 9, 9, 9, 9])
    evaluation = FITS["number"].evaluate(test)
    text, means = getattr(evaluation, method)(), test.groupby("g")["number"].mean()
    assert f"{test['number'][:6].mean():.3f}" in text
    assert not any(f"{mean:.3f}" in text for mean in means[:3])
    assert set(means.round(9)) <= set(evaluation.nodes["estimate"].round(9))


def test_a_test_set_of_under_five_rows_shows_no_figure(tmp_path):
    fit, test = FITS["number"], simulate_test_set([1, 1] + [0] * 8)
    evaluation = fit.evaluate(test)
    fit.report(tmp_path / "fit.md", newdata=test)
    rmse = f"{evaluation.metrics.at['rmse', 'estimate']:.2f}"
    assert rmse not in str(evaluation) + (tmp_path / "fit.md").read_text("utf-8")
    for draw in (evaluation.plot_calibration, lambda: fit.plot_gains(newdata=test)):
        with pytest.raises(ValueError, match="leaves one pool"):
            draw()


def test_curves_have_one_point_for_each_pool():
    fit, test = FITS["number"], simulate_test_set([2, 2, 2, 9, 9, 9, 9, 9, 9, 9])
    for ax in (fit.plot_gains(newdata=test, kind="gain"), fit.evaluate(test).plot_gains()):
        assert max(len(line.get_xdata()) for line in ax.lines) == 1 + 8
    pyplot.close("all")


@pytest.mark.filterwarnings("ignore:.*looks like an ID")
@pytest.mark.parametrize("grow", [rp.rpart, rp.chaid])
def test_pickled_results_hold_no_id_or_index_label(grow):
    data = EMAILS.rename(index="label{}".format)
    fit = grow("survived ~ sex + email", data, xval=0)
    for result in (fit.evaluate(data), fit.validate(2, 1, seed=1), fit.stability(2, seed=1)):
        pickled = pickle.dumps(result)
        assert b"example.org" not in pickled
        assert b"label12" not in pickled
        assert str(pickle.loads(pickled)) == str(result)


def test_pickled_results_still_work():
    fit = rp.chaid("survived ~ sex + pclass", EMAILS)
    evaluation, stability, summary = fit.evaluate(EMAILS), fit.stability(3, seed=1), fit.summary()
    copies = pickle.loads(pickle.dumps((evaluation, stability, summary)))
    pd.testing.assert_frame_equal(copies[0].gains(), evaluation.gains())
    np.testing.assert_array_equal(copies[1].rows, stability.rows)
    assert "female" in [text.get_text() for text in copies[1].plot().texts]
    assert copies[2].as_latex() == summary.as_latex()
    pyplot.close("all")


@pytest.mark.filterwarnings("ignore::rpartpy.TreeWarning")
@pytest.mark.parametrize(
    ("name", "values", "design"),
    [
        ("email", [f"p{i}@example.org" for i in range(150)] + ["guest"] * 850, {}),
        ("patient_id", np.repeat([f"p{i}" for i in range(64)], 6), {}),
        ("family", np.repeat([f"p{i}" for i in range(64)], 6), {"clusters": "family"}),
    ],
)
def test_ids_are_refused_beside_common_levels(name, values, design, tmp_path):
    data = pd.DataFrame({name: values, "y": [sum(value.encode()) % 2 for value in values]})
    with pytest.raises(ValueError, match=f"'{name}', which looks like an ID"):
        rp.rpart(f"y ~ {name}", data, xval=0, **design).save(tmp_path / "fit.json")
    rp.rpart(f"y ~ factor({name})", data, xval=0, **design).save(tmp_path / "fit.json")


@pytest.mark.filterwarnings("ignore:.*looks like an ID")
@pytest.mark.parametrize("formula", ["survived ~ sex + email", "age ~ pclass + email"])
def test_a_summary_exports_no_id_that_only_competes(formula):
    summary = rp.rpart(formula, EMAILS, cost=[1, 1e6], maxdepth=1, xval=0).summary()
    assert "email in" in summary.as_markdown()
    assert "example.org" not in summary.as_markdown() + summary.as_html() + summary.as_latex()
    assert b"example.org" not in pickle.dumps(summary)


def test_a_few_groups_with_a_name_like_an_id_are_saved(tmp_path):
    data = pd.DataFrame({"has_id": ["yes", "no"] * 50, "y": [0, 1] * 50})
    rp.rpart("y ~ has_id", data, xval=0).save(tmp_path / "fit.json")
    assert rp.load(tmp_path / "fit.json").predict(data).tolist() == data["y"].tolist()
