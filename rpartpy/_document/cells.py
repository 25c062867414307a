"""Numbers and tables as plain text for reading, before any format escapes it."""

import math
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rpartpy._data.scale import level_text
from rpartpy._document.bidi import isolate_right_to_left
from rpartpy._types import Floats

# Widths are in characters.
PAGE_WIDTH = 100
COLUMN_GAP = 2
WRAPPED_WIDTH = 24  # text is not wrapped narrower than this
MOST_DECIMALS = 6
HEADER_LINES = 3
# Control characters, line separators, direction overrides, and what XML cannot hold.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Worded:
    """A cell with a text of its own. A spreadsheet gets its value, unless that is NaN."""

    text: str
    value: float
    is_numeric: bool = False  # a column of these is aligned as numbers are

    def __str__(self) -> str:
        return self.text


class Column(NamedTuple):
    header: str
    cells: list[str]
    is_numeric: bool

    @property
    def width(self) -> int:
        return max(map(_breadth, [self.header, *self.cells]))

    @property
    def least_width(self) -> int:
        if not self.is_numeric:
            return min(self.width, WRAPPED_WIDTH)
        longest = max(map(_breadth, ["", *self.header.split(), *self.cells]))
        return max(longest, math.ceil(len(self.header) / HEADER_LINES))

    def escaped(self, escape: Callable[[str], str]) -> "Column":
        return self._replace(header=escape(self.header), cells=list(map(escape, self.cells)))


def _breadth(text: str) -> int:
    """In characters. Capitals are half as wide again, which matters in text too short to wrap."""
    is_plain = len(text) > WRAPPED_WIDTH or text == text.lower()
    return len(text) + (0 if is_plain else sum(map(str.isupper, text)) // 2)


def one_line(text: str) -> str:
    return isolate_right_to_left(_CONTROL.sub(" ", text))


def counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def format_weight(weight: float) -> str:
    if math.isnan(weight):
        return "not known"
    return f"{weight:,.0f}" if weight % 1 == 0 or weight >= 100 else f"{weight:.3g}"


def in_prose(items: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(items[:-1])} {joint} {items[-1]}" if len(items) > 1 else "".join(items)


def number_texts(values: Floats, digits: int) -> list[str]:
    """Numbers with one count of decimals: enough for `digits` of the largest, and to differ."""
    finite = values[np.isfinite(values)]
    largest = np.abs(finite).max(initial=0)
    layout = ".0f"
    if largest >= 1e15:
        layout = f".{digits}g"
    elif (finite % 1).any():
        decimals = digits - math.ceil(math.log10(largest))
        if np.abs(finite[finite != 0]).min() < 10.0 ** (1 - decimals) and decimals > 0:
            decimals += 1  # the smallest would keep one digit or none
        if (spread := np.ptp(finite)) > largest * 1e-12:
            decimals = max(decimals, 1 - math.floor(math.log10(spread)))
        is_tiny = largest < 10.0 ** (digits - 1 - MOST_DECIMALS)
        layout = f".{digits}g" if is_tiny else f".{max(decimals, 0)}f"

    def text(value: float) -> str:
        shown = format(value + 0.0, layout)
        is_lost = abs(value) > largest * 1e-12 and float(shown) == 0
        return f"{value:.2g}" if is_lost else shown

    return ["" if math.isnan(value) else text(value) for value in values.tolist()]


def series_of(frame: pd.DataFrame) -> list[tuple[Hashable, pd.Series]]:
    """The frame's columns, after its index if that has a name."""
    named = [] if frame.index.name is None else [(frame.index.name, frame.index.to_series())]
    return [*named, *frame.items()]


def columns_of(frame: pd.DataFrame, in_full: bool = False) -> list[Column]:
    return [_column(name, values, in_full) for name, values in series_of(frame)]


def _in_full(value: float, is_percent: bool) -> str:
    layout = ".2f" if is_percent else ".0f" if value.is_integer() and abs(value) < 1e15 else ".6g"
    return "" if math.isnan(value) else format(value, layout)


def _column(name: object, values: pd.Series, in_full: bool) -> Column:
    if values.dtype.kind == "f" and in_full:
        cells = [_in_full(value, str(name).startswith("% ")) for value in values.tolist()]
    elif values.dtype.kind == "f":
        cells = number_texts(values.to_numpy(), digits=4)
    else:
        cells = [one_line(level_text(value)) for value in values.tolist()]
    is_worded_number = any(
        isinstance(value, Worded) and value.is_numeric for value in values.iloc[:1]
    )
    is_numeric = values.dtype.kind in "iuf" or is_worded_number
    return Column(one_line(level_text(name)), cells, is_numeric)


def panels(columns: list[Column], page: int = PAGE_WIDTH) -> Iterator[list[Column]]:
    """The table in parts that each fit a page. All begin with the first column."""
    panel = columns[:2]
    for column in columns[2:]:
        if sum(each.least_width + COLUMN_GAP for each in [*panel, column]) > page:
            yield panel
            panel = columns[:1]
        panel.append(column)
    yield panel


def widths(columns: list[Column], page: int = PAGE_WIDTH) -> list[float]:
    """Each column's characters on a page. Text and headers that are longer have to wrap."""
    spare = page - sum(column.least_width + COLUMN_GAP for column in columns)
    wanted = sum(column.width - column.least_width for column in columns)
    granted = min(1, max(spare, 0) / wanted) if wanted else 1
    return [own.least_width + granted * (own.width - own.least_width) for own in columns]


def tabulated(columns: list[Column], table_format: object) -> str:
    from tabulate import tabulate

    rows = list(zip(*(column.cells for column in columns), strict=True))
    sides = ["right" if column.is_numeric else "left" for column in columns]
    headers = [column.header for column in columns]
    # Labels such as "007" and p-values such as 1e-400 must not be read as numbers.
    return str(tabulate(rows, headers, table_format, disable_numparse=True, colalign=sides))
