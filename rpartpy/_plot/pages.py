"""A tree on as many pages or slides as it takes to show every leaf legibly."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rpartpy._document.marks import Sketch
from rpartpy._plot.arrangement import Arrangement, Size
from rpartpy._plot.cards import Cards
from rpartpy._plot.sketch import centred
from rpartpy._plot.subject import Style, Subject, View
from rpartpy._plot.tree import scale_in, sketch_tree
from rpartpy._types import Mask

MOST_LEAVES = 2_000  # a larger tree is drawn down to the depth that has about `TOP_LEAVES`
TOP_LEAVES = 64
MOST_STRETCH = 1.4


class Medium(NamedTuple):
    room: Size  # in points
    least_scale: float
    most_ends: int  # more than this never fit, and are not tried
    greatest_scale: float | None = None  # with one, a figure is drawn out to fill the room


PAGE = Medium((480, 600), 0.76, 60)
SLIDE = Medium((900, 420), 1.0, 30, 1.6)
SCREEN = Medium((620, np.inf), 0.85, MOST_LEAVES)


class Part(NamedTuple):
    view: View
    sketch: Sketch


def whole_view(subject: Subject) -> View:
    view = View.under(subject.model.tree)
    if len(view.ends) <= MOST_LEAVES:
        return view
    return View.under(subject.model.tree, max_depth=max(1, view.depth_for(TOP_LEAVES)))


class Pager:
    """Tries the `styles` in turn. Where none fits, branches go on in figures of their own."""

    def __init__(self, subject: Subject, styles: Sequence[Style], medium: Medium) -> None:
        self._tree, self._medium, self._scope = subject.model.tree, medium, whole_view(subject)
        self._choices = [Cards(subject, style, self._scope) for style in styles]

    def whole(self) -> Part:
        return self._best(self._scope, self._choices)[0]

    def parts(self) -> Iterator[Part]:
        if len(self._scope.ends) <= self._medium.most_ends:
            part, fits = self._best(self._scope, self._choices)
            if fits:
                yield part
                return
        self._choices = [cards for cards in self._choices if not cards.has_tables]
        folded = np.zeros(len(self._tree), bool)
        self._fold(0, folded)
        for root in [0, *self._tree.preorder[folded[self._tree.preorder]].tolist()]:
            yield self._best(self._view(root, folded), self._choices)[0]

    def _fold(self, node: int, folded: Mask) -> None:
        """Fold away the largest branches that fit a figure, until what is left does too."""
        children = [child for child in self._tree.children(node) if self._is_split(child)]
        if not children or self._fits(self._view(node, folded)):
            return
        for child in children:
            self._fold(child, folded)
        children.sort(key=lambda child: len(self._view(child, folded).nodes))
        while children and not self._fits(self._view(node, folded)):
            folded[children.pop()] = True

    def _is_split(self, node: int) -> bool:
        below = self._tree.children(node)
        return bool(below) and below[0] <= self._scope.nodes[-1]

    def _view(self, root: int, folded: Mask) -> View:
        shown, level = np.zeros(len(self._tree), bool), [root]
        while level:
            shown[level] = True
            inner = (t for t in level if self._is_split(t) and (t == root or not folded[t]))
            level = [child for node in inner for child in self._tree.children(node)]
        return View.of(self._tree, shown)

    def _fits(self, view: View) -> bool:
        medium = self._medium
        width, height = np.divide(medium.room, medium.least_scale)
        return len(view.ends) <= medium.most_ends and any(
            not Arrangement(cards, view).exceeds((width, height))
            and scale_in(sketch_tree(cards, view), medium.room) >= medium.least_scale
            for cards in self._choices
        )

    def _best(self, view: View, choices: list[Cards]) -> tuple[Part, bool]:
        """The first that fits, or else the one that comes nearest."""
        medium, tried = self._medium, []
        for cards in choices:
            sketch = sketch_tree(cards, view)
            tried.append((scale_in(sketch, medium.room), cards, sketch))
            if tried[-1][0] >= medium.least_scale:
                break
        scale, cards, sketch = max(tried, key=lambda each: each[0])
        if medium.greatest_scale:
            room = np.divide(medium.room, min(scale, medium.greatest_scale))
            width, height = np.minimum(room, MOST_STRETCH * np.array([sketch.width, sketch.height]))
            sketch = centred(sketch_tree(cards, view, (width, height)), *room)
        return Part(view, sketch), scale >= medium.least_scale
