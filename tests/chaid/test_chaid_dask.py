import numpy as np
import pandas as pd
import pytest
from chaid.chaid_samples import PREDICTORS, SMALL, assert_same_tree, survey

import rpartpy as rp

dask = pytest.importorskip("dask")
dd = pytest.importorskip("dask.dataframe")


@pytest.fixture(autouse=True)
def _one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def partitioned(data, parts=4):
    return dd.from_pandas(data.reset_index(drop=True), npartitions=parts)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        (f"answer ~ {PREDICTORS}", {}),
        ("answer ~ . - spend - weight", {"weights": "count", "algorithm": "kass"}),
        (f"spend ~ {PREDICTORS}", {"survey_weights": "weight", "algorithm": "exhaustive"}),
        ("I(spend > 2) ~ factor(size) + exp(score) + is.na(region)", {"subset": "member"}),
        ("count ~ size + weight", {"test": "ordinal", "alpha_split": 1, "bonferroni": False}),
        ("spend ~ size + score", {"predictor_types": {"size": rp.Floating(6), "score": "free"}}),
    ],
)
def test_a_dask_frame_gives_the_pandas_tree(formula, options):
    # Sorted, so that each partition lacks some levels and one has no region at all.
    data = survey(0, 1200).sort_values(["region", "size"])
    data.loc[::50, ["answer", "spend"]] = None
    fit = rp.chaid(formula, partitioned(data, 10), **options, **SMALL)
    expected = rp.chaid(formula, data, **options, **SMALL)
    assert len(fit.nodes) > 1
    assert_same_tree(fit, expected)
    assert str(fit.summary()) == str(expected.summary())


def test_what_only_the_last_row_shows_is_found():
    rows = np.arange(12_000.0)
    data = pd.DataFrame(
        {"x": rows, "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(rows, "D")}
    )
    data["y"] = (rows > 5000) * 1.0
    data.iloc[-1] = -0.5, pd.Timestamp("2021-01-01 12:30"), 2.0
    fit, expected = (
        rp.chaid("y ~ .", frame, {"x": rp.Floating(-0.5)}) for frame in (partitioned(data, 2), data)
    )
    assert fit._model.schema == expected._model.schema
    assert_same_tree(fit, expected)


def test_parquet_with_empty_partitions_and_unknown_categories(tmp_path):
    data, formula = survey(1).sort_values("size"), "answer ~ size + score + grade"
    partitioned(data).to_parquet(tmp_path)
    frame = dd.read_parquet(tmp_path)
    fit = rp.chaid(formula, frame[frame["size"] > 2], weights="count", **SMALL)
    assert_same_tree(fit, rp.chaid(formula, data[data["size"] > 2], weights="count", **SMALL))


def test_each_level_takes_one_pass_and_no_rows_are_kept():
    reads = []

    def read(seed):
        reads.append(seed)
        return survey(seed)

    frame = dd.from_map(read, range(3), meta=survey(0))
    fit = rp.chaid("answer ~ size + score + region", frame, max_depth=2)
    # The schema, the bins, two levels and the risk.
    assert (fit.nodes["depth"].max(), reads.count(0)) == (2, 5)
    with pytest.raises(ValueError, match="Dask"):
        fit.predict()


def test_cross_validation_is_repeatable_and_near_the_pandas_figure():
    data, formula = survey(0, 2000), "spend ~ score + member"
    one, two, local = (
        rp.chaid(formula, frame, xval=2, seed=1, max_depth=1).cv_risk
        for frame in (partitioned(data, 2), partitioned(data, 2), data)
    )
    assert one == two
    assert abs(one.estimate - local.estimate) < local.std_error


def noise(rows=1200):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.choice(list("pqrst"), (rows, 5))).add_prefix("x")
    return frame.assign(y=random.choice(["a", "b"], rows), n=random.integers(1, 4, rows))


@pytest.mark.parametrize("options", [{"survey_weights": "n"}, {"weights": "n"}, {"subset": "all"}])
def test_folds_do_not_depend_on_the_order_of_the_rows(options):
    frame = partitioned(noise(300).assign(all=True), 2)
    restless = frame.map_partitions(lambda part: part.sample(frac=1))
    loose = {"alpha_merge": 1, "alpha_split": 0.9, "max_depth": 1, "xval": 2, "seed": 1}
    one, other = (
        rp.chaid("y ~ x0 + x1", f, **loose, **SMALL, **options) for f in (frame, restless)
    )
    assert one.cv_risk == pytest.approx(other.cv_risk)


@pytest.mark.parametrize("weights", [None, "n"])
def test_identical_rows_spread_over_the_folds(weights):
    data = pd.DataFrame({"x": ["a", "b"], "y": ["a", "b"], "n": 400})
    frame = partitioned(data if weights else data.loc[[0, 1] * 400], 2)
    assert rp.chaid("y ~ x", frame, weights=weights, xval=4, seed=1).cv_risk.estimate == 0


@pytest.mark.parametrize("dtype", ["category", pd.CategoricalDtype(ordered=True)])
def test_categories_that_dask_does_not_know_take_the_order_of_pandas(dtype):
    data = noise().sort_values(["y", "x0"], ascending=False).assign(y=lambda d: d["x0"] > "q")
    data = data.sort_values("x0", ascending=False)
    fit, expected = (rp.chaid("y ~ x0", f.astype({"x0": dtype})) for f in (partitioned(data), data))
    assert str(fit) == str(expected)
    assert fit._model.schema.predictors[0].scale == expected._model.schema.predictors[0].scale


@pytest.mark.parametrize("term", ['I(ordered(region) > "north")', "I(ordered(size) >= 3)"])
def test_an_order_is_not_worked_out_per_partition(term):
    data = survey(0).sort_values(["region" if "region" in term else "size"])
    fit = rp.chaid(f"spend ~ {term}", partitioned(data, 8), alpha_split=1)
    assert_same_tree(fit, rp.chaid(f"spend ~ {term}", data, alpha_split=1))


def test_an_id_is_judged_by_all_the_rows():
    data = noise().assign(town=[f"town {k % 30}" for k in range(1200)])
    assert rp.chaid("y ~ town", partitioned(data)).nodes.at[0, "n"] == 1200
    with pytest.warns(rp.TreeWarning, match="30 levels in 120 rows"):
        rp.chaid("y ~ town", partitioned(data[:120]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": np.ones(600)}, "must be a column's name"),
        ({"weights": "cuont"}, "Did you mean 'count'"),
        ({"weights": "weight"}, "survey_weights"),
        ({"weights": "score"}, "negative"),
        ({"xval": "size"}, "number of folds"),
        ({"formula": "log(-size) ~ score"}, "missing in every row"),
    ],
)
@pytest.mark.filterwarnings("ignore:.* has no value in")
def test_bad_input_is_explained(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rp.chaid(**{"formula": "answer ~ size", "data": partitioned(survey(0))} | options)
