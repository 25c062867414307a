"""A formula's expressions in SQL. Each function here mirrors one in _data/functions.py."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sqlglot import exp

from rpartpy._data.columns import stored_kind
from rpartpy._data.expression import (
    Call,
    Column,
    Expression,
    columns_in,
    evaluate,
    settings_of,
    twins_in,
)
from rpartpy._data.functions import (
    FACTORS,
    FUNCTIONS,
    Intervals,
    Literals,
    label_codes,
    listed,
    read_digits,
    read_intervals,
)
from rpartpy._data.scale import LOGICALS, NUMBERS, Kind, Scale, Vector, as_categories
from rpartpy._data.schema import Schema, find_ambiguous_codes
from rpartpy._messages import listing
from rpartpy._sql.arithmetic import BOUNDED, Arithmetic
from rpartpy._sql.engine import (
    Engine,
    InexpressibleError,
    Sql,
    binary,
    case,
    cast,
    integer,
    is_null,
    negated,
)
from rpartpy._sql.values import (
    OPERATORS,
    Increasing,
    Value,
    compared,
    is_among,
    level_keys,
)

# A guard repeats its operand, so guards within guards multiply.
MAX_PARTS = 20_000
_MIRRORED = str.maketrans("<>", "><")
_BYTES = re.compile(r"""b(['"]).*\1""")  # as a level spells them
_NO_COLUMNS: dict[str, Vector] = {}


class Terms(NamedTuple):
    engine: Engine
    schema: Schema

    def value(self, expression: Expression) -> Value:
        if isinstance(expression, Column):
            scale = self.schema.sources[expression.name]
            if codes := self.schema.codes.get(expression.name):
                return Value(self.labelled_number(expression.name, codes))
            if scale.named and all(_BYTES.fullmatch(str(level)) for level in scale.named):
                raise InexpressibleError(
                    f"{expression.name!r} held bytes, which .str.decode() turns into text"
                )
            held, is_padded = stored_kind(scale), any(text.endswith(" ") for text in scale.labels)
            column = self.engine.column(expression.name, held, is_padded)
            if held is Kind.CATEGORY and self.schema.level_codes.get(expression.name):
                column = self.replace_codes(expression.name, column)
            return Value(column, scale, held)
        if not isinstance(expression, Call) or not list(columns_in(expression)):
            return self.constant(evaluate(expression, _NO_COLUMNS.__getitem__))
        is_plain = expression.function in FACTORS and len(expression.arguments) == 1
        if not (self.engine.is_tested or is_plain):
            raise InexpressibleError(self.engine.untested("it is a calculation"))
        function, arguments = expression.function, expression.arguments
        has_settings = FUNCTIONS[function].has_settings and not is_plain
        values = list(map(self.value, arguments[: 1 if has_settings else None]))
        for k, twins in twins_in(expression):
            values[k] = self.as_decimals(values[k], twins)
        if has_settings:
            value = self.set_call(function, values[0], settings_of(expression))
        else:
            value = self.call(function, values)
        if _parts(value.sql) > MAX_PARTS:
            raise InexpressibleError("its SQL would be too long")
        return value

    def labelled_number(self, name: str, codes: Mapping[str, float]) -> Sql:
        """The table may hold the numbers alone or, as the frame did, value labels among them."""
        engine = self.engine
        if not engine.is_tested:
            raise InexpressibleError(
                engine.untested(f"{name!r} has value labels among its numbers")
            )
        whens = [(engine.text(label), engine.number(code)) for label, code in codes.items()]
        stored = engine.column(name, Kind.CATEGORY, is_padded=False)
        return case(whens, engine.column(name, Kind.NUMBER, is_padded=False), subject=stored)

    def replace_codes(self, name: str, text: Sql) -> Sql:
        """Return the label in a column that may hold value labels, or the codes behind them."""
        engine, level_codes = self.engine, self.schema.level_codes[name]
        if ambiguous := find_ambiguous_codes(level_codes):
            raise InexpressibleError(
                f"in {name!r}, {listing(ambiguous)} could be a value label or another label's code"
            )
        whens = [
            (engine.text(spelling), engine.text(label))
            for code, label in level_codes.items()
            for spelling in _list_spellings(code)
        ]
        whens += [
            (engine.text(spelling), exp.null())
            for spelling in ("nan", "NaN")  # a missing double, as DuckDB and PostgreSQL write it
            if spelling not in level_codes.values()
        ]
        text = text if engine.is_tested else engine.as_text(text)
        return engine.as_text(case(whens, text, subject=text))

    def as_decimals(self, column: Value, twins: Mapping[float, float]) -> Value:
        if not twins or column.scale.kind is not Kind.NUMBER:
            return column
        number = self.engine.number
        whens = [(number(single), number(decimal)) for single, decimal in twins.items()]
        return column._replace(sql=case(whens, column.sql, subject=column.sql))

    def constant(self, vector: Vector) -> Value:
        scale, number = vector.scale, vector.values[0]
        if math.isnan(number):
            typed = {Kind.CATEGORY: self.engine.as_text, Kind.LOGICAL: self.engine.as_truth}
            sql = typed.get(scale.kind, lambda null: cast(null, "double"))(exp.null())
        elif scale.is_category:
            sql = self.engine.text(scale.labels[int(number)])
        elif scale.kind is Kind.LOGICAL:
            sql = exp.Boolean(this=bool(number))
        else:
            sql = self.engine.number(number)
        return Value(sql, scale, scale.kind, vector, is_finite=not math.isinf(number))

    def call(self, function: str, values: list[Value]) -> Value:
        first = values[0]
        match function:
            case "&" | "|":
                return _logical(
                    binary(exp.And if function == "&" else exp.Or, *map(_truth, values))
                )
            case "!":
                return _logical(negated(_truth(first)))
            case "is.na":
                return _logical(is_null(first.sql))
            case "as.numeric" if first.held is Kind.CATEGORY:
                raise InexpressibleError("databases differ on which text spells a number")
            case "as.numeric" if first.scale.is_category and first.held is not Kind.NUMBER:
                raise InexpressibleError("it reads a number from the text of another type")
            case "as.numeric":
                return first._replace(sql=first.number, scale=NUMBERS, held=Kind.NUMBER)
            case "ifelse":
                return self.ifelse(*values)
            case "as.character":
                return first._replace(scale=Scale(Kind.CATEGORY, first.scale.levels))
            case "factor" | "ordered" | "as.factor":
                ordered = first.scale.ordered
                return first._replace(scale=Scale(Kind.CATEGORY, first.scale.levels, ordered))
        if function in OPERATORS:
            return _logical(self.comparison(function, *values))
        sql, is_exact = Arithmetic(self.engine).apply(function, values)
        is_exact &= all(value.is_exact for value in values)
        is_finite = all(value.is_finite for value in values) and (
            function in ("+", "-", "*", "sqrt", *BOUNDED)
            or (function == "/" and bool(values[1].fixed))
            or (function == "^" and values[1].fixed in (2, 0.5))
        )
        increasing = self.increasing(function, *values)
        return Value(sql, is_exact=is_exact, is_finite=is_finite, increasing=increasing)

    def set_call(self, function: str, x: Value, settings: list[Any]) -> Value:
        """Of a function whose other arguments are settings."""
        match function:
            case "%in%":
                return _logical(self.is_in(x, *settings))
            case "round":
                digits = read_digits(settings[0] if settings else None)
                return Value(Arithmetic(self.engine).rounded(x, digits), is_finite=x.is_finite)
            case "cut":
                return self.cut(x, read_intervals(*settings))
            case "match":
                levels = listed(settings[0])
                return self.recoded(x, levels, NUMBERS, range(1, len(levels.levels) + 1))
        scale = levels = listed(settings[0])
        codes: Iterable[int] = range(len(levels.levels))
        if settings[1:]:
            scale, codes = label_codes(settings[1], len(levels.levels))
        scale = replace(scale, ordered=function == "ordered" or x.scale.ordered)
        return self.recoded(x, levels, scale, codes)

    def increasing(self, name: str, x: Value, *others: Value) -> Increasing | None:
        bases = [other.constant for other in others if 1 < (other.fixed or 0) < math.inf]
        if not (name.startswith(("log", "exp")) and x.is_exact and len(bases) == len(others)):
            return None

        @np.errstate(all="ignore")
        def function(operand: float) -> float:
            return FUNCTIONS[name].apply(Vector(NUMBERS, np.array([operand])), *bases).values[0]

        if name == "exp":
            return Increasing(x.number, True, function)
        least = -1 if name == "log1p" else 0
        return Increasing(
            Arithmetic(self.engine).unless_below(x.number, least), least < 0, function
        )

    def comparison(self, sign: str, left: Value, right: Value) -> Sql:
        if left.constant is not None:
            sign, left, right = sign.translate(_MIRRORED), right, left
        operator, is_equality = OPERATORS[sign], sign in ("==", "!=")
        if right.fixed is not None and math.isnan(right.fixed):
            return self.engine.as_truth(exp.null())
        if not (left.scale.is_category or right.scale.is_category):
            if left.increasing and right.fixed is not None and not is_equality:
                return compared(self.engine, left, sign, right.fixed)
            return binary(operator, left.exactly().number, right.exactly().number)
        if not is_equality:
            return binary(operator, *self.ranks(left, right))
        if right.constant is not None:
            scale = as_categories(right.constant).scale
            equal = is_among(left, level_keys(self.engine, left, scale))
            return equal if sign == "==" else negated(equal)
        if len({side.held.replace(Kind.LOGICAL, Kind.NUMBER) for side in (left, right)}) > 1:
            raise InexpressibleError("it compares columns of different types")
        return binary(operator, left.exactly().number, right.exactly().number)

    def ranks(self, *sides: Value) -> list[Sql]:
        """Positions in the first ordered side's levels, and NULL for any other level."""
        owner = next((side for side in sides if side.scale.ordered), None)
        if owner is None:
            raise InexpressibleError("SQL knows its order only if levels= lists it")

        def rank(side: Value) -> Sql:
            if side.constant is not None:
                code = owner.scale.find(as_categories(side.constant).scale.levels[0])
                return self.engine.number(math.nan if code is None else code)
            keys = level_keys(self.engine, side, owner.scale)
            whens = [(key, integer(code)) for code, level in enumerate(keys) for key in level]
            return cast(case(whens, subject=side.number), "int")

        return list(map(rank, sides))

    def is_in(self, value: Value, table: Literals) -> Sql:
        found = is_among(value, level_keys(self.engine, value, listed(table)))
        return exp.Coalesce(this=found, expressions=[exp.Boolean(this=None in table)])

    def recoded(self, value: Value, levels: Scale, scale: Scale, codes: Iterable[int]) -> Value:
        keys = level_keys(self.engine, value, levels)
        whens = [(key, code) for own, code in zip(keys, codes, strict=True) for key in own]
        return self.choice(whens, scale, value.number)

    def cut(self, value: Value, intervals: Intervals) -> Value:
        breaks, right, closes_all, scale, codes = intervals
        if value.increasing is None:
            value.exactly()
        signs = ["<=" if right else "<"] * len(breaks)
        if closes_all:
            signs[0 if right else -1] = "<" if right else "<="
        tests = (compared(self.engine, value, *own) for own in zip(signs, breaks, strict=True))
        return self.choice(zip(tests, [None, *codes], strict=True), scale)

    def choice(
        self, whens: Iterable[tuple[Sql, int | None]], scale: Scale, subject: Sql = None
    ) -> Value:
        """For each test, the level of that code or else that number."""

        def result(code: int | None) -> Sql:
            if code is None:
                return exp.null()
            return self.engine.text(scale.labels[code]) if scale.is_category else integer(code)

        sql = case([(test, result(code)) for test, code in whens], subject=subject)
        if scale.is_category:
            return Value(self.engine.as_text(sql), scale, Kind.CATEGORY)
        return Value(cast(sql, "double"))

    def ifelse(self, test: Value, *sides: Value) -> Value:
        def chosen(results: list[Sql]) -> Sql:
            return case(zip((exp.true(), exp.false()), results, strict=True), subject=_truth(test))

        if all(side.scale == LOGICALS for side in sides):
            return _logical(chosen([side.sql for side in sides]))
        if not any(side.scale.is_category for side in sides):
            sql = chosen([side.number for side in sides])
            if all(side.constant is not None for side in sides):  # two literals make a DECIMAL
                sql = cast(sql, "double")
            is_exact, is_finite = all(s.is_exact for s in sides), all(s.is_finite for s in sides)
            return Value(sql, is_exact=is_exact, is_finite=is_finite)
        if all(side.held is Kind.NUMBER for side in sides):
            sql = cast(chosen([side.exactly().sql for side in sides]), "double")
            return Value(sql, Scale(Kind.CATEGORY))
        sides = tuple(
            side if side.constant is None else self.constant(as_categories(side.constant))
            for side in sides
        )
        if any(side.held is not Kind.CATEGORY for side in sides):
            raise InexpressibleError("it chooses between text and a column of another type")
        labels = dict.fromkeys(label for side in sides for label in side.scale.labels)
        scale = Scale(Kind.CATEGORY, tuple(labels))
        return Value(
            self.engine.as_text(chosen([side.sql for side in sides])), scale, Kind.CATEGORY
        )


def _list_spellings(code: str) -> list[str]:
    """Return a code as text, and as databases write it from a double or a two-place decimal."""
    if not re.fullmatch(r"-?\d+(\.\d)?", code):
        return [code]
    return list(dict.fromkeys([code, f"{float(code):.1f}", f"{float(code):.2f}"]))


def _parts(sql: Sql) -> int:
    """The size once a database has copied the subject of each NULLIF and CASE into its tests."""
    total, pending = 0, [(sql, 1)]
    while pending:
        node, copies = pending.pop()
        total += copies
        repeats = 2 if isinstance(node, exp.Nullif) else len(node.args.get("ifs") or [node])
        pending += [
            (part, copies * (repeats if part is node.this else 1))
            for part in node.iter_expressions()
        ]
    return total


def _logical(predicate: Sql) -> Value:
    return Value(predicate, LOGICALS, Kind.LOGICAL)


def _truth(value: Value) -> Sql:
    if value.held is Kind.LOGICAL:
        return value.sql
    return binary(exp.NEQ, value.exactly().sql, integer(0))
