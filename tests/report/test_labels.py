"""Names and levels reach readers through one object, and numbers through one formatter."""

import re

import pytest

import rpartpy as rp

LEVELS = {"sex": {"female": "woman", "male": "man"}, "survived": {"died": "lost"}}


@pytest.fixture(scope="module")
def titanic():
    return rp.datasets.load("ptitanic")


@pytest.mark.parametrize("grow", [rp.rpart, rp.chaid])
def test_labels_reach_figures_and_reports_alone(grow, titanic, tmp_path):
    data, plain = titanic.copy(), grow("survived ~ sex + pclass", titanic, seed=1)
    data.attrs["column_names_to_labels"] = {"sex": "Gender", "pclass": None, "age": "Age"}
    labelled = grow("survived ~ sex + pclass", data, seed=1).with_labels(
        {"survived": "Lived"}, LEVELS
    )
    labelled.save(tmp_path / "fit.json")
    for fit in (labelled, rp.load(tmp_path / "fit.json")):
        fit.report(tmp_path / "tree.md")
        for text in (words_in(fit.plot()), (tmp_path / "tree.md").read_text()):
            assert re.search(r"Gender(?s:.*)\bman", text)
            assert not re.search(r"male|died|\| sex", text)
        assert "Gender" in words_in(fit.plot_importance())
        assert "Lived" in words_in(fit.plot_gains())
        assert (str(fit), str(fit.summary())) == (str(plain), str(plain.summary()))
        assert fit.to_sql("sqlite") == plain.to_sql("sqlite")
        assert fit.predict(titanic, "class").equals(plain.predict(titanic, "class"))


def test_a_shared_label_is_told_apart_and_none_removes_one(titanic):
    fit = rp.rpart("survived ~ sex + factor(pclass)", titanic, cp=-1)
    shared = fit.with_labels({"sex": "Who", "pclass": "Who"})
    assert "Who (sex)" in words_in(shared.plot_importance())
    assert "Who" not in words_in(shared.with_labels({"sex": None, "pclass": None}).plot())


def test_labels_and_edits_give_away_no_level_that_is_withheld(titanic, tmp_path):
    fit = rp.chaid("survived ~ sex + pclass", titanic).split(0, "sex", groups=["male", "female"])
    fit.with_labels(levels=LEVELS).snip(0).save(tmp_path / "fit.json")
    assert not re.search("male|woman", (tmp_path / "fit.json").read_text())


def words_in(ax):
    return " ".join(text.get_text() for text in ax.figure.findobj(is_text))


def is_text(artist):
    return hasattr(artist, "get_text")


def test_a_statistic_has_the_same_digits_in_every_format(titanic):
    fit = rp.chaid("survived ~ sex + pclass", titanic)
    summary, statistic = fit.summary(), f"{fit.nodes['statistic'][0]:.3f}"
    for text in (str(summary), summary.as_markdown(), summary.as_latex(), summary.as_html()):
        assert statistic in text
