"""R's print and printcp."""

from rpartpy._cart import cptable
from rpartpy._cart.result import Details
from rpartpy._data.collation import collation_key
from rpartpy._text.edits import forced_sentence
from rpartpy._text.numbers import (
    align,
    format_alike,
    format_alone,
    general,
    matrix_lines,
    signif,
    vector_lines,
)
from rpartpy._text.rpart_call import call_lines
from rpartpy._text.rpart_labels import branch_labels
from rpartpy._tree.model import Model

DIGITS = 7
_FEW_CLASSES = 5


def count_line(model: Model) -> str:
    dropped_count = model.dropped_observation_count
    if not dropped_count:
        return f"n= {model.n[0]} "
    noun = "observation" if dropped_count == 1 else "observations"
    return f"n={model.n[0]} ({dropped_count} {noun} deleted due to missingness)"


def tree_text(model: Model, details: Details) -> str:
    tree = model.tree
    if model.classes is None:
        columns = "deviance, yval"
        values = format_alike((signif(value, DIGITS) for value in model.value), DIGITS)
    else:
        columns = f"{details.pruning_measure or 'loss'}, yval, (yprob)"
        values = _class_values(model, model.class_names)
    numbers = align(list(map(str, model.number.tolist())), ">")
    labels = branch_labels(model, DIGITS, minlength=0)
    losses = format_alike((signif(loss, DIGITS) for loss in model.loss), DIGITS)
    lines = [count_line(model), "", f"node), split, n, {columns}"]
    lines += ["      * denotes terminal node"]
    lines += ["      ! denotes forced split", ""] if model.forced.any() else [""]
    lines += [
        f"{'  ' * tree.depth[t]}{numbers[t]}) {labels[t]} {model.n[t]} {losses[t]} {values[t]} "
        + ("*" if tree.is_leaf[t] else "!" if model.forced[t] else " ")
        for t in tree.preorder.tolist()
    ]
    return "\n".join(lines)


def _class_values(model: Model, labels: tuple[str, ...]) -> list[str]:
    shares, count = model.probabilities.ravel().tolist(), len(labels)
    if count < _FEW_CLASSES:
        texts = format_alike(shares, DIGITS, least_decimals=DIGITS)
    else:
        texts = [general(share, 2) for share in shares]
    return [
        f"{labels[int(code)]} ({' '.join(texts[node * count : (node + 1) * count])})"
        for node, code in enumerate(model.value)
    ]


def table_lines(details: Details, digits: int) -> list[str]:
    return matrix_lines(cptable.COLUMNS[: details.table.shape[1]], details.table.T, digits)


def cp_text(model: Model, details: Details, digits: int) -> str:
    risk, rows = model.loss[0], model.n[0]
    used = set(model.tree.primary_variables.tolist())
    names = sorted((model.predictor_names[j] for j in used), key=collation_key)
    lines = [
        "",
        f"{details.method.title}:",
        *call_lines(details.call),
        "",
        "Variables actually used in tree construction:",
        *vector_lines(names),
        "",
        f"Root node {details.pruning_measure or 'error'}: "
        f"{format_alone(risk, digits)}/{rows} = {format_alone(risk / rows, digits)}",
        "",
        count_line(model),
        "",
        *table_lines(details, digits),
    ]
    if model.forced.any():
        lines += ["", f"{forced_sentence(model)} Pruning keeps what was forced."]
    return "\n".join(lines)
