"""Kaplan-Meier curves by leaf, with bands and the numbers at risk."""

import numpy as np
from matplotlib.axes import Axes

from rpartpy._evaluate.survival import Curve
from rpartpy._plot.canvas import (
    CHART_INCHES,
    add_legend,
    axes_for,
    curves_on,
    name_axes,
    named_lines,
    next_curve,
)

MOST_CURVES = 12
_LINE_POINTS, _AXIS_POINTS = 12, 42


def survival_inches(curves: int, at_risk: bool) -> tuple[float, float]:
    width, height = CHART_INCHES
    return width + 1, height + at_risk * (curves + 1) * _LINE_POINTS / 72


def draw_survival(
    curves: dict[str, Curve], time_name: str, level: float | None, at_risk: bool, ax: Axes | None
) -> Axes:
    if not curves:
        raise ValueError("nodes is empty. Name some nodes, or leave it out to draw the leaves.")
    if len(curves) > MOST_CURVES:
        raise ValueError(
            f"The figure would have {len(curves)} curves, and the limit is {MOST_CURVES}. Draw "
            f"prune(leaves={MOST_CURVES}), or name some nodes."
        )
    ax = axes_for(ax, survival_inches(len(curves), at_risk))
    for name, curve in curves.items():
        times, look = np.append(0, curve.times), next_curve(ax)
        ax.step(times, np.append(1, curve.survival), where="post", label=name, **look)
        if level:
            low, high = (np.append(1, edge) for edge in curve.band(level))
            hue = look["color"]
            ax.fill_between(times, low, high, step="post", color=hue, alpha=0.13, linewidth=0)
    last = max(np.max(line.get_xdata()) for line in curves_on(ax))
    ax.set(xlim=(0, 1.02 * last), ylim=(0, 1.02))
    name_axes(ax, time_name, "Survival")
    ax.spines[["top", "right"]].set_visible(False)
    add_legend(ax, named_lines(ax), loc="upper left", bbox_to_anchor=(1, 1))
    if at_risk:
        _count_at_risk(ax, curves)
    return ax


def _count_at_risk(ax: Axes, curves: dict[str, Curve]) -> None:
    ticks = np.array([tick for tick in ax.get_xticks() if 0 <= tick <= ax.get_xlim()[1]])
    ax.set_xticks(ticks)

    def write(text: str, x: float, line: int, **look: object) -> None:
        shift = (-18 if look.get("ha") == "right" else 0, -_AXIS_POINTS - _LINE_POINTS * line)
        place = {"xycoords": ("data", "axes fraction"), "textcoords": "offset points"}
        ax.annotate(text, (x, 0), shift, size="small", **(place | look))  # type: ignore[arg-type]

    drawn = curves_on(ax)
    if not (earlier := len(drawn) - len(curves)):
        write("At risk", 0, 0, ha="right", weight="bold")
    for line, (name, curve) in enumerate(curves.items(), earlier + 1):
        write(name, 0, line, ha="right", color=drawn[line - 1].get_color())
        for tick, count in zip(ticks, curve.at_risk_at(ticks), strict=True):
            write(f"{count:,.0f}", tick, line, ha="center")
