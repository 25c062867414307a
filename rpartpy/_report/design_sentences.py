"""The sentences that say which sample design a fit or a statistic allows for."""

from rpartpy._data.sample_design import SampleDesign
from rpartpy._document.cells import counted, in_prose

_WEIGHT_NOTES = {
    "none": "",
    "case": "Each row is one observation, whatever its weight.",
    "frequency": "Weights count as frequencies.",
    "survey": "Weights count as sampling weights.",
}


def describe_weight_kind(design: SampleDesign) -> str:
    return _WEIGHT_NOTES[design.weight_kind]


def describe_units(design: SampleDesign) -> str:
    """Return a phrase such as "40 clusters (school) in 4 strata", or "" if there are neither."""
    phrases = []
    if design.cluster_count:
        clusters = counted(design.cluster_count, "cluster", "clusters")
        phrases.append(clusters + _format_column(design.cluster_column))
    if design.stratum_count:
        strata = counted(design.stratum_count, "stratum", "strata")
        phrases.append(strata + _format_column(design.strata_column))
    return " in ".join(phrases)


def describe_design(design: SampleDesign) -> str:
    """Return the methods paragraph's sentences on the weights, the clusters and the strata."""
    source = _format_column(design.weight_column)
    weights = {
        "none": "",
        "frequency": f"Each row of the data counted as often as its frequency{source} says.",
        "case": f"The observations were given case weights{source}.",
        "survey": f"The observations were given survey weights{source}.",
    }[design.weight_kind]
    if not design.has_clusters_or_strata:
        return weights
    units = f"The sample had {describe_units(design)}, which the standard errors allow for."
    return f"{weights} {units}".strip()


def list_design_features(design: SampleDesign) -> str:
    """Return what a design-based test allows for, such as "the survey weights and the strata"."""
    features = {
        "the survey weights": design.weight_kind == "survey",
        "the clusters": design.cluster_count > 0,
        "the strata": design.stratum_count > 0,
    }
    return in_prose([name for name, is_present in features.items() if is_present])


def _format_column(column: str | None) -> str:
    return "" if column is None else f" ({column})"
