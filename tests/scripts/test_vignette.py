"""The ports of rpart's vignette, from first line to last, against what R printed."""

import gzip
import json
import runpy
from pathlib import Path

import pytest
from cart.recordings import comparable
from matplotlib import pyplot

HERE = Path(__file__).parent
PRINTED = json.loads(gzip.decompress((HERE / "vignette.json.gz").read_bytes()))


@pytest.mark.parametrize("example", PRINTED)
@pytest.mark.filterwarnings("ignore:The class.* fewer rows")
def test_each_example_prints_what_r_does(example, capsys):
    runpy.run_path(str(HERE.parents[1] / "examples" / "vignette.py"))[example]()
    assert pyplot.get_fignums()
    pyplot.close("all")
    ours, in_r = (comparable(text) for text in (capsys.readouterr().out, PRINTED[example]))
    assert list(filter(None, ours)) == list(filter(None, in_r))
