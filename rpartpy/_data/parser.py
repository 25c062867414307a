"""One term's tokens as an Expression, by R's rules of precedence."""

import math
from collections.abc import Collection, Sequence
from functools import reduce

from rpartpy._data.expression import Call, Column, Constant, Constants, Expression
from rpartpy._data.functions import FUNCTIONS, Literal
from rpartpy._data.syntax import CLOSE, COMMA, EQUALS, OPEN, Token, deparse, too_deep
from rpartpy._limits import MAX_LEVELS, MAX_NESTING
from rpartpy._messages import unknown

# How tightly each sign binds.
_COMPARISON = 4
_INFIX = {
    "|": 1, "&": 2, **dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), _COMPARISON),
    "+": 5, "-": 5, "*": 6, "/": 6, "%in%": 7, "%%": 7, "%/%": 7, ":": 8, "^": 10,
}  # fmt: skip
_PREFIX = {"!": 3, "+": 9, "-": 9}
_CONSTANTS: dict[str, float | bool | None] = {
    "TRUE": True, "True": True, "T": True, "FALSE": False, "False": False, "F": False,
    "NA": None, "Inf": math.inf, "pi": math.pi,
}  # fmt: skip
_FUNCTION_SPELLINGS = {
    "C": "as.factor", "as.ordered": "ordered", "np.ceil": "ceiling", "np.minimum": "pmin",
    "np.maximum": "pmax",
}  # fmt: skip
_LEFT_OUT = Constant(None)  # in place of a setting
_FUZZ = 1e-10  # of a step, by which R lets a sequence overshoot its end
_NAMED_FUNCTIONS = [name for name in FUNCTIONS if name[0].isalpha()]
_END = Token("sign", "")


def parse_expression(tokens: Sequence[Token], columns: Collection[str]) -> Expression:
    parser = _Parser(tokens, columns)
    expression = parser.expression(binding=0, depth=0)
    parser.expect(_END)
    # a + b + c nests too, without making the parser recurse.
    level = [_value(expression)]
    for _ in range(MAX_NESTING + 1):
        level = [inner for part in level if isinstance(part, Call) for inner in part.arguments]
        if not level:
            return expression
    raise too_deep()


class _Parser:
    def __init__(self, tokens: Sequence[Token], columns: Collection[str]) -> None:
        self.tokens, self.columns, self.listed = tokens, columns, 0
        self.ahead = [_END, _END, *reversed(tokens)]

    def accept(self, token: Token) -> bool:
        is_next = self.ahead[-1] == token
        if is_next:
            self.ahead.pop()
        return is_next

    def expect(self, token: Token) -> None:
        if not self.accept(token):
            raise self.unreadable()

    def unreadable(self) -> ValueError:
        remedy = "Check its signs and commas"
        if self.ahead[-1].kind != "sign":
            remedy = "Put backticks around a name with spaces"
        elif self.ahead[-1] == EQUALS:
            remedy = "Compare with =="
        return ValueError(
            f"{deparse(self.tokens)!r:.200} in the formula is not an expression that can be read. "
            f"{remedy}, or add the result as a column."
        )

    def next_binding(self) -> int:
        kind, text = self.ahead[-1]
        return _INFIX.get(text, 0) if kind == "sign" else 0

    def expression(self, binding: int, depth: int) -> Expression:
        """Read on while the signs bind more tightly than `binding`."""
        if depth > MAX_NESTING:
            raise too_deep()
        left = self.operand(depth + 1)
        while (own := self.next_binding()) > binding:
            sign = self.ahead.pop().text
            right_binding = own - 1 if sign == "^" else own  # a^b^c is a^(b^c)
            sides = [left, self.expression(right_binding, depth + 1)]
            left = self.sequence(sides, {}) if sign == ":" else _call(sign, sides)
            if own == _COMPARISON == self.next_binding():
                raise ValueError("In the formula, write a < b < c as a < b & b < c.")
        return left

    def operand(self, depth: int) -> Expression:
        if self.accept(OPEN):
            inner = self.expression(0, depth)
            self.expect(CLOSE)
            return inner
        kind, text = self.ahead.pop()
        if kind == "sign":
            if text not in _PREFIX:
                raise self.unreadable()
            return _prefixed(text, self.expression(_PREFIX[text], depth))
        if kind in ("number", "text"):
            return Constant(float(text) if kind == "number" else text)
        if self.accept(OPEN):
            unnamed, named = self.arguments(depth)
            return (
                self.sequence(unnamed, named) if text == "seq" else _function(text, unnamed, named)
            )
        if text in self.columns:
            return Column(text)
        if kind == "name" and text in _CONSTANTS:
            return Constant(_CONSTANTS[text])
        if self.ahead[-1].kind != "sign":
            raise self.unreadable()
        raise _unknown_column(text[:200], self.columns)

    def sequence(self, unnamed: list[Expression], named: dict[str, Expression]) -> Constants:
        given = _matched("seq", ("from", "to", "by"), 1, unnamed, named)
        numbers = [
            own.value for own in given if isinstance(own, Constant) and type(own.value) is float
        ]
        if len(numbers) < len(given) or not all(map(math.isfinite, numbers)):
            raise ValueError(
                "In the formula, a range runs between numbers: 1:5 or seq(0, 100, 10)."
            )
        start, stop, step = (*numbers, math.copysign(1, numbers[1] - numbers[0]))[:3]
        steps = (stop - start) / step + _FUZZ if step else -1
        if not 0 <= steps < MAX_LEVELS - self.listed:
            raise ValueError(
                f"In the formula, a term's ranges must step towards their ends, with at most "
                f"{MAX_LEVELS:,} values in all. To test a long one, write I(x >= 1 & x <= 99999)."
            )
        self.listed += int(steps) + 1
        within = min if step > 0 else max
        return Constants(tuple(within(start + k * step, stop) for k in range(int(steps) + 1)))

    def arguments(self, depth: int) -> tuple[list[Expression], dict[str, Expression]]:
        unnamed: list[Expression] = []
        named: dict[str, Expression] = {}
        while not self.accept(CLOSE):
            if unnamed or named:
                self.expect(COMMA)
            kind, name = self.ahead[-1]
            if kind == "name" and self.ahead[-2] == EQUALS and name not in named:
                del self.ahead[-2:]
                named[name] = self.expression(0, depth)
            else:
                unnamed.append(self.expression(0, depth))
        return unnamed, named


