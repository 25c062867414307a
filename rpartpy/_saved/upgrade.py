"""Older files, as the present layout would have them."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from rpartpy._chaid.coding import Coding
from rpartpy._chaid.counting import MAX_NODE_CELLS, Layout
from rpartpy._chaid.details import Candidates, Counts, Details, kinds_in
from rpartpy._chaid.growth import merge_predictors
from rpartpy._chaid.sample import Effort
from rpartpy._data.scale import Scale
from rpartpy._saved.checks import are_cuts, require_lengths
from rpartpy._saved.codecs import (
    FLAG,
    NUMBER,
    NUMBERS,
    FormatError,
    integer,
    integers,
    many,
    optional,
    record,
    require,
)
from rpartpy._saved.mapping import Fields
from rpartpy._tree.model import Model
from rpartpy._tree.structure import starts
from rpartpy.merge.categories import MAX_CATEGORIES
from rpartpy.merge.cells import CLASSES, MEAN, SIZE, SQUARES, WEIGHT

_CODINGS = many(
    record(
        ordered=FLAG,
        size=integer(0, MAX_CATEGORIES),
        breaks=NUMBERS,
        floating_value=optional(NUMBER),
    )
)


def to_present(fit: Any, version: int) -> Any:
    """Return the same JSON in the present layout, which has yet to be checked as any file's is."""
    try:
        if version == 1:
            fit = _upgraded(fit["model"], fit["details"])
        return _upgrade_version_2(fit) if version <= 2 else fit
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise FormatError(f"it lacks a part of version {version} ({error!r:.100})") from None


def _upgrade_version_2(fit: Fields) -> Fields:
    """Version 2 knew only the weights of a sample design, and had R's standard errors."""
    data = dict(fit["data"])
    weights = data.pop("weights")
    data["frequency_dropped"] = None
    data["level_codes"] = {}
    for role in ("response", "offsets", "predictors"):
        added = {"rare_levels": 0, "floating_codes": [], "code_labels": []}
        data[role] = [term | added for term in data[role]]
    data["sample_design"] = {
        "weight_kind": "frequency" if weights["kind"] == "repeats" else weights["kind"],
        "weight_column": weights["column"],
        "cluster_column": None,
        "cluster_count": 0,
        "strata_column": None,
        "stratum_count": 0,
    }
    algorithm = dict(fit["algorithm"])
    if "rpart" in algorithm:
        algorithm["rpart"] = algorithm["rpart"] | {"std_errors": None}
    if "chaid" in algorithm:
        candidates = [
            candidate | {"score_log_p": ["NaN"] * len(candidate["log_p"])}
            for candidate in algorithm["chaid"]["candidates"]
        ]
        algorithm["chaid"] = algorithm["chaid"] | {"candidates": candidates}
    # The first files of version 2 have no "brief".
    return {"brief": None} | fit | {"data": data, "algorithm": algorithm}


def _upgraded(model: Fields, details: Fields) -> Fields:
    schema, tree = model["schema"], model["tree"]
    ((name, own),) = details.items()
    algorithm, weights = {"rpart": _rpart, "chaid": _chaid}[name](own)
    return {
        "data": {
            **_picked(schema, "formula", "response_form"),
            "columns": {
                key: scale | {"withheld": None} for key, scale in schema["sources"].items()
            },
            **{key: list(map(_term, schema[key])) for key in ("response", "offsets", "predictors")},
            "codes": {},
            "weights": weights,
            "rows_dropped": model["dropped"],
        },
        "predicts": model["predicts"],
        "nodes": {
            **_picked(
                model,
                "number",
                "weight",
                "loss",
                "class_weights",
                "probabilities",
                rows="n",
                prediction="value",
            ),
            **_picked(tree, "parent", "routes", "default"),
            "splits": [stop - start for start, stop in pairwise(tree["split_start"])],
            "forced": [False] * len(tree["parent"]),
        },
        "splits": [
            _picked(split, "branches", "missing", predictor="variable", cuts="breaks")
            | {"shown": None, "run_ends": None}
            for split in tree["splits"]
        ],
        "edits": [],  # snips were not recorded
        "labels": {"terms": {}, "levels": {}},
        "algorithm": {name: algorithm},
    }


def _picked(old: Fields, *same: str, **renamed: str) -> Fields:
    return {name: old[name] for name in same} | {new: old[name] for new, name in renamed.items()}


def _term(old: Fields) -> Fields:
    changed = {
        "expression": _expression(old["expression"]),
        "scale": old["scale"] | {"withheld": None},
    }
    return old | changed | {"rows": None, "gaps": True}  # neither was recorded


def _expression(old: Fields) -> Fields:
    ((form, content),) = old.items()
    if form == "call":
        return {form: content | {"arguments": list(map(_expression, content["arguments"]))}}
    (value,) = content.values()
    return {form: value}


