import html
import re
import shutil
import subprocess
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from shown_fits import AWKWARD_CLASSES, AWKWARD_LEVELS, AWKWARD_NAME, NAMES, fit

import rpartpy as rp
from rpartpy._document import latex, markdown
from rpartpy._document.cells import number_texts
from rpartpy._report.rules import rules

AWKWARD = [*AWKWARD_CLASSES, *AWKWARD_LEVELS, AWKWARD_NAME]
needs_latex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex"
)


def html_text(page):
    return html.unescape(re.sub(r"<[^>]*>", "", page))


def compiled_text(path):
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", path.name]
    run = subprocess.run(command, cwd=path.parent, capture_output=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
    command = ["pdftotext", "-layout", path.with_suffix(".pdf"), "-"]
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout


@pytest.fixture
def quick_figures(monkeypatch):
    """For tests of the text: the figures are drawn, but not turned into pixels."""
    monkeypatch.setattr(Figure, "savefig", lambda *arguments, **keywords: None)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.usefixtures("quick_figures")
def test_every_kind_of_fit_has_the_sections_that_apply(name, tmp_path):
    fit(name).report(tmp_path / "fit.html")
    page = (tmp_path / "fit.html").read_text("utf-8")
    own = "Tests" if name.startswith("chaid") else "Pruning"
    last = {
        "survival": [own, "Rules", "Survival", "Variable importance", "Error"],
        "lone root": [own, "Rules", "Error"],
        "chaid root": ["Rules", "Error"],
    }.get(name, [own, "Rules", "Variable importance", "Error", "Gains"])
    sections = ["Methods", "Model", "Data", "Tree", *last]
    assert re.findall("<h2>(.*)</h2>", page) == sections
    assert all(rule in html_text(page) for rule in rules(fit(name)._briefly().labelled).rule)
    assert not re.search(r">\s*nan\s*<", page)


def test_html_is_one_file_and_the_same_each_time(tmp_path):
    figures = pyplot.get_fignums()
    for name in ("a.html", "b.HTML"):
        fit("ptitanic").report(tmp_path / name)
    page, again = (path.read_text("utf-8") for path in tmp_path.iterdir())
    assert page == again
    assert re.findall(r'(?:src|href)="(\w+)', page) == ["data"] * 3
    assert "the one with 2 leaves" in page
    assert pyplot.get_fignums() == figures


def test_markdown_links_to_figures_beside_it(tmp_path):
    fit("chaid").report(tmp_path / "my report (1).md", title="Who *lived*")
    text = (tmp_path / "my report (1).md").read_text("utf-8")
    links = re.findall(r"!\[\w+\]\(([\w.-]+)\)", text)
    assert text.startswith(r"# Who \*lived\*")
    assert len(links) == 3
    assert all((tmp_path / link).read_bytes().startswith(b"\x89PNG") for link in links)


@pytest.mark.parametrize("name", ["ptitanic", "chaid"])
@pytest.mark.usefixtures("quick_figures")
def test_a_fit_without_its_rows_leaves_out_only_their_missing_counts(name, tmp_path):
    fit(name).report(tmp_path / "fit.md")
    whole = (tmp_path / "fit.md").read_text("utf-8")
    fit(name)._without_rows().report(tmp_path / "fit.md")
    light = (tmp_path / "fit.md").read_text("utf-8")
    assert light.partition("## Tree")[2] == whole.partition("## Tree")[2]
    assert ("263 |" in whole, "263 |" in light) == (True, False)


def test_a_failure_leaves_the_old_report(tmp_path, monkeypatch):
    def fail(*arguments, **keywords):
        raise MemoryError

    (tmp_path / "fit.md").write_text("good")
    monkeypatch.setattr(Figure, "savefig", fail)
    with pytest.raises(MemoryError):
        fit("iris").report(tmp_path / "fit.md")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["good"]


def test_bad_arguments_are_named_and_nothing_is_written(tmp_path):
    with pytest.raises(ValueError, match=r"Use \.html, \.md, \.tex"):
        fit("iris").report(tmp_path / "fit.odt")
    with pytest.raises(FileNotFoundError, match="no folder"):
        fit("iris").report(tmp_path / "nowhere" / "fit.md")
    with pytest.raises(ValueError, match="Did you mean 'setosa'"):
        fit("iris").report(tmp_path / "fit.md", target="Setosa")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["awkward", "chaid awkward"])
