"""Arguments that give one value per row, or one per class."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rpartpy._data.columns import Table, column_name, read_series
from rpartpy._data.scale import GLANCE, Kind, Scale, are_truth_values
from rpartpy._messages import listing
from rpartpy._types import Floats, Mask

_BY_POSITION = " To choose rows by position, pass data.iloc[rows] as the data."


def per_row(table: Table, argument: str, value: Any, advice: str = "") -> pd.Series:
    """A column named by `value`, or `value` itself in the order of the table's rows."""
    if isinstance(value, str) or (isinstance(value, int) and str(value) in table.names):
        return table.series(str(value))
    if isinstance(value, pd.Series) and table.has_index and not value.index.equals(table.index):
        if not value.index.is_unique or not table.index.isin(value.index).all():
            raise ValueError(
                f"{argument} is a Series whose index does not match the data's. Align it, or pass "
                f"{argument}.to_numpy() to match the rows by position."
            )
        return value.reindex(table.index)
    values = value if isinstance(value, pd.Series | pd.Categorical) else np.asarray(value)
    if values.shape != (len(table),):
        raise ValueError(
            f"{argument} must be a column name or one value for each of the {len(table)} rows; "
            f"its shape is {values.shape}.{advice}"
        )
    return pd.Series(values)


def column_named(table: Table, value: Any) -> str | None:
    """The column that a per-row argument names, or from which it was taken."""
    if isinstance(value, str | int):
        return str(value) if str(value) in table else None
    name = column_name(getattr(value, "name", None))
    if hasattr(value, "name") and name in table and len(value) == len(table):
        given = pd.Series(np.asarray(per_row(table, name, value)))
        return name if given.equals(pd.Series(np.asarray(table.series(name)))) else None
    return None


def weight_column(table: Table, argument: str, weights: Any) -> tuple[str | None, bool]:
    """The column that the weights are a multiple of, and whether they are that column itself."""
    if weights is None or isinstance(weights, str | int):
        return column_named(table, weights), True
    given, name = (
        read_series(per_row(table, argument, weights), argument).values,
        getattr(weights, "name", None),
    )
    numeric = table.numeric_names()
    for candidate in numeric if name is None else {column_name(name)}.intersection(numeric):
        column = read_series(table.series(candidate), candidate).values
        if all(
            np.array_equal(given[:stop], column[:stop], equal_nan=True) for stop in (GLANCE, None)
        ):
            return candidate, True
        # Only the name can tell a rescaled weight from a predictor that weights were made from.
        if name is not None and np.allclose(
            given * np.nansum(column), column * np.nansum(given), 1e-9, 0, equal_nan=True
        ):
            return candidate, False
    return None, False


def read_subset(table: Table, subset: Any) -> Mask:
    scale, values = read_series(per_row(table, "subset", subset, _BY_POSITION), "subset")
    if scale.is_category or not are_truth_values(values):
        raise ValueError("subset must be True or False for each row." + _BY_POSITION)
    return values == 1


def read_weights(table: Table, argument: str, weights: Any, keep: Mask | slice) -> Floats:
    vector = read_series(per_row(table, argument, weights), argument)
    scale, values = table.codebook(column_named(table, weights) or "").as_numbers(vector)
    if scale.kind not in (Kind.NUMBER, Kind.LOGICAL):
        raise TypeError(
            f"{argument} must be numbers, not {scale.kind}. Convert them with pandas.to_numeric."
        )
    values = np.array(values[keep])
    bad = ~(np.isfinite(values) & (values >= 0))
    if bad.any():
        raise ValueError(
            f"{argument} must not be negative, missing or infinite, as in rows "
            f"{listing(table.index[keep][bad].tolist())}. Correct them, or drop those rows."
        )
    return values


def float_array(argument: str, value: Any, shape: tuple[int, ...], meaning: str) -> Floats:
    """`value` as finite, non-negative floats of the given shape."""
    try:
        array = np.array(value, dtype=np.float64, order="C")
    except (TypeError, ValueError):
        raise ValueError(f"{argument} must be numbers: {meaning}.") from None
    if array.shape != shape:
        raise ValueError(f"{argument} must have {meaning}; its shape is {array.shape}.")
    if not (np.isfinite(array) & (array >= 0)).all():
        raise ValueError(f"{argument} must not be negative, missing or infinite.")
    return array


def in_class_order(argument: str, labelled: Mapping[Any, Any], classes: Scale) -> list[Any]:
    """The values of a dict or Series keyed by class."""
    values = {classes.code(key, f"class in {argument}:"): value for key, value in labelled.items()}
    if absent := [level for code, level in enumerate(classes.levels) if code not in values]:
        raise ValueError(f"{argument} has no entry for {listing(absent)}. Give every class one.")
    return [values[code] for code in range(len(classes.levels))]


def is_labelled(value: Any, classes: Scale) -> bool:
    """Whether a dict, Series or DataFrame is keyed by class, rather than by position."""
    if isinstance(value, pd.Series | pd.DataFrame):
        by_position = isinstance(value.index, pd.RangeIndex)
        return not by_position or set(value.index) == set(classes.levels)
    return isinstance(value, Mapping)


def read_loss(loss: Any, classes: Scale) -> Floats:
    """The loss matrix, true class by predicted class. None gives the 0/1 loss."""
    count = len(classes.levels)
    if loss is None:
        return 1 - np.eye(count)
    if isinstance(loss, pd.DataFrame) and is_labelled(loss, classes):
        rows = in_class_order("loss", dict(loss.iterrows()), classes)
        loss = [in_class_order("loss", row, classes) for row in rows]
    meaning = f"{count} rows (true class) and {count} columns, for {listing(classes.levels)}"
    matrix = float_array("loss", loss, (count, count), meaning)
    if matrix.diagonal().any():
        raise ValueError("loss must have zeros on its diagonal: a right prediction costs nothing.")
    return matrix
