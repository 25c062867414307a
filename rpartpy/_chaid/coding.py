"""How each predictor's values become the categories that CHAID merges."""

import math
import sys
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from rpartpy._chaid.cuts import shortest_decimal, slack_cuts, widen_given_thresholds
from rpartpy._data.advice import advise
from rpartpy._data.blanks import NO_ANSWER
from rpartpy._data.conversion import values_in
from rpartpy._data.design import Design
from rpartpy._data.expression import Call, Constants
from rpartpy._data.labelled import Codebook
from rpartpy._data.scale import (
    Kind,
    Scale,
    Vector,
    as_categories,
    check_exact,
    precision_twins,
    recode,
    without_unused_levels,
)
from rpartpy._data.schema import Variable
from rpartpy._data.syntax import quoted
from rpartpy._messages import listing, warn, whole_number
from rpartpy._tree.structure import NONE, Split
from rpartpy._types import Floats, Ints, Mask
from rpartpy.merge.categories import (
    MAX_CATEGORIES,
    Floating,
    Free,
    Monotonic,
    PredictorType,
    arranged,
    read_type,
)

DEFAULT_BINS = 10
# A numeric predictor whose type is given keeps up to this many values as its categories.
MAX_KEPT_VALUES = 64


@dataclass(frozen=True)
class Coding:
    """Categories are numbered from 0. Missing values and the floating codes take the last, `size`.

    The others are a categorical variable's levels, or a numeric one's bins.
    """

    ordered: bool
    size: int
    breaks: Floats = field(default_factory=lambda: np.zeros(0))  # bins are (low, high]
    shown: Floats = field(default_factory=lambda: np.zeros(0))  # the breaks, for readers
    floating_values: tuple[float, ...] = ()  # of a numeric variable
    # The breaks are still to be found from the rows: for so many bins, or just above these edges.
    bins: int = 0
    edges: Floats | None = None

    def floats(self, values: Floats) -> Mask:
        """Which of a numeric variable's values are floating codes."""
        spans = map(_stored_span, self.floating_values)
        return np.any([(low <= values) & (values <= high) for low, high in spans], axis=0)

    def with_breaks(self, variable: Variable, tops: Floats, following: Floats) -> "Coding":
        """Cut between each bin's largest value and the training value that follows it."""
        # An infinite end of an interval would read as no end at all.
        breaks = shown = np.maximum(tops, -sys.float_info.max)
        is_calculated = isinstance(variable.expression, Call)
        if variable.scale.kind is Kind.NUMBER and self.edges is not None:
            breaks = widen_given_thresholds(shown, following, is_calculated)
        elif variable.scale.kind is Kind.NUMBER:
            breaks = slack_cuts(shown, following, is_calculated)
            floors = [-math.inf, *breaks.tolist()]
            shown = np.array(list(map(shortest_decimal, shown.tolist(), floors[1:], floors)))
        return replace(self, size=len(breaks) + 1, breaks=breaks, shown=shown)

    def split(self, variable: int, scale: Scale, groups: Ints) -> Split:
        """The split that gives each category its group. An empty one has NONE."""
        branches, missing = groups[:-1], int(groups[-1])
        present = np.flatnonzero(branches != NONE)
        if self.ordered and len(present):
            following = np.searchsorted(present, np.arange(self.size))
            branches = branches[present[np.minimum(following, len(present) - 1)]]
        if scale.is_category:
            floaters = np.full(len(scale.levels) - self.size, missing)
            return Split(variable, self.breaks, np.append(branches, floaters), missing)
        breaks, shown = self.breaks, self.shown
        for code in self.floating_values:
            low, high = _stored_span(code)
            below, above = np.searchsorted(shown, code), np.searchsorted(breaks, high, "right")
            below = min(below, np.searchsorted(breaks, np.nextafter(low, -np.inf)))
            above = max(above, np.searchsorted(shown, code, "right"))
            breaks = np.r_[breaks[:below], np.nextafter(low, -np.inf), high, breaks[above:]]
            shown = np.r_[shown[:below], np.nextafter(code, -np.inf), code, shown[above:]]
            branches = np.r_[branches[: below + 1], missing, branches[above:]]
        cuts = np.flatnonzero(np.diff(branches))
        if not len(cuts):  # the router takes a split without breaks for a categorical one
            return Split(variable, np.zeros(1), branches[[0, 0]], missing)
        return Split(variable, breaks[cuts], branches[np.append(cuts, -1)], missing, shown[cuts])


def _stored_span(code: float) -> tuple[float, float]:
    """The least and the greatest value that a floating code can be stored as."""
    spellings = {code, *precision_twins(code)}
    return min(spellings), max(spellings)


