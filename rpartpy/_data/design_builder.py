"""Evaluating a formula on a frame, into a `Design`."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from rpartpy._data.arguments import column_named
from rpartpy._data.collation import plain_spelling
from rpartpy._data.columns import Table, check_level_count
from rpartpy._data.design import Design
from rpartpy._data.design_arguments import find_label_column
from rpartpy._data.domain_errors import count_domain_errors, warn_of_domain_errors
from rpartpy._data.expression import Call, Column, Constant, Expression, columns_in, level_tests
from rpartpy._data.formula import Formula, Term, parse_formula
from rpartpy._data.identifiers import MAX_RARE_LEVELS
from rpartpy._data.level_counts import count_levels, count_non_missing, count_rare_levels
from rpartpy._data.sample_design import SampleDesign
from rpartpy._data.scale import (
    GLANCE,
    SECONDS_PER_DAY,
    Kind,
    Scale,
    Vector,
    is_coarse,
    level_text,
    spelled_number,
    used_levels,
    without_unused_levels,
)
from rpartpy._data.schema import (
    Schema,
    Variable,
    computing,
    evaluate_term,
    reading_threads,
)
from rpartpy._data.selection import Selection
from rpartpy._data.settling import settled
from rpartpy._messages import listing
from rpartpy._threads import spread
from rpartpy._types import Floats, Mask

_ALL_ROWS = Selection()


def build_design(
    formula: str,
    table: Table,
    selection: Selection = _ALL_ROWS,
    *,
    xval: Any = None,
    needs_a_predictor: bool = False,
    warns: bool = True,
    n_jobs: int | None = 1,
) -> Design:
    """Return the formula's terms in the selected rows that have a response.

    The dot leaves out any column that `xval` or an argument of `selection` names or holds.
    With `needs_a_predictor`, a row whose predictors are all missing is dropped too.
    Without `warns`, the caller reports the predictors' domain errors.
    """
    if not len(table):
        raise ValueError("data has no rows. Check the filter or the file that it came from.")
    arguments = selection.arguments
    sample_design, named = arguments.find_columns(table)
    has_fold_labels = isinstance(xval, str) or (np.ndim(xval) == 1 and len(xval) == len(table))
    fold_column = find_label_column(table, "xval", xval) if has_fold_labels else None
    named += filter(None, (column_named(table, selection.subset), fold_column))
    terms = parse_formula(formula, table.names, named)
    response = terms.response
    if terms.response_form:
        time = Term(response[0].name, _convert_to_days(response[0].expression, table))
        response = (time, *response[1:])
    response, offsets = _settle_terms(response, table), _settle_terms(terms.offsets, table)
    sources: dict[str, Scale] = {}
    chosen = selection.select_rows(table)
    _require_rows(chosen, selection.describe_empty_selection())
    outcomes = [_read_term(table, term, sources) for term in response + offsets]
    keep = chosen.copy()
    for vector in outcomes:
        keep &= ~np.isnan(vector.values)
    for term in response + offsets:
        warn_of_domain_errors(term, count_domain_errors(term, table, chosen), is_predictor=False)
    _require_rows(keep, f"the response {terms.response[0].name!r} is missing in every row")

    kept = slice(None) if keep.all() else keep
    predictors = _settle_terms(terms.predictors, table, keep)
    terms = Formula(terms.text, terms.response_form, response, predictors, offsets)
    x = np.empty((len(terms.predictors), np.count_nonzero(keep)))
    scales = _fill_predictors(x, table, terms.predictors, kept, sources, n_jobs)
    for term in predictors:
        if warns and isinstance(term.expression, Call):
            warn_of_domain_errors(term, count_domain_errors(term, table, keep), is_predictor=True)
    if needs_a_predictor and len(blank := _rows_without_values(x)):
        keep[np.flatnonzero(keep)[blank]] = False
        _require_rows(keep, "every predictor is missing in every row")
        x, kept = _without_rows(x, blank), keep

    y = [np.array(vector.values[kept]) for vector in outcomes]
    filtered = not isinstance(kept, slice)
    vectors = [Vector(vector.scale, values) for vector, values in zip(outcomes, y, strict=True)]
    vectors += map(Vector, scales, x)
    row_weights = arguments.read_weights(table, kept)
    frequencies = row_weights if sample_design.has_frequencies else None
    units = arguments.read_units(table, kept)
    counted = slice(None) if row_weights is None or row_weights.all() else row_weights > 0
    variables = [
        _build_variable(term, vector, filtered, counted, frequencies)
        for term, vector in zip(terms.every, vectors, strict=True)
    ]
    parts = len(terms.response)
    sample_design = arguments.add_unit_counts(sample_design, units)
    schema = _build_schema(terms, variables, sources, sample_design, table)
    if frequencies is not None:
        dropped_frequency = int(arguments.count_observations(table, chosen & ~keep).sum())
        schema = replace(schema, dropped_frequency=dropped_frequency)
    return Design(
        schema=schema,
        x=x,
        y=tuple(y[:parts]),
        offset=np.sum(y[parts:], axis=0) if terms.offsets else None,
        weights=row_weights,
        index=table.index[kept] if filtered else table.index,
        kept=kept,
        dropped=int(np.count_nonzero(chosen)) - x.shape[1],
        codebooks=table.codebooks,
        source=table,
        units=units,
        has_status_from_1=terms.response_form == "Surv" and _is_coded_from_1(outcomes[1].values),
    )


def _settle_terms(
    terms: tuple[Term, ...], table: Table, kept: Mask | None = None
) -> tuple[Term, ...]:
    def own(term: Term) -> Term:
        if isinstance(term.expression, Column):
            return term
        with computing(term.name):
            return Term(term.name, settled(term.expression, table, kept))

    return tuple(map(own, terms))


def _convert_to_days(time: Expression, table: Table, is_operand: bool = False) -> Expression:
    """Return the expression with its durations and date-times in days, as dates are."""
    in_days = Call("/", (time, Constant(float(SECONDS_PER_DAY))))
    if not isinstance(time, Call):
        kinds = (Kind.DURATION, Kind.DATETIME, Kind.INSTANT) if is_operand else (Kind.DURATION,)
        is_in_seconds = isinstance(time, Column) and table.read(time.name).scale.kind in kinds
        return in_days if is_in_seconds else time
    operands = tuple(_convert_to_days(operand, table, True) for operand in time.arguments)
    are_converted = [
        isinstance(before, Column) and after != before
        for before, after in zip(time.arguments, operands, strict=True)
    ]
    # Subtracting before dividing keeps equal differences exactly equal.
    return in_days if time.function == "-" and all(are_converted) else Call(time.function, operands)


def _is_coded_from_1(status: Floats) -> bool:
    return bool((status == 2).any() and np.isin(status[~np.isnan(status)], (1, 2)).all())


def _read_term(table: Table, term: Term, sources: dict[str, Scale]) -> Vector:
    """The term's values. The type of each column that it reads is noted in `sources`."""
    columns = {name: table.read(name) for name in dict.fromkeys(columns_in(term.expression))}
    for name, column in columns.items():
        sources[name] = column.scale
    for name, constants in level_tests(term.expression):
        _check_spellings(term, name, columns[name].scale, constants)
    vector = evaluate_term(term.name, term.expression, columns.__getitem__)
    check_level_count(term.name, len(vector.scale.levels))
    return vector


