"""A number that changes with what goes into the compiled kernels, and with nothing else."""

import hashlib
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from importlib.util import find_spec
from itertools import takewhile
from typing import Any

import numpy as np

from rpartpy._jit.marks import ENTRIES, KERNELS
from rpartpy._jit.signatures import signature_of

_COMPILERS = [f"rpartpy._jit.{name}" for name in ("lowering", "marks", "signatures", "with_numba")]


@cache
def kernels_digest() -> int | None:
    """None where the package runs without its source, as in a frozen program."""
    functions = {*KERNELS, *ENTRIES}
    if not all(map(_lines, {*_COMPILERS, *(function.__module__ for function in functions)})):
        return None
    parts = [line for module in _COMPILERS for line in _lines(module)]
    parts += [repr(signature_of(function)) for function in ENTRIES]
    for function in sorted(functions, key=lambda f: (f.__module__, f.__name__)):
        parts += _source_and_constants(function)
    return int.from_bytes(hashlib.sha256("\n".join(parts).encode()).digest()[:7])


@cache
def _lines(module: str) -> list[str]:
    """Through the module's loader, which can read a zip file too."""
    spec: Any = sys.modules[module].__spec__ if module in sys.modules else find_spec(module)
    return (spec.loader.get_source(module) or "").splitlines()


def _source_and_constants(function: Callable[..., Any]) -> Iterator[str]:
    """inspect.getsource would take longer than a small fit."""
    lines = _lines(function.__module__)[function.__code__.co_firstlineno - 1 :]
    header = next(k for k, line in enumerate(lines) if line.startswith("def ")) + 1
    body = takewhile(lambda line: line[:1] in " )", lines[header:])
    yield (source := "\n".join([*lines[:header], *body]).rstrip())
    for name in sorted(function.__globals__.keys() & re.findall(r"\w+", source)):
        value = function.__globals__[name]
        if isinstance(value, int | float | tuple | np.dtype | np.generic | np.ndarray):
            yield f"{name} = {value.tolist() if hasattr(value, 'tolist') else value}"
        elif hasattr(value, "_fields"):
            yield f"{name}{value._fields}"
