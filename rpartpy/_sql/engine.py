"""What databases disagree on: how to write a number exactly, and how to read a column as one."""

import math
import re
import sys
from collections.abc import Iterable
from decimal import Decimal
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from sqlglot import exp, parse_one
from sqlglot.dialects.dialect import Dialects

from rpartpy._data.scale import EXACT_INTEGERS, SECONDS_PER_DAY, Kind
from rpartpy._messages import choice

Sql: TypeAlias = Any  # a sqlglot expression; one may stand in many places, so never modify it

# Columns are always qualified, because SQLite takes an unknown quoted name for a string.
TABLE_ALIAS = "t"
_SPELLINGS = {"postgresql": "postgres", "sqlite3": "sqlite", "mssql": "tsql", "mariadb": "mysql"}
_TESTED = ("sqlite", "duckdb", "postgres", "mysql")  # the last on MariaDB
# These have a NaN, which equals itself and exceeds every number.
_WITH_NAN = ("duckdb", "postgres")
# In bytes.
_LONGEST_NAME = {
    "postgres": 63, "mysql": 64, "oracle": 128, "tsql": 128, "snowflake": 255, "bigquery": 300
}  # fmt: skip
_TEXT_TYPES = {"oracle": "VARCHAR2(4000)", "tsql": "NVARCHAR(4000)"}  # that can be compared
# These store a name that was created without quotes in upper case.
_UPPER_CASE_DIALECTS = ("oracle", "snowflake")
_UNQUOTED_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")
_BIGQUERY_FORBIDDEN = re.compile(r"""[!"$()*,./;?@\[\\\]^`{}~]""")  # in a column's name
_LARGEST_SHIFT = 62  # of a power of two that is a 64-bit integer

# The fraction is kept from strftime, which would round it.
_SQLITE_WHOLE_SECONDS = (
    "CAST(STRFTIME('%s', SUBSTR(:x, 1, 19) || LTRIM(SUBSTR(:x, 20), '.0123456789')) AS REAL)"
)
_SQLITE_FRACTION = "CAST('0' || SUBSTR(:x, 20) AS REAL)"
_MARIADB_MICROSECONDS = {
    Kind.INSTANT: "UNIX_TIMESTAMP(:x) * 1000000",
    Kind.TIME: "FLOOR(TIME_TO_SEC(:x)) * 1000000 + MICROSECOND(:x)",
}
_MARIADB_EPOCH_MICROSECONDS = "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', :x)"


class InexpressibleError(ValueError):
    """SQL cannot compute something as `predict` does."""


def binary(operator: type, left: Sql, right: Sql) -> Sql:
    # Without `typed`, sqlglot would cast a dividend that is a double already.
    options = {"typed": True} if operator is exp.Div else {}
    return operator(this=enclosed(left), expression=enclosed(right), **options)


def enclosed(sql: Sql) -> Sql:
    is_operation = isinstance(sql, exp.Binary | exp.Not | exp.In) and not isinstance(sql, exp.Pow)
    return exp.Paren(this=sql) if is_operation else sql


def negated(predicate: Sql) -> Sql:
    return exp.Not(this=enclosed(predicate))


def is_null(sql: Sql) -> Sql:
    return binary(exp.Is, sql, exp.null())


def any_of(predicates: list[Sql]) -> Sql:
    return reduce(lambda a, b: exp.Or(this=a, expression=b), predicates or [exp.false()])


def case(whens: Iterable[tuple[Sql, Sql]], otherwise: Sql = None, subject: Sql = None) -> Sql:
    ifs = [exp.If(this=test, true=result) for test, result in whens]
    return exp.Case(this=subject, ifs=ifs, default=otherwise) if ifs else otherwise or exp.null()


def cast(sql: Sql, to: str) -> Sql:
    return exp.Cast(this=sql, to=exp.DataType(this=exp.DataType.Type[to.upper()]))


def integer(value: int) -> Sql:
    return exp.Literal.number(int(value))


def _without_nul(value: str) -> str:
    if "\0" in value:
        raise ValueError(f"SQL cannot hold the NUL character in {value!r}. Remove it and refit.")
    return value


