"""Between a fit's classes and the fields of layout.py, in both directions."""

from dataclasses import asdict
from typing import Any

import numpy as np

from rpartpy._cart import result
from rpartpy._cart.kernel import state
from rpartpy._cart.methods import METHODS
from rpartpy._chaid import details as chaid
from rpartpy._chaid.settings import Settings
from rpartpy._data.expression import Call, Column, Constant, Constants, Expression
from rpartpy._data.sample_design import SampleDesign
from rpartpy._data.scale import Kind, Scale, Withheld
from rpartpy._data.schema import Schema, Variable
from rpartpy._saved.codecs import one_of, require
from rpartpy._saved.layout import RPART_STOPS
from rpartpy._tree.edits import Division, Edit
from rpartpy._tree.model import Model, Risk
from rpartpy._tree.names import Names
from rpartpy._tree.structure import Split, Splits, Tree, starts
from rpartpy.merge.batch import Rules

Details = result.Details | chaid.Details
Fields = dict[str, Any]

_KINDS = {
    "number": Kind.NUMBER, "boolean": Kind.LOGICAL, "date": Kind.DATE, "datetime": Kind.DATETIME,
    "instant": Kind.INSTANT, "duration": Kind.DURATION, "time": Kind.TIME,
    "category": Kind.CATEGORY,
}  # fmt: skip
_KIND_NAMES: dict[Kind | None, str] = {kind: name for name, kind in _KINDS.items()}
_REASONS = {name: getattr(state, name.upper()) for name in RPART_STOPS}
_REASON_NAMES = {reason: name for name, reason in _REASONS.items()}
_TEST = ("statistic", "df", "residual_df", "multiplier", "log_p")
_DIVISION = ("predictor", "cuts", "groups")
_LOSSES = ("squared_loss", "staying_loss", "staying_squared_loss")


def fields_of(model: Model, details: Details) -> Fields:
    tree = model.tree
    return {
        "data": _data_fields(model.schema) | {"rows_dropped": model.dropped},
        "predicts": model.predicts,
        "nodes": {
            "number": model.number,
            "parent": tree.parent,
            "rows": model.n,
            "weight": model.weight,
            "prediction": model.value,
            "loss": model.loss,
            "class_weights": model.class_weights,
            "probabilities": model.probabilities,
            "splits": np.diff(tree.split_start),
            "routes": tree.routes,
            "default": tree.default,
            "forced": model.forced,
        },
        "splits": [_split_fields(tree.splits.at(s)) for s in range(tree.split_start[-1])],
        "edits": list(map(_edit_fields, model.edits)),
        "labels": {"terms": model.labels.terms, "levels": model.labels.values},
        "brief": {
            "cuts": {
                name: {"exact": np.array(list(own)), "short": np.array(list(own.values()))}
                for name, own in model.labels.cuts.items()
            },
            "ranked": model.labels.ranked,
        },
        "algorithm": (
            {"rpart": _rpart_fields(details)}
            if isinstance(details, result.Details)
            else {"chaid": _chaid_fields(details)}
        ),
    }


def fit_of(fields: Fields) -> tuple[Model, Details]:
    nodes, algorithm = fields["nodes"], fields["algorithm"]
    tree = Tree(
        parent=nodes["parent"],
        split_start=starts(nodes["splits"]),
        routes=nodes["routes"],
        default=nodes["default"],
        splits=Splits.pack(list(map(_split, fields["splits"]))),
        right_closed="chaid" in algorithm,
    )
    model = Model(
        schema=_schema(fields["data"]),
        tree=tree,
        predicts=fields["predicts"],
        number=nodes["number"],
        n=nodes["rows"],
        weight=nodes["weight"],
        value=nodes["prediction"],
        loss=nodes["loss"],
        class_weights=nodes["class_weights"],
        probabilities=nodes["probabilities"],
        forced=np.array(nodes["forced"], bool),
        dropped=fields["data"]["rows_dropped"],
        edits=tuple(map(_edit, fields["edits"])),
        labels=_names(fields["labels"], fields["brief"] or {"cuts": {}, "ranked": {}}),
    )
    if "rpart" in algorithm:
        return model, _rpart_details(algorithm["rpart"])
    return model, _chaid_details(algorithm["chaid"], model.schema)


def _names(labels: Fields, brief: Fields) -> Names:
    cuts = {}
    for name, own in brief["cuts"].items():
        require(len(own["exact"]) == len(own["short"]), "each exact cut needs a short one")
        require(np.isfinite(own["short"]).all(), "a short cut is not finite")
        cuts[name] = dict(zip(own["exact"].tolist(), own["short"].tolist(), strict=True))
    return Names(labels["terms"], labels["levels"], cuts, brief["ranked"])


