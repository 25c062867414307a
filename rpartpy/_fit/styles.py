"""The arguments of `plot`, checked."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from rpartpy._evaluate.gains import target_codes
from rpartpy._messages import choice, whole_number
from rpartpy._plot.cards import LOOKS
from rpartpy._plot.extras import WITH_SHARE, automatic_extra, most_extra
from rpartpy._plot.palette import read_palette
from rpartpy._plot.subject import Style
from rpartpy._tree.model import Model

MOST_DIGITS = 15


def read_style(
    model: Model,
    nodes: Callable[[], pd.DataFrame],
    type: Any,
    extra: Any,
    leaves: Any,
    target: Any,
    digits: Any,
    palette: Any,
    label: Any,
) -> Style:
    if label is not None and extra is not None:
        raise ValueError("label and extra each give the nodes' text. Leave one of them out.")
    if target is not None and model.classes is None:
        raise ValueError("target is a class, and this tree predicts a number. Leave it out.")
    codes = () if target is None else tuple(target_codes(model, target))
    if extra is None and type is not None and label is None:
        extra = "auto"
    extra = _read_extra(model, extra, bool(codes))
    if digits is not None:
        # rpart.plot's negative digits ask for numbers without exponents, as ours always are.
        digits = whole_number("digits", digits, -MOST_DIGITS, MOST_DIGITS)
        if not digits:
            raise ValueError("digits must not be 0. Give a number such as 3, or leave it out.")
    return Style(
        type=_read_type(model, type),
        extra=extra,
        panels=leaves is not None
        and choice("kind of leaves:", leaves, ("box", "panel")) == "panel",
        target=codes,
        digits=digits if digits is None or extra is not None else abs(digits),
        palette=read_palette(palette),
        label=None if label is None else _read_label(label, nodes),
    )


def _read_type(model: Model, given: Any) -> int | None:
    if given is None:
        return None
    type = whole_number("type", given, 0, len(LOOKS) - 1)
    if LOOKS[type].question and model.tree.right_closed:
        raise ValueError(
            f"type={type} asks a yes-or-no question, and a CHAID split can have more answers. Use "
            "type=3, 4 or 5."
        )
    return type


def _read_extra(model: Model, given: Any, has_target: bool) -> int | None:
    if given is None:
        return None
    if isinstance(given, str):
        choice("value of extra:", given, ("auto",))
        return automatic_extra(model, has_target)
    extra, most = whole_number("extra", given), most_extra(model)
    if extra >= 2 * WITH_SHARE or extra % WITH_SHARE > most:
        raise ValueError(
            f"For this kind of tree, extra is from 0 to {most}, or that plus 100 for the share of "
            f"rows. It cannot be {extra}."
        )
    return extra


def _read_label(label: Any, nodes: Callable[[], pd.DataFrame]) -> Callable[[int], str]:
    if not callable(label):
        raise TypeError(
            "label must be a function of a row of `nodes`, as in "
            "label=lambda node: f'n = {node.n}'. For a heading, use title=."
        )
    table = nodes()
    return lambda position: str(label(table.iloc[position]))
