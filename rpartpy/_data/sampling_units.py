"""Each row's cluster and stratum, and the design-based variance of a total over rows.

The variance is the with-replacement estimator of R's survey package: in each stratum, n / (n - 1)
times the sum of squares of its n primary sampling units' totals about their mean. A primary
sampling unit is a cluster or, without clusters, an observation.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from rpartpy._types import Floats, Ints, Mask

# A variance under this proportion of the uncentred sum of squares is rounding error.
_RELATIVE_TOLERANCE = 1e-12


class VarianceTerm(NamedTuple):
    """One term of a variance: the sum over groups of coefficient * (the group's total) ** 2."""

    group_indices: Ints  # (rows,)
    coefficients: Floats  # (groups,)


@dataclass(frozen=True)
class SamplingUnits:
    """A unit is a cluster or, in a design without clusters, a stratum."""

    unit_indices: Ints  # (rows,)
    unit_strata: Ints  # (units,)
    # (strata,): the primary sampling units drawn, including those with no row here. A subset of
    # the rows is thus a domain of the sample, as with `subset` on a design in R.
    stratum_sizes: Floats
    are_clusters: bool

    @property
    def unit_count(self) -> int:
        return len(self.unit_strata)

    @property
    def row_strata(self) -> Ints:
        return self.unit_strata[self.unit_indices]

    @property
    def stratum_factors(self) -> Floats:
        """(strata,): n / (n - 1)."""
        return self.stratum_sizes / np.maximum(self.stratum_sizes - 1, 1)

    def take_rows(self, rows: Ints | Mask | slice) -> "SamplingUnits":
        """Return the units of a domain, in which the strata keep their sizes."""
        return replace(self, unit_indices=self.unit_indices[rows])

    def with_indices(self, unit_indices: Ints) -> "SamplingUnits":
        """Return the same design for other rows, which are in these units."""
        return replace(self, unit_indices=unit_indices)

    def drop_empty_units(self) -> "SamplingUnits":
        """Return the same design with only the units that have rows, ordered by stratum."""
        indices, present_units = pd.factorize(self.unit_indices)
        strata = self.unit_strata[present_units]
        order = np.lexsort((present_units, strata))
        return replace(self, unit_indices=order.argsort()[indices], unit_strata=strata[order])

    def recount_clusters(self, sample_counts: Ints | Mask) -> "SamplingUnits":
        """Return the design of a resample that takes each row `sample_counts` times.

        The copies of a cluster remain one cluster. Strata that are left with a single cluster are
        collapsed into one, which overstates the variance rather than leaving it undefined.
        """
        if not self.are_clusters:
            return self
        is_sampled = np.bincount(self.unit_indices, sample_counts, self.unit_count) > 0
        stratum_count = len(self.stratum_sizes)
        sizes = np.bincount(self.unit_strata, is_sampled, stratum_count)
        collapsed_strata = np.flatnonzero(sizes == 1)
        if len(collapsed_strata) == 1 and (sizes > 1).any():
            collapsed_strata = np.append(collapsed_strata, np.argmax(sizes > 1))
        stratum_map = np.arange(stratum_count)
        stratum_map[collapsed_strata] = collapsed_strata[:1]
        unit_strata = stratum_map[self.unit_strata]
        sizes = np.bincount(unit_strata, is_sampled, stratum_count)
        return replace(self, unit_strata=unit_strata, stratum_sizes=np.maximum(sizes, 1.0))

    def count_degrees_of_freedom(self, observation_count: float) -> float:
        """Return the primary sampling units less the strata, counting only those with rows."""
        present_units = pd.unique(self.unit_indices)
        if not self.are_clusters:
            return observation_count - len(present_units)
        return len(present_units) - len(pd.unique(self.unit_strata[present_units]))

    def sum_by_unit(self, values: Floats) -> Floats:
        return np.bincount(self.unit_indices, values, self.unit_count).astype(float)

    def compute_variance(self, totals: Floats, squares: Floats) -> float:
        """Return the variance of the grand total of some contributions.

        `totals` and `squares` are (units,): the sums of the observations' contributions and of
        their squares. The squares are read only in a design without clusters.
        """
        factors = self.stratum_factors
        uncentred = factors[self.unit_strata] @ (totals**2 if self.are_clusters else squares)
        stratum_totals = np.bincount(self.unit_strata, totals, len(factors))
        variance = uncentred - (factors / self.stratum_sizes) @ stratum_totals**2
        return 0.0 if variance <= _RELATIVE_TOLERANCE * uncentred else float(variance)

    def compute_cluster_covariance(self, totals: Floats) -> Floats:
        """Return the covariance matrix of several grand totals, from (clusters, variables)."""
        factors = self.stratum_factors
        stratum_totals = np.zeros((len(factors), totals.shape[1]))
        np.add.at(stratum_totals, self.unit_strata, totals)
        uncentred = (totals.T * factors[self.unit_strata]) @ totals
        return uncentred - (stratum_totals.T * (factors / self.stratum_sizes)) @ stratum_totals


def get_cluster_indices(units: SamplingUnits | None) -> Ints | None:
    """Return each row's cluster, or None in a design without clusters."""
    return units.unit_indices if units is not None and units.are_clusters else None


def group_units(units: SamplingUnits | None, group_indices: Ints) -> SamplingUnits:
    """Return a design whose clusters are these groups of rows, unless they divide a cluster.

    The strata are kept if each holds at least two whole groups.
    """
    strata = np.zeros(len(group_indices), np.int64)
    if units is not None:
        if units.are_clusters:
            is_same = _are_nested(group_indices, units.unit_indices)
            if is_same or not _are_nested(units.unit_indices, group_indices):
                return units
        if _are_nested(group_indices, units.row_strata):
            strata = pd.factorize(units.row_strata, sort=True)[0]
    group_strata = np.zeros(group_indices.max() + 1, np.int64)
    group_strata[group_indices] = strata
    if np.bincount(group_strata).min() < 2:
        group_strata[:] = 0
    return SamplingUnits(group_indices, group_strata, np.bincount(group_strata).astype(float), True)


def _are_nested(inner_indices: Ints, outer_indices: Ints) -> bool:
    """Return whether the rows of each inner group all lie in one outer group."""
    outer_by_inner = np.zeros(inner_indices.max() + 1, np.int64)
    outer_by_inner[inner_indices] = outer_indices
    return bool((outer_by_inner[inner_indices] == outer_indices).all())


def list_variance_terms(
    units: SamplingUnits | None, observation_counts: Floats
) -> list[VarianceTerm]:
    """Return the terms that add up to the variance of a total over rows.

    This form serves a variance that is updated as the rows' contributions change.
    `observation_counts` is (rows,): the identical observations that each row stands for.
    """
    row_indices = np.arange(len(observation_counts))
    row_coefficients = 1 / np.maximum(observation_counts, 1)
    if units is None:
        return [VarianceTerm(row_indices, row_coefficients)]
    factors = units.stratum_factors
    if units.are_clusters:
        squares = VarianceTerm(units.unit_indices, factors[units.unit_strata])
    else:
        squares = VarianceTerm(row_indices, row_coefficients * factors[units.row_strata])
    return [squares, VarianceTerm(units.row_strata, -factors / units.stratum_sizes)]
