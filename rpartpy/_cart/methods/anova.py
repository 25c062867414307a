"""Regression trees: a node predicts its mean, and a split lowers the sum of squares."""

import math

from rpartpy._cart.kernel import criterion
from rpartpy._cart.kernel.criterion import (
    LEAST_SHARE,
    SQUARES,
    SUMMED_ROWS,
    Criterion,
    Evaluated,
    Losses,
    add_loss,
    common_response,
)
from rpartpy._cart.kernel.state import R_ORDERED_ROWS, Data, Work, weight_of
from rpartpy._cart.kernel.tables import AMOUNT, MASS, SQUARE
from rpartpy._cart.methods.base import CartMethod, Parms, Setup
from rpartpy._data.design import Design
from rpartpy._jit import inlined, new_kind
from rpartpy._tree.model import Model, Training
from rpartpy._types import Floats, Ints

KIND = new_kind()
# Squares of a response beyond this, or of its inverse, leave the range of a double.
_LARGEST_SPREAD = 1e140
# A response this many times its own range from zero is fitted as a difference from its minimum.
_FAR_FROM_ZERO = 1e9


class Anova(CartMethod):
    name, title, predicts, default_for = "anova", "Regression tree", "mean", "numbers"
    improves_by_share = True
    node_text = "  mean={value}, MSE={mean_loss}"

    def criterion_text(self, parms: Parms) -> str:
        return "to lower the sum of squares most"

    def set_up(self, design: Design, parms: Parms) -> Setup:
        self.check_numbers(design)
        y = design.y[0] if design.offset is None else design.y[0] - design.offset
        lowest, highest = float(y.min()), float(y.max())
        spread, shift, unit = highest - lowest, 0.0, 1.0
        if spread and not 1 / _LARGEST_SPREAD < spread < _LARGEST_SPREAD:
            raise ValueError(
                f"The response spans {spread:.3g}, whose square cannot be computed. Rescale it."
            )
        if abs(lowest) > _FAR_FROM_ZERO * spread:
            shift = lowest
        if spread and not 1e-20 < spread < 1e20:
            unit = 2.0 ** math.frexp(spread)[1]
        if shift or unit != 1:
            y = (y - shift) / unit
        own = Criterion(KIND, y=y, is_centred=True, bound=SQUARES, level_order=1)
        return Setup(design, own, 1, {}, shift, unit)

    def node_tables(self, estimates: Floats, setup: Setup) -> tuple[Floats, Floats, Floats]:
        return estimates[:, :0], estimates[:, :0], estimates[:, :0]

    def residuals(self, model: Model, parms: Parms, training: Training, kind: str) -> Floats:
        (y,), offset, fitted = training.design.y, training.design.offset, model.value[training.ends]
        return y - (fitted if offset is None else fitted + offset)

    def risk_meaning(self, model: Model, parms: Parms, is_cross_validated: bool) -> None:
        return None

    def could_give(self, model: Model, parms: Parms, estimates: Floats) -> bool:
        return not parms


@criterion.evaluate.case(KIND)
def _evaluate(method: Criterion, data: Data, work: Work, rows: Ints, is_root: bool) -> Evaluated:
    total = weight = 0.0
    if len(method.y) > R_ORDERED_ROWS and len(rows) > SUMMED_ROWS:
        first, squares = method.y[rows[0]], 0.0
        for row in rows:
            deviation, w = method.y[row] - first, weight_of(data, row)
            total, squares, weight = total + deviation * w, squares + deviation**2 * w, weight + w
        quick = _from_deviations(work, first, total, squares, weight)
        if quick.risk > LEAST_SHARE * squares:
            return quick
        total = weight = 0.0
    for row in rows:
        total += method.y[row] * weight_of(data, row)
        weight += weight_of(data, row)
    # The mean of equal values can round away from them, and leave a risk of pure noise.
    common = common_response(method, data, rows)
    mean = total / weight if math.isnan(common) else common
    risk = 0.0
    for row in rows:
        deviation = method.y[row] - mean
        risk += deviation * deviation * weight_of(data, row)
    work.estimate[0] = mean
    return Evaluated(weight, mean, risk, not math.isnan(common))


@criterion.evaluate_totals.case(KIND)
def _evaluate_totals(method: Criterion, work: Work, totals: Floats, center: float) -> Evaluated:
    return _from_deviations(work, center, totals[AMOUNT], totals[SQUARE], totals[MASS])


@inlined
def _from_deviations(
    work: Work, center: float, total: float, squares: float, weight: float
) -> Evaluated:
    drift = total / weight
    mean = work.estimate[0] = center + drift
    return Evaluated(weight, mean, squares - total * drift, False)


@criterion.total_loss.case(KIND)
def _total_loss(
    method: Criterion, data: Data, work: Work, rows: Ints, value: float, held_out: bool
) -> Losses:
    total = squares = 0.0
    for row in rows:
        loss = (method.y[row] - value) * (method.y[row] - value)
        total, squares = add_loss(data, work, row, loss, total, squares)
    return Losses(total, squares)


@criterion.merit.case(KIND)
def _merit(method: Criterion, groups: Floats) -> float:
    return groups[0, 0] * groups[0, 0] / groups[0, 1] + groups[1, 0] * groups[1, 0] / groups[1, 1]


@criterion.unsplit_merit.case(KIND)
def _unsplit_merit(method: Criterion, groups: Floats) -> float:
    return 0.0


@criterion.improvement.case(KIND)
def _improvement(method: Criterion, gain: float, risk: float) -> float:
    return gain / risk
