"""Number formats and abbreviations against those recorded from R."""

import math

import numpy as np
import pytest
from cart.recordings import recorded

from rpartpy._data.functions import rounded
from rpartpy._text.numbers import format_alike, general, signif, vector_lines
from rpartpy._text.rpart_labels import abbreviate


def test_format_equals_rs():
    cases = recorded("base")["formats"]
    assert [format_alike(c["values"], c["digits"]) for c in cases] == [c["format"] for c in cases]


def test_signif_equals_rs():
    for case in recorded("base")["formats"]:
        ours = [signif(value, case["digits"]) for value in case["values"]]
        assert ours == pytest.approx(case["signif"], rel=1e-14, abs=0), case


def test_round_equals_rs_at_halves():
    in_r = recorded("base")["rounding"]
    assert rounded(np.array(in_r["values"], float), 3).tolist() == in_r["rounded"]


@pytest.mark.parametrize(
    "in_r", recorded("base")["abbreviations"], ids=lambda c: f"{c['names'][0]}-{c['length']}"
)
def test_abbreviate_equals_rs(in_r):
    assert abbreviate(in_r["names"], in_r["length"]) == in_r["short"]


def test_special_values_are_spelled_as_in_r():
    assert format_alike([1.5, math.inf, math.nan, -0.0], 7) == ["1.5", "Inf", "NaN", "0.0"]
    assert general(-math.inf, 4) == "-Inf"


def test_a_long_vector_wraps_with_positions():
    lines = vector_lines([f"variable{k:02}" for k in range(12)])
    assert [line[:15] for line in lines] == [" [1] variable00", " [7] variable06"]
