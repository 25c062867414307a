"""The rows to fit: those of the subset, less any that a weight of zero removes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rpartpy._data.arguments import per_row, read_subset
from rpartpy._data.columns import Table, read_series
from rpartpy._data.design_arguments import DesignArguments
from rpartpy._types import Mask


@dataclass(frozen=True)
class Selection:
    subset: Any = None
    arguments: DesignArguments = DesignArguments()  # noqa: RUF009

    def select_rows(self, table: Table) -> Mask:
        """Return the rows of `subset`. As in R, only a case weight of zero keeps its row."""
        is_selected = np.ones(len(table), bool)
        if self.subset is not None:
            is_selected = read_subset(table, self.subset)
        if self.arguments.weight_kind in ("frequency", "survey"):
            name = self.arguments.weight_argument
            scale, values = read_series(per_row(table, name, self.arguments.weights), name)
            if not scale.is_category:  # categories are refused later, with the other bad weights
                is_selected &= values != 0
        return is_selected

    def describe_empty_selection(self) -> str:
        """Return the cause when `select_rows` selects no row."""
        if self.arguments.weight_kind not in ("frequency", "survey"):
            return "subset is False in every row"
        cause = f"{self.arguments.weight_argument} is 0 in every row"
        return cause if self.subset is None else f"{cause} of the subset"
