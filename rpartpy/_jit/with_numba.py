"""All that needs numba: compiling one entry for this processor, or every entry into an extension.

The build runs this file as `python -m rpartpy._jit.with_numba OUTPUT`.
"""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.extending import overload

from rpartpy._jit import lowering
from rpartpy._jit.digest import kernels_digest
from rpartpy._jit.marks import ENTRIES, HOOKS, INLINED, KERNELS, export_name
from rpartpy._jit.signatures import Array, Group, Type, signature_of

_OPTIONS = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def for_this_processor(function: Callable[..., Any]) -> Callable[..., Any] | None:
    """None if NUMBA_DISABLE_JIT forbids it. No trouble with the cache is worth an error."""
    if numba.config.DISABLE_JIT:
        return None
    _register_kernels()
    arguments = _argument_types(function)
    jit = partial(numba.njit, _stamped(function), nogil=True, error_model="numpy")
    dispatcher = jit()
    with suppress(Exception):
        dispatcher = jit(cache=kernels_digest() is not None)
        with suppress(Exception):
            dispatcher.compile(arguments)
        if not dispatcher.overloads:
            dispatcher.recompile()  # which forgets what the cache held
            dispatcher.compile(arguments)
    if not dispatcher.overloads:
        (dispatcher := jit()).compile(arguments)
    return dispatcher.overloads[arguments].entry_point


def build_extension(output: Path) -> None:
    from numba import pycc

    extension = pycc.CC(output.name.partition(".")[0])
    extension.output_dir, extension.output_file = str(output.parent), output.name
    _register_kernels()
    for function in ENTRIES:
        extension.export(export_name(function), _argument_types(function))(function)
    digest = kernels_digest()
    extension.export("digest", "int64()")(lambda: digest)
    pycc.compiler.Flags = partial(_as_for_this_processor, pycc.compiler.Flags)
    extension.compile()


def _as_for_this_processor(make_flags: Callable[[], Any]) -> Any:
    """pycc takes no options, and would hold the GIL and raise on a division by zero."""
    flags = make_flags()
    flags.release_gil, flags.error_model = True, "numpy"
    return flags


@cache
def _register_kernels() -> None:
    lowering.register(INLINED | _OPTIONS)
    for function, options in KERNELS.items():
        _register(function, function, options)
    for hook, cases in HOOKS.items():
        compiled = [(kind, case) for kind, case in cases.items() if case in KERNELS]
        chain = inspect.unwrap(hook) if inspect.unwrap(hook) in KERNELS else compiled.pop()[1]
        for kind, case in compiled:
            chain = _either(kind, case, chain)
            _register(chain, chain, KERNELS[case])
        _register(hook, chain, KERNELS.get(inspect.unwrap(hook), INLINED))


def _register(
    function: Callable[..., Any], body: Callable[..., Any], options: dict[str, Any]
) -> None:
    overload(function, jit_options=options | _OPTIONS, strict=False)(lambda *types: body)


def _either(kind: int, case: Callable[..., Any], other: Callable[..., Any]) -> Callable[..., Any]:
    def either(*arguments: Any) -> Any:
        return case(*arguments) if arguments[0].kind == kind else other(*arguments)

    return either


def _argument_types(function: Callable[..., Any]) -> tuple[Any, ...]:
    return tuple(map(_numba_type, signature_of(function).fields.values()))


def _numba_type(declared: Type) -> Any:
    if isinstance(declared, Array):
        return numba.types.Array(numba.from_dtype(declared.dtype), declared.ndim, "C")
    if isinstance(declared, Group):
        fields = list(map(_numba_type, declared.fields.values()))
        return numba.types.BaseTuple.from_types(fields, declared.kind)
    return {int: numba.int64, float: numba.float64, bool: numba.boolean}[declared]


def _stamped(function: Any) -> FunctionType:
    """A copy of `function` whose cache entry goes stale with any of the kernels it may call.

    numba watches only the file that defines the function itself.
    """
    copy = FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ = f"{function.__name__}_{kernels_digest()}_{numba.config.BOUNDSCHECK}"
    return copy


if __name__ == "__main__":
    build_extension(Path(sys.argv[1]))
