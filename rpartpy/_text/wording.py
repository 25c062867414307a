"""Conditions in plain words. Cuts are exact, unless the names in use have shorter ones."""

import math
import re
from collections.abc import Iterable, Mapping

import numpy as np

from rpartpy._data.scale import TEMPORAL, Kind, level_text
from rpartpy._data.schema import Variable
from rpartpy._tree.condition import Condition, Interval
from rpartpy._tree.model import Model

# A level that would read as part of the rule around it, or not be seen at all.
_NEEDS_QUOTES = re.compile(r"[,{}]| and | or |^\s|\s$|^$")
LEAST_RANGE = 3  # levels
# Five or more significant digits, two or more of them decimals; then three or more to leave out.
_LONG_CUT = re.compile(r"^(-?(?:0\.0*\d{5}|[1-9]\.\d{4}|\d\d\.\d{3}|\d{3,}\.\d\d))\d{3,}")


def describe(condition: Condition, most_levels: int | None = None, brief: bool = False) -> str:
    """Such as `9.5 <= age < 16.5`, `sex = male`, `port in {C, Q}` or `age > 60 or missing`.

    With `brief`, for a figure, a cut that is still long breaks off with an ellipsis.
    """
    name = condition.name
    if has_levels(condition.variable):
        items = _level_items(condition)
        listed = _joined(items, most_levels)
        text = f"{name} = {listed}" if len(items) == 1 else f"{name} in {{{listed}}}"
        parts = [text] if items else []
    else:
        parts = describe_ranges(condition, name, brief)
    if condition.missing:
        parts.append("missing" if parts else f"{name} is missing")
    return " or ".join(parts) or f"no known {name}"


def values_text(condition: Condition, most_levels: int | None = None) -> str:
    """For a branch under the variable's name: `> 9.5, <= 16.5`, `C, Q` or `> 60 or missing`."""
    if has_levels(condition.variable):
        parts = [_joined(_level_items(condition), most_levels)]
    else:
        parts = describe_ranges(condition, "", brief=True)
    return " or ".join(filter(None, [*parts, "missing" * condition.missing])) or "none"


def branch_text(model: Model, node: int, most_levels: int | None = None) -> str:
    """The condition that leads to `node` from its parent."""
    return describe(model.condition(node), most_levels) if node else "root"


def path_rule(path: Mapping[int, Condition], most_levels: int | None = None) -> str:
    """The rule for the rows that come to a node along this path."""
    return _all_of([_part(condition, most_levels) for condition in path.values()])


def segment_rules(model: Model, nodes: Iterable[int]) -> list[str]:
    """The rule for the rows that end at each of `nodes`."""
    conditions = model.path_conditions()
    # Nodes share their ancestors' conditions, so each is worded once.
    worded: dict[int, tuple[str, int]] = {}

    def part(c: Condition) -> tuple[str, int]:
        if id(c) not in worded:
            worded[id(c)] = _part(c)
        return worded[id(c)]

    def rule(node: int) -> str:
        parts = list(map(part, conditions[node].values()))
        if not model.tree.is_leaf[node]:
            name = model.predictor_names[model.tree.primary(node).variable]
            parts.append((f"no branch for {name}", 1))
        return _all_of(parts)

    return [rule(node) for node in nodes]


def _part(c: Condition, most_levels: int | None = None) -> tuple[str, int]:
    """In words, and how many alternatives those have."""
    range_count = len(describe_ranges(c, c.name)) if c.variable.floating_codes else len(c.intervals)
    return describe(c, most_levels), range_count + bool(c.levels) + c.missing


def _all_of(parts: list[tuple[str, int]]) -> str:
    if len(parts) < 2:
        return parts[0][0] if parts else "all rows"
    return " and ".join(f"({text})" if choices > 1 else text for text, choices in parts)


def has_levels(variable: Variable) -> bool:
    """Whether its values are named, rather than compared with a cut."""
    return variable.scale.is_category or variable.scale.kind is Kind.LOGICAL


def value_codes(condition: Condition) -> list[int]:
    """The codes of the levels, or the truth values as 0 and 1, that meet the condition."""
    if condition.variable.scale.is_category:
        return list(condition.levels)
    return [
        truth
        for truth in (0, 1)
        for low, high in condition.intervals
        if (low < truth <= high if condition.right_closed else low <= truth < high)
    ]


def value_labels(condition: Condition) -> list[str]:
    """The levels, or the truth values, that meet the condition."""
    labels = condition.names.levels(condition.variable)
    return [labels[code] for code in value_codes(condition)]


def level_list(labels: Iterable[str]) -> str:
    return ", ".join(map(_quoted, labels))


def _quoted(label: str, is_in_order: bool = False) -> str:
    is_unclear = _NEEDS_QUOTES.search(label) or (is_in_order and " to " in label)
    return f'"{label}"' if is_unclear else label


