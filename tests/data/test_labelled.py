"""Frames from pandas.read_spss, as they come. The answers are simulated."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import rpartpy as rp
from rpartpy.sklearn import ChaidClassifier

LIKING = {1: "Not at all", 2: "A little", 3: "Fairly", 4: "Very", 5: "Very"}
WORDS = ["Not at all", "A little", "Fairly", "Very"]


@pytest.fixture
def read(tmp_path):
    def read(dont_know=None, **options):
        random, rows = np.random.default_rng(0), 1500
        age, liking = random.integers(18, 90, rows), random.integers(1, 6, rows)
        data = pd.DataFrame({"age": age, "liking": liking, "region": random.integers(1, 5, rows)})
        data["voted"] = 1 + (random.random(rows) < 0.2 + 0.35 * (age > 55) + 0.08 * liking)
        if dont_know:
            data.loc[:50, dont_know] = 98
        unsure = {98: "Don't know"}
        pyreadstat.write_sav(
            data.astype(float),
            tmp_path / "survey.sav",
            variable_value_labels={
                "age": unsure,
                "liking": LIKING | unsure,
                "voted": {1: "no", 2: "yes"},
            },
            variable_measure={
                "age": "scale",
                "liking": "ordinal",
                "region": "nominal",
                "voted": "nominal",
            },
        )
        return pd.read_spss(tmp_path / "survey.sav", **options)

    return read


def test_each_column_is_used_as_the_file_measures_it(grow, read):
    fit = grow("voted ~ .", survey := read())
    assert fit.design_matrix.dtypes.tolist() == [
        float,
        pd.CategoricalDtype(WORDS, ordered=True),
        pd.CategoricalDtype([1, 2, 3, 4]),
    ]
    nodes = fit.predict(type="node")
    assert fit.predict(survey, type="node").equals(nodes)
    assert fit.predict(pd.DataFrame(dict(survey.items())), type="node").equals(nodes)
    assert grow("voted ~ I(region)", survey).design_matrix.dtypes.tolist() == [float]


def test_codes_without_their_labels_are_measured_alike(grow, read):
    fit = grow("voted ~ age + liking", read(convert_categoricals=False))
    assert fit.design_matrix.dtypes.tolist() == [float, float]
    assert fit.predict(pd.DataFrame({"age": 30, "liking": [5, 6]}), type="node").nunique() == 1


@pytest.mark.filterwarnings("ignore:.* apart from the rest")
def test_a_label_stands_for_its_code_in_sql_and_in_a_frame_without_attrs(grow, read, tmp_path):
    survey = read("age")
    grow("voted ~ age", survey).save(tmp_path / "fit.json")
    fit, bare = rp.load(tmp_path / "fit.json"), pd.DataFrame(dict(survey.items()))
    with closing(sqlite3.connect(":memory:")) as database:
        bare.to_sql("data", database, index=False)
        scored = pd.read_sql(fit.to_sql("sqlite", type="node"), database)["prediction"]
    assert (
        scored.tolist()
        == fit.predict(bare, "node").tolist()
        == fit.predict(survey, "node").tolist()
    )
    with pytest.raises(ValueError, match="'age' holds numbers"):
        grow('voted ~ I(age == "Don\'t know")', survey)


def test_an_estimator_reads_the_measures_too(read):
    survey = read()
    estimator = ChaidClassifier().fit(survey.drop(columns="voted"), survey["voted"])
    assert estimator.tree_.nodes["condition"].equals(
        rp.chaid("voted ~ .", survey).nodes["condition"]
    )


def test_an_estimator_reads_the_measure_of_y(read):
    survey = read()
    estimator = ChaidClassifier(test="ordinal").fit(survey[["age"]], survey["liking"])
    assert estimator.tree_.classes == WORDS


def test_an_order_that_the_user_has_set_is_kept(grow, read):
    survey = read()
    survey["liking"] = survey["liking"].cat.reorder_categories(WORDS[::-1], ordered=True)
    assert (
        list(grow("voted ~ liking", survey).design_matrix["liking"].cat.categories) == WORDS[::-1]
    )


@pytest.mark.parametrize("convert", [True, False])
@pytest.mark.parametrize(("name", "code"), [("age", 98), ("liking", "Don't know")])
def test_a_code_apart_from_its_scale_is_pointed_out_with_remedies_that_work(
    read, name, code, convert
):
    data, code = read(name, convert_categoricals=convert), code if convert else 98
    with pytest.warns(rp.TreeWarning, match="apart from the rest of its scale") as caught:
        fit = rp.chaid("voted ~ age + liking", data)
    assert len(fit.predict(data[:9])) == 9
    message = str(caught[0].message)
    assert f"rp.Floating({code!r})" in message
    floating = rp.chaid("voted ~ age + liking", data, {name: rp.Floating(code)})
    exec(message[message.index("data[") : message.index(". In chaid")])
    assert rp.chaid("voted ~ age + liking", data).nodes["n"].equals(floating.nodes["n"])


@pytest.mark.filterwarnings("ignore::rpartpy.TreeWarning")
def test_as_numeric_does_not_pass_off_a_labels_place_as_its_code(read):
    labelled, coded = read("liking"), read("liking", convert_categoricals=False)
    with pytest.raises(ValueError, match="convert_categoricals=False"):
        rp.rpart("age ~ as.numeric(liking)", labelled, xval=0)
    codes = rp.rpart("age ~ as.numeric(liking)", coded, xval=0)
    places = rp.rpart("age ~ as.numeric(as.factor(liking))", labelled, xval=0)
    assert (codes.design_matrix.max().item(), places.design_matrix.max().item()) == (98, 5)
