"""What a term and its levels are called in text and figures. Tables and files keep the keys."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from rpartpy._data.scale import level_text
from rpartpy._data.schema import Variable

Cuts = Mapping[str, Mapping[float, float]]


@dataclass(frozen=True)
class Names:
    """By a term's key, whatever is to be written in place of the data's own words."""

    terms: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, tuple[str | None, ...]] = field(default_factory=dict)
    cuts: Cuts = field(default_factory=dict)  # shorter numbers for some of them
    # So many of its first levels are in order, and a run of those reads as a range.
    ranked: Mapping[str, int] = field(default_factory=dict)

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(self.terms.values())

    def term(self, variable: Variable) -> str:
        """The questions of a grid often share one label, and then the key tells them apart."""
        text = self.terms.get(variable.name, variable.name)
        return f"{text} ({variable.name})" if self._uses[text] > 1 else text

    def add_levels(self, name: str, count: int) -> "Names":
        """Return the names with `count` more levels of the term `name`, which have no label."""
        if name not in self.values:
            return self
        return replace(self, values={**self.values, name: self.values[name] + (None,) * count})

    def cut(self, variable: Variable, cut: float) -> float:
        return self.cuts.get(variable.name, {}).get(cut, cut)

    def levels(self, variable: Variable) -> tuple[str, ...]:
        """The text of each code of a category, or of False and True."""
        own = variable.scale.labels or (level_text(False), level_text(True))
        if variable.code_labels:
            labels: dict[Hashable, str] = dict(variable.code_labels)
            own = tuple(map(labels.get, variable.scale.levels, own)) or own
        if variable.name not in self.values:
            return own
        return tuple(a or b for a, b in zip(self.values[variable.name], own, strict=True))
