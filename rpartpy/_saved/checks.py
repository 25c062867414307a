"""That the parts of a loaded Model fit together. The router does not check its indices."""

from collections.abc import Sized
from typing import Any

import numpy as np

from rpartpy._data.expression import Call, Column, Constant, Constants, Expression, columns_in
from rpartpy._data.functions import FUNCTIONS
from rpartpy._data.scale import Scale, Vector
from rpartpy._data.schema import Schema, Variable, evaluate_term
from rpartpy._limits import MAX_CLASSES, MAX_NESTING, MAX_PREDICTORS
from rpartpy._saved.codecs import FormatError, require
from rpartpy._tree.model import Model
from rpartpy._tree.structure import NONE, Tree
from rpartpy._types import Floats


def require_lengths(length: int, each: str, **fields: Sized) -> None:
    for name, values in fields.items():
        require(len(values) == length, f"{name} must have one entry for each {each}")


def require_amounts(**fields: Any) -> None:
    for name, values in fields.items():
        amounts = np.asarray(values)
        require(((amounts >= 0) & (amounts < np.inf)).all(), f"{name} must be finite, from 0 up")


def are_cuts(breaks: Floats) -> bool:
    return bool(np.isfinite(breaks).all() and (breaks[1:] > breaks[:-1]).all())


def check_model(model: Model) -> None:
    _check_schema(model.schema)
    _check_shape(model.tree)
    _check_splits(model.tree, model.schema)
    _check_nodes(model)
    _check_handiwork(model)


def _check_handiwork(model: Model) -> None:
    predictors = model.schema.predictors
    require_lengths(len(model.tree), "node", forced=model.forced)
    require(not (model.forced & model.tree.is_leaf).any(), "a leaf is marked as forced")
    counts = {v.name: len(v.scale.levels) or 2 for v in (*model.schema.response, *predictors)}
    for j, cuts, groups in filter(None, (edit.division for edit in model.edits)):
        require(j < len(predictors) and are_cuts(np.array(cuts)), "an edit has a wrong split")
        codes = [code for group in groups for code in group]
        require(max(codes, default=0) < counts[predictors[j].name], "an edit has no such level")
    for name, texts in model.labels.values.items():
        require(len(texts) == counts.get(name), f"the labels of {name!r:.60} do not fit its levels")


def _check_schema(schema: Schema) -> None:
    require(len(schema.response) == 1 + bool(schema.response_form), "the response is incomplete")
    require(0 < len(schema.predictors) <= MAX_PREDICTORS, "there are too few or many predictors")
    coded_columns = {*schema.codes, *schema.level_codes}
    require(coded_columns <= schema.sources.keys(), "some codes belong to no column")
    for scale in schema.sources.values():
        _check_scale(scale)
    for variable in schema.response + schema.predictors + schema.offsets:
        _check_scale(variable.scale)
        _check_expression(variable.expression, schema, depth=0)
        _check_type(variable, schema)
        require(np.isfinite(variable.floating_codes).all(), "a floating code is not finite")
    require(not any(v.scale.is_category for v in schema.offsets), "an offset is not a number")
    require(all(v.scale.named == v.scale.levels for v in schema.response), "a class has no name")


def _check_scale(scale: Scale) -> None:
    require(scale.is_category or not (scale.levels or scale.ordered), "numbers cannot have levels")
    require(len(set(scale.levels)) == len(scale.levels), "a level is listed twice")


