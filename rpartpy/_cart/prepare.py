"""Sorting and binning each predictor once, and setting aside each thread's scratch space."""

import math
from typing import Any

import numpy as np

from rpartpy._cart.kernel import binning
from rpartpy._cart.kernel.binning import Binned
from rpartpy._cart.kernel.criterion import NO_BOUND, Criterion
from rpartpy._cart.kernel.ordering import DIGIT_BITS
from rpartpy._cart.kernel.state import (
    CANDIDATE,
    COLUMN,
    R_ORDERED_ROWS,
    RUN,
    SEARCH,
    UNORDERED,
    UNPLACED,
    Bounds,
    Data,
    Levels,
    Sample,
    Work,
)
from rpartpy._cart.kernel.subsets import EXHAUSTIVE_LEVELS
from rpartpy._cart.kernel.tables import lane_count
from rpartpy._cart.methods.base import kernel_weights
from rpartpy._data.design import Design
from rpartpy._data.scale import EXACT_INTEGERS
from rpartpy._jit import runner
from rpartpy._threads import spread, thread_count
from rpartpy._tree.structure import ranges
from rpartpy._types import Floats, Ints, Records

_BIN_WIDTH = 3.5  # see binning._cut_into_bins
_PAGE_BINS = 2**14  # few enough for the cache, unless one predictor has more
_BINNED_CELLS = 16_000  # in one call, if there are few rows
# A node is small up to a few rows, and this many more for each of a predictor's entries in a table.
_ROWS_PER_ENTRY = 0.15
_FEWEST_COUNTED = 30
# Past this many entries, a table must be much smaller than the data.
_MODEST_TABLE = 2**17
# Masses that range over more than this can vanish in a sum, and no bound holds.
_WIDEST_RANGE = 1e14
# A thread's scratch space is as large as two predictors, which matters with many rows. The main
# tree takes nearly as long as two folds, so with ten folds further threads would gain little.
_MANY_ROWS, _MOST_THREADS = 50_000, 6


def affordable_threads(x: Floats, n_jobs: int | None, cells: int) -> int:
    threads = thread_count(n_jobs, cells)
    return threads if x.shape[1] < _MANY_ROWS else min(threads, _MOST_THREADS)


def weighed(criterion: Criterion, design: Design) -> Criterion:
    """The criterion, told what its rows' masses allow."""
    masses = criterion.exposure if len(criterion.exposure) else np.ones(1)
    if len(criterion.multipliers):
        masses = criterion.multipliers[criterion.multipliers > 0]
    lightest, mean = masses.min(), masses.mean()
    rows, weights, are_whole = len(design), kernel_weights(design), True
    least = weights[weights > 0].min() if len(weights) else 1.0
    if len(weights):
        # `lightest` is multiplied by minbucket, which counts observations.
        lightest *= least if design.frequencies is None else 1.0
        mean *= weights.mean()
        are_whole = weights.sum() < EXACT_INTEGERS and bool((weights % 1 == 0).all())
    are_whole &= len(criterion.multipliers) > 0
    steepest = np.abs(criterion.y / masses).max() if len(criterion.exposure) else 0.0
    return criterion._replace(
        lightest=float(lightest),
        weight_range=float(weights.max(initial=0) / least),
        leverage=float(rows * mean * steepest),
        has_whole_amounts=bool(are_whole),
        exact=bool(are_whole and (masses == 1).all()),
        bound=criterion.bound if rows * mean < lightest * _WIDEST_RANGE else NO_BOUND,
    )


def prepare(design: Design, costs: Floats, criterion: Criterion, n_jobs: int | None) -> Data:
    scales, weights = [v.scale for v in design.schema.predictors], kernel_weights(design)
    is_ordered = np.array([not scale.is_category or scale.ordered for scale in scales])
    columns = np.zeros(len(scales), COLUMN)
    columns["stream"], columns["cost"] = (
        np.where(is_ordered, is_ordered.cumsum() - 1, UNORDERED),
        costs,
    )
    columns["missing"] = columns["levels"] = [len(scale.levels) for scale in scales]
    follows_r = len(design) <= R_ORDERED_ROWS and not criterion.exact
    binned = _bin(design.x, columns, np.flatnonzero(is_ordered), follows_r, n_jobs)
    counts = columns["missing"].copy()
    columns["first"] = (counts + 2).cumsum() - counts - 1
    columns["missing"] += columns["first"]
    pages = _paginate(columns)
    # This frees one copy before the next is made.
    binned = binned._replace(codes=_by_row(binned.codes, columns["first"] - columns["base"]))
    in_use = np.arange(binned.starts.shape[1]) <= counts[is_ordered, None]
    bins = ranges(columns["first"][is_ordered], counts[is_ordered] + 1)

    def by_bin(by_stream: Any) -> Any:
        joined = np.zeros(columns["missing"][-1] + 1, by_stream.dtype)
        joined[bins] = by_stream[in_use]
        return joined

    value_order = binned.first_in_r[:0]
    if is_ordered[0] and not criterion.has_whole_amounts:
        value_order = binned.first_in_r if follows_r else binned.order[0]
    return Data(
        x=design.x,
        columns=columns,
        pages=pages,
        codes=binned.codes,
        order=binned.order,
        places=_by_row(binned.places, np.zeros(len(binned.places), np.int64)),
        bin_starts=by_bin(binned.starts),
        bin_values=by_bin(binned.values),
        value_order=value_order,
        weights=weights,
        heaviest=float(weights.max(initial=0) or 1),
        has_zero_weights=not weights.all(),
        has_frequencies=design.frequencies is not None and len(weights) > 0,
    )


