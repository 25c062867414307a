"""Simulated samples under each kind of design. A large one stands for its population."""

from typing import NamedTuple

import numpy as np
import pandas as pd

FORMULAS = {"class": "y ~ a + b + c", "number": "number ~ a + b + c"}
NOISE_PREDICTORS = ["noise_binary", "noise_nominal", "noise_numeric"]


class SimulatedDesign(NamedTuple):
    arguments: dict
    cluster_count: int = 600
    mean_cluster_size: int = 1
    stratum_count: int = 1
    weight_kind: str = "none"


DESIGNS = {
    "independent rows": SimulatedDesign({}),
    "case weights of 100 to 900": SimulatedDesign({"weights": "w"}, weight_kind="integer"),
    "frequencies": SimulatedDesign({"freq_weights": "w"}, weight_kind="frequency"),
    "survey weights": SimulatedDesign({"survey_weights": "w"}, weight_kind="informative"),
    "6 strata": SimulatedDesign(
        {"survey_weights": "w", "strata": "stratum"}, stratum_count=6, weight_kind="informative"
    ),
    "150 clusters of 4": SimulatedDesign({"clusters": "cluster"}, 150, 4),
    "40 clusters of 25": SimulatedDesign({"clusters": "cluster"}, 40, 25),
    "12 clusters of 80": SimulatedDesign({"clusters": "cluster"}, 12, 80),
    "3 clusters of 300": SimulatedDesign({"clusters": "cluster"}, 3, 300),
    "15 strata of 2 clusters": SimulatedDesign(
        {"survey_weights": "w", "clusters": "cluster", "strata": "stratum"},
        cluster_count=30,
        mean_cluster_size=35,
        stratum_count=15,
        weight_kind="informative",
    ),
}


def simulate_sample(design, seed, scale=1):
    """Return a sample of `scale` times the design's clusters.

    Clusters differ in size, in their intercept and in the slope of `a`. `b` and the noise
    predictors are constant within clusters. Informative weights depend on the response.
    """
    random = np.random.default_rng([seed, scale])
    cluster_count = design.cluster_count * scale
    sizes = np.ones(cluster_count, int)
    if design.mean_cluster_size > 1:
        sizes = np.round(design.mean_cluster_size * random.uniform(0.5, 1.5, cluster_count))
    cluster = np.arange(cluster_count).repeat(sizes.astype(int))
    row_count, stratum = len(cluster), cluster % design.stratum_count

    def draw_by_cluster():
        return random.normal(size=cluster_count)[cluster]

    a, c = random.normal(size=(2, row_count))
    b = draw_by_cluster()
    effect = a * (0.9 + 0.3 * draw_by_cluster()) + 0.5 * (b > 0) + 0.6 * draw_by_cluster()
    effect += np.linspace(-0.8, 0.2, design.stratum_count)[stratum]
    is_yes = random.logistic(size=row_count) < effect
    weights = {
        "none": np.ones(row_count),
        "integer": random.integers(100, 900, row_count),
        "frequency": np.ones(row_count),
        "informative": 500 * random.lognormal(0.4 * is_yes + 0.2 * (stratum % 3), 0.5),
    }[design.weight_kind]
    data = pd.DataFrame(
        {
            "y": pd.Categorical.from_codes(is_yes.astype(int), ["no", "yes"]),
            "number": effect + random.normal(size=row_count),
            "a": a,
            "b": b,
            "c": c,
            "noise_binary": draw_by_cluster() > 0,
            "noise_nominal": pd.Categorical(random.integers(5, size=cluster_count)[cluster]),
            "noise_numeric": draw_by_cluster(),
            "w": weights,
            "cluster": cluster,
            "stratum": stratum,
        }
    )
    return _tabulate_rounded(data) if design.weight_kind == "frequency" else data


def _tabulate_rounded(data):
    """Return the distinct rows of the rounded data, with their counts as `w`."""
    rounded = data.drop(columns=["w", "cluster", "stratum"]).round(0)
    rounded = rounded.assign(
        b=rounded["b"] > 0, c=rounded["c"] > 0, noise_numeric=rounded["noise_numeric"].clip(-1, 1)
    )
    return rounded.groupby(list(rounded), observed=True).size().reset_index(name="w")


def simulate_population(design, row_count=50_000):
    scale = row_count // (design.cluster_count * design.mean_cluster_size)
    return simulate_sample(design, 0, scale)


def simulate_rare_class(seed, row_count=800):
    """Return noise: a class of 5%, a predictor of 8 levels, and lognormal weights with σ = 1."""
    random = np.random.default_rng(seed)
    columns = {
        "x": pd.Categorical(random.integers(8, size=row_count)),
        "y": np.where(random.random(row_count) < 0.05, "rare", "common"),
        "w": random.lognormal(size=row_count),
    }
    return pd.DataFrame(columns)
