"""Every speed and memory ratio in docs/performance.md, measured side by side in one run.

    pip install ".[benchmark]"
    python benchmarks/run.py [SECTION ...]

Needs Linux, and R with rpart, jsonlite and data.table. Takes about 25 minutes.
"""

import itertools
import math
import os
import statistics
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import chaid_speed
import numpy as np
import pandas as pd
from against_r import run_in_r
from tabulate import tabulate
from timing import best_seconds, in_fresh_process
from workloads import AGAINST_R, real, simulate

import rpartpy as rp

DEEP = {"cp": 0, "xval": 0, "maxsurrogate": 0, "maxcompete": 0}
KYPHOSIS = "Kyphosis ~ Age + Number + Start"
CHURN = """
import pandas as pd, rpartpy as rp
churn = pd.read_csv("churn.csv")
print(rp.rpart("churn ~ .", churn, seed=1), rp.chaid("churn ~ .", churn))
"""


def against_r():
    """rpart() with 10 folds against the same call in R"""
    yield "workload", "rows", "R (ms)", "ours (ms)", "ratio", "same cp table"
    for group, workloads in AGAINST_R.items():
        rows = [_beside_r(*workload) for workload in workloads]
        yield (
            f"**{group}**",
            None,
            None,
            None,
            statistics.geometric_mean(row[4] for row in rows),
            None,
        )
        yield from rows


def _beside_r(name, make, formula, options):
    frame = make()
    runs = 20 if len(frame) < 10_000 else 1
    theirs = run_in_r(frame, formula, options, repeats=runs)
    seconds, fit = best_seconds(rp.rpart, formula, frame, seed=1, runs=max(runs, 5), **options)
    table = np.array(theirs["cptable"])
    same = table.shape == fit.cptable.shape and np.allclose(table, fit.cptable, rtol=1e-8)
    times = f"{1e3 * theirs['seconds']:,.0f}", f"{1e3 * seconds:,.{int(seconds < 1)}f}"
    return (
        name,
        f"{fit.frame['n'][1]:,}",
        *times,
        theirs["seconds"] / seconds,
        "yes" if same else "a lone root" if len(table) == len(fit.cptable) == 1 else "NO",
    )


def resampling():
    """stability() with 200 resamples of a 1-SE-pruned tree, against 200 fits with 10 folds in R"""
    yield "workload", "R (s)", "ours (s)", "ratio"
    for name, make, formula, _ in AGAINST_R["Real, about 5,000 rows"]:
        frame = make()
        theirs = 200 * run_in_r(frame, formula, {}, repeats=200)["seconds"]
        ours, _ = best_seconds(rp.rpart(formula, frame, seed=1).prune("1se").stability, seed=1)
        yield name, theirs, ours, theirs / ours


def editing():
    """Forcing a split of the largest node two levels down, on 1,000,000 simulated rows"""
    yield "fit", "rows in the node", "fit (s)", "split (s)", "ratio"
    frame = simulate(1_000_000)
    fits = {
        "rpart, 10 folds": lambda: rp.rpart("y ~ .", frame, cp=0.001),
        "rpart, no folds": lambda: rp.rpart("y ~ .", frame, cp=0.001, xval=0),
        "chaid": lambda: rp.chaid("y ~ .", frame),
    }
    for name, grow in fits.items():
        fitting, fit = best_seconds(grow)
        sizes = fit.nodes.query("depth == 2")["n"]
        splitting, _ = best_seconds(fit.split, sizes.idxmax(), fit.design_matrix.columns[-1])
        yield name, f"{sizes.max():,}", fitting, splitting, fitting / splitting


def many_levels():
    """Inputs whose cost could run away, on simulated noise"""
    random = np.random.default_rng(0)

    def frame(rows, **levels):
        codes = {name: random.integers(count, size=rows) for name, count in levels.items()}
        return pd.DataFrame(codes, dtype="category").assign(x=random.normal(size=rows))

    yield "fit", "seconds"
    for levels in (24, 25):
        data = frame(5_000, y=10, f=levels)
        yield (
            f"rpart, 10 classes, {levels} levels, 5,000 rows",
            best_seconds(rp.rpart, "y ~ .", data)[0],
        )
    seconds, fit = best_seconds(rp.rpart, "x ~ .", frame(200_000, f=20_000), cp=0)
    with tempfile.TemporaryDirectory() as folder:
        fit.save(path := Path(folder, "fit.json"))
        saved = f"{len(fit.frame):,} nodes, saved in {path.stat().st_size / 1e6:.0f} MB"
    yield f"rpart, 20,000 levels, 200,000 rows, cp=0: {saved}", seconds
    for levels in (500, 1_000):
        data = frame(100_000, a=levels, b=levels, c=levels)
        yield (
            f"chaid, 3 predictors of {levels:,} levels, 100,000 rows",
            best_seconds(rp.chaid, "x ~ .", data)[0],
        )


