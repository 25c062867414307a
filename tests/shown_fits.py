"""Fits of every shape that a figure or a report must cope with, each made once."""

from functools import cache

import numpy as np
import pandas as pd

import rpartpy as rp

load = rp.datasets.load
AWKWARD_LEVELS = ["<b>", "$5 & 10%_|$", 'it\'s "é"', r"[a]*\b#~^--`"]
AWKWARD_CLASSES = ["_<i>$x$", "Ünï & $y$"]
AWKWARD_NAME = "$p_1$ <u>&"


def awkward_data():
    rows = np.arange(400)
    return pd.DataFrame(
        {
            "y": np.array(AWKWARD_CLASSES)[(rows % 4 < 2) ^ (rows >= 300) * 1],
            AWKWARD_NAME: np.array(AWKWARD_LEVELS)[rows % 4],
            "z": rows // 100,
        }
    )


def _nineteen_classes():
    random = np.random.default_rng(0)
    kind = random.integers(0, 19, 600)
    a, b = random.normal([kind % 5, kind // 5], 0.2)
    return pd.DataFrame({"y": [f"leaf-spot-of-kind-{k}" for k in kind], "a": a, "b": b})


def _many_levels():
    town = np.arange(900) % 150
    return pd.DataFrame({"y": town % 3 * 1e6, "town": [f"Town number {k}" for k in town]})


def _mixed_types():
    random = np.random.default_rng(1)
    day, flag = random.integers(0, 400, 500), random.random(500) < 0.5
    when = pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")
    return pd.DataFrame({"y": (day > 150) + 2.0 * flag + day / 1e3, "when": when, "flag": flag})


_RECIPES = {
    "kyphosis": lambda: rp.rpart("Kyphosis ~ .", load("kyphosis"), seed=1),
    "ptitanic": lambda: rp.rpart("survived ~ .", load("ptitanic"), seed=1),
    "iris": lambda: rp.rpart("Species ~ .", load("iris"), seed=1),
    "19 classes": lambda: rp.rpart("y ~ .", _nineteen_classes(), xval=0),
    "regression": lambda: rp.rpart("Price ~ .", load("cu.summary"), seed=1),
    "survival": lambda: rp.rpart("Surv(pgtime, pgstat) ~ .", load("stagec"), seed=1),
    "lone root": lambda: rp.rpart("Kyphosis ~ .", load("kyphosis"), cp=1, seed=1),
    "60 leaves": lambda: rp.rpart("skips ~ .", load("solder"), cp=0, xval=0).prune(leaves=60),
    "rows stay": lambda: rp.rpart("survived ~ .", load("ptitanic"), usesurrogate=0, xval=0),
    "many levels": lambda: rp.rpart("y ~ .", _many_levels(), xval=0),
    "dates": lambda: rp.rpart("y ~ .", _mixed_types(), xval=0),
    "awkward": lambda: rp.rpart("y ~ .", awkward_data(), seed=1),
    "chaid": lambda: rp.chaid("survived ~ .", load("ptitanic")),
    "chaid means": lambda: rp.chaid("Ozone ~ .", load("airquality"), min_parent=30, min_child=10),
    "chaid 19 classes": lambda: rp.chaid("y ~ .", _nineteen_classes(), min_child=20),
    "chaid root": lambda: rp.chaid("Kyphosis ~ .", load("kyphosis"), alpha_split=1e-12),
    "chaid dates": lambda: rp.chaid("y ~ .", _mixed_types()),
    "chaid awkward": lambda: rp.chaid("y ~ .", awkward_data()),
}
NAMES = list(_RECIPES)


@cache
def fit(name):
    return _RECIPES[name]()
