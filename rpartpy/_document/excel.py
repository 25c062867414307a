"""Blocks as an Excel workbook: the text and figures on one sheet, and a sheet for each table."""

import math
import textwrap
from collections.abc import Iterable
from io import BytesIO
from itertools import count
from typing import Any

import numpy as np
from xlsxwriter import Workbook

from rpartpy._data.scale import EXACT_INTEGERS
from rpartpy._document.blocks import Block, Heading, Listing, Paragraph, laid_out
from rpartpy._document.cells import Worded, columns_of, one_line, series_of
from rpartpy._document.office import picture_of

MOST_ROWS, LONGEST_TEXT, _LONGEST_NAME = 1_048_576, 32_767, 31  # Excel's limits
_TEXT_WIDTH, _WIDEST_COLUMN = 86, 80  # in characters
_MAX_ROW_POINTS = 409  # Excel's
_ROW_CHARACTERS = 1_800  # a longer paragraph could wrap past that, and takes several rows
_ROW_POINTS, _TEXT_INCHES = 15, 6.4


def document(title: str, blocks: Iterable[Block]) -> bytes:
    with Workbook(file := BytesIO(), {"in_memory": True}) as book:
        book.set_properties({"title": one_line(title)})
        _Writer(book).write(title, blocks)
    return file.getvalue()


class _Writer:
    """Only `write_string` writes text, so nothing becomes a formula or a link."""

    def __init__(self, book: Any) -> None:
        self._book, self._row = book, 0
        self._formats: dict[str, Any] = {}
        self._front = self._sheet("Report")
        self._front.set_column(0, 0, _TEXT_WIDTH)
        self._front.hide_gridlines(2)

    def write(self, title: str, blocks: Iterable[Block]) -> None:
        self._say(title, bold=True, font_size=16)
        heading = ""
        for block in laid_out(blocks):
            if isinstance(block, Heading):
                self._row, heading = self._row + 1, block.text
                self._say(heading, bold=True, font_size=13)
            elif isinstance(block, Paragraph):
                self._say(block.text)
            elif isinstance(block, Listing):
                name = self._add_table(block.title or heading, block)
                link = f"internal:'{name}'!A1"
                self._front.write_url(self._row, 0, link, string=f"See the sheet {name}.")
                self._row += 1
            else:
                image, (width, height) = picture_of(block)
                scale = min(1, _TEXT_INCHES / width)
                look = {"x_scale": scale, "y_scale": scale, "description": one_line(block.caption)}
                self._front.insert_image(self._row, 0, block.name, look | {"image_data": image})
                self._row += math.ceil(scale * height * 72 / _ROW_POINTS)
                self._say(block.caption, italic=True)
        # LibreOffice shrinks a sheet to the page only if it prints more than one column.
        self._front.set_column(1, 1, 1)
        self._front.print_area(0, 0, self._row, 1)

    def _format(self, **look: Any) -> Any:
        if (key := repr(look)) not in self._formats:
            self._formats[key] = self._book.add_format({"valign": "top"} | look)
        return self._formats[key]

    def _say(self, text: str, **look: Any) -> None:
        scale = look.get("font_size", 11) / 11
        part_length = int(_ROW_CHARACTERS / scale**2)
        for part in textwrap.wrap(one_line(text), part_length, break_on_hyphens=False):
            line_count = _count_lines(part, int(_TEXT_WIDTH / scale))
            self._front.set_row(self._row, _compute_row_height(scale * line_count))
            self._front.write_string(self._row, 0, part, self._format(text_wrap=True, **look))
            self._row += 1

    def _sheet(self, title: str) -> Any:
        names = (f"{title[: _LONGEST_NAME - 3]} {k}" if k > 1 else title for k in count(1))
        name = next(name for name in names if not self._book.get_worksheet_by_name(name))
        sheet = self._book.add_worksheet(name)
        sheet.set_paper(9)  # A4
        sheet.fit_to_pages(1, 0)
        sheet.set_header("&L&A")  # on paper, its name
        return sheet

    def _add_table(self, title: str, table: Listing) -> str:
        if len(table.frame) >= MOST_ROWS:
            raise ValueError(
                f"A sheet holds {MOST_ROWS:,} rows, and {title!r} needs more. Prune the tree, or "
                "write .html."
            )
        sheet, columns = self._sheet(title), columns_of(table.frame, table.in_full)
        for k, (column, (_, values)) in enumerate(
            zip(columns, series_of(table.frame), strict=True)
        ):
            side = {"align": "right"} if column.is_numeric else {"align": "left", "indent": 1}
            header = self._format(bold=True, bottom=1, text_wrap=True, **side)
            sheet.set_column(k, k, min(column.width, _WIDEST_COLUMN) + 4)
            sheet.write_string(0, k, _cut(column.header), header)
            for row, (value, text) in enumerate(zip(values.tolist(), column.cells, strict=True), 1):
                number = value.value if isinstance(value, Worded) else value
                if isinstance(value, Worded) and value.is_numeric and _is_number(number):
                    text = _extend_digits(number, text)
                if _is_number(number):
                    look = self._format(num_format=_layout(text), **side)
                    sheet.write_number(row, k, number, look)
                elif text:
                    look = self._format(text_wrap=True, num_format="@", **side)
                    sheet.write_string(row, k, _cut(text), look)
        # LibreOffice does not fit the rows to their text on opening.
        for row, texts in enumerate(zip(*([c.header, *c.cells] for c in columns), strict=True)):
            line_count = max(_count_lines(text, _WIDEST_COLUMN) for text in texts)
            if line_count > 1 or not row:
                sheet.set_row(row, _compute_row_height(line_count))
        sheet.freeze_panes(1, 1)
        return str(sheet.name)


def _count_lines(text: str, width: int) -> int:
    return 1 if len(text) <= width else len(textwrap.wrap(text[:LONGEST_TEXT], width))


def _compute_row_height(line_count: float) -> float:
    return min(_MAX_ROW_POINTS, _ROW_POINTS * line_count + 3)


def _is_number(value: Any) -> bool:
    if isinstance(value, bool) or not isinstance(value, int | float | np.integer):
        return False
    return math.isfinite(value) if isinstance(value, float) else abs(int(value)) < EXACT_INTEGERS


def _extend_digits(number: float, text: str) -> str:
    """Return `number` to enough digits that it rounds to the side of it on which `text` lies."""
    bounds = sorted([number, float(text)])
    candidates = (f"{number:.{digits}g}" for digits in range(4, 16))
    return next(
        (shown for shown in candidates if bounds[0] <= float(shown) <= bounds[1]), repr(number)
    )


def _layout(text: str) -> str:
    """The number format that shows the digits which the other documents show."""
    digits, has_exponent, _ = text.partition("e")
    decimals = len(digits.partition(".")[2])
    return "0" + f".{'0' * decimals}" * bool(decimals) + "E+00" * bool(has_exponent)


def _cut(text: str) -> str:
    ending = " ... (cut short here, at Excel's limit)"
    text = one_line(text)
    return text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - len(ending)] + ending
