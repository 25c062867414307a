"""Cutting a fitted tree back, by complexity or by hand."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rpartpy._cart import cptable
from rpartpy._cart.kernel.complexity import settle_complexity
from rpartpy._cart.kernel.state import MAIN, NODE, PRUNED, SNIPPED, SPAN
from rpartpy._cart.result import Details, Pruning
from rpartpy._tree.model import Model
from rpartpy._types import Floats, Ints, Mask

# Branches that were grown apart sum their risks in other orders.
ROUNDING = 1e-10
_HIGHEST_CP = 1e300
BY_XERROR = {"1se": cptable.one_se_row, "min": cptable.best_row}


class Pruned(NamedTuple):
    model: Model
    details: Details
    home: Ints  # for each old node, the new node that holds its rows


def prune(model: Model, details: Details, step: Pruning) -> Pruned:
    """Remove the splits whose complexity is at most the cp that the step's rule comes to."""
    table, cp = details.table, step.cp
    if step.rule == "leaves":
        cp = table[np.count_nonzero(table[1:, cptable.NSPLIT] < step.leaves), cptable.CP]
    elif step.rule in BY_XERROR:
        cp = table[BY_XERROR[step.rule](table), cptable.CP]
    details = replace(details, prunings=(*details.prunings, step._replace(cp=float(cp))))
    at = (details.complexity <= cp) & ~model.tree.is_leaf & np.isfinite(details.complexity)
    if at.any():
        table = table[: np.count_nonzero(table[:, cptable.CP] > cp) + 1].copy()
        table[-1, cptable.CP] = cp
    std_errors = None if details.std_errors is None else details.std_errors[: len(table)]
    return cut_back(model, replace(details, table=table, std_errors=std_errors), at, PRUNED)


def snip(model: Model, details: Details, at: Mask) -> Pruned:
    """Turn nodes into leaves."""
    snipped = cut_back(model, details, at, SNIPPED)
    if len(snipped.model.tree) == len(model.tree):
        return snipped
    return snipped._replace(details=retabulated(snipped.model, snipped.details))


def retabulated(model: Model, details: Details) -> Details:
    """Work an edited tree's cp table out anew. The folds' errors no longer apply."""
    if not model.loss[0]:
        return details
    tree, stay_loss = model.tree, details.relative_losses[:, 1]
    complexity = _complexities(model, details)
    spans = np.zeros(len(tree), SPAN)
    spans["low"] = np.where(tree.is_leaf, -np.inf, complexity)
    spans["high"] = np.append(np.inf, complexity[tree.parent[1:]])
    spans["loss"], spans["fold"] = model.loss / model.loss[0], MAIN
    spans["stay_loss"] = stay_loss * ~tree.is_leaf
    # A split may have owed its place to one that is now gone, and fall below the fit's cp.
    weakest = complexity[~tree.is_leaf].min(initial=np.inf)
    floor = min(max(details.rules.cp, details.pruned_at), _HIGHEST_CP)
    if weakest <= floor:
        floor = weakest / 2 if weakest > 0 else weakest - 1
    table = cptable.tabulate(spans, spans[:0], cptable.pruning_steps(spans, floor), np.zeros(0), 1)
    # Design-based standard errors need the rows, so a fit that holds them fills these in.
    std_errors = None if details.std_errors is None else np.full((len(table), 2), np.nan)
    return replace(details, complexity=complexity, table=table, std_errors=std_errors)


def _complexities(model: Model, details: Details) -> Floats:
    tree = model.tree
    nodes = np.zeros(len(tree), NODE)
    nodes["risk"] = nodes["kept_risk"] = model.loss / model.loss[0]
    nodes["stay_risk"], nodes["complexity"] = details.relative_losses[:, 1], details.complexity
    nodes["complexity"][np.isinf(details.complexity)] = details.rules.cp
    for node in np.flatnonzero(~tree.is_leaf)[::-1]:
        left = tree.child_start[node]
        settle_complexity(nodes[node], nodes[left], nodes[left + 1])
    complexity = np.where(model.holds_forced, np.inf, nodes["complexity"])
    for level in list(tree.levels())[1:]:
        complexity[level] = np.minimum(complexity[level], complexity[tree.parent[level]])
    distinct = np.unique(complexity)
    steps = distinct[np.append(True, ~np.isclose(distinct[1:], distinct[:-1], ROUNDING, 0))]
    return steps[steps.searchsorted(complexity, "right") - 1]


def cut_back(model: Model, details: Details, at: Mask, reason: int) -> Pruned:
    cut = model.tree.cut(at)
    nodes, inner = cut.nodes, ~cut.tree.is_leaf
    is_new_leaf = ~inner & ~model.tree.is_leaf[nodes]
    details = replace(
        details,
        complexity=details.complexity[nodes],
        surrogates=details.surrogates[nodes] * inner,
        reason=np.where(is_new_leaf, reason, details.reason[nodes]),
        estimates=details.estimates[nodes],
        relative_losses=details.relative_losses[nodes],
        count=details.count[cut.splits],
        score=details.score[cut.splits],
        adj=details.adj[cut.splits],
        curves=details.curves and details.curves._replace(survival=details.curves.survival[nodes]),
    )
    return Pruned(model.cut(cut), details, cut.home)
