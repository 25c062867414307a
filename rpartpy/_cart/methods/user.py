"""Methods written by users. The growth kernel runs as plain Python, and calls them."""

from typing import Any, NamedTuple, Protocol, cast, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from rpartpy._cart.kernel.criterion import Criterion, Evaluated, Losses, evaluate, total_loss
from rpartpy._cart.kernel.forcing import score_groups
from rpartpy._cart.kernel.levels import list_known
from rpartpy._cart.kernel.ordering import counted_in_order
from rpartpy._cart.kernel.search import score_predictors
from rpartpy._cart.kernel.state import (
    LEFT,
    PRIMARY,
    RIGHT,
    UNORDERED,
    UNPLACED,
    Data,
    Work,
    count_observations,
)
from rpartpy._cart.methods.base import CartMethod, Parms, Setup, kernel_weights
from rpartpy._data.design import Design
from rpartpy._jit import new_kind
from rpartpy._types import Floats, Ints

KIND = new_kind(is_compiled=False)


@runtime_checkable
class Method(Protocol):
    """A splitting rule of your own. Pass an object with these four methods as `method=`."""

    def init(self, y: Floats, offset: Floats | None, parms: Any, weights: Floats) -> ArrayLike:
        """Called once. Returns the response to use, with one row per row of `y`."""

    def eval(self, y: Any, weights: Floats) -> tuple[ArrayLike, float]:
        """A node's value (one number, or several of which the first is predicted) and its risk."""

    def split(
        self, y: Any, weights: Floats, x: Floats, continuous: bool
    ) -> tuple[ArrayLike, ArrayLike]:
        """The goodness of each candidate split on `x`, and its direction.

        For a continuous `x` the n rows come sorted. Return n - 1 goodness values, one for the cut
        after each row, and n - 1 directions: -1 sends the lower values left, +1 right.
        For a factor `x` holds level codes. Return m - 1 goodness values, and the m codes present
        in some order; candidate i sends the first i + 1 of them left.
        """

    def error(self, y: Any, value: Any) -> ArrayLike:
        """Each row's loss when it is predicted by a node's value, for cross-validation."""


class _Own(NamedTuple):
    """In place of `Criterion.parms`."""

    written: Method
    y: np.ndarray
    weights: Floats


class Written(CartMethod):
    name, title = "user", "User-defined tree"

    def __init__(self, written: object = None) -> None:
        self.written = written

    def prepared(self, design: Design, parms: Any, options: Parms) -> Setup:
        return self.set_up(design, parms)

    def set_up(self, design: Design, parms: Any) -> Setup:
        method = self.written
        if not isinstance(method, Method) or isinstance(method, type):
            raise TypeError(
                'method must be "class", "anova", "poisson", "exp", or an object with the methods '
                f"init, eval, split and error (see rpartpy.Method), not {method!r:.60}."
            )
        weights = uneven if len(uneven := kernel_weights(design)) else np.ones(len(design))
        y = np.column_stack(design.y) if len(design.y) > 1 else design.y[0].copy()
        offset = None if design.offset is None else design.offset.copy()
        y = np.asarray(method.init(y, offset, parms, weights.copy()))
        if y.shape[:1] != (len(design),):
            raise ValueError(
                f"The method's init must return {len(design)} rows, not shape {y.shape}."
            )
        size = np.size(method.eval(y.copy(), weights.copy())[0])
        # Its parms may be anything, even one value per row, and no report needs them.
        return Setup(design, Criterion(KIND, parms=cast(Any, _Own(method, y, weights))), size, {})

    def take_rows(self, criterion: Criterion, rows: Ints, weights: Floats) -> Criterion:
        state = cast(Any, criterion.parms)
        return criterion._replace(parms=state._replace(y=state.y[rows], weights=weights))


def _numbers(name: str, values: ArrayLike, count: int) -> Floats:
    array = np.asarray(values, dtype=float).ravel()
    if len(array) != count:
        raise ValueError(f"The method returned {len(array)} {name} where {count} were needed.")
    return array


