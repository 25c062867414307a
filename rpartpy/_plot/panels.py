"""A small chart for each leaf, all on one scale. No mark is a single row's."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from matplotlib.ticker import MaxNLocator

from rpartpy._document.marks import (
    CLEAR,
    END,
    GREY,
    INK,
    WHITE,
    Box,
    Curve,
    Line,
    Mark,
    Sketch,
)
from rpartpy._evaluate.observed import Observed, rows_under
from rpartpy._evaluate.survival import curves, round_times
from rpartpy._plot.node_text import target_name, target_rates
from rpartpy._plot.palette import BLUE, class_hues
from rpartpy._plot.shading import Shading
from rpartpy._plot.sketch import SMALL, TINY, column, words
from rpartpy._plot.subject import Style, Subject
from rpartpy._types import Floats, Ints

HEIGHT, WIDTH, BAR_STEP = 64.0, 46.0, 8.0
GRID = "#dddddd"
BOX_SHARES = (0.05, 0.25, 0.5, 0.75, 0.95)
CURVE_STEPS = 100


class Panels(ABC):
    width = WIDTH
    is_share, needs_key = True, False
    meaning: str

    def __init__(self, subject: Subject, style: Style, ends: Ints, shading: Shading) -> None:
        self._subject, self._model, self._style = subject, subject.model, style
        self._ends, self._shading, self._n = ends, shading, subject.model.n

    @abstractmethod
    def _marks(self, node: int) -> list[Mark]: ...

    def _span(self) -> tuple[float, float]:
        return 0, 1

    def _foot(self) -> Sketch:
        return Sketch()

    @cached_property
    def _ticks(self) -> Floats:
        return np.asarray(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]).tick_values(*self._span()))

    def _y(self, value: float) -> float:
        return HEIGHT * (self._ticks[-1] - value) / np.ptp(self._ticks)

    def panel(self, node: int, has_axis: bool) -> Sketch:
        """With room for the axis on both sides, so that the branch meets the chart's middle."""
        model, marks = self._model, self._marks(node)
        chart = Sketch(self.width, HEIGHT, [Box(0, 0, self.width, HEIGHT, WHITE)])
        rules = [Box(0, self._y(tick) - 0.3, self.width, 0.6, GRID) for tick in self._ticks[1:-1]]
        chart.marks += [*rules, *marks, Box(0, 0, self.width, HEIGHT, CLEAR, GREY)]
        if has_axis:
            labels = [words(self._tick_text(tick), TINY, END) for tick in self._ticks]
            margin = max(label.width for label in labels) + 2
            bare, chart = chart, Sketch(self.width + 2 * margin, HEIGHT)
            chart.place(bare, margin, 0)
            for tick, label in zip(self._ticks, labels, strict=True):
                top = np.clip(self._y(tick) - label.height / 2, -2, HEIGHT - label.height + 2)
                chart.place(label, margin - 2 - label.width, top)
        title = words(f"Node {model.number[node]}", SMALL._replace(weight="bold"))
        heading = column([title, words(f"n = {self._n[node]:,}", SMALL)])
        return column([heading, chart, self._foot()], gap=2)

    def _tick_text(self, tick: float) -> str:
        return f"{100 * tick:.6g}%" if self.is_share else _number(tick)


def panels_of(subject: Subject, style: Style, ends: Ints, shading: Shading) -> Panels:
    model = subject.model
    if model.schema.response_form == "Surv" and model.predicts == "rate":
        return SurvivalCurves(subject, style, ends, shading)
    if model.predicts == "mean":
        return BoxPlots(subject, style, ends, shading)
    if model.classes is not None and not style.target:
        return ClassBars(subject, style, ends, shading)
    return Bar(subject, style, ends, shading)


class ClassBars(Panels):
    """Two classes are stacked."""

    needs_key = True

    def __init__(self, subject: Subject, style: Style, ends: Ints, shading: Shading) -> None:
        super().__init__(subject, style, ends, shading)
        self._hues = class_hues(self._model, style.palette)
        self._codes = np.flatnonzero(self._model.class_weights[0]).tolist()
        self.width = max(WIDTH, min(BAR_STEP * len(self._codes), 4 * WIDTH) + 4)
        order = ", in the key's order" * (len(self._codes) > 2)
        self.meaning = f"Bars: the probability of each class{order}."

    def _span(self) -> tuple[float, float]:
        return 0, 1 if len(self._codes) <= 2 else self._model.probabilities[self._ends].max()

    def _marks(self, node: int) -> list[Mark]:
        chances, marks, top = self._model.probabilities[node], list[Mark](), 0.0
        step = (self.width - 4) / len(self._codes)
        for k, code in enumerate(self._codes):
            height, hue = HEIGHT - self._y(chances[code]), self._hues[code]
            if len(self._codes) <= 2:
                marks.append(Box(self.width / 4, top, self.width / 2, height, hue, GREY))
                top += height
            elif height:
                marks.append(
                    Box(2 + (k + 0.1) * step, HEIGHT - height, 0.8 * step, height, hue, GREY)
                )
        return marks


