import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rpartpy as rp
from rpartpy import _jit
from rpartpy._random.twister import fill_uniforms


def simulated(rows):
    random = np.random.default_rng(rows)
    frame = pd.DataFrame(
        {
            "a": np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows)),
            "b": random.integers(6, size=rows),
            "g": random.choice(list("pqrst"), rows),
            "w": random.uniform(0.5, 2, rows),
        }
    )
    signal = frame["a"].fillna(0) + frame["b"] / 3 + frame["g"].isin(["p", "s"])
    return frame.assign(y=signal + random.normal(size=rows), n=random.poisson(np.exp(signal / 3)))


@pytest.mark.parametrize(
    ("fit", "formula", "rows", "options"),
    [
        (rp.rpart, "y ~ a + b + g", 200, {"weights": "w"}),
        (rp.rpart, "y ~ a + b + g", 2100, {"maxdepth": 3}),
        (rp.rpart, "factor(y > 1) ~ a + b + g", 2100, {"maxdepth": 3}),
        (rp.rpart, "factor(b) ~ a + y + g", 200, {"parms": {"split": "information"}}),
        (rp.rpart, "n ~ a + b + g", 200, {"method": "poisson"}),
        (rp.chaid, "y ~ a + b + g", 600, {}),
        (rp.chaid, "factor(y > 1) ~ a + b + g", 600, {"algorithm": "kass"}),
        (rp.chaid, "factor(b) ~ a + y + g", 600, {"survey_weights": "w", "test": "likelihood"}),
        (rp.chaid, "b ~ y + g", 300, {"test": "ordinal", "min_child": 20}),
    ],
)
def test_interpreted_and_compiled_kernels_give_the_same_bits(
    fit, formula, rows, options, monkeypatch, tmp_path
):
    frame, results = simulated(rows), []
    for policy in ("never", "always"):
        monkeypatch.setenv("RPARTPY_JIT", policy)
        tree = fit(formula, frame, xval=2, seed=1, **options)
        tree.save(tmp_path / "fit.json")  # which holds every bit of every figure
        results.append(((tmp_path / "fit.json").read_text(), tree.predict(frame, "node").tolist()))
    assert results[0] == results[1]


built = pytest.mark.skipif(not _jit.extension(), reason="pip install -e . builds the extension")
UNBUILT = 'sys.modules["rpartpy._kernels"] = None\n'
DRAW = "print(rp.RRandom(42).runif(10**5)[0])"  # the smallest kernel, on a job worth compiling
DRAWN = "0.9148060434963554"


