"""The messages of split(), snip(), grow() and with_labels()."""

import pandas as pd
from remedies.cases import DATA, chaid, cycled, each, error, follow, having, rpart, then

import rpartpy as rp

ORDERED = having(g=pd.Categorical(DATA.g, ["low", "mid", "high"], ordered=True))
BINARY, MULTIWAY = rpart("y ~ x + g + z"), chaid("c ~ x + g + z")
RANKED, HALVES = rpart("y ~ g", ORDERED), [["low"], ["mid", "high"]]
FLOATING = chaid("c ~ z", predictor_types={"z": rp.Floating([10, 11])})
LOW = list(range(1, 10))
FORCED = then(BINARY, "split", 1, "z")


def split(grow, piece, node, variable, slip, remedy):
    return error(
        piece,
        then(grow, "split", node, variable, **slip),
        then(grow, "split", node, variable, **remedy),
    )


def labelled(piece, slip, remedy):
    return error(piece, then(BINARY, "with_labels", *slip), then(BINARY, "with_labels", *remedy))


CASES = [
    *(
        split(grow, piece, root, variable, slip, remedy)
        for grow, root in ((BINARY, 1), (MULTIWAY, 0))
        for piece, variable, slip, remedy in [
            ("side above 99 would be empty", "x", {"at": 99}, {"at": 30}),
            ("side below 0 would be empty", "x", {"at": 0}, {"at": 30}),
            ("at must be finite numbers", "x", {"at": "old"}, {"at": 30}),
            ("Give its cuts as at=", "x", {"groups": [1, 2]}, {"at": 30}),
            ("not both", "g", {"at": 1, "groups": HALVES}, {"groups": HALVES}),
            ("Give them as groups=", "g", {"at": "mid"}, {"groups": HALVES}),
            ("must be lists of levels", "g", {"groups": "low"}, {"groups": HALVES}),
            ("Did you mean 'low'", "g", {"groups": ["lov", "mid"]}, {"groups": HALVES}),
            ("'high' of 'g', which is in no", "g", {"groups": ["low", "mid"]}, {"groups": HALVES}),
            (
                "'mid' of 'g' is in two groups",
                "g",
                {"groups": [["low", "mid"], ["mid", "high"]]},
                {"groups": HALVES},
            ),
            ("[] would be empty", "g", {"groups": [[], list(DATA.g)]}, {"groups": HALVES}),
            ("grow must be True or False", "g", {"grow": "no"}, {"grow": False}),
        ]
    ),
    split(MULTIWAY, "between 30 and 30.5 would", 0, "x", {"at": [30, 30.5]}, {"at": [30, 40]}),
    split(MULTIWAY, "in ascending order", 0, "x", {"at": [40, 30]}, {"at": [30, 40]}),
    split(FLOATING, "10 floats", 0, "z", {"at": 10}, {"at": 5}),
    split(FLOATING, "10 and 11", 0, "z", {"groups": [[*LOW, 10], 11]}, {"groups": [LOW, [10, 11]]}),
    split(BINARY, "takes one cut", 1, "x", {"at": [30, 40]}, {"at": [30]}),
    split(BINARY, "by surrogates", 1, "g", {"groups": [None, "low"]}, {"groups": HALVES}),
    split(RANKED, "two runs", 1, "g", {"groups": [["mid"], ["low", "high"]]}, {"groups": HALVES}),
    split(RANKED, "own level goes above", 1, "g", {"at": "low"}, {"at": "mid"}),
    split(rpart("died ~ x + k", having(k=cycled(1, 1, 2, 2))), "with at=", 1, "k", {}, {"at": 2}),
    error("use snip()", then(MULTIWAY, "split", 0, "x", at=[]), then(MULTIWAY, "snip", 0)),
    error("has no node 99", then(BINARY, "split", 99, "x"), then(BINARY, "split", 1, "x")),
    error(
        "'g' has one category in node 1",
        then(chaid("y ~ g + x", first_split="g"), "split", 1, "g"),
        then(chaid("y ~ g + x", first_split="g"), "split", 1, "x"),
    ),
    error("snip(1) first", then(BINARY, "grow", 1), then(then(BINARY, "snip", 1), "grow", 1)),
    error("Use validate()", then(FORCED, "xpred"), then(FORCED, "validate", 3, 1)),
    error(
        "they need 2 leaves",
        then(FORCED, "prune", leaves=1),
        then(FORCED, "prune", leaves=2),
        then(then(FORCED, "snip", 1), "prune", leaves=1),
    ),
    error(
        "split() needs the training rows",
        then(then(BINARY, "_without_rows"), "split", 1, "x"),
        FORCED,
    ),
    labelled("Unknown variable in variables: 'xx'", [{"xx": "X"}], [{"x": "X", "day": "Unused"}]),
    labelled("must be a dict", [["X"]], [{"x": "X"}]),
    labelled("must be text", [{"x": 1}], [{"x": None}]),
    labelled("no levels to label", [None, {"x": {1: "one"}}], [None, {"g": {"low": "one"}}]),
    labelled("would read 'mid'", [None, {"g": {"low": "mid"}}], [None, {"g": {"low": "one"}}]),
]


@each(CASES)
def test_each_remedy_works(gives, piece, slip, remedies):
    follow(gives, piece, slip, remedies)
