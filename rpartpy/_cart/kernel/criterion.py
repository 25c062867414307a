"""What the search needs of a method: a response to add up, and the hooks that judge the sums.

Each row adds an amount to one channel, and a mass, so one search serves every method:

    response    channel   amount                            mass
    labelled    label     w                                 the label's multiplier * w
    measured    0         y * w, less the mean if centred   exposure * w

Sums run left to right and formulas keep their parentheses, because R breaks exact ties between
candidates by the last bit of these very expressions.
"""

from typing import Annotated, NamedTuple

import numpy as np

from rpartpy._cart.kernel.state import Data, Work, weight_of
from rpartpy._jit import inlined, kernel, switched
from rpartpy._types import Floats, Ints, Matrix

# What a method may promise of its gain, so that the search can pass over cuts and subsets: that it
# is the sum of squares between the two groups; that it is their Poisson divergence; or that the
# merit is the mass of one label in each group.
NO_BOUND, SQUARES, DIVERGENCE, ONE_LABEL_EACH = range(4)
# Past R_ORDERED_ROWS, a node of more rows than this may take its risk from a quicker formula than
# R's, unless the risk is under this share of the sums that it is the difference of.
SUMMED_ROWS, LEAST_SHARE = 200, 1e-2


class Criterion(NamedTuple):
    """The defaults promise nothing, so every cut and every subset of levels is tried."""

    kind: int  # which method's hooks to call
    channels: int = 1
    labels: Annotated[Ints, np.uint16] = np.zeros(0, np.uint16)
    multipliers: Floats = np.zeros(0)
    y: Floats = np.zeros(0)
    exposure: Floats = np.zeros(0)  # empty when all are 1
    is_centred: bool = False
    bound: int = NO_BOUND
    # 1 or -1 if the best subset of levels is a prefix of their ascending or descending means.
    level_order: int = 0
    # The method's own: which of its merits to use, and whatever else its hooks read.
    variant: int = 0
    parms: Matrix = np.zeros((0, 0))
    # Worked out from the above and the weights, by `prepare.weighed`.
    lightest: float = 0.0  # no row that counts has less mass
    weight_range: float = 0.0  # the highest weight over the lowest that counts
    leverage: float = 0.0  # all the exposure at the highest rate
    has_whole_amounts: bool = False  # so the order in which they are summed cannot matter
    exact: bool = False  # and the masses are whole too


def labelled(kind: int, labels: Ints, multipliers: Floats) -> Criterion:
    return Criterion(kind, len(multipliers), labels, multipliers)


class Evaluated(NamedTuple):
    weight: float
    value: float
    risk: float
    is_pure: bool


class Losses(NamedTuple):
    total: float
    squares: float


@switched
def evaluate(method: Criterion, data: Data, work: Work, rows: Ints, is_root: bool) -> Evaluated:
    """A node's value and risk. All that it predicts goes in `work.estimate`."""
    raise NotImplementedError


@switched
@kernel
def evaluate_totals(method: Criterion, work: Work, totals: Floats, center: float) -> Evaluated:
    """As `evaluate`, from a table's lanes. A method that needs the rows gives no weight."""
    return Evaluated(0.0, 0.0, 0.0, False)


@switched
def total_loss(
    method: Criterion, data: Data, work: Work, rows: Ints, value: float, held_out: bool
) -> Losses:
    """Weighted sums of the rows' loss and squared loss, at the node last evaluated.

    Each row's loss also goes in `work.row_losses`, unless that is empty. `add_loss` does both.
    """
    raise NotImplementedError


@switched
def merit(method: Criterion, groups: Floats) -> float:
    """How good it is to part two groups that both have mass; higher is better.

    Each row of `groups` starts with a group's amounts by channel, and then its mass.
    """
    raise NotImplementedError


@switched
def unsplit_merit(method: Criterion, groups: Floats) -> float:
    """The merit to beat, when the second group still holds every row."""
    raise NotImplementedError


@switched
def improvement(method: Criterion, gain: float, risk: float) -> float:
    """A gain in merit, on the scale that is reported. It must be in proportion to the gain."""
    raise NotImplementedError


@inlined
def add_loss(data: Data, work: Work, row: int, loss: float, total: float, squares: float) -> Losses:
    """Return the sums with the row's loss added. A row of weight 0 adds nothing, even infinity."""
    if len(work.row_losses):
        work.row_losses[row] = loss
    weight = weight_of(data, row)
    if weight > 0:
        return Losses(total + loss * weight, squares + loss * loss * weight)
    return Losses(total, squares)


@inlined
def is_labelled(method: Criterion) -> bool:
    return len(method.multipliers) > 0


@inlined
def merit_if_parted(method: Criterion, groups: Floats) -> float:
    has_both = groups[0, method.channels] > 0 and groups[1, method.channels] > 0
    return merit(method, groups) if has_both else -np.inf


@inlined
def contribution(
    method: Criterion, data: Data, row: int, center: float
) -> tuple[int, float, float]:
    """A row's channel, amount and mass."""
    w = weight_of(data, row)
    if is_labelled(method):
        return int(method.labels[row]), w, method.multipliers[method.labels[row]] * w
    amount = method.y[row] - center if method.is_centred else method.y[row]
    return 0, amount * w, method.exposure[row] * w if len(method.exposure) else w


@inlined
def count_labels(method: Criterion, tally: Ints, rows: Ints, counts: Floats) -> None:
    """Add the number of `rows` with each label to `counts`. `tally` is kept zeroed."""
    if method.channels == 2:
        seconds = 0
        for row in rows:
            seconds += int(method.labels[row])
        counts[0], counts[1] = counts[0] + (len(rows) - seconds), counts[1] + seconds
        return
    if method.channels > 8:
        for row in rows:
            tally[method.labels[row]] += 1
        for k in range(method.channels):
            counts[k] += tally[k]
            tally[k] = 0
        return
    # Up to eight small counters fit one register, which adds far faster than memory does.
    for start in range(0, len(rows), 127):
        packed = 0
        for position in range(np.uint64(start), np.uint64(min(start + 127, len(rows)))):
            packed += 1 << 8 * int(method.labels[rows[position]])
        for k in range(method.channels):
            counts[k] += packed >> 8 * k & 255


@inlined
def common_response(method: Criterion, data: Data, rows: Ints) -> float:
    """The measured response per exposure that all rows of some weight share, or NaN."""
    common = np.nan
    for row in rows:
        if weight_of(data, row) > 0:
            own = method.y[row] / method.exposure[row] if len(method.exposure) else method.y[row]
            if own != common and not np.isnan(common):
                return np.nan
            common = own
    return common


@inlined
def lead_of_first(method: Criterion, groups: Floats) -> float:
    """How much higher the first group's response is. The lower one goes left."""
    first_mass, second_mass = groups[0, method.channels], groups[1, method.channels]
    if not is_labelled(method):
        return groups[0, 0] / first_mass - groups[1, 0] / second_mass
    first = second = 0.0
    for k in range(method.channels):
        first += k * (method.multipliers[k] * groups[0, k] / first_mass)
        second += k * (method.multipliers[k] * groups[1, k] / second_mass)
    return first - second
