import numpy as np
import pytest
from matplotlib import pyplot, rc_context
from matplotlib.text import Text
from shown_fits import AWKWARD_CLASSES, AWKWARD_NAME, fit, load

import rpartpy as rp


def tick_texts(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


def test_plotcp_has_the_labels_and_the_line_that_r_draws():
    tree = fit("ptitanic")
    ax = tree.plotcp()
    assert tick_texts(ax.xaxis) == ["Inf", "0.094", "0.018", "0.013", "0.011"]
    assert tick_texts(ax.child_axes[0].xaxis) == ["1", "2", "4", "6", "10"]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("cp", "X-val Relative Error")
    points, line = ax.lines
    assert list(points.get_ydata()) == list(tree.cptable.xerror)
    assert line.get_ydata()[0] == pytest.approx(0.548 + 0.02944, abs=1e-5)


def test_plotcp_options():
    ax = fit("ptitanic").plotcp(minline=False, upper="none")
    assert (len(ax.lines), ax.child_axes) == (1, [])
    top = fit("ptitanic").plotcp(upper="splits").child_axes[0]
    assert (top.get_xlabel(), tick_texts(top.xaxis)[0]) == ("number of splits", "0")


def test_rsq_and_meanvar_plot_the_tables():
    tree = fit("regression")
    apparent, held_out = tree.plot_rsq().lines
    assert np.allclose(apparent.get_ydata(), 1 - tree.cptable["rel error"])
    assert np.allclose(held_out.get_ydata(), 1 - tree.cptable["xerror"])
    leaves = tree.frame.query("var == '<leaf>'")
    ax = tree.plot_meanvar()
    drawn = {int(text.get_text()): text.get_position() for text in ax.texts}
    assert drawn == {node: (row.yval, row.dev / row.n) for node, row in leaves.iterrows()}
    assert ax.get_xlim()[0] < leaves.yval.min() < leaves.yval.max() < ax.get_xlim()[1]


def test_each_point_lies_in_one_rectangle_which_has_its_prediction():
    data = load("airquality").dropna()
    tree = rp.rpart("Ozone ~ Temp + Wind", data, xval=0)
    regions = tree.plot_partition("Temp", "Wind").collections[0]
    inside = np.array(
        [path.contains_points(data[["Temp", "Wind"]]) for path in regions.get_paths()]
    )
    assert (inside.sum(axis=0) == 1).all()
    assert np.allclose(regions.get_array()[inside.argmax(axis=0)], tree.predict())


@pytest.mark.parametrize(
    ("name", "x", "y"),
    [
        ("awkward", AWKWARD_NAME, "z"),
        ("dates", "when", "flag"),
        ("chaid dates", "flag", "when"),
        ("lone root", "Age", "Start"),
        ("19 classes", "a", "b"),
    ],
)
def test_rectangles_tile_the_plane(name, x, y):
    ax = fit(name).plot_partition(x, y)
    ax.figure.draw_without_rendering()
    area = sum(np.prod(path.get_extents().size) for path in ax.collections[0].get_paths())
    assert area == pytest.approx(np.prod(ax.viewLim.size))


def test_partition_refuses_what_it_cannot_show(tmp_path):
    with pytest.raises(ValueError, match="also splits on 'pclass'"):
        fit("ptitanic").plot_partition("age", "sex")
    with pytest.raises(ValueError, match="Did you mean 'Start'"):
        fit("kyphosis").plot_partition("Age", "start")
    with pytest.raises(ValueError, match="needs the training rows"):
        fit("kyphosis")._without_rows().plot_partition("Age", "Start")


def test_importance_bars_are_shares_of_the_total():
    importance = fit("ptitanic").variable_importance
    ax = fit("ptitanic").plot_importance(top=3)
    assert tick_texts(ax.yaxis) == list(importance.index[:3])
    assert np.allclose(ax.containers[0].datavalues, 100 * importance[:3] / importance.sum())
    assert fit("lone root").plot_importance().texts[0].get_text() == "The tree has no splits."


def test_gain_and_lift_pass_through_the_gains_table():
    table = fit("chaid").gains()
    ax = fit("chaid").plot_gains()
    assert np.allclose(ax.lines[0].get_xydata()[1:], table[["cum_n_pct", "cum_gain_pct"]])
    lift = np.interp(table.cum_n_pct, *ax.figure.axes[1].lines[0].get_data())
    assert np.allclose(100 * lift, table.cum_index_pct)
    assert len(fit("chaid").plot_gains(kind="lift").figure.axes) == 1


def test_gains_need_something_to_gain():
    with pytest.raises(ValueError, match="predicts rates"):
        fit("survival").plot_gains()
    with pytest.raises(ValueError, match="not above 0"):
        fit("chaid").plot_gains(newdata=load("ptitanic").query("survived == 'died'"))


def test_names_in_charts_are_not_read_as_mathematics():
    tree = fit("awkward")
    partition = tree.plot_partition(AWKWARD_NAME, "z")
    labels = [
        *tree.plot_importance().get_yticklabels(),
        tree.plot_gains().get_legend().get_title(),
        partition.xaxis.label,
        *partition.get_xticklabels(),
        *partition.get_legend().get_texts(),
    ]
    assert not any(label.get_parse_math() for label in labels)
    assert [label.get_text() for label in labels[-2:]] == tree.classes
    assert set(tree.classes) == set(AWKWARD_CLASSES)


def test_plotcp_marks_the_least_and_the_1_se_tree_among_200_rows():
    noise = np.random.default_rng(0).normal(size=900)
    tree = rp.rpart("skips ~ .", load("solder").assign(noise=noise), cp=0, minsplit=4, seed=1)
    ax, table = tree.plotcp(), tree.cptable
    ax.figure.draw_without_rendering()
    assert len(table) > 200
    marked = [marks.get_offsets()[0, 0] for marks in ax.collections[1:]]
    assert marked == [table.xerror.idxmin(), len(tree.prune("1se").cptable)]
    edges = np.ravel([label.get_window_extent().intervalx for label in ax.get_xticklabels()])
    assert (np.diff(edges) > 0).all()


def test_r_style_lines_show_on_dark_axes():
    with pyplot.style.context("dark_background"):
        drawn = fit("regression").plotcp(), fit("regression").plot_rsq()
    assert [ax.lines[0].get_color() for ax in drawn] == ["white"] * 2


def test_regions_are_labelled_with_their_predictions():
    ax = fit("iris").plot_partition("Petal.Length", "Petal.Width")
    places = [text.get_position() for text in ax.texts]
    rows = load("iris")[:3].assign(
        **dict(zip(["Petal.Length", "Petal.Width"], np.transpose(places), strict=True))
    )
    assert [text.get_text() for text in ax.texts] == list(fit("iris").predict(rows, "class"))


@pytest.mark.parametrize("grow", [rp.rpart, rp.chaid])
def test_one_predictor_gives_a_step_function(grow):
    tree = grow("skips ~ Panel", load("solder").assign(Panel=np.arange(900) // 30), xval=0)
    x, y = tree.plot_partition("Panel").lines[0].get_data()
    middles = load("solder")[: len(x) // 2].assign(Panel=(x[::2] + x[1::2]) / 2)
    assert len(x) > 2
    assert list(y[::2]) == list(y[1::2]) == list(tree.predict(middles))


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: fit("chaid").plot_gains(ax=ax),
        lambda ax: fit("chaid").plot_gains(ax=ax, kind="lift"),
        lambda ax: fit("chaid").plot_gains(ax=ax, revenue={"survived": 2}, expense=1),
        lambda ax: fit("chaid").evaluate().plot_gains(ax),
        lambda ax: fit("survival").plot_survival(ax=ax, nodes=[2, 3]),
        lambda ax: fit("regression").plot_rsq(ax),
        lambda ax: fit("regression").plotcp(ax),
    ],
)
def test_curves_laid_over_each_other_differ_in_colour(draw):
    ax = draw(draw(None))
    lines = [
        line for own in ax.figure.axes for line in own.lines if line.get_gid() == "rpartpy-curve"
    ]
    assert len({line.get_color() for line in lines}) == len(lines) > 1
    assert len(ax.figure.axes) <= 2


def test_percent_signs_are_kept_from_tex():
    tree = fit("chaid")
    with rc_context({"text.usetex": True}):
        drawn = [
            tree.plot(title="5%"),
            tree.plot_importance(),
            tree.plot_gains(label="5%"),
            tree.plot_gains(revenue=1),
            tree.evaluate().plot_gains(label="5%"),
        ]
        for ax in drawn:
            with_sign = [text for text in ax.figure.findobj(Text) if "%" in text.get_text()]
            assert with_sign
            assert not any(text.get_usetex() for text in with_sign)
