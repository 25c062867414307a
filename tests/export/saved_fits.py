"""One fit of each kind, and all that a fit without its rows can tell."""

import numpy as np
import pandas as pd

import rpartpy as rp


class LeastSquares:
    def init(self, y, offset, parms, weights):
        return y

    def eval(self, y, weights):
        return [y.mean(), len(y)], ((y - y.mean()) ** 2).sum()

    def split(self, y, weights, x, continuous):
        left = np.arange(1, len(y))
        return np.cumsum(y - y.mean())[:-1] ** 2 / (left * (len(y) - left)) * len(y), -left

    def error(self, y, value):
        return (y - value[0]) ** 2


def patients():
    """Public data, with a simulated date column."""
    data = rp.datasets.load("stagec")
    days = pd.to_timedelta(np.arange(len(data)) * 37 % 400, "D")
    bands = pd.cut(data["age"], [40, 60, 65, 80])
    return data.assign(seen=pd.Timestamp("2020-01-01") + days, band=bands)


def fit_of(kind):
    data, small = patients(), {"min_parent": 30, "min_child": 10, "bins": 4, "max_depth": 2}
    cart = {"maxdepth": 3, "maxcompete": 1, "maxsurrogate": 2, "xval": 3, "seed": 1}
    match kind:
        case "rpart_class":
            parms = {"prior": [0.5, 0.5], "loss": [[0, 1], [2, 0]]}
            formula = "factor(pgstat) ~ log(g2) + ploidy + band + seen + I(grade %in% c(3, 4))"
            return rp.rpart(formula, data, parms=parms, **cart)
        case "rpart_anova":
            return rp.rpart(
                "pgtime ~ g2 + gleason + offset(age / 50)", data, usesurrogate=1, **cart
            )
        case "rpart_poisson":
            return rp.rpart("cbind(pgtime, pgstat) ~ g2 + grade + ploidy", data, **cart)
        case "rpart_exp":
            return rp.rpart("Surv(pgtime, pgstat) ~ g2 + grade + age", data, **cart)
        case "rpart_user":
            parms = {"rows": np.arange(len(data)), "function": len}
            return rp.rpart("pgtime ~ g2 + age", data, LeastSquares(), parms=parms, **cart)
        case "chaid_class":
            types = {"gleason": rp.Floating(7), "grade": "free"}
            formula = "pgstat ~ g2 + ploidy + band + seen + gleason + grade"
            return rp.chaid(formula, data, types, xval=2, seed=1, **small)
        case "chaid_ordinal":
            formula = "ordered(grade) ~ gleason + ploidy"
            return rp.chaid(formula, data, test="ordinal", algorithm="kass", **small)
        case "chaid_mean":
            options = {"algorithm": "exhaustive", "survey_weights": "age", **small}
            return rp.chaid("pgtime ~ g2 + ploidy + I(grade > 2)", data, **options)
        case "rpart_edited":
            fit = fit_of("rpart_class").prune(leaves=4).split(1, "seen", at="2020-06-01")
            fit = fit.split(2, "ploidy", groups=[["diploid"], ["tetraploid", "aneuploid"]]).snip(3)
            return fit.with_labels({"seen": "First visit"}, {"ploidy": {"diploid": "2n"}})
        case "chaid_edited":
            fit = fit_of("chaid_class").split(0, "g2", at=[10, 15], grow=False).grow(3)
            fit = fit.split(1, "grade", groups=[[1, 2, None], [3, 4]])
            return fit.with_labels({"g2": "Cells in G2"}, {"pgstat": {1: "progressed"}})
        case "rpart_terms":
            formula = (
                "pgtime ~ cut(g2, 4) + factor(eet, labels = c('no', 'yes')) + as.numeric(ploidy)"
                " + pmin(round(age / 7, 1), 9.5) + I(gleason %in% 3:6) + I(floor(age) %% 2)"
            )
            return rp.rpart(formula, data, cp=0, **cart)
        case "rpart_brief":
            return rp.rpart("pgtime ~ log1p(g2) + I(sqrt(age))", data, cp=0, **cart)
        case "chaid_brief":
            formula = "grade ~ log1p(g2) + cut(gleason, c(0, 5, 7, 10), include.lowest = TRUE)"
            return rp.chaid(formula, data, alpha_split=0.5, **small)


KINDS = [
    "rpart_class", "rpart_anova", "rpart_poisson", "rpart_exp", "rpart_user", "chaid_class",
    "chaid_ordinal", "chaid_mean",
]  # fmt: skip
VERSION_2_KINDS = [
    *KINDS, "rpart_edited", "chaid_edited", "rpart_terms", "rpart_brief", "chaid_brief",
]  # fmt: skip
VERSION_1_KINDS = [*KINDS, "chaid_survey", "chaid_floating", "rpart_weighted"]


def questions(fit, data):
    """Functions that between them use every field of a saved fit."""
    asked = [
        lambda: str(fit),
        lambda: str(fit.summary()),
        lambda: fit.nodes,
        lambda: (fit.risk, fit.cv_risk, fit.seed, fit.classes, fit.formula, fit.edits),
        lambda: fit.variable_importance,
        lambda: fit.predict(data),
        lambda: fit.predict(data, type="matrix"),
        lambda: fit.to_sql("duckdb"),
    ]
    if fit.classes:
        asked += [
            lambda: fit.predict(data, type="class"),
            lambda: fit.confusion(),
            lambda: fit.gains(fit.classes[0], data, weights=1),
        ]
    if isinstance(fit, rp.ChaidFit):
        return [*asked, lambda: fit.candidates(0).drop(columns="groups")]
    return [
        *asked,
        lambda: (fit.control, fit.method),
        lambda: fit.cptable,
        lambda: fit.frame,
        lambda: fit.splits[fit.splits["role"] != "competitor"],
        lambda: fit.splits.drop(columns="left"),
        lambda: fit.labels(),
        lambda: str(fit.prune(0.1 if fit.edits else "1se").summary()),
        lambda: str(fit.prune(leaves=2 + len(fit.edits))),
        lambda: fit.snip(fit.nodes.index[1:3]).cptable,
    ]


def assert_alike(fit, other, data):
    assert type(fit) is type(other)
    for ask, ask_other in zip(questions(fit, data), questions(other, data), strict=True):
        answer = ask()
        if isinstance(answer, pd.DataFrame):
            pd.testing.assert_frame_equal(answer, ask_other(), check_exact=True)
        elif isinstance(answer, pd.Series):
            pd.testing.assert_series_equal(answer, ask_other(), check_exact=True)
        else:
            assert answer == ask_other()
