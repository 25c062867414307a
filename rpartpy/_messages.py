"""Errors and warnings that name the cause and the remedy."""

import difflib
import functools
import importlib
import inspect
import math
import numbers
import sys
import warnings
from collections.abc import Callable, Collection, Iterable
from itertools import islice
from types import FrameType, ModuleType
from typing import Any, ParamSpec, TypeVar

import numpy as np

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class TreeWarning(UserWarning):
    """The call went ahead, but its data or settings are probably not what was meant."""


def warn(message: str) -> None:
    """Issue a TreeWarning that points at the user's own line."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "rpartpy":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, TreeWarning, stacklevel=level)


def listing(items: Iterable[object], most: int = 8) -> str:
    """The first few items, quoted, for use inside a message."""
    shown = [repr(item) for item in islice(items, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def unknown(what: str, name: object, known: Collection[object]) -> ValueError:
    """The error for a name that is not among `known`, suggesting the nearest one."""
    folded = {str(item).casefold().strip(): item for item in known}
    nearest = difflib.get_close_matches(str(name).casefold().strip()[:200], folded, n=1)
    hint = f"Did you mean {folded[nearest[0]]!r}?" if nearest else f"Choose from {listing(known)}."
    return ValueError(f"Unknown {what} {name!r}. {hint}")


def choice(what: str, value: object, options: Collection[str]) -> str:
    """The option that `value` spells, in any letter case or as a unique prefix, as R allows."""
    spelled = value.strip().casefold() if isinstance(value, str) else None
    matches = [option for option in options if option.casefold() == spelled]
    if spelled and not matches:
        matches = [option for option in options if option.casefold().startswith(spelled)]
    if len(matches) != 1:
        raise unknown(what, value, options)
    return matches[0]


def checks_keywords(
    **foreign: str,
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Make an unknown keyword argument suggest the nearest real one.

    `foreign` has the advice for the arguments that users know from other software.
    """

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        known = [name for name in inspect.signature(function).parameters if name != "self"]
        what = f"argument of {function.__name__}():"

        @functools.wraps(function)
        def checked(*positional: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            for name in keywords:
                if name in known:
                    continue
                if advice := foreign.get(name.replace(".", "_")):
                    raise TypeError(f"Unknown {what} {name!r}. {advice}")
                raise TypeError(*unknown(what, name, known).args)
            return function(*positional, **keywords)

        return checked

    return decorate


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a float, which must lie between `low` and `high`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a single number, not {value!r:.60}.")
    if not low <= float(value) <= high:
        span = f"between {low:.15g} and {high:.15g}" if high < math.inf else f"at least {low:.15g}"
        raise ValueError(f"{name} must be {span if low > -math.inf else 'a number'}, not {value}.")
    return float(value)


def whole_number(name: str, value: Any, low: float = 0, high: float = math.inf) -> int:
    """`value` as an int, which must lie between `low` and `high`."""
    if not number(name, value, low, high).is_integer():
        raise ValueError(f"{name} must be a whole number, not {value}.")
    return int(value)


def import_extra(module: str, package: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(f'This needs {package}. Install it: pip install "{package}"') from error


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r:.60}.")
    return bool(value)
