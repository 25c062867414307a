"""Measured text and boxes that can be put together before anything is drawn."""

import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from functools import lru_cache

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from rpartpy._document.cells import one_line
from rpartpy._document.marks import (
    BASELINE,
    CENTRE,
    GREY,
    LINE_HEIGHT,
    START,
    Box,
    Font,
    Mark,
    Sketch,
    Words,
)

PLAIN, BOLD, SMALL, TINY = Font(), Font(weight="bold"), Font(8), Font(7.5)
PADDING, LEAST_WIDTH = 4.0, 32.0  # of a box
HINTING_SLACK = 1.08  # text on a grid of pixels can come out wider than its outlines
_GLUE = "\0"  # a space at which no line breaks; one_line leaves none in the text
_AFTER_SIGN = re.compile(r"(?<=[<>=]) (?=[-\d])")


def properties(font: Font) -> FontProperties:
    return FontProperties(size=font.size, weight=font.weight, style=font.style)


def words(
    text: str, font: Font, align: float = CENTRE, wrap: float | None = None, hyphens: bool = False
) -> Sketch:
    """Text on one line, or on several of about `wrap` characters, which may end at `hyphens`."""
    lines = [one_line(text)] if wrap is None else wrapped(text, round(wrap), hyphens)
    face, step = properties(font), LINE_HEIGHT * font.size
    widths = [HINTING_SLACK * _width(line, face) for line in lines]
    width = max(widths)
    marks: list[Mark] = [
        Words(align * width, k * step + BASELINE * font.size, line, font, align, widths[k])
        for k, line in enumerate(lines)
    ]
    return Sketch(width, len(lines) * step, marks)


def wrapped(text: str, width: int, hyphens: bool = False) -> list[str]:
    """Lines of `width` characters, or of more where the text would make a tall thin block."""
    width = max(width, math.isqrt(4 * len(text)))
    if len(text) <= width:
        return [one_line(text).strip()]
    # An item of a list is kept whole if it fits on a line, and a number always keeps its sign.
    items = _AFTER_SIGN.sub(_GLUE, one_line(text)).split(", ")
    glued = ", ".join(item.replace(" ", _GLUE) if len(item) < width else item for item in items)
    lines = textwrap.wrap(glued, width, break_long_words=False, break_on_hyphens=hyphens)
    return [line.replace(_GLUE, " ") for line in lines] or [""]


@lru_cache(maxsize=4096)
def _width(text: str, face: FontProperties) -> float:
    return text_to_path.get_text_width_height_descent(text, face, ismath=False)[0]


def column(parts: Iterable[Sketch], gap: float = 0, align: float = CENTRE) -> Sketch:
    """Empty parts take no room."""
    parts = [part for part in parts if part.marks]
    whole = Sketch(max((part.width for part in parts), default=0), -gap * bool(parts))
    for part in parts:
        whole.place(part, align * (whole.width - part.width), whole.height + gap)
        whole.height += gap + part.height
    return whole


def row(parts: Sequence[Sketch], gap: float = 0, align: float = CENTRE) -> Sketch:
    whole = Sketch(-gap, max(part.height for part in parts))
    for part in parts:
        whole.place(part, whole.width + gap, align * (whole.height - part.height))
        whole.width += gap + part.width
    return whole


def flow(parts: Iterable[Sketch], width: float, gap: float, line_gap: float) -> Sketch:
    """Parts side by side, on as many rows as `width` makes necessary."""
    rows: list[list[Sketch]] = []
    used = math.inf
    for part in parts:
        if used + part.width > width:
            rows.append([])
            used = 0
        rows[-1].append(part)
        used += part.width + gap
    return column([row(each, gap) for each in rows], line_gap, START)


def centred(content: Sketch, width: float, height: float, behind: Iterable[Mark] = ()) -> Sketch:
    whole = Sketch(width, height, list(behind))
    whole.place(content, (width - content.width) / 2, (height - content.height) / 2)
    return whole


def boxed(
    content: Sketch, fill: str, radius: float = 4, least: tuple[float, float] = (0, 0)
) -> Sketch:
    """`least` is a size for the content."""
    width = max(LEAST_WIDTH, max(content.width, least[0]) + 2 * PADDING)
    height = max(content.height, least[1]) + PADDING
    return centred(content, width, height, [Box(0, 0, width, height, fill, GREY, radius)])
