"""A diagram as SVG for a web page. explorer.js reads its data- attributes."""

from collections.abc import Mapping
from html import escape

from rpartpy._document.blocks import Tip
from rpartpy._document.marks import (
    CENTRE,
    CURVE_WIDTH,
    DOT_RADIUS,
    END,
    LINE_WIDTH,
    START,
    Box,
    Curve,
    Group,
    Line,
    Mark,
    Sketch,
    Words,
    ungrouped,
)

_ANCHORS = {START: "start", CENTRE: "middle", END: "end"}
# The text was measured in the first, and is no wider in the others.
_FONTS = "'DejaVu Sans', Verdana, sans-serif"


def svg(sketch: Sketch, tips: Mapping[int, Tip]) -> str:
    width, height = f"{sketch.width:.1f}", f"{sketch.height:.1f}"
    return (
        f'<svg viewBox="0 0 {width} {height}" width="{width}pt" role="group" aria-label="The tree" '
        f'font-family="{_FONTS}" fill="currentColor" stroke-width="{LINE_WIDTH}">\n'
        + "\n".join(_mark(mark, tips) for mark in sketch.marks)
        + "\n</svg>"
    )


def _mark(mark: Mark, tips: Mapping[int, Tip]) -> str:
    x, y = f"{mark.x:.1f}", f"{mark.y:.1f}"
    if isinstance(mark, Group):
        return _group(mark, tips)
    if isinstance(mark, Words):
        size, weight, style, colour = mark.font
        look = f' font-weight="{weight}"' * (weight != "normal")
        look += f' font-style="{style}"' * (style != "normal") + f' fill="{colour}"' * bool(colour)
        return (
            f'<text x="{x}" y="{y}" font-size="{size}" text-anchor="{_ANCHORS[mark.align]}"{look}>'
            f"{escape(mark.text)}</text>"
        )
    if isinstance(mark, Box):
        return (
            f'<rect x="{x}" y="{y}" width="{mark.width:.1f}" height="{mark.height:.1f}" '
            f'rx="{mark.radius}" fill="{mark.fill}" stroke="{mark.edge}"/>'
        )
    if isinstance(mark, Line):
        return (
            f'<line x1="{x}" y1="{y}" x2="{mark.x + mark.width:.1f}" '
            f'y2="{mark.y + mark.height:.1f}" stroke="{mark.colour}" stroke-linecap="square"/>'
        )
    if isinstance(mark, Curve):
        points = " ".join(f"{mark.x + dx:.1f},{mark.y + dy:.1f}" for dx, dy in mark.points)
        return (
            f'<polyline points="{points}" fill="none" stroke="{mark.colour}" '
            f'stroke-width="{CURVE_WIDTH}"/>'
        )
    return f'<circle cx="{x}" cy="{y}" r="{DOT_RADIUS}"/>'


def _group(group: Group, tips: Mapping[int, Tip]) -> str:
    inside = "".join(_mark(mark, tips) for mark in ungrouped(group))
    if group.is_fork:
        return f'<g class="fork" data-node="{group.node}">{inside}</g>'
    area = (
        f'<rect class="area" x="{group.x - 2:.1f}" y="{group.y - 2:.1f}" fill="transparent" rx="4" '
        f'width="{group.sketch.width + 4:.1f}" height="{group.sketch.height + 4:.1f}"/>'
    )
    return (
        f'<g class="node" data-node="{group.node}" data-parent="{group.parent}" '
        f'data-folded="{escape(tips[group.node].folded)}">{area}{inside}</g>'
    )
