"""What an analyst did to a tree, as data."""

from collections.abc import Sequence
from typing import NamedTuple

MISSING = -1  # among a group's level codes


class Division(NamedTuple):
    """A split by hand. With neither cuts nor groups, it is the predictor's best."""

    variable: int
    cuts: Sequence[float] = ()
    groups: Sequence[Sequence[int]] = ()


class Edit(NamedTuple):
    action: str  # "split", "snip" or "grow"
    nodes: Sequence[int]  # by their numbers at the time
    division: Division | None = None
    grows: bool = True  # whether a split's children do
    prunings: int = 0  # how many came before it
