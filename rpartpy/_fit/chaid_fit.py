"""The result of `chaid()`."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from rpartpy._chaid.coding import Coding
from rpartpy._chaid.counting import Layout, count_tables, with_codes
from rpartpy._chaid.details import UNSEARCHED, Details
from rpartpy._chaid.editing import Editor, rated, snip
from rpartpy._chaid.problem import Problem
from rpartpy._chaid.refit import Procedure
from rpartpy._chaid.sample import Effort, InMemory
from rpartpy._chaid.unit_totals import UnitTotals, count_unit_totals
from rpartpy._document.blocks import Block
from rpartpy._document.summary import Summary
from rpartpy._fit.base import without_rows_error
from rpartpy._fit.presented import TreeFit
from rpartpy._report import chaid_steps, chaid_summary, methods
from rpartpy._report.class_columns import class_columns
from rpartpy._report.method_sections import tests_section
from rpartpy._report.procedures import chaid_procedure
from rpartpy._text import chaid_text
from rpartpy._tree.editing import Edited
from rpartpy._tree.model import Risk, Training
from rpartpy._tree.privacy import withhold_levels
from rpartpy._types import Floats, Mask
from rpartpy.merge.batch import p_value

if TYPE_CHECKING:
    from rpartpy._plot.subject import Subject


class ChaidFit(TreeFit):
    """A CHAID tree. Its nodes are numbered breadth first from 0, as in SPSS."""

    _importance_meaning = (
        "Importance is how much a predictor's splits lower the Gini impurity or, for a number, "
        "the sum of squares."
    )

    _details: Details
    _plain_weight_kind = "frequency"
    _problem: Problem | None

    def __str__(self) -> str:
        return chaid_text.tree_text(self._model, self._details)

    def summary(self) -> Summary:
        """The settings, the nodes and splits, the risk and the classification table.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.chaid("survived ~ sex + pclass", rp.datasets.load("ptitanic"))
        >>> str(fit.summary()).splitlines()[0]
        'Settings'
        """
        return Summary(
            partial(chaid_summary.summary_text, self._model, self._details),
            partial(chaid_summary.summary_blocks, self._model, self._details),
        )

    @property
    def risk(self) -> Risk:
        return self._details.risk

    @property
    def cv_risk(self) -> Risk | None:
        return self._details.cv_risk

    @property
    def seed(self) -> int | None:
        """The seed that repeats the cross-validation, or None if no folds were drawn."""
        return self._details.seed

    @property
    def variable_importance(self) -> pd.Series:
        """How much each predictor's splits lower the Gini impurity or the sum of squares.

        Predictors without a split are left out. The order is descending.
        """
        model, tree = self._model, self._model.tree
        impurity = model.loss
        if model.classes is not None:
            impurity = (model.class_weights * (1 - model.probabilities)).sum(axis=1)
        variables = tree.primary_variables
        gains = np.bincount(variables, np.maximum(tree.own(impurity)[~tree.is_leaf], 0))
        used = np.unique(variables)
        names = [model.schema.names[j] for j in used]
        importance = pd.Series(gains[used], names, np.float64, name="importance")
        return importance.sort_values(ascending=False, kind="stable")

    def candidates(self, node: int = 0) -> pd.DataFrame:
        """Every predictor's merged groups and test in a node, best first.

        Returns
        -------
        DataFrame
            By predictor: the number of `categories` present, the `groups`, `statistic`, `df`,
            `raw_p_value`, the Bonferroni `multiplier`, the adjusted `p_value` and its logarithm
            `log_p`, which is not capped. A predictor that is left with one group has no test.
            In a fit without its data, `groups` is their number. In a complex sample, a split on
            classes must pass a second test, whose adjusted p is `score_p_value`.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.chaid("survived ~ sex + pclass", rp.datasets.load("ptitanic"))
        >>> fit.candidates(0)[["groups", "df"]]  # doctest: +NORMALIZE_WHITESPACE
                                  groups   df
        predictor
        sex           [{female}, {male}]  1.0
        pclass     [{1st}, {2nd}, {3rd}]  2.0
        """
        model, details = self._model, self._details
        position = model.position(node)
        needs_rows = model.schema.sample_design.has_clusters_or_strata and self._problem is None
        if (details.counts is None or needs_rows) and position in details.searched:
            found = details.candidates[details.searched.index(position)]
            return chaid_steps.candidate_table(model, details, found, found.groups)
        return chaid_steps.candidates(model, details, *self._table(node, "candidates()"))

    def merge_history(self, node: int, predictor: str, target: Hashable = None) -> pd.DataFrame:
        """Each merge and re-split of one predictor's categories in a node.

        Parameters
        ----------
        node : int
        predictor : str
        target : optional
            The class whose rate is shown: by default the rarest. A numeric response shows means.

        Returns
        -------
        DataFrame
            By step: the `action`, the groups concerned `before` and `after` it, the unadjusted
            `p_value` behind it, and those groups' `rates_before` and `rates_after`.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.chaid("survived ~ sex + pclass", rp.datasets.load("ptitanic"))
        >>> fit.merge_history(2, "pclass")["after"].tolist()
        [['{2nd, 3rd}']]
        """
        model, code = self._model, None
        j = model.schema.position(predictor, "merge_history")
        if model.classes is not None:
            code = model.rarest_class if target is None else model.classes.code(target, "class")
        elif target is not None:
            raise ValueError("target names a class, and this response is a number. Leave it out.")
        return chaid_steps.merge_history(
            model, self._details, *self._table(node, "merge_history()"), j, code
        )

    def _table(
        self, number: int, purpose: str
    ) -> tuple[tuple[Coding, ...], Floats, UnitTotals | None]:
        """Return the codings, a node's count table, and its totals by cluster or stratum.

        Those totals, and the table of a leaf that was not searched, are counted from the rows.
        """
        model, details = self._model, self._details
        node, counts = model.position(number), details.counts
        if counts is None:
            raise without_rows_error(purpose)
        layout = Layout.of(model.schema, counts.codings, details.settings.rules)
        has_units = model.schema.sample_design.has_clusters_or_strata
        if details.stops[node] in UNSEARCHED:
            purpose = f"Searching node {number}, where growth tried no predictor,"
        elif not has_units:
            return counts.codings, counts.table(node, layout), None
        ends = self._rows(purpose).ends
        part = replace(self._solved.part, ends=np.where(model.tree.holds(node)[ends], node, ends))
        part = with_codes(model.schema, counts.codings, Effort(), part)
        nodes = np.array([node])
        tables = count_tables(layout, nodes, len(model.tree), Effort(), part)
        if not has_units:
            return counts.codings, tables[0], None
        (unit_totals,) = count_unit_totals(InMemory(part), layout, nodes, tables)
        return counts.codings, tables[0], unit_totals

    def _shareable(self) -> Self:
        return type(self)(withhold_levels(self._model), replace(self._details, counts=None))

    def _ranked_levels(self) -> Mapping[str, int]:
        """Floating codes come after those, and only the codings tell where they begin."""
        model, counts = self._model, self._details.counts
        if counts is None:
            return model.labels.ranked
        pairs = zip(model.schema.predictors, counts.codings, strict=True)
        return {own.name: coding.size for own, coding in pairs if own.scale.ordered}

    def _procedure(self, training: Training, purpose: str) -> Procedure:
        return Procedure(self._solved, self._model, training.ends, self._sites)

    def _editor(self) -> Editor:
        return Editor(self._solved)

    def _snipped(self, nodes: list[int]) -> Edited:
        return snip(self._state(), nodes)

    def _stop(self, node: int) -> str:
        return self._details.stops[node]

    def _floats(self, j: int, values: Floats) -> Mask:
        assert self._details.counts is not None, "a fit that holds its rows holds their counts"
        coding = self._details.counts.codings[j]
        if self._model.schema.predictors[j].scale.is_category:
            return values >= coding.size
        return coding.floats(values) | super()._floats(j, values)

    def _settled(self, after: Edited) -> Edited:
        return after._replace(details=rated(after, self._problem))

    def _loss_matrix(self) -> Floats:
        return self._details.settings.loss

    def _title(self) -> str:
        return f"{chaid_text.TITLES[self._details.settings.rules.algorithm]} tree"

    def _settings(self) -> dict[str, Any]:
        settings = chaid_summary.chaid_settings(self._model, self._details)
        argument, column = (
            settings.pop("weighted by", None),
            self._model.schema.sample_design.weight_column,
        )
        return settings | ({str(argument): column} if column else {})

    def _subject(self) -> Subject:
        return super()._subject()._replace(tests=replace(self._details, counts=None))

    def _method(self) -> methods.Procedure:
        return chaid_procedure(self._model, self._details)

    def _method_section(self) -> list[Block]:
        return tests_section(self._model, self._details)

    def _stop_reasons(self) -> list[str | None]:
        return chaid_text.stop_reasons(self._model, self._details)

    def _node_columns(self) -> dict[str, Any]:
        details = self._details
        columns = {
            "statistic": details.statistic,
            "df": details.df,
            **({"residual_df": details.residual_df} if details.settings.rules.gives_f else {}),
            "multiplier": details.multiplier,
            "p_value": p_value(details.log_p),
            "log_p": details.log_p,
        }
        is_leaf = self._model.tree.is_leaf
        return {name: np.where(is_leaf, np.nan, values) for name, values in columns.items()}

    def _node_matrix(self) -> pd.DataFrame:
        model = self._model
        if model.classes is None:
            return pd.DataFrame({"yval": model.value})
        further = class_columns(model, model.weight / model.weight[0])
        return pd.DataFrame({"yval": model.value + 1, **further}, dtype=np.float64)
