"""Simulated data with every kind of predictor, for each method."""

import numpy as np
import pandas as pd

import rpartpy as rp

PREDICTORS = ["smooth", "echo", "tied", "few", "skewed", "factor", "grade", "flag"]
RESPONSES = {
    "two": "two",
    "many": "many",
    "anova": "number",
    "poisson": "cbind(time, events)",
    "exp": "Surv(time, died)",
}


def simulate(seed, rows, missing=0.0, outliers=False, levels=7):
    random = np.random.default_rng(seed)
    z = random.normal(size=(6, rows))
    codes = np.clip((z[3] + z[0] / 2 + 2.5) / 5 * levels, 0, levels - 1).astype(int)
    names = np.array([f"L{k:03}" for k in random.permutation(levels)])
    grade = np.clip(z[4] + z[0] + 2.5, 0, 4).astype(int)
    data = pd.DataFrame(
        {
            "smooth": z[0],
            "echo": z[1] / 2 - z[0],
            "tied": np.round(z[2] * rows / 40),
            "few": np.round(2 * z[2] + z[1]),
            "skewed": np.exp(3 * z[5]),
            "factor": pd.Categorical(names[codes], sorted(names)),
            "grade": pd.Categorical.from_codes(grade, list("abcde"), ordered=True),
            "flag": (z[5] + z[0] > 1) * 1.0,
        }
    )
    signal = z[0] * z[2] / 2 + np.abs(z[1]) / 2 + np.sin(codes) / 2 + z[4] / 3 + z[5] / 4
    noisy = signal + random.normal(size=rows) * random.choice([0.1, 0.7, 3])
    for name in PREDICTORS[::2] + PREDICTORS[3:6:2]:
        data[name] = data[name].mask(random.random(rows) < missing)
    time = random.uniform(0.1, 3, rows) ** (4 if outliers else 1)
    return data.assign(
        two=np.where(noisy > np.quantile(noisy, 0.97 if outliers else 0.6), "yes", "no"),
        many=np.array(list("pqrs"))[np.quantile(noisy, [0.1, 0.5, 0.7]).searchsorted(noisy)],
        number=noisy + (random.standard_cauchy(rows) if outliers else 0),
        time=time,
        events=random.poisson(time * np.exp(noisy / 3)),
        died=random.random(rows) < 1 / (1 + np.exp(-noisy)),
        counts=random.integers(1, 5, rows),
        fractions=random.lognormal(0, 2 if outliers else 0.5, rows),
        some_zero=random.integers(0, 3, rows),
    )


def grow(data, response, predictors=PREDICTORS, **options):
    formula = f"{RESPONSES[response]} ~ {' + '.join(predictors)}"
    return rp.rpart(formula, data, **{"seed": 1} | options)


def leaves(fit):
    return int((fit.frame["var"] == "<leaf>").sum())


def rows_under(ends, node):
    """Which rows end at or below `node`, given the node number where each ends."""
    ends = np.asarray(ends)
    return ends >> np.maximum(np.frexp(ends)[1] - int(node).bit_length(), 0) == node


def assert_same_fit(fit, other):
    for table in ("frame", "splits", "cptable"):
        pd.testing.assert_frame_equal(getattr(fit, table), getattr(other, table), check_exact=True)
