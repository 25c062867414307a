"""An edited fit is a full fit, with either algorithm."""

import numpy as np
import pandas as pd
import pytest
from chaid.chaid_samples import PREDICTORS, SMALL, survey
from export.databases import connect

import rpartpy as rp
from rpartpy._data.resamples import Resample

DATA = survey(4, 1500)
FORMULA = f"answer ~ {PREDICTORS}"


def rpart_pair():
    fit = rp.rpart(FORMULA, DATA, weights="count", cp=0.002, seed=1)
    edited = fit.prune("min").split(1, "region", groups=[["north"], ["south", "east", "west"]])
    edited = edited.split(2, "joined", at=pd.Timestamp("2021-01-01"), grow=False).grow(4)
    return fit, edited.split(3, "grade", at="high").prune(leaves=9).split(5, "member").snip(6)


def chaid_pair():
    fit = rp.chaid(FORMULA, DATA, survey_weights="weight", xval=3, seed=1, **SMALL)
    edited = fit.split(0, "region", groups=[["north", None], ["south", "east"], ["west"]])
    edited = edited.split(1, "joined", at=[pd.Timestamp("2021-01-01")], grow=False).grow(4)
    edited = edited.split(2, "grade", at=["low", "high"])
    return fit, edited.split(5, "member", groups=[True, False]).snip(3)


@pytest.fixture(scope="module", params=[rpart_pair, chaid_pair])
def pair(request):
    return request.param()


def test_the_script_repeats_the_edits(pair):
    fit, edited = pair
    namespace = {"fit": fit}
    exec("\n".join(edited.edits), namespace)
    assert str(namespace["fit"]) == str(edited)
    assert namespace["fit"].edits == edited.edits
    assert fit.edits == []


def test_it_predicts_saves_and_writes_sql(pair, tmp_path):
    _, edited = pair
    edited.save(tmp_path / "fit.json")
    loaded, rows = rp.load(tmp_path / "fit.json"), DATA.loc[edited.design_matrix.index]
    assert (str(loaded), loaded.edits) == (str(edited), edited.edits)
    pd.testing.assert_frame_equal(loaded.nodes, edited.nodes)
    nodes = loaded.predict(rows, type="node")
    pd.testing.assert_series_equal(nodes, edited.predict(type="node"))
    assert nodes.value_counts().to_dict() == edited.rules()["n"].to_dict()
    with connect("duckdb") as database:
        database.load(rows)
        assert database.query(loaded.to_sql("duckdb", type="node"))["prediction"] == nodes.tolist()


def test_every_output_marks_what_was_forced(pair, tmp_path):
    fit, edited = pair
    for own in pair:
        own.report(tmp_path / "fit.md")
        figure = [text.get_text() for text in own.plot().texts]
        texts = [str(own), str(own.summary()), own.summary().as_html(), own.to_sql("sqlite")]
        texts += [(tmp_path / "fit.md").read_text(), " ".join(figure)]
        assert {"forced" in text for text in texts} == {own is edited}
    assert figure.count("forced") == edited.nodes["forced"].sum() == 4
    assert (fit.cv_risk is None, edited.cv_risk is None) == (False, True)


def test_resampling_repeats_the_edits(pair):
    _, edited = pair
    assert edited.stability(10, seed=1).variables["root"]["region"] == 1
    times, random = np.ones(len(edited.design_matrix), np.int64), np.random.default_rng(1)
    refit = edited._procedure(edited._training, "").refit(Resample(times), random)
    assert refit.n.tolist() == edited.nodes["n"].tolist()


@pytest.mark.parametrize("grow", [rp.rpart, rp.chaid])
def test_validate_shows_what_an_override_below_the_root_costs(grow):
    random = np.random.default_rng(1)
    data = pd.DataFrame(random.random((2000, 3)) < 0.5, columns=["a", "b", "noise"])
    data["y"] = 4 * data["a"] + 2 * data["a"] * data["b"] + random.normal(size=2000)
    fit = grow("y ~ a + b + noise", data)
    (node,) = fit.nodes.index[fit.nodes["variable"] == "b"]
    for edited in (fit.snip(node), fit.split(node, "noise", groups=[True, False], grow=False)):
        risks = [own.validate(seed=1).metrics["estimate"]["rmse"] ** 2 for own in (fit, edited)]
        assert risks == pytest.approx([1, 1.5], abs=0.1)


@pytest.mark.parametrize("grow", [rp.rpart, rp.chaid])
def test_resampling_says_how_many_trees_went_without_an_edit(grow):
    """Only the first row is above the cut, so a sample without it has an empty side."""
    data = pd.DataFrame({"x": [9, *[0, 1] * 100], "y": np.arange(201) // 2 % 2})
    fit = grow("y ~ x", data, **({"cp": 1} if grow is rp.rpart else {"alpha_split": 1e-9}))
    (root,) = fit.nodes.index
    rare, common = (fit.split(root, "x", at=cut, grow=False) for cut in (5, 0.5))
    assert "left out in 3 of the 12 trees" in " ".join(str(rare.validate(4, 3, seed=1)).split())
    resampled = rare.stability(20, seed=1)
    lacking = round(20 * (1 - resampled.variables["root"]["x"]))
    assert f"left out in {lacking} of the 20 trees" in " ".join(str(resampled).split())
    assert "An edit" not in str(common.validate(seed=1)) + str(common.stability(20, seed=1))


def test_an_edit_follows_its_rows_when_the_numbers_change():
    """The two halves have the same mean, so either can be the left child in a sample."""
    rows = np.arange(800)
    data = pd.DataFrame({"half": rows % 2, "x": rows // 2 % 2, "y": rows // 4 % 5})
    edited = rp.rpart("y ~ half + x", data, cp=1).split(1, "half", at=0.5).split(2, "x", at=0.5)
    procedure, numbers = edited._procedure(edited._training, ""), set()
    for seed in range(12):
        refit = procedure.refit(Resample(np.random.default_rng(seed).poisson(1, 800)), None)
        (node,) = np.flatnonzero(refit.forced)[1:]
        assert refit.condition(node) == edited._model.condition(1)
        numbers.add(refit.number[node])
    assert numbers == {2, 3}


@pytest.mark.parametrize("grow", [rp.rpart, rp.chaid])
def test_a_level_that_no_row_had_keeps_its_group_when_saved(grow, tmp_path):
    levels = ["north", "south", "east", "west", "abroad"]
    fit = grow("answer ~ region", DATA.assign(region=pd.Categorical(DATA["region"], levels)))
    edited = fit.split(fit.nodes.index[0], "region", groups=[["north", "abroad"], levels[1:4]])
    edited.save(tmp_path / "fit.json")
    new = pd.DataFrame({"region": ["north", "abroad"]})
    for own in (edited, rp.load(tmp_path / "fit.json")):
        assert own.predict(new, type="node").nunique() == 1


def test_nodes_has_each_class_by_count_and_share():
    fit = rp.rpart(FORMULA, DATA, parms={"prior": [0.6, 0.2, 0.2]})
    table = pd.crosstab(fit.predict(type="node"), DATA["answer"])
    leaves = fit.nodes.loc[table.index]
    np.testing.assert_array_equal(leaves["count.yes"], table["yes"])
    np.testing.assert_allclose(leaves["share.yes"], table["yes"] / table.sum(axis=1))
