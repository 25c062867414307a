"""A formula's expressions as plain data, evaluated from a fixed table of functions."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from rpartpy._data.conversion import conform
from rpartpy._data.functions import (
    COMPARISONS,
    FACTORS,
    FUNCTIONS,
    INEQUALITIES,
    Literal,
    Literals,
    OperandError,
)
from rpartpy._data.scale import (
    LOGICALS,
    NUMBERS,
    Kind,
    Scale,
    Vector,
    decimal_twins,
    plain_level,
    text_vector,
)


@dataclass(frozen=True)
class Column:
    name: str


@dataclass(frozen=True)
class Constant:
    value: Literal


@dataclass(frozen=True)
class Constants:
    """R's c(...) or a:b, for %in% and for a function's settings."""

    values: Literals


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple["Expression", ...]


Expression = Column | Constant | Constants | Call


def columns_in(expression: Expression) -> Iterator[str]:
    if isinstance(expression, Column):
        yield expression.name
    elif isinstance(expression, Call):
        for argument in expression.arguments:
            yield from columns_in(argument)


def calls_in(expression: Expression) -> Iterator[Call]:
    if isinstance(expression, Call):
        yield expression
        for argument in expression.arguments:
            yield from calls_in(argument)


class LevelTest(NamedTuple):
    """A column, and the constants that a formula compares it with."""

    column: str
    constants: tuple[Hashable, ...]


def level_tests(expression: Expression) -> Iterator[LevelTest]:
    for call in calls_in(expression):
        if call.function in (*COMPARISONS, "%in%", "match", "factor", "ordered"):
            sides = [_unwrapped(argument)[0] for argument in call.arguments[:2]]
            values = [side.value for side in sides if isinstance(side, Constant)]
            values += [
                value for side in sides if isinstance(side, Constants) for value in side.values
            ]
            constants = tuple(plain_level(value) for value in values if value is not None)
            if constants or call.function in INEQUALITIES:
                yield from (LevelTest(s.name, constants) for s in sides if isinstance(s, Column))


def _unwrapped(expression: Expression) -> tuple[Expression, bool]:
    """What stands inside any factor() that lists no levels, and whether one is ordered()."""
    ordered = False
    while isinstance(expression, Call) and expression.function in FACTORS:
        if len(expression.arguments) > 1:
            break
        ordered, expression = ordered or expression.function == "ordered", expression.arguments[0]
    return expression, ordered


def evaluate(expression: Expression, read: Callable[[str], Vector]) -> Vector:
    """The expression's value in each row; a constant has one element."""
    match expression:
        case Column(name):
            return read(name)
        case Constant(str(text)):
            return text_vector(np.zeros(1, np.intp), [text])
        case Constant(value):
            scale = LOGICALS if isinstance(value, bool) else NUMBERS
            return Vector(scale, np.array([value], np.float64))
    assert isinstance(expression, Call), "a list of constants is only ever a setting"
    arguments: list[Any]
    if FUNCTIONS[expression.function].has_settings:
        arguments = [evaluate(expression.arguments[0], read), *settings_of(expression)]
    elif expression.function in INEQUALITIES:
        arguments = _in_their_own_order(expression.arguments, read)
    else:
        arguments = [evaluate(argument, read) for argument in expression.arguments]
    if expression.function in ("==", "!=") and all(map(_reads_a_column, expression.arguments)):
        arguments = list(map(_all_seen, arguments))
    for k, twins in twins_in(expression):
        arguments[k] = _as_decimals(arguments[k], twins)
    with np.errstate(all="ignore"):
        return FUNCTIONS[expression.function].apply(*arguments)


def _reads_a_column(expression: Expression) -> bool:
    return next(columns_in(expression), None) is not None


def _all_seen(vector: Vector) -> Vector:
    """Against another column, a new level counts as any other does."""
    scale, values = vector
    return Vector(Scale(scale.kind, scale.levels), values)


def twins_in(test: Call) -> Iterator[tuple[int, dict[float, float]]]:
    """Which side of a comparison or a cut is a column, and the `decimal_twins` that it meets.

    Limits are mostly written on values of the data, where single precision would tip them over.
    """
    sides = test.arguments[:2] if test.function in ("cut", *COMPARISONS) else (None, None)
    for k, (side, other) in enumerate(permutations(sides)):
        if isinstance(side, Column) and isinstance(other, Constant | Constants):
            yield k, decimal_twins([other.value] if isinstance(other, Constant) else other.values)


def _as_decimals(vector: Vector, twins: dict[float, float]) -> Vector:
    if not twins or vector.scale.kind is not Kind.NUMBER:
        return vector
    singles, decimals = np.array(list(twins.items())).T
    nearest = singles.searchsorted(values := vector.values).clip(max=len(singles) - 1)
    return Vector(NUMBERS, np.where(singles[nearest] == values, decimals[nearest], values))


def settings_of(call: Call) -> list[Literals | None]:
    """The lists that follow its first argument, with None for one that is left out."""
    return [own.values if isinstance(own, Constants) else None for own in call.arguments[1:]]


def _in_their_own_order(
    sides: tuple[Expression, ...], read: Callable[[str], Vector]
) -> list[Vector]:
    """The sides of an inequality, with ordered(x) standing for x in its own order.

    The levels of ordered(x) are those of the rows at hand, on which no row's result may depend.
    """
    inner, asked = zip(*map(_unwrapped, sides), strict=True)
    vectors = [evaluate(expression, read) for expression in inner]
    for k in np.flatnonzero(asked):
        scale, values = vectors[k]
        if scale.is_category:
            vectors[k] = Vector(replace(scale, ordered=True), values)
            continue
        try:
            vectors[1 - k] = conform(vectors[1 - k], scale, "")
        except TypeError:
            raise OperandError(f"it compares {scale.kind} with something else") from None
    return vectors
