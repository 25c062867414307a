"""The few lines in a node's box, and what each of them means."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rpartpy._document.cells import format_weight, number_texts
from rpartpy._plot.subject import Rates, Style, Subject
from rpartpy._text.wording import level_list
from rpartpy._tree.model import Model
from rpartpy._types import Floats, Ints

MOST_PROBABILITIES = 4  # with more classes, a box gives only the predicted one's


class Entry(NamedTuple):
    """One line of every box."""

    meaning: str
    text: Callable[[int], str]


def usual_entries(subject: Subject, style: Style, nodes: Ints) -> list[Entry]:
    model = subject.model
    rows = Entry("rows", lambda node: f"n = {model.n[node]:,}")
    share = Entry(share_name(model), lambda node: percent(model.weight[node] / model.weight[0]))
    if style.target and subject.tests is not None:
        rates = target_rates(model, style.target)
        decimals = max(
            0, decimals_for(rates[0], style.digits or 3, most=4 + (style.digits or 0)) - 2
        )
        name = f"{'weighted ' * model.is_weighted}share of {target_name(model, style.target)}"
        return [Entry(name, lambda node: f"{rates[node]:.{decimals}%}"), rows]
    if model.classes is not None:
        return [predicted_class(model), _probabilities(model, style), share]
    texts = dict(zip(nodes, number_texts(model.value[nodes], style.digits or 3), strict=True))
    sizes = [rows] if subject.rates is None else _rate_sizes(model, subject.rates)
    return [Entry(model.value_name, texts.__getitem__), *sizes, share]


def predicted_class(model: Model) -> Entry:
    return Entry("predicted class", lambda node: model.class_names[int(model.value[node])])


def _probabilities(model: Model, style: Style) -> Entry:
    labels, chances, decimals = model.class_names, model.probabilities, style.digits or 2
    if style.target or len(labels) == 2:
        rates = target_rates(model, target := style.target or (1,))
        decimals = decimals_for(min(rates[0], 1 - rates[0]), decimals)
        name = " or ".join(labels[code] for code in target)
        return Entry(f"probability of {name}", lambda node: f"{rates[node]:.{decimals}f}")
    if len(labels) <= MOST_PROBABILITIES:
        return Entry(
            f"probability of {level_list(labels)}", lambda node: in_a_row(chances[node], decimals)
        )
    return Entry(
        "its probability", lambda node: f"{chances[node, int(model.value[node])]:.{decimals}f}"
    )


def _rate_sizes(model: Model, rates: Rates) -> list[Entry]:
    weighted = "weighted " * model.is_weighted
    entries = [
        Entry(
            f"{weighted}events / rows",
            lambda node: f"{format_weight(rates.events[node])} / {model.n[node]:,}",
        )
    ]
    if not np.allclose(rates.exposure, model.n, equal_nan=True):
        word = "expected" if rates.is_expected else "exposure"
        meaning = "events expected at the root's rate" if rates.is_expected else weighted + word
        entries.append(Entry(meaning, lambda node: f"{word} {format_weight(rates.exposure[node])}"))
    return entries


def target_rates(model: Model, target: tuple[int, ...]) -> Floats:
    return model.probabilities[:, list(target)].sum(axis=1)


def target_name(model: Model, target: tuple[int, ...]) -> str:
    return f"{model.response_name} = {' or '.join(model.class_names[code] for code in target)}"


def share_name(model: Model) -> str:
    return f"share of {'the weight' if model.is_weighted else 'rows'}"


def decimals_for(share: float, digits: int, most: int = 12) -> int:
    """Enough for so many digits of it."""
    return min(most, max(digits, digits - 1 - math.floor(math.log10(share)) if share > 0 else 0))


def in_a_row(chances: Floats, decimals: int) -> str:
    return "  ".join(f"{chance:.{decimals}f}".removeprefix("0") for chance in chances)


def percent(share: float) -> str:
    """Never 0% of some rows, nor 100% of less than all."""
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0095 or 0.995 <= share < 1 else f"{share:.0%}"
