"""Confidence intervals for the measures, and for each node's held-out figure."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from rpartpy._data.sampling_units import SamplingUnits
from rpartpy._evaluate.measures import Form, Measure
from rpartpy._evaluate.observed import Observed, Scored, by_class, rows_under, sums_by
from rpartpy._evaluate.outcomes import counts
from rpartpy._tree.model import Model
from rpartpy._types import Floats, Ints

COLUMNS = ["estimate", "lower", "upper"]
_BLANK = math.nan, math.nan
_NO_VARIANCE = 1e-12  # of the estimate; a standard error under this is rounding error
_MAX_EXPONENT = 700


class Precision(NamedTuple):
    """The sampling distribution of an estimate."""

    variance: float
    observation_count: float
    effective_count: float  # Kish's effective size: of the clusters, if there are any
    # The primary sampling units less the strata. It is infinite in a design with neither clusters
    # nor strata, whose `variance` has no factor n / (n - 1).
    design_df: float
    skewness: float  # of the estimate
    variance_df: float  # Satterthwaite's, from the kurtosis of the contributions

    @classmethod
    def of(cls, measure: Measure, rows: Scored, units: SamplingUnits | None) -> "Precision":
        weights, squared_weights, sizes, influence = (
            values[measure.among]
            for values in (rows.weights, rows.varying, rows.counts, measure.influence)
        )
        count = sizes.sum()
        if not count:
            return cls(math.nan, 0.0, 0.0, math.inf, 0.0, math.inf)
        with np.errstate(all="ignore"):
            squares = squared_weights * influence**2
            variance, design_df = float(squares.sum()), math.inf
            contributions = influence * np.sqrt(squared_weights / sizes)  # of one observation
            if units is not None:
                units = units.with_indices(rows.unit_indices[measure.among])
                totals = units.sum_by_unit(weights * influence)
                variance = units.compute_variance(totals, units.sum_by_unit(squares))
                design_df = units.count_degrees_of_freedom(count)
                if units.are_clusters:
                    squared_weights = units.sum_by_unit(weights) ** 2
                    contributions, sizes = totals, np.sign(squared_weights)
            effective_count = weights.sum() ** 2 / squared_weights.sum()
            shape = _measure_shape(contributions, sizes)
        return cls(variance, count, effective_count, design_df, *shape)


def _measure_shape(contributions: Floats, multiplicities: Floats) -> tuple[float, float]:
    """Return the skewness of the contributions' sum, and the degrees of freedom of its variance."""
    standardized = contributions / np.sqrt(multiplicities @ contributions**2)
    squares = multiplicities * standardized**2
    relative_variance = squares @ standardized**2 - 1 / multiplicities.sum()
    if not relative_variance > 0:
        return 0.0, math.inf
    return float(squares @ standardized), 2 / relative_variance


def interval(
    form: Form, estimate: float, precision: Precision, level: float
) -> tuple[float, float]:
    """Return the bounds, which are NaN where the rows show no variation to measure them by."""
    variance, count, design_df = (
        precision.variance,
        precision.observation_count,
        precision.design_df,
    )
    quantile = (1 + level) / 2
    if not math.isfinite(estimate + variance) or form == "maximum" or design_df < 1:
        return _BLANK
    if form == "share":
        return _bound_proportion(estimate, precision, quantile)
    scale = abs(estimate) if form == "positive" else 1
    if count < 2 or math.sqrt(variance) <= _NO_VARIANCE * scale:
        return _BLANK
    df = design_df
    if math.isinf(design_df) and form != "rank":
        df, variance = count - 1, variance * count / (count - 1)
    margin = get_t_quantile(df, quantile) * math.sqrt(variance)
    if form not in ("positive", "shortfall"):
        return max(estimate - margin, -float(form == "signed")), min(estimate + margin, 1.0)
    # A sample that lacks its share of a long right tail has both a low mean loss and a low
    # variance. So the upper margin grows with the sample's skewness and kurtosis.
    mean = estimate if form == "positive" else 1 - estimate
    skewness = precision.skewness if form == "positive" else -precision.skewness
    upper_quantile = get_t_quantile(min(df, precision.variance_df), quantile)
    upper_margin = upper_quantile * (1 + max(skewness, 0)) * math.sqrt(variance)
    low = mean * math.exp(-margin / mean)
    high = mean * math.exp(min(upper_margin / mean, _MAX_EXPONENT))
    return (low, high) if form == "positive" else (1 - high, 1 - low)


def get_t_quantile(df: float, quantile: float) -> float:
    return special.ndtri(quantile) if math.isinf(df) else special.stdtrit(df, quantile)


def _bound_proportion(
    estimate: float, precision: Precision, quantile: float
) -> tuple[float, float]:
    """Return Clopper and Pearson's interval at Korn and Graubard's effective sample size."""
    count, size = precision.observation_count, precision.effective_count
    if 0 < estimate < 1 and precision.variance > 0:
        size = estimate * (1 - estimate) / precision.variance
    size = min(size, count)
    if math.isfinite(precision.design_df):
        design_quantile = get_t_quantile(precision.design_df, quantile)
        size *= min((get_t_quantile(count - 1, quantile) / design_quantile) ** 2, 1.0)
    hits, misses = size * estimate, size * (1 - estimate)
    return (
        special.betaincinv(hits, misses + 1, 1 - quantile) if hits else 0.0,
        special.betaincinv(hits + 1, misses, quantile) if misses else 1.0,
    )


