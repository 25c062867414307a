"""A Dask frame as one schema and a design per partition, without collecting its rows.

The schema is built as for any frame, from a few witness rows that show every level and type.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from rpartpy._data.arguments import per_row
from rpartpy._data.columns import Table, column_name
from rpartpy._data.design import Design
from rpartpy._data.design_arguments import build_strata_units, read_labels
from rpartpy._data.design_builder import build_design
from rpartpy._data.domain_errors import count_domain_errors, warn_of_domain_errors
from rpartpy._data.expression import Column, columns_in
from rpartpy._data.formula import Formula, parse_formula
from rpartpy._data.level_counts import count_levels, count_non_missing, count_rare_levels
from rpartpy._data.sampling_units import SamplingUnits
from rpartpy._data.scale import SECONDS_PER_DAY, Kind, Scale, Vector
from rpartpy._data.schema import Schema, evaluate_term
from rpartpy._data.selection import Selection
from rpartpy._messages import unknown
from rpartpy._types import Floats, Frame, Ints, Mask

Item = TypeVar("Item")
Result = TypeVar("Result")

# The witnesses show this many of a numeric term's distinct values: more than any limit on them.
WITNESSED_VALUES = 1_001
FAN_IN = 8


@dataclass(frozen=True)
class Partitions(Generic[Item]):
    """Items that are computed where the data is, and again for every pass."""

    delayed: Sequence[Any]

    def map(self, function: Callable[[Item, int], Result]) -> "Partitions[Result]":
        """`function` of each item and its position."""
        task = _task(function)
        return Partitions([task(item, position) for position, item in enumerate(self.delayed)])

    def reduce(
        self, summarise: Callable[[Item], Result], combine: Callable[[Result, Result], Result]
    ) -> Result:
        """One pass. Summaries are combined in a fixed order, so the result can be repeated."""
        results, fold = list(map(_task(summarise), self.delayed)), _task(partial(reduce, combine))
        while len(results) > 1:
            results = [fold(results[k : k + FAN_IN]) for k in range(0, len(results), FAN_IN)]
        return results[0].compute()


def _task(function: Callable[..., Any]) -> Any:
    import dask

    return dask.delayed(function, pure=False, traverse=False)


class _Census(NamedTuple):
    witnesses: pd.DataFrame
    dropped: Ints  # the rows without a response, and the observations in them
    known: Ints  # for the response and each predictor, the observations with a value
    domain_errors: Ints  # likewise, the rows that a function made missing
    level_counts: list[Counter[Hashable]]  # likewise, the observations at each level


class _Strata(NamedTuple):
    labels: pd.Index
    units: SamplingUnits  # with every stratum's size, and no rows


class PartitionedData:
    """The columns of a Dask frame that a formula reads."""

    def __init__(self, formula: str, frame: Frame, selection: Selection) -> None:
        names = list(map(column_name, frame.columns))
        if selection.arguments.clusters is not None:
            raise ValueError(
                "clusters needs the rows in memory, and data is a Dask frame. Pass data.compute(), "
                "or the rows of a sample of whole clusters."
            )
        named = {"subset": selection.subset, **selection.arguments.get_passed_values()}
        reserved = [_named_column(*item, names) for item in named.items() if item[1] is not None]
        self.formula, self.selection = formula, selection
        self.terms = parse_formula(formula, names, reserved)
        read = {name for term in self.terms.every for name in columns_in(term.expression)}
        read.update(reserved)
        self.columns = frame.columns.unique()
        columns = [key for key in frame.columns if column_name(key) in read]
        self.partitions: Partitions[pd.DataFrame] = Partitions(frame[columns].to_delayed())

    def witnesses(self, sought: Callable[[Scale], list[float]]) -> Design:
        """A small design with the whole frame's schema, and with its counts of rows.

        If a numeric term has one of the values `sought` for its scale, so does this design.
        """
        rows, dropped, known, domain_errors, level_counts = self.partitions.reduce(
            partial(_first_witnesses, self.terms, self.selection, sought),
            partial(_joint_witnesses, self.terms, sought),
        )
        for index, term in enumerate(self.terms.response + self.terms.predictors):
            warn_of_domain_errors(term, domain_errors[index], index >= len(self.terms.response))
        if dropped[0] and not len(rows):
            raise ValueError(
                f"No rows are left to fit: the response {self.terms.response[0].name!r} is missing "
                "in every row. Check the data and the formula."
            )
        # The formula may subtract columns that were not read, so they are put back empty.
        table, arguments = Table(rows.reindex(columns=self.columns)), self.selection.arguments
        # The witness rows are too few to check the strata's sizes, so `designs` reads the strata.
        unstratified = replace(self.selection, arguments=replace(arguments, strata=None))
        design = build_design(
            self.formula, table, unstratified, xval=self._strata_column, warns=False
        )
        variables = design.schema.response + design.schema.predictors
        rare_counts = [count_rare_levels(np.array([*counts.values()])) for counts in level_counts]
        counted = tuple(
            replace(variable, known=int(known[index]), rare_level_count=rare_counts[index])
            for index, variable in enumerate(variables)
        )
        by_name = dict(zip((variable.name for variable in variables), level_counts, strict=True))
        parts = len(design.schema.response)
        schema = replace(design.schema, response=counted[:parts], predictors=counted[parts:])
        if schema.sample_design.has_frequencies:
            schema = replace(schema, dropped_frequency=int(dropped[1]))
        if self._strata_column is not None:
            sample_design = replace(
                schema.sample_design,
                strata_column=self._strata_column,
                stratum_count=int(np.count_nonzero(self._stratum_totals["used"])),
            )
            schema = replace(schema, sample_design=sample_design)
        return replace(design, schema=schema, dropped=int(dropped[0]), level_counts=by_name)

    def designs(self, schema: Schema) -> Partitions[Design]:
        strata = None
        if self._strata_column is not None:
            totals = self._stratum_totals
            sizes, is_used = totals["size"].to_numpy(float), totals["used"].to_numpy() > 0
            units = build_strata_units(np.zeros(0, np.int64), sizes, totals.index, is_used)
            strata = _Strata(totals.index, units)
        return self.partitions.map(partial(_design, self.terms, self.selection, schema, strata))

    @property
    def _strata_column(self) -> str | None:
        strata = self.selection.arguments.strata
        return None if strata is None else str(strata)

    @cached_property
    def _stratum_totals(self) -> pd.DataFrame:
        """By stratum label: its observations (`size`), and its rows that are fitted (`used`)."""
        return self.partitions.reduce(
            partial(_count_strata, self.terms, self.selection),
            partial(pd.DataFrame.add, fill_value=0),
        )


def _named_column(argument: str, value: Any, names: list[str]) -> str:
    if not isinstance(value, str | int):
        raise TypeError(
            f"With a Dask frame, {argument} must be a column's name. Add it with data.assign(...)."
        )
    if str(value) not in names:
        raise unknown("column of data:", value, names)
    return str(value)


def _find_usable_rows(terms: Formula, selection: Selection, table: Table) -> tuple[Mask, Mask]:
    """Return the selected rows that have a response, and those that have none."""
    is_selected = selection.select_rows(table)
    is_usable = is_selected.copy()
    for term in terms.response:
        is_usable &= ~np.isnan(evaluate_term(term.name, term.expression, table.read).values)
    return is_usable, is_selected & ~is_usable


def _count_strata(terms: Formula, selection: Selection, frame: pd.DataFrame) -> pd.DataFrame:
    table, arguments = Table(frame), selection.arguments
    is_usable, _ = _find_usable_rows(terms, selection, table)
    indices, labels = read_labels(table, "strata", arguments.strata, is_usable)
    totals = pd.DataFrame({"size": arguments.count_observations(table), "used": is_usable})
    return totals[indices >= 0].groupby(labels[indices[indices >= 0]]).sum()


def _first_witnesses(
    terms: Formula, selection: Selection, sought: Callable[..., Any], frame: pd.DataFrame
) -> _Census:
    table, arguments = Table(frame), selection.arguments
    is_usable, is_dropped = _find_usable_rows(terms, selection, table)
    dropped = [np.count_nonzero(is_dropped), arguments.count_observations(table, is_dropped).sum()]
    frequencies = None
    if arguments.weight_kind == "frequency":
        frequencies = arguments.count_observations(table, is_usable)
    rows = frame if is_usable.all() else frame[is_usable]
    witnesses, known, level_counts = _witnesses(terms, sought, rows, frequencies)
    errors = [count_domain_errors(term, table, is_dropped) for term in terms.response]
    errors += [count_domain_errors(term, table, is_usable) for term in terms.predictors]
    return _Census(witnesses, np.array(dropped, np.int64), known, np.array(errors), level_counts)


def _joint_witnesses(terms: Formula, sought: Callable[..., Any], *found: _Census) -> _Census:
    from dask.dataframe.dispatch import concat

    frames, dropped, known, errors, level_counts = zip(*found, strict=True)
    joined = concat(list(frames), uniform=True, ignore_order=True)
    for key, dtype in joined.dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype):
            joined[key] = _as_in_pandas(joined[key], [frame[key].dtype for frame in frames])
    return _Census(
        witnesses=_witnesses(terms, sought, joined)[0],
        dropped=np.sum(dropped, axis=0),
        known=np.sum(known, axis=0),
        domain_errors=np.sum(errors, axis=0),
        level_counts=[sum(counts, Counter()) for counts in zip(*level_counts, strict=True)],
    )


def _as_in_pandas(column: pd.Series, dtypes: list[Any]) -> pd.Series:
    """Categories that each partition found, and sorted, for itself are sorted together."""
    categories = column.cat.categories
    if all(dtype.categories.is_monotonic_increasing for dtype in dtypes):
        categories = categories.sort_values()
    return column.cat.set_categories(categories, ordered=any(dtype.ordered for dtype in dtypes))


def _witnesses(
    terms: Formula,
    sought: Callable[..., Any],
    frame: pd.DataFrame,
    frequencies: Floats | None = None,
) -> tuple[pd.DataFrame, Ints, list[Counter[Hashable]]]:
    """Return the rows that show every level and type, and the `known` and `level_counts`."""
    table = Table(frame)
    expressions = {term.expression: term.name for term in terms.every}
    expressions |= {Column(name): name for key in expressions for name in columns_in(key)}
    rows, known, level_counts = [], {}, {}
    for expression, name in expressions.items():
        vector = evaluate_term(name, expression, table.read)
        rows.append(_telling_rows(vector, sought(vector.scale)))
        known[expression] = count_non_missing(vector, frequencies)
        counts: Any = count_levels(vector, frequencies).astype(int) if vector.scale.levels else []
        level_counts[expression] = Counter(dict(zip(vector.scale.levels, counts, strict=True)))
    keys = [term.expression for term in terms.response + terms.predictors]
    witnesses = frame.take(np.unique(np.concatenate(rows)))
    return witnesses, np.array([known[key] for key in keys]), [level_counts[key] for key in keys]


def _telling_rows(vector: Vector, sought: list[float]) -> Ints:
    scale, values = vector
    if scale.is_category:
        return _first_of_each(values)
    rows = _first_of_each(values[: 4 * WITNESSED_VALUES])
    if len(rows) <= WITNESSED_VALUES:
        rows = _first_of_each(values)
    signs = [np.isnan(values), np.floor(values) < values, *(values == value for value in sought)]
    signs += [values == extreme.reduce(values, initial=np.nan) for extreme in (np.fmin, np.fmax)]
    if scale.kind is Kind.DATETIME:
        signs.append(values % SECONDS_PER_DAY > 0)
    # One more, because NaN may be among them.
    return np.concatenate([rows[: WITNESSED_VALUES + 1], *(np.flatnonzero(s)[:1] for s in signs)])


def _first_of_each(values: np.ndarray) -> Ints:
    return np.flatnonzero(~pd.Series(values, copy=False).duplicated().to_numpy())


def _design(
    terms: Formula,
    selection: Selection,
    schema: Schema,
    strata: _Strata | None,
    frame: pd.DataFrame,
    position: int,
) -> Design:
    is_usable, is_dropped = _find_usable_rows(terms, selection, Table(frame))
    table = Table(frame if is_usable.all() else frame[is_usable])
    weights = selection.arguments.read_weights(table, slice(None)) if len(table) else None
    units = None
    if strata is not None:
        labels = per_row(table, "strata", selection.arguments.strata)
        units = replace(strata.units, unit_indices=strata.labels.get_indexer(np.asarray(labels)))
    x = np.empty((len(schema.predictors), len(table)))
    for row, variable in zip(x, schema.predictors, strict=True):
        (row[:],) = schema.encode(table, [variable])
    y = tuple(schema.encode(table, schema.response))
    dropped = int(np.count_nonzero(is_dropped))
    return Design(schema, x, y, None, weights, table.index, slice(None), dropped, units=units)
