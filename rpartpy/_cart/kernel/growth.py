"""Growing the main tree and the folds' trees, depth first and left first."""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np

from rpartpy._cart.kernel.complexity import (
    budget_beside,
    least_read,
    left_ceiling,
    right_ceiling,
    settle_complexity,
)
from rpartpy._cart.kernel.criterion import (
    NO_BOUND,
    Criterion,
    Losses,
    total_loss,
)
from rpartpy._cart.kernel.division import divide, load_fold, send_by_primary
from rpartpy._cart.kernel.evaluation import could_pay, evaluate_node, evaluate_rows, suits_totals
from rpartpy._cart.kernel.forcing import impose
from rpartpy._cart.kernel.inheritance import (
    count_afresh,
    hand_down,
    inherit,
    leave_out,
    sort_streams,
)
from rpartpy._cart.kernel.ordering import add_copies
from rpartpy._cart.kernel.recording import Grown, recorded, with_room
from rpartpy._cart.kernel.search import rank_splits, score_predictors
from rpartpy._cart.kernel.state import (
    BRANCH_RUN,
    CANCELLED,
    MAIN,
    MAIN_PROGRESS,
    MAXDEPTH,
    MINSPLIT,
    NO_CANDIDATE,
    NODE,
    PRIMARY,
    PURE,
    SMALL_GAIN,
    SMALL_RISK,
    SORTED,
    SPAN,
    SPLIT,
    SPLIT_RECORD,
    UNPLACED,
    Data,
    Rules,
    Sample,
    Work,
)
from rpartpy._jit import allocating, by_reference, entry, inlined, kernel
from rpartpy._types import Floats, Ints, Matrix, Records

_FIRST_CAPACITY = 64
_LARGE, _PROMISING = 4, 8  # a node's rows, in small nodes; and its risk, in splits


class Task(NamedTuple):
    """What the trees of one call share."""

    method: Criterion
    data: Data
    sample: Sample
    rules: Rules
    whole: Annotated[Records, NODE]  # one node, whose risk cp is a share of
    table: Matrix  # that node's, if folds are to be taken from it
    keeps_estimates: bool  # of the folds' trees too
    # Of a split in a fold: 0 until the main tree sets it. Empty if folds may be read at any cp.
    price: Floats


class Worker(NamedTuple):
    work: Work
    sides: Criterion  # for surrogates


@kernel
def _measure_whole(task: Task, work: Work) -> None:
    """Fill `task.whole` and `task.table`, from the rows of the whole tree's root."""
    whole = task.whole[0]
    whole["stop"] = _load_whole(task, work)
    whole["weight"], whole["value"], whole["risk"], _ = evaluate_rows(
        task.method, task.data, work, work.rows[: whole["stop"]], True
    )
    if len(task.table):
        count_afresh(task.method, task.data, work, whole)
        for position in range(task.table.size):
            task.table.flat[position] = work.tables[0].flat[position]


@kernel
def _load_whole(task: Task, work: Work) -> int:
    branch, size = task.sample.branch, 0
    if len(task.sample.times) and not branch.depth:
        return load_fold(task.data, task.sample, work, MAIN)[0]
    for row, copies in enumerate(branch.root_times):
        size = add_copies(work.rows, size, row, copies)
    for row in range(0 if size else len(work.side)):
        work.rows[row] = row
    return size or len(work.side)


@entry
def grow_trees(
    task: Task, worker: Worker, folds: Ints, ends: Annotated[Ints, np.int32, 2]
) -> tuple[Records, Records, Floats, Records, Records]:
    """Grow the tree of each of `folds`, with MAIN first if it is among them.

    The first call on a task measures its whole sample, so no other may run beside that one.

    Returns every tree's spans, and then the fields of the first one's Grown. `ends`
    (2, rows) gets the node where each row ends: in the main tree, and held out.
    """
    spans, span_count, first_size = np.empty(_FIRST_CAPACITY, SPAN), 0, 0
    tree = first = _unplanted()
    shared, own = by_reference(task), by_reference(worker)
    work = own.work
    if not task.whole[0]["stop"]:
        _measure_whole(shared, work)
    for fold in folds:
        outline = tree.nodes[:0]
        if fold == MAIN and _grows_twice(task.rules):
            tree, size = _grow_tree(shared, own, fold, tree, outline, False)
            outline = with_room(tree.nodes[:size], size + 1)[:size]  # a copy
        tree, size = _grow_tree(shared, own, fold, tree, outline, fold == MAIN)
        if work.signals[CANCELLED]:
            break
        spans = with_room(spans, span_count + size)
        _finish(work, tree.nodes[:size], fold, spans[span_count:], ends)
        span_count += size
        if not first_size:
            first, first_size, tree = tree, size, _unplanted()
    last = first.nodes[first_size - 1]
    return (
        spans[:span_count],
        first.nodes[:first_size],
        first.estimates[: first_size * len(work.estimate)],
        first.splits[: last["split_stop"]],
        first.branches[: last["branch_stop"]],
    )


