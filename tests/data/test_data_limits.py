"""Up to a limit the work is quick and lean, and past it the refusal is."""

import time
import tracemalloc
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rpartpy as rp
from rpartpy import _limits
from rpartpy._data.columns import Table
from rpartpy._data.design_builder import build_design
from rpartpy._data.selection import Selection

NAMES = [f"x{j}" for j in range(_limits.MAX_PREDICTORS)]
WIDE = pd.DataFrame(np.eye(3, len(NAMES)), columns=NAMES).assign(y=[1, 2, 3])


@contextmanager
def within(seconds):
    start = time.process_time()
    yield
    assert time.process_time() - start < seconds


@pytest.mark.parametrize(
    ("right", "expected"),
    [
        (".", NAMES),
        (" + ".join(NAMES[::-1]), NAMES[::-1]),
        (". - " + " - ".join(NAMES[2:]) + " + x7", ["x0", "x1", "x7"]),
        ("x1" + "+" * 50_000 + "x0", ["x1", "x0"]),
        ("(" * 100 + "x0" + ")" * 100, ["x0"]),
    ],
    ids=["dot", "written out", "subtracted", "signs", "parentheses"],
)
def test_formulas_at_the_limits_are_read_quickly(right, expected):
    with within(5):
        assert build_design(f"y ~ {right}", Table(WIDE)).schema.names == expected


@pytest.mark.parametrize("term", ["abs(" * 100 + "x0" + ")" * 100, "I(x0" + " + x1" * 100 + ")"])
def test_the_deepest_term_can_be_fitted_and_saved(term, tmp_path):
    fit = rp.rpart(f"y ~ {term}", WIDE, minsplit=2, xval=0)
    fit.save(tmp_path / "deep.json")
    assert rp.load(tmp_path / "deep.json").predict(WIDE).equals(fit.predict())


PAST_A_LIMIT = {
    "length": ("x0" + " " * 1_000_000, "longer than 1,000,000"),
    "tokens": ("x0" + "+x0" * 300_000, "more than 100,000 names"),
    "terms": (". + log(x0)", "more than 10,000 terms"),
    "dots": ("+".join("." * 1_000), "too many dots"),
    "changes of sign": ("".join("+-"[j % 2] + name for j, name in enumerate(NAMES)), "too many"),
    "parentheses": ("(" * 400_000 + "x0" + ")" * 400_000, "nests more than 100"),
    "calls": ("abs(" * 101 + "x0" + ")" * 101, "nests more than 100"),
    "a sum": ("I(x0" + "+x0" * 101 + ")", "nests more than 100"),
    "a long sum": ("I(x0" + "+x0" * 40_000 + ")", "nests more than 100"),
    "powers": ("I(x0" + "^x0" * 5_000 + ")", "nests more than 100"),
    "negations": ("I(" + "-!" * 5_000 + "x0)", "nests more than 100"),
    "a run of dots": ("." * 900_000, "Unknown column"),
    "digits": ("1" * 900_000 + "a", "cannot be read"),
    "an open quote": ("'" + "a" * 900_000, "cannot be read"),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_formulas_past_a_limit_are_refused_quickly(case):
    right, message = PAST_A_LIMIT[case]
    with within(3), pytest.raises(ValueError, match=message) as refusal:
        rp.rpart(f"y ~ {right}", WIDE)
    assert len(str(refusal.value)) < 500


@pytest.fixture(scope="module")
def ids():
    numbers = pd.Series(np.arange(300_000))
    text = numbers.astype(str)
    return pd.DataFrame(
        {"k": numbers, "id": text, "code": text.astype("category"), "y": numbers % 2}
    )


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ id", r"'id' has 300,000 distinct values.*y ~ \. - id"),
        ("y ~ code", "'code' has 300,000 distinct values"),
        ("y ~ factor(k)", "300,000 levels, and the limit is 50,000"),
        ("factor(k) ~ y", "300,000 levels"),
    ],
)
def test_too_many_levels_are_refused_quickly(grow, ids, formula, message):
    with within(1), pytest.raises(ValueError, match=message):
        grow(formula, ids)


def test_five_thousand_predictors_and_a_hundred_classes_work(grow):
    labels = np.arange(400) % 100
    data = pd.DataFrame(np.zeros((400, 5_000))).add_prefix("x").assign(x4999=labels < 50, y=labels)
    fit = grow("factor(y) ~ .", data)
    assert (len(fit.classes), fit.nodes["variable"].iloc[0]) == (100, "x4999")
    assert fit.predict(data).equals(fit.predict())


def test_too_many_classes_are_refused(ids):
    with pytest.raises(ValueError, match="'k' has 1,001 classes, and the limit is 1,000"):
        rp.rpart("k ~ y", ids[:1001], "class")


def test_columns_and_levels_that_are_not_used_do_not_count(grow, ids):
    found = grow("y ~ . - id - k", ids[:3]).design_matrix
    assert list(found["code"].cat.categories) == ["0", "1", "2"]


@pytest.fixture(scope="module")
def long():
    random, rows = np.random.default_rng(0), 50_000
    kinds = [
        lambda: random.random(rows),
        lambda: random.integers(9, size=rows),
        lambda: random.choice(["a", "b", "c"], rows),
        lambda: pd.Categorical(random.integers(9, size=rows)),
    ]
    columns = {f"x{j}": kinds[j % 4]() for j in range(40)}
    data = pd.DataFrame(columns).reindex(range(-1, rows))  # the first row has no predictor
    return data.assign(y=random.random(rows + 1))


@pytest.mark.parametrize("subset", [None, np.arange(50_001) != 5], ids=["all", "subset"])
def test_peak_memory_is_near_one_design_matrix(long, subset):
    build_design("y ~ .", Table(long[:9]))  # imports formulaic
    tracemalloc.start()
    design = build_design("y ~ .", Table(long), Selection(subset), needs_a_predictor=True, n_jobs=2)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert design.dropped == 1
    assert peak < 1.3 * design.x.nbytes


def test_threads_change_nothing(long):
    one, two = (build_design("y ~ .", Table(long), n_jobs=n_jobs) for n_jobs in (1, 2))
    assert one.schema == two.schema
    assert list(one.schema.sources) == list(two.schema.sources)
    np.testing.assert_array_equal(one.x, two.x)
    np.testing.assert_array_equal(one.schema.encode(Table(long), one.schema.predictors), one.x)


@pytest.mark.parametrize("name", [name for name in vars(_limits) if name.startswith("MAX_")])
def test_the_manual_states_each_limit(name):
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text("utf-8")
    assert f"| {getattr(_limits, name):,} |" in page
