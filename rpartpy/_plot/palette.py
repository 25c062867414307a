"""Colours: hue for the class, depth for certainty or size."""

from collections.abc import Callable
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Colormap, LinearSegmentedColormap, is_color_like, to_hex, to_rgb

from rpartpy._document.marks import INK, WHITE
from rpartpy._messages import unknown
from rpartpy._tree.model import Model
from rpartpy._types import Floats

Palette = Colormap | tuple[str, ...] | None
Ramp = Callable[[float], str]  # from 0 to 1

# Okabe and Ito's palette, then colours from Paul Tol's: both made for colour-blind readers.
HUES = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442",
    "#777777", "#882255", "#999933", "#332288", "#44aa99", "#cc6677", "#117733",
    "#ddcc77", "#aa4499", "#bbcc33", "#ffaabb", "#99ddff", "#663333",
)  # fmt: skip
BLUE, RED = HUES[0], HUES[5]
LINE_HUES = tuple(hue for hue in HUES if hue != "#f0e442")  # too pale for a line or for text
PALEST, DEEPEST = 0.1, 0.56  # black text stays legible on the deepest tint of every hue
_IN_ORDER, _ORDERED_SPAN = "YlGnBu", (0.1, 0.8)
_MOST_LISTED = 20  # a colour map of no more colours is a list of them


def read_palette(palette: Any) -> Palette:
    if palette is None or isinstance(palette, Colormap):
        return palette
    if isinstance(palette, str):
        if palette not in colormaps:
            raise unknown("colour map in palette:", palette, list(colormaps))
        return colormaps[palette]
    colours = list(palette) if np.iterable(palette) else [palette]
    if not (colours and all(map(is_color_like, colours))) or isinstance(palette, dict):
        raise ValueError(
            'palette must be a colour map such as "viridis", or a list of colours such as '
            f'["tomato", "#0072b2"], not {palette!r:.60}.'
        )
    return tuple(map(to_hex, colours))


def tint(hue: str, depth: float) -> str:
    """`hue` on white, from nearly white at depth 0."""
    strength = PALEST + (DEEPEST - PALEST) * depth
    red, green, blue = (1 - strength * (1 - channel) for channel in to_rgb(hue))
    return to_hex((red, green, blue))


def ink_on(fill: str) -> str:
    luminance = np.array(to_rgb(fill)) ** 2.2 @ [0.2126, 0.7152, 0.0722]
    return INK if luminance > 0.3 else "#000000" if luminance > 0.18 else WHITE


def ramp_of(palette: Palette) -> Ramp:
    if palette is None or (isinstance(palette, tuple) and len(palette) == 1):
        return partial(tint, palette[0] if palette else BLUE)
    scale = (
        LinearSegmentedColormap.from_list("", palette) if isinstance(palette, tuple) else palette
    )
    return lambda place: to_hex(scale(float(place)))


def has_ordered_classes(model: Model) -> bool:
    return model.classes is not None and model.classes.ordered and len(model.classes.levels) > 2


def class_hues(model: Model, palette: Palette = None) -> list[str]:
    """A hue per class. When there are too few, the predicted classes choose first."""
    count = model.probabilities.shape[1]
    if isinstance(palette, tuple):
        if len(palette) < count:
            raise ValueError(
                f"palette has {len(palette)} colours for {count} classes. Give one for each, or a "
                'colour map such as "viridis".'
            )
        return list(palette[:count])
    if palette is not None and count <= palette.N <= _MOST_LISTED:
        return [to_hex(palette(code)) for code in range(count)]
    if palette is not None:
        return list(map(ramp_of(palette), np.linspace(0, 1, count)))
    if has_ordered_classes(model):
        return list(map(ramp_of(colormaps[_IN_ORDER]), np.linspace(*_ORDERED_SPAN, count)))
    codes = np.arange(count)
    if count > len(HUES):
        codes = np.argsort(~np.isin(codes, model.value), kind="stable")
    hues = dict(zip(codes.tolist(), cycle(HUES), strict=False))
    return [hues[code] for code in range(count)]


def certainty(model: Model) -> Floats:
    """How far each node's predicted class is from a guess, from 0 to 1."""
    chance = 1 / max(2, int(np.count_nonzero(model.class_weights[0])))
    own = model.probabilities[np.arange(len(model.value)), model.value.astype(np.intp)]
    return ((own - chance) / (1 - chance)).clip(0, 1)
