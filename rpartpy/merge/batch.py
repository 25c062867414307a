"""Merging many count tables in one call, and adjusting their p-values."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Annotated, Any, NamedTuple

import numpy as np
import pandas as pd

from rpartpy._data.arguments import in_class_order, is_labelled
from rpartpy._data.scale import Scale
from rpartpy._jit import by_reference, entry, runner
from rpartpy._limits import MAX_FREQUENCY_TOTAL
from rpartpy._messages import choice, flag, listing, number
from rpartpy._threads import spread
from rpartpy._types import Floats, Ints, Mask, Matrix
from rpartpy.merge.board import ACTIONS, Board, Trail, empty_trail
from rpartpy.merge.cells import CLASSES, SIZE, copy_row
from rpartpy.merge.cluster_tests import Units
from rpartpy.merge.design_effects import Cells
from rpartpy.merge.merging import ALGORITHMS, NOBODY, Pairs, Policy, merge_board
from rpartpy.merge.multipliers import multiplier
from rpartpy.merge.resplit import MAX_SUBSET_MEMBERS
from rpartpy.merge.significance import TESTS, Test, compare_rows

MAX_TOTAL = MAX_FREQUENCY_TOTAL

# One kernel call does about this many loop passes, so that threads share the work and Ctrl-C is
# heard between calls.
CALL_STEPS = 20_000_000


@dataclass(frozen=True)
class Rules:
    """How categories are merged and tested."""

    algorithm: str
    test: str
    scores: tuple[float, ...]  # of the classes, for the ordinal test
    alpha_merge: float
    resplit: bool
    bonferroni: bool
    is_complex_sample: bool = False  # it has survey weights, clusters or strata
    # A fit from a file of version 1 replays its merges by the rules that grew it.
    as_in_version_1: bool = False
    # Set while a table has columns for clusters or strata: the `table` of their `Units`.
    unit_table: Floats | None = field(default=None, compare=False)

    @property
    def is_design_based(self) -> bool:
        return self.is_complex_sample and not self.as_in_version_1

    @property
    def gives_f(self) -> bool:
        return self.test == "f" or self.is_design_based

    @property
    def needs_score_test(self) -> bool:
        """Whether the test is design-based, with each group's variance about its own estimate."""
        return self.is_design_based and self.test in ("pearson", "likelihood")

    def prepared_test(self, rows: int, width: int) -> Test:
        """The test, with room for so many rows of a count table."""
        unit_count = 0 if self.unit_table is None else len(self.unit_table)
        columns_per_class = 1 + self.is_design_based + unit_count
        classes = 0 if self.test == "f" else (width - CLASSES) // columns_per_class
        scores = np.array(self.scores, np.float64)
        fitted = np.empty((2, rows + 1, len(scores)))
        cells = Cells.allocate(rows * self.is_design_based, classes * (self.test != "ordinal"))
        compares_means = self.test in ("f", "ordinal")
        units = Units.allocate(self.unit_table, rows if compares_means else rows * classes)
        kind = TESTS.index(self.test)
        return Test(kind, classes, self.is_design_based, scores, fitted, cells, units)

    def multiplier(self, ordered: bool, floating: bool, categories: int, groups: int) -> int:
        if not self.bonferroni:
            return 1
        kind = "floating" if floating else "monotonic" if ordered else "free"
        exhaustive = self.algorithm == "exhaustive"
        return multiplier(kind, categories, groups, exhaustive, biggs=self.as_in_version_1)


def read_rules(
    algorithm: Any,
    test: str,
    scores: tuple[float, ...],
    alpha_merge: Any,
    resplit: Any,
    bonferroni: Any,
    is_complex_sample: bool = False,
) -> Rules:
    algorithm = choice("algorithm", algorithm, ALGORITHMS)
    resplit = algorithm == "kass" if resplit is None else flag("resplit", resplit)
    if resplit and algorithm == "exhaustive":
        raise ValueError(
            'algorithm="exhaustive" does not re-split. Leave resplit out, or use "spss" or "kass".'
        )
    alpha = read_alpha("alpha_merge", alpha_merge)
    return Rules(
        algorithm, test, scores, alpha, resplit, flag("bonferroni", bonferroni), is_complex_sample
    )


