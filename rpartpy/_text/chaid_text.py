"""A CHAID tree as text, and why each leaf is one."""

import math

from rpartpy._chaid.details import Details
from rpartpy._text.wording import branch_text
from rpartpy._tree.model import Model

TITLES = {"spss": "CHAID", "kass": "Kass's CHAID", "exhaustive": "Exhaustive CHAID"}
STATISTICS = {
    "pearson": "chi-square",
    "likelihood": "likelihood ratio",
    "ordinal": "ordinal chi-square",
    "f": "F",
}
DESIGN_BASED = {
    "pearson": "Rao-Scott F",
    "likelihood": "Rao-Scott likelihood F",
    "ordinal": "ordinal Wald F",
    "f": "Wald F",
}
# With more classes than this, a line gives only the predicted one's share.
MAX_SHARES = 6
INDENT = "|   "


def tree_text(model: Model, details: Details) -> str:
    tree = model.tree
    lines = [f"{TITLES[details.settings.rules.algorithm]}: {model.schema.formula}"]
    if model.dropped:
        lines.append(f"Rows left out for a missing response: {model.dropped_observation_count}")
    has_weight = shows_weights(model, details)
    lines += [f"[node] condition: n, {'weight, ' * has_weight}{_legend(model)}; * marks a leaf", ""]
    for node in tree.preorder.tolist():
        indent = INDENT * tree.depth[node]
        condition = branch_text(model, node)
        size = f"n = {model.n[node]}" + has_weight * f", weight = {model.weight[node]:.8g}"
        line = f"{indent}[{node}] {condition}: {size}, {_prediction(model, node)}"
        if tree.is_leaf[node]:
            lines.append(f"{line} *")
        else:
            name, test = split_name(model, node), ", ".join(split_figures(details, node))
            lines += [line, f"{indent}{INDENT}split on {name}: {test}"]
    return "\n".join(lines)


def shows_weights(model: Model, details: Details) -> bool:
    """Return whether a node's weight is printed beside its n. Version 1 of the format did not."""
    is_survey = model.schema.sample_design.weight_kind == "survey"
    return is_survey and details.settings.rules.is_design_based


def split_name(model: Model, node: int) -> str:
    name = model.predictor_names[model.tree.primary(node).variable]
    return f"{name} (forced)" if model.forced[node] else name


def split_figures(details: Details, node: int) -> tuple[str, str, str]:
    """The statistic, the degrees of freedom and the p of a node's test."""
    return (
        f"{statistic_name(details)} = {details.statistic[node]:.3f}",
        f"df = {df_text(details, node)}",
        "no p"
        if math.isnan(details.log_p[node])
        else f"{p_name(details)} = {p_text(details.log_p[node])}",
    )


def statistic_name(details: Details) -> str:
    rules = details.settings.rules
    return (DESIGN_BASED if rules.is_design_based else STATISTICS)[rules.test]


def df_text(details: Details, node: int) -> str:
    if not details.settings.rules.gives_f:
        return f"{details.df[node]:.0f}"
    return f"{round(details.df[node], 2):.15g} and {round(details.residual_df[node], 1):.15g}"


def p_name(details: Details) -> str:
    return "adjusted p" if details.settings.rules.bonferroni else "p"


def p_text(log_p: float) -> str:
    """Three digits of a p-value, even of one too small for a float: 2.31e-4012."""
    if math.isnan(log_p):
        return ""
    if log_p > -700 or math.isinf(log_p):
        return f"{math.exp(min(log_p, 0)):.3g}"
    exponent, fraction = divmod(log_p / math.log(10), 1)
    digits, _, carry = f"{10**fraction:.2e}".partition("e")
    return f"{digits}e{int(exponent) + int(carry)}"


def stop_reasons(model: Model, details: Details) -> list[str | None]:
    settings = details.settings
    min_parent, min_child = settings.size_limits(model.n[0])
    forced = "" if settings.first_split is None else model.predictor_names[settings.first_split]
    has_numbers = not all(variable.scale.is_category for variable in model.schema.predictors)
    is_deeper = bool(model.tree.depth[-1] > settings.max_depth)
    fixed = {
        "": None,
        "pure": "pure: every row has the same response",
        "max_depth": f"at{' or past' * is_deeper} the greatest depth, {settings.max_depth}: "
        "raise max_depth",
        "score_test": "too few rows or clusters support a split: no significant predictor also "
        "passes the score test; raise alpha_split",
        "snipped": "its split was snipped off: use grow()",
        "ungrown": "its parent was split with grow=False: use grow()",
        "min_parent": f"fewer than {min_parent} rows: lower min_parent",
        "constant": "every predictor has one category here: add predictors"
        + ", or raise bins" * has_numbers,
        "min_child": f"no split leaves {min_child} rows in every child: lower min_child",
        "first_split": (
            f"{forced} has no two groups of {min_child} rows: lower min_child or change first_split"
            if min_child > 1
            else f"{forced} has one category: change first_split"
        ),
    }
    return [
        fixed[stop] if stop in fixed else _not_significant(model, details, node)
        for node, stop in enumerate(details.stops)
    ]


def _not_significant(model: Model, details: Details, node: int) -> str:
    name, log_p = model.predictor_names[details.variable[node]], details.log_p[node]
    alpha = f"{details.settings.alpha_split:g}"
    found = f"not significant at {alpha}: the best predictor, {name}, has {p_name(details)}"
    if log_p > 0:
        return f"{found} above 1: raise alpha_split and set bonferroni=False"
    return f"{found} = {p_text(log_p)}: raise alpha_split"


def _legend(model: Model) -> str:
    if model.classes is None:
        return "mean (standard deviation)"
    labels = model.class_names
    shares = f"shares of {', '.join(labels)}" if len(labels) <= MAX_SHARES else "its share"
    return f"predicted class ({shares})"


def _prediction(model: Model, node: int) -> str:
    if model.classes is None:
        return f"{model.value[node]:.6g} ({standard_deviation(model, node):.4g})"
    predicted, shares = int(model.value[node]), model.probabilities[node].tolist()
    shown = shares if len(shares) <= MAX_SHARES else [shares[predicted]]
    return f"{model.class_names[predicted]} ({', '.join(f'{share:.2%}' for share in shown)})"


def standard_deviation(model: Model, node: int) -> float:
    """With divisor n - 1, as in SPSS."""
    n = int(model.n[node])
    return math.sqrt(model.loss[node] / model.weight[node] * n / (n - 1)) if n > 1 else math.nan
