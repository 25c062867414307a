import datetime
import enum
import json
import os
import pickle
import re
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import numpy as np
import pandas as pd
import pytest
from export import simulated
from export.saved_fits import (
    KINDS,
    VERSION_1_KINDS,
    VERSION_2_KINDS,
    assert_alike,
    fit_of,
    patients,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

import rpartpy as rp
from rpartpy._report.rules import rules
from rpartpy._saved import saving

VERSION_1 = Path(__file__).parent / "version_1"
FULL = {"cp": -1, "minsplit": 2, "minbucket": 1, "xval": 0}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("saved") / "tree.json"


def rounded(text):
    return json.loads(text, parse_float=lambda digits: round(float(digits), 8))


def reloaded(fit, path):
    fit.save(path)
    return rp.load(path)


@pytest.mark.parametrize("kind", KINDS)
def test_a_loaded_or_unpickled_fit_is_the_same(kind, path):
    fit = fit_of(kind)
    loaded = reloaded(fit, path)
    assert_alike(fit, loaded, patients())
    assert_alike(fit, pickle.loads(pickle.dumps(fit)), patients())
    assert str(pickle.loads(pickle.dumps(loaded))) == str(fit)
    first = path.read_bytes()
    loaded.save(path)
    assert path.read_bytes() == first
    json.loads(first, parse_constant=pytest.fail)


@pytest.mark.parametrize("kind", KINDS)
def test_version_1_files_still_load(kind):
    """These files, and what their fits predicted when saved, are never to be written again."""
    fit, data = rp.load(VERSION_1 / f"{kind}.json"), patients()
    then = json.loads((VERSION_1 / "predictions.json").read_text())[kind]
    for type, expected in then.items():
        np.testing.assert_array_equal(fit.predict(data, type=type), expected)
    assert_alike(fit, rp.load(VERSION_1 / f"{kind}.json"), data)


@pytest.mark.parametrize("kind", VERSION_1_KINDS)
def test_version_1_files_show_the_text_and_tables_that_they_did(kind):
    """The recordings were made by the code that wrote the files. Tables may gain columns."""
    fit = rp.load(VERSION_1 / f"{kind}.json")
    then = json.loads((VERSION_1 / f"{kind}.shown.json").read_text())
    assert {"print": str(fit), "summary": str(fit.summary())} == then["text"]
    made = {
        "rules": fit.rules,
        "confusion": fit.confusion,
        "importance": fit.variable_importance.to_frame,
        "predictions": lambda: fit.predict(patients(), "matrix").drop_duplicates(),
        "candidates": lambda: fit.candidates(0),
    }
    for name, expected in then["tables"].items():
        if name.startswith("history of "):
            table = fit.merge_history(0, name.removeprefix("history of "))
        else:
            table = made[name]() if name in made else getattr(fit, name)
        shown = table[expected["columns"]].to_json(orient="split", double_precision=12)
        assert rounded(shown) == rounded(json.dumps(expected)), name


@pytest.mark.parametrize("kind", VERSION_1_KINDS)
def test_a_version_1_file_can_be_saved_again(kind, path):
    fit = rp.load(VERSION_1 / f"{kind}.json")
    assert_alike(fit, reloaded(fit, path), patients())
    assert json.loads(path.read_text())["version"] == 3


@pytest.mark.parametrize("kind", VERSION_2_KINDS)
def test_version_2_files_still_load(kind, path):
    """These files, and what their fits showed when saved, are never to be written again."""
    folder, data = VERSION_1.with_name("version_2"), patients()
    fit = rp.load(folder / f"{kind}.json")
    then = json.loads((folder / "shown.json").read_text())[kind]
    # A pruning is now written by its rule, and a rounded cut with the comparison that is true.
    edits = [line.replace("prune(leaves=4)", "prune(0.01)") for line in fit.edits]
    assert [str(fit), str(fit.summary()), edits if fit._model.edits else []] == then["text"]
    assert fit.predict(data, type="node").tolist() == then["nodes"]
    if "short rules" in then:
        short_rules = rules(fit._briefly().labelled)["rule"], pd.Series(then["short rules"])
        actual, expected = (
            texts.str.replace("(?<=[<>])=", "", regex=True) for texts in short_rules
        )
        assert actual.tolist() == expected.tolist()
    assert_alike(fit, reloaded(fit, path), data)


def test_a_read_only_file_is_not_replaced(tmp_path):
    fit = fit_of("rpart_exp")
    for name, write in ("tree.json", fit.save), ("report.html", fit.report):
        (path := tmp_path / name).write_text("old")
        path.chmod(0o444)
        with pytest.raises(PermissionError, match="read-only"):
            write(path)
        assert path.read_text() == "old"


def test_a_new_file_has_the_usual_permissions(tmp_path):
    (usual := tmp_path / "usual").touch()
    fit_of("rpart_exp").save(tmp_path / "tree.json")
    assert (tmp_path / "tree.json").stat().st_mode == usual.stat().st_mode


@pytest.mark.filterwarnings("ignore::rpartpy.TreeWarning")
@settings(max_examples=20)
@given(
    seed=st.integers(0, 1000),
    terms=st.lists(st.sampled_from(simulated.COLUMNS * 3 + simulated.EXACT_TERMS), max_size=6),
    response=st.sampled_from(["y", "label"]),
    depth=st.integers(0, 3),
)
def test_random_fits_survive(path, seed, terms, response, depth):
    formula, data = f"{response} ~ {' + '.join(['z', *terms])}", simulated.frame(seed)
    new = simulated.frame(seed + 1, 60, new=True)
    cart = rp.rpart(formula, data, cp=0 if depth else 1, xval=2, seed=1)
    eager = {"alpha_merge": 0.5, "alpha_split": 0.9, "min_parent": 9, "min_child": 3}
    for fit in cart, cart.prune(np.inf), rp.chaid(formula, data, max_depth=depth, **eager):
        loaded = reloaded(fit, path)
        assert str(loaded.summary()) == str(fit.summary())
        pd.testing.assert_frame_equal(loaded.predict(new, "matrix"), fit.predict(new, "matrix"))


DAYS = pd.to_datetime(["2020-01-01", "2020-07-01", "2021-01-01"])
LEVELS = {
    "text": ["NaN", "é中\n"],
    "int": [-1, 2**70],
    "float": [0.1, np.inf, 1e20],
    "bool": [False, True],
    "mixed": [1, "b", 2.5],
    "decimal": [Decimal("1.10"), Decimal("2")],
    "uuid": [UUID(int=1), UUID(int=2)],
    "tuple": [(1, "a"), (2, "b")],
    "date": list(DAYS.date),
    "time": [datetime.time(9), datetime.time(17, 30, 0, 5)],
    "datetime": DAYS.to_pydatetime(),
    "timestamp": DAYS.as_unit("s"),
    "nanoseconds": DAYS.as_unit("ns") + pd.Timedelta(1, "ns"),
    "zoned": DAYS.tz_localize("Europe/Paris"),
    "utc": DAYS.tz_localize("UTC"),
    "timedelta": DAYS - DAYS[1],
    "period": DAYS.to_period("Q"),
    "int interval": pd.IntervalIndex.from_breaks([0, 1, 2], closed="left"),
    "float interval": pd.IntervalIndex.from_breaks([-np.inf, 1.0, 2.5]),
    "time interval": pd.IntervalIndex.from_breaks(DAYS),
}


@pytest.mark.parametrize("name", LEVELS)
@pytest.mark.filterwarnings("ignore:.* mixes numbers and text")
def test_levels_keep_their_type(name, path):
    levels = LEVELS[name]
    index = (
        levels if isinstance(levels, pd.Index) else pd.Index(levels, object, tupleize_cols=False)
    )
    column = pd.Categorical.from_codes(range(len(index)), index)
    data = pd.DataFrame({"x": column, "y": column})
    fit = rp.rpart("y ~ x", data, **FULL)
    loaded = reloaded(fit, path)
    assert repr(loaded.classes) == repr(fit.classes)
    assert loaded.predict(data, type="class").tolist() == data["y"].tolist()


def test_a_level_that_cannot_be_saved_leaves_the_old_file(tmp_path):
    colours = list(enum.Enum("Colour", "RED BLUE"))
    data = pd.DataFrame({"x": pd.Categorical(colours, colours), "y": [1, 2]})
    (path := tmp_path / "tree.json").write_text("old")
    with pytest.raises(TypeError, match=r"type Colour.*rename_categories"):
        rp.rpart("y ~ x", data, **FULL).save(path)
    assert path.read_text() == "old"


def test_the_deepest_formula_survives(path):
    data = pd.DataFrame({"x": [1.0, 2], "y": [1, 2]})
    fit = rp.rpart("y ~ " + "abs(" * 100 + "x" + ")" * 100, data, **FULL)
    assert reloaded(fit, path).predict(data).tolist() == [1, 2]


def test_no_rows_are_saved(path):
    sizes = []
    for copies in (1, 20):
        data = pd.concat([patients()] * copies).rename(index="secret{}".format)
        rp.rpart("pgtime ~ g2", data, weights=np.ones(len(data)), maxdepth=1, xval=0).save(path)
        assert "secret" not in path.read_text()
        sizes.append(path.stat().st_size)
    assert sizes[1] < sizes[0] + 100
    loaded = rp.load(path)
    for needs_rows in loaded.predict, loaded.residuals, loaded.xpred, lambda: loaded.design_matrix:
        with pytest.raises(ValueError, match="needs the training rows"):
            needs_rows()


def test_a_loaded_fit_draws_and_reports_the_same(path):
    for fit in fit_of("rpart_class"), fit_of("chaid_class"):
        loaded = reloaded(fit, path)
        assert loaded.rules().equals(fit.rules())
        assert loaded.summary().as_html() == fit.summary().as_html()
        drawn = [each.plot(ax=Figure().subplots()).texts for each in (fit, loaded)]
        assert list(map(repr, drawn[0])) == list(map(repr, drawn[1])) != []


def test_the_formula_is_only_a_label(path):
    document = json.loads((VERSION_1 / "rpart_class.json").read_text())
    document["fit"]["model"]["schema"]["formula"] = "not ( a formula"
    path.write_text(json.dumps(document | {"sha256": saving.checksum(document["fit"])}))
    original = rp.load(VERSION_1 / "rpart_class.json")
    assert rp.load(path).predict(patients()).equals(original.predict(patients()))


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    (path := tmp_path / "tree.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        fit_of("rpart_exp").save(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_saving_keeps_links_and_permissions(tmp_path):
    path, link, fit = tmp_path / "tree.json", tmp_path / "latest.json", fit_of("rpart_exp")
    path.touch(0o600)
    link.symlink_to(path)
    fit.save(link)
    assert (link.is_symlink(), path.stat().st_mode & 0o777) == (True, 0o600)
    assert str(rp.load(path)) == str(fit)
    with pytest.raises(FileNotFoundError, match="no folder"):
        fit.save(tmp_path / "absent" / "tree.json")
    with pytest.raises(ValueError, match="not a file"):
        fit.save(tmp_path)


def test_the_size_limit(path, monkeypatch):
    monkeypatch.setattr(saving, "MAX_SAVED_BYTES", 1000)
    with pytest.raises(ValueError, match="limit for a saved one is 1,000"):
        fit_of("rpart_exp").save(path)
    with pytest.raises(ValueError, match="over 1,000 bytes"):
        rp.load(VERSION_1 / "rpart_exp.json")


def test_layout_and_encoding_do_not_matter(path):
    document = json.loads((VERSION_1 / "chaid_class.json").read_text())
    path.write_text(json.dumps(document, indent=2, sort_keys=True), "utf-8-sig", newline="\r\n")
    assert str(rp.load(path)) == str(rp.load(VERSION_1 / "chaid_class.json"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: b"", "cut short"),
        (lambda text: pickle.dumps(text), "not JSON"),
        (lambda text: b"[1]", 'lacks "format"'),
        (lambda text: b"[" * 100_000, "nested too deeply"),
        (lambda text: text.replace(b'"version":1', b'"version":4'), "version 4.*Upgrade"),
        (lambda text: text.replace(b'"dropped":0', b'"dropped":1'), "has been edited"),
        (lambda text: text.replace(b'"dropped":0', b'"dropped":NaN'), "has been edited"),
    ],
)
def test_a_wrong_file_is_refused(change, message, path):
    path.write_bytes(change((VERSION_1 / "rpart_class.json").read_bytes()))
    with pytest.raises(ValueError, match=f"tree.json.*{message}"):
        rp.load(path)


def test_the_manual_names_every_field(path):
    by_name = ("columns", "codes", "cuts", "ranked")

    def fields(value):
        if isinstance(value, dict):
            yield from value
            items = [v for name, v in value.items() if name not in by_name]
        else:
            items = value if isinstance(value, list) else []
        for item in items:
            yield from fields(item)

    manual = (Path(__file__).parents[2] / "docs" / "saving.md").read_text()
    saved = [json.loads(fit_of(kind).save(path) or path.read_text()) for kind in KINDS]
    assert set(fields(saved)) <= set(re.findall(r'[`"](\w+)[`"]', manual))