def read_types(predictor_types: Any) -> dict[Hashable, PredictorType]:
    if predictor_types is None:
        return {}
    if not isinstance(predictor_types, Mapping):
        raise TypeError(
            'predictor_types must be a dict by predictor, such as {"income": "monotonic"}, '
            f"not {predictor_types!r:.60}."
        )
    return {
        name: read_type(value, f"type of {name!r} in predictor_types:")
        for name, value in predictor_types.items()
    }


def code_predictors(
    design: Design, types: Mapping[Hashable, PredictorType], bins: Any
) -> tuple[Design, tuple[Coding, ...]]:
    """Each predictor's coding, and the design with its levels in that order. Writes to `design`."""
    schema = design.schema
    declared = {schema.position(name, "predictor_types"): kind for name, kind in types.items()}
    codebooks = [design.codebooks.get(name, Codebook()) for name in schema.names]
    declared = {
        j: _match_value_labels(kind, codebooks[j], schema.predictors[j].scale)
        for j, kind in declared.items()
    }
    own_bins = {}
    if isinstance(bins, Mapping):
        own_bins = {schema.position(name, "bins"): value for name, value in bins.items()}
        bins = DEFAULT_BINS
    bins = _bin_count("bins", bins)
    advise(design, {j: _settled_levels(kind, design, j) for j, kind in declared.items()})
    variables, codings = [], []
    for j, variable in enumerate(schema.predictors):
        name, vector, kind = variable.name, Vector(variable.scale, design.x[j]), declared.get(j)
        codebook = codebooks[j]
        if kind is None and not vector.scale.is_category and codebook.measure == "ordinal":
            kind = Monotonic()
        if kind not in (None, Free()) and vector.scale.is_category:
            vector = codebook._replace(measure="ordinal").as_measured(vector)
        if kind != Free() and _is_banded(variable):
            vector = Vector(replace(vector.scale, ordered=True), vector.values)
        if j in own_bins:
            coding = _binned(name, vector, kind or Monotonic(), own_bins[j])
        elif vector.scale.kind is Kind.LOGICAL and not (kind and _names_levels(kind)):
            coding = Coding(
                ordered=kind not in (None, Free()), size=2, breaks=np.zeros(1), shown=np.zeros(1)
            )
        elif vector.scale.is_category:
            vector, coding = _categorical(name, vector, kind)
        else:
            vector, coding = _numeric(variable, vector, kind, bins)
        if vector.scale is not variable.scale:
            design.x[j] = vector.values
            variable = replace(variable, scale=vector.scale, whole=False)
        if kind is not None and kind.categories:
            variable = _add_floating_codes(variable, coding, kind, codebook)
        variables.append(variable)
        codings.append(coding)
    return replace(design, schema=replace(schema, predictors=tuple(variables))), tuple(codings)


def _match_value_labels(kind: PredictorType, codebook: Codebook, scale: Scale) -> PredictorType:
    """Return `kind` with each category named as the column holds it: by its label, or its code."""
    names: Mapping[Any, Any] = codebook.label_codes
    if scale.is_category:
        names = {code: label for code, label in codebook.labels.items() if code not in scale.levels}
    if not names or kind == Free():
        return kind
    order = None if kind.order is None else [names.get(level, level) for level in kind.order]
    if isinstance(kind, Monotonic):
        return Monotonic(order)
    return Floating([names.get(code, code) for code in kind.categories] or None, order)


def _add_floating_codes(
    variable: Variable, coding: Coding, kind: PredictorType, codebook: Codebook
) -> Variable:
    codes = [code for code in kind.categories if isinstance(code, int | float)]
    labels = tuple(
        (float(code), codebook.labels[code]) for code in codes if code in codebook.labels
    )
    return replace(variable, floating_codes=coding.floating_values, code_labels=labels)


def _is_banded(variable: Variable) -> bool:
    """Whether its levels are the intervals of a `cut`, which R leaves unordered."""
    match variable.expression:
        case Call("cut", (_, Constants(breaks), *_)):
            return len(variable.scale.levels) == len(breaks) - 1
    return False


def _settled_levels(kind: PredictorType, design: Design, j: int) -> list[Hashable] | None:
    """The levels whose place the user has decided, or None if that is all of them."""
    is_ordered = design.schema.predictors[j].scale.ordered
    if kind == Free() or kind.order is not None or (kind == Floating() and is_ordered):
        return None
    return list(kind.categories)


def floating_values(types: Mapping[Hashable, PredictorType], scale: Scale) -> list[float]:
    """The floating codes, as a variable with this scale would hold them."""
    kinds = [] if scale.is_category else types.values()
    values = [value for kind in kinds for value in _floating_in(scale, kind)]
    return [spelling for value in values for spelling in (value, *precision_twins(value))]


def _floating_in(scale: Scale, kind: PredictorType) -> tuple[float, ...]:
    """A code of another type, such as "?" for numbers, is one that nobody chose."""
    values = (float(values_in(scale, [code])[0]) for code in kind.categories)
    return tuple(sorted(set(filter(math.isfinite, values))))


