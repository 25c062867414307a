"""Sampling with unequal chances. Each function turns uniforms into positions."""

import numpy as np

from rpartpy._types import Floats, Ints

# With more items of some chance than this, R samples with replacement from a table of aliases.
_MOST_SEARCHED, _SOME_CHANCE = 200, 0.1


def uses_aliases(chances: Floats) -> bool:
    return int(np.count_nonzero(len(chances) * chances > _SOME_CHANCE)) > _MOST_SEARCHED


def with_replacement(chances: Floats, uniforms: Floats) -> Ints:
    order = _likeliest_first(chances)
    return order[chances[order].cumsum()[:-1].searchsorted(uniforms)]


def without_replacement(chances: Floats, uniforms: Floats) -> Ints:
    order, total, drawn = _likeliest_first(chances), 1.0, []
    left = chances[order]
    for uniform in uniforms.tolist():
        k = left.cumsum()[:-1].searchsorted(total * uniform)
        drawn.append(order[k])
        total, order, left = total - left[k], np.delete(order, k), np.delete(left, k)
    return np.array(drawn, np.int64)


def alias_table(chances: Floats) -> tuple[Floats, Ints]:
    """Walker's (1977): for each item, its chance of being kept, and the item that replaces it."""
    kept, aliases = (chances * len(chances)).tolist(), np.arange(len(chances))
    short = [item for item, own in enumerate(kept) if own < 1]
    ample = [item for item, own in enumerate(kept) if own >= 1]
    for item in short:  # which grows
        if not ample:
            break
        aliases[item] = donor = ample[-1]
        kept[donor] += kept[item] - 1
        if kept[donor] < 1:
            short.append(ample.pop())
    return np.array(kept), aliases


def _likeliest_first(chances: Floats) -> Ints:
    """By heapsort, which leaves equal chances in the order that R has them in."""
    order = np.argsort(-chances)
    if np.diff(chances[order]).all():
        return order
    keys, heap = chances.tolist(), list(range(len(chances)))

    def sink(place: int, end: int) -> None:
        while (child := 2 * place + 1) < end:
            child += child + 1 < end and keys[heap[child + 1]] < keys[heap[child]]
            if keys[heap[child]] >= keys[heap[place]]:
                return
            heap[place], heap[child], place = heap[child], heap[place], child

    for place in reversed(range(len(heap) // 2)):
        sink(place, len(heap))
    for end in reversed(range(1, len(heap))):
        heap[0], heap[end] = heap[end], heap[0]
        sink(0, end)
    return np.array(heap)
