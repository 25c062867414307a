"""Slips in a formula, and the remedies that their messages give."""

import io

import numpy as np
import pandas as pd
from remedies.cases import DATA, ROW, chaid, cycled, each, error, follow, having, rpart, warning

import rpartpy as rp

SPACED = having(**{"net pay": DATA.x, "2020": DATA.z})
SEMICOLONS = DATA.to_csv(sep=";", index=False)
TITLED = "Results,,,,,,,\n" + DATA.to_csv(index=False)
CLASHING = having(**{"log(x)": DATA.z})
SPANS = having(start=0.5, stop=DATA.x)
BIG = having(k=2**60 + ROW % 3)
WIDE = pd.DataFrame(np.eye(3, 600)).add_prefix("x").assign(y=[1, 2, 3])
ADDED = rpart("y ~ result", having(result=DATA.x % 2))


def read(text, **options):
    return pd.read_csv(io.StringIO(text), **options)


def rewritten(piece, slip, *remedies, data=DATA):
    """A case whose remedies are other formulas, or else calls."""
    calls = (rpart(remedy, data) if isinstance(remedy, str) else remedy for remedy in remedies)
    return error(piece, rpart(slip, data), *calls)


SHAPE = [
    error("formula comes before the data", lambda: rp.rpart(DATA, "y ~ x"), rpart("y ~ x")),
    error("formula must be text", rpart(["y", "x"]), rpart("y ~ x")),
    rewritten("needs a response, one ~", "x + z", "y ~ x + z"),
    rewritten("has no predictors", "y ~ 1", "y ~ x", "y ~ ."),
    rewritten("Take it off the right", "y ~ y + x", "y ~ x"),
    rewritten("parentheses do not pair up", "y ~ log(x", "y ~ log(x)"),
    rewritten("Write just one of them", "y ~ . + - z", "y ~ . - z"),
    rewritten("terms joined by + and -", "y ~ x z", "y ~ x + z"),
    rewritten("interaction term (:)", "y ~ x:z", "y ~ x + z"),
    rewritten("write I(a * b)", "y ~ x * z", "y ~ x + z", "y ~ I(x * z)"),
    rewritten("write I(a / b)", "y ~ x / z", "y ~ x + z", "y ~ I(x / z)"),
    rewritten("write I(a ^ b)", "y ~ x^z", "y ~ x + z", "y ~ I(x ^ z)"),
    rewritten("To test for levels", 'y ~ g %in% c("low")', 'y ~ I(g %in% c("low", "mid"))'),
    rewritten("',' cannot join the terms", "y ~ x, z", "y ~ x + z"),
    rewritten("put a calculation inside I(", "y ~ x > z", "y ~ I(x > z)"),
    rewritten("Select the columns first", "y ~ x" + " " * 10**6, rpart("y ~ .", DATA[["y", "x"]])),
    rewritten("nests more than 100", "y ~ I(x" + " + x" * 101 + ")", ADDED),
    rewritten(
        "List the terms to add, and then",
        "y ~ " + "".join("+-"[j % 2] + f"x{j}" for j in range(600)),
        "y ~ " + "+".join(WIDE.columns[:-1:2]) + "-" + "-".join(WIDE.columns[1::2]),
        data=WIDE,
    ),
]

NAMES = [
    rewritten("Did you mean 'day'?", "y ~ Day", "y ~ day"),
    rewritten("Choose from 'y', 'c', 'x'", "y ~ income", "y ~ x"),
    error("check sep=", rpart(data=read(SEMICOLONS)), rpart(data=read(SEMICOLONS, sep=";"))),
    error("and skiprows=", rpart(data=read(TITLED)), rpart(data=read(TITLED, skiprows=1))),
    rewritten("backticks around it: `net pay`", "y ~ net pay", "y ~ `net pay`", data=SPACED),
    rewritten("`2020`", "y ~ 2020", "y ~ `2020`", data=SPACED),
    rewritten("put it in backticks: `x`", 'y ~ "x"', "y ~ `x`"),
    rewritten("uses no column", '"y" ~ x', "`y` ~ x"),
    rewritten("Use bare column names", 'y ~ data["x"]', "y ~ x", ADDED),
    error(
        "both a column and a calculation",
        rpart("y ~ . + log(x)", CLASHING),
        rpart("y ~ . + log(x)", CLASHING.rename(columns={"log(x)": "logged"})),
    ),
]

