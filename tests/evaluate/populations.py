"""Simulated populations, in which a tree's true performance can be had from a large sample."""

import numpy as np
import pandas as pd

PREDICTORS = " + ".join(f"x{j}" for j in range(8))
FORMULAS = {
    "class": f"y ~ {PREDICTORS}",
    "number": f"number ~ {PREDICTORS}",
    "rate": f"cbind(exposure, events) ~ {PREDICTORS}",
    "survival": f"Surv(time, died) ~ {PREDICTORS}",
}


def population(seed, rows, signal=1.0):
    random = np.random.default_rng([seed, rows])
    x = random.normal(size=(rows, 8))
    effect = signal * (0.8 * x[:, 0] + 0.8 * (x[:, 1] > 0) - 0.4)
    lifetime, limit = random.exponential(np.exp(-effect)), random.exponential(2, rows)
    return (
        pd.DataFrame(x)
        .add_prefix("x")
        .assign(
            y=pd.Categorical.from_codes(
                (effect - 0.7 + random.logistic(size=rows) > 0) * 1, ["no", "yes"]
            ),
            number=effect + random.normal(size=rows),
            exposure=(exposure := random.uniform(0.5, 2, rows)),
            events=random.poisson(exposure * np.exp(effect / 2)),
            time=np.minimum(lifetime, limit),
            died=lifetime < limit,
        )
    )
