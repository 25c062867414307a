"""What a classification tree's tables hold for each node after its class, in R's order."""

import numpy as np

from rpartpy._tree.model import Model
from rpartpy._types import Floats


def class_columns(model: Model, node_probabilities: Floats) -> dict[str, Floats]:
    assert model.classes is not None
    tables = {"count": model.class_weights, "prob": model.probabilities}
    columns = {
        f"{kind}.{label}": table[:, code]
        for kind, table in tables.items()
        for code, label in enumerate(model.classes.labels)
    }
    return columns | {"nodeprob": node_probabilities}


def class_shares(model: Model) -> dict[str, Floats]:
    """Each class's weight in a node, and its share of the node's. Priors play no part."""
    labels = model.classes.labels if model.classes else ()
    totals = np.where(model.weight > 0, model.weight, np.nan)
    return {
        f"{kind}.{label}": model.class_weights[:, code] / divisor
        for kind, divisor in (("weight" if model.is_weighted else "count", 1), ("share", totals))
        for code, label in enumerate(labels)
    }