@allocating
def _unplanted() -> Grown:
    nodes = np.zeros(_FIRST_CAPACITY, NODE)
    return Grown(nodes, np.empty(0), np.empty(0, SPLIT_RECORD), np.empty(0, BRANCH_RUN))


@entry
def find_best_splits(
    task: Task, worker: Worker, times: Ints, places: Ints, spans: Annotated[Ints, 2], best: Matrix
) -> None:
    """For the rows whose place lies in each of `spans`, fill a row of `best` with their best
    predictor and its cut. `task.sample.times` is scratch."""
    shared, work, root = by_reference(task), by_reference(worker).work, task.whole[0]
    for k, (first, stop) in enumerate(spans):
        for row, place in enumerate(places):
            task.sample.times[row] = times[row] * ((first <= place) & (place < stop))
        _plant(shared, work, root, MAIN)
        if root["stop"]:
            _open_node(shared, work, task.whole, root, MAIN, 0.0, False)
        if (
            root["stop"]
            and root["reason"] != PURE
            and _search_node(shared, work, task.whole, root, 1)
        ):
            best[k, 0] = work.ranking[PRIMARY, 0]
            best[k, 1] = work.found[PRIMARY, work.ranking[PRIMARY, 0]]["cut"]


@inlined
def _grows_twice(rules: Rules) -> bool:
    """Most nodes do not outlast cp, so competitors and surrogates wait for a second pass."""
    return rules.cp > 0 and rules.maxcompete + rules.maxsurrogate > 0


@allocating
def _grow_tree(
    task: Task, worker: Worker, fold: int, tree: Grown, outline: Records, is_shown: bool
) -> tuple[Grown, int]:
    """Returns the tree and its number of nodes. With an `outline`, only its nodes are grown.

    The node in hand is always the last so far.
    """
    work, alpha, price = worker.work, task.rules.cp * task.whole[0]["risk"], 0.0
    if len(task.price):
        price = task.price[0]
    for share in task.sample.fold_shares[: fold + 1]:
        alpha, price = alpha * share, price * share
    price = max(alpha, price) if _keeps_budget(task, fold) else alpha
    _plant(task, work, tree.nodes[0], fold)
    size, is_finished = 1, False
    while not (is_finished or work.signals[CANCELLED]):
        if size == len(tree.nodes):
            tree = Grown(
                with_room(tree.nodes, size + 1), tree.estimates, tree.splits, tree.branches
            )
        nodes, node = tree.nodes, tree.nodes[size - 1]
        _open_node(task, work, nodes, node, fold, alpha, is_shown)
        if _keeps_budget(task, fold) and min(node["risk"], node["budget"]) < price:
            node["reason"] = SMALL_RISK
        is_outlined = size <= len(outline) and outline[size - 1]["number"] == node["number"]
        if is_outlined and node["reason"] == SPLIT:
            node["reason"] = outline[size - 1]["reason"]
        if node["reason"] == SPLIT or _is_forced(task, node):
            _split_node(task, worker, nodes, node, fold, price, is_shown)
        if is_shown or task.keeps_estimates:
            tree = recorded(task.data, work, tree, size - 1, is_shown)
        if node["reason"] == SPLIT:
            _start_left(nodes, size - 1, alpha, price)
            size += 1
        else:
            _make_leaf(node, outline[size - 1]["complexity"] if is_outlined else alpha)
            work.signals[MAIN_PROGRESS + 1 + fold] += (node["stop"] - node["start"]) * (
                not len(outline)
            )
            size, is_finished = _climb(nodes, size - 1, alpha, price)
    if fold == MAIN and alpha > 0 and len(task.price):
        task.price[0] = least_read(tree.nodes[:size], alpha)
    return tree, size


