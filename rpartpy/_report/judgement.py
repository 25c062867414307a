"""What an evaluation and a stability check say."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from rpartpy._data.design import Design
from rpartpy._data.scale import TEMPORAL
from rpartpy._data.schema import Variable
from rpartpy._document.blocks import Block, Heading, Listing, Paragraph
from rpartpy._document.cells import Worded, counted, number_texts
from rpartpy._evaluate.confusion import labelled
from rpartpy._evaluate.observed import Question, Segments
from rpartpy._evaluate.outcomes import Outcomes
from rpartpy._evaluate.pooling import MIN_SHOWN_ROWS
from rpartpy._evaluate.stability import Survived
from rpartpy._report.design_sentences import describe_units, describe_weight_kind
from rpartpy._report.sections import POOLING_NOTE, confusion_section
from rpartpy._text.wording import cut_text
from rpartpy._tree.model import Model
from rpartpy._tree.privacy import withhold_ids
from rpartpy._types import Floats, Ints

MOST_LISTED = 20
ON_TRAINING_ROWS = (
    "These rows grew the tree, so the figures flatter it and have no intervals. Pass a test set, "
    "or use validate()."
)
_TOO_FEW_ROWS = f"Figures from under {MIN_SHOWN_ROWS} rows would disclose their responses"
_MEASURE_NAMES = {
    "balanced_accuracy": "balanced accuracy",
    "brier": "Brier score",
    "ppv": "positive predictive value",
    "npv": "negative predictive value",
    "auc": "AUC",
    "ks": "Kolmogorov-Smirnov",
    "rmse": "root mean squared error",
    "mae": "mean absolute error",
    "r2": "R-square",
}


class LeafFindings(NamedTuple):
    """What text and documents show by leaf."""

    model: Model  # with the pools as its leaves, if `is_pooled`
    nodes: pd.DataFrame | None  # None if the rows are all in one pool
    is_pooled: bool


@dataclass(frozen=True)
class Findings:
    """Totals by node or by score. No row's own values are among them."""

    model: Model
    question: Question
    metrics: pd.DataFrame
    cells: Floats
    segments: list[Segments]  # of one tree, or of each fold's
    highest_score: float
    nodes: pd.DataFrame | None = None
    outcomes: Outcomes | None = None
    leaves: LeafFindings | None = None  # with `nodes`
    is_shown: bool = True  # False if the rows are so few that the metrics would disclose them

    @property
    def is_pooled(self) -> bool:
        return self.leaves is not None and self.leaves.is_pooled

    @property
    def is_one_pool(self) -> bool:
        return self.leaves is not None and self.leaves.nodes is None

    def withhold_levels(self) -> "Findings":
        """Return the findings with only those levels that the rules need, and no IDs."""
        model = withhold_ids(self.model)
        leaves = self.leaves and self.leaves._replace(
            model=replace(self.leaves.model, schema=model.schema, labels=model.labels, edits=())
        )
        return replace(self, model=model, leaves=leaves)


class Resampled(NamedTuple):
    found: Survived
    target: int | None
    resamples: int
    level: float
    group_count: int  # the clusters that were resampled, or 0 for rows
    is_stratified: bool


def percent(level: float) -> str:
    return f"{100 * level:.10g}%"


def figure_name(model: Model, target: int | None) -> str:
    """What a node's one figure is."""
    if model.classes is not None:
        return f"share of {'its predicted class' if target is None else model.class_names[target]}"
    return model.value_name


def describe_evaluation(
    model: Model, design: Design, row_count: int, level: float | None
) -> tuple[str, str, str]:
    """Return the title, the basis and the methods sentence. `level` is None for training rows."""
    sample_design = design.schema.sample_design
    title, sentences = f"Evaluation on {counted(row_count, 'row', 'rows')}", [ON_TRAINING_ROWS]
    if level is None:
        title += " of training data"
    else:
        units = "clusters" if sample_design.cluster_count else "rows"
        sentences = [
            f"The intervals are approximate, at {percent(level)}, and assume that none of these "
            f"{units} grew the tree."
        ]
        if sample_design.has_clusters_or_strata:
            sentences.append(f"They allow for {describe_units(sample_design)}.")
        sentences.append(_describe_skew_limit(model))
        if design.dropped:
            lacked = "response or no offset" if model.schema.offsets else "response"
            left_out = counted(design.dropped, "row", "rows")
            sentences.append(f"{left_out} with no {lacked} had to be left out.")
    sentences.append(describe_weight_kind(sample_design))
    observations = counted(row_count, "observation", "observations")
    method = f"The tree was evaluated on a test set of {observations}."
    return title, " ".join(filter(None, sentences)), method


