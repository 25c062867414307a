"""From rows to count tables: every predictor in every open node, in one pass."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, NamedTuple

import numpy as np

from rpartpy._chaid.coding import Coding
from rpartpy._chaid.sample import Effort, Part
from rpartpy._data.schema import Schema
from rpartpy._jit import entry, runner
from rpartpy._threads import spread
from rpartpy._tree.structure import NONE, starts
from rpartpy._types import Floats, Ints
from rpartpy.merge.batch import Rules
from rpartpy.merge.cells import CLASSES, MEAN, NUMERIC_WIDTH, SIZE, SPREAD, SQUARES, WEIGHT

MAX_NODE_CELLS = 100_000_000
# A kernel call reads at most this many columns side by side.
BLOCK_PREDICTORS = 16
# Up to this many breaks, comparing with them all beats a binary search's mispredictions.
SCANNED_BREAKS = 32
# While counting, MEAN holds a cell's first value, and this column the sum of differences from it.
DRIFT = NUMERIC_WIDTH


class Layout(NamedTuple):
    """A node's table stacks its predictors': j owns the rows starts[j]:starts[j + 1]."""

    starts: Ints
    classes: int  # 0 for a numeric response
    has_squares: bool  # each statistic comes again under the squared weights

    @classmethod
    def of(cls, schema: Schema, codings: Sequence[Coding], rules: Rules) -> "Layout":
        sizes, classes = [c.size + 1 for c in codings], len(schema.response[0].scale.levels)
        layout = cls(starts(sizes), classes, rules.is_design_based)
        scratch = layout.has_squares * max(sizes) * classes * min(max(sizes), classes)
        if max(layout.cells, scratch) > MAX_NODE_CELLS:
            raise ValueError(
                f"The predictors' {layout.rows:,} categories by {layout.classes:,} classes make a "
                f"table of more than {MAX_NODE_CELLS:,} cells. Use fewer categories or classes."
            )
        return layout

    @property
    def rows(self) -> int:
        return int(self.starts[-1])

    @property
    def width(self) -> int:
        return CLASSES + (self.classes or NUMERIC_WIDTH - CLASSES) * (1 + self.has_squares)

    @property
    def cells(self) -> int:
        return self.rows * self.width

    def of_predictor(self, j: int) -> slice:
        return slice(self.starts[j], self.starts[j + 1])


def with_codes(schema: Schema, codings: Sequence[Coding], effort: Effort, part: Part) -> Part:
    codes = np.empty(part.x.shape, np.uint16)
    steps = codes.size + len(part.y) * sum(len(c.breaks) for c in codings) / 4
    encode = runner(_encode, steps, effort.progress)

    def encode_predictor(j: int) -> None:
        coding, is_category = codings[j], schema.predictors[j].scale.is_category
        encode(part.x[j], is_category, coding.breaks, coding.size, codes[j])
        if coding.floating_values:
            codes[j, coding.floats(part.x[j])] = coding.size

    spread(encode_predictor, range(len(codes)), effort.threads)
    return replace(part, codes=codes)


def count_tables(
    layout: Layout, nodes: Ints, node_count: int, effort: Effort, part: Part
) -> Floats:
    """The table of each of `nodes`, from the rows that end there: (nodes, rows, width)."""
    slots = np.full(node_count, NONE)
    slots[nodes] = np.arange(len(nodes))
    count = partial(_count_weighted, layout._replace(has_squares=False), slots, effort, part)
    tables = count(part.weights)
    if part.survey_weights is not None:
        tables[..., SIZE] = count(part.frequencies)[..., WEIGHT]
    if not layout.has_squares and part.squared_counts is None:
        return tables
    squared_weights, units = part.squared_weights, part.units
    if units is not None and not units.are_clusters:
        squared_weights = squared_weights * units.stratum_factors[units.row_strata]
    squared = count(squared_weights)
    tables[..., SQUARES] = squared[..., WEIGHT]
    if not layout.has_squares:
        return tables
    return np.concatenate([tables, squared[..., CLASSES:]], axis=-1)


def _count_weighted(
    layout: Layout, slots: Ints, effort: Effort, part: Part, weights: Floats | None
) -> Floats:
    """The tables of the nodes that have a slot, with `weights` as frequencies."""
    numeric = not layout.classes
    count = runner(_count, part.codes.size * (4 if numeric else 1.5), effort.progress)
    y, threads = np.ascontiguousarray(part.y), effort.threads
    weights = np.zeros(0) if weights is None else weights
    step = min(BLOCK_PREDICTORS, -(-len(part.codes) // threads))

    def count_block(first: int) -> Floats:
        # Tables of its own, so that no two threads write to one cache line.
        bounds = layout.starts[first : first + step + 1] - layout.starts[first]
        tables = np.zeros((slots.max() + 1, bounds[-1], layout.width + numeric))
        codes = part.codes[first : first + step]
        count(codes, bounds, part.ends, slots, y, weights, numeric, tables)
        return _completed(tables, numeric)

    return np.concatenate(spread(count_block, range(0, len(part.codes), step), threads), axis=1)


def _completed(tables: Floats, numeric: bool) -> Floats:
    """Fill in the columns that follow from those counted."""
    if numeric:
        drift, weight = tables[..., DRIFT], tables[..., WEIGHT]
        shift = np.divide(drift, weight, out=np.zeros_like(drift), where=weight > 0)
        tables = tables[..., :DRIFT]
        tables[..., MEAN] += shift
        tables[..., SPREAD] = np.maximum(tables[..., SPREAD] - shift * drift, 0)
    else:
        tables[..., WEIGHT] = tables[..., CLASSES:].sum(axis=-1)
    tables[..., SIZE] = tables[..., SQUARES] = tables[..., WEIGHT]
    return tables


@entry
def _encode(
    values: Floats,
    is_category: bool,
    breaks: Floats,
    size: int,
    codes: Annotated[Ints, np.uint16],
) -> None:
    if is_category:
        for row in range(len(values)):
            codes[row] = int(values[row] if values[row] < size else size)
        return
    for row in range(len(values)):
        value, low, high = values[row], 0, len(breaks)
        while high - low > SCANNED_BREAKS:
            middle = (low + high) // 2
            low, high = (middle, high) if value > breaks[middle] else (low, middle)
        code = low
        for k in range(low, high):
            code += value > breaks[k]
        codes[row] = size if value != value else code


@entry
def _count(
    codes: Annotated[Ints, np.uint16, 2],
    starts: Ints,
    ends: Ints,
    slots: Ints,
    y: Floats,
    weights: Floats,
    numeric: bool,
    tables: Annotated[Floats, 3],
) -> None:
    flat, width = tables.reshape(-1), tables.shape[2]
    for row in range(len(y)):
        slot, value = slots[ends[row]], y[row]
        if slot == NONE:
            continue
        weight = weights[row] if len(weights) else 1.0
        if numeric:
            for j in range(len(codes)):
                cell = tables[slot, starts[j] + codes[j, row]]
                if cell[WEIGHT] == 0:
                    cell[MEAN] = value
                gap = value - cell[MEAN]
                cell[WEIGHT] += weight
                cell[DRIFT] += weight * gap
                cell[SPREAD] += weight * gap * gap
        else:
            # The hottest loop. An unsigned index spares it the check for negative ones.
            offset = slot * tables.shape[1] * width + CLASSES + int(value)
            for j in range(len(codes)):
                flat[np.uint64(offset + (starts[j] + codes[j, row]) * width)] += weight
