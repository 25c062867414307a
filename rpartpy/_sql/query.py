"""A tree as one SELECT statement, which sends each row where the router would."""

import csv
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce

import numpy as np
from sqlglot import exp

from rpartpy._data.columns import stored_kind
from rpartpy._data.expression import columns_in
from rpartpy._data.scale import Kind, Scale
from rpartpy._data.schema import Variable
from rpartpy._messages import listing, warn
from rpartpy._sql.engine import (
    TABLE_ALIAS,
    Engine,
    InexpressibleError,
    Sql,
    any_of,
    binary,
    case,
    cast,
    integer,
    is_null,
    negated,
)
from rpartpy._sql.terms import Terms
from rpartpy._sql.values import ROUNDING, Value, compared, is_among, level_keys
from rpartpy._text.edits import forced_sentence
from rpartpy._text.wording import value_labels
from rpartpy._tree.condition import Condition, Interval
from rpartpy._tree.model import Model
from rpartpy._tree.names import Names
from rpartpy._tree.router import routing_variables
from rpartpy._tree.structure import NONE, Tree
from rpartpy._types import Floats

_TIME_TYPES = {
    Kind.DATE: "date",
    Kind.DATETIME: "timestamp",
    Kind.INSTANT: "timestamptz",
    Kind.TIME: "time",
}


def to_sql(model: Model, dialect: str, table: str, asked: str | list[str]) -> str:
    kinds = [asked] if isinstance(asked, str) else asked
    if "matrix" in kinds:
        others = '"class", "prob", ' * (model.classes is not None)
        raise ValueError(f'to_sql() has no type="matrix". Use {others}"vector" or "node".')
    engine = Engine(dialect)
    source, writer = _parse_table_name(engine, table), _Writer(model, engine)
    outputs: dict[str, Sql] = {}
    for kind in dict.fromkeys(kinds):
        own = _outputs(writer, kind)
        if kind == "node" and asked != kind:
            own = {"node": own["prediction"]}
        elif kind == "vector" and "class" in kinds:
            own = {"class_number": own["prediction"]}
        outputs |= own
    columns = [
        exp.Alias(this=sql, alias=engine.build_identifier(name)) for name, sql in outputs.items()
    ]
    star: Sql = exp.Star()
    if not engine.is_tested:  # Oracle rejects a bare * beside other columns
        star = exp.Column(this=star, table=exp.to_identifier(TABLE_ALIAS))
    query = exp.Select(expressions=[star, *columns]).from_(source, copy=False)
    if not engine.is_tested:
        warn(
            f"The SQL for {engine.name} is untested. It compares text in the column's collation, "
            f"and takes only NULL for missing.{engine.describe_name_case()} Check "
            "a sample of its scores against predict()."
        )
    elif engine.name == "mysql":
        warn(
            'This SQL is tested on MariaDB, and not on MySQL. Write "mariadb" if that is your '
            "server, "
            "or else check a sample of its scores against predict()."
        )
    remark = f"/* {forced_sentence(model)} */\n" if model.forced.any() else ""
    return remark + query.sql(engine.dialect, pretty=True)


def _parse_table_name(engine: Engine, name: str) -> Sql:
    if not isinstance(name, str):
        raise TypeError(f"table must be the name of a table, not a {type(name).__name__}.")
    parts = next(csv.reader([name], delimiter=".")) if name.isprintable() else []
    if not (0 < len(parts) <= 3 and all(parts)):
        raise ValueError(
            f'table must be a name such as "customers" or "sales.customers", not {name!r}. '
            "Put double quotes around a part that holds a dot."
        )
    named = zip(("this", "db", "catalog"), map(engine.build_identifier, parts[::-1]), strict=False)
    return exp.Table(**dict(named), alias=exp.TableAlias(this=exp.to_identifier(TABLE_ALIAS)))


