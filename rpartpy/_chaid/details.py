"""What a CHAID fit knows beyond its Model. It holds no training rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rpartpy._chaid.coding import Coding
from rpartpy._chaid.counting import Layout
from rpartpy._chaid.settings import Settings
from rpartpy._tree.model import Risk
from rpartpy._types import Floats, Ints
from rpartpy.merge.batch import Merges, as_float
from rpartpy.merge.cells import SIZE

# Why a node is a leaf. The first four hold before any predictor is tried.
UNSEARCHED = ("pure", "max_depth", "min_parent", "ungrown")
STOPS = (
    *UNSEARCHED,
    "constant",
    "min_child",
    "alpha_split",
    "score_test",
    "first_split",
    "snipped",
)


class Candidates(NamedTuple):
    """What merging made of each predictor in one node."""

    categories: Ints
    groups: Ints  # with just one, there is no test
    statistic: Floats
    df: Floats
    residual_df: Floats  # of an F
    raw_log_p: Floats
    multiplier: Floats
    log_p: Floats  # adjusted, and not capped
    score_log_p: Floats  # likewise, of the test in score_test.py; NaN where that does not apply

    @classmethod
    def of(cls, merges: Merges, own: slice) -> "Candidates":
        """From the node's own run of the tables merged."""
        outcomes = merges.outcomes
        tests = outcomes.statistic, outcomes.df, outcomes.residual_df, outcomes.raw_log_p
        columns = [column[own] for column in (outcomes.categories, outcomes.groups, *tests)]
        multipliers = np.array(list(map(as_float, merges.multipliers[own])))
        return cls._make([*columns, multipliers, merges.log_p[own], merges.score_log_p[own]])


class Counts(NamedTuple):
    """The searched nodes' count tables. A cell can be one person, so they are never saved.

    They are an array of (nodes, Layout.rows, Layout.width), kept as the ascending flat positions
    of the entries that are not 0, and their values.
    """

    codings: tuple[Coding, ...]  # one per predictor
    positions: Ints
    values: Floats

    def table(self, node: int, layout: Layout) -> Floats:
        start = node * layout.cells
        entries = slice(*np.searchsorted(self.positions, [start, start + layout.cells]))
        table = np.zeros(layout.cells)
        table[self.positions[entries] - start] = self.values[entries]
        return table.reshape(layout.rows, layout.width)


@dataclass(frozen=True)
class Details:
    """From `stops` to `log_p` there is one entry per node.

    The test is that of the node's best predictor: its split, or in a leaf the one that fell short.
    Without one, `variable` is -1 and the floats are NaN. They can also be infinite.
    """

    settings: Settings
    kinds: tuple[str, ...]  # each predictor's type at the root; none if that was not searched
    stops: tuple[str, ...]  # one of STOPS, or "" for a node that is split
    variable: Ints
    statistic: Floats
    df: Floats
    residual_df: Floats  # of an F
    multiplier: Floats
    log_p: Floats  # adjusted, and not capped
    candidates: tuple[Candidates, ...]  # of each searched node
    counts: Counts | None
    risk: Risk
    cv_risk: Risk | None = None
    folds: int = 0
    seed: int | None = None

    @property
    def searched(self) -> list[int]:
        return [node for node, stop in enumerate(self.stops) if stop not in UNSEARCHED]


def kinds_in(table: Floats, layout: Layout, codings: tuple[Coding, ...]) -> tuple[str, ...]:
    """Each predictor's type in the node that has this count table."""
    floats = table[layout.starts[1:] - 1, SIZE] > 0
    return tuple(
        "free" if not coding.ordered else "floating" if has_floater else "monotonic"
        for coding, has_floater in zip(codings, floats, strict=True)
    )
