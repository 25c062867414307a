"""What a report says: its methods, its checks, and every leaf."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot, rcParams, style
from shown_fits import fit, load

import rpartpy as rp
from rpartpy._document.blocks import Diagram, Heading, Listing, Paragraph
from rpartpy._document.cells import columns_of, panels
from rpartpy._document.marks import Group
from rpartpy._fit import presented
from rpartpy._plot import panels as leaf_panels
from rpartpy._plot import pictures
from rpartpy._plot.pages import PAGE, SLIDE


@pytest.fixture
def blocks(monkeypatch):
    """A report's blocks, which no format has written."""
    written = []
    monkeypatch.setattr(presented, "write_report", lambda _, __, made: written.append(made()))

    def of(tree, **options):
        tree.report("fit.html", **options)
        return written.pop()

    return of


def section(blocks, heading):
    rest = blocks[[isinstance(b, Heading) and b.text for b in blocks].index(heading) + 1 :]
    ends = [k for k, block in enumerate(rest) if isinstance(block, Heading)]
    return rest[: min(ends, default=None)]


def tables(blocks):
    return [block.frame for block in blocks if isinstance(block, Listing)]


def prose(blocks):
    return " ".join(block.text for block in blocks if isinstance(block, Paragraph))


def test_the_methods_paragraph_of_rpart(blocks):
    data = load("ptitanic")
    parms = {"loss": [[0, 1], [3, 0]], "prior": [0.5, 0.5], "split": "information"}
    tree = rp.rpart(
        "survived ~ sex + age + pclass", data.assign(w=2), weights="w", parms=parms, seed=1
    )
    tree = tree.prune("1se").split(1, "age", at=10).with_labels({"age": "Age in years"})
    checks = {"validation": tree.validate(3, 2, seed=1), "stability": tree.stability(5, seed=1)}
    heading, (text,) = blocks(tree, newdata=data[::2], weights=1, **checks)[:2]
    assert heading.text == "Methods"
    for phrase in [
        "on 1,309 observations",
        "sex (binary); Age in years (numeric); and pclass (nominal)",
        "case weights (w)",
        "lower the entropy",
        "0.5 for died and 0.5 for survived",
        "survived as died cost 3",
        "fewer than 20 observations",
        "up to 5 surrogate splits, and failing those went with the majority",
        "one standard error of the least; then the analyst forced a split of the root on Age",
        "test set of 655 observations",
        "3 folds, drawn 2 times",
        "5 bootstrap samples",
        f"rpartpy, version {rp.__version__}.",
    ]:
        assert phrase in text
    assert "each subtree" not in text  # the edit ended the fit's own cross-validation


def test_the_methods_paragraph_of_chaid(blocks):
    data = load("ptitanic").assign(w=np.arange(1309) % 3 + 0.5)
    options = {"algorithm": "exhaustive", "survey_weights": "w", "bins": 5, "xval": 4, "seed": 1}
    text = blocks(rp.chaid("survived ~ pclass + age", data, **options))[1].text
    for phrase in [
        "exhaustive CHAID",
        "pclass (free); and age (floating)",
        "survey weights (w)",
        "at most 5 intervals",
        "Rao-Scott",
        "Bonferroni-adjusted p was at most 0.05, down to depth 3",
        "missing values formed a category",
        "4-fold cross-validation",
    ]:
        assert phrase in text
    assert "cost" not in text


def test_a_test_set_gets_its_measures_accuracy_by_class_and_the_gains(blocks):
    train, test = load("ptitanic")[::2], load("ptitanic")[1::2]
    tree = rp.chaid("survived ~ .", train)
    written = blocks(tree, newdata=test)
    metrics, confusion, leaves = tables(section(written, "Test set"))
    score = tree.evaluate(test).metrics["estimate"]
    assert metrics["estimate"].tolist() == score.tolist()
    by_class = score[["specificity", "sensitivity", "accuracy"]]
    assert np.allclose(confusion["% correct"], 100 * by_class)
    assert leaves["n"].sum() == tables(section(written, "Gains"))[0]["n"].sum() == len(test)


