"""A split that the user has chosen, scored as the search would have scored it."""

import math
from typing import Any

from rpartpy._cart.kernel.criterion import Criterion, improvement
from rpartpy._cart.kernel.cuts import open_rows
from rpartpy._cart.kernel.groups import move_row, offer
from rpartpy._cart.kernel.ordering import copy_to
from rpartpy._cart.kernel.questions import question_of, side_of
from rpartpy._cart.kernel.state import (
    LEFT,
    PRIMARY,
    UNPLACED,
    Data,
    Force,
    Work,
    count_observations,
)
from rpartpy._jit import kernel, switched
from rpartpy._types import Ints


@kernel
def impose(
    method: Criterion, data: Data, work: Work, node: Any, force: Force, ranked: int, most: int
) -> int:
    """Put the forced split ahead of the `ranked` ones, and say how many there now are."""
    j, count = force.variable, 0
    column, found, ranking = data.columns[j], work.found[PRIMARY, j], work.ranking[PRIMARY]
    found["cut"], found["adj"], found["below"] = force.cut, 0.0, LEFT
    sides = work.sides_of_bins[PRIMARY]
    copy_to(sides[column["first"] :], force.groups)
    question = question_of(data, work, PRIMARY, j)
    for row in work.rows[node["start"] : node["stop"]]:
        work.spare[count], work.side[row] = row, side_of(data.x[j, row], question, sides)
        count += work.marks[row] > 0 and work.side[row] != UNPLACED
    found["count"] = count_observations(data, work.spare[:count])
    improves = score_groups(method, data, work, node, work.spare[:count], found)
    found["score"] = max(improves, 0.0) / column["cost"]
    for level, group in enumerate(force.groups):
        sides[column["first"] + level] = group if group == UNPLACED else group ^ found["below"]
    place = 0
    while place < min(ranked, most - 1) and ranking[place] != j:
        place += 1
    for position in range(place, 0, -1):
        ranking[position] = ranking[position - 1]
    ranking[0] = j
    return max(ranked, place + 1)


@switched
@kernel
def score_groups(method: Any, data: Data, work: Work, node: Any, rows: Ints, found: Any) -> float:
    """The improvement from the two groups in `work.side`. The first's side goes in `found`."""
    search, found["merit"] = work.search[0], -math.inf
    open_rows(method, data, work, node, rows, False)
    for row in rows:
        if not work.side[row]:
            move_row(method, data, work.groups, row, search["center"])
    if not (offer(method, work, found) and node["risk"] > 0):
        return 0.0
    return improvement(method, found["merit"] - search["unsplit"], node["risk"])
