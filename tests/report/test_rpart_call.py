"""The echoed call."""

import numpy as np

import rpartpy as rp
from rpartpy._text.rpart_call import echo_arguments

KYPHOSIS = rp.datasets.load("kyphosis")


def call_of(formula="Kyphosis ~ Age", **options):
    text = str(rp.rpart(formula, KYPHOSIS, **options).summary())
    return text[len("Call:\n") : text.index("\n  n=")]


def one_line(**options):
    return " ".join(call_of(**options).split())


def test_a_long_call_breaks_as_in_r():
    assert call_of("Kyphosis~Age+Number+Start", method="class", cp=0.05).splitlines() == [
        "rpart(formula = Kyphosis ~ Age + Number + Start, data = data, ",
        '    method = "class", cp = 0.05)',
    ]


def test_settings_are_spelled_as_in_r():
    parms = {"prior": [0.65, 0.35], "loss": [[0, 1], [2, 0]]}
    assert one_line(parms=parms, control=rp.rpart_control(cp=0.1), n_jobs=1).endswith(
        "parms = list(prior = c(0.65, 0.35), loss = rbind(c(0, 1), c(2, 0))), "
        "control = rpart.control(cp = 0.1))"
    )


def test_values_per_row_are_never_shown():
    call = one_line(weights=np.full(81, 1234), control={"xval": np.arange(81) % 3})
    assert call.endswith("weights = <81 values>, control = rpart.control(xval = <81 values>))")


def test_ragged_parms_are_echoed():
    parms = {"groups": [[1], [2, 3]]}
    assert echo_arguments({"parms": parms}) == {"parms": "list(groups = c(c(1), c(2, 3)))"}
