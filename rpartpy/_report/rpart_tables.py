"""An rpart fit as DataFrames, with R's columns."""

from typing import Any

import numpy as np
import pandas as pd

from rpartpy._cart import cptable
from rpartpy._cart.control import MAX_DEPTH
from rpartpy._cart.kernel import state
from rpartpy._cart.measures import importance, node_probabilities
from rpartpy._cart.result import Details
from rpartpy._document.blocks import Block, Heading, Listing, Paragraph
from rpartpy._document.cells import Worded
from rpartpy._report.class_columns import class_columns
from rpartpy._text.cp_values import format_cp_column
from rpartpy._text.edits import forced_sentence
from rpartpy._text.rpart_call import call_lines
from rpartpy._text.rpart_summary import level_directions
from rpartpy._text.rpart_text import count_line
from rpartpy._text.wording import branch_text, describe
from rpartpy._tree.model import Model


def cp_table(details: Details) -> pd.DataFrame:
    rows, columns = details.table.shape
    table = pd.DataFrame(
        details.table, range(1, rows + 1), list(cptable.COLUMNS[:columns]), copy=True
    )
    return table.astype({"nsplit": np.int64})


def format_cp_table(details: Details) -> pd.DataFrame:
    """Return the cp table for a document, in which each CP as printed gives its row's tree."""
    table = cp_table(details)
    cells = zip(format_cp_column(details.table), table["CP"], strict=True)
    return table.assign(CP=[Worded(text, cp, is_numeric=True) for text, cp in cells])


def further_values(model: Model, details: Details) -> dict[str, Any]:
    """What R keeps in yval2 after the value itself, by node."""
    if model.classes is not None:
        return class_columns(model, node_probabilities(model, details))
    return details.outputs


def frame(model: Model, details: Details) -> pd.DataFrame:
    tree, inner = model.tree, ~model.tree.is_leaf
    columns = {
        "var": model.split_names(at_leaves="<leaf>"),
        "n": model.n,
        "wt": model.weight,
        "dev": model.loss,
        "yval": model.value if model.classes is None else model.classes.decode(model.value),
        "complexity": details.complexity,
        "ncompete": np.diff(tree.split_start) - details.surrogates - inner,
        "nsurrogate": details.surrogates,
        **further_values(model, details),
    }
    return pd.DataFrame(columns, pd.Index(model.number, name="node")).take(tree.preorder)


def splits(model: Model, details: Details) -> pd.DataFrame:
    tree, rows, names = model.tree, [], []
    for node in tree.preorder[~tree.is_leaf[tree.preorder]].tolist():
        first, stop = tree.split_start[node : node + 2].tolist()
        middle = first + 1 + details.surrogates[node]
        for s in (first, *range(middle, stop), *range(first + 1, middle)):
            split = tree.splits.at(s)
            if len(split.breaks):
                ncat, index = (1 if split.branches[0] else -1), split.breaks[0]
            else:
                ncat, index = len(split.branches), level_directions(split)
            role = "primary" if s == first else "surrogate" if s < middle else "competitor"
            left = describe(model.split_condition(s, 0))
            names.append(model.schema.names[split.variable])
            figures = details.count[s], ncat, details.score[s], index, details.adj[s]
            rows.append((*figures, model.number[node], role, left))
    columns = ["count", "ncat", "improve", "index", "adj", "node", "role", "left"]
    return pd.DataFrame(rows, pd.Index(names, name="variable"), columns)


def stop_reasons(model: Model, details: Details) -> list[str | None]:
    rules = details.rules
    loosen = "Lower cp" if rules.cp > 0 else "Use a negative cp"
    fixed = {
        state.SPLIT: None,
        state.PURE: "pure: every row has the same response, so no argument would split it.",
        state.SMALL_RISK: f"cp: no split here could gain more than cp={rules.cp:g}. {loosen}.",
        state.PRUNED: "prune: its split was pruned away. Prune with a smaller cp"
        + (", from the unpruned fit, and repeat the edits." if model.edits else "."),
        state.SNIPPED: "snip: its split was snipped off. Use grow().",
        state.UNGROWN: "split: its parent was split with grow=False. Use grow().",
    }

    def reason(code: int, rows: int, complexity: float, depth: int) -> str | None:
        if code == state.MAXDEPTH:
            remedy = ". Raise maxdepth." if depth < MAX_DEPTH else ", the deepest allowed."
            return f"maxdepth: it is at depth {depth}{remedy}"
        if code == state.MINSPLIT:
            return f"minsplit: n={rows} is under minsplit={rules.minsplit}. Lower minsplit."
        if code == state.NO_CANDIDATE and rules.minbucket > 1:
            return (
                f"minbucket: no split that leaves minbucket={rules.minbucket} rows on each side "
                "improves the fit. Lower minbucket, or add predictors."
            )
        if code == state.NO_CANDIDATE:
            return "predictors: no split on any of them improves the fit. Add to the formula."
        if code != state.SMALL_GAIN:
            return fixed[code]
        if complexity < 1e-12 and "prune_by" in details.parms and not details.pruning_measure:
            return (
                "cp: its best splits change no predicted class, so they gain nothing. Use a "
                'negative cp, prune_by="gini", or a prior or loss in parms.'
            )
        return f"cp: its splits gain {complexity:.3g} each, not over cp={rules.cp:g}. {loosen}."

    columns = (details.reason, model.n, details.complexity, model.tree.depth)
    return list(map(reason, *(column.tolist() for column in columns)))


def summary_blocks(model: Model, details: Details) -> list[Block]:
    """The summary as tables, for Markdown, LaTeX and HTML."""
    nodes = frame(model, details).drop(columns=["ncompete", "nsurrogate"])
    nodes.insert(0, "condition", [branch_text(model, node) for node in model.tree.preorder])
    listed = splits(model, details).set_index("node")[["role", "left", "improve", "adj", "count"]]
    totals = importance(model, details)
    shares = pd.DataFrame({"importance": totals, "percent": 100 * totals / totals.sum()})
    blocks: list[Block] = [
        Heading(details.method.title),
        Paragraph(" ".join(map(str.strip, call_lines(details.call)))),
        Paragraph(f"{count_line(model)} {forced_sentence(model)}".strip()),
        Heading("Complexity table"),
        Listing(format_cp_table(details)),
        Heading("Nodes"),
        Listing(nodes.loc[:, ~nodes.columns.str.match(r"count\.|nodeprob|var$")]),
    ]
    if len(listed):
        blocks += [Heading("Variable importance"), Listing(shares.rename_axis("variable"))]
        renamed = {"left": "goes left", "improve": "improve or agree"}
        blocks += [Heading("Splits"), Listing(listed.rename(columns=renamed))]
    return blocks
