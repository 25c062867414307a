import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from plot.figure_checks import assert_legible, texts
from shown_fits import AWKWARD_CLASSES, AWKWARD_NAME, NAMES, fit

import rpartpy as rp


@pytest.mark.parametrize("horizontal", [False, True])
@pytest.mark.parametrize("name", NAMES)
def test_no_text_is_overlapped_crossed_clipped_or_tiny(name, horizontal):
    ax = fit(name).plot(horizontal=horizontal, node_numbers=horizontal)
    assert_legible(ax)
    assert min(text.get_fontsize() for text in ax.texts) >= 6


@pytest.mark.parametrize("dpi", [72, 80, 96, 300])
@pytest.mark.parametrize("name", ["iris", "many levels", "chaid"])
def test_text_fits_at_other_resolutions(name, dpi):
    ax = fit(name).plot()
    ax.figure.set_dpi(dpi)
    assert_legible(ax)


def test_a_list_wraps_between_its_levels():
    lines = [text for text in texts(fit("many levels").plot()) if "Town" in text]
    assert len(lines) > 10
    assert all(line.endswith((",", "}")) for line in lines)


def test_kyphosis_has_rpart_plots_numbers():
    shown = texts(fit("kyphosis").plot(key=False))
    assert shown[:6] == ["yes", "no", "absent", "0.21", "100%", "Start >= 9"]
    assert shown[-3:] == ["present", "0.57", "9%"]


def test_leaves_share_a_baseline_in_printed_order():
    tree = fit("ptitanic")
    ax = tree.plot(node_numbers=True, key=False)
    places = {text.get_text(): text.get_position() for text in ax.texts}
    x, y = np.array([places[str(leaf)] for leaf in tree.rules().index]).T
    assert np.ptp(y) < 1e-9
    assert (np.diff(x) > 0).all()


def test_chaid_shows_counts_percentages_and_the_test():
    shown = texts(fit("chaid").plot())
    assert {"Node 0", "809", "61.80", "1,309", "female", "sex"} <= set(shown)
    assert {"chi-square = 365.887, df = 1", "adjusted p = 1.47e-81"} <= set(shown)


def test_the_dot_is_on_the_branch_that_missing_values_take():
    data = pd.DataFrame({"x": np.arange(100.0), "y": np.arange(100) < 30, "z": 1})
    assert not rp.rpart("y ~ x + z", data, xval=0).plot().collections[2].get_paths()
    data.loc[50, "x"] = np.nan
    tree = rp.rpart("y ~ x + z", data, method="class", xval=0)
    ax = tree.plot(node_numbers=True, key=False)
    taken = tree.predict(pd.DataFrame({"x": [np.nan]}), type="node").item()
    (label,) = (text for text in ax.texts if text.get_text() == str(taken))
    (dot,) = ax.collections[2].get_paths()
    assert dot.get_extents().intervalx.mean() == pytest.approx(label.get_position()[0])


def test_max_depth_folds_and_counts_what_is_hidden():
    ax = fit("ptitanic").plot(max_depth=1)
    assert_legible(ax)
    assert {"3 leaves", "7 leaves", "sex = male"} <= set(texts(ax))
    assert "age >= 9.5" not in texts(ax)


def test_text_follows_the_axes_when_they_shrink():
    figure, ax = pyplot.subplots(figsize=(8, 9))
    assert fit("ptitanic").plot(ax) is ax
    figure.set_size_inches(5, 6)
    assert_legible(ax)


def test_axes_too_small_to_read_draw_a_warning():
    with pytest.warns(rp.TreeWarning, match="Leave ax out"):
        fit("ptitanic").plot(pyplot.subplots(figsize=(2, 2))[1])


@pytest.mark.parametrize("name", ["awkward", "chaid awkward"])
def test_names_stay_text(name):
    ax = fit(name).plot()
    assert not any(text.get_parse_math() for text in ax.texts)
    assert all(word in " ".join(texts(ax)) for word in [*AWKWARD_CLASSES, AWKWARD_NAME, '"é"'])


def test_global_settings_are_left_alone():
    pyplot.figure()
    before = dict(matplotlib.rcParams)
    fit("iris").plot()
    assert dict(matplotlib.rcParams) == before


def test_too_many_leaves_are_refused_with_a_depth_that_works():
    data = pd.DataFrame({"x": np.arange(600.0), "y": np.arange(600.0)})
    tree = rp.rpart("y ~ x", data, cp=0, minsplit=2, xval=0)
    with pytest.raises(ValueError, match=r"600 leaves.*max_depth=6"):
        tree.plot()
    assert not pyplot.get_fignums()


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="max_depth"):
        fit("iris").plot(max_depth=-1)
    with pytest.raises(TypeError, match="Did you mean 'max_depth'"):
        fit("iris").plot(maxdepth=1)
    with pytest.raises(TypeError, match="one matplotlib Axes"):
        fit("iris").plot(pyplot.subplots(2)[1])
