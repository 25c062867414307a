"""`rpart()`, and the functions that R's users call on its result."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rpartpy._cart.control import SETTINGS, Control, merge_settings, read_rules
from rpartpy._cart.cptable import XERROR
from rpartpy._cart.fitting import fit_all_rows, normalize_survey_weights
from rpartpy._cart.folds import DEFAULT_FOLDS, assign_folds, generator
from rpartpy._cart.methods import chosen_method
from rpartpy._cart.methods.user import Method
from rpartpy._cart.problem import Problem
from rpartpy._cart.standard_errors import find_unusual_mean_weight
from rpartpy._data.advice import advise
from rpartpy._data.arguments import float_array
from rpartpy._data.columns import Table
from rpartpy._data.design import Design
from rpartpy._data.design_arguments import DesignArguments
from rpartpy._data.design_builder import build_design
from rpartpy._data.folds import add_fold_groups, check_folds_keep_clusters, read_folds
from rpartpy._data.schema import Schema
from rpartpy._data.selection import Selection
from rpartpy._fit import foreign
from rpartpy._fit.labels import labels_of
from rpartpy._fit.rpart_fit import RpartFit
from rpartpy._messages import checks_keywords, listing, number, warn
from rpartpy._random.stream import RRandom
from rpartpy._text.rpart_call import echo_arguments
from rpartpy._tree.model import Training
from rpartpy._types import Floats, Frame

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NOT_ECHOED = ("n_jobs", "progress")
_MOST_ECHOED = 100
AMBIGUOUS_WEIGHTS = "weights are whole numbers"


@checks_keywords(**foreign.RPART)
def rpart(
    formula: str,
    data: Frame,
    method: str | Method | None = None,
    *,
    weights: Any = None,
    freq_weights: Any = None,
    survey_weights: Any = None,
    clusters: Any = None,
    strata: Any = None,
    subset: Any = None,
    parms: Mapping[str, Any] | None = None,
    cost: Any = None,
    control: Mapping[str, Any] | None = None,
    cp: float | None = None,
    minsplit: int | None = None,
    minbucket: int | None = None,
    maxdepth: int | None = None,
    maxcompete: int | None = None,
    maxsurrogate: int | None = None,
    usesurrogate: int | None = None,
    surrogatestyle: int | None = None,
    xval: Any = None,
    seed: int | RRandom | None = None,
    n_jobs: int | None = None,
    r_loss_order: bool = False,
    prune_by: str | None = None,
    progress: bool = True,
) -> RpartFit:
    """Fit a classification, regression, rate or survival tree, as R's rpart does.

    Parameters
    ----------
    formula : str
        Such as "y ~ x1 + log(x2)" or "y ~ . - id".
    data : DataFrame
        pandas, or any eager frame that narwhals reads. It is never modified.
    method : {"class", "anova", "poisson", "exp"} or Method, optional
        By default "class" for categories and text, "exp" for Surv(time, status), "poisson" for
        cbind(time, events), and "anova" for numbers and booleans.
    weights : column name or one value per row, optional
        R's case weights. The tree and its text are R's, and every other statistic takes a row as
        one observation. A Series is aligned on its index, here and below.
    freq_weights : column name or one value per row, optional
        Whole-number frequencies: a row of weight 3 is that row three times.
    survey_weights : column name or one value per row, optional
        Sampling weights, of any scale. The size limits count rows, and xstd is design-based.
    clusters, strata : column name or one label per row, optional
        Folds and resamples keep a cluster's rows together, and standard errors allow for both.
    subset : column name or one value per row, optional
        True for the rows to use.
    parms : dict, optional
        For "class": `prior` (a list, or a dict by class), `loss` (rows are the true class) and
        `split` ("gini", "information" or "misclassification"). For "poisson" and "exp": `shrink`
        and `method` ("deviance" or "sqrt").
    cost : list in formula order, or dict by predictor, optional
        Each predictor's improvement is divided by its cost.
    control : dict, optional
        From `rpart_control`. The loose arguments override it.
    cp, minsplit, minbucket, maxdepth, maxcompete, maxsurrogate, usesurrogate, surrogatestyle, xval
        See `rpart_control`.
    seed : int or RRandom, optional
        An int acts as R's `set.seed(seed)` just before the call; an `RRandom` is advanced.
        Without one, a fresh seed is drawn and kept in `fit.seed`.
    n_jobs : int, optional
        Threads to use, here and in the fit's methods. By default every core, within any CPU quota.
        From 50,000 rows, growth takes at most six. The result does not depend on it.
    r_loss_order : bool
        Transpose the loss matrix in cross-validation, as R does by mistake, to match a book.
    prune_by : {"misclassification", "gini", "entropy", "deviance"}, optional
        The risk that cp acts on in a classification tree. R's is misclassification.
    progress : bool
        Show a progress bar for a long fit, on a terminal or in a notebook.

    Returns
    -------
    RpartFit

    Examples
    --------
    >>> import rpartpy as rp
    >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
    >>> fit.cptable["nsplit"].tolist()
    [0, 1, 4]
    """
    control = control.chosen() if isinstance(control, Control) else control
    given = dict(locals())
    settings = merge_settings(control, {name: given[name] for name in SETTINGS})
    rules, xval = read_rules(settings), settings.get("xval", DEFAULT_FOLDS)
    table = Table(data)
    arguments = DesignArguments.from_call(
        "case", weights, freq_weights, survey_weights, clusters, strata
    )
    selection = Selection(subset, arguments)
    design = build_design(
        formula, table, selection, xval=xval, needs_a_predictor=True, n_jobs=n_jobs
    )
    advise(design)
    if method is None:
        design = design.apply_nominal_measure()
    chosen = chosen_method(method, design.schema)
    normalized, weight_unit = normalize_survey_weights(design)
    options = {"prune_by": prune_by, "r_loss_order": r_loss_order}
    setup = chosen.prepared(normalized, parms, options)._replace(weight_unit=weight_unit)
    design = replace(setup.design, weights=design.weights)
    costs, random = _read_costs(cost, design.schema), generator(seed)
    requested_folds = read_folds(xval, design, table)
    check_folds_keep_clusters(requested_folds, design)
    folds = assign_folds(requested_folds, setup.design, random)
    problem = Problem.of(chosen, setup, rules, costs, folds, n_jobs)
    given |= {
        "formula": design.schema.formula,
        "data": "data",
        "r_loss_order": r_loss_order or None,
    }
    # Parms that no method of ours has read may hold one value per row.
    most = _MOST_ECHOED if setup.parms or parms is None else min(_MOST_ECHOED, len(design) - 1)
    call = echo_arguments(given | dict.fromkeys(_NOT_ECHOED), most)
    model, details, ends = fit_all_rows(problem, call, random.seed, n_jobs, progress)
    if advice := chosen.advice(setup, len(folds.shares), model.value, details.table[:, XERROR:]):
        warn(advice)
    if details.is_cross_validated:
        _check_weight_kind(design)
    model = replace(model, labels=labels_of(design), n_jobs=n_jobs)
    return RpartFit(
        model, details, Training(add_fold_groups(design, requested_folds), ends), problem
    )


def _check_weight_kind(design: Design) -> None:
    """Warn where xstd depends on whether whole-number weights are frequencies."""
    mean_weight = find_unusual_mean_weight(design)
    if mean_weight is not None and design.has_integer_weights:
        warn(
            f"{AMBIGUOUS_WEIGHTS} with a mean of {mean_weight:,.4g}. As in R, xstd takes them for "
            'frequencies, so if they are not, it is too small and prune("1se") keeps too large a '
            "tree. Pass counts as freq_weights, or sampling weights as survey_weights."
        )


def _read_costs(cost: Any, schema: Schema) -> Floats:
    costs = np.ones(len(schema.predictors))
    if isinstance(cost, Mapping) or (isinstance(cost, pd.Series) and cost.index.dtype.kind != "i"):
        for name, value in cost.items():
            costs[schema.position(name, "cost")] = number(f"The cost of {name!r}", value)
    elif cost is not None:
        costs = float_array(
            "cost", cost, costs.shape, f"one entry for each of {listing(schema.names)}"
        )
    if not ((costs > 0) & (costs < np.inf)).all():
        raise ValueError("Every cost must be above 0 and finite. The default is 1.")
    return costs


def printcp(fit: RpartFit, digits: int = 5) -> None:
    """Print the cp table. See `RpartFit.printcp`.

    Examples
    --------
    >>> import rpartpy as rp
    >>> fit = rp.rpart("Mileage ~ Weight", rp.datasets.load("car.test.frame"), seed=1)
    >>> rp.printcp(fit)  # doctest: +ELLIPSIS
    <BLANKLINE>
    Regression tree:
    ...
    4 0.010000      3   0.25729 0.44158 0.086630
    """
    _rpart_fit(fit, "printcp").printcp(digits)


def plotcp(
    fit: RpartFit, ax: Axes | None = None, *, minline: bool = True, upper: str = "size"
) -> Axes:
    """Draw xerror against cp. See `RpartFit.plotcp`.

    Examples
    --------
    >>> import rpartpy as rp
    >>> fit = rp.rpart("Mileage ~ Weight", rp.datasets.load("car.test.frame"), seed=1)
    >>> ax = rp.plotcp(fit)
    """
    return _rpart_fit(fit, "plotcp").plotcp(ax, minline=minline, upper=upper)


def prune(fit: RpartFit, cp: float | str | None = None, *, leaves: int | None = None) -> RpartFit:
    """A smaller tree from the cp table. See `RpartFit.prune`.

    Examples
    --------
    >>> import rpartpy as rp
    >>> fit = rp.rpart("Mileage ~ Weight", rp.datasets.load("car.test.frame"), seed=1)
    >>> len(rp.prune(fit, cp=0.1).rules())
    3
    """
    return _rpart_fit(fit, "prune").prune(cp, leaves=leaves)


def _rpart_fit(fit: object, function: str) -> RpartFit:
    if not isinstance(fit, RpartFit):
        advice = f" {foreign.CHAID['cp']}" * (type(fit).__name__ == "ChaidFit")
        raise TypeError(
            f"{function}() takes the result of rpart(), not a {type(fit).__name__}.{advice}"
        )
    return fit
