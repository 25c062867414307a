"""Slips in the training data and in new data, and the remedies that their messages give."""

import datetime
import io

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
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

LAZY = dd.from_pandas(DATA, npartitions=2)
POLARS = pl.LazyFrame({"y": DATA.y.to_numpy(), "x": DATA.x.to_numpy()})
TWICE = pd.concat([DATA, DATA.x], axis=1)
LISTS = cycled((1, [2]), (3, [4])).map(list)
BIG = 2**60 + ROW % 3
LONG = pd.DataFrame({"y": np.arange(1001) // 501, "x": np.arange(1001)})
INFINITE = having(y=DATA.y.mask(ROW == 3, np.inf))


def on(column, term="k"):
    """A fit on this column."""
    return rpart(f"y ~ {term}", having(k=column))


def misread(piece, column, *converted):
    """A warning whose remedies are these conversions, and factor(k)."""
    return warning(piece, on(column), *map(on, converted), on(column, "factor(k)"))


def reread(column, **options):
    return pd.read_csv(io.StringIO(column.rename("k").to_csv()), **options).k


def like_an_id(piece, column):
    data = having(id=column)
    remedies = rpart("y ~ . - id", data), rpart("y ~ factor(id)", data)
    return warning(piece, rpart("y ~ .", data), *remedies)


FRAMES = [
    error("Wrap arrays and dicts", rpart(data=dict(DATA)), rpart(data=pd.DataFrame(dict(DATA)))),
    error("collect() a lazy frame", rpart(data=POLARS), rpart(data=POLARS.collect())),
    error(
        "a file must be read first",
        rpart(data="data.csv"),
        rpart(data=pd.read_csv(io.StringIO(DATA.to_csv()))),
    ),
    error(
        "Pass data.compute(), or a sample",
        rpart(data=LAZY),
        lambda: rpart(data=LAZY.compute())(),
        lambda: rpart(data=LAZY.sample(frac=0.1).compute())(),
    ),
    error("data has no rows", rpart(data=DATA[DATA.x < 0]), rpart(data=DATA[DATA.x > 0])),
    error(
        "No rows are left to fit", rpart(data=having(y=np.nan)), rpart("z ~ x", having(y=np.nan))
    ),
    error(
        "several columns named 'x'",
        rpart(data=TWICE),
        rpart(data=TWICE.set_axis([*DATA, "x2"], axis=1)),
    ),
    error(
        "holds lists or other containers",
        on(LISTS),
        on(LISTS.str[0]),
        on(LISTS.map(str)),
        on(LISTS, ". - k"),
    ),
    error("holds complex numbers", on(DATA.x * 1j), on((DATA.x * 1j).abs()), on(1j, ". - k")),
    error(
        "times of day with a time zone",
        on(cycled(datetime.time(9, tzinfo=datetime.UTC))),
        on(cycled(datetime.time(9, tzinfo=datetime.UTC)).map(lambda time: time.hour)),
        on(cycled(datetime.time(9, tzinfo=datetime.UTC)).map(str)),
    ),
    error(
        "stay exact only if you convert them",
        chaid("c ~ k", having(k=BIG), predictor_types={"k": "free"}),
        chaid("c ~ k", having(k=BIG.astype("category")), predictor_types={"k": "free"}),
    ),
]

RESPONSES = [
    error(
        "stay exact only if you convert them",
        rpart("k ~ x", having(k=BIG), method="class"),
        rpart("k ~ x", having(k=BIG.astype("category")), method="class"),
    ),
    error(
        "has 1,001 classes",
        rpart("x ~ y", LONG, method="class"),
        rpart("x ~ y", LONG.assign(x=pd.to_numeric(LONG.x))),
        rpart("x ~ y", LONG.assign(x=LONG.x // 400), method="class"),
    ),
    error(
        "Correct or drop those rows",
        rpart(data=INFINITE),
        rpart(data=INFINITE.replace(np.inf, 1)),
        rpart(data=INFINITE.drop(3)),
    ),
    error("Drop those rows.", chaid("y ~ x", INFINITE), chaid("y ~ x", INFINITE.drop(3))),
    error("or rescale it", chaid("y * 1e200 ~ x"), chaid("y * 1e200 / 1e199 ~ x")),
    error("square cannot be computed", rpart("y * 1e200 ~ x"), rpart("y * 1e200 / 1e199 ~ x")),
    error(
        "Times must be above 0; see rows 0.",
        rpart("cbind(x, died) ~ z", having(x=ROW)),
        rpart("cbind(x, died) ~ z", having(x=ROW.clip(0.5))),
        rpart("cbind(x, died) ~ z", having(x=ROW).drop(0)),
    ),
    error(
        "Events cannot be negative; see rows 0.",
        rpart("cbind(x, k) ~ z", having(k=ROW - 1)),
        rpart("cbind(x, k) ~ z", having(k=(ROW - 1).abs())),
        rpart("cbind(x, k) ~ z", having(k=ROW - 1).drop(0)),
    ),
    error("has no events", rpart("Surv(x, died == 2) ~ z"), rpart("Surv(x, died == 1) ~ z")),
    warning(
        "Merge rare classes, or lower xval",
        rpart("c ~ x", having(c=DATA.c.mask(ROW < 2, "rare")), xval=10),
        rpart("c ~ x", having(c=DATA.c.mask(ROW < 2, "rare")), xval=2),
        rpart("c ~ x", having(c=DATA.c.mask(ROW < 2, "no")), xval=10),
    ),
    warning(
        "pass xval=0 to skip it",
        rpart("cbind(x, x == 1) ~ z", xval=5),
        rpart("cbind(x, x == 1) ~ z", xval=0),
    ),
]

DATES = DATA.day.dt.strftime("%Y-%m-%d")
DAY_FIRST = DATA.day.dt.strftime("%d/%m/%Y").mask(ROW == 5, "?")
PRICES = cycled("$1.50", "$2", "$10.25")
SPACED = cycled("New  York", "New York", "Ely")
TIMES = cycled("9:30", "14:05", "11:00:30")
STRAYED = cycled("1", "2.5", "?", "4")
COMMAS = cycled("1,5", "2,25", "3,75")
THOUSANDS = cycled("1,500", "2,250", "13,750")
UNITS = (ROW % 12).astype(str) + " kg"
RESPELLED = cycled("low", "Low ", "high")
CODED = cycled(1, 2, 3, 4, 5, 98)
ANSWERS = ["Agree", "Neutral", "Disagree", "Don't know"]
ASKED = pd.Series(pd.Categorical(cycled(*ANSWERS), ANSWERS, ordered=True))

ADVICE = [
    misread('(column, format="mixed")', DATES, pd.to_datetime(DATES, format="mixed")),
    misread(
        'format="mixed", dayfirst=True, errors="coerce"',
        DAY_FIRST,
        pd.to_datetime(DAY_FIRST, format="mixed", dayfirst=True, errors="coerce"),
    ),
    misread(
        """column.str.replace('[$]', "", regex=True)""",
        PRICES,
        pd.to_numeric(PRICES.str.replace("[$]", "", regex=True)),
    ),
    warning(
        '.str.split().str.join(" ")', on(SPACED), on(SPACED.str.split().str.join(" ").str.lower())
    ),
    misread("looks like times of day", TIMES, pd.to_datetime(TIMES, format="mixed").dt.time),
    misread(
        "with '?' among them",
        STRAYED,
        pd.to_numeric(STRAYED, errors="coerce"),
        reread(STRAYED, na_values="?"),
    ),
    misread("decimal=", COMMAS, reread(COMMAS, decimal=",")),
    misread("thousands=", THOUSANDS, reread(THOUSANDS, thousands=",")),
    misread(".str.removesuffix('kg')", UNITS, pd.to_numeric(UNITS.str.removesuffix("kg"))),
    misread("has blank text", cycled("a", "b", ""), cycled("a", "b", "").replace("", np.nan)),
    misread(
        "the text ('NA')", cycled("a", "b", "NA"), cycled("a", "b", "NA").replace("NA", np.nan)
    ),
    warning("apply .str.strip().str.lower()", on(RESPELLED), on(RESPELLED.str.strip().str.lower())),
    warning(
        "'k' has levels that differ only in case",
        on(RESPELLED, 'I(k == "low")'),
        on(RESPELLED.str.strip().str.lower(), 'I(k == "low")'),
    ),
    like_an_id("it has 60 levels in 60 rows", "row " + ROW.astype(str)),
    like_an_id("it has 60 values in 60 rows", ROW),
    warning(
        "data['k'].mask(data['k'].isin([98])). In chaid(), rp.Floating(98)",
        chaid("c ~ k", having(k=CODED)),
        chaid("c ~ k", having(k=CODED.mask(CODED.isin([98])))),
        chaid("c ~ k", having(k=CODED), predictor_types={"k": rp.Floating(98)}),
    ),
    warning(
        """.isin(["Don't know"])). In chaid(), rp.Floating("Don't know")""",
        on(ASKED),
        on(ASKED.mask(ASKED.isin(["Don't know"]))),
        chaid("c ~ k", having(k=ASKED), predictor_types={"k": rp.Floating("Don't know")}),
    ),
]


def predicted(newdata, formula="y ~ x", data=DATA):
    return then(rpart(formula, data), "predict", newdata)


VERSIONS = having(k=pd.Categorical(np.repeat(["1.1", "1.10", "b"], 20)))
GAPS = having(x=DATA.x.mask(ROW == 0))
SHOUTED = having(g=DATA.g.str.upper(), c=DATA.c.mask(ROW == 0, "NO"))
RECODED = SHOUTED.assign(g=SHOUTED.g.str.lower(), c=SHOUTED.c.str.lower())

NEW_DATA = [
    error("frame.iloc[[i]]", predicted(DATA.iloc[0]), predicted(DATA.iloc[[0]])),
    error(
        "Add it, as NaN if it is not known",
        predicted(DATA.drop(columns="x"), "y ~ x + z", GAPS),
        predicted(DATA, "y ~ x + z", GAPS),
        predicted(having(x=np.nan), "y ~ x + z", GAPS),
    ),
    error(
        "Rename 'X'",
        predicted(DATA.rename(columns=str.upper)),
        predicted(DATA.rename(columns=str.upper).rename(columns={"X": "x"})),
    ),
    error(
        "Convert it back, with NaN",
        predicted(having(x=STRAYED), "y ~ x + z", GAPS),
        predicted(having(x=pd.to_numeric(STRAYED, errors="coerce")), "y ~ x + z", GAPS),
    ),
    error(
        "Read it as text, with dtype=str",
        predicted(having(k=reread(VERSIONS.k[:40])), "y ~ k", VERSIONS),
        predicted(reread(VERSIONS.k[:40], dtype=str).to_frame(), "y ~ k", VERSIONS),
    ),
    warning("or the default branch. If", predicted(SHOUTED, "y ~ g"), predicted(RECODED, "y ~ g")),
    warning(
        "They match none of the levels",
        predicted(SHOUTED, 'y ~ I(g == "low")'),
        predicted(RECODED, 'y ~ I(g == "low")'),
    ),
    warning(
        "Fill those values in", predicted(GAPS), predicted(GAPS.fillna(1)), predicted(GAPS[1:])
    ),
    error(
        "Recode them as 'no', 'yes', or drop",
        then(rpart("c ~ x"), "confusion", SHOUTED),
        then(rpart("c ~ x"), "confusion", RECODED),
        then(rpart("c ~ x"), "confusion", SHOUTED.drop(0)),
    ),
    error(
        "Add what was observed",
        then(rpart("c ~ x"), "confusion", DATA[["x"]]),
        then(rpart("c ~ x"), "confusion", DATA[["x", "c"]]),
    ),
    error(
        "no value of 'y' to compare with",
        then(rpart(), "gains", newdata=having(y=np.nan)),
        then(rpart(), "gains", newdata=DATA),
    ),
    error(
        "weighted by 'w', which newdata lacks",
        then(chaid(survey_weights="w"), "gains", newdata=DATA[["x", "c"]]),
        then(chaid(survey_weights="w"), "gains", newdata=DATA[["x", "c"]], weights=DATA.w),
        then(chaid(survey_weights="w"), "gains", newdata=DATA[["x", "c"]], weights=1),
    ),
]


@each(FRAMES + RESPONSES + ADVICE + NEW_DATA)
def test_each_remedy_works(gives, piece, slip, remedies):
    follow(gives, piece, slip, remedies)
