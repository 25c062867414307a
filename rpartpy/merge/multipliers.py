"""Bonferroni multipliers: the number of ways in which the groups could have been formed."""

from functools import lru_cache
from math import comb, factorial

from rpartpy._messages import whole_number
from rpartpy.merge.categories import MAX_CATEGORIES, PredictorType, read_type

# Exhaustive CHAID multiplies by the pairs tested. For ordered categories that holds pure noise to
# 5% only up to about this many: with 50 it would split noise in one run of six.
MAX_PAIRED_CATEGORIES = 20


def bonferroni(
    kind: str | PredictorType, categories: int, groups: int, *, exhaustive: bool = False
) -> int:
    """The exact Bonferroni multiplier for merging some categories into groups.

    Parameters
    ----------
    kind : {"monotonic", "free", "floating"}
        Which categories may join.
    categories : int
        The number of categories, the floating one included.
    groups : int
        The number of groups that they were merged into.
    exhaustive : bool
        Give Exhaustive CHAID's multiplier instead.

    Examples
    --------
    >>> bonferroni("free", 5, 2)
    15
    """
    categories = whole_number("categories", categories, 1, MAX_CATEGORIES + 1)
    groups = whole_number("groups", groups, 1, categories)
    return multiplier(read_type(kind, "kind").kind, categories, groups, bool(exhaustive))


@lru_cache(maxsize=4096)
def multiplier(
    kind: str, categories: int, groups: int, exhaustive: bool, biggs: bool = False
) -> int:
    """With `biggs`, a free predictor's pairs are counted as Biggs did, rather than as IBM does."""
    c, r = categories, groups
    if r <= 1:
        return 1
    if kind == "free":
        # The pairs tested are too few to hold back a predictor of many levels.
        return max(_stirling(c, r), c * (c * c - 1) // (6 if biggs else 2) if exhaustive else 1)
    ways = comb(c - 2, r - 2) + r * comb(c - 2, r - 1) if kind == "floating" else comb(c - 1, r - 1)
    if exhaustive:
        return max(comb(c, 2), ways if c > MAX_PAIRED_CATEGORIES else 1)
    return ways


def _stirling(c: int, r: int) -> int:
    """The partitions of c things into r groups. In floats this alternating sum would cancel."""
    return sum((-1) ** i * comb(r, i) * (r - i) ** c for i in range(r)) // factorial(r)
