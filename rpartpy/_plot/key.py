"""The key under a tree: what its numbers, colours and marks mean."""

from rpartpy._document.marks import START, Dot, Sketch
from rpartpy._plot.cards import NOTE, Cards
from rpartpy._plot.shading import SWATCH
from rpartpy._plot.sketch import SMALL, column, flow, row, words
from rpartpy._plot.subject import View
from rpartpy._report.rules import marked_branch, meets_gaps
from rpartpy._tree.structure import NONE

LEAST_WIDTH = 300.0
CHARACTER_WIDTH = 4.9  # of small text, with some to spare


def key(cards: Cards, view: View, width: float) -> Sketch:
    width, entries = max(width, LEAST_WIDTH), cards.explanation()
    taken = sum(entry.width + 12 for entry in entries)
    room = width - taken if width - taken > 0.55 * LEAST_WIDTH else width
    notes = column([cards.colours(room), *_missing_notes(cards, view, room)], 2, START)
    legend = words(cards.subject.legend, NOTE, wrap=60) if cards.subject.legend else Sketch()
    return column([legend, flow([*entries, notes], width, gap=12, line_gap=5)], gap=10)


def _missing_notes(cards: Cards, view: View, width: float) -> list[Sketch]:
    model, inner = cards.model, view.nodes[~view.shape.is_leaf].tolist()
    with_gaps = [node for node in inner if meets_gaps(model, node)]
    stops = [node for node in with_gaps if marked_branch(model, node) == NONE]
    unless = ", unless a surrogate places them" * bool((model.tree.routes[with_gaps] > 1).any())
    notes, wrap = [], int(width / CHARACTER_WIDTH)
    if len(stops) < len(with_gaps):
        dot = Sketch(SWATCH, SWATCH, [Dot(SWATCH / 2, 0.7 * SWATCH)])
        text = words(f"missing values go this way{unless}", SMALL, START, wrap)
        notes.append(row([dot, text], gap=2, align=START))
    if any(model.is_partly_listed(node, cards.paths[node]) for node in inner):
        notes.append(words("a level new to a split counts as missing", SMALL, START, wrap))
    if stops:
        names = {model.predictor_names[model.tree.primary(node).variable]: 0 for node in stops}
        note = f"missing values of {', '.join(names)} stop at a split with no dot{unless}"
        notes.append(words(note, SMALL, START, wrap))
    return notes
