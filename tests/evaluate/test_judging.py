"""evaluate(), validate() and stability(): their honesty, and where they meet other features."""

import pickle
import tracemalloc

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from cart.cart_samples import grow, rows_under, simulate
from chaid.chaid_samples import PREDICTORS, SMALL, survey
from evaluate.populations import FORMULAS, population

import rpartpy as rp
from rpartpy._cart.problem import grow as grow_forest
from rpartpy._data.resamples import Resample

FITS = {
    "classes": lambda data: rp.rpart(f"answer ~ {PREDICTORS}", data, seed=1).prune("1se"),
    "priced": lambda data: rp.rpart(
        "factor(member) ~ score + region + spend",
        data,
        weights="weight",
        parms={"prior": [0.3, 0.7], "loss": [[0, 1], [3, 0]]},
        seed=1,
    ).prune(leaves=3),
    "mean": lambda data: rp.rpart(
        "spend ~ score + grade + offset(size)", data, weights="count"
    ).prune(0.02),
    "rate": lambda data: rp.rpart("cbind(size, count) ~ score + region", data, cp=0.003),
    "survival": lambda data: rp.rpart(
        "Surv(size, member) ~ spend + region", data, weights="weight"
    ),
    "chaid": lambda data: rp.chaid(f"answer ~ {PREDICTORS}", data, weights="count", **SMALL),
    "chaid survey": lambda data: rp.chaid(
        f"spend ~ {PREDICTORS}", data, survey_weights="weight", **SMALL
    ),
}


@pytest.fixture(autouse=True)
def closing_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize("name", FITS)
def test_a_loaded_fit_is_judged_as_the_live_one_is(name, tmp_path):
    fit, test = FITS[name](survey(1)), survey(2)
    fit.save(tmp_path / "fit.json")
    score, loaded = fit.evaluate(test), rp.load(tmp_path / "fit.json").evaluate(test)
    pd.testing.assert_frame_equal(score.metrics, loaded.metrics)
    assert str(score) == str(loaded)
    for table in (score.metrics.dropna(), score.nodes.dropna()):
        assert len(table)
        assert (
            (table["lower"] <= table["estimate"] + 1e-12)
            & (table["estimate"] <= table["upper"] + 1e-12)
        ).all()


@pytest.mark.parametrize("name", FITS)
def test_the_training_rows_get_no_intervals(name):
    fit = FITS[name](survey(1))
    score = fit.evaluate()
    assert score.metrics["lower"].isna().all()
    assert score.nodes["lower"].isna().all()
    assert "grew the tree" in str(score)
    assert score.nodes["n"].tolist() == fit.nodes["n"].tolist()
    if name not in ("rate", "survival"):  # whose own rates are shrunken
        np.testing.assert_allclose(score.nodes["estimate"], score.nodes["training"])


@pytest.mark.parametrize("name", FITS)
def test_resampling_is_the_same_on_any_threads(name):
    fit = FITS[name](survey(1, 4_000))
    one, two = (fit.validate(3, 2, seed=1, n_jobs=jobs) for jobs in (1, 2))
    pd.testing.assert_frame_equal(one.metrics, two.metrics, check_exact=True)
    one, two = (fit.stability(5, seed=1, n_jobs=jobs) for jobs in (1, 2))
    for table in ("variables", "splits", "leaves", "rows"):
        pd.testing.assert_frame_equal(getattr(one, table), getattr(two, table), check_exact=True)
    assert one.rows.index.equals(fit.predict().index)
    assert "recurs" in " ".join(text.get_text() for text in one.plot().findobj(plt.Text))


@pytest.mark.parametrize("response", ["answer", "spend"])
def test_frequencies_are_repeated_rows(response):
    fit, test = rp.chaid(f"{response} ~ {PREDICTORS}", survey(1), **SMALL), survey(2)
    weighted = fit.evaluate(test, weights="count", target="yes" if response == "answer" else None)
    repeated = fit.evaluate(
        test.loc[test.index.repeat(test["count"])], target="yes" if response == "answer" else None
    )
    pd.testing.assert_frame_equal(weighted.metrics, repeated.metrics)
    pd.testing.assert_frame_equal(
        weighted.nodes.drop(columns="n"), repeated.nodes.drop(columns="n")
    )


