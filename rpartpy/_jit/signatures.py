"""An entry's argument types, read from its annotations. Compiled code trusts what it is given.

`Floats`, `Ints` and `Mask` are C-contiguous, with one dimension, of float64, int64 and bool.
`Annotated` gives another dtype or number of dimensions, as in `Annotated[Ints, np.uint32, 2]`.
"""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, get_args, get_origin

import numpy as np

from rpartpy._types import Floats, Ints, Mask

_DTYPES: dict[Any, type] = {Floats: np.float64, Ints: np.int64, Mask: np.bool_}
_SCALARS: dict[type, tuple[type, ...]] = {
    int: (int, np.integer),
    float: (float, int, np.floating, np.integer),
    bool: (bool, np.bool_),
}


class Array(NamedTuple):
    dtype: np.dtype[Any]
    ndim: int


class Group(NamedTuple):
    """A named tuple, or an entry's arguments."""

    kind: Any
    fields: dict[str, "Type"]


Type = Array | Group | type


def signature_of(function: Callable[..., Any]) -> Group:
    names = inspect.signature(function).parameters
    return Group(tuple, {name: _type_of(function.__annotations__[name]) for name in names})


def _type_of(hint: Any) -> Type:
    if hint in _SCALARS:
        return hint
    if hasattr(hint, "_fields"):
        return Group(hint, {name: _type_of(own) for name, own in hint.__annotations__.items()})
    base, *details = get_args(hint) if get_origin(hint) is Annotated else [hint]
    ndim = next((detail for detail in details if isinstance(detail, int)), 1)
    dtype = next((detail for detail in details if not isinstance(detail, int)), _DTYPES[base])
    return Array(np.dtype(dtype), ndim)


def checked(function: Callable[..., Any], compiled: Callable[..., Any]) -> Callable[..., Any]:
    """`compiled`, behind a check that the arguments are what `function` declares."""
    signature = signature_of(function)

    def call(*arguments: Any) -> Any:
        if (path := _misfit(arguments, signature)) is not None:
            raise TypeError(
                f"The kernel {function.__name__}{path} got the wrong type. This is a bug."
            )
        return compiled(*arguments)

    return call


def _misfit(values: Any, group: Group) -> str | None:
    """The way to the first field of the wrong type, if there is one."""
    if type(values) is not group.kind or len(values) != len(group.fields):
        return ""
    for value, (name, wanted) in zip(values, group.fields.items(), strict=True):
        if isinstance(wanted, Array):
            is_array = isinstance(value, np.ndarray) and value.ndim == wanted.ndim
            if not (is_array and value.dtype == wanted.dtype and value.flags.c_contiguous):
                return f".{name}"
        elif isinstance(wanted, Group):
            if (path := _misfit(value, wanted)) is not None:
                return f".{name}{path}"
        elif not isinstance(value, _SCALARS[wanted]):
            return f".{name}"
    return None