def _bin(x: Floats, columns: Records, ordered: Ints, follows_r: bool, n_jobs: int | None) -> Binned:
    rows, shape = x.shape[1], (len(ordered), x.shape[1])
    width = max(_BIN_WIDTH, math.sqrt(rows) / 4000)  # so that the codes fit 16 bits
    most_bins = len(ordered), min(rows, int(8 * math.sqrt(rows) / width) + rows // 16_000 + 16) + 2
    binned = Binned(
        order=np.empty(shape, np.uint32),
        codes=np.empty(x.shape, np.uint16),
        places=np.empty(shape, np.uint16),
        starts=np.empty(most_bins, np.uint32),
        values=np.empty(most_bins),
        first_in_r=np.empty(rows * follows_r, np.uint32),
    )
    for j in np.flatnonzero(columns["stream"] == UNORDERED):
        np.fmin(x[j], columns["levels"][j], out=binned.codes[j], casting="unsafe")

    def bin_some(chosen: Ints) -> None:
        keys = np.empty((len(chosen), rows), np.int64)
        keys = keys[: runner(binning.sort_or_pack, 2 * keys.size)(x, chosen, keys, columns, binned)]
        keys.sort()
        runner(binning.bin_columns, 20 * len(chosen) * rows)(
            x, chosen, keys, width, columns, binned
        )

    step = max(1, _BINNED_CELLS // rows)
    batches = [ordered[start : start + step] for start in range(0, len(ordered), step)]
    cells = binned.order.size // (1 if follows_r else 2)
    spread(bin_some, batches, affordable_threads(x, n_jobs, cells))
    return binned


def _paginate(columns: Records) -> Ints:
    """Give neighbouring predictors one `base`, so that their codes index a table directly."""
    pages, base = [0], 0
    for j, (first, missing) in enumerate(columns[["first", "missing"]].tolist()):
        if j and missing - base > _PAGE_BINS:
            columns["base"][j:] = base = first
            pages.append(j)
    return np.array([*pages, len(columns)])


def _by_row(by_column: Ints, added: Ints) -> Ints:
    """A deep node's rows are far apart, and this way each takes one or two lines of the cache."""
    by_row = np.empty(by_column.shape[::-1], np.uint16)
    runner(binning.transpose, by_row.size)(by_column, added, by_row)
    return by_row


def most_sorted(data: Data, criterion: Criterion, size: int) -> int:
    """The rows of the largest node that is quicker to search from its rows than from a table."""
    entries = len(data.bin_starts) * lane_count(len(criterion.multipliers), len(data.weights) > 0)
    if criterion.bound == NO_BOUND or entries > max(_MODEST_TABLE, size * len(data.x) // 8):
        return size
    return min(size, _FEWEST_COUNTED + int(_ROWS_PER_ENTRY * entries / len(data.x)))


def allocate_work(
    data: Data, criterion: Criterion, sample: Sample, signals: Ints, estimate_size: int, depths: int
) -> Work:
    (predictors, rows), channels = data.x.shape, max(criterion.channels, 2)
    size = max(rows, int(sample.times.sum()), int(sample.branch.root_times.sum()))
    has_weights = len(data.weights) > 0
    small, bins = most_sorted(data, criterion, size), len(data.bin_starts)
    levels = int(data.columns["levels"].max()) + 1
    lists = np.empty(size + 1 + len(data.order) * small, np.uint32)
    counted_bins, lanes = bins * (small < size), lane_count(len(criterion.multipliers), has_weights)
    return Work(
        rows=np.empty(size + 1, np.uint32),
        by_value=np.empty(size + 1, np.uint32),
        held=np.empty(size + 1, np.uint32),
        uncounted=np.empty(size + 1, np.uint32),
        times=sample.times,
        signals=signals,
        spare=lists[: size + 1],
        lists=lists,
        most_sorted=small,
        sort_keys=np.empty((2, max(small, size // 16)), np.uint64),
        digit_starts=np.empty(2**DIGIT_BITS, np.uint32),
        side=np.empty(rows, np.uint16),
        marks=np.empty(rows, np.uint8),
        marked=np.empty(depths + 1, RUN),
        tables=np.empty((depths + 1, counted_bins, lanes)),
        counted=np.zeros((counted_bins, lanes)),
        unplaced=np.zeros((counted_bins, lanes)),
        side_table=np.zeros((counted_bins, lane_count(2, has_weights))),
        search=np.zeros(1, SEARCH),
        estimate=np.zeros(estimate_size),
        row_losses=np.zeros(0),
        estimate_aside=np.empty(estimate_size),
        own=np.zeros((3, channels)),
        label_tally=np.zeros(channels, np.int64),
        groups=np.zeros((2, channels + 1)),
        found=np.zeros((2, predictors), CANDIDATE),
        sides_of_bins=np.full((2, bins), UNPLACED, np.uint8),
        ranking=np.zeros((2, predictors), np.int64),
        bounds=Bounds(
            bins=np.empty(bins),
            open_runs=np.empty(bins, np.uint32),
            open_bins=np.empty(bins, np.uint32),
            cuts=np.empty(size),
            shares=np.empty(channels),
            emphasis=np.empty(channels),
            excess=np.empty(channels),
        ),
        levels=Levels(
            table=np.zeros((levels, channels + 2)),
            present=np.empty(levels, np.uint32),
            spare=np.empty(levels, np.uint32),
            keys=np.empty(levels),
            axis=np.empty(channels),
            placed=np.empty((EXHAUSTIVE_LEVELS + 1, 2, channels + 2)),
            merits=np.empty((EXHAUSTIVE_LEVELS + 1, 2)),
            apart=np.empty(EXHAUSTIVE_LEVELS + 1),
            best_parted=np.empty(EXHAUSTIVE_LEVELS + 1),
        ),
    )
