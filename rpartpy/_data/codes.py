"""Survey codes that stand apart from their scale: 98, 9999, or "Don't know" at its end."""

from collections.abc import Collection, Hashable
from itertools import takewhile

import numpy as np

from rpartpy._data.blanks import NO_ANSWER
from rpartpy._data.labelled import Codebook
from rpartpy._data.scale import Kind, level_text, plain_level
from rpartpy._data.schema import Variable
from rpartpy._messages import listing
from rpartpy._types import Floats

_NINES = {sign * (10**digits - k) for sign in (1, -1) for digits in range(2, 10) for k in (1, 2, 3)}
# These pass for codes only where they have a label.
_SHORT_CODES = {7, 8, 9, 77, 88, -1, -2, -7, -8, -9}


def about_codes(
    variable: Variable,
    values: Floats,
    codebook: Codebook,
    floating: Collection[Hashable],
    is_predictor: bool,
) -> str | None:
    """A warning about the codes that the column has, unless the user has let them float."""
    if variable.scale.ordered:
        codes = shown = _levels_apart(variable, codebook)
    elif variable.scale.kind is Kind.NUMBER:
        codes = _numbers_apart(values, codebook)
        shown = [codebook.labels.get(code, code) for code in codes]
    else:
        return None
    if not (left := [code for code in codes if code not in floating]):
        return None
    # A labelled column holds the labels, or the codes if it was read without converting them.
    stored = dict.fromkeys([*(shown[codes.index(code)] for code in left), *left])
    column = f"data[{variable.name!r}]"
    message = (
        f"{variable.name!r} has {listing(shown[codes.index(code)] for code in left)}, apart from "
        "the rest of its scale, and it is used as an end of that scale. If it means no answer, "
        f"make it missing: {column} = {column}.mask({column}.isin({list(stored)!r}))."
    )
    if is_predictor and len(codes) == 1:
        message += f" In chaid(), rp.Floating({codes[0]!r}) does the same."
    return message


def _levels_apart(variable: Variable, codebook: Codebook) -> list[Hashable]:
    scale = variable.scale
    seen = [level for level in scale.levels if level not in variable.unseen]
    apart = [
        level
        for inward in (seen, seen[::-1])
        for level in takewhile(lambda end: NO_ANSWER.fullmatch(level_text(end)), inward)
    ]
    numbers = codebook.codes(scale) or scale.levels
    if all(type(number) in (int, float) for number in numbers):
        by_number = {
            n: level
            for n, level in zip(numbers, scale.levels, strict=True)
            if level not in variable.unseen
        }
        apart += map(by_number.get, _numbers_apart(np.array(list(by_number), float), codebook))
    apart = list(dict.fromkeys(apart))
    return apart if len(seen) - len(apart) > 1 else []


def _numbers_apart(values: Floats, codebook: Codebook) -> list[Hashable]:
    suspects = _NINES | _SHORT_CODES.intersection(codebook.labels)
    refusals = {code for code, label in codebook.labels.items() if NO_ANSWER.fullmatch(str(label))}
    extremes = [reduce.reduce(values, initial=np.nan) for reduce in (np.fmin, np.fmax)]
    if not any(end in suspects or end in refusals for end in extremes):
        return []
    distinct = np.unique(values[~np.isnan(values)]).tolist()
    rest = [value for value in distinct if value not in suspects and value not in refusals]
    if len(rest) < 2:
        return []
    low, high, step = rest[0], rest[-1], np.diff(rest).max()

    def is_apart(value: float) -> bool:
        gap = max(low - value, value - high)
        if value in codebook.labels:
            return value in refusals or gap > step
        return gap > max((high - low) / 2, 2 * step) or (value < -90 and low >= 0)

    return [
        plain_level(value) for value in distinct if not low <= value <= high and is_apart(value)
    ]
