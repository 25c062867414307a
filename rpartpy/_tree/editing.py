"""Making an edit, with either algorithm: on the fit itself, or on the tree of another sample."""

from dataclasses import replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from rpartpy._tree.edits import Division, Edit
from rpartpy._tree.model import Model
from rpartpy._tree.router import route_matrix
from rpartpy._tree.structure import Graft, Tree
from rpartpy._types import Floats, Ints, Mask


class Edited(NamedTuple):
    model: Model
    details: Any
    ends: Ints  # of all the fit's rows, in the sample or not; empty if it does not hold them

    def rows_under(self, node: int) -> Mask:
        return self.model.tree.holds(node)[self.ends]

    def ends_after(self, graft: Graft, leaf: int, branch: Tree, x: Floats) -> Ints:
        rows, ends = np.flatnonzero(self.ends == leaf), graft.home[self.ends]
        ends[rows] = graft.home[len(self.model.tree) + route_matrix(branch, x, rows)]
        return ends


class Editor(Protocol):
    """Each of these touches one branch alone."""

    def snip(self, before: Edited, nodes: list[int]) -> Edited: ...

    def grow(self, before: Edited, leaf: int) -> Edited: ...

    def split(self, before: Edited, leaf: int, division: Division, grows: bool) -> Edited | None:
        """None if the division leaves the node's rows in one piece."""


class Site(NamedTuple):
    """Where an edit was made: by the rows that met the nodes' conditions."""

    tree: Tree
    ends: Ints
    nodes: list[int]


def apply(editor: Editor, before: Edited, edit: Edit, nodes: list[int]) -> Edited | None:
    if edit.action == "grow":
        return editor.grow(before, nodes[0]) if before.model.tree.is_leaf[nodes[0]] else None
    snipped = editor.snip(before, nodes)
    if edit.division is None:
        return snipped
    return editor.split(snipped, nodes[0], edit.division, edit.grows)


def replay(editor: Editor, before: Edited, edit: Edit, site: Site, times: Ints) -> Edited:
    """Make the edit wherever this tree has the same segment. The model lists it if it had them all.

    Forcing the way down to the node would carry over splits that the held-out rows helped choose.
    """
    tree, nodes = before.model.tree, []

    def by_node(counts: Ints) -> Floats:
        return tree.accumulate(np.bincount(before.ends, counts, len(tree)).astype(np.float64))

    sizes = by_node(times)
    for node in site.nodes:
        shared = by_node(times * site.tree.holds(node)[site.ends])
        overlap = shared / (sizes + shared[0] - shared)
        if not node:
            nodes.append(0)
        elif overlap[1:].max(initial=0) > 0.5:
            nodes.append(1 + int(overlap[1:].argmax()))
    after = apply(editor, before, edit, nodes) if nodes else None
    if len(nodes) < len(site.nodes) or (after is None and edit.action == "split"):
        return after or before
    model, details, ends = after or before  # a node to be grown may be so already
    return Edited(replace(model, edits=(*model.edits, edit)), details, ends)


def routed(model: Model, details: Any, x: Floats) -> Edited:
    return Edited(model, details, route_matrix(model.tree, x))
