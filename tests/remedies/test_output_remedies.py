"""Slips in using a fit, and the remedies that their messages give."""

import fractions
import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from remedies.cases import (
    DATA,
    ROW,
    chaid,
    cycled,
    each,
    error,
    follow,
    having,
    rpart,
    then,
    warning,
)

import rpartpy as rp

MEANS, CLASSES, RATES = rpart(), rpart("c ~ x"), rpart("cbind(z, x > 30) ~ x")
VALIDATED = rpart(xval=10)


def loaded(grow):
    def load():
        grow().save("fit.json")
        return rp.load("fit.json")

    return load


def ranked():
    return RATES().rules().sort_values("prediction")


TABLES = [
    error(
        "Leave type out, or refit with factor(y)",
        then(rpart("w ~ x"), "predict", type="class"),
        then(rpart("w ~ x"), "predict"),
        then(rpart("factor(w) ~ x"), "predict", type="class"),
    ),
    error("confusion() is for", then(MEANS, "confusion"), lambda: MEANS().risk),
    error("impurity() is for", then(MEANS, "impurity"), lambda: MEANS().risk),
    error(
        "Pass newdata, or fit again",
        then(loaded(MEANS), "predict"),
        then(loaded(MEANS), "predict", DATA),
        then(MEANS, "predict"),
    ),
    error(
        "merge_history() needs the training rows",
        then(loaded(chaid()), "merge_history", 0, "x"),
        then(chaid(), "merge_history", 0, "x"),
    ),
    error(
        "target names a class",
        then(chaid("y ~ x"), "merge_history", 0, "x", target=1),
        then(chaid("y ~ x"), "merge_history", 0, "x"),
    ),
    error("as newdata=", then(CLASSES, "gains", DATA), then(CLASSES, "gains", newdata=DATA)),
    error("target is a class", then(MEANS, "gains", 1), then(MEANS, "gains")),
    error(
        "target= one of 'high'",
        then(rpart("g ~ x"), "gains"),
        then(rpart("g ~ x"), "gains", target="high"),
    ),
    error("Did you mean 'yes'?", then(CLASSES, "gains", "Yes!"), then(CLASSES, "gains", "yes")),
    error("gains() needs a class or a mean", then(RATES, "gains"), ranked),
    error(
        "Pass newdata too, or neither",
        then(MEANS, "gains", weights="w"),
        then(MEANS, "gains", newdata=DATA, weights="w"),
        then(MEANS, "gains"),
    ),
    error("Its nodes are 1, 2, 3", then(MEANS, "snip", 0), then(MEANS, "snip", 1)),
    error(
        "Give prune() either a cp",
        then(VALIDATED, "prune"),
        *(then(VALIDATED, "prune", cp) for cp in (0.05, "1se", "min")),
        then(VALIDATED, "prune", leaves=2),
    ),
    error(
        "takes the result of rpart()", lambda: rp.prune(chaid()(), 1), lambda: rp.prune(MEANS(), 1)
    ),
    error("Fit it with xval=10", then(MEANS, "prune", "1se"), then(VALIDATED, "prune", "1se")),
    warning(
        "weights are whole numbers",
        rpart(weights=DATA["z"], xval=10),
        rpart(freq_weights=DATA["z"], xval=10),
        rpart(survey_weights=DATA["z"], xval=10),
    ),
    error("Raise xval", then(MEANS, "xpred", 0), then(MEANS, "xpred", 2)),
]

STEPS = pd.DataFrame({"y": np.arange(512.0), "x": np.arange(512)})
BUSHY = rpart(data=STEPS, cp=0, minsplit=2)
THREE = rpart("y ~ x + z + w", having(y=DATA.y + 3 * DATA.w))
EMPTY = rpart("y ~ x + z + k", having(k=np.nan))


def axes(wide, high):
    return plt.figure(figsize=(wide, high)).add_axes((0, 0, 1, 1))


