"""Cards in their places, joined by branches."""

import numpy as np

from rpartpy._document.marks import Dot, Group, Line, Sketch
from rpartpy._plot.cards import SPACING, Cards
from rpartpy._plot.layout import Layout, Reach, lay_out
from rpartpy._plot.sketch import SMALL, words
from rpartpy._plot.subject import View
from rpartpy._report.rules import marked_branch
from rpartpy._tree.structure import NONE

# In points.
DROP = 10.0  # from a bar to the nodes that hang from it
ANSWER_DROP = 24.0  # the same, with room for "yes" along it

Size = tuple[float, float]


class Arrangement:
    def __init__(self, cards: Cards, view: View) -> None:
        self._cards, self._view, self._dealt = cards, view, cards.deal(view)
        shape, style = view.shape, cards.style
        # A leaf that falls to the last row leaves its sign by the fork.
        falls = shape.is_leaf & (shape.depth < shape.depth[-1]) & cards.level_leaves
        self._signs = np.array([(card.sign.width, card.sign.height) for card in self._dealt])
        self._signs *= falls[:, None] & (not style.horizontal)
        pairs = zip(self._dealt, self._signs[:, 1], strict=True)
        stacked = [(card.unsigned if is_apart else card).stacked for card, is_apart in pairs]
        self._stacks, middles = zip(*stacked, strict=True)
        width, height = np.array([(stack.width, stack.height) for stack in self._stacks]).T
        # The anchor is the box's middle. On a slide it is the edge that the connector meets, which
        # makes the connectors of siblings turn at one place.
        left = width / 2 * (not (style.enclosed and style.horizontal))
        top = np.array(middles) * (style.horizontal or not style.enclosed)
        self._sideways = Reach(left, width - left)
        self._upright = Reach(top, np.maximum(height - top, 0))
        margins = (width - [card.box.width for card in self._dealt]) / 2
        self._ports = Reach(*(self._sideways - margins)) if style.horizontal else self._upright

    def exceeds(self, room: Size) -> bool:
        """A quick sign that the sketch cannot fit."""
        layout, order = self._layout((0, 0)), -1 if self._cards.style.horizontal else 1
        return bool(np.greater([np.ptp(layout.across), np.ptp(layout.along)][::order], room).any())

    def sketch(self, least: Size = (0, 0)) -> Sketch:
        """The branches are drawn out to reach the `least` size."""
        layout, (nodes, shape) = self._layout(least), self._view
        x, y = layout.across, layout.along
        x, y = (y, x) if self._cards.style.horizontal else (x, y)
        owners = nodes.tolist(), np.append(NONE, nodes[shape.parent[1:]]).tolist()
        loose, left, top = Sketch(), x - self._sideways.before, y - self._upright.before
        for k in np.flatnonzero(~shape.is_leaf).tolist():
            fork = self._fork(k, layout)
            loose.marks.append(Group(0, 0, fork, owners[0][k], owners[1][k], is_fork=True))
        loose.marks += map(Group, left, top, self._stacks, *owners)
        start = np.minimum(left, x - self._signs[:, 0] / 2).min()
        stop = (x + np.maximum(self._sideways.after, self._signs[:, 0] / 2)).max()
        whole = Sketch(stop - start, (y + self._upright.after).max() - top.min())
        whole.place(loose, -start, -top.min())
        return whole

    def _layout(self, least: Size) -> Layout:
        cards, shape, level = self._cards, self._view.shape, self._cards.level_leaves
        gap = 12.0 if cards.has_tables or cards.style.panels else 6.0
        drops = np.full(len(shape), DROP + 4 * cards.style.enclosed)
        if cards.style.horizontal:
            drops[0] = ANSWER_DROP if cards.look.question else drops[0]
            return lay_out(
                shape, self._upright, self._sideways, gap - 2, 6, drops, level, least[::-1]
            )
        drops[0] += 2
        return lay_out(
            shape, self._sideways, self._upright, gap, 4, drops, level, least, self._signs
        )

    def _fork(self, k: int, layout: Layout) -> Sketch:
        """Right-angled lines from a card to its children, and a dot where missing values go."""
        across, along, bar, style = layout.across, layout.along, layout.fork[k], self._cards.style
        sketch, order, children = (
            Sketch(),
            -1 if style.horizontal else 1,
            self._view.shape.children(k),
        )
        marked = marked_branch(self._cards.model, self._view.nodes[k])

        def line(start: tuple[float, float], extent: tuple[float, float]) -> None:
            (x, y), (width, height) = start[::order], extent[::order]
            sketch.marks.append(Line(x, y, width, height))

        line((across[k], bar), (0, along[k] + self._ports.after[k] - bar))
        line((across[children[0]], bar), (across[children[-1]] - across[children[0]], 0))
        for branch, child in enumerate(children):
            start, stop = bar, along[child] - self._ports.before[child]
            if self._signs[child, 1]:
                sign, top = self._dealt[child].sign, layout.row_start[child]
                line((across[child], bar), (0, top - bar))
                sketch.place(sign, across[child] - sign.width / 2, top)
                start = top + sign.height + SPACING
            line((across[child], start), (0, stop - start))
            if branch == marked:
                place = stop - DROP / 2 if style.enclosed else bar + DROP / 2
                sketch.marks.append(Dot(*(across[child], place)[::order]))
        if self._cards.look.question and not k:
            _answer(sketch, layout, style.horizontal)
        return sketch


def _answer(sketch: Sketch, layout: Layout, horizontal: bool) -> None:
    """Write "yes" and "no" on the outer sides of the first branches."""
    for child, answer in ((1, "yes"), (2, "no")):
        text, place = words(answer, SMALL), layout.across[child]
        if horizontal:
            sketch.place(text, layout.fork[0], place - text.height - 2 if child == 1 else place + 1)
        else:
            sketch.place(text, place - text.width - 4 if child == 1 else place + 4, layout.fork[0])
