"""What a report says of one algorithm alone: rpart's settings and cp table, and CHAID's tests."""

import numpy as np

from rpartpy._cart import cptable, result
from rpartpy._cart.kernel.state import PRUNED, SNIPPED
from rpartpy._chaid import details as chaid
from rpartpy._document.blocks import Block, Heading, Listing, Paragraph
from rpartpy._document.cells import counted
from rpartpy._report.chaid_summary import splits_table
from rpartpy._report.design_sentences import list_design_features
from rpartpy._report.procedures import describe_score_test
from rpartpy._report.rpart_tables import format_cp_table
from rpartpy._text.edits import forced_sentence
from rpartpy._tree.model import Model


def rpart_settings(details: result.Details) -> dict[str, object]:
    """The control values, and the call's other arguments as it echoes them."""
    given = details.call
    others = {name: given[name] for name in given if name not in ("formula", "data", "control")}
    seed = {"seed": details.seed} if details.is_cross_validated else {}
    return {"method": details.method.name} | seed | others | details.rules._asdict()


def rpart_edits(details: result.Details) -> str:
    """What was done to the tree after it was grown."""
    done = [
        word for word, code in (("pruned", PRUNED), ("snipped", SNIPPED)) if code in details.reason
    ]
    return f"It was then {' and '.join(done)}." if done else ""


def cp_section(model: Model, details: result.Details) -> list[Block]:
    table = format_cp_table(details)
    text = (
        "Each row is the tree pruned at that complexity, CP; the last is the tree in this report. "
        "Its rel error is its error on the training rows, relative to a tree with no splits."
    )
    if details.table[0, cptable.NSPLIT]:
        text += " Forced splits are never pruned, so every row keeps them."
    if not details.is_cross_validated:
        text += " This tree has no cross-validated errors, so there is no 1-SE choice."
        return [Heading("Pruning"), Paragraph(text), Listing(table)]
    text += " The xerror is the same for held-out rows, and xstd is its standard error."
    if details.std_errors is not None and not model.schema.sample_design.is_complex:
        text += (
            " That is R's xstd, whose formula is exact only for frequencies. The Error section's "
            "standard errors take each row as one observation."
        )
    if details.parms.get("r_loss_order"):
        text += " As in R, the held-out errors were priced by the transposed costs."
    if not details.lists_every_tree:
        text += " The larger trees that were pruned away are not listed."
        return [Heading("Pruning"), Paragraph(text), Listing(table)]
    rows = {"1-SE": cptable.one_se_row(details.table), "least": cptable.best_row(details.table)}
    table["choice"] = [
        ", ".join(name for name, chosen in rows.items() if chosen == row)
        for row in range(len(table))
    ]
    cp, splits = table["CP"].iloc[rows["1-SE"]], details.table[rows["1-SE"], cptable.NSPLIT]
    text += (
        " The 1-SE rule takes the smallest tree whose xerror is within one xstd of the least: here "
        f"the one with {counted(int(splits) + 1, 'leaf', 'leaves')}, at CP = {cp}."
    )
    return [Heading("Pruning"), Paragraph(text), Listing(table)]


def tests_section(model: Model, details: chaid.Details) -> list[Block]:
    heading, alpha = Heading("Tests"), f"{details.settings.alpha_split:g}"
    if len(model.tree) == 1:
        text = "No predictor met the conditions for a split of the root."
        return [Paragraph("No split is left." if details.stops[0] == "snipped" else text)]
    rules, forced = details.settings.rules, details.settings.first_split
    text = ""
    if forced is not None and not model.forced[0]:
        name = model.predictor_names[forced]
        text = f"The split of the root on {name} was forced, whatever its p. "
    if model.forced.any():
        text += f"{forced_sentence(model)} "
    if np.isnan(details.log_p[model.forced]).any():
        text += "Groups that were chosen by hand have no p. "
    merging = "after merging the categories that do not differ"
    if rules.algorithm == "exhaustive":
        merging = "with its categories merged to the most significant stage"
    elif rules.alpha_merge == 1:
        merging = "with only undersized categories merged"
    text += (
        f"Each {'other ' * bool(text)}split is the node's most significant test of a "
        f"predictor against the response, {merging}. It needs "
        f"{'an adjusted' if rules.bonferroni else 'a'} p of {alpha} or less."
    )
    if score_test := describe_score_test(model, details):
        text += f" {score_test}"
    if rules.is_design_based:
        design = model.schema.sample_design
        text += f" The tests allow for {list_design_features(design)}"
        text += "." if design.cluster_count else ", and take the rows as independent."
    elif rules.is_complex_sample:
        text += " Each table was scaled to Kish's effective size, which can misjudge p."
    if details.settings.rules.bonferroni:
        text += " The adjusted p is the raw p times the Bonferroni multiplier, which allows for "
        text += "the many ways to merge."
    return [heading, Paragraph(text), Listing(splits_table(model, details), True)]
