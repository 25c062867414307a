"""Arguments that users know from R, SPSS and scikit-learn, and what to write instead."""


def _renamed(**ours: str) -> dict[str, str]:
    """From our name for an argument to its names elsewhere, which are separated by spaces."""
    return {
        other: f"Here it is {name}=." for name, others in ours.items() for other in others.split()
    }


_KEPT_ROWS = "Leave it out: a fit keeps its training rows."
_BOTH = {
    **_renamed(seed="random_state", weights="sample_weight weight", xval="cv folds n_folds"),
    **_renamed(
        clusters="cluster groups id ids psu",
        strata="stratum stratify",
        freq_weights="fweights frequency",
    ),
    **dict.fromkeys(("model", "x", "y"), _KEPT_ROWS),
    "na_action": "Leave it out: gaps in predictors are kept. For na.omit, pass data.dropna().",
    "max_features": "Every predictor is tried in every node. Name fewer in the formula.",
}

RPART = {
    **_BOTH,
    **_renamed(
        maxdepth="max_depth",
        minsplit="min_samples_split min_parent",
        minbucket="min_samples_leaf min_child",
    ),
    "split": 'It goes in parms, as in parms={"split": "information"}.',
    "criterion": 'For classes, write parms={"split": "gini"} or parms={"split": "information"}.',
    "loss": 'It goes in parms, as in parms={"loss": [[0, 1], [4, 0]]}.',
    "prior": 'It goes in parms, as in parms={"prior": [0.5, 0.5]}.',
    "class_weight": 'Give the classes\' shares instead, as in parms={"prior": [0.5, 0.5]}.',
    "shrink": 'It goes in parms, as in parms={"shrink": 1}.',
    "ccp_alpha": "Use cp=, which is such a penalty as a share of the root's error.",
    "max_leaf_nodes": "Fit with cp=0, and then call prune(leaves=...).",
    "predictor_types": "A column's type decides. In the formula, write factor(x) or ordered(x).",
}

_NO_PRIORS = "CHAID has no priors. To favour a class, give loss=, as in loss=[[0, 1], [4, 0]]."
_NO_PRUNING = "CHAID is not pruned. For a smaller tree, lower alpha_split= or max_depth=."
CHAID = {
    **_BOTH,
    **_renamed(
        max_depth="maxdepth maxheight",
        min_parent="minsplit min_samples_split min_parent_node_size",
        min_child="minbucket min_samples_leaf min_child_node_size",
        alpha_merge="alpha2",
        alpha_split="alpha4 alpha",
        loss="cost costs",
    ),
    "criterion": 'CHAID splits by a test. Choose it as test="pearson" or test="likelihood".',
    **dict.fromkeys(("prior", "class_weight", "parms"), _NO_PRIORS),
    **dict.fromkeys(("cp", "ccp_alpha", "max_leaf_nodes"), _NO_PRUNING),
    "control": "Give each setting by itself, as in max_depth=3, min_parent=100.",
    "method": "For classes, write factor(y) as the response. For the variant, use algorithm=.",
}

PREDICT = {
    **_renamed(newdata="data X"),
    "na_action": "Leave it out: every row gets a prediction.",
}
PRUNE = {
    **_renamed(leaves="best max_leaf_nodes size"),
    "ccp_alpha": RPART["ccp_alpha"],
}
PLOT = {
    **_renamed(
        node_numbers="nn node_ids", title="main", palette="box_palette cmap", label="node_fun"
    ),
    **dict.fromkeys(("cex", "tweak", "fontsize"), "Give it in points, as in font_size=12."),
    **dict.fromkeys(("faclen", "varlen"), "Names are written in full. with_labels() changes them."),
    "fallen_leaves": "Leave it out: an rpart tree's leaves always stand in one row.",
    "under": "Leave it out: the extra text is always inside the box.",
    "roundint": "Leave it out: a column of whole numbers always gets whole cuts.",
}
