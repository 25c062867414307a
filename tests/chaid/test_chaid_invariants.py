import multiprocessing
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from chaid.chaid_samples import PREDICTORS, SMALL, assert_same_tree, survey
from hypothesis import given, settings
from hypothesis import strategies as st

import rpartpy as rp
from rpartpy import _threads
from rpartpy.merge import batch

frames = st.builds(survey, st.integers(0, 10**6), st.sampled_from([12, 150, 600]))
few = settings(max_examples=20)


@st.composite
def options(draw):
    test = draw(st.sampled_from(["pearson", "likelihood", "ordinal", "f"]))
    return {
        "formula": f"{'spend' if test == 'f' else 'answer'} ~ {PREDICTORS}",
        "predictor_types": {"size": draw(st.sampled_from(["free", "monotonic"]))},
        "test": test,
        "algorithm": draw(st.sampled_from(["spss", "kass", "exhaustive"])),
        "alpha_merge": draw(st.sampled_from([0.05, 0.5, 1])),
        "min_parent": draw(st.sampled_from([2, 30])),
        "min_child": draw(st.sampled_from([1, 10])),
        "bins": draw(st.sampled_from([2, 10, 50])),
    }


def fit(data, chosen, **more):
    answer = pd.Categorical(data["answer"], ["no", "maybe", "yes"], ordered=True)
    return rp.chaid(data=data.assign(answer=answer), **chosen | more)


@few
@given(frames, options())
def test_predictions_agree_with_the_fit(data, chosen):
    tree = fit(data, chosen)
    nodes, ends = tree.nodes, tree.predict(data, type="node")
    assert ends.equals(tree.predict(type="node"))
    assert tree.predict(data).equals(tree.predict())
    assert ends.value_counts().to_dict() == nodes["n"][nodes["variable"].isna()].to_dict()
    assert (nodes["n"][1:] >= chosen["min_child"]).all()
    assert (nodes["stop_reason"].isna() == nodes["variable"].notna()).all()
    if chosen["test"] == "f":
        losses = (tree.predict(data) - data["spend"]) ** 2
    else:
        losses = (tree.predict(data, type="class") != data["answer"]).astype(float)
    expected = losses.mean(), losses.std(ddof=0) / np.sqrt(len(data))
    assert tree.risk == pytest.approx(expected, abs=1e-12)


@few
@given(frames, options())
def test_weight_k_is_the_row_k_times(data, chosen):
    repeated = data.loc[data.index.repeat(data["count"])]
    assert_same_tree(fit(data, chosen, weights="count"), fit(repeated, chosen))


@few
@given(frames, options())
def test_row_order_does_not_matter(data, chosen):
    assert_same_tree(fit(data.sample(frac=1, random_state=0), chosen), fit(data, chosen))


@few
@given(frames, options())
def test_an_increasing_transform_keeps_the_partition(data, chosen):
    bent = data.assign(score=np.exp(data["score"]), size=data["size"] ** 3)
    assert fit(bent, chosen).predict(type="node").equals(fit(data, chosen).predict(type="node"))


@few
@given(frames, options())
def test_a_shallower_tree_is_the_top_of_a_deeper_one(data, chosen):
    top, deep = (fit(data, chosen, max_depth=depth).nodes for depth in (1, 3))
    columns = ["parent", "condition", "n"]
    assert top[columns].equals(deep.loc[deep["depth"] <= 1, columns])


def test_the_callers_frame_is_unchanged():
    data = survey(0)
    types = {"size": rp.Floating(3), "grade": rp.Monotonic(["top", "high", "mid", "low"])}
    rp.chaid(f"spend ~ {PREDICTORS}", data, types, weights="count", xval=2)
    pd.testing.assert_frame_equal(data, survey(0))


def described(n_jobs=None):
    tree = rp.chaid(f"spend ~ {PREDICTORS}", survey(0), xval=2, seed=1, n_jobs=n_jobs, **SMALL)
    return str(tree), tree.cv_risk


@pytest.fixture
def threaded(monkeypatch):
    """Even a small job is cut up and spread over threads."""
    monkeypatch.setattr(_threads, "THREADED_CELLS", 0)
    monkeypatch.setattr(batch, "CALL_STEPS", 1000)


def test_threads_change_nothing(threaded):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(described, [1, 2, 3, -1] * 2)) == {described(1)}


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_process_gives_the_same_tree(threaded):
    expected = described()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(described).get(timeout=60) == expected


@pytest.mark.parametrize("test", ["pearson", "likelihood", "ordinal", "f"])
def test_interpreted_kernels_agree_with_compiled_ones(test, monkeypatch):
    chosen = {"formula": f"size ~ {PREDICTORS} - size", "test": test, "algorithm": "kass"}
    chosen |= {"survey_weights": "weight", "alpha_split": 1, "bonferroni": False, "max_depth": 1}
    compiled = fit(survey(0), chosen)
    monkeypatch.setenv("RPARTPY_JIT", "never")
    assert_same_tree(fit(survey(0), chosen), compiled)


def test_a_fit_pickles():
    tree = rp.chaid(f"answer ~ {PREDICTORS}", survey(0))
    assert_same_tree(pickle.loads(pickle.dumps(tree)), tree)
