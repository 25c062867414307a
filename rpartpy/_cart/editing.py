"""Splitting, snipping and growing one branch of an rpart tree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rpartpy._cart import pruning
from rpartpy._cart.control import MAX_DEPTH
from rpartpy._cart.folds import NO_FOLDS
from rpartpy._cart.frequencies import Expansion, expand_problem
from rpartpy._cart.kernel.state import PRUNED, UNGROWN, UNPLACED, Branch, Force
from rpartpy._cart.problem import Problem, grow
from rpartpy._cart.result import Details, Pruning, assemble
from rpartpy._tree.editing import Edited
from rpartpy._tree.edits import Division, Edit
from rpartpy._tree.model import Model
from rpartpy._types import Ints

_NO_FORCE = Force()


def snip(before: Edited, nodes: list[int]) -> Edited:
    """The one edit that needs no rows."""
    at = np.isin(np.arange(len(before.model.tree)), nodes)
    model, details, home = pruning.snip(before.model, before.details, at)
    return Edited(model, details, home[before.ends])


@dataclass(frozen=True)
class Editor:
    problem: Problem
    times: Ints | None = None  # the sample, unless it is every row once

    snip = staticmethod(snip)

    def grow(self, before: Edited, leaf: int) -> Edited:
        return _tabulated(self._grown(before, leaf))

    def split(self, before: Edited, leaf: int, division: Division, grows: bool) -> Edited | None:
        if not (division.cuts or division.groups):
            division = self._best(before, leaf, division.variable) or division
        force = self._force(before, leaf, division)
        if force is None or before.model.tree.depth[leaf] >= MAX_DEPTH or not before.model.loss[0]:
            return None
        model, details = self.stump(before, leaf, force)
        details = replace(details, reason=np.where(model.tree.is_leaf, UNGROWN, details.reason))
        after = self._grafted(before, leaf, replace(model, forced=~model.tree.is_leaf), details)
        for child in after.model.tree.children(leaf) if grows else ():
            after = self._grown(after, child)
        return _tabulated(after)

    def stump(
        self, before: Edited, node: int, force: Force = _NO_FORCE, **rules: int
    ) -> tuple[Model, Details]:
        """The node split once, however few its rows or small the gain."""
        depth = int(before.model.tree.depth[node])
        return self._branch(before, node, force, minsplit=0, maxdepth=depth + 1, cp=-1e9, **rules)

    def _best(self, before: Edited, node: int, j: int) -> Division | None:
        """Within minbucket if that can be."""
        others = len(before.model.schema.predictors)
        for least in (before.details.rules.minbucket, 1):
            rules = {"minbucket": least, "maxcompete": others, "maxsurrogate": 0}
            splits = self.stump(before, node, _NO_FORCE, **rules)[0].tree.splits
            for s in np.flatnonzero(splits.variable == j).tolist():
                split = splits.at(s)
                if len(split.breaks):
                    return Division(j, cuts=split.breaks.tolist())
                sides = (np.flatnonzero(split.branches == side).tolist() for side in (0, 1))
                return Division(j, groups=list(sides))
        return None

    def _force(self, before: Edited, node: int, division: Division) -> Force | None:
        """None unless each side gets some weight."""
        j, cuts, groups = division
        if not (cuts or groups):
            return None
        data, scale = self.problem.data, before.model.schema.predictors[j].scale
        counted = self._times_in(before, node) * (data.weights if len(data.weights) else 1) > 0
        values = data.x[j, counted & ~np.isnan(data.x[j])]
        if cuts or not scale.is_category or scale.ordered:
            force = Force(j, cuts[0] if cuts else min(map(max, groups)) + 0.5)
            sides = (values >= force.cut).astype(np.intp)
        else:
            force = Force(j, groups=np.full(len(scale.levels), UNPLACED))
            for side, codes in enumerate(groups):
                force.groups[list(codes)] = side
            sides = force.groups[values.astype(np.intp)]
        return force if np.bincount(sides, minlength=2)[:2].all() else None

    def _grown(self, before: Edited, leaf: int) -> Edited:
        model, details = self._branch(before, leaf, _NO_FORCE)
        if (cp := before.details.pruned_at) > -np.inf:
            is_weak = details.complexity <= cp + pruning.ROUNDING * abs(cp)
            model, details, _ = pruning.cut_back(model, details, is_weak, PRUNED)
        return self._grafted(before, leaf, model, details)

    def _times_in(self, before: Edited, node: int) -> Ints:
        return before.rows_under(node) * (1 if self.times is None else self.times)

    def _branch(
        self, before: Edited, node: int, force: Force, **rules: float
    ) -> tuple[Model, Details]:
        model, own = before.model, self.problem.rules._replace(**rules)  # type: ignore[arg-type]
        expanded, rows, sample_counts = self._expansion
        whole = np.array([] if sample_counts is None else sample_counts, np.int64)
        branch = Branch(int(model.number[node]), int(model.tree.depth[node]), whole, force)
        counts = before.rows_under(node)[rows] * (1 if sample_counts is None else sample_counts)
        forest = grow(replace(expanded, rules=own), counts, branch, n_jobs=1)
        problem, setup = replace(self.problem, rules=own, folds=NO_FOLDS), self.problem.setup
        root_risk = model.loss[0] / setup.unit**2 / setup.weight_unit
        return assemble(forest, problem, {}, 0, root_risk)[:2]

    @cached_property
    def _expansion(self) -> Expansion:
        return expand_problem(replace(self.problem, folds=NO_FOLDS), self.times)

    def _grafted(self, before: Edited, leaf: int, branch: Model, own: Details) -> Edited:
        graft = before.model.tree.graft(leaf, branch.tree)
        parts = {
            name: np.concatenate([getattr(before.details, name), getattr(own, name)])[order]
            for names, order in ((Details.BY_NODE, graft.nodes), (Details.BY_SPLIT, graft.splits))
            for name in names
        }
        ends = before.ends_after(graft, leaf, branch.tree, self.problem.data.x)
        return Edited(before.model.grafted(graft, branch), replace(before.details, **parts), ends)


def _tabulated(edited: Edited) -> Edited:
    return edited._replace(details=pruning.retabulated(edited.model, edited.details))


def in_order(edits: Sequence[Edit], prunings: Sequence[Pruning]) -> Iterator[Edit | Pruning]:
    done = 0
    for edit in edits:
        yield from prunings[done : edit.prunings]
        yield edit
        done = edit.prunings
    yield from prunings[done:]
