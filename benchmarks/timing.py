"""How a call is timed."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor


def best_seconds(function, *arguments, runs=3, **keywords):
    """The shortest wall time of some runs, and the call's result."""
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        result = function(*arguments, **keywords)
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