def _rpart(old: Fields) -> tuple[Fields, Fields]:
    call = dict(argument.split(" = ", 1) for argument in old["call"])
    ((kind, parms),) = old["parms"].items()
    squared, staying, staying_squared = map(list, zip(*old["relative_losses"], strict=True))
    fields = {
        **_picked(old, "method", "costs", "seed", control="rules", cp_table="table"),
        "call": [{"argument": name, "text": text} for name, text in call.items()],
        "parms": parms | ({"r_loss_order": "r_loss_order" in call} if kind == "class" else {}),
        "curves": None,
        "prunings": [],  # not recorded
        "nodes": {
            **_picked(old, "complexity", "surrogates", "estimates", stop="reason"),
            "squared_loss": squared,
            "staying_loss": staying,
            "staying_squared_loss": staying_squared,
        },
        "splits": _picked(old, "count", "adj", improve="score"),
    }
    # Only the echoed call tells of the weights: by a column's name, or as "<81 values>".
    given = call.get("weights")
    column = None if given is None or given.endswith(" values>") else given
    return fields, {"kind": "none" if given is None else "case", "column": column}


def _chaid(old: Fields) -> tuple[Fields, Fields]:
    settings = dict(old["settings"])
    rules, weighting = settings.pop("rules"), settings.pop("weighting")
    fields = {
        "settings": settings | rules | {"rules_of_version_1": True},
        "types": [],
        "nodes": {
            "stop": [stop or "split" for stop in old["stops"]],
            **_picked(
                old, "statistic", "df", "residual_df", "multiplier", "log_p", predictor="variable"
            ),
        },
        "candidates": [],
        "risk": old["risk"],
        "cross_validation": old["cv_risk"] and _picked(old, "folds", "seed", risk="cv_risk"),
    }
    kind = {"": "none", "weights": "repeats", "survey_weights": "survey"}[weighting]
    return fields, {"kind": kind, "column": None}


def with_counts(model: Model, details: Details, fit: Fields) -> Details:
    """Version 1 held CHAID's count tables. They give the candidates, and stay for their merges."""
    old, settings = fit["details"]["chaid"], details.settings
    codings = tuple(_coding(**own) for own in _CODINGS.read(old.get("codings")))
    positions = integers(integer()).read(old.get("table_positions"))
    counts = Counts(codings, positions, NUMBERS.read(old.get("table_values")))
    layout = _checked_layout(model, counts)
    min_child, candidates = settings.size_limits(model.n[0])[1], []
    for node in details.searched:
        merges = merge_predictors(
            counts.table(node, layout)[None], layout, codings, settings, min_child, Effort()
        )
        candidates.append(Candidates.of(merges, slice(None)))
    kinds = kinds_in(counts.table(0, layout), layout, codings) if candidates else ()
    return replace(details, counts=counts, candidates=tuple(candidates), kinds=kinds)


def _coding(ordered: bool, size: int, breaks: Any, floating_value: float | None) -> Coding:
    codes = () if floating_value is None else (floating_value,)
    return Coding(ordered, size, breaks, breaks, codes)


def _suits(coding: Coding, scale: Scale) -> bool:
    if scale.is_category:
        return len(scale.levels) - coding.size in (0, 1) and not len(coding.breaks)
    is_finite = bool(np.isfinite(coding.floating_values).all())
    return coding.size == len(coding.breaks) + 1 and are_cuts(coding.breaks) and is_finite


def _checked_layout(model: Model, counts: Counts) -> Layout:
    """The kernels that merge the tables do not check their indices."""
    codings, positions, values = counts
    require_lengths(len(model.schema.predictors), "predictor", codings=codings)
    for variable, coding in zip(model.schema.predictors, codings, strict=True):
        require(_suits(coding, variable.scale), f"the coding of {variable.name!r:.60} is wrong")
    layout = Layout(starts([c.size + 1 for c in codings]), model.class_weights.shape[1], False)
    require(layout.cells <= MAX_NODE_CELLS, "the count tables are too large")
    require_lengths(len(positions), "position", table_values=values)
    require(
        (np.diff(positions) > 0).all() and (positions < layout.cells * len(model.tree)).all(),
        "table_positions must ascend within the nodes' tables",
    )
    rows, columns = np.divmod(positions, layout.width)
    is_mean = (columns == MEAN) & (not layout.classes)
    require((np.isfinite(values) & (is_mean | (values > 0))).all(), "a count is out of range")
    filled, row_of = np.unique(rows, return_inverse=True)
    require(
        all(np.array_equal(rows[columns == k], filled) for k in (SIZE, WEIGHT, SQUARES)),
        "a row of a count table lacks its totals",
    )
    if layout.classes:
        totals = np.bincount(row_of, values * (columns >= CLASSES))
        require(np.allclose(totals, values[columns == WEIGHT], atol=0), "counts do not add up")
    return layout
