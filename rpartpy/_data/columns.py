"""Reading the user's frame, one column at a time, whatever its dtypes."""

import datetime
import numbers
import threading
from collections import Counter
from collections.abc import Hashable, Iterable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from rpartpy._data.labelled import Codebook, read_codebooks
from rpartpy._data.scale import (
    EXACT_INTEGERS,
    LOGICALS,
    NUMBERS,
    SECONDS_PER_DAY,
    Kind,
    Scale,
    Vector,
    level_text,
    look_up,
    plain_level,
    text_vector,
)
from rpartpy._data.syntax import quoted
from rpartpy._limits import MAX_LEVELS, MAX_ROWS
from rpartpy._messages import unknown
from rpartpy._types import Floats, Frame, Mask

_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


class Table:
    """A frame's columns by name. Names are text, and rows are addressed by position."""

    def __init__(self, frame: Frame, argument: str = "data") -> None:
        self.argument = argument
        self.has_index = isinstance(frame, pd.DataFrame)
        if self.has_index:
            # pandas deep-copies attrs into every column it hands out, and read_spss fills them.
            # A frame of our own also keeps its rows and columns, whatever is done to the user's.
            self._frame = pd.DataFrame(frame, copy=False)
            self.index, keys = frame.index, frame.columns.tolist()
        else:
            self._frame = _foreign_frame(frame, argument)
            self.index, keys = pd.RangeIndex(len(self._frame)), self._frame.columns
        if len(self.index) > MAX_ROWS:
            raise ValueError(f"{argument} has more than {MAX_ROWS:,} rows. Use a sample of them.")
        self.codebooks = read_codebooks(frame.attrs) if self.has_index else {}
        self.names = tuple(map(column_name, keys))
        self._keys = dict(zip(self.names, keys, strict=True))
        self._lock = threading.Lock()  # a frame builds its lookup tables on first use

    def __len__(self) -> int:
        return len(self.index)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled fit must not carry columns that it never used."""
        return type(None), ()

    def __contains__(self, name: object) -> bool:
        return name in self._keys

    def take_rows(self, is_kept: Mask) -> "Table":
        return self if is_kept.all() else _TableRows(self, is_kept)

    def require(self, names: Iterable[str], remedy: str) -> None:
        """Refuse new data that lacks a column which a fit needs."""
        for name in names:
            if name not in self:
                alike = [own for own in self.names if own.strip().casefold() == name.casefold()]
                remedy = f"Rename {alike[0]!r}." if alike else remedy
                raise ValueError(
                    f"{self.argument} has no column {name!r}, which the fit needs. {remedy}"
                )

    def numeric_names(self) -> list[str]:
        if not self.has_index:
            return [name for name, dtype in self._frame.schema.items() if dtype.is_numeric()]
        counts, dtypes = Counter(self.names), zip(self.names, self._frame.dtypes, strict=True)
        return [name for name, dtype in dtypes if dtype.kind in "iuf" and counts[name] == 1]

    def list_unique_names(self) -> list[str]:
        """Return the names that belong to exactly one column."""
        return [name for name, count in Counter(self.names).items() if count == 1]

    def codebook(self, name: str) -> Codebook:
        return self.codebooks.get(name, Codebook())

    def label_codes(self, name: str) -> dict[str, float]:
        """The number behind each value label that a column holds in its place."""
        codes = self.codebook(name).label_codes
        return codes if codes and self.series(name).dtype.kind == "O" else {}

    def get_level_codes(self, name: str, scale: Scale) -> dict[str, str]:
        """Return the level of `scale` that each code stands for, in a column with value labels."""
        codebook = self.codebook(name)
        if not scale.is_category or codebook.codes(scale) is None:
            return {}
        label_by_code = {
            level: level for level in scale.levels if level not in codebook.label_codes
        }
        label_by_code |= codebook.labels
        return {
            level_text(plain_level(code)): level_text(label)
            for code, label in label_by_code.items()
            if label in scale.levels
        }

    def series(self, name: str) -> pd.Series:
        if name not in self:
            raise unknown(f"column of {self.argument}:", name, self.names)
        if len(self._keys) < len(self.names) and self.names.count(name) > 1:
            raise ValueError(f"{self.argument} has several columns named {name!r}. Rename them.")
        if not self.has_index:
            return _from_narwhals(self._frame.get_column(name))
        with self._lock:
            return self._frame[self._keys[name]]

    def read(self, name: str) -> Vector:
        return self.codebook(name).as_measured(read_series(self.series(name), name))


class _TableRows(Table):
    """Some rows of a table. A column is copied only when it is read."""

    def __init__(self, table: Table, is_kept: Mask) -> None:
        vars(self).update(vars(table))
        self._table, self._is_kept, self.index = table, is_kept, table.index[is_kept]

    def series(self, name: str) -> pd.Series:
        return self._table.series(name)[self._is_kept]


def column_name(key: Hashable) -> str:
    """A column's name in formulas. The parts of a multi-level name are joined by dots."""
    if isinstance(key, tuple):
        return ".".join(filter(None, map(str, key)))
    return str(key)


