"""Splitting, snipping and growing one branch of a CHAID tree."""

import math
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import numpy as np

from rpartpy._chaid.binning import with_bins
from rpartpy._chaid.coding import Coding
from rpartpy._chaid.counting import Layout, count_tables, with_codes
from rpartpy._chaid.details import UNSEARCHED, Candidates, Counts, Details
from rpartpy._chaid.growth import Growth, Imposed, SplitTest, merge_predictors
from rpartpy._chaid.problem import Problem
from rpartpy._chaid.sample import InMemory, Part
from rpartpy._chaid.unit_totals import count_unit_totals
from rpartpy._chaid.validation import risk_of
from rpartpy._data.resamples import Resample
from rpartpy._tree.editing import Edited
from rpartpy._tree.edits import MISSING, Division
from rpartpy._tree.model import Model, Risk
from rpartpy._tree.structure import NONE
from rpartpy._types import Floats, Ints
from rpartpy.merge.batch import Rules, compare
from rpartpy.merge.cells import SIZE, added

UNRATED = Risk(math.nan, math.nan)


def snip(before: Edited, nodes: list[int]) -> Edited:
    """The one edit that needs no rows."""
    model, details = before.model, before.details
    cut = model.tree.cut(at := np.isin(np.arange(len(model.tree)), nodes))
    stops = np.where(at & ~model.tree.is_leaf, "snipped", details.stops)
    details = _taken(model, [replace(details, stops=tuple(stops.tolist()))], cut.nodes)
    return Edited(_numbered(model.cut(cut)), details, cut.home[before.ends])


@dataclass(frozen=True)
class Editor:
    problem: Problem
    resample: Resample | None = None  # None for the fit's own rows

    snip = staticmethod(snip)

    def grow(self, before: Edited, leaf: int) -> Edited:
        return self._grown(before, leaf, self._rows(before, leaf), None)

    def split(self, before: Edited, leaf: int, division: Division, grows: bool) -> Edited | None:
        rows = self._rows(before, leaf)
        imposed = self._imposed(before, rows, division)
        return imposed and self._grown(before, leaf, rows, imposed._replace(grows=grows))

    def _rows(self, before: Edited, leaf: int) -> Part:
        part = self.problem.part
        if self.resample is not None:
            part = part.apply_resample(self.resample)
        return part.take_rows(before.ends == leaf)

    def _grown(self, before: Edited, leaf: int, rows: Part, imposed: Imposed | None) -> Edited:
        model, details, effort = before.model, before.details, self.problem.effort
        settings = details.settings.below(int(model.tree.depth[leaf]), model.n[0])
        growth = Growth(model.schema, details.counts.codings, settings, InMemory(rows), effort)
        branch = growth.run(float, imposed).model()
        branch = replace(branch, forced=(branch.number == 0) & (imposed is not None))
        graft = model.tree.graft(leaf, branch.tree)
        return Edited(
            _numbered(model.grafted(graft, branch)),
            _taken(model, [details, growth.details(UNRATED)], graft.nodes),
            before.ends_after(graft, leaf, branch.tree, self.problem.part.x),
        )

    def _imposed(self, before: Edited, rows: Part, division: Division) -> Imposed | None:
        (j, cuts, chosen), effort, schema = division, self.problem.effort, before.model.schema
        settings, coding = before.details.settings, before.details.counts.codings[j]
        min_child = settings.size_limits(before.model.n[0])[1]
        alone = replace(schema, predictors=(schema.predictors[j],))
        rows = replace(rows, x=rows.x[[j]], ends=np.zeros(len(rows.y), np.int64))
        if cuts:
            coding = replace(coding, ordered=True, bins=0, edges=np.array(cuts))
            (coding,) = with_bins(alone.predictors, [coding], InMemory(rows), effort)
        layout, rows = (
            Layout.of(alone, [coding], settings.rules),
            with_codes(alone, [coding], effort, rows),
        )
        tables = count_tables(layout, np.array([0]), 1, effort, rows)
        table, rules, unit_totals = tables[0], settings.rules, None
        if rows.units is not None:
            unit_totals = list(count_unit_totals(InMemory(rows), layout, np.array([0]), tables))
            table, rules = unit_totals[0].extend_table(table, 0, rules)
        if cuts or chosen:
            groups = _given_groups(table, coding, division, rules, min_child)
            if groups.max() < 1:
                return None
            children = _sum_groups(table, groups, rules)
            # No multiplier can allow for how the analyst came to these groups, so there is no p.
            test = SplitTest(j, *compare(children, rules)[:3])
            return Imposed(test, coding, groups, children[:, : layout.width])
        for least in (min_child, 0):
            merges = merge_predictors(
                tables, layout, [coding], settings, least, effort, unit_totals
            )
            found, outcomes = Candidates.of(merges, slice(None)), merges.outcomes
            if found.groups[0] > 1:
                test = SplitTest.of(found, 0)._replace(variable=j)
                return Imposed(test, coding, outcomes.group, outcomes.pooled[: found.groups[0]])
        return None


