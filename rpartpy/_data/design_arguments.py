"""Reading the arguments that declare a sample design: weights, clusters and strata."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rpartpy._data.arguments import column_named, per_row, read_weights, weight_column
from rpartpy._data.columns import Table, read_series
from rpartpy._data.sample_design import SampleDesign, WeightKind
from rpartpy._data.sampling_units import SamplingUnits
from rpartpy._data.scale import GLANCE
from rpartpy._limits import MAX_FREQUENCY_TOTAL
from rpartpy._messages import listing, warn
from rpartpy._types import Floats, Ints, Mask

MAX_SURVEY_WEIGHT = 1e50  # a variance sums its square, times the fourth power of a residual


@dataclass(frozen=True)
class DesignArguments:
    """Each value is a column name, one value per row, or None."""

    weight_kind: WeightKind = "none"
    weight_argument: str = "weights"  # the parameter that held `weights`, for messages
    weights: Any = None
    clusters: Any = None
    strata: Any = None

    @classmethod
    def from_call(
        cls,
        plain_kind: WeightKind,
        weights: Any,
        freq_weights: Any,
        survey_weights: Any,
        clusters: Any = None,
        strata: Any = None,
    ) -> "DesignArguments":
        """Collect the arguments of a public call, in which `weights` is of `plain_kind`."""
        candidates = [
            cls(plain_kind, "weights", weights),
            cls("frequency", "freq_weights", freq_weights),
            cls("survey", "survey_weights", survey_weights),
        ]
        passed = [candidate for candidate in candidates if candidate.weights is not None]
        if len(passed) > 1:
            raise ValueError(
                f"Give {passed[0].weight_argument} or {passed[1].weight_argument}, not both. To "
                "combine frequencies with other weights, repeat each row by its frequency first."
            )
        return replace(passed[0] if passed else cls(), clusters=clusters, strata=strata)

    def get_passed_values(self) -> dict[str, Any]:
        """Return the arguments that are not None, by parameter name."""
        values = {
            self.weight_argument: self.weights,
            "clusters": self.clusters,
            "strata": self.strata,
        }
        return {name: value for name, value in values.items() if value is not None}

    def find_columns(self, table: Table) -> tuple[SampleDesign, list[str]]:
        """Return the design without its counts, and the columns that `y ~ .` must leave out."""
        column, is_exact = weight_column(table, self.weight_argument, self.weights)
        design = SampleDesign(
            weight_kind=self.weight_kind,
            weight_column=column if is_exact else None,
            cluster_column=find_label_column(table, "clusters", self.clusters),
            strata_column=find_label_column(table, "strata", self.strata),
        )
        columns = [column, design.cluster_column, design.strata_column]
        columns += [_find_recoded_column(table, labels) for labels in (self.clusters, self.strata)]
        return design, [name for name in columns if name is not None]

    def read_weights(self, table: Table, rows: Mask | slice) -> Floats | None:
        """Return the weights of `rows`, after checking them against their kind."""
        if self.weights is None:
            return None
        weights = read_weights(table, self.weight_argument, self.weights, rows)
        if self.weight_kind == "frequency":
            _check_frequencies(self.weight_argument, weights, table.index[rows])
        if self.weight_kind == "survey":
            _check_survey_weights(weights, table.index[rows])
        return weights

    def count_observations(self, table: Table, rows: Mask | None = None) -> Floats:
        """Return the observations in each of `rows`: its frequency if it has a valid one, or 1."""
        counts = np.ones(len(table))
        if self.weight_kind == "frequency":
            name = self.weight_argument
            values = read_series(per_row(table, name, self.weights), name).values
            counts = np.where((values >= 0) & (values <= MAX_FREQUENCY_TOTAL), values, counts)
        return counts if rows is None else counts[rows]

    def read_units(self, table: Table, rows: Mask | slice) -> SamplingUnits | None:
        """Return the sampling units of `rows`. The table's other rows count in the strata's sizes.

        Clusters are nested in strata: one label in two strata is two clusters.
        """
        if self.clusters is None and self.strata is None:
            return None
        strata, labels = np.zeros(len(table), np.int64), pd.Index([None])
        if self.strata is not None:
            strata, labels = read_labels(table, "strata", self.strata, rows)
        if self.clusters is None:
            is_labelled = strata >= 0
            counts = self.count_observations(table, is_labelled)
            sizes = np.bincount(strata[is_labelled], counts, len(labels)).astype(float)
            is_used = np.bincount(strata[rows], minlength=len(labels)) > 0
            return build_strata_units(strata[rows], sizes, labels, is_used)
        clusters, cluster_labels = read_labels(table, "clusters", self.clusters, rows)
        is_labelled = (strata >= 0) & (clusters >= 0)
        unit_indices = np.full(len(table), -1)
        keys = (strata * len(cluster_labels) + clusters)[is_labelled]
        unit_indices[is_labelled], distinct_keys = pd.factorize(keys, sort=True)
        unit_strata = distinct_keys // len(cluster_labels)
        sizes = np.bincount(unit_strata, minlength=len(labels)).astype(float)
        if not np.ptp(unit_indices[rows]):
            remedy = "pass clusters=False" if table.argument == "newdata" else "leave clusters out"
            raise ValueError(
                f"clusters has the same label in every row used of {table.argument}, and a "
                f"variance needs at least 2 clusters. For results about this one cluster, {remedy}."
            )
        is_used = np.bincount(strata[rows], minlength=len(labels)) > 0
        _check_stratum_sizes(labels[is_used & (sizes == 1)], "cluster")
        return SamplingUnits(unit_indices[rows], unit_strata, np.maximum(sizes, 1.0), True)

    def add_unit_counts(self, design: SampleDesign, units: SamplingUnits | None) -> SampleDesign:
        """Return `design` with the numbers of clusters and strata that have rows."""
        if units is None:
            return design
        present_units = pd.unique(units.unit_indices)
        stratum_count = len(pd.unique(units.unit_strata[present_units]))
        return replace(
            design,
            cluster_count=0 if self.clusters is None else len(present_units),
            stratum_count=0 if self.strata is None else stratum_count,
        )


def build_strata_units(
    row_strata: Ints, sizes: Floats, labels: pd.Index, is_used: Mask
) -> SamplingUnits:
    """Return a design without clusters. `sizes`, `labels` and `is_used` are by stratum."""
    _check_stratum_sizes(labels[is_used & (sizes == 1)], "observation")
    return SamplingUnits(row_strata, np.arange(len(labels)), np.maximum(sizes, 1.0), False)


def find_label_column(table: Table, argument: str, value: Any) -> str | None:
    """Return the column that `value` names, or whose values it holds."""
    if value is None or isinstance(value, str | int) or getattr(value, "name", None):
        return column_named(table, value)
    labels = per_row(table, argument, value).to_numpy()
    for name in table.list_unique_names():
        column = table.series(name)
        if all(
            pd.Series(labels[:stop], dtype=object).equals(
                pd.Series(column.iloc[:stop].to_numpy(), dtype=object)
            )
            for stop in (GLANCE, None)
        ):
            return name
    return None


def _find_recoded_column(table: Table, labels: Any) -> str | None:
    """Return the column of the Series' name, if the two divide the rows into the same groups."""
    name = str(getattr(labels, "name", None))
    if not isinstance(labels, pd.Series) or name not in table or len(labels) != len(table):
        return None
    columns = per_row(table, name, labels), table.series(name)
    return name if np.array_equal(*(pd.factorize(column)[0] for column in columns)) else None


