"""R's recorded survey results, and the design-based covariance by its textbook formula."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

_CONTENT = json.loads(Path(__file__).with_name("survey_results.json").read_text())
DATA, RECORDED = pd.DataFrame(_CONTENT["data"]), _CONTENT["designs"]
ARGUMENTS = {
    "clusters": {"survey_weights": "w", "clusters": "cluster"},
    "strata": {"survey_weights": "w", "strata": "stratum"},
    "both": {"survey_weights": "w", "clusters": "cluster", "strata": "stratum"},
}


def compute_covariance(contributions, data, arguments):
    """Return the covariance of the columns' totals, and its degrees of freedom."""
    contributions = pd.DataFrame(np.asarray(contributions))
    if "clusters" not in arguments and "strata" not in arguments:
        return (contributions.T @ contributions).to_numpy(), len(data) - 1
    strata = data[arguments["strata"]].to_numpy() if "strata" in arguments else np.zeros(len(data))
    units = (
        data[arguments["clusters"]].to_numpy() if "clusters" in arguments else np.arange(len(data))
    )
    totals = contributions.groupby([strata, units]).sum()
    by_stratum = [len(part) * part.cov().to_numpy() for _, part in totals.groupby(level=0)]
    return sum(by_stratum), len(totals) - len(by_stratum)


def compute_mean_std_error(values, data, arguments):
    column = arguments.get("survey_weights") or arguments.get("weights")
    weights = np.ones(len(data)) if column is None else data[column].to_numpy()
    residuals = np.asarray(values, float) - np.average(values, weights=weights)
    return np.sqrt(
        compute_covariance(weights * residuals / weights.sum(), data, arguments)[0][0, 0]
    )
