"""Categories whose rows are mostly numbers, dates or times, or that mix those types."""

import datetime
import numbers
import re
from collections.abc import Callable, Iterable

from rpartpy._data.blanks import MISSING_MARKS, is_blank
from rpartpy._data.conversion_advice import advise_dates, advise_numbers, advise_times
from rpartpy._data.syntax import quoted
from rpartpy._messages import listing
from rpartpy._types import Floats

_DIGITS = r"[0-9][0-9'\s]*+(?:[.,][0-9]{2,3}(?=[.,]))*+(?:[.,][0-9]*+)?|[.,][0-9]+"
_AMOUNT = rf"[-+−(]?[$£€]?\s?(?:{_DIGITS})(?:[eE][-+]?[0-9]+)?\s?"
_MEASURED = re.compile(_AMOUNT + r"([^\W\d]{1,10}\.?|°[CF]|[^\W\d]{1,3}/[^\W\d]{1,3})")
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = (
    r"(?:\d{1,4}([-/.])(?:\d\d?|[A-Za-z]{3})\1\d{1,4}"
    r"|(?:19|20)\d\d[-/](?:0[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])/(?:19|20)\d\d"
    rf"|(?:\d\d? ?)?{_MONTH}[- ]?(?:\d\d?,? )?\d{{4}})(?:,?[ T]\d\d?:.*)?"
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?i: ?[ap]m)?"
_BAND = re.compile(r"[<>≤≥]|\d+ ?(?:\+|-\d|to \d|or \w)")  # such as "3+", beside "1" and "2"
_TYPE_NAMES = {str: "text", numbers.Number: "numbers", datetime.date: "dates"}
_MIN_MEASURED_LEVELS = 10  # fewer, such as "1st" to "3rd", are likelier names than amounts


def describe_misread_levels(
    name: str, labels: list[str], count_rows: Callable[[], Floats], stored: str, is_predictor: bool
) -> str | None:
    """Return a warning if most rows spell a type that a tree would order.

    `count_rows` returns the rows of each label, and `stored` says what the column is.
    """
    blanks = set(filter(is_blank, labels))
    values = [label for label in labels if label not in blanks]
    kinds = [("dates", _DATE, advise_dates), ("times of day", _TIME, advise_times)]
    if is_predictor or len(labels) > 2:  # two classes may well be spelled as numbers
        kinds.append(("numbers", _AMOUNT + "[$£€%)]?", advise_numbers))
    if len(values) >= _MIN_MEASURED_LEVELS and (found := _MEASURED.fullmatch(values[0].strip())):
        kinds.append(("numbers with a unit", _AMOUNT + re.escape(found[1]), advise_numbers))
    for kind, pattern, advise in kinds:
        fullmatch = re.compile(pattern).fullmatch
        matches = dict.fromkeys(value for value in values if fullmatch(value.strip()))
        strays = [label for label in labels if label not in matches]
        is_banded = bool(strays) and all(map(_BAND.match, strays))
        if not matches or (is_banded and len(labels) < _MIN_MEASURED_LEVELS):
            continue
        if len(matches) < len(values):
            counts = dict(zip(labels, count_rows(), strict=True))
            if 2 * sum(map(counts.__getitem__, matches)) <= sum(map(counts.__getitem__, values)):
                continue
        example = f"with {listing(strays, 4)} among them" if strays else f"such as {values[-1]!r}"
        return (
            f"{name!r} is {stored} that looks like {kind}, {example}, and is used as "
            f"{len(labels):,} categories. {advise(list(matches), bool(strays))}. {_to_keep(name)}"
        )
    marks = [text for text in labels if text.strip() in MISSING_MARKS]
    if marks and stored == "text":
        return (
            f"{name!r} has {'the' if marks[0].strip() else 'blank'} text ({listing(marks)}), which "
            f"is used as a level. If it means missing, replace it with NaN. {_to_keep(name)}"
        )
    return None


def describe_mixed_types(name: str, values: Iterable[object]) -> str | None:
    """Return a warning if the distinct `values` of a column are of several types."""
    examples = {
        type_name: value
        for value in values
        for kind, type_name in _TYPE_NAMES.items()
        if isinstance(value, kind)
    }
    if len(examples) < 2:
        return None
    return (
        f"{name!r} mixes {' and '.join(examples)} ({listing(examples.values())}), and is used as "
        f"categories. Convert its values to one type. {_to_keep(name)}"
    )


def _to_keep(name: str) -> str:
    return f"If they are categories, write factor({quoted(name)}) in a formula."