def deep_tree():
    """One deep tree (20 rows to split, 7 in a leaf, depth 30) against other learners"""
    import lightgbm
    import xgboost
    from sklearn.tree import DecisionTreeClassifier

    names = "scikit-learn", "XGBoost exact", "XGBoost hist", "LightGBM", "ours"
    yield "rows", *(f"{name} (s)" for name in names), "ratio to the fastest"
    for rows in (100_000, 1_000_000):
        frame = simulate(rows)
        x, y = frame.drop(columns="y"), frame["y"].cat.codes
        boosted = {"n_estimators": 1, "max_depth": 30, "reg_lambda": 0}
        peers = [
            DecisionTreeClassifier(max_depth=30, min_samples_split=20, min_samples_leaf=7),
            xgboost.XGBRegressor(tree_method="exact", min_child_weight=7, **boosted),
            xgboost.XGBRegressor(tree_method="hist", min_child_weight=7, **boosted),
            lightgbm.LGBMRegressor(num_leaves=131_072, min_child_samples=7, verbose=-1, **boosted),
        ]
        theirs = [best_seconds(peer.fit, x, y, runs=1 + (rows < 10**6))[0] for peer in peers]
        seconds, _ = best_seconds(rp.rpart, "y ~ .", frame, **DEEP)
        yield f"{rows:,}", *theirs, seconds, min(theirs) / seconds


def chaid():
    """chaid() against the PyPI package CHAID"""
    yield "workload", "CHAID (s)", "ours (s)", "ratio"
    for name, ours, theirs in chaid_speed.measure():
        yield (
            (name, None, ours, None) if math.isnan(theirs) else (name, theirs, ours, theirs / ours)
        )


def predict():
    """predict on 1,000,000 rows, against trees of the same size"""
    from sklearn.tree import DecisionTreeClassifier

    yield "leaves", "R (s)", "scikit-learn (s)", "ours (s)", "ratio to R", "to scikit-learn"
    frame, new = simulate(50_000), simulate(1_000_000).drop(columns="y")
    for cp in (0.005, 0.0002, 0):
        options = {"cp": cp, "xval": 0}
        fit = rp.rpart("y ~ .", frame, **options)
        leaves = int(fit.cptable["nsplit"].iloc[-1]) + 1
        peer = DecisionTreeClassifier(max_leaf_nodes=leaves).fit(frame[new.columns], frame["y"])
        in_r = run_in_r(frame, "y ~ .", options, predict_rows=len(new))["predicting"]
        theirs, ours = best_seconds(peer.predict_proba, new)[0], best_seconds(fit.predict, new)[0]
        yield leaves, in_r, theirs, ours, in_r / ours, theirs / ours


def large_tree():
    """Microseconds per node, which stay level if an operation is linear"""
    yield "nodes", "print", "summary", "rules", "prune"
    for rows in (32_000, 320_000):
        fit = rp.rpart("y ~ .", simulate(rows, "anova", width=6), cp=0, xval=0)
        nodes = 2 * int(fit.cptable["nsplit"].iloc[-1]) + 1
        actions = (str, fit), (str, fit.summary()), (fit.rules,), (fit.prune, 1e-6)
        yield f"{nodes:,}", *(1e6 * best_seconds(*action, runs=1)[0] / nodes for action in actions)


