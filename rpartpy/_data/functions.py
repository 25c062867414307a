"""The fixed table of functions that a formula may use. Each row's result depends on it alone."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rpartpy._data.scale import (
    EXACT_INTEGERS,
    LOGICALS,
    NUMBERS,
    TEMPORAL,
    Kind,
    Scale,
    Vector,
    as_categories,
    check_exact,
    plain_level,
    recode,
    spelled_number,
    text_vector,
    without_unused_levels,
)
from rpartpy._limits import MAX_LEVELS
from rpartpy._messages import listing
from rpartpy._types import Floats

Literal = float | bool | str | None
Literals = tuple[Literal, ...]
MOST_DIGITS = 15


class OperandError(ValueError):
    """A function was given the wrong kind of column, or settings that it cannot use."""


class UnsettledError(OperandError):
    """The result would depend on which rows are at hand."""

    def __init__(self, spelled_out: str) -> None:
        super().__init__(f"it needs all the rows at once, unless it is written as {spelled_out}")


def _numbers(*vectors: Vector) -> list[Floats]:
    kinds = {vector.scale.kind for vector in vectors}
    for scale, _ in vectors:
        if scale.is_category:
            raise OperandError(
                f"it needs numbers, and got text or categories ({listing(scale.levels, 4):.200})"
            )
    if len(kinds.intersection(TEMPORAL)) > 1:
        raise OperandError(f"it mixes {' and '.join(sorted(kinds.intersection(TEMPORAL)))}")
    return [vector.values for vector in vectors]


def _arithmetic(operation: Callable[..., Floats], *vectors: Vector) -> Vector:
    return Vector(NUMBERS, operation(*_numbers(*vectors)))


def _log(x: Floats, base: Floats | None = None) -> Floats:
    if base is None:
        return np.log(x)
    if base.tolist() in ([2], [10]):
        return np.log2(x) if base[0] == 2 else np.log10(x)
    return np.log(x) / np.log(base)


@np.errstate(all="ignore")
def rounded(x: Floats, digits: int = 0) -> Floats:
    """R's round: the nearer of the two candidates as doubles, and the even one on a tie."""
    scale = 10.0**digits
    below = np.floor(x * scale)
    low, high = below / scale, np.ceil(x * scale) / scale
    is_low = (x - low < high - x) | ((x - low == high - x) & (below % 2 == 0))
    return np.where(np.abs(x) < rounding_limit(digits), np.where(is_low, low, high), x)


def rounding_limit(digits: int) -> float:
    """From this size on a number has no such digit, and R leaves it."""
    return 2.0 ** (math.floor((MOST_DIGITS - digits) * math.log2(10) + 0.5) if digits else 52)


def read_digits(digits: Literals | None) -> int:
    value = 0.0 if digits is None else digits[0] if len(digits) == 1 else None
    if not (isinstance(value, float) and abs(value) <= MOST_DIGITS and value.is_integer()):
        raise OperandError(f"digits must be a whole number from -{MOST_DIGITS} to {MOST_DIGITS}")
    return int(value)


def _round(vector: Vector, digits: Literals | None = None) -> Vector:
    return Vector(NUMBERS, rounded(_numbers(vector)[0], read_digits(digits)))


def _divided(operation: np.ufunc, x: Floats, y: Floats) -> Floats:
    """Missing where a double is too coarse to have a remainder."""
    return np.where((np.abs(x) < EXACT_INTEGERS) | (y == 0), operation(x, y), np.nan)


def listed(values: Literals) -> Scale:
    return Scale(
        Kind.CATEGORY, tuple(dict.fromkeys(plain_level(v) for v in values if v is not None))
    )


def _codes_in(scale: Scale, vector: Vector, absent: float) -> Floats:
    """`vector` as codes of `scale`, with `absent` for the values that it lacks.

    Text that the fit never saw must match to the letter, since SQL knows no other spellings.
    """
    own, values = as_categories(vector)
    found = list(map(scale.find, own.levels))
    for k in range(len(own.ranked.levels), len(found)):
        level, code = own.levels[k], found[k]
        if isinstance(level, str) and code is not None and level != scale.labels[code]:
            found[k] = None
    return recode(values, [*(absent if code is None else code for code in found), absent])


def _as_text(*vectors: Vector) -> Scale:
    """All their values, as levels in R's order."""
    labels = [label for vector in vectors for label in as_categories(vector).scale.labels]
    return text_vector(np.zeros(0, np.intp), labels).scale


