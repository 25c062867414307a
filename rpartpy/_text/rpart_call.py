"""The call as R would echo it. Values that run over the rows are counted, never shown."""

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

_BREAK_AFTER = 60
_PER_ROW = ("weights", "freq_weights", "survey_weights", "clusters", "strata", "subset", "xval")


def echo_arguments(given: Mapping[str, Any], most: int = 100) -> dict[str, str]:
    """An array of more than `most` values is only counted."""
    return {name: _deparse(value, most, name) for name, value in given.items() if value is not None}


def _listed(arguments: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {text}" for name, text in arguments.items())


def _deparse(value: Any, most: int, name: object = None) -> str:
    if isinstance(value, str):
        return value if name in ("formula", "data", *_PER_ROW) else f'"{value}"'
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, numbers.Real):
        return f"{float(value):.15g}"
    if isinstance(value, Mapping):
        function = "rpart.control" if name == "control" else "list"
        return f"{function}({_listed(echo_arguments(value, most))})"
    if isinstance(value, list | tuple):
        value = np.array(value, object)  # a user's method may take ragged parms
    if np.ndim(value) == 0:
        return repr(value) if name == "seed" else f"<{type(value).__name__}>"
    if name in _PER_ROW or np.size(value) > most:
        return f"<{np.size(value)} values>"
    items = ", ".join(_deparse(item, most) for item in np.asarray(value).tolist())
    return f"c({items})" if np.ndim(value) == 1 else f"rbind({items})"


def call_lines(arguments: Mapping[str, str]) -> list[str]:
    """R starts a new line after a comma or a plus sign, once a line is long enough."""
    text = f"rpart({_listed(arguments)})"
    lines, indent = [""], ""
    for piece in text.replace(", ", ", \0").replace(" + ", " + \0").split("\0"):
        if len(lines[-1]) - len(indent) > _BREAK_AFTER:
            lines.append(indent := "    ")
        lines[-1] += piece
    return lines
