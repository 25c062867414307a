"""What a tree figure shows at each node: its box, and the words about its splits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal, NamedTuple

import numpy as np

from rpartpy._document.cells import counted
from rpartpy._document.marks import INK, START, WHITE, Font, Sketch
from rpartpy._plot.extras import extra_entries
from rpartpy._plot.node_tables import node_table, sketch_table
from rpartpy._plot.node_text import usual_entries
from rpartpy._plot.palette import RED, ink_on
from rpartpy._plot.panels import panels_of
from rpartpy._plot.shading import shading_of
from rpartpy._plot.sketch import BOLD, PLAIN, SMALL, TINY, boxed, column, row, words
from rpartpy._plot.subject import Style, Subject, View
from rpartpy._text import chaid_text
from rpartpy._text.wording import describe, has_levels, values_text
from rpartpy._tree.condition import Condition

MOST_LEVELS = 60  # named in one condition
SHORT_NAME = 12  # characters; CHAID repeats such a name on each branch of a number
SPACING = 1.5  # points between a box and the text above or below it
NOTE = SMALL._replace(colour=RED, weight="bold")


@dataclass(frozen=True)
class Card:
    """From the branch that leads to a node, to those that leave it."""

    sign: Sketch  # what the branch asks of the rows
    above: Sketch
    box: Sketch
    below: Sketch

    @cached_property
    def stacked(self) -> tuple[Sketch, float]:
        """Its parts in a column, and how far down that the middle of the box is."""
        head = column([self.sign, self.above], SPACING)
        middle = head.height + SPACING * bool(head.marks) + self.box.height / 2
        return column([head, self.box, self.below], SPACING), middle

    @cached_property
    def unsigned(self) -> "Card":
        return replace(self, sign=Sketch())


class Look(NamedTuple):
    """How splits are written."""

    inner_boxes: bool
    question: Literal["", "above", "below"] = ""  # with "yes" and "no" for its answers
    signs: Literal["", "first named", "values", "short named"] = ""

    @property
    def names_variable(self) -> bool:
        return self.signs in ("values", "short named")


# By rpart.plot's numbers for `type`.
LOOKS = (
    Look(False, question="below"),
    Look(True, question="above"),
    Look(True, question="below"),
    Look(False, signs="first named"),
    Look(True, signs="first named"),
    Look(False, signs="values"),
)


class Cards:
    """The nodes of `scope` in one style. They share its colours and scales in any figure."""

    def __init__(self, subject: Subject, style: Style, scope: View) -> None:
        self.subject, self.style, self.model = subject, style, subject.model
        self.look, is_chaid = _look(subject, style), subject.tests is not None
        is_plain = (style.type, style.extra, style.label) == (None, None, None)
        wants_lines = style.compact or style.enclosed or style.panels or style.target
        self.has_tables = is_chaid and is_plain and not wants_lines
        self.level_leaves = style.panels or not (is_chaid or style.enclosed)
        self.shading = shading_of(self.model, style, scope.nodes)
        self.paths = self.model.path_conditions(int(scope.nodes[-1]) + 1)
        self._panels = panels_of(subject, style, scope.ends, self.shading) if style.panels else None
        self._entries = (
            usual_entries(subject, style, scope.nodes)
            if style.extra is None
            else extra_entries(subject, style)
        )
        self._numbers_inside = style.enclosed or (is_chaid and is_plain)
        self._leaves = self.model.tree.accumulate(self.model.tree.is_leaf.astype(float))
        # A report tries many views of the same nodes.
        self._content, self._card = cache(self._new_content), cache(self._new_card)

    def deal(self, view: View) -> list[Card]:
        shape, nodes = view.shape, view.nodes.tolist()
        roles = list(zip(nodes, shape.is_leaf.tolist(), (shape.depth == 0).tolist(), strict=True))
        first = nodes[shape.preorder[shape.is_leaf[shape.preorder]][0]]
        # Boxes that stand on one line get one size: the leaves, or on a slide those of each depth.
        rows, sizes = (
            shape.depth if self.style.enclosed else shape.is_leaf * 1,
            np.zeros(len(nodes) + 1),
        )
        if self.style.enclosed or (self.level_leaves and not self._panels):
            for k in np.flatnonzero(rows).tolist():
                content = self._content(*roles[k])
                own = content.width if self.style.horizontal else content.height
                sizes[rows[k]] = max(sizes[rows[k]], own)
        pairs = zip(roles, sizes[rows].tolist(), strict=True)
        return [self._card(*role, size, role[0] == first) for role, size in pairs]

    def explanation(self) -> list[Sketch]:
        """The key's entries for what the boxes hold."""
        model, parts = self.model, []
        if self.has_tables and model.classes is not None:
            whole = "the weight" if model.is_weighted else "all rows"
            parts.append(
                f"The shaded row is the predicted class. Total gives the node's share of {whole}."
            )
        if self._panels:
            parts.append(self._panels.meaning)
        entries = [words(part, SMALL, START, wrap=45) for part in parts]
        if self.has_tables or self.style.label or (self._panels and not self.look.inner_boxes):
            return entries
        meanings = [entry.meaning for entry in self._entries]
        if self.style.horizontal or self.style.enclosed:
            return [*entries, words(f"Each box: {'; '.join(meanings)}", SMALL, START, wrap=70)]
        lines = [words(meaning, SMALL._replace(colour=INK), wrap=44) for meaning in meanings]
        return [*entries, boxed(column(lines), WHITE)]

    def colours(self, width: float) -> Sketch:
        """Their entry in the key, unless a chart's own axis says the same."""
        is_needless = self._panels and not (self.look.inner_boxes or self._panels.needs_key)
        return Sketch() if is_needless else self.shading.key(width)

    def _new_card(self, node: int, is_end: bool, is_top: bool, size: float, is_first: bool) -> Card:
        style, look, fill = self.style, self.look, self.shading.fill(node)
        least = (size, 0) if style.horizontal else (0, size)
        if style.enclosed:
            box = boxed(self._content(node, is_end, is_top), fill, least=least)
            return Card(Sketch(), Sketch(), box, Sketch())
        sign = Sketch() if is_top else self._sign(node)
        above, below, has_number = Sketch(), Sketch(), self._numbers_inside
        if is_end and self._panels:
            box, has_number = self._panels.panel(node, is_first or style.horizontal), True
        elif self.has_tables:
            table = node_table(self.subject, node, abs(style.digits or 3))
            box = sketch_table(f"Node {self.model.number[node]}", table, fill)
        elif is_end or look.inner_boxes:
            box = boxed(self._content(node, is_end, is_top), fill, least=least)
            if not is_end and look.question:
                question = self._question(node)
                above, below = (question, below) if look.question == "above" else (above, question)
        else:
            box, has_number = self._question(node) if look.question else Sketch(), False
        if not is_end and look.names_variable:
            if look.inner_boxes:
                below = column([self._variable(node, BOLD), *self._test(node, SMALL)])
            else:
                name = self._variable(node, BOLD._replace(colour=INK))
                box = boxed(column([name, *self._test(node, SMALL._replace(colour=INK))]), WHITE, 0)
        if (style.node_numbers or self.subject.tests is not None) and not has_number:
            number = words(str(self.model.number[node]), TINY)
            above = column([above, number])
        return Card(sign, above, box, column([below, *self._notes(node, is_end, SMALL, NOTE)]))

    def _new_content(self, node: int, is_end: bool, is_top: bool) -> Sketch:
        style, ink = self.style, ink_on(self.shading.fill(node))
        small, is_rate = SMALL._replace(colour=ink), style.target and self.subject.tests is not None
        lines = (
            style.label(node).split("\n")
            if style.label
            else [entry.text(node) for entry in self._entries]
        )
        font = (BOLD if is_rate and style.extra is None else PLAIN)._replace(colour=ink)
        wrap = None if style.label or self._entries[0].meaning != "predicted class" else 14
        parts = [words(lines[0], font, wrap=wrap and self._wrap(wrap, 2), hyphens=True)]
        parts += [words(line, font if style.label else small) for line in lines[1:]]
        if self._numbers_inside:
            parts.insert(0, words(f"Node {self.model.number[node]}", TINY._replace(colour=ink)))
        figures = row(parts, gap=7) if style.horizontal and not style.enclosed else column(parts)
        if not style.enclosed:
            return figures
        sign = Sketch() if is_top else self._sign(node, small._replace(weight="bold"))
        if style.horizontal:
            figures = row(parts, gap=5)
        onward = [] if is_end else [self._variable(node, small._replace(style="italic"), "by ")]
        italic = small._replace(style="italic")
        return column([sign, figures, *onward, *self._notes(node, is_end, italic, italic)])

    def _wrap(self, characters: int, if_horizontal: float = 1) -> float:
        return characters * self.style.wrap * (if_horizontal if self.style.horizontal else 1)

    def _condition(self, node: int) -> Condition:
        """What leads to `node`, with the levels that its rule lists."""
        own = self.model.condition(node)
        split = self.model.tree.primary(self.model.tree.parent[node])
        levels = self.paths[node][split.variable].levels or own.levels
        return replace(own, levels=levels, missing=own.missing and own.variable.has_gaps)

    def _question(self, node: int) -> Sketch:
        condition = self._condition(self.model.tree.children(node)[0])
        return words(describe(condition, MOST_LEVELS, brief=True), BOLD, wrap=self._wrap(24))

    def _sign(self, node: int, font: Font | None = None) -> Sketch:
        signs, condition = self.look.signs, self._condition(node)
        if not signs:
            return Sketch()
        is_named = signs == "first named" and not self.model.tree.branch(node)
        if signs == "short named" and condition.intervals and not has_levels(condition.variable):
            is_named = len(condition.name) <= SHORT_NAME
        text = (
            describe(condition, MOST_LEVELS, brief=True)
            if is_named
            else values_text(condition, MOST_LEVELS)
        )
        font = font or (BOLD if signs == "first named" else PLAIN)
        return words(text, font, wrap=self._wrap(20 if self.has_tables else 16, 1.6))

    def _variable(self, node: int, font: Font, lead: str = "") -> Sketch:
        name = self.model.predictor_names[self.model.tree.primary(node).variable]
        return words(lead + name, font, wrap=self._wrap(26))

    def _test(self, node: int, font: Font) -> list[Sketch]:
        if self.subject.tests is None:
            return []
        statistic, df, p_value = chaid_text.split_figures(self.subject.tests, node)
        lines: Sequence[str] = [p_value.replace("adjusted", "adj.")]
        if self.has_tables:
            lines = [statistic, df] if self.style.horizontal else [f"{statistic}, {df}"]
            lines = [*lines, p_value]
        return [words(line, font) for line in lines]

    def _notes(self, node: int, is_end: bool, folded: Font, font: Font) -> list[Sketch]:
        model = self.model
        if is_end and not model.tree.is_leaf[node]:
            return [words(counted(int(self._leaves[node]), "leaf", "leaves"), folded)]
        notes = ["forced" * bool(model.forced[node]), self.subject.notes.get(model.number[node])]
        return [words(line, font) for line in ", ".join(filter(None, notes)).splitlines()]


def _look(subject: Subject, style: Style) -> Look:
    if style.type is not None:
        return LOOKS[style.type]
    if style.panels:
        return LOOKS[5]
    if style.enclosed:
        return Look(True, signs="values")
    return LOOKS[2] if subject.tests is None else Look(True, signs="short named")
