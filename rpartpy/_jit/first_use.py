"""Compiling an entry when it is first needed, with a notice while that lasts."""

import logging
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cache
from typing import Any

from rpartpy._jit.signatures import checked
from rpartpy._threads import POLL_SECONDS, is_interactive, progress_bar

_compilations: dict[Callable[..., Any], Future[Any]] = {}
_lock = threading.Lock()
_NOTICE_SECONDS = 3.0  # loading from the cache takes less


def compiled(function: Callable[..., Any], progress: bool) -> Any:
    """The work is done in a thread, which Ctrl-C cannot leave with numba half imported."""
    future = _compilations.get(function)
    if future is None or (future.done() and future.exception()):
        future = Future()
        threading.Thread(target=_compile, args=(function, future), daemon=True).start()
        _compilations[function] = future
    if not (progress and is_interactive()) and wait([future], _NOTICE_SECONDS).not_done:
        _log_compilation()
    if not future.done():
        with progress_bar("Compiling, once per installation", None, progress, delay=1) as report:
            while wait([future], POLL_SECONDS).not_done:
                report(0)
    return future.result()


@cache
def _log_compilation() -> None:
    logging.getLogger("rpartpy").warning(
        "rpartpy is compiling its kernels, which can take minutes, because no built extension "
        "matches this source. The result is cached. See rpartpy.show_versions()."
    )


def _compile(function: Callable[..., Any], future: Future[Any]) -> None:
    with _lock:
        try:
            from rpartpy._jit.with_numba import for_this_processor

            code = for_this_processor(function)
            future.set_result(code and checked(function, code))
        except Exception as error:
            future.set_exception(error)


def _forget_unfinished() -> None:
    """A forked child has none of its parent's threads."""
    _lock.release()
    for function in [function for function, future in _compilations.items() if not future.done()]:
        del _compilations[function]


if hasattr(os, "register_at_fork"):
    # A child forked during a compilation would inherit locks that nobody will release.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_forget_unfinished
    )
