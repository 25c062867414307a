"""scikit-learn estimators that grow their trees with `rpart` and `chaid`."""

import warnings
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
import pandas as pd

from rpartpy._cart.folds import DEFAULT_FOLDS
from rpartpy._data.columns import Table, column_name
from rpartpy._data.labelled import as_attrs
from rpartpy._data.syntax import quoted
from rpartpy._fit.chaid import chaid
from rpartpy._fit.presented import TreeFit
from rpartpy._fit.rpart import AMBIGUOUS_WEIGHTS, rpart
from rpartpy._messages import TreeWarning, choice, import_extra
from rpartpy._random.stream import RRandom
from rpartpy._types import Floats, Ints

import_extra("sklearn", "scikit-learn")

from narwhals.dependencies import is_into_dataframe  # noqa: E402
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin  # noqa: E402
from sklearn.utils import multiclass, validation  # noqa: E402

__all__ = ["ChaidClassifier", "ChaidRegressor", "RpartClassifier", "RpartRegressor"]
# Short cuts for figures need the rows, which `tree_` does not keep. Larger trees skip them.
_DRAWN_NODES = 200


class _Estimator(BaseEstimator, ABC):
    @abstractmethod
    def _response(self, y: Any) -> Any:
        """`y`, checked, as a column of the data."""

    @abstractmethod
    def _grow(self, formula: str, data: pd.DataFrame, weights: str | None) -> TreeFit: ...

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree.

        Parameters
        ----------
        X : DataFrame or array
            Numbers, text, categories and dates, with missing values left as they are.
        y : one value per row
        sample_weight : one number per row, optional

        Examples
        --------
        >>> from rpartpy.sklearn import RpartClassifier
        >>> model = RpartClassifier(minsplit=2).fit([[1], [2], [3], [4]], ["a", "a", "b", "b"])
        >>> model.tree_.rules()["rule"].tolist()
        ['x0 < 3', 'x0 >= 3']
        """
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None.")
        data = self._frame(X, reset=True)
        self._names = data.columns.tolist()
        response, name = self._response(_as_measured(y)), _name_of(y)
        validation.check_consistent_length(data, response, sample_weight)
        weights = None if sample_weight is None else np.asarray(sample_weight, float)
        if weights is not None and not weights.any():
            raise ValueError("Every sample_weight is zero. Give some rows a weight above 0.")
        name, column = (
            self._unused(name),
            None if weights is None else self._unused("sample_weight"),
        )
        data[name] = response
        if column:
            data[column] = weights
        tree = self._grow(f"{quoted(name)} ~ .", data, column)
        if len(tree._model.tree) <= _DRAWN_NODES:
            tree = tree._with(tree._briefly())
        self.tree_ = tree._shareable()
        return self

    def apply(self, X: Any) -> Ints:
        """The number of the node where each row ends, as in `tree_.nodes`.

        Examples
        --------
        >>> from rpartpy.sklearn import RpartClassifier
        >>> model = RpartClassifier(minsplit=2).fit([[1], [2], [3], [4]], ["a", "a", "b", "b"])
        >>> model.apply([[1], [4]])
        array([2, 3])
        """
        return self._predicted(X, "node")

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of `tree_.variable_importance`; all 0 for a lone root."""
        validation.check_is_fitted(self, "tree_")
        totals = self.tree_.variable_importance.reindex(self._names, fill_value=0).to_numpy(float)
        return totals / (totals.sum() or 1)

    def _unused(self, name: str) -> str:
        while name in self._names:
            name += "_"
        return name

    def _frame(self, X: Any, reset: bool = False) -> pd.DataFrame:
        """A new frame of the features. `reset` records their number and names."""
        is_frame = is_into_dataframe(X)
        if not is_frame:
            # Otherwise a list of rows with text in them would have its numbers turned to text.
            dtype = object if isinstance(X, list) else None
            X = validation.check_array(X, dtype=dtype, ensure_all_finite=False, estimator=self)
        validation.validate_data(self, X, reset=reset, skip_check_array=True)
        if not is_frame:
            return pd.DataFrame(X).add_prefix("x")
        table = Table(X, "X")
        data = pd.DataFrame({name: table.series(name).array for name in table.names}, copy=False)
        data.attrs = as_attrs(
            {name: table.codebook(name) for name in table.codebooks if name in table}
        )
        return data

    def _predicted(self, X: Any, kind: str) -> Any:
        validation.check_is_fitted(self, "tree_")
        data = self._frame(X).set_axis(self._names, axis=1)
        return self.tree_.predict(data, kind, n_jobs=self.n_jobs or -1).to_numpy(copy=True)


