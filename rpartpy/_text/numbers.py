"""Numbers, vectors and matrices as R prints them."""

import math
from collections.abc import Iterable, Sequence

WIDTH = 80
_SPECIAL = {"nan": "NaN", "inf": "Inf", "-inf": "-Inf"}


def general(value: float, digits: int) -> str:
    """C's %g."""
    return _SPECIAL.get(text := f"{value + 0.0:.{digits}g}", text)


def signif(value: float, digits: int) -> float:
    """R's signif, which rounds the scaled double rather than the exact decimal."""
    if not 1e-290 < abs(value) < math.inf:
        return value
    places = digits - 1 - math.floor(math.log10(abs(value)))
    scale = 10.0 ** abs(places)
    return round(value * scale) / scale if places > 0 else round(value / scale) * scale


def format_alike(values: Iterable[float], digits: int, least_decimals: int = 0) -> list[str]:
    """R's format of a vector: one notation, one number of decimals and one width for all."""
    values = [float(value) + 0.0 for value in values]
    decimals, most_digits, whole_width, exponent_width, sign = 0, 1, 1, 4, 0
    for value in set(filter(math.isfinite, values)):
        mantissa, _, power = f"{abs(value):.{digits - 1}e}".partition("e")
        needed, exponent = max(1, len(mantissa.rstrip("0")) - 1), int(power)
        decimals = max(decimals, needed - exponent - 1)
        most_digits = max(most_digits, needed)
        # 975 is 1e+03 to one digit, but fixed notation would still show it with three.
        rounded_up = abs(value) < 10.0**exponent - 0.5 / 10 ** min(max(digits - exponent, 0), 22)
        whole_width = max(whole_width, (value < 0) + max(exponent + 1 - rounded_up, 1))
        exponent_width = max(exponent_width, len(power) + 1)
        sign = max(sign, value < 0)
    fixed_width = whole_width + (decimals and decimals + 1)
    if fixed_width <= sign + most_digits + (most_digits > 1) + exponent_width:
        layout = f".{max(decimals, least_decimals)}f"
    else:
        layout = f".{most_digits - 1}e"
    return align([_SPECIAL.get(text := format(value, layout), text) for value in values], ">")


def format_alone(value: float, digits: int) -> str:
    return format_alike([value], digits)[0]


def align(texts: Sequence[str], direction: str = "<") -> list[str]:
    """Pad to a common width."""
    width = max(map(len, texts), default=0)
    return [f"{text:{direction}{width}}" for text in texts]


def matrix_lines(
    headers: Sequence[str], columns: Iterable[Iterable[float]], digits: int
) -> list[str]:
    """A matrix with numbered rows, continued below when it is too wide."""
    cells = [
        align([header, *format_alike(column, digits)], ">")
        for header, column in zip(headers, columns, strict=True)
    ]
    labels = align(["", *map(str, range(1, len(cells[0])))])
    panels = [[labels]]
    for column in cells:
        if sum(len(shown[0]) + 1 for shown in panels[-1]) + len(column[0]) > WIDTH:
            panels.append([labels])
        panels[-1].append(column)
    return [" ".join(row) for panel in panels for row in zip(*panel, strict=True)]


def vector_lines(texts: Sequence[str]) -> list[str]:
    """An unquoted character vector, each line led by the position of its first element."""
    if not texts:
        return ["character(0)"]
    cells, label_width = align(texts), len(f"[{len(texts)}]")
    per_line = max(1, (WIDTH - label_width) // (len(cells[0]) + 1))
    return [
        " ".join([f"[{start + 1}]".rjust(label_width), *cells[start : start + per_line]])
        for start in range(0, len(cells), per_line)
    ]


def named_vector_lines(names: Sequence[str], values: Sequence[str]) -> list[str]:
    """Names above their values."""
    width = max(map(len, [*names, *values]))
    per_line = max(1, WIDTH // (width + 1))
    return [
        "".join(f"{text:>{width}} " for text in texts[start : start + per_line])
        for start in range(0, len(names), per_line)
        for texts in (names, values)
    ]
