"""Version 3 of the saved format, field by field, as plain values. docs/saving.md describes it.

Nothing here knows the classes of a fit: mapping.py goes between the two. A change to this layout
needs a step in upgrade.py.
"""

from typing import Any

from rpartpy._data.functions import FUNCTIONS
from rpartpy._limits import MAX_LEVELS
from rpartpy._saved.codecs import (
    FLAG,
    MATRIX,
    NUMBER,
    NUMBERS,
    TEXT,
    Codec,
    by_name,
    integer,
    integers,
    many,
    one_of,
    optional,
    record,
    require,
    tagged,
)
from rpartpy._saved.levels import LEVEL
from rpartpy.merge.categories import MAX_CATEGORIES

VERSION = 3

KINDS = ("number", "boolean", "date", "datetime", "instant", "duration", "time", "category")
RPART_STOPS = (
    "split", "minsplit", "maxdepth", "pure", "small_risk", "no_candidate", "small_gain", "pruned",
    "snipped", "ungrown",
)  # fmt: skip
_CHAID_STOPS = (
    "split", "pure", "max_depth", "min_parent", "constant", "min_child", "alpha_split",
    "score_test", "first_split", "snipped", "ungrown",
)  # fmt: skip

_COUNT = integer()
_COUNTS = integers(_COUNT)
_POSITIONS = integers(integer(-1))
_BRANCH = integer(-1, MAX_CATEGORIES)


def _constant(value: Any) -> Any:
    require(type(value) in (str, bool, float), "expected text, a boolean or a float")
    return value


_CONSTANT = optional(Codec(LEVEL.write, lambda value: _constant(LEVEL.read(value))))
_ARGUMENT = Codec(lambda value: _EXPRESSION.write(value), lambda value: _EXPRESSION.read(value))
_EXPRESSION: Codec = tagged(
    column=TEXT,
    constant=_CONSTANT,
    constants=many(_CONSTANT),
    call=record(function=one_of(*FUNCTIONS), arguments=many(_ARGUMENT)),
)
_SCALE = record(
    kind=one_of(*KINDS),
    levels=many(optional(LEVEL)),
    ordered=FLAG,
    declared=FLAG,
    withheld=optional(one_of(*KINDS)),
)
_TERMS = many(
    record(
        name=TEXT,
        expression=_EXPRESSION,
        scale=_SCALE,
        whole=FLAG,
        rows=optional(_COUNT),
        gaps=FLAG,
        rare_levels=_COUNT,
        floating_codes=many(NUMBER),
        code_labels=many(record(code=NUMBER, label=TEXT)),
    )
)
_DATA = record(
    formula=TEXT,
    columns=by_name(_SCALE),
    codes=by_name(by_name(NUMBER)),
    level_codes=by_name(by_name(TEXT)),
    response_form=one_of("", "cbind", "Surv"),
    response=_TERMS,
    offsets=_TERMS,
    predictors=_TERMS,
    sample_design=record(
        weight_kind=one_of("none", "case", "frequency", "survey"),
        weight_column=optional(TEXT),
        cluster_column=optional(TEXT),
        cluster_count=_COUNT,
        strata_column=optional(TEXT),
        stratum_count=_COUNT,
    ),
    rows_dropped=_COUNT,
    frequency_dropped=optional(_COUNT),
)
_NODES = record(
    number=_COUNTS,
    parent=_POSITIONS,
    rows=integers(integer(1)),
    weight=NUMBERS,
    prediction=NUMBERS,
    loss=NUMBERS,
    class_weights=MATRIX,
    probabilities=MATRIX,
    splits=integers(integer(0, 2**31)),
    routes=_COUNTS,
    default=integers(_BRANCH),
    forced=many(FLAG),
)
_SPLIT = record(
    predictor=_COUNT,
    cuts=NUMBERS,
    shown=optional(NUMBERS),
    branches=integers(_BRANCH),
    run_ends=optional(integers(integer(1, MAX_LEVELS))),
    missing=_BRANCH,
)


def _parm(value: Any) -> Any:
    if isinstance(value, list):
        return (
            MATRIX.read(value).tolist()
            if value and isinstance(value[0], list)
            else NUMBERS.read(value).tolist()
        )
    return value if isinstance(value, str | bool) else NUMBER.read(value)


_RPART = record(
    method=TEXT,
    call=many(record(argument=TEXT, text=TEXT)),
    control=record(
        minsplit=_COUNT,
        minbucket=_COUNT,
        maxdepth=_COUNT,
        maxcompete=_COUNT,
        maxsurrogate=_COUNT,
        usesurrogate=integer(0, 2),
        surrogatestyle=integer(0, 1),
        cp=NUMBER,
    ),
    parms=by_name(Codec(lambda value: value, _parm)),
    curves=optional(record(times=NUMBERS, survival=MATRIX)),
    prunings=many(record(rule=one_of("cp", "leaves", "min", "1se"), cp=NUMBER, leaves=_COUNT)),
    costs=NUMBERS,
    seed=integer(-(2**64), 2**64),
    cp_table=MATRIX,
    std_errors=optional(MATRIX),
    nodes=record(
        complexity=NUMBERS,
        surrogates=_COUNTS,
        stop=many(one_of(*RPART_STOPS)),
        estimates=MATRIX,
        squared_loss=NUMBERS,
        staying_loss=NUMBERS,
        staying_squared_loss=NUMBERS,
    ),
    splits=record(count=_COUNTS, improve=NUMBERS, adj=NUMBERS),
)

_RISK = record(estimate=NUMBER, std_error=NUMBER)
_TEST = {
    "statistic": NUMBERS,
    "df": NUMBERS,
    "residual_df": NUMBERS,
    "multiplier": NUMBERS,
    "log_p": NUMBERS,
}
_CHAID = record(
    settings=record(
        algorithm=one_of("spss", "kass", "exhaustive"),
        test=one_of("pearson", "likelihood", "ordinal", "f"),
        scores=many(NUMBER),
        alpha_merge=NUMBER,
        alpha_split=NUMBER,
        resplit=FLAG,
        bonferroni=FLAG,
        max_depth=integer(0, 2**1024),
        min_parent=NUMBER,
        min_child=NUMBER,
        first_split=optional(_COUNT),
        loss=MATRIX,
        rules_of_version_1=FLAG,
    ),
    types=many(one_of("free", "monotonic", "floating")),
    nodes=record(stop=many(one_of(*_CHAID_STOPS)), predictor=_POSITIONS, **_TEST),
    candidates=many(
        record(categories=_COUNTS, groups=_COUNTS, raw_log_p=NUMBERS, score_log_p=NUMBERS, **_TEST)
    ),
    risk=_RISK,
    cross_validation=optional(
        record(risk=_RISK, folds=_COUNT, seed=optional(integer(-(2**63), 2**64)))
    ),
)

_EDIT = record(
    action=one_of("split", "snip", "grow"),
    nodes=many(_COUNT),
    split=optional(record(predictor=_COUNT, cuts=many(NUMBER), groups=many(many(integer(-1))))),
    grows=FLAG,
    prunings=_COUNT,
)

FIT = record(
    data=_DATA,
    predicts=one_of("class", "mean", "rate", "value"),
    nodes=_NODES,
    splits=many(_SPLIT),
    edits=many(_EDIT),
    labels=record(terms=by_name(TEXT), levels=by_name(many(optional(TEXT)))),
    brief=optional(
        record(cuts=by_name(record(exact=NUMBERS, short=NUMBERS)), ranked=by_name(_COUNT))
    ),
    algorithm=tagged(rpart=_RPART, chaid=_CHAID),
)
