"""The result of `rpart()`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rpartpy._cart import cptable, measures, pruning
from rpartpy._cart.control import MAX_DEPTH
from rpartpy._cart.editing import Editor, in_order, snip
from rpartpy._cart.kernel.state import SNIPPED
from rpartpy._cart.problem import Problem
from rpartpy._cart.refit import Procedure
from rpartpy._cart.result import Details, Pruning
from rpartpy._cart.standard_errors import MIN_MEAN_WEIGHT, add_training_std_errors
from rpartpy._data.design import Design
from rpartpy._document.blocks import Block
from rpartpy._document.summary import Summary
from rpartpy._evaluate.observed import Observed
from rpartpy._fit import foreign, held_out
from rpartpy._fit.survival_fit import SurvivalFit
from rpartpy._messages import checks_keywords, choice, number, warn, whole_number
from rpartpy._random.stream import RRandom
from rpartpy._report import methods, rpart_tables
from rpartpy._report.method_sections import (
    cp_section,
    rpart_edits,
    rpart_settings,
)
from rpartpy._report.procedures import rpart_procedure
from rpartpy._text import rpart_text
from rpartpy._text.edits import edit_line, format_pruning
from rpartpy._text.rpart_labels import branch_labels
from rpartpy._text.rpart_summary import summary_text
from rpartpy._tree.editing import Edited
from rpartpy._tree.model import Model, Risk, Training
from rpartpy._tree.privacy import withhold_unsplit_ids
from rpartpy._types import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rpartpy._plot.subject import Subject


_HELD_OUT_TYPES = ("class", "prob", "vector")


class RpartFit(SurvivalFit):
    """A tree fitted by `rpart`."""

    _details: Details
    _plain_weight_kind = "case"
    _problem: Problem | None
    _importance_meaning = (
        "Importance is the improvement from a predictor's splits, plus part of that from the "
        "splits for which it is a surrogate."
    )

    def __str__(self) -> str:
        return rpart_text.tree_text(self._r_model, self._details)

    @property
    def method(self) -> str:
        """One of "class", "anova", "poisson", "exp" and "user"."""
        return self._details.method.name

    @property
    def seed(self) -> int:
        """The int seed behind the folds, which repeats them; or the one an `RRandom` began at."""
        return self._details.seed

    @property
    def control(self) -> dict[str, Any]:
        """The settings that the tree was grown with, defaults included."""
        return self._details.rules._asdict()

    @property
    def cptable(self) -> pd.DataFrame:
        """Each pruned tree's CP, nsplit, rel error and, if cross-validated, xerror and xstd.

        Its index counts from 1 as in R, so R's `which.min` is `idxmin`, and not `argmin`.
        """
        return rpart_tables.cp_table(self._details)

    @property
    def frame(self) -> pd.DataFrame:
        """R's `frame`, with one row per node, depth first, indexed by node number."""
        return rpart_tables.frame(self._r_model, self._details)

    @property
    def splits(self) -> pd.DataFrame:
        """R's `splits`, with each one's node, its role and the condition for going left.

        A factor's `index` is its string of L, R and -.
        """
        return rpart_tables.splits(self._model, self._details)

    @property
    def variable_importance(self) -> pd.Series:
        return measures.importance(self._r_model, self._details)

    @property
    def risk(self) -> Risk:
        return measures.training_risk(self._model, self._details)

    @property
    def cv_risk(self) -> Risk | None:
        return measures.held_out_risk(self._model, self._details)

    def printcp(self, digits: int = 5) -> None:
        """Print the cp table, as R's printcp does.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Mileage ~ Weight", rp.datasets.load("car.test.frame"), seed=1)
        >>> fit.printcp()  # doctest: +ELLIPSIS
        <BLANKLINE>
        Regression tree:
        ...
        4 0.010000      3   0.25729 0.44158 0.086630
        """
        print(rpart_text.cp_text(self._r_model, self._details, _digits(digits)))

    def summary(self, cp: float = 0.0, digits: int = 7) -> Summary:
        """R's summary, leaving out the nodes under splits of complexity `cp` or less.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Mileage ~ Weight", rp.datasets.load("car.test.frame"), seed=1)
        >>> str(fit.summary(cp=0.2)).count("Node number")
        3
        """
        model, details, cp, digits = self._r_model, self._details, number("cp", cp), _digits(digits)
        return Summary(
            lambda: summary_text(model, details, cp, digits),
            lambda: rpart_tables.summary_blocks(withhold_unsplit_ids(model), details),
        )

    @checks_keywords(**foreign.PRUNE)
    def prune(self, cp: float | str | None = None, *, leaves: int | None = None) -> RpartFit:
        """A smaller tree from the cp table.

        Parameters
        ----------
        cp : float, "1se" or "min"
            Remove the splits of this complexity or less. "min" takes the row with the least
            xerror, and "1se" the smallest tree whose xerror is within one xstd of that.
        leaves : int
            Instead of `cp`: take the largest tree in the table with at most this many leaves.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Mileage ~ Weight", rp.datasets.load("car.test.frame"), seed=1)
        >>> len(fit.prune("1se").rules()), len(fit.prune(leaves=2).rules())
        (3, 2)
        """
        if (cp is None) == (leaves is None):
            raise TypeError('Give prune() either a cp, such as 0.05, "1se" or "min", or leaves=.')
        if leaves is not None:
            least = int(self._details.table[0, cptable.NSPLIT]) + 1
            if (most := whole_number("leaves", leaves, low=1)) < least:
                raise ValueError(
                    f"Forced splits are never pruned, and they need {least} leaves. Ask for that "
                    "many, or snip() them."
                )
            step = Pruning("leaves", np.nan, most)
        elif isinstance(cp, str):
            step = Pruning(choice("pruning rule", cp, pruning.BY_XERROR), np.nan)
            self._check_xerror(f'prune("{cp}")', uses_xstd=step.rule == "1se")
        else:
            step = Pruning("cp", number("cp", cp))
        model, details, home = pruning.prune(self._model, self._details, step)
        training = self._training and self._training._replace(ends=home[self._training.ends])
        return RpartFit(model, details, training, self._problem, self._sites)

    @property
    def edits(self) -> list[str]:
        """Lines of Python that repeat the edits so far, and any pruning, on a fit called `fit`."""
        model = self._model
        return [
            format_pruning(step) if isinstance(step, Pruning) else edit_line(step, model.schema)
            for step in in_order(model.edits, self._details.prunings)
        ]

    def candidates(self, node: int = 1) -> pd.DataFrame:
        """Every predictor's best split in a node or a leaf, best first.

        Returns
        -------
        DataFrame
            By predictor: the condition for going `left`, and R's `improve`, `index` and `count`.
            A predictor is blank if no split within minbucket improves the node.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
        >>> fit.candidates(1)["left"].tolist()
        ['Start >= 9', 'Number < 6', 'Age < 40']
        """
        self._rows("candidates()")
        names, position = self._model.schema.names, self._model.position(node)
        rules: dict[str, Any] = {"maxcompete": len(names), "maxsurrogate": 0}
        stump = self._editor().stump(self._state(), position, **rules)
        found = rpart_tables.splits(*stump)[["left", "improve", "index", "count"]]
        order = pd.Index(list(dict.fromkeys([*found.index, *names])), name="predictor")
        return found.astype({"count": "Int64", "improve": float}).reindex(order)

    def path(self, nodes: int | Iterable[int], print_it: bool = True) -> dict[int, list[str]]:
        """The labels from the root down to each of these nodes, as R's path.rpart gives them.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
        >>> fit.path(10, print_it=False)
        {10: ['root', 'Start>=8.5', 'Start< 14.5', 'Age< 55']}
        """
        model, labels = self._model, branch_labels(self._model, digits=4, minlength=0)
        paths = {
            int(model.number[node]): [labels[step] for step in model.tree.path(node)]
            for node in self._positions(nodes)
        }
        if print_it:
            for node, steps in paths.items():
                print(f"\n node number: {node} ", *steps, sep="\n   ")
        return paths

    def labels(self, digits: int = 4, minlength: int = 1, collapse: bool = True) -> Any:
        """Each node's label, depth first, indexed by node number.

        Parameters
        ----------
        digits : int
            Significant digits of the cuts.
        minlength : int
            Levels are written in full (0), as letters by position (1), or abbreviated to this.
        collapse : bool
            If False, a DataFrame of each node's own left and right conditions.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Mileage ~ Weight", rp.datasets.load("car.test.frame"), seed=1)
        >>> fit.labels().tolist()[:3]
        ['root', 'Weight>=2568', 'Weight>=3088']
        """
        model, tree = self._model, self._model.tree
        labels = branch_labels(
            model, _digits(digits), whole_number("minlength", minlength), collapse
        )
        index = pd.Index(model.number, name="node")
        if collapse:
            return pd.Series(labels, index, name="label").take(tree.preorder)
        pairs = [
            [labels[child] for child in tree.children(t)] or ["<leaf>"] * 2
            for t in range(len(tree))
        ]
        return pd.DataFrame(pairs, index, ["left", "right"]).take(tree.preorder)

    def residuals(self, type: str = "usual") -> pd.Series:
        """The training rows' "usual", "pearson" or "deviance" residuals.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Mileage ~ Weight", rp.datasets.load("car.test.frame"), seed=1)
        >>> fit.residuals()[:3].round(2).tolist()
        [2.07, 2.07, 6.07]
        """
        kind = choice("residual type", type, ("usual", "pearson", "deviance"))
        training = self._rows("residuals()")
        values = self._details.method.residuals(self._model, self._details.parms, training, kind)
        return pd.Series(values, training.design.index, name="residual")

    def impurity(self) -> pd.Series:
        """A classification tree's deviance, entropy, misclassification and gini.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
        >>> fit.impurity().round(2).tolist()
        [46.91, 0.29, 0.16, 0.2]
        """
        if self._model.classes is None:
            raise ValueError("impurity() is for classification trees. For this one, see risk.")
        return measures.impurity(self._r_model)

    def xpred(
        self,
        xval: Any = None,
        cp: Any = None,
        seed: int | RRandom | None = None,
        type: str | None = None,
    ) -> pd.DataFrame:
        """Each training row's prediction by the tree grown without its fold.

        Parameters
        ----------
        xval : int or one label per row, optional
            By default the fit's own folds, or 10 if it has none.
        cp : float or list of floats, optional
            The complexities to prune at; by default, one typical of each row of the cp table.
        seed : int or RRandom, optional
            Draw new folds from this. By default, a number of folds is drawn from the fit's `seed`.
        type : {"class", "prob", "vector"}, optional
            As for `predict`, but a classification tree gives its classes by default.

        Returns
        -------
        DataFrame
            Rows by cp; for "prob", by cp and class. Where drawn folds divide a row's frequency, the
            row has the prediction for one of its observations.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Mileage ~ Weight", rp.datasets.load("car.test.frame"), seed=1)
        >>> fit.xpred().shape
        (60, 4)
        """
        design, problem = self._rows("xpred()").design, self._solved
        if self._model.forced.any():
            raise ValueError("xpred() would grow trees without the forced splits. Use validate().")
        kind = "class" if self._model.classes else "vector"
        if type is not None:
            kind = self._prediction_type(choice("type", type, _HELD_OUT_TYPES))
        cps = held_out.read_cps(cp, self._details)
        folds = held_out.chosen_folds(xval, seed, design, problem, self._details)
        return held_out.predictions(self._model, design, replace(problem, folds=folds), cps, kind)

    def plotcp(self, ax: Axes | None = None, *, minline: bool = True, upper: str = "size") -> Axes:
        """Draw xerror against cp, as R does.

        Parameters
        ----------
        ax : Axes, optional
        minline : bool
            Mark one xstd above the least xerror.
        upper : {"size", "splits", "none"}
            What the top axis counts.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Mileage ~ Weight", rp.datasets.load("car.test.frame"), seed=1)
        >>> ax = fit.plotcp(upper="splits")
        """
        from rpartpy._plot.complexity import draw_cp

        self._check_xerror("plotcp()", uses_xstd=True)
        upper = choice("value of upper:", upper, ("size", "splits", "none"))
        return draw_cp(self._details.table, ax, minline, upper)

    def plot_rsq(self, ax: Axes | None = None) -> Axes:
        """Draw the apparent and the cross-validated R-square against the number of splits.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Mileage ~ Weight", rp.datasets.load("car.test.frame"), seed=1)
        >>> ax = fit.plot_rsq()
        """
        from rpartpy._plot.complexity import draw_rsq

        if self._model.predicts != "mean":
            warn(f'1 - rel error is an R-square only for method="anova", not "{self.method}".')
        return draw_rsq(self._details.table, ax)

    def plot_meanvar(self, ax: Axes | None = None) -> Axes:
        """Draw each leaf's number at its mean and its mean squared error.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Mileage ~ Weight", rp.datasets.load("car.test.frame"), seed=1)
        >>> ax = fit.plot_meanvar()
        """
        from rpartpy._plot.complexity import draw_meanvar

        if self._model.predicts != "mean":
            raise ValueError(f'plot_meanvar() needs method="anova", and this is "{self.method}".')
        return draw_meanvar(self._r_model, ax)

    def _check_xerror(self, purpose: str, uses_xstd: bool) -> None:
        if not self._details.is_cross_validated:
            cause = "was not cross-validated. Fit it with xval=10"
            if self._model.edits or SNIPPED in self._details.reason:
                cause = "was edited. Do this before snipping or splitting, on a fit with xval=10"
            raise ValueError(f"{purpose} needs xerror, and this tree {cause}.")
        is_legacy = self._details.std_errors is None  # or else its weights are frequencies
        if uses_xstd and is_legacy and self._model.weight[0] < MIN_MEAN_WEIGHT * self._model.n[0]:
            warn(
                f"This fit was saved with R's xstd for weights that average under {MIN_MEAN_WEIGHT}"
                f", which is too large, so {purpose} favours too small a tree. Fit it again."
            )

    @property
    def _r_model(self) -> Model:
        """The model behind R's text and tables, which do not show the scale of survey weights."""
        return measures.normalize_weights(self._model)

    def _settled(self, after: Edited) -> Edited:
        if self._problem is None:
            return after
        return after._replace(details=add_training_std_errors(self._problem, *after))

    def _editor(self) -> Editor:
        return Editor(self._solved)

    def _snipped(self, nodes: list[int]) -> Edited:
        return snip(self._state(), nodes)

    def _stop(self, node: int) -> int:
        return int(self._details.reason[node])

    def _check_splittable(self, node: int) -> None:
        if not self._model.loss[0]:
            raise ValueError("The root has no error that a split could lower. Check the response.")
        if self._model.tree.depth[node] >= MAX_DEPTH:
            raise ValueError(f"No node can lie below depth {MAX_DEPTH}. Split a higher one.")

    def _procedure(self, training: Training, purpose: str) -> Procedure:
        return Procedure(self._solved, self._model, self._details, training.ends, self._sites)

    def _observed(self, design: Design) -> Observed:
        if self._model.predicts == "value":
            raise ValueError(
                "Only a user-written method knows what its values mean. See its cptable, compare "
                "predict() with the response yourself, or write the report without newdata."
            )
        return Observed.of(design, self._details.method.outcome(design, self._details.parms))

    def _loss_matrix(self) -> Floats:
        return np.array(self._details.parms["loss"])

    def _history(self) -> str:
        return super()._history() or rpart_edits(self._details)

    def _title(self) -> str:
        return self._details.method.title

    def _settings(self) -> dict[str, Any]:
        return rpart_settings(self._details)

    def _subject(self) -> Subject:
        from rpartpy._plot.subject import Rates

        subject, details = super()._subject(), self._details
        if self._model.predicts != "rate":
            return subject
        unit = measures.get_weight_unit(self._model)
        exposure = measures.exposure(self._model, details) * unit
        return subject._replace(
            rates=Rates(details.outputs["events"] * unit, exposure, self.method == "exp")
        )

    def _method(self) -> methods.Procedure:
        folds = 0 if self._problem is None else len(self._problem.folds.shares)
        return rpart_procedure(self._model, self._details, folds)

    def _method_section(self) -> list[Block]:
        from rpartpy._plot import pictures

        details = self._details
        has_choice = details.is_cross_validated and len(details.table) > 1
        plots = [pictures.cp(details.table, details.lists_every_tree)] if has_choice else []
        return [*cp_section(self._model, details), *plots]

    def _risk_meaning(self) -> str:
        details = self._details
        own = details.method.risk_meaning(self._model, details.parms, details.is_cross_validated)
        return own or super()._risk_meaning()

    def _stop_reasons(self) -> list[str | None]:
        return rpart_tables.stop_reasons(self._model, self._details)

    def _node_matrix(self) -> pd.DataFrame:
        value = self._model.value + (self._model.classes is not None)
        further = rpart_tables.further_values(self._r_model, self._details)
        return pd.DataFrame({"yval": value, **further})


def _digits(digits: int) -> int:
    return whole_number("digits", digits, 1, 17)
