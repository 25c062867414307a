"""The results of `evaluate()`, `validate()` and `stability()`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rpartpy._document import plain
from rpartpy._document.blocks import Block
from rpartpy._document.cells import number_texts
from rpartpy._document.summary import Summary
from rpartpy._evaluate import curves
from rpartpy._evaluate.confusion import labelled
from rpartpy._evaluate.gains import gains, percentiles, read_prices, read_step, target_codes
from rpartpy._evaluate.observed import Segments
from rpartpy._evaluate.pooling import build_too_few_rows_error
from rpartpy._report import judgement
from rpartpy._report.judgement import Findings
from rpartpy._tree.model import Model
from rpartpy._tree.privacy import withhold_ids
from rpartpy._types import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rpartpy._plot.subject import Subject


class _Shown(Summary):
    def __init__(self, blocks: list[Block]) -> None:
        super().__init__(partial(plain.fragment, blocks), blocks.copy)

    def _repr_html_(self) -> str:
        return self.as_html()


class Evaluation(_Shown):
    """How good a tree is. `print` it, or see `metrics`."""

    def __init__(
        self, title: str, basis: str, found: Findings, sentence: str, seed: int | None = None
    ) -> None:
        super().__init__(judgement.evaluation_blocks(title, basis, found))
        self._title, self._basis, self._found = title, basis, found
        self._method_sentence = sentence
        self.seed = seed  # which repeats a validation

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_found": self._found.withhold_levels()}

    def _section(self, model: Model) -> list[Block]:
        """For the report of `model`, in its words."""
        from rpartpy._plot import pictures

        found = replace(self._found, model=model.with_classes(self._found.model.classes))
        blocks = judgement.evaluation_section(self._title, self._basis, found)
        has_curve = found.question.target is not None and not found.is_one_pool
        if has_curve and curves.roc(found.segments).size:
            shown = Evaluation(self._title, self._basis, found, "")
            name = "validation" if found.nodes is None else "test"
            blocks.append(pictures.roc(name, shown.plot_roc, found.is_pooled))
        return blocks

    @property
    def metrics(self) -> pd.DataFrame:
        """Each measure's `estimate`, `lower` and `upper`, which are blank where none is honest."""
        return self._found.metrics.copy()

    @property
    def nodes(self) -> pd.DataFrame:
        """Each node's `n` and `weight` here; the target's share, the mean or the rate in
        `training`; and its `estimate` here, with `lower` and `upper`."""
        if self._found.nodes is None:
            raise AttributeError(
                "Each fold has a tree of its own, so validate() has no nodes. Use evaluate() on a "
                "test set, or stability().leaves."
            )
        return self._found.nodes.copy()

    @property
    def confusion(self) -> pd.DataFrame:
        """Observed classes (rows) against predicted ones; from `validate`, the repeats' mean."""
        if self._found.model.classes is None:
            raise AttributeError("confusion is for classification trees. For this, see metrics.")
        return labelled(self._found.model, self._found.cells)

    def gains(
        self,
        target: Any = None,
        *,
        step: float | None = None,
        revenue: Any = None,
        expense: Any = None,
    ) -> pd.DataFrame:
        """As on a fit. From `validate`, the folds' mean gain at each `step`, by default 10.

        Examples
        --------
        >>> import rpartpy as rp
        >>> data = rp.datasets.load("ptitanic")
        >>> score = rp.chaid("survived ~ .", data[::2]).evaluate(data[1::2])
        >>> score.gains(step=50)["cum_gain_pct"].round(1).tolist()
        [81.3, 100.0]
        """
        found, own = self._found, self._found.question.target
        codes = [own] if target is None and own is not None else target_codes(found.model, target)
        prices, step = read_prices(found.model, revenue, expense), read_step(step)
        if found.outcomes is not None:
            return gains(found.model, codes, found.outcomes, step, prices)
        if prices is not None:
            raise ValueError("Profit needs one tree's leaves. Use evaluate() on a test set.")
        if found.model.classes is not None and codes != [own]:
            raise ValueError(f"The folds were not ranked by {target!r}. Pass it to validate().")
        reached = percentiles(step or 10)
        gained = np.interp(reached, *(100 * self._curve(curves.gain_curve, "gains()")))
        columns = {"cum_gain_pct": gained, "cum_index_pct": 100 * gained / reached}
        return pd.DataFrame(columns, reached)

    def plot_roc(self, ax: Axes | None = None, *, label: str | None = None) -> Axes:
        """Draw sensitivity against 1 - specificity; from `validate`, the mean of the folds'.

        Examples
        --------
        >>> import rpartpy as rp
        >>> data = rp.datasets.load("ptitanic")
        >>> score = rp.chaid("survived ~ .", data[::2]).evaluate(data[1::2])
        >>> ax = score.plot_roc(label="CHAID")
        """
        from rpartpy._plot.performance import draw_curve

        if self._found.model.classes is None:
            raise ValueError("plot_roc() is for classification trees. Use plot_calibration().")
        points = self._curve(curves.roc, "plot_roc()")
        titles = "1 - specificity", f"Sensitivity for {self._target_name()}"
        return draw_curve(points, titles, ax, label)

    def plot_gains(self, ax: Axes | None = None, *, label: str | None = None) -> Axes:
        """Draw the cumulative gain, taking the highest predictions first.

        Examples
        --------
        >>> import rpartpy as rp
        >>> data = rp.datasets.load("ptitanic")
        >>> score = rp.chaid("survived ~ .", data[::2]).evaluate(data[1::2])
        >>> ax = score.plot_gains()
        """
        from rpartpy._plot.performance import draw_curve

        model, points = self._found.model, self._curve(curves.gain_curve, "plot_gains()")
        size, gained = "Cases", self._target_name()
        if model.predicts == "rate":
            size, gained = "Exposure", "events"
        titles = f"{size}, highest predictions first (%)", f"Cumulative gain of {gained} (%)"
        return draw_curve(points, titles, ax, label, unit=100)

    def plot_calibration(self, ax: Axes | None = None, *, label: str | None = None) -> Axes:
        """Draw what was observed against what was predicted. A point's area shows its weight.

        Examples
        --------
        >>> import rpartpy as rp
        >>> data = rp.datasets.load("ptitanic")
        >>> score = rp.chaid("survived ~ .", data[::2]).evaluate(data[1::2])
        >>> ax = score.plot_calibration()
        """
        from rpartpy._plot.performance import draw_calibration

        points = self._curve(curves.calibration, "plot_calibration()")
        name = judgement.figure_name(self._found.model.labelled, self._found.question.target)
        return draw_calibration(points, name, ax, label)

    def _target_name(self) -> str:
        model, target = self._found.model.labelled, self._found.question.target
        return model.response_name if target is None else model.class_names[target]

    def _curve(self, make: Callable[[list[Segments]], Floats], purpose: str) -> Floats:
        if self._found.model.classes is not None and self._found.question.target is None:
            raise ValueError(f"{purpose} needs a class. Pass target= to evaluate() or validate().")
        if self._found.is_one_pool:
            raise build_too_few_rows_error(purpose)
        if not (points := make(self._found.segments)).size:
            raise ValueError(
                f"{purpose} needs several rows that differ in {self._target_name()}, with a total "
                "above 0, in the test set or in most folds. Choose other rows, or fewer folds."
            )
        return points


