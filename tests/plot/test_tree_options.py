"""The options of `plot`."""

import json
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_rgb
from plot.figure_checks import assert_legible, boxes, texts
from shown_fits import NAMES, fit, load

import rpartpy as rp

RECORDED = json.loads(Path(__file__).with_name("rpart_plot.json").read_text())
FITS = {
    "two": ("survived ~ .", "ptitanic", {}),
    "three": ("Species ~ .", "iris", {}),
    "six": ("Type ~ Price + Country", "cu.summary", {}),
    "prior": ("Kyphosis ~ .", "kyphosis", {"parms": {"prior": [0.5, 0.5]}}),
    "loss": ("Kyphosis ~ .", "kyphosis", {"parms": {"loss": [[0, 1], [4, 0]]}}),
    "price": ("Price ~ .", "cu.summary", {}),
    "tiny": ("I(Mileage / 50000) ~ .", "cu.summary", {}),
    "weighted": ("Mileage ~ .", "cu.summary", {"weights": [0.5, 1.3, 2.9] * 39}),
    "survival": ("Surv(pgtime, pgstat) ~ .", "stagec", {}),
    "counts": ("skips ~ .", "solder", {"method": "poisson"}),
}


def node_texts(tree, **options):
    lines = [" ".join(own) for _, own in boxes(tree.plot(key=False, **options))]
    pyplot.close()
    return dict(zip(tree.nodes.index, lines, strict=True))


def lightness(colour):
    return np.dot(colour, [0.21, 0.72, 0.07])


@pytest.mark.parametrize("name", FITS)
def test_node_text_equals_rpart_plots(name):
    formula, data, options = FITS[name]
    tree = rp.rpart(formula, load(data), xval=0, **options)
    for case in RECORDED[name]:
        ours = node_texts(tree, **case["arguments"])
        theirs = [text.replace("\n", " ") for text in case["text"]]
        assert [ours[node] for node in tree.frame.index] == theirs, case["arguments"]


def test_weighted_rates_are_of_the_weight_where_r_divides_by_rows():
    tree = rp.rpart("Kyphosis ~ .", load("kyphosis"), weights=[0.5, 1.3, 2.9] * 27, xval=0)
    shown = [node_texts(tree, extra=extra)[1] for extra in (2, 3, 9)]
    assert shown == ["absent 110 / 127", "absent 17 / 127", "absent .86  .14"]


@pytest.mark.parametrize(
    ("type", "present", "absent", "box_count"),
    [
        (0, {"yes", "Start >= 9"}, {"< 9"}, 5),
        (1, {"yes", "Start >= 9"}, {"< 9"}, 9),
        (2, {"yes", "Start >= 9"}, {"< 9"}, 9),
        (3, {"Start >= 9", "< 9"}, {"yes"}, 5),
        (4, {"Start >= 9", "< 9"}, {"yes"}, 9),
        (5, {"Start", ">= 9", "< 9"}, {"yes", "Start >= 9"}, 9),
    ],
)
def test_each_type_writes_the_splits_as_rpart_plot_does(type, present, absent, box_count):
    ax = fit("kyphosis").plot(type=type, key=False)
    assert present <= set(texts(ax))
    assert not absent & set(texts(ax))
    assert len(boxes(ax)) == box_count
    heights = {text.get_text(): text.get_position()[1] for text in ax.texts}
    assert type not in (1, 2) or (heights["Start >= 9"] < heights["100%"]) == (type == 1)


@pytest.mark.parametrize("horizontal", [False, True])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {"type": type}) for name in ("regression", "rows stay") for type in (0, 1, 3, 4)),
        *(("chaid", {"type": type, "extra": 101}) for type in (3, 5)),
        *((name, {"leaves": "panel"}) for name in NAMES if name != "60 leaves"),
        *((name, {"target": "survived", "root": 2}) for name in ("chaid", "ptitanic")),
        ("chaid", {"target": "survived", "leaves": "panel"}),
    ],
)
def test_no_option_overlaps_its_text(name, options, horizontal):
    assert_legible(fit(name).plot(horizontal=horizontal, **options))


def test_box_plots_share_a_scale_and_stand_at_the_quartiles():
    data, tree = load("cu.summary"), fit("regression")
    medians = data["Price"].groupby(tree.predict(type="node")).median().sort_index()
    lines = tree.plot(leaves="panel").collections[3].get_segments()
    assert np.corrcoef(medians, [line[0, 1] for line in lines])[0, 1] == pytest.approx(-1)


def test_survival_panels_follow_the_curves():
    tree = fit("survival")
    drawn = tree.plot(leaves="panel").collections[3].get_segments()
    fallen = [line[20, 1] - line[0, 1] for line in drawn]  # a tenth of the way to 20 years
    expected = 1 - tree.survival(times=2)[2].sort_index()
    assert np.allclose(fallen / np.max(fallen), expected / expected.max())


def test_the_best_segment_of_a_rare_target_is_the_deepest():
    tree = rp.chaid("responded ~ .", load("subscription"))
    shown = boxes(tree.plot(target="Y", key=False))
    rates = tree.nodes["share.Y"]
    assert [lines[1] for _, lines in shown] == [f"{rate:.2%}" for rate in rates]
    assert np.corrcoef(rates, [lightness(fill) for fill, _ in shown])[0, 1] < -0.99


