"""Merging the categories of a contingency table, as CHAID does for each predictor in each node."""

from rpartpy.merge.categories import Floating, Free, Monotonic
from rpartpy.merge.multipliers import bonferroni
from rpartpy.merge.tables import ChiSquare, Merged, chi_square, merge_categories

__all__ = [
    "ChiSquare",
    "Floating",
    "Free",
    "Merged",
    "Monotonic",
    "bonferroni",
    "chi_square",
    "merge_categories",
]