def read_labels(
    table: Table, argument: str, value: Any, rows: Mask | slice
) -> tuple[Ints, pd.Index]:
    """Return every row's index among the distinct labels, or -1 for none, and those labels.

    Each of `rows` must have a label.
    """
    series = per_row(table, argument, value)
    try:
        indices, labels = pd.factorize(series, sort=True)
    except TypeError:
        raise TypeError(
            f"{argument} must hold one number or one string in each row. To combine several "
            "columns, pass data.groupby(columns).ngroup()."
        ) from None
    labels = pd.Index(np.asarray(labels))
    if labels.dtype.kind == "O":
        spellings = labels.map(lambda label: str(label).strip().casefold())
        indices = np.where(np.append(spellings == "", True)[indices], -1, indices)
        if (is_variant := spellings.duplicated(keep=False) & (spellings != "")).any():
            warn(
                f"{argument} has labels that differ only in case, spaces or type "
                f"({listing(labels[is_variant].tolist())}), and they are used as different "
                f"{argument}. To join them, apply .astype(str).str.strip().str.lower()."
            )
    if (is_missing := indices[rows] < 0).any():
        raise ValueError(
            f"{argument} has no label in rows {listing(table.index[rows][is_missing].tolist())}. "
            "Fill in the labels, or drop those rows."
        )
    return indices, labels


def _check_stratum_sizes(singleton_labels: pd.Index, unit_name: str) -> None:
    if len(singleton_labels):
        raise ValueError(
            f"strata has only one {unit_name} in stratum {listing(singleton_labels.tolist())}, "
            "and a variance needs at least 2 in each. Recode each such stratum as a similar one."
        )


def _check_frequencies(argument: str, weights: Floats, index: pd.Index) -> None:
    if (is_fractional := np.floor(weights) < weights).any():
        raise ValueError(
            f"{argument} are frequencies, and must be whole numbers, unlike those of rows "
            f"{listing(index[is_fractional][:10].tolist())}. Pass sampling weights as "
            "survey_weights."
        )
    if weights.max(initial=0) > MAX_FREQUENCY_TOTAL or weights.sum() > MAX_FREQUENCY_TOTAL:
        raise ValueError(
            f"{argument} add up to more than {MAX_FREQUENCY_TOTAL:g} rows. If they are sampling "
            "weights, pass them as survey_weights."
        )


def _check_survey_weights(weights: Floats, index: pd.Index) -> None:
    is_extreme = (weights > MAX_SURVEY_WEIGHT) | ((weights > 0) & (weights < 1 / MAX_SURVEY_WEIGHT))
    if is_extreme.any():
        raise ValueError(
            f"survey_weights must be 0 or between {1 / MAX_SURVEY_WEIGHT:g} and "
            f"{MAX_SURVEY_WEIGHT:g}, unlike those of rows "
            f"{listing(index[is_extreme][:10].tolist())}. Divide them by their mean."
        )
