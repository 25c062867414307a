"""The settings that govern growth, as R's rpart.control has them."""

import inspect
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from rpartpy._cart.folds import DEFAULT_FOLDS
from rpartpy._cart.kernel.state import Rules
from rpartpy._messages import checks_keywords, number, unknown, whole_number

MAX_DEPTH = 30  # node numbers double at each level, and R keeps them in 32 bits
_HUGE = 2**31 - 1


class Control(dict[str, Any]):
    """Every setting. A fit takes those that were given or changed, so the rest can follow them."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        filled = read_rules(given)._asdict() | {"xval": DEFAULT_FOLDS}
        self._defaults = {name: filled[name] for name in SETTINGS if name not in given}
        super().__init__({name: given.get(name, filled[name]) for name in SETTINGS})

    def chosen(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in self.items()
            if name not in self._defaults or not np.array_equal(value, self._defaults[name])
        }


@checks_keywords()
def rpart_control(
    *,
    minsplit: int | None = None,
    minbucket: int | None = None,
    cp: float | None = None,
    maxcompete: int | None = None,
    maxsurrogate: int | None = None,
    usesurrogate: int | None = None,
    surrogatestyle: int | None = None,
    maxdepth: int | None = None,
    xval: Any = None,
) -> dict[str, Any]:
    """Check and collect settings for `rpart`, as a dict in which the rest have R's defaults.

    Parameters
    ----------
    minsplit : int, default 20, or 3 * minbucket
        The fewest rows in a node for a split to be tried.
    minbucket : int, default round(minsplit / 3)
        The fewest rows in a leaf.
    cp : float, default 0.01
        A split is kept only if it lowers the relative error by more than this.
    maxcompete : int, default 4
        How many runners-up `summary` lists at each split.
    maxsurrogate : int, default 5
        How many surrogates each split keeps for rows with a missing value.
    usesurrogate : {0, 1, 2}, default 2
        Such rows stay (0); try the surrogates (1); or try them, then follow the majority (2).
    surrogatestyle : {0, 1}, default 0
        Whether a surrogate's agreement is a share of all rows (0) or of those it can place (1).
    maxdepth : int, default 30
        The root has depth 0.
    xval : int or one label per row, default 10
        The cross-validation folds. 0 skips cross-validation.

    Examples
    --------
    >>> import rpartpy as rp
    >>> control = rp.rpart_control(minsplit=9)
    >>> control["minbucket"], control["cp"]
    (3, 0.01)
    """
    return Control({name: value for name, value in locals().items() if value is not None})


SETTINGS = tuple(inspect.signature(rpart_control).parameters)


def merge_settings(control: object, loose: Mapping[str, Any]) -> dict[str, Any]:
    """`control`, overridden by the loose arguments that were given."""
    if not isinstance(control, Mapping | None):
        raise TypeError(f"control must come from rpart_control(...), not be {control!r:.60}.")
    for name in control or ():
        if name not in SETTINGS:
            raise unknown("control setting", name, SETTINGS)
    pairs = [*(control or {}).items(), *loose.items()]
    return {name: value for name, value in pairs if value is not None}


def read_rules(given: Mapping[str, Any]) -> Rules:
    """The settings, checked and with their defaults filled in."""

    def count(name: str, default: float) -> float:
        value = number(name, given.get(name, default), low=0)
        if 0 < value < 1:
            raise ValueError(f"{name} is a count, not a share. Multiply {value:g} by the rows.")
        return min(value, _HUGE)

    minsplit = count("minsplit", 3 * count("minbucket", 0) if "minbucket" in given else 20)
    cp = number("cp", given.get("cp", 0.01))
    if not math.isfinite(cp):
        raise ValueError(f"cp must be a finite number such as 0.01, not {cp}.")
    return Rules(
        minsplit=int(minsplit),
        minbucket=max(1, int(count("minbucket", round(minsplit / 3)))),
        maxdepth=whole_number("maxdepth", given.get("maxdepth", MAX_DEPTH), 1, MAX_DEPTH),
        maxcompete=int(count("maxcompete", 4)),
        maxsurrogate=int(count("maxsurrogate", 5)),
        usesurrogate=whole_number("usesurrogate", given.get("usesurrogate", 2), 0, 2),
        surrogatestyle=whole_number("surrogatestyle", given.get("surrogatestyle", 0), 0, 1),
        cp=cp,
    )
