"""The three types of predictor, which say what categories may be joined."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from rpartpy._data.collation import plain_spelling
from rpartpy._data.scale import Scale, level_text, plain_level
from rpartpy._messages import choice, listing

KINDS = ("monotonic", "free", "floating")
_SPSS_NAMES = {"ordinal": "monotonic", "nominal": "free"}
# Merging compares every pair of a free predictor's categories, in every node.
MAX_CATEGORIES = 1_000


@dataclass(frozen=True, init=False)
class Monotonic:
    """Ordered categories: only neighbours may join. Missing values float.

    Parameters
    ----------
    order : list, optional
        The categories from low to high. Numbers and ordered categoricals need none.

    Examples
    --------
    >>> import rpartpy as rp
    >>> types = {"size": rp.Monotonic(order=["S", "M", "L"])}
    """

    order: tuple[Hashable, ...] | None
    kind: ClassVar[str] = "monotonic"
    categories: ClassVar[tuple[Hashable, ...]] = ()

    def __init__(self, order: Iterable[Hashable] | None = None) -> None:
        object.__setattr__(self, "order", _read_order(order))


@dataclass(frozen=True)
class Free:
    """Unordered categories: any two may join. Missing values are one more category.

    Examples
    --------
    >>> import rpartpy as rp
    >>> types = {"postcode": rp.Free()}
    """

    kind: ClassVar[str] = "free"
    categories: ClassVar[tuple[Hashable, ...]] = ()
    order: ClassVar[None] = None


@dataclass(frozen=True, init=False)
class Floating:
    """Ordered categories, and one more that may join any group or stand alone.

    Parameters
    ----------
    category : optional
        The code that floats, such as "?" or 99, or a list of codes that float together. Missing
        values float with them. A code need not occur in the data.
    order : list, optional
        The other categories from low to high. Numbers and ordered categoricals need none.

    Examples
    --------
    >>> import rpartpy as rp
    >>> types = {"rating": rp.Floating(["Refused", "Not asked"])}
    """

    category: Hashable
    order: tuple[Hashable, ...] | None
    kind: ClassVar[str] = "floating"

    def __init__(self, category: Any = None, order: Iterable[Hashable] | None = None) -> None:
        given = category if pd.api.types.is_list_like(category) else [category]
        codes = tuple(dict.fromkeys(_known_levels(given)))
        object.__setattr__(self, "category", codes[0] if len(codes) == 1 else codes or None)
        object.__setattr__(self, "order", _read_order(order))

    @property
    def categories(self) -> tuple[Hashable, ...]:
        """The floating codes, however many."""
        if isinstance(self.category, tuple):
            return self.category
        return () if self.category is None else (self.category,)


PredictorType = Monotonic | Free | Floating


def read_type(value: Any, what: str) -> PredictorType:
    """The type that `value` is or names."""
    if isinstance(value, PredictorType):
        return value
    if isinstance(value, type) and issubclass(value, PredictorType):
        return value()
    kind = choice(what, value, (*KINDS, *_SPSS_NAMES))
    types: dict[str, PredictorType] = {t.kind: t for t in (Monotonic(), Free(), Floating())}
    return types[_SPSS_NAMES.get(kind, kind)]


def arranged(
    scale: Scale, used: Iterable[int], declared: PredictorType, name: str
) -> tuple[list[Any], list[Any]]:
    """The levels in their declared order, and those that float.

    `used` holds the codes that occur in the data.
    """
    occurring = [scale.levels[code] for code in used]
    floating = list(dict.fromkeys(_own_spelling(scale, code) for code in declared.categories))
    spellings = {plain_spelling(level_text(x)): x for x in occurring if x not in floating}
    for code in floating:
        near = spellings.get(plain_spelling(level_text(code)))
        if near is not None and code not in occurring:
            raise ValueError(
                f"The floating category {code!r} does not occur in {name}, and {near!r} does. "
                "Spell it as the data does."
            )
    order = scale.levels if declared.order is None else declared.order
    levels = [own for level in order if (own := _own_spelling(scale, level)) not in floating]
    if len(set(levels)) < len(levels):
        raise ValueError(f"The order of {name} names a category twice. Give each once.")
    if left_out := set(occurring).difference(levels, floating):
        raise ValueError(
            f"The order of {name} leaves out {listing(x for x in occurring if x in left_out)}. "
            "Add every value to order=, or name one as the floating category: "
            "rp.Floating(category, order=[...])."
        )
    return levels, floating


def _own_spelling(scale: Scale, level: Hashable) -> Hashable:
    code = scale.find(level)
    return level if code is None else scale.levels[code]


def _read_order(order: Any) -> tuple[Hashable, ...] | None:
    if order is None:
        return None
    if not pd.api.types.is_list_like(order, allow_sets=False) or isinstance(order, Mapping):
        raise TypeError(f"order must be a list of categories from low to high, not {order!r:.60}.")
    return _known_levels(order)


def _known_levels(levels: Iterable[Any]) -> tuple[Hashable, ...]:
    return tuple(plain_level(level) for level in levels if pd.isna(level) is not True)
