"""Changing a fit by hand: its splits, and the words that it is shown in."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np

from rpartpy._fit.divisions import Splittable, read_division
from rpartpy._fit.judged import JudgedFit
from rpartpy._fit.labels import relabelled
from rpartpy._messages import checks_keywords, flag
from rpartpy._text.edits import edit_line
from rpartpy._tree.editing import Edited, Editor, Site, apply
from rpartpy._tree.edits import Edit
from rpartpy._types import Floats, Mask


class EditableFit(JudgedFit):
    @abstractmethod
    def _editor(self) -> Editor: ...

    @abstractmethod
    def _snipped(self, nodes: list[int]) -> Edited: ...

    @abstractmethod
    def _stop(self, node: int) -> object:
        """The code of the rule that made it a leaf."""

    def _floats(self, j: int, values: Floats) -> Mask:
        """Which values of predictor j go with the missing ones."""
        return np.zeros(len(values), bool)

    def _check_splittable(self, node: int) -> None:
        """Refuse a node that no predictor can split."""

    def _settled(self, after: Edited) -> Edited:
        """An edit's result, with whatever describes the whole tree brought up to date."""
        return after

    @property
    def edits(self) -> list[str]:
        """Lines of Python that repeat the edits so far, on a fit called `fit`."""
        return [edit_line(edit, self._model.schema) for edit in self._model.edits]

    @checks_keywords()
    def split(
        self, node: int, variable: str, *, at: Any = None, groups: Any = None, grow: bool = True
    ) -> Self:
        """The tree with a split of your own, in place of whatever was under `node`.

        The split overrides the size limits, and is never merged or pruned away.

        Parameters
        ----------
        node : int
        variable : str
            A predictor. Without `at` or `groups`, it is split at its best.
        at : cut or list of cuts, optional
            rpart takes one, and a value equal to it goes above; in CHAID it goes below.
        groups : list of lists of levels, optional
            rpart takes two. In CHAID, None stands for the missing values, which otherwise join
            the group most like them unless they differ from all.
        grow : bool
            Whether the children grow on by the fit's settings, or stay leaves.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
        >>> fit.split(1, "Age", at=60, grow=False).rules()["rule"].tolist()
        ['Age < 60', 'Age >= 60']
        """
        model, design = self._model, self._rows("split()").design
        position, j = model.position(node), model.schema.position(variable, "split")
        self._check_splittable(position)
        rows = self._state().rows_under(position)
        values = design.x[j, rows if design.weights is None else rows & (design.weights > 0)]
        predictor, is_binary = model.schema.predictors[j], not model.tree.right_closed
        own = Splittable(node, j, predictor, values, partial(self._floats, j), is_binary)
        edited = self._edited(
            Edit("split", [node], read_division(own, at, groups), flag("grow", grow))
        )
        if edited is None:
            if len(np.unique(values)) > 1 and is_binary:
                raise ValueError(
                    f"No split on {predictor.name!r} improves node {node}, so none is best. Choose "
                    f"one with {'groups' if predictor.scale.is_category else 'at'}=, or split on "
                    "another predictor."
                )
            raise ValueError(
                f"{predictor.name!r} has one category in node {node}. Split on another predictor"
                + ", or give at=" * (len(np.unique(values[~np.isnan(values)])) > 1)
                + "."
            )
        return edited

    def snip(self, nodes: int | Iterable[int]) -> Self:
        """The tree with these nodes turned into leaves. It has no cross-validated error.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
        >>> fit.snip(2).rules()["rule"].tolist()
        ['Start >= 9', 'Start < 9']
        """
        inner = [node for node in self._positions(nodes) if not self._model.tree.is_leaf[node]]
        edit = Edit("snip", self._model.number[inner].tolist())
        return (self._edited(edit) if inner else None) or self

    def grow(self, node: int) -> Self:
        """The tree with a leaf grown by the fit's settings, which include any pruning.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
        >>> str(fit.snip(2).grow(2)) == str(fit)
        True
        """
        self._rows("grow()")
        if (edited := self._edited(Edit("grow", [node]))) is None:
            raise ValueError(f"Node {node} is split already. To grow it anew, snip({node}) first.")
        position = self._model.position(node)
        # A leaf that stops as it did has not been edited, and the folds' errors still hold.
        return self if edited._stop(position) == self._stop(position) else edited

    def with_labels(self, variables: Any = None, levels: Any = None) -> Self:
        """The fit with other words in its figures and reports. All else keeps the names.

        Parameters
        ----------
        variables : dict, optional
            Text by name. It adds to the labels from the frame's `attrs`; None takes one away.
        levels : dict, optional
            By name, a dict of text by level.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
        >>> ax = fit.with_labels({"Start": "Topmost vertebra"}).plot()
        """
        model, source = self._model, self._training and self._training.design.source
        columns = source.names if source else ()
        labels = relabelled(model.labels, model.schema, variables, levels, columns)
        return self._with(replace(model, labels=labels))

    def _state(self) -> Edited:
        ends = self._training.ends if self._training else np.zeros(0, np.intp)
        return Edited(self._model, self._details, ends)

    def _edited(self, edit: Edit) -> Self | None:
        before, nodes = self._state(), self._positions(edit.nodes)
        is_snip = edit.action == "snip"
        after = self._snipped(nodes) if is_snip else apply(self._editor(), before, edit, nodes)
        if after is None:
            return None
        model, details, ends = self._settled(after)
        numbers, prunings = before.model.number[nodes].tolist(), getattr(details, "prunings", ())
        edit = edit._replace(nodes=numbers, prunings=len(prunings))
        model = replace(model, edits=(*model.edits, edit))
        training = self._training and self._training._replace(ends=ends)
        sites = (*self._sites, Site(before.model.tree, before.ends, nodes)) if training else ()
        return type(self)(model, details, training, self._problem, sites)

    def _positions(self, nodes: int | Iterable[int]) -> list[int]:
        numbers = nodes if isinstance(nodes, Iterable) else [nodes]
        return list(map(self._model.position, numbers))
