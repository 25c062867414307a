import numpy as np
import pandas as pd
import pytest
from chaid.chaid_samples import PREDICTORS, assert_same_tree, from_table, survey

import rpartpy as rp

STEPS = [[90, 10], [88, 12], [20, 80], [22, 78], [89, 11]]


def conditions(fit):
    return fit.nodes["condition"].tolist()[1:]


def steps(values, predictor_types=None, **options):
    data = from_table(STEPS, values).astype({"x": object}).infer_objects()
    return rp.chaid("y ~ x", data, predictor_types, weights="n", max_depth=1, **options)


def nodes_of(fit, values):
    return fit.predict(pd.DataFrame({"x": values}), type="node").tolist()


def test_the_type_decides_what_may_join():
    values = [1, 2, 3, 4, 99]
    with pytest.warns(rp.TreeWarning, match="99, apart from the rest"):
        assert conditions(steps(values, {"x": "monotonic"})) == ["x <= 2", "2 < x <= 4", "x > 4"]
    assert conditions(steps(values, {"x": "free"})) == ["x in {1, 2, 99}", "x in {3, 4}"]
    floating = steps(values, {"x": rp.Floating(99)}, algorithm="kass")
    assert conditions(floating) == ["x in {1, 2, 99} or missing", "x in {3, 4}"]
    assert floating.nodes.at[0, "multiplier"] == 7


def test_text_takes_the_order_given_with_levels_that_do_not_occur():
    order = ["never", "rarely", "sometimes", "often", "daily", "always"]
    fit = steps(
        ["never", "rarely", "often", "daily", "?"], {"x": rp.Floating("?", order)}, algorithm="kass"
    )
    assert conditions(fit) == [
        "x in {never, rarely, ?} or missing",
        "x in {sometimes, often, daily, always}",
    ]
    assert nodes_of(fit, ["?", "sometimes", None]) == [1, 2, 1]


def test_absent_values_go_right_and_extreme_ones_outwards():
    fit = steps([10, 20, 30, 40, 50], {"x": "monotonic"})
    assert nodes_of(fit, [-np.inf, 20, 21, 45, 1e9]) == [1, 1, 2, 3, 3]


def test_missing_and_unseen_values_go_to_the_largest_child():
    data = from_table([[10, 90], [150, 50], [55, 45]])
    fit = rp.chaid("y ~ x", data, weights="n")
    with pytest.warns(rp.TreeWarning, match="never saw|Some rows lack"):
        assert nodes_of(fit, ["a", "z", None, "c"]) == [1, 2, 2, 3]


def test_a_binned_predictor_can_have_a_floating_code():
    x = np.r_[np.arange(1000.0) + 0.5, np.full(300, 500.0)]
    data = pd.DataFrame({"x": x, "y": np.where(x == 500, "c", np.where(x < 800, "a", "b"))})
    fit = rp.chaid("y ~ x", data, {"x": rp.Floating(500)})
    assert fit.nodes["n"].tolist() == [1300, 800, 200, 300]
    assert nodes_of(fit, [499.9, 500, 500.1, 800, np.nan]) == [1, 3, 1, 2, 3]


@pytest.mark.parametrize("known", [np.arange(200.0), np.ones(200), [True] * 200])
def test_known_against_missing(known):
    x = pd.Series([*known, *[None] * 100])
    fit = rp.chaid("y ~ x", pd.DataFrame({"x": x, "y": x.isna()}))
    assert fit.nodes["n"].tolist() == [300, 200, 100]
    assert nodes_of(fit, x[199:201]) == [1, 2]


def test_a_named_numeric_predictor_keeps_up_to_64_values():
    data = pd.DataFrame({"few": np.arange(640) % 64, "many": np.arange(640) % 65})
    data["y"] = np.arange(640) % 2

    def categories(*types, **options):
        return rp.chaid("y ~ .", data, *types, **options).candidates(0)["categories"].to_dict()

    assert categories() == {"few": 10, "many": 10}
    assert categories({"few": "monotonic", "many": "monotonic"}) == {"few": 64, "many": 10}
    assert categories({"many": "free"}, bins=4) == {"few": 4, "many": 65}
    assert categories({"few": "free"}, bins={"few": 3, "many": [5, 9]}) == {"few": 3, "many": 3}
    assert categories(bins=100) == {"few": 64, "many": 65}


def test_edges_are_closed_on_the_right_and_may_be_dates():
    data = pd.DataFrame({"x": pd.date_range("2024-01-01", periods=200), "y": np.arange(200) < 60})
    fit = rp.chaid("y ~ x", data, bins={"x": [pd.Timestamp("2024-02-29")]})
    assert conditions(fit) == ["x <= 2024-02-29", "x > 2024-02-29"]
    assert fit.risk.estimate == 0


def test_infinite_and_wholly_missing_predictors():
    x = np.repeat([-np.inf, 0, np.inf], 100)
    data = pd.DataFrame({"x": x, "empty": np.nan, "y": np.repeat(list("abc"), 100)})
    fit = rp.chaid("y ~ .", data)
    assert fit.predict(data, type="class").tolist() == data["y"].tolist()
    assert fit.candidates(0).at["empty", "groups"] == ["<missing>"]


def test_other_dtypes_give_the_same_tree():
    polars = pytest.importorskip("polars")
    data, formula = survey(0), f"answer ~ {PREDICTORS}"
    expected = rp.chaid(formula, data)
    assert_same_tree(rp.chaid(formula, data.convert_dtypes()), expected)
    assert_same_tree(rp.chaid(formula, data.convert_dtypes(dtype_backend="pyarrow")), expected)
    formula = "answer ~ size + score + region + member"
    assert_same_tree(rp.chaid(formula, polars.from_pandas(data)), rp.chaid(formula, data))


