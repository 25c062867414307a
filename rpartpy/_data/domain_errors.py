"""Values that a function of the formula turns into missing ones, such as log(-1)."""

from collections.abc import Iterator

import numpy as np

from rpartpy._data.columns import Table
from rpartpy._data.expression import Call, Expression, evaluate
from rpartpy._data.formula import Term
from rpartpy._messages import warn
from rpartpy._types import Mask

_PARTIAL_FUNCTIONS = ("log", "log2", "log10", "log1p", "sqrt", "^", "/")


def count_domain_errors(term: Term, table: Table, rows: Mask) -> int:
    """Return how many of `rows` the term makes missing, though its operands have values."""
    is_lost = np.zeros(len(table), bool)
    for call in _list_unguarded_calls(term.expression):
        is_invalid = np.isnan(evaluate(call, table.read).values) & rows
        if is_invalid.any():
            for argument in call.arguments:
                is_invalid &= ~np.isnan(evaluate(argument, table.read).values)
            is_lost |= is_invalid
    if is_lost.any():  # is.na() can take them in
        is_lost &= np.isnan(evaluate(term.expression, table.read).values)
    return int(np.count_nonzero(is_lost))


def warn_of_domain_errors(term: Term, row_count: int, is_predictor: bool) -> None:
    if row_count:
        effect = "missing there" if is_predictor else "missing there, and those are left out"
        warn(
            f"{term.name} has no value in {row_count:,} of the rows, as with the log or root of a "
            f"negative number, or 0 / 0. It is {effect}. Use another transformation, or select "
            "the other rows with subset=."
        )


def _list_unguarded_calls(expression: Expression) -> Iterator[Call]:
    """Yield the calls that may fail. In a branch of ifelse(), the user has provided for that."""
    if isinstance(expression, Call):
        if expression.function in _PARTIAL_FUNCTIONS:
            yield expression
        for argument in expression.arguments[: 1 if expression.function == "ifelse" else None]:
            yield from _list_unguarded_calls(argument)