def read_scores(scores: Any, test: str, classes: Scale | None) -> tuple[float, ...]:
    """Each class's score in the ordinal test. The other tests have none."""
    if test != "ordinal" or classes is None:
        if scores is not None:
            raise ValueError('scores are only for test="ordinal". Add that, or leave scores out.')
        return ()
    if scores is None:
        scores = range(1, len(classes.levels) + 1)
    elif is_labelled(scores, classes):
        scores = in_class_order("scores", scores, classes)
    elif isinstance(scores, Mapping) or not pd.api.types.is_list_like(scores, allow_sets=False):
        raise TypeError(f"scores must be a list, or a dict by class, not {scores!r:.60}.")
    values = tuple(number("Each of scores", score, -MAX_TOTAL, MAX_TOTAL) for score in scores)
    if len(values) != len(classes.levels) or len(set(values)) < min(2, len(values)):
        raise ValueError(
            f"scores must be one number for each of {listing(classes.levels)}, not all the same."
        )
    return values


def read_alpha(name: str, value: Any) -> float:
    if not 0 < number(name, value) <= 1:
        raise ValueError(f"{name} must be above 0 and at most 1, not {value}. For 5%, write 0.05.")
    return float(value)


class Outcomes(NamedTuple):
    """Table t owns the rows starts[t]:starts[t + 1] of the first two; the rest are by table."""

    group: Ints  # of each category, numbered from 0; NOBODY for an empty one
    pooled: Matrix  # each group's statistics
    categories: Ints  # that are not empty
    groups: Ints
    statistic: Floats
    df: Floats
    residual_df: Floats
    raw_log_p: Floats


class Merges(NamedTuple):
    outcomes: Outcomes
    multipliers: list[int]
    log_p: Floats  # adjusted, and not capped
    score_log_p: Floats  # likewise, of a second test that a caller may add; otherwise NaN


class Step(NamedTuple):
    """Groups are lists of the table's rows."""

    action: str
    before: list[list[int]]
    after: list[list[int]]
    log_p: float


