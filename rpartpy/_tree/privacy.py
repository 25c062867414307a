"""What a fit may take with it when it leaves the analyst's machine."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rpartpy._data.advice import describe_level_sizes
from rpartpy._data.columns import stored_kind
from rpartpy._data.expression import Call, calls_in, columns_in, level_tests
from rpartpy._data.functions import FACTORS, INEQUALITIES
from rpartpy._data.identifiers import ID_NAME, MAX_RARE_LEVELS, has_text_levels, may_name_rows
from rpartpy._data.scale import Scale, Withheld, level_text, meaning
from rpartpy._data.schema import Schema, Variable
from rpartpy._data.settling import Learned, unlearned
from rpartpy._data.syntax import quoted
from rpartpy._tree.model import Model
from rpartpy._tree.router import routing_variables
from rpartpy._types import Ints

# With so few levels, or with value labels, a name such as has_id or region_id is that of groups.
_MAX_GROUP_LEVELS = 4


def withhold_levels(model: Model, unread: Collection[str] = ()) -> Model:
    """Return the model with only those levels named that prediction and the printed tree need.

    The predictors in `unread` keep none, so a model that splits on one can no longer predict.
    """
    schema = model.schema
    routing = [j for j in routing_variables(model.tree).tolist() if schema.names[j] not in unread]
    is_read = set(routing).__contains__
    placed: dict[int, set[int]] = {}
    for j, _, groups in filter(None, (edit.division for edit in model.edits)):
        placed.setdefault(j, set()).update(*groups)
    predictors = tuple(
        _as_needed(v, is_read(j), placed.get(j, ())) for j, v in enumerate(schema.predictors)
    )
    readers: dict[str, list[Variable]] = {name: [] for name in schema.sources}
    for variable in (*schema.response, *schema.offsets, *(predictors[j] for j in routing)):
        for name in set(columns_in(variable.expression)):
            readers[name].append(variable)
    sources = {name: _source(name, scale, readers[name]) for name, scale in schema.sources.items()}
    response = tuple(replace(variable, unseen=frozenset()) for variable in schema.response)
    codes = {name: own for name, own in schema.codes.items() if readers[name]}
    level_codes = {
        name: {code: label for code, label in labels.items() if label in sources[name].labels}
        for name, labels in schema.level_codes.items()
        if readers[name]
    }
    schema = replace(
        schema,
        response=response,
        predictors=predictors,
        sources=sources,
        codes=codes,
        level_codes=level_codes,
    )
    named = {v.name: v.scale.levels or (False, True) for v in (*response, *predictors)}
    values = {
        name: tuple(
            None if isinstance(level, Withheld) else text
            for level, text in zip(named[name], texts, strict=True)
        )
        for name, texts in model.labels.values.items()
    }
    return replace(model, schema=schema, labels=replace(model.labels, values=values))


def withhold_ids(model: Model) -> Model:
    """Return `withhold_levels` of the model, without any level of a predictor that is an ID."""
    found_ids = _find_ids(withhold_levels(model).schema, routing_variables(model.tree))
    return withhold_levels(model, {found.variable.name for found in found_ids})


def withhold_unsplit_ids(model: Model) -> Model:
    """Return the model without the levels of any ID that is only a competitor or a surrogate."""
    schema = model.schema
    unsplit = np.setdiff1d(range(len(schema.predictors)), model.tree.primary_variables)
    names = {found.variable.name for found in _find_ids(schema, unsplit)}
    predictors = [_as_needed(v, False, ()) if v.name in names else v for v in schema.predictors]
    return replace(model, schema=replace(schema, predictors=tuple(predictors)))


def check_no_ids(model: Model, action: str, names_surrogates: bool = True) -> None:
    """Refuse to write out levels that come near to naming rows, unless the formula asks for it."""
    schema, tree = withhold_levels(model).schema, model.tree
    written = routing_variables(tree) if names_surrogates else np.unique(tree.primary_variables)
    for variable, name, level_count, evidence in _find_ids(schema, written):
        term = quoted(name) if variable.name == name else variable.name
        raise ValueError(
            f"{action} would write out the {level_count:,} levels of {name!r}, which looks like an "
            f"ID: {evidence}. Refit without it, or if its levels may be shared, write "
            f"factor({term}) in the formula."
        )


class _IdColumn(NamedTuple):
    variable: Variable
    name: str
    level_count: int
    evidence: str


def _find_ids(schema: Schema, predictor_indices: Ints) -> Iterator[_IdColumn]:
    for variable in (*schema.response, *(schema.predictors[j] for j in predictor_indices)):
        if isinstance(variable.expression, Call) and variable.expression.function in FACTORS:
            continue
        for name in columns_in(variable.expression):
            source = schema.sources[name]
            count = len(source.levels) * may_name_rows(source) or _levels_made(variable, name)
            if evidence := _find_id_evidence(schema, variable, name, count):
                yield _IdColumn(variable, name, count, evidence)


def _find_id_evidence(schema: Schema, variable: Variable, column: str, level_count: int) -> str:
    """Return why the levels of `column` that the term would write out are IDs, or else ""."""
    if variable.is_id_like(level_count):
        return describe_level_sizes(variable, level_count)
    is_named_by_formula = any(test.column == column for test in level_tests(variable.expression))
    is_text_predictor = has_text_levels(schema.sources[column]) and variable not in schema.response
    if is_named_by_formula or not level_count:
        return ""
    if not (is_text_predictor or level_count > MAX_RARE_LEVELS):
        return ""
    if column == schema.sample_design.cluster_column:
        return "it labels the clusters"
    if level_count <= _MAX_GROUP_LEVELS or column in schema.level_codes:
        return ""
    return "it is named like one" if ID_NAME.search(column) and variable.known is not None else ""


def _levels_made(variable: Variable, name: str) -> int:
    """How many of a column's numbers or times the term has turned into levels."""
    counts = [0]
    for call in calls_in(variable.expression):
        passed_on = call.arguments[1:] if call.function == "ifelse" else call.arguments
        if not any(name in columns_in(argument) for argument in passed_on):
            continue
        if call.function in ("as.character", "ifelse"):
            counts.append(len(variable.scale.named))
        elif call.function != "cut":
            counts += [len(own.values) for own in call.arguments if isinstance(own, Learned)]
    return max(counts)