def _level_items(condition: Condition) -> list[str]:
    """Each level, or each range of ordered ones."""
    variable, codes = condition.variable, value_codes(condition)
    labels, ranked = condition.names.levels(variable), condition.names.ranked.get(variable.name, 0)
    runs: list[list[int]] = []
    for code in codes:
        if runs and runs[-1][-1] == code - 1 and code < ranked:
            runs[-1].append(code)
        else:
            runs.append([code])
    items = []
    for run in runs:
        if len(run) < LEAST_RANGE:
            items += [_quoted(labels[code]) for code in run]
        else:
            items.append(" to ".join(_quoted(labels[code], True) for code in (run[0], run[-1])))
    return items


def _joined(items: list[str], most: int | None) -> str:
    """Those after the first `most` are only counted."""
    hidden = len(items) - len(items[:most])
    return ", ".join(items[:most]) + (f", ... {hidden:,} more" if hidden else "")


def describe_ranges(condition: Condition, name: str, brief: bool = False) -> list[str]:
    """Return the alternatives of a numeric condition: its ranges, and then any floating codes.

    A floating code has a tiny interval of its own. Here it is named, and leaves ranges whole.
    """
    variable, codes = condition.variable, condition.variable.floating_codes
    labels = dict(variable.code_labels)
    texts = {code: _quoted(labels.get(code) or cut_text(variable, code)) for code in codes}
    code_intervals = {Interval(math.nextafter(code, -math.inf), code) for code in codes}
    ranges: list[Interval] = []
    for low, high in sorted({*condition.intervals, *code_intervals}):
        if ranges and low <= ranges[-1].high:
            previous = ranges.pop()
            low, high = previous.low, max(high, previous.high)
        ranges.append(Interval(low, high))
    parts = []
    for interval in (interval for interval in ranges if interval not in code_intervals):
        text = interval_text(condition, interval, name, brief)
        inside = [texts[code] for code in codes if interval.low < code <= interval.high]
        if inside and not condition.missing:
            text += f" except {', '.join(inside)}"
        parts.append(text)
    if condition.missing:
        parts += [f"{name} = {text}" if name else text for text in texts.values()]
    return parts


def interval_text(condition: Condition, interval: Interval, name: str, brief: bool = False) -> str:
    variable, right_closed, (low, high) = condition.variable, condition.right_closed, interval

    def boundary(cut: float) -> tuple[str, bool]:
        short = condition.names.cut(variable, cut)
        text, goes_below = _boundary(variable, short, right_closed)
        if short != cut and not variable.whole:  # the comparison that holds at the printed value
            text, goes_below = cut_text(variable, short), short < cut
        return _LONG_CUT.sub(r"\1…", text) if brief else text, goes_below

    def compared(sign: str, cut: str) -> str:
        return f"{name} {sign} {cut}" if name else f"{sign} {cut}".removeprefix("= ")

    if math.isinf(low) and math.isinf(high):
        return f"{name} is known" if name else "known"
    if right_closed and math.isfinite(low) and math.nextafter(low, math.inf) == high:
        return compared("=", cut_text(variable, high))
    if math.isfinite(high):
        top, is_within = boundary(high)
        below = compared("<=" if is_within else "<", top)
    if math.isinf(low):
        return below
    bottom, is_outside = boundary(low)
    above = compared(">" if is_outside else ">=", bottom)
    if math.isinf(high):
        return above
    if variable.whole and right_closed and math.floor(high) - math.floor(low) == 1:
        return compared("=", top)
    return f"{bottom} {'<' if is_outside else '<='} {below}" if name else f"{above}, {below}"


def cut_text(variable: Variable, cut: float) -> str:
    """The cut with every digit that it needs to be read back exactly."""
    if variable.scale.kind in TEMPORAL:
        return level_text(variable.scale.decode(np.array([cut]))[0])
    return repr(float(cut) + 0.0).removesuffix(".0")


def _boundary(variable: Variable, cut: float, right_closed: bool) -> tuple[str, bool]:
    """The value to write for a cut, and whether that value itself goes with those below it."""
    if variable.whole:
        # Between whole numbers the nearest one on the closed side says the same.
        return cut_text(variable, math.floor(cut) if right_closed else math.ceil(cut)), right_closed
    tidy = float(f"{cut:.14g}")
    if variable.scale.kind is Kind.NUMBER and math.isfinite(tidy):
        if tidy == math.nextafter(cut, math.inf if right_closed else -math.inf):
            # No float lies between the two, so x < 0.15000000000000002 is x <= 0.15.
            return cut_text(variable, tidy), not right_closed
        if not right_closed and tidy == math.nextafter(cut, math.inf):
            # A midpoint such as 2.4499999999999997 is no value of the data, and 2.45 is above it.
            return cut_text(variable, tidy), False
    return cut_text(variable, cut), right_closed
