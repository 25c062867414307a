"""Redraw the manual's figures: python examples/figures.py docs/images"""

import sys
from pathlib import Path

from matplotlib import pyplot

import rpartpy as rp

folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")

passengers = rp.datasets.load("ptitanic")
titanic = rp.rpart("survived ~ .", passengers, seed=1)
cars = rp.rpart("Price ~ .", rp.datasets.load("cu.summary"), seed=1)
board = rp.rpart("y ~ X1 + X2", rp.datasets.load("checkerboard"), method="class", seed=1)
mailing = rp.chaid(
    "responded ~ .",
    rp.datasets.load("subscription"),
    predictor_types={
        "age": "floating",
        "gender": "monotonic",
        "kids": "monotonic",
        "income": "monotonic",
        "bankcard": "monotonic",
        "hhsize": "floating",
        "occup": "free",
    },
)

charts, axes = pyplot.subplots(2, 2, figsize=(10, 7), layout="constrained")
board.plot_partition("X1", "X2", ax=axes[0, 0])
titanic.plot_importance(ax=axes[0, 1])
titanic.plotcp(ax=axes[1, 0])
rp.chaid("survived ~ .", passengers).plot_gains(ax=axes[1, 1])

charts.savefig(folder / "charts.png", dpi=80)
titanic.plot().figure.savefig(folder / "ptitanic.png", dpi=100)
cars.plot(horizontal=True).figure.savefig(folder / "cars.png", dpi=90)
mailing.plot(target="Y").figure.savefig(folder / "subscription.png", dpi=100)
options, axes = pyplot.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
titanic.prune(0.02).plot(axes[0], type=4, extra=101, title="type=4, extra=101")
cars.prune(0.02).plot(axes[1], leaves="panel", title='leaves="panel"')
options.savefig(folder / "options.png", dpi=90)
stagec = rp.rpart("Surv(pgtime, pgstat) ~ .", rp.datasets.load("stagec"), seed=1)
stagec.prune(leaves=4).plot_survival().figure.savefig(folder / "survival.png", dpi=100)
words = {"g2": "Cells in G2 phase (%)", "grade": "Tumour grade", "pgtime": "Years"}
groups = stagec.prune(leaves=3).with_labels(words)
groups.plot(leaves="panel").figure.savefig(folder / "clinical.png", dpi=110)

random = rp.RRandom(42)
train = passengers.iloc[random.create_data_partition(passengers["survived"], p=0.75)]
pruned = rp.rpart("survived ~ .", train, seed=random).prune("1se")
ax = pruned.plot(leaves="panel", title="Who survived the Titanic")
ax.figure.savefig(folder / "titanic.png", dpi=100)