def _compare(operation: np.ufunc, left: Vector, right: Vector) -> Vector:
    categories = [side.scale for side in (left, right) if side.scale.is_category]
    if not categories:
        a, b = _numbers(left, right)
    elif left.scale.kind in TEMPORAL or right.scale.kind in TEMPORAL:
        raise OperandError(
            'it compares times with text, which needs ordered(), as in ordered(day) > "2020-01-20"'
        )
    elif operation in (np.equal, np.not_equal):
        if not left.scale.is_category:
            left, right = right, left
        scale, b = as_categories(right)
        a = _codes_in(scale, left, absent=-1)
    elif ordered := [scale for scale in categories if scale.ordered]:
        order = ordered[0].ranked if ordered[0].declared else _as_text(left, right)
        a, b = (_codes_in(order, side, absent=np.nan) for side in (left, right))
    else:
        raise OperandError("it needs numbers or ordered categories, and got unordered ones")
    return Vector(LOGICALS, np.where(np.isnan(a) | np.isnan(b), np.nan, operation(a, b)))


def _connect(decisive: bool, left: Vector, right: Vector) -> Vector:
    """R's & and |: one decisive side settles the answer, even when the other is missing."""
    a, b = (np.abs(np.sign(values)) for values in _numbers(left, right))
    undecided = np.where(np.isnan(a + b), np.nan, not decisive)
    return Vector(LOGICALS, np.where((a == decisive) | (b == decisive), decisive, undecided))


def _negate(vector: Vector) -> Vector:
    return Vector(LOGICALS, 1 - np.abs(np.sign(*_numbers(vector))))


def _is_in(vector: Vector, table: Literals) -> Vector:
    codes = _codes_in(listed(table), vector, absent=-1)
    return Vector(LOGICALS, ((codes >= 0) | (np.isnan(codes) & (None in table))).astype(float))


def _match(vector: Vector, table: Literals) -> Vector:
    if len(listed(table).levels) < len(table):
        raise OperandError("its table lists NA, or a value twice")
    return Vector(NUMBERS, _codes_in(listed(table), vector, absent=np.nan) + 1)


def _as_numeric(vector: Vector) -> Vector:
    scale, values = vector
    if scale.declared:
        raise UnsettledError("match(x, c(...))")
    if scale.is_category:
        values = recode(values, [*map(spelled_number, scale.labels), np.nan])
    return Vector(NUMBERS, values)


def _as_character(vector: Vector) -> Vector:
    scale, values = without_unused_levels(as_categories(vector, _check_levels))
    texts = text_vector(np.arange(len(scale.levels)), list(scale.labels))
    return Vector(texts.scale, recode(values, texts.values))


def _is_missing(vector: Vector) -> Vector:
    return Vector(LOGICALS, np.isnan(vector.values).astype(float))


def _ifelse(test: Vector, yes: Vector, no: Vector) -> Vector:
    (condition,) = _numbers(test)
    scale = LOGICALS if yes.scale == no.scale == LOGICALS else NUMBERS
    a, b = yes.values, no.values
    if yes.scale.is_category or no.scale.is_category:
        scale = _as_text(yes, no)
        a, b = (_codes_in(scale, side, absent=np.nan) for side in (yes, no))
    chosen = Vector(scale, np.where(np.isnan(condition), np.nan, np.where(condition, a, b)))
    return without_unused_levels(chosen) if scale.is_category else chosen


def _check_levels(distinct: Floats) -> None:
    if len(distinct) > MAX_LEVELS:
        raise OperandError(f"it has {len(distinct):,} levels, and the limit is {MAX_LEVELS:,}")
    check_exact(distinct, "it", OperandError)


def label_codes(labels: Literals, count: int) -> tuple[Scale, list[int]]:
    """The distinct labels, and which of them each of so many levels gets. Equal ones merge."""
    if count and (len(labels) != count or None in labels):
        raise OperandError(f"it has {count} levels or intervals, and labels must name each")
    scale = listed(labels)
    codes = {level: code for code, level in enumerate(scale.levels)}
    return scale, [codes[plain_level(label)] for label in labels[:count]]


def _factor(
    ordered: bool, vector: Vector, levels: Literals | None = None, labels: Literals | None = None
) -> Vector:
    if levels is not None:
        values = _codes_in(scale := listed(levels), vector, absent=np.nan)
    elif labels is None:
        scale, values = without_unused_levels(as_categories(vector, _check_levels))
    else:
        raise UnsettledError("factor(x, levels = c(...), labels = c(...))")
    if labels is not None:
        scale, codes = label_codes(labels, len(scale.levels))
        values = recode(values, codes)
    return Vector(replace(scale, ordered=ordered or vector.scale.ordered, declared=True), values)


def not_numbers_error(scale: Scale) -> OperandError:
    return OperandError(f"it needs numbers, and got {scale.kind}")


def _cut(vector: Vector, *settings: Literals | None) -> Vector:
    if vector.scale.kind is not Kind.NUMBER:
        raise not_numbers_error(vector.scale)
    (breaks, right, closes_all, scale, codes), x = read_intervals(*settings), vector.values
    places = np.searchsorted(breaks, x, "left" if right else "right")
    if closes_all and breaks:
        places[x == breaks[0 if right else -1]] = 1 if right else len(codes)
    return Vector(scale, np.array([np.nan, *codes, np.nan])[places])


