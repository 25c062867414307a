import math

import numpy as np
import pandas as pd
import pytest
from merge import merge_oracle as oracle

import rpartpy as rp
from rpartpy.merge import merge_categories

KINDS = ("monotonic", "free", "floating")
ALGORITHMS = ("spss", "kass", "exhaustive")
HOUSEHOLDS = pd.DataFrame(
    {"yes": [277, 168, 78, 57, 62, 290], "no": [25107, 11072, 4814, 3130, 2949, 33036]},
    index=[1, 2, 3, 4, 5, "?"],
)


@pytest.mark.parametrize("algorithm", ["spss", "kass"])
@pytest.mark.parametrize(
    ("test", "statistic", "p_value"),
    [("pearson", 75.992, 4.9e-15), ("likelihood", 70.851, 6.2e-14)],
)
def test_household_size_merges_as_published(algorithm, test, statistic, p_value):
    merged = merge_categories(HOUSEHOLDS, "floating", algorithm=algorithm, test=test)
    assert merged.groups == [[1], [2, 3], [4, 5], ["?"]]
    assert (merged.multiplier, merged.df) == (22, 3)
    assert merged.statistic == pytest.approx(statistic, abs=5e-4)
    assert merged.p_value == pytest.approx(p_value, rel=0.01, abs=0)


def test_the_floating_row_may_stand_anywhere_and_the_order_may_be_given():
    shuffled = HOUSEHOLDS.iloc[[3, 5, 0, 4, 2, 1]]
    expected = merge_categories(HOUSEHOLDS, "floating")
    assert merge_categories(shuffled, rp.Floating("?", order=range(1, 6))) == expected
    unlabelled = shuffled.rename(index={"?": np.nan})
    assert merge_categories(unlabelled, rp.Monotonic(range(1, 6)))[1:] == expected[1:]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("kind", KINDS)
def test_merging_equals_the_obvious_implementation(kind, algorithm):
    random = np.random.default_rng(1)
    for case in range(30):
        shares = random.dirichlet(np.full(random.integers(2, 5), 12), random.integers(2, 8))
        table = np.array([random.multinomial(random.integers(20, 200), row) for row in shares])
        samples = [np.repeat(np.arange(len(row)), row) for row in table]
        test, alpha, min_child = ("pearson", "likelihood")[case % 2], 0.2, 60 * (case % 3)
        groups, log_p = oracle.merge(samples, kind, algorithm, test, alpha, min_child)
        merged = merge_categories(
            table, kind, algorithm=algorithm, test=test, alpha_merge=alpha, min_child=min_child
        )
        assert merged.groups == groups
        assert math.log(merged.raw_p_value) == pytest.approx(log_p, abs=1e-9)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_only_kass_can_find_known_against_missing(algorithm):
    table = [[50, 50], [51, 49], [49, 51], [90, 10]]
    known = [[0, 1, 2]] if algorithm == "kass" else [[0, 1], [2]]
    assert merge_categories(table, "floating", algorithm=algorithm).groups == [*known, [3]]


def test_empty_rows_do_not_count_and_their_neighbours_meet():
    merged = merge_categories([[10, 90], [0, 0], [11, 89], [60, 40], [0, 0]], "floating")
    assert (merged.groups, merged.multiplier) == ([[0, 2], [3]], 2)


def test_equally_alike_pairs_are_taken_from_the_first():
    assert merge_categories([[5, 5]] * 4, "free").groups == [[0, 1, 2], [3]]


def test_alpha_one_merges_nothing():
    merged = merge_categories([[5, 5]] * 4, "floating", alpha_merge=1)
    assert (merged.groups, merged.multiplier) == ([[0], [1], [2], [3]], 1)


def test_a_thousand_categories_merge_with_every_algorithm():
    random = np.random.default_rng(2)
    hits = random.binomial(400, np.tile([0.1, 0.9], 500))
    for algorithm in ALGORITHMS:
        merged = merge_categories(np.c_[hits, 400 - hits], "free", algorithm=algorithm)
        assert all(len({row % 2 for row in group}) == 1 for group in merged.groups)
        assert -math.inf < merged.log_p < -1e5


@pytest.mark.parametrize(
    ("table", "kind", "options", "message"),
    [
        ([[1, 2], [3, 4]], "monotone", {}, "Did you mean 'monotonic'"),
        ([[1, 2], [3, -4]], "free", {}, "negative"),
        ([[0, 0]], "free", {}, "total above 0"),
        ([1, 2], "free", {}, "shape"),
        ([["a", "b"]], "free", {}, "crosstab"),
        (np.ones((1001, 2)), "free", {}, "1,000 rows"),
        ([[1, 2], [3, 4]], "free", {"alpha_merge": 5}, "write 0.05"),
        (HOUSEHOLDS, rp.Monotonic([1, 2, 3]), {}, r"leaves out 4, 5, '\?'"),
    ],
)
def test_bad_input_is_explained(table, kind, options, message):
    with pytest.raises(ValueError, match=message):
        merge_categories(table, kind, **options)
