"""The arguments of R, SPSS and scikit-learn, and what their messages say to write instead."""

from functools import partial

from remedies.cases import DATA, chaid, each, error, follow, rpart, then

LOSS = [[0, 1], [4, 0]]
RPART, CHAID = rpart("c ~ x + z"), chaid("c ~ x + z")


def advised(call, names, advice, *remedies, value=1):
    """A case for each name. A remedy is the arguments to pass instead, or else a call."""
    calls = [partial(call, **remedy) if isinstance(remedy, dict) else remedy for remedy in remedies]
    return [
        error(f"{name!r}. {advice}", partial(call, **{name: value}), *calls, kind=TypeError)
        for name in names.split()
    ]


def renamed(call, names, ours, value):
    return advised(call, names, f"Here it is {ours}=", {ours: value}, value=value)


def method(name):
    return lambda **arguments: getattr(RPART(), name)(**arguments)


def in_both(grow):
    call = grow("c ~ x + z")
    return [
        *renamed(call, "random_state", "seed", 1),
        *renamed(call, "sample_weight weight", "weights", DATA.w),
        *renamed(call, "cv folds n_folds", "xval", 2),
        *advised(call, "model x y", "Leave it out", {}),
        *advised(call, "na_action na.action", "Leave it out", {}, grow("c ~ x", DATA.dropna())),
        *advised(call, "max_features", "Every predictor is tried", grow("c ~ x")),
    ]


def in_parms(call, name, value):
    return advised(call, name, "It goes in parms", {"parms": {name: value}})


CASES = [
    *in_both(rpart),
    *renamed(RPART, "max_depth", "maxdepth", 2),
    *renamed(RPART, "min_samples_split min_parent", "minsplit", 10),
    *renamed(RPART, "min_samples_leaf min_child", "minbucket", 5),
    *in_parms(RPART, "split", "information"),
    *in_parms(RPART, "loss", LOSS),
    *in_parms(RPART, "prior", [0.5, 0.5]),
    *in_parms(rpart("cbind(x, died) ~ z"), "shrink", 1),
    *advised(
        RPART,
        "criterion",
        "For classes, write parms=",
        {"parms": {"split": "gini"}},
        {"parms": {"split": "information"}},
    ),
    *advised(RPART, "class_weight", "Give the classes' shares", {"parms": {"prior": [0.5, 0.5]}}),
    *advised(RPART, "ccp_alpha", "Use cp=", {"cp": 0.05}),
    *advised(RPART, "max_leaf_nodes", "Fit with cp=0", then(rpart(cp=0), "prune", leaves=2)),
    *renamed(RPART, "cluster groups id ids psu", "clusters", "g"),
    *renamed(RPART, "stratum stratify", "strata", "g"),
    *renamed(RPART, "fweights frequency", "freq_weights", "w"),
    *advised(RPART, "predictor_types", "A column's type", rpart("c ~ factor(z) + ordered(g)")),
    *in_both(chaid),
    *renamed(CHAID, "maxdepth maxheight", "max_depth", 2),
    *renamed(CHAID, "minsplit min_samples_split min_parent_node_size", "min_parent", 10),
    *renamed(CHAID, "minbucket min_samples_leaf min_child_node_size", "min_child", 5),
    *renamed(CHAID, "alpha2", "alpha_merge", 0.1),
    *renamed(CHAID, "alpha4 alpha", "alpha_split", 0.1),
    *renamed(CHAID, "cost costs", "loss", LOSS),
    *advised(
        CHAID, "criterion", "CHAID splits by a test", {"test": "pearson"}, {"test": "likelihood"}
    ),
    *advised(CHAID, "prior class_weight parms", "CHAID has no priors", {"loss": LOSS}),
    *advised(
        CHAID,
        "cp ccp_alpha max_leaf_nodes",
        "CHAID is not pruned",
        {"alpha_split": 0.01},
        {"max_depth": 1},
    ),
    *advised(CHAID, "control", "Give each setting", {"max_depth": 3, "min_parent": 100}),
    *advised(CHAID, "method", "For classes", chaid("factor(z) ~ x"), {"algorithm": "kass"}),
    *renamed(method("predict"), "data X", "newdata", DATA),
    *advised(method("predict"), "na_action", "Leave it out: every row", {}),
    *renamed(method("prune"), "best max_leaf_nodes size", "leaves", 2),
    *advised(method("prune"), "ccp_alpha", "Use cp=", {"cp": 0.05}),
    *renamed(method("plot"), "nn node_ids", "node_numbers", True),
    *renamed(method("plot"), "main", "title", "Tree"),
    *renamed(method("plot"), "box_palette cmap", "palette", "Blues"),
    *renamed(method("plot"), "node_fun", "label", lambda node: node.n),
    *advised(method("plot"), "cex tweak fontsize", "Give it in points", {"font_size": 12}),
    *advised(method("plot"), "fallen_leaves under roundint", "Leave it out", {}),
    *advised(method("plot"), "faclen varlen", "Names are", lambda: RPART().with_labels().plot()),
]


@each(CASES)
def test_each_remedy_works(gives, piece, slip, remedies):
    follow(gives, piece, slip, remedies)