def test_the_scale_of_survey_weights_is_no_evidence():
    fit, test = FITS["chaid survey"](survey(1)), survey(2)
    score, scaled = fit.evaluate(test), fit.evaluate(test.eval("weight = 1000 * weight"))
    pd.testing.assert_frame_equal(score.metrics, scaled.metrics)
    np.testing.assert_allclose(score.nodes["lower"], scaled.nodes["lower"])


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("kind", FORMULAS)
def test_intervals_on_a_test_set_cover_the_truth(kind, weights):
    fit = rp.rpart(FORMULAS[kind], population(0, 400), xval=0).prune(leaves=4)
    true, covered = fit.evaluate(population(0, 200_000)), []
    for seed in range(150):
        test = population(seed, 500).assign(w=np.random.default_rng(seed).lognormal(0, 0.5, 500))
        score = fit.evaluate(test, weights=weights)
        found = pd.concat([score.metrics, score.nodes.iloc[1:]]).dropna(subset="lower")
        truth = pd.concat([true.metrics, true.nodes])["estimate"][found.index]
        covered.append((found["lower"] <= truth) & (truth <= found["upper"]))
    assert pd.concat(covered, axis=1).mean(axis=1).min() > 0.88


@pytest.mark.parametrize("signal", [0, 1])
@pytest.mark.parametrize("grow_tree", [rp.rpart, rp.chaid])
def test_validation_is_unbiased_and_covers_the_truth(grow_tree, signal):
    world, errors, covered = population(0, 20_000, signal), [], []
    for seed in range(30):
        fit = grow_tree(FORMULAS["class"], population(seed, 400, signal), xval=0)
        true, found = (
            fit.evaluate(world).metrics["estimate"],
            fit.validate(10, 1, seed=seed).metrics,
        )
        errors.append(found["estimate"] - true)
        covered.append(~((true < found["lower"]) | (true > found["upper"])))
    bias = pd.DataFrame(errors).mean()
    assert bias[["auc", "accuracy", "brier"]].abs().max() < 0.02
    assert bias["ks"] < 0.02  # taken at the training rows' cut, it may fall short of the best
    assert pd.DataFrame(covered)[["auc", "accuracy"]].mean().min() > 0.8


@pytest.mark.parametrize(("signal", "most"), [(0, 0.25), (1, 0.7)])
def test_shrinking_brings_the_leaves_nearer_the_truth(signal, most):
    world, errors = population(0, 20_000, signal), []
    for seed in range(6):
        fit = rp.rpart(FORMULAS["class"], population(seed, 400, signal), xval=0)
        true, leaves = fit.evaluate(world).nodes["estimate"], fit.stability(30, seed=1).leaves
        errors.append((leaves.sub(true[leaves.index], axis=0) ** 2).mean())
    raw, shrunken = np.sqrt(np.mean(errors, axis=0))
    assert shrunken < most * raw


def test_validation_repeats_the_pruning():
    fit = rp.rpart(FORMULAS["number"], population(1, 400, signal=0), cp=0, seed=1)
    rmse = [own.validate(seed=1).metrics["estimate"]["rmse"] for own in (fit, fit.prune("1se"))]
    assert rmse[0] > 1.1 * rmse[1]


def test_copies_of_a_row_share_an_inner_fold():
    """Otherwise noise would seem to cross-validate, and the refits would be large."""
    fit = rp.rpart(FORMULAS["number"], population(1, 400, signal=0), cp=0, minsplit=2, seed=1)
    assert fit.prune("1se").stability(30, seed=1).variables["used"].max() < 0.2


@pytest.mark.parametrize("response", ["two", "anova"])
def test_folds_on_repeats_are_folds_of_the_repeated_rows(response):
    data, times = simulate(3, 3_000, 0.1).assign(fold=np.arange(3_000) % 4), np.arange(3_000) % 3
    fits = [
        grow(own, response, xval="fold", cp=0.003)
        for own in (data, data.loc[data.index.repeat(times)])
    ]
    ours = grow_forest(fits[0]._problem, times, held_out="values")
    wanted = grow_forest(fits[1]._problem, held_out="values")
    np.testing.assert_allclose(ours.held_out_spans["loss"], wanted.held_out_spans["loss"])


