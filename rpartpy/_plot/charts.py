"""Variable importance, and cumulative gain and lift."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rpartpy._document.cells import number_texts
from rpartpy._document.marks import GREY
from rpartpy._plot.canvas import (
    CHART_INCHES,
    LITERAL,
    add_legend,
    axes_for,
    curves_on,
    name_axes,
    named_lines,
    next_curve,
)
from rpartpy._plot.palette import BLUE
from rpartpy._plot.sketch import wrapped
from rpartpy._types import Floats

_LIFT = "rpartpy-lift"
_ABOVE: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1)}
MOST_MARKERS = 40
MOST_BARS = 20
_NAME_LENGTH = 36  # of a line, in characters


def importance_inches(names: pd.Index) -> tuple[float, float]:
    lines = max((len(wrapped(name, _NAME_LENGTH)) for name in names), default=1)
    return CHART_INCHES[0], 0.9 + (0.11 + 0.17 * lines) * max(len(names), 2)


def draw_importance(importance: pd.Series, top: int, ax: Axes | None) -> Axes:
    shares = (100 * importance / (importance.sum() or 1)).iloc[:top]
    ax = axes_for(ax, importance_inches(shares.index))
    places = np.arange(len(shares))
    ax.bar_label(ax.barh(places, shares, height=0.7, color=BLUE), fmt="%.1f", padding=3)
    names = ["\n".join(wrapped(name, _NAME_LENGTH)) for name in shares.index]
    ax.set_yticks(places, names, **LITERAL)
    ax.set(ylim=(max(len(shares), 1) - 0.4, -0.6), xlim=(0, 1.12 * max(shares, default=0) or 100))
    shown = f", top {top} of {len(importance):,}" if len(importance) > top else ""
    name_axes(ax, f"Importance (% of total{shown})")
    ax.tick_params(axis="y", length=0)
    ax.spines[["top", "right"]].set_visible(False)
    if importance.empty:
        ax.text(0.5, 0.5, "The tree has no splits.", ha="center", transform=ax.transAxes)
    return ax


def draw_gains(
    gains: pd.DataFrame, subject: str, kind: str, label: str | None, ax: Axes | None
) -> Axes:
    """`subject` names what is gained. With `kind` "both", lift has a second scale at the right."""
    if not gains["cum_gain"].iloc[-1] > 0:
        raise ValueError(
            f"Gains are shares of {subject}, and in these rows that is not above 0. "
            "Choose another target, or other rows."
        )
    ax = axes_for(ax)
    reached, gained = _depths(gains, ax), np.append(0, gains["cum_gain_pct"])
    is_first, suffix = not curves_on(ax), _suffix(ax, label)
    lifts = _lift_axes(ax) if kind == "both" else ax
    if kind != "lift":
        look = next_curve(ax, lifts)
        ax.plot(reached, gained, marker=_marker(gains), ms=4, label=f"Gain{suffix}", **look)
        if is_first:
            ax.plot([0, 100], [0, 100], ":", color=GREY, linewidth=1, label="Gain by chance")
        name_axes(ax, y="Cumulative gain (%)")
        _span(ax, 1.03)
    if kind != "gain":
        # Gain is straight between two leaves, so lift, its ratio to the rows reached, is not.
        grid = np.union1d(np.linspace(0, 100, 401), reached)[1:]
        lift, look = np.interp(grid, reached, gained) / grid, next_curve(ax, lifts)
        lifts.plot(grid, lift, "--", label=f"Lift{suffix}", **look)
        name_axes(lifts, y="Cumulative lift")
        _span(lifts, 1.12)
        if kind == "lift" and is_first:
            ax.axhline(1, linestyle=":", color=GREY, label="Lift by chance")
    title, earlier = "\n".join(wrapped(f"Reaching {subject}", 56)), ax.get_legend()
    if earlier and not is_first and (before := earlier.get_title().get_text()) != title:
        title = f"{before}\n{title}{suffix}"
    add_legend(ax, named_lines(ax, lifts), title, ncols=3, **_ABOVE)
    return ax


def draw_profit(gains: pd.DataFrame, label: str | None, ax: Axes | None) -> Axes:
    ax = axes_for(ax)
    reached, profit = _depths(gains, ax), np.append(0, gains["cum_profit"])
    best, look, suffix = int(profit.argmax()), next_curve(ax), _suffix(ax, label)
    ax.plot(reached, profit, marker=_marker(gains), ms=4, **look)
    ax.axhline(0, color=GREY, linewidth=0.8)
    (amount,) = number_texts(profit[[best]], digits=3)
    text = (
        f"Greatest profit{suffix}: {amount} at {reached[best]:.3g}%"
        if best
        else f"No depth has a profit{suffix}"
    )
    ax.axvline(reached[best], linestyle="--", color=look["color"], label=text)
    name_axes(ax, y="Cumulative profit")
    add_legend(ax, named_lines(ax), **_ABOVE)
    return ax


def _suffix(ax: Axes, label: str | None) -> str:
    """What tells a curve from the others in the legend."""
    earlier = len(curves_on(ax))
    return f" ({label or earlier + 1})" if label or earlier else ""


def _marker(gains: pd.DataFrame) -> str:
    return "o" if len(gains) <= MOST_MARKERS else ""


def _lift_axes(ax: Axes) -> Axes:
    for other in ax.get_shared_x_axes().get_siblings(ax):
        if other.get_gid() == f"{_LIFT}-{ax.figure.axes.index(ax)}":
            return other
    twin = ax.twinx()
    twin.set_gid(f"{_LIFT}-{ax.figure.axes.index(ax)}")
    return twin


def _span(ax: Axes, headroom: float) -> None:
    values = np.concatenate([np.ravel(line.get_ydata()) for line in curves_on(ax)])
    ax.set_ylim(min(0, values.min()), headroom * values.max())


def _depths(gains: pd.DataFrame, ax: Axes) -> Floats:
    """How far each segment reaches along the x axis, which this labels."""
    size, share = ("Weight", "cum_weight_pct") if "weight" in gains else ("Rows", "cum_n_pct")
    name_axes(ax, f"{size}, best leaves first (%)")
    ax.set_xlim(0, 100)
    return np.append(0.0, gains[share])
