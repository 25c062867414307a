"""The node text of R's rpart.plot, by its numbers for `extra`."""

import math
from collections.abc import Callable

from rpartpy._plot.node_text import Entry, in_a_row, predicted_class, share_name, target_rates
from rpartpy._plot.subject import Style, Subject
from rpartpy._text.numbers import format_alone
from rpartpy._text.wording import level_list
from rpartpy._tree.model import Model

WITH_SHARE = 100
_WITHOUT_CLASS = (5, 7, 11)
_PLAIN_SIZES = 0.001, 9999  # beyond them a number has an exponent
Number = Callable[[float], str]


def most_extra(model: Model) -> int:
    return {"class": 11, "rate": 2}.get(model.predicts, 1)


def automatic_extra(model: Model, has_target: bool) -> int:
    if model.classes is None:
        return WITH_SHARE + (model.predicts == "rate")
    return WITH_SHARE + (6 if has_target or len(model.class_names) == 2 else 4)


def extra_entries(subject: Subject, style: Style) -> list[Entry]:
    assert style.extra is not None
    model, extra, digits = subject.model, style.extra % WITH_SHARE, style.digits or 2

    def number(value: float) -> str:
        return _with_exponent(value, digits) if digits > 0 else format_alone(value, -digits)

    def share(node: int) -> str:
        return f"{model.weight[node] / model.weight[0]:.{max(0, abs(digits) - 2)}%}"

    if model.classes is not None:
        entries = [] if extra in _WITHOUT_CLASS else [predicted_class(model)]
        entries += [_of_classes(model, extra, style.target, abs(digits), number)] if extra else []
    else:
        entries = [Entry(model.value_name, lambda node: number(model.value[node]))]
        if extra and subject.rates is not None:
            entries.append(_of_events(subject, extra, number))
        elif extra:
            has_share = style.extra > WITH_SHARE
            rows = Entry(
                "rows" + f", {share_name(model)}" * has_share,
                lambda node: f"n={model.n[node]}" + f"  {share(node)}" * has_share,
            )
            return [*entries, rows]
    return entries + [Entry(share_name(model), share)] * (style.extra >= WITH_SHARE)


def _of_events(subject: Subject, extra: int, number: Number) -> Entry:
    assert subject.rates is not None
    model, events, has_rows = subject.model, subject.rates.events, extra == 1
    return Entry(
        f"{'weighted ' * model.is_weighted}events{' / rows' * has_rows}",
        lambda node: number(events[node]) + f" / {model.n[node]}" * has_rows,
    )


def _of_classes(
    model: Model, extra: int, target: tuple[int, ...], decimals: int, number: Number
) -> Entry:
    """Under weights, R divides a weight by a count of rows for 2, 3 and 9 to 11. We do not."""
    labels, size = model.class_names, "weight" if model.is_weighted else "rows"
    if extra == 1:
        return Entry(
            f"{size} of {level_list(labels)}",
            lambda node: "  ".join(map(number, model.class_weights[node])),
        )
    if extra in (2, 3):

        def out_of_all(node: int) -> str:
            right, total = model.class_weights[node, int(model.value[node])], model.weight[node]
            parts = right if extra == 2 else max(total - right, 0), total
            return " / ".join(f"{part:.0f}" if part % 1 == 0 else number(part) for part in parts)

        return Entry(
            f"{size} classified {'correctly' if extra == 2 else 'wrongly'} / all", out_of_all
        )
    if extra == 8:
        chances = model.probabilities
        return Entry(
            "its probability", lambda node: f"{chances[node, int(model.value[node])]:.{decimals}f}"
        )
    is_joint = extra >= 9
    scale, times = (
        (model.weight / model.weight[0]) ** is_joint,
        f" × {share_name(model)}" * is_joint,
    )
    if extra in (4, 5, 9):
        return Entry(
            f"probability of {level_list(labels)}{times}",
            lambda node: in_a_row(model.probabilities[node] * scale[node], decimals),
        )
    target = target or (min(1, len(labels) - 1),)
    rates, name = target_rates(model, target) * scale, " or ".join(labels[k] for k in target)
    return Entry(f"probability of {name}{times}", lambda node: f"{rates[node]:.{decimals}f}")


def _with_exponent(value: float, digits: int) -> str:
    """The exponent is a multiple of 3, as in 16e+3."""
    if not 0 < abs(value) < math.inf or _PLAIN_SIZES[0] <= abs(value) <= _PLAIN_SIZES[1]:
        return format_alone(value, digits)
    exponent = 3 * math.floor(math.log10(abs(value)) / 3)
    return f"{format_alone(value / 10.0**exponent, digits)}e{exponent:+d}"
