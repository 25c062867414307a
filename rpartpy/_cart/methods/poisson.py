"""Rate trees: a node predicts events per unit of exposure, and a split lowers the deviance."""

import math
from dataclasses import replace
from typing import ClassVar

import numpy as np

from rpartpy._cart.kernel import criterion
from rpartpy._cart.kernel.criterion import (
    DIVERGENCE,
    LEAST_SHARE,
    SUMMED_ROWS,
    Criterion,
    Evaluated,
    Losses,
    add_loss,
    common_response,
)
from rpartpy._cart.kernel.state import R_ORDERED_ROWS, Data, Work, weight_of
from rpartpy._cart.methods.base import CartMethod, Parms, Setup, kernel_weights
from rpartpy._data.design import Design
from rpartpy._jit import inlined, new_kind
from rpartpy._messages import choice, number
from rpartpy._tree.model import Model, Training
from rpartpy._types import Floats, Ints

KIND = new_kind()
_ERRORS = ("deviance", "sqrt")
_SQRT = _ERRORS.index("sqrt")


class Poisson(CartMethod):
    name, title, predicts, default_for = "poisson", "Rates regression tree", "rate", "cbind"
    response_forms: ClassVar[tuple[str, ...]] = ("", "cbind", "Surv")
    parm_names, aim = ("shrink", "method"), "to lower the Poisson deviance most"
    node_text = "  events={events},  estimated rate={value} , mean deviance={mean_loss}"

    def set_up(self, design: Design, parms: Parms) -> Setup:
        self.check_numbers(design)
        # New rows may all be 1, which does not show how they are coded.
        is_survival = design.schema.response_form == "Surv"
        counts_from_1 = design.has_status_from_1 or (is_survival and design.y[1].max() == 2)
        coding = {"event": 2.0} if counts_from_1 else {}
        (exposure, events), weights = self.outcome(design, coding), kernel_weights(design)
        if not (events * weights if len(weights) else events).any():
            raise ValueError(
                "The response has no events, so there is no rate to fit. Check its coding."
            )
        error = choice("method in parms:", parms.get("method", "deviance"), _ERRORS)
        shrink = number("shrink", parms.get("shrink", float(error == "deviance")), 0, 1e100)
        prior_events = 1 / max(shrink * shrink, 1e-200) if shrink else 0.0
        own = Criterion(
            KIND,
            y=events,
            exposure=exposure,
            bound=DIVERGENCE,
            level_order=-1,
            variant=_ERRORS.index(error),
            parms=np.append(prior_events, _saturated(events, exposure))[None],
        )
        return Setup(design, own, 2, {"shrink": shrink, "method": error, **coding})

    def take_rows(self, criterion: Criterion, rows: Ints, weights: Floats) -> Criterion:
        taken = super().take_rows(criterion, rows, weights)
        parms = np.append(criterion.parms[0, 0], _saturated(taken.y, taken.exposure))
        return taken._replace(parms=parms[None])

    def outcome(self, design: Design, parms: Parms) -> tuple[Floats, Floats]:
        if "event" in parms and (design.y[1] == 1).all():
            design = replace(design, y=(design.y[0], design.y[1] - 1))
        return self.exposure_and_events(design)

    def exposure_and_events(self, design: Design) -> tuple[Floats, Floats]:
        exposure, events = design.y if len(design.y) == 2 else (np.ones(len(design)), design.y[0])
        for bad, rule in (
            (exposure <= 0, "Times must be above 0"),
            (events < 0, "Events cannot be negative"),
        ):
            if bad.any():
                raise ValueError(
                    f"{rule}; see rows {design.rows_where(bad)}. Correct or drop them."
                )
        if design.schema.response_form == "Surv":
            events = _read_status(events, design)
        exposure = self.rescaled(exposure, events, design.frequencies)
        if design.offset is not None:
            with np.errstate(over="ignore"):
                exposure = exposure * np.exp(design.offset)
            if not (np.isfinite(exposure) & (exposure > 0)).all():
                raise ValueError("exp(offset) is out of range. Give the offset on the log scale.")
        return exposure, events

    def rescaled(self, time: Floats, events: Floats, frequencies: Floats | None) -> Floats:
        return time

    def outputs(self, estimates: Floats) -> dict[str, Floats]:
        _, events = estimates.T
        return {"events": events}

    def residuals(self, model: Model, parms: Parms, training: Training, kind: str) -> Floats:
        exposure, events = self.exposure_and_events(training.design)
        expected = model.value[training.ends] * exposure
        excess = events - expected
        if kind == "usual":
            return excess
        with np.errstate(divide="ignore", invalid="ignore"):
            if kind == "pearson":
                return np.where(excess == 0, 0, excess / np.sqrt(expected))
            deviance = 2 * (np.where(events > 0, events * np.log(events / expected), 0) - excess)
        return np.sign(excess) * np.sqrt(np.maximum(deviance, 0))

    def criterion_text(self, parms: Parms) -> str:
        shrink = parms["shrink"]
        shrinkage = f", and rates were shrunk toward the overall one (shrink = {shrink:g})"
        return self.aim + shrinkage * bool(shrink)

    def risk_meaning(self, model: Model, parms: Parms, is_cross_validated: bool) -> str:
        other = "; held out, it is the squared error of the roots of the counts instead"
        is_other = is_cross_validated and parms["method"] == "sqrt"
        return f"the {model.mean_word} deviance per row{other * is_other}"

    def advice(self, setup: Setup, folds: int, values: Floats, xerror: Floats) -> str | None:
        if setup.parms["shrink"] == 0 and not (values.all() and np.isfinite(xerror).all()):
            return (
                "With shrink=0 a node without events predicts a rate of 0, under which any event "
                "has "
                'infinite deviance. Pass parms={"shrink": 1} to keep rates above 0.'
            )
        if not np.isfinite(xerror).all():
            return (
                "One fold holds every event, so the others predict a rate of 0 and xerror is "
                "infinite. Cross-validation needs more events; pass xval=0 to skip it."
            )
        return None

    def could_give(self, model: Model, parms: Parms, estimates: Floats) -> bool:
        return parms.keys() - {"event"} == set(self.parm_names) and estimates.shape[1] == 2