def _names_levels(kind: PredictorType) -> bool:
    return bool(kind.categories) or kind.order is not None


def _numeric(
    variable: Variable, vector: Vector, kind: PredictorType | None, bins: int
) -> tuple[Vector, Coding]:
    name = variable.name
    if kind is None:
        return vector, Coding(ordered=True, size=1, bins=bins)
    distinct = pd.unique(vector.values)
    distinct = np.sort(distinct[~np.isnan(distinct)])
    if kind == Free() or kind.order is not None:
        _check_count(name, len(distinct), kind)
    elif len(distinct) > MAX_KEPT_VALUES:
        return vector, _binned(name, vector, kind, bins)
    elif not kind.categories:
        return vector, Coding(ordered=True, size=1).with_breaks(
            variable, distinct[:-1], distinct[1:]
        )
    check_exact(distinct, repr(name))
    scale, values = as_categories(vector)
    return _categorical(name, Vector(replace(scale, ordered=kind != Free()), values), kind)


def _categorical(name: str, vector: Vector, kind: PredictorType | None) -> tuple[Vector, Coding]:
    kind = kind or (Monotonic() if vector.scale.ordered else Free())
    if len(vector.scale.levels) > MAX_CATEGORIES:
        vector = without_unused_levels(vector)
    scale, values = vector
    _check_count(name, len(kind.order or scale.levels), kind)
    if kind == Floating() and scale.ordered:
        _advise_naming_the_code(name, vector)
    if kind == Free() or (scale.ordered and not _names_levels(kind)):
        return vector, Coding(ordered=kind != Free(), size=len(scale.levels))
    used = np.unique(values[~np.isnan(values)]).astype(np.intp).tolist()
    order, floaters = arranged(scale, used, kind, repr(name))
    levels, size = order + floaters, len(order)
    if size > 2 and kind.order is None and not scale.ordered:
        raise _needs_order(name, kind, order)
    code = {level: position for position, level in enumerate(levels)}
    values = recode(values, [code.get(level, np.nan) for level in scale.levels])
    return Vector(Scale(Kind.CATEGORY, tuple(levels), True, True), values), Coding(True, size)


def _binned(name: str, vector: Vector, kind: PredictorType, bins: Any) -> Coding:
    if vector.scale.is_category or kind.order is not None:
        raise ValueError(
            f"{name!r} is used as categories, which cannot be binned. Take it out of bins."
        )
    coding = Coding(kind != Free(), size=1, floating_values=_floating_in(vector.scale, kind))
    if not pd.api.types.is_list_like(bins):
        return replace(coding, bins=_bin_count(f"bins for {name!r}", bins))
    edges = values_in(vector.scale, list(bins))
    breaks = edges[np.isfinite(edges)]
    ascending = not np.isnan(edges).any() and (edges[1:] > edges[:-1]).all()
    if not (ascending and 0 < len(breaks) < MAX_CATEGORIES):
        raise ValueError(
            f"bins for {name!r} must be a count, or 1 to {MAX_CATEGORIES - 1} edges in ascending "
            f"order that are {vector.scale.kind} like the column, not {listing(bins)}."
        )
    return replace(coding, edges=breaks)


def _bin_count(name: str, bins: Any) -> int:
    if pd.api.types.is_list_like(bins):
        raise TypeError('Give edges by predictor, such as bins={"age": [30, 45, 60]}.')
    return whole_number(name, bins, 2, MAX_CATEGORIES)


def _check_count(name: str, count: int, kind: PredictorType) -> None:
    if count > MAX_CATEGORIES:
        raise ValueError(
            f"{name!r} is a {kind.kind} predictor with more than {MAX_CATEGORIES:,} categories, "
            f"which is the limit. If it is an ID, leave it out (y ~ . - {quoted(name)}); if it "
            "holds numbers or dates, pass it as those and it is binned; otherwise group its values."
        )


def _advise_naming_the_code(name: str, vector: Vector) -> None:
    codes = [label for label in vector.scale.labels if NO_ANSWER.fullmatch(label)]
    if codes and not np.isnan(vector.values).any():
        warn(
            f"{name!r} is declared floating but has no missing values, so nothing floats. "
            f"If {codes[0]!r} should, declare it as rp.Floating({codes[0]!r})."
        )


def _needs_order(name: str, kind: PredictorType, levels: list[Hashable]) -> ValueError:
    codes = list(kind.categories)
    code = f"{codes if len(codes) > 1 else codes[0]!r}, " if codes else ""
    return ValueError(
        f"{name!r} is declared {kind.kind}, but its values have no order. List them from low to "
        f"high: predictor_types={{{name!r}: rp.{type(kind).__name__}({code}"
        f"order=[{listing(levels)}])}}, or make it an ordered categorical."
    )
