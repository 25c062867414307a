"""A report's time over that of one savefig of its 50-leaf tree: python benchmarks/reports.py"""

import tempfile
import warnings
from io import BytesIO
from pathlib import Path

from tabulate import tabulate
from timing import best_seconds
from workloads import real

import rpartpy as rp

SUFFIXES = ["html", "md", "tex", "docx", "xlsx", "pptx"]


def fits():
    wages, light_chains = real("stevedata", "gss_wages"), real("survival", "flchain")
    survival = "Surv(futime, death) ~ age + sex + kappa + creatinine"
    grown = {
        "solder, rpart": rp.rpart("skips ~ .", rp.datasets.load("solder"), cp=0, seed=1),
        "gss_wages, rpart": rp.rpart("gender ~ . - occ10", wages, cp=0.0001, seed=1),
        "flchain, survival": rp.rpart(survival, light_chains.query("futime > 0"), cp=3e-4, seed=1),
    }
    formula = "gender ~ realrinc + occrecode + educcat + age"
    chaid = rp.chaid(formula, wages, min_parent=1500, min_child=450)
    return {name: fit.prune(leaves=50) for name, fit in grown.items()} | {"gss_wages, CHAID": chaid}


def main(folder):
    table = []
    for name, fit in fits().items():
        saving, _ = best_seconds(fit.plot().figure.savefig, BytesIO(), format="png")
        times = [best_seconds(fit.report, folder / f"fit.{suffix}")[0] for suffix in SUFFIXES]
        table.append([name, len(fit.rules()), 1000 * saving, *(own / saving for own in times)])
    headers = ["Tree", "Leaves", "savefig (ms)", *SUFFIXES]
    print(tabulate(table, headers, "github", floatfmt=("", "", ".0f", *[".1f"] * len(SUFFIXES))))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