def _data_fields(schema: Schema) -> Fields:
    return {
        "formula": schema.formula,
        "columns": {name: _scale_fields(scale) for name, scale in schema.sources.items()},
        "codes": schema.codes,
        "level_codes": schema.level_codes,
        "response_form": schema.response_form,
        "response": list(map(_term_fields, schema.response)),
        "offsets": list(map(_term_fields, schema.offsets)),
        "predictors": list(map(_term_fields, schema.predictors)),
        "sample_design": asdict(schema.sample_design),
        "frequency_dropped": schema.dropped_frequency,
    }


def _schema(fields: Fields) -> Schema:
    return Schema(
        formula=fields["formula"],
        codes=fields["codes"],
        level_codes=fields["level_codes"],
        response_form=fields["response_form"],
        response=tuple(map(_variable, fields["response"])),
        predictors=tuple(map(_variable, fields["predictors"])),
        offsets=tuple(map(_variable, fields["offsets"])),
        sources={name: _scale(scale) for name, scale in fields["columns"].items()},
        sample_design=SampleDesign(**fields["sample_design"]),
        dropped_frequency=fields["frequency_dropped"],
    )


def _term_fields(variable: Variable) -> Fields:
    return {
        "name": variable.name,
        "expression": _expression_fields(variable.expression),
        "scale": _scale_fields(variable.scale),
        "whole": variable.whole,
        "rows": variable.known,
        "gaps": variable.has_gaps,
        "rare_levels": variable.rare_level_count,
        "floating_codes": variable.floating_codes,
        "code_labels": [{"code": code, "label": label} for code, label in variable.code_labels],
    }


def _variable(fields: Fields) -> Variable:
    return Variable(
        name=fields["name"],
        expression=_expression(fields["expression"]),
        scale=_scale(fields["scale"]),
        whole=fields["whole"],
        known=fields["rows"],
        has_gaps=fields["gaps"],
        rare_level_count=fields["rare_levels"],
        floating_codes=fields["floating_codes"],
        code_labels=tuple((item["code"], item["label"]) for item in fields["code_labels"]),
    )


def _scale_fields(scale: Scale) -> Fields:
    return {
        "kind": _KIND_NAMES[scale.kind],
        "levels": [None if isinstance(level, Withheld) else level for level in scale.levels],
        "ordered": scale.ordered,
        "declared": scale.declared,
        "withheld": _KIND_NAMES.get(scale.withheld),
    }


def _scale(fields: Fields) -> Scale:
    levels = tuple(
        Withheld(k) if level is None else level for k, level in enumerate(fields["levels"])
    )
    kind, withheld = _KINDS[fields["kind"]], _KINDS.get(fields["withheld"])
    return Scale(kind, levels, fields["ordered"], fields["declared"], withheld)


def _expression_fields(expression: Expression) -> Fields:
    match expression:
        case Column(name):
            return {"column": name}
        case Constant(value):
            return {"constant": value}
        case Constants(values):
            return {"constants": values}
    arguments = list(map(_expression_fields, expression.arguments))
    return {"call": {"function": expression.function, "arguments": arguments}}


def _expression(fields: Fields) -> Expression:
    ((form, content),) = fields.items()
    if form == "call":
        return Call(content["function"], tuple(map(_expression, content["arguments"])))
    return {"column": Column, "constant": Constant, "constants": Constants}[form](content)


def _split_fields(split: Split) -> Fields:
    return {
        "predictor": split.variable,
        "cuts": split.breaks,
        "shown": None if np.array_equal(split.shown, split.breaks) else split.shown,
        "branches": split.runs,
        "run_ends": split.run_ends,
        "missing": split.missing,
    }


def _split(fields: Fields) -> Split:
    cuts, shown = fields["cuts"], fields["shown"]
    require(shown is None or len(shown) == len(cuts), "a split must show each of its cuts")
    runs, ends = fields["branches"], fields["run_ends"]
    require(
        ends is None
        or (not len(cuts) and len(ends) == len(runs) and (np.diff(ends, prepend=0) > 0).all()),
        "run_ends must ascend, with one for each run of levels",
    )
    return Split(fields["predictor"], cuts, runs, fields["missing"], shown, ends)


def _edit_fields(edit: Edit) -> Fields:
    split = edit.division and dict(zip(_DIVISION, edit.division, strict=True))
    return edit._asdict() | {"split": split}


