"""The argument `xval`, as every algorithm takes it."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rpartpy._data.arguments import per_row
from rpartpy._data.columns import Table
from rpartpy._data.design import Design
from rpartpy._data.sampling_units import get_cluster_indices
from rpartpy._messages import warn, whole_number
from rpartpy._types import Ints


def are_labels(xval: Any) -> bool:
    return isinstance(xval, str) or pd.api.types.is_list_like(xval)


def read_folds(
    xval: Any,
    design: Design,
    table: Table | None = None,
    most: float = math.inf,
    argument: str = "xval",
) -> int | Ints:
    """The number of folds to draw, or the fold of each of the design's rows, from 0."""
    or_none = ", or xval=0" * (argument == "xval")
    if not are_labels(xval):
        if (count := whole_number(argument, xval, 0, most)) == 1:
            raise ValueError(f"{argument}=1 holds no rows out. Give 2 or more folds{or_none}.")
        return count
    is_series = isinstance(xval, pd.Series)
    if table is not None and (isinstance(xval, str) or (is_series and len(xval) >= len(table))):
        xval = per_row(table, argument, xval)
    elif table is None and is_series and xval.index.is_unique and design.index.is_unique:
        xval = xval.reindex(design.index)
    if isinstance(xval, str):
        raise TypeError(f"This fit has not kept its frame. Give {argument} as data[{xval!r}].")
    if np.ndim(xval) != 1:
        raise TypeError(
            f"{argument} must be a number of folds or one label per row, not {xval!r:.60}."
        )
    labels = pd.Series(xval)
    if len(labels) != len(design):
        if isinstance(design.kept, slice) or len(labels) != len(design.kept):
            raise ValueError(
                f"{argument} has {len(labels)} labels, for {len(design)} rows. "
                "Give one for each row."
            )
        labels = labels[design.kept]
    of_row, distinct = pd.factorize(labels, sort=True)
    if (of_row < 0).any():
        raise ValueError(
            f"{argument} has no label in rows {design.rows_where(of_row < 0)}. Fill them."
        )
    if len(distinct) < 2:
        raise ValueError(f"{argument} has only one distinct label. Give 2 or more folds{or_none}.")
    if len(distinct) > most:
        raise ValueError(
            f"{argument} must put every row in one of 2 to {most} folds; it has {len(distinct):,} "
            "different labels. To keep groups of rows whole, pass them as clusters=, and a number "
            "of folds as xval."
        )
    return of_row


def check_folds_keep_clusters(folds: int | Ints, design: Design, argument: str = "xval") -> None:
    """Warn if fold labels divide a cluster, whose rows then help to predict one another."""
    clusters = get_cluster_indices(design.units)
    if isinstance(folds, int) or clusters is None:
        return
    cluster_folds = np.zeros(clusters.max() + 1, np.int64)
    cluster_folds[clusters] = folds
    if divided_count := len(pd.unique(clusters[cluster_folds[clusters] != folds])):
        warn(
            f"{argument} puts the rows of {divided_count:,} of the clusters in more than one fold, "
            f"so the held-out error is too low for new clusters. Give {argument} as a number of "
            "folds, which keeps each cluster whole."
        )


def add_fold_groups(design: Design, folds: int | Ints) -> Design:
    """Return `design` with any fold labels, which later resamples keep together."""
    return design if isinstance(folds, int) else replace(design, fold_labels=folds)