def _check_spellings(term: Term, name: str, scale: Scale, constants: tuple[Hashable, ...]) -> None:
    """Refuse a constant that misses a level only by its case or spaces, or could be several."""
    texts = [c for c in constants if isinstance(c, str) and np.isnan(spelled_number(c))]
    if scale.kind is Kind.NUMBER and texts and len(texts) == len(constants):
        raise ValueError(
            f"{term.name} names {listing(texts)}, and {name!r} holds numbers. Name a number, "
            "such as the code that the label stands for."
        )
    for constant in constants if scale.is_category else ():
        if is_coarse(constant) and scale.outgrows_floats:
            raise ValueError(
                f"{term.name} names an integer beyond 2^53, which a formula rounds. Write the "
                "level in quotes."
            )
        if not isinstance(constant, str) and constant in scale.homonyms:
            raise ValueError(
                f"{term.name} names {constant}, which could be any of "
                f"{listing(scale.homonyms[constant])} in {name!r}. Write the level in quotes."
            )
    absent = [
        constant for constant in constants if scale.is_category and scale.find(constant) is None
    ]
    spellings = {plain_spelling(t): t for t in scale.labels if t not in constants} if absent else {}
    for constant in absent:
        if (label := spellings.get(plain_spelling(level_text(constant)))) is not None:
            raise ValueError(
                f"{term.name} names {constant!r}, and {name!r} spells that level {label!r}. Spell "
                "it the same way"
                + ", or clean the column with .str.strip()" * (label.strip() == constant)
                + "."
            )


