"""Simulate the households of Magidson's magazine-subscription example.

The raw file is not public. The counts below agree with the published tree; every other value is
invented, and is dealt out in the same shares within each segment and response, so that it carries
no signal of its own.

    python datasets/subscription.py
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).resolve().parent.parent / "rpartpy" / "datasets"
SEED = 1

# Responders and households. The responders are derived from the published rates.
BY_SIZE = {
    1: (277, 25_384),
    2: (168, 11_240),
    3: (78, 4_892),
    4: (57, 3_187),
    5: (62, 3_011),
    None: (290, 33_326),
}
WHITE_COLLAR_OF_2_OR_3 = (42, 1_758)
FEMALE_OF_UNKNOWN_SIZE = (84, 7_795)

# Invented percentages. None is a missing value.
SHARES: dict[str, dict[object, float]] = {
    "age": {1: 14, 2: 20, 3: 18, 4: 12, None: 36},
    "gender": {"M": 77, "F": 23},
    "kids": {"N": 72, "Y": 28},
    "income": {1: 9, 2: 11, 3: 14, 4: 16, 5: 16, 6: 14, 7: 11, 8: 9},
    "bankcard": {"N": 62, "Y": 38},
    "occup": {"W": 11, "B": 14, "O": 17, "?": 58},
}
COLUMNS = ["responded", "age", "gender", "kids", "income", "bankcard", "hhsize", "occup"]


def apportion(total: int, shares: list[float]) -> np.ndarray:
    """Whole numbers in proportion to `shares` that add up to `total`."""
    return np.diff(np.round(np.cumsum([0, *shares]) / sum(shares) * total)).astype(int)


def households(count: int, shares: dict[str, dict], random: np.random.Generator) -> pd.DataFrame:
    columns = {
        name: random.permutation(
            np.repeat(np.array([*of], object), apportion(count, [*of.values()]))
        )
        for name, of in shares.items()
    }
    return pd.DataFrame(columns)


def cells(response: str) -> list[tuple[int, dict[str, dict]]]:
    """For one response, the count of each segment and household size, and the values it fixes."""

    def count(responders: int, everyone: int) -> int:
        return responders if response == "Y" else everyone - responders

    sizes = {size: count(*counts) for size, counts in BY_SIZE.items()}
    found = [(sizes[size], {"hhsize": {size: 1}}) for size in (1, 4, 5)]
    others = {job: share for job, share in SHARES["occup"].items() if job != "W"}
    white_collar = apportion(count(*WHITE_COLLAR_OF_2_OR_3), [sizes[2], sizes[3]])
    for size, white in zip((2, 3), white_collar, strict=True):
        found.append((white, {"hhsize": {size: 1}, "occup": {"W": 1}}))
        found.append((sizes[size] - white, {"hhsize": {size: 1}, "occup": others}))
    female = count(*FEMALE_OF_UNKNOWN_SIZE)
    found.append((female, {"hhsize": {None: 1}, "gender": {"F": 1}}))
    found.append((sizes[None] - female, {"hhsize": {None: 1}, "gender": {"M": 1}}))
    return found


def simulate() -> pd.DataFrame:
    random = np.random.default_rng(SEED)
    parts = [
        households(count, SHARES | fixed | {"responded": {response: 1}}, random)
        for response in "NY"
        for count, fixed in cells(response)
    ]
    # Sorted rows compress to a fraction of the size.
    return pd.concat(parts)[COLUMNS].sort_values(COLUMNS[::-1])


def description() -> dict[str, object]:
    levels = SHARES | {"hhsize": BY_SIZE, "responded": dict.fromkeys("NY")}
    factors = {
        name: {
            "levels": [level for level in levels[name] if level is not None],
            "ordered": name not in ("responded", "occup"),
        }
        for name in COLUMNS
    }
    return {
        "title": "Responses to a magazine-subscription mailing (simulated)",
        "source": "simulated from the counts of Jay Magidson's published CHAID example",
        "row_names": False,
        "factors": factors,
    }


if __name__ == "__main__":
    simulate().to_csv(FOLDER / "subscription.csv", index=False, lineterminator="\n")
    text = json.dumps(description(), separators=(",", ":"))
    (FOLDER / "subscription.json").write_text(text + "\n")
