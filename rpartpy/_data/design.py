"""The training data as matrices: one column per term, no dummies, missing values kept."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from rpartpy._data.columns import Table
from rpartpy._data.expression import Column
from rpartpy._data.labelled import Codebook
from rpartpy._data.level_counts import count_levels
from rpartpy._data.sampling_units import SamplingUnits
from rpartpy._data.scale import (
    Vector,
    as_categories,
    check_exact,
)
from rpartpy._data.schema import (
    Schema,
    Variable,
)
from rpartpy._limits import MAX_CLASSES
from rpartpy._messages import listing
from rpartpy._types import Floats, Ints, Mask


@dataclass(frozen=True)
class Design:
    schema: Schema
    x: Floats  # (predictors, rows)
    y: tuple[Floats, ...]  # one array per part of the response
    offset: Floats | None
    weights: Floats | None
    index: pd.Index  # of the rows kept
    kept: Mask | slice  # which of the frame's rows those are
    dropped: int  # rows of the subset left out for missing values
    codebooks: Mapping[str, Codebook] = field(default_factory=dict)
    source: Table | None = None  # the frame as it was, whose other columns may name folds
    units: SamplingUnits | None = None  # None without clusters or strata
    fold_labels: Ints | None = None  # (rows,): from 0, if xval gave a label for each row
    # The status in Surv() is coded 1 and 2 in the whole frame, even if these rows have no 2.
    has_status_from_1: bool = False
    # By term, each level's observations, where the rows here are only a sample of a Dask frame's.
    level_counts: Mapping[str, Mapping[Hashable, float]] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.x.shape[1]

    @property
    def frequencies(self) -> Floats | None:
        """The weights, if they count observations."""
        return self.weights if self.schema.sample_design.has_frequencies else None

    @property
    def observation_count(self) -> int:
        return len(self) if self.frequencies is None else int(self.frequencies.sum())

    @property
    def has_integer_weights(self) -> bool:
        return self.weights is not None and not (self.weights % 1).any()

    def take_rows(self, rows: Ints, weights: Floats) -> "Design":
        """Return the design of `rows`, which may repeat, with new `weights`."""
        return replace(
            self,
            x=self.x.take(rows, axis=1),
            y=tuple(part[rows] for part in self.y),
            offset=None if self.offset is None else self.offset[rows],
            weights=weights,
            index=self.index[rows],
            units=self.units and self.units.take_rows(rows),
        )

    def count_levels(self, variable: Variable, values: Floats) -> Floats:
        """Return the observations at each level of a term, whose values here are `values`."""
        if variable.name in self.level_counts:
            counts = self.level_counts[variable.name]
            return np.array([counts.get(level, 0.0) for level in variable.scale.levels])
        return count_levels(Vector(variable.scale, values), self.frequencies)

    def apply_nominal_measure(self) -> "Design":
        """Return the design with classes, if its file declares the response's codes nominal."""
        response = self.schema.response[0]
        if self.schema.response_form or response.expression != Column(response.name):
            return self
        codebook = self.codebooks.get(response.name, Codebook())
        scale = codebook.as_predictor(Vector(response.scale, self.y[0])).scale
        return self if scale is response.scale else self.with_classes()

    def frame(self) -> pd.DataFrame:
        columns = {
            variable.name: replace(variable.scale, declared=True).decode(values)
            for variable, values in zip(self.schema.predictors, self.x, strict=True)
        }
        return pd.DataFrame(columns, index=self.index, copy=True)

    def rows_where(self, mask: Mask) -> str:
        """Some rows' labels, for a message."""
        return listing(self.index[mask][:10].tolist())

    def with_classes(self) -> "Design":
        """The same design, with the response's distinct values as classes."""
        (variable,) = self.schema.response
        check = partial(_check_class_values, variable.name)
        scale, codes = as_categories(Vector(variable.scale, self.y[0]), check)
        _check_class_count(variable.name, len(scale.levels))
        if scale is variable.scale:
            return self
        schema = replace(self.schema, response=(replace(variable, scale=scale),))
        return replace(self, schema=schema, y=(codes,))


def _check_class_count(name: str, count: int) -> None:
    if count > MAX_CLASSES:
        raise ValueError(
            f"The response {name!r} has {count:,} classes, and the limit is {MAX_CLASSES:,}. If it "
            "holds numbers, convert it with pandas.to_numeric and fit a regression tree; "
            "otherwise group its values."
        )


def _check_class_values(name: str, distinct: Floats) -> None:
    _check_class_count(name, len(distinct))
    check_exact(distinct, f"The response {name!r}")