class Engine:
    """One dialect's numbers. Every number is a double, and a missing one is NULL."""

    def __init__(self, dialect: str) -> None:
        known = [*(member.value for member in Dialects if member.value), *_SPELLINGS]
        spelled = choice("SQL dialect", dialect, known)
        self.dialect = _SPELLINGS.get(spelled, spelled)
        self.name = spelled
        self.is_sqlite, self.is_mariadb = self.dialect == "sqlite", self.dialect == "mysql"
        self.is_tested = self.dialect in _TESTED
        self.longest_name = _LONGEST_NAME.get(self.dialect, sys.maxsize)
        # MariaDB has no infinity, so the largest double stands in for it.
        self.infinity = sys.float_info.max if self.is_mariadb else math.inf

    def resolved(self, name: str) -> bytes:
        """What is left of a column's name when the database looks it up."""
        if self.dialect == "postgres":
            return name.encode()[: self.longest_name]
        return name.lower().encode() if self.is_mariadb else name.encode().lower()

    def build_identifier(self, name: str) -> Sql:
        """Return the quoted name, as the database stores it if it was created without quotes."""
        if self.dialect in _UPPER_CASE_DIALECTS and _UNQUOTED_NAME.fullmatch(name):
            name = name.upper()
        return exp.Identifier(this=_without_nul(name), quoted=True)

    def sanitize_column_name(self, name: str) -> str:
        """Return `name` with an underscore for each character that a column's name cannot hold."""
        return _BIGQUERY_FORBIDDEN.sub("_", name) if self.dialect == "bigquery" else name

    def describe_name_case(self) -> str:
        if self.dialect not in _UPPER_CASE_DIALECTS:
            return ""
        return " Names are in upper case, as they are stored when created without quotes."

    def text(self, value: str) -> Sql:
        if self.dialect == "tsql":  # a plain literal is converted to the server's code page
            return exp.National(this=_without_nul(value))
        if self.is_mariadb and re.search(r"[\\\x01-\x1f]", _without_nul(value)):
            # Whether a backslash escapes depends on the server's settings.
            return exp.Introducer(
                this="_utf8mb4", expression=exp.HexString(this=value.encode().hex())
            )
        return exp.Literal.string(_without_nul(value))

    def as_text(self, sql: Sql) -> Sql:
        """Text that compares by its characters. MariaDB's collations ignore case and padding."""
        if self.dialect in _TEXT_TYPES:
            return self._filled(f"CAST(:x AS {_TEXT_TYPES[self.dialect]})", sql)
        if not self.is_mariadb:
            return cast(sql, "text")
        return self._filled("CAST(CAST(:x AS CHAR CHARACTER SET utf8mb4) AS BINARY)", sql)

    def as_truth(self, sql: Sql) -> Sql:
        return sql if self.is_mariadb else cast(sql, "boolean")

    def _filled(self, template: str, sql: Sql) -> Sql:
        return exp.replace_placeholders(parse_one(template, read=self.dialect), x=sql)

    def number(self, value: float) -> Sql:
        """A literal that the database reads as this very double."""
        value = float(np.clip(value, -self.infinity, self.infinity))
        if math.isnan(value):
            return cast(exp.null(), "double")
        if math.isinf(value) and self.dialect in _WITH_NAN:
            return cast(self.text("Infinity" if value > 0 else "-Infinity"), "double")
        if math.isinf(value):
            return exp.Literal(this="9e999" if value > 0 else "-9e999", is_string=False)
        digits = repr(value)
        is_short = len(digits) <= 15 and "e" not in digits and Decimal(digits) == Decimal(value)
        is_short &= not self.is_mariadb  # which reckons with such literals as decimals
        if self.is_sqlite and not is_short:
            return _from_integers(value)
        # Without an exponent, the digits would be read as a DECIMAL.
        suffix = "" if is_short or "e" in digits else "e0"
        return exp.Literal(this=digits + suffix, is_string=False)

    def nan_as_null(self, sql: Sql) -> Sql:
        if self.dialect not in _WITH_NAN:
            return sql
        return exp.Nullif(this=sql, expression=cast(self.text("NaN"), "double"))

    def column(self, name: str, kind: Kind, is_padded: bool) -> Sql:
        """Text for categories, a predicate for booleans, and else the number that the tree sees.

        `is_padded` says that the training text had spaces at its end.
        """
        if self.sanitize_column_name(name) != name:
            raise InexpressibleError(
                f"{self.name} does not allow the punctuation in {name!r}, unlike a name such as "
                f"{self.sanitize_column_name(name)!r}"
            )
        column = exp.Column(this=self.build_identifier(name), table=exp.to_identifier(TABLE_ALIAS))
        if not self.is_tested:
            if kind not in (Kind.CATEGORY, Kind.NUMBER):
                raise InexpressibleError(self.untested(f"{name!r} holds {kind}"))
            return column
        if kind is Kind.CATEGORY and is_padded and self.dialect == "postgres":
            # A cast would strip the padding of char(n), which drivers keep.
            padded = exp.Anonymous(this="CONCAT", expressions=[column])
            return case([(negated(is_null(column)), padded)])
        if kind is Kind.CATEGORY:
            return self.as_text(column)
        if kind is Kind.LOGICAL:
            return binary(exp.NEQ, cast(column, "int"), integer(0))
        if kind is Kind.NUMBER:
            return self.nan_as_null(cast(column, "double"))
        if kind is Kind.DURATION and (self.is_sqlite or self.is_mariadb):
            raise InexpressibleError(
                f"{self.name} has no type for the durations in {name!r}, and pandas writes them as "
                "integers of no stated unit (.dt.total_seconds() gives numbers)"
            )
        seconds = self._seconds(column, kind)
        return binary(exp.Div, seconds, integer(SECONDS_PER_DAY)) if kind is Kind.DATE else seconds

    def untested(self, cause: str) -> str:
        return (
            f"{cause}, and the untested {self.name} gets only plain comparisons of numbers and text"
        )

    def _seconds(self, column: Sql, kind: Kind) -> Sql:
        """Whole seconds plus microseconds, since near 0 one division would round differently."""
        million = self.number(1e6)
        if self.is_mariadb:
            ticks = self._filled(
                _MARIADB_MICROSECONDS.get(kind, _MARIADB_EPOCH_MICROSECONDS), column
            )
            rest = self._filled("MICROSECOND(:x)", column)
            whole = self._filled("(:x) DIV 1000000", binary(exp.Sub, ticks, rest))
            return binary(exp.Add, whole, binary(exp.Div, rest, million))
        if self.is_sqlite:
            if kind is Kind.TIME:
                column = self._filled("('1970-01-01 ' || :x)", column)
            whole, fraction = (
                self._filled(part, column) for part in (_SQLITE_WHOLE_SECONDS, _SQLITE_FRACTION)
            )
        else:
            seconds = exp.TimeToUnix(this=column)
            if kind is Kind.DATE:
                return seconds
            whole = exp.Floor(this=seconds)
            fraction = binary(exp.Sub, seconds, whole)
        microseconds = exp.Round(this=binary(exp.Mul, fraction, million))
        return binary(exp.Add, whole, binary(exp.Div, microseconds, million))


def _from_integers(value: float) -> Sql:
    """`value` by exact arithmetic, because SQLite reads some decimals as a neighbouring double."""
    decimal = Decimal(repr(value))
    places = -int(decimal.as_tuple().exponent)
    digits = int(decimal.scaleb(places))
    if 0 < places <= 18 and abs(digits) < EXACT_INTEGERS:
        return binary(exp.Div, cast(integer(digits), "double"), integer(10**places))
    fraction, exponent = math.frexp(value)
    sql, shift = cast(integer(int(fraction * EXACT_INTEGERS)), "double"), exponent - 53
    for done in range(0, abs(shift), _LARGEST_SHIFT):
        power = integer(2 ** min(_LARGEST_SHIFT, abs(shift) - done))
        sql = (exp.Mul if shift > 0 else exp.Div)(this=sql, expression=power, typed=True)
    return sql
