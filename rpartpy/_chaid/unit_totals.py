"""A node's totals by category and by cluster or stratum, which its design-based tests need.

They are as large as the categories times the units, so they are built for one predictor at a time
and never kept.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rpartpy._chaid.counting import MAX_NODE_CELLS, Layout
from rpartpy._chaid.sample import InMemory, Part, Sample
from rpartpy._data.sampling_units import SamplingUnits
from rpartpy._types import Floats, Ints
from rpartpy.merge.batch import Rules
from rpartpy.merge.cells import MEAN, WEIGHT
from rpartpy.merge.cluster_tests import NUMERIC_UNIT_WIDTH


class UnitTotals(NamedTuple):
    units: SamplingUnits  # ordered by stratum
    count_predictor: Callable[[int], Floats]  # returns (categories, units times their width)

    def extend_table(self, table: Floats, predictor: int, rules: Rules) -> tuple[Floats, Rules]:
        """Return the predictor's count table with the units' columns, and the rules to test it."""
        units = self.units
        factors = units.stratum_factors[units.unit_strata]
        sizes = units.stratum_sizes[units.unit_strata]
        unit_table = np.column_stack(
            [units.unit_strata, factors * units.are_clusters, -factors / sizes]
        )
        return np.hstack([table, self.count_predictor(predictor)]), replace(
            rules, unit_table=unit_table
        )


def count_unit_totals(
    sample: Sample, layout: Layout, nodes: Ints, tables: Floats
) -> Iterator[UnitTotals]:
    """Yield the totals of the rows that end in each of `nodes`, whose count tables are `tables`."""
    centers = [_find_center(table, layout) for table in tables]
    if isinstance(sample, InMemory):
        for node, center in zip(nodes, centers, strict=True):
            yield _count_node(sample.part, layout, node, center, drops_empty_units=True)
        return

    def count_partition(part: Part) -> tuple[SamplingUnits, Floats]:
        assert part.units is not None
        predictors = range(len(part.codes))
        by_node = [
            np.vstack([totals.count_predictor(j) for j in predictors])
            for totals in map(partial(_count_node, part, layout), nodes, centers)
        ]
        return part.units.take_rows(slice(0)), np.array(by_node)

    units, summed = sample.reduce(count_partition, lambda a, b: (a[0], a[1] + b[1]))
    for node_totals in summed:
        yield UnitTotals(units, partial(_slice_predictor, node_totals, layout))


def _slice_predictor(totals: Floats, layout: Layout, predictor: int) -> Floats:
    return totals[layout.of_predictor(predictor)]


def _find_center(table: Floats, layout: Layout) -> float:
    """Return a value near a numeric response's mean, from which sums lose no precision."""
    return 0.0 if layout.classes else float(table[table[:, WEIGHT].argmax(), MEAN])


def _count_node(
    part: Part, layout: Layout, node: int, center: float, drops_empty_units: bool = False
) -> UnitTotals:
    assert part.units is not None
    rows = np.flatnonzero(part.ends == node)
    units = part.units.take_rows(rows)
    if drops_empty_units:
        units = units.drop_empty_units()
    weights = np.ones(len(rows)) if part.weights is None else part.weights[rows]
    unit_width = layout.classes or NUMERIC_UNIT_WIDTH
    width = units.unit_count * unit_width
    _check_size(int(np.diff(layout.starts).max()), units, layout)
    columns = units.unit_indices * unit_width
    if layout.classes:
        columns += part.y[rows].astype(np.int64)

    def count_predictor(predictor: int) -> Floats:
        category_count = layout.starts[predictor + 1] - layout.starts[predictor]
        cells = part.codes[predictor, rows].astype(np.int64) * width + columns
        totals = np.bincount(cells, weights, category_count * width).astype(float)
        if not layout.classes:
            totals += np.bincount(cells + 1, weights * (part.y[rows] - center), len(totals))
        return totals.reshape(category_count, width)

    return UnitTotals(units, count_predictor)


def _check_size(category_count: int, units: SamplingUnits, layout: Layout) -> None:
    cell_count = category_count * (layout.classes or NUMERIC_UNIT_WIDTH)
    if cell_count * max(cell_count, units.unit_count) > MAX_NODE_CELLS:
        unit_name = "clusters" if units.are_clusters else "strata"
        raise ValueError(
            f"A predictor with {category_count - 1:,} categories needs more than "
            f"{MAX_NODE_CELLS:,} cells for its tests under {units.unit_count:,} {unit_name}. Use "
            "fewer categories or classes."
        )