def test_results_appear_in_full_and_in_the_reports_own_words(blocks):
    tree = rp.rpart("skips ~ .", load("solder"), cp=0.001, xval=0)
    trust, checked = tree.stability(3, seed=1), tree.validate(2, 1, seed=1)
    written = blocks(
        tree.with_labels({"Mask": "Type of mask"}), stability=trust, validation=checked
    )
    variables, splits, leaves = tables(section(written, "Stability"))
    assert "Type of mask" in variables.index
    assert len(leaves) == len(splits) + 1 > 20
    assert "root mean squared error" in tables(section(written, "Validation"))[0].index


def test_survival_is_given_at_round_times_alone(blocks):
    tree = fit("survival")
    (table,) = tables(section(blocks(tree), "Survival"))
    assert list(table) == ["at 5", "at 10", "at 15"]
    assert np.allclose(table, tree.survival(times=[5, 10, 15]), equal_nan=True)


def test_a_loaded_survival_tree_reports_what_it_kept(blocks, tmp_path):
    fit("survival").save(tmp_path / "a.json", times=[2])
    fit("survival").save(tmp_path / "b.json")
    assert list(tables(section(blocks(rp.load(tmp_path / "a.json")), "Survival"))[0]) == ["at 2"]
    bare = rp.load(tmp_path / "b.json")
    assert Heading("Survival") not in [b for b in blocks(bare) if isinstance(b, Heading)]
    assert len(section(blocks(bare, newdata=load("stagec")), "Survival")) == 3


@pytest.mark.parametrize("count", [5, 8, 12])
def test_a_confusion_table_is_in_one_piece(blocks, count):
    x = np.arange(6000) % count
    data = pd.DataFrame({"y": [f"Neither agrees nor disagrees, {k}" for k in x], "x": x})
    confusion = tables(section(blocks(rp.rpart("y ~ x", data, xval=0)), "Error"))[1]
    assert len(list(panels(columns_of(confusion)))) == 1


@pytest.mark.parametrize(
    "name", ["ptitanic", "60 leaves", "19 classes", "chaid", "chaid 19 classes"]
)
def test_every_leaf_is_drawn_once_and_legibly(blocks, name):
    (diagram,) = (block for block in blocks(fit(name)) if isinstance(block, Diagram))
    leaves = np.flatnonzero(fit(name).nodes["variable"].isna()).tolist()
    for medium, parts in ((PAGE, diagram.on_pages()), (SLIDE, diagram.on_slides())):
        drawn = [m.node for part in parts for m in part.sketch.marks if isinstance(m, Group)]
        assert sorted(node for node in drawn if node in leaves) == leaves
        for part in parts:
            size = part.sketch.width, part.sketch.height
            assert min(np.divide(medium.room, size)) >= medium.least_scale


def test_a_rare_class_colours_a_tree_that_never_predicts_it(blocks):
    written = blocks(rp.chaid("responded ~ .", load("subscription")))
    (part,) = section(written, "Tree")[0].on_pages()
    assert "2.39%" in [mark.text for mark in part.sketch.shapes() if hasattr(mark, "text")]


def test_a_tree_past_the_limit_says_that_only_its_top_is_drawn(blocks):
    data = pd.DataFrame({"x": np.arange(2048), "y": np.arange(2048)})
    written = blocks(rp.rpart("y ~ x", data, cp=0, minsplit=2, xval=0))
    assert (
        "2,048 leaves the tree is drawn only to depth 6"
        in section(written, "Tree")[0].on_screen().caption
    )
    assert len(tables(section(written, "Rules"))[0]) == 2048


def test_no_sentence_for_a_client_names_an_argument_to_pass(blocks):
    data = load("subscription")
    written = blocks(rp.chaid("responded ~ .", data), newdata=data[::9])
    assert not any(re.search(r"\w=", b.text) for b in written if isinstance(b, Paragraph))