@pytest.mark.parametrize("grow_tree", [rp.rpart, rp.chaid])
def test_labelled_folds_keep_groups_together(grow_tree):
    twins = population(1, 100, signal=0).reset_index(names="person").loc[np.arange(1_000) % 100]
    fit = grow_tree(FORMULAS["class"], twins.reset_index(drop=True).eval("site = person % 5"))
    assert fit.validate(seed=1).metrics["estimate"]["auc"] > 0.75
    assert fit.validate("site").metrics["estimate"]["auc"] < 0.65
    with pytest.raises(TypeError, match="has not kept its frame"):
        pickle.loads(pickle.dumps(fit)).validate("site")


@pytest.mark.parametrize("response", ["two", "many", "anova", "poisson"])
def test_a_nodes_best_split_is_that_of_a_fit_to_its_rows(response):
    data, times = simulate(5, 2_000, 0.1), np.arange(2_000) % 3
    fit = grow(data, response, xval=0, maxdepth=3, cp=0)
    best, ends = (
        fit._procedure(fit._training, "").best_splits(Resample(times)),
        fit.predict(type="node"),
    )
    for node, (j, cut, _) in zip(fit.nodes.dropna(subset="variable").index, best, strict=True):
        rows = data.loc[data.index.repeat(times * rows_under(ends, node))]
        wanted = grow(
            rows, response, xval=0, maxdepth=1, cp=-1, minsplit=2, minbucket=7
        ).splits.iloc[0]
        assert fit._model.schema.names[int(j)] == wanted.name
        assert abs(wanted["ncat"]) > 1 or cut == wanted["index"]


