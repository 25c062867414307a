"""What a fit remembers of its data, and how new data is brought into the same terms."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import compress

import numpy as np
import pandas as pd

from rpartpy._data.collation import plain_spelling
from rpartpy._data.columns import Table, read_series
from rpartpy._data.conversion import conform, in_levels_of
from rpartpy._data.expression import Call, Expression, columns_in, evaluate, level_tests
from rpartpy._data.functions import OperandError
from rpartpy._data.identifiers import MAX_RARE_LEVELS, MIN_LEVEL_ROWS
from rpartpy._data.labelled import Codebook
from rpartpy._data.sample_design import SampleDesign
from rpartpy._data.scale import (
    NUMBERS,
    Kind,
    Scale,
    Vector,
    as_categories,
    level_text,
    may_be_rounded,
    meaning,
    plain_level,
    recode,
    text_vector,
    used_levels,
)
from rpartpy._messages import listing, unknown, warn
from rpartpy._threads import spread, thread_count
from rpartpy._types import Floats

# On shorter columns the time goes to Python itself, which threads cannot share.
_THREADED_ROWS = 50_000
# Each thread holds a few temporary columns, which must stay small beside the whole matrix.
_TERMS_PER_THREAD = 3


@dataclass(frozen=True)
class Variable:
    """One term of the formula, and one column of the design matrix."""

    name: str
    expression: Expression
    scale: Scale
    whole: bool = False  # every training value is a whole number
    known: int | None = None  # the training rows with a value, if they were counted
    has_gaps: bool = True  # some training rows may have had none
    unseen: frozenset[Hashable] = frozenset()  # levels that no training row had
    rare_level_count: int = 0  # of under MIN_LEVEL_ROWS rows; counted only among many levels
    floating_codes: tuple[float, ...] = ()  # CHAID's numbers that go with the missing values
    code_labels: tuple[tuple[float, str], ...] = ()  # the value labels of any such numbers

    def is_id_like(self, level_count: int) -> bool:
        """Return whether so many levels come near to naming its rows."""
        if self.known is None or level_count <= MAX_RARE_LEVELS:
            return False
        return self.rare_level_count > MAX_RARE_LEVELS or level_count * MIN_LEVEL_ROWS > self.known


@dataclass(frozen=True)
class Schema:
    formula: str  # a label only, never parsed again
    response_form: str  # "", "cbind" or "Surv"
    response: tuple[Variable, ...]
    predictors: tuple[Variable, ...]
    offsets: tuple[Variable, ...]
    sources: Mapping[str, Scale]  # the frame's columns that the expressions read
    sample_design: SampleDesign
    # For a column of numbers that came with value labels in their place, each label's number.
    codes: Mapping[str, Mapping[str, float]]
    # Under frequencies, the observations in the rows that were dropped for missing values.
    dropped_frequency: int | None = None
    # For a column of categories that came with value labels, the level that each code stands for.
    level_codes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @cached_property
    def names(self) -> list[str]:
        return [variable.name for variable in self.predictors]

    @cached_property
    def _positions(self) -> dict[str, int]:
        squeezed = {"".join(name.split()): j for j, name in enumerate(self.names)}
        return squeezed | {name: j for j, name in enumerate(self.names)}

    def position(self, name: object, argument: str) -> int:
        """Which predictor the user means by `name` in `argument`."""
        for spelling in (str(name), "".join(str(name).split()), str(name).strip("`")):
            if spelling in self._positions:
                return self._positions[spelling]
        raise unknown(f"predictor in {argument}:", name, self.names)

    def encode(
        self, table: Table, variables: Sequence[Variable], n_jobs: int | None = 1
    ) -> list[Floats]:
        """The variables' values in new data, matched by column name and level label."""
        for variable in variables:
            remedy = "Add it, as NaN if it is not known." if variable.has_gaps else "Add it."
            table.require(columns_in(variable.expression), remedy)
        threads = reading_threads(n_jobs, table, len(variables))
        encoded = spread(partial(self._encode, table), variables, threads)
        by_column = {name: text for _, notes in encoded for name, text in notes.items()}
        for message in by_column.values():
            warn(message)
        return [values for values, _ in encoded]

    def with_classes(self, scale: Scale) -> "Schema":
        """Return the schema with `scale` as that of its response."""
        return replace(self, response=(replace(self.response[0], scale=scale),))

    def observed(self, table: Table) -> list[Vector]:
        """The parts of the response in new data. Classes that the fit never saw follow its own."""
        return [self._observed(table, part) for part in self.response]

    def _observed(self, table: Table, response: Variable) -> Vector:
        table.require(columns_in(response.expression), "Add what was observed, to compare with.")
        vector, notes = self._evaluate(table, response)
        trained, values = response.scale, vector.values
        scale = trained
        if unseen := _unseen_levels(vector, trained):
            cause = f"The response {response.name!r} has classes that the fit never saw: "
            cause += f"{listing(unseen)}."
            remedy = f"Recode them as {listing(trained.levels)}, or drop those rows."
            if _find_respellings(unseen, trained) or not (values < len(trained.levels)).any():
                raise ValueError(f"{cause} {remedy}")
            notes[response.name] = (
                f"{cause} Those rows count as errors of the tree. If they are other spellings of "
                f"{listing(trained.levels)}, recode them."
            )
            scale = replace(trained, levels=(*trained.levels, *unseen))
            codes = {level: code for code, level in enumerate(scale.levels)}
            values = recode(values, [codes.get(level, np.nan) for level in vector.scale.levels])
        self._check_covered(table, response, values)
        for message in notes.values():
            warn(message)
        return Vector(scale, values)

    def _check_covered(self, table: Table, response: Variable, values: Floats) -> None:
        """Dropping the rows beyond its labels or intervals would flatter the tree."""
        match response.expression:
            case Call("cut", (x, *_)) | Call("factor" | "ordered", (x, _, _)):
                own = self._evaluate(table, Variable(response.name, x, NUMBERS))[0]
                if (is_lost := np.isnan(values) & ~np.isnan(own.values)).any():
                    lost = pd.unique(own.scale.decode(own.values[is_lost])).tolist()
                    raise ValueError(
                        f"The response {response.name} has no class for "
                        f"{listing(list(map(plain_level, lost)))}. Recode or drop those rows, or "
                        "refit with levels or breaks that cover them."
                    )

    def _encode(self, table: Table, variable: Variable) -> tuple[Floats, dict[str, str]]:
        (scale, values), notes = self._evaluate(table, variable)
        trained = variable.scale
        if unseen := _unseen_levels(Vector(scale, values), trained):
            fate = "Those rows follow the surrogates or the default branch"
            notes[next(columns_in(variable.expression))] = _never_saw(
                variable.name, unseen, fate, trained
            )
            values = np.minimum(values, len(trained.levels))
        return values, notes

    def _evaluate(self, table: Table, variable: Variable) -> tuple[Vector, dict[str, str]]:
        """The variable's values, and by column a warning of any new levels that it tests."""
        columns = {
            name: self._read_column(table, name)
            for name in dict.fromkeys(columns_in(variable.expression))
        }
        notes, tests = {}, list(level_tests(variable.expression))
        for name in (test.column for test in tests):
            trained = self.sources[name]
            named = {level_text(c) for test in tests if test.column == name for c in test.constants}
            new = [v for v in _unseen_levels(columns[name], trained) if level_text(v) not in named]
            if unseen := _surely_unseen(new, trained):
                fate = f"They match none of the levels in {variable.name}"
                notes[name] = _never_saw(name, unseen, fate, trained)
        vector = evaluate_term(variable.name, variable.expression, columns.__getitem__)
        if variable.scale.is_category and vector.scale.levels != variable.scale.levels:
            vector = in_levels_of(variable.scale, as_categories(vector))
        return vector, notes

    def _read_column(self, table: Table, name: str) -> Vector:
        vector, trained = read_series(table.series(name), name), self.sources[name]
        if not trained.is_category:
            known = Codebook(
                labels={code: label for label, code in self.codes.get(name, {}).items()}
            )
            vector = table.codebook(name).as_numbers(known.as_numbers(vector))
        elif name in self.level_codes:
            vector = _replace_codes(vector, self.level_codes[name], name)
        elif vector.scale.kind is Kind.NUMBER and may_be_rounded(vector.values):
            vector = read_series(table.series(name).astype("category"), name)
        return conform(vector, trained, name)


