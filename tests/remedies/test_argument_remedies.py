"""Slips in the arguments of a fit, and the remedies that their messages give."""

from functools import partial

import dask.dataframe as dd
import numpy as np
import pandas as pd
from remedies.cases import DATA, ROW, chaid, cycled, each, error, follow, having, rpart, warning

import rpartpy as rp
from rpartpy.merge import merge_categories
from rpartpy.sklearn import RpartClassifier

LAZY = dd.from_pandas(DATA, npartitions=2)
SHIFTED = DATA.w.set_axis(ROW + 100)
NEGATIVE = having(w=DATA.w.mask(ROW == 0, -1))
HUGE = DATA.w * 1e200
ORDER = ["low", "mid", "high"]
MANY = pd.DataFrame({"c": np.arange(12_000) % 2, "x": 0, "k": np.arange(12_000) // 5})


def changed(piece, call, name, slip, *remedies, gives=error):
    """A case whose remedies are other values of one argument, or else calls."""
    calls = (r if isinstance(r, partial) else partial(call, **{name: r}) for r in remedies)
    return gives(piece, partial(call, **{name: slip}), *calls)


def parms(piece, slip, *remedies):
    return changed(piece, rpart("c ~ x"), "parms", slip, *remedies)


def typed(piece, slip, *remedies, data=DATA, gives=error):
    types = ({"g": remedy} if not isinstance(remedy, partial) else remedy for remedy in remedies)
    return changed(piece, chaid("c ~ g", data), "predictor_types", {"g": slip}, *types, gives=gives)


ROWS = [
    changed("data.iloc[rows]", rpart(), "subset", [0, 5, 9], rpart(data=DATA.iloc[[0, 5, 9]])),
    changed("True or False for each", rpart(), "subset", ROW, ROW > 5, rpart(data=DATA.iloc[ROW])),
    changed("subset is False in every row", rpart(), "subset", ROW < 0, ROW > 0),
    changed("one value for each of the 60", rpart(), "weights", [1, 2], "w", [1, 2] * 30),
    changed("Align it", rpart(), "weights", SHIFTED, SHIFTED.set_axis(ROW), SHIFTED.to_numpy()),
    changed("Did you mean 'w'?", rpart(), "weights", "W", "w"),
    changed("to_numeric", rpart(), "weights", cycled("1", "2"), pd.to_numeric(cycled("1", "2"))),
    error(
        "as in rows 0. Correct them, or drop",
        rpart(data=NEGATIVE, weights="w"),
        rpart(data=NEGATIVE.replace({"w": {-1: 1}}), weights="w"),
        rpart(data=NEGATIVE.drop(0), weights="w"),
    ),
    changed("Every weight is zero", rpart(), "weights", ROW * 0, ROW),
    changed("weights is 0 in every row", chaid(), "weights", ROW * 0, ROW),
    changed("too extreme to square", rpart(), "weights", HUGE, HUGE / HUGE.mean()),
    changed("Divide them by their mean", chaid(), "survey_weights", HUGE, HUGE / HUGE.mean()),
    changed("Pass sampling weights as", chaid(), "weights", ROW / 7, chaid(survey_weights=ROW / 7)),
    error("add up to more than", chaid(weights=DATA.w * 1e15), chaid(survey_weights=DATA.w * 1e15)),
    error(
        "repeat each row by its frequency",
        chaid(weights="w", survey_weights="z"),
        chaid(weights="w"),
        chaid(survey_weights="z"),
        chaid(data=DATA.loc[DATA.index.repeat(DATA.w)], survey_weights="z"),
    ),
    error(
        "Add it with data.assign(",
        chaid("c ~ g", LAZY, weights=LAZY.w * 2),
        chaid("c ~ g", LAZY.assign(twice=LAZY.w * 2), weights="twice"),
    ),
]

FOLDS = [
    changed("xval=1 holds no rows out", rpart(), "xval", 1, 2, 0),
    changed("xval=1 holds no rows out", chaid(), "xval", 1, 2, 0),
    changed("a number of folds or one label", rpart(), "xval", [[1, 2]], 2, [1, 2] * 30),
    changed("Give one for each row", rpart(), "xval", [1, 2], [1, 2] * 30),
    changed("Fill them", rpart(), "xval", cycled(1, 2, None), cycled(1, 2, None).fillna(3)),
    changed("only one distinct label", rpart(), "xval", [1] * 60, [1, 2] * 30, 0),
    changed("one of 2 to 25 folds", chaid(), "xval", ROW, ROW % 2),
    changed("xval must be a number of folds.", chaid("c ~ g", LAZY, max_depth=1), "xval", "w", 2),
    changed("needs a row for each fold", chaid(data=DATA[30:40], seed=1), "xval", 20, 5),
    changed("one fold drew them all", chaid(data=DATA[:1], weights=[2], seed=3), "xval", 2, 0),
    changed("n_jobs cannot be 0", rpart(), "n_jobs", 0, 1, -1),
    error(
        "Lower size, or pass replace=True",
        lambda: rp.RRandom(1).sample(3, 5),
        lambda: rp.RRandom(1).sample(3, 3),
        lambda: rp.RRandom(1).sample(3, 5, replace=True),
    ),
]

RATES = rpart("cbind(z, x > 30) ~ x")

RPART = [
    changed("from rpart_control(", rpart(), "control", 0.05, rp.rpart_control(cp=0.05)),
    changed("Did you mean 'minsplit'?", rpart(), "control", {"min_split": 5}, {"minsplit": 5}),
    error("Did you mean 'maxsurrogate'?", rpart(maxsurrogates=1), rpart(maxsurrogate=1)),
    changed("such as 0.01", rpart(), "cp", np.inf, 0.01),
    changed("between 0 and 2", rpart(), "usesurrogate", 3, 0, 2),
    changed("must be a whole number", chaid(), "max_depth", 2.5, 2),
    changed("must be a single number", rpart(), "cp", [0.1, 0.2], 0.1),
    changed("Choose from", rpart(), "method", "regression", "anova"),
    changed('method must be "class"', rpart(), "method", 1, "anova"),
    changed("Or leave method out", rpart("x ~ z"), "method", "exp", None, rpart("Surv(x, w) ~ z")),
    changed("needs a single column", RATES, "method", "anova", None, rpart(method="anova")),
    changed(
        'Convert it to numbers, or use method="class"',
        rpart("c ~ x"),
        "method",
        "anova",
        "class",
        rpart("c ~ x", having(c=DATA.c.map({"no": 0, "yes": 1})), method="anova"),
    ),
    changed("Check the method", rpart("w ~ x", parms={"split": "gini"}), "method", None, "class"),
    changed("prune_by is for class trees", rpart(), "prune_by", "gini", None),
    parms('a dict such as {"split": "gini"}', "gini", {"split": "gini"}),
    parms("Did you mean 'prior'?", {"priors": [0.5, 0.5]}, {"prior": [0.5, 0.5]}),
    parms("Divide it by its sum", {"prior": [1, 2]}, {"prior": np.array([1, 2]) / 3}),
    parms("Give every class one", {"prior": {"no": 0.5}}, {"prior": {"no": 0.5, "yes": 0.5}}),
    parms("must cost something", {"loss": [[0, 0], [1, 0]]}, {"loss": [[0, 2], [1, 0]]}),
    parms("zeros on its diagonal", {"loss": [[1, 2], [1, 1]]}, {"loss": [[0, 2], [1, 0]]}),
    changed(
        "Check its order",
        rpart("c ~ x", having(c=pd.Categorical(DATA.c, ["maybe", "no", "yes"]))),
        "parms",
        {"prior": [1, 0, 0]},
        {"prior": [0, 0, 1]},
    ),
    changed(
        'Pass parms={"shrink": 1}', RATES, "parms", {"shrink": 0}, {"shrink": 1}, gives=warning
    ),
    changed("The default is 1", rpart(), "cost", [0], [1]),
    changed("one entry for each of 'x'", rpart(), "cost", [1, 2], [1]),
]

UNKNOWN = having(g=pd.Categorical(cycled(*ORDER, "?"), ["low", "?", "mid", "high"], ordered=True))
UNSORTED = having(g=cycled(*ORDER, "?"))
DIGITS = having(c=cycled("1", "2"))

CHAID = [
    changed("For 5%, write 0.05", chaid(), "alpha_split", 5, 0.05),
    changed("must be True or False", chaid(), "bonferroni", "no", False),
    changed(
        "does not re-split",
        chaid(resplit=True),
        "algorithm",
        "exhaustive",
        chaid(algorithm="exhaustive"),
        "spss",
        "kass",
    ),
    changed(
        'test="f" compares means',
        chaid(data=DIGITS),
        "test",
        "f",
        None,
        chaid(data=having(c=pd.to_numeric(DIGITS.c)), test="f"),
    ),
    warning(
        "Make it an ordered categorical, or give scores",
        chaid("g ~ x", test="ordinal"),
        chaid("g ~ x", having(g=pd.Categorical(DATA.g, ORDER, ordered=True)), test="ordinal"),
        chaid("g ~ x", test="ordinal", scores={"low": 1, "mid": 2, "high": 3}),
    ),
    error("scores are only", chaid(scores=[1, 2]), chaid(scores=[1, 2], test="ordinal"), chaid()),
    changed("or a dict by class", chaid(test="ordinal"), "scores", 2, [1, 2], {"no": 1, "yes": 2}),
    changed("not all the same", chaid(test="ordinal"), "scores", [1, 1], [1, 2]),
    changed(
        "Leave loss out, or write factor(y)",
        chaid("z ~ x"),
        "loss",
        1 - np.eye(11),
        None,
        chaid("factor(z) ~ x", loss=1 - np.eye(11)),
    ),
    changed("a dict by predictor", chaid(), "predictor_types", "monotonic", {"x": "monotonic"}),
    typed(
        "rp.Monotonic(order=['high', 'low', 'mid'])",
        "monotonic",
        rp.Monotonic(order=ORDER),
        chaid(
            "c ~ g",
            having(g=pd.Categorical(DATA.g, ORDER, ordered=True)),
            predictor_types={"g": "monotonic"},
        ),
    ),
    typed("rp.Floating('?', order=[", rp.Floating("?"), rp.Floating("?", ORDER), data=UNSORTED),
    typed("Give each once", rp.Monotonic([*ORDER, "low"]), rp.Monotonic(ORDER)),
    typed(
        "leaves out 'mid'",
        rp.Monotonic(["low", "high"]),
        rp.Monotonic(ORDER),
        rp.Floating("mid", order=["low", "high"]),
    ),
    typed("Spell it as the data does", rp.Floating("? "), rp.Floating("?"), data=UNKNOWN),
    typed(
        "declare it as rp.Floating('?')", "floating", rp.Floating("?"), data=UNKNOWN, gives=warning
    ),
    error("a list of categories", lambda: rp.Monotonic(set(ORDER)), lambda: rp.Monotonic(ORDER)),
    changed("Take it out of bins", chaid("c ~ x + g"), "bins", {"x": 3, "g": 2}, {"x": 3}),
    changed("Give edges by predictor", chaid(), "bins", [30, 45], {"x": [30, 45]}),
    changed("in ascending order", chaid(), "bins", {"x": [45, 30]}, {"x": 3}, {"x": [30, 45]}),
    error(
        "free predictor with more than",
        chaid("c ~ .", MANY, predictor_types={"k": "free"}),
        chaid("c ~ . - k", MANY),
        chaid("c ~ .", MANY),
        chaid("c ~ .", MANY.assign(k=MANY.k // 500), predictor_types={"k": "free"}),
    ),
    warning(
        "lower min_child or change first_split",
        chaid("c ~ x + g", first_split="g", min_child=25),
        chaid("c ~ x + g", first_split="g", min_child=20),
        chaid("c ~ w + g", first_split="w", min_child=25),
    ),
]


def merged(table):
    return partial(merge_categories, table, "monotonic")


def estimated(y, **arguments):
    return lambda: RpartClassifier().fit(DATA[["x"]][: len(y)], y, **arguments)


REPEATED = pd.DataFrame([[9, 1], [5, 5], [1, 9]], ["a", "a", "b"])
TALL = np.ones((2400, 2))
UNLABELLED = DATA.c.mask(ROW == 59)

OTHERS = [
    error("pandas.crosstab(x, y)", merged(DATA[["g", "c"]]), merged(pd.crosstab(DATA.g, DATA.c))),
    error("Group some of them first", merged(TALL), merged(TALL.reshape(4, -1, 2).sum(axis=1))),
    error(
        "Add them up, or rename them",
        merged(REPEATED),
        merged(REPEATED.groupby(level=0).sum()),
        merged(REPEATED.set_axis(["a", "b", "c"])),
    ),
    error(
        "Give some rows a weight above 0",
        estimated(DATA.c, sample_weight=ROW * 0),
        estimated(DATA.c, sample_weight=ROW),
    ),
    error(
        "or give them a class",
        estimated(UNLABELLED),
        estimated(UNLABELLED.dropna()),
        estimated(UNLABELLED.fillna("yes")),
    ),
    error(
        "Did you mean 'kyphosis'?", *(partial(rp.datasets.load, n) for n in ("kyfosis", "kyphosis"))
    ),
]


@each(ROWS + FOLDS + RPART + CHAID + OTHERS)
def test_each_remedy_works(gives, piece, slip, remedies):
    follow(gives, piece, slip, remedies)
