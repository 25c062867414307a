"""The figures in docs/judging.md: bias and coverage of validate(), and the gain from shrinking.

    python benchmarks/trust.py [SAMPLES]

Each simulated sample of 400 rows grows a tree, whose true performance comes from 50,000 more.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from tabulate import tabulate

import rpartpy as rp

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from evaluate.populations import FORMULAS, population

GROWERS = {
    "rpart": lambda formula, data: rp.rpart(formula, data, xval=0),
    "rpart, 1-SE": lambda formula, data: rp.rpart(formula, data, seed=1).prune("1se"),
    "chaid": rp.chaid,
}
CASES = [
    ("rpart", "class", ["auc", "accuracy", "sensitivity", "brier"]),
    ("rpart, 1-SE", "class", ["auc", "accuracy"]),
    ("chaid", "class", ["auc", "accuracy"]),
    ("rpart", "number", ["rmse"]),
    ("rpart", "rate", ["deviance"]),
    ("rpart", "survival", ["concordance"]),
]


def validated(grower, kind, signal, samples):
    world, rows = population(0, 50_000, signal), []
    for seed in range(samples):
        fit = GROWERS[grower](FORMULAS[kind], population(seed, 400, signal))
        true, found = fit.evaluate(world).metrics["estimate"], fit.validate(seed=seed).metrics
        covers = ((found["lower"] <= true) & (true <= found["upper"])).where(found["lower"].notna())
        rows.append(
            pd.DataFrame(
                {"true": true, "estimate": found["estimate"], "covers": covers.astype(float)}
            )
        )
    return pd.concat(rows).groupby("measure").mean()


def leaf_errors(signal, samples):
    world, errors = population(0, 50_000, signal), []
    for seed in range(samples):
        fit = GROWERS["rpart"](FORMULAS["class"], population(seed, 400, signal))
        true, leaves = fit.evaluate(world).nodes["estimate"], fit.stability(100, seed=seed).leaves
        errors.append((leaves.sub(true[leaves.index], axis=0) ** 2).mean())
    return np.sqrt(np.mean(errors, axis=0))


def main(samples):
    table = []
    for grower, kind, names in CASES:
        both = [validated(grower, kind, signal, samples) for signal in (0, 1)]
        table += [[grower, name, *both[0].loc[name], *both[1].loc[name]] for name in names]
    headers = [
        f"{world}: {name}"
        for world in ("noise", "signal")
        for name in ("true", "estimate", "covers")
    ]
    print(tabulate(table, ["tree", "measure", *headers], "github", floatfmt=".2f"))
    for signal, name in enumerate(("noise", "signal")):
        print(
            f"{name}: RMS error of the leaves' rates, and shrunken",
            leaf_errors(signal, samples).round(2),
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
