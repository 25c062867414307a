"""The lines before the fit: draws and splits on one stream, against what R gave."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rpartpy as rp

STREAMS = json.loads(gzip.decompress(Path(__file__).with_name("draws.json.gz").read_bytes()))


@pytest.mark.parametrize("stream", STREAMS, ids=lambda stream: stream["kind"])
def test_one_stream_of_every_kind_of_draw_equals_rs(stream):
    random = rp.RRandom(2027, stream["kind"])
    for call in stream["calls"]:
        method, arguments = call["method"], call["arguments"]
        drawn = getattr(random, method)(**arguments)
        if method == "create_data_partition" or isinstance(arguments.get("x"), int):
            drawn = drawn + 1
        expected = call["result"]
        if method == "rnorm":
            expected = pytest.approx(expected, rel=1e-14)
        assert drawn.tolist() == expected, (method, arguments)
        assert random.runif(1)[0] == call["following"], (method, arguments)


@pytest.mark.parametrize("method", ["create_data_partition", "sample_split"])
def test_the_kind_of_column_does_not_matter(method):
    species = rp.datasets.load("iris")["Species"]
    forms = [species, species.astype(str), species.set_axis(species.index[::-1]), list(species)]
    drawn = [getattr(rp.RRandom(1), method)(form).tolist() for form in forms]
    assert drawn[1:] == drawn[:-1]


def test_classes_are_sampled_in_the_order_of_their_levels():
    y, random = pd.Categorical(list("aaabbbbb"), ["b", "unused", "a"]), rp.RRandom(1)
    expected = sorted([*random.sample(range(3, 8), 3), *random.sample(3, 2)])
    assert rp.RRandom(1).create_data_partition(y).tolist() == expected


def test_a_sequence_gives_its_own_elements():
    cars, positions = rp.datasets.load("mtcars"), rp.RRandom(1).sample(32, 5)
    assert rp.RRandom(1).sample(cars.index, 5).equals(cars.index[positions])
    assert rp.RRandom(1).sample(cars["mpg"], 5).equals(cars["mpg"].iloc[positions])
    assert rp.RRandom(1).sample([7]).tolist() == [7]
    assert set(rp.RRandom(1).sample([1, "a"])) == {1, "a"}


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("rbinom", (3, [1, 1, 60], 0.5), "mean of 30 or more"),
        ("rmultinom", (1, 100, [1, 5, 5]), "mean of 30 or more"),
        ("rbinom", (1, 1.5, 0.5), "whole numbers"),
        ("rnorm", (2, np.nan), "mean must be finite"),
        ("rnorm", (2, 0, -1), "sd cannot be negative"),
        ("runif", (2, 1, 0), "min is above max"),
        ("sample", (3, 2, False, [1, 0, 0]), "Only 1 items have a chance"),
        ("sample", (3, 2, False, [1, 2]), "one weight for each of the 3"),
        ("sample", (pd.DataFrame({"a": [1, 2]}),), "data.iloc"),
        ("create_data_partition", ([1.0, np.nan, 3.0],), "missing numbers"),
        ("sample_split", (pd.DataFrame({"a": [1, 2]}),), "not the whole frame"),
    ],
)
def test_a_refusal_leaves_the_stream_where_it_was(method, arguments, message):
    random = rp.RRandom(1)
    with pytest.raises((ValueError, TypeError), match=message):
        getattr(random, method)(*arguments)
    assert random.runif(1) == rp.RRandom(1).runif(1)