class _Classifier(ClassifierMixin, _Estimator):
    def _response(self, y: Any) -> pd.Categorical:
        labels = validation.column_or_1d(y, warn=True)
        if pd.isna(labels).any():
            raise ValueError("y has missing values (NaN). Drop those rows, or give them a class.")
        validation.assert_all_finite(labels, input_name="y")
        multiclass.check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        response = pd.Categorical.from_codes(codes, self.classes_.tolist())
        if isinstance(dtype := getattr(y, "dtype", None), pd.CategoricalDtype) and dtype.ordered:
            in_order = dtype.categories[dtype.categories.isin(response.categories)]
            response = response.reorder_categories(in_order, ordered=True)
        self._positions = pd.Index(self.classes_.tolist()).get_indexer(response.categories)
        return response

    def predict(self, X: Any) -> np.ndarray:
        """Each row's class: the likeliest, or with `loss` the least costly.

        Examples
        --------
        >>> from rpartpy.sklearn import RpartClassifier
        >>> model = RpartClassifier(minsplit=2).fit([[1], [2], [3], [4]], ["a", "a", "b", "b"])
        >>> model.predict([[1], [4]]).tolist()
        ['a', 'b']
        """
        numbers = self._predicted(X, "vector")
        return self.classes_[self._positions[numbers - 1]]

    def predict_proba(self, X: Any) -> Floats:
        """Each row's class probabilities, in the order of `classes_`.

        Examples
        --------
        >>> from rpartpy.sklearn import RpartClassifier
        >>> model = RpartClassifier(minsplit=2).fit([[1], [2], [3], [4]], ["a", "a", "b", "b"])
        >>> model.predict_proba([[1]])
        array([[1., 0.]])
        """
        return self._predicted(X, "prob")[:, self._positions.argsort()]


class _Regressor(RegressorMixin, _Estimator):
    def _response(self, y: Any) -> Floats:
        numbers = validation.check_array(y, dtype=float, ensure_2d=False, input_name="y")
        return validation.column_or_1d(numbers, warn=True)

    def predict(self, X: Any) -> Floats:
        """The mean of each row's node.

        Examples
        --------
        >>> from rpartpy.sklearn import RpartRegressor
        >>> model = RpartRegressor(minsplit=2).fit([[1], [2], [3], [4]], [1, 1, 5, 5])
        >>> model.predict([[1], [4]])
        array([1., 5.])
        """
        return self._predicted(X, "vector")


def _name_of(y: Any) -> str:
    """That of a Series, or of a frame's one column."""
    names = list(getattr(y, "columns", [getattr(y, "name", None)]))
    return "y" if len(names) != 1 or names[0] in (None, "") else column_name(names[0])


def _as_measured(y: Any) -> Any:
    """With the order that a frame's dtype, or an SPSS file's level of measurement, gives it."""
    frame = y.to_frame() if hasattr(y, "to_frame") else y
    if not isinstance(y, pd.Series) and is_into_dataframe(frame):
        table = Table(frame, "y")
        if len(table.names) == 1 and (only := table.series(table.names[0])).dtype == "category":
            return only
    if not (isinstance(y, pd.Series) and y.attrs and y.dtype == "category"):
        return y
    table = Table(y.to_frame(), "y")
    scale, values = table.read(table.names[0])
    return pd.Series(scale.decode(values))


def _keep(estimator: _Estimator, arguments: dict[str, Any]) -> None:
    """scikit-learn wants each parameter of the constructor as an attribute, unchanged."""
    for name in arguments.keys() - {"self"}:
        setattr(estimator, name, arguments[name])


class _Rpart(_Estimator):
    def _grow(self, formula: str, data: pd.DataFrame, weights: str | None) -> TreeFit:
        settings = self.get_params(deep=False)
        prune, seed = settings.pop("prune"), settings.pop("random_state")
        parms = {key: settings.pop(key) for key in ("split", "prior", "loss") if key in settings}
        rule = None if prune is None else choice("value of prune:", prune, ("1se", "min"))
        if settings["xval"] is None:
            settings["xval"] = DEFAULT_FOLDS if rule else 0
        if np.isscalar(settings["xval"]) and not (settings["xval"] or rule):
            return rpart(formula, data, weights=weights, parms=parms, **settings)
        if not isinstance(seed, int | np.integer | RRandom):
            seed = validation.check_random_state(seed).randint(2**31 - 1)
        with warnings.catch_warnings():  # scikit-learn defines a whole sample_weight as repeats
            warnings.filterwarnings("ignore", AMBIGUOUS_WEIGHTS, TreeWarning)
            fit = rpart(formula, data, weights=weights, parms=parms, seed=seed, **settings)
        return fit.prune(rule) if rule else fit


