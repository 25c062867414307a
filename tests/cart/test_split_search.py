"""Each node's listed splits against a brute-force search, on small inputs and on fast paths."""

import cart.cart_oracle as oracle
import numpy as np
import pandas as pd
import pytest
from cart.cart_samples import PREDICTORS, grow, rows_under, simulate
from hypothesis import given
from hypothesis import strategies as st

import rpartpy as rp

METHODS = {
    "gini": ("two", {}),
    "information": ("two", {"split": "information"}),
    "misclassification": ("two", {"split": "misclassification"}),
    "prior": ("two", {"prior": [0.15, 0.85]}),
    "information-loss": ("two", {"split": "information", "loss": [[0, 1], [7, 0]]}),
    "gini-4": ("many", {}),
    "information-4": ("many", {"split": "information"}),
    "misclassification-4": ("many", {"split": "misclassification"}),
    "prior-4": ("many", {"prior": [0.5, 0.1, 0.1, 0.3]}),
    "information-prior-4": ("many", {"split": "information", "prior": [0.02, 0.48, 0.2, 0.3]}),
    "anova": ("anova", {}),
    "poisson": ("poisson", {}),
}
WEIGHTS = [None, "counts", "fractions", "some_zero"]


def codes_of(column):
    if column.dtype == "category":
        return column.cat.codes.where(column.notna()).to_numpy(float)
    return column.to_numpy(float)


def sent_left(split, x):
    if abs(split.ncat) == 1:
        return (x < split.index) == (split.ncat < 0)
    return np.array([side == "L" for side in split.index])[x.astype(int)]


class Checker:
    def __init__(self, data, method, weights, predictors=PREDICTORS, **controls):
        response, parms = METHODS[method]
        self.fit = grow(
            data, response, predictors, parms=parms, weights=weights, xval=0, cp=-1, **controls
        )
        self.x = {name: codes_of(data[name]) for name in predictors}
        self.w = np.ones(len(data)) if weights is None else data[weights].to_numpy(float)
        self.response, self.control = response, self.fit.control
        if response == "anova":
            criterion = oracle.anova_criterion(data["number"].to_numpy(), self.w)
        elif response == "poisson":
            criterion = oracle.poisson_criterion(data["events"], data["time"], self.w)
        else:
            criterion = oracle.class_criterion(data[response], self.w, **parms)
        self.statistics, self.impurity = criterion

    def check(self):
        ends, splits, frame = self.fit.predict(type="node"), self.fit.splits, self.fit.frame
        for node in frame.index:
            rows = np.flatnonzero(rows_under(ends, node) & (self.w > 0))
            listed = list(splits[splits["node"] == node].itertuples())
            searched = frame.n[node] >= self.control["minsplit"] and frame.dev[node] > 0
            if searched and node < 2 ** self.control["maxdepth"]:
                unit = frame.dev[node] if self.response == "anova" else 1
                self.check_primaries(rows, [s for s in listed if s.role != "surrogate"], unit)
            if listed:
                self.check_surrogates(rows, listed[0], [s for s in listed if s.role == "surrogate"])

    def known(self, name, rows):
        rows = rows[~np.isnan(self.x[name][rows])]
        return rows, self.x[name][rows]

    def check_primaries(self, rows, listed, unit):
        minbucket, best, gains = self.control["minbucket"], {}, {}
        close = {"rel": 1e-7, "abs": 1e-9 * self.w[rows].sum()}
        for name in self.x:
            known, x = self.known(name, rows)
            statistics = self.statistics[known]
            best[name] = oracle.best_gain(x, name == "factor", statistics, self.impurity, minbucket)
        for split in listed:
            known, x = self.known(split.Index, rows)
            left = sent_left(split, x)
            gains[split.Index] = oracle.gain_of(left, self.statistics[known], self.impurity)
            assert split.improve * unit == pytest.approx(gains[split.Index], **close)
            assert split.count == len(known)
            assert min(left.sum(), (~left).sum()) >= minbucket
        # As in R, only the prefixes of an ordering are tried, which minbucket can make worse.
        if minbucket > 1 and self.response != "many" and "factor" in best:
            assert gains.get("factor", 0) <= best["factor"] * (1 + 1e-7) + close["abs"]
            best["factor"] = gains.get("factor", 0)
        wanted = sorted(best.values(), reverse=True)[: 1 + self.control["maxcompete"]]
        assert [*gains.values()] + [0] * (len(wanted) - len(gains)) == pytest.approx(
            wanted, **close
        )

    def check_surrogates(self, rows, primary, listed):
        rows, x = self.known(primary.Index, rows)
        goes_left, agreements = pd.Series(sent_left(primary, x), rows), {}
        for name in self.x.keys() - {primary.Index}:
            both, x = self.known(name, rows)
            target, w = goes_left[both].to_numpy(), self.w[both]
            agreed = oracle.best_agreement(x, name == "factor", target, w)
            counted = both if self.control["surrogatestyle"] else rows
            total, left = self.w[counted].sum(), self.w[counted] @ goes_left[counted]
            if agreed > max(left, total - left) * (1 + 1e-9):
                agreements[name] = agreed / total
            for split in (split for split in listed if split.Index == name):
                majority = max(left, total - left)
                assert split.adj == pytest.approx((agreed - majority) / (total - majority))
                if name != "grade":  # an ordered level may fall on the cut, and is listed below it
                    assert w @ (sent_left(split, x) == target) == pytest.approx(agreed)
        wanted = sorted(agreements.values(), reverse=True)[: self.control["maxsurrogate"]]
        assert [split.improve for split in listed] == pytest.approx(wanted)


