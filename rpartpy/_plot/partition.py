"""A tree over its training rows: rectangles for two predictors, or steps for one."""

import math
from collections.abc import Sequence
from itertools import cycle, product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from rpartpy._data.design import Design
from rpartpy._data.scale import SECONDS_PER_DAY, Kind
from rpartpy._data.schema import Variable
from rpartpy._document.cells import number_texts
from rpartpy._document.marks import GREY, INK, WHITE
from rpartpy._messages import listing
from rpartpy._plot.canvas import (
    LITERAL,
    add_legend,
    axes_for,
    name_axes,
    named_lines,
    next_curve,
    size_in_points,
)
from rpartpy._plot.palette import certainty, class_hues, has_ordered_classes, tint
from rpartpy._plot.sketch import SMALL, words
from rpartpy._text.wording import has_levels, value_codes
from rpartpy._tree.condition import Condition
from rpartpy._tree.model import Model
from rpartpy._tree.names import Names
from rpartpy._types import Floats

MOST_POINTS = 5_000  # a random sample stands for more rows than this
MOST_TICKS = 30
MOST_LEGEND_ROWS = 20
MARKERS = "o^sDvPX"
_PER_DAY = {Kind.DATE: 1, Kind.DATETIME: SECONDS_PER_DAY, Kind.INSTANT: SECONDS_PER_DAY}


class _Dimension:
    """One predictor as an axis. Levels stand at whole numbers, and dates at their days."""

    def __init__(self, variable: Variable, values: Floats, names: Names) -> None:
        self._variable, self._values, self._names = variable, values, names
        self._unit = _PER_DAY.get(variable.scale.kind, 1)
        known = values[np.isfinite(values)] / self._unit
        if has_levels(variable):
            self.limits = -0.5, len(names.levels(variable)) - 0.5
        elif len(known):
            margin = 0.04 * np.ptp(known) or 0.5
            self.limits = known.min() - margin, known.max() + margin
        else:
            raise ValueError(f"{variable.name!r} has no values to draw. Choose another predictor.")

    def points(self, rows: np.ndarray, random: np.random.Generator) -> Floats:
        jitter = random.uniform(-0.3, 0.3, len(rows)) if has_levels(self._variable) else 0
        return self._values[rows] / self._unit + jitter

    def spans(self, condition: Condition | None) -> list[tuple[float, float]]:
        if condition is None:
            return [self.limits]
        if not has_levels(self._variable):
            ends = np.clip(np.array(condition.intervals) / self._unit, *self.limits)
            return [(low, high) for low, high in ends]
        codes = np.array(value_codes(condition))
        runs = np.split(codes, np.flatnonzero(np.diff(codes) > 1) + 1)
        return [(run[0] - 0.5, run[-1] + 0.5) for run in runs if len(run)]

    def label(self, axis: Axis) -> None:
        variable = self._variable
        unit = " (seconds)" if variable.scale.kind is Kind.DURATION else ""
        axis.set_label_text(self._names.term(variable) + unit, **LITERAL)
        if has_levels(variable):
            labels = self._names.levels(variable)
            codes = range(0, len(labels), math.ceil(len(labels) / MOST_TICKS))
            shown = [labels[code] for code in codes]
            is_crowded = axis is axis.axes.xaxis and len(shown) * max(map(len, shown)) > 45
            axis.set_ticks(codes, shown, rotation=90 * is_crowded, **LITERAL)
        elif variable.scale.kind in _PER_DAY:
            axis.set_major_locator(locator := AutoDateLocator(maxticks=8))
            axis.set_major_formatter(ConciseDateFormatter(locator))


def draw_steps(model: Model, design: Design, x: int, ax: Axes | None) -> Axes:
    _check_axes(model, [x])
    across, paths = (
        _Dimension(model.schema.predictors[x], design.x[x], model.names),
        model.path_conditions(),
    )
    leaves = np.flatnonzero(model.tree.is_leaf).tolist()
    steps = sorted((*span, leaf) for leaf in leaves for span in across.spans(paths[leaf].get(x)))
    places, owners = [], []
    for (start, stop, leaf), following in zip(steps, [*steps[1:], steps[-1]], strict=True):
        is_broken = bool(following[0] > stop)
        places += [start, stop] + [np.nan] * is_broken
        owners += [leaf] * (2 + is_broken)
    ax, random = axes_for(ax), np.random.default_rng(0)
    rows, observed = _sample(design, random), None
    if model.classes is None:
        ax.plot(places, model.value[owners], linewidth=2, **next_curve(ax))
        name_axes(ax, y=model.value_name)
        observed = _observed_means(model, design, rows)
    elif len(model.class_names) == 2:
        ax.plot(places, model.probabilities[owners, 1], linewidth=2, **next_curve(ax))
        name_axes(ax, y=f"probability of {model.response_name} = {model.class_names[1]}")
        observed = design.y[0][rows] + random.uniform(-0.02, 0.02, len(rows))
    else:
        for name, hue, chances in zip(
            model.class_names, class_hues(model), model.probabilities.T, strict=True
        ):
            ax.plot(places, chances[owners], linewidth=2, color=hue, label=name)
        name_axes(ax, y="probability")
        _class_legend(model, ax, named_lines(ax))
    if observed is not None:
        size = _point_size(observed)
        ax.scatter(across.points(rows, random), observed, size, "#888888", alpha=0.5, linewidths=0)
    across.label(ax.xaxis)
    ax.set_xlim(across.limits)
    return ax