def test_memory_does_not_grow_with_the_resamples():
    fit, peaks = rp.rpart("number ~ x0", population(1, 100_000), xval=0, maxdepth=1), []
    for resamples in (4, 40):
        tracemalloc.start()
        fit.stability(resamples, seed=1, n_jobs=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


def test_it_says_when_the_target_is_never_predicted():
    fit = rp.chaid(FORMULAS["class"], population(1, 400, signal=0))
    score = fit.evaluate(population(2, 400))
    assert "yes is never predicted" in str(score)
    assert np.isnan(score.metrics["estimate"]["ppv"])
    assert fit.evaluate(population(2, 400), threshold=0.1).confusion["yes"].sum() > 0


def test_tables_and_figures():
    fit, test = FITS["classes"](survey(1)), survey(2)
    score, validated = fit.evaluate(test, target="yes"), fit.validate(target="yes", seed=1)
    pd.testing.assert_frame_equal(score.confusion, fit.confusion(test))
    pd.testing.assert_frame_equal(score.gains("no"), fit.gains("no", test))
    assert validated.confusion.to_numpy().sum() == pytest.approx(600)
    assert validated.gains()["cum_gain_pct"].is_monotonic_increasing
    assert not hasattr(validated, "nodes")
    ax = validated.plot_roc(score.plot_roc(label="test"), label="_$folds$")
    curves = [line for line in ax.lines if line.get_linestyle() == "-"]
    for own, line in zip((score, validated), curves, strict=True):
        area = np.trapezoid(line.get_ydata(), line.get_xdata())
        assert area == pytest.approx(own.metrics["estimate"]["auc"], abs=0.005)
    assert curves[0].get_color() != curves[1].get_color()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["test", "_$folds$"]
    assert len(score.plot_calibration().lines[0].get_xdata()) == fit.predict(test)["yes"].nunique()
    assert score.plot_gains().lines[0].get_ydata()[-1] == pytest.approx(100)


def test_users_text_stays_text():
    data = population(1, 400).assign(y=lambda d: d["y"].map({"no": "no", "yes": "<b>&_"}))
    fit = rp.rpart(FORMULAS["class"], data, xval=0)
    for result in (fit.evaluate(data), fit.stability(3)):
        assert "<b>" not in result._repr_html_()
        assert r"\&\_" in result.as_latex()
        assert "<b>&_" not in result.as_markdown()


def test_held_out_probabilities_agree_with_held_out_classes():
    data = simulate(1, 900)
    fit = grow(data, "many", ["smooth", "few"], cp=0.005)
    chances, classes = fit.xpred(type="prob"), fit.xpred()
    for cp in classes:
        np.testing.assert_allclose(chances[cp].sum(axis=1), 1)
        chosen = chances[cp].to_numpy()[np.arange(900), list(map("pqrs".index, classes[cp]))]
        np.testing.assert_allclose(chosen, chances[cp].max(axis=1))
    folds = np.arange(900) % 3
    alone = grow(data[folds > 0], "many", ["smooth", "few"], cp=0).predict(data[folds == 0])
    np.testing.assert_allclose(fit.xpred(folds, 0, type="prob")[folds == 0], alone)


def test_a_saved_fit_holds_curves_only_at_the_times_named(tmp_path):
    data = rp.datasets.load("stagec")
    fit = rp.rpart("Surv(pgtime, pgstat) ~ .", data, seed=1)
    fit.save(tmp_path / "fit.json", times=[5, 1])
    loaded = rp.load(tmp_path / "fit.json").prune(leaves=3)
    pd.testing.assert_frame_equal(loaded.survival(data), fit.prune(leaves=3).survival(data, [1, 5]))
    for call in (
        lambda: loaded.survival(times=2),
        loaded.plot_survival,
        lambda: loaded.predict(data, "median"),
    ):
        with pytest.raises(ValueError, match="training rows"):
            call()
    texts = [text.get_text() for text in loaded.plot_survival(data).texts]
    assert texts[:3] == ["At risk", "Node 4", str(loaded.nodes["n"][4])]


def test_a_fit_remembers_that_its_status_counts_from_1(tmp_path):
    data = rp.datasets.load("stagec").eval("pgstat = pgstat + 1")
    rp.rpart("Surv(pgtime, pgstat) ~ grade", data, xval=0).save(tmp_path / "fit.json")
    score = rp.load(tmp_path / "fit.json").evaluate(data.query("pgstat == 1"))
    assert not score.nodes["estimate"].any()
    assert score.metrics["estimate"].isna().all()


@pytest.mark.parametrize(
    ("grow_tree", "options"), [(rp.rpart, {"minsplit": 2, "xval": 0}), (rp.chaid, {})]
)
def test_a_table_of_counts_is_resampled_as_its_rows_are(grow_tree, options):
    rows = rp.datasets.load("ptitanic")[["survived", "sex", "pclass"]]
    table = rows.value_counts().reset_index()
    fits = (
        grow_tree("survived ~ .", rows, **options),
        grow_tree("survived ~ .", table, freq_weights="count", **options),
    )
    wanted, found = (fit.validate(seed=1).metrics.loc[["accuracy", "auc"]] for fit in fits)
    np.testing.assert_allclose(found, wanted, atol=0.02)
    wanted, found = (fit.stability(seed=1) for fit in fits)
    np.testing.assert_allclose(found.leaves, wanted.leaves, atol=0.015)
    assert found._found.switched == pytest.approx(wanted._found.switched, abs=0.015)


@pytest.mark.parametrize("folds", [100, np.minimum(np.arange(100), 95)])
def test_folds_too_small_to_rank_give_no_auc_or_gains(folds):
    validated = rp.rpart(FORMULAS["class"], population(1, 100), xval=0).validate(folds, 1)
    assert validated.metrics.loc[["auc", "ks"], "estimate"].isna().all()
    assert "auc is blank" in str(validated)
    with pytest.raises(ValueError, match="fewer folds"):
        validated.gains()


def test_rows_that_stop_above_the_leaves_are_mentioned():
    data = rp.datasets.load("ptitanic")
    fit = rp.rpart("survived ~ sex + age + pclass", data, usesurrogate=0, xval=0)
    assert "above the leaves: 185" in str(fit.evaluate(data))


def test_noise_in_a_table_of_counts_does_not_validate():
    aucs = []
    for seed in range(10):
        random = np.random.default_rng(seed)
        table = pd.MultiIndex.from_product([range(20), ["p", "q"]], names=["x", "y"]).to_frame(
            False
        )
        fit = rp.chaid(
            "y ~ factor(x)", table, weights=random.poisson(20, 40), alpha_split=1, bonferroni=False
        )
        assert fit.evaluate().metrics["estimate"]["auc"] > 0.52
        aucs.append(fit.validate(10, 1, seed=seed).metrics["estimate"]["auc"])
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.025)
