import math

import numpy as np
import pandas as pd
import pytest
from chaid.chaid_samples import PREDICTORS, SMALL, assert_same_tree, from_table, survey
from merge import merge_oracle as oracle

import rpartpy as rp
from rpartpy._chaid import growth

ALGORITHMS = ("spss", "kass", "exhaustive")
TINY = {"min_parent": 2, "min_child": 1}


def test_iris_equals_spss():
    fit = rp.chaid("Species ~ .", rp.datasets.load("iris"), max_depth=4, **TINY)
    root = fit.nodes.loc[0]
    assert (len(fit.nodes), root["df"], root["variable"]) == (15, 6, "Petal.Width")
    assert fit._model.tree.primary(0).shown.tolist() == [0.4, 1.3, 1.7]
    assert root["statistic"] == pytest.approx(258.699665551839, rel=1e-12)
    assert root["p_value"] == pytest.approx(4.75967387732713e-51, rel=1e-10, abs=0)


def test_the_subscription_tree_is_the_published_one():
    types = dict.fromkeys(["gender", "kids", "income", "bankcard"], "monotonic")
    types |= {"age": "floating", "hhsize": "floating", "occup": "free"}
    fit = rp.chaid("responded ~ .", rp.datasets.load("subscription"), types)
    assert fit.nodes["variable"].dropna().tolist() == ["hhsize", "occup", "gender"]
    assert fit.candidates(0).at["hhsize", "groups"] == ["{1}", "{2, 3}", "{4, 5}", "{<missing>}"]
    assert fit.gains()["response_pct"].round(2).tolist() == [2.39, 1.92, 1.42, 1.09, 1.08, 0.81]


def slow_tree(frame, y, algorithm, test, depth=0):
    """Nested (n, variable, children), grown from the rows themselves."""
    found = []
    for name in frame if depth < 2 and len(y) >= 60 and np.ptp(y) else []:
        column = frame[name]
        codes = column.cat.codes.replace(-1, 99).to_numpy()
        present = np.unique(codes)
        kind = "free" if not column.cat.ordered else "floating" if 99 in present else "monotonic"
        groups, log_p = oracle.merge(
            [y[codes == c] for c in present], kind, algorithm, test, 0.05, 25
        )
        if len(groups) > 1:
            ways = rp.merge.bonferroni(
                kind, len(present), len(groups), exhaustive=algorithm == "exhaustive"
            )
            found.append(
                (log_p + math.log(ways), name, [np.isin(codes, present[g]) for g in groups])
            )
    if not found or (best := min(found, key=lambda item: item[0]))[0] > math.log(0.05):
        return len(y), None, []
    return len(y), best[1], [slow_tree(frame[m], y[m], algorithm, test, depth + 1) for m in best[2]]


def nested(nodes, node=0):
    children = [nested(nodes, child) for child in nodes.index[nodes["parent"].isin([node])]]
    return nodes.at[node, "n"], nodes.at[node, "variable"] if children else None, children


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("test", ["pearson", "f"])
def test_trees_equal_those_grown_from_the_rows(algorithm, test):
    for seed in range(2):
        data = survey(seed)
        frame = data[["region", "grade"]].astype("category")
        frame["size"] = pd.Categorical(data["size"], ordered=True)
        y = data["spend"].to_numpy() if test == "f" else pd.factorize(data["answer"])[0]
        options = {"algorithm": algorithm, "max_depth": 2, "min_parent": 60, "min_child": 25}
        fit = rp.chaid("y ~ .", frame.assign(y=y), test=test, **options)
        assert len(fit.nodes) > 3
        assert nested(fit.nodes) == slow_tree(frame, y, algorithm, test)


def test_a_resplit_changes_the_tree():
    data = from_table([[25, 75], [47, 53], [34, 66], [46, 54], [54, 46]], ordered=True)
    plain, kass = (
        rp.chaid("y ~ x", data, weights="n", max_depth=1, resplit=r) for r in (False, True)
    )
    assert "re-split" in kass.merge_history(0, "x")["action"].tolist()
    assert kass.nodes["condition"].tolist() != plain.nodes["condition"].tolist()
    assert kass.nodes.at[0, "log_p"] < plain.nodes.at[0, "log_p"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    ("levels", "ordered", "weighted"),
    [(4, False, False), (50, False, False), (50, True, False), (4, True, True)],
)
def test_pure_noise_splits_in_about_five_percent_of_runs(algorithm, levels, ordered, weighted):
    random, rows, runs = np.random.default_rng(3), 1500, 200
    # Each predictor is an independent run, and candidates() gives the p that would split on it.
    codes, names = random.integers(levels, size=(runs, rows)), [f"c{k}" for k in range(levels)]
    frame = pd.DataFrame(
        {f"x{j}": pd.Categorical.from_codes(x, names, ordered) for j, x in enumerate(codes)}
    ).assign(y=random.integers(2, size=rows))
    weights = random.lognormal(5, 1, rows) if weighted else None
    fit = rp.chaid(
        "y ~ .", frame, algorithm=algorithm, survey_weights=weights, max_depth=1, **SMALL
    )
    assert (fit.candidates(0)["p_value"] <= 0.05).mean() <= 0.08


