"""A CHAID fit's summary: SPSS's model summary, tree table, risk and classification table."""

import numpy as np
import pandas as pd

from rpartpy._chaid.details import Details
from rpartpy._document.blocks import Block, Heading, Listing
from rpartpy._document.cells import Worded, columns_of, tabulated
from rpartpy._evaluate.confusion import confusion
from rpartpy._evaluate.outcomes import on_training_rows
from rpartpy._text.chaid_text import (
    TITLES,
    df_text,
    p_name,
    p_text,
    shows_weights,
    split_name,
    standard_deviation,
    statistic_name,
)
from rpartpy._text.wording import branch_text
from rpartpy._tree.model import Model

_WEIGHT_ARGUMENTS = {"frequency": "weights", "survey": "survey_weights"}


def _tables(model: Model, details: Details) -> dict[str, pd.DataFrame]:
    tables = {
        "Settings": _settings_table(model, details),
        "Predictors": _predictors(model, details),
        "Nodes": _nodes(model, details),
        "Splits": splits_table(model, details),
        "Risk": _risk(details),
    }
    if model.classes is not None:
        labels = list(model.class_names)
        if not np.array_equal(details.settings.loss, 1 - np.eye(len(labels))):
            observed = pd.Index(labels, name="observed")
            tables["Loss"] = pd.DataFrame(details.settings.loss, observed, labels)
        weighted = " (weighted)" if shows_weights(model, details) else ""
        tables[f"Classification{weighted}"] = _classification(model, labels)
    return {title: table for title, table in tables.items() if len(table)}


def summary_blocks(model: Model, details: Details) -> list[Block]:
    tables = _tables(model, details).items()
    return [block for title, table in tables for block in (Heading(title), Listing(table, True))]


def summary_text(model: Model, details: Details) -> str:
    tables = _tables(model, details).items()
    return "\n\n".join(
        f"{title}\n{tabulated(columns_of(table, True), 'simple')}" for title, table in tables
    )


def chaid_settings(model: Model, details: Details) -> dict[str, object]:
    """The arguments that shaped the tree, without those that do not apply."""
    settings, rules = details.settings, details.settings.rules
    min_parent, min_child = settings.size_limits(model.n[0])
    first, design = settings.first_split, model.schema.sample_design
    rows = {
        "test": statistic_name(details),
        "scores": ", ".join(f"{score:g}" for score in rules.scores) or None,
        "weighted by": _WEIGHT_ARGUMENTS.get(design.weight_kind),
        "clusters": design.cluster_column or design.cluster_count or None,
        "strata": design.strata_column or design.stratum_count or None,
        "alpha_merge": None if rules.algorithm == "exhaustive" else rules.alpha_merge,
        "alpha_split": settings.alpha_split,
        "resplit": rules.resplit,
        "bonferroni": rules.bonferroni,
        "max_depth": settings.max_depth,
        "min_parent": min_parent,
        "min_child": min_child,
        "first_split": None if first is None else model.predictor_names[first],
        "seed": details.seed if details.folds else None,
    }
    return {name: value for name, value in rows.items() if value is not None}


def _settings_table(model: Model, details: Details) -> pd.DataFrame:
    tree = model.tree
    rows = {
        "method": TITLES[details.settings.rules.algorithm],
        "formula": model.schema.formula,
        **chaid_settings(model, details),
        "rows": model.n[0],
        "rows without a response": model.dropped_observation_count or None,
        "nodes": len(tree),
        "leaves": tree.is_leaf.sum(),
        "depth": tree.depth[-1],
    }
    shown = {name: str(value) for name, value in rows.items() if value is not None}
    return pd.DataFrame({"value": shown}).rename_axis("setting")


def _predictors(model: Model, details: Details) -> pd.DataFrame:
    """Types and categories are those at the root."""
    if not details.kinds:
        return pd.DataFrame()
    columns = {
        "type": details.kinds,
        "categories": details.candidates[0].categories,
        "splits": np.bincount(model.tree.primary_variables, minlength=len(details.kinds)),
    }
    return pd.DataFrame(columns, pd.Index(model.predictor_names, name="predictor"))


def _nodes(model: Model, details: Details) -> pd.DataFrame:
    nodes, shares = range(len(model.tree)), _percent(model.weight / model.weight[0])
    sizes = {"% of all": shares}
    if shows_weights(model, details):
        sizes = {"weight": model.weight, "% of weight": shares}
    frame = pd.DataFrame(
        {
            "parent": ["", *map(str, model.tree.parent[1:])],
            "condition": [branch_text(model, node) for node in nodes],
            "n": model.n,
            **sizes,
        }
    )
    if model.classes is None:
        values = {"mean": model.value, "sd": [standard_deviation(model, node) for node in nodes]}
        return frame.assign(**values).rename_axis("node")
    labels = model.class_names
    shares = pd.DataFrame(_percent(model.probabilities), columns=[f"% {name}" for name in labels])
    predicted = pd.Series([labels[int(code)] for code in model.value], name="predicted")
    return pd.concat([frame, shares, predicted], axis=1).rename_axis("node")


def splits_table(model: Model, details: Details) -> pd.DataFrame:
    inner, has_two = np.flatnonzero(~model.tree.is_leaf), details.settings.rules.gives_f
    columns = {
        "variable": [split_name(model, node) for node in inner.tolist()],
        statistic_name(details): details.statistic[inner],
        "df": [
            Worded(df_text(details, t), np.nan if has_two else details.df[t])
            for t in inner.tolist()
        ],
        "multiplier": details.multiplier[inner],
        p_name(details): [
            Worded(p_text(log_p), np.exp(min(log_p, 0)) if log_p > -700 else np.nan)
            for log_p in details.log_p[inner]
        ],
    }
    return pd.DataFrame(columns, pd.Index(inner, name="node"))


def _risk(details: Details) -> pd.DataFrame:
    risks = {"resubstitution": details.risk}
    if details.cv_risk is not None:
        risks[f"{details.folds}-fold cross-validation"] = details.cv_risk
    index = pd.Index(list(risks), name="method")
    return pd.DataFrame(list(map(tuple, risks.values())), index, ["estimate", "standard error"])


def _classification(model: Model, labels: list[str]) -> pd.DataFrame:
    counts = confusion(model, on_training_rows(model)).to_numpy()
    right = np.append(counts.diagonal(), counts.trace())
    counts = np.vstack([counts, counts.sum(axis=0)])
    observed = counts.sum(axis=1)
    correct = np.divide(right, observed, out=np.full(len(right), np.nan), where=observed > 0)
    return pd.DataFrame(
        np.column_stack([counts, _percent(correct)]),
        pd.Index([*labels, "all"], name="observed"),
        [*(f"predicted {label}" for label in labels), "% correct"],
    )


def _percent(shares: np.ndarray) -> np.ndarray:
    return np.round(100 * shares, 2)
