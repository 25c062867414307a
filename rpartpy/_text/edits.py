"""Edits as the lines of Python that repeat them."""

import math
import sys
from collections.abc import Sequence

from rpartpy._cart.result import Pruning
from rpartpy._data.scale import TEMPORAL, level_text
from rpartpy._data.schema import Schema, Variable
from rpartpy._text.wording import cut_text
from rpartpy._tree.edits import MISSING, Edit
from rpartpy._tree.model import Model


def edit_line(edit: Edit, schema: Schema) -> str:
    arguments = [_one_or_list(list(map(str, edit.nodes)))]
    if edit.division is not None:
        j, cuts, groups = edit.division
        variable = schema.predictors[j]
        arguments.append(repr(variable.name))
        if cuts:
            arguments.append(f"at={_one_or_list([_cut(variable, cut) for cut in cuts])}")
        if groups:
            lists = [_list([_level(variable, code) for code in group]) for group in groups]
            arguments.append(f"groups={_list(lists)}")
        if not edit.grows:
            arguments.append("grow=False")
    return f"fit = fit.{edit.action}({', '.join(arguments)})"


def format_pruning(step: Pruning) -> str:
    if step.rule == "leaves":
        return f"fit = fit.prune(leaves={step.leaves})"
    argument = min(step.cp, sys.float_info.max) if step.rule == "cp" else step.rule
    return f"fit = fit.prune({argument!r})"


def forced_sentence(model: Model) -> str:
    numbers = list(map(str, model.number[model.forced].tolist()))
    if len(numbers) < 2:
        return "".join(f"The split of node {number} was forced." for number in numbers)
    return f"The splits of nodes {', '.join(numbers[:-1])} and {numbers[-1]} were forced."


def _cut(variable: Variable, cut: float) -> str:
    text = cut_text(variable, cut)
    return repr(text) if variable.scale.kind in TEMPORAL else text


def _level(variable: Variable, code: int) -> str:
    if code == MISSING:
        return "None"
    level = (variable.scale.levels or (False, True))[code]
    is_literal = isinstance(level, str | int) or (type(level) is float and math.isfinite(level))
    return repr(level if is_literal else level_text(level))


def _list(items: Sequence[str]) -> str:
    return f"[{', '.join(items)}]"


def _one_or_list(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else _list(items)
