"""Figures as blocks of a report, each with a caption that says how to read it."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rpartpy._document.blocks import Diagram, Explorable, Picture, Tip
from rpartpy._document.cells import counted, in_prose
from rpartpy._document.marks import START, Sketch
from rpartpy._evaluate.survival import curves, round_times
from rpartpy._plot.canvas import Page, as_pdf, rendered
from rpartpy._plot.cards import Cards
from rpartpy._plot.charts import MOST_BARS, draw_gains, draw_importance, importance_inches
from rpartpy._plot.complexity import draw_cp
from rpartpy._plot.node_tables import node_table
from rpartpy._plot.pages import PAGE, SCREEN, SLIDE, Medium, Pager, whole_view
from rpartpy._plot.panels import SurvivalCurves
from rpartpy._plot.render import draw_sketch, inches_of
from rpartpy._plot.shading import shading_of
from rpartpy._plot.sketch import centred, column, row
from rpartpy._plot.subject import Style, Subject, View
from rpartpy._plot.survival import draw_survival, survival_inches
from rpartpy._plot.tree import MARGIN, WRAPS, scale_in, sketch_tree
from rpartpy._text.chaid_text import split_figures
from rpartpy._text.wording import path_rule
from rpartpy._types import Floats

INCHES, SQUARE = (5.6, 3.8), (4.0, 4.0)
MOST_TIP_CLASSES = 12
MOST_CURVES, CURVE_STEPS = 10, 500
GRID = 4, 7  # rows and columns of small curves, where there are more
_HOW_TO_READ = (
    "Start at the root, and follow the branches that a row meets to a leaf. The nodes are numbered "
    "as in the tables."
)


def tree(subject: Subject, target: tuple[int, ...]) -> Diagram:
    styles = [
        Style(target=target, horizontal=horizontal, node_numbers=True, compact=compact, wrap=wrap)
        for compact, wrap in ((False, 1), (True, 1), (True, WRAPS[1]))
        for horizontal in (False, True)
        if compact or not (target or subject.tests is None)
    ]
    enclosed = [style._replace(enclosed=True) for style in styles if style.compact]
    return Diagram(
        on_pages=partial(_in_parts, subject, styles, PAGE),
        on_slides=partial(_in_parts, subject, enclosed, SLIDE),
        on_screen=partial(_explorable, subject, styles),
    )


def _in_parts(subject: Subject, styles: list[Style], medium: Medium) -> list[Picture]:
    parts, numbers = list(Pager(subject, styles, medium).parts()), subject.model.number
    roots, captions = {int(part.view.nodes[0]) for part in parts[1:]}, []
    for view, _ in parts:
        root = view.nodes[0]
        caption = f"The branch under node {numbers[root]}." if root else _caption(subject)
        if onward := [str(numbers[node]) for node in view.ends.tolist() if node in roots]:
            caption += (
                f" Node {onward[0]} goes on in a later figure."
                if len(onward) == 1
                else f" Nodes {in_prose(onward)} go on in later figures."
            )
        captions.append(caption)
    pictures = _series("tree", captions, [part.sketch for part in parts])
    return [own._replace(sketch=part.sketch) for own, part in zip(pictures, parts, strict=True)]


def _caption(subject: Subject) -> str:
    tree, view = subject.model.tree, whole_view(subject)
    if len(view.nodes) == len(tree):
        return _HOW_TO_READ
    return (
        f"{_HOW_TO_READ} With {tree.is_leaf.sum():,} leaves the tree is drawn only to depth "
        f"{view.shape.depth[-1]}; the rules list them all."
    )


def _explorable(subject: Subject, styles: list[Style]) -> Explorable:
    (view, sketch), model = Pager(subject, styles, SCREEN).whole(), subject.model
    paths, tree = model.path_conditions(len(view.nodes)), model.tree
    leaves, tips = tree.accumulate(tree.is_leaf.astype(float)), {}
    for node in view.nodes.tolist():
        lines = [path_rule(paths[node])]
        if not tree.is_leaf[node]:
            test = [] if subject.tests is None else split_figures(subject.tests, node)
            name = model.predictor_names[tree.primary(node).variable]
            lines.append(f"Split on {name}{': ' * bool(test)}{', '.join(test)}")
        rows = node_table(subject, node, most_classes=MOST_TIP_CLASSES).rows
        under = counted(int(leaves[node]), "leaf", "leaves")
        tips[node] = Tip(f"Node {model.number[node]}", lines, rows, under)
    fits_paper = scale_in(sketch, PAGE.room) >= PAGE.least_scale
    return Explorable(_caption(subject), sketch, tips, fits_paper)


def plain_tree(subject: Subject) -> Picture:
    view = View.under(subject.model.tree)
    sketch = sketch_tree(Cards(subject, Style(node_numbers=True), view), view)
    return _series("tree", [""], [sketch])[0]


def _series(name: str, captions: list[str], sketches: list[Sketch]) -> list[Picture]:
    pages = [Page(partial(draw_sketch, own), inches_of(own), bare=True) for own in sketches]
    book = cache(partial(as_pdf, pages))

    def render(page: Page, file_format: str) -> bytes:
        return book() if file_format == "pdf" else rendered(page, file_format)

    return [
        Picture(name, caption, partial(render, page), number)
        for number, (caption, page) in enumerate(zip(captions, pages, strict=True), 1)
    ]


def _chart(
    name: str, caption: str, draw: Callable[[Axes], Axes], inches: tuple[float, float] = INCHES
) -> Picture:
    return Picture(name, caption, partial(rendered, Page(draw, inches)))


def survival(subject: Subject, whose: str) -> list[Picture]:
    """The curves step at round times, since the times of events are rows' data."""
    model, (ends, rows) = subject.model, subject.rows()
    tree, view = model.tree, whole_view(subject)
    leaves = tree.preorder[tree.is_leaf[tree.preorder]]
    caption = f"Kaplan-Meier curves of {whose}, by leaf"
    if len(leaves) <= MOST_CURVES:
        last, own = round_times(rows)[-1], curves(tree, ends, rows, leaves)
        named = {
            f"Node {number}": curve.in_steps(last, CURVE_STEPS)
            for number, curve in zip(model.number[leaves], own, strict=True)
            if len(curve.times)
        }
        if not named:
            return []
        time = model.names.term(model.schema.response[0])
        draw = partial(draw_survival, named, time, 0.95, True)
        caption += ", with 95% bands that take the leaves as given."
        return [_chart("survival", caption, draw, survival_inches(len(named), True))]
    leaves = view.nodes[view.shape.preorder[view.shape.is_leaf[view.shape.preorder]]]
    panels = SurvivalCurves(subject, Style(), leaves, shading_of(model, Style(), leaves))
    rows_of_panels = [
        row(
            [panels.panel(leaf, True) for leaf in own[:1]]
            + [panels.panel(leaf, False) for leaf in own[1:]],
            gap=10,
        )
        for own in np.split(leaves, range(GRID[1], len(leaves), GRID[1]))
    ]
    grids = (
        column(rows_of_panels[start : start + GRID[0]], 10, START)
        for start in range(0, len(rows_of_panels), GRID[0])
    )
    sketches = [centred(grid, grid.width + 2 * MARGIN, grid.height + 2 * MARGIN) for grid in grids]
    caption = f"{caption}, against {model.names.term(model.schema.response[0])}."
    return _series("survival", [caption] * len(sketches), sketches)


def cp(table: Floats, marks_choice: bool) -> Picture:
    choice = " The 1-SE choice is the first point not above the dotted line."
    draw = partial(draw_cp, table, minline=marks_choice, upper="size", marks_choice=marks_choice)
    return _chart("cp", f"Cross-validated error.{choice * marks_choice}", draw)


def importance(values: pd.Series) -> Picture:
    caption = "Each predictor's share of the total importance."
    draw = partial(draw_importance, values, MOST_BARS)
    return _chart("importance", caption, draw, importance_inches(values.index[:MOST_BARS]))


def gains(table: pd.DataFrame, subject: str) -> Picture:
    caption = "The further the gain rises above the diagonal, the better the tree ranks the rows."
    draw = partial(draw_gains, table, subject, "both", None)
    return _chart("gains", caption, draw)


def roc(name: str, draw: Callable[[Axes], Axes], is_pooled: bool) -> Picture:
    caption = "The ROC curve. The area under it is the AUC, and the diagonal is chance."
    if is_pooled:
        caption = "The ROC curve, with small leaves pooled. The diagonal is chance."
    return _chart(f"{name}-roc", caption, draw, SQUARE)
