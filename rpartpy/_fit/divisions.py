"""The `at` and `groups` of `split`, checked against the node's rows."""

from collections.abc import Callable, Hashable
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rpartpy._data.conversion import values_in
from rpartpy._data.scale import Kind, Scale
from rpartpy._data.schema import Variable
from rpartpy._messages import listing
from rpartpy._text.wording import cut_text, has_levels
from rpartpy._tree.edits import MISSING, Division
from rpartpy._types import Floats, Mask
from rpartpy.merge.categories import MAX_CATEGORIES


class Splittable(NamedTuple):
    """One predictor in one node."""

    node: int  # its number
    j: int
    variable: Variable
    values: Floats  # of the rows that have some weight
    floats: Callable[[Floats], Mask]  # which values go with the missing ones
    is_binary: bool  # rpart's, whose cuts also close their intervals on the left

    @property
    def scale(self) -> Scale:
        """Truth values are named as levels are."""
        own = self.variable.scale
        return Scale(Kind.CATEGORY, (False, True), True) if own.kind is Kind.LOGICAL else own


def read_division(own: Splittable, at: Any, groups: Any) -> Division:
    name = own.variable.name
    if at is not None and groups is not None:
        raise TypeError("Give split() either at= or groups=, not both.")
    if groups is not None and not has_levels(own.variable):
        raise ValueError(f"{name!r} holds {own.scale.kind}, not levels. Give its cuts as at=.")
    if at is None:
        return Division(own.j, groups=() if groups is None else _groups(own, groups))
    cuts = list(at) if pd.api.types.is_list_like(at) else [at]
    _check_count(own, len(cuts) + 1, "one cut")
    if not has_levels(own.variable):
        return Division(own.j, cuts=_cuts(own, cuts))
    if not own.scale.ordered:
        raise ValueError(f"The levels of {name!r} have no order to cut. Give them as groups=.")
    return Division(own.j, groups=_groups(own, _runs(own, cuts)))


def _check_count(own: Splittable, children: int, binary: str) -> None:
    if own.is_binary and children != 2:
        raise ValueError(f"An rpart split takes {binary}. For more, split its children in turn.")
    if not 2 <= children <= MAX_CATEGORIES:
        raise ValueError(
            f"A split needs 2 to {MAX_CATEGORIES:,} children, not {children:,}. To have none, "
            "use snip()."
        )


def _cuts(own: Splittable, given: list[Any]) -> list[float]:
    name, cuts = own.variable.name, values_in(own.scale, given)
    if not (np.isfinite(cuts).all() and (np.diff(cuts) > 0).all()):
        raise ValueError(
            f"at must be finite {own.scale.kind} like {name!r}, in ascending order, not "
            f"{listing(given)}."
        )
    known = own.values[~(np.isnan(own.values) | own.floats(own.values))]
    if not len(known):
        raise ValueError(f"No row of node {own.node} has a value of {name!r}. Split on another.")
    sides = np.searchsorted(cuts, known, "right" if own.is_binary else "left")
    for side in np.flatnonzero(np.bincount(sides, minlength=len(cuts) + 1) == 0).tolist():
        ends = [cut_text(own.variable, cut) for cut in cuts[max(side - 1, 0) : side + 1]]
        where = "between" if len(ends) > 1 else "above" if side else "below"
        low, high = (cut_text(own.variable, end) for end in (known.min(), known.max()))
        raise ValueError(
            f"The side {where} {' and '.join(ends)} would be empty: in node {own.node}, {name!r} "
            f"runs from {low} to {high}. Move that cut."
        )
    return cuts.tolist()


def _runs(own: Splittable, cuts: list[Any]) -> list[list[Hashable]]:
    """Ordered levels between cuts, which are levels or, among numbers, any number."""
    every = own.scale.levels
    levels: list[Any] = list(
        every[: np.count_nonzero(~own.floats(np.arange(len(every), dtype=float)))]
    )
    if floating := [cut for cut in cuts if (own.scale.find(cut) or 0) >= len(levels)]:
        raise ValueError(
            f"{floating[0]!r} floats, so it has no place in the order of {own.variable.name!r}. "
            "Cut at another level, or give groups=."
        )
    are_numbers = all(isinstance(x, Real) for x in [*levels, *cuts]) and levels == sorted(levels)
    if not are_numbers:
        cuts = [own.scale.code(cut, f"level of {own.variable.name!r}:") for cut in cuts]
    keys = levels if are_numbers else range(len(levels))
    ends = np.searchsorted(keys, cuts, "left" if own.is_binary else "right").tolist()
    if not (np.diff([0, *ends, len(levels)]) > 0).all():
        raise ValueError(
            f"at leaves a side with no level of {own.variable.name!r}, whose order is "
            f"{listing(levels)}. A cut's own level goes {'above' if own.is_binary else 'below'} "
            "it. Move that cut."
        )
    return [levels[start:stop] for start, stop in pairwise([0, *ends, len(levels)])]


def _groups(own: Splittable, given: Any) -> list[list[int]]:
    name, scale = own.variable.name, own.scale
    if not pd.api.types.is_list_like(given) or isinstance(given, dict):
        raise TypeError(f'groups must be lists of levels, as in [["a"], ["b"]], not {given!r:.60}.')
    named = [list(group) if pd.api.types.is_list_like(group) else [group] for group in given]
    _check_count(own, len(named), "two groups")
    groups = [[_code(own, level) for level in group] for group in named]
    # The floating levels and the missing values are one category.
    category = np.arange(len(scale.levels) + 1)
    category[:-1][own.floats(category[:-1].astype(float))] = category[MISSING] = MISSING
    codes = np.nan_to_num(own.values, nan=MISSING).astype(np.intp)
    present, homes = set(category[pd.unique(codes)].tolist()), dict[int, tuple[int, Any]]()
    for k, (group, levels) in enumerate(zip(groups, named, strict=True)):
        for code, level in zip(category[group].tolist(), levels, strict=True):
            home, first = homes.setdefault(code, (k, level))
            if home != k and code == MISSING and first != level:
                raise ValueError(
                    f"{first!r} and {level!r} of {name!r} float together. Put them in one group."
                )
            if home != k:
                raise ValueError(f"{level!r} of {name!r} is in two groups. Put it in one.")
        if present.isdisjoint(category[group].tolist()):
            raise ValueError(
                f"The group {levels!r:.100} would be empty: no row of node {own.node} has such a "
                f"value of {name!r}. Join it to another group."
            )
    if left_out := sorted(present - homes.keys() - {MISSING}):
        raise ValueError(
            f"Node {own.node} has {listing(scale.levels[code] for code in left_out)} of {name!r}, "
            "which is in no group. Put each level in one."
        )
    if own.is_binary and scale.ordered and min(map(max, groups)) >= max(map(min, groups)):
        raise ValueError(
            f"{name!r} is ordered, so rpart can only cut its order, {listing(scale.levels)}. Give "
            "two runs of it, or make it unordered and refit."
        )
    return groups


def _code(own: Splittable, level: Any) -> int:
    if pd.isna(level) is not True:
        return own.scale.code(level, f"level of {own.variable.name!r}:")
    if own.is_binary:
        raise ValueError("rpart places missing values by surrogates. Leave them out of groups.")
    return MISSING
