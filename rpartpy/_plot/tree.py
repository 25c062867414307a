"""The tree figure, as a sketch: cards, branches and key."""

import numpy as np

from rpartpy._document.marks import Sketch
from rpartpy._messages import whole_number
from rpartpy._plot.arrangement import Arrangement, Size
from rpartpy._plot.cards import Cards
from rpartpy._plot.key import key
from rpartpy._plot.sketch import BOLD, centred, column, words
from rpartpy._plot.subject import Style, Subject, View
from rpartpy._text.wording import path_rule

MAX_LEAVES, SUGGESTED_LEAVES = 500, 64
GREATEST_SCALE = 2.0  # beyond this, large Axes are filled by longer branches alone
WRAPS = (1, 0.6, 1.6)  # tried in turn, for Axes that are small for the tree

# In points.
MARGIN, KEY_GAP = 8.0, 12.0


def checked_view(subject: Subject, root: int, max_depth: int | None) -> View:
    depth = None if max_depth is None else whole_number("max_depth", max_depth)
    view = View.under(subject.model.tree, root, depth)
    if len(view.ends) > MAX_LEAVES:
        raise ValueError(
            f"The figure would have {len(view.ends):,} leaves, and the limit is {MAX_LEAVES}. Draw "
            f"the top of the tree with max_depth={view.depth_for(SUGGESTED_LEAVES)}, or prune it."
        )
    return view


def scale_in(sketch: Sketch, room: Size) -> float:
    return min(room[0] / sketch.width, room[1] / sketch.height)


def sketch_to_fill(
    subject: Subject, style: Style, view: View, room: Size, greatest: float = GREATEST_SCALE
) -> Sketch:
    """With the room's proportions, and with text as large as it allows, up to that scale."""
    tried = []
    for wrap in WRAPS:
        cards = Cards(subject, style._replace(wrap=wrap), view)
        tried.append((scale_in(sketch_tree(cards, view), room), cards))
        if tried[-1][0] >= min(greatest, 1.2):
            break
    scale, cards = max(tried, key=lambda each: round(each[0], 2))
    scale = min(scale, greatest)
    return sketch_tree(cards, view, (room[0] / scale, room[1] / scale))


def sketch_tree(cards: Cards, view: View, least: Size = (0, 0)) -> Sketch:
    """The branches are drawn out to reach the `least` size."""
    arrangement, root = Arrangement(cards, view), int(view.nodes[0])
    tree = arrangement.sketch()
    width, heading, legend = max(tree.width, least[0] - 2 * MARGIN), Sketch(), Sketch()
    if root:
        text = f"Node {cards.model.number[root]}: {path_rule(cards.paths[root], most_levels=12)}"
        heading = words(text, BOLD, wrap=max(width, 300) / 6.4)
    if cards.style.key:
        legend = key(cards, view, width)
    if any(least):
        others = sum(part.height + KEY_GAP for part in (heading, legend) if part.marks)
        tree = arrangement.sketch((width, least[1] - 2 * MARGIN - others))
    whole = column([heading, tree, legend], gap=KEY_GAP)
    return centred(whole, *np.maximum(least, (whole.width + 2 * MARGIN, whole.height + 2 * MARGIN)))