def metrics_table(rows: dict[str, tuple[float, float, float]]) -> pd.DataFrame:
    return pd.DataFrame(rows.values(), pd.Index(list(rows), name="measure"), COLUMNS, float)


class _NodePrecision(NamedTuple):
    """Each field is (nodes,)."""

    variance: Floats
    unit_variance: Floats  # of a mean of observations that each have a variance of 1
    observation_counts: Floats
    design_df: Floats | None = None


def node_table(
    model: Model, ends: Ints, rows: Observed, target: int | None, level: float | None
) -> pd.DataFrame:
    """Each node's share, mean or rate in these rows. Without a target, the share is that of the
    class that the node predicts. With no `level` there are no intervals."""
    tree, exposure, training = model.tree, rows.exposure, model.value
    center = model.value[0] if model.predicts == "mean" else 0.0

    def under(values: Floats) -> Floats:
        return tree.accumulate(sums_by(ends, values, len(tree)))

    if model.classes is None:
        y = rows.y - center
        total, first, second = map(
            under, (rows.weights * y, rows.varying * y * exposure, rows.varying * y * y)
        )
    else:
        cells = np.arange(len(tree)), model.value.astype(np.intp) if target is None else target
        training = model.class_weights[cells] / model.weight
        total, first = (
            tree.accumulate(by_class(model, ends, rows.y, part))[cells]
            for part in (rows.weights, rows.varying)
        )
        second = first
    mass = under(rows.weights * exposure)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = total / mass
        squares = second - mean * (2 * first - mean * under(rows.varying * exposure**2))
        precision = _NodePrecision(
            variance=np.where(squares > _NO_VARIANCE * second, squares, 0) / mass**2,
            unit_variance=under(rows.varying * exposure) / mass**2,
            observation_counts=under(rows.counts),
        )
        if rows.units is not None and level is not None:
            precision = _apply_design(model, ends, rows, target, mean + center, precision)
        lower, upper = _node_bounds(model, mean, precision, (1 + (level or math.nan)) / 2)
    columns = {
        "n": counts(under(rows.sizes)),
        "weight": under(rows.weights),
        "training": training,
        "estimate": mean + center,
        "lower": lower + center,
        "upper": upper + center,
    }
    return pd.DataFrame(columns, pd.Index(model.number, name="node", copy=True))


def _apply_design(
    model: Model,
    ends: Ints,
    rows: Observed,
    target: int | None,
    means: Floats,
    independent: _NodePrecision,
) -> _NodePrecision:
    """Return the precision of the nodes' means under clusters or strata, each node a domain."""
    assert rows.units is not None
    variance, design_df = np.zeros((2, len(means)))
    unit_variance, squared_weights = independent.unit_variance.copy(), rows.varying
    for node, indices in enumerate(rows_under(model.tree, ends, rows, range(len(means)))):
        units = rows.units.take_rows(indices).drop_empty_units()
        design_df[node] = units.count_degrees_of_freedom(independent.observation_counts[node])
        if not independent.variance[node] > 0 and model.classes is None:
            continue
        y, weights, exposure = rows.y[indices], rows.weights[indices], rows.exposure[indices]
        if model.classes is not None:
            y = 1.0 * (y == (model.value[node] if target is None else target))
        residuals = (y - means[node] * exposure) / (weights @ exposure)
        variance[node] = units.compute_variance(
            units.sum_by_unit(weights * residuals),
            units.sum_by_unit(squared_weights[indices] * residuals**2),
        )
        if model.classes is not None and units.are_clusters:
            unit_variance[node] = np.square(units.sum_by_unit(weights) / weights.sum()).sum()
    return _NodePrecision(variance, unit_variance, independent.observation_counts, design_df)


def _node_bounds(
    model: Model, mean: Floats, precision: _NodePrecision, quantile: float
) -> tuple[Floats, Floats]:
    variance, unit_variance, n, design_df = precision
    z = special.ndtri(quantile) if design_df is None else special.stdtrit(design_df, quantile)
    if model.classes is not None:  # Wilson's
        size = np.where(variance > 0, mean * (1 - mean) / variance, 1 / unit_variance)
        step = z * z / np.fmin(n, size)
        margin = np.sqrt(step * (np.abs(mean * (1 - mean)) + step / 4))
        low, high = ((mean + step / 2 + sign * margin) / (1 + step) for sign in (-1, 1))
        return low.clip(0, 1), high.clip(0, 1)
    if model.predicts == "rate":  # its like for counts, widened if they are overdispersed
        step = z * z * np.fmax(unit_variance, variance / mean)
        margin = np.sqrt(step * (mean + step / 4))
        return np.maximum(mean + step / 2 - margin, 0), mean + step / 2 + margin
    if design_df is None:
        z, variance = special.stdtrit(n - 1, quantile), variance * n / (n - 1)
    margin = z * np.sqrt(np.where(variance > 0, variance, np.nan))
    return mean - margin, mean + margin
