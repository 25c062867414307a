"""Warnings about columns that will fit, but probably not as the user meant."""

from collections.abc import Collection, Hashable, Mapping
from difflib import SequenceMatcher
from functools import partial

import numpy as np
import pandas as pd

from rpartpy._data.codes import about_codes
from rpartpy._data.collation import plain_spelling
from rpartpy._data.design import Design
from rpartpy._data.expression import Column, level_tests
from rpartpy._data.identifiers import ID_NAME, MAX_RARE_LEVELS, MIN_LEVEL_ROWS, may_name_rows
from rpartpy._data.labelled import Codebook
from rpartpy._data.misread import describe_misread_levels, describe_mixed_types
from rpartpy._data.scale import Kind, level_text
from rpartpy._data.schema import Schema, Variable
from rpartpy._data.syntax import quoted
from rpartpy._messages import listing, warn
from rpartpy._types import Floats


def advise(design: Design, settled: Mapping[int, Collection[Hashable] | None] = {}) -> None:
    """Give at most one warning about each column.

    `settled` holds, by predictor, the levels that the user has placed, or None for all of them.
    """
    schema = design.schema
    _refuse_bytes(design)
    _check_renamed_columns(design)
    for variable in schema.response + schema.offsets + schema.predictors:
        _about_tested_levels(variable, schema)
    outcomes = [
        (variable, values, (), False)
        for variable, values in zip(schema.response, design.y, strict=True)
    ]
    predictors = [
        (v, design.x[j], settled.get(j, ()), True) for j, v in enumerate(schema.predictors)
    ]
    for variable, values, placed, is_predictor in outcomes + predictors:
        if variable.expression != Column(variable.name):
            continue
        codebook = design.codebooks.get(variable.name, Codebook())
        if variable.scale.is_category:
            message = _about_levels(design, variable, values, is_predictor, placed is None)
        else:
            message = _about_numbered_rows(variable, values) if is_predictor else None
        if not message and placed is not None and (is_predictor or not variable.scale.is_category):
            message = about_codes(variable, values, codebook, placed, is_predictor)
        if message:
            warn(message)


def _about_tested_levels(variable: Variable, schema: Schema) -> None:
    for name, constants in level_tests(variable.expression):
        scale = schema.sources[name]
        if not (scale.is_category and constants):
            continue
        wanted = {plain_spelling(level_text(constant)) for constant in constants}
        if all(scale.find(constant) is None for constant in constants):
            warn(
                f"{variable.name} names {listing(constants)}, and no row of {name!r} has that. "
                f"Name one of {listing(scale.levels)}."
            )
        elif message := _respelled(name, [t for t in scale.labels if plain_spelling(t) in wanted]):
            warn(message)


def _refuse_bytes(design: Design) -> None:
    for name, scale in design.schema.sources.items():
        looks_like_bytes = any(label.startswith(("b'", 'b"')) for label in scale.labels)
        if looks_like_bytes and any(isinstance(v, bytes) for v in _list_values(design, name)):
            raise TypeError(
                f"Column {name!r} holds bytes, whose encoding is not known. Convert it to text "
                'with .str.decode("utf-8"), or read the file with encoding=.'
            )


def _list_values(design: Design, name: str) -> list[object]:
    """Return a column's distinct values as the frame holds them, unless all have one type."""
    assert design.source is not None
    series = design.source.series(name)
    if isinstance(series.dtype, pd.CategoricalDtype):
        return list(design.schema.sources[name].levels)
    if pd.api.types.infer_dtype(series) == "string":
        return []
    return series.dropna().drop_duplicates().tolist()


