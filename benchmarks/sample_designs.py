"""The figures in docs/sample-design.md: coverage and false splits under each kind of design.

    python benchmarks/sample_designs.py [SAMPLES]

All data is simulated. A tree's true performance comes from 50,000 further rows.
"""

import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from tabulate import tabulate

import rpartpy as rp

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from design.design_samples import (
    DESIGNS,
    FORMULAS,
    NOISE_PREDICTORS,
    simulate_population,
    simulate_rare_class,
    simulate_sample,
)

ALGORITHMS = {"rpart": partial(rp.rpart, xval=0, n_jobs=1), "chaid": partial(rp.chaid, n_jobs=1)}
TEST_SETS_PER_SAMPLE, NOISE_RUNS_PER_SAMPLE = 2, 5


def fit_tree(algorithm, formula, data, design):
    arguments = dict(design.arguments)
    if algorithm == "chaid" and "weights" in arguments:  # CHAID has no case weights
        arguments["survey_weights"] = arguments.pop("weights")
    return ALGORITHMS[algorithm](formula, data, **arguments)


def check_coverage(table, truth):
    """Return 1 where the interval holds the truth, 0 where it does not, and NaN for no interval."""
    is_covered = (table["lower"] <= truth + 1e-12) & (truth - 1e-12 <= table["upper"])
    return is_covered.astype(float).where(table["lower"].notna() & truth.notna())


def measure_coverage(design, algorithm, sample_count):
    """Return the least coverage of any measure on a test set, that of leaves, and of validate."""
    population, rates = simulate_population(design), []
    for formula in FORMULAS.values():
        tested, leaves, validated = [], [], []
        for seed in range(1, sample_count + 1):
            fit = fit_tree(algorithm, formula, simulate_sample(design, seed), design)
            target = {} if fit.classes is None else {"target": "yes"}
            truth = fit.evaluate(population, clusters=False, strata=False, **target)
            true_metrics, is_leaf = truth.metrics["estimate"], fit.nodes["variable"].isna()
            for index in range(1, TEST_SETS_PER_SAMPLE + 1):
                result = fit.evaluate(simulate_sample(design, seed + index * 10**6), **target)
                tested.append(check_coverage(result.metrics, true_metrics))
                leaves.extend(check_coverage(result.nodes, truth.nodes["estimate"])[is_leaf])
            result = fit.validate(repeats=2, seed=seed, n_jobs=1, **target)
            validated.append(check_coverage(result.metrics, true_metrics))
        least_tested, least_validated = (pd.DataFrame(rows).mean() for rows in (tested, validated))
        rates.append([least_tested.min(), np.nanmean(leaves), least_validated.min()])
    return np.min(rates, axis=0)


def measure_false_splits(design, run_count):
    """Return the highest rate at which CHAID splits on one noise predictor, by kind of response."""
    split_counts = np.zeros((len(FORMULAS), len(NOISE_PREDICTORS)))
    for seed in range(1, run_count + 1):
        data = simulate_sample(design, seed)
        for i, response in enumerate(("y", "number")):
            for j, predictor in enumerate(NOISE_PREDICTORS):
                fit = fit_tree("chaid", f"{response} ~ {predictor}", data, design)
                split_counts[i, j] += len(fit.nodes) > 1
    return split_counts.max(axis=1) / run_count


def measure_design(name, sample_count):
    warnings.simplefilter("ignore")
    design = DESIGNS[name]
    coverages = [measure_coverage(design, algorithm, sample_count) for algorithm in ALGORITHMS]
    false_splits = measure_false_splits(design, NOISE_RUNS_PER_SAMPLE * sample_count)
    return [name, *np.concatenate(coverages), *false_splits]


def measure_lognormal_coverage(row_count, run_count):
    """Return the coverage of a test set's rmse, where the response is lognormal with σ = 1."""
    random = np.random.default_rng(row_count)

    def simulate_rows(count):
        x = random.normal(size=count)
        return pd.DataFrame({"x": x, "y": np.exp(0.5 * (x > 0) + random.normal(size=count))})

    fit = rp.rpart("y ~ x", simulate_rows(1_000), xval=0, maxdepth=1)
    truth = fit.evaluate(simulate_rows(5_000_000)).metrics["estimate"]
    tables = (fit.evaluate(simulate_rows(row_count)).metrics for _ in range(run_count))
    return np.mean([check_coverage(table, truth)["rmse"] for table in tables])


def main(sample_count):
    with ProcessPoolExecutor() as pool:
        rows = list(pool.map(partial(measure_design, sample_count=sample_count), DESIGNS))
    headers = [
        "design",
        *(f"{name}: {kind}" for name in ALGORITHMS for kind in ("test", "leaves", "validate")),
        "false splits: classes",
        "numbers",
    ]
    print(tabulate(rows, headers, "github", floatfmt=".1%"))
    samples = map(simulate_rare_class, range(NOISE_RUNS_PER_SAMPLE * sample_count))
    fits = (ALGORITHMS["chaid"]("y ~ x", data, survey_weights="w") for data in samples)
    print(f"false splits, a class of 5%: {np.mean([len(fit.nodes) > 1 for fit in fits]):.1%}")
    for row_count in (100, 300, 1_000):
        coverage = measure_lognormal_coverage(row_count, 5 * sample_count)
        print(f"rmse, lognormal response, {row_count:,} test rows: covered {coverage:.0%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
