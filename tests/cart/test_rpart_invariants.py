"""What must hold of any fit."""

import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from cart.cart_samples import RESPONSES, assert_same_fit, grow, leaves, simulate
from hypothesis import given
from hypothesis import strategies as st

import rpartpy as rp

pytestmark = pytest.mark.filterwarnings("ignore:The class.* fewer rows")

samples = st.builds(
    simulate,
    st.integers(0, 10**6),
    st.sampled_from([30, 90, 300]),
    st.sampled_from([0, 0.1, 0.5]),
    st.booleans(),
)
responses = st.sampled_from(list(RESPONSES))
controls = st.fixed_dictionaries(
    {
        "weights": st.sampled_from([None, "counts", "fractions", "some_zero"]),
        "cp": st.sampled_from([0.01, 0, -1]),
        "minsplit": st.sampled_from([2, 8, 20]),
        "maxsurrogate": st.sampled_from([5, 1, 0]),
        "usesurrogate": st.sampled_from([2, 1, 0]),
        "xval": st.just(3),
    }
)


def weights_of(data, options):
    return data[options["weights"]] if options["weights"] else pd.Series(1, data.index)


def loss_of(fit, data, response):
    if fit.classes:
        return fit.predict(data, "class") != data[response]
    if response == "anova":
        return (fit.predict(data) - data["number"]) ** 2
    return fit.residuals("deviance") ** 2