class Intervals(NamedTuple):
    breaks: list[float]
    right: bool  # they are (low, high]
    closes_all: bool  # the outer end that would be open is closed too
    scale: Scale  # of the result
    codes: list[int]  # each interval's value on it


def read_intervals(
    breaks: Any,
    labels: Literals | None = None,
    include_lowest: Literals | None = None,
    right: Literals | None = None,
    digits: Literals | None = None,
    ordered: Literals | None = None,
) -> Intervals:
    """From the settings of `cut`."""
    if len(breaks) == 1:
        raise UnsettledError("cut(x, c(...))")
    if not all(type(own) is float and own == own for own in breaks) or len({*breaks}) < len(breaks):
        raise OperandError("its breaks must be numbers that all differ")
    breaks, is_right = sorted(breaks), _flag("right", right, True)
    closes_all, count = _flag("include.lowest", include_lowest, False), max(len(breaks) - 1, 0)
    if labels == (False,):
        return Intervals(breaks, is_right, closes_all, NUMBERS, list(range(1, count + 1)))
    if labels is None:
        least = 3 if digits is None else max(1, read_digits(digits))
        labels = _interval_labels(breaks, is_right, closes_all, least)
    scale, codes = label_codes(labels, count)
    scale = replace(scale, ordered=_flag("ordered_result", ordered, False), declared=True)
    return Intervals(breaks, is_right, closes_all, scale, codes)


def _interval_labels(breaks: list[float], right: bool, closes_all: bool, least: int) -> Literals:
    """As R's, with as many digits as tell the breaks apart."""
    for digits in range(least, 18):
        texts = [f"{own + 0.0:.{digits}g}".replace("inf", "Inf") for own in breaks]
        if len(set(texts)) == len(texts):
            break
    if texts[:1] == ["-Inf"] and texts[-1] == "Inf":
        texts[-1] = " Inf"
    labels = [f"({low},{high}]" if right else f"[{low},{high})" for low, high in pairwise(texts)]
    if closes_all and labels:
        outer = 0 if right else -1
        labels[outer] = f"[{labels[outer][1:-1]}]"
    return tuple(labels)


def _flag(name: str, given: Literals | None, default: bool) -> bool:
    if given not in (None, (True,), (False,)):
        raise OperandError(f"{name} must be TRUE or FALSE")
    return default if given is None else bool(given[0])


def _as_factor(vector: Vector) -> Vector:
    scale, values = as_categories(vector, _check_levels)
    return Vector(replace(scale, declared=True), values)


class Function(NamedTuple):
    apply: Callable[..., Vector]
    parameters: tuple[str, ...] = ("x",)
    optional: int = 0
    has_settings: bool = False  # after its first argument come lists of constants


FACTORS = ("factor", "ordered", "as.factor")
INEQUALITIES = ("<", "<=", ">", ">=")
_PAIR, _FACTOR = ("x", "y"), ("x", "levels", "labels")
_CUT = ("x", "breaks", "labels", "include.lowest", "right", "dig.lab", "ordered_result")
_BINARY: dict[str, Callable[..., Floats]] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power,
    "%%": partial(_divided, np.mod), "%/%": partial(_divided, np.floor_divide),
    "pmin": np.minimum, "pmax": np.maximum,
}  # fmt: skip
_UNARY = {
    "log10": np.log10, "log2": np.log2, "log1p": np.log1p, "exp": np.exp, "sqrt": np.sqrt,
    "abs": np.abs, "floor": np.floor, "ceiling": np.ceil, "trunc": np.trunc,
}  # fmt: skip
COMPARISONS = {
    "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal,
    "==": np.equal, "!=": np.not_equal,
}  # fmt: skip

FUNCTIONS: dict[str, Function] = {
    **{name: Function(partial(_arithmetic, f), _PAIR) for name, f in _BINARY.items()},
    **{name: Function(partial(_arithmetic, f)) for name, f in _UNARY.items()},
    **{name: Function(partial(_compare, f), _PAIR) for name, f in COMPARISONS.items()},
    "&": Function(partial(_connect, False), _PAIR),
    "|": Function(partial(_connect, True), _PAIR),
    "!": Function(_negate),
    "%in%": Function(_is_in, ("x", "table"), has_settings=True),
    "match": Function(_match, ("x", "table"), has_settings=True),
    "round": Function(_round, ("x", "digits"), 1, has_settings=True),
    "cut": Function(_cut, _CUT, len(_CUT) - 2, has_settings=True),
    "as.numeric": Function(_as_numeric),
    "as.character": Function(_as_character),
    "log": Function(partial(_arithmetic, _log), ("x", "base"), optional=1),
    "is.na": Function(_is_missing),
    "ifelse": Function(_ifelse, ("test", "yes", "no")),
    "factor": Function(partial(_factor, False), _FACTOR, 2, has_settings=True),
    "ordered": Function(partial(_factor, True), _FACTOR, 2, has_settings=True),
    "as.factor": Function(_as_factor),
}
