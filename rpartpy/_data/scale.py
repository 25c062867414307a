"""What a column's numbers mean. Every column becomes floats, with NaN for missing."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from math import isnan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rpartpy._data.collation import collation_key
from rpartpy._messages import unknown
from rpartpy._types import Floats, Ints, Mask

SECONDS_PER_DAY = 86_400
EXACT_INTEGERS = 2**53  # from here on, neighbouring integers share a float
GLANCE = 1_000  # the first rows of a column, which often answer a question about all of them
_TRUTH = {"true": True, "false": False}


class Kind(StrEnum):
    NUMBER = "numbers"
    LOGICAL = "booleans"  # 0 and 1
    DATE = "dates"  # days since 1970
    DATETIME = "date-times"  # seconds since 1970
    INSTANT = "date-times with a time zone"  # seconds since 1970, UTC
    DURATION = "durations"  # seconds
    TIME = "times of day"  # seconds since midnight
    CATEGORY = "categories"  # positions in `levels`; len(levels) is a level never seen


TEMPORAL = (Kind.DATE, Kind.DATETIME, Kind.INSTANT, Kind.DURATION, Kind.TIME)


@dataclass(frozen=True)
class Withheld:
    """A level that keeps its place, but not its name, in a fit that may leave the machine."""

    position: int

    def __repr__(self) -> str:
        return f"<level {self.position + 1}>"


@dataclass(frozen=True)
class Scale:
    kind: Kind
    levels: tuple[Hashable, ...] = ()
    ordered: bool = False
    # Declared levels (a categorical dtype, factor()) are kept even when no row has them.
    declared: bool = False
    withheld: Kind | None = None  # if some levels are left out or nameless, what they all were

    @property
    def is_category(self) -> bool:
        return self.kind is Kind.CATEGORY

    @property
    def ranked(self) -> "Scale":
        """The levels whose place in the order is known."""
        return self

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The levels as R prints them."""
        return tuple(map(level_text, self.levels))

    @cached_property
    def named(self) -> tuple[Hashable, ...]:
        return tuple(level for level in self.levels if not isinstance(level, Withheld))

    @cached_property
    def _meanings(self) -> tuple[Hashable, ...]:
        return tuple(map(meaning, self.labels))

    @cached_property
    def homonyms(self) -> dict[Hashable, list[str]]:
        """By number, the levels that all spell it, such as 1.1 and 1.10."""
        spellings: dict[Hashable, list[str]] = {}
        for number, label in zip(self._meanings, self.labels, strict=True):
            spellings.setdefault(number, []).append(label)
        return {number: labels for number, labels in spellings.items() if len(labels) > 1}

    @cached_property
    def _codes(self) -> dict[Hashable, int]:
        """Later spellings overrule earlier ones."""
        twins = [
            (twin, code)
            for code, number in enumerate(self._meanings)
            if isinstance(number, float)
            for twin in precision_twins(number)
        ]
        claims = Counter(twin for twin, _ in twins)
        codes: dict[Hashable, int] = {twin: code for twin, code in twins if claims[twin] == 1}
        for code, number in enumerate(self._meanings):
            if number not in self.homonyms:
                codes[number] = code
        for code, level in enumerate(self.levels):
            codes.update(dict.fromkeys(_full_times(level), code))
        for spellings in (self.labels, self.levels):
            codes.update(zip(spellings, range(len(spellings)), strict=True))
        return codes

    @cached_property
    def outgrows_floats(self) -> bool:
        """Whether some level is an integer that a float may not tell from its neighbours."""
        return any(isinstance(own, int) and abs(own) >= EXACT_INTEGERS for own in self._meanings)

    def find(self, level: Hashable) -> int | None:
        """The code of `level`, which may have changed type: 3, 3.0 and "3" are one level."""
        if level in self._codes:
            return self._codes[level]
        text = level_text(plain_level(level))
        if isinstance(level, str) and all(isinstance(own, str) for own in self.named[:1]):
            return None
        spellings = (text, meaning(text), *_full_times(level))
        return next((self._codes[own] for own in spellings if own in self._codes), None)

    def code(self, level: Hashable, what: str) -> int:
        """The code of a level that the user named."""
        code = self.find(level)
        if code is None:
            raise unknown(what, level, self.levels)
        return code

    @cached_property
    def index(self) -> pd.Index:
        return pd.Index(self.levels, tupleize_cols=False)

    def decode(self, values: Floats | Ints) -> Any:
        """An array of `values` in the column's own terms."""
        if self.is_category:
            codes = _positions(values)
            if self.declared or (codes < 0).any():
                return pd.Categorical.from_codes(codes, self.index, self.ordered, validate=False)
            return self.index.array.take(codes)
        if self.kind is Kind.LOGICAL:
            return pd.arrays.BooleanArray(values == 1, np.isnan(values))
        if self.kind not in TEMPORAL:
            return values
        seconds = values * (SECONDS_PER_DAY if self.kind is Kind.DATE else 1.0)
        if self.kind is Kind.DURATION:
            return pd.array(np.round(seconds * 1e6).astype("m8[us]"))
        times = pd.array(np.round(seconds * 1e6).astype("M8[us]"))
        if self.kind is Kind.TIME:
            return times.time
        return times.tz_localize("UTC") if self.kind is Kind.INSTANT else times


@dataclass(frozen=True)
class Widened(Scale):
    """A scale of new data: the training levels, and after them some that the fit never saw."""

    seen: int = 0

    @property
    def ranked(self) -> Scale:
        return Scale(self.kind, self.levels[: self.seen], self.ordered, self.declared)