def test_the_methods_paragraph_names_the_bins_and_floating_codes(blocks):
    data, types = load("ptitanic"), {"sibsp": rp.Floating(8)}
    tree = rp.chaid("survived ~ age + sibsp", data, types, bins={"age": [12, 50]})
    text = blocks(tree)[1].text
    assert "at edges that the analyst chose for age" in text
    assert "A floating code (8 in sibsp) could join any category" in text


def test_a_pruned_table_claims_no_choice_among_trees_that_it_lacks(blocks):
    whole = fit("ptitanic")
    assert "choice" in tables(section(blocks(whole), "Pruning"))[0]
    pruning = section(blocks(whole.prune(leaves=3)), "Pruning")
    assert "choice" not in tables(pruning)[0]
    assert "1-SE" not in prose(pruning) + pruning[-1].caption


def test_a_lone_test_row_is_not_given_away(blocks):
    tree, cars = fit("regression"), load("cu.summary")
    nodes = tree.predict(type="node")
    test = cars[(nodes == nodes.iloc[0]) | ~nodes.duplicated()]
    lone = test["Price"][nodes != nodes.iloc[0]]
    report = blocks(tree, newdata=test)
    shown = pd.concat(table.select_dtypes("number").stack() for table in tables(report))
    assert len(lone) > 2
    assert not shown.isin(lone).any()
    assert "under 5 test rows end are pooled" in prose(report)


@pytest.fixture
def drawn(monkeypatch):
    """The first argument of each chart's drawing function, by that function's name."""
    found = {}

    def chart(name, caption, draw, inches=None):
        found[draw.func.__name__] = draw.args[0]
        return Paragraph(caption)

    monkeypatch.setattr(pictures, "_chart", chart)
    return found


@pytest.mark.parametrize("weight", [1, 3])
def test_a_single_test_row_shares_its_curve(blocks, drawn, weight):
    data = load("stagec").assign(w=weight)
    tree = rp.rpart("Surv(pgtime, pgstat) ~ . - w", data, seed=1).prune(leaves=4)
    is_in = tree.predict(type="node") == 7
    lone = data[is_in & (data["pgstat"] == 1)][:1]
    shown = section(blocks(tree, newdata=pd.concat([data[~is_in], lone]), weights="w"), "Survival")
    assert tables(shown)[0].index.tolist() == [4, "5, 6, 7"]
    assert "are pooled" in prose(shown)
    assert list(drawn["draw_survival"]) == ["Node 4", "Node 5, 6, 7"]
    assert "Kaplan-Meier" not in prose(blocks(tree, newdata=lone))


def test_small_leaves_share_a_step_in_the_gains_chart(blocks, drawn):
    tree = rp.rpart("y ~ x", pd.DataFrame({"x": [*range(4)] * 50, "y": [50, 150, 250, 350] * 50}))
    x = np.repeat(range(4), [2, 2, 1, 5])
    blocks(tree, newdata=pd.DataFrame({"x": x, "y": 100 * x + np.arange(10)}))
    assert drawn["draw_gains"]["cum_n_pct"].tolist() == [50, 100]


def test_rows_of_weight_zero_do_not_fill_a_leaf(blocks):
    data = pd.DataFrame({"g": list("abcde") * 30, "y": [90, 65, 40, 25, 10] * 30, "w": 1})
    test = pd.DataFrame({"g": np.repeat(list("acde"), 5), "y": np.arange(20), "w": 1})
    test.loc[:3, "w"], test.loc[4, "y"] = 0, 123
    report = blocks(rp.rpart("y ~ g", data, weights="w", xval=0), newdata=test)
    (gains,), leaves = tables(section(report, "Gains")), tables(section(report, "Test set"))[-1]
    assert sorted(gains["n"]) == sorted(leaves["n"]) == [0, 5, 15]
    assert 123 not in [*gains["mean"], *leaves["estimate"].round()]