@evaluate.case(KIND)
def _evaluate(method: Any, data: Data, work: Work, rows: Ints, is_root: bool) -> Evaluated:
    y, weights = method.parms.y[rows], method.parms.weights[rows]
    weight, pure = weights.sum(), bool((y == y[0]).all())  # before eval can overwrite them
    value, risk = method.parms.written.eval(y, weights)
    if not 0 <= risk < np.inf:
        raise ValueError(f"The method's eval must return a finite risk of at least 0, not {risk}.")
    work.estimate[:] = _numbers("values from eval", value, len(work.estimate))
    return Evaluated(weight, work.estimate[0], float(risk), pure)


@total_loss.case(KIND)
def _total_loss(
    method: Any, data: Data, work: Work, rows: Ints, value: float, held_out: bool
) -> Losses:
    if not len(rows):
        return Losses(0.0, 0.0)
    estimate = work.estimate.copy() if len(work.estimate) > 1 else value
    losses = _numbers(
        "errors", method.parms.written.error(method.parms.y[rows], estimate), len(rows)
    )
    if len(work.row_losses):
        work.row_losses[rows] = losses
    return Losses(
        float(losses @ method.parms.weights[rows]), float(losses**2 @ method.parms.weights[rows])
    )


@score_predictors.case(KIND)
def _score_predictors(
    method: Any, data: Data, work: Work, node: Any, table: Floats, most: int
) -> None:
    minbucket = work.search[0]["minbucket"]
    for j, column in enumerate(data.columns):
        continuous = column["stream"] != UNORDERED
        rows = work.lists[(counted_in_order if continuous else list_known)(data, work, node, j)]
        x, found = data.x[j, rows], work.found[PRIMARY, j]
        found["score"], found["count"] = 0.0, count_observations(data, rows)
        if found["count"] < 2 * minbucket or (x == x[0]).all():
            continue
        goodness, direction = method.parms.written.split(
            method.parms.y[rows], method.parms.weights[rows], x.copy(), continuous
        )
        counts = data.weights[rows] if data.has_frequencies else np.ones(len(rows))
        if continuous:
            goodness = _choose_cut(goodness, direction, x, counts, minbucket, found)
        else:
            sides = work.sides_of_bins[PRIMARY, column["first"] : column["missing"]]
            goodness = _choose_levels(goodness, direction, x, counts, minbucket, sides)
        found["score"] = goodness / column["cost"]


@score_groups.case(KIND)
def _score_groups(method: Any, data: Data, work: Work, node: Any, rows: Ints, found: Any) -> float:
    """The method sees them as a predictor with two values."""
    rows = rows[work.side[rows].argsort(kind="stable")]
    y, weights, x = method.parms.y[rows], method.parms.weights[rows], work.side[rows].astype(float)
    goodness, direction = method.parms.written.split(y, weights, x.copy(), True)
    return _choose_cut(goodness, direction, x, np.ones(len(x)), 1, found)


def _best(
    goodness: ArrayLike, allowed: Any, sizes: Floats | Ints, minbucket: int
) -> tuple[int, float]:
    """The first best candidate with `minbucket` rows each way. `sizes` ends with all the rows."""
    scores = _numbers("goodness values", goodness, len(sizes) - 1)
    allowed = allowed & (sizes[:-1] >= minbucket) & (sizes[-1] - sizes[:-1] >= minbucket)
    scores = np.where(allowed & (scores > 0), scores, 0)
    return int(scores.argmax()), scores.max()


def _choose_cut(
    goodness: ArrayLike, direction: ArrayLike, x: Floats, counts: Floats, minbucket: int, found: Any
) -> float:
    position, score = _best(goodness, x[1:] != x[:-1], counts.cumsum(), minbucket)
    found["low"], found["high"] = x[position], x[position + 1]
    found["below"] = LEFT if _numbers("directions", direction, len(x) - 1)[position] < 0 else RIGHT
    return score


def _choose_levels(
    goodness: ArrayLike,
    order: ArrayLike,
    x: Floats,
    row_counts: Floats,
    minbucket: int,
    sides: Ints,
) -> float:
    counts = np.bincount(x.astype(np.intp), row_counts)
    levels = np.asarray(order).astype(np.intp).ravel()
    if not np.array_equal(np.sort(levels), np.flatnonzero(counts)):
        raise ValueError("For a factor, the method's split must return each code in x just once.")
    position, score = _best(goodness, True, np.cumsum(counts[levels]), minbucket)
    sides[:] = UNPLACED
    sides[levels] = np.where(np.arange(len(levels)) <= position, LEFT, RIGHT)
    return score
