"""A diagram as PowerPoint's own shapes: a box for each node, and connectors glued to them."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from pptx.dml.color import RGBColor
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from rpartpy._document.bidi import mark_right_to_left
from rpartpy._document.marks import (
    BASELINE,
    CLEAR,
    DOT_RADIUS,
    GREY,
    INK,
    LINE_HEIGHT,
    Box,
    Dot,
    Group,
    Line,
    Sketch,
    Words,
    ungrouped,
)

_MIN_FONT_POINTS = 1  # PowerPoint's
_TOP, _LEFT, _BOTTOM, _RIGHT = range(4)  # a box's connection points


class Board:
    """A place on a slide, in points, that a sketch is fitted into."""

    def __init__(self, slide: Any, sketch: Sketch, room: tuple[float, float, float, float]) -> None:
        left, top, width, height = room
        self._shapes, self._sketch = slide.shapes, sketch
        self._shapes.turbo_add_enabled = True
        self._scale = min(width / sketch.width, height / sketch.height)
        self._origin = left + (width - self._scale * sketch.width) / 2, top

    def draw(self) -> None:
        groups = [mark for mark in self._sketch.marks if isinstance(mark, Group)]
        boxes = {group.node: self._node(group) for group in groups if not group.is_fork}
        forks = {group.node: list(ungrouped(group)) for group in groups if group.is_fork}
        for group in groups:
            if not group.is_fork and group.parent in forks:
                stem = next(mark for mark in forks[group.parent] if isinstance(mark, Line))
                self._connect(boxes[group.parent], boxes[group.node], is_upright=not stem.width)
        for mark in [*self._sketch.marks, *(mark for fork in forks.values() for mark in fork)]:
            if isinstance(mark, Words):
                self._label(mark)
            elif isinstance(mark, Box):
                self._box(mark)
            elif isinstance(mark, Dot):
                corner, size = (mark.x - DOT_RADIUS, mark.y - DOT_RADIUS), 2 * DOT_RADIUS
                self._box(Box(*corner, size, size, INK), MSO_SHAPE.OVAL)

    def _frame(self, x: float, y: float, width: float, height: float) -> list[Any]:
        left, top, scale = *self._origin, self._scale
        return list(map(Pt, (left + scale * x, top + scale * y, scale * width, scale * height)))

    def _box(self, box: Box, kind: Any = MSO_SHAPE.RECTANGLE) -> Any:
        shape = self._shapes.add_shape(kind, *self._frame(*box[:4]))
        _unstyle(shape)
        for part, colour in ((shape.fill, box.fill), (shape.line.fill, box.edge)):
            if colour == CLEAR:
                part.background()
            else:
                part.solid()
                part.fore_color.rgb = _rgb(colour)
        return shape

    def _node(self, group: Group) -> Any:
        box, *rest = ungrouped(group)
        assert isinstance(box, Box), "on a slide, all of a node is in its box"
        shape = self._box(box, MSO_SHAPE.ROUNDED_RECTANGLE)
        shape.adjustments[0] = box.radius / min(box.width, box.height)
        self._write(shape, [mark for mark in rest if isinstance(mark, Words)], PP_ALIGN.CENTER)
        return shape

    def _label(self, words: Words) -> None:
        x, size = words.x - words.align * words.width, words.font.size
        frame = self._frame(x, words.y - BASELINE * size, words.width, LINE_HEIGHT * size)
        side = PP_ALIGN.CENTER if words.align else PP_ALIGN.LEFT
        self._write(self._shapes.add_textbox(*frame), [words], side)

    def _write(self, shape: Any, marks: Sequence[Words], side: Any) -> None:
        frame = shape.text_frame
        frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
        frame.word_wrap, frame.vertical_anchor = True, MSO_ANCHOR.MIDDLE
        for k, (_, line) in enumerate(groupby(marks, lambda words: round(_middle(words), 3))):
            paragraph = frame.add_paragraph() if k else frame.paragraphs[0]
            paragraph.alignment, paragraph.line_spacing = side, 0.9
            for position, words in enumerate(line):
                size, weight, style, colour = words.font
                run = paragraph.add_run()
                run.text, font = "  " * bool(position) + mark_right_to_left(words.text), run.font
                font.size = Pt(max(round(2 * self._scale * size) / 2, _MIN_FONT_POINTS))
                font.bold, font.italic = weight == "bold", style == "italic"
                font.color.rgb = _rgb(colour or INK)

    def _connect(self, parent: Any, child: Any, is_upright: bool) -> None:
        link = self._shapes.add_connector(MSO_CONNECTOR.ELBOW, 0, 0, 0, 0)
        link.begin_connect(parent, _BOTTOM if is_upright else _RIGHT)
        link.end_connect(child, _TOP if is_upright else _LEFT)
        _unstyle(link)
        link.line.color.rgb, link.line.width = _rgb(GREY), Pt(1)
        right, down = link.end_x - link.begin_x, link.end_y - link.begin_y
        if is_upright:  # an elbow leaves sideways, so it is drawn lying down and then turned
            element = link._element
            middle_x, middle_y = link.begin_x + right // 2, link.begin_y + down // 2
            element.flipH, element.flipV = right > 0, False
            element.rot = 270 if right > 0 else 90
            link.width, link.height = down, abs(right)
            link.left, link.top = middle_x - down // 2, middle_y - abs(right) // 2


def _middle(words: Words) -> float:
    return words.y + (LINE_HEIGHT / 2 - BASELINE) * words.font.size


def _unstyle(shape: Any) -> None:
    """The template's theme would add a shadow."""
    for style in shape._element.xpath("./p:style"):
        shape._element.remove(style)


def _rgb(colour: str) -> Any:
    return RGBColor.from_string(colour.removeprefix("#").upper())
