from collections import Counter

import pytest
from merge import merge_oracle as oracle

from rpartpy.merge import bonferroni


@pytest.mark.parametrize("kind", ["monotonic", "free", "floating"])
@pytest.mark.parametrize("count", range(1, 9))
def test_multipliers_count_the_allowed_partitions(kind, count):
    partitions = oracle.partitions(list(range(count)))
    counted = Counter(len(p) for p in partitions if oracle.is_allowed(p, kind, count))
    assert {r: bonferroni(kind, count, r) for r in range(1, count + 1)} == counted


def test_large_multipliers_are_exact():
    assert bonferroni("free", 1000, 2) == 2**999 - 1
    assert bonferroni("free", 300, 41) == 41 * bonferroni("free", 299, 41) + bonferroni(
        "free", 299, 40
    )


def test_exhaustive_multipliers():
    assert bonferroni("monotonic", 10, 4, exhaustive=True) == 45
    assert bonferroni("floating", 10, 4, exhaustive=True) == 45
    assert bonferroni("monotonic", 20, 4, exhaustive=True) == 190
    assert bonferroni("monotonic", 21, 4, exhaustive=True) == bonferroni("monotonic", 21, 4)
    assert bonferroni("free", 2, 2, exhaustive=True) == 3
    assert bonferroni("free", 5, 2, exhaustive=True) == 60
    assert bonferroni("free", 8, 3, exhaustive=True) == 966


def test_more_groups_than_categories_are_refused():
    with pytest.raises(ValueError, match="groups must be between 1 and 3"):
        bonferroni("free", 3, 4)
