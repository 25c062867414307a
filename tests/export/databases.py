"""Real databases behind one interface: load a frame, and run a query on it."""

import datetime
import os
import sqlite3
from contextlib import closing, contextmanager
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pymysql
import pytest

DIALECTS = ("sqlite", "duckdb", "postgres", "mariadb")
sqlite3.register_adapter(Decimal, float)
_TYPES = {
    "boolean": "boolean",
    "integer": "bigint",
    "floating": "double precision",
    "decimal": "decimal(12, 4)",
    "date": "date",
    "datetime": "timestamp",
    "timedelta": "interval",
    "time": "time",
}
_MARIADB_TYPES = {"time": "time(6)", "timestamp": "datetime(6)", "timestamptz": "timestamp(6) NULL"}


@contextmanager
def connect(dialect):
    server = os.environ.get(variable := f"RPARTPY_TEST_{dialect.upper()}")
    if dialect in ("postgres", "mariadb") and not server:
        pytest.skip(f"{variable} names no server; source .ci/databases to start one")
    if dialect == "postgres":
        connection = psycopg.connect(server, autocommit=True, cursor_factory=psycopg.RawCursor)
        connection.execute("SET jit = off")
    elif dialect == "mariadb":
        connection = pymysql.connect(unix_socket=server, user="root", database="test").cursor()
        connection.execute("SET time_zone = '+03:00'")
    elif dialect == "duckdb":
        connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    else:
        connection = sqlite3.connect(":memory:")
    with closing(connection):
        yield Database(dialect, connection)


class Database:
    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection

    def execute(self, *statement):
        cursor = self.connection.execute(*statement)
        return self.connection if self.dialect == "mariadb" else cursor

    def quoted(self, name):
        mark = "`" if self.dialect == "mariadb" else '"'
        return mark + name.replace(mark, 2 * mark) + mark

    def load(self, frame, table="data", **types):
        frame = frame.apply(_storable).assign(row_id=range(len(frame)))
        if self.dialect == "sqlite":
            frame.to_sql(table, self.connection, index=False, if_exists="replace")
            return
        columns = {name: _values(column) for name, column in frame.items()}
        types = {name: _type(frame[name], columns[name]) for name in columns} | types
        cells = [value for row in zip(*columns.values(), strict=True) for value in row]
        slots = np.char.add("$", np.arange(1, len(cells) + 1).astype(str)).reshape(len(frame), -1)
        if self.dialect == "mariadb":
            types = {name: _MARIADB_TYPES.get(kind, kind) for name, kind in types.items()}
            cells, slots = list(map(_for_mariadb, cells)), np.full(slots.shape, "%s")
        table, charset = self.quoted(table), " CHARSET utf8mb4" * (self.dialect == "mariadb")
        listed = ", ".join(f"{self.quoted(name)} {kind}" for name, kind in types.items())
        self.execute(f"DROP TABLE IF EXISTS {table}")
        self.execute(f"CREATE TEMPORARY TABLE {table} ({listed}){charset}")
        rows = ", ".join(f"({', '.join(row)})" for row in slots)
        self.execute(f"INSERT INTO {table} VALUES {rows}", cells)

    def query(self, sql):
        """The columns that the query adds, in the order of the rows loaded."""
        cursor = self.execute(sql)
        names = [column[0] for column in cursor.description]
        last = names.index("row_id")
        rows = sorted(cursor.fetchall(), key=lambda row: row[last])
        return {name: [row[j] for row in rows] for j, name in enumerate(names) if j > last}


def _storable(column):
    levels = getattr(column.dtype, "categories", None)
    if isinstance(levels, pd.IntervalIndex | pd.PeriodIndex):
        return column.cat.rename_categories(str)
    return column.astype(float) if levels is not None and levels.dtype.kind == "f" else column


def _values(column):
    """Half of a float column's missing values stay NaN, as text that no driver turns to NULL."""
    keeps_nan = isinstance(column.dtype, np.dtype) and column.dtype.kind == "f"
    if keeps_nan:
        return [None if np.isnan(x) and k % 2 else repr(x) for k, x in enumerate(column.tolist())]
    return [None if pd.isna(value) else _plain(value) for value in column.tolist()]


def _for_mariadb(value):
    if isinstance(value, datetime.datetime) and value.tzinfo:
        return value.astimezone(datetime.timezone(datetime.timedelta(hours=3)))
    return None if value == "nan" else value


def _plain(value):
    if isinstance(value, pd.Timestamp):
        return value.to_pydatetime()
    return value.to_pytimedelta() if isinstance(value, pd.Timedelta) else value


def _type(column, values):
    if column.dtype.kind == "f":
        return "double precision"
    if any(isinstance(value, datetime.datetime) and value.tzinfo for value in values):
        return "timestamptz"
    return _TYPES.get(pd.api.types.infer_dtype(values), "text")
