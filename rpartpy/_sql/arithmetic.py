"""IEEE arithmetic in SQL, where databases would raise an error, or give NULL for an infinity."""

import math
from typing import NamedTuple

from sqlglot import exp

from rpartpy._data.functions import rounding_limit
from rpartpy._data.scale import EXACT_INTEGERS
from rpartpy._sql.engine import Engine, InexpressibleError, Sql, any_of, binary, case, cast
from rpartpy._sql.values import OPERATORS, Value

_PLAIN = {"+": exp.Add, "-": exp.Sub, "*": exp.Mul}
# These give an infinity only where they are given one, so a stand-in for it needs no care.
BOUNDED = ("abs", "floor", "ceiling", "trunc", "pmin", "pmax", "%%", "%/%")
_BASES = {"log2": 2.0, "log10": 10.0}
# Beyond these, exp overflows and underflows.
_EXP_RANGE = (-745.1332191019411, 709.782712893384)


def _with_nan(operand: Sql) -> Sql:
    """NaN passes through + - * and /, so a run of them needs only its last NULLIF."""
    return operand.this if isinstance(operand, exp.Nullif) else operand


class Arithmetic(NamedTuple):
    engine: Engine

    def apply(self, function: str, values: list[Value]) -> tuple[Sql, bool]:
        """The result, and whether every database rounds it alike."""
        result, is_exact = self.of_doubles(function, values)
        if self.engine.infinity < math.inf and function not in ("exp", *BOUNDED):
            result = self.with_stand_ins(function, values, result)
        return result, is_exact

    def with_stand_ins(self, function: str, values: list[Value], otherwise: Sql) -> Sql:
        """`otherwise`, unless an operand is the double that stands in for infinity."""
        if all(value.is_finite for value in values):
            return otherwise
        x, y, fixed, number = (
            values[0].number,
            values[-1].number,
            values[-1].fixed,
            self.engine.number,
        )

        def end(operand: Sql) -> Sql:
            """1 or -1 at the ends of the number line, and else 0."""
            at = [(number(side * math.inf), number(side)) for side in (1, -1)]
            return case(at, binary(exp.Mul, operand, number(0)), subject=operand)

        def signed(sign: Sql) -> Sql:
            return self.infinite(self.nonzero_sign(sign))

        if function in ("+", "-"):
            special = signed(binary(_PLAIN[function], end(x), end(y)))
        elif function == "*" or (function, fixed) == ("^", 2):
            special = signed(
                binary(exp.Mul, exp.Sign(this=x), exp.Sign(this=y if function == "*" else x))
            )
        elif function == "/":
            sign = binary(exp.Mul, end(x), self.sign_of_zero(y))
            by_infinity = case(
                [
                    (
                        self.test(end(x), "==", 0),
                        binary(
                            exp.Mul, exp.Sign(this=x), binary(exp.Mul, exp.Sign(this=y), number(0))
                        ),
                    )
                ]
            )
            special = case([(self.test(end(y), "==", 0), signed(sign))], by_infinity)
        elif function != "^" and (len(values) == 1 or 1 < (fixed or 0) < math.inf):
            special = self.unless_below(x)
        else:
            raise InexpressibleError(
                f"it may take a power of infinity, which {self.engine.name} lacks"
            )
        tests = [
            self.test(exp.Abs(this=v.number), "==", math.inf) for v in values if not v.is_finite
        ]
        return case([(any_of(tests), special)], otherwise)

    def of_doubles(self, function: str, values: list[Value]) -> tuple[Sql, bool]:
        x, y, fixed = values[0].number, values[-1].number, values[-1].fixed
        match function:
            case "+" | "-" | "*":
                result = binary(_PLAIN[function], _with_nan(x), _with_nan(y))
                return self.engine.nan_as_null(result), True
            case "/":
                return self.quotient(_with_nan(x), _with_nan(y), may_be_zero=not fixed), True
            case "abs":
                return exp.Abs(this=x), True
            case "floor" | "ceiling":
                kind = exp.Floor if function == "floor" else exp.Ceil
                return self.whole(kind, values[0].exactly().number), True
            case "trunc":
                x = values[0].exactly().number
                is_negative = self.test(x, "<", 0)
                return case(
                    [(is_negative, self.whole(exp.Ceil, x))], self.whole(exp.Floor, x)
                ), True
            case "pmin" | "pmax":
                low, high = (x, y) if function == "pmin" else (y, x)
                return case([(binary(exp.LTE, x, y), low), (binary(exp.GT, x, y), high)]), True
            case "%%" | "%/%":
                return self.divided(function, values[0].exactly().number, fixed), True
            case "log1p":
                return self.logarithm(binary(exp.Add, x, self.engine.number(1))), False
            case "^" if fixed == 2:
                return binary(exp.Mul, x, x), True
            case "sqrt" | "^" if function == "sqrt" or fixed == 0.5:
                return exp.Sqrt(this=self.unless_below(x)), True
            case "^":
                return self.power(x, y), False
            case "exp":
                return self.exponential(x), False
            case "log2" | "log10":
                return self.logarithm(x, math.log(_BASES[function])), False
        if len(values) == 1:
            return self.logarithm(x), False
        if fixed is not None and 1 < fixed < math.inf:
            return self.logarithm(x, math.log(fixed)), False
        logs = [Value(self.logarithm(v.number), is_finite=(v.fixed or 0) > 0) for v in values]
        return self.apply("/", logs)[0], False

    def test(self, x: Sql, sign: str, number: float) -> Sql:
        return binary(OPERATORS[sign], x, self.engine.number(number))

    def unless_below(self, x: Sql, least: float = 0) -> Sql:
        return case([(self.test(x, ">=", least), x)])

    def whole(self, function: type, x: Sql) -> Sql:
        return cast(function(this=cast(x, "double")), "double")

    def divided(self, function: str, x: Sql, divisor: float | None) -> Sql:
        """Only by a whole number is x - floor(x / y) * y the exact remainder."""
        if not (divisor and divisor.is_integer()):
            raise InexpressibleError(f"{function} is exact only with a whole number on its right")
        y = self.engine.number(divisor)
        times = self.whole(exp.Floor, binary(exp.Div, x, y))
        result = binary(exp.Sub, x, binary(exp.Mul, times, y)) if function == "%%" else times
        return case([(self.test(exp.Abs(this=x), "<", EXACT_INTEGERS), result)])

    def rounded(self, value: Value, digits: int) -> Sql:
        """Databases round a half away from 0, or in decimal."""
        x, scale, two = value.exactly().number, *map(self.engine.number, (10.0**digits, 2))
        scaled = binary(exp.Mul, x, scale) if digits else x
        below, above = self.whole(exp.Floor, scaled), self.whole(exp.Ceil, scaled)
        low, high = (binary(exp.Div, own, scale) if digits else own for own in (below, above))
        down, up = binary(exp.Sub, x, low), binary(exp.Sub, high, x)
        half = binary(exp.Div, below, two)
        whens = [
            (self.test(exp.Abs(this=x), ">=", rounding_limit(digits)), x),
            (binary(exp.LT, down, up), low),
            (binary(exp.GT, down, up), high),
            (binary(exp.EQ, half, exp.Floor(this=half)), low),
        ]
        return case(whens, high)

    def nonzero_sign(self, x: Sql) -> Sql:
        return exp.Nullif(this=exp.Sign(this=x), expression=self.engine.number(0))

    def sign_of_zero(self, x: Sql) -> Sql:
        """The sign, with 1 for 0 and -1 for the -0 that negating it gives."""
        return exp.Sign(this=exp.Atan2(this=x, expression=self.engine.number(-1)))

    def infinite(self, sign: Sql) -> Sql:
        return binary(exp.Mul, sign, self.engine.number(math.inf))

    def quotient(self, x: Sql, y: Sql, may_be_zero: bool) -> Sql:
        result = binary(exp.Div, x, y)
        if may_be_zero:
            sign = self.nonzero_sign(x) if self.engine.is_mariadb else x
            by_zero = self.infinite(binary(exp.Mul, sign, self.sign_of_zero(y)))
            result = case([(self.test(y, "==", 0), by_zero)], result)
        return self.engine.nan_as_null(result)

    def logarithm(self, x: Sql, divisor: float = 1) -> Sql:
        log = exp.Ln(this=x)
        result = log if divisor == 1 else binary(exp.Div, log, self.engine.number(divisor))
        at_zero = self.test(x, "==", 0), self.engine.number(-math.inf)
        return case([(self.test(x, ">", 0), result), at_zero])

    def exponential(self, x: Sql) -> Sql:
        (low, high), number = _EXP_RANGE, self.engine.number
        ends = [(self.test(x, "<", low), number(0)), (self.test(x, ">", high), number(math.inf))]
        return case(ends, exp.Exp(this=x))

    def power(self, x: Sql, y: Sql) -> Sql:
        def raised(base: Sql) -> Sql:
            return exp.Pow(this=cast(base, "double"), expression=y)

        number = self.engine.number
        is_fraction = binary(exp.NEQ, y, exp.Floor(this=y))
        at_pole = self.infinite(case([(is_fraction, number(1))], raised(self.sign_of_zero(x))))
        of_negative = case([(self.test(x, "==", -math.inf), raised(exp.Abs(this=x)))])
        special = [
            (binary(exp.Or, self.test(x, "==", 1), self.test(y, "==", 0)), number(1)),
            (binary(exp.And, self.test(x, "==", 0), self.test(y, "<", 0)), at_pole),
            (binary(exp.And, self.test(x, "<", 0), is_fraction), of_negative),
        ]
        return case(special, raised(x))
