"""ROC, gains and calibration, from one tree's segments or averaged over the folds' trees."""

import numpy as np

from rpartpy._evaluate.observed import Segments
from rpartpy._types import Floats

_GRID = np.linspace(0, 1, 201)
_MOST_POINTS, _GROUPS = 20, 10


def roc(parts: list[Segments]) -> Floats:
    """(2, points): the share of the other classes that is reached, and of the target."""
    return _averaged([np.array([part.weight - part.gain, part.gain]) for part in _rankable(parts)])


def gain_curve(parts: list[Segments]) -> Floats:
    """(2, points): the share of the weight that is reached, and of the gain."""
    return _averaged([np.array([part.weight, part.gain]) for part in _rankable(parts)])


def _rankable(parts: list[Segments]) -> list[Segments]:
    """None, if that would leave out most of them."""
    usable = [part for part in parts if part.can_be_ranked]
    return usable if 2 * len(usable) >= len(parts) else []


def _averaged(steps: list[Floats]) -> Floats:
    usable = [own for own in steps if (own.sum(axis=1) > 0).all()]
    curves = [
        np.pad(own.cumsum(axis=1), ((0, 0), (1, 0))) / own.sum(axis=1)[:, None] for own in usable
    ]
    if len(curves) < 2:
        return curves[0] if curves else np.zeros((2, 0))
    heights = np.mean([np.interp(_GRID, *curve) for curve in curves], axis=0)
    return np.array([np.append(0, _GRID), np.append(0, heights)])


def calibration(parts: list[Segments]) -> Floats:
    """(3, points): predicted, observed and share of the weight. Many scores go into tenths."""
    score, weight, gain = map(np.concatenate, zip(*(part[:3] for part in parts), strict=True))
    _, group = np.unique(score, return_inverse=True)
    if group.max() >= _MOST_POINTS:
        own = np.bincount(group, weight)
        group = (_GROUPS * (own.cumsum() - own / 2) / own.sum()).astype(int)[group]
    sums = np.array([np.bincount(group, part) for part in (score * weight, gain, weight)])
    predicted, observed, weight = sums[:, sums[2] > 0]
    return np.array([predicted / weight, observed / weight, weight / weight.sum()])