def is_dask_frame(frame: Frame) -> bool:
    return hasattr(frame, "__dask_graph__") and hasattr(frame, "map_partitions")


def _foreign_frame(frame: Frame, argument: str) -> Any:
    import narwhals

    arrow = narwhals.dependencies.get_pyarrow()
    if arrow is not None and isinstance(frame, arrow.RecordBatch):
        frame = arrow.Table.from_batches([frame])
    try:
        return narwhals.from_native(frame, eager_only=True)
    except TypeError:
        if is_dask_frame(frame):
            raise TypeError(
                f"This needs the rows of {argument} in memory, and it is a Dask frame. Pass "
                f"{argument}.compute(), or a sample: {argument}.sample(frac=0.1).compute()."
            ) from None
        remedy = "Wrap arrays and dicts in pandas.DataFrame(...), and collect() a lazy frame."
        if isinstance(frame, str):
            remedy = "A formula comes before the data, and a file must be read first."
        elif isinstance(frame, pd.Series):
            remedy = "For one row, write frame.iloc[[i]]."
        raise TypeError(
            f"{argument} must be a data frame (pandas, polars or Arrow), not a "
            f"{type(frame).__name__}. {remedy}"
        ) from None


def _from_narwhals(column: Any) -> pd.Series:
    import narwhals

    if column.dtype.is_nested():
        raise _unusable(column.name, "lists or other containers")
    if column.dtype == narwhals.Enum:
        levels = column.dtype.categories
        return pd.Series(pd.Categorical(column.to_numpy(), levels, ordered=True))
    if column.dtype in (narwhals.Int64, narwhals.UInt64) and column.null_count():
        gaps = column.is_null().to_numpy()  # as floats, large integers would be rounded
        return pd.Series(pd.arrays.IntegerArray(column.fill_null(0).to_numpy(), gaps))
    if column.implementation.is_pyarrow():
        return _from_arrow(column.to_native())
    if column.dtype in (narwhals.Int128, narwhals.UInt128):  # numpy has no such integers
        return pd.Series(column.to_list(), dtype=object)
    values = column.to_numpy()
    series = pd.Series(values, dtype=object if values.dtype == object else None, copy=False)
    return series.dt.tz_localize("UTC") if getattr(column.dtype, "time_zone", None) else series


def _from_arrow(column: Any) -> pd.Series:
    if not hasattr(column.type, "index_type"):
        return column.to_pandas()
    # Unlike pandas' categories, a dictionary may hold NaN, nulls and repeats.
    whole = column.unify_dictionaries().combine_chunks()
    codes, levels = pd.factorize(whole.dictionary.to_pandas(integer_object_nulls=True))
    positions = whole.indices.cast("int64").fill_null(-1).to_numpy()
    dtype = pd.CategoricalDtype(levels, column.type.ordered)
    return pd.Series(pd.Categorical.from_codes(np.append(codes, -1)[positions], dtype=dtype))


def read_series(series: pd.Series, name: str) -> Vector:
    """The column as floats. These may share memory with `series`, so never write to them."""
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _read_categorical(series.array, name)
    if isinstance(dtype, pd.ArrowDtype) and hasattr(dtype.pyarrow_dtype, "index_type"):
        return read_series(_from_arrow(series.array.__arrow_array__()), name)
    if dtype.kind in "biuf":
        plain = isinstance(dtype, np.dtype)
        values = series.to_numpy(float) if plain else series.to_numpy(float, na_value=np.nan)
        return Vector(LOGICALS if dtype.kind == "b" else NUMBERS, values)
    if dtype.kind == "m":
        return Vector(Scale(Kind.DURATION), _seconds(pd.TimedeltaIndex(series).to_numpy()))
    if dtype.kind == "M":
        return _read_times(pd.DatetimeIndex(series))
    if isinstance(dtype, pd.PeriodDtype):
        return _read_times(pd.DatetimeIndex(series.dt.start_time))
    return _read_objects(series, name)


