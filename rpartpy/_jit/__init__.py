"""Kernels: plain Python functions on arrays, which numba compiles when the package is built.

Where there is no such extension, or the kernels have changed since, they are compiled on first use.
"""

import importlib
import os
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from rpartpy._jit.digest import kernels_digest
from rpartpy._jit.marks import (
    Function,
    allocating,
    entry,
    export_name,
    inlined,
    kernel,
    new_kind,
    switched,
)
from rpartpy._jit.primitives import add_pair, by_reference, prefetch, set_pair
from rpartpy._jit.signatures import checked

__all__ = [
    "add_pair",
    "allocating",
    "by_reference",
    "entry",
    "inlined",
    "interpreted",
    "kernel",
    "new_kind",
    "prefetch",
    "runner",
    "set_pair",
    "switched",
]

EXTENSION = "rpartpy._kernels"
# Without the extension, this many loop passes are interpreted before anything is compiled. They
# take less time than importing numba, and cover a textbook example.
_INTERPRETED_STEPS = 300_000
_steps_interpreted = 0.0


def interpreted(function: Function) -> Function:
    """`function` run as Python, with compiled code's silent arithmetic."""
    return np.errstate(all="ignore")(function)


def runner(function: Function, steps: float, progress: bool = True) -> Function:
    """The form of an entry that suits a job of about `steps` loop passes.

    RPARTPY_JIT=never interprets it, and RPARTPY_JIT=host compiles it for this processor.
    """
    global _steps_interpreted
    policy = os.environ.get("RPARTPY_JIT")
    if policy == "never":
        return interpreted(function)
    if policy != "host" and extension():
        return _built(function)
    _steps_interpreted += steps
    if not policy and _steps_interpreted < _INTERPRETED_STEPS:
        return interpreted(function)
    from rpartpy._jit.first_use import compiled

    return compiled(function, progress) or interpreted(function)


@cache
def extension() -> ModuleType | None:
    """The kernels as they were built, unless they are not those of this source."""
    try:
        module = importlib.import_module(EXTENSION)
    except ImportError:
        return None
    return module if kernels_digest() in (None, module.digest()) else None


@cache
def _built(function: Callable[..., Any]) -> Any:
    return checked(function, getattr(extension(), export_name(function)))
