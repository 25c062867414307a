"""A fit keeps its problem, and grows again on any rows and from any node."""

import numpy as np
import pandas as pd
import pytest
from cart.cart_samples import grow, rows_under, simulate
from chaid.chaid_samples import PREDICTORS, SMALL, survey

import rpartpy as rp
from rpartpy._cart import problem as cart
from rpartpy._chaid import problem as chaid
from rpartpy._data.resamples import Resample


def resample(rows):
    return np.bincount(np.random.default_rng(rows).integers(rows, size=rows), minlength=rows)


def assert_same_nodes(forest, frame):
    assert forest.nodes["number"].tolist() == frame.index.tolist()
    assert (forest.nodes["stop"] - forest.nodes["start"]).tolist() == frame["n"].tolist()
    np.testing.assert_allclose(forest.nodes["risk"], frame["dev"])


@pytest.mark.parametrize("rows", [300, 6_000])
@pytest.mark.parametrize("weights", [None, "fractions"])
@pytest.mark.parametrize("response", ["two", "many", "anova", "poisson"])
def test_rpart_on_repeats_is_a_fit_to_the_repeated_rows(response, weights, rows):
    data, times = simulate(3, rows, 0.1), resample(rows)
    options = {"weights": weights, "xval": 0, "cp": 0.003, "minbucket": rows // 20}
    wanted = grow(data.loc[data.index.repeat(times)], response, **options)
    assert_same_nodes(cart.grow(grow(data, response, **options)._problem, times), wanted.frame)


@pytest.mark.parametrize("rows", [300, 6_000])
@pytest.mark.parametrize("response", ["two", "many", "anova", "poisson"])
def test_rpart_from_a_node_is_its_branch(response, rows):
    fit = grow(simulate(4, rows, 0.1), response, xval=0, cp=-1, maxdepth=4, weights="counts")
    for node in (2, 3):
        branch = cart.Branch(node, node.bit_length() - 1)
        forest = cart.grow(fit._problem, rows_under(fit.predict(type="node"), node), branch)
        assert_same_nodes(forest, fit.frame[rows_under(fit.frame.index, node)])


@pytest.mark.parametrize("response", ["answer", "spend"])
def test_chaid_on_repeats_is_a_fit_to_the_repeated_rows(response):
    data, times, formula = survey(1), resample(600), f"{response} ~ {PREDICTORS}"
    wanted = rp.chaid(formula, data.loc[data.index.repeat(times)], **SMALL)._model
    model = chaid.grow(
        rp.chaid(formula, data, **SMALL)._problem, lambda part: Resample(times)
    ).model()
    assert model.n.tolist() == wanted.n.tolist()
    np.testing.assert_allclose(model.value, wanted.value)


@pytest.mark.parametrize("response", ["answer", "spend"])
def test_chaid_from_a_node_is_its_branch(response):
    fit = rp.chaid(f"{response} ~ {PREDICTORS}", survey(2, 3_000), **SMALL)
    tree, ends = fit._model.tree, fit.predict(type="node").to_numpy()
    for node in tree.children(0):
        branch = [k for k in range(len(tree)) if node in tree.path(k)]
        rows = np.isin(ends, branch)
        model = chaid.grow(fit._problem, lambda part, rows=rows: Resample(rows), depth=1).model()
        assert model.n.tolist() == fit.nodes["n"][branch].tolist()


def test_a_fit_remembers_how_it_was_pruned(tmp_path):
    fit = grow(simulate(1, 500), "anova", cp=0.001).prune("min").prune(leaves=2)
    fit.save(tmp_path / "fit.json")
    for own in (fit, rp.load(tmp_path / "fit.json")):
        assert [pruning.rule for pruning in own._details.prunings] == ["min", "leaves"]
    pd.testing.assert_frame_equal(rp.load(tmp_path / "fit.json").cptable, fit.cptable)
