"""The colour of each node, and its part of the key."""

from abc import ABC, abstractmethod

import numpy as np

from rpartpy._document.cells import number_texts
from rpartpy._document.marks import CLEAR, GREY, START, Box, Sketch
from rpartpy._plot.node_text import decimals_for, target_name, target_rates
from rpartpy._plot.palette import certainty, class_hues, has_ordered_classes, ramp_of, tint
from rpartpy._plot.sketch import SMALL, flow, row, words
from rpartpy._plot.subject import Style
from rpartpy._tree.model import Model
from rpartpy._types import Ints

SWATCH = 8.0
_TARGET_RAMP = ("#f7fbfe", "#4ba3d9")  # deeper than a tint, so that the best segment stands out


class Shading(ABC):
    @abstractmethod
    def fill(self, node: int) -> str: ...

    @abstractmethod
    def key(self, width: float) -> Sketch: ...


def shading_of(model: Model, style: Style, nodes: Ints) -> Shading:
    """`nodes` are those that share the scale."""
    by_class = model.classes is not None and not style.target
    return (ByClass if by_class else ByValue)(model, style, nodes)


class ByValue(Shading):
    def __init__(self, model: Model, style: Style, nodes: Ints) -> None:
        self._values = target_rates(model, style.target) if style.target else model.value
        self._span = np.array([self._values[nodes].min(), self._values[nodes].max()])
        if style.target:
            self._ramp = ramp_of(_TARGET_RAMP if style.palette is None else style.palette)
            self._name = target_name(model, style.target)
            decimals = max(1, decimals_for(self._span[1], 3) - 2)
            self._ends = [f"{end:.{decimals}%}" for end in self._span]
        else:
            self._ramp, self._name = ramp_of(style.palette), model.value_name
            self._ends = number_texts(self._span, digits=3)

    def fill(self, node: int) -> str:
        low, high = self._span
        return self._ramp((self._values[node] - low) / (high - low) if high > low else 0.5)

    def key(self, width: float) -> Sketch:
        low, high = self._ends
        if low == high:
            return Sketch()
        scale = [words(low, SMALL), swatches(list(map(self._ramp, np.linspace(0, 1, 7))))]
        name = words(f"{self._name}:", SMALL, START, wrap=50)
        return flow([name, row([*scale, words(high, SMALL)], gap=4)], width, gap=4, line_gap=2)


class ByClass(Shading):
    """Ordered classes have flat colours, since depth would blur their order. So have bars."""

    def __init__(self, model: Model, style: Style, nodes: Ints) -> None:
        self._model, self._certainty = model, certainty(model)
        self.hues = class_hues(model, style.palette)
        self._is_flat = style.panels or has_ordered_classes(model)
        self._codes = np.unique(model.value[nodes]).astype(int).tolist()
        if self._is_flat:
            self._codes = np.flatnonzero(model.class_weights[0]).tolist()

    def fill(self, node: int) -> str:
        hue = self.hues[int(self._model.value[node])]
        return hue if self._is_flat else tint(hue, self._certainty[node])

    def key(self, width: float) -> Sketch:
        model, entries = self._model, []
        for code in self._codes:
            hue = self.hues[code]
            fills = [hue] if self._is_flat else [tint(hue, depth) for depth in (0, 0.5, 1)]
            label = words(model.class_names[code], SMALL, START, wrap=40)
            entries.append(row([swatches(fills), label], gap=3))
        depth = [] if self._is_flat else [words("(deeper: more certain)", SMALL)]
        name = words(f"{model.response_name}:", SMALL, START, wrap=50)
        return flow([name, *entries, *depth], width, gap=8, line_gap=2)


def swatches(fills: list[str]) -> Sketch:
    strip = Sketch(len(fills) * SWATCH, SWATCH)
    strip.marks += [Box(k * SWATCH, 0, SWATCH, SWATCH, fill) for k, fill in enumerate(fills)]
    strip.marks.append(Box(0, 0, strip.width, SWATCH, CLEAR, GREY))
    return strip