def reading_threads(n_jobs: int | None, table: Table, terms: int) -> int:
    if len(table) < _THREADED_ROWS:
        return 1
    return max(1, min(thread_count(n_jobs, len(table)), math.ceil(terms / _TERMS_PER_THREAD)))


def evaluate_term(name: str, expression: Expression, read: Callable[[str], Vector]) -> Vector:
    with computing(name):
        return evaluate(expression, read)


@contextmanager
def computing(name: str) -> Iterator[None]:
    try:
        yield
    except OperandError as error:
        raise ValueError(
            f"{name} cannot be computed: {error}. Convert the column, or add the result to the "
            "data as a column."
        ) from None


def find_ambiguous_codes(level_codes: Mapping[str, str]) -> list[str]:
    """Return the codes that are also the label of another code."""
    labels = {meaning(label): label for label in level_codes.values()}
    return [
        code for code, label in level_codes.items() if labels.get(meaning(code), label) != label
    ]


def _replace_codes(vector: Vector, level_codes: Mapping[str, str], name: str) -> Vector:
    """Return a column of a labelled file's codes as their labels, and any other as it is."""
    is_number = vector.scale.kind is Kind.NUMBER
    if is_number and (ambiguous := find_ambiguous_codes(level_codes)):
        raise TypeError(
            f"Column {name!r} held value labels in the fit, and now holds numbers, of which "
            f"{listing(ambiguous)} could be a code or a label. Pass the labels as text."
        )
    if not (is_number or vector.scale.is_category) or find_ambiguous_codes(level_codes):
        return vector
    scale, values = as_categories(vector)
    labels = [level_codes.get(label, label) for label in scale.labels]
    if labels == list(scale.labels):
        return vector
    labelled = text_vector(np.arange(len(labels)), labels)
    return Vector(labelled.scale, recode(values, labelled.values))


def _unseen_levels(vector: Vector, trained: Scale) -> list[Hashable]:
    seen, levels = len(trained.levels), vector.scale.levels
    return list(compress(levels[seen:], used_levels(vector)[seen:])) if levels[seen:] else []


def _surely_unseen(levels: list[Hashable], trained: Scale) -> list[Hashable]:
    """Where some training levels were withheld, only a respelling of the others is a sign."""
    return _find_respellings(levels, trained) if trained.withheld else levels


def _find_respellings(levels: list[Hashable], trained: Scale) -> list[Hashable]:
    spellings = set(map(plain_spelling, trained.labels))
    return [level for level in levels if plain_spelling(level_text(level)) in spellings]


def _never_saw(name: str, levels: list[Hashable], fate: str, trained: Scale) -> str:
    return (
        f"{name!r} has levels that the fit never saw: {listing(levels)}. {fate}. "
        f"If they are other spellings of {listing(trained.named)}, recode them."
    )
