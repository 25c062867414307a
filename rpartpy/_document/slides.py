"""Blocks as a 16:9 PowerPoint deck. A section runs on over as many slides as it needs."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from html import escape
from io import BytesIO
from typing import Any

from pptx import Presentation
from pptx.enum.text import PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from rpartpy._document.blocks import Block, Heading, Listing, Paragraph, Picture, laid_out
from rpartpy._document.cells import COLUMN_GAP, Column, columns_of, one_line, panels, widths
from rpartpy._document.office import picture_of, set_properties
from rpartpy._document.slide_shapes import Board

# In points.
WIDTH, HEIGHT, MARGIN, TOP, BOTTOM, GAP = 960, 540, 30, 72, 520, 10
ROOM = WIDTH - 2 * MARGIN
TEXT, CELL, CAPTION = 16, 12, 12
# In ems of DejaVu Sans, the wide font that replaces Calibri on most Linux machines.
CHARACTER, DIGIT, LINE = 0.55, 0.64, 1.22
TABLE_CHARACTERS = int(ROOM / (DIGIT * CELL))
_KEPT_ROWS = 13  # of a table, on the slide of the text that leads to it
_TITLE_SLIDE, _TITLE_ONLY = 0, 5


def document(title: str, blocks: Iterable[Block]) -> bytes:
    deck = _Deck(title)
    fixed = laid_out(blocks, on_slides=True)
    for block, following in zip(fixed, [*fixed[1:], None], strict=True):
        if isinstance(block, Heading):
            deck.begin(block.text)
        elif isinstance(block, Paragraph):
            rows = len(following.frame) + 1 if isinstance(following, Listing) else 0
            deck.add_text(block.text, followed_by=min(rows, _KEPT_ROWS) * (LINE * CELL + 8))
        elif isinstance(block, Listing):
            for panel in panels(columns_of(block.frame, block.in_full), TABLE_CHARACTERS):
                deck.add_table(panel)
        else:
            deck.add_picture(block)
    deck.file.save(file := BytesIO())
    return file.getvalue()


class _Deck:
    def __init__(self, title: str) -> None:
        self.file = _blank()
        set_properties(self.file.core_properties, title)
        self._slide = self.file.slides.add_slide(self.file.slide_layouts[_TITLE_SLIDE])
        self._slide.shapes.title.text = one_line(title)
        subtitle = self._slide.placeholders[1].element
        subtitle.getparent().remove(subtitle)
        self.begin("")

    def begin(self, heading: str) -> None:
        self._heading, self._y, self._slides = one_line(heading), math.inf, 0

    def _make_room(self, height: float) -> None:
        if self._y + height > BOTTOM and self._y > TOP:
            self._slide = self.file.slides.add_slide(self.file.slide_layouts[_TITLE_ONLY])
            self._slide.shapes.title.text = self._heading + " (continued)" * bool(self._slides)
            self._y, self._slides = TOP, self._slides + 1

    def add_text(
        self, text: str, size: float = TEXT, side: Any = PP_ALIGN.LEFT, followed_by: float = 0
    ) -> None:
        lines = textwrap.wrap(
            one_line(text), int(ROOM / (CHARACTER * size)), break_on_hyphens=False
        )
        most = int((BOTTOM - TOP) / (LINE * size))
        for start in range(0, len(lines), most):
            own = lines[start : start + most]
            self._make_room((height := len(own) * LINE * size) + followed_by)
            frame = self._slide.shapes.add_textbox(
                *map(Pt, (MARGIN, self._y, ROOM, height))
            ).text_frame
            frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
            frame.word_wrap, frame.paragraphs[0].alignment = True, side
            run = frame.paragraphs[0].add_run()
            run.text, run.font.size = " ".join(own), Pt(size)
            self._y += height + GAP

    def add_picture(self, picture: Picture) -> None:
        caption = (
            LINE * CAPTION * math.ceil(len(picture.caption) * CHARACTER * CAPTION / ROOM + 0.1)
        )
        if picture.sketch is None:
            image, (wide, high) = picture_of(picture)
            self._make_room(72 * high + caption)
            width = min(ROOM, (BOTTOM - self._y - caption - 2) * wide / high, 1.5 * 72 * wide)
            place = Pt((WIDTH - width) / 2), Pt(self._y), Pt(width)
            shape = self._slide.shapes.add_picture(image, *place)
            shape._element.nvPicPr.cNvPr.set("descr", one_line(picture.caption))
            height = shape.height.pt
        else:
            self._make_room(BOTTOM - TOP - 60)
            height = BOTTOM - self._y - caption - 2
            Board(self._slide, picture.sketch, (MARGIN, self._y, ROOM, height)).draw()
        self._y += height + 1
        self.add_text(picture.caption, CAPTION, PP_ALIGN.CENTER)

    def add_table(self, columns: list[Column]) -> None:
        sizes = [own + COLUMN_GAP for own in widths(columns, TABLE_CHARACTERS)]
        header, *rows = zip(*([column.header, *column.cells] for column in columns), strict=True)

        def height_of(texts: Sequence[str]) -> float:
            lines = (
                len(textwrap.wrap(text, int(size))) if len(text) > size else 1
                for text, size in zip(texts, sizes, strict=True)
            )
            return max(lines) * LINE * CELL + 5

        heights, start = list(map(height_of, rows)), 0
        self._make_room(height_of(header) + sum(heights[: _KEPT_ROWS // 2]))
        while start < len(rows):
            self._make_room(used := height_of(header) + heights[start])
            stop = start + 1
            while stop < len(rows) and self._y + used + heights[stop] <= BOTTOM:
                used, stop = used + heights[stop], stop + 1
            own = zip(
                [header, *rows[start:stop]], [height_of(header), *heights[start:stop]], strict=True
            )
            self._place_table(columns, sizes, list(own), used)
            self._y, start = (self._y + used + GAP if stop == len(rows) else math.inf), stop

    def _place_table(
        self,
        columns: list[Column],
        sizes: list[float],
        rows: list[tuple[Sequence[str], float]],
        height: float,
    ) -> None:
        """The rows go in as XML, since python-pptx takes a hundred times as long cell by cell."""
        place = map(Pt, (MARGIN, self._y, ROOM, height))
        frame = self._slide.shapes.add_table(1, len(columns), *place)
        for column, size in zip(frame.table.columns, sizes, strict=True):
            column.width = Pt(size * ROOM / TABLE_CHARACTERS)
        table = frame.table._tbl
        table.remove(table.tr_lst[0])
        for texts, own_height in rows:
            cells = "".join(
                "<a:tc><a:txBody><a:bodyPr/>"
                f'<a:p><a:pPr algn="{"r" if column.is_numeric else "l"}"/>'
                # An empty run would make its row as tall as the template's text.
                + f'<a:r><a:rPr sz="{100 * CELL}"/><a:t>{escape(text)}</a:t></a:r>'
                * bool(text)
                + f'<a:endParaRPr sz="{100 * CELL}"/></a:p></a:txBody>'
                f'<a:tcPr marL="{Pt(5)}" marR="{Pt(5)}" marT="{Pt(2)}" marB="{Pt(2)}"/></a:tc>'
                for text, column in zip(texts, columns, strict=True)
            )
            table.append(parse_xml(f'<a:tr {nsdecls("a")} h="{Pt(own_height)}">{cells}</a:tr>'))


def _blank() -> Any:
    """The library's template, widened from 4:3, with a smaller title at the top left."""
    deck = Presentation()
    stretch = Pt(WIDTH) / deck.slide_width
    deck.slide_width, deck.slide_height = Pt(WIDTH), Pt(HEIGHT)
    del deck.element.sldSz.attrib["type"]
    for part in (deck.slide_master, *deck.slide_layouts):
        for shape in part.placeholders:
            if shape.element.xpath("./p:spPr/a:xfrm"):
                shape.left, shape.width = round(shape.left * stretch), round(shape.width * stretch)
    title = deck.slide_layouts[_TITLE_ONLY].placeholders[0]
    title.left, title.top, title.width, title.height = map(Pt, (MARGIN, 16, ROOM, TOP - 24))
    title.text_frame.margin_left = 0
    style = f'<a:lvl1pPr {nsdecls("a")} algn="l"><a:defRPr sz="2600" b="1"/></a:lvl1pPr>'
    title.element.xpath("./p:txBody/a:lstStyle")[0].append(parse_xml(style))
    return deck