class _Chaid(_Estimator):
    def __sklearn_tags__(self) -> Any:
        """SPSS's default size limits allow few splits in the 200 rows that scikit-learn scores."""
        tags = super().__sklearn_tags__()
        (tags.classifier_tags or tags.regressor_tags).poor_score = True
        return tags

    def _grow(self, formula: str, data: pd.DataFrame, weights: str | None) -> TreeFit:
        settings = self.get_params(deep=False)
        kind = choice("weight_type", settings.pop("weight_type"), ("auto", "frequency", "survey"))
        is_fractional = weights is not None and (data[weights] % 1 > 0).any()
        is_survey = kind == "survey" or (kind == "auto" and is_fractional)
        settings["survey_weights" if is_survey else "freq_weights"] = weights
        return chaid(formula, data, **{"test": "f", **settings})


class RpartClassifier(_Classifier, _Rpart):
    """A classification tree grown by `rpartpy.rpart`.

    Parameters
    ----------
    cp, minsplit, minbucket, maxdepth, maxsurrogate, usesurrogate, surrogatestyle
        See `rpartpy.rpart_control`.
    split, prior, loss
        The entries of `parms` in `rpartpy.rpart`.
    prune_by, cost, n_jobs
        See `rpartpy.rpart`.
    prune : {"1se", "min"}, optional
        Cross-validate and prune by this rule.
    xval : int, optional
        The folds behind the xerror of `tree_.cptable`. By default 10 with `prune`, and else none.
    random_state : int, RRandom or RandomState, optional
        For those folds. An int acts as R's `set.seed`.

    Attributes
    ----------
    tree_ : RpartFit
        Without the training rows.
    classes_ : array
    feature_names_in_ : array
    n_features_in_ : int
    """

    def __init__(
        self,
        *,
        cp: float = 0.01,
        minsplit: int | None = None,
        minbucket: int | None = None,
        maxdepth: int = 30,
        maxsurrogate: int = 5,
        usesurrogate: int = 2,
        surrogatestyle: int = 0,
        split: str = "gini",
        prior: Any = None,
        loss: Any = None,
        prune_by: str | None = None,
        cost: Any = None,
        prune: str | None = None,
        xval: int | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        _keep(self, locals())


class RpartRegressor(_Regressor, _Rpart):
    """A regression tree grown by `rpartpy.rpart`. See `RpartClassifier` for the parameters."""

    def __init__(
        self,
        *,
        cp: float = 0.01,
        minsplit: int | None = None,
        minbucket: int | None = None,
        maxdepth: int = 30,
        maxsurrogate: int = 5,
        usesurrogate: int = 2,
        surrogatestyle: int = 0,
        cost: Any = None,
        prune: str | None = None,
        xval: int | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        _keep(self, locals())


class ChaidClassifier(_Chaid, _Classifier):
    """A classification tree grown by `rpartpy.chaid`, which describes the other parameters.

    Parameters
    ----------
    weight_type : {"auto", "frequency", "survey"}
        Whether `sample_weight` is chaid's `weights` or its `survey_weights`. "auto" takes whole
        numbers for frequencies.

    Attributes
    ----------
    tree_ : ChaidFit
        Without the training rows.
    classes_ : array
    feature_names_in_ : array
    n_features_in_ : int
    """

    def __init__(
        self,
        *,
        predictor_types: Any = None,
        algorithm: str = "spss",
        test: str = "pearson",
        scores: Any = None,
        alpha_merge: float = 0.05,
        alpha_split: float = 0.05,
        resplit: bool | None = None,
        bonferroni: bool = True,
        max_depth: int = 3,
        min_parent: float = 100,
        min_child: float = 50,
        bins: Any = 10,
        first_split: str | None = None,
        loss: Any = None,
        weight_type: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        _keep(self, locals())


class ChaidRegressor(_Chaid, _Regressor):
    """A tree grown by `rpartpy.chaid` with the F test. See `ChaidClassifier` for the parameters."""

    def __init__(
        self,
        *,
        predictor_types: Any = None,
        algorithm: str = "spss",
        alpha_merge: float = 0.05,
        alpha_split: float = 0.05,
        resplit: bool | None = None,
        bonferroni: bool = True,
        max_depth: int = 3,
        min_parent: float = 100,
        min_child: float = 50,
        bins: Any = 10,
        first_split: str | None = None,
        weight_type: str = "auto",
        n_jobs: int | None = None,
    ) -> None:
        _keep(self, locals())
