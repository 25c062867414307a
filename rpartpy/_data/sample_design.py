"""The sample design that the user declares: the kind of weights, the clusters and the strata."""

from dataclasses import dataclass
from typing import Literal

WeightKind = Literal["none", "case", "frequency", "survey"]


@dataclass(frozen=True)
class SampleDesign:
    """How the rows of a fit were sampled, as declared in `rpart` or `chaid`. It holds no row data.

    - `weight_kind` is "none"; "case", for the `weights` of `rpart`; "frequency", for `freq_weights`
      or the `weights` of `chaid`; or "survey", for `survey_weights`.
    - `weight_column`, `cluster_column` and `strata_column` name the column that held the argument,
      which is read again from a test set, or are None.
    - `cluster_count` and `stratum_count` count those among the rows used, or are 0 if none were
      declared.
    """

    weight_kind: WeightKind = "none"
    weight_column: str | None = None
    cluster_column: str | None = None
    cluster_count: int = 0
    strata_column: str | None = None
    stratum_count: int = 0

    @property
    def has_frequencies(self) -> bool:
        """Whether a row stands for as many observations as its weight."""
        return self.weight_kind == "frequency"

    @property
    def has_clusters_or_strata(self) -> bool:
        return self.cluster_count > 0 or self.stratum_count > 0

    @property
    def is_complex(self) -> bool:
        """Whether the tests and the standard errors are design-based."""
        return self.weight_kind == "survey" or self.has_clusters_or_strata
