"""ROC, calibration and gains curves, several of which may share one Axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rpartpy._document.marks import GREY
from rpartpy._plot.canvas import add_legend, axes_for, curves_on, name_axes, named_lines, next_curve
from rpartpy._types import Floats

SQUARE_INCHES = (4.8, 4.8)
_DIAGONAL = "rpartpy-diagonal"


def draw_curve(
    points: Floats, titles: tuple[str, str], ax: Axes | None, label: str | None, unit: float = 1
) -> Axes:
    ax = axes_for(ax, SQUARE_INCHES)
    ax.plot(*(unit * points), **_look(ax, label), marker="o" * (points.shape[1] < 40), ms=3.5)
    return _finished(ax, titles, "lower right")


def draw_calibration(points: Floats, figure: str, ax: Axes | None, label: str | None) -> Axes:
    ax = axes_for(ax, SQUARE_INCHES)
    look, (predicted, observed, share) = _look(ax, label), points
    ax.plot(predicted, observed, **look, marker="o", ms=2, linestyle="none")
    ax.scatter(predicted, observed, 12 + 500 * share, look["color"], alpha=0.45, linewidths=0)
    return _finished(ax, (f"Predicted {figure}", f"Observed {figure}"), "upper left")


def _look(ax: Axes, label: str | None) -> dict[str, Any]:
    return next_curve(ax) | {"label": label and str(label)}


def _finished(ax: Axes, titles: tuple[str, str], corner: Any) -> Axes:
    values = np.concatenate([np.ravel(line.get_xydata()) for line in curves_on(ax)])
    for line in [line for line in ax.lines if line.get_gid() == _DIAGONAL]:
        line.remove()
    span = [values.min(), values.max()]
    ax.plot(span, span, ":", color=GREY, linewidth=1, gid=_DIAGONAL, zorder=1)
    name_axes(ax, *titles)
    if named := named_lines(ax):
        add_legend(ax, named, loc=corner)
    return ax
