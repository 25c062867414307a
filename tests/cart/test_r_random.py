import numpy as np
import pytest
from cart.recordings import recorded

import rpartpy as rp


@pytest.mark.parametrize("in_r", recorded("base")["draws"], ids=lambda d: f"{d['kind']}{d['seed']}")
def test_one_stream_of_samples_and_uniforms_equals_rs(in_r):
    random = rp.RRandom(in_r["seed"], sample_kind=in_r["kind"])
    for ask in in_r["samples"]:
        drawn = random.sample(ask["n"], ask["size"], ask["replace"])
        assert (drawn[-12:] + 1).tolist() == ask["last"], ask
    assert random.runif(4).tolist() == in_r["uniforms"]


def test_uniforms_of_seed_42():
    assert rp.RRandom(42).runif(2).tolist() == [0.9148060434963554, 0.9370754132978618]


@pytest.mark.parametrize(
    ("kind", "folds"),
    [
        ("Rejection", "7 5 1 10 4 8 3 6 5 8 7 9 9 2 2 2 4 3 1 10 6 3 1"),
        ("Rounding", "2 1 7 7 3 10 9 3 8 5 6 9 1 6 5 8 3 1 4 2 4 10 2"),
    ],
)
def test_folds_of_seed_42(kind, folds):
    assert " ".join(map(str, rp.RRandom(42, kind).sample(23) % 10 + 1)) == folds


def test_a_fit_advances_the_generator_by_one_shuffle():
    used, fresh = rp.RRandom(3), rp.RRandom(3)
    rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=used)
    fresh.sample(81)
    assert used.runif(3).tolist() == fresh.runif(3).tolist()


def test_an_unseeded_fit_keeps_a_seed_that_repeats_it():
    cars = rp.datasets.load("car.test.frame")
    fit = rp.rpart("Mileage ~ Weight", cars)
    assert rp.rpart("Mileage ~ Weight", cars, seed=fit.seed).cptable.equals(fit.cptable)


def test_empty_draws():
    random = rp.RRandom(np.int64(1))
    assert (len(random.sample(0)), len(random.sample(5, 0)), len(random.runif(0))) == (0, 0, 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rp.RRandom(1.5), "seed must be a whole number"),
        (lambda: rp.RRandom(2**65), "seed must be between"),
        (lambda: rp.RRandom(1, "Roundng"), "Did you mean 'Rounding'"),
        (lambda: rp.RRandom(1).sample(3, 4), "replace=True"),
        (lambda: rp.RRandom(1).sample(0, 1, replace=True), "Cannot draw 1 of 0"),
        (lambda: rp.RRandom(1).runif(-1), "n must be between 0 and"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()
