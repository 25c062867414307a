"""A formula's terms. formulaic does the algebra of +, - and the dot, on placeholders alone."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rpartpy._data.expression import Call, Column, Expression, columns_in
from rpartpy._data.parser import parse_expression
from rpartpy._data.syntax import CLOSE, COMMA, EQUALS, OPEN, Token, deparse, quoted, tokenize
from rpartpy._limits import MAX_FORMULA_LENGTH, MAX_FORMULA_WORK, MAX_PREDICTORS

_TILDE = Token("sign", "~")
_TIME = Token("name", "time")
_INTERACTIONS = (":", "*", "/", "^", "%in%")
# Placeholders that are all added, or all subtracted, after an operand.
_RUN = re.compile(r"(?<=[\d.)] )([-+]) t\d+(?: \1 t\d+)+")
_GROUP_SIZE = 100


class Term(NamedTuple):
    name: str
    expression: Expression


class Formula(NamedTuple):
    text: str
    response_form: str  # "", "cbind" or "Surv"
    response: tuple[Term, ...]
    predictors: tuple[Term, ...]
    offsets: tuple[Term, ...]

    @property
    def every(self) -> tuple[Term, ...]:
        return self.response + self.offsets + self.predictors


def parse_formula(text: str, columns: Sequence[str], reserved: Collection[str] = ()) -> Formula:
    """Parse `text`, with the dot standing for the columns not `reserved` or in the response."""
    if not isinstance(text, str):
        raise TypeError(
            f'formula must be text such as "y ~ x1 + x2", not a {type(text).__name__}. '
            "The formula comes first, then the data."
        )
    if len(text) > MAX_FORMULA_LENGTH:
        raise ValueError(
            f"The formula is longer than {MAX_FORMULA_LENGTH:,} characters. "
            "Select the columns first and write y ~ ."
        )
    try:
        return _parse(text, tuple(columns), frozenset(reserved))
    except ValueError:
        _check_backticks(text, columns)
        raise


def _check_backticks(text: str, columns: Sequence[str]) -> None:
    """If a formula that cannot be read spells out a name with spaces or signs, blame that."""
    bare = re.sub(r"""`[^`]*`|\bQ\(\s*(["']).*?\1\s*\)""", "``", text)
    for name in sorted(columns, key=len, reverse=True):
        is_awkward = quoted(name) != name and re.search(r"[^\W\d]", name) and name in bare
        if (
            is_awkward
            and not re.fullmatch(r"[\w.]+\([\w.]+\)", name)
            and re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", bare)
        ):
            raise ValueError(
                f"The column {name!r} has spaces or signs in its name, so the formula needs "
                f"backticks around it: {quoted(name)}."
            ) from None


@lru_cache(maxsize=32)
def _parse(text: str, names: tuple[str, ...], reserved: frozenset[str]) -> Formula:
    tokens, columns = tokenize(text), dict.fromkeys(names)
    sides = list(_split(tokens, _TILDE))
    if len(sides) != 2 or not all(sides):
        raise ValueError(
            f'The formula {text!r:.200} needs a response, one ~ and predictors: "y ~ x1 + x2".'
        )
    form, response = _response(sides[0], columns)
    taken = reserved.union(*(columns_in(term.expression) for term in response))
    predictors, offsets = _right_side(sides[1], columns, [n for n in columns if n not in taken])
    if not predictors and len(columns) == 1:
        raise ValueError(
            f"The formula has no predictors, and data has only the column {names[0]!r:.100}. If it "
            "came from a file, check sep=."
        )
    if not predictors:
        raise ValueError("The formula has no predictors. Name some after the ~, or write y ~ .")
    if repeated := set(response).intersection(predictors):
        raise ValueError(
            f"{repeated.pop().name!r} is both the response and a predictor. "
            "Take it off the right of the ~."
        )
    name, count = Counter(term.name for term in predictors).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{name!r} is both a column and a calculation. Rename the column.")
    return Formula(deparse(tokens), form, response, predictors, offsets)


def _split(tokens: Sequence[Token], separator: Token) -> Iterator[Sequence[Token]]:
    """The runs of tokens between the separators that stand outside parentheses."""
    depth = start = 0
    for position, token in enumerate(tokens):
        depth += (token == OPEN) - (token == CLOSE)
        if token == separator and depth == 0:
            yield tokens[start:position]
            start = position + 1
    yield tokens[start:]


def _term_end(tokens: Sequence[Token], start: int) -> int:
    """Where the name or call at `start` ends."""
    depth = 0
    for end in range(start + 1, len(tokens)):
        if depth == 0 and tokens[end] != OPEN:
            return end
        depth += (tokens[end] == OPEN) - (tokens[end] == CLOSE)
    return len(tokens)


def _is_call(tokens: Sequence[Token], *functions: str) -> bool:
    return len(tokens) > 3 and tokens[0].text in functions and _term_end(tokens, 0) == len(tokens)


def _term(tokens: Sequence[Token], columns: Collection[str]) -> Term:
    expression = parse_expression(tokens, columns)
    if not any(True for _ in columns_in(expression)):
        raise ValueError(
            f"{deparse(tokens):.200} in the formula uses no column. "
            "If it is a column's name, put it in backticks."
        )
    return Term(tokens[0].text if len(tokens) == 1 else deparse(tokens), expression)


def _response(tokens: Sequence[Token], columns: Collection[str]) -> tuple[str, tuple[Term, ...]]:
    if not _is_call(tokens, "cbind", "Surv"):
        return "", (_term(tokens, columns),)
    form, parts = tokens[0].text, list(_split(tokens[2:-1], COMMA))
    if form == "Surv":
        parts = _remove_censoring_type(parts)
    if form == "Surv" and len(parts) == 1:  # every time is that of an event
        time = _term(parts[0][2:] if parts[0][:2] == [_TIME, EQUALS] else parts[0], columns)
        return form, (time, Term("event", Call("!", (Call("is.na", (time.expression,)),))))
    if form == "Surv" and len(parts) == 3:
        raise ValueError(
            "Start-stop survival data is not supported. Use Surv(time, status), or fit rates "
            "with cbind(stop - start, status)."
        )
    if len(parts) != 2:
        second = "status" if form == "Surv" else "events"
        raise ValueError(f"The response must have two parts: {form}(time, {second}).")
    named = {part[0].text: part[2:] for part in parts if part[1:2] == [EQUALS]}
    unnamed = (part for part in parts if part[1:2] != [EQUALS])
    parts = [named.get(key) or next(unnamed, ()) for key in ("time", "event")]
    if not all(parts):
        raise ValueError(f"In the formula, write {form}(time, event).")
    return form, tuple(_term(part, columns) for part in parts)


def _remove_censoring_type(arguments: list[Sequence[Token]]) -> list[Sequence[Token]]:
    """Return the arguments of Surv() without `type = "right"`, the only type there is."""
    others = []
    for argument in arguments:
        if argument[:2] != [Token("name", "type"), EQUALS]:
            others.append(argument)
        elif argument[2:] != [Token("text", "right")]:
            raise ValueError(
                f"Surv({deparse(argument):.60}) is not supported. Only right-censored times are: "
                "write Surv(time, status)."
            )
    return others


def _right_side(
    tokens: Sequence[Token], columns: Collection[str], dot: list[str]
) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    placeholders: dict[tuple[Term, bool], str] = {}

    def placeholder(term: Term, is_offset: bool = False) -> str:
        name = placeholders.setdefault((term, is_offset), f"t{len(placeholders)}")
        if len(placeholders) > MAX_PREDICTORS:
            raise ValueError(
                f"The formula has more than {MAX_PREDICTORS:,} terms. Select fewer columns."
            )
        return name

    # A bare 1 beside a column named 1 could mean either, so it is refused.
    intercepts = [number for number in "01" if number not in columns]
    available: list[str] = []
    algebra, position = [], 0
    while position < len(tokens):
        kind, text = tokens[position]
        end = _term_end(tokens, position) if kind in ("name", "quoted") else position + 1
        if _is_call(tokens[position:end], "offset"):
            text = placeholder(_term(tokens[position + 2 : end - 1], columns), is_offset=True)
        elif kind in ("name", "quoted"):
            text = placeholder(_term(tokens[position:end], columns))
        elif (kind, text) == ("sign", "."):
            available = available or [placeholder(Term(name, Column(name))) for name in dot]
        elif kind == "text" or text not in ("+", "-", "(", ")", *intercepts):
            raise _misplaced(tokens[position])
        algebra.append(text)
        position = end
    text = " ".join(algebra)
    _check_signs(text)
    terms = {name: term for term, name in placeholders.items()}
    chosen = [terms[name] for name in _solve(_grouped(text, len(terms)), available)]
    return (
        tuple(term for term, is_offset in chosen if not is_offset),
        tuple(term for term, is_offset in chosen if is_offset),
    )


def _check_signs(algebra: str) -> None:
    """Refuse what formulaic would read otherwise than R does."""
    if re.search(r"[-+] - [^01]", algebra):
        raise ValueError("The formula has a - right after another sign. Write just one of them.")
    if re.search(r"[\d.)] [t\d.(]|[-+(] \)", algebra):
        raise _not_joined()


def _not_joined() -> ValueError:
    return ValueError(
        "The right side of the formula must be terms joined by + and -. "
        "Put backticks around a name with spaces: `my name`."
    )


def _grouped(text: str, terms: int) -> str:
    """formulaic copies all the terms so far at every sign, so long runs go in parentheses."""

    def in_groups(run: re.Match[str]) -> str:
        names = run[0].split()[1::2]
        groups = (names[k : k + _GROUP_SIZE] for k in range(0, len(names), _GROUP_SIZE))
        return " ".join(f"{run[1]} ( {' + '.join(group)} )" for group in groups)

    if len(_RUN.sub("run", text).split()) * terms > MAX_FORMULA_WORK:
        raise ValueError(
            "The formula has too many dots, parentheses and changes of sign for its "
            f"{terms:,} terms. List the terms to add, and then those to take away."
        )
    return _RUN.sub(in_groups, text)


def _solve(algebra: str, available: list[str]) -> list[str]:
    import formulaic

    context = {"__formulaic_variables_available__": available}
    try:
        terms = formulaic.parser.DefaultFormulaParser().get_terms(algebra, context=context)
    except formulaic.errors.FormulaicError:
        raise _not_joined() from None
    return [str(term) for term in terms if term.degree]


def _misplaced(token: Token) -> ValueError:
    if token.kind != "sign":
        return ValueError(
            f"{deparse([token]):.200} in the formula is not a term. "
            f"If it is a column's name, put it in backticks: `{token.text:.200}`."
        )
    if token.text in _INTERACTIONS:
        calculations = {":": "", "%in%": ' To test for levels, write I(a %in% c("x", "y")).'}
        return ValueError(
            f"The formula has an interaction term ({token.text}), and trees find interactions by "
            "themselves. Write a + b."
            + calculations.get(token.text, f" For arithmetic, write I(a {token.text} b).")
        )
    return ValueError(
        f"{token.text!r} cannot join the terms of a formula. Join them with +, and put a "
        "calculation inside I(...)."
    )
