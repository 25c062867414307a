"""A fitted tree with what its nodes predict: all that reports, figures and exports share."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, Literal, NamedTuple

import numpy as np

from rpartpy._data.columns import Table
from rpartpy._data.design import Design
from rpartpy._data.scale import Scale, Withheld
from rpartpy._data.schema import Schema
from rpartpy._messages import listing, warn
from rpartpy._tree.condition import Condition
from rpartpy._tree.edits import Edit
from rpartpy._tree.names import Names
from rpartpy._tree.router import route_noting_gaps, routing_variables
from rpartpy._tree.structure import NONE, Cut, Graft, Split, Tree
from rpartpy._types import Floats, Ints, Mask

_BY_NODE = ("number", "n", "weight", "value", "loss", "class_weights", "probabilities", "forced")


class Risk(NamedTuple):
    """The mean loss per row, and its standard error."""

    estimate: float
    std_error: float

    @classmethod
    def from_sums(cls, loss: float, squared_loss: float, weight: float) -> "Risk":
        spread = max(0.0, squared_loss - loss * (loss / weight))
        return cls(float(loss / weight), float(np.sqrt(spread) / weight))


class Training(NamedTuple):
    """The rows that a model was fitted to. A saved model does not keep them."""

    design: Design
    ends: Ints  # the node where each row ends


@dataclass(frozen=True)
class Model:
    """Every array has one entry per node, in the tree's order."""

    schema: Schema
    tree: Tree
    predicts: Literal["class", "mean", "rate", "value"]
    number: Ints  # the node's number as shown: R's or SPSS's
    n: Ints
    weight: Floats
    value: Floats  # the mean or rate, or the code of the predicted class
    loss: Floats  # summed over the node's rows, at its own prediction
    class_weights: Floats  # (nodes, classes); no columns unless it predicts a class
    probabilities: Floats  # likewise
    forced: Mask  # its split is the analyst's
    dropped: int  # training rows left out for missing values
    edits: tuple[Edit, ...] = ()
    labels: Names = field(default_factory=Names)  # for figures and reports
    names: Names = field(default_factory=Names)  # in use now
    n_jobs: int | None = None  # for new data; it is not saved

    @property
    def labelled(self) -> "Model":
        return replace(self, names=self.labels)

    @cached_property
    def predictor_names(self) -> tuple[str, ...]:
        return tuple(map(self.names.term, self.schema.predictors))

    @property
    def response_name(self) -> str:
        return self.names.term(self.schema.response[-1])

    @property
    def class_names(self) -> tuple[str, ...]:
        return self.names.levels(self.schema.response[0])

    @property
    def classes(self) -> Scale | None:
        return self.schema.response[0].scale if self.predicts == "class" else None

    @property
    def value_name(self) -> str:
        """What a tree of numbers predicts."""
        if self.predicts == "rate":
            is_relative = self.schema.response_form == "Surv" and abs(self.value[0] - 1) < 1e-9
            return f"{'relative ' * bool(is_relative)}rate of {self.response_name}"
        net = " less the offset" if self.schema.offsets else ""
        return f"mean {self.response_name}{net}" if self.predicts == "mean" else "value"

    @cached_property
    def is_end(self) -> np.ndarray:
        """The leaves, and the inner nodes where training rows stayed."""
        return self.tree.is_leaf | (self.tree.own(self.n) > 0)

    @property
    def holds_forced(self) -> Mask:
        """The nodes at or above a forced split, which no pruning removes."""
        return self.tree.accumulate(self.forced.astype(np.float64)) > 0

    @cached_property
    def is_weighted(self) -> bool:
        """Whether the nodes' weights are something other than their n."""
        return bool((self.weight != self.n).any())

    @property
    def dropped_observation_count(self) -> int:
        """`dropped`, with each row counted by its frequency."""
        frequency = self.schema.dropped_frequency
        return self.dropped if frequency is None else frequency

    @property
    def mean_word(self) -> str:
        return "weighted mean" if self.is_weighted else "mean"

    @property
    def has_prior(self) -> bool:
        """Whether the classes count in other shares than those of the training rows."""
        shares = self.class_weights[0] / self.weight[0]
        return self.classes is not None and not np.allclose(self.probabilities[0], shares)

    @property
    def rarest_class(self) -> int:
        """The code of the rarest class that occurs; the last, if several are as rare."""
        weights = self.class_weights[0]
        return int(min(np.flatnonzero(weights)[::-1], key=weights.item))

    def split_names(self, at_leaves: str | None) -> list[str | None]:
        """For each node, the name of the predictor that splits it."""
        names = (self.schema.names[j] for j in self.tree.primary_variables)
        return [at_leaves if is_leaf else next(names) for is_leaf in self.tree.is_leaf]

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {number: node for node, number in enumerate(self.number.tolist())}

    def position(self, number: int) -> int:
        """Where the node that the user calls `number` is stored."""
        if number not in self._positions:
            raise ValueError(
                f"The tree has no node {number!r}. Its nodes are {listing(self._positions, 15)}."
            )
        return self._positions[number]

    def split_condition(self, split: int, branch: int) -> Condition:
        rule = self.tree.splits.at(split)
        variable = self.schema.predictors[rule.variable]
        return Condition.of(rule, branch, variable, self.tree.right_closed, self.names)

    def condition(self, node: int) -> Condition:
        """What the parent's primary split asks of the rows that it sends to `node`."""
        parent = self.tree.parent[node]
        return self.split_condition(self.tree.split_start[parent], self.tree.branch(node))

    def path_conditions(self, count: int | None = None) -> list[dict[int, Condition]]:
        """For each node, or the first `count`, the conditions on the way, merged by predictor.

        A known level that a split has no branch for is counted with the default branch when no
        surrogate can overrule that, so that these agree with the router.
        """
        tree = self.tree
        merged: list[dict[int, Condition]] = [{}]
        for node in range(1, count or len(tree)):
            parent, condition = tree.parent[node], self.condition(node)
            split = tree.primary(parent)
            takes_the_rest = tree.routes[parent] == 1 and tree.default[parent] == tree.branch(node)
            if takes_the_rest and condition.variable.scale.is_category:
                unplaced = self.unplaced_levels(split)
                condition = replace(condition, levels=tuple(sorted([*condition.levels, *unplaced])))
            if earlier := merged[parent].get(split.variable):
                condition &= earlier
            merged.append(merged[parent] | {split.variable: condition})
        return merged

    def unplaced_levels(self, split: Split) -> list[int]:
        """The codes of the named levels that a split has no branch for."""
        levels = self.schema.predictors[split.variable].scale.levels
        codes = np.flatnonzero(split.branches[: len(levels)] < 0).tolist()
        return [code for code in codes if not isinstance(levels[code], Withheld)]

    def is_partly_listed(self, node: int, path: Mapping[int, Condition]) -> bool:
        """Whether a level can come along this path to a node, and meet none of its branches."""
        tree, split = self.tree, self.tree.primary(node)
        if tree.routes[node] == 1 and tree.default[node] != NONE:
            return False
        unplaced, earlier = set(self.unplaced_levels(split)), path.get(split.variable)
        return bool(unplaced.intersection(earlier.levels if earlier else unplaced))

    def route(self, table: Table) -> Ints:
        """The node where each row of new data ends."""
        needed = [self.schema.predictors[j] for j in routing_variables(self.tree)]
        columns = self.schema.encode(table, needed, self.n_jobs)
        ends, unplaced = route_noting_gaps(self.tree, columns, len(table), self.n_jobs)
        if names := [v.name for v in compress(needed, unplaced) if not v.has_gaps]:
            warn(
                f"Some rows lack {listing(names)}, which no row that grew the tree did, so nothing "
                "shows where they belong. They take the default branch, or stop where there is "
                "none, and may get the best prediction. Fill those values in, or score the rows "
                "apart."
            )
        return ends

    def offset(self, table: Table) -> Floats | None:
        """What new data adds to its nodes' means."""
        if self.predicts != "mean" or not self.schema.offsets:
            return None
        return np.sum(self.schema.encode(table, self.schema.offsets, self.n_jobs), axis=0)

    def with_classes(self, scale: Scale | None) -> "Model":
        """Return the model with the classes of `scale`: its own, and then any of probability 0."""
        added_count = 0 if scale is None else len(scale.levels) - self.probabilities.shape[1]
        if scale is None or not added_count:
            return self
        name, padding = self.schema.response[0].name, ((0, 0), (0, added_count))
        return replace(
            self,
            schema=self.schema.with_classes(scale),
            class_weights=np.pad(self.class_weights, padding),
            probabilities=np.pad(self.probabilities, padding),
            labels=self.labels.add_levels(name, added_count),
            names=self.names.add_levels(name, added_count),
        )

    def cut(self, cut: Cut) -> "Model":
        kept = {name: getattr(self, name)[cut.nodes] for name in _BY_NODE}
        kept["forced"] &= ~cut.tree.is_leaf
        return replace(self, tree=cut.tree, **kept)

    def grafted(self, graft: Graft, branch: "Model") -> "Model":
        joined: dict[str, Any] = {
            name: np.concatenate([getattr(self, name), getattr(branch, name)])[graft.nodes]
            for name in _BY_NODE
        }
        return replace(self, tree=graft.tree, **joined)
