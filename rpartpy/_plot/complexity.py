"""R's plotcp, rsq.rpart and meanvar."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rpartpy._cart.cptable import CP, NSPLIT, REL_ERROR, XERROR, XSTD, best_row, between, one_se_row
from rpartpy._document.cells import counted
from rpartpy._plot.canvas import add_legend, axes_for, curves_on, ink_of, next_curve, size_in_points
from rpartpy._plot.palette import HUES, RED
from rpartpy._text.cp_values import format_cp_column
from rpartpy._text.numbers import format_alone, signif
from rpartpy._tree.model import Model
from rpartpy._types import Floats

MOST_MARKED_ROWS = 40  # of a longer table, the points become a line and their bars a band
R_MARGIN = 0.04  # R extends each axis by this share of its range
DIGIT_WIDTH = 0.64  # in ems


def draw_cp(
    table: Floats, ax: Axes | None, minline: bool, upper: str, marks_choice: bool = True
) -> Axes:
    ax = axes_for(ax)
    rows, xerror, xstd = np.arange(1.0, len(table) + 1), table[:, XERROR], table[:, XSTD]
    best, look = best_row(table), _r_line(ax, len(table))
    ax.plot(rows, xerror, **look)
    _error_bars(ax, rows, xerror, xstd, look)
    if minline:
        ax.axhline(xerror[best] + xstd[best], color=look["color"], linewidth=0.8, linestyle=":")
    if marks_choice:
        _mark_choice(table, ax)
    reach = np.nan_to_num(xstd) + 0.1
    low, high = np.nanmin(xerror - reach), np.nanmax(xerror + reach)
    margin = R_MARGIN * (high - low)
    ax.margins(x=R_MARGIN)
    ax.set(xlabel="cp", ylabel="X-val Relative Error", ylim=(low - margin, high + margin))
    cps = ["Inf", *(format_alone(signif(cp, 2), 2) for cp in between(table[:, CP]))]
    shown = slice(None, None, max(_label_step(ax, cps), len(rows) // 25))
    ax.set_xticks(rows[shown], cps[shown])
    if upper != "none":
        counts = table[shown, NSPLIT] + (upper == "size")
        top = ax.secondary_xaxis("top")
        top.set_xticks(rows[shown], [f"{count:.0f}" for count in counts])
        top.set_xlabel("size of tree" if upper == "size" else "number of splits")
    return ax


def _mark_choice(table: Floats, ax: Axes) -> None:
    xerror, best, entries = table[:, XERROR], best_row(table), []
    for name, row, colour, marker, size in (
        ("Least error", best, HUES[2], "s", 90),
        ("1-SE choice", one_se_row(table), RED, "o", 40),
    ):
        mark = ax.scatter(row + 1, xerror[row], size, colour, marker=marker, zorder=3)
        leaves = counted(int(table[row, NSPLIT]) + 1, "leaf", "leaves")
        entries.append((mark, f"{name}: {leaves}, CP = {format_cp_column(table, 3)[row]}"))
    is_falling = np.nanmax(xerror[len(table) // 3 :]) < np.nanmean([xerror[0], xerror[best]])
    add_legend(ax, entries, loc="upper right" if is_falling else "lower left", fontsize="small")


def _r_line(ax: Axes, rows: int) -> dict[str, Any]:
    """R's open circles, in the ink of the Axes unless they hold a curve already."""
    look = next_curve(ax) | ({} if curves_on(ax) else {"color": ink_of(ax)})
    return look | {
        "linewidth": 0.8,
        "marker": "o" * (rows <= MOST_MARKED_ROWS),
        "fillstyle": "none",
    }


def _error_bars(ax: Axes, x: Floats, y: Floats, error: Floats, look: dict[str, Any]) -> None:
    if len(x) <= MOST_MARKED_ROWS:
        ax.vlines(x, y - error, y + error, color=look["color"], linewidth=0.8)
    else:
        ax.fill_between(x, y - error, y + error, color=look["color"], alpha=0.2, linewidth=0)


def _label_step(ax: Axes, labels: list[str]) -> int:
    """How many rows apart the labels must be, so as not to touch."""
    em = float(ax.xaxis.get_major_ticks(1)[0].label1.get_fontsize())
    needed = (max(map(len, labels)) + 2) * DIGIT_WIDTH * em * len(labels)
    return math.ceil(needed / size_in_points(ax)[0])


def draw_rsq(table: Floats, ax: Axes | None) -> Axes:
    """R's two panels in one: the second's xstd bars stand on the cross-validated line."""
    ax = axes_for(ax)
    splits, look = table[:, NSPLIT], _r_line(ax, len(table))
    ax.plot(splits, 1 - table[:, REL_ERROR], label="Apparent", **look)
    lowest = 0.0
    if table.shape[1] > XERROR:
        held_out, xstd = 1 - table[:, XERROR], table[:, XSTD]
        look |= next_curve(ax)
        ax.plot(splits, held_out, "--", label="X Relative", **look)
        _error_bars(ax, splits, held_out, xstd, look)
        lowest = min(lowest, np.nanmin(held_out - np.nan_to_num(xstd)))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set(xlabel="Number of Splits", ylabel="R-square", ylim=(lowest - R_MARGIN, 1 + R_MARGIN))
    ax.legend(loc="lower right", frameon=False)
    return ax


def draw_meanvar(model: Model, ax: Axes | None) -> Axes:
    ax = axes_for(ax)
    leaves = np.flatnonzero(model.tree.is_leaf)
    points = np.column_stack([model.value, model.loss / model.n])[leaves]
    for number, (mean, deviance) in zip(model.number[leaves], points, strict=True):
        ax.text(mean, deviance, str(number), ha="center", va="center")
    ax.update_datalim(points)
    ax.margins(0.07)
    ax.set(xlabel="ave(y)", ylabel="ave(deviance)")
    return ax
