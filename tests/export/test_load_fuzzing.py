"""Files forged with a right checksum are refused, or give a fit that is safe to use."""

import json
import math
import os
import random
from pathlib import Path

import pytest
from export.saved_fits import KINDS, VERSION_2_KINDS, patients, questions

import rpartpy as rp
from rpartpy._saved.saving import checksum

ROUNDS = int(os.environ.get("RPARTPY_FUZZ_ROUNDS", "50"))
STRAYS = [
    None, True, False, -2, -1, 0, 1, 2, 3, 999, 2**31, 2**63 - 1, 10**400, 0.0, 0.5, -1.0, 1e308,
    5e-324, "NaN", "Infinity", "-Infinity", "", "category", "number", "f", "class", "mean", [],
    [[]], {}, {"constant": {"value": 1.0}}, {"constants": {"values": []}}, {"decimal": "sNaN"},
]  # fmt: skip


def places(value, path=()):
    """Every (container, key) in `value`, with its path less the positions in lists."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            below = (*path, key if isinstance(value, dict) else "*")
            yield below, (value, key)
            yield from places(value[key], below)


def forge(fit, draw):
    """Change one value. Each field is as likely as any other, however long it is."""
    by_path = {}
    for path, place in places(fit):
        by_path.setdefault(path, []).append(place)
    alike = draw.choice(list(by_path.values()))
    (container, key), (other, other_key) = draw.choice(alike), draw.choice(alike)
    value, move = container[key], draw.random()
    if move < 0.1:
        del container[key]
    elif move < 0.2 and isinstance(container, list):
        container.append(value)
    elif move < 0.4:
        container[key] = json.loads(json.dumps(other[other_key]))
    elif move < 0.6 and type(value) is int:
        container[key] = value + draw.choice([-1, 1])
    elif move < 0.6 and type(value) is float and math.isfinite(2 * value):
        container[key] = value * draw.choice([-1, 0, 2])
    else:
        container[key] = json.loads(json.dumps(draw.choice(STRAYS)))


def refusal(action):
    try:
        action()
    except (ValueError, TypeError) as error:
        return str(error)
    return None


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("version", "kind"), [*((1, kind) for kind in KINDS), *((2, kind) for kind in VERSION_2_KINDS)]
)
def test_forged_files(version, kind, tmp_path, monkeypatch):
    original = Path(__file__).parent / f"version_{version}" / f"{kind}.json"
    monkeypatch.setenv("RPARTPY_JIT", "never")  # interpreted kernels check their indices
    text = original.read_text()
    path, data, refused = tmp_path / "forged.json", patients()[::5], 0
    for seed in range(ROUNDS):
        document, draw = json.loads(text), random.Random(f"{kind} {seed}")
        for _ in range(draw.choice([1, 1, 2])):
            forge(document["fit"], draw)
        path.write_text(json.dumps(document | {"sha256": checksum(document["fit"])}))
        if message := refusal(lambda: rp.load(path)):
            assert "forged.json' is damaged" in message, seed
            refused += 1
            continue
        for ask in questions(rp.load(path), data):
            refusal(ask)
    assert 0 < refused < ROUNDS
