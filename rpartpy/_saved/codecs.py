"""Plain values to and from JSON. Reading trusts nothing, and says where a value is wrong."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rpartpy._data.scale import EXACT_INTEGERS
from rpartpy._messages import listing

_NOT_FINITE = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}


class FormatError(ValueError):
    """A saved fit is not what `save` writes. `path` leads to the value, outermost first."""

    path: tuple[str | int, ...] = ()


class Codec(NamedTuple):
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


def require(condition: Any, problem: str) -> None:
    if not condition:
        raise FormatError(problem)


def _read_at(step: str | int, codec: Codec, value: Any) -> Any:
    try:
        return codec.read(value)
    except FormatError as error:
        error.path = (step, *error.path)
        raise


def _exactly(kind: type, meaning: str) -> Codec:
    def read(value: Any) -> Any:
        require(type(value) is kind, f"expected {meaning}")
        return value

    return Codec(kind, read)


def _write_number(value: float) -> float | str:
    if math.isfinite(value):
        return float(value)
    return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"


def _read_number(value: Any) -> float:
    if type(value) is float or (type(value) is int and abs(value) <= EXACT_INTEGERS):
        return float(value)
    require(type(value) is str and value in _NOT_FINITE, "expected a number")
    return _NOT_FINITE[value]


TEXT = _exactly(str, "text")
FLAG = _exactly(bool, "true or false")
NUMBER = Codec(_write_number, _read_number)
_LIST = _exactly(list, "a list")
_OBJECT = _exactly(dict, "an object")


def integer(low: int = 0, high: int = 2**63 - 1) -> Codec:
    def read(value: Any) -> int:
        if type(value) is not int or not low <= value <= high:
            raise FormatError(f"expected a whole number from {low} to {high}")
        return value

    return Codec(int, read)


def one_of(*names: str) -> Codec:
    def read(name: Any) -> str:
        if TEXT.read(name) not in names:
            raise FormatError(f"expected one of {listing(names, len(names))}")
        return name

    return Codec(str, read)


def optional(codec: Codec) -> Codec:
    return Codec(
        lambda value: None if value is None else codec.write(value),
        lambda value: None if value is None else codec.read(value),
    )


def many(codec: Codec, collect: Callable[[list[Any]], Any] = tuple) -> Codec:
    def write(items: Any) -> list[Any]:
        return list(map(codec.write, items.tolist() if isinstance(items, np.ndarray) else items))

    return Codec(
        write,
        lambda items: collect([_read_at(k, codec, v) for k, v in enumerate(_LIST.read(items))]),
    )


def integers(codec: Codec) -> Codec:
    return many(codec, lambda items: np.array(items, np.int64))


def _matrix(rows: list[Any]) -> np.ndarray:
    require(len(set(map(len, rows))) < 2, "expected rows of one length")
    return np.array(rows, np.float64) if rows else np.zeros((0, 0))


NUMBERS = many(NUMBER, np.array)
MATRIX = many(many(NUMBER), _matrix)


def by_name(codec: Codec) -> Codec:
    return Codec(
        lambda items: {name: codec.write(value) for name, value in items.items()},
        lambda items: {name: _read_at(name, codec, v) for name, v in _OBJECT.read(items).items()},
    )


def record(**fields: Codec) -> Codec:
    """An object with just these fields."""

    def read(value: Any) -> dict[str, Any]:
        if wrong := _OBJECT.read(value).keys() ^ fields.keys():
            raise FormatError(f"missing or unknown fields: {listing(sorted(wrong))}")
        return {name: _read_at(name, codec, value[name]) for name, codec in fields.items()}

    return Codec(lambda value: {name: fields[name].write(value[name]) for name in fields}, read)


def tagged(**forms: Codec) -> Codec:
    """One of several forms, as an object whose only field names the form."""

    def read(value: Any) -> dict[str, Any]:
        if len(_OBJECT.read(value)) != 1 or value.keys() - forms.keys():
            raise FormatError(f"expected one field of {listing(forms, len(forms))}")
        ((tag, content),) = value.items()
        return {tag: _read_at(tag, forms[tag], content)}

    return Codec(lambda value: {tag: forms[tag].write(value[tag]) for tag in value}, read)
