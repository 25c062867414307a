import io
import signal
import sys
import threading

import numpy as np
import pandas as pd
import pytest

import rpartpy as rp
from rpartpy import _threads
from rpartpy._cart import problem
from rpartpy._cart.kernel.state import CANCELLED, MAIN_PROGRESS
from rpartpy._jit import runner


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "wanted", "shown"),
    [(Terminal, True, True), (Terminal, False, False), (io.StringIO, True, False)],
)
def test_progress_shows_on_a_terminal_unless_silenced(stream, wanted, shown, monkeypatch):
    monkeypatch.setattr(sys, "stderr", stream())
    with _threads.progress_bar("Growing", 10, wanted, delay=0) as report:
        report(5)
    assert ("Growing" in sys.stderr.getvalue()) == shown


def test_results_come_in_the_order_of_the_jobs():
    assert _threads.spread(lambda job: job * job, range(50), 2) == [k * k for k in range(50)]


def test_a_failing_job_cancels_the_others():
    cancelled = threading.Event()

    def job(number):
        return cancelled.wait(60) if number else 1 / number

    with pytest.raises(ZeroDivisionError):
        _threads.spread(job, [0, 1], 2, cancel=cancelled.set)
    assert cancelled.is_set()


@pytest.fixture
def hearing_ctrl_c():
    """A background job starts with the signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("hearing_ctrl_c")
def test_ctrl_c_stops_the_kernels_before_they_finish(monkeypatch):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100_000, 6)), columns=list("yabcde"))
    seen = []

    def interrupting(function, jobs, threads, poll, cancel):
        return _threads.spread(
            function, jobs, threads, poll=lambda: signal.raise_signal(signal.SIGINT), cancel=cancel
        )

    def remembering(*choice, **options):
        grow = runner(*choice, **options)
        return lambda *arguments: seen.append(arguments[1]) or grow(*arguments)

    monkeypatch.setattr(problem, "runner", remembering)
    monkeypatch.setattr(problem, "spread", interrupting)
    monkeypatch.setattr(_threads, "POLL_SECONDS", 0.001)
    with pytest.raises(KeyboardInterrupt):
        rp.rpart("y ~ .", frame, cp=0, minsplit=2)
    signals = seen[-1].work.signals
    assert signals[CANCELLED]
    assert signals[MAIN_PROGRESS] < len(frame)


@pytest.mark.parametrize("n_jobs", [0, 1.5, "all"])
def test_a_bad_thread_count_is_refused(n_jobs):
    with pytest.raises((ValueError, TypeError), match="n_jobs"):
        rp.rpart("mpg ~ wt", rp.datasets.load("mtcars"), n_jobs=n_jobs)


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "150000 100000\n"}, 1.5),
        ({"cpu.max": "max 100000\n"}, np.inf),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 0.5),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, np.inf),
        ({"cpu.max": "max 100000", "jobs/7/cpu.max": "100000 100000"}, 1),
        ({"jobs/cpu.max": "50000 100000", "jobs/7/cpu.max": "max 100000"}, 0.5),
        ({"other/cpu.max": "50000 100000"}, np.inf),
        ({}, np.inf),
    ],
)
def test_the_default_keeps_within_a_containers_quota(files, cores, tmp_path, monkeypatch):
    for name, text in (files | {"membership": "0::/jobs/7\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(_threads, "_CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(_threads, "_CGROUP_MEMBERSHIP", tmp_path / "membership")
    assert _threads.read_cpu_quota(tmp_path, tmp_path / "membership") == cores
    every_core = _threads.thread_count(1_000, 10**9)
    assert _threads.thread_count(None, 10**9) == min(every_core, np.ceil(cores))


@pytest.mark.parametrize("grow", [rp.rpart, rp.chaid])
def test_n_jobs_limits_prediction_too(grow, monkeypatch, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200_000, 9))).add_prefix("x")
    fit = grow("x0 ~ .", frame.eval("x0 = x1 + x2"), n_jobs=1, xval=0)
    fit.save(tmp_path / "fit.json")
    monkeypatch.setattr(_threads, "ThreadPoolExecutor", None)
    wanted = fit.predict(frame)
    pd.testing.assert_series_equal(rp.load(tmp_path / "fit.json").predict(frame, n_jobs=1), wanted)


@pytest.mark.parametrize("rows", [4_000, 50_000])
def test_any_number_of_threads_gives_one_fit(rows, monkeypatch):
    monkeypatch.setattr(_threads.os, "sched_getaffinity", lambda _: range(64), raising=False)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 4)), columns=list("yabc"))
    frame["y"] += frame["a"] * frame["b"]
    one, *others = (rp.rpart("y ~ .", frame, seed=1, n_jobs=jobs) for jobs in (1, 3, 64))
    assert all(one.cptable.equals(other.cptable) for other in others)
