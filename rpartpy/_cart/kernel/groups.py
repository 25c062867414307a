"""The two groups of a candidate split. Rows or levels move from the second to the first."""

from typing import Any

from rpartpy._cart.kernel.criterion import (
    Criterion,
    contribution,
    count_labels,
    is_labelled,
    lead_of_first,
    merit_if_parted,
)
from rpartpy._cart.kernel.state import LEFT, RIGHT, Data, Work, weight_of
from rpartpy._jit import inlined, kernel
from rpartpy._types import Floats, Ints


@inlined
def move_row(method: Criterion, data: Data, groups: Floats, row: int, center: float) -> None:
    channel, amount, mass = contribution(method, data, row, center)
    groups[0, channel] += amount
    groups[1, channel] -= amount
    groups[0, method.channels] += mass
    groups[1, method.channels] -= mass


@kernel
def move_rows(method: Criterion, data: Data, work: Work, rows: Ints, center: float) -> None:
    """`move_row` for each row, to the same last bit, with the sums held in registers."""
    groups, last = work.groups, method.channels
    first_mass, second_mass = groups[0, last], groups[1, last]
    if not is_labelled(method):
        first, second = groups[0, 0], groups[1, 0]
        for row in rows:
            _, amount, mass = contribution(method, data, row, center)
            first, second = first + amount, second - amount
            first_mass, second_mass = first_mass + mass, second_mass - mass
        groups[0, 0], groups[1, 0] = first, second
    elif len(data.weights):
        for row in rows:
            label, amount, mass = contribution(method, data, row, center)
            groups[0, label] += amount
            groups[1, label] -= amount
            first_mass, second_mass = first_mass + mass, second_mass - mass
    else:
        for k in range(last):
            groups[1, k] += groups[0, k]
        count_labels(method, work.label_tally, rows, groups[0])
        for k in range(last):
            groups[1, k] -= groups[0, k]
        if method.exact:
            first_mass, second_mass = first_mass + len(rows), second_mass - len(rows)
        else:
            for row in rows:
                mass = method.multipliers[method.labels[row]]
                first_mass, second_mass = first_mass + mass, second_mass - mass
    groups[0, last], groups[1, last] = first_mass, second_mass


@kernel
def open_groups(method: Criterion, data: Data, work: Work, rows: Ints) -> float:
    """Put all of `rows` in the second group. Returns their mean, if they are centred on it."""
    groups = work.groups
    for k in range(method.channels + 1):
        groups[0, k] = groups[1, k] = 0.0
    if method.is_centred:
        total = weight = 0.0
        for row in rows:
            total += method.y[row] * weight_of(data, row)
            weight += weight_of(data, row)
        groups[1, 1] = weight
        return total / weight if weight else 0.0
    move_rows(method, data, work, rows, 0.0)
    for k in range(method.channels + 1):
        groups[0, k], groups[1, k] = 0.0, groups[0, k]
    return 0.0


@inlined
def move_level(method: Criterion, work: Work, level: int, sign: float) -> int:
    """Move a level to the first group, or with a sign of -1 back. Returns the rows it gained."""
    for k in range(method.channels + 1):
        work.groups[0, k] += sign * work.levels.table[level, k]
        work.groups[1, k] -= sign * work.levels.table[level, k]
    return int(sign * work.levels.table[level, method.channels + 1])


@kernel
def offer(method: Criterion, work: Work, found: Any) -> bool:
    """Whether the groups are the predictor's best split so far. If so, it is noted in `found`."""
    search, merit = work.search[0], merit_if_parted(method, work.groups)
    if not merit > found["merit"]:
        found["rival"] = max(found["rival"], merit)
        return False
    lead = lead_of_first(method, work.groups)
    # Among many labels the groups may be level, and then rounding says which goes left.
    found["rival"] = merit if method.channels > 2 and abs(lead) < 1e-9 else found["merit"]
    found["merit"], found["below"] = merit, LEFT if lead < 0 else RIGHT
    raise_bar(search, merit - search["unsplit"])
    return True


@inlined
def raise_bar(search: Any, gain: float) -> None:
    """Pass over what cannot come within rounding error of this gain."""
    search["bar"] = max(search["bar"], gain - 2 * search["tolerance"])
