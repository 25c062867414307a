"""Reading a test set: its responses and its sample design, and the node where each row ends."""

from dataclasses import replace
from typing import Any

import numpy as np

from rpartpy._data.columns import Table
from rpartpy._data.design import Design
from rpartpy._data.design_arguments import DesignArguments
from rpartpy._data.sample_design import SampleDesign
from rpartpy._data.selection import Selection
from rpartpy._tree.model import Model, Training
from rpartpy._types import Frame


def read_test_set(
    model: Model, newdata: Frame, arguments: DesignArguments, needs_units: bool
) -> Training | None:
    """Return the rows of `newdata` that have a response, without their predictors.

    Any part of the design that `arguments` leaves out is read from the fit's columns: the weights
    always, and the clusters and strata if `needs_units`. Without `newdata`, return None.
    """
    if newdata is None:
        if passed := arguments.get_passed_values():
            raise ValueError(
                f"{next(iter(passed))} are those of the rows in newdata. Pass newdata too, or "
                "neither."
            )
        return None
    schema, table = model.schema, Table(newdata, "newdata")
    arguments = _complete_weights(arguments, schema.sample_design, table)
    is_kept = Selection(arguments=arguments).select_rows(table)
    selected = table.take_rows(is_kept)
    responses = schema.observed(selected)
    if model.classes is not None:
        schema = schema.with_classes(responses[0].scale)
    parts = [response.values for response in responses]
    parts += schema.encode(selected, schema.offsets, model.n_jobs)
    is_complete: Any = ~np.isnan(parts).any(axis=0)
    parts, is_kept[is_kept] = [part[is_complete] for part in parts], is_complete
    weights = arguments.read_weights(table, is_kept)
    if not is_kept.any() or (weights is not None and not weights.any()):
        raise ValueError(
            f"newdata has no value of {schema.response[0].name!r} to compare with, in any row that "
            "has some weight. Add it."
        )
    arguments = _complete_labels(arguments, schema.sample_design, table, needs_units)
    units = arguments.read_units(table, is_kept)
    sample_design = arguments.add_unit_counts(SampleDesign(arguments.weight_kind), units)
    part_count, row_count = len(schema.response), len(parts[0])
    design = Design(
        schema=replace(schema, sample_design=sample_design),
        x=np.zeros((0, row_count)),
        y=tuple(parts[:part_count]),
        offset=np.sum(parts[part_count:], axis=0) if schema.offsets else None,
        weights=weights,
        index=table.index[is_kept],
        kept=is_kept,
        dropped=len(selected) - row_count,
        units=units,
    )
    if (is_infinite := np.isinf(parts).sum(axis=0) > 0).any():
        raise ValueError(
            f"The response in newdata is infinite in rows {design.rows_where(is_infinite)}. "
            "Correct or drop those rows."
        )
    return Training(design, model.route(table.take_rows(is_kept)).astype(np.int64))


def add_test_classes(model: Model, test_set: Training | None) -> Model:
    """Return the model with any classes that only the test set has."""
    if test_set is None or model.classes is None:
        return model
    return model.with_classes(test_set.design.schema.response[0].scale)


def _complete_weights(
    arguments: DesignArguments, declared: SampleDesign, table: Table
) -> DesignArguments:
    weights, column = arguments.weights, declared.weight_column
    if np.isscalar(weights) and weights == 1 and "1" not in table:
        return replace(arguments, weight_kind="none", weights=None)
    if weights is not None or declared.weight_kind == "none":
        return arguments
    if column not in table:
        where = "" if column is None else f" by {column!r}, which newdata lacks"
        raise ValueError(
            f"The fit's rows were weighted{where}. Give the new rows' weights as weights=, or "
            "weights=1 to count each of them once."
        )
    return replace(arguments, weight_kind=declared.weight_kind, weights=column)


def _complete_labels(
    arguments: DesignArguments, declared: SampleDesign, table: Table, needs_units: bool
) -> DesignArguments:
    def resolve_labels(name: str, value: Any, column: str | None, declared_count: int) -> Any:
        if value is False or not needs_units:
            return None
        if value is not None or not declared_count:
            return value
        if column not in table:
            where = "" if column is None else f" from {column!r}, which newdata lacks"
            raise ValueError(
                f"The fit has {name}{where}. Give the new rows' labels as {name}=, or "
                f"{name}=False if they have no {name}."
            )
        return column

    clusters = declared.cluster_column, declared.cluster_count
    strata = declared.strata_column, declared.stratum_count
    return replace(
        arguments,
        clusters=resolve_labels("clusters", arguments.clusters, *clusters),
        strata=resolve_labels("strata", arguments.strata, *strata),
    )