def _check_expression(expression: Expression, schema: Schema, depth: int) -> None:
    require(depth <= MAX_NESTING, "an expression is nested too deeply")
    require(not isinstance(expression, Constants), "a list of constants is out of place")
    if isinstance(expression, Column):
        require(expression.name in schema.sources, f"sources lacks {expression.name!r:.60}")
    if isinstance(expression, Call):
        function, arguments = FUNCTIONS[expression.function], expression.arguments
        spare = len(function.parameters) - len(arguments)
        require(0 <= spare <= function.optional, f"{expression.function} has the wrong arguments")
        if function.has_settings:
            for k, own in enumerate(arguments[1:], 1):
                may_lack = k >= len(function.parameters) - function.optional
                is_right = isinstance(own, Constants) or (may_lack and own == Constant(None))
                require(is_right, "a list of constants is missing")
            arguments = arguments[:1]
        for argument in arguments:
            _check_expression(argument, schema, depth + 1)


def _check_type(variable: Variable, schema: Schema) -> None:
    require(list(columns_in(variable.expression)), f"{variable.name!r:.60} reads no column")
    try:
        found, _ = evaluate_term(
            variable.name,
            variable.expression,
            lambda name: Vector(schema.sources[name], np.zeros(0)),
        )
    except ValueError as error:
        raise FormatError(f"{variable.name!r:.60} cannot be computed") from error
    is_right = variable.scale.is_category or found.kind is variable.scale.kind
    require(is_right, f"{variable.name!r:.60} is not of its stated kind")


def _check_shape(tree: Tree) -> None:
    parent, nodes = tree.parent, len(tree)
    require(nodes and parent[0] == NONE, "the first node must be the root")
    require(
        (parent[1:] >= 0).all() and (np.diff(parent) >= 0).all() and (parent < range(nodes)).all(),
        "parent must list the nodes breadth first",
    )
    require_lengths(
        nodes, "node", routes=tree.routes, default=tree.default, split_start=tree.split_start[1:]
    )
    owned, children = np.diff(tree.split_start), np.diff(tree.child_start)
    require(
        tree.split_start[0] == 0 and tree.split_start[-1] == len(tree.splits.variable),
        "split_start must cover the splits",
    )
    is_right = np.where(tree.is_leaf, owned == 0, (children > 1) & (tree.routes > 0))
    require((is_right & (tree.routes <= owned)).all(), "a node's splits and children disagree")
    require((tree.is_leaf | (tree.default < children)).all(), "a default branch does not exist")


def _check_splits(tree: Tree, schema: Schema) -> None:
    children = np.repeat(np.diff(tree.child_start), np.diff(tree.split_start))
    for s, count in enumerate(children.tolist()):
        variable, breaks, branches, missing, _, ends = split = tree.splits.at(s)
        require(variable < len(schema.predictors), f"split {s} has no such predictor")
        scale = schema.predictors[variable].scale
        if scale.is_category:
            levels = len(branches) if ends is None else ends[-1]
            is_right = not len(breaks) and levels == len(scale.levels) > 0
        else:
            is_right = (
                len(branches) == len(breaks) + 1 > 1 and are_cuts(breaks) and are_cuts(split.shown)
            )
        require(is_right, f"split {s} does not match its predictor")
        require(branches.max(initial=missing) < count, f"split {s} has no such branch")


def _check_nodes(model: Model) -> None:
    nodes, classes = len(model.tree), model.classes
    require_lengths(
        nodes, "node", number=model.number, n=model.n, weight=model.weight, value=model.value,
        loss=model.loss,
    )  # fmt: skip
    require(len(np.unique(model.number)) == nodes, "two nodes have one number")
    tables = {"class_weights": model.class_weights, "probabilities": model.probabilities}
    require_amounts(weight=model.weight, **tables)
    require(model.weight[0] > 0, "the root has no weight")
    require((model.tree.own(model.n) >= 0).all(), "a node has fewer rows than its children")
    require(np.isfinite(model.loss).all(), "a loss is not finite")
    count = len(classes.levels) if classes else 0
    for name, table in tables.items():
        require(table.shape == (nodes, count), f"{name} must be nodes by classes")
    if classes:
        require(count <= MAX_CLASSES and model.class_weights[0].any(), "the classes are wrong")
        require(np.isin(model.value, range(count)).all(), "a node predicts no such class")