def test_small_leaves_share_a_step_in_the_roc_curve(blocks, monkeypatch):
    curves = []
    monkeypatch.setattr(
        pictures, "roc", lambda _, draw, __: curves.append(draw().lines[0].get_xydata())
    )
    is_ill = np.tile(np.arange(100), 4) < np.repeat([90, 40, 20, 5], 100)
    data = pd.DataFrame({"g": np.repeat(list("abcd"), 100), "y": np.where(is_ill, "ill", "well")})
    test = pd.DataFrame(
        {"g": list("aaaaabbccd"), "y": ["ill"] * 4 + ["well", "ill"] + ["well"] * 4}
    )
    blocks(rp.rpart("y ~ g", data, xval=0, cp=-1), newdata=test)
    pyplot.close()
    np.testing.assert_allclose(curves[0], [[0, 0], [0.2, 0.8], [1, 1]])


def test_survival_panels_count_the_rows_that_they_draw(monkeypatch, tmp_path):
    data, texts = load("stagec"), []
    tree = rp.rpart("Surv(pgtime, pgstat) ~ .", data, xval=0, cp=0, minsplit=8).prune(leaves=14)
    words = leaf_panels.words
    monkeypatch.setattr(leaf_panels, "words", lambda *own: texts.append(own[0]) or words(*own))
    tree.report(tmp_path / "fit.html", newdata=data[:130])
    assert sum(int(text[4:]) for text in texts if text.startswith("n = ")) == 130


def test_a_curve_keeps_a_last_drop_between_two_of_its_steps(blocks, drawn):
    data = pd.DataFrame({"x": [0] * 50 + [1] * 50, "t": [1] * 20 + [4] * 30 + [*range(5, 55)]})
    blocks(rp.rpart("Surv(t, died) ~ x", data.assign(died=1), xval=0))
    assert [curve.survival[-1] for curve in drawn["draw_survival"].values()] == [0, 0]


def test_what_was_left_out_is_said_truly(blocks):
    data = load("ptitanic").assign(w=10)
    text = prose(blocks(rp.rpart("survived ~ age", data, xval=0)))
    assert "No predictor had missing values in the observations used." in text
    text = prose(blocks(rp.chaid("age ~ sex", data, weights="w")))
    assert "10,460 observations, after leaving out 263 rows of the data" in text
    assert "missing values: 263, each counted once" in text
    scored = rp.rpart("sibsp ~ sex + offset(age)", data, xval=0).evaluate(data)
    assert "263 rows with no response or no offset" in " ".join(str(scored).split())


def test_held_out_figures_say_that_they_ignore_the_prior(blocks):
    data, note = load("ptitanic"), "as they occur, not by the prior"
    tree = rp.rpart("survived ~ .", data, parms={"prior": [0.5, 0.5]}, xval=0)
    assert note in prose(blocks(tree, newdata=data))
    assert note not in prose(blocks(fit("ptitanic"), newdata=data))


def test_every_row_is_accounted_for_under_weights_of_zero(blocks):
    data = load("ptitanic").assign(w=np.arange(1309) % 4 * 0.5)
    text = prose(blocks(rp.chaid("survived ~ sex", data, survey_weights="w")))
    assert "Rows used: 981." in text
    assert "Any rows of weight 0 are left out" in text
    assert "weight 0" not in prose(blocks(rp.rpart("survived ~ sex", data, weights="w", xval=0)))


def test_stability_gives_the_cuts_on_dates_as_dates(blocks):
    tree = fit("dates")
    shown = tables(section(blocks(tree, stability=tree.stability(5, seed=1)), "Stability"))
    (splits,) = (table for table in shown if "cuts from" in table)
    cuts = columns_of(splits[splits["variable"] == "when"])[-1].cells
    assert cuts
    assert all(re.fullmatch(r"2020-\d\d-\d\d", cut) for cut in cuts)


def test_a_report_is_the_same_under_a_dark_style(tmp_path):
    fit("kyphosis").report(tmp_path / "light.html")
    with style.context({"text.color": "w", "axes.facecolor": "k", "xtick.color": "w"}):
        fit("kyphosis").report(tmp_path / "dark.html")
        assert rcParams["text.color"] == "w"
    assert (tmp_path / "dark.html").read_text() == (tmp_path / "light.html").read_text()
