"""The methods paragraph: how a fit was made, in prose that a paper could quote."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rpartpy._data.scale import TEMPORAL, Kind
from rpartpy._data.schema import Variable
from rpartpy._document.cells import counted, in_prose
from rpartpy._report.design_sentences import describe_design
from rpartpy._tree.edits import Edit
from rpartpy._tree.model import Model
from rpartpy._types import Floats

MOST_NAMED = 12  # predictors; more are only counted


class Procedure(NamedTuple):
    """An algorithm's own part of the paragraph."""

    name: str  # completes "was grown by"
    types: Sequence[str]  # of each predictor
    sentences: Sequence[str]  # on splitting, stopping and missing values
    changes: Sequence[str]  # clauses, in turn, on what was done to the grown tree
    checks: Sequence[str]  # sentences on its own cross-validation


def methods_text(
    model: Model,
    procedure: Procedure,
    costs: Floats | None,
    checks: Sequence[str],
    software: str,
) -> str:
    leaves = counted(int(model.tree.is_leaf.sum()), "leaf", "leaves")
    changes = "; then ".join(procedure.changes)
    sentences = [
        _opening(model, procedure.name),
        _predictors(model, procedure.types),
        describe_design(model.schema.sample_design),
        *procedure.sentences,
        _costs(model, costs),
        f"After it was grown, {changes}." if changes else "",
        f"The final tree has {leaves} and a depth of {model.tree.depth[-1]}.",
        *procedure.checks,
        *checks,
        software,
    ]
    return " ".join(filter(None, sentences))


def plain_type(variable: Variable) -> str:
    scale = variable.scale
    if scale.is_category:
        return "binary" if len(scale.levels) == 2 else "ordinal" if scale.ordered else "nominal"
    return (
        "binary" if scale.kind is Kind.LOGICAL else "time" if scale.kind in TEMPORAL else "numeric"
    )


def edit_clause(model: Model, edit: Edit) -> str:
    """Without the nodes' numbers, which a later edit can change."""
    if edit.division is None:
        if edit.action == "grow":
            return "the analyst had one leaf grown further"
        return f"the analyst cut back {counted(len(edit.nodes), 'branch', 'branches')}"
    j, cuts, groups = edit.division
    place = "the root" if edit.nodes[0] == model.number[0] else "one node"
    choice = ", choosing the cuts" * bool(cuts) + ", choosing the groups" * bool(groups)
    return f"the analyst forced a split of {place} on {model.predictor_names[j]}{choice}"


def _opening(model: Model, algorithm: str) -> str:
    names = [model.names.term(part) for part in model.schema.response]
    if model.schema.response_form == "Surv":
        response = f"the time to an event (time: {names[0]}; event: {names[1]})"
    elif model.classes is not None:
        classes = int(np.count_nonzero(model.class_weights[0]))
        response = f"{names[0]} ({counted(classes, 'class', 'classes')})"
    else:
        response = " per unit of ".join(reversed(names))
    if offsets := [variable.name for variable in model.schema.offsets]:
        response += f", with {in_prose(offsets)} as an offset,"
    left_out = f"{model.dropped:,}"
    if model.schema.sample_design.has_frequencies:  # a row is then not one observation
        left_out = counted(model.dropped, "row of the data", "rows of the data")
    dropped = f", after leaving out {left_out} with missing values" * bool(model.dropped)
    rows = counted(int(model.n[0]), "observation", "observations")
    return f"A tree for {response} was grown by {algorithm} on {rows}{dropped}."


def _predictors(model: Model, types: Sequence[str]) -> str:
    names = model.predictor_names
    if len(names) == 1:
        return f"The one candidate predictor was {names[0]} ({types[0]})."
    if len(names) > MOST_NAMED:
        counts = in_prose([f"{count:,} {kind}" for kind, count in Counter(types).most_common()])
        return f"There were {len(names):,} candidate predictors: {counts}."
    by_type: dict[str, list[str]] = {}
    for name, kind in zip(names, types, strict=True):
        by_type.setdefault(kind, []).append(name)
    groups = [f"{in_prose(own)} ({kind})" for kind, own in by_type.items()]
    groups[-1] = "and " * (len(groups) > 1) + groups[-1]
    return f"The candidate predictors were {'; '.join(groups)}."


def _costs(model: Model, costs: Floats | None) -> str:
    if costs is None:
        return ""
    errors, names = costs[~np.eye(len(costs), dtype=bool)], model.class_names
    if len(costs) == 2:
        return (
            f"Misclassifying {names[0]} as {names[1]} cost {errors[0]:g}, and {names[1]} as "
            f"{names[0]} cost {errors[1]:g}."
        )
    if np.ptp(errors):
        return f"Misclassification costs ranged from {errors.min():g} to {errors.max():g}."
    return f"Each misclassification cost {errors[0]:g}."
