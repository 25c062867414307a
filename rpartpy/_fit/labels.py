"""The arguments of `with_labels`, and the labels that came with the data."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from rpartpy._data.design import Design
from rpartpy._data.expression import Call, Column
from rpartpy._data.functions import FACTORS
from rpartpy._data.scale import Kind, Scale
from rpartpy._data.schema import Schema, Variable
from rpartpy._messages import unknown
from rpartpy._tree.names import Names


def labels_of(design: Design) -> Names:
    columns = {name: book.label for name, book in design.codebooks.items() if book.label}
    return relabelled(Names(), design.schema, columns, None, columns) if columns else Names()


def relabelled(
    before: Names, schema: Schema, variables: Any, levels: Any, unused: Collection[str]
) -> Names:
    """`unused` names columns that may be labelled though the formula has no such term."""
    terms, values = dict(before.terms), dict(before.values)
    called: dict[str, list[Variable]] = {}
    for variable in (*schema.response, *schema.predictors):
        for name in {variable.name, _column(variable)}:
            called.setdefault(name, []).append(variable)

    def entries(argument: str, given: Any) -> list[tuple[Variable, Any]]:
        named = {str(k): v for k, v in _mapping(argument, {} if given is None else given).items()}
        for name in named.keys() - called.keys() - set(unused):
            raise unknown(f"variable in {argument}:", name, list(called))
        return [(own, value) for name, value in named.items() for own in called.get(name, [])]

    for variable, text in entries("variables", variables):
        terms[variable.name] = _text(text, variable.name) or ""
    for variable, texts in entries("levels", levels):
        values[variable.name] = _level_texts(variable, values.get(variable.name), texts)
    after = replace(before, terms={k: text for k, text in terms.items() if text}, values=values)
    for variable, _ in entries("levels", levels):
        text, count = Counter(after.levels(variable)).most_common(1)[0]
        if count > 1:
            raise ValueError(f"Two levels of {variable.name!r} would read {text!r}. Change one.")
    return after


def _column(variable: Variable) -> str:
    """The column that a term shows unchanged, or else the term's own name."""
    expression = variable.expression
    if isinstance(expression, Call) and expression.function in FACTORS:
        expression = expression.arguments[0]
    return expression.name if isinstance(expression, Column) else variable.name


def _level_texts(
    variable: Variable, before: tuple[str | None, ...] | None, given: Any
) -> tuple[str | None, ...]:
    name, scale = variable.name, variable.scale
    if scale.kind is Kind.LOGICAL:
        scale = Scale(Kind.CATEGORY, (False, True))
    if not scale.is_category:
        raise ValueError(
            f"{name!r} holds {scale.kind}, and has no levels to label. Leave it out of levels, or "
            "refit with factor() around it."
        )
    texts = list(before or [None] * len(scale.levels))
    for level, text in _mapping(f"The levels of {name!r}", given).items():
        texts[scale.code(level, f"level of {name!r}:")] = _text(text, level)
    return tuple(texts)


def _mapping(argument: str, given: Any) -> Mapping[Any, Any]:
    if not hasattr(given, "items"):
        raise TypeError(f"{argument} must be a dict from name to label, not {given!r:.60}.")
    return given


def _text(label: Any, name: Any) -> str | None:
    if not isinstance(label, str | None):
        raise TypeError(f"The label of {name!r} must be text, or None for none, not {label!r:.60}.")
    return " ".join((label or "").split()) or None
