"""Category levels and class labels in JSON, each in its own type."""

import datetime
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from rpartpy._saved.codecs import (
    NUMBER,
    TEXT,
    Codec,
    FormatError,
    integer,
    many,
    one_of,
    optional,
    record,
    tagged,
)

_TICKS = integer(1 - 2**63)
_UNIT = one_of("s", "ms", "us", "ns")


def _write(level: Any) -> Any:
    if isinstance(level, np.number):  # the end of an interval
        level = level.item()
    if type(level) in (str, bool, int) or (type(level) is float and math.isfinite(level)):
        return level
    if type(level) not in _TAGS:
        raise TypeError(
            f"A fit with levels of type {type(level).__name__}, such as {level!r:.60}, cannot be "
            "saved. Convert them to text, with .cat.rename_categories(str), and refit."
        )
    return _OTHERS.write({_TAGS[type(level)]: level})


def _read(value: Any) -> Any:
    if type(value) in (str, bool, int, float):
        return value
    try:
        (level,) = _OTHERS.read(value).values()
        if pd.isna(level):
            raise ValueError("a level cannot be missing")
        hash(level), str(level)  # both fail for some times that can be constructed
    except (ValueError, TypeError, LookupError, ArithmeticError, NotImplementedError) as error:
        raise FormatError(f"expected a level ({error!s:.200})") from None
    return level


LEVEL = Codec(_write, _read)


def _as(codec: Codec, write: Callable[[Any], Any], read: Callable[[Any], Any]) -> Codec:
    return Codec(lambda level: codec.write(write(level)), lambda value: read(codec.read(value)))


def _made(make: Callable[..., Any], describe: Callable[[Any], Any], **fields: Codec) -> Codec:
    return _as(record(**fields), describe, lambda arguments: make(**arguments))


def _describe_time(time: pd.Timestamp) -> dict[str, Any]:
    # A zone without a standard name is kept as its offset, which the text holds.
    zone = getattr(time.tzinfo, "key", None) or getattr(time.tzinfo, "zone", None)
    return {"time": time.isoformat(), "unit": time.unit, "zone": zone}


def _timestamp(time: str, unit: str, zone: str | None) -> pd.Timestamp:
    parsed = pd.to_datetime(time, format="ISO8601").as_unit(unit)
    return parsed if zone is None else parsed.tz_convert(ZoneInfo(zone))


def _timedelta(ticks: int, unit: Any) -> pd.Timedelta:
    return pd.Timedelta(np.timedelta64(ticks, unit))


def _iso(kind: Any) -> Codec:
    return _as(TEXT, kind.isoformat, kind.fromisoformat)


_FORMS: list[tuple[str, type, Codec]] = [
    ("float", float, NUMBER),
    ("decimal", Decimal, _as(TEXT, str, Decimal)),
    ("uuid", UUID, _as(TEXT, str, UUID)),
    ("bytes", bytes, _as(TEXT, bytes.hex, bytes.fromhex)),
    ("tuple", tuple, many(LEVEL)),
    ("date", datetime.date, _iso(datetime.date)),
    ("time", datetime.time, _iso(datetime.time)),
    ("datetime", datetime.datetime, _iso(datetime.datetime)),
    (
        "timestamp",
        pd.Timestamp,
        _made(_timestamp, _describe_time, time=TEXT, unit=_UNIT, zone=optional(TEXT)),
    ),
    (
        "timedelta",
        pd.Timedelta,
        _made(
            _timedelta,
            lambda span: {"ticks": span.asm8.view(np.int64), "unit": span.unit},
            ticks=_TICKS,
            unit=_UNIT,
        ),
    ),
    (
        "period",
        pd.Period,
        _made(
            pd.Period,
            lambda period: {"ordinal": period.ordinal, "freq": period.freqstr},
            ordinal=integer(-(2**62), 2**62),
            freq=TEXT,
        ),
    ),
    (
        "interval",
        pd.Interval,
        _made(
            pd.Interval,
            lambda band: {"left": band.left, "right": band.right, "closed": band.closed},
            left=LEVEL,
            right=LEVEL,
            closed=TEXT,
        ),
    ),
]
_TAGS = {kind: tag for tag, kind, _ in _FORMS}
_OTHERS = tagged(**{tag: codec for tag, _, codec in _FORMS})
