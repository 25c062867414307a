import math
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from shown_fits import fit, load

import rpartpy as rp
from rpartpy._data.scale import NUMBERS
from rpartpy._data.schema import Variable
from rpartpy._text.wording import describe, level_list
from rpartpy._tree.condition import Condition, Interval


def meets(rule, data):
    """Which complete rows meet a rule, judged from its text alone."""
    if rule == "all rows":
        return np.ones(len(data), bool)
    rule = re.sub(r"[\w.]+ is missing|missing|no branch for [\w.]+", "False", rule)
    rule = re.sub(r" = ([^()]+?)(?= and | or |\)|$)", r" in {\1}", rule)
    rule = re.sub(r"([\w.]+) in \{(.*?)\}", lambda m: f"str({m[1]}) in {m[2].split(', ')}", rule)
    rule = re.sub(r"(?<=[A-Za-z])\.(?=[A-Za-z])", "_", rule)
    code = compile(rule, "rule", "eval")
    rows = data.rename(columns=lambda name: name.replace(".", "_")).to_dict("records")
    return np.array([eval(code, row) for row in rows], bool)


@pytest.mark.parametrize(
    "name",
    [
        *("kyphosis", "ptitanic", "iris", "19 classes", "regression", "survival", "lone root"),
        *("60 leaves", "rows stay", "many levels", "chaid", "chaid means", "chaid 19 classes"),
    ],
)
def test_each_complete_row_meets_the_rule_of_its_own_leaf_and_no_other(name):
    tree = fit(name)
    data, rules = tree.design_matrix.dropna(), tree.rules()
    met = np.array([meets(rule, data) for rule in rules.rule])
    assert (met.sum(axis=0) == 1).all()
    assert list(rules.index[met.argmax(axis=0)]) == list(tree.predict(type="node")[data.index])


@pytest.mark.parametrize("name", ["ptitanic", "rows stay", "chaid", "regression", "lone root"])
def test_rules_count_the_rows_that_end_there(name):
    tree = fit(name)
    rules, ends = tree.rules(), tree.predict(type="node")
    assert rules.n.to_dict() == ends.value_counts().to_dict()
    assert np.allclose(rules.coverage, rules.n / len(ends))
    assert list(rules.prediction) == list(tree.nodes.prediction[rules.index])


def test_conditions_are_merged_by_variable():
    assert fit("ptitanic").rules().rule[214] == (
        "sex = female and pclass = 3rd and sibsp < 3 and 16.5 <= age < 21.5 and parch < 4"
    )


def test_dates_and_truth_values_read_as_such():
    assert re.fullmatch(r"flag = FALSE and when < 2020-05-3.*", fit("dates").rules().rule.iloc[0])


@pytest.mark.parametrize("name", ["ptitanic", "rows stay", "chaid"])
@pytest.mark.parametrize("variable", ["age", "sex", "sibsp"])
@pytest.mark.filterwarnings("ignore:Some rows lack")
def test_rows_that_lack_a_variable_go_where_the_rules_say(name, variable):
    tree, data = fit(name), load("ptitanic")
    reached = set(tree.predict(data.assign(**{variable: None}), type="node"))
    (last_resort,) = tree.predict(data[:1].map(lambda _: None), type="node")
    for node, text in tree.rules().missing.items():
        routes = dict(part.split(": ") for part in text.split("; "))
        for names, route in routes.items():
            assert not (variable in names.split(", ") and route == "elsewhere" and node in reached)
        assert all(
            route.endswith("here") and "where" not in route for route in routes.values()
        ) == (node == last_resort)


@given(st.integers(-9999, 9999), st.integers(-2, 2), st.booleans(), st.booleans())
def test_a_cut_is_true_as_written_right_next_to_it(hundredths, noise, right_closed, is_upper):
    value = hundredths / 100
    cut = value + noise * math.ulp(value)
    interval = Interval(-math.inf, cut) if is_upper else Interval(cut, math.inf)
    text = describe(Condition(Variable("x", None, NUMBERS), (interval,), (), False, right_closed))
    # A CHAID cut is itself a value of the data. An rpart cut lies between two.
    for x in [value, value - 0.01, value + 0.01, *[cut] * right_closed]:
        is_below = x <= cut if right_closed else x < cut
        assert eval(text, {"x": x}) == (is_below == is_upper)


@pytest.mark.parametrize(
    ("values", "rule"), [((0.1, 0.2), "x <= 0.15"), ((0.1, 0.7), "x < 0.4"), ((2, 7), "x < 5")]
)
def test_cuts_lose_a_midpoints_noise(values, rule):
    data = pd.DataFrame({"x": values * 20, "y": (0.0, 1.0) * 20})
    assert rp.rpart("y ~ x", data, xval=0).rules().rule[2] == rule


def test_levels_that_would_be_misread_are_quoted():
    assert level_list(["a", "b, c", "", "this or that"]) == 'a, "b, c", "", "this or that"'
