"""CHAID's merging written the slow and obvious way, on raw rows, with scipy's tests."""

import math
from itertools import combinations

import numpy as np
from scipy import stats

TIE = 1e-9


def log_p(samples, test):
    """For the responses of each group."""
    if len(samples) < 2:
        return 0.0
    if test == "f":
        if all(np.ptp(sample) == 0 for sample in samples):
            return 0.0 if np.ptp(np.concatenate(samples)) == 0 else -1e300
        return math.log(stats.f_oneway(*samples).pvalue)
    table = np.array([np.bincount(sample, minlength=9) for sample in samples])
    table = table[:, table.any(axis=0)]
    if table.shape[1] < 2:
        return 0.0
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    if test == "pearson":
        statistic = ((table - expected) ** 2 / expected).sum()
    else:
        statistic = 2 * (table * np.log(np.where(table, table, expected) / expected)).sum()
    return stats.chi2.logsf(statistic, (len(table) - 1) * (table.shape[1] - 1))


def partitions(items):
    if not items:
        yield []
        return
    for rest in partitions(items[1:]):
        yield [[items[0]], *rest]
        for k in range(len(rest)):
            yield [*rest[:k], [items[0], *rest[k]], *rest[k + 1 :]]


def is_allowed(groups, kind, count):
    """Whether every group is a run of neighbours, the floating category (the last) aside."""
    runs = [[c for c in group if kind != "floating" or c != count - 1] for group in groups]
    return kind == "free" or all(max(run) - min(run) == len(run) - 1 for run in runs if run)


def first_largest(options, key):
    values = [key(option) for option in options]
    return next((o, v) for o, v in zip(options, values, strict=True) if v >= max(values) - TIE)


def merge(samples, kind, algorithm, test, alpha=0.05, min_child=0, resplit=None):
    """The groups of positions in `samples`, and their log p."""
    count = len(samples)
    floater = [count - 1] if kind == "floating" else None
    resplit = algorithm == "kass" if resplit is None else resplit

    def tested(groups):
        return log_p([np.concatenate([samples[c] for c in group]) for group in groups], test)

    def replaced(groups, old, new):
        return sorted([group for group in groups if group not in old] + list(map(sorted, new)))

    def joined(groups, pair):
        return replaced(groups, pair, [pair[0] + pair[1]])

    def pairs(groups, floats):
        return [
            pair
            for pair in combinations(groups, 2)
            if is_allowed([pair[0] + pair[1]], kind, count) and (floats or floater not in pair)
        ]

    groups = [[c] for c in range(count)]
    stages = [groups]
    waiting = int(bool(floater) and algorithm != "kass")
    while len(groups) - waiting > 2:
        pair, likeness = first_largest(pairs(groups, algorithm == "kass"), tested)
        if algorithm != "exhaustive" and likeness <= math.log(alpha):
            break
        stages.append(groups := joined(groups, pair))
        group = sorted(pair[0] + pair[1])
        if resplit and len(group) > 2:
            halves = [p for p in partitions(group) if len(p) == 2 and is_allowed(p, kind, count)]
            best = min(halves, key=tested)
            if tested(best) <= math.log(alpha) and replaced(groups, [group], best) not in stages:
                stages.append(groups := replaced(groups, [group], best))
    if algorithm == "exhaustive":
        groups, _ = first_largest(stages, lambda stage: -tested(stage[: len(stage) - waiting]))
    if floater and algorithm != "kass" and len(groups) > 2:
        pair, _ = first_largest([(group, floater) for group in groups[:-1]], tested)
        if tested(joined(groups, pair)) < tested(groups) - TIE:
            groups = joined(groups, pair)
    while small := [
        pair
        for pair in pairs(groups, floats=True)
        if min(sum(len(samples[c]) for c in group) for group in pair) < min_child
    ]:
        groups = joined(groups, first_largest(small, tested)[0])
    return groups, tested(groups)