@kernel
def _plant(task: Task, work: Work, root: Any, fold: int) -> None:
    data, sample, branch = task.data, task.sample, task.sample.branch
    if branch.depth:  # a method may remember something of the root
        evaluate_rows(task.method, data, work, work.rows[: _load_whole(task, work)], True)
    root["number"], root["parent"], root["depth"] = branch.number, -1, branch.depth
    root["start"] = root["held_start"] = 0
    root["split_start"] = root["split_stop"] = root["branch_start"] = root["branch_stop"] = 0
    root["stop"], root["held_stop"] = load_fold(data, sample, work, fold)
    work.search[0]["best_improvement"] = 0.0
    work.ranking[:, 0] = 0  # so that no tree's search depends on the one before


@kernel
def _open_node(
    task: Task, work: Work, nodes: Records, node: Any, fold: int, alpha: float, is_shown: bool
) -> None:
    rows = work.rows[node["start"] : node["stop"]]
    own = evaluate_node(task.method, task.data, work, nodes, node, fold)
    node["weight"], node["value"], node["risk"], pure = own
    if node["parent"] < 0:
        node["ceiling"] = node["budget"] = node["risk"]
    scored = rows if is_shown else work.held[node["held_start"] : node["held_stop"]]
    node["loss"], node["squared_loss"] = _losses(task, work, scored, node, fold != MAIN)
    node["reason"] = _reason_not_to_search(task, node, pure, alpha)


@inlined
def _keeps_budget(task: Task, fold: int) -> bool:
    """A method that promises nothing may have risks below 0."""
    return fold != MAIN and task.rules.cp > 0 and task.method.bound != NO_BOUND


@kernel
def _losses(task: Task, work: Work, rows: Ints, node: Any, held_out: bool) -> Losses:
    return total_loss(task.method, task.data, work, rows, node["value"], held_out)


@kernel
def _search_node(task: Task, work: Work, nodes: Records, node: Any, most: int) -> int:
    """Rank the `most` best splits, and say how many there are."""
    method, data, search = task.method, task.data, work.search[0]
    node["table"] = node["has_handed_down"] = 0
    if node["parent"] >= 0:
        inherit(method, data, work, node, nodes[node["parent"]])
    elif node["stop"] <= work.most_sorted:
        sort_streams(data, work, node)
    elif len(task.table):
        leave_out(method, data, work, node, task.whole[0], task.table)
    else:
        count_afresh(method, data, work, node)
    search["role"], search["minbucket"] = PRIMARY, task.rules.minbucket
    search["base"], search["majority"], search["uncounted"] = node["risk"], 0.0, 0
    for row in work.rows[node["start"] : node["stop"] if data.has_zero_weights else 0]:
        search["uncounted"] += not work.marks[row]
    if not most:
        return 0
    table = work.tables[0 if node["table"] == SORTED else node["table"]]
    score_predictors(method, data, work, node, table, most)
    return rank_splits(method, data, work, node, table, most)


@kernel
def _split_node(
    task: Task, worker: Worker, nodes: Records, node: Any, fold: int, price: float, is_shown: bool
) -> None:
    """Divide the node by its best split, if it has one."""
    method, data, rules, work = task.method, task.data, task.rules, worker.work
    most = 1 + rules.maxcompete if is_shown else 1
    work.search[0]["is_unseen"] = not is_shown
    ranked = _search_node(task, work, nodes, node, most * (node["reason"] == SPLIT))
    if _is_forced(task, node):
        ranked = impose(method, data, work, node, task.sample.branch.force, ranked, most)
    node["competitors"], node["reason"] = ranked - 1, SPLIT
    if not ranked:
        node["reason"] = NO_CANDIDATE
        return
    send_by_primary(data, work, node)
    if _keeps_budget(task, fold) and not could_pay(method, data, work, node, price):
        node["reason"] = SMALL_GAIN
        return
    divide(method, worker.sides, data, rules, work, node, fold, is_shown)
    # Where a child is likely to be searched, its table may as well be ready to evaluate it from.
    is_large = node["stay"] - node["start"] > _LARGE * work.most_sorted
    is_promising = node["risk"] > _PROMISING * rules.cp * task.whole[0]["risk"]
    if is_large and is_promising and suits_totals(method, work, node, fold):
        hand_down(method, data, work, node)
    node["is_counted"] = node["has_handed_down"]
    staying = work.rows[node["stay"] : node["stop"]]
    scored = staying if fold == MAIN else work.held[node["held_stay"] : node["held_stop"]]
    node["stay_risk"] = node["stay_loss"] = node["stay_squared_loss"] = 0.0
    if len(scored):
        node["stay_loss"], node["stay_squared_loss"] = _losses(
            task, work, scored, node, fold != MAIN
        )
    # R counts rows that stay as perfectly fitted. Only where its xerror on ordinary data depends
    # on that, and no figure is false for it, do we follow.
    if fold == MAIN:
        node["stay_risk"] = node["stay_loss"]
    elif len(staying) and rules.usesurrogate < 2:
        node["stay_risk"] = _losses(task, work, staying, node, False).total


