"""`xpred`: each training row's prediction by the tree that was grown without its fold."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rpartpy._cart import cptable
from rpartpy._cart.folds import DEFAULT_FOLDS, Folds, assign_folds, generator
from rpartpy._cart.frequencies import expand_problem
from rpartpy._cart.problem import Problem, grow
from rpartpy._cart.result import Details
from rpartpy._data.design import Design
from rpartpy._data.folds import read_folds
from rpartpy._messages import number
from rpartpy._tree.model import Model
from rpartpy._types import Floats


def read_cps(cp: Any, details: Details) -> Floats:
    if cp is not None:
        return np.array([number("cp", value, -1e9, 1e9) for value in np.ravel(cp).tolist()])
    steps = details.table[:, cptable.CP]
    return np.append((1 + steps[0]) / 2, cptable.between(steps))


def chosen_folds(xval: Any, seed: Any, design: Design, problem: Problem, details: Details) -> Folds:
    folds, own = problem.folds, len(problem.folds.shares)
    if xval is not None or seed is not None or not own:
        random = generator(details.seed if seed is None else seed)
        asked = read_folds((own or DEFAULT_FOLDS) if xval is None else xval, design)
        folds = assign_folds(asked, design, random)
    if not len(folds.shares):
        raise ValueError("xpred() needs at least 2 folds with rows in them. Raise xval.")
    return folds


def predictions(
    model: Model, design: Design, problem: Problem, cps: Floats, kind: str
) -> pd.DataFrame:
    rules, classes, setup = problem.rules, model.classes, problem.setup
    problem = replace(problem, rules=rules._replace(cp=float(cps.min(initial=rules.cp))))
    expansion = expand_problem(problem, None, model.n_jobs)
    forest = grow(
        expansion.problem,
        n_jobs=model.n_jobs,
        progress=True,
        held_out="estimates" if kind == "prob" else "values",
    )
    nodes = forest.held_out_nodes(expansion.problem.folds, cps)[expansion.find_first_rows()]
    if classes and kind == "prob":
        estimates = forest.held_out_estimates.reshape(len(forest.held_out_spans), -1)
        chances = problem.method.node_tables(estimates, setup)[1][nodes]
        names = pd.MultiIndex.from_product([cps, classes.index], names=["cp", "class"])
        return pd.DataFrame(chances.reshape(len(design), -1), design.index, names)
    values = forest.held_out_spans["value"][nodes] * setup.unit + setup.shift
    if model.predicts == "mean" and design.offset is not None:
        values += design.offset[:, None]
    columns = list(values.T)
    if classes:
        columns = [
            classes.decode(own) if kind == "class" else own.astype(int) + 1 for own in columns
        ]
    table = pd.DataFrame(dict(enumerate(columns)), design.index)
    return table.set_axis(pd.Index(cps, name="cp"), axis=1)
