"""Which columns come near to naming their rows."""

import re

import pandas as pd

from rpartpy._data.scale import Scale

# A column with over MAX_RARE_LEVELS levels of under MIN_LEVEL_ROWS rows each is like an ID.
MAX_RARE_LEVELS = 20
MIN_LEVEL_ROWS = 5
ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])id$|^id[\W_])|[a-z]I[dD]$|^(?:Unnamed: \d+|index|__index_level_0__|rownames|)$"
)


def may_name_rows(scale: Scale) -> bool:
    """Return whether its levels could be IDs. Bands and ordered numbers cannot."""
    if scale.ordered:
        return has_text_levels(scale)
    return not all(isinstance(level, pd.Interval) for level in scale.levels)


def has_text_levels(scale: Scale) -> bool:
    return any(isinstance(level, str) for level in scale.levels)
