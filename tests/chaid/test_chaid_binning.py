from functools import reduce
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata

from rpartpy._chaid import binning
from rpartpy._chaid.binning import Ranking, spss_breaks, with_bins
from rpartpy._chaid.coding import Coding
from rpartpy._chaid.sample import Effort, Part
from rpartpy._data.expression import Column
from rpartpy._data.scale import NUMBERS
from rpartpy._data.schema import Variable


def by_definition(values, bins):
    values = values[~np.isnan(values)]
    numbers = np.floor(bins * rankdata(values) / (len(values) + 1))
    return [values[numbers == number].max() for number in np.unique(numbers)[:-1]]


@st.composite
def columns(draw):
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows = draw(st.sampled_from([1, 2, 5, 30, 2000, 5000]))
    values = random.exponential(draw(st.sampled_from([0.3, 3, 1e6])), rows).round()
    values[random.random(rows) < draw(st.sampled_from([0, 0.3]))] = np.nan
    return values, random.integers(1, draw(st.sampled_from([2, 4, 60])), rows)


@settings(max_examples=150)
@given(columns(), st.integers(2, 40))
def test_bins_follow_the_mid_rank_rule(column, bins):
    values, counts = column
    expected = by_definition(values.repeat(counts), bins)
    assert spss_breaks(Ranking.of(values, counts), bins).tolist() == expected
    assert spss_breaks(Ranking.of(values.repeat(counts), None), bins).tolist() == expected


class Pieces:
    """A sample in partitions, which notes the size of each pass's result."""

    def __init__(self, values, counts, rows):
        self.parts = [Part(values[None, own], values[own], counts[own], None) for own in rows]
        self.sizes = []

    def reduce(self, summarise, combine):
        result = reduce(combine, map(summarise, self.parts))
        self.sizes.append(len(result[0].values))
        return result

    def breaks(self, bins):
        variable = Variable("x", Column("x"), NUMBERS)
        (self.coding,) = with_bins([variable], [Coding(True, 1, bins=bins)], self, Effort())
        return self.coding.shown.tolist()


@settings(max_examples=150)
@given(columns(), st.integers(2, 12), st.integers(1, 9), st.booleans())
def test_partitions_give_exactly_the_same_bins(column, bins, parts, sort):
    values, counts = column
    rows = np.array_split(np.argsort(values) if sort else np.arange(len(values)), parts)
    with patch.multiple(binning, MARKS=1, MARKS_PER_BIN=20):
        found = Pieces(values, counts, rows).breaks(bins)
    assert found == by_definition(values.repeat(counts), bins)


@settings(max_examples=100)
@given(columns(), st.integers(2, 12), st.integers(1, 9))
def test_slack_stops_halfway_to_the_next_value_in_any_partition(column, bins, parts):
    values, counts = column[0] + 2.0**40, column[1]
    pieces = Pieces(values, counts, np.array_split(np.arange(len(values)), parts))
    with patch.multiple(binning, MARKS=1, MARKS_PER_BIN=20):
        tops = pieces.breaks(bins)
    halfway = [(top + values[values > top].min()) / 2 for top in tops]
    assert (
        pieces.coding.breaks.tolist() == np.minimum(halfway, np.multiply(tops, 1 + 2**-23)).tolist()
    )


def test_summaries_stay_small_however_many_rows_there_are():
    values = np.random.default_rng(0).normal(size=400_000)
    values[::3] = 0.25
    pieces = Pieces(values, np.ones(len(values)), np.arange(len(values)).reshape(20, -1))
    with patch.multiple(binning, MARKS=1):
        assert pieces.breaks(4) == pytest.approx(by_definition(values, 4), rel=2e-7)
    assert 2 < len(pieces.sizes) < 6
    assert max(pieces.sizes) <= 4 * 4 * binning.MARKS_PER_BIN
