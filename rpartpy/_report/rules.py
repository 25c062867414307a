"""The tree as one rule per leaf."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rpartpy._text.wording import segment_rules
from rpartpy._tree.model import Model
from rpartpy._tree.structure import NONE, Tree


class _Passage(NamedTuple):
    """How rows that lack one variable fare on the way to a node."""

    is_open: bool = True  # some of them can get here
    by_surrogates: bool = False
    by_default: bool = True  # those that no surrogate places get here

    def through(self, tree: Tree, node: int, branch: int) -> "_Passage":
        has_surrogates, is_default = tree.routes[node] > 1, missing_branch(tree, node) == branch
        return _Passage(
            self.is_open and (has_surrogates or is_default),
            self.by_surrogates or has_surrogates,
            self.by_default and is_default,
        )

    def __str__(self) -> str:
        otherwise = "here" if self.by_default else "elsewhere"
        asks = self.is_open and self.by_surrogates
        return f"by surrogates, else {otherwise}" if asks else otherwise


def missing_branch(tree: Tree, node: int) -> int:
    """The branch for a missing value that no surrogate places. With NONE the row stays."""
    own = tree.primary(node).missing
    return int(tree.default[node] if own == NONE else own)


def meets_gaps(model: Model, node: int) -> bool:
    """Whether some training rows lacked the predictor that splits it."""
    return model.schema.predictors[
        model.tree.splits.variable[model.tree.split_start[node]]
    ].has_gaps


def marked_branch(model: Model, node: int) -> int:
    """The branch that a figure gives a dot, or NONE."""
    return missing_branch(model.tree, node) if meets_gaps(model, node) else NONE


def missing_branches(tree: Tree) -> list[int]:
    """That branch, for each inner node."""
    return [missing_branch(tree, node) for node in np.flatnonzero(~tree.is_leaf).tolist()]


def rules(model: Model) -> pd.DataFrame:
    tree = model.tree
    ends = tree.preorder[model.is_end[tree.preorder]]
    columns = {
        "rule": segment_rules(model, ends),
        **prediction_columns(model, ends),
        "n": tree.own(model.n)[ends],
        **({"weight": tree.own(model.weight)[ends]} if model.is_weighted else {}),
        "coverage": tree.own(model.weight)[ends] / model.weight[0],
        "missing": _missing_routes(model, ends.tolist()),
    }
    return pd.DataFrame(columns, pd.Index(model.number[ends], name="node"))


def share_header(model: Model) -> str:
    return "% of weight" if model.is_weighted else "% of rows"


def prediction_columns(model: Model, nodes: np.ndarray) -> dict[str, Any]:
    """What the nodes predict and, for a class, how likely it is."""
    values = model.value[nodes]
    if model.classes is None:
        return {"prediction": values}
    chances = model.probabilities[nodes, values.astype(np.intp)]
    if model.schema.response[0].name in model.names.values:
        texts = [model.class_names[int(code)] for code in values]
        return {"prediction": texts, "probability": chances}
    return {"prediction": model.classes.decode(values), "probability": chances}


def _missing_routes(model: Model, ends: list[int]) -> list[str]:
    tree, names = model.tree, model.predictor_names

    def onward(node: int, branch: int) -> dict[int, _Passage]:
        variable, so_far = tree.primary(node).variable, passages[node]
        return so_far | {variable: so_far.get(variable, _Passage()).through(tree, node, branch)}

    def text(node: int) -> str:
        alike: dict[str, list[str]] = {}
        for j, passage in (passages[node] if tree.is_leaf[node] else onward(node, NONE)).items():
            alike.setdefault(str(passage), []).append(names[j])
        return "; ".join(f"{', '.join(group)}: {route}" for route, group in alike.items())

    passages: list[dict[int, _Passage]] = [{}]
    for node in range(1, len(tree)):
        passages.append(onward(tree.parent[node], tree.branch(node)))
    return [text(node) or "here" for node in ends]