def describe_validation(
    model: Model,
    folds: int | Ints,
    repeats: int,
    group_count: int,
    level: float,
    skipped_count: int,
    tree_count: int,
) -> tuple[str, str, str]:
    """Return the title, the basis and the methods sentence. `folds` is as it was requested."""
    groups = _name_groups(model, group_count)
    if not isinstance(folds, int):
        scheme = f"{folds.max() + 1:,} given folds"
    elif 0 < group_count <= folds:
        scheme = f"{group_count:,} folds, one for each of the {groups}"
    else:
        contents = f" of whole {groups}" if group_count else ""
        scheme = (
            f"{folds:,} folds{contents}, drawn {'once' if repeats == 1 else f'{repeats:,} times'}"
        )
    sentences = [
        f"The whole procedure was repeated without each of {scheme}.",
        f"The intervals are approximate, at {percent(level)}.",
        _describe_skew_limit(model),
        skipped_edits(skipped_count, tree_count).strip(),
        describe_weight_kind(model.schema.sample_design),
    ]
    title = f"Cross-validation on {counted(int(model.n[0]), 'row', 'rows')}"
    method = f"The whole procedure was cross-validated in {scheme}."
    return title, " ".join(filter(None, sentences)), method


def _name_groups(model: Model, group_count: int) -> str:
    return (
        "clusters" if group_count == model.schema.sample_design.cluster_count else "groups of xval"
    )


def _describe_skew_limit(model: Model) -> str:
    if model.predicts != "mean":
        return ""
    return "If the errors have a long tail, those of squared errors cover less often."


def describe_resamples(model: Model, resampled: Resampled) -> str:
    """Return a phrase such as "200 bootstrap samples of whole clusters, within strata"."""
    text = counted(resampled.resamples, "bootstrap sample", "bootstrap samples")
    if resampled.group_count:
        text += f" of whole {_name_groups(model, resampled.group_count)}"
    if resampled.is_stratified:
        text += ", within strata"
    return text


def skipped_edits(lacking: int, trees: int) -> str:
    if not lacking:
        return ""
    return (
        f" An edit was left out in {lacking:,} of the {counted(trees, 'tree', 'trees')}, which had "
        "no node that could take it."
    )


def evaluation_blocks(title: str, basis: str, found: Findings) -> list[Block]:
    """For the analyst, with the arguments that would show more."""
    if not found.is_shown:
        return [Heading(title), Paragraph(f"{_TOO_FEW_ROWS}, so they are only in .metrics.")]
    metrics = Listing(found.metrics.drop(columns=_hidden(found)))
    notes = [Paragraph(text)] if (text := _notes(found, advises=True)) else []
    return [Heading(title), Paragraph(basis), metrics, *notes, *_leaves(found, MOST_LISTED)]


def evaluation_section(title: str, basis: str, found: Findings) -> list[Block]:
    """For a report's reader."""
    model, is_test = found.model, found.nodes is not None
    name = "Test set" if is_test else "Validation"
    if not found.is_shown:
        return [Heading(name), Paragraph(f"{title}. {_TOO_FEW_ROWS}, so none is shown.")]
    metrics = found.metrics.drop(columns=_hidden(found)).rename(_MEASURE_NAMES)
    text = f"{title}. {basis} {_notes(found, advises=False)}".strip()
    rows = "the test rows" if is_test else "the held-out rows, averaged over the repeats,"
    is_weighted = model.is_weighted if found.outcomes is None else found.outcomes.is_weighted
    counts = model.classes and labelled(model, found.cells)
    return [
        Heading(name),
        Paragraph(text),
        Listing(metrics),
        *confusion_section(model, counts, rows, f"{name} confusion", is_weighted),
        *_leaves(found, None),
    ]


def _hidden(found: Findings) -> list[str]:
    tables = [table for table in (found.metrics, found.nodes) if table is not None]
    return [] if any(table["lower"].notna().any() for table in tables) else ["lower", "upper"]


def _leaves(found: Findings, most: int | None) -> list[Block]:
    if found.leaves is None:
        return []
    model, nodes = found.model, found.leaves.nodes
    if nodes is None:
        return [Paragraph(f"{_TOO_FEW_ROWS}, and pooling such leaves left none to compare.")]
    leaves, note = nodes[found.leaves.model.tree.is_leaf], ""
    if found.is_pooled:
        note = f"{POOLING_NOTE} A pool's training figure is the weighted mean of its nodes'."
        if model.classes is not None and found.question.target is None:
            note = f"{POOLING_NOTE} A pool's class is that of its largest node in training."
    hidden = _hidden(found) + ["weight"] * bool((nodes["weight"] == nodes["n"]).all())
    what = f"Each leaf's {figure_name(model, found.question.target)}, in training and in these rows"
    blocks = _listed(what, leaves.drop(columns=hidden), "nodes", most, "Test set leaves")
    if staying := nodes["n"].iloc[0] - leaves["n"].sum():
        note += f" Rows that stopped above the leaves: {staying:,.0f}."
    return blocks + [Paragraph(note.strip())] * bool(note)