def in_new_process(code, folder=None, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "RPARTPY_JIT"}
    command = [sys.executable, "-c", "import sys, rpartpy as rp\n" + code]
    done = subprocess.run(
        command, cwd=folder, env=environment | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize("start", [pytest.param("", marks=built), UNBUILT])
def test_a_textbook_example_imports_nothing_heavy(start):
    code = """
fit = rp.rpart("Kyphosis ~ Age + Number + Start", rp.datasets.load("kyphosis"), seed=1)
str(fit.summary()), fit.prune("1se").predict()
print(sorted({"numba", "matplotlib", "sklearn", "sqlglot", "dask"} & set(sys.modules)))
"""
    assert in_new_process(start + code) == "[]"


@built
def test_with_the_extension_nothing_needs_numba():
    code = """
sys.modules["numba"] = None
mailing = rp.datasets.load("subscription")
for grow in rp.rpart, rp.chaid:
    grow("responded ~ .", mailing, xval=2).predict(mailing)
rp.merge.chi_square([[1, 2], [3, 4]])
"""
    assert in_new_process(code + DRAW) == DRAWN


@built
def test_the_extension_lets_other_threads_run():
    draws = np.zeros(3 * 10**7)
    state, fill = rp.RRandom(1)._state, _jit.runner(fill_uniforms, 0)
    (thread := threading.Thread(target=fill, args=(state, draws))).start()
    while not draws[0]:
        pass
    was_still_running = not draws[-1]
    thread.join()
    assert was_still_running


@pytest.mark.parametrize(
    "wrong", [np.zeros(4, np.float32), np.zeros(8)[::2], np.zeros((2, 2)), [0.0]]
)
def test_compiled_code_is_never_given_the_wrong_type(wrong, monkeypatch):
    monkeypatch.setenv("RPARTPY_JIT", "always")
    with pytest.raises(TypeError, match=r"fill_uniforms\.uniforms"):
        _jit.runner(fill_uniforms, 0)(rp.RRandom(1)._state, wrong)


@pytest.fixture
def copied(tmp_path):
    """The package in a folder of its own, and a way to edit it."""
    shutil.copytree(
        Path(rp.__file__).parent,
        tmp_path / "rpartpy",
        ignore=shutil.ignore_patterns("__pycache__", "*.csv"),
    )

    def edit(old, new):
        (path,) = (path for path in tmp_path.rglob("*.py") if old in path.read_text())
        path.write_text(path.read_text().replace(old, new))

    return edit


@built
@pytest.mark.parametrize(
    ("old", "new", "is_stale"),
    [
        ("Lower size, or pass", "Draw fewer, or pass", False),
        ("word >> 18", "word >> 17", True),
        ("_SHIFT = 624, 397", "_SHIFT = 624, 396", True),
        ('"_nrt": True', '"_nrt": False', True),
        ("shown: Floats\n    branch_start", "shown: Ints\n    branch_start", True),
    ],
)
def test_only_a_change_to_the_kernels_sets_the_extension_aside(
    old, new, is_stale, copied, tmp_path
):
    copied(old, new)
    assert in_new_process("print(not rp._jit.extension())", tmp_path) == str(is_stale)


def test_a_zipped_install_never_runs_stale_code(copied, tmp_path):
    def from_zip():
        archive = shutil.make_archive(tmp_path / "site" / "packages", "zip", tmp_path, "rpartpy")
        code = f"assert '.zip' in rp.__file__\n{DRAW}"
        return in_new_process(
            code, tmp_path / "site", PYTHONPATH=archive, XDG_CACHE_HOME=str(tmp_path)
        )

    assert from_zip() == DRAWN
    copied("word >> 18", "word >> 17")
    assert from_zip() != DRAWN


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_replaced(suffix, tmp_path):
    assert in_new_process(UNBUILT + DRAW, NUMBA_CACHE_DIR=str(tmp_path)) == DRAWN
    (path,) = tmp_path.rglob(f"*.{suffix}")
    size = path.stat().st_size
    path.write_bytes(path.read_bytes()[: size // 2 if suffix == "nbc" else 0])
    assert in_new_process(UNBUILT + DRAW, NUMBA_CACHE_DIR=str(tmp_path)) == DRAWN
    assert path.stat().st_size > 0.9 * size


FULL_DISK = """
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
"""
NO_FOLDER = """
import tempfile
def refuse(*arguments, **keywords):
    raise PermissionError
tempfile.TemporaryFile = refuse  # how numba tries a folder
"""
INTERRUPTED = f"""
import signal, _thread
signal.signal(signal.SIGINT, signal.default_int_handler)
class Interrupter:
    def find_spec(self, name, *rest):
        if name == "numba.core.typing":
            _thread.interrupt_main()
sys.meta_path.insert(0, Interrupter())
try:
    {DRAW}
except KeyboardInterrupt:
    pass
"""


@pytest.mark.parametrize(
    ("trouble", "variables"),
    [(FULL_DISK, {}), (NO_FOLDER, {}), (INTERRUPTED, {}), ("", {"NUMBA_DISABLE_JIT": "1"})],
    ids=["full disk", "no folder", "ctrl-c", "jit disabled"],
)
def test_compiling_on_first_use_survives(trouble, variables, tmp_path):
    code = UNBUILT + trouble + DRAW
    assert in_new_process(code, NUMBA_CACHE_DIR=str(tmp_path), **variables) == DRAWN


def test_another_processors_cache_is_not_used(tmp_path):
    for name in "generic", "":
        variables = {"NUMBA_CPU_NAME": name} if name else {}
        assert in_new_process(UNBUILT + DRAW, NUMBA_CACHE_DIR=str(tmp_path), **variables) == DRAWN
    assert len(list(tmp_path.rglob("*.nbc"))) == 2
