"""Observed classes against predicted ones."""

import numpy as np
import pandas as pd

from rpartpy._evaluate.outcomes import Outcomes, counts
from rpartpy._tree.model import Model
from rpartpy._types import Floats


def confusion(model: Model, observed: Outcomes) -> pd.DataFrame:
    cells = np.zeros((observed.totals.shape[1],) * 2)
    np.add.at(cells, model.value.astype(np.intp), observed.totals)
    return labelled(model, cells.T)


def labelled(model: Model, cells: Floats) -> pd.DataFrame:
    assert model.classes is not None
    labels = model.classes.index
    return pd.DataFrame(counts(cells.copy()), labels.rename("observed"), labels.rename("predicted"))