CALCULATIONS = [
    rewritten("Check its signs and commas", "y ~ I(x * )", "y ~ I(x * z)", ADDED),
    rewritten("1:5 or seq(0, 100, 10)", "y ~ cut(x, 0:z)", "y ~ cut(x, seq(0, 100, 10))"),
    rewritten("To test a long one", "y ~ I(x %in% 1:99999)", "y ~ I(x >= 1 & x <= 99999)"),
    rewritten("as.numeric(factor(x))", "y ~ as.numeric(g)", "y ~ as.numeric(factor(g))"),
    rewritten("Compare with ==, or", "y ~ I((z + 1) = 2)", "y ~ I((z + 1) == 2)", ADDED),
    rewritten("I(...) takes one calculation", "y ~ I(z = 2)", "y ~ I(z == 2)"),
    rewritten("as a < b & b < c", "y ~ I(1 < z < 5)", "y ~ I(1 < z & z < 5)"),
    rewritten("cannot use poly() here", "y ~ poly(x)", ADDED),
    rewritten("write ifelse(test, yes, no)", "y ~ ifelse(x > 9, 1)", "y ~ ifelse(x > 9, 1, 0)"),
    rewritten("list levels as constants", "y ~ I(z %in% c(x, 2))", "y ~ I(z %in% c(1, 2))"),
    rewritten("can only follow %in%", 'y ~ I(g == c("low"))', 'y ~ I(g %in% c("low", "mid"))'),
    rewritten(
        ".cat.as_unordered()",
        "y ~ factor(k, ordered = FALSE)",
        rpart("y ~ k", having(k=pd.cut(DATA.x, 3).cat.as_unordered())),
        data=having(k=pd.cut(DATA.x, 3)),
    ),
    rewritten(
        "it needs numbers, and got text",
        "y ~ log(k)",
        rpart("y ~ log(k)", having(k=pd.to_numeric(cycled("1", "2")))),
        ADDED,
        data=having(k=cycled("1", "2")),
    ),
    rewritten(
        "got unordered ones",
        'y ~ I(g > "low")',
        rpart('y ~ I(g > "low")', having(g=pd.Categorical(DATA.g, ["low", "mid", "high"], True))),
        ADDED,
    ),
    rewritten(
        "stay exact only if you convert them",
        "y ~ factor(k)",
        rpart("y ~ factor(k)", having(k=BIG.k.astype("category"))),
        data=BIG,
    ),
    rewritten("spells that level 'low'", 'y ~ I(g == "Low")', 'y ~ I(g == "low")'),
    rewritten(
        "clean the column with .str.strip()",
        'y ~ I(g == "low")',
        'y ~ I(g == "low ")',
        rpart('y ~ I(g == "low")', having(g=(DATA.g + " ").str.strip())),
        data=having(g=DATA.g + " "),
    ),
    warning("Name one of 'high'", rpart('y ~ I(g == "top")'), rpart('y ~ I(g == "high")')),
]

RESPONSES = [
    rewritten(
        "Start-stop survival data",
        "Surv(start, stop, died) ~ z",
        "Surv(stop, died) ~ z",
        "cbind(stop - start, died) ~ z",
        data=SPANS,
    ),
    rewritten("two parts: cbind(time, events)", "cbind(x) ~ z", "cbind(x, died) ~ z"),
    rewritten("write cbind(time, event)", "cbind(x, ) ~ z", "cbind(x, died) ~ z"),
    rewritten("Surv(time, status == 2)", "Surv(x, z) ~ g", "Surv(x, z == 2) ~ g"),
    rewritten('as in c == "yes"', "Surv(x, c) ~ z", 'Surv(x, c == "yes") ~ z'),
    rewritten("Remove offset(", "c ~ x + offset(z)", "c ~ x"),
    rewritten(
        "offset(k) must be numbers",
        "y ~ x + offset(k)",
        rpart("y ~ x + offset(k)", having(k=pd.to_numeric(cycled("1", "2")))),
        data=having(k=cycled("1", "2")),
    ),
    rewritten(
        "offset on the log scale",
        "cbind(x, died) ~ z + offset(x * 1000)",
        "cbind(x, died) ~ z + offset(log(x * 1000))",
    ),
    error(
        "chaid() does not take Surv",
        chaid("Surv(x, died) ~ z"),
        chaid("died ~ z"),
        rpart("Surv(x, died) ~ z"),
    ),
    error(
        "or write factor(day) to use its values",
        chaid("day ~ x"),
        chaid("day ~ x", having(day=(DATA.day - DATA.day.min()).dt.days)),
        chaid("factor(day) ~ x"),
    ),
]


@each(SHAPE + NAMES + CALCULATIONS + RESPONSES)
def test_each_remedy_works(gives, piece, slip, remedies):
    follow(gives, piece, slip, remedies)
