"""What was observed in each node: on the training rows, or on new data."""

from typing import NamedTuple

import numpy as np

from rpartpy._data.design import Design
from rpartpy._data.scale import EXACT_INTEGERS
from rpartpy._evaluate.observed import Observed, by_class, sums_by
from rpartpy._tree.model import Model, Training
from rpartpy._types import Floats, Ints


class Outcomes(NamedTuple):
    """Per node, of the rows that end there."""

    n: Floats
    weight: Floats
    totals: Floats  # (nodes, classes): each class's weight; for a number, its sum in one column
    is_weighted: bool  # the weight is something other than n


def count_outcomes(model: Model, test_set: Training | None) -> Outcomes:
    """Return the outcomes of the test set, or without one those of the training rows."""
    return on_training_rows(model) if test_set is None else totalled(model, *test_set)


def on_training_rows(model: Model) -> Outcomes:
    """From the node totals alone, so that a saved model has them too."""
    totals = model.class_weights if model.classes else (model.value * model.weight)[:, None]
    own, ends = model.tree.own, model.is_end
    weight, totals = own(model.weight) * ends, own(totals) * ends[:, None]
    return Outcomes(own(model.n).astype(float), weight, totals, model.is_weighted)


def totalled(model: Model, design: Design, ends: Ints) -> Outcomes:
    rows, node_count = Observed.of(design, None), len(model.tree)
    weight, n = sums_by(ends, rows.weights, node_count), sums_by(ends, rows.sizes, node_count)
    if model.classes is None:
        totals = sums_by(ends, rows.y * rows.weights, node_count)[:, None]
    else:
        totals = by_class(model, ends, rows.y, rows.weights)
    return Outcomes(n, weight, totals, bool((weight != n).any()))


def rows_with_weight(model: Model, design: Design, ends: Ints) -> Floats:
    """How many observations with weight end in each node."""
    return sums_by(ends, Observed.of(design, None).counts, len(model.tree))


def counts(weights: Floats) -> np.ndarray:
    """Weights as integers, when they are whole."""
    are_whole = ((weights % 1 == 0) & (weights < EXACT_INTEGERS)).all()
    return weights.astype(np.int64) if are_whole else weights
