"""The search in one node, replayed from its count table so that it can be followed by hand."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from rpartpy._chaid.coding import Coding
from rpartpy._chaid.counting import Layout
from rpartpy._chaid.details import Candidates, Details
from rpartpy._chaid.growth import best_of, merge_predictors
from rpartpy._chaid.sample import Effort
from rpartpy._chaid.unit_totals import UnitTotals
from rpartpy._text.wording import describe_ranges, has_levels, value_labels
from rpartpy._tree.condition import Condition
from rpartpy._tree.model import Model
from rpartpy._tree.structure import NONE
from rpartpy._types import Floats, Ints
from rpartpy.merge.batch import merge_steps, p_value
from rpartpy.merge.cells import CLASSES, MEAN, SIZE, WEIGHT, added

MISSING = "<missing>"


def candidates(
    model: Model,
    details: Details,
    codings: Sequence[Coding],
    table: Floats,
    unit_totals: UnitTotals | None,
) -> pd.DataFrame:
    settings = details.settings
    layout = Layout.of(model.schema, codings, settings.rules)
    min_child = settings.size_limits(model.n[0])[1]
    merges = merge_predictors(
        table[None], layout, codings, settings, min_child, Effort(), unit_totals and [unit_totals]
    )
    groups = [
        _labels(model, codings, j, merges.outcomes.group[layout.of_predictor(j)], range(count))
        for j, count in enumerate(merges.outcomes.groups)
    ]
    return candidate_table(model, details, Candidates.of(merges, slice(None)), groups)


def candidate_table(model: Model, details: Details, found: Candidates, groups: Any) -> pd.DataFrame:
    tests = {
        "statistic": found.statistic,
        "df": found.df,
        **({"residual_df": found.residual_df} if details.settings.rules.gives_f else {}),
        "raw_p_value": p_value(found.raw_log_p),
        "multiplier": found.multiplier,
        "p_value": p_value(found.log_p),
        "log_p": found.log_p,
    }
    if not np.isnan(found.score_log_p).all():
        tests["score_p_value"] = p_value(found.score_log_p)
    usable = found.groups > 1
    columns = {name: np.where(usable, values, np.nan) for name, values in tests.items()}
    frame = pd.DataFrame(
        {"categories": found.categories, "groups": groups, **columns},
        index=pd.Index(model.schema.names, name="predictor"),
    )
    keys = np.where(usable, found.log_p, np.inf)
    best, order = best_of(keys), np.argsort(keys, kind="stable")
    return frame.take([best, *order[order != best]])


def merge_history(
    model: Model,
    details: Details,
    codings: Sequence[Coding],
    table: Floats,
    unit_totals: UnitTotals | None,
    j: int,
    target: int | None,
) -> pd.DataFrame:
    table = table[Layout.of(model.schema, codings, details.settings.rules).of_predictor(j)]
    min_child = details.settings.size_limits(model.n[0])[1]

    def labels(groups: list[list[int]]) -> list[str]:
        # The categories that this step leaves alone still bound the intervals of the others.
        numbers = np.where(table[:, SIZE] > 0, len(groups), NONE)
        for number, rows in enumerate(groups):
            numbers[rows] = number
        return _labels(model, codings, j, numbers, range(len(groups)))

    def rates(groups: list[list[int]]) -> list[float]:
        pooled = (reduce(partial(added, numeric=target is None), table[rows]) for rows in groups)
        return [
            float(row[MEAN] if target is None else row[CLASSES + target] / row[WEIGHT])
            for row in pooled
        ]

    tested_table, rules = table, details.settings.rules
    if unit_totals is not None:
        tested_table, rules = unit_totals.extend_table(table, j, rules)
    steps = merge_steps(tested_table, codings[j].ordered, rules, min_child)
    rows = [
        (action, labels(before), labels(after), p_value(log_p), rates(before), rates(after))
        for action, before, after, log_p in steps
    ]
    columns = ["action", "before", "after", "p_value", "rates_before", "rates_after"]
    return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="step"), columns)


def _labels(
    model: Model, codings: Sequence[Coding], j: int, groups: Ints, shown: Sequence[int]
) -> list[str]:
    """Some groups' values, such as `{2, 3}` or `20 < age <= 35 or <missing>`."""
    variable = model.schema.predictors[j]
    split = codings[j].split(j, variable.scale, groups)
    labels = []
    for group in shown:
        condition = Condition.of(split, group, variable, right_closed=True, names=model.names)
        missing = [MISSING] if condition.missing else []
        if has_levels(variable):
            labels.append(f"{{{', '.join(value_labels(condition) + missing)}}}")
        else:
            spans = describe_ranges(condition, condition.name)
            labels.append(" or ".join(spans + missing))
    return labels
