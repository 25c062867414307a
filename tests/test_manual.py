"""Every example in the README, the manual and the docstrings runs, and prints what it shows."""

import doctest
import inspect
import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import rpartpy as rp
import rpartpy.sklearn

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\s*^```text\n(.*?)^```$)?", re.S | re.M)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


def trimmed(text):
    return "\n".join(line.rstrip() for line in text.splitlines()).strip("\n") + "\n"


@pytest.mark.filterwarnings("ignore::rpartpy.TreeWarning")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))],
    ids=lambda p: p.name,
)
def test_examples_print_what_the_page_shows(page, capsys):
    namespace = {"__name__": "__main__"}
    for code, shown in EXAMPLE.findall(page.read_text("utf-8")):
        exec(compile(code, page.name, "exec"), namespace)
        printed, shown = trimmed(capsys.readouterr().out), trimmed(shown)
        if not doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS):
            assert printed == shown, code


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    ("script", "phrase"),
    [
        ("titanic.py", "auc           0.81"),
        ("kyphosis.py", "Root node error: 17/81 = 0.20988"),
        ("checkerboard.py", "X2< 7.015"),
        ("subscription.py", "2.39"),
    ],
)
def test_example_scripts_run(script, phrase, capsys):
    runpy.run_path(str(ROOT / "examples" / script), run_name="__main__")
    assert phrase in capsys.readouterr().out


def public_functions():
    modules = (rp, rp.datasets, rp.merge, rp.sklearn)
    named = [getattr(module, name) for module in modules for name in module.__all__]
    for owner in filter(inspect.isclass, named.copy()):
        if owner is not rp.Method:  # whose methods are the user's to write
            named += [member for name, member in inspect.getmembers(owner) if name[0] != "_"]
    ours = (f for f in named if inspect.isfunction(f) and f.__module__.startswith("rpartpy"))
    return list(dict.fromkeys([*ours, rp.RRandom, rp.Monotonic, rp.Free, rp.Floating]))


@pytest.mark.parametrize("function", public_functions(), ids=lambda f: f.__qualname__)
def test_each_public_function_has_an_example_that_runs(function):
    names = {function.__name__: function}
    example = doctest.DocTestParser().get_doctest(function.__doc__, names, "example", None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert failed == 0 < attempted


def test_the_reference_lists_everything_public():
    listed = re.findall(r":: (?:rpartpy\.)?(\w+)", (ROOT / "docs/reference.md").read_text("utf-8"))
    assert set(rp.__all__) <= set(listed)


@pytest.mark.parametrize("function", [rp.rpart, rp.chaid, rp.TreeFit.plot, rp.TreeFit.report])
def test_the_docstring_explains_each_argument(function):
    assert set(inspect.signature(function).parameters) <= {
        "self",
        *re.findall(r"\w+", function.__doc__),
    }