def _outputs(writer: "_Writer", kind: str) -> dict[str, Sql]:
    model, engine, classes = writer.model, writer.engine, writer.model.classes
    if kind == "node":
        return {"prediction": writer.choice(list(map(integer, model.number)))}
    if classes is None:
        mean = writer.numbers(model.value)
        if model.predicts == "mean" and model.schema.offsets:
            offsets = list(map(writer.value, model.schema.offsets))
            if not engine.is_tested:
                raise ValueError(
                    f"{engine.untested('The fit has an offset')}. Subtract it from the response, "
                    "refit, and add it to the query's prediction."
                )
            with _naming(model.schema.offsets[0]):
                mean = writer.terms.call("+", [Value(mean), reduce(writer.added, offsets)]).sql
        return {"prediction": mean}
    if kind == "prob":
        names = _probability_names(engine, classes)
        return dict(zip(names, map(writer.numbers, model.probabilities.T), strict=True))
    codes = range(1, len(classes.levels) + 1)
    labels = _class_literals(engine, classes) if kind == "class" else list(map(integer, codes))
    return {"prediction": writer.choice([labels[int(code)] for code in model.value])}


def _probability_names(engine: Engine, classes: Scale) -> list[str]:
    """A name that the database would cut short is shortened here, so that it stays apart."""
    names = [f"prob_{label}" for label in classes.labels]
    if len(set(names)) < len(names):
        raise ValueError("Two classes are spelled alike. Rename one of them and refit.")
    names = list(map(engine.sanitize_column_name, names))
    if not engine.is_tested and len({name.lower() for name in names}) < len(names):
        names = [f"{name}_{number}" for number, name in enumerate(names, 1)]
    shortened = []
    for k, name in enumerate(names):
        if len(name.encode()) > engine.longest_name:
            end = f"_{k + 1}"
            names[k] = name.encode()[: engine.longest_name - len(end)].decode(errors="ignore") + end
            shortened.append(names[k])
    if shortened:
        warn(
            f"{engine.name} keeps {engine.longest_name} bytes of a name, so some columns are "
            f"shortened, and end in their class's number: {listing(shortened)}."
        )
    return names


def _class_literals(engine: Engine, classes: Scale) -> list[Sql]:
    held, text = stored_kind(classes), engine.text
    if held is Kind.LOGICAL and engine.is_tested:
        return [exp.Boolean(this=level) for level in classes.levels]
    if all(type(level) is int for level in classes.levels):
        return list(map(exp.Literal.number, classes.labels))
    if held is Kind.NUMBER:
        return [cast(engine.number(float(label)), "double") for label in classes.labels]
    if held in _TIME_TYPES and engine.dialect in ("duckdb", "postgres"):
        return [cast(text(label), _TIME_TYPES[held]) for label in classes.labels]
    return list(map(text, classes.labels))


@contextmanager
def _naming(variable: Variable) -> Iterator[None]:
    try:
        yield
    except InexpressibleError as error:
        raise ValueError(
            f"{variable.name} cannot be written as SQL that agrees with predict(): {error}. "
            "Store it in the data and in the table as a plain column of numbers or text, and refit."
        ) from None


def _main_children(tree: Tree) -> list[int]:
    """For each node, the child whose SQL nests deepest.

    That child carries on in its parent's CASE, so nesting grows at most with the logarithm of the
    number of leaves. SQLite parses only some twenty levels.
    """
    nesting, main = [0] * len(tree), [NONE] * len(tree)
    for node in reversed(range(len(tree))):
        if children := tree.children(node):
            *_, second, main[node] = sorted(
                children, key=lambda t: (nesting[t], tree.branch(t) == tree.default[node])
            )
            nesting[node] = max(nesting[main[node]], nesting[second] + 1)
    return main