def _given_groups(
    table: Floats, coding: Coding, division: Division, rules: Rules, min_child: int
) -> Ints:
    """Each category's group. Only in another sample can a group be empty, or a level in none."""
    groups, present = np.full(coding.size + 1, NONE), table[:, SIZE] > 0
    listed = division.groups or [[code] for code in range(coding.size)]
    for codes in listed:
        own = [coding.size if code == MISSING else min(code, coding.size) for code in codes]
        groups[own] = groups.max() + 1 if present[own].any() else NONE
    if groups.max() == NONE:
        return groups
    for category in np.flatnonzero(present & (groups == NONE)):
        pooled, row = _sum_groups(table, groups, rules), table[category]
        log_p = [compare(np.array([group, row]), rules)[-1] for group in pooled]
        differs = max(log_p) <= math.log(rules.alpha_merge) and row[SIZE] >= min_child
        groups[category] = len(pooled) if differs else np.argmax(log_p)
    return groups


def _sum_groups(table: Floats, groups: Ints, rules: Rules) -> Floats:
    add = partial(added, numeric=rules.test == "f")
    return np.array([reduce(add, table[groups == group]) for group in range(groups.max() + 1)])


def _numbered(model: Model) -> Model:
    return replace(model, number=np.arange(len(model.tree)))


def _taken(model: Model, parts: list[Details], nodes: Ints) -> Details:
    """The details of some of the nodes of `parts`, which are numbered through."""
    first, stops = parts[0], [stop for part in parts for stop in part.stops]
    searched = [node for node, stop in enumerate(stops) if stop not in UNSEARCHED]
    found = dict(zip(searched, (own for part in parts for own in part.candidates), strict=True))
    tests: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts])[nodes]
        for name in SplitTest._fields
    }
    return replace(
        first,
        kinds=(first.kinds or parts[-1].kinds) if nodes[0] in found else (),
        stops=tuple(stops[node] for node in nodes.tolist()),
        candidates=tuple(found[node] for node in nodes.tolist() if node in found),
        counts=first.counts and _counts(model, parts, nodes),
        **tests,
    )


def _counts(model: Model, parts: list[Details], nodes: Ints) -> Counts:
    counts = [part.counts for part in parts if part.counts]
    cells = Layout.of(model.schema, counts[0].codings, parts[0].settings.rules).cells
    firsts = np.cumsum([0, *(len(part.stops) for part in parts)])
    shifted = [own.positions + first * cells for own, first in zip(counts, firsts, strict=False)]
    home = np.full(firsts[-1], NONE)
    home[nodes] = np.arange(len(nodes))
    owners, places = np.divmod(np.concatenate(shifted), cells)
    positions = home[owners] * cells + places
    order = positions.argsort(kind="stable")[np.count_nonzero(positions < 0) :]
    values = np.concatenate([own.values for own in counts])
    return Counts(counts[0].codings, positions[order], values[order])


def rated(edited: Edited, problem: Problem | None) -> Details:
    """The details with the risk of the tree as it now is, and without the folds' risk."""
    model, details, loss = edited.model, edited.details, edited.details.settings.loss
    if problem is not None:
        risk = risk_of(model, loss, InMemory(replace(problem.part, ends=edited.ends)))
    else:  # the nodes' totals give a standard error only for plain counts of classes
        leaves, squares = model.tree.is_leaf, math.nan
        if model.classes is not None and not details.settings.rules.is_complex_sample:
            squares = (model.class_weights * loss.T[model.value.astype(np.intp)] ** 2)[leaves].sum()
        risk = Risk.from_sums(model.loss[leaves].sum(), squares, model.weight[0])
        risk = risk._replace(std_error=math.nan) if math.isnan(squares) else risk
    return replace(details, risk=risk, cv_risk=None, folds=0, seed=None)
