"""A formula's text as tokens, and tokens as R prints them."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from rpartpy._limits import MAX_NESTING, MAX_TOKENS

_TOKEN = re.compile(
    r"""(?P<space>\s+|(?:survival|stats|base)::)
      | (?P<number>(?>[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)L?(?![\w.])
      | (?P<name>(?:[^\W\d]|\.(?=[\w.]))(?:[\w.]|[^\x00-\x7f\s])*)
      | `(?P<quoted>[^`]*)`
      | (?P<text>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')
      | (?P<sign>%in%|%%|%/%|\*\*|[<>=!]=|&&|\|\||[-+*/^<>=!&|~(),:.])""",
    re.VERBOSE,
)
_JOINERS = ".\u200c\u200d"
_SIGN_SPELLINGS = {"**": "^", "&&": "&", "||": "|"}
_UNSPACED = ("^", "/", ":", "%%", "%/%")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_ESCAPED = str.maketrans(
    {sign: "\\" + letter for letter, sign in (_ESCAPES | {'"': '"', "\\": "\\"}).items()}
)


class Token(NamedTuple):
    kind: str  # a group name of _TOKEN
    text: str


OPEN, CLOSE, COMMA, EQUALS = (Token("sign", sign) for sign in "(),=")
_QUOTING = [Token("name", "Q"), OPEN]  # statsmodels' Q("name") is `name`


def tokenize(formula: str) -> list[Token]:
    tokens, position, depth = [], 0, 0
    while position < len(formula):
        found = _TOKEN.match(formula, position)
        if not found or not found.lastgroup:
            raise ValueError(
                f"The formula cannot be read from {formula[position : position + 20]!r}. Use bare "
                "column names, with backticks around any that hold spaces or signs: `my name`. "
                "Add the result of any other calculation to the data as a column."
            )
        kind, text, position = found.lastgroup, found[found.lastgroup], found.end()
        if kind == "name":
            text = _trim_name(text)
            position = found.start() + len(text)
        if kind == "text":
            text = re.sub(r"\\(.)", lambda pair: _ESCAPES.get(pair[1], pair[1]), text[1:-1])
        if kind != "space":
            tokens.append(Token(kind, _SIGN_SPELLINGS.get(text, text) if kind == "sign" else text))
            depth += (tokens[-1] == OPEN) - (tokens[-1] == CLOSE)
        if tokens[-4:-2] == _QUOTING and tokens[-2].kind == "text" and tokens[-1] == CLOSE:
            tokens[-4:] = [Token("quoted", tokens[-2].text)]
        if depth < 0:
            break
        if depth > MAX_NESTING:
            raise too_deep()
        if len(tokens) > MAX_TOKENS:
            raise ValueError(
                f"The formula has more than {MAX_TOKENS:,} names, numbers and signs. "
                "Compute and select the columns first, and write y ~ ."
            )
    if depth:
        raise ValueError("The formula's parentheses do not pair up. Check each ( and ).")
    return tokens


def _trim_name(text: str) -> str:
    """Return the name that `text` starts with. `\\w` lacks the vowel marks of many scripts."""
    if text.isascii():
        return text
    for index, character in enumerate(text):
        if not (character.isalnum() or character in _JOINERS or f"a{character}".isidentifier()):
            return text[:index]
    return text


def too_deep() -> ValueError:
    return ValueError(
        f"The formula nests more than {MAX_NESTING} operations. Add the result as a column."
    )


def deparse(tokens: Sequence[Token]) -> str:
    """The tokens as R writes them, whatever spacing was typed."""
    parts, follows_operand = [], False
    for kind, text in tokens:
        if kind == "quoted":
            text = quoted(text)
        elif kind == "text":
            text = f'"{text.translate(_ESCAPED)}"'
        elif kind == "number":
            text = _number_text(float(text))
        elif text == ",":
            text = ", "
        elif kind == "sign" and follows_operand and text not in ("(", ")", *_UNSPACED):
            text = f" {text} "
        parts.append(text)
        follows_operand = kind != "sign" or text in (")", ".")
    return "".join(parts)


def quoted(name: str) -> str:
    """A column name as a formula must spell it."""
    if "`" in name:
        return f'Q("{name.translate(_ESCAPED)}")'
    found = _TOKEN.fullmatch(name)
    is_bare = found and found.lastgroup == "name" and _trim_name(name) == name
    return name if is_bare else f"`{name}`"


def _number_text(value: float) -> str:
    if not math.isfinite(value):
        return "Inf"
    mantissa, exponent = f"{value:.14e}".split("e")
    mantissa = mantissa.rstrip("0").rstrip(".")
    decimals = max(0, len(mantissa.replace(".", "")) - 1 - int(exponent))
    return min(f"{value:.{decimals}f}", f"{mantissa}e{exponent}", key=len)
