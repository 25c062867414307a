"""A node as a small table, as SPSS draws it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rpartpy._document.cells import format_weight, number_texts
from rpartpy._document.marks import CLEAR, END, GREY, INK, START, WHITE, Box, Line, Sketch
from rpartpy._plot.palette import ink_on
from rpartpy._plot.sketch import PADDING, SMALL, centred, column, row, words
from rpartpy._plot.subject import Subject
from rpartpy._text.chaid_text import standard_deviation
from rpartpy._tree.model import Model

MOST_CLASS_ROWS = 6


class NodeTable(NamedTuple):
    rows: list[Sequence[str]]
    predicted: int  # which of them holds the prediction
    ruled: tuple[int, ...]  # those with a line above


def node_table(
    subject: Subject, node: int, digits: int = 3, most_classes: int = MOST_CLASS_ROWS
) -> NodeTable:
    model, rates = subject.model, subject.rates
    share = f"{100 * model.weight[node] / model.weight[0]:.2f}"
    if model.classes is not None:
        return _of_classes(model, node, share, most_classes)

    # With the decimals that suit every node's.
    values = np.array([model.value[node], model.value.min(), model.value.max()])
    rows: list[Sequence[str]] = [(model.predicts.capitalize(), number_texts(values, digits)[0])]
    if model.predicts == "mean":
        deviation = np.array([standard_deviation(model, node)])
        rows.append(("Std. dev.", number_texts(deviation, digits)[0]))
    if rates is not None:
        rows.append(("Events", format_weight(rates.events[node])))
        name = "Expected" if rates.is_expected else "Exposure"
        rows.append((name, format_weight(rates.exposure[node])))
    rows.append(("n", f"{model.n[node]:,}"))
    if model.is_weighted:
        rows.append(("Weight", format_weight(model.weight[node])))
    return NodeTable([*rows, ("% of weight" if model.is_weighted else "%", share)], 0, (0,))


def _of_classes(model: Model, node: int, share: str, most: int) -> NodeTable:
    weights, predicted = model.class_weights[node], int(model.value[node])
    shown, total = list(range(len(weights))), weights.sum()
    if len(shown) > most:
        largest = np.argsort(-weights, kind="stable")[: most - 2]
        shown = sorted({predicted, *largest[weights[largest] > 0].tolist()})
    entries = [(model.class_names[code], weights[code]) for code in shown]
    if rest := np.delete(weights, shown).sum():
        entries.append(("(others)", rest))
    rows: list[Sequence[str]] = [
        ("Class", "%", "weight" if model.is_weighted else "n"),
        *((name, f"{100 * n / (total or 1):.2f}", format_weight(n)) for name, n in entries),
        ("Total", share, format_weight(total)),
        *([("n", "", f"{model.n[node]:,}")] if model.is_weighted else []),
    ]
    return NodeTable(rows, 1 + shown.index(predicted), (0, 1, len(entries) + 1))


def sketch_table(title: str, table: NodeTable, fill: str) -> Sketch:
    fonts = [SMALL._replace(colour=INK)] * len(table.rows)
    fonts[table.predicted] = SMALL._replace(colour=ink_on(fill))
    columns = [
        column([words(cell, font, side) for cell, font in zip(cells, fonts, strict=True)], 1, side)
        for cells, side in zip(zip(*table.rows, strict=True), [START, END, END], strict=False)
    ]
    heading = words(title, SMALL._replace(colour=INK, weight="bold"))
    content = column([heading, row(columns, gap=7)], gap=1)
    width, step = content.width + 2 * PADDING, heading.height + 1
    height = content.height + 3
    tops = 1 + step * np.arange(1, len(table.rows) + 1)
    behind: list[Box | Line] = [
        Box(0, 0, width, height, WHITE),
        Box(0, tops[table.predicted], width, step, fill),
        Box(0, 0, width, height, CLEAR, GREY),
        *(Line(0, tops[position], width, 0) for position in table.ruled),
    ]
    return centred(content, width, height, behind)
