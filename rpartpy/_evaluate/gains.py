"""The gains table: segments ranked by response, with cumulative gain, lift and profit."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rpartpy._evaluate.outcomes import Outcomes, counts, on_training_rows
from rpartpy._messages import listing, number
from rpartpy._text.wording import segment_rules
from rpartpy._tree.model import Model
from rpartpy._types import Floats, Ints

_PRICES = -1e100, 1e100


def predicts_rates(model: Model) -> bool:
    return model.predicts == "rate" or bool(model.schema.response_form)


def target_code(model: Model, target: object) -> int:
    """The column of the outcomes that gains are about: by default the rarer of two classes."""
    classes = model.classes
    if isinstance(target, list):
        raise TypeError(
            "target must be one class here. To judge several as one, merge them in the response."
        )
    if not isinstance(target, Hashable):
        raise TypeError("target must be one class label. Pass a test set as newdata=.")
    if predicts_rates(model):
        raise ValueError(
            "gains() needs a class or a mean, and this tree predicts rates. "
            'To rank its leaves, use rules().sort_values("prediction").'
        )
    if classes is None:
        if target is not None:
            raise ValueError("target is a class, and this tree predicts a number. Leave it out.")
        return 0
    if target is not None:
        return classes.code(target, "target class")
    if np.count_nonzero(model.class_weights[0]) > 2:
        raise ValueError(f"Say which class to rank by: target= one of {listing(classes.levels)}.")
    return model.rarest_class


def target_codes(model: Model, target: Any) -> list[int]:
    """As `target_code`, of one class or of a list of them."""
    if not isinstance(target, list | set | np.ndarray | pd.Index):
        return [target_code(model, target)]
    if not len(target):
        raise ValueError("target is empty. Name at least one class.")
    return list(dict.fromkeys(target_code(model, label) for label in target))


def read_step(step: float | None) -> float | None:
    return None if step is None else number("step, in percent,", step, 1, 100)


def read_prices(model: Model, revenue: Any, expense: Any) -> Floats | None:
    """(2, classes): what a row of each class brings in, and what it costs."""
    if revenue is None and expense is None:
        return None
    if model.classes is None:
        raise ValueError(
            "revenue and expense are by class, and this tree predicts a number. Leave them out: "
            "gain is each segment's total."
        )
    prices = np.zeros((2, len(model.classes.levels)))
    for own, name, given in zip(prices, ("revenue", "expense"), (revenue, expense), strict=True):
        if isinstance(given, Mapping | pd.Series):
            for label, price in given.items():
                own[model.classes.code(label, f"class in {name}:")] = number(name, price, *_PRICES)
        elif pd.api.types.is_list_like(given):
            raise TypeError(f"Give {name} as one number, or as a dict by class.")
        elif given is not None:
            own[:] = number(name, given, *_PRICES)
    return prices


def gains(
    model: Model,
    codes: list[int],
    observed: Outcomes,
    step: float | None = None,
    prices: Floats | None = None,
    has_rules: bool = True,
) -> pd.DataFrame:
    segments = _ranked(model, codes, observed)
    sums = [observed.n, observed.weight, observed.totals[:, codes].sum(axis=1)]
    own = np.array([*sums, *([] if prices is None else prices @ observed.totals.T)])[:, segments]
    index, columns = pd.Index(model.number[segments], name="node"), {}
    if step is not None:
        index, columns["nodes"], own = _by_percentile(index, own, step)
    elif has_rules:
        columns["rule"] = segment_rules(model, segments)
    all_rows, all_weight, total = own[:3].sum(axis=1)
    total = total if total > 0 else np.nan  # shares of any other total would mean nothing
    with np.errstate(divide="ignore", invalid="ignore"):
        for prefix, (n, weight, gain, *money) in (("", own), ("cum_", own.cumsum(axis=1))):
            figures = {"n": counts(n), "n_pct": 100 * n / all_rows}
            if observed.is_weighted:
                figures |= {"weight": weight, "weight_pct": 100 * weight / all_weight}
            figures["gain"] = counts(gain) if model.classes else gain
            figures["gain_pct"] = 100 * gain / total
            figures |= (
                {"response_pct": 100 * gain / weight} if model.classes else {"mean": gain / weight}
            )
            figures["index_pct"] = 100 * gain / weight / (total / all_weight)
            if money:
                profit, spent = money[0] - money[1], np.where(money[1] > 0, money[1], np.nan)
                figures |= {
                    "profit": profit if prefix else profit / weight,
                    "roi_pct": 100 * profit / spent,
                }
            columns |= {prefix + name: values for name, values in figures.items()}
    return pd.DataFrame(columns, index)


def _ranked(model: Model, codes: list[int], observed: Outcomes) -> Ints:
    """The nodes where rows end, by their training rate."""
    trained, segments = on_training_rows(model), np.flatnonzero(model.is_end | (observed.n > 0))
    with np.errstate(divide="ignore", invalid="ignore"):
        own_rate = trained.totals[:, codes].sum(axis=1) / trained.weight
        rate = (
            model.class_weights[:, codes].sum(axis=1) / model.weight
            if model.classes
            else model.value
        )
    rate = np.where((trained.weight > 0) & ~model.tree.is_leaf, own_rate, rate)
    return segments[np.argsort(-rate[segments], kind="stable")]


def _by_percentile(nodes: pd.Index, sums: Floats, step: float) -> tuple[pd.Index, Any, Floats]:
    """Whole segments in order, and then the needed part of the next at its own rate."""
    nodes, sums = nodes[sums[1] > 0], sums[:, sums[1] > 0]
    reached = np.pad(sums.cumsum(axis=1), ((0, 0), (1, 0)))
    depths = (100 * reached[1] / reached[1, -1]).round(9)
    edges = np.append(0, percentiles(step))
    spans = zip(
        depths.searchsorted(edges[:-1], "right") - 1, depths.searchsorted(edges[1:]), strict=True
    )
    listed = [", ".join(map(str, nodes[first:stop])) for first, stop in spans]
    parts = np.diff([np.interp(edges, depths, own) for own in reached])
    return percentiles(step), listed, parts


def percentiles(step: float) -> pd.Index:
    return pd.Index(
        counts(np.append(np.arange(step, 100 - 1e-9, step).round(9), 100.0)), name="percentile"
    )
