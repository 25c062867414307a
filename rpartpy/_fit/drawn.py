"""A fit's figures. matplotlib loads on first use."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pandas as pd

from rpartpy._evaluate.gains import gains, read_prices, target_codes
from rpartpy._evaluate.observed import Observed
from rpartpy._evaluate.outcomes import count_outcomes
from rpartpy._evaluate.pooling import pool_for_curves
from rpartpy._evaluate.test_set import add_test_classes
from rpartpy._fit import foreign
from rpartpy._fit.edited import EditableFit
from rpartpy._messages import checks_keywords, choice, number, whole_number
from rpartpy._report import sections
from rpartpy._types import Frame, Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rpartpy._plot.subject import Subject

_GAINS_CHARTS = ("both", "gain", "lift", "profit")
_FONT_SIZES = 2, 72


class DrawnFit(EditableFit):
    @checks_keywords(**foreign.PLOT)
    def plot(
        self,
        ax: Axes | None = None,
        *,
        type: int | None = None,
        extra: int | str | None = None,
        leaves: str | None = None,
        target: Any = None,
        root: int | None = None,
        max_depth: int | None = None,
        horizontal: bool = False,
        node_numbers: bool = False,
        key: bool = True,
        digits: int | None = None,
        palette: Any = None,
        font_size: float | None = None,
        title: str | None = None,
        label: Callable[[pd.Series], str] | None = None,
    ) -> Axes:
        """Draw the tree.

        Parameters
        ----------
        ax : Axes, optional
            The tree fills them. By default, a new figure is sized to fit the tree.
        type : int from 0 to 5, optional
            rpart.plot's way of writing the splits. CHAID takes 3, 4 and 5.
        extra : int or "auto", optional
            rpart.plot's node text: 0 to 11, plus 100 for the share of rows. With a `type`, it is
            "auto" by default.
        leaves : {"box", "panel"}, optional
            "panel" puts a chart in each leaf: bars, a box plot or a Kaplan-Meier curve.
        target : class label or list of them, optional
            The class whose share is shown and coloured. CHAID's nodes become compact.
        root : int, optional
            Draw only the branch under this node.
        max_depth : int, optional
            Fold away the nodes below this depth. The top node that is drawn has depth 0.
        horizontal : bool
            Run from left to right, which suits a tree with many leaves.
        node_numbers : bool
            Write each node's number over it. CHAID's nodes always have theirs.
        key : bool
            Explain the numbers, colours and marks under the tree.
        digits : int, optional
            Of the nodes' figures. A cut keeps those that it needs to divide the training rows.
        palette : colour map or list of colours, optional
            A list has one for each class, or runs from the least value to the greatest.
        font_size : float, optional
            Of the main text, in points. By default 9, or what fills `ax`.
        title : str, optional
        label : function, optional
            From a row of `nodes` to that node's text.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
        >>> fit.plot(type=4, extra=101, title="Kyphosis").figure.savefig("tree.pdf")
        """
        from rpartpy._fit.styles import read_style
        from rpartpy._plot.render import draw_tree
        from rpartpy._plot.tree import checked_view

        model, subject = self._model, self._subject()
        view = checked_view(subject, 0 if root is None else model.position(root), max_depth)
        style = read_style(
            model, lambda: self.nodes, type, extra, leaves, target, digits, palette, label
        )._replace(horizontal=horizontal, node_numbers=node_numbers, key=key)
        size = None if font_size is None else number("font_size", font_size, *_FONT_SIZES)
        return draw_tree(subject, style, view, ax, size, None if title is None else str(title))

    def plot_partition(self, x: str, y: str | None = None, ax: Axes | None = None) -> Axes:
        """Draw the leaves over the training rows: as rectangles, or for one predictor as steps.

        Parameters
        ----------
        x, y : str
            One or two predictors, which must include all that the tree splits on.
        ax : Axes, optional

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
        >>> ax = fit.plot_partition("Age", "Start")
        """
        from rpartpy._plot.partition import draw_partition, draw_steps

        model, design = self._model.labelled, self._rows("plot_partition()").design
        across = model.schema.position(x, "plot_partition")
        if y is None:
            return draw_steps(model, design, across, ax)
        return draw_partition(model, design, across, model.schema.position(y, "plot_partition"), ax)

    def plot_importance(self, ax: Axes | None = None, *, top: int = 20) -> Axes:
        """Draw the `top` predictors' shares of `variable_importance` as bars.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("survived ~ .", rp.datasets.load("ptitanic"), seed=1)
        >>> ax = fit.plot_importance(top=3)
        """
        from rpartpy._plot.charts import draw_importance

        return draw_importance(self._labelled_importance(), whole_number("top", top, low=1), ax)

    @checks_keywords()
    def plot_gains(
        self,
        target: Any = None,
        newdata: Frame = None,
        *,
        weights: Any = None,
        freq_weights: Any = None,
        survey_weights: Any = None,
        clusters: Any = None,
        strata: Any = None,
        revenue: Any = None,
        expense: Any = None,
        kind: str | None = None,
        ax: Axes | None = None,
        label: str | None = None,
    ) -> Axes:
        """Draw cumulative gain and lift against the share of rows, best leaves first.

        Parameters
        ----------
        target, newdata, weights, freq_weights, survey_weights, clusters, strata, revenue, expense
            As for `gains`.
        kind : {"both", "gain", "lift", "profit"}, optional
            By default the profit if there are prices, with its greatest marked; or else both gain
            and lift, which has its own scale at the right.
        ax : Axes, optional
        label : str, optional
            Names the curves in the legend, where several share the Axes.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.chaid("survived ~ sex + pclass", rp.datasets.load("ptitanic"))
        >>> ax = fit.plot_gains("survived")
        """
        from rpartpy._plot.charts import draw_gains, draw_profit

        is_priced = revenue is not None or expense is not None
        kind = choice(
            "kind of gains chart", kind or ("profit" if is_priced else "both"), _GAINS_CHARTS
        )
        if kind == "profit" and not is_priced:
            raise ValueError('Profit needs prices, as in revenue={"yes": 50}, expense=1.')
        if obstacle := sections.gains_obstacle(self._model):
            raise ValueError(f'{obstacle} To rank its leaves: rules().sort_values("prediction").')
        codes = target_codes(self._model, target)
        test_set = self._read_test_set(
            newdata, weights, freq_weights, survey_weights, clusters, strata, has_intervals=False
        )
        model = add_test_classes(self._model, test_set)
        if test_set is not None:
            model, test_set = pool_for_curves(model, test_set, "plot_gains()")
        prices = read_prices(model, revenue, expense)
        table = gains(model, codes, count_outcomes(model, test_set), None, prices, has_rules=False)
        if kind == "profit":
            return draw_profit(table, label, ax)
        subject = sections.gains_subject(self._model.labelled, codes, "weight" in table)
        return draw_gains(table, subject, kind, label, ax)

    def _labelled_importance(self) -> pd.Series:
        model = self._model.labelled
        names = dict(zip(model.schema.names, model.predictor_names, strict=True))
        return self.variable_importance.rename(names)

    def _subject(self) -> Subject:
        from rpartpy._plot.subject import Subject

        return Subject(self._briefly().labelled, self._observed_rows)

    def _observed_rows(self) -> tuple[Ints, Observed]:
        design, ends = self._rows('leaves="panel"')
        return ends, self._observed(design)
