"""A drawing as plain shapes, which matplotlib, a web page and a slide can each show.

Lengths are in points, from the top left corner, with y running down. Colours are "#rrggbb".
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

INK, GREY, WHITE, CLEAR = "#1a1a1a", "#666666", "#ffffff", "none"
CENTRE, START, END = 0.5, 0.0, 1.0
LINE_HEIGHT = 1.28  # in ems
BASELINE = 0.98  # below the top of the line, in ems
LINE_WIDTH, CURVE_WIDTH, DOT_RADIUS = 0.7, 1.3, 2.1


class Font(NamedTuple):
    size: float = 9
    weight: Literal["normal", "bold"] = "normal"
    style: Literal["normal", "italic"] = "normal"
    colour: str | None = None  # by default, that of the text around the drawing


class Words(NamedTuple):
    x: float
    y: float  # of the baseline
    text: str
    font: Font
    align: float  # how much of the text lies to the left of x
    width: float


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str
    edge: str = CLEAR
    radius: float = 0


class Line(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str = GREY


class Curve(NamedTuple):
    x: float
    y: float
    points: list[tuple[float, float]]  # from x and y
    colour: str


class Dot(NamedTuple):
    x: float
    y: float


class Group(NamedTuple):
    """A node's own marks, or its fork: those that lead on to its children."""

    x: float
    y: float
    sketch: "Sketch"
    node: int
    parent: int  # negative at the top
    is_fork: bool = False


Shape = Words | Box | Line | Curve | Dot
Mark = Shape | Group


@dataclass
class Sketch:
    width: float = 0
    height: float = 0
    marks: list[Mark] = field(default_factory=list)

    def place(self, other: "Sketch", x: float, y: float) -> None:
        self.marks += [mark._replace(x=mark.x + x, y=mark.y + y) for mark in other.marks]

    def shapes(self) -> Iterator[Shape]:
        for mark in self.marks:
            if isinstance(mark, Group):
                yield from ungrouped(mark)
            else:
                yield mark


def ungrouped(group: Group) -> Iterator[Shape]:
    loose = Sketch()
    loose.place(group.sketch, group.x, group.y)
    return loose.shapes()