def stored_kind(scale: Scale) -> Kind:
    """What a table holds for a column of this scale. Levels with no other type are held as text."""
    if scale.withheld or not scale.is_category:
        return scale.withheld or scale.kind
    if all(isinstance(level, str) for level in scale.levels) or any(
        isinstance(level, int) and abs(level) >= EXACT_INTEGERS for level in scale.levels
    ):
        return Kind.CATEGORY
    return read_series(pd.Series(scale.levels, dtype=object), "levels").scale.kind


def _read_categorical(column: pd.Categorical, name: str) -> Vector:
    if len(column.categories) > MAX_LEVELS:
        column = column.remove_unused_categories()
        check_level_count(name, len(column.categories))
    levels = tuple(map(plain_level, column.categories.tolist()))
    codes = column.codes
    values = look_up(range(len(levels)), codes) if codes.min(initial=0) < 0 else codes.astype(float)
    return Vector(Scale(Kind.CATEGORY, levels, bool(column.ordered), declared=True), values)


def _read_times(times: pd.DatetimeIndex) -> Vector:
    if times.tz is not None:
        return Vector(Scale(Kind.INSTANT), _seconds(times.tz_convert(None).to_numpy()))
    seconds = _seconds(times.to_numpy())
    if (seconds % SECONDS_PER_DAY > 0).any():
        return Vector(Scale(Kind.DATETIME), seconds)
    return Vector(Scale(Kind.DATE), seconds / SECONDS_PER_DAY)


def _seconds(times: np.ndarray) -> Floats:
    """Whole seconds and their fraction are converted apart, so every time unit gives one result."""
    ticks = _TICKS_PER_SECOND[np.datetime_data(times.dtype)[0]]
    whole, rest = np.divmod(times.view(np.int64), ticks)
    return np.where(np.isnat(times), np.nan, whole + rest / ticks)


def _read_objects(series: pd.Series, name: str) -> Vector:
    try:
        codes, distinct = series.array.factorize()
    except (TypeError, NotImplementedError):
        raise _unusable(name, "lists or other containers") from None
    if pd.api.types.infer_dtype(distinct) == "string":
        check_level_count(name, len(distinct))
        return text_vector(codes, list(map(str, distinct.tolist())))
    distinct = np.asarray(distinct, dtype=object)
    inferred = pd.api.types.infer_dtype(distinct)
    if inferred == "complex":
        raise _unusable(name, "complex numbers")
    if inferred == "boolean" or all(isinstance(item, numbers.Real | Decimal) for item in distinct):
        scale, values = (LOGICALS if inferred == "boolean" else NUMBERS), distinct.astype(float)
    elif inferred in ("date", "datetime", "datetime64"):
        zoned = any(getattr(time, "tzinfo", None) for time in distinct)
        scale, values = _read_times(pd.to_datetime(distinct, utc=zoned))
    elif inferred in ("timedelta", "timedelta64"):
        scale, values = read_series(pd.Series(pd.to_timedelta(distinct)), name)
    elif inferred == "time":
        scale, values = Scale(Kind.TIME), np.array([_seconds_of_day(t, name) for t in distinct])
    elif inferred == "interval":
        return _read_categorical(pd.Categorical(series, ordered=True), name)
    else:
        check_level_count(name, len(distinct))
        return text_vector(codes, [level_text(plain_level(item)) for item in distinct])
    return Vector(scale, look_up(values.tolist(), codes))


def _seconds_of_day(time: datetime.time, name: str) -> float:
    if time.tzinfo is not None:
        raise _unusable(name, "times of day with a time zone")
    return 3600 * time.hour + 60 * time.minute + time.second + time.microsecond / 1e6


def _unusable(name: str, content: str) -> TypeError:
    return TypeError(
        f"Column {name!r} holds {content}, which a tree cannot split. "
        "Convert it to numbers or text, or leave it out of the formula."
    )


def check_level_count(name: str, count: int) -> None:
    if count > MAX_LEVELS:
        raise ValueError(
            f"{name!r} has {count:,} distinct values, and the limit is {MAX_LEVELS:,} levels. "
            f"If it is an ID, leave it out (y ~ . - {quoted(name)}); if it holds numbers or dates, "
            "convert it with pandas.to_numeric or pandas.to_datetime; else group its values."
        )
