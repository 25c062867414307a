"""The tests and the merging, for a bare contingency table."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rpartpy._data.scale import Kind, Scale, plain_level
from rpartpy._messages import choice, number
from rpartpy._types import Floats
from rpartpy.merge.batch import MAX_TOTAL, compare, merge_tables, p_value, read_rules, read_scores
from rpartpy.merge.categories import MAX_CATEGORIES, PredictorType, arranged, read_type
from rpartpy.merge.cells import from_counts

COUNT_TESTS = ("pearson", "likelihood", "ordinal")


class ChiSquare(NamedTuple):
    """A test of independence. `expected` is a DataFrame if the table was one."""

    statistic: float
    df: int
    p_value: float
    expected: Any
    log_p: float


class Merged(NamedTuple):
    """The groups, as lists of row labels or positions, and their test.

    `p_value` is `raw_p_value` times `multiplier`, capped at 1. `log_p` is its logarithm, uncapped.
    """

    groups: list[list[Hashable]]
    statistic: float
    multiplier: int
    p_value: float
    df: int
    raw_p_value: float
    log_p: float


def chi_square(table: Any, test: str = "pearson", *, scores: Any = None) -> ChiSquare:
    """Test whether a table's rows differ, with no continuity correction.

    Parameters
    ----------
    table : DataFrame or nested lists
        Counts, with a row for each category and a column for each class. Empty rows and columns
        add no degrees of freedom.
    test : {"pearson", "likelihood", "ordinal"}
        Pearson's statistic, the likelihood ratio, or the row-effects test for ordered classes.
    scores : list or dict, optional
        The classes' scores in the ordinal test: by default 1, 2, 3 and so on.

    Examples
    --------
    >>> round(chi_square([[150, 500], [100, 250]]).statistic, 3)
    3.663
    """
    counts = _read_counts(table)
    test = choice("test", test, COUNT_TESTS)
    rules = read_rules("spss", test, read_scores(scores, test, _classes(table)), 1, False, False)
    statistic, df, _, log_p = compare(from_counts(counts), rules)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    if isinstance(table, pd.DataFrame):
        expected = pd.DataFrame(expected, table.index, table.columns)
    return ChiSquare(float(statistic), int(df), float(p_value(log_p)), expected, float(log_p))


def merge_categories(
    table: Any,
    kind: str | PredictorType,
    *,
    algorithm: str = "spss",
    test: str = "pearson",
    scores: Any = None,
    alpha_merge: float = 0.05,
    resplit: bool | None = None,
    bonferroni: bool = True,
    min_child: float = 0,
) -> Merged:
    """Join the rows of a table that do not differ significantly.

    Parameters
    ----------
    table : DataFrame or nested lists
        Counts, with a row for each category and a column for each class. Empty rows are left out.
    kind : {"monotonic", "free", "floating"}, Monotonic, Free or Floating
        Which rows may join. The row that floats is the one that `Floating` names, or else the one
        labelled NaN, or else the last.
    algorithm, test, scores, alpha_merge, resplit, bonferroni
        As in `chaid`.
    min_child : number
        A group with a smaller count is joined to the allowed group most like it.

    Examples
    --------
    >>> merge_categories([[10, 90], [12, 88], [50, 50]], "monotonic").groups
    [[0, 1], [2]]
    """
    counts, declared = _read_counts(table), read_type(kind, "kind")
    if len(counts) > MAX_CATEGORIES:
        raise ValueError(f"table has more than {MAX_CATEGORIES:,} rows. Group some of them first.")
    test = choice("test", test, COUNT_TESTS)
    class_scores = read_scores(scores, test, _classes(table))
    rules = read_rules(algorithm, test, class_scores, alpha_merge, resplit, bonferroni)
    labels = table.index.tolist() if isinstance(table, pd.DataFrame) else list(range(len(counts)))
    regular, floating = _arrange_rows(labels, declared)
    cells = from_counts(np.vstack([counts[regular], counts[floating].sum(axis=0)]))
    outcomes, (multiplier,), (log_p,), _ = merge_tables(
        cells,
        np.array([0, len(cells)]),
        np.array([declared.kind != "free"]),
        rules,
        number("min_child", min_child, low=0),
    )
    groups: list[list[Hashable]] = [[] for _ in range(outcomes.groups[0])]
    for position, row in enumerate(regular + floating):
        if counts[row].any():
            groups[outcomes.group[min(position, len(regular))]].append(labels[row])
    return Merged(
        groups=groups,
        statistic=float(outcomes.statistic[0]),
        multiplier=multiplier,
        p_value=float(p_value(log_p)),
        df=int(outcomes.df[0]),
        raw_p_value=float(p_value(outcomes.raw_log_p[0])),
        log_p=float(log_p),
    )


def _read_counts(table: Any) -> Floats:
    meaning = "table must hold counts, with a row for each category and a column for each class"
    try:
        counts = np.array(table, np.float64, order="C")
    except (TypeError, ValueError):
        raise ValueError(f"{meaning}. Make one with pandas.crosstab(x, y).") from None
    if counts.ndim != 2:
        raise ValueError(f"{meaning}; its shape is {counts.shape}.")
    if not ((counts >= 0).all() and 0 < counts.sum() <= MAX_TOTAL):
        raise ValueError(
            f"{meaning}: none negative or missing, with a total above 0 and up to {MAX_TOTAL:g}."
        )
    return counts


def _classes(table: Any) -> Scale:
    labels = table.columns if isinstance(table, pd.DataFrame) else range(np.shape(table)[1])
    return Scale(Kind.CATEGORY, tuple(map(plain_level, labels)))


def _arrange_rows(labels: list[Any], declared: PredictorType) -> tuple[list[int], list[int]]:
    """The rows that keep their place, in order, and those that float."""
    if declared.kind == "free":
        return list(range(len(labels))), []
    floating = [row for row, label in enumerate(labels) if pd.isna(label) is True]
    rows = {plain_level(label): row for row, label in enumerate(labels) if row not in floating}
    if len(rows) + len(floating) < len(labels):
        raise ValueError("table has several rows with one label. Add them up, or rename them.")
    scale = Scale(Kind.CATEGORY, tuple(rows))
    order, floaters = arranged(scale, range(len(rows)), declared, "the table")
    regular = [rows[level] for level in order if level in rows]
    codes = [rows[level] for level in floaters if level in rows]
    if declared.kind == "floating" and not (declared.categories or floating):
        codes = [regular.pop()]
    return regular, codes + floating
