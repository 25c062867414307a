"""R's labels for the branches of a tree."""

import string
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from rpartpy._text.numbers import general
from rpartpy._tree.condition import Condition
from rpartpy._tree.model import Model

_LETTERS = string.ascii_lowercase + string.ascii_uppercase
_DISPENSABLE: tuple[Callable[[str], bool], ...] = (
    lambda character: character in "aeiou",
    str.islower,
)


def branch_labels(model: Model, digits: int, minlength: int, named: bool = True) -> list[str]:
    """Each node's label, in the tree's order. Without `named`, the variable is left out."""

    @cache
    def level_names(labels: tuple[str, ...]) -> Sequence[str]:
        if minlength == 1 and len(labels) <= len(_LETTERS):
            return _LETTERS[: len(labels)]
        return abbreviate(labels, minlength) if minlength > 1 else labels

    def label(condition: Condition) -> str:
        name = condition.name if named else ""
        if condition.variable.scale.is_category:
            names = level_names(model.names.levels(condition.variable))
            chosen = ("" if isinstance(names, str) else ",").join(
                names[k] for k in condition.levels
            )
            return f"{name}={chosen}" if named else chosen
        ((low, high),) = condition.intervals
        if low == -float("inf"):
            return f"{name}< {general(high, digits)}"
        return f"{name}>={general(low, digits)}"

    return ["root", *(label(model.condition(node)) for node in range(1, len(model.tree)))]


def abbreviate(names: Sequence[str], length: int) -> list[str]:
    """R's abbreviate: as short as asked, or as much longer as keeps the names apart."""
    short = {name: _shorten(name, length) for name in names}
    longest = max(map(len, names), default=0)
    while length < longest:
        uses, length = Counter(short.values()), length + 1
        short |= {name: _shorten(name, length) for name in names if uses[short[name]] > 1}
    return [short[name] for name in names]


def _shorten(name: str, length: int) -> str:
    characters = list(name.strip())
    stages = [(test, ends) for test in _DISPENSABLE for ends in (True, False)]
    for dispensable, word_ends_only in [*stages, (lambda character: character != " ", False)]:
        for position in range(len(characters) - 1, 0, -1):
            if len(characters) - characters.count(" ") <= length:
                break
            ends_word = characters[position + 1 : position + 2] in ([], [" "])
            starts_word = characters[position - 1] == " "
            if (
                dispensable(characters[position])
                and not starts_word
                and ends_word >= word_ends_only
            ):
                del characters[position]
    short = "".join(characters)
    return short.replace(" ", "") if len(short) > length else short