def merge_tables(
    tables: Floats,
    starts: Ints,
    ordered: Mask,
    rules: Rules,
    min_size: float,
    *,
    threads: int = 1,
    progress: bool = True,
    trail: Trail | None = None,
) -> Merges:
    """Merge each of some stacked tables. The last row of an ordered one is its floating category.

    `trail` receives the steps of the last table.
    """
    tables = np.ascontiguousarray(tables)
    count, present = len(ordered), tables[:, SIZE] > 0
    categories = np.add.reduceat(present, starts[:-1], dtype=np.int64)
    outcomes = Outcomes(
        np.full(len(tables), NOBODY),
        np.zeros_like(tables),
        categories,
        np.zeros(count, np.int64),
        *np.zeros((4, count)),
    )
    policy = Policy(
        ALGORITHMS.index(rules.algorithm),
        rules.resplit,
        math.log(rules.alpha_merge),
        min_size + 0.0,
        not rules.as_in_version_1,
    )
    steps = np.cumsum(_steps(categories, ordered, tables.shape[1], rules))
    merge = runner(_merge_range, steps[-1], progress)

    def merge_range(span: tuple[int, int]) -> None:
        most = max(2, int(categories[slice(*span)].max()))
        space = _space(most, tables.shape[1], rules, trail or empty_trail(most))
        merge(tables, starts, ordered, span[0], span[1], policy, *space, outcomes)

    cuts = np.flatnonzero(np.diff(steps // CALL_STEPS)) + 1
    spans = list(pairwise([0, *cuts.tolist(), count]))
    spread(merge_range, spans, threads)

    floating = ordered & present[starts[1:] - 1]
    shapes = (ordered, floating, categories, outcomes.groups)
    multipliers = list(map(rules.multiplier, *(shape.tolist() for shape in shapes)))
    log_p = outcomes.raw_log_p + list(map(math.log, multipliers))
    return Merges(outcomes, multipliers, log_p, np.full(count, np.nan))


def join_merges(parts: Sequence[Merges]) -> Merges:
    """Return the result for the tables of all `parts`, in turn."""
    fields = zip(*(part.outcomes for part in parts), strict=True)
    return Merges(
        Outcomes._make(map(np.concatenate, fields)),
        [multiplier for part in parts for multiplier in part.multipliers],
        np.concatenate([part.log_p for part in parts]),
        np.concatenate([part.score_log_p for part in parts]),
    )


def merge_steps(table: Floats, ordered: bool, rules: Rules, min_size: float) -> Iterator[Step]:
    """What merging does to one table, step by step."""
    rows = np.flatnonzero(table[:, SIZE])
    trail = empty_trail(len(table))
    merge_tables(
        table, np.array([0, len(table)]), np.array([ordered]), rules, min_size, trail=trail
    )
    for step in range(1, trail.length[0]):
        before, after = trail.groupings[step - 1 : step + 1, : len(rows)]
        changed = np.union1d(before[before != after], after[before != after])
        old, new = (
            [rows[side == group].tolist() for group in changed if side[group] == group]
            for side in (before, after)
        )
        yield Step(ACTIONS[trail.actions[step]], old, new, float(trail.log_p[step]))


def compare(table: Floats, rules: Rules) -> tuple[float, float, float, float]:
    """The statistic, df, residual df and log p of a count table's rows, with none merged."""
    rows = np.flatnonzero(table[:, SIZE])
    test = rules.prepared_test(len(rows), table.shape[1])
    return runner(_compare_table, 3 * table.size)(np.ascontiguousarray(table), rows, test)


@entry
def _compare_table(table: Matrix, rows: Ints, test: Test) -> tuple[float, float, float, float]:
    verdict = compare_rows(table, rows, test)
    return verdict.statistic, verdict.df, verdict.residual_df, verdict.log_p


def as_float(multiplier: int) -> float:
    return float(multiplier) if multiplier <= sys.float_info.max else math.inf


def p_value(log_p: Any) -> Any:
    """For display: capped at 1."""
    return np.exp(np.minimum(log_p, 0.0))


def _steps(categories: Ints, ordered: Mask, width: int, rules: Rules) -> Floats:
    """Roughly the loop passes that each table takes."""
    tests = np.where(ordered, 3.0, categories) * categories
    if rules.resplit:
        subsets = 2.0 ** np.minimum(categories, MAX_SUBSET_MEMBERS + 2)
        tests += np.where(ordered, 0, subsets) + categories**2 / 4
    return (
        tests * width * (60 if rules.test == "ordinal" or rules.is_complex_sample else 3)
        + 3.0 * categories**2
        + 50
    )


def _space(most: int, width: int, rules: Rules, trail: Trail) -> tuple[Board, Pairs, Trail, Ints]:
    """Working arrays for tables of up to `most` categories."""
    board = Board(
        np.empty((most, width)),
        np.empty(most, np.int64),
        np.empty((2 * most + 1, width)),
        np.empty(most, np.int64),
        rules.prepared_test(most, width),
    )
    pairs = Pairs(False, NOBODY, np.empty((most, most)), np.empty(most))
    return board, pairs, trail, np.empty((2, most), np.int16)


@entry
def _merge_range(
    tables: Matrix,
    starts: Ints,
    ordered: Mask,
    first: int,
    last: int,
    policy: Policy,
    space: Board,
    pair_space: Pairs,
    trail: Trail,
    scratch: Annotated[Ints, np.int16, 2],
    outcomes: Outcomes,
) -> None:
    for t in range(first, last):
        start, stop, count = starts[t], starts[t + 1], 0
        for row in range(start, stop):
            if tables[row, SIZE] > 0:
                copy_row(space.table, count, tables, row)
                count += 1
        if not count:
            continue
        floater = count - 1 if ordered[t] and tables[stop - 1, SIZE] > 0 else NOBODY
        board = Board(space.table, space.group[:count], space.pooled, space.rows, space.test)
        pairs = Pairs(ordered[t], floater, pair_space.log_p, pair_space.bound)
        verdict = merge_board(by_reference(board), by_reference(pairs), policy, trail, scratch)
        outcomes.statistic[t], outcomes.df[t] = verdict.statistic, verdict.df
        outcomes.residual_df[t], outcomes.raw_log_p[t] = verdict.residual_df, verdict.log_p
        numbers, category = scratch[0], 0
        for row in range(start, stop):
            if tables[row, SIZE] > 0:
                if board.group[category] == category:
                    numbers[category] = outcomes.groups[t]
                    copy_row(outcomes.pooled, start + outcomes.groups[t], board.pooled, category)
                    outcomes.groups[t] += 1
                outcomes.group[row] = numbers[board.group[category]]
                category += 1
