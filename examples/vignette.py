"""The examples of Therneau and Atkinson's "An Introduction to Recursive Partitioning Using the
RPART Routines", as Python: python examples/vignette.py

Each function prints what R prints. The vignette sets no seed but for the digits, so the others
take their folds from set.seed(1).
"""

import numpy as np
import pandas as pd
from matplotlib import pyplot

import rpartpy as rp

PROSTATE = "age + eet + g2 + grade + gleason + ploidy"
# Which of a calculator's seven bars each digit lights, as the vignette has them.
BARS = "1110111 0010010 1011101 1011011 0111010 1101011 0101111 1010010 1111111 1111010"


def show(numbers):
    print(*(f"{number:.7g}" for number in np.ravel(numbers)))


def digits():
    """Seven lights that fail one time in ten, and seventeen that are noise."""
    random, count = rp.RRandom(1953), 200
    digit = np.arange(count) % 10
    lit = np.array([list(bars) for bars in BARS.split()], int)[digit]
    # R fills a matrix by columns.
    works = random.rbinom(count * 7, 1, 0.9).reshape(count, 7, order="F")
    noise = random.rbinom(count * 17, 1, 0.5).reshape(count, 17, order="F")
    lights = np.hstack([np.where(lit, works, 1 - works), noise])
    data = pd.DataFrame(lights, columns=range(1, 25)).add_prefix("x").assign(y=digit)
    control = rp.rpart_control(xval=10, minbucket=2, cp=0)
    fit = rp.rpart("y ~ .", data, method="class", control=control, seed=random)
    rp.printcp(fit)
    pruned = rp.prune(fit, cp=0.02)
    print(pruned)
    pruned.plot(type=0, extra=0)


def stagec():
    """Prostate cancer: progression as a class, as a number, and as a time."""
    data, random = rp.datasets.load("stagec"), rp.RRandom(1)
    response = 'factor(pgstat, levels = 0:1, labels = c("No", "Prog"))'
    classes = rp.rpart(f"{response} ~ {PROSTATE}", data, method="class", seed=random)
    print(classes)
    classes.plot(type=0, extra=0)
    bands = "cut(grade, c(0, 2.5, 4)) + cut(gleason, c(2, 5.5, 10))"
    grade, gleason = rp.rpart(f"pgstat ~ {bands}", data, xval=0).design_matrix.T.to_numpy()
    show(pd.crosstab(grade, pd.Series(gleason).fillna("missing")))
    classes.printcp()
    print(classes.summary(cp=0.06))

    means = rp.rpart(f"pgstat ~ {PROSTATE}", data, seed=random)
    means.printcp()
    print(means.prune(0.03))

    times = rp.rpart(f"Surv(pgtime, pgstat) ~ {PROSTATE}", data, seed=random)
    print(times)
    pruned = times.prune(0.016)
    pruned.plot(extra=1)
    snipped = pruned.snip(6)
    print(snipped)
    show(snipped.survival(times=[2, 5]))
    snipped.plot_survival()

    small = rp.rpart(f"pgstat ~ {PROSTATE}", data, control=rp.rpart_control(cp=0.025), seed=random)
    print(small)
    small.plot(type=4, extra=1)


def cu_summary():
    """The reliability of cars, by the Gini index and by information."""
    data, random = rp.datasets.load("cu.summary"), rp.RRandom(1)
    formula = "Reliability ~ Price + Country + Mileage + Type"
    by_gini, by_information = (
        rp.rpart(formula, data, parms={"split": split}, seed=random)
        for split in ("gini", "information")
    )
    for fit, ax in zip(
        (by_gini, by_information), pyplot.subplots(2, figsize=(9, 12))[1], strict=True
    ):
        print(fit)
        fit.plot(ax, type=0, extra=1)
    print(by_gini.summary(cp=0.06))
    print(
        rp.rpart(formula, data, parms={"split": "information"}, maxdepth=2, seed=random).summary()
    )


def kyphosis():
    """Spinal surgery: as it comes, with priors, and with a loss matrix."""
    data = rp.datasets.load("kyphosis")
    for parms in ({}, {"prior": [0.65, 0.35]}, {"loss": [[0, 4], [3, 0]]}):
        fit = rp.rpart("Kyphosis ~ Age + Number + Start", data, parms=parms, seed=1)
        print(fit)
        fit.plot(extra=1)


def car90():
    """The prices of cars, with residuals and held-out predictions."""
    data, random = rp.datasets.load("car90").drop(columns=["Rim", "Tires", "Model2"]), rp.RRandom(1)
    fit = rp.rpart("Price / 1000 ~ .", data, seed=random)
    print(fit)
    fit.printcp()
    print(fit.summary(cp=0.1))
    show(fit.residuals()[:10])
    pyplot.subplots()[1].scatter(fit.predict(), fit.residuals())

    price = data["Price"].dropna() / 1000
    errors = fit.xpred(seed=random).sub(price, axis=0).abs().mean()
    show([errors, errors / (price - price.mean()).abs().mean()])


def solder():
    """Counts of faulty joints, by a Poisson tree."""
    fit = rp.rpart(
        "skips ~ Opening + Solder + Mask + PadType + Panel",
        rp.datasets.load("solder.balance"),
        method="poisson",
        control=rp.rpart_control(cp=0.05, maxcompete=2),
        seed=1,
    )
    print(fit)
    print(fit.summary(cp=0.1))
    print(pruned := fit.prune(0.1))
    pruned.plot(extra=1)


if __name__ == "__main__":
    for example in (digits, stagec, cu_summary, kyphosis, car90, solder):
        example()
    pyplot.show()