@given(samples, responses, controls)
def test_predicting_the_training_rows_gives_the_fitted_values(data, response, options):
    fit = grow(data, response, **options)
    for tree in (fit, fit.prune(leaves=3), fit.snip(fit.frame.index[-1] // 2 or 1)):
        assert tree.predict(data, "node").equals(tree.predict(type="node"))
        assert tree.predict(data, "matrix").equals(tree.predict(type="matrix"))


@given(samples, responses, controls)
def test_rel_error_is_the_error_of_the_predictions(data, response, options):
    fit, weights = grow(data, response, **options), weights_of(data, options)
    cps = fit.cptable["CP"]
    pruned = [fit.prune(cp) for cp in cps.iloc[:: 1 + len(cps) // 3]]
    for tree in (fit, *pruned, fit.snip(fit.frame.index[-1] // 2 or 1)):
        loss, last = weights @ loss_of(tree, data, response), tree.cptable.iloc[-1]
        assert last["rel error"] * fit.frame.dev[1] == pytest.approx(loss, abs=1e-9)
        assert last["nsplit"] == leaves(tree) - 1
        assert tree.risk.estimate == pytest.approx(loss / weights.sum(), abs=1e-9)


@given(samples, st.sampled_from(["two", "many", "anova"]), controls)
def test_xerror_is_the_error_of_xpred(data, response, options):
    fit = grow(data, response, **options | {"cp": max(0, options["cp"])})
    steps = fit.cptable["CP"].to_numpy()
    held_out = fit.xpred(3, cp=[1e9, *np.sqrt(steps[:-1] * steps[1:])]).to_numpy()
    truth = data[[RESPONSES[response]]].to_numpy()
    losses = (held_out != truth) * 1.0 if fit.classes else (held_out - truth) ** 2
    wanted = weights_of(data, options).to_numpy() @ losses
    np.testing.assert_allclose((fit.cptable["xerror"] * fit.frame.dev[1])[1:], wanted[1:])


@pytest.mark.parametrize("response", ["two", "anova"])
def test_a_lone_roots_folds_are_still_grown_for_xpred(response):
    """The cp table reads only their roots."""
    data, folds = simulate(0, 300), np.arange(300) % 2
    data[["two", "number"]] = simulate(1, 300)[["two", "number"]]
    fit = grow(data, response, cp=0.2, xval=folds)
    held_out, deep = fit.xpred(cp=[1e9, 0.01]), grow(data, response, cp=0.01, xval=folds)
    assert leaves(fit) == 1
    assert fit.cptable["xerror"][1] == pytest.approx(deep.cptable["xerror"][1])
    assert held_out[0.01].equals(deep.xpred(cp=[0.01])[0.01])
    assert not held_out[0.01].equals(held_out[1e9])


@pytest.mark.parametrize("rows", [600, 25_000])
def test_a_held_out_row_may_need_the_last_surrogate(rows):
    random, folds = np.random.default_rng(0), np.arange(rows) % 2
    signal, names = random.normal(size=rows), list("abcdef")
    data = pd.DataFrame(signal[:, None] + random.normal(size=(rows, 6)) / 3, columns=names)
    data[names[:5]] = data[names[:5]].mask(random.random((rows, 5)) < 0.5)
    data["number"] = signal
    fitted = partial(grow, response="anova", predictors=names, usesurrogate=1, cp=0, maxdepth=3)
    held_out = fitted(data, xval=folds).xpred(cp=0)[0.0]
    for fold in range(2):
        wanted = fitted(data[folds != fold], xval=0).predict(data[folds == fold])
        np.testing.assert_allclose(held_out[folds == fold], wanted, atol=1e-9)


@given(st.integers(0, 10**6), st.sampled_from(["two", "anova"]), st.sampled_from([0.011, 0.037]))
def test_a_fold_skips_no_split_that_a_fit_of_its_rows_keeps(seed, response, cp):
    """Only the folds keep to a budget. It is tightest on steps without noise."""
    random, folds = np.random.default_rng(seed), np.arange(240) % 2
    step = (random.random(240) < 0.08).cumsum()
    data = pd.DataFrame({"x": np.arange(240), "two": np.array(["no", "yes"])[step % 2]})
    data["number"] = step % 2 + random.normal(0, 0.1, 241)[step]
    fitted = partial(grow, response=response, predictors=["x"], minsplit=2, xval=0)
    fit = fitted(data, cp=cp, xval=folds)
    held_out = fit.xpred(cp=[cp]).iloc[:, 0]
    for fold in range(2):
        rest, held = data[folds != fold], data[folds == fold]
        own = fitted(rest, cp=cp * fit.frame.dev[1] / 2 / fitted(rest, cp=1).frame.dev[1])
        predicted = own.predict(held, type="class" if fit.classes else "vector")
        assert held_out[held.index].tolist() == pytest.approx(predicted.tolist())


@given(samples, responses, controls)
def test_pruned_trees_nest(data, response, options):
    fit = grow(data, response, **options)
    trees = [set(fit.prune(cp).frame.index) for cp in fit.cptable["CP"].head(12)]
    assert trees[0] == {1}
    assert all(smaller < larger for smaller, larger in pairwise(trees))


@given(st.integers(0, 10**6), responses, st.sampled_from([100, 2_500]))
def test_an_increasing_transform_keeps_the_partition(seed, response, rows):
    data = simulate(seed, rows)
    bent = data.assign(smooth=np.exp(data.smooth), few=data.few**3, skewed=np.log(data.skewed))
    plain, other = (grow(d, response, cp=0.003, xval=0).predict(type="node") for d in (data, bent))
    assert plain.equals(other)


@given(st.integers(0, 10**6), st.sampled_from(["two", "anova", "poisson"]))
def test_a_weight_of_three_is_the_row_three_times(seed, response):
    data, options = simulate(seed, 200), {"minsplit": 2, "maxdepth": 2, "xval": 0}
    weighted = grow(data, response, weights="counts", **options)
    repeated = grow(data.loc[data.index.repeat(data.counts)], response, **options)
    np.testing.assert_allclose(weighted.cptable, repeated.cptable, atol=1e-12)


@pytest.mark.parametrize("response", RESPONSES)
@pytest.mark.parametrize("seed", range(3))
def test_sparse_data_gives_the_same_fit_interpreted(seed, response, monkeypatch):
    """Python checks every index, which compiled code does not."""
    data, options = simulate(seed, 24, missing=0.7), {"minsplit": 2, "cp": 0, "xval": 2}
    options["weights"] = (None, "fractions", "some_zero")[seed]
    usual = grow(data, response, **options)
    monkeypatch.setenv("RPARTPY_JIT", "never")
    assert_same_fit(grow(data, response, **options), usual)


@pytest.mark.parametrize("response", RESPONSES)
def test_the_callers_frame_is_neither_changed_nor_kept(response):
    data = simulate(1, 300, missing=0.2)
    before = data.copy(deep=True)
    fit = grow(data, response, weights="fractions")
    fit.predict(data)
    outputs = fit.xpred(3), fit.residuals()
    pd.testing.assert_frame_equal(data, before, check_exact=True)
    data.loc[:, ["smooth", "number", "time", "fractions"]] = 1.0
    assert fit.xpred(3).equals(outputs[0])
    assert fit.residuals().equals(outputs[1])


def large_fit(response="anova", n_jobs=None):
    return grow(simulate(1, 8_000, missing=0.1), response, cp=0.002, n_jobs=n_jobs)


@pytest.mark.parametrize("response", RESPONSES)
def test_any_n_jobs_gives_the_same_fit(response):
    assert_same_fit(large_fit(response, 1), large_fit(response, -1))


def test_several_threads_can_fit_at_once():
    with ThreadPoolExecutor(5) as pool:
        fits = list(pool.map(large_fit, RESPONSES))
    for response, fit in zip(RESPONSES, fits, strict=True):
        assert_same_fit(fit, large_fit(response))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_can_fit():
    here = large_fit()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_same_fit(pool.apply_async(large_fit).get(60), here)


def test_5000_predictors():
    data = pd.DataFrame(np.random.default_rng(1).normal(size=(100, 5_000))).add_prefix("x")
    fit = rp.rpart("y ~ .", data.assign(y=np.where(data.x4321 > 0, "up", "down")), xval=3)
    assert fit.frame["var"].tolist() == ["x4321", "<leaf>", "<leaf>"]


@pytest.mark.parametrize("column", ["number", "level"])
def test_100_classes(column):
    codes = np.arange(3_000) % 100
    data = pd.DataFrame(
        {"number": codes, "level": pd.Categorical(codes // 10), "y": pd.Categorical(codes)}
    )
    fit = rp.rpart(f"y ~ {column}", data, cp=0, parms={"split": "information"}, xval=3, seed=1)
    assert leaves(fit) == data[column].nunique()
    np.testing.assert_allclose(fit.predict(data).to_numpy()[data.index, codes], leaves(fit) / 100)


def test_xpred_aligns_a_series_of_folds_on_its_index():
    cars = rp.datasets.load("mtcars")
    fit, folds = rp.rpart("mpg ~ .", cars, seed=1), cars["carb"]
    assert fit.xpred(folds.sort_values()).equals(fit.xpred(folds.to_numpy()))


@pytest.mark.parametrize("folds", [{"xval": 5}, {"xval": np.arange(81) % 4}, {"seed": "stream"}])
def test_xpred_uses_the_fits_own_folds(folds):
    data, stream = rp.datasets.load("kyphosis"), rp.RRandom(1)
    stream.runif(3)
    fit = rp.rpart("Start ~ .", data, **({"seed": stream} if "seed" in folds else folds))
    errors = (fit.xpred().sub(data["Start"], axis=0) ** 2).sum() / fit.frame["dev"].iloc[0]
    assert errors.tolist() == pytest.approx(fit.cptable["xerror"].tolist())
