"""The sections of a report that both kinds of fit have, each with a word on how to read it."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from rpartpy._data.design import Design
from rpartpy._data.scale import Kind, level_text
from rpartpy._document.blocks import Block, Heading, Listing, Paragraph
from rpartpy._document.cells import PAGE_WIDTH, columns_of, counted, format_weight, panels
from rpartpy._evaluate.gains import predicts_rates
from rpartpy._evaluate.pooling import MIN_SHOWN_ROWS
from rpartpy._report.rules import meets_gaps, missing_branches, rules, share_header
from rpartpy._text.wording import has_levels
from rpartpy._tree.model import Model, Risk
from rpartpy._tree.structure import NONE
from rpartpy._types import Floats, Ints

POOLING_NOTE = f"Nodes in which under {MIN_SHOWN_ROWS} test rows end are pooled with others."
_GAINS_HEADERS = {
    "n": "n",
    "n_pct": "% of rows",
    "weight": "weight",
    "weight_pct": "% of weight",
    "response_pct": "response %",
    "mean": "mean",
    "index_pct": "index %",
    "cum_n_pct": "cum. % of rows",
    "cum_weight_pct": "cum. % of weight",
    "cum_gain_pct": "cum. gain %",
    "cum_index_pct": "cum. index %",
}


def headline(model: Model, title: str) -> str:
    leaves = counted(int(model.tree.is_leaf.sum()), "leaf", "leaves")
    rows, depth = counted(int(model.n[0]), "row", "rows"), model.tree.depth[-1]
    return f"{title} of {leaves} and depth {depth}, fitted to {rows}: {model.schema.formula}"


def model_section(
    model: Model, title: str, settings: Mapping[str, object], edits: str, loss: Floats | None
) -> list[Block]:
    listed = ", ".join(f"{name} = {value}" for name, value in settings.items())
    blocks: list[Block] = [
        Heading("Model"),
        Paragraph(headline(model, title)),
        Paragraph(f"It was grown with these settings: {listed}. {edits}".strip()),
    ]
    if loss is not None and model.classes is not None:
        text = (
            "Errors have these costs, by observed class (down) and predicted class (across). A "
            "node predicts the class that costs least, which need not be its commonest."
        )
        costs = pd.DataFrame(loss, model.classes.index.rename("observed"), model.classes.index)
        blocks += [Paragraph(text), Listing(_by_class(model, costs), title="Costs")]
    return blocks


def data_section(model: Model, design: Design | None) -> list[Block]:
    are_repeats = model.schema.sample_design.has_frequencies
    counting = ", each counted as often as its weight says" if are_repeats else ""
    dropped = f"{model.dropped:,}" + ", each counted once" * (are_repeats and model.dropped > 0)
    text = f"Rows used: {model.n[0]:,}{counting}. Rows dropped for missing values: {dropped}."
    if model.is_weighted:
        total = format_weight(model.weight[0])
        text += (
            f" The rows are weighted, and their weights add up to {total}. In the "
            "tables n counts rows; predictions, errors and gains use the weights."
        )
    if model.schema.sample_design.weight_kind == "survey":
        text += " Any rows of weight 0 are left out, and not counted."
    predictors = model.schema.predictors
    columns: dict[str, object] = {
        "holds": [
            counted(len(scale.levels), "category", "categories")
            if scale.is_category
            else scale.kind.value
            for scale in (variable.scale for variable in predictors)
        ],
        "splits": np.bincount(model.tree.primary_variables, minlength=len(predictors)),
    }
    if design is not None:
        repeats = design.weights if are_repeats else 1
        columns["missing"] = [int((np.isnan(values) * repeats).sum()) for values in design.x]
    text += " A row that lacks only some predictors is kept. The table says how often the tree "
    text += "splits on each" + ("." if design is None else ", and how many rows lack it.")
    table = pd.DataFrame(columns, pd.Index(model.predictor_names, name="predictor"))
    return [Heading("Data"), Paragraph(text), Listing(table)]


def rules_section(model: Model) -> list[Block]:
    table = rules(model).drop(columns="missing")
    table[share_header(model)] = 100 * table.pop("coverage")
    meaning = f"The prediction is the {model.value_name}." * (model.predicts == "rate")
    text = " ".join(filter(None, [meaning, _meeting_text(model), _missing_text(model)]))
    return [Heading("Rules"), Paragraph(text), Listing(table)]


def _meeting_text(model: Model) -> str:
    """That a complete row goes by the rule which it meets, with the exceptions in this tree."""
    tree = model.tree
    used = {j: model.schema.predictors[j] for j in tree.primary_variables.tolist()}
    whole: dict[str, list[str]] = {}
    for variable in (own for own in used.values() if own.whole and not has_levels(own)):
        unit = {Kind.NUMBER: "values", Kind.DATE: "days"}.get(variable.scale.kind, "seconds")
        whole.setdefault(unit, []).append(model.names.term(variable))
    text = "A complete row that is like the training rows gets the prediction of the rule it meets."
    paths, inner = model.path_conditions(), np.flatnonzero(~tree.is_leaf).tolist()
    partly = [node for node in inner if model.is_partly_listed(node, paths[node])]
    if unlisted := sorted({model.predictor_names[tree.primary(node).variable] for node in partly}):
        text += (
            f" Some levels of {', '.join(unlisted)} never came to a split on them in "
            "training; a row that brings one there meets no rule, and goes on as if it were "
            "missing."
        )
    if any(variable.scale.is_category for variable in used.values()):
        text += " A level that the fit never saw meets no rule."
    for unit, names in whole.items():
        text += (
            f" The cuts on {', '.join(names)} are stated for whole {unit}, as in training; "
            f"{'one with a fraction' if unit == 'values' else 'a time between two'} can fall on "
            "the other side."
        )
    if any(variable.name in model.names.cuts for variable in used.values()):
        text += (
            " Here and in the figure, a long cut is rounded to the fewest digits that divide the "
            "training rows in the same way. The tree itself uses the exact cut, so a new value "
            "that lies between the two can meet another leaf's rule."
        )
    elif (tree.splits.shown != tree.splits.breaks).any():
        text += " A value within single precision of a cut counts as equal to it."
    return text


def _missing_text(model: Model) -> str:
    tree = model.tree
    if len(tree) == 1:
        return ""
    fate = "takes that split's default branch"
    if NONE in missing_branches(tree):
        fate += ", or stops at that node if it has none"
    if (tree.routes > 1).any():
        fate = f"is placed by surrogate splits on other variables; failing those, it {fate}"
    seen = "No training row lacked any of the variables in these rules."
    if any(meets_gaps(model, node) for node in np.flatnonzero(~tree.is_leaf).tolist()):
        seen = (
            "The counts include such rows, and a dot in the figure marks that branch for each "
            "variable that some training rows lacked."
        )
    return f"A row that lacks the variable of a split {fate}. {seen}"


def survival_section(
    model: Model,
    leaves: Ints,
    times: Floats,
    survival: Floats,
    is_test: bool,
    is_pooled: bool = False,
) -> list[Block]:
    time = model.names.term(model.schema.response[0])
    caution = " Leaves differ more in the rows that chose them than they will in new ones."
    text = (
        f"The table gives each leaf's Kaplan-Meier estimate of survival at some values of {time}, "
        f"from {'the test set' if is_test else 'the training rows'}. It is blank once the leaf has "
        f"no row left under observation.{'' if is_test else caution}"
    )
    if is_pooled:
        text += f" {POOLING_NOTE}"
    index = pd.Index(model.number[leaves], name="node")
    table = pd.DataFrame(survival, index, [f"at {time:.15g}" for time in times])
    return [Heading("Survival"), Paragraph(text), Listing(table)]


def telling_target(model: Model) -> tuple[int, ...]:
    """The rarer of two classes if no leaf predicts it, when colours by class would say nothing."""
    if model.classes is None or np.count_nonzero(model.class_weights[0]) != 2:
        return ()
    return () if np.ptp(model.value[model.tree.is_leaf]) else (model.rarest_class,)


def importance_section(importance: pd.Series, meaning: str) -> list[Block]:
    if importance.empty:
        return []
    shares = 100 * importance / importance.sum()
    table = pd.DataFrame({"importance": importance, "% of total": shares})
    text = f"{meaning} It ranks the predictors within this tree, and does not show cause."
    return [
        Heading("Variable importance"),
        Paragraph(text),
        Listing(table.rename_axis("predictor")),
    ]


def error_section(
    model: Model, risk: Risk, cv_risk: Risk | None, meaning: str, is_judged: bool
) -> list[Block]:
    risks = {"training": risk} | ({} if cv_risk is None else {"cross-validated": cv_risk})
    table = pd.DataFrame(
        list(risks.values()), pd.Index(list(risks), name="rows"), ["risk", "standard error"]
    )
    if model.predicts == "mean":
        variance = model.loss[0] / model.weight[0]
        table["root mean squared error"] = np.sqrt(table["risk"])
        table["R-square"] = 1 - table["risk"] / (variance or math.nan)
    caution = "try it on other data" if cv_risk is None else "go by the cross-validated figure"
    caution = "go by the held-out figures below" if is_judged else caution
    text = (
        f"Risk is {meaning}. A tree tends to do better on its training rows than on new ones, so "
    )
    return [Heading("Error"), Paragraph(f"{text}{caution}."), Listing(table)]


def confusion_section(
    model: Model, counts: pd.DataFrame | None, rows: str, title: str, is_weighted: bool
) -> list[Block]:
    if counts is None:
        return []
    cells = counts.to_numpy()
    text = (
        f"The confusion table {'adds up the weights of' if is_weighted else 'counts'} {rows} by "
        "observed class (down) and predicted class (across). The last column is the share of each "
        "class that is classified correctly."
    )
    with np.errstate(invalid="ignore"):
        right = np.append(cells.diagonal() / cells.sum(axis=1), cells.trace() / cells.sum())
    table = _by_class(model, counts, room_for="% correct")
    total = pd.DataFrame([cells.sum(axis=0)], ["all"], table.columns)
    table = pd.concat([table, total]).rename_axis("observed")
    table.insert(len(cells), "% correct", np.round(100 * right, 12), allow_duplicates=True)
    return [Paragraph(text), Listing(table, title=title)]


def risk_meaning(model: Model, has_costs: bool) -> str:
    """What the plain risk of a tree of classes or means measures."""
    mean = "weighted mean" if model.is_weighted else "mean"
    if model.classes is None:
        return f"the {mean} squared error"
    if has_costs:
        return f"the {mean} cost per row, with the costs above"
    return f"the share of {'the weight that is' if model.is_weighted else 'rows'} misclassified"


def _by_class(model: Model, table: pd.DataFrame, room_for: str = "") -> pd.DataFrame:
    """Where the names would not fit a page, the columns get numbers that the rows explain."""
    if model.schema.response[0].name in model.names.values:
        texts = dict(zip(table.index, model.class_names, strict=True))
        table = table.rename(index=texts, columns=texts)
    if len(list(panels(columns_of(table), PAGE_WIDTH - len(room_for) - 4))) == 1:
        return table
    numbers = range(1, len(table) + 1)
    rows = [f"{k}: {level_text(label)}" for k, label in zip(numbers, table.index, strict=True)]
    return pd.DataFrame(table.to_numpy(), pd.Index(rows, name=table.index.name), numbers)


def gains_section(gains: pd.DataFrame, subject: str, is_test: bool, is_pooled: bool) -> list[Block]:
    # Beside the weight's shares, those of the rows would crowd the page.
    basis = ", as in training, and counted on the test set" if is_test else ""
    hidden = ("n_pct", "cum_n_pct") if "weight" in gains else ()
    shown = [name for name in _GAINS_HEADERS if name in gains and name not in hidden]
    text = (
        f"The leaves are ranked best first{basis}. Going down the table, the cumulative gain is "
        f"the part of {subject} that is reached by taking only those leaves. The index is the "
        "lift: 200% is twice the overall average."
    )
    if is_pooled:
        text += f" {POOLING_NOTE} A pool is ranked by the training rows of all its nodes."
    return [Heading("Gains"), Paragraph(text), Listing(gains[shown].rename(columns=_GAINS_HEADERS))]


def gains_obstacle(model: Model) -> str | None:
    """Why shares of the response's total would mean nothing, if that is so."""
    if predicts_rates(model):
        return "Gains need a class or a mean, and this tree predicts rates."
    if model.classes is None and model.value[0] <= 0:
        return "Gains are shares of a positive total, and this response's mean is not above 0."
    return None


def gains_subject(model: Model, codes: list[int], is_weighted: bool) -> str:
    name = model.response_name
    if model.classes is None:
        net = " net of the offset" if model.schema.offsets else ""
        return f"the {'weighted ' * is_weighted}total of {name}{net}"
    classes = " or ".join(model.class_names[code] for code in codes)
    return f"{'the weight of ' * is_weighted}all rows with {name} = {classes}"
