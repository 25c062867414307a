"""The best splits of a node, for its response or, as surrogates, for its primary split's sides.

A large node is searched from its table, and a small one from its sorted rows. A table's sums differ
from R's in their last bits. Where those could decide, the rows are scanned in R's order after all.
"""

import math
from typing import Any

from rpartpy._cart.kernel.bounds import bound_cuts
from rpartpy._cart.kernel.criterion import NO_BOUND, Criterion, improvement
from rpartpy._cart.kernel.cuts import (
    allowed_cuts,
    open_bins,
    open_rows,
    place_cut,
    scan_bins,
    scan_rows,
    surely_reached,
    survey_bins,
)
from rpartpy._cart.kernel.groups import raise_bar
from rpartpy._cart.kernel.levels import list_known, part_levels, total_by_bins, total_by_rows
from rpartpy._cart.kernel.ordering import counted_in_order, enter
from rpartpy._cart.kernel.questions import send_alike
from rpartpy._cart.kernel.state import PRIMARY, SORTED, UNORDERED, Data, Work
from rpartpy._jit import inlined, kernel, switched
from rpartpy._types import Floats

# R lists a predictor only if it improves by more than this share of the best improvement so far,
# and a surrogate only if its adjusted agreement is more than this.
NOISE = 1e-10
_CLEAR_LEAD = 1e-6
_BY_TABLE, _BY_ROWS, _AS_IN_R = range(3)


@kernel
def rank_splits(
    method: Criterion, data: Data, work: Work, node: Any, table: Floats, most: int
) -> int:
    """Put the `most` best scored predictors in `work.ranking`, and say how many there are."""
    search, size = work.search[0], 0
    found, ranking = work.found[search["role"]], work.ranking[search["role"]]
    for j in range(len(found)):
        if search["role"] == PRIMARY:
            improves = found[j]["score"] * data.columns[j]["cost"]
            search["best_improvement"] = max(search["best_improvement"], improves)
            if not improves > NOISE * search["best_improvement"]:
                continue
        if found[j]["score"] > 0:
            size = enter(ranking, size, most, found, j)
    for j in ranking[:size]:
        place_cut(method, data, work, node, table, j)
    return size


@switched
@kernel
def score_predictors(
    method: Any, data: Data, work: Work, node: Any, table: Floats, most: int
) -> None:
    search_predictors(method, data, work, node, table, most, -1)


@kernel
def search_predictors(
    method: Criterion, data: Data, work: Work, node: Any, table: Floats, most: int, skipped: int
) -> None:
    """Fill `work.found` with each predictor's best split, or 0 where it is not of the `most` best.

    The most promising go first, so that their scores rule out the others unsearched.
    """
    search, size = work.search[0], 0
    found, ranking = work.found[search["role"]], work.ranking[search["role"]]
    floor = _survey(method, data, work, node, table, most, skipped)
    way = _BY_ROWS if node["table"] == SORTED else _BY_TABLE
    for turn in range(-most, len(found)):
        j = turn if turn >= 0 else _most_promising(found)
        if found[j]["is_searched"]:
            continue
        if found[j]["at_most"] < floor:
            found[j]["score"], found[j]["is_searched"] = 0.0, True
            continue
        _search(method, data, work, node, table, j, max(floor, found[j]["score"]), way)
        if found[j]["is_unsure"]:
            _search(method, data, work, node, table, j, floor, _BY_ROWS)
        if found[j]["score"] > 0:
            size = enter(ranking, size, most, found, j)
        if size == most:
            last = found[ranking[most - 1]]
            floor = max(floor, last["score"] - last["doubt"])
    if size and search["is_unseen"] and _is_moot(method, data, work, node, table, floor):
        return
    for j in range(len(found)):
        if found[j]["doubt"] and found[j]["score"] + found[j]["doubt"] >= floor:
            found[j]["is_close"] |= _has_near_tie(found, j)
    for j in range(len(found)):
        if found[j]["is_close"] and found[j]["score"] + found[j]["doubt"] >= floor:
            least = 0.9 * (found[j]["score"] - found[j]["doubt"])
            _search(method, data, work, node, table, j, least, _AS_IN_R)


@kernel
def _is_moot(
    method: Criterion, data: Data, work: Work, node: Any, table: Floats, floor: float
) -> bool:
    """Whether all the splits that could be best are one, as when a code and its label both are
    predictors. Scanning them in R's order would cost far more than this."""
    best, found = work.ranking[PRIMARY, 0], work.found[PRIMARY]
    for j in range(len(found)):
        if found[j]["score"] > 0 and found[j]["score"] + found[j]["doubt"] >= floor:
            if found[j]["is_close"] or not (found[j]["doubt"] or found[best]["doubt"]):
                return False
            if j == best:
                continue
            place_cut(method, data, work, node, table, j)
            place_cut(method, data, work, node, table, best)
            if not send_alike(data, work, node, j, best):
                return False
    return True


@inlined
def _most_promising(found: Any) -> int:
    best, highest = 0, -math.inf
    for j in range(len(found)):
        if not found[j]["is_searched"] and found[j]["score"] > highest:
            best, highest = j, found[j]["score"]
    return best


@inlined
def _has_near_tie(found: Any, j: int) -> bool:
    for k in range(len(found)):
        gap = abs(found[k]["score"] - found[j]["score"])
        if k != j and found[k]["score"] > 0 and gap <= found[k]["doubt"] + found[j]["doubt"]:
            return True
    return False


