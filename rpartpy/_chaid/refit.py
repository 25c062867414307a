"""Binning, growing and editing a CHAID tree again, as a fit was, on another sample of its rows."""

from dataclasses import replace

import numpy as np

from rpartpy._chaid.editing import UNRATED, Editor
from rpartpy._chaid.problem import Problem, grow
from rpartpy._chaid.sample import Effort
from rpartpy._data.resamples import Resample
from rpartpy._tree.editing import Site, replay, routed
from rpartpy._tree.model import Model
from rpartpy._types import Floats, Ints


class Procedure:
    def __init__(self, problem: Problem, model: Model, ends: Ints, sites: tuple[Site, ...]) -> None:
        self._edits = list(zip(model.edits, sites, strict=True))
        self._problem, self._tree = replace(problem, effort=Effort()), model.tree
        self._places = model.tree.preorder_spans[0][ends]

    def refit(self, resample: Resample, random: np.random.Generator) -> Model:
        growth = grow(self._problem, lambda part: resample)
        if not self._edits:
            return growth.model()
        edited = routed(growth.model(), growth.details(UNRATED), self._problem.part.x)
        for edit, site in self._edits:
            edited = replay(Editor(self._problem, resample), edited, edit, site, resample.counts)
        return edited.model

    def best_splits(self, resample: Resample) -> Floats:
        nodes = np.flatnonzero(~self._tree.is_leaf).tolist()
        return np.array([self._best_split(resample, node) for node in nodes]).reshape(-1, 3)

    def _best_split(self, resample: Resample, node: int) -> tuple[float, float, float]:
        first, stop = (bound[node] for bound in self._tree.preorder_spans)
        is_in_node = (first <= self._places) & (self._places < stop)
        if resample.counts[is_in_node].any():
            depth = self._tree.depth[node]
            growth = grow(self._problem, lambda part: resample, depth, trial_rows=is_in_node)
            tree = growth.tree()
            if len(tree) > 1:
                cuts = tree.primary(0).shown.tolist() or [np.nan]
                return tree.primary(0).variable, cuts[0], cuts[-1]
        return -1, np.nan, np.nan
