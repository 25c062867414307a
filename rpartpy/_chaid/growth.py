"""Growing the tree a level at a time: count, merge every predictor, split on the best."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from rpartpy._chaid.coding import Coding
from rpartpy._chaid.counting import Layout, count_tables, with_codes
from rpartpy._chaid.details import Candidates, Counts, Details, kinds_in
from rpartpy._chaid.sample import Effort, Sample
from rpartpy._chaid.score_test import compute_cluster_score_log_p, compute_row_score_log_p
from rpartpy._chaid.settings import Settings
from rpartpy._chaid.unit_totals import UnitTotals, count_unit_totals
from rpartpy._data.schema import Schema
from rpartpy._threads import spread
from rpartpy._tree.model import Model, Risk
from rpartpy._tree.structure import NONE, Split, Splits, Tree, starts
from rpartpy._types import Floats, Ints
from rpartpy.merge.batch import Merges, join_merges, merge_tables
from rpartpy.merge.cells import CLASSES, MEAN, SIZE, SPREAD, WEIGHT, added
from rpartpy.merge.significance import RELATIVE_TIE, tie_margin

# A level whose tables have more cells than this is counted in several passes.
PASS_CELLS = 2**23


class SplitTest(NamedTuple):
    variable: int = NONE
    statistic: float = math.nan
    df: float = math.nan
    residual_df: float = math.nan
    multiplier: float = math.nan
    log_p: float = math.nan

    @classmethod
    def of(cls, found: Candidates, j: int) -> "SplitTest":
        return cls(j, *(getattr(found, name)[j] for name in cls._fields[1:]))


class Imposed(NamedTuple):
    """The split that a branch must start with."""

    test: SplitTest
    coding: Coding
    groups: Ints
    children: Floats
    grows: bool = True


@dataclass
class Node:
    parent: int
    depth: int
    totals: Floats  # one row of a count table
    stop: str = ""
    test: SplitTest = SplitTest()  # noqa: RUF009
    split: Split | None = None
    default: int = NONE


def merge_predictors(
    tables: Floats,
    layout: Layout,
    codings: Sequence[Coding],
    settings: Settings,
    min_child: int,
    effort: Effort,
    unit_totals: Iterable[UnitTotals] | None = None,
) -> Merges:
    """Merge every predictor in each of some nodes' tables.

    A sample with clusters or strata needs `unit_totals`, with an entry for each node.
    """

    def merge_with_units(table: Floats, totals: UnitTotals, j: int) -> Merges:
        extended, rules = totals.extend_table(table[layout.of_predictor(j)], j, settings.rules)
        bounds, ordered = np.array([0, len(extended)]), np.array([codings[j].ordered])
        merges = merge_tables(extended, bounds, ordered, rules, min_child, progress=False)
        if rules.needs_score_test and totals.units.are_clusters:
            groups = merges.outcomes.pooled[: merges.outcomes.groups[0], layout.width :]
            cell_weights = groups.reshape(len(groups), -1, layout.classes)
            log_p = compute_cluster_score_log_p(cell_weights, totals.units)
            merges.score_log_p[0] = log_p + math.log(merges.multipliers[0])
        pooled = merges.outcomes.pooled[:, : layout.width].copy()
        return merges._replace(outcomes=merges.outcomes._replace(pooled=pooled))

    rules, bounds = settings.rules, starts(np.tile(np.diff(layout.starts), len(tables)))
    if unit_totals is None:
        merges = merge_tables(
            tables.reshape(-1, layout.width),
            bounds,
            np.tile([coding.ordered for coding in codings], len(tables)),
            rules,
            min_child,
            threads=effort.threads,
            progress=effort.progress,
        )
    else:
        parts = []
        for table, totals in zip(tables, unit_totals, strict=True):
            merge_predictor = partial(merge_with_units, table, totals)
            parts += spread(merge_predictor, range(len(codings)), effort.threads)
        merges = join_merges(parts)
    if rules.needs_score_test and np.isnan(merges.score_log_p).all():  # there are no clusters
        log_p = compute_row_score_log_p(merges.outcomes.pooled, bounds, layout.classes)
        merges.score_log_p[:] = log_p + list(map(math.log, merges.multipliers))
    return merges


def best_of(log_p: Floats) -> int:
    """The first of the smallest."""
    return int(np.argmax(log_p <= log_p.min() + tie_margin(log_p.min())))


class Growth:
    """One tree, from one sample."""

    def __init__(
        self,
        schema: Schema,
        codings: tuple[Coding, ...],
        settings: Settings,
        sample: Sample,
        effort: Effort,
    ) -> None:
        self.schema, self.settings, self.effort = schema, settings, effort
        self.codings = codings
        self.layout = Layout.of(schema, codings, settings.rules)
        self.sample = sample.map(lambda part, _: with_codes(schema, codings, effort, part))
        self.add = partial(added, numeric=not self.layout.classes)
        self.nodes = [Node(NONE, 0, np.zeros(0))]
        self.table_positions, self.table_values = [np.zeros(0, np.int64)], [np.zeros(0)]
        self.candidates: list[Candidates] = []
        self.kinds: tuple[str, ...] = ()

    def run(self, report: Callable[[float], object], imposed: Imposed | None = None) -> "Growth":
        """Grow the tree, reporting the share of the work that is done."""
        root_table = self._counter()(np.array([0]))
        root = self.nodes[0]
        root.totals = reduce(self.add, root_table[0, self.layout.of_predictor(0)])
        if not root.totals[SIZE]:
            raise ValueError("There are so few rows that one fold drew them all. Leave xval out.")
        self.min_parent, self.min_child = self.settings.size_limits(root.totals[SIZE])
        if imposed or self._open_nodes(0):
            self.kinds = kinds_in(root_table[0], self.layout, self.codings)
            self._search([0], root_table)
        if imposed:
            self.nodes, root.stop, root.test = [root], "", imposed.test
            self._split(0, imposed.coding, imposed.groups, imposed.children)
            for child in self.nodes[1:]:
                child.stop = "" if imposed.grows else "ungrown"
        # A Dask frame's totals by stratum are counted for a whole batch of nodes at once.
        node_cells = self.layout.cells * (1 + self.schema.sample_design.stratum_count)
        seen, step = 1, max(1, PASS_CELLS // node_cells)
        while level := self._open_nodes(seen):
            seen, count = len(self.nodes), self._counter()
            settled = 1 - sum(self.nodes[t].totals[SIZE] for t in level) / root.totals[SIZE]
            for first in range(0, len(level), step):
                report(max(settled, self.nodes[level[0]].depth / self.settings.max_depth))
                batch = level[first : first + step]
                self._search(batch, count(np.array(batch)))
        return self

    def tree(self) -> Tree:
        routes = np.array([node.split is not None for node in self.nodes], np.int64)
        return Tree(
            parent=np.array([node.parent for node in self.nodes]),
            split_start=starts(routes),
            routes=routes,
            default=np.array([node.default for node in self.nodes]),
            splits=Splits.pack([node.split for node in self.nodes if node.split is not None]),
            right_closed=True,
        )

    def model(self, dropped: int = 0) -> Model:
        totals = np.array([node.totals for node in self.nodes])
        class_weights = totals[:, CLASSES : CLASSES + self.layout.classes].copy()
        if self.layout.classes:
            costs = class_weights @ self.settings.loss
            loss = costs.min(axis=1)
            value = np.argmax(costs <= loss[:, None] * (1 + RELATIVE_TIE), axis=1).astype(float)
        else:
            value, loss = totals[:, MEAN].copy(), totals[:, SPREAD].copy()
        return Model(
            schema=self.schema,
            tree=self.tree(),
            predicts="class" if self.layout.classes else "mean",
            number=np.arange(len(totals)),
            n=totals[:, SIZE].astype(np.int64),
            weight=totals[:, WEIGHT].copy(),
            value=value,
            loss=loss,
            class_weights=class_weights,
            probabilities=class_weights / totals[:, WEIGHT, None],
            forced=np.zeros(len(totals), bool),
            dropped=dropped,
        )

    def details(self, risk: Risk) -> Details:
        tests = zip(*(node.test for node in self.nodes), strict=True)
        return Details(
            settings=self.settings,
            kinds=self.kinds,
            stops=tuple(node.stop for node in self.nodes),
            candidates=tuple(self.candidates),
            counts=Counts(
                self.codings,
                np.concatenate(self.table_positions),
                np.concatenate(self.table_values),
            ),
            risk=risk,
            **dict(zip(SplitTest._fields, map(np.array, tests), strict=True)),  # type: ignore[arg-type]
        )

    def _counter(self) -> Callable[[Ints], Floats]:
        """A function that counts the tables of some leaves of the tree so far."""
        tree, layout, effort = self.tree(), self.layout, self.effort
        self.sample = routed = self.sample.map(lambda part, _: part.routed(tree, effort.threads))
        return lambda nodes: routed.reduce(
            partial(count_tables, layout, nodes, len(tree), effort), self.add
        )

    def _open_nodes(self, first: int) -> list[int]:
        """Close the nodes from `first` on that need no search, and return the others."""
        classes = self.layout.classes
        for node in self.nodes[first:]:
            totals = node.totals
            is_mixed = (
                np.count_nonzero(totals[CLASSES:][:classes]) > 1 if classes else totals[SPREAD]
            )
            if not is_mixed:
                node.stop = "pure"
            elif node.depth >= self.settings.max_depth:
                node.stop = "max_depth"
            elif totals[SIZE] < self.min_parent:
                node.stop = "min_parent"
        return [t for t in range(first, len(self.nodes)) if not self.nodes[t].stop]

    def _search(self, batch: list[int], tables: Floats) -> None:
        unit_totals = None
        if self.schema.sample_design.has_clusters_or_strata:
            unit_totals = count_unit_totals(self.sample, self.layout, np.array(batch), tables)
        merges = merge_predictors(
            tables,
            self.layout,
            self.codings,
            self.settings,
            self.min_child,
            self.effort,
            unit_totals,
        )
        for slot, t in enumerate(batch):
            positions = np.flatnonzero(tables[slot])
            self.table_positions.append(positions + t * self.layout.cells)
            self.table_values.append(tables[slot].ravel()[positions])
            self._choose(t, slot, merges)

    def _choose(self, t: int, slot: int, merges: Merges) -> None:
        node, outcomes, count = self.nodes[t], merges.outcomes, len(self.codings)
        own = slice(slot * count, (slot + 1) * count)
        self.candidates.append(found := Candidates.of(merges, own))
        usable = found.groups > 1
        forced = self.settings.first_split if t == 0 else None
        if forced is not None and not usable[forced]:
            node.stop = "first_split"
        elif not usable.any():
            node.stop = "min_child" if (found.categories > 1).any() else "constant"
        else:
            j = forced
            if j is None:
                j, node.stop = self._find_best_predictor(found)
            node.test = SplitTest.of(found, j)
            if node.stop:
                return
            start = slot * self.layout.rows + self.layout.starts[j]
            groups = outcomes.group[start : start + self.codings[j].size + 1]
            children = outcomes.pooled[start : start + found.groups[j]].copy()
            self._split(t, self.codings[j], groups, children)

    def _find_best_predictor(self, found: Candidates) -> tuple[int, str]:
        """Return the predictor to split on and "", or else the best one and the stop reason."""
        log_p = np.where(found.groups > 1, found.log_p, np.inf)
        log_alpha, best = math.log(self.settings.alpha_split), best_of(log_p)
        if not log_p[best] <= log_alpha:
            return best, "alpha_split"
        if not found.score_log_p[best] > log_alpha:
            return best, ""
        confirmed = best_of(np.where(found.score_log_p > log_alpha, np.inf, log_p))
        if max(log_p[confirmed], found.score_log_p[confirmed]) <= log_alpha:
            return confirmed, ""
        return best, "score_test"

    def _split(self, t: int, coding: Coding, groups: Ints, children: Floats) -> None:
        node, j = self.nodes[t], self.nodes[t].test.variable
        node.split = coding.split(j, self.schema.predictors[j].scale, groups)
        node.default = int(np.argmax(children[:, SIZE]))
        self.nodes.extend(Node(t, node.depth + 1, totals) for totals in children)