FIGURES = [
    error(
        "ax must be one matplotlib Axes",
        lambda: MEANS().plot(plt.figure()),
        lambda: MEANS().plot(plt.subplots()[1]),
        then(MEANS, "plot"),
    ),
    error(
        "Draw the top of the tree with max_depth=",
        then(BUSHY, "plot"),
        then(BUSHY, "plot", max_depth=3),
        lambda: BUSHY().prune(leaves=4).plot(),
    ),
    error(
        "Name 'x' as y",
        then(rpart("y ~ x + z"), "plot_partition", "z"),
        then(rpart("y ~ x + z"), "plot_partition", "z", "x"),
    ),
    *(
        error(piece, then(grow, "plot", **slip), then(grow, "plot", **remedy))
        for piece, grow, slip, remedy in [
            ("Use type=3, 4 or 5", chaid(), {"type": 2}, {"type": 4}),
            ("extra is from 0 to 1,", MEANS, {"extra": 104}, {"extra": 101}),
            ("Leave one of them out", MEANS, {"extra": 1, "label": str}, {"label": str}),
            ("For a heading, use title=", MEANS, {"label": "Tree"}, {"title": "Tree"}),
            ("this tree predicts a number. Leave it out", RATES, {"target": 1}, {}),
            ("digits must not be 0", MEANS, {"digits": 0}, {"digits": 3}),
            ("Give one for each", CLASSES, {"palette": ["red"]}, {"palette": ["red", "c"]}),
            ("palette must be a colour map", MEANS, {"palette": [1, 2]}, {"palette": ["tomato"]}),
            ("Did you mean 'Blues'", MEANS, {"palette": "blues"}, {"palette": "Blues"}),
        ]
    ),
    error(
        "Call validate() on the fit that you report",
        lambda: MEANS().prune(0.5).report("a.html", validation=MEANS().validate(2, 1)),
        lambda: MEANS().prune(0.5).report("a.html", validation=MEANS().prune(0.5).validate(2, 1)),
    ),
    error(
        "Pass a test set as newdata=",
        lambda: MEANS().report("a.html", validation=MEANS().evaluate(DATA)),
        then(MEANS, "report", "a.html", newdata=DATA),
    ),
    error(
        "Leave y out, or name another predictor",
        then(rpart("y ~ x + z"), "plot_partition", "x", "x"),
        then(rpart("y ~ x + z"), "plot_partition", "x"),
        then(rpart("y ~ x + z"), "plot_partition", "x", "z"),
    ),
    error(
        "Prune it, or fit it on those two alone",
        then(THREE, "plot_partition", "x", "z"),
        lambda: THREE().prune(leaves=3).plot_partition("x", "z"),
        then(rpart("y ~ x + z"), "plot_partition", "x", "z"),
    ),
    error(
        "Choose another predictor",
        then(EMPTY, "plot_partition", "x", "k"),
        then(EMPTY, "plot_partition", "x", "z"),
    ),
    error("this tree predicts rates. To rank", then(RATES, "plot_gains"), ranked),
    error(
        "mean is not above 0. To rank",
        then(rpart("y - 50 ~ x"), "plot_gains"),
        lambda: rpart("y - 50 ~ x")().rules().sort_values("prediction"),
    ),
    error(
        "Choose another target, or other rows",
        then(CLASSES, "plot_gains", "yes", DATA[:30]),
        then(CLASSES, "plot_gains", "no", DATA[:30]),
        then(CLASSES, "plot_gains", "yes", DATA[30:]),
    ),
    error('needs method="anova"', then(CLASSES, "plot_meanvar"), then(MEANS, "plot_meanvar")),
    warning('only for method="anova"', then(CLASSES, "plot_rsq"), then(MEANS, "plot_rsq")),
]

