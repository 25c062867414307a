import matplotlib.pyplot as plt
import pytest


@pytest.fixture(autouse=True)
def _leave_no_files_or_figures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")
