"""That an algorithm's loaded details fit its Model. Reports and CHAID's kernels index with them."""

import numpy as np

from rpartpy._cart import cptable, result
from rpartpy._cart.control import MAX_DEPTH
from rpartpy._cart.kernel import state
from rpartpy._chaid import details as chaid
from rpartpy._chaid.settings import Settings
from rpartpy._saved.checks import require_lengths
from rpartpy._saved.codecs import require
from rpartpy._tree.model import Model
from rpartpy._tree.structure import NONE, ranges
from rpartpy.merge.batch import MAX_TOTAL


def check_rpart(model: Model, details: result.Details) -> None:
    tree, table = model.tree, details.table
    _check_binary(model)
    require(
        model.predicts == details.method.predicts
        and details.method.could_give(model, details.parms, details.estimates),
        "the method does not match its parms, or what the tree predicts",
    )
    require_lengths(len(model.schema.predictors), "predictor", costs=details.costs)
    require_lengths(
        len(tree), "node", complexity=details.complexity, surrogates=details.surrogates,
        reason=details.reason, estimates=details.estimates, relative_losses=details.relative_losses,
    )  # fmt: skip
    require_lengths(
        tree.split_start[-1], "split", count=details.count, score=details.score, adj=details.adj
    )
    if details.curves:
        times, survival = details.curves
        is_right = survival.shape == (len(tree), len(times)) and (np.diff(times) > 0).all()
        require(is_right, "the curves must be nodes by ascending times")
    others = np.diff(tree.split_start) - ~tree.is_leaf
    require((details.surrogates <= others).all(), "a node lacks its surrogates")
    surrogates = ranges(tree.split_start[:-1] + 1, details.surrogates)
    agreements = [details.score[surrogates], details.adj[surrogates]]
    require((np.abs(agreements) < 2).all(), "a surrogate's agreement is not a share")
    require(((details.reason == state.SPLIT) != tree.is_leaf).all(), "a reason is wrong")
    require(table.shape[1] in (cptable.XERROR, len(cptable.COLUMNS)), "table has the wrong columns")
    require(
        details.std_errors is None or details.std_errors.shape == (len(table), 2),
        "std_errors must have two entries for each row of the cp table",
    )
    sizes = table[:, cptable.NSPLIT]
    is_right = sizes[0] == np.count_nonzero(model.holds_forced)
    require(is_right and np.isin(sizes, range(len(tree))).all(), "table has a wrong nsplit")
    figures = [details.rules.cp, *details.complexity, *table[:, cptable.CP]]
    require(not np.isnan(figures).any(), "a complexity is not a number")


def _check_binary(model: Model) -> None:
    tree, splits = model.tree, model.tree.splits
    require((np.diff(tree.child_start) <= 2).all(), "an rpart node has more than two children")
    require(not tree.right_closed and tree.depth[-1] <= MAX_DEPTH, "this is not an rpart tree")
    require(tree.is_leaf[0] or model.loss[0] > 0, "a root without loss is split")
    cuts = np.diff(splits.break_start)
    first = splits.branch_start[:-1][cuts > 0]
    require(
        (cuts <= 1).all() and (splits.branches[first] + splits.branches[first + 1] == 1).all(),
        "an rpart split must have one cut, with a branch on each side",
    )


def check_chaid(model: Model, details: chaid.Details) -> None:
    tree, predictors = model.tree, model.schema.predictors
    is_chaid = model.predicts in ("class", "mean") and not model.schema.response_form
    require(is_chaid and tree.right_closed, "this is not a CHAID tree")
    require((model.number == range(len(tree))).all(), "CHAID numbers its nodes in order")
    require((np.diff(tree.split_start) <= 1).all(), "a CHAID node has several splits")
    require((model.weight > 0).all() and (model.loss >= 0).all(), "a node's totals are wrong")
    _check_settings(model, details.settings)
    require_lengths(
        len(tree), "node", stops=details.stops, variable=details.variable, df=details.df,
        statistic=details.statistic, residual_df=details.residual_df, log_p=details.log_p,
        multiplier=details.multiplier,
    )  # fmt: skip
    stops = np.array(details.stops)
    require(((stops != "") == tree.is_leaf).all(), "a stop is wrong")
    tested = np.isin(stops, ("", "alpha_split", "score_test"))
    require(
        (details.variable < len(predictors)).all()
        and (details.variable[tested] != NONE).all()
        and not np.isnan(details.log_p[tested & ~model.forced]).any(),
        "a node's test is wrong",
    )


def check_candidates(model: Model, details: chaid.Details) -> None:
    predictors, searched = len(model.schema.predictors), details.searched
    require_lengths(len(searched), "searched node", candidates=details.candidates)
    require_lengths(predictors * bool(searched), "predictor", types=details.kinds)
    for found in details.candidates:
        require_lengths(predictors, "predictor", **found._asdict())


def _check_settings(model: Model, settings: Settings) -> None:
    rules, classes = settings.rules, model.class_weights.shape[1]
    require(
        (rules.test == "f") == (not classes) == (not model.schema.response[0].scale.is_category)
        and len(rules.scores) == classes * (rules.test == "ordinal")
        and all(abs(score) <= MAX_TOTAL for score in rules.scores)
        and settings.loss.shape == (classes, classes),
        "the test does not match the response",
    )
    require(
        all(0 < alpha <= 1 for alpha in (rules.alpha_merge, settings.alpha_split))
        and all(0 <= size <= MAX_TOTAL for size in (settings.min_parent, settings.min_child))
        and (settings.first_split or 0) < len(model.schema.predictors)
        and not (rules.resplit and rules.algorithm == "exhaustive"),
        "a setting is out of range",
    )
