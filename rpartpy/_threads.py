"""Spreading jobs over threads, and showing progress while they run."""

import math
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count
from pathlib import Path, PurePosixPath
from threading import Event
from typing import TypeVar

from rpartpy._messages import whole_number

Job = TypeVar("Job")
Result = TypeVar("Result")

# Below this many cells of data, starting threads costs more than they save.
THREADED_CELLS = 20_000
POLL_SECONDS = 0.1
_CGROUP_ROOT = Path("/sys/fs/cgroup")
_CGROUP_MEMBERSHIP = Path("/proc/self/cgroup")


def thread_count(n_jobs: int | None, cells: int) -> int:
    """How many threads to use. None and -1 mean every core that we may use, -2 all but one."""
    asked = -1 if n_jobs is None else whole_number("n_jobs", n_jobs, low=-1024)
    if asked == 0:
        raise ValueError("n_jobs cannot be 0. Give a number of threads, or -1 for every core.")
    if cells < THREADED_CELLS:
        return 1
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    if asked > 0:
        return min(asked, cores)
    return max(
        1, math.ceil(min(cores, read_cpu_quota(_CGROUP_ROOT, _CGROUP_MEMBERSHIP))) + 1 + asked
    )


@cache
def read_cpu_quota(root: Path, membership_file: Path) -> float:
    """Return the cores' worth of time that this process may use, under either version of cgroups.

    That is the least quota of its own control group and of the groups above it.
    """
    groups = {PurePosixPath()}
    with suppress(OSError, ValueError):  # no cgroups
        for line in membership_file.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                group = PurePosixPath(path.lstrip("/"))
                groups |= {group, *group.parents}
    quotas = [math.inf]
    for group in groups:
        version_1 = [root / "cpu" / group / f"cpu.cfs_{name}_us" for name in ("quota", "period")]
        for files in ([root / group / "cpu.max"], version_1):
            with suppress(OSError, ValueError):  # no such files, or "max"
                quota, period = map(int, " ".join(file.read_text() for file in files).split())
                quotas.append(quota / period if quota > 0 else math.inf)
    return min(quotas)


def spread(
    function: Callable[[Job], Result],
    jobs: Sequence[Job],
    threads: int,
    *,
    poll: Callable[[], object] | None = None,
    cancel: Callable[[], None] | None = None,
) -> list[Result]:
    """`function` of each job, in order.

    With `poll`, the caller's thread only waits and polls, so it hears Ctrl-C even while a kernel
    runs; `cancel` then asks the running jobs to return.
    """
    if poll is None and (threads == 1 or len(jobs) < 2):
        return [function(job) for job in jobs]
    results: dict[int, Result] = {}
    errors: dict[int, Exception] = {}
    turns, stopped = count(), Event()

    def work() -> None:
        while not stopped.is_set() and (turn := next(turns)) < len(jobs):
            try:
                results[turn] = function(jobs[turn])
            except Exception as error:
                errors[turn] = error
                stop()

    def stop() -> None:
        stopped.set()
        if cancel:
            cancel()

    # A pool per call, because a lasting one would have no threads after a fork.
    with ThreadPoolExecutor(threads) as pool:
        try:
            helpers = [pool.submit(work) for _ in range(min(threads, len(jobs)) - (poll is None))]
            if poll is None:
                work()
            while wait(helpers, POLL_SECONDS).not_done:
                if poll:
                    poll()
            for helper in helpers:
                helper.result()
        except BaseException:
            stop()
            raise
    if errors:
        raise errors[min(errors)]  # the same one, whichever thread was first
    return [results[turn] for turn in range(len(jobs))]


def is_interactive() -> bool:
    """Return whether a progress bar can be shown. A logger may have replaced sys.stderr."""
    is_terminal = getattr(sys.stderr, "isatty", None)
    return bool(is_terminal and is_terminal()) or "ipykernel" in sys.modules


@contextmanager
def progress_bar(
    title: str, total: float | None, wanted: bool = True, delay: float = 2.0
) -> Iterator[Callable[[float], object]]:
    """Yield a function to report the work done so far. Shown on a terminal or in a notebook."""
    if not (wanted and is_interactive()):
        yield lambda done: None
        return
    from tqdm import tqdm

    layout = "{l_bar}{bar}| {elapsed}<{remaining}" if total else "{desc} ..."
    with tqdm(desc=title, total=total, delay=delay, leave=False, bar_format=layout) as bar:
        yield lambda done: bar.update(done - bar.n)