def _notes(found: Findings, advises: bool) -> str:
    model, question, metrics, cells = found.model, found.question, found.metrics, found.cells
    notes, target = [], question.target
    if model.classes is not None and not (question.loss == 1 - np.eye(len(cells))).all():
        notes.append("Risk is the mean cost per row, by the fit's loss matrix.")
    if model.has_prior:
        notes.append("Shares and risk here count the classes as they occur, not by the prior.")
    if model.classes is not None and target is None and advises:
        notes.append("Name a class as target= for its sensitivity, specificity and AUC.")
    if target is not None:
        name, threshold = model.class_names[target], question.threshold
        rule = (
            "" if threshold is None else f", predicted when its probability is above {threshold:g}"
        )
        notes.append(f"The target is {name}{rule}.")
        if not cells[target].any():
            notes.append(f"No row is {name}, so the measures that need one are blank.")
        if not cells[:, target].any():
            highest = found.highest_score
            remedy = " To flag the likelier ones, pass a threshold= under that."
            notes.append(
                f"{name} is never predicted for these rows, in which its highest probability is "
                f"{highest:.3g}.{remedy * bool(highest and advises)}"
            )
    for name in ("auc", "concordance"):
        if name in metrics.index and np.isnan(metrics["estimate"][name]):
            notes.append(f"Too few pairs of rows could be compared, so {name} is blank.")
    if np.isinf(metrics["estimate"]).any():
        notes.append("The deviance is infinite, because a rate of 0 met an event.")
    return " ".join(notes)


def stability_blocks(
    model: Model, resampled: Resampled, most: int | None = MOST_LISTED
) -> list[Block]:
    found, target, resamples, level, *_ = resampled
    names = dict(zip(model.schema.names, model.predictor_names, strict=True))
    blocks: list[Block] = [
        Heading("Stability"),
        Paragraph(
            f"The whole procedure was repeated on {describe_resamples(model, resampled)}."
            + skipped_edits(found.lacking_edits, resamples)
        ),
        *_listed(
            "The shares of them that split on each predictor, and that split on it first",
            found.variables.rename(names),
            "variables",
            most,
        ),
    ]
    if len(found.splits):
        what = (
            "For each split, recurs is how often its predictor was the best given the rows of that "
            "node, which a refit need not form; used is how often a refit split on it anywhere. "
            f"The cuts are the middle {percent(level)} of those when it recurred"
        )
        splits = found.splits[["variable", "recurs", "used"]].copy()
        splits["variable"] = splits["variable"].map(names)
        variables = (model.schema.predictors[j] for j in model.tree.primary_variables)
        cuts = map(_cut_range, variables, found.splits[["cut_lower", "cut_upper"]].to_numpy())
        splits[["cuts from", "to"]] = list(cuts)
        blocks += _listed(what, splits, "splits", most)
        what = (
            f"Rows left out of a sample kept {found.slope:.0%} of its leaves' differences from the "
            f"root. Each leaf's {_prediction_name(model, target)}, and that shrunken likewise"
        )
        blocks += _listed(what, found.leaves, "leaves", most)
    if "switched" in found.rows:
        share = found.switched
        blocks.append(Paragraph(f"On average, {share:.1%} of rows changed their predicted class."))
    return blocks


def _cut_range(variable: Variable, cuts: Floats) -> list[Worded]:
    """Each predictor has a scale of its own, and so its own decimals."""
    if variable.scale.kind in TEMPORAL and np.isfinite(cuts).all():
        return [Worded(cut_text(variable, round(cut)), np.nan) for cut in cuts]
    return list(map(Worded, number_texts(cuts, digits=4), cuts))


def stability_legend(model: Model, target: int | None) -> str:
    return (
        "recurs here: how often the predictor was best, given this node's rows, resampled. "
        "used: how often a refit split on it anywhere. "
        f"→: the leaf's {_prediction_name(model, target)}, shrunken."
    )


def _prediction_name(model: Model, target: int | None) -> str:
    name = figure_name(model, target)
    return name.replace("share", "probability", 1) if model.classes else name


def _listed(
    what: str, table: pd.DataFrame, attribute: str, most: int | None, title: str = ""
) -> list[Block]:
    shown = table.iloc[:most]
    rest = f" (the first {most} of {len(table):,}; see .{attribute})" * (len(shown) < len(table))
    return [Paragraph(f"{what}{rest}:"), Listing(shown, title=title or f"Stability of {attribute}")]
