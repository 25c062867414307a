"""chaid() on Parquet data several times larger than its two Dask workers' memory.

    python benchmarks/chaid_dask.py [rows]

The cluster listens on loopback only. The same files are then read whole by pandas, to check that
the trees are equal; at the default size that takes about 19 GB of memory.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

import rpartpy as rp

ROWS = 44_000_000
PARTITION_ROWS = 200_000
WORKERS = 2
WORKER_MEMORY = 700_000_000
MEGABYTES_PER_RUSAGE_UNIT = 1e-6 if sys.platform == "darwin" else 1024e-6


def simulate(seed: int) -> pd.DataFrame:
    """Twelve continuous predictors, one with missing values, and two categorical ones."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(PARTITION_ROWS, 12))).add_prefix("x")
    region, grade = random.integers(6, size=(2, PARTITION_ROWS))
    logit = frame["x0"] + frame["x1"] * (region % 2) + grade / 4 - 2
    return frame.assign(
        x1=frame["x1"].mask(random.random(PARTITION_ROWS) < 0.1),
        region=pd.Categorical.from_codes(region, list("abcdef")),
        grade=pd.Categorical.from_codes(grade, list("ABCDEF"), ordered=True),
        y=random.logistic(size=PARTITION_ROWS) < logit,
    )


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * MEGABYTES_PER_RUSAGE_UNIT


def timed_fit(frame: object) -> tuple[rp.ChaidFit, float]:
    start = time.perf_counter()
    return rp.chaid("y ~ .", frame), time.perf_counter() - start


def main(rows: int, folder: Path) -> None:
    parts = max(1, rows // PARTITION_ROWS)
    for part in range(parts):
        simulate(part).to_parquet(folder / f"{part:05}.parquet", use_dictionary=["region", "grade"])
    size = sum(path.stat().st_size for path in folder.iterdir())
    print(
        f"{parts * PARTITION_ROWS:,} rows, {size / 1e6:,.0f} MB of Parquet, on {WORKERS} workers "
        f"of {WORKER_MEMORY / 1e6:.0f} MB each"
    )
    cluster = LocalCluster(
        n_workers=WORKERS,
        threads_per_worker=1,
        memory_limit=WORKER_MEMORY,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster) as client:
        tree, seconds = timed_fit(dd.read_parquet(folder))
        workers = max(client.run(peak_megabytes).values())
    print(
        f"Dask: {seconds:.1f} s, peak memory {workers:.0f} MB in a worker "
        f"and {peak_megabytes():.0f} MB in the client"
    )
    expected, seconds = timed_fit(pd.read_parquet(folder))
    print(f"pandas: {seconds:.1f} s after reading, peak memory {peak_megabytes():,.0f} MB")
    pd.testing.assert_frame_equal(tree.nodes, expected.nodes, check_exact=True)
    print(f"The trees are equal: {len(tree.nodes):,} nodes")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(int(sys.argv[1]) if sys.argv[1:] else ROWS, Path(temporary))
