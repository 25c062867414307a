"""`chaid()`: from a formula and a frame to a ChaidFit."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rpartpy._chaid import validation
from rpartpy._chaid.coding import DEFAULT_BINS, code_predictors, floating_values, read_types
from rpartpy._chaid.problem import Problem, solve
from rpartpy._chaid.sample import Effort, InMemory, Part, Sample
from rpartpy._chaid.settings import Settings, choose_test, read_size
from rpartpy._data.arguments import read_loss
from rpartpy._data.columns import Table, is_dask_frame
from rpartpy._data.design import Design
from rpartpy._data.design_arguments import DesignArguments
from rpartpy._data.design_builder import build_design
from rpartpy._data.folds import add_fold_groups, are_labels, check_folds_keep_clusters, read_folds
from rpartpy._data.partitioned import PartitionedData
from rpartpy._data.selection import Selection
from rpartpy._fit import foreign
from rpartpy._fit.chaid_fit import ChaidFit
from rpartpy._fit.labels import labels_of
from rpartpy._messages import checks_keywords, warn, whole_number
from rpartpy._random.stream import RRandom, fresh_seed
from rpartpy._text.chaid_text import stop_reasons
from rpartpy._threads import thread_count
from rpartpy._tree.model import Training
from rpartpy._types import Floats, Frame, Ints
from rpartpy.merge.batch import read_alpha, read_rules, read_scores
from rpartpy.merge.categories import PredictorType

# Counting a cell is so quick that threads pay only on this many times the usual amount of data.
THREAD_HANDICAP = 200


@checks_keywords(**foreign.CHAID)
def chaid(
    formula: str,
    data: Frame,
    predictor_types: Mapping[Any, str | PredictorType] | None = None,
    *,
    algorithm: str = "spss",
    test: str | None = None,
    scores: Any = None,
    weights: Any = None,
    freq_weights: Any = None,
    survey_weights: Any = None,
    clusters: Any = None,
    strata: Any = None,
    subset: Any = None,
    alpha_merge: float = 0.05,
    alpha_split: float = 0.05,
    resplit: bool | None = None,
    bonferroni: bool = True,
    max_depth: int = 3,
    min_parent: float = 100,
    min_child: float = 50,
    bins: int | Mapping[Any, Any] = DEFAULT_BINS,
    first_split: str | None = None,
    loss: Any = None,
    xval: Any = 0,
    seed: Any = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> ChaidFit:
    """Grow a CHAID tree. The defaults are those of SPSS Statistics.

    In each node, every predictor's categories are merged until they all differ, and the predictor
    with the smallest Bonferroni-adjusted p splits the node.

    Parameters
    ----------
    formula : str
        Such as "responded ~ age + region" or "responded ~ .".
    data : DataFrame
        A pandas, polars, Arrow or Dask frame. Rows without a response are left out.
    predictor_types : dict, optional
        By predictor: "monotonic" (neighbours may join), "free" (any two), "floating", or a
        `Monotonic`, `Free` or `Floating`. By default text, booleans and unordered categoricals
        are free, ordered ones are monotonic, and numbers and dates are binned and monotonic.
        Missing values float in every ordered type. A numeric predictor that is named here keeps
        up to 64 distinct values as its categories, or all of them if it is free.
    algorithm : {"spss", "kass", "exhaustive"}
        Kass's original re-splits, and lets the floating category compete from the start.
        Exhaustive CHAID merges down to two groups and keeps the most significant stage.
    test : {"pearson", "likelihood", "ordinal", "f"}, optional
        By default "f" for a numeric response unless it has just two values, and else "pearson".
    scores : list or dict, optional
        The classes' scores in the ordinal test: by default 1, 2, 3 and so on.
    weights, freq_weights : str or array, optional
        Two names for whole-number frequencies: a row of weight 3 is that row three times.
    survey_weights : str or array, optional
        Sampling weights. They give the shares and means; the tests are design-based,
        and n and the size limits count rows.
    clusters, strata : str or array, optional
        Each row's cluster and stratum. The tests and standard errors are design-based, and folds
        and resamples keep a cluster's rows together. A Dask frame cannot have clusters.
    subset : str or array, optional
        True for the rows to use.
    alpha_merge : float
        Two groups are joined while their p is above this. 1 joins none.
    alpha_split : float
        A node is split if its best adjusted p is at most this.
    resplit : bool, optional
        After a merge, divide the new group again if its parts differ. By default only for "kass".
    bonferroni : bool
        Multiply each predictor's p by the number of ways to form its groups.
    max_depth : int
        The root has depth 0.
    min_parent, min_child : int or float
        The fewest rows in a node that is split, and in a child. Below 1, a share of all rows.
    bins : int or dict
        The number of bins for numeric predictors, or by predictor a number or a list of edges.
        A value equal to an edge is in the bin below it.
    first_split : str, optional
        The predictor that splits the root, significant or not.
    loss : matrix, optional
        The cost of each error, true class by predicted class. It changes the predicted classes
        and the risk, and not the splits.
    xval : int, str or array
        The number of cross-validation folds, up to 25, or a fold label for each row.
    seed : int or RRandom, optional
        For the folds. Without it a fresh one is drawn, and kept in the fit's `seed`.
    n_jobs : int, optional
        Threads to use, here and in the fit's methods. By default every core, within any CPU quota.
        The result does not depend on it.
    progress : bool
        Show the progress of a long fit on a terminal or in a notebook.

    Returns
    -------
    ChaidFit

    Examples
    --------
    >>> import rpartpy as rp
    >>> fit = rp.chaid("survived ~ sex + pclass", rp.datasets.load("ptitanic"))
    >>> fit.rules()["rule"].iloc[0]
    'sex = female and pclass = 1st'
    """
    arguments = DesignArguments.from_call(
        "frequency", weights, freq_weights, survey_weights, clusters, strata
    )
    types, selection = read_types(predictor_types), Selection(subset, arguments)
    source = PartitionedData(formula, data, selection) if is_dask_frame(data) else Table(data)
    if isinstance(source, Table):
        design = build_design(formula, source, selection, xval=xval, n_jobs=n_jobs)
    else:
        design = source.witnesses(partial(floating_values, types))
    design, test = choose_test(design, test, scores is not None)
    design, codings = code_predictors(design, types, bins)
    schema = design.schema
    class_scores = read_scores(scores, test, None if test == "f" else schema.response[0].scale)
    settings = Settings(
        rules=read_rules(
            algorithm,
            test,
            class_scores,
            alpha_merge,
            resplit,
            bonferroni,
            schema.sample_design.is_complex,
        ),
        alpha_split=read_alpha("alpha_split", alpha_split),
        max_depth=whole_number("max_depth", max_depth),
        min_parent=read_size("min_parent", min_parent),
        min_child=read_size("min_child", min_child),
        first_split=None if first_split is None else schema.position(first_split, "first_split"),
        loss=_read_loss(loss, design, test),
    )
    if isinstance(source, Table):
        sample: Any = InMemory(Part.of(design))
        # Under clusters the tests outweigh the counting, and each is a pass over the clusters.
        cell_count = design.x.size // THREAD_HANDICAP
        cell_count += schema.sample_design.cluster_count * len(schema.predictors)
        effort = Effort(thread_count(n_jobs, cell_count), progress)
    else:
        sample = source.designs(schema).map(lambda rows, _: Part.of(rows))
        effort = Effort()  # the scheduler spreads the partitions
    requested_folds = _read_xval(xval, source, design)
    folded = _in_folds(sample, requested_folds, seed)
    problem = Problem(schema, codings, settings, *folded, effort)
    model, details, routed = solve(problem, design.dropped, progress)
    model = replace(model, labels=labels_of(design), n_jobs=n_jobs)
    if details.stops[0] == "first_split":
        warn(f"The root is not split, because {stop_reasons(model, details)[0]}.")
    if isinstance(routed, InMemory):
        return ChaidFit(
            model,
            details,
            Training(add_fold_groups(design, requested_folds), routed.part.ends),
            problem,
        )
    return ChaidFit(model, details)


def _read_loss(loss: Any, design: Design, test: str) -> Floats:
    if test != "f":
        return read_loss(loss, design.schema.response[0].scale)
    if loss is not None:
        raise ValueError(
            "loss is for classes, and this response is a number. Leave loss out, or write "
            "factor(y) as the response."
        )
    return np.zeros((0, 0))


def _read_xval(xval: Any, source: object, design: Design) -> int | Ints:
    """Return the number of folds, which is at most that of the clusters, or each row's fold."""
    table = source if isinstance(source, Table) else None
    if table is None and are_labels(xval):
        raise TypeError("With a Dask frame, xval must be a number of folds.")
    folds = read_folds(xval, design, table, validation.MAX_FOLDS)
    check_folds_keep_clusters(folds, design)
    cluster_count = design.schema.sample_design.cluster_count
    return min(folds, cluster_count) if isinstance(folds, int) and cluster_count else folds


def _in_folds(sample: Sample, asked: int | Ints, seed: Any) -> tuple[Sample, int, int | None]:
    if isinstance(seed, RRandom):
        seed = int(seed.runif(1)[0] * 2**31) if isinstance(asked, int) and asked else 0
    seed = fresh_seed() if seed is None else whole_number("seed", seed, -(2**63), 2**64)
    return validation.in_folds(sample, asked, seed)
