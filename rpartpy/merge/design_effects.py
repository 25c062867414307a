"""Rao and Scott's design effects for a table of survey weights, as R's svychisq has them.

They are the eigenvalues of Δ = (C'PC/n)⁻¹ C'PVPC, of which only the sum and the sum of squares
are needed. With each cell scaled by the root of its share p, Δ has the eigenvalues of qK, where q
is each cell's Σw² over its share, and K takes the main effects and the vector √p out of a table.
K is the identity less a few outer products, so the cost grows with the cells, not with their cube.

Cells are stored flat, in `lines` of `width`, with the table turned so that the lines are short.
"""

import math
from typing import NamedTuple

import numpy as np

from rpartpy._jit import inlined, kernel
from rpartpy._types import Floats, Ints, Matrix
from rpartpy.merge.cells import CLASSES


class Cells(NamedTuple):
    """Scratch space for one table."""

    root: Floats  # √p
    ratio: Floats  # q
    unit: Floats  # √p scaled to length 1 along each line that has no empty cell, else 0
    outer: Matrix  # (width + 1, cells): the vectors of K's outer products
    classes: Ints  # those that occur
    joined: Ints  # for each place in a line, the first place that empty cells tie it to

    @classmethod
    def allocate(cls, rows: int, classes: int) -> "Cells":
        root, ratio, unit = np.empty((3, rows * classes))
        outer = np.empty((min(rows, classes) + 1, rows * classes))
        return cls(root, ratio, unit, outer, *np.empty((2, classes), np.int64))


@kernel
def design_effects(
    table: Floats, rows: Ints, classes: int, weight: float, cells: Cells
) -> tuple[float, float]:
    """tr Δ and tr Δ², short of the factor n²/(n - 1) in Δ."""
    size, width, count = prepare_projection(table, rows, classes, weight, cells)
    root, ratio, unit, outer = cells.root[:size], cells.ratio[:size], cells.unit, cells.outer
    # Taking √p out on both sides adds the products ab' and ba', for a = √p and this b.
    other = outer[count + 1, :size]
    for cell in range(size):
        outer[count, cell] = other[cell] = root[cell]
    remove_main_effects(cells, other, width, count)
    _subtract(other, root, _dot(other, root) / 2)

    trace = squares = 0.0
    for start in range(0, size, width):
        along = 0.0
        for cell in range(start, start + width):
            own = ratio[cell] * unit[cell] * unit[cell]
            trace, along = trace + ratio[cell] - own, along + own
            squares += ratio[cell] * (ratio[cell] - 2 * own)
        squares += along * along
    for k in range(count + 2):
        x, y = outer[k, :size], outer[_partner(k, count), :size]
        trace -= _weighted_dot(x, y, ratio)
        for cell in range(size):
            squares -= 2 * ratio[cell] * ratio[cell] * x[cell] * y[cell]
        for start in range(0, size, width):
            line = slice(start, start + width)
            along = _weighted_dot(x[line], unit[line], ratio[line])
            squares += 2 * along * _weighted_dot(y[line], unit[line], ratio[line])
        for m in range(count + 2):
            across = _weighted_dot(y, outer[m], ratio)
            squares += across * _weighted_dot(x, outer[_partner(m, count)], ratio)
    return trace, squares


@inlined
def prepare_projection(
    table: Floats, rows: Ints, classes: int, weight: float, cells: Cells
) -> tuple[int, int, int]:
    """Fill `cells`. Return the cell count, and `width` and `count` for `remove_main_effects`."""
    size, width = _lay_out(table, rows, classes, weight, cells)
    return size, width, _span_main_effects(cells, size, width)


@inlined
def _partner(k: int, count: int) -> int:
    return k if k < count else 2 * count + 1 - k


@kernel
def _lay_out(
    table: Floats, rows: Ints, classes: int, weight: float, cells: Cells
) -> tuple[int, int]:
    """Fill `root` and `ratio`. Returns the number of cells, and the width of a line."""
    occurring = 0
    for k in range(classes):
        for row in rows:
            if table[row, CLASSES + k] > 0:
                cells.classes[occurring] = k
                occurring += 1
                break
    width = min(len(rows), occurring)
    for i, row in enumerate(rows):
        for j, k in enumerate(cells.classes[:occurring]):
            cell = i * width + j if width == occurring else j * width + i
            own, squares = table[row, CLASSES + k], table[row, CLASSES + classes + k]
            cells.root[cell] = math.sqrt(own / weight)
            cells.ratio[cell] = squares / own / weight if own > 0 else 0.0
    return len(rows) * occurring, width


@kernel
def _span_main_effects(cells: Cells, size: int, width: int) -> int:
    """Fill `unit` and `outer` with an orthonormal basis, and count the vectors in `outer`.

    R gives an empty cell no weight, which holds the effects of its line and its place to a sum
    of 0. So the places that empty cells join have one effect between them.
    """
    root, joined = cells.root, cells.joined
    for place in range(width):
        joined[place] = place
    for start in range(0, size, width):
        line = root[start : start + width]
        gap, length = _first_gap(line), math.sqrt(_dot(line, line))
        for place in range(width):
            cells.unit[start + place] = line[place] / length if gap < 0 else 0.0
            if line[place] == 0:
                kept, ended = min(joined[place], joined[gap]), max(joined[place], joined[gap])
                for other in range(width):
                    joined[other] = kept if joined[other] == ended else joined[other]
    count = 0
    for effect in range(1, width):  # the first follows from the rest
        if joined[effect] == effect:
            vector = cells.outer[count, :size]
            for start in range(0, size, width):
                gap = _first_gap(root[start : start + width])
                of_line = int(gap >= 0 and joined[gap] == effect)
                for place in range(width):
                    vector[start + place] = root[start + place] * (
                        int(joined[place] == effect) - of_line
                    )
            remove_main_effects(cells, vector, width, count)
            length = math.sqrt(_dot(vector, vector))
            for cell in range(size):
                vector[cell] /= length
            count += 1
    return count


@inlined
def _first_gap(line: Floats) -> int:
    for place in range(len(line)):
        if line[place] == 0:
            return place
    return -1


@kernel
def remove_main_effects(cells: Cells, vector: Floats, width: int, count: int) -> None:
    """Leave what is orthogonal to the lines' effects, and to the first `count` of `outer`."""
    for start in range(0, len(vector), width):
        line, unit = vector[start : start + width], cells.unit[start : start + width]
        _subtract(line, unit, _dot(line, unit))
    for k in range(count):
        _subtract(vector, cells.outer[k], _dot(vector, cells.outer[k]))


@kernel
def _subtract(vector: Floats, other: Floats, times: float) -> None:
    for cell in range(len(vector)):
        vector[cell] -= times * other[cell]


@kernel
def _dot(x: Floats, y: Floats) -> float:
    total = 0.0
    for cell in range(len(x)):
        total += x[cell] * y[cell]
    return total


@kernel
def _weighted_dot(x: Floats, y: Floats, weights: Floats) -> float:
    total = 0.0
    for cell in range(len(x)):
        total += x[cell] * y[cell] * weights[cell]
    return total
