"""A column of new data in its training type, where that conversion is exact."""

import re
from datetime import date, time, timedelta
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from rpartpy._data.columns import read_series
from rpartpy._data.scale import (
    SECONDS_PER_DAY,
    TEMPORAL,
    Kind,
    Scale,
    Vector,
    Widened,
    are_truth_values,
    as_categories,
    is_coarse,
    recode,
    spelled_number,
    without_unused_levels,
)
from rpartpy._messages import listing
from rpartpy._types import Floats

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_ISO_TIME = re.compile(r"([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?")


def conform(vector: Vector, trained: Scale, name: str) -> Vector:
    kind = vector.scale.kind
    if kind is trained.kind and (not trained.is_category or vector.scale == trained):
        return vector
    if np.isnan(vector.values).all():
        return Vector(trained, vector.values)
    if trained.is_category:
        if kind is not Kind.CATEGORY and not _may_spell(trained, kind):
            raise _changed_type(name, kind, trained)
        vector = as_categories(vector)
        _check_unambiguous(vector, trained, name)
        return in_levels_of(trained, vector)
    if kind is Kind.CATEGORY:
        vector = _parse_levels(vector, trained, name)
    values = in_units_of(trained, vector)
    if values is None:
        raise _changed_type(name, vector.scale.kind, trained)
    return Vector(trained, values)


def in_units_of(scale: Scale, vector: Vector) -> np.ndarray | None:
    """Numbers or times as `scale` would hold them, or None if they are of another kind."""
    values = vector.values
    match vector.scale.kind, scale.kind:
        case Kind.NUMBER, Kind.LOGICAL:
            return values if are_truth_values(values) else None
        case Kind.DATE, Kind.DATETIME:
            return values * SECONDS_PER_DAY
        case Kind.DATETIME, Kind.DATE:
            return values / SECONDS_PER_DAY
        case Kind.DURATION, Kind.TIME:  # as some drivers return a TIME column
            return None if ((values < 0) | (values >= SECONDS_PER_DAY)).any() else values
        case Kind.LOGICAL, Kind.NUMBER:
            return values
    return values if vector.scale.kind is scale.kind else None


def in_levels_of(trained: Scale, vector: Vector) -> Vector:
    """Training levels keep their codes, and new levels follow them."""
    own, seen = vector.scale.levels, len(trained.levels)
    if own[:seen] == trained.levels and isinstance(vector.scale, Widened):
        return vector
    codes = [trained.find(level) for level in own]
    new = [level for level, code in zip(own, codes, strict=True) if code is None]
    fresh = count(seen)
    values = recode(vector.values, [next(fresh) if code is None else code for code in codes])
    levels = (*trained.levels, *new)
    widened = Widened(Kind.CATEGORY, levels, trained.ordered, trained.declared, seen=seen)
    return Vector(widened, values)


def _may_spell(trained: Scale, kind: Kind) -> bool:
    """Whether some training level is a value of this kind."""
    if trained.withheld not in (None, Kind.CATEGORY):
        return (trained.withheld in TEMPORAL) == (kind in TEMPORAL)
    if kind in TEMPORAL:
        return any(
            isinstance(level, date | time | timedelta)
            or _ISO_DATE.match(label)
            or _ISO_TIME.fullmatch(label)
            for level, label in zip(trained.levels, trained.labels, strict=True)
        )
    return not all(np.isnan(spelled_number(label)) for label in trained.labels)


def _check_unambiguous(vector: Vector, trained: Scale, name: str) -> None:
    """Codes such as 1.1 and 1.10 are one value once they have been read as numbers."""
    if any(map(is_coarse, vector.scale.levels)) and trained.outgrows_floats:
        raise TypeError(
            f"Column {name!r} held integers beyond 2^53 in the fit, and now holds floats, which "
            'may have rounded them. Read it with dtype="Int64".'
        )
    if not trained.homonyms:
        return
    for level in without_unused_levels(vector).scale.levels:
        if not isinstance(level, str) and level in trained.homonyms:
            raise TypeError(
                f"Column {name!r} held text in the fit, and now holds {level}, which could be "
                f"any of {listing(trained.homonyms[level])}. Read it as text, with dtype=str."
            )


def _parse_levels(vector: Vector, trained: Scale, name: str) -> Vector:
    """The numbers, truth values or ISO dates and times that a column of text spells."""
    scale, values = without_unused_levels(vector)
    texts = pd.Series(scale.labels, dtype=object).str.strip()
    if trained.kind is Kind.TIME:
        parsed = texts.map(
            lambda text: time.fromisoformat(text) if _ISO_TIME.fullmatch(text) else None
        )
    elif trained.kind in TEMPORAL:
        has_zone = texts.str[10:].str.contains("[-+Z]")
        zoned = bool(has_zone.any())
        complete = texts.where(texts.str.match(_ISO_DATE) & (has_zone == zoned))
        parsed = pd.to_datetime(complete, format="ISO8601", errors="coerce", utc=zoned)
    else:
        parsed = texts.map(spelled_number)
    if parsed.isna().any():
        raise _changed_type(name, f"text such as {texts[parsed.isna()].iloc[0]!r}", trained)
    converted = read_series(parsed, name)
    return Vector(converted.scale, recode(values, converted.values))


def _changed_type(name: str, found: str, trained: Scale) -> TypeError:
    levels = f" ({listing(trained.named, 4)})" if trained.named else ""
    return TypeError(
        f"Column {name!r} held {trained.kind}{levels} in the fit, and now holds {found}. "
        "Convert it back, with NaN for any missing values."
    )


def values_in(scale: Scale, given: list[Any]) -> Floats:
    """The user's numbers or times as a variable with this scale holds them, or else NaN."""
    try:
        is_spelled = scale.kind is Kind.DURATION and all(isinstance(x, str) for x in given)
        series = pd.Series(pd.to_timedelta(given) if is_spelled else given)
        return conform(read_series(series, "the cuts"), scale, "the cuts").values
    except (TypeError, ValueError):
        return np.full(len(given), np.nan)
