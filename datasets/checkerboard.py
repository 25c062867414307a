"""Simulate a two-by-two checkerboard of 55 points, for teaching how a tree is grown and pruned.

The first split of a checkerboard gains almost nothing, so on most layouts a greedy search starts
somewhere else. This script draws layouts until the textbook recipe recovers the four squares for
most choices of the folds.

    python datasets/checkerboard.py
"""

import json
from itertools import repeat
from pathlib import Path

import numpy as np
import pandas as pd

import rpartpy as rp

FOLDER = Path(__file__).resolve().parent.parent / "rpartpy" / "datasets"
SEED = 1

# Each square's range of X1 and of X2, in hundredths, and its points of class 0 and of class 1.
SQUARES = [
    ((50, 630), (50, 693), (27, 3)),
    ((648, 950), (50, 693), (0, 4)),
    ((460, 950), (710, 950), (13, 1)),
    ((50, 420), (710, 950), (0, 7)),
]
LABELS = ["root", "X2< 7.015", "X1< 6.39", "X1>=6.39", "X2>=7.015"]
FOLD_SEEDS = range(1, 101)
LEAST_SHARE = 0.8


def layout(random: np.random.Generator) -> pd.DataFrame:
    squares = []
    for x1_range, x2_range, classes in SQUARES:
        x1, x2 = (random.integers(*ends, sum(classes)) for ends in (x1_range, x2_range))
        squares.append(pd.DataFrame({"X1": x1, "X2": x2, "y": np.repeat([0, 1], classes)}))
    # A cut lies midway between two points, so these four fix the cuts at 6.39 and 7.015.
    squares[0].loc[0, "X1"], squares[1].loc[0, "X1"] = 630, 648
    squares[0].loc[1, "X2"], squares[3].loc[0, "X2"] = 693, 710
    points = pd.concat(squares).sample(frac=1, random_state=random, ignore_index=True)
    return points.assign(X1=points.X1 / 100, X2=points.X2 / 100, y=points.y.astype("category"))


def recipe(points: pd.DataFrame, seed: int) -> rp.RpartFit:
    return rp.rpart("y ~ X1 + X2", points, minsplit=5, cp=0, seed=seed)


def is_the_board(tree: rp.RpartFit) -> bool:
    squares = [sum(classes) for *_, classes in SQUARES]
    leaves = tree.frame.query("var == '<leaf>'")
    return tree.labels().tolist()[:5] == LABELS and leaves.n.tolist() == squares


def teaches_well(points: pd.DataFrame) -> bool:
    """Whether the large tree overfits the board, and the 1-SE rule usually prunes back to it."""
    large = recipe(points, SEED)
    if large.cptable.nsplit.max() <= 3 or not is_the_board(large.prune("1se")):
        return False
    recovered = [is_the_board(recipe(points, seed).prune("1se")) for seed in FOLD_SEEDS]
    return bool(np.mean(recovered) >= LEAST_SHARE)


def simulate() -> pd.DataFrame:
    random = np.random.default_rng(SEED)
    return next(filter(teaches_well, map(layout, repeat(random))))


DESCRIPTION = {
    "title": "Two classes on a two-by-two checkerboard (simulated)",
    "source": "simulated for teaching",
    "row_names": False,
    "factors": {"y": {"levels": [0, 1], "ordered": False}},
}

if __name__ == "__main__":
    simulate().to_csv(FOLDER / "checkerboard.csv", index=False, lineterminator="\n")
    text = json.dumps(DESCRIPTION, separators=(",", ":"))
    (FOLDER / "checkerboard.json").write_text(text + "\n")