def start_up():
    """Whole scripts against python -c "import pandas, sklearn.tree\""""
    yield "script", "baseline (s)", "ours (s)", "ratio"
    scripts = {
        "examples/kyphosis.py": [Path(__file__).parent.parent.resolve() / "examples/kyphosis.py"],
        "both trees on mlc_churn, 5,000 rows": ["-c", CHURN],
    }
    for name, arguments in scripts.items():
        with tempfile.TemporaryDirectory() as folder:
            real("modeldata", "mlc_churn").to_csv(Path(folder, "churn.csv"), index=False)

            def run(*arguments, folder=folder):
                empty_cache = os.environ | {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)}
                command = [sys.executable, *arguments]
                subprocess.run(
                    command, env=empty_cache, cwd=folder, check=True, capture_output=True
                )

            baseline, _ = best_seconds(run, "-c", "import pandas, sklearn.tree", runs=5)
            ours, _ = best_seconds(run, *arguments, runs=5)
        yield name, baseline, ours, ours / baseline


def portable():
    """The built extension's time over that of the same kernels compiled for this processor"""
    ratios = {}
    for name, make, formula, options in itertools.chain(*AGAINST_R.values()):
        frame, seconds = make(), {"host": math.inf, "always": math.inf}
        for policy in [*seconds] * 7:
            os.environ["RPARTPY_JIT"] = policy
            once, _ = best_seconds(rp.rpart, formula, frame, seed=1, runs=1, **options)
            seconds[policy] = min(seconds[policy], once)
        ratios[name] = seconds["always"] / seconds["host"]
    worst = max(ratios, key=ratios.get)
    yield "workloads", "ratio"
    yield "geometric mean", statistics.geometric_mean(ratios.values())
    yield f"the worst: {worst}", ratios[worst]


def small_fits():
    """A loop of 1,000 kyphosis fits with 10 folds, in milliseconds per fit"""
    theirs = 1e3 * run_in_r(rp.datasets.load("kyphosis"), KYPHOSIS, {}, repeats=1000)["seconds"]
    yield "loop", "R", "ours", "ratio"
    loops = in_fresh_process(_two_loops)
    for name, ours in zip(("the first in a process", "later ones"), loops, strict=True):
        yield name, theirs, ours, theirs / ours


def _two_loops():
    kyphosis = rp.datasets.load("kyphosis")

    def loop():
        for seed in range(1000):
            rp.rpart(KYPHOSIS, kyphosis, seed=seed)

    rp.rpart(KYPHOSIS, kyphosis)  # as in R, loading the libraries is not timed
    return [best_seconds(loop, runs=1)[0] for _ in range(2)]


def memory():
    """Time and peak memory beyond the input: 2 classes, 20 columns, 10 folds"""
    yield "rows", "seconds", "peak (MB)", "design matrices", "with n_jobs=11", "R's peak (MB)"
    for rows in (100_000, 1_000_000, 10_000_000):
        (seconds, peak), (_, most) = (in_fresh_process(_peak_of_fit, rows, n) for n in (2, 11))
        theirs = run_in_r(simulate(rows), "y ~ .", {})["peak"] / 1e6 if rows < 10**7 else None
        matrix = rows * 20 * 8
        yield (
            f"{rows:,}",
            seconds,
            round(peak / 1e6),
            peak / matrix,
            most / matrix,
            theirs and round(theirs),
        )


def _peak_of_fit(rows, threads):
    def resident(field):
        return 1024 * int(Path("/proc/self/status").read_text().split(field + ":")[1].split()[0])

    os.sched_getaffinity = lambda process: range(threads)  # as on a machine with so many cores
    rp.rpart("y ~ .", simulate(20_000))  # loads the libraries
    frame = simulate(rows)
    Path("/proc/self/clear_refs").write_text("5")
    before = resident("VmRSS")
    first, _ = best_seconds(_fit_and_drop, frame, runs=1)
    peak = resident("VmHWM") - before
    return min(first, best_seconds(_fit_and_drop, frame, runs=1)[0]), peak


def _fit_and_drop(frame):
    rp.rpart("y ~ .", frame, seed=1, n_jobs=11)


SECTIONS = [
    against_r,
    resampling,
    editing,
    many_levels,
    deep_tree,
    chaid,
    predict,
    large_tree,
    start_up,
    portable,
    small_fits,
    memory,
]


def table_of(section):
    warnings.simplefilter("ignore")
    headers, *rows = section()
    return tabulate(rows, headers, "github", floatfmt=".3g")


if __name__ == "__main__":
    for section in SECTIONS:
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            # A process each, because the boosting libraries leave threads that slow what follows.
            print(f"\n{section.__doc__}\n\n{in_fresh_process(table_of, section)}", flush=True)