def test_eleven_leaves_can_be_read_on_a_slide():
    tree = rp.chaid("factor(skips > 0) ~ Opening + Mask + Solder", load("solder"), min_child=30)
    assert len(tree.rules()) >= 11
    ax = tree.plot(pyplot.figure(figsize=(13.33, 7.5)).add_axes((0, 0, 1, 1)), target=True)
    assert_legible(ax)
    assert min(text.get_fontsize() for text in ax.texts) >= 9


@pytest.mark.parametrize("inches", [(16, 6), (6, 12), (20, 20)])
@pytest.mark.parametrize("horizontal", [False, True])
def test_a_tree_fills_its_axes(inches, horizontal):
    ax = fit("kyphosis").plot(pyplot.subplots(figsize=inches)[1], horizontal=horizontal)
    assert_legible(ax)
    corners = np.concatenate([path.vertices for path in ax.collections[0].get_paths()])
    covered = np.ptp(ax.transData.transform(corners), axis=0)
    assert (covered > 0.8 * np.multiply(inches, 0.77) * ax.figure.dpi).all()


@pytest.mark.parametrize("is_late", [False, True])
def test_a_title_is_inside_the_saved_figure(is_late):
    ax = fit("kyphosis").plot(title=None if is_late else "Risk of $kyphosis$ " * 5)
    if is_late:
        ax.set_title("Risk of kyphosis")
    ax.figure.savefig(BytesIO())
    title = ax.title.get_window_extent()
    assert all(ax.figure.bbox.contains(*corner) for corner in title.corners())
    assert title.y0 > ax.bbox.y1


@pytest.mark.parametrize("has_axes", [False, True])
def test_font_size_is_that_of_the_main_text(has_axes):
    ax = fit("kyphosis").plot(
        pyplot.subplots(figsize=(9, 9))[1] if has_axes else None, font_size=12
    )
    assert_legible(ax)
    assert max(text.get_fontsize() for text in ax.texts) == pytest.approx(12, abs=0.02)


def test_root_shows_a_branch_under_its_rule():
    shown = texts(fit("ptitanic").plot(root=6, max_depth=1, key=False))
    assert shown[0] == "Node 6: sex = female and pclass = 3rd"
    assert {"17%", "5 leaves"} <= set(shown)
    assert "100%" not in shown


def test_label_gives_each_nodes_text():
    for tree in (fit("kyphosis"), fit("chaid")):
        shown = node_texts(tree, label=lambda node: f"#{node.name}\n${node.n}$")
        assert shown == {number: f"#{number} ${n}$" for number, n in tree.nodes["n"].items()}


def test_palettes():
    first, *_ = boxes(fit("iris").plot(palette=["red", "green", "blue"]))
    assert first[0][0] == 1 > first[0][1]
    fills = [fill for fill, _ in boxes(fit("regression").plot(palette="viridis", key=False))]
    assert fills[fit("regression").nodes["prediction"].argmax()] == to_rgb("#fde725")


def test_ordered_classes_darken_in_order_and_ordered_levels_read_as_ranges():
    answers = ["Much worse", "Worse", "Same", "Better", "Much better"]
    y = pd.Categorical.from_codes(np.arange(500) // 100, answers, ordered=True)
    x = pd.Categorical.from_codes(np.arange(500) // 25, list("abcdefghijklmnopqrst"), ordered=True)
    for grow in (rp.rpart, rp.chaid):
        ax = grow("y ~ x", pd.DataFrame({"y": y, "x": x}), xval=0).plot(extra=0, key=False)
        fills = {lines[-1]: lightness(fill) for fill, lines in boxes(ax)}
        assert (np.diff([fills[answer] for answer in answers]) < -0.05).all()
        assert any(text.endswith("a to d") for text in texts(ax))


def test_a_floating_code_is_no_end_of_a_range():
    x = np.tile([1, 2, 3, 4, 5, 6, 9], 100)
    types = {"x": rp.Floating(9)}
    tree = rp.chaid("y ~ x", pd.DataFrame({"y": x > 3, "x": x}), predictor_types=types)
    assert {"1 to 3", "4 to 6, 9"} <= set(texts(tree.plot()))


@pytest.mark.parametrize("shrink", [0, 1])
@pytest.mark.filterwarnings("ignore:With shrink=0")
def test_a_rate_shows_its_exposure(shrink):
    x = np.arange(300)
    data = pd.DataFrame({"x": x, "years": 2 + x % 7, "claims": x // 100 * (x % 3), "w": 1 + x % 2})
    tree = rp.rpart("cbind(years, claims) ~ x", data, weights="w", parms={"shrink": shrink}, xval=0)
    totals, shown = (data.years * data.w).groupby(tree.predict(type="node")).sum(), node_texts(tree)
    assert all(f"exposure {total:,} " in shown[node] for node, total in totals.items())


@pytest.mark.parametrize(("name", "response"), [("iris", "Species"), ("chaid means", "Ozone")])
def test_the_key_names_the_response(name, response):
    assert any(response in text for text in texts(fit(name).plot()))


def test_a_number_keeps_its_sign_when_a_label_wraps():
    for length in range(8, 30):
        tree = fit("kyphosis").with_labels({"Start": "the " + "v" * length})
        assert not any(text.endswith((">=", "<")) for text in texts(tree.plot(max_depth=1)))
        pyplot.close()
