"""A sketch on matplotlib Axes."""

from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.patches import Circle, FancyBboxPatch
from matplotlib.text import Text

from rpartpy._document.marks import (
    CENTRE,
    CURVE_WIDTH,
    DOT_RADIUS,
    END,
    LINE_WIDTH,
    START,
    Box,
    Curve,
    Dot,
    Font,
    Line,
    Sketch,
    Words,
)
from rpartpy._messages import warn
from rpartpy._plot.canvas import LITERAL, POINTS_PER_INCH, axes_for, size_in_points
from rpartpy._plot.cards import Cards
from rpartpy._plot.sketch import properties, wrapped
from rpartpy._plot.subject import Style, Subject, View
from rpartpy._plot.tree import GREATEST_SCALE, scale_in, sketch_to_fill, sketch_tree

ILLEGIBLE = 4.0  # points
EDGE = 3.0  # points above and below a tree, so that a title does not touch the figure's edge
_SIDES = {START: "left", CENTRE: "center", END: "right"}


class _TextScaler(Artist):
    """Keeps text in proportion to its boxes when the Axes are resized or zoomed."""

    zorder = -1  # so that it acts before any text is drawn

    def __init__(self, ax: Axes, texts: list[Text]) -> None:
        super().__init__()
        self._ax = ax
        self._sizes = [(text, float(text.get_fontsize())) for text in texts]
        self._scale = 1.0
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        self.rescale()

    def rescale(self) -> None:
        scale = round(min(np.divide(size_in_points(self._ax), np.abs(self._ax.viewLim.size))), 3)
        if scale != self._scale:
            self._scale = scale
            for text, size in self._sizes:
                text.set_fontsize(max(1, size * scale))


def inches_of(sketch: Sketch) -> tuple[float, float]:
    return sketch.width / POINTS_PER_INCH, sketch.height / POINTS_PER_INCH


def draw_tree(
    subject: Subject,
    style: Style,
    view: View,
    ax: Axes | None,
    font_size: float | None = None,
    title: str | None = None,
) -> Axes:
    """On a new figure of the size that it needs, or filling the given Axes."""
    wanted, size = font_size and font_size / Font().size, 4 / 3 * (font_size or Font().size)
    if ax is None:
        sketch = sketch_tree(Cards(subject, style, view), view)
        width, height = (side * (wanted or 1) for side in (sketch.width, sketch.height))
    else:
        width, height = size_in_points(ax := axes_for(ax))
        sketch = sketch_to_fill(subject, style, view, (width, height), wanted or GREATEST_SCALE)
        _check_legible(sketch, scale_in(sketch, (width, height)), wanted)
    length = int(width / (0.6 * size))
    lines = (
        []
        if title is None
        else [own for part in title.split("\n") for own in wrapped(part, length)]
    )
    if ax is None:
        height += 2 * EDGE + (8 + 1.3 * size * len(lines) if lines else 0)
        ax = axes_for(None, (width / POINTS_PER_INCH, height / POINTS_PER_INCH))
        # This makes room for a title that the user adds later.
        ax.figure.set_layout_engine("constrained", w_pad=0, h_pad=EDGE / POINTS_PER_INCH)  # type: ignore[union-attr]
        ax.set_position((0, 0, 1, 1))
        ax.set(in_layout=True, anchor="S")
    if lines:
        ax.set_title("\n".join(lines), size=size, **LITERAL)
    return draw_sketch(sketch, ax)


def _check_legible(sketch: Sketch, scale: float, wanted: float | None) -> None:
    if scale < 0.99 * (wanted or ILLEGIBLE / Font().size):
        wide, high = (side * (wanted or 1) for side in inches_of(sketch))
        warn(
            f"In these Axes the tree's text is only {Font().size * scale:.1f} points high. Leave "
            f"ax out, make it about {wide:.0f} by {high:.0f} inches, or set max_depth."
        )


def draw_sketch(sketch: Sketch, ax: Axes) -> Axes:
    ax.set(xlim=(0, sketch.width), ylim=(sketch.height, 0), aspect="equal")
    ax.set_axis_off()
    marks = list(sketch.shapes())
    boxes = [_patch(mark) for mark in marks if isinstance(mark, Box)]
    dots = [Circle(mark, DOT_RADIUS) for mark in marks if isinstance(mark, Dot)]
    lines = [mark for mark in marks if isinstance(mark, Line)]
    curves = [mark for mark in marks if isinstance(mark, Curve)]
    for collection in (
        PatchCollection(boxes, match_original=True, zorder=1),
        LineCollection(
            [[(x, y), (x + width, y + height)] for x, y, width, height, _ in lines],
            colors=[line.colour for line in lines],
            linewidths=LINE_WIDTH,
            capstyle="projecting",
            zorder=2,
        ),
        PatchCollection(dots, facecolors=rcParams["text.color"], linewidths=0, zorder=2.5),
        LineCollection(
            [np.add(curve.points, (curve.x, curve.y)) for curve in curves],
            colors=[curve.colour for curve in curves],
            linewidths=CURVE_WIDTH,
            zorder=2,
        ),
    ):
        ax.add_collection(collection, autolim=False)
    scaler = _TextScaler(ax, [_text(mark, ax) for mark in marks if isinstance(mark, Words)])
    ax.add_artist(scaler)
    scaler.rescale()
    return ax


def _patch(box: Box) -> FancyBboxPatch:
    return FancyBboxPatch(
        (box.x, box.y),
        box.width,
        box.height,
        f"round,pad=0,rounding_size={box.radius}",
        facecolor=box.fill,
        edgecolor=box.edge,
        linewidth=LINE_WIDTH,
    )


def _text(words: Words, ax: Axes) -> Text:
    return ax.text(
        words.x,
        words.y,
        words.text,
        fontproperties=properties(words.font),
        color=words.font.colour,
        horizontalalignment=_SIDES[words.align],
        clip_on=True,
        in_layout=False,
        **LITERAL,
    )
