"""The arrays and records that the kernels share. Their dtypes are declared here, once."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from rpartpy._jit import inlined
from rpartpy._types import Floats, Ints, Matrix, Records

LEFT, RIGHT, UNPLACED = 0, 1, 2
MAIN = -1  # in place of a fold's number: the tree grown on every row

# Up to this many rows, equal values are taken in R's order. Finding it costs about a fiftieth of
# R's own time, which would halve our lead on large data.
R_ORDERED_ROWS = 20_000

# The two rows of Work.found, Work.sides_of_bins and Work.ranking.
PRIMARY, SURROGATE = 0, 1

# Why a node is a leaf.
SPLIT, MINSPLIT, MAXDEPTH, PURE, SMALL_RISK, NO_CANDIDATE, SMALL_GAIN = range(7)
PRUNED, SNIPPED, UNGROWN = range(7, 10)


def _record(*groups: str) -> np.dtype:
    """From groups such as "f8: low high"."""
    parts = [group.split(": ") for group in groups]
    return np.dtype([(name, kind) for kind, names in parts for name in names.split()], align=True)


# The predictors share one numbering of their bins, and a factor's bins are its levels. Each has an
# empty bin, then its own from `first` on, then one for its missing values.
COLUMN = _record(
    "i8: first missing has_missing has_ties",
    "i8: base",  # the bin that its codes count from
    "i8: stream",  # its row of Data.order, or UNORDERED
    "i8: levels",  # declared levels of a factor, ordered or not; 0 for numbers
    "f8: cost",
)
UNORDERED = -1
# A predictor's best split so far.
CANDIDATE = _record(
    "f8: merit rival",  # the best and the next best
    "f8: score at_most",  # the improvement, or a surrogate's agreement
    "f8: doubt",  # how far R's rounding might take the score from ours
    "f8: low high cut",  # the values on each side of the cut; `high` is NaN if it lies past `bin`
    "f8: adj",
    "i8: bin count is_searched",
    "i8: below",  # the side that values under the cut go to
    "i8: open_stop",  # the end of its part of Bounds.open_bins
    "i8: is_close",  # to another split, so that rounding may decide between them
    "i8: is_unsure",  # R might try the levels in another order, with any result
)
# The search in hand.
SEARCH = _record(
    "f8: best_improvement",  # in the whole tree
    "i8: role minbucket",
    "f8: base",  # the risk that an improvement may be a share of; 0 for `weight`
    "f8: majority",  # the share that a surrogate must beat
    "i8: is_unseen",  # whether the split matters only for where it sends the rows
    "i8: uncounted",  # how many of the node's rows to pass over
    # The rest is of the predictor in hand, and its rows that count.
    "i8: as_in_r",  # whether the groups are summed in R's order
    "i8: count",
    "f8: mass center spread emphasis unsplit",
    "f8: weight",  # of the two sides, as R adds them up for a surrogate
    "f8: rate",  # the amount per mass, in the units of the node's table
    "f8: tolerance",  # a difference in merit that could be rounding error
    "f8: bar",  # a lesser gain is of no use
)
SPLIT_RECORD = _record("i4: variable runs", "i8: count", "f8: score adj cut")
BRANCH_RUN = _record("i2: branch", "u2: end")  # for the bins or levels before `end`
NODE = _record(
    "i8: number branch_start branch_stop",
    "f8: weight value risk ceiling budget complexity kept_risk",
    # Weighted sums of loss and squared loss: of all scored rows, and of those that stay here.
    "f8: loss squared_loss stay_loss stay_squared_loss stay_risk",
    # Its table's amounts are less this mean, and are what is left of a node as large as this.
    "f8: center counted_weight counted_risk counted_rows",
    "i4: parent right depth",  # the left child is the next node
    # A node's rows are one run of Work.rows: those sent left, right, then those that stay.
    "i4: start middle stay stop held_start held_middle held_stay held_stop",
    "i4: kept_splits split_start split_stop surrogates competitors default reason",
    "i4: table has_handed_down",  # which of Work.tables is its own, or SORTED
    "i4: sorted_from",  # the `start` of the node whose rows were sorted
    "i4: smaller",  # the side whose rows are counted; the other's totals are what is left
    "i4: is_counted",  # whether it handed its table down at once, whatever its children needed
    "f8: right_cost",  # the least that the right child's subtree can cost
)
SORTED = 254  # a small node has no table, and this leaves its rows a mark that no table has
# All that a cp table needs of a node. It is a leaf at thresholds from `low` up to `high`.
SPAN = _record(
    "f8: low high value loss squared_loss stay_loss stay_squared_loss",
    "i4: up fold",  # how many spans back its parent's is
)
RUN = _record("i8: start stop")
Rows = Annotated[Ints, np.uint32]


class Data(NamedTuple):
    """The training data, prepared once and read by every thread."""

    x: Matrix  # (predictors, rows)
    columns: Annotated[Records, COLUMN]
    pages: Ints  # where each run of predictors with the same `base` starts, and the last one stops
    codes: Annotated[Ints, np.uint16, 2]  # (rows, predictors): the bin, less `base`
    order: Annotated[Ints, np.uint32, 2]  # (streams, rows): by ascending value, missing last
    places: Annotated[Ints, np.uint16, 2]  # (rows, streams): the row's place in its bin's order
    bin_starts: Rows  # in `order`
    bin_values: Floats  # NaN for a bin of several values
    value_order: Rows  # in which R sums a node's value; empty if that is the rows' own, or moot
    weights: Floats  # empty when all are 1
    heaviest: float
    has_zero_weights: bool
    has_frequencies: bool  # the weights count observations, in the size limits too


class Force(NamedTuple):
    """The split that a branch must start with."""

    variable: int = -1
    cut: float = 0.0
    groups: Ints = np.zeros(0, np.int64)  # 0, 1 or UNPLACED for each level of an unordered factor


class Branch(NamedTuple):
    """Where in a tree to start growing."""

    number: int = 1
    depth: int = 0
    root_times: Ints = np.zeros(0, np.int64)  # below the root, the whole tree's `Sample.times`
    force: Force = Force()


class Sample(NamedTuple):
    """Which rows to grow on, and from which node."""

    times: Ints  # how often each row is taken; empty when all are taken once
    folds: Annotated[Ints, np.int32]  # per row; empty without cross-validation
    fold_shares: Floats  # each fold's training weight over the previous fold's
    branch: Branch


class Rules(NamedTuple):
    minsplit: int
    minbucket: int
    maxdepth: int
    maxcompete: int
    maxsurrogate: int
    usesurrogate: int
    surrogatestyle: int
    cp: float


class Bounds(NamedTuple):
    """Ceilings on the gain, and what goes into them."""

    bins: Floats
    open_runs: Rows  # the last bin of each run that could win
    open_bins: Rows  # from each predictor's first bin on, those that could win
    cuts: Floats  # by the row before the cut
    shares: Floats  # each label's, of the mass
    emphasis: Floats  # each label's weight in a sum of squares
    excess: Floats  # each label's mass in the first group, beyond its share


class Levels(NamedTuple):
    """For searching one factor."""

    table: Matrix  # (levels, channels + 2): amounts, mass and rows; kept zeroed
    present: Rows
    spare: Rows  # for sorting them
    keys: Floats  # to sort them by
    axis: Floats  # the first principal component of the levels' shares
    placed: Annotated[Floats, 3]  # by level: the groups once it and all later levels are placed
    merits: Matrix  # of each of those groups alone
    apart: Floats  # by count: the merit of all later levels, each in a group of its own
    best_parted: Floats  # by count: the highest merit of that many first levels, in two groups


class Work(NamedTuple):
    """One thread's scratch space."""

    rows: Rows  # ascending within each node
    by_value: Rows  # the same in Data.value_order
    held: Rows  # the rows left out of this fold
    uncounted: Rows  # a node's rows that its split cannot place, or a surrogate learn from
    times: Ints  # the sample's
    signals: Ints  # shared by the threads
    spare: Rows  # a passing list of rows, which is the start of `lists`
    lists: Rows  # after `spare`, a small node's rows in each stream's order
    most_sorted: int  # the rows of a small node
    sort_keys: Annotated[Ints, np.uint64, 2]  # (2, rows)
    digit_starts: Rows
    side: Annotated[Ints, np.uint16]  # (rows,)
    marks: Annotated[Ints, np.uint8]  # (rows,): 1 + the table that counts it, or 0
    marked: Annotated[Records, RUN]  # by table: the run of `rows` that was last given its mark
    tables: Annotated[Floats, 3]  # (depths, bins, lanes)
    counted: Matrix  # (bins, lanes): rows on their way into or out of a table; kept zeroed
    unplaced: Matrix  # the same, for the rows that a primary split cannot place
    side_table: Matrix  # (bins, lanes): the node's rows, with their sides as labels
    search: Annotated[Records, SEARCH]  # one record
    estimate: Floats  # what the current node predicts, in full
    row_losses: Floats  # (rows,): what `total_loss` last gave each row; empty unless needed
    estimate_aside: Floats  # the same, while other rows are evaluated
    own: Matrix  # (3, channels), for the method's hooks alone
    label_tally: Ints  # kept zeroed
    groups: Matrix  # (2, channels + 1): a candidate's two groups; amounts, then mass
    found: Annotated[Records, CANDIDATE, 2]  # (2, predictors)
    sides_of_bins: Annotated[Ints, np.uint8, 2]  # (2, bins)
    ranking: Annotated[Ints, 2]  # (2, predictors)
    bounds: Bounds
    levels: Levels


# The `signals` array: a request to stop, then the rows finished so far in each tree.
CANCELLED, MAIN_PROGRESS = 0, 1


@inlined
def weight_of(data: Data, row: int) -> float:
    return data.weights[row] if len(data.weights) else 1.0


@inlined
def get_frequency(data: Data, row: int) -> int:
    """Return the number of observations that the row stands for."""
    return int(data.weights[row]) if data.has_frequencies else 1


@inlined
def count_observations(data: Data, rows: Ints) -> int:
    if not data.has_frequencies:
        return len(rows)
    total = 0
    for row in rows:
        total += get_frequency(data, row)
    return total


@inlined
def bin_of(data: Data, row: Any, j: Any) -> int:
    return data.columns[j]["base"] + data.codes[row, np.uint64(j)]


@inlined
def cut_between(low: float, high: float) -> float:
    """A finite cut with low < cut <= high: their midpoint, unless that rounds or overflows."""
    middle = (low + high) / 2
    if low < middle and np.isfinite(middle):
        return middle
    if np.isfinite(high):
        return high
    return min(low + max(1.0, abs(low)), 1.7976931348623157e308) if np.isfinite(low) else 0.0
