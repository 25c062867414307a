"""The arguments of `chaid()`, checked."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rpartpy._data.design import Design
from rpartpy._data.scale import TEMPORAL, Kind
from rpartpy._data.syntax import quoted
from rpartpy._messages import choice, listing, number, warn, whole_number
from rpartpy._types import Floats
from rpartpy.merge.batch import MAX_TOTAL, Rules
from rpartpy.merge.significance import TESTS


@dataclass(frozen=True)
class Settings:
    rules: Rules
    alpha_split: float
    max_depth: int
    min_parent: float  # a count, or below 1 a share of all rows
    min_child: float
    first_split: int | None  # a predictor
    loss: Floats  # true by predicted class; empty for a numeric response

    def size_limits(self, rows: float) -> tuple[int, int]:
        """min_parent and min_child as counts."""
        # Rounded first, because 0.07 * 100 is just above 7.
        parent, child = (
            math.ceil(round(size * rows, 9) if size < 1 else size)
            for size in (self.min_parent, self.min_child)
        )
        return parent, child

    def below(self, depth: int, rows: float) -> "Settings":
        """For a branch at that depth of a tree with so many rows."""
        parent, child = self.size_limits(rows)
        return replace(
            self,
            min_parent=parent,
            min_child=child,
            first_split=None if depth else self.first_split,
            max_depth=self.max_depth - depth,
        )


def read_size(name: str, value: Any) -> float:
    size = number(name, value, 0, MAX_TOTAL)
    return size if size < 1 else float(whole_number(name, value))


def choose_test(design: Design, test: Any, has_scores: bool) -> tuple[Design, str]:
    """The test, and the design with classes as its response unless that test is F."""
    schema = design.schema
    if schema.response_form or schema.offsets:
        remedy = (
            "Give one column as the response, or use rpart()"
            if schema.response_form
            else "Remove it"
        )
        raise ValueError(
            f"chaid() does not take {schema.response_form or 'offset'}(...) in its formula. "
            f"{remedy}."
        )
    if test is None:
        design = design.apply_nominal_measure()
    (response,), (y,) = design.schema.response, design.y
    scale = response.scale
    if test is not None:
        test = choice("test", test, TESTS)
    else:
        test = "f" if scale.kind is Kind.NUMBER and not _has_two_values(y) else "pearson"
        if scale.kind in TEMPORAL:
            raise TypeError(
                f"The response {response.name!r} holds {scale.kind}. Convert it to a number, such "
                f"as days, or write factor({quoted(response.name)}) to use its values as classes."
            )
    if test == "f":
        if scale.kind not in (Kind.NUMBER, Kind.LOGICAL):
            raise TypeError(
                f'test="f" compares means, and the response {response.name!r} holds {scale.kind}. '
                "Convert it to numbers, or leave test out."
            )
        return design, test
    unordered = scale.is_category and not scale.ordered and len(scale.levels) > 2
    if test == "ordinal" and unordered and not has_scores:
        warn(
            f"The response {response.name!r} has no order, so the ordinal test takes it as "
            f"{listing(scale.levels)}. Make it an ordered categorical, or give scores by class."
        )
    return design.with_classes(), test


def _has_two_values(y: Floats) -> bool:
    low, high = y.min(), y.max()
    return bool(low < high and np.all((y == low) | (y == high)))