def test_huge_samples_are_ranked_though_every_p_is_zero():
    data = from_table([[60e6, 40e6], [40e6, 60e6]]).assign(better=list("uvuv"))
    fit = rp.chaid("y ~ x + better", data, weights="n")
    assert fit.candidates(0)["p_value"].tolist() == [0, 0]
    assert fit.nodes.at[0, "variable"] == "better"
    assert "e-43429453" in str(fit)


def test_the_first_predictor_wins_a_tie():
    data = survey(0).assign(copy=lambda frame: -frame["size"])
    for first, second in [("size", "copy"), ("copy", "size")]:
        fit = rp.chaid(f"spend ~ {first} + {second}", data, {first: "free", second: "free"})
        assert fit.nodes.at[0, "variable"] == first


def test_rows_without_spread_split_into_leaves():
    data = pd.DataFrame({"x": range(5), "y": [0.1, 0.7, 0.2, 0.9, 0.3]})
    nodes = rp.chaid("y ~ x", data, **TINY).nodes
    assert (len(nodes), nodes.at[0, "statistic"], nodes.at[0, "p_value"]) == (6, math.inf, 0)


def test_a_large_offset_leaves_f_alone():
    data = survey(1).assign(spend=lambda frame: frame["spend"].round())
    plain, shifted = (rp.chaid(f"{y} ~ size + region", data) for y in ("spend", "I(spend + 1e9)"))
    np.testing.assert_allclose(shifted.nodes["statistic"], plain.nodes["statistic"], rtol=1e-5)


def test_a_forced_first_split_need_not_be_significant():
    fit = rp.chaid(f"answer ~ {PREDICTORS}", survey(0), first_split="joined")
    assert fit.nodes.at[0, "variable"] == "joined"
    assert fit.nodes.at[0, "p_value"] > 0.05
    assert "score" in fit.nodes["variable"].tolist()
    with pytest.warns(rp.TreeWarning, match="change first_split"):
        rp.chaid("answer ~ size + one", survey(0).assign(one=1), first_split="one")


def test_size_limits_are_inclusive_and_may_be_shares():
    data = from_table([[7, 0], [0, 93]])

    def count(min_parent, min_child):
        return len(
            rp.chaid("y ~ x", data, weights="n", min_parent=min_parent, min_child=min_child).nodes
        )

    assert [count(100, 7), count(101, 7), count(100, 8)] == [3, 1, 1]
    assert [count(0.5, 0.07), count(0.5, 0.071)] == [3, 1]


@pytest.mark.parametrize(
    ("table", "options", "reason"),
    [
        ([[200, 0], [200, 0]], {}, "pure"),
        ([[200, 0], [0, 200]], {"max_depth": 0}, "raise max_depth"),
        ([[20, 0], [0, 20]], {}, "fewer than 100 rows: lower min_parent"),
        ([[200, 0], [0, 20]], {}, "50 rows in every child: lower min_child"),
        ([[200, 200]], {}, "every predictor has one category"),
        ([[150, 500], [100, 250]], {}, "x, has adjusted p = 0.0556: raise alpha_split"),
    ],
)
def test_stop_reasons_name_the_rule_and_the_argument(table, options, reason):
    fit = rp.chaid("y ~ x", from_table(table), weights="n", **options)
    assert reason in fit.nodes.at[0, "stop_reason"]


def test_a_level_counted_in_several_passes_gives_the_same_tree(monkeypatch):
    whole = rp.chaid(f"answer ~ {PREDICTORS}", survey(0), **SMALL)
    monkeypatch.setattr(growth, "PASS_CELLS", 1)
    assert_same_tree(rp.chaid(f"answer ~ {PREDICTORS}", survey(0), **SMALL), whole)


def test_five_thousand_predictors_and_a_hundred_classes():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(3, size=(600, 5000))).add_prefix("x")
    frame["y"] = pd.Categorical(frame["x4321"] * 33 + random.integers(34, size=600))
    fit = rp.chaid("y ~ .", frame, max_depth=1)
    assert (len(fit.classes), fit.nodes.at[0, "variable"]) == (100, "x4321")