NUMBERS = Scale(Kind.NUMBER)
LOGICALS = Scale(Kind.LOGICAL)


class Vector(NamedTuple):
    scale: Scale
    values: Floats


def plain_level(level: Any) -> Hashable:
    """`level` as a Python value. Whole floats become ints, as they were before a blank cell."""
    if isinstance(level, np.number | np.bool_ | np.str_):
        level = level.item()
    if isinstance(level, float) and level.is_integer() and abs(level) < EXACT_INTEGERS:
        return int(level)
    return level


def level_text(level: Hashable) -> str:
    if isinstance(level, bool):
        return "TRUE" if level else "FALSE"
    if isinstance(level, pd.Timestamp) and level.tz is None and level == level.normalize():
        return str(level.date())
    return str(level)


def _full_times(level: Hashable) -> tuple[str, ...]:
    """A time as files write it. Its label may lack the hours."""
    return (str(level), level.isoformat()) if isinstance(level, pd.Timestamp) else ()


def precision_twins(value: float) -> set[float]:
    """What a fraction becomes in a single-precision column, and what it was before, if in one."""
    if not abs(value) < 2**23 or value.is_integer():
        return set()
    single = np.float32(value)
    return {float(single), float(str(single)) if float(single) == value else value} - {value}


def decimal_twins(constants: Iterable[Any]) -> dict[float, float]:
    """What each fraction becomes in a single-precision column, and the decimal that this means."""
    fractions = [c for c in constants if isinstance(c, float) and abs(c) < 2**23 and c % 1]
    singles = np.array(fractions, np.float32)
    twins = dict(zip(singles.tolist(), singles.astype(str).astype(float).tolist(), strict=True))
    return {twin: twins[twin] for twin in sorted(twins.keys() - {*fractions})}


def meaning(text: str) -> Hashable:
    """The number or truth value that `text` spells, or else the text."""
    number = spelled_number(text)
    if isnan(number):
        return text
    try:
        return int(text)  # exact, however many digits it has
    except ValueError:
        return number


def spelled_number(text: str) -> float:
    """The number that `text` spells, with 1 and 0 for true and false, or else NaN."""
    if "_" in text:  # Python would read the code "12_3" as 123
        return np.nan
    try:
        return float(_TRUTH.get(text.casefold(), text))
    except ValueError:
        return np.nan


def _positions(values: Floats | Ints) -> Ints:
    """Category codes as integers, with -1 for missing."""
    return np.fmax(values, -1, out=np.empty(values.shape, np.intp), casting="unsafe")


def look_up(table: Iterable[float], positions: Ints) -> Floats:
    """The entries of `table` at `positions`, and NaN at -1."""
    return np.array([*table, np.nan]).take(positions, mode="wrap")


def recode(values: Floats, codes: Iterable[float]) -> Floats:
    """Replace each category code by its entry in `codes`."""
    return look_up(codes, _positions(values))


def text_vector(codes: Ints, texts: list[str]) -> Vector:
    """Categories in R's order, from positions in `texts` (-1 for missing)."""
    levels = sorted(set(texts), key=collation_key)
    position = {level: code for code, level in enumerate(levels)}
    values = look_up((position[text] for text in texts), codes)
    return Vector(Scale(Kind.CATEGORY, tuple(levels)), values)


def as_categories(vector: Vector, check: Callable[[Floats], None] | None = None) -> Vector:
    """`vector` with each distinct value as a level, in ascending order.

    `check` may refuse the distinct values before any level is made.
    """
    if vector.scale.is_category:
        return vector
    codes, distinct = sorted_codes(vector.values + 0.0)
    if check:
        check(distinct)
    levels = tuple(map(plain_level, vector.scale.decode(distinct)))
    return Vector(Scale(Kind.CATEGORY, levels), look_up(range(len(levels)), codes))


def sorted_codes(values: Floats) -> tuple[Ints, Floats]:
    """Each value's position among the distinct ones, with -1 for missing, and those ascending."""
    return pd.factorize(values, sort=True)


def are_truth_values(values: Floats) -> bool:
    """Whether each value is 0, 1 or missing."""
    return bool(((values == 0) | (values == 1) | np.isnan(values)).all())


def _is_coarse_size(size: Any) -> Any:
    """Whether a float, or each of an array, may have been a 64-bit integer that it cannot hold."""
    return (size >= EXACT_INTEGERS) & (size <= 2.0**64)


def is_coarse(level: Hashable) -> bool:
    return isinstance(level, float) and _is_coarse_size(abs(level))


def may_be_rounded(values: Floats) -> bool:
    return bool(_is_coarse_size(np.abs(values)).any())


def check_exact(distinct: Floats, subject: str, error: type[Exception] = ValueError) -> None:
    """Before numbers become levels."""
    if may_be_rounded(distinct):
        raise error(
            f"{subject} has integers beyond 2^53, which stay exact only if you convert them with "
            '.astype("category").'
        )


def used_levels(vector: Vector) -> Mask:
    used = np.zeros(len(vector.scale.levels) + 1, bool)
    used[_positions(vector.values[:GLANCE])] = True
    if not used[:-1].all():
        used[_positions(vector.values[GLANCE:])] = True
    return used[:-1]


def without_unused_levels(vector: Vector) -> Vector:
    scale, values = vector
    used = used_levels(vector)
    if used.all():
        return vector
    levels = tuple(level for level, kept in zip(scale.levels, used, strict=True) if kept)
    return Vector(
        Scale(Kind.CATEGORY, levels, scale.ordered, scale.declared),
        recode(values, np.cumsum(used) - 1),
    )
