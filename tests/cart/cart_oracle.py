"""The best splits and surrogates of a node, by trying every candidate.

A criterion gives each row some statistics that add up, and the impurity of their sums.
"""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import xlogy


def class_criterion(labels, weights, split="gini", prior=None, loss=None):
    indicators = pd.get_dummies(labels).to_numpy(float) * weights[:, None]
    shares = indicators.sum(axis=0) / weights.sum()
    costs = len(shares) - 1 if loss is None else np.sum(loss, axis=1)
    altered = (shares if prior is None else np.array(prior)) * costs

    def impurity(sums):
        mass = sums.sum(axis=-1)
        if split == "gini":
            return mass - (sums**2).sum(axis=-1) / mass
        if split == "information":
            return xlogy(mass, mass) - xlogy(sums, sums).sum(axis=-1)
        return mass - sums.max(axis=-1)

    return indicators * altered / altered.sum() / shares, impurity


def anova_criterion(y, weights):
    def impurity(sums):
        return -(sums[..., 0] ** 2) / sums[..., 1]

    return np.column_stack([(y - np.median(y)) * weights, weights]), impurity


def poisson_criterion(events, time, weights):
    def impurity(sums):
        return -2 * xlogy(sums[..., 0], sums[..., 0] / sums[..., 1])

    return np.column_stack([events * weights, time * weights]), impurity


def by_value(x, statistics):
    """The sums of the statistics, and then the count of rows, for each distinct x in order."""
    _, position = np.unique(x, return_inverse=True)
    columns = [*statistics.T, np.ones(len(x))]
    return np.column_stack([np.bincount(position, column) for column in columns])


def every_cut(sums):
    return sums.cumsum(axis=0)[:-1], sums[::-1].cumsum(axis=0)[-2::-1]


def every_subset(sums):
    chosen = np.array([(*bits, 0) for bits in product((0, 1), repeat=len(sums) - 1)])[1:]
    return chosen @ sums, (1 - chosen) @ sums


def best_gain(x, is_factor, statistics, impurity, minbucket):
    """`x` has no missing values, and every row has some weight."""
    if len(np.unique(x)) < 2:
        return 0.0
    first, second = (every_subset if is_factor else every_cut)(by_value(x, statistics))
    allowed = np.minimum(first[:, -1], second[:, -1]) >= minbucket
    gains = impurity(statistics.sum(axis=0)) - impurity(first[:, :-1]) - impurity(second[:, :-1])
    return gains[allowed].max(initial=0.0)


def gain_of(goes_left, statistics, impurity):
    left, right = statistics[goes_left].sum(axis=0), statistics[~goes_left].sum(axis=0)
    return impurity(left + right) - impurity(left) - impurity(right)


def best_agreement(x, is_factor, goes_left, weights):
    """The most weight that a split on `x` can send as `goes_left` does, under R's minimums."""
    if len(np.unique(x)) < 2:
        return 0.0
    sums = by_value(x, np.column_stack([weights * goes_left, weights * ~goes_left, goes_left]))
    left, right = sums[:, :2].sum(axis=0)
    if is_factor:
        to_left = np.where(sums[:, 0] == sums[:, 1], left > right, sums[:, 0] > sums[:, 1])
        agreeing = np.where(to_left, sums[:, 2], sums[:, 3] - sums[:, 2]).sum()
        return sums[:, :2].max(axis=1).sum() if 2 <= agreeing <= len(x) - 2 else 0.0
    below, above = every_cut(sums)
    agreed = np.maximum(below[:, 0] + above[:, 1], below[:, 1] + above[:, 0])
    best = agreed[np.minimum(below[:, -1], above[:, -1]) >= 2].max(initial=0.0)
    return best if best > max(left, right) * (1 + 1e-12) else 0.0
