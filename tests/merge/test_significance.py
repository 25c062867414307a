import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from rpartpy.merge import chi_square, significance
from rpartpy.merge.tails import log_chi_square_tail, log_f_tail


def test_the_textbook_table():
    table = pd.DataFrame([[150, 500], [100, 250]], ["a", "b"], ["yes", "no"])
    result = chi_square(table)
    assert (round(result.statistic, 4), result.df, round(result.p_value, 4)) == (3.663, 1, 0.0556)
    assert result.expected.loc["a"].tolist() == [162.5, 487.5]
    assert round(chi_square(table, "likelihood").statistic, 4) == 3.6162


@pytest.mark.parametrize(("test", "power"), [("pearson", 1), ("likelihood", 0)])
def test_statistics_equal_scipys_without_the_empty_rows_and_classes(test, power):
    table = np.random.default_rng(1).integers(0, 9, (5, 4))
    theirs = stats.chi2_contingency(table, correction=False, lambda_=power)
    assert chi_square(np.pad(table, 1), test)[:3] == pytest.approx(
        (theirs.statistic, theirs.dof, theirs.pvalue)
    )


def test_one_class_or_one_row_shows_nothing():
    assert chi_square([[3, 0], [5, 0]]).p_value == chi_square([[3, 5]]).p_value == 1


@pytest.mark.parametrize("scores", [[1, 2, 3, 4], [0, 1, 5, 6]])
def test_the_ordinal_test_is_the_row_effects_likelihood_ratio(scores):
    table = np.array([[20, 15, 10, 5], [12, 14, 13, 11], [6, 10, 15, 22]])

    def deviance(parameters):
        logits = parameters[:4] + np.outer(parameters[4:], scores)
        return -2 * (table * special.log_softmax(logits, axis=1)).sum()

    independent = deviance(np.r_[np.log(table.sum(axis=0)), 0, 0, 0])
    best = independent - optimize.minimize(deviance, np.zeros(7)).fun
    result = chi_square(table, "ordinal", scores=scores)
    assert (result.statistic, result.df) == (pytest.approx(best, abs=0.01), 2)


def test_a_diverging_ordinal_fit_never_passes_the_likelihood_ratio():
    table = [[40, 160], [0, 96734]]
    ordinal = chi_square(table, "ordinal", scores=[159, 447])
    assert ordinal.statistic == chi_square(table, "likelihood").statistic


def test_scores_are_not_renumbered_when_a_class_is_absent():
    table = np.array([[20, 15, 0, 5], [6, 10, 0, 22]])
    without = chi_square(table[:, [0, 1, 3]], "ordinal", scores=[1, 2, 4])
    assert chi_square(table, "ordinal").statistic == pytest.approx(without.statistic)


@pytest.mark.parametrize("df", [1, 2, 3, 10, 99, 5000])
def test_tails_equal_scipys(df):
    for p in [0.999999, 0.7, 0.5, 0.3, 0.05, 1e-5, 1e-50, 1e-250]:
        statistic = stats.chi2.isf(p, df)
        assert log_chi_square_tail(statistic, df) == pytest.approx(math.log(p), abs=1e-9)
    for residual in [1, 2.5, 30, 1999, 2001, 1e6]:
        for statistic in [1e-9, 0.3, 0.99, 1.1, 3, 40]:
            if (p := stats.f.sf(statistic, df, residual)) > 1e-250:
                # scipy 1.13 is itself 1e-8 out for the smallest statistic.
                assert log_f_tail(statistic, df, residual) == pytest.approx(math.log(p), abs=2e-8)


@pytest.mark.parametrize("x", [1199.0, 1201.0, 1e4, 1e9])
def test_tails_beyond_underflow_equal_their_closed_forms(x):
    normal = math.log(2) + special.log_ndtr(-math.sqrt(x))
    assert log_chi_square_tail(x, 1) == pytest.approx(normal, rel=1e-13)
    assert log_chi_square_tail(x, 4) == pytest.approx(math.log1p(x / 2) - x / 2, rel=1e-13)
    assert log_f_tail(x, 2, 1e8) == pytest.approx(-5e7 * math.log1p(2 * x / 1e8), rel=1e-12)


@given(statistic=st.floats(1e-12, 1e6), rows=st.integers(2, 10**6), is_f=st.booleans())
def test_the_cheap_ceiling_is_never_under_log_p(statistic, rows, is_f):
    measured = statistic, 1.0, rows - 1.0, is_f
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(significance, "_measure", lambda *_: measured)
        ceiling = significance.log_p_at_most(None, None, None)
        assert significance.compare_rows(None, None, None).log_p <= ceiling