@inlined
def _is_forced(task: Task, node: Any) -> bool:
    return node["parent"] < 0 and task.sample.branch.force.variable >= 0


@inlined
def _reason_not_to_search(task: Task, node: Any, pure: bool, alpha: float) -> int:
    if pure:
        return PURE
    rules = task.rules
    size = node["weight"] if task.data.has_frequencies else float(node["stop"] - node["start"])
    if size < rules.minsplit:
        return MINSPLIT
    if node["depth"] >= rules.maxdepth:
        return MAXDEPTH
    return SPLIT if min(node["risk"], node["ceiling"]) > alpha else SMALL_RISK


@inlined
def _make_leaf(node: Any, complexity: float) -> None:
    node["complexity"], node["kept_risk"] = complexity, node["risk"]
    node["kept_splits"] = node["surrogates"] = node["competitors"] = 0
    node["stay"], node["held_stay"], node["default"] = node["start"], node["held_start"], UNPLACED
    node["stay_loss"] = node["stay_squared_loss"] = 0.0
    node["split_stop"], node["branch_stop"] = node["split_start"], node["branch_start"]


@inlined
def _follow(node: Any, previous: Any) -> None:
    node["split_start"] = node["split_stop"] = previous["split_stop"]
    node["branch_start"] = node["branch_stop"] = previous["branch_stop"]


@kernel
def _start_left(nodes: Records, position: int, alpha: float, price: float) -> None:
    parent, child = nodes[position], nodes[position + 1]
    child["budget"] = budget_beside(parent, parent["right_cost"], price)
    child["number"], child["parent"] = 2 * parent["number"], position
    child["depth"], child["ceiling"] = parent["depth"] + 1, left_ceiling(parent, alpha)
    child["start"], child["stop"] = parent["start"], parent["middle"]
    child["held_start"], child["held_stop"] = parent["held_start"], parent["held_middle"]
    _follow(child, parent)


@kernel
def _climb(nodes: Records, current: int, alpha: float, price: float) -> tuple[int, bool]:
    """Settle the nodes that this leaf completes, and start the next right child if there is one.

    Returns how many nodes are now in use, and whether the tree is finished.
    """
    size = current + 1
    while current and nodes[current]["number"] % 2:
        current = nodes[current]["parent"]
        node = nodes[current]
        settle_complexity(node, nodes[current + 1], nodes[node["right"]])
        if node["complexity"] <= price:
            node["reason"], size = SMALL_GAIN, current + 1
            _make_leaf(node, node["complexity"])
    if not current:
        return size, True
    left, child = nodes[current], nodes[size]
    parent = nodes[left["parent"]]
    parent["right"] = size
    child["number"], child["parent"] = left["number"] + 1, left["parent"]
    child["depth"], child["ceiling"] = left["depth"], right_ceiling(parent, left, alpha)
    child["budget"] = budget_beside(parent, left["kept_risk"] + price * left["kept_splits"], price)
    child["start"], child["stop"] = parent["middle"], parent["stay"]
    child["held_start"], child["held_stop"] = parent["held_middle"], parent["held_stay"]
    _follow(child, nodes[size - 1])
    return size + 1, False


@kernel
def _finish(work: Work, nodes: Records, fold: int, spans: Records, ends: Ints) -> None:
    """Cap each complexity by its ancestors', write the spans, and note where the rows end."""
    for position in range(len(nodes)):
        node, span = nodes[position], spans[position]
        span["high"] = nodes[node["parent"]]["complexity"] if position else math.inf
        node["complexity"] = min(node["complexity"], span["high"])
        span["low"] = node["complexity"] if node["reason"] == SPLIT else -math.inf
        span["value"], span["fold"] = node["value"], fold
        span["up"] = position - node["parent"]
        span["loss"] = node["risk"] if fold == MAIN else node["loss"]
        span["squared_loss"] = node["squared_loss"]
        span["stay_loss"], span["stay_squared_loss"] = node["stay_loss"], node["stay_squared_loss"]
        if fold == MAIN:
            for row in work.rows[node["stay"] : node["stop"]]:
                ends[0, row] = position
        for row in work.held[node["held_stay"] : node["held_stop"]]:
            ends[1, row] = position
