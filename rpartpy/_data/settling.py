"""Terms that R works out from the rows at hand, fixed by the training rows once and for all."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from rpartpy._data.columns import Table
from rpartpy._data.expression import Call, Column, Constants, Expression, evaluate
from rpartpy._data.functions import FUNCTIONS, Literal, OperandError, not_numbers_error
from rpartpy._data.scale import (
    EXACT_INTEGERS,
    Kind,
    Scale,
    Vector,
    Withheld,
    level_text,
    spelled_number,
    used_levels,
)
from rpartpy._data.syntax import quoted
from rpartpy._limits import MAX_LEVELS
from rpartpy._messages import listing
from rpartpy._types import Mask

_MARGIN = 0.001  # of the range, by which R's cut widens its outer intervals


class Learned(Constants):
    """Values that came from the data, rather than from the formula."""


def settled(expression: Expression, table: Table, kept: Mask | None = None) -> Expression:
    """With the breaks of `cut(x, 3)` and the levels behind labels or codes written out.

    As in R they come from all the rows, but an unordered level that no `kept` row has is not named.
    """
    if not isinstance(expression, Call):
        return expression
    function, read = expression.function, table.read
    x, *rest = (settled(argument, table) for argument in expression.arguments)
    if function == "cut" and isinstance(rest[0], Constants) and len(rest[0].values) == 1:
        rest[0] = _even_breaks(evaluate(x, read), rest[0].values[0])
    elif function in ("factor", "ordered") and len(rest) > 1 and not isinstance(rest[0], Constants):
        scale, codes = FUNCTIONS["factor"].apply(evaluate(x, read))
        if kept is not None and function == "factor" and not scale.ordered:
            used = used_levels(Vector(scale, codes[kept]))
            levels = (own if used[k] else repr(Withheld(k)) for k, own in enumerate(scale.levels))
            scale = Scale(Kind.CATEGORY, tuple(levels))
        rest[0] = _levels(scale)
    elif function == "as.numeric" and (scale := evaluate(x, read).scale).is_category:
        if isinstance(x, Column):
            _check_codes(table.codebook(x.name).codes(scale), x.name)
        if scale.declared:
            return Call("match", (x, _levels(scale)))
        if np.isnan(list(map(spelled_number, scale.labels))).all():
            raise OperandError("its text spells no numbers; for codes, write as.numeric(factor(x))")
    return Call(function, (x, *rest))


def unlearned(expression: Expression) -> Expression:
    """Without what it took from the data, for a term that is never computed again."""
    if isinstance(expression, Call):
        return Call(expression.function, tuple(map(unlearned, expression.arguments)))
    return Constants(()) if isinstance(expression, Learned) else expression


def _check_codes(in_file: list[Any] | None, name: str) -> None:
    if in_file and in_file != list(range(1, len(in_file) + 1)):
        raise OperandError(
            f"the file numbers its labels {listing(in_file, 4)}, not by their places; for those "
            "numbers, read it with convert_categoricals=False, and for the places write "
            f"as.numeric(as.factor({quoted(name)}))"
        )


def _levels(scale: Scale) -> Learned:
    def literal(level: Hashable) -> Literal:
        if isinstance(level, bool | str | float):
            return level
        is_exact = isinstance(level, int) and abs(level) < EXACT_INTEGERS
        return float(level) if is_exact else level_text(level)  # type: ignore[arg-type]

    return Learned(tuple(map(literal, scale.levels)))


def _even_breaks(vector: Vector, count: Literal) -> Learned:
    if not (isinstance(count, float) and 2 <= count <= MAX_LEVELS):
        raise OperandError(
            f"breaks must be a list, or a number of intervals from 2 to {MAX_LEVELS:,}"
        )
    if vector.scale.kind is not Kind.NUMBER:
        raise not_numbers_error(vector.scale)
    values = vector.values[~np.isnan(vector.values)]
    if not (len(values) and np.isfinite(values).all()):
        raise OperandError("a number of intervals needs finite numbers")
    low, high = values.min(), values.max()
    margin = _MARGIN * ((high - low) or abs(low) or 1)
    ends = (low, high) if low < high else (low - margin, high + margin)
    breaks = np.linspace(*ends, int(count) + 1)
    breaks[[0, -1]] = low - margin, high + margin
    return Learned(tuple(breaks.tolist()))