@given(
    seed=st.integers(0, 10**6),
    rows=st.sampled_from([40, 150, 600]),
    method=st.sampled_from(list(METHODS)),
    weights=st.sampled_from(WEIGHTS),
    missing=st.sampled_from([0, 0.2]),
    minbucket=st.sampled_from([1, 2, 7]),
    maxcompete=st.sampled_from([0, 1, 9]),
    maxsurrogate=st.sampled_from([2, 9]),
    surrogatestyle=st.sampled_from([0, 1]),
)
def test_small_inputs(seed, rows, method, weights, missing, **controls):
    Checker(simulate(seed, rows, missing), method, weights, maxdepth=4, **controls).check()


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("method", METHODS)
def test_large_inputs(method, weights):
    seed = list(METHODS).index(method) + 13 * WEIGHTS.index(weights)
    data = simulate(seed, 5_000, missing=seed % 2 * 0.15, outliers=seed % 3 == 0)
    controls = {"maxcompete": (0, 4, 1, 0, 9)[seed % 5], "minbucket": (1, 7, 7, 150)[seed // 2 % 4]}
    Checker(data, method, weights, maxdepth=3, **controls).check()


@pytest.mark.parametrize("method", ["gini", "information-4", "anova", "poisson"])
def test_fifty_thousand_rows(method):
    Checker(simulate(5, 50_000, 0.1, True), method, None, maxdepth=2, maxcompete=1).check()


@pytest.mark.parametrize("method", ["gini", "prior-4", "anova"])
def test_totals_by_difference_hold_deep_in_the_tree(method):
    data, coded = simulate(8, 6_000, missing=0.1), ["few", "factor", "grade", "flag"]
    data = data.dropna(subset="few").reset_index(drop=True)
    Checker(data, method, None, coded, maxdepth=8, minsplit=200, minbucket=1).check()


@pytest.mark.parametrize("method", ["gini-4", "information-prior-4"])
def test_every_subset_of_sixteen_levels(method):
    data = simulate(3, 5_000, levels=16)
    Checker(data, method, "fractions", ["smooth", "factor"], maxdepth=2, maxcompete=0).check()


@pytest.mark.parametrize("method", ["gini-4", "information-4"])
def test_past_24_levels_no_single_move_improves_the_split(method):
    checker = Checker(simulate(4, 8_000, levels=60), method, None, ["factor"], maxdepth=1)
    (split,), x = checker.fit.splits.itertuples(), checker.x["factor"]
    left, criterion = sent_left(split, x), (checker.statistics, checker.impurity)
    assert split.improve == pytest.approx(oracle.gain_of(left, *criterion))
    assert max(oracle.gain_of(left ^ (x == k), *criterion) for k in range(60)) <= split.improve
    assert "[approximate: 60 levels" in str(checker.fit.summary())


@pytest.mark.parametrize("response", ["anova", "two", "poisson"])
def test_a_folds_tree_is_the_tree_of_its_training_rows(response):
    data, numbers = simulate(2, 6_000), ["smooth", "tied", "few", "skewed"]
    folds, controls = np.arange(len(data)) % 3, {"cp": 0, "minsplit": 300, "xval": 0}
    held_out = grow(data, response, numbers, **controls).xpred(folds, cp=0)[0.0]
    for fold in range(3):
        alone = grow(data[folds != fold], response, numbers, **controls)
        wanted = alone.predict(data[folds == fold], "class" if alone.classes else "vector")
        pd.testing.assert_series_equal(held_out[folds == fold], wanted, check_names=False)


def test_the_lowest_cut_and_the_earliest_predictor_win_ties():
    x = np.arange(3_000.0)
    data = pd.DataFrame({"b": x, "a": x, "y": np.where((x < 1_000) | (x >= 2_000), "p", "q")})
    split = rp.rpart("y ~ b + a", data, maxcompete=0, xval=0).splits.iloc[0]
    assert (split.name, split["index"]) == ("b", 999.5)