def draw_partition(model: Model, design: Design, x: int, y: int, ax: Axes | None) -> Axes:
    _check_axes(model, [x, y])
    across, up = (_Dimension(model.schema.predictors[j], design.x[j], model.names) for j in (x, y))
    paths, corners, owners = model.path_conditions(), [], []
    for leaf in np.flatnonzero(model.tree.is_leaf).tolist():
        spans = across.spans(paths[leaf].get(x)), up.spans(paths[leaf].get(y))
        for (left, right), (bottom, top) in product(*spans):
            corners.append([(left, bottom), (right, bottom), (right, top), (left, top)])
            owners.append(leaf)
    ax = axes_for(ax, (6.4, 4.8))
    regions = PolyCollection(corners, edgecolors=INK, linewidths=0.7, zorder=0.5)
    ax.add_collection(regions)
    random = np.random.default_rng(0)
    rows = _sample(design, random)
    points = np.column_stack([across.points(rows, random), up.points(rows, random)])
    if model.classes is not None:
        hues, depths, codes = class_hues(model), 0.35 * certainty(model), model.value.astype(int)
        regions.set_facecolor([tint(hues[codes[leaf]], depths[leaf]) for leaf in owners])
        _scatter_classes(model, points, design.y[0][rows], ax)
        labels = [model.class_names[codes[leaf]] for leaf in owners]
    else:
        regions.set_array(model.value[owners])
        _scatter_numbers(model, regions, points, _observed_means(model, design, rows), ax)
        labels = number_texts(model.value[owners], digits=3)
    across.label(ax.xaxis)
    up.label(ax.yaxis)
    ax.set(xlim=across.limits, ylim=up.limits)
    _label_regions(np.array(corners), labels, ax)
    return ax


def _sample(design: Design, random: np.random.Generator) -> np.ndarray:
    return random.choice(len(design), min(len(design), MOST_POINTS), replace=False)


def _observed_means(model: Model, design: Design, rows: np.ndarray) -> Floats | None:
    offset = 0 if design.offset is None else design.offset[rows]
    return design.y[0][rows] - offset if model.predicts == "mean" else None


def _label_regions(corners: Floats, labels: list[str], ax: Axes) -> None:
    """Each gets its prediction, upright or turned, if there is room."""
    per_unit = 0.85 * np.divide(size_in_points(ax), ax.viewLim.size)
    plate = {"facecolor": WHITE, "alpha": 0.85, "linewidth": 0, "boxstyle": "round,pad=0.15"}
    look: dict[str, Any] = LITERAL | {
        "ha": "center",
        "va": "center",
        "size": SMALL.size,
        "color": INK,
    }
    for own, label in zip(corners, labels, strict=True):
        room, text = np.ptp(own, axis=0) * per_unit, words(label, SMALL)
        for rotation, size in ((0, (text.width, text.height)), (90, (text.height, text.width))):
            if (room >= size).all():
                x, y = own.mean(axis=0)
                ax.text(x, y, label, rotation=rotation, bbox=plate, **look)
                break


def _check_axes(model: Model, axes: list[int]) -> None:
    names = [model.schema.names[j] for j in axes]
    if len(set(axes)) < len(axes):
        raise ValueError(f"x and y are both {names[0]!r}. Leave y out, or name another predictor.")
    used = np.unique(model.tree.primary_variables)
    if others := [model.schema.names[j] for j in used if j not in axes]:
        shape, these = ("steps", "that one") if len(axes) == 1 else ("rectangles", "those two")
        is_one_short = len(axes) == len(others) == 1
        remedy = (
            f"Name {others[0]!r} as y" if is_one_short else f"Prune it, or fit it on {these} alone"
        )
        raise ValueError(
            f"The tree also splits on {listing(others)}, so its leaves are not {shape} in "
            f"{' and '.join(map(repr, names))}. {remedy}."
        )


def _class_legend(model: Model, ax: Axes, entries: Sequence[tuple[Any, str]], **look: Any) -> None:
    shown, title = entries[:MOST_LEGEND_ROWS], model.response_name
    add_legend(ax, shown, title, loc="upper left", bbox_to_anchor=(1, 1), **look)


def _scatter_classes(model: Model, points: Floats, codes: Floats, ax: Axes) -> None:
    assert model.classes is not None
    hues, size, present = class_hues(model), _point_size(points), np.unique(codes).astype(int)
    x, y = points.T
    groups = [
        ax.scatter(
            x[codes == code],
            y[codes == code],
            s=size,
            color=hues[code],
            marker=marker,
            edgecolors=INK,
            linewidths=0.3 * has_ordered_classes(model),  # whose first colours are pale
        )
        for code, marker in zip(present, cycle(MARKERS), strict=False)
    ]
    entries = [
        (group, model.class_names[code]) for group, code in zip(groups, present, strict=True)
    ]
    _class_legend(model, ax, entries, markerscale=math.sqrt(30 / size))


def _scatter_numbers(
    model: Model, regions: PolyCollection, points: Floats, observed: Floats | None, ax: Axes
) -> None:
    """Points and rectangles share one scale, so a point that stands out is badly fitted."""
    values = model.value if observed is None else np.append(model.value, observed)
    regions.set(cmap="YlGnBu", norm=Normalize(values.min(), values.max()))
    fills = GREY if observed is None else regions.to_rgba(observed)
    x, y = points.T
    ax.scatter(x, y, s=_point_size(points), color=fills, edgecolors=INK, linewidths=0.4)
    ax.figure.colorbar(regions, ax=ax).set_label(model.value_name, **LITERAL)


def _point_size(points: Floats) -> float:
    return float(np.clip(8000 / len(points), 5, 24))