class Stability(_Shown):
    """What survives when the whole procedure is repeated on bootstrap samples."""

    def __init__(
        self,
        model: Model,
        resampled: judgement.Resampled,
        index: pd.Index,
        subject: Callable[[], Subject],
        pickled_subject: Callable[[], Subject],
        seed: int,
    ) -> None:
        super().__init__(judgement.stability_blocks(model, resampled))
        self._model, self._resampled, self._found = model, resampled, resampled.found
        self._index: pd.Index | None = index
        self._subject, self._pickled_subject = subject, pickled_subject
        samples = judgement.describe_resamples(model, resampled)
        self._method_sentence = f"Stability was assessed by repeating the procedure on {samples}."
        self.seed = seed  # which repeats it

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the rows' index labels, IDs, and the levels that the tree does not need."""
        shared = {"_model": withhold_ids(self._model), "_subject": self._pickled_subject}
        return vars(self) | shared | {"_index": None}

    def _section(self, model: Model) -> list[Block]:
        return judgement.stability_blocks(model, self._resampled, most=None)

    @property
    def variables(self) -> pd.DataFrame:
        """The shares of refits that `used` each predictor for a split, and at the `root`."""
        return self._found.variables.copy()

    @property
    def splits(self) -> pd.DataFrame:
        """One row per inner node.

        `recurs` is how often its `variable` is the best, given the node's rows, and `used` how
        often a refit split on it anywhere. `cut_lower` and `cut_upper` bound its cuts on recurring.
        """
        return self._found.splits.copy()

    @property
    def leaves(self) -> pd.DataFrame:
        """Each leaf's `training` prediction, and that `shrunken` toward the root's."""
        return self._found.leaves.copy()

    @property
    def rows(self) -> pd.DataFrame:
        """Each training row's mean absolute `change` in its prediction and, for classes, the
        share of refits in which it `switched`. After pickling they are indexed by position."""
        return pd.DataFrame(self._found.rows, self._index, copy=True)

    def plot(
        self, ax: Axes | None = None, *, max_depth: int | None = None, horizontal: bool = False
    ) -> Axes:
        """Draw the tree, with how often each split recurs and each leaf's shrunken prediction.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
        >>> ax = fit.stability(seed=1).plot()
        """
        from rpartpy._plot.render import draw_tree
        from rpartpy._plot.subject import Style
        from rpartpy._plot.tree import checked_view

        shrunken = self._found.leaves["shrunken"]
        notes = {
            node: f"recurs here {recurs:.0%}\nused {used:.0%}"
            for node, recurs, used in self._found.splits[["recurs", "used"]].itertuples()
        }
        texts = number_texts(shrunken.to_numpy(), digits=2)
        notes |= {node: f"→ {text}" for node, text in zip(shrunken.index, texts, strict=True)}
        legend = judgement.stability_legend(self._model.labelled, self._resampled.target)
        subject = self._subject()._replace(notes=notes, legend=legend)
        view = checked_view(subject, 0, max_depth)
        return draw_tree(subject, Style(horizontal=horizontal), view, ax)


def check_belongs(model: Model, validation: Any, stability: Any) -> None:
    """That each is None, or the result of that call on a fit with this very tree."""
    own = []
    if validation is not None:
        if not isinstance(validation, Evaluation) or validation._found.nodes is not None:
            raise TypeError(
                "validation must be the result of fit.validate(). Pass a test set as newdata=."
            )
        own.append(("validation", "validate", validation._found.model))
    if stability is not None:
        if not isinstance(stability, Stability):
            raise TypeError("stability must be the result of fit.stability().")
        own.append(("stability", "stability", stability._model))
    for argument, call, other in own:
        parts = ("number", "n", "weight", "value")
        is_same = other.schema.names == model.schema.names and all(
            np.array_equal(getattr(model, part), getattr(other, part)) for part in parts
        )
        if not is_same:
            raise ValueError(
                f"{argument} is that of another tree, such as this one before it was pruned or "
                f"edited. Call {call}() on the fit that you report."
            )