NAMED = having(name="row " + ROW.astype(str).str.zfill(2))
THIRDS = pd.Series(pd.Categorical((ROW // 20).map(lambda n: fractions.Fraction(n, 3))))


def on_names():
    with pytest.warns(rp.TreeWarning, match="looks like an ID"):
        return rpart("y ~ z + name", NAMED)()


def saved(grow, path="fit.json"):
    return then(grow, "save", path)


def saved_over(mode):
    def save():
        Path("kept.json").touch()
        Path("kept.json").chmod(mode)
        MEANS().save("kept.json")

    return save


def saved_in_a_new_folder():
    Path("models").mkdir()
    MEANS().save("models/fit.json")


def load_cut_short():
    MEANS().save("original.json")
    Path("copy.json").write_bytes(Path("original.json").read_bytes()[:100])
    rp.load("copy.json")


def load_copied_again():
    Path("copy.json").write_bytes(Path("original.json").read_bytes())
    rp.load("copy.json")


FILES = [
    error(
        "Create it first",
        saved(MEANS, "models/fit.json"),
        saved_in_a_new_folder,
        kind=FileNotFoundError,
    ),
    error("Give a file's name", saved(MEANS, "."), saved(MEANS)),
    error("is read-only", saved_over(0o444), saved(MEANS), saved_over(0o644), kind=PermissionError),
    error(
        "Use .html, .md, .tex, .docx, .xlsx or .pptx",
        then(MEANS, "report", "tree.pdf"),
        *(
            then(MEANS, "report", f"tree.{suffix}")
            for suffix in ("html", "md", "tex", "docx", "xlsx", "pptx")
        ),
    ),
    error("Copy the original file again", load_cut_short, load_copied_again, loaded(MEANS)),
    error(
        "save() would write out the 60 levels",
        saved(on_names),
        saved(rpart("y ~ z", NAMED)),
        saved(rpart("y ~ z + factor(name)", NAMED)),
    ),
    error(
        ".cat.rename_categories(str)",
        saved(rpart("y ~ k", having(k=THIRDS))),
        saved(rpart("y ~ k", having(k=THIRDS.cat.rename_categories(str)))),
    ),
]


def sql(formula="y ~ x", data=DATA, dialect="sqlite", **arguments):
    return then(rpart(formula, data), "to_sql", dialect, **arguments)


def as_a_column(piece, term, values, dialect="sqlite", data=DATA, gives=error):
    slip = sql(f"y ~ {term}", data, dialect)
    return gives(piece, slip, sql("y ~ k", having(k=values), dialect))


WAITS = pd.to_timedelta(ROW, unit="h")
NULS = having(g=DATA.g + "\0!")
CASED = having(y=DATA.y + 9 * DATA.w, X=DATA.w)
ALIKE = pd.Series(pd.Categorical(cycled(1, "1")))

SQL = [
    error(
        'no type="matrix"',
        sql("c ~ x", type="matrix"),
        *(sql("c ~ x", type=kind) for kind in ("class", "prob", "vector", "node")),
    ),
    error("must be the name of a table", sql(table=DATA), sql(table="customers")),
    error(
        "Put double quotes around a part",
        sql(table="a.b.c.d"),
        sql(table="sales.customers"),
        sql(table='a.b."c.d"'),
    ),
    warning('Write "mariadb"', sql(dialect="mysql"), sql(dialect="mariadb")),
    error(
        "to_sql() would write out the 60 levels",
        then(on_names, "to_sql", "sqlite"),
        sql("y ~ z", NAMED),
        sql("y ~ z + factor(name)", NAMED),
    ),
    error(
        "the NUL character",
        sql("y ~ g", NULS),
        sql("y ~ g", having(g=NULS.g.str.replace("\0", ""))),
    ),
    error(
        "cannot tell the columns",
        sql("y ~ x + X", CASED),
        sql("y ~ x + x2", CASED.rename(columns={"X": "x2"})),
    ),
    error(
        "Two classes are spelled alike",
        sql("factor(c) ~ x", having(c=ALIKE), type="prob"),
        sql("factor(c) ~ x", having(c=ALIKE.cat.rename_categories({1: "one"})), type="prob"),
    ),
    as_a_column(".dt.total_seconds()", "k", WAITS.dt.total_seconds(), data=having(k=WAITS)),
    as_a_column("it needs an exact result", "I(log(x) * x > 50)", np.log(DATA.x) * DATA.x > 50),
    as_a_column(
        "refit with it as a column", "I(log(x) * x)", np.log(DATA.x) * DATA.x, gives=warning
    ),
    error(
        "only if levels= lists it",
        sql('y ~ I(ordered(ifelse(x > 20, "b", "a")) > "a")'),
        sql('y ~ I(ordered(ifelse(x > 20, "b", "a"), levels = c("a", "b")) > "a")'),
        sql("y ~ k", having(k=DATA.x > 20)),
    ),
]


@each(TABLES + FIGURES + FILES + SQL)
def test_each_remedy_works(gives, piece, slip, remedies):
    follow(gives, piece, slip, remedies)


def test_each_remedy_for_small_axes_works():
    fit = BUSHY().prune(leaves=8)
    with pytest.warns(rp.TreeWarning, match="Leave ax out, make it about") as caught:
        fit.plot(axes(2, 2))
    inches = re.search(r"(\d+) by (\d+) inches", str(caught[0].message)).groups()
    fit.plot()
    fit.plot(axes(*map(int, inches)))
    fit.plot(axes(2, 2), max_depth=1)
