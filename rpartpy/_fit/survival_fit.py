"""What only a survival tree can do."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rpartpy._cart.result import Details, KeptCurves
from rpartpy._data.columns import Table
from rpartpy._document.blocks import Block
from rpartpy._evaluate.pooling import pool_for_curves, pool_test_set
from rpartpy._evaluate.survival import Curve, curves, round_times
from rpartpy._fit.base import not_survival_error
from rpartpy._fit.judged import read_level
from rpartpy._fit.presented import Asked, TreeFit
from rpartpy._messages import checks_keywords, listing, number
from rpartpy._report.sections import survival_section
from rpartpy._types import Floats, Frame, Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class SurvivalFit(TreeFit):
    _details: Details

    @checks_keywords()
    def survival(self, newdata: Frame = None, times: Any = None) -> pd.DataFrame:
        """Kaplan-Meier estimates from the training rows.

        Parameters
        ----------
        newdata : DataFrame, optional
            Give each of these rows its node's curve.
        times : float or list of floats, optional
            By default every time of an event. A loaded fit has those that were named in `save`.

        Returns
        -------
        DataFrame
            Leaves, or the rows of `newdata`, by times. Blank after a leaf's last row has left.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Surv(pgtime, pgstat) ~ grade", rp.datasets.load("stagec"), cp=0.1)
        >>> fit.survival(times=[2, 5]).round(2)  # doctest: +NORMALIZE_WHITESPACE
        time   2.0   5.0
        node
        2     0.98  0.88
        3     0.82  0.60
        """
        model = self._model
        self._check_survival("survival()")
        ends = model.tree.preorder[model.tree.is_leaf[model.tree.preorder]]
        index = pd.Index(model.number[ends], name="node")
        if newdata is not None:
            ends, index = model.route(table := Table(newdata, "newdata")), table.index
        nodes, of_row = np.unique(ends, return_inverse=True)
        kept = self._curves_at(None if times is None else _read_times(times), nodes)
        return pd.DataFrame(kept.survival[of_row], index, pd.Index(kept.times, name="time"))

    @checks_keywords()
    def plot_survival(
        self,
        newdata: Frame = None,
        *,
        nodes: Iterable[int] | None = None,
        weights: Any = None,
        freq_weights: Any = None,
        survey_weights: Any = None,
        clusters: Any = None,
        strata: Any = None,
        level: float | None = 0.95,
        at_risk: bool = True,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw each leaf's Kaplan-Meier curve.

        Parameters
        ----------
        newdata : DataFrame, optional
            Draw these rows' own curves. The training rows' lie further apart than new rows' will.
        nodes : list of int, optional
            In place of the leaves.
        weights, freq_weights, survey_weights, clusters, strata : optional
            The test set's design, as for `evaluate`.
        level : float or None
            Of the bands, which treat the leaves as given. None draws no bands.
        at_risk : bool
            Write the rows at risk under the axis.
        ax : Axes, optional

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Surv(pgtime, pgstat) ~ grade", rp.datasets.load("stagec"), cp=0.1)
        >>> ax = fit.plot_survival()
        """
        from rpartpy._plot.survival import draw_survival

        model = self._model
        self._check_survival("plot_survival()")
        test_set = self._read_test_set(
            newdata, weights, freq_weights, survey_weights, clusters, strata
        )
        if test_set is not None and nodes is None:
            model, test_set = pool_for_curves(model, test_set, "plot_survival()")
        tree, (design, ends) = model.tree, test_set or self._rows("plot_survival() without newdata")
        shown = tree.preorder[tree.is_leaf[tree.preorder]].tolist()
        if nodes is not None:
            shown = self._positions(nodes)
        own = curves(tree, ends, self._observed(design), shown)
        named = {f"Node {model.number[k]}": curve for k, curve in zip(shown, own, strict=True)}
        time_name = model.labels.term(model.schema.response[0])
        return draw_survival(
            named, time_name, None if level is None else read_level(level), at_risk, ax
        )

    def _survival_section(self, asked: Asked) -> list[Block]:
        from rpartpy._plot import pictures

        model, kept = self._model, self._details.curves
        if not self._is_survival():
            return []
        test_set, is_test, is_pooled = asked.test_set, asked.test_set is not None, False
        if test_set is not None:
            model, test_set, is_pooled, is_shown = pool_test_set(model, test_set)
            if not is_shown:
                return []
        leaves = model.tree.preorder[model.tree.is_leaf[model.tree.preorder]]
        if test_set is None and self._training is None:
            if kept is None:
                return []
            return survival_section(model, leaves, kept.times, kept.survival[leaves], False)
        design, ends = test_set or self._rows("")
        rows = self._observed(design)
        times = round_times(rows)[1:-1]
        survival = np.array([curve.at(times) for curve in curves(model.tree, ends, rows, leaves)])
        section = survival_section(model, leaves, times, survival, is_test, is_pooled)
        subject = self._subject()._replace(model=model, rows=lambda: (ends, rows))
        whose = "the test set" if is_test else "the training rows"
        return [*section, *pictures.survival(subject, whose)]

    def _medians(self, ends: Ints) -> Floats:
        self._check_survival('type="median"')
        nodes, of_row = np.unique(ends, return_inverse=True)
        return np.array([own.median for own in self._curves(nodes, 'type="median"')])[of_row]

    def _with_curves(self, times: Any) -> Details:
        self._check_survival("times=")
        kept = self._curves_at(np.unique(_read_times(times)), np.arange(len(self._model.tree)))
        return replace(self._details, curves=kept)

    def _curves(self, nodes: Ints, purpose: str) -> Iterable[Curve]:
        design, ends = self._rows(purpose)
        return curves(self._model.tree, ends, self._observed(design), nodes)

    def _curves_at(self, times: Floats | None, nodes: Ints) -> KeptCurves:
        if self._training is not None:
            rows = self._observed(self._training.design)
            times = np.unique(rows.time[rows.y * rows.weights > 0]) if times is None else times
            survival = [own.at(times) for own in self._curves(nodes, "survival()")]
            return KeptCurves(times, np.reshape(survival, (len(nodes), len(times))))
        kept = self._details.curves
        known = np.zeros(0) if kept is None else kept.times
        times = known if times is None else times
        if kept is None or not np.isin(times, known).all():
            held = f"curves only at {listing(known.tolist())}" if len(known) else "no curves"
            raise ValueError(
                f"This fit has no training rows, and holds {held}. Event times are rows' data, so "
                "name the times to keep when you save it: fit.save(path, times=[1, 5])."
            )
        return KeptCurves(times, kept.survival[nodes][:, known.searchsorted(times)])

    def _is_survival(self) -> bool:
        return self._model.schema.response_form == "Surv" and self._model.predicts == "rate"

    def _check_survival(self, purpose: str) -> None:
        if not self._is_survival():
            raise not_survival_error(purpose)


def _read_times(times: Any) -> Floats:
    values = np.array([number("Each of times", time, 0) for time in np.ravel(times).tolist()])
    if not len(values):
        raise ValueError("times is empty. Name at least one time, or leave it out.")
    return values