def test_names_stay_text_in_html(name, tmp_path):
    tree = fit(name)
    tree.report(tmp_path / "fit.html", title="<b>")
    report = (tmp_path / "fit.html").read_text("utf-8")
    for page in (report, tree.summary().as_html(), tree._repr_html_()):
        assert not re.search("<[biu]>", page)
        assert all(word in html_text(page) for word in AWKWARD)


@pytest.mark.parametrize("name", ["awkward", "chaid awkward"])
def test_names_stay_text_in_markdown(name):
    renderer = pytest.importorskip("markdown_it").MarkdownIt().enable(["table", "strikethrough"])
    page = renderer.render(fit(name).summary().as_markdown())
    assert "<table>" in page
    assert not re.search("<(b|i|u|em|code|s)>", page)
    assert all(word in html_text(page) for word in AWKWARD)


def test_markdown_leaves_harmless_signs_alone():
    assert markdown.escape("y ~ max_depth <= 3 & x < 2") == "y ~ max_depth <= 3 & x < 2"
    assert markdown.escape("$5|<b>_") == r"\$5\|&lt;b>\_"


@needs_latex
def test_the_latex_report_compiles_and_names_stay_text(tmp_path):
    fit("awkward").report(tmp_path / "a b.tex", title="β ≥ 1 字")
    text = " ".join(compiled_text(tmp_path / "a b.tex").split())
    assert [word for word in AWKWARD if word not in text] == []
    assert "[U+5B57]" in text


@needs_latex
def test_a_tree_in_parts_is_the_pages_of_one_pdf(tmp_path):
    fit("60 leaves").report(tmp_path / "fit.tex")
    text = compiled_text(tmp_path / "fit.tex")
    branches = re.findall(r"The branch under node (\d+)", text)
    assert len(branches) > 1
    assert re.findall(r"Node (\d+):", text) == branches


@needs_latex
def test_latex_summaries_need_no_package(tmp_path):
    body = "".join(fit(name).summary().as_latex() for name in ("awkward", "chaid awkward", "iris"))
    source = rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "paper.tex").write_text(source, "utf-8")
    assert "Petal.Length < 2.45" in compiled_text(tmp_path / "paper.tex")


def test_latex_breaks_up_ligatures():
    assert latex.escape("a---b,,c") == "a-{}-{}-b,{},c"


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([1.0, 250.0, np.nan], ["1", "250", ""]),
        ([0.424, 0.01], ["0.4240", "0.0100"]),
        ([2001.31, 2001.74], ["2001.31", "2001.74"]),
        ([1.5e-9, 2e-12], ["1.5e-09", "2e-12"]),
        ([0.5, 1e-9], ["0.50000", "1e-09"]),
    ],
)
def test_numbers_keep_the_digits_that_matter(values, texts):
    assert number_texts(np.array(values), digits=4) == texts


def test_a_notebook_shows_a_small_tree_with_its_figure():
    figures = pyplot.get_fignums()
    page = fit("kyphosis")._repr_html_()
    assert (page.count("<img"), page.count("<tr>")) == (1, 1 + 9)
    assert pyplot.get_fignums() == figures


def test_a_notebook_shows_only_the_top_of_a_huge_tree():
    data = pd.DataFrame({"x": np.arange(600.0), "y": np.arange(600.0)})
    tree, printed = rp.rpart("y ~ x", data, cp=0, minsplit=2, xval=0), []
    page = tree._repr_html_()
    assert (page.count("<img"), page.count("<tr>")) == (0, 1 + 63)
    assert "The top 63 of 1,199 nodes" in page
    for shown in (tree, fit("iris")):
        shown._repr_pretty_(SimpleNamespace(text=printed.append), cycle=False)
    assert len(printed[0]) < 200
    assert printed[1] == str(fit("iris"))


@pytest.mark.parametrize(
    ("prune_by", "meaning"),
    [
        ("misclassification", "the share of rows misclassified"),
        ("gini", "the mean Gini index"),
        ("entropy", "the mean entropy"),
        ("deviance", "the mean deviance"),
    ],
)
@pytest.mark.usefixtures("quick_figures")
def test_the_report_names_the_measure_that_its_risk_is_in(prune_by, meaning, tmp_path):
    tree = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), prune_by=prune_by, xval=0)
    rows = 81 if prune_by == "deviance" else 1
    assert tree.risk.estimate == pytest.approx(tree.impurity()[prune_by] / rows)
    tree.report(tmp_path / "fit.md")
    assert f"Risk is {meaning}" in (tmp_path / "fit.md").read_text(encoding="utf-8")