def _fill_predictors(
    x: Floats,
    table: Table,
    terms: tuple[Term, ...],
    kept: Mask | slice,
    sources: dict[str, Scale],
    n_jobs: int | None,
) -> list[Scale]:
    """Write each term's values to its row of `x`, and return the terms' scales."""
    rows = kept if isinstance(kept, slice) else np.flatnonzero(kept)  # quicker than a ragged mask

    def fill_row(j: int) -> tuple[Scale, dict[str, Scale]]:
        own: dict[str, Scale] = {}
        scale, values = vector = _read_term(table, terms[j], own)
        if terms[j].expression == Column(terms[j].name):
            scale, values = table.codebook(terms[j].name).as_predictor(vector)
        if isinstance(rows, slice):
            x[j] = values
        else:
            values.take(rows, out=x[j], mode="clip")  # in any other mode it goes through a buffer
        return scale, own

    filled = spread(fill_row, range(len(terms)), reading_threads(n_jobs, table, len(terms)))
    for _, own in filled:  # in the terms' order, whichever thread came first
        sources.update(own)
    return [scale for scale, _ in filled]


def _without_rows(x: Floats, rows: np.ndarray) -> Floats:
    """Closes the gaps within the memory of `x`, so that no second matrix is needed."""
    kept = np.delete(np.arange(x.shape[1]), rows)
    smaller = x.reshape(-1)[: len(x) * len(kept)].reshape(len(x), len(kept))
    for target, values in zip(smaller, x, strict=True):
        target[:] = values[kept]
    return smaller


def _require_rows(keep: Mask, cause: str) -> None:
    if not keep.any():
        raise ValueError(f"No rows are left to fit: {cause}. Check the data and the formula.")


def _rows_without_values(x: Floats) -> np.ndarray:
    rows = np.flatnonzero(np.isnan(x[0]))
    for values in x[1:]:
        if not len(rows):
            break
        rows = rows[np.isnan(values[rows])]
    return rows


def _build_variable(
    term: Term, vector: Vector, filtered: bool, counted: Mask | slice, frequencies: Floats | None
) -> Variable:
    """The term's Variable. Text levels found only in dropped rows are recoded away in place."""
    scale, values = vector
    if filtered and scale.is_category and not scale.declared:
        scale, values[:] = without_unused_levels(vector)
    known = count_non_missing(Vector(scale, values), frequencies)
    may_have_missing = frequencies is not None or known < len(values)
    has_gaps = may_have_missing and bool(np.isnan(values).any())
    variable = partial(Variable, term.name, term.expression, scale, known=known, has_gaps=has_gaps)
    if not scale.is_category:
        return variable(whole=_is_whole(values))
    unused = ~used_levels(Vector(scale, values[counted]))
    rare_level_count = 0
    if len(scale.levels) > MAX_RARE_LEVELS:
        rare_level_count = count_rare_levels(count_levels(Vector(scale, values), frequencies))
    unseen = frozenset(compress(scale.levels, unused))
    return variable(unseen=unseen, rare_level_count=rare_level_count)


def _is_whole(values: Floats) -> bool:
    """Fractions mostly show at once, so a long column's start is tried first."""
    if len(values) > GLANCE and not _is_whole(values[:GLANCE]):
        return False
    return not np.count_nonzero(np.floor(values) < values)


def _build_schema(
    terms: Formula,
    variables: list[Variable],
    sources: dict[str, Scale],
    sample_design: SampleDesign,
    table: Table,
) -> Schema:
    parts, outcomes = len(terms.response), len(terms.response) + len(terms.offsets)
    for offset in variables[parts:outcomes]:
        if offset.scale.kind not in (Kind.NUMBER, Kind.LOGICAL):
            raise TypeError(
                f"offset({offset.name}) must be numbers, not {offset.scale.kind}. Convert the "
                "column."
            )
    return Schema(
        formula=terms.text,
        response_form=terms.response_form,
        response=tuple(variables[:parts]),
        predictors=tuple(variables[outcomes:]),
        offsets=tuple(variables[parts:outcomes]),
        sources=sources,
        sample_design=sample_design,
        codes={
            name: table.label_codes(name)
            for name in sources
            if sources[name].kind is Kind.NUMBER and table.label_codes(name)
        },
        level_codes={
            name: codes
            for name in filter(table.codebooks.__contains__, sources)
            if (codes := table.get_level_codes(name, sources[name]))
        },
    )