def _edit(fields: Fields) -> Edit:
    division = fields["split"] and Division(*(fields["split"][name] for name in _DIVISION))
    return Edit(fields["action"], fields["nodes"], division, fields["grows"], fields["prunings"])


def _rpart_fields(details: result.Details) -> Fields:
    return {
        "method": details.method.name,
        "call": [{"argument": name, "text": text} for name, text in details.call.items()],
        "control": details.rules._asdict(),
        "parms": details.parms,
        "curves": details.curves and details.curves._asdict(),
        "prunings": [pruning._asdict() for pruning in details.prunings],
        "costs": details.costs,
        "seed": details.seed,
        "cp_table": details.table,
        "std_errors": details.std_errors,
        "nodes": {
            "complexity": details.complexity,
            "surrogates": details.surrogates,
            "stop": [_REASON_NAMES[reason] for reason in details.reason.tolist()],
            "estimates": details.estimates,
            **dict(zip(_LOSSES, details.relative_losses.T, strict=True)),
        },
        "splits": {"count": details.count, "improve": details.score, "adj": details.adj},
    }


def _rpart_details(fields: Fields) -> result.Details:
    nodes, splits = fields["nodes"], fields["splits"]
    require(len({len(nodes[name]) for name in _LOSSES}) == 1, "the nodes' losses are incomplete")
    return result.Details(
        method=METHODS[one_of(*METHODS).read(fields["method"])],
        call={item["argument"]: item["text"] for item in fields["call"]},
        rules=state.Rules(**fields["control"]),
        parms=fields["parms"],
        curves=fields["curves"] and result.KeptCurves(**fields["curves"]),
        prunings=tuple(result.Pruning(**pruning) for pruning in fields["prunings"]),
        costs=fields["costs"],
        seed=fields["seed"],
        table=fields["cp_table"],
        std_errors=fields["std_errors"],
        complexity=nodes["complexity"],
        surrogates=nodes["surrogates"],
        reason=np.array([_REASONS[name] for name in nodes["stop"]], np.int64),
        estimates=nodes["estimates"],
        relative_losses=np.column_stack([nodes[name] for name in _LOSSES]),
        count=splits["count"],
        score=splits["improve"],
        adj=splits["adj"],
    )


def _chaid_fields(details: chaid.Details) -> Fields:
    settings, rules, held_out = details.settings, details.settings.rules, details.cv_risk
    return {
        "settings": {
            "algorithm": rules.algorithm,
            "test": rules.test,
            "scores": rules.scores,
            "alpha_merge": rules.alpha_merge,
            "alpha_split": settings.alpha_split,
            "resplit": rules.resplit,
            "bonferroni": rules.bonferroni,
            "max_depth": settings.max_depth,
            "min_parent": settings.min_parent,
            "min_child": settings.min_child,
            "first_split": settings.first_split,
            "loss": settings.loss,
            "rules_of_version_1": rules.as_in_version_1,
        },
        "types": details.kinds,
        "nodes": {
            "stop": [stop or "split" for stop in details.stops],
            "predictor": details.variable,
            **{name: getattr(details, name) for name in _TEST},
        },
        "candidates": [found._asdict() for found in details.candidates],
        "risk": details.risk._asdict(),
        "cross_validation": held_out
        and {"risk": held_out._asdict(), "folds": details.folds, "seed": details.seed},
    }


def _chaid_details(fields: Fields, schema: Schema) -> chaid.Details:
    given, nodes, validation = fields["settings"], fields["nodes"], fields["cross_validation"]
    rules = Rules(
        algorithm=given["algorithm"],
        test=given["test"],
        scores=given["scores"],
        alpha_merge=given["alpha_merge"],
        resplit=given["resplit"],
        bonferroni=given["bonferroni"],
        is_complex_sample=schema.sample_design.is_complex,
        as_in_version_1=given["rules_of_version_1"],
    )
    limits = ("alpha_split", "max_depth", "min_parent", "min_child", "first_split", "loss")
    return chaid.Details(
        settings=Settings(rules, **{name: given[name] for name in limits}),
        kinds=fields["types"],
        stops=tuple("" if stop == "split" else stop for stop in nodes["stop"]),
        variable=nodes["predictor"],
        **{name: nodes[name] for name in _TEST},
        candidates=tuple(chaid.Candidates(**found) for found in fields["candidates"]),
        counts=None,
        risk=Risk(**fields["risk"]),
        cv_risk=validation and Risk(**validation["risk"]),
        folds=validation["folds"] if validation else 0,
        seed=validation and validation["seed"],
    )
