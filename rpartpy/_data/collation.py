"""R's order of text (ICU's root collation), which decides the order of a text column's levels."""

import unicodedata
from collections.abc import Callable

_SIGNS = "\t\n\r _-–—,;:!?.'‘’\"“”()[]{}§@*/\\&#%`^°+±×<=>|~¢$£¥€"
_SIGN_RANK = {sign: rank for rank, sign in enumerate(_SIGNS)}
_ACCENTS = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304"
_ACCENT_RANK = {accent: rank for rank, accent in enumerate(_ACCENTS, 1)}
# Letters that Unicode does not decompose, but that sort as accented ones.
_LIGATURES = {"ß": "ss\u036f", "æ": "ae\u036f", "œ": "oe\u036f"}
_STROKES = {"ø": "o\u0338", "ł": "l\u0335", "đ": "d\u0335", "ð": "d\u036f"}
_SPELLED_OUT = str.maketrans(
    {letter.upper(): plain.upper() for letter, plain in (_LIGATURES | _STROKES).items()
     if letter != "ß"} | _LIGATURES | _STROKES
)  # fmt: skip


class _Weights(dict[int, str]):
    """A table for str.translate, filled as characters are met."""

    def __init__(self, of_base: Callable[[str], str], of_accent: Callable[[str], str]) -> None:
        self.of_base, self.of_accent = of_base, of_accent

    def __missing__(self, code: int) -> str:
        weigh = self.of_accent if unicodedata.combining(chr(code)) else self.of_base
        return self.setdefault(code, weigh(chr(code)))


def _base_weight(character: str) -> str:
    """Listed signs come first, then the other signs, then digits and letters."""
    if character in _SIGN_RANK:
        return chr(_SIGN_RANK[character])
    return "z" + character.lower()[0] if character.isalnum() else "y" + character


_LEVELS = (
    _Weights(_base_weight, lambda accent: ""),
    _Weights(lambda base: "\0", lambda accent: chr(_ACCENT_RANK.get(accent, ord(accent)))),
    _Weights(lambda base: "1" if base.isupper() else "0", lambda accent: ""),
)


def collation_key(text: str) -> tuple[str, ...]:
    """Compare base letters first, then accents, then case, lower before upper."""
    plain = unicodedata.normalize("NFKD", text.translate(_SPELLED_OUT))
    return *map(plain.translate, _LEVELS), text


def plain_spelling(text: str) -> str:
    """What two spellings of one level have in common, whatever their case and spaces."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())