def _saturated(events: Floats, exposure: Floats) -> Floats:
    """For large data, the part of each row's half deviance that no rate changes."""
    if len(events) <= R_ORDERED_ROWS:
        return np.zeros(0)
    return events * np.log(np.where(events > 0, events / exposure, 1))


def _read_status(status: Floats, design: Design) -> Floats:
    """1 for an event and 0 for a censored time, from 0/1, 1/2 or booleans."""
    events = status - (status.max() == 2)
    bad = (events != 0) & (events != 1)
    if bad.any():
        raise ValueError(
            "The status in Surv(time, status) must be 0/1, 1/2 or False/True, with the higher "
            f"value for an event; see rows {design.rows_where(bad)}. To pick one code, write "
            "Surv(time, status == 2)."
        )
    return events


@criterion.evaluate.case(KIND)
def _evaluate(method: Criterion, data: Data, work: Work, rows: Ints, is_root: bool) -> Evaluated:
    events = exposure = weight = 0.0
    for row in rows:
        w = weight_of(data, row)
        events += method.y[row] * w
        exposure += method.exposure[row] * w
        weight += w
    is_pure = not math.isnan(common_response(method, data, rows))
    # Rates are shrunk towards the root's, by adding these events and this exposure.
    prior_events, prior_exposure = method.parms[0, 0], work.own[0]
    if is_root:
        prior_exposure[0] = prior_events / (events / exposure) if prior_events > 0 else 0
    rate = (events + prior_events) / (exposure + prior_exposure[0])
    risk, saturated = 0.0, method.parms[0, 1:]
    if len(saturated) and len(rows) > SUMMED_ROWS and events > 0:
        for row in rows:
            risk += saturated[row] * weight_of(data, row)
        risk += rate * exposure - events * (math.log(rate) + 1)
        risk *= risk > LEAST_SHARE * events * (abs(math.log(rate)) + 1)
    if not (risk or (is_pure and is_root)):
        for row in rows:
            w, own, expected = weight_of(data, row), method.y[row], rate * method.exposure[row]
            risk += (expected - own) * w  # in two steps, as R's last bit shows
            if w > 0 and own > 0:
                risk -= own * math.log(expected / own) * w
    work.estimate[0], work.estimate[1] = rate, events
    return Evaluated(weight, rate, max(2 * risk, 0.0), is_pure)


@inlined
def _half_deviance(events: float, expected: float) -> float:
    return events * math.log(events / expected) - (events - expected) if events else expected


@criterion.total_loss.case(KIND)
def _total_loss(
    method: Criterion, data: Data, work: Work, rows: Ints, value: float, held_out: bool
) -> Losses:
    total = squares = 0.0
    for row in rows:
        if held_out and method.variant == _SQRT:
            loss = math.sqrt(method.y[row]) - math.sqrt(value * method.exposure[row])
            loss *= loss
        else:
            loss = 2 * _half_deviance(method.y[row], value * method.exposure[row])
        total, squares = add_loss(data, work, row, loss, total, squares)
    return Losses(total, squares)


@inlined
def _rate_term(events: float, exposure: float) -> float:
    return events * math.log(events / exposure) if events > 0 and exposure > 0 else 0.0


@criterion.merit.case(KIND)
def _merit(method: Criterion, groups: Floats) -> float:
    return _rate_term(groups[0, 0], groups[0, 1]) + _rate_term(groups[1, 0], groups[1, 1])


@criterion.unsplit_merit.case(KIND)
def _unsplit_merit(method: Criterion, groups: Floats) -> float:
    return _rate_term(groups[1, 0], groups[1, 1])


@criterion.improvement.case(KIND)
def _improvement(method: Criterion, gain: float, risk: float) -> float:
    return 2 * gain
