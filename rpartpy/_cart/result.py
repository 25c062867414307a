"""The grown forest as a Model and R's own details."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from rpartpy._cart import cptable
from rpartpy._cart.kernel.state import PRUNED, SPLIT, UNPLACED, Rules
from rpartpy._cart.methods import METHODS
from rpartpy._cart.methods.base import CartMethod, Parms
from rpartpy._cart.problem import Forest, Problem
from rpartpy._data.design import Design
from rpartpy._tree.model import Model
from rpartpy._tree.router import route_matrix
from rpartpy._tree.structure import NONE, Splits, Tree, ranges, starts
from rpartpy._types import Floats, Ints

TRAINING, HELD_OUT = range(2)  # the columns of Details.std_errors


class Pruning(NamedTuple):
    rule: str  # "cp", "leaves", "min" or "1se"
    cp: float  # that it came to
    leaves: int = 0  # the most, under that rule


class KeptCurves(NamedTuple):
    """Survival at the times that the user named."""

    times: Floats
    survival: Floats  # (nodes, times)


@dataclass(frozen=True)
class Details:
    """What an rpart fit knows beyond its Model. It holds no training rows."""

    BY_NODE: ClassVar = ("complexity", "surrogates", "reason", "estimates", "relative_losses")
    BY_SPLIT: ClassVar = ("count", "score", "adj")

    method: CartMethod
    call: Mapping[str, str]  # each argument that was given, as it is echoed
    rules: Rules
    parms: Parms
    costs: Floats  # per predictor
    seed: int
    table: Floats  # the cp table, whose last row describes this very tree
    # Per node.
    complexity: Floats  # relative to the root's risk; infinite at and above a forced split
    surrogates: Ints
    reason: Ints
    estimates: Floats  # (nodes, values): for `outputs`
    relative_losses: Floats  # (nodes, 3): squared loss; loss and squared loss of rows that stay
    # Per split.
    count: Ints
    score: Floats  # the improvement, or a surrogate's agreement
    adj: Floats
    prunings: tuple[Pruning, ...] = ()
    curves: KeptCurves | None = None
    # (rows of `table`, 2): the risk's standard errors under the sample design. None if the sums of
    # squared losses give them, as for independent rows with no weights but frequencies.
    std_errors: Floats | None = None

    @property
    def outputs(self) -> dict[str, Floats]:
        return self.method.outputs(self.estimates)

    @property
    def pruning_measure(self) -> str | None:
        return self.method.pruning_measure(self.parms)

    @property
    def pruned_at(self) -> float:
        return max((step.cp for step in self.prunings), default=-np.inf)

    @property
    def lists_every_tree(self) -> bool:
        """Whether the cp table is whole. Pruning may have taken its least xerror away."""
        return PRUNED not in self.reason

    @property
    def is_cross_validated(self) -> bool:
        return self.table.shape[1] > cptable.XERROR


def assemble(
    forest: Forest, problem: Problem, call: Mapping[str, str], seed: int, root_risk: float = 0.0
) -> tuple[Model, Details, Ints]:
    """The model, its details, and the node where each training row ends.

    A branch's figures are relative to the `root_risk` of the tree that it is for.
    """
    method, setup, rules, design = (
        problem.method,
        problem.setup,
        problem.rules,
        problem.setup.design,
    )
    order = forest.nodes["number"].argsort()
    nodes, position = forest.nodes[order], order.argsort()
    inner = nodes["reason"] == SPLIT
    counts = inner * (1 + nodes["surrogates"] + nodes["competitors"])
    listed = ranges(nodes["split_start"], counts)
    tree = Tree(
        parent=np.append(NONE, position[nodes["parent"][1:]]),
        split_start=starts(counts),
        routes=inner * (1 + nodes["surrogates"] * (rules.usesurrogate > 0)).astype(np.int64),
        default=np.where(nodes["default"] == UNPLACED, NONE, nodes["default"]).astype(np.int64),
        splits=_pack_splits(forest, design).take(listed),
        right_closed=False,
    )
    class_weights, probabilities, estimates = method.node_tables(
        forest.estimates.reshape(len(order), -1)[order], setup
    )
    sizes = nodes["stop"] - nodes["start"] if design.frequencies is None else nodes["weight"]
    model = Model(
        schema=design.schema,
        tree=tree,
        predicts=method.predicts,
        number=nodes["number"].copy(),
        n=sizes.astype(np.int64),
        weight=nodes["weight"] * setup.weight_unit,
        value=nodes["value"] * setup.unit + setup.shift,
        loss=nodes["risk"] * setup.unit**2 * setup.weight_unit,
        class_weights=class_weights * setup.weight_unit,
        probabilities=probabilities,
        forced=np.zeros(len(order), bool),
        dropped=design.dropped,
    )
    root_risk = root_risk or nodes["risk"][0]
    scale = 1 / root_risk if root_risk else 1.0
    steps = find_pruning_steps(forest, rules.cp, root_risk)
    shares = problem.folds.shares[: None if len(forest.held_out_spans) else 0]
    table = cptable.tabulate(forest.spans, forest.held_out_spans, steps, shares, nodes["weight"][0])
    if not root_risk:
        table[:, cptable.CP] = rules.cp
    splits = forest.splits[listed]
    losses = [nodes["squared_loss"] * scale, nodes["stay_loss"], nodes["stay_squared_loss"] * scale]
    details = Details(
        method=METHODS.get(method.name, method),  # never the user's own object, which may hold rows
        call=call,
        rules=rules,
        parms=setup.parms,
        costs=problem.data.columns["cost"].copy(),
        seed=seed,
        table=table,
        complexity=nodes["complexity"] * scale,
        surrogates=nodes["surrogates"].astype(np.int64),
        reason=nodes["reason"].astype(np.int64),
        estimates=estimates,
        relative_losses=np.array(losses).T * scale,
        count=splits["count"].astype(np.int64),
        score=splits["score"].copy(),
        adj=splits["adj"].copy(),
    )
    ends = position.astype(np.int32)[forest.ends]
    if len(weightless := np.flatnonzero(problem.data.weights == 0)):
        # R grows with such a row above a cut that its ordered level falls on, and predicts below.
        ends[weightless] = route_matrix(tree, design.x, weightless)
    return model, details, ends


def find_pruning_steps(forest: Forest, cp: float, root_risk: float = 0.0) -> Floats:
    """Return the complexity of each row of the cp table, in the units of the kernels' risks."""
    root = forest.nodes[0]
    floor = cp * (root_risk or root["risk"]) if root["reason"] == SPLIT else root["complexity"]
    return cptable.pruning_steps(forest.spans, floor)


def _pack_splits(forest: Forest, design: Design) -> Splits:
    variables = forest.splits["variable"].astype(np.int64)
    levels = np.array([len(variable.scale.levels) for variable in design.schema.predictors])
    is_numeric = levels[variables] == 0
    return Splits(
        variable=variables,
        missing=np.full(len(variables), NONE),
        break_start=starts(is_numeric),
        breaks=(cuts := forest.splits["cut"][is_numeric]),
        shown=cuts,
        branch_start=starts(forest.splits["runs"]),
        branches=forest.branches["branch"].copy(),
        run_ends=forest.branches["end"].astype(np.int32),
    )