@kernel
def _survey(
    method: Criterion, data: Data, work: Work, node: Any, table: Floats, most: int, skipped: int
) -> float:
    """Bound each ordered predictor's score from both sides. Returns one that `most` will reach."""
    search, opened, size = work.search[0], 0, 0
    counted, floor = node["stop"] - node["start"] - search["uncounted"], search["majority"]
    ranking = work.ranking[search["role"]]
    leader = ranking[0]  # of the last node, so it is likely to set a high floor at once
    for turn in range(len(data.columns)):
        j = turn - (turn <= leader) if turn else leader
        column, found = data.columns[j], work.found[search["role"], j]
        found["score"] = found["doubt"] = 0.0
        found["at_most"], found["is_searched"], found["is_close"] = math.inf, j == skipped, False
        if j == skipped or column["stream"] == UNORDERED or method.bound == NO_BOUND:
            continue
        if node["table"] != SORTED:
            open_bins(method, data, work, node, table, j)
            unit, majority = _set_bar(method, data, work, j, floor), _majority(work)
            found["merit"] = -math.inf
            highest = survey_bins(method, data, work, table, j, found)
            reached = found["merit"] - search["unsplit"]
        else:
            rows = work.lists[counted_in_order(data, work, node, j)]
            if len(rows) != opened or opened != counted:  # any order of all the rows will do
                open_rows(method, data, work, node, rows, False)
            opened, (first, stop) = len(rows), allowed_cuts(data, work, rows, 0)
            unit, majority = _set_bar(method, data, work, j, floor), _majority(work)
            highest = bound_cuts(method, data, work, j, rows, first, stop)
            reached = surely_reached(method, work, highest)
        found["at_most"] = (highest + search["tolerance"]) * unit
        found["is_searched"] = highest == -math.inf
        is_valid = search["role"] == PRIMARY or reached > majority * (1 + _CLEAR_LEAD)
        if is_valid and reached * unit > floor:
            found["score"] = (reached - search["tolerance"]) * unit
            size = enter(ranking, size, most, work.found[search["role"]], j)
            if size == most:
                floor = max(floor, work.found[search["role"], ranking[most - 1]]["score"])
    return floor


@kernel
def _search(
    method: Criterion,
    data: Data,
    work: Work,
    node: Any,
    table: Floats,
    j: int,
    floor: float,
    way: int,
) -> None:
    """Score predictor j. A score under `floor` may come out as 0."""
    search, is_factor = work.search[0], data.columns[j]["stream"] == UNORDERED
    found, rows = work.found[search["role"], j], work.spare[:0]
    found["merit"] = found["rival"] = -math.inf
    found["score"] = found["doubt"] = 0.0
    found["is_searched"], found["is_close"], found["is_unsure"] = True, False, False
    if way == _BY_TABLE:
        open_bins(method, data, work, node, table, j)
    else:
        rows = work.lists[
            list_known(data, work, node, j) if is_factor else counted_in_order(data, work, node, j)
        ]
        open_rows(method, data, work, node, rows, search["role"] != PRIMARY and not is_factor)
    found["count"] = search["count"]
    if search["count"] < 2 * search["minbucket"]:
        return
    unit = _set_bar(method, data, work, j, floor)
    bar, majority = search["bar"], _majority(work)
    if is_factor and way == _BY_TABLE:
        part_levels(method, data, work, node, j, total_by_bins(method, data, work, table, j), False)
    elif is_factor:
        levels = total_by_rows(method, data, work, j, rows)
        part_levels(method, data, work, node, j, levels, way == _AS_IN_R)
    elif way == _BY_TABLE:
        scan_bins(method, data, work, node, table, j, found)
    else:
        scan_rows(method, data, work, j, rows, 0, found)
    if not found["merit"] - search["unsplit"] >= bar:
        return
    found["score"] = _score_of(method, data, work, j, found["merit"] - search["unsplit"])
    if not search["as_in_r"]:
        lead = found["merit"] - max(found["rival"], search["unsplit"])
        found["doubt"], found["is_close"] = search["tolerance"] * unit, lead <= search["tolerance"]
    if search["role"] != PRIMARY:
        _adjust(work, found, majority)


@inlined
def _set_bar(method: Criterion, data: Data, work: Work, j: int, floor: float) -> float:
    """Returns the score of a gain of 1."""
    work.search[0]["bar"], unit = -math.inf, _score_of(method, data, work, j, 1.0)
    raise_bar(work.search[0], max(floor, 0.0) / unit)
    return unit


@inlined
def _majority(work: Work) -> float:
    """For a surrogate, the weight of the heavier side."""
    return max(work.groups[1, 0], work.groups[1, 1])


@inlined
def _score_of(method: Criterion, data: Data, work: Work, j: int, gain: float) -> float:
    search = work.search[0]
    cost = data.columns[j]["cost"] if search["role"] == PRIMARY else 1.0
    return improvement(method, gain, search["base"] or search["weight"]) / cost


@inlined
def _adjust(work: Work, found: Any, majority: float) -> None:
    """A surrogate must beat the heavier side: of the rows that it can place, and of them all."""
    search = work.search[0]
    share = search["majority"] or majority / search["weight"]
    found["adj"] = (found["score"] - share) / (1 - share)
    if not (found["merit"] > majority and share < 1 and found["adj"] > NOISE):
        found["score"] = found["doubt"] = 0.0
        found["is_close"] = False
