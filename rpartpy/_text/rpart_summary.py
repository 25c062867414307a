"""R's summary."""

from collections.abc import Iterator

import numpy as np

from rpartpy._cart.kernel.subsets import EXHAUSTIVE_LEVELS
from rpartpy._cart.measures import importance, node_probabilities
from rpartpy._cart.result import Details
from rpartpy._data.functions import rounded
from rpartpy._text.numbers import (
    align,
    format_alike,
    format_alone,
    general,
    named_vector_lines,
    signif,
)
from rpartpy._text.rpart_call import call_lines
from rpartpy._text.rpart_text import DIGITS, count_line, table_lines
from rpartpy._tree.model import Model
from rpartpy._tree.structure import Split
from rpartpy._types import Ints

_ALIGNED_UNDER = 25


def summary_text(model: Model, details: Details, cp: float, digits: int) -> str:
    tree = model.tree
    lines = ["Call:", *call_lines(details.call), f"  {count_line(model)}", ""]
    lines += table_lines(details, digits)
    lines += _importance_lines(model, details)
    shown = np.flatnonzero(np.append(True, details.complexity[tree.parent[1:]] > cp))
    descriptions = _split_descriptions(model, digits)
    for node, value in zip(
        shown.tolist(), _node_values(model, details, shown, digits), strict=True
    ):
        heading = f"Node number {model.number[node]}: {model.n[node]} observations"
        is_split = not tree.is_leaf[node] and details.complexity[node] >= cp
        if is_split:
            heading += f",    complexity param={_alone(details.complexity[node], digits)}"
        lines += ["", heading, f"{value} "]
        if is_split:
            lines += _split_lines(model, details, node, descriptions, digits)
    return "\n".join([*lines, ""])


def _alone(value: float, digits: int) -> str:
    return format_alone(signif(value, digits), DIGITS)


def _importance_lines(model: Model, details: Details) -> list[str]:
    totals = importance(model, details)
    if totals.empty:
        return []
    percents = (100 * totals / totals.sum()).round()
    percents = percents[percents > 0]
    values = [f"{percent:.0f}" for percent in percents]
    return [
        "",
        "Variable importance",
        *(named_vector_lines(list(percents.index), values) if values else []),
    ]


def _node_values(model: Model, details: Details, shown: Ints, digits: int) -> Iterator[str]:
    if model.classes is not None:
        yield from _class_values(model, details, shown, model.class_names, digits)
        return
    outputs = details.outputs
    for node in shown:
        yield details.method.node_text.format(
            value=general(model.value[node], digits),
            values=" ".join(general(number, digits) for number in details.estimates[node]),
            mean_loss=general(model.loss[node] / model.weight[node], digits),
            **{name: general(values[node], DIGITS) for name, values in outputs.items()},
        )


def _class_values(
    model: Model, details: Details, shown: Ints, labels: tuple[str, ...], digits: int
) -> Iterator[str]:
    reach, measure = node_probabilities(model, details), details.pruning_measure or "loss"
    names = align([labels[int(code)] for code in model.value[shown]])
    for node, name in zip(shown, names, strict=True):
        expected = model.loss[node] / (model.weight[0] * reach[node]) if reach[node] else 0.0
        counts = " ".join(f"{count:5g}" for count in model.class_weights[node].tolist())
        shares = " ".join(f"{share:5.3f}" for share in model.probabilities[node].tolist())
        yield (
            f"  predicted class={name}  expected {measure}={general(expected, digits)}"
            f"  P(node) ={general(reach[node], digits)}\n"
            f"    class counts: {counts}\n   probabilities: {shares}"
        )


def level_directions(split: Split) -> str:
    """L, R or - for each level."""
    return "".join("LR-"[branch] for branch in split.branches.tolist())


def _split_descriptions(model: Model, digits: int) -> list[str]:
    splits = model.tree.splits
    cuts = iter(align([f"< {_alone(cut, digits)}" for cut in splits.breaks.tolist()]))
    return [
        f"{next(cuts)} to the {'right,' if split.branches[0] else 'left, '}"
        if len(split.breaks)
        else f"splits as  {level_directions(split)},"
        for split in map(splits.at, range(len(splits.variable)))
    ]


def _split_lines(
    model: Model, details: Details, node: int, descriptions: list[str], digits: int
) -> list[str]:
    tree = model.tree
    left, right = tree.children(node)
    sons = (
        f"  left son={model.number[left]} ({model.n[left]} obs)"
        f" right son={model.number[right]} ({model.n[right]} obs)"
    )
    if staying := model.n[node] - model.n[left] - model.n[right]:
        sons += ", 1 observation remains" if staying == 1 else f", {staying} observations remain"
    first, stop = tree.split_start[node : node + 2].tolist()
    surrogates = list(range(first + 1, first + 1 + details.surrogates[node]))
    primaries = [first, *range(first + 1 + len(surrogates), stop)]

    def leads(splits: list[int]) -> Iterator[str]:
        names = align([model.predictor_names[tree.splits.variable[s]] for s in splits])
        texts = [descriptions[s] for s in splits]
        texts = align(texts) if max(map(len, texts)) < _ALIGNED_UNDER else texts
        return (f"      {name} {text}" for name, text in zip(names, texts, strict=True))

    improves = format_alike((signif(details.score[s], digits) for s in primaries), DIGITS)
    lines = [sons, "  Primary splits:"]
    lines += [
        f"{lead} improve={improve}, ({model.n[node] - details.count[s]} missing)"
        + (" [forced]" if s == first and model.forced[node] else _heuristic_note(model, s))
        for s, lead, improve in zip(primaries, leads(primaries), improves, strict=True)
    ]
    if surrogates:
        agrees, adjs = (
            format_alike(rounded(figures[list(surrogates)], 3), DIGITS)
            for figures in (details.score, details.adj)
        )
        lines.append("  Surrogate splits:")
        lines += [
            f"{lead} agree={agree}, adj={adj}, ({details.count[s]} split)"
            for s, lead, agree, adj in zip(surrogates, leads(surrogates), agrees, adjs, strict=True)
        ]
    return lines


def _heuristic_note(model: Model, s: int) -> str:
    split = model.tree.splits.at(s)
    if len(split.branches) <= EXHAUSTIVE_LEVELS or not model.class_weights[0, 2:].any():
        return ""
    levels = np.count_nonzero(split.branches >= 0)
    if levels <= EXHAUSTIVE_LEVELS or model.schema.predictors[split.variable].scale.ordered:
        return ""
    return f" [approximate: {levels} levels, ordered by principal component, then single moves]"
