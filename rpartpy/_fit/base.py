"""What every fitted tree can do, whichever algorithm grew it."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from rpartpy._data.columns import Table, is_dask_frame
from rpartpy._data.design_arguments import DesignArguments
from rpartpy._data.sample_design import SampleDesign, WeightKind
from rpartpy._evaluate.confusion import confusion
from rpartpy._evaluate.gains import gains, read_prices, read_step, target_codes
from rpartpy._evaluate.outcomes import count_outcomes
from rpartpy._evaluate.test_set import add_test_classes, read_test_set
from rpartpy._fit import foreign
from rpartpy._messages import checks_keywords, choice, import_extra, whole_number
from rpartpy._report.class_columns import class_shares
from rpartpy._report.rules import rules
from rpartpy._text.wording import branch_text
from rpartpy._tree.brevity import rounded_cuts, shortest_cuts
from rpartpy._tree.editing import Site
from rpartpy._tree.model import Model, Risk, Training
from rpartpy._tree.privacy import check_no_ids, withhold_levels
from rpartpy._types import Floats, Frame, Ints

PREDICTION_TYPES = ("prob", "class", "vector", "matrix", "node", "median")


class Fit(ABC):
    """A fitted tree. Fits never change: methods that alter the tree return a new fit."""

    _brief: Model | None = None  # worked out on first use
    _plain_weight_kind: WeightKind  # what `weights` means in the algorithm's own call

    def __init__(
        self,
        model: Model,
        details: Any,
        training: Training | None = None,
        problem: Any = None,
        sites: tuple[Site, ...] = (),
    ) -> None:
        self._model = model
        self._details = details  # what the algorithm knows beyond the model
        self._training = training
        self._problem = problem  # from which to grow again; it goes where the rows go
        self._sites = sites  # of the model's edits; likewise

    @abstractmethod
    def __str__(self) -> str: ...

    def __repr__(self) -> str:
        return str(self)

    @property
    @abstractmethod
    def variable_importance(self) -> pd.Series:
        """How much each predictor contributes, in descending order."""

    @property
    @abstractmethod
    def risk(self) -> Risk:
        """The mean loss on the training rows, as `.estimate` and `.std_error`."""

    @property
    @abstractmethod
    def cv_risk(self) -> Risk | None:
        """The mean loss on held-out rows, likewise, or None without cross-validation."""

    @abstractmethod
    def _stop_reasons(self) -> list[str | None]:
        """For each leaf, the rule that stopped it and the argument that would change that."""

    @abstractmethod
    def _node_matrix(self) -> pd.DataFrame:
        """One row per node, for predict(type="matrix")."""

    def _shareable(self) -> Self:
        """The fit with only what prediction and the printed text need."""
        return type(self)(withhold_levels(self._model), self._details)

    def _briefly(self) -> Model:
        """With short cuts and ranges among its labels. A fit without rows keeps its own."""
        if self._brief is None:
            model, training = self._model, self._training
            cuts = model.labels.cuts if training is None else shortest_cuts(model, training)
            labels = replace(model.labels, cuts=cuts, ranked=self._ranked_levels())
            self._brief = replace(model, labels=labels)
        return self._brief

    def _ranked_levels(self) -> Mapping[str, int]:
        """For each ordered predictor, how many of its levels are in order."""
        predictors = self._model.schema.predictors
        return {own.name: len(own.scale.levels) for own in predictors if own.scale.ordered}

    def _node_columns(self) -> dict[str, Any]:
        """The algorithm's own columns of `nodes`."""
        return {}

    @property
    def formula(self) -> str:
        """The formula, spaced as R prints it."""
        return self._model.schema.formula

    @property
    def classes(self) -> list[Hashable] | None:
        """The class labels in order, or None when the response is a number."""
        classes = self._model.classes
        return None if classes is None else list(classes.levels)

    @property
    def sample_design(self) -> SampleDesign:
        """The kind of weights, the clusters and the strata that the fit was given."""
        return self._model.schema.sample_design

    @property
    def design_matrix(self) -> pd.DataFrame:
        """The predictors as the tree saw them, with a column per term and a row per row used."""
        return self._rows("design_matrix").design.frame()

    @property
    def nodes(self) -> pd.DataFrame:
        """One row per node, indexed by node number, root first.

        It has the `parent`, `depth`, `condition`, `n`, any `weight`, the `prediction`, the split's
        `variable`, a leaf's `stop_reason` and, after an edit, `forced`. By class it has `count.`
        (or `weight.`) and `share.`, in which priors play no part. CHAID adds each split's
        `statistic`, `df`, `multiplier`, and adjusted `p_value` and `log_p`.
        """
        model, tree = self._model, self._model.tree
        columns = {
            "parent": pd.arrays.IntegerArray(model.number[tree.parent], tree.parent < 0),
            "depth": tree.depth,
            "condition": [branch_text(model, node) for node in range(len(tree))],
            "n": model.n,
            **({"weight": model.weight} if model.is_weighted else {}),
            "prediction": self._predictions(np.arange(len(tree))),
            "variable": model.split_names(at_leaves=None),
            "stop_reason": self._stop_reasons(),
            **self._node_columns(),
            **({"forced": model.forced} if model.edits else {}),
            **class_shares(model),
        }
        return pd.DataFrame(columns, index=pd.Index(model.number, name="node", copy=True))

    @checks_keywords(**foreign.PREDICT)
    def predict(
        self, newdata: Frame = None, type: str | None = None, *, n_jobs: int | None = None
    ) -> Any:
        """Predict for new rows, or give the fitted values.

        Parameters
        ----------
        newdata : DataFrame, optional
            Columns are matched by name and levels by label. Without it, the training rows.
            A Dask frame gives a lazy result.
        type : {"prob", "class", "vector", "matrix", "node", "median"}, optional
            Class probabilities (the default for classes); the class; the mean or rate (the
            default for numbers), or the class's number from 1 as in R; all of the node's values;
            the node's number; or, in a survival tree, its median time.
        n_jobs : int, optional
            Threads to use. By default the fit's own `n_jobs`, which a loaded fit has not kept.

        Returns
        -------
        DataFrame or Series
            With the index of `newdata`. "prob" and "matrix" give a DataFrame.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
        >>> fit.predict(rp.datasets.load("kyphosis")[:2]).round(2)
           absent  present
        0    0.42     0.58
        1    0.86     0.14
        """
        model = self._model if n_jobs is None else replace(self._model, n_jobs=n_jobs)
        kind = self._prediction_type(type)
        if is_dask_frame(newdata) and kind != "median":
            from dask.dataframe.utils import make_meta

            # The empty frame checks the columns at once, and gives the result's dtypes.
            empty = pd.DataFrame(
                index=make_meta(newdata.index), columns=newdata.columns, dtype=float
            )
            predict = partial(self._without_rows().predict, type=kind, n_jobs=1)
            return newdata.map_partitions(predict, meta=predict(empty))
        if newdata is None:
            design, ends = self._rows("predict() without newdata")
            index = design.index
            offset = design.offset if model.predicts == "mean" else None
        else:
            table = Table(newdata, "newdata")
            ends, index = model.route(table), table.index
            offset = None if kind == "node" else model.offset(table)
        return self._predicted(kind, ends, offset, index)

    @checks_keywords()
    def gains(
        self,
        target: Any = None,
        newdata: Frame = None,
        *,
        weights: Any = None,
        freq_weights: Any = None,
        survey_weights: Any = None,
        clusters: Any = None,
        strata: Any = None,
        step: float | None = None,
        revenue: Any = None,
        expense: Any = None,
    ) -> pd.DataFrame:
        """The leaves as segments, best first, with their cumulative gain and lift.

        Parameters
        ----------
        target : class label or list of them, optional
            The response of interest. By default the rarer of two classes.
        newdata : DataFrame, optional
            A test set to count. The leaves keep their training order.
        weights, freq_weights, survey_weights, clusters, strata : optional
            The test set's design, as for `evaluate`. Only the weights change this table.
        step : float, optional
            Give a row for each so many percent of the weight, in place of one for each leaf.
        revenue, expense : float or dict by class, optional
            Per row. They add `profit` per row, `roi_pct`, and `cum_profit` in all.

        Returns
        -------
        DataFrame
            Indexed by node: `rule`; `n` and `n_pct`, the segment's size; `gain` and `gain_pct`,
            its responders; `response_pct` (or `mean`); `index_pct`, the lift times 100; and each
            figure again as `cum_...`, for this segment and all better ones together. Where the
            weight is not n, `weight` and `weight_pct` stand beside it, and the rest is weighted.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.chaid("survived ~ sex + pclass", rp.datasets.load("ptitanic"))
        >>> fit.gains("survived", step=50)["cum_gain_pct"].round(1).tolist()
        [80.3, 100.0]
        """
        codes = target_codes(self._model, target)
        test_set = self._read_test_set(
            newdata, weights, freq_weights, survey_weights, clusters, strata, has_intervals=False
        )
        model = add_test_classes(self._model, test_set)
        prices = read_prices(model, revenue, expense)
        return gains(model, codes, count_outcomes(model, test_set), read_step(step), prices)

    @checks_keywords()
    def rules(self, digits: int | None = None) -> pd.DataFrame:
        """One rule per leaf, and per inner node at which training rows stayed.

        Parameters
        ----------
        digits : int, optional
            Round the cuts of fractional numbers to so many significant digits. A row near a cut
            can then meet another leaf's rule. By default they are exact.

        Returns
        -------
        DataFrame
            Indexed by node, in printed order: the `rule`, merged by variable; its `prediction`
            and, for a class, the `probability`; `n`, the training rows that end there, their
            `weight` if that differs, and `coverage`, their share of the weight; and `missing`,
            which says whether a row that lacks one of the rule's variables ends here, elsewhere,
            or where surrogates send it.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Mileage ~ Weight", rp.datasets.load("car.test.frame"), seed=1)
        >>> fit.rules()[["rule", "n"]]  # doctest: +NORMALIZE_WHITESPACE
                               rule   n
        node
        4            Weight >= 3088  22
        10    2748 <= Weight < 3088  15
        11    2568 <= Weight < 2748   8
        3             Weight < 2568  15
        """
        model = self._model
        if digits is None:
            return rules(model)
        cuts = rounded_cuts(model, whole_number("digits", digits, 1, 17))
        return rules(replace(model, names=replace(model.names, cuts=cuts)))

    @checks_keywords()
    def confusion(
        self,
        newdata: Frame = None,
        *,
        weights: Any = None,
        freq_weights: Any = None,
        survey_weights: Any = None,
        clusters: Any = None,
        strata: Any = None,
    ) -> pd.DataFrame:
        """Observed classes (rows) against predicted ones, on the training rows or on new data.

        The cells are sums of weights. The other arguments are as for `gains`.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
        >>> fit.confusion()  # doctest: +NORMALIZE_WHITESPACE
        predicted  absent  present
        observed
        absent         53       11
        present         2       15
        """
        if self._model.classes is None:
            raise ValueError(
                "confusion() is for classification trees. For this one, see risk, or refit with "
                "factor(y) as the response."
            )
        test_set = self._read_test_set(
            newdata, weights, freq_weights, survey_weights, clusters, strata, has_intervals=False
        )
        model = add_test_classes(self._model, test_set)
        return confusion(model, count_outcomes(model, test_set))

    def to_sql(
        self, dialect: str, table: str = "data", type: str | Sequence[str] | None = None
    ) -> str:
        """A query that scores `table` as `predict` would: `SELECT *, ... AS prediction`.

        Parameters
        ----------
        dialect : str
            "sqlite", "duckdb", "postgres" or "mariadb". sqlglot's other dialects are untested, and
            get only plain comparisons of numbers and text.
        table : str
            The table's name, which may be qualified: "sales.customers".
        type : {"class", "prob", "vector", "node"} or a list of them, optional
            By default the class, or the number that the tree predicts. In a list, the node's
            column is `node`, and beside the class that of "vector" is `class_number`.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Mileage ~ Weight", rp.datasets.load("car.test.frame"), seed=1)
        >>> fit.to_sql("postgres", "cars").splitlines()[-1]
        'FROM "cars" AS t'
        """
        import_extra("sqlglot", "sqlglot>=30.10")
        from rpartpy._sql.query import to_sql

        has_classes = self._model.classes is not None
        several = isinstance(type, list | tuple)
        asked: Any = type if several else ["class" if type is None and has_classes else type]
        if not (kinds := list(map(self._prediction_type, asked))):
            raise ValueError('type is empty. Name some outputs, such as ["node", "vector"].')
        if "median" in kinds:
            raise ValueError('A median is a row\'s own time. Use type="node", and join it on.')
        check_no_ids(self._model, "to_sql()")
        return to_sql(self._model, dialect, table, kinds if several else kinds[0])

    def save(self, path: str | os.PathLike[str], *, times: Any = None) -> None:
        """Write the fit as JSON, without its training rows. `rpartpy.load` reads it back.

        A survival tree keeps its curves only at the `times` named: event times are rows' data.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
        >>> fit.save("tree.json")
        """
        from rpartpy._saved.saving import save

        check_no_ids(self._model, "save()")
        shareable = self._with(self._briefly())._shareable()
        save(
            shareable._model,
            shareable._details if times is None else self._with_curves(times),
            path,
        )

    def _read_test_set(
        self, newdata: Frame, *design_values: Any, has_intervals: bool = True
    ) -> Training | None:
        """Return the rows of `newdata`, given the five arguments of a sample design in order."""
        kind = self.sample_design.weight_kind
        if kind == "none":  # without intervals any weights will do, whatever their kind
            kind = self._plain_weight_kind if has_intervals else "case"
        arguments = DesignArguments.from_call(kind, *design_values)
        return read_test_set(self._model, newdata, arguments, needs_units=has_intervals)

    def _medians(self, ends: Ints) -> Floats:
        raise not_survival_error('type="median"')

    def _with_curves(self, times: Any) -> Any:
        """The details, with survival at these times."""
        raise not_survival_error("times=")

    def _with(self, model: Model) -> Self:
        return type(self)(model, self._details, self._training, self._problem, self._sites)

    def _without_rows(self) -> Self:
        return type(self)(self._model, self._details)

    def _prediction_type(self, type: str | None) -> str:
        has_classes = self._model.classes is not None
        if type is None:
            return "prob" if has_classes else "vector"
        if type == "response":  # as R's other models have it
            type = "class" if has_classes else "vector"
        # "m" has always meant the matrix.
        kind = choice("prediction type", "matrix" if type == "m" else type, PREDICTION_TYPES)
        if kind in ("prob", "class") and not has_classes:
            raise ValueError(
                f'type="{kind}" needs a classification tree, and this one predicts a number. '
                "Leave type out, or refit with factor(y) as the response."
            )
        return kind

    def _predicted(self, kind: str, ends: Ints, offset: Floats | None, index: pd.Index) -> Any:
        model = self._model
        if kind == "node":
            return pd.Series(model.number[ends], index, name="node", copy=False)
        if kind == "median":
            return pd.Series(self._medians(ends), index, name="median")
        if kind == "matrix":
            matrix = self._node_matrix().take(ends).set_axis(index)
            return matrix if offset is None else matrix.add(offset, axis=0)
        if model.classes is not None and kind == "prob":
            shares = model.probabilities.take(ends, axis=0)
            return pd.DataFrame(shares, index, model.classes.index.copy(), copy=False)
        if model.classes is not None and kind == "vector":
            values: Any = model.value.astype(np.int64)[ends] + 1
        else:
            values = self._predictions(ends) if offset is None else model.value[ends] + offset
        return pd.Series(values, index, name=model.schema.response[-1].name, copy=False)

    def _predictions(self, nodes: Ints) -> Any:
        model = self._model
        if model.classes is None:
            return model.value[nodes]
        return model.classes.decode(model.value).take(nodes)

    @property
    def _solved(self) -> Any:
        assert self._problem is not None, "a fit that holds its rows holds its problem"
        return self._problem

    def _rows(self, purpose: str) -> Training:
        if self._training is None:
            raise without_rows_error(purpose)
        return self._training


def not_survival_error(purpose: str) -> ValueError:
    return ValueError(
        f"{purpose} is for survival trees. Fit one with rpart() and Surv(time, status) as the "
        "response."
    )


def without_rows_error(purpose: str) -> ValueError:
    remedy = "Pass newdata, or fit" if purpose.endswith("without newdata") else "Fit"
    return ValueError(
        f"{purpose} needs the training rows, which this fit does not hold: it was loaded "
        "from a file, grown on a Dask frame or kept by an estimator. "
        f"{remedy} again on the data in memory."
    )
