"""Simulated frames with every kind of column, and formula terms that use every function."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd

AWKWARD = ["it's", 'say "hi"', "back\\slash\\", "100%s", "a;--b", "two\nlines", "?", "é中"]
COLUMNS = [
    "x", "z", "wild", "count", "flag", "text", "grade", "code", "share", "cut", "day", "time",
    "zoned", "span", "month", "holiday", "price", "answer", "long_code", "clock",
]  # fmt: skip
EXACT_TERMS = [
    "I(x + z)", "I(wild - x)", "I(wild * z)", "I(count / 2)", "I(count / z)", "I(x / (-z))",
    "I(wild / wild)", "I(x / z^2)", "I(z^0.5)", "sqrt(z)", "abs(wild)", "I(flag + count)",
    "log(z)", "log10(count * 250)", "log2(wild)", "log(count, 3)", "exp(z)", "exp(wild)",
    "I(log10(count * 250) >= 3)", "I(0 < log(z))", "I(exp(z) <= -1 | flag)",
    "I(log(wild) > Inf | flag)",
    "I(x < z)", "I(z <= 1)", "I(count > z)", "I(z >= 0)", "I(z == count)", "I(z != 0)",
    "I(flag & z)", "I(flag | x > 0)", "I(!flag)", "I(!z)", "I(flag & NA)", "is.na(wild)",
    "is.na(z / count)", "is.na(text)", "is.na(log(z))", 'I(text == "it\'s")', 'I("new" != text)',
    "I(code == 20)", 'I(code == "20")', "I(code == count * 10)", "I(text == grade)",
    'I(grade > "low")', 'I("high" <= grade)', 'I(count == "2")', "I(z %in% c(0, 1.5))",
    'I(text %in% c("?", "new", NA))', "I(flag %in% c(TRUE))", 'I(day %in% c("2020-01-03"))',
    "ifelse(flag, x, 2)", "ifelse(z, 0.1, NA)", 'ifelse(x > 0, text, "none")',
    'ifelse(flag, "a", 1)', "ifelse(z > 0, flag, FALSE)", "ifelse(flag, code, 7)",
    "ifelse(flag, text, NA)", "I(ifelse(flag, 1, 2) / 3)", "factor(z)", "factor(flag)",
    "factor(day)", "factor(count / 3)", "as.factor(text)", "ordered(count)",
    "factor(count, levels = c(3, 1, 2))", 'ordered(grade, levels = c("high", "low"))',
    "I(ordered(count, levels = c(3, 1, 2)) >= 1)", "I(day - 18000)", "I(span / 60)",
    "factor(span)", "factor(zoned)", "factor(clock)",
    "I(x / z * 100 + count)", "I(x / z - count / z)",
    "I(x / z / (count / z))", "log(count / z)", "sqrt(x / z)", "I((x / z)^2)", "abs(x / z)",
    'I(ordered(grade) > "low")',
    "round(z)", "round(x, 1)", "round(z / 10, 1)", "round(count * 25, -1)", "round(wild, 2)",
    "round(x / z)", "floor(z)", "as.integer(x)", "trunc(wild)",
    "ceiling(x)", "floor(wild)", "log1p(z)", "log1p(wild)",
    "I(count %% 2)", "I(x %% -3)", "I(wild %% 7)", "I(z %/% 2)", "pmin(x, z)", "pmax(wild, z, 0)",
    "as.numeric(flag)", "as.numeric(grade)", "as.numeric(day)", "as.numeric(factor(text))",
    "as.numeric(as.character(code))", "as.numeric(factor(z))", "as.character(count)",
    'match(text, c("?", "low"))', "I(count %in% 1:3)", "cut(z, c(-1, 0, 1))", "cut(x, 3)",
    "cut(z, -2:2, right = FALSE, include.lowest = TRUE)", "cut(wild, c(-Inf, 0, Inf), FALSE)",
    'cut(z, c(-2, 0, 1, 2), c("a", "b", "a"), TRUE)', "cut(log(count), c(0, 1, 2))",
    'factor(count, 0:2, c("no", "some", "some"))', 'factor(flag, labels = c("off", "on"))',
    'I(cut(z, -2:2, 1:4, ordered_result = TRUE) > 2)',
]  # fmt: skip
ROUNDED_TERMS = [
    "I(log(z) + x)", "I(log2(z) - log10(count))", "I(exp(wild) + x)", "I(z^count)", "I(x^3)",
    "I(count^z)", "I((-z)^-1)", "I(z^1.5)", "log(count, z)", "log(z, 0.5)", "I(log1p(z) + x)",
]  # fmt: skip


def frame(seed, rows=150, new=False):
    """With `new`, it also has levels that a frame without it lacks."""
    random = np.random.default_rng(seed)

    def draw(values, unseen=()):
        values = [*values, *(unseen if new else ())]
        return [values[k] for k in random.integers(len(values), size=rows)]

    def levels(values, unseen, ordered=False):
        return pd.Categorical(draw(values, unseen), [*values, *(unseen if new else ())], ordered)

    start = pd.Timestamp("2020-01-01")
    ticks = pd.to_timedelta(draw([0, 140_000, 1_140_000, 999_999, -1_570_000, 86_400e6]), "us")
    data = pd.DataFrame(
        {
            "x": np.array(draw(np.random.default_rng(0).normal(size=40))),
            "z": draw([-2.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0], [0.25, 0.75, -1.25]),
            "wild": draw([-np.inf, -1e90, -800.0, 0.0, 1e-90, 0.1, 0.7, 800.0, 1e90, np.inf]),
            "count": pd.array(draw(range(5), [7]), "Int64"),
            "flag": pd.array(draw([True, False]), "boolean"),
            "text": draw([*AWKWARD, "low"], ["new", "LOW", ""]),
            "grade": levels(["low", "mid", "high"], ["top"], ordered=True),
            "code": levels([30, 10, 20], [40]),
            "share": levels([0.1, 0.25, 1 / 3], [0.7]),
            "cut": pd.cut(random.uniform(0, 3, rows), [0, 0.5, 2, 3]),
            "day": start + pd.to_timedelta(draw([-20_000, 0, 2, 3, 40], [1, 2.5]), "D"),
            "time": pd.Timestamp(0) + ticks,
            "zoned": (start + ticks[::-1]).tz_localize("Asia/Kolkata"),
            "span": ticks[random.permutation(rows)],
            "clock": draw((start + ticks[:30]).time, [datetime.time(12, 30)]),
            "month": levels(list(pd.period_range("2020-01", periods=3, freq="M")), []),
            "holiday": levels([datetime.date(2020, 1, 1), datetime.date(1960, 5, 1)], []),
            "price": levels([Decimal("1.10"), Decimal("2.35")], [Decimal("9.99")]),
            "answer": levels([True, False], []),
            "long_code": levels([2**53 + 1, 2**53 + 2, 5], [2**53]),
        }
    )
    data = data.apply(lambda column: column.mask(random.random(rows) < 0.2))
    return data.assign(y=random.normal(size=rows), label=draw(AWKWARD[:3]))
