"""Four things that numba cannot be told in Python. `lowering.py` has their compiled forms."""

from typing import Any, TypeVar

from rpartpy._types import Floats

Group = TypeVar("Group", bound=tuple[Any, ...])


def by_reference(group: Group) -> Group:
    """A named tuple that kernels hand on by its address, where numba would copy every field."""
    return group


def add_pair(table: Floats, cell: Any, first: float, second: float) -> None:
    """Add to two neighbouring cells, counted row by row, with one vector instruction."""
    table.flat[cell] += first
    table.flat[cell + 1] += second


def set_pair(table: Floats, cell: Any, first: float, second: float) -> None:
    """As `add_pair`, but replacing what the cells held."""
    table.flat[cell], table.flat[cell + 1] = first, second


def prefetch(vector: Any, position: Any) -> None:
    """Start to bring an entry into the cache."""
