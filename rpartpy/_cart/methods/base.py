"""What a method supplies besides the hooks of kernel/criterion.py."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from rpartpy._cart.kernel.criterion import Criterion
from rpartpy._data.design import Design
from rpartpy._data.syntax import quoted
from rpartpy._messages import listing, unknown
from rpartpy._tree.model import Model, Training
from rpartpy._types import Floats, Ints

Parms = dict[str, Any]


class Setup(NamedTuple):
    """A method made ready for one design."""

    design: Design  # as the method reads it
    criterion: Criterion
    estimate_size: int
    parms: Parms  # with the defaults filled in, as plain values
    # The kernels see (y - shift) / unit, where the unit is a power of two and so loses nothing.
    shift: float = 0.0
    unit: float = 1.0
    weight_unit: float = 1.0  # `design` has the user's survey weights divided by this


class CartMethod(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    predicts: ClassVar[Literal["class", "mean", "rate", "value"]] = "value"
    default_for: ClassVar[str] = ""  # "categories", "numbers", or a form of response
    response_forms: ClassVar[tuple[str, ...]] = ("",)
    parm_names: ClassVar[tuple[str, ...]] = ()
    improves_by_share: ClassVar[bool] = False  # of the node's risk, rather than by an amount
    # A node in R's summary, from its value, values, mean_loss and outputs.
    node_text: ClassVar[str] = "  value={values}, mean deviance={mean_loss}"

    @abstractmethod
    def set_up(self, design: Design, parms: Parms) -> Setup: ...

    def prepared(self, design: Design, parms: Any, options: Parms) -> Setup:
        """`set_up`, once the arguments are checked. `options` are rpart()'s own for classes."""
        if not isinstance(parms, Mapping | None):
            raise TypeError(f'parms must be a dict such as {{"split": "gini"}}, not {parms!r:.60}.')
        given = {key: value for key, value in (parms or {}).items() if value is not None}
        for key in given.keys() - self.parm_names:
            if self.parm_names:
                raise unknown(f'entry of parms for method="{self.name}":', key, self.parm_names)
            raise ValueError(
                f'method="{self.name}" takes no parms, and got {key!r}. Check the method.'
            )
        if design.schema.response_form not in self.response_forms:
            wanted = "a single column" if "" in self.response_forms else "Surv(time, status)"
            raise ValueError(
                f'method="{self.name}" needs {wanted} as its response. Or leave method out.'
            )
        if self.predicts == "class":
            return self.set_up(design, given | options)
        if options["prune_by"] is not None:
            raise ValueError(
                f'prune_by is for class trees, and this is method="{self.name}". Leave it out.'
            )
        return self.set_up(design, given)

    def check_numbers(self, design: Design) -> None:
        """Refuse a response or an offset that is not finite numbers."""
        schema = design.schema
        for variable, values in zip(
            schema.response + schema.offsets, (*design.y, design.offset), strict=False
        ):
            if variable.scale.is_category:
                remedy = "Convert it to numbers" + ', or use method="class"' * (
                    not schema.response_form
                )
                if schema.response_form and variable is schema.response[1]:
                    event = json.dumps(variable.scale.labels[-1], ensure_ascii=False)
                    remedy = f"Say which is the event, as in {quoted(variable.name)} == {event}"
                raise ValueError(
                    f'method="{self.name}" needs numbers, and {variable.name!r} holds categories '
                    f"({listing(variable.scale.levels, 3)}). {remedy}."
                )
            if values is not None and np.isinf(values).any():
                raise ValueError(
                    f"{variable.name!r} is infinite in rows {design.rows_where(np.isinf(values))}. "
                    "Correct or drop those rows."
                )

    def take_rows(self, criterion: Criterion, rows: Ints, weights: Floats) -> Criterion:
        """Return the criterion for `rows`, which may repeat and now have `weights`."""
        arrays = {name: getattr(criterion, name) for name in ("labels", "y", "exposure")}
        return criterion._replace(
            **{name: values[rows] for name, values in arrays.items() if len(values)}
        )

    def node_tables(self, estimates: Floats, setup: Setup) -> tuple[Floats, Floats, Floats]:
        """The nodes' class weights, probabilities and what else to keep."""
        return estimates[:, :0], estimates[:, :0], estimates

    def outcome(self, design: Design, parms: Parms) -> tuple[Floats, Floats] | None:
        """The exposure and events of any rows, if the method predicts a rate."""
        return None

    def outputs(self, estimates: Floats) -> dict[str, Floats]:
        """What the nodes predict besides their value, by name."""
        return {f"yval{k}": column for k, column in enumerate(estimates.T[1:], 2)}

    def residuals(self, model: Model, parms: Parms, training: Training, kind: str) -> Floats:
        return training.design.y[0] - model.value[training.ends]

    def criterion_text(self, parms: Parms) -> str:
        """Completes "Each split was chosen"."""
        return "by a user-written method"

    def pruning_measure(self, parms: Parms) -> str | None:
        """The name of the risk that cp acts on, unless that is R's own."""
        return None

    def risk_meaning(self, model: Model, parms: Parms, is_cross_validated: bool) -> str | None:
        """What the risk measures, unless that is the plain error of a class or a mean."""
        return f"the {model.mean_word} of the method's own error per row"

    def advice(self, setup: Setup, folds: int, values: Floats, xerror: Floats) -> str | None:
        """A warning, where the cross-validated error or the estimates will mislead."""
        return None

    def could_give(self, model: Model, parms: Parms, estimates: Floats) -> bool:
        """Whether these parts of a loaded fit are as this method leaves them."""
        return not parms and estimates.shape[1] > 0


def kernel_weights(design: Design) -> Floats:
    """Empty when all are 1."""
    weights = design.weights
    if weights is None or (weights == 1).all():
        return np.zeros(0)
    if not weights.any():
        raise ValueError("Every weight is zero, so there is nothing to fit. Check weights.")
    if not 1e-100 < weights.max() < 1e100:
        raise ValueError("The weights are too extreme to square. Divide them by their mean.")
    return weights
