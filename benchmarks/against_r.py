"""Running the same call in R. Set RSCRIPT if Rscript is not on the PATH."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
import pyarrow
import pyarrow.csv


def run_in_r(frame: pd.DataFrame, formula: str, options: dict, repeats=1, predict_rows=0) -> dict:
    """R's seconds per fit, peak bytes beyond the data, seconds to predict, and cp table."""
    factors = {name: list(frame[name].cat.categories) for name in frame.select_dtypes("category")}
    job = {"formula": formula, "options": options, "factors": factors, "repeats": repeats}
    job["predict_rows"] = predict_rows
    with tempfile.TemporaryDirectory() as folder:
        data, call = Path(folder, "data.csv"), Path(folder, "call.json")
        pyarrow.csv.write_csv(pyarrow.Table.from_pandas(frame, preserve_index=False), data)
        call.write_text(json.dumps(job))
        script = Path(__file__).with_name("rpart_in_r.R")
        command = [os.environ.get("RSCRIPT", "Rscript"), script, data, call]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