def _check_renamed_columns(design: Design) -> None:
    """Warn of a column that fits what `attrs` says of one that is gone, as after `rename`."""
    table = design.source
    if table is None:
        return
    orphans = {name: book for name, book in design.codebooks.items() if name not in table}
    for name in design.schema.sources if orphans else ():
        if name in design.codebooks:
            continue
        vector = table.read(name)
        for old_name in sorted(orphans, key=partial(_compare_names, name), reverse=True):
            codebook = orphans[old_name]
            has_labels = not codebook.label_codes.keys().isdisjoint(vector.scale.levels)
            if codebook.as_predictor(codebook.as_measured(vector)).scale != vector.scale and (
                has_labels or not codebook.labels
            ):
                warn(
                    f"data.attrs has no level of measurement for {name!r}, and describes "
                    f"{old_name!r}, which data lacks. If {name!r} was renamed, it has lost its "
                    "type: keep the file's names, and use with_labels() for other words. "
                    f"Otherwise, set data.attrs['variable_measure'][{name!r}] = 'scale'."
                )
                break


def _compare_names(name: str, other_name: str) -> float:
    return SequenceMatcher(None, name.casefold(), other_name.casefold()).ratio()


def _about_levels(
    design: Design, variable: Variable, values: Floats, is_predictor: bool, is_settled: bool
) -> str | None:
    name, scale = variable.name, variable.scale

    def count_rows() -> Floats:
        is_seen = [level not in variable.unseen for level in scale.levels]
        return design.count_levels(variable, values)[is_seen]

    labels = [
        label
        for label, level in zip(scale.labels, scale.levels, strict=True)
        if level not in variable.unseen
    ]
    is_id = is_predictor and may_name_rows(scale) and variable.is_id_like(len(labels))
    are_counters = (
        all(type(level) is int for level in scale.levels) and len(labels) == variable.known
    )
    message = None
    if not (is_id and (ID_NAME.search(name) or are_counters)):
        has_value_labels = bool(design.codebooks.get(name, Codebook()).labels)
        is_text = not scale.declared and scale.levels and isinstance(scale.levels[0], str)
        # Unordered integers are codes. read_stata orders any number that has a value label.
        are_codes = not scale.ordered and all(type(level) is int for level in scale.levels)
        may_be_misread = not are_codes and len(labels) > MAX_RARE_LEVELS
        if is_text or (may_be_misread and not (is_settled or has_value_labels)):
            stored = "text" if is_text else "a categorical"
            message = describe_misread_levels(name, labels, count_rows, stored, is_predictor)
        if not (message or is_settled or has_value_labels):
            message = describe_mixed_types(name, _list_values(design, name))
    message = message or _respelled(name, labels)
    if is_id and not message:
        return _like_an_id(name, describe_level_sizes(variable, len(labels)))
    return message


def _about_numbered_rows(variable: Variable, values: np.ndarray) -> str | None:
    if variable.scale.kind is not Kind.NUMBER or not ID_NAME.search(variable.name):
        return None
    distinct, rows = len(pd.unique(values[~np.isnan(values)])), variable.known or 0
    if rows < MAX_RARE_LEVELS or distinct <= 0.9 * rows:
        return None
    return _like_an_id(variable.name, f"it has {distinct:,} values in {rows:,} rows")


def describe_level_sizes(variable: Variable, level_count: int) -> str:
    """Return why `variable.is_id_like(level_count)` holds."""
    if level_count * MIN_LEVEL_ROWS > (variable.known or 0):
        return f"it has {level_count:,} levels in {variable.known:,} rows"
    return f"{variable.rare_level_count:,} of its levels have under {MIN_LEVEL_ROWS} rows each"


def _like_an_id(name: str, evidence: str) -> str:
    return (
        f"{name!r} looks like an ID: {evidence}, so a split on it will hardly carry over to new "
        f"rows. Drop the column, or in a formula write y ~ . - {quoted(name)}, or "
        f"factor({quoted(name)}) to use it."
    )


def _respelled(name: str, labels: list[str]) -> str | None:
    spellings: dict[str, list[str]] = {}
    for label in labels:
        spellings.setdefault(plain_spelling(label), []).append(label)
    if alike := next((group for group in spellings.values() if len(group) > 1), None):
        spaces = (
            '.str.split().str.join(" ")'
            if any("  " in text.strip() for text in alike)
            else ".str.strip()"
        )
        return (
            f"{name!r} has levels that differ only in case or spaces ({listing(alike)}), and they "
            f"are used as different levels. To join them, apply {spaces}.str.lower()."
        )
    return None