class Bar(Panels):
    """The target's probability, or the node's own value."""

    def __init__(self, subject: Subject, style: Style, ends: Ints, shading: Shading) -> None:
        super().__init__(subject, style, ends, shading)
        model, self.is_share = self._model, bool(style.target)
        self._values = target_rates(model, style.target) if style.target else model.value
        name = f"probability of {target_name(model, style.target)}" if style.target else ""
        self.meaning = f"Bars: the {name or model.value_name}."

    def _span(self) -> tuple[float, float]:
        own = self._values[self._ends]
        return min(0, own.min()), max(0, own.max()) or float(own.min() >= 0)

    def _marks(self, node: int) -> list[Mark]:
        top, bottom = sorted([self._y(self._values[node]), self._y(0)])
        fill = self._shading.fill(node)
        return [Box(self.width / 4, top, self.width / 2, bottom - top, fill, GREY)]


def _compute_box_quantiles(rows: Observed) -> Floats:
    """Under frequencies, these are the interpolated quantiles of the repeated rows."""
    if rows.weight_kind != "frequency" and (rows.weights != 1).any():
        return np.quantile(rows.y, BOX_SHARES, weights=rows.weights, method="inverted_cdf")
    order = rows.y.argsort()
    last_ranks = rows.weights[order].cumsum() - 1
    ranks = np.array(BOX_SHARES) * last_ranks[-1]
    below = rows.y[order[last_ranks.searchsorted(np.floor(ranks))]]
    above = rows.y[order[last_ranks.searchsorted(np.ceil(ranks))]]
    return below + (ranks % 1) * (above - below)


class BoxPlots(Panels):
    is_share, needs_key = False, True

    def __init__(self, subject: Subject, style: Style, ends: Ints, shading: Shading) -> None:
        super().__init__(subject, style, ends, shading)
        model, (homes, rows) = self._model, subject.rows()
        self._quantiles = {
            node: _compute_box_quantiles(rows.take_rows(own))
            for node, own in zip(ends, rows_under(model.tree, homes, rows, ends), strict=True)
        }
        self.meaning = (
            f"Boxes: the {'weighted ' * model.is_weighted}median and quartiles of "
            f"{model.value_name.removeprefix('mean ')}. Whiskers: its 5th and 95th percentiles."
        )

    def _span(self) -> tuple[float, float]:
        values = np.array(list(self._quantiles.values()))
        return (
            (values.min(), values.max()) if np.ptp(values) else (values.min() - 1, values.max() + 1)
        )

    def _marks(self, node: int) -> list[Mark]:
        low, lower, median, upper, high = map(self._y, self._quantiles[node])
        middle, half = self.width / 2, self.width / 4
        return [
            Box(middle - half, upper, 2 * half, lower - upper, self._shading.fill(node), GREY),
            Line(middle, high, 0, upper - high),
            Line(middle, lower, 0, low - lower),
            *(Line(middle - half / 2, end, half, 0) for end in (low, high)),
            Curve(middle - half, median, [(0, 0), (2 * half, 0)], INK),
        ]


class SurvivalCurves(Panels):
    width = 1.4 * WIDTH

    def __init__(self, subject: Subject, style: Style, ends: Ints, shading: Shading) -> None:
        super().__init__(subject, style, ends, shading)
        model, (homes, rows) = self._model, subject.rows()
        self._times = np.linspace(0, round_times(rows)[-1], CURVE_STEPS + 1)
        ending = np.bincount(homes, minlength=len(model.tree))  # they may be a test set's
        self._n = model.tree.accumulate(ending.astype(float)).astype(np.int64)
        own = curves(model.tree, homes, rows, ends)
        self._survival = {node: each.at(self._times) for node, each in zip(ends, own, strict=True)}
        time = model.names.term(model.schema.response[0])
        self.meaning = f"Curves: Kaplan-Meier survival against {time}."

    def _marks(self, node: int) -> list[Mark]:
        survival = self._survival[node]
        y = [self._y(share) for share in survival[~np.isnan(survival)]]
        x = np.linspace(0, self.width, CURVE_STEPS + 1)[: len(y)]
        corners = zip(x.repeat(2)[1:].tolist(), np.repeat(y, 2)[:-1].tolist(), strict=True)
        return [Curve(0, 0, list(corners), BLUE)] if y else []

    def _foot(self) -> Sketch:
        first, last = words("0", TINY), words(_number(self._times[-1]), TINY)
        foot = Sketch(self.width, first.height)
        foot.place(first, 0, 0)
        foot.place(last, self.width - last.width, 0)
        return foot


def _number(value: float) -> str:
    return f"{value + 0.0:,.10g}"