def test_the_response_chooses_the_test():
    data = survey(0).assign(two=lambda frame: (frame["spend"] > 2) * 5)
    assert rp.chaid("two ~ score", data).classes == [0, 5]
    assert rp.chaid("two ~ score", data, test="f").classes is None
    assert rp.chaid("size ~ score", data).classes is None
    assert rp.chaid("size ~ score", data, test="ordinal").classes == [1, 2, 3, 4, 5, 6]


def test_the_ordinal_test_takes_scores_by_class():
    data, scores = survey(0), {"yes": 5, "no": 0, "maybe": 1}
    fit = rp.chaid("answer ~ member", data, test="ordinal", scores=scores)
    table = pd.crosstab(data["member"], data["answer"])
    expected = rp.merge.chi_square(table, "ordinal", scores=scores)
    assert fit.nodes.loc[0, ["statistic", "df"]].tolist() == pytest.approx([expected.statistic, 1])
    with pytest.warns(rp.TreeWarning, match="has no order"):
        rp.chaid("answer ~ member", data, test="ordinal")


def test_floating_with_nothing_to_float_points_to_the_likely_code():
    data = from_table(STEPS, [*"abcd?"], ordered=True)
    with pytest.warns(rp.TreeWarning, match=r"rp.Floating\('\?'\)"):
        rp.chaid("y ~ x", data, {"x": "floating"}, weights="n")


@pytest.mark.parametrize("types", [None, {"code": "free"}])
@pytest.mark.filterwarnings("ignore:'code' (looks|is a categorical)")
def test_an_id_column_is_refused(types):
    codes = np.arange(3003) // 3
    data = pd.DataFrame({"code": codes if types else [f"k{c}" for c in codes], "y": codes % 2})
    with pytest.raises(ValueError, match=r"more than 1,000 categories.*y ~ \. - code"):
        rp.chaid("y ~ .", data, types)
    assert rp.chaid("y ~ .", data.astype("category")[3:], max_depth=0).nodes.at[0, "n"] == 3000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"predictor_types": {"regoin": "free"}}, "Did you mean 'region'"),
        ({"predictor_types": {"size": "monotone"}}, "Did you mean 'monotonic'"),
        ({"predictor_types": ["size"]}, "must be a dict"),
        ({"predictor_types": {"region": "monotonic"}}, r"rp.Monotonic\(order=\['east'"),
        ({"predictor_types": {"region": rp.Monotonic(["north"])}}, "leaves out 'east'"),
        ({"predictor_types": {"size": rp.Monotonic([1, 1])}}, "twice"),
        ({"predictor_types": {"grade": rp.Floating("Top")}}, "'Top' does not occur in 'grade'"),
        ({"alpha_merge": 0}, "alpha_merge must be above 0"),
        ({"alpha_split": 5}, "alpha_split must be above 0 and at most 1"),
        ({"algorithm": "exhaustiv3"}, "Did you mean 'exhaustive'"),
        ({"algorithm": "exhaustive", "resplit": True}, "does not re-split"),
        ({"bonferroni": "no"}, "True or False"),
        ({"test": "f"}, "compares means"),
        ({"scores": [1, 2, 3]}, "only for"),
        ({"test": "ordinal", "scores": [1, 2]}, "one number for each"),
        ({"min_child": 2.5}, "whole number"),
        ({"max_depth": -1}, "max_depth"),
        ({"maxdepth": 2}, "Here it is max_depth="),
        ({"bins": 1}, "between 2 and 1000"),
        ({"bins": [1, 2]}, "by predictor"),
        ({"bins": {"score": [2, 1]}}, "ascending"),
        ({"bins": {"region": 3}}, "cannot be binned"),
        ({"first_split": "sise"}, "Did you mean 'size'"),
        ({"weights": "weight"}, "survey_weights"),
        ({"weights": "count", "survey_weights": "weight"}, "not both"),
        ({"weights": -np.ones(600)}, "negative"),
        ({"weights": np.zeros(600)}, "0 in every row"),
        ({"weights": np.full(600, 1e14)}, "add up to more"),
        ({"survey_weights": np.full(600, 1e200)}, "Divide them"),
        ({"xval": 26}, "between 0 and 25"),
        ({"xval": 1}, "2 or more"),
        ({"xval": "spend"}, "2 to 25 folds"),
        ({"formula": "cbind(size, count) ~ score"}, "use rpart"),
        ({"formula": "joined ~ score"}, "Convert it to a number"),
        ({"formula": "I(1 / count) ~ score"}, "infinite"),
        ({"formula": "spend ~ score", "loss": [[0, 1], [1, 0]]}, "loss is for classes"),
    ],
)
def test_bad_input_is_explained(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rp.chaid(**{"formula": f"answer ~ {PREDICTORS}", "data": survey(0)} | options)


@pytest.mark.filterwarnings("ignore:.*looks like numbers")
def test_a_table_past_the_limit_is_refused_before_it_is_counted():
    column = pd.Categorical(np.arange(2000) % 1000, ordered=True)
    frame = pd.DataFrame({f"x{j}": column for j in range(101)})
    with pytest.raises(ValueError, match="100,000,000 cells"):
        rp.chaid("x0 ~ .", frame)


def test_integers_too_large_to_tell_apart_are_not_merged_silently():
    data = pd.DataFrame({"code": [2**60, 2**60 + 1] * 100, "y": ["a", "b"] * 100})
    with pytest.raises(ValueError, match="beyond 2\\^53"):
        rp.chaid("y ~ code", data, {"code": "free"})
    assert rp.chaid("y ~ code", data.astype({"code": "category"})).risk.estimate == 0
