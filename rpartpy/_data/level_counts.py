"""Counting the observations of a term, in all and by level."""

import numpy as np

from rpartpy._data.blanks import is_blank
from rpartpy._data.identifiers import MAX_RARE_LEVELS, MIN_LEVEL_ROWS
from rpartpy._data.scale import (
    Vector,
)
from rpartpy._types import Floats


def count_levels(vector: Vector, frequencies: Floats | None) -> Floats:
    """Return the observations at each level."""
    level_count = len(vector.scale.levels)
    codes = np.fmin(vector.values, level_count).astype(np.intp)  # missing values come last
    return np.bincount(codes, frequencies, level_count + 1)[:level_count].astype(float)


def count_rare_levels(level_counts: Floats) -> int:
    return int(np.count_nonzero((level_counts > 0) & (level_counts < MIN_LEVEL_ROWS)))


def count_non_missing(vector: Vector, frequencies: Floats | None) -> int:
    """Return the observations with a value. Among many levels, one such as "none" is no value."""
    scale, values = vector
    is_missing = np.isnan(values)
    if len(scale.levels) > MAX_RARE_LEVELS:
        fillers = [code for code, label in enumerate(scale.labels) if is_blank(label)]
        if fillers:
            is_missing |= np.isin(values, fillers)
    if frequencies is None:
        return len(values) - int(np.count_nonzero(is_missing))
    return int(frequencies[~is_missing].sum())
