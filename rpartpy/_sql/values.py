"""A term's value in SQL, and what is asked of it: which level, and which side of a cut."""

import math
import struct
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from sqlglot import exp

from rpartpy._data.columns import read_series
from rpartpy._data.scale import (
    NUMBERS,
    SECONDS_PER_DAY,
    TEMPORAL,
    Kind,
    Scale,
    Vector,
    as_categories,
    precision_twins,
    spelled_number,
)
from rpartpy._sql.engine import (
    Engine,
    InexpressibleError,
    Sql,
    binary,
    cast,
    enclosed,
)
from rpartpy._types import Floats

OPERATORS = {"<": exp.LT, "<=": exp.LTE, ">": exp.GT, ">=": exp.GTE, "==": exp.EQ, "!=": exp.NEQ}
ROUNDING = "databases round log, exp and ^ in their own ways"


class Increasing(NamedTuple):
    """A value as an increasing function of an operand that SQL computes exactly."""

    operand: Sql  # NULL where the function has no value
    takes_negatives: bool
    function: Callable[[float], float]


class Value(NamedTuple):
    sql: Sql
    scale: Scale = NUMBERS  # with the levels that are known without seeing the rows
    held: Kind = Kind.NUMBER  # `sql` is text for CATEGORY, a predicate for LOGICAL, else a double
    constant: Vector | None = None
    is_exact: bool = True  # to the last bit
    is_finite: bool = True  # as far as its columns are
    increasing: Increasing | None = None

    @property
    def number(self) -> Sql:
        return cast(cast(self.sql, "int"), "double") if self.held is Kind.LOGICAL else self.sql

    @property
    def fixed(self) -> float | None:
        """The number, if it is the same in every row."""
        return None if self.constant is None else float(self.constant.values[0])

    def exactly(self) -> "Value":
        if not self.is_exact:
            raise InexpressibleError(f"it needs an exact result, and {ROUNDING}")
        return self


def level_keys(engine: Engine, value: Value, scale: Scale) -> list[list[Sql]]:
    """For each level of `scale`, the literals that stand for it in `value.number`."""
    if value.exactly().held is Kind.CATEGORY:
        levels = dict(zip(scale.labels, scale.labels, strict=True)) | dict(
            zip(value.scale.labels, value.scale.levels, strict=True)
        )
        candidates = zip(map(engine.text, levels), levels.values(), strict=True)
    else:
        numbers = np.unique(_spelled_numbers(scale.labels, value.held))
        numbers = numbers[~np.isnan(numbers)]
        trained = {level: level for level in value.scale.levels}  # each in its own time zone
        held = as_categories(Vector(Scale(value.held), numbers)).scale.levels
        own = [trained.get(level, level) for level in held]
        candidates = zip(map(engine.number, numbers), own, strict=True)
    keys: list[list[Sql]] = [[] for _ in scale.levels]
    for key, level in candidates:
        if (code := scale.find(level)) is not None:
            keys[code].append(key)
    return keys


def _spelled_numbers(labels: tuple[str, ...], kind: Kind) -> Floats:
    """The value of this kind that each label spells, or NaN."""
    texts = pd.Series(labels, dtype=object)
    if kind is Kind.DURATION:
        return read_series(pd.to_timedelta(texts, errors="coerce"), "levels").values
    if kind is Kind.TIME:
        return _spelled_numbers(labels, Kind.DURATION)
    if kind in TEMPORAL:
        times = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)
        return read_series(times, "levels").values / (SECONDS_PER_DAY if kind is Kind.DATE else 1)
    if kind is Kind.LOGICAL:
        return np.array([0.0, 1.0])
    numbers = list(map(spelled_number, labels))
    twins = [twin for number in numbers for twin in precision_twins(number)]
    return np.array([0.0, 1.0, *numbers, *twins])  # FALSE and TRUE match the first two


def is_among(value: Value, keys: Iterable[list[Sql]]) -> Sql:
    """NULL where the value is missing."""
    literals = [key for level in keys for key in level]
    if not literals:
        return binary(exp.NEQ, value.number, value.number)
    if len(literals) == 1:
        return binary(exp.EQ, value.number, literals[0])
    return exp.In(this=enclosed(value.number), expressions=literals)


def compared(engine: Engine, value: Value, sign: str, cut: float) -> Sql:
    """`value < cut` and the like. A cut on log(x) becomes one on x, which needs no rounding."""
    if value.increasing is None:
        return binary(OPERATORS[sign], value.number, engine.number(cut))
    operand, takes_negatives, function = value.increasing

    def is_above(x: float) -> bool:
        return function(x) >= cut if sign in ("<", ">=") else function(x) > cut

    below, above = ("<", ">=") if is_above(math.inf) else ("<=", ">")
    operator = OPERATORS[below if sign[0] == "<" else above]
    return binary(operator, operand, engine.number(_first_double(is_above, takes_negatives)))


def _first_double(holds: Callable[[float], bool], signed: bool) -> float:
    """The least double that meets a condition which stays true from there on, or else infinity."""

    def double(rank: int) -> float:
        return math.copysign(struct.unpack("d", struct.pack("q", abs(rank)))[0], rank)

    (high,) = struct.unpack("q", struct.pack("d", math.inf))
    low = -high if signed else 0
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(double(middle)) else (middle + 1, high)
    return double(low)