def _as_needed(variable: Variable, is_read: bool, placed: Collection[int]) -> Variable:
    """A level that no row had is needed if it is routed by its order, or was `placed` by hand."""
    scale = variable.scale
    hidden = () if is_read and scale.ordered else variable.unseen
    levels = tuple(
        level if is_read and (level not in hidden or position in placed) else Withheld(position)
        for position, level in enumerate(scale.levels)
    )
    expression = variable.expression if is_read else unlearned(variable.expression)
    scale = _with_levels(scale, levels)
    return replace(variable, expression=expression, scale=scale, unseen=frozenset())


def _source(name: str, scale: Scale, readers: Sequence[Variable]) -> Scale:
    """A column's scale, with the levels that its readers have or test for."""
    if not scale.is_category:
        return scale
    wanted: set[Hashable] = set()
    for variable in readers:
        tests = [test for test in level_tests(variable.expression) if test.column == name]
        is_ranked = any(call.function in INEQUALITIES for call in calls_in(variable.expression))
        if is_ranked and scale.declared and tests:
            return scale
        levels = [*variable.scale.named, *(value for test in tests for value in test.constants)]
        wanted.update(meaning(level_text(level)) for level in levels)
    kept = (level for level in scale.levels if meaning(level_text(level)) in wanted)
    return _with_levels(scale, tuple(kept))


def _with_levels(scale: Scale, levels: tuple[Hashable, ...]) -> Scale:
    if levels == scale.levels:
        return scale
    return replace(scale, levels=levels, withheld=stored_kind(scale))
