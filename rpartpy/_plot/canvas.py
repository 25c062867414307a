"""What all figures share: where they are drawn, and how users' text stays text."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any, NamedTuple

from matplotlib import rcParams, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

from rpartpy._document.bidi import isolate_right_to_left
from rpartpy._plot.palette import LINE_HUES

POINTS_PER_INCH = 72
CHART_INCHES = (6.0, 4.2)
# Keeps dollar signs, percent signs and underscores from being read as mathematics or TeX.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
_CURVE = "rpartpy-curve"
_DRAWING = threading.Lock()  # matplotlib draws one figure at a time
# A document is white whatever the user's style, and journals refuse the default PDF fonts.
_ON_PAPER: dict[Any, Any] = {
    key: rcParamsDefault[key] for key in rcParamsDefault if key.endswith("color")
} | {"pdf.fonttype": 42}
_SAVING: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None}},
    "png": {"dpi": 160, "pil_kwargs": {"compress_level": 3}},
}


def axes_for(ax: Axes | None, inches: tuple[float, float] = CHART_INCHES) -> Axes:
    """The user's Axes, or those of a new pyplot figure."""
    if ax is None:
        from matplotlib import pyplot

        return pyplot.figure(figsize=inches, layout="constrained").add_subplot()
    if not isinstance(ax, Axes):
        raise TypeError(
            f"ax must be one matplotlib Axes, not {type(ax).__name__}. "
            "Make one with matplotlib.pyplot.subplots(), or leave ax out."
        )
    return ax


def curves_on(ax: Axes) -> list[Line2D]:
    return [line for line in ax.lines if line.get_gid() == _CURVE]


def next_curve(*twins: Axes) -> dict[str, Any]:
    """The look of a curve that is told from those which are there already."""
    drawn = sum(len(curves_on(ax)) for ax in set(twins))
    return {"color": LINE_HUES[drawn % len(LINE_HUES)], "gid": _CURVE}


def ink_of(ax: Axes) -> Any:
    """Black, or what shows on these Axes if they are dark."""
    red, green, blue, opacity = to_rgba(ax.get_facecolor())
    if not opacity:
        return ax.xaxis.label.get_color()
    return "black" if red + green + blue > 1.2 else "white"


def name_axes(ax: Axes, x: str | None = None, y: str | None = None) -> None:
    for axis, name in ((ax.xaxis, x), (ax.yaxis, y)):
        if name is not None:
            axis.set_label_text(isolate_right_to_left(name), **LITERAL)


def add_legend(
    ax: Axes, entries: Sequence[tuple[Any, str]], title: str = "", **look: Any
) -> Legend:
    # Matplotlib before 3.10 leaves out a label that begins with an underscore.
    handles = [handle for handle, _ in entries]
    legend = ax.legend(handles, ["entry"] * len(entries), title=title, frameon=False, **look)
    legend.get_title().set(text=isolate_right_to_left(title), **LITERAL)
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=isolate_right_to_left(label), **LITERAL)
    return legend


def named_lines(*twins: Axes) -> list[tuple[Line2D, str]]:
    entries = [(line, str(line.get_label())) for ax in dict.fromkeys(twins) for line in ax.lines]
    return [(line, label) for line, label in entries if not label.startswith("_child")]


class Page(NamedTuple):
    """A figure that is still to be drawn. pyplot never hears of it."""

    draw: Callable[[Axes], object]
    inches: tuple[float, float]
    bare: bool = False  # its Axes fill it, with no room for labels

    def figure(self) -> Figure:
        # With a layout engine of its own, savefig would draw it twice.
        figure = Figure(figsize=self.inches, layout="none")  # type: ignore[arg-type]
        self.draw(figure.add_axes((0, 0, 1, 1)) if self.bare else figure.add_subplot())
        if not self.bare:
            ConstrainedLayoutEngine().execute(figure)
        return figure


def rendered(page: Page, file_format: str) -> bytes:
    if file_format == "pdf":
        return as_pdf([page])
    with _on_paper():
        page.figure().savefig(file := BytesIO(), format=file_format, **_SAVING[file_format])
    return _renumbered(file.getvalue()) if file_format == "svg" else file.getvalue()


def as_pdf(pages: Sequence[Page]) -> bytes:
    """Embedding a font takes longer than drawing a page, and the pages of one file share theirs."""
    undated = {"CreationDate": None}
    with _on_paper(), PdfPages(file := BytesIO(), metadata=undated) as pdf:
        for page in pages:
            pdf.savefig(page.figure())
    return file.getvalue()


@contextmanager
def _on_paper() -> Iterator[None]:
    """rc_context would undo whatever else other threads set meanwhile."""
    with _DRAWING:
        before = {key: rcParams[key] for key in _ON_PAPER if rcParams[key] != _ON_PAPER[key]}
        rcParams.update({key: _ON_PAPER[key] for key in before})
        try:
            yield
        finally:
            rcParams.update(before)


def _renumbered(svg: bytes) -> bytes:
    """With counted ids in place of random ones, so that a file comes out the same each time."""
    ids: dict[bytes, bytes] = {}
    pattern = rb'(?:(?<=id=")|(?<=url\(#)|(?<=href="#))\w*[0-9a-f]{10}\b'
    return re.sub(pattern, lambda found: ids.setdefault(found[0], b"id%d" % len(ids)), svg)


def size_in_points(ax: Axes) -> tuple[float, float]:
    per_pixel = POINTS_PER_INCH / ax.figure.dpi
    return ax.bbox.width * per_pixel, ax.bbox.height * per_pixel
