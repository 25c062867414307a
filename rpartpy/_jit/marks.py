"""The decorators that say which functions are kernels. They leave each function as it is."""

from collections.abc import Callable
from functools import wraps
from itertools import count
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

# By kernel, numba's options for it.
KERNELS: dict[Callable[..., Any], dict[str, Any]] = {}
ENTRIES: list[Callable[..., Any]] = []
HOOKS: dict[Callable[..., Any], dict[int, Callable[..., Any]]] = {}  # with their cases, by kind
INLINED = {"_nrt": False, "forceinline": True}
_kinds = count(1)


def kernel(function: Function) -> Function:
    """Let compiled code call `function`, which must not allocate or return arrays.

    That promise lets numba drop reference counts, whose atomic updates stall threads that share
    an array.
    """
    KERNELS[function] = {"_nrt": False, "forceinline": False}
    return function


def inlined(function: Function) -> Function:
    """A kernel for the body of a hot loop."""
    KERNELS[function] = INLINED
    return function


def allocating(function: Function) -> Function:
    """A kernel that may create and return arrays."""
    KERNELS[function] = {"_nrt": True, "forceinline": False}
    return function


def switched(declared: Callable[..., Any]) -> Any:
    """A hook, which runs the `case` for the `kind` of its first argument.

    If `declared` is a kernel, it serves the kinds that have no case.
    """
    cases: dict[int, Callable[..., Any]] = {}

    @wraps(declared)
    def hook(chooser: Any, *arguments: Any) -> Any:
        return cases.get(chooser.kind, declared)(chooser, *arguments)

    def case(kind: int) -> Callable[..., Any]:
        return lambda function: cases.setdefault(kind, inlined(function) if kind > 0 else function)

    hook.case = case  # type: ignore[attr-defined]
    HOOKS[hook] = cases
    return hook


def new_kind(is_compiled: bool = True) -> int:
    """A number for some cases of the hooks. Those under a negative one are only interpreted."""
    return next(_kinds) * (1 if is_compiled else -1)


def entry(function: Function) -> Function:
    """A kernel that Python calls, through `runner`. Its annotations are its one signature."""
    ENTRIES.append(function)
    return function


def export_name(function: Callable[..., Any]) -> str:
    return function.__name__.lstrip("_")
