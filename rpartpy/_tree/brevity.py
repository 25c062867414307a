"""Cuts with fewer digits, for readers. Routing, SQL and saved fits keep the exact ones."""

import math
from collections.abc import Collection, Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np

from rpartpy._data.scale import SECONDS_PER_DAY, Kind
from rpartpy._tree.model import Model, Training
from rpartpy._tree.names import Cuts
from rpartpy._tree.structure import Split

SHORT_DIGITS = 3  # such a cut, like R's 2.45, is left as readers know it
_NOISE = 2e-7  # of single precision
_IN_SECONDS = (Kind.DATETIME, Kind.INSTANT, Kind.DURATION, Kind.TIME)


def shortest_cuts(model: Model, training: Training) -> Cuts:
    """For each long cut, the number of fewest digits that divides its node's rows the same way.

    A cut that several nodes share gets one number that suits them all.
    """
    tree, gaps = model.tree, dict[tuple[str, float], tuple[float, float]]()
    given = {cut for edit in model.edits if edit.division for cut in edit.division.cuts}
    times = {v.name for v in model.schema.predictors if v.scale.kind in _IN_SECONDS}
    if splits := list(_long_splits(model, times)):
        first, stop = tree.preorder_spans
        places = first.astype(np.min_scalar_type(len(tree)))[training.ends]
        order = places.argsort(kind="stable")
        bounds = np.append(0, np.bincount(places, minlength=len(tree)).cumsum())
    for node, name, split in splits:
        values = training.design.x[split.variable].take(
            order[bounds[first[node]] : bounds[stop[node]]]
        )
        for cut, shown in zip(split.breaks.tolist(), split.shown.tolist(), strict=True):
            # A floating code stands between two cuts that are a bit apart.
            neighbours = (math.nextafter(shown, way) for way in (-math.inf, math.inf))
            if shown in given or any(own in split.shown for own in neighbours):
                continue
            is_below = values <= cut if tree.right_closed else values < cut
            low, high = gaps.get((name, shown), (-math.inf, math.inf))
            gaps[name, shown] = (
                np.fmax.reduce(np.where(is_below, values, low), initial=low),
                np.fmin.reduce(np.where(is_below, high, values), initial=high),
            )
    cuts: dict[str, dict[float, float]] = {}
    for (name, cut), (low, high) in gaps.items():
        if math.isinf(low) or math.isinf(high):
            continue
        shorten = _roundest_time if name in times else _shortest
        if (short := shorten(cut, low, high, tree.right_closed)) != cut:
            cuts.setdefault(name, {})[cut] = short
    return cuts


def rounded_cuts(model: Model, digits: int) -> Cuts:
    """To so many significant digits, wherever the rows lie."""
    cuts: dict[str, dict[float, float]] = {}
    for _, name, split in _long_splits(model):
        own = {cut: float(f"{cut:.{digits}g}") for cut in split.shown.tolist()}
        cuts.setdefault(name, {}).update(own)
    return cuts


def _long_splits(model: Model, times: Collection[str] = ()) -> Iterator[tuple[int, str, Split]]:
    """Those on fractions, and on these times."""
    tree, predictors = model.tree, model.schema.predictors
    is_long = [v.name in times or (v.scale.kind is Kind.NUMBER and not v.whole) for v in predictors]
    for node in np.flatnonzero(~tree.is_leaf)[np.take(is_long, tree.primary_variables)].tolist():
        split = tree.primary(node)
        yield node, predictors[split.variable].name, split


def _roundest_time(cut: float, low: float, high: float, right_closed: bool) -> float:
    """A whole day, hour, minute or second. After `<=`, a reader may take all of it as meant."""
    for unit in (SECONDS_PER_DAY, 3600, 60, 1):
        sides = (float(unit * way(cut / unit)) for way in (math.ceil, math.floor))
        if fitting := [
            time
            for time in sides
            if (low <= time <= high - unit if right_closed else low < time <= high)
        ]:
            return min(fitting, key=lambda time: abs(time - cut))
    return cut


def _shortest(cut: float, low: float, high: float, right_closed: bool) -> float:
    """`low` and `high` are the nearest values on the cut's two sides."""

    def divides(number: float) -> bool:
        return low <= number < high if right_closed else low < number <= high

    short = float(f"{cut:.{SHORT_DIGITS}g}")
    if short == cut:
        return cut
    if math.isclose(short, cut, rel_tol=_NOISE) and divides(short):
        return short
    exact = Decimal(repr(cut))
    for digits in range(1, len(exact.as_tuple().digits)):
        sides = (float(Context(digits, way).plus(exact)) for way in (ROUND_CEILING, ROUND_FLOOR))
        if fitting := list(filter(divides, sides)):
            return min(fitting, key=lambda number: abs(number - cut))
    return cut