def _unknown_column(name: str, columns: Collection[str]) -> ValueError:
    error = unknown("column in the formula:", name, columns)
    if len(columns) == 1 or "Unnamed: 1" in columns:
        return ValueError(f"{error} If the data came from a file, check sep= and skiprows=.")
    return error


def _prefixed(sign: str, operand: Expression) -> Expression:
    if sign == "!":
        return _call(sign, [operand])
    factor = -1.0 if sign == "-" else 1.0
    if isinstance(operand, Constant) and isinstance(operand.value, float):
        return Constant(factor * operand.value)
    return _call("*", [Constant(factor), operand])


def _function(name: str, unnamed: list[Expression], named: dict[str, Expression]) -> Expression:
    name = _FUNCTION_SPELLINGS.get(name, name.removeprefix("np."))
    if name == "I":
        if named or len(unnamed) != 1:
            raise ValueError("In the formula, I(...) takes one calculation. Compare with ==.")
        return unnamed[0]
    if name == "as.integer":
        return _call("trunc", [_function("as.numeric", unnamed, named)])
    if name == "c" and not named:
        return _constants(unnamed)
    if name == "factor" and "ordered" in named:
        if named.pop("ordered") != Constant(True):
            raise ValueError(
                "In the formula, factor() takes only ordered = TRUE. To take away a column's "
                "order, convert it with .cat.as_unordered()."
            )
        name = "ordered"
    if name in ("pmin", "pmax") and len(unnamed) > 2 and not named:
        return reduce(lambda a, b: _call(name, [a, b]), unnamed)
    if name not in _NAMED_FUNCTIONS:
        raise ValueError(
            f"The formula cannot use {name:.60}() here; add its result to the data as a column. "
            f"The functions are I, as.integer, {', '.join(_NAMED_FUNCTIONS)}; offset as a term "
            "of its own; Surv and cbind as the response."
        )
    _, parameters, optional, _ = FUNCTIONS[name]
    return _call(name, _matched(name, parameters, optional, unnamed, named))


def _matched(
    name: str,
    parameters: tuple[str, ...],
    optional: int,
    unnamed: list[Expression],
    named: dict[str, Expression],
) -> list[Expression]:
    """As in R: names, or their unique starts, come first, and the other arguments fill the gaps."""

    def in_full(key: str) -> str:
        starts = [own for own in parameters if own.startswith(key)]
        return starts[0] if len(starts) == 1 else key

    given = {in_full(key): value for key, value in named.items()}
    given |= dict(zip([key for key in parameters if key not in given], unnamed, strict=False))
    needed = parameters[: len(parameters) - optional]
    if len(given) < len(unnamed) + len(named) or not {*needed} <= given.keys() <= {*parameters}:
        raise ValueError(f"In the formula, write {name}({', '.join(parameters)}).")
    count = 1 + max(map(parameters.index, given))
    return [given.get(key, _LEFT_OUT) for key in parameters[:count]]


def _call(name: str, arguments: list[Expression]) -> Call:
    if not FUNCTIONS[name].has_settings:
        return Call(name, tuple(map(_value, arguments)))
    settings = (own if own is _LEFT_OUT else _constants([own]) for own in arguments[1:])
    return Call(name, (_value(arguments[0]), *settings))


def _constants(items: list[Expression]) -> Constants:
    values: list[Literal] = []
    for item in items:
        if not isinstance(item, Constant | Constants):
            raise ValueError('In the formula, list levels as constants: c("a", "b") or c(1, 2).')
        values += [item.value] if isinstance(item, Constant) else item.values
    return Constants(tuple(values))


def _value(expression: Expression) -> Expression:
    if isinstance(expression, Constants):
        raise ValueError(
            "In the formula, c(...) and a:b can only follow %in%, or list levels, labels or "
            'breaks, with no arithmetic. To test for several values, write I(x %in% c("a", "b")), '
            "and for other steps seq(0, 90, 10)."
        )
    return expression
