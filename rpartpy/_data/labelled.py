"""What an SPSS file says of its columns, which `pandas.read_spss` leaves in the frame's attrs.

pandas makes any column with a value label an unordered categorical, sorted by alphabet.
"""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rpartpy._data.scale import NUMBERS, Kind, Scale, Vector, as_categories, recode

# SPSS itself takes a number with more values than this for a scale.
MOST_CODES = 24
# Where attrs has each field of a Codebook, by column.
_KEYS = ("variable_measure", "variable_value_labels", "column_names_to_labels")


class Codebook(NamedTuple):
    """One column's level of measurement, the labels of its codes, and its own."""

    measure: str = "unknown"
    labels: Mapping[Any, str] = {}
    label: str | None = None

    @property
    def label_codes(self) -> dict[str, Any]:
        """Codes that share a label go by the lowest."""
        return {label: code for code, label in sorted(self.labels.items(), reverse=True)}

    def codes(self, scale: Scale) -> list[Any] | None:
        """Each level's code in the file, or None if the user has since made other levels."""
        by_label: dict[Any, Any] = self.label_codes
        kind = str if any(isinstance(code, str) for code in self.labels) else int | float
        codes = [by_label.get(level, level) for level in scale.levels]
        return codes if self.labels and all(isinstance(code, kind) for code in codes) else None

    def as_numbers(self, vector: Vector) -> Vector:
        """The file's numbers, in place of their labels."""
        codes = self.codes(vector.scale)
        if not codes or isinstance(codes[0], str):
            return vector
        return Vector(NUMBERS, recode(vector.values, codes))

    def as_measured(self, vector: Vector) -> Vector:
        """A labelled column as the file means it. An order that the user has set is kept."""
        scale = vector.scale
        if scale.ordered or self.measure not in ("ordinal", "scale"):
            return vector
        if not (codes := self.codes(scale)):
            return vector
        if self.measure == "scale" and not all(isinstance(level, str) for level in scale.levels):
            return self.as_numbers(vector)
        order = sorted(range(len(codes)), key=codes.__getitem__)
        levels = tuple(scale.levels[position] for position in order)
        ordered = Scale(Kind.CATEGORY, levels, ordered=True, declared=True)
        return Vector(ordered, recode(vector.values, np.argsort(order)))

    def as_predictor(self, vector: Vector) -> Vector:
        """The bare codes of a nominal column, as categories."""
        if vector.scale.kind is not Kind.NUMBER or self.measure != "nominal":
            return vector
        distinct = pd.unique(vector.values[~np.isnan(vector.values)])
        if len(distinct) > MOST_CODES or (np.floor(distinct) < distinct).any():
            return vector
        return as_categories(vector)


def read_codebooks(attrs: Mapping[Hashable, Any]) -> dict[str, Codebook]:
    measures, codes, labels = (attrs.get(key) or {} for key in _KEYS)
    return {
        str(name): Codebook(
            measures.get(name, "unknown"),
            codes.get(name, {}) if name in measures else {},
            labels.get(name),
        )
        for name in {**measures, **labels}
    }


def as_attrs(codebooks: Mapping[str, Codebook]) -> dict[Hashable, Any]:
    return {
        key: {name: book[field] for name, book in codebooks.items()}
        for field, key in enumerate(_KEYS)
    }
