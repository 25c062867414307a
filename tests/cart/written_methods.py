"""Methods as a user would write them."""

import numpy as np


class Anova:
    def init(self, y, offset, parms, weights):
        return y if offset is None else y - offset

    def eval(self, y, weights):
        mean = np.average(y, weights=weights)
        return mean, weights @ (y - mean) ** 2

    def split(self, y, weights, x, continuous):
        mean, _ = self.eval(y, weights)
        totals = (y - mean) * weights
        if not continuous:
            codes, level = np.unique(x, return_inverse=True)
            totals, weights = np.bincount(level, totals), np.bincount(level, weights)
            order = np.argsort(totals / weights, kind="stable")
            totals, weights = totals[order], weights[order]
        left, left_weight = totals.cumsum()[:-1], weights.cumsum()[:-1]
        gain = left**2 / left_weight + left**2 / (weights.sum() - left_weight)
        return gain, np.sign(left) if continuous else codes[order]

    def error(self, y, value):
        return (y - value) ** 2
