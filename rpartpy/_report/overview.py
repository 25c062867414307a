"""The top of a tree as one short table, for a notebook."""

import pandas as pd

from rpartpy._document.blocks import Block, Listing, Paragraph
from rpartpy._report.rules import prediction_columns, share_header
from rpartpy._text.wording import branch_text
from rpartpy._tree.model import Model

MOST_NODES = 63
MOST_LEVELS = 12
INDENT = "·\N{EN SPACE}"


def overview(model: Model) -> list[Block]:
    tree = model.tree
    # Nodes are stored by depth, so the first ones are the top of the tree.
    nodes = tree.preorder[tree.preorder < MOST_NODES]
    conditions = [INDENT * tree.depth[t] + branch_text(model, t, MOST_LEVELS) for t in nodes]
    columns = {
        "condition": conditions,
        "n": model.n[nodes],
        **({"weight": model.weight[nodes]} if model.is_weighted else {}),
        share_header(model): 100 * model.weight[nodes] / model.weight[0],
        **prediction_columns(model, nodes),
        "": ["leaf" if is_leaf else "" for is_leaf in tree.is_leaf[nodes]],
    }
    table = Listing(pd.DataFrame(columns, pd.Index(model.number[nodes], name="node")))
    if len(tree) <= MOST_NODES:
        return [table]
    return [table, Paragraph(f"The top {MOST_NODES} of {len(tree):,} nodes. print() shows all.")]
