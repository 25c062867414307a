"""A leaf's stop_reason names a change that splits it, or stops it for another reason."""

from functools import partial

import pandas as pd
import pytest
from remedies.cases import ROW, chaid, cycled, having, rpart, then

# One side has more of the rare class, which wins on neither.
BY_HALF = rpart("factor(c) ~ k", having(k=ROW // 30, c=(ROW >= 30) & (ROW % 3 == 0)))
FLAT = having(k=1)
SKEWED = having(k=(ROW >= 56) * ROW)
NOISE = chaid("c ~ k", having(k=cycled(*"abcdefg")), algorithm="exhaustive")


def case(piece, grow, *remedies, node=None):
    """A remedy is the arguments to change, or else a call. The node is the root by default."""
    calls = [partial(grow, **remedy) if isinstance(remedy, dict) else remedy for remedy in remedies]
    return pytest.param(piece, grow, calls, node, id=piece)


RPART = [
    case("Raise maxdepth", rpart(maxdepth=1), {"maxdepth": 2}, node=3),
    case("Lower minsplit", rpart(minsplit=61), {"minsplit": 60}),
    case("could gain more than cp=1. Lower cp", rpart(cp=1), {"cp": 0.1}),
    case("not over cp=0.9. Lower cp", rpart(cp=0.9), {"cp": 0.1}),
    case("Prune with a smaller cp", then(rpart(), "prune", 0.9), then(rpart(), "prune", 0.1)),
    case("Use grow()", then(rpart(), "snip", 1), then(then(rpart(), "snip", 1), "grow", 1)),
    case(
        "Lower minbucket, or add predictors",
        rpart("y ~ k", SKEWED),
        {"minbucket": 4},
        rpart("y ~ k + x", SKEWED),
    ),
    case(
        "Add to the formula",
        rpart("y ~ k", FLAT, minbucket=1),
        rpart("y ~ k + x", FLAT, minbucket=1),
    ),
    case(
        "change no predicted class",
        BY_HALF,
        {"cp": -1},
        {"prune_by": "gini"},
        {"parms": {"prior": [0.5, 0.5]}},
        {"parms": {"loss": [[0, 1], [4, 0]]}},
    ),
]

CHAID = [
    case("raise max_depth", chaid(max_depth=0), {"max_depth": 1}),
    case("lower min_parent", chaid(min_parent=61), {"min_parent": 60}),
    case("in every child: lower min_child", chaid("c ~ g", min_child=25), {"min_child": 20}),
    case(
        "add predictors, or raise bins",
        chaid("c ~ x", bins=2),
        chaid("c ~ x + g", bins=2, first_split="x"),
        {"bins": 10},
        node=2,
    ),
    case(": raise alpha_split", chaid("c ~ g", alpha_split=1e-30), {"alpha_split": 0.05}),
    case("and set bonferroni=False", NOISE, {"alpha_split": 1, "bonferroni": False}),
]


def reason(grow, node):
    reasons = grow().nodes["stop_reason"]
    found = reasons.iloc[0] if node is None else reasons[node]
    return "" if pd.isna(found) else found


@pytest.mark.parametrize(("piece", "grow", "remedies", "node"), RPART + CHAID)
def test_each_remedy_lifts_the_stop(piece, grow, remedies, node):
    assert piece in reason(grow, node)
    for remedy in remedies:
        assert piece not in reason(remedy, node)