class _Writer:
    def __init__(self, model: Model, engine: Engine) -> None:
        self.model, self.tree, self.engine = model, model.tree, engine
        self.terms = Terms(engine, model.schema)
        self.columns: dict[bytes, str] = {}
        self.values: dict[int, Value] = {}
        self.keys: dict[int, list[list[Sql]]] = {}
        for j in routing_variables(self.tree).tolist():
            self.add_predictor(j, model.schema.predictors[j])
        self.main = _main_children(self.tree)
        self.exits = [self.exits_of(node) for node in range(len(self.tree))]

    def value(self, variable: Variable) -> Value:
        for name in columns_in(variable.expression):
            if (other := self.columns.setdefault(self.engine.resolved(name), name)) != name:
                raise ValueError(
                    f"{self.engine.name} cannot tell the columns {other!r} and {name!r} apart. "
                    "Rename one of them and refit."
                )
        with _naming(variable):
            return self.terms.value(variable.expression)

    def added(self, *values: Value) -> Value:
        return self.terms.call("+", list(values))

    def add_predictor(self, j: int, variable: Variable) -> None:
        value = self.values[j] = self.value(variable)
        with _naming(variable):
            if variable.scale.is_category:
                self.keys[j] = level_keys(self.engine, value, variable.scale)
            elif not (value.is_exact or value.increasing):
                splits = self.tree.splits
                own = np.repeat(splits.variable, np.diff(splits.break_start)) == j
                # So they are in a fit from a file of version 1.
                if (
                    self.tree.right_closed
                    and (splits.breaks == splits.shown)[own].all()
                    and own.any()
                ):
                    raise InexpressibleError(f"its cuts are values that rows have, and {ROUNDING}")
                warn(
                    f"In SQL, a row whose {variable.name} is within rounding error of a cut may "
                    f"take the other branch: {ROUNDING}. To avoid that, refit with it as a column."
                )

    def numbers(self, values: Floats) -> Sql:
        return cast(self.choice(list(map(self.engine.number, values))), "double")

    def choice(self, results: list[Sql], node: int = 0) -> Sql:
        """The result of the node where a row ends, given that it reaches `node`."""
        whens = []
        while self.main[node] != NONE:
            whens += [
                (test, results[node] if to == node else self.choice(results, to))
                for test, to in self.exits[node]
            ]
            node = self.main[node]
        return case(whens, results[node])

    def exits_of(self, node: int) -> list[tuple[Sql, int]]:
        """The test for each place that a row at `node` can go, except its main child."""
        tree = self.tree
        if tree.is_leaf[node]:
            return []
        exits = [(is_null(self.branch(node)), node)] if tree.default[node] == NONE else []
        for branch, child in enumerate(tree.children(node)):
            if child == self.main[node]:
                continue
            if tree.routes[node] == 1 and tree.default[node] != branch:
                exits.append((any_of(self.tests(tree.split_start[node], branch)), child))
            else:
                exits.append((binary(exp.EQ, self.branch(node), integer(branch)), child))
        return exits

    def branch(self, node: int) -> Sql:
        """The number of the branch that a row takes, or NULL if it stays."""
        tree, first = self.tree, self.tree.split_start[node]
        whens = [
            (test, integer(branch))
            for split in range(first, first + tree.routes[node])
            for branch in range(len(tree.children(node)))
            for test in self.tests(split, branch)
        ]
        return case(whens, None if tree.default[node] == NONE else integer(tree.default[node]))

    def tests(self, split: int, branch: int) -> list[Sql]:
        """A row that meets any of these is sent down `branch` by `split`."""
        exact = self.tree.splits.at(split)._replace(written=None)
        j, variable = exact.variable, self.model.schema.predictors[exact.variable]
        condition = Condition.of(exact, branch, variable, self.tree.right_closed, Names())
        value, tests = self.values[j], []
        if condition.levels:
            tests.append(is_among(value, (self.keys[j][code] for code in condition.levels)))
        elif value.held is Kind.LOGICAL and condition.intervals:
            truths = {"TRUE": value.sql, "FALSE": negated(value.sql)}
            tests += [truths[label] for label in value_labels(condition)]
        else:
            tests += [self.within(value, interval) for interval in condition.intervals]
        return [*tests, is_null(value.sql)] if condition.missing else tests

    def within(self, value: Value, interval: Interval) -> Sql:
        signs = (">", "<=") if self.tree.right_closed else (">=", "<")
        bounds = [
            compared(self.engine, value, sign, end)
            for sign, end, unbounded in zip(signs, interval, (-math.inf, math.inf), strict=True)
            if end != unbounded
        ]
        if len(bounds) == 2:
            return exp.And(this=bounds[0], expression=bounds[1])
        return bounds[0] if bounds else negated(is_null(value.sql))
