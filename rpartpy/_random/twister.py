"""The Mersenne Twister, seeded and drawn from as R does it."""

from functools import cache

import numpy as np

from rpartpy._jit import entry, inlined, kernel
from rpartpy._types import Floats, Ints, Matrix

_WORDS, _SHIFT = 624, 397
_DISCARDED = 51
INVERTED_MEAN = 30.0  # from this mean on, R draws a binomial in another way


def seeded(seed: int) -> Ints:
    """The generator's state. Its last entry is the position."""
    multipliers, increments = _congruential_steps()
    state = np.full(_WORDS + 1, _WORDS)
    state[:_WORDS] = multipliers * np.uint32(seed % 2**32) + increments
    return state


@cache
def _congruential_steps() -> tuple[Ints, Ints]:
    """R seeds by x <- 69069 x + 1, whose k-th value is a multiplier * seed + an increment."""
    powers = np.cumprod(np.full(_DISCARDED + _WORDS, 69069, np.uint32), dtype=np.uint32)
    sums = np.cumsum(powers, dtype=np.uint32) - powers + np.uint32(1)
    return powers[_DISCARDED:], sums[_DISCARDED:]


@kernel
def _twist(state: Ints) -> None:
    wrapped = _WORDS - _SHIFT
    for k in range(wrapped):
        state[k] = _twisted(state[k], state[k + 1], state[k + _SHIFT])
    for k in range(_SHIFT - 1):
        state[k + wrapped] = _twisted(state[k + wrapped], state[k + wrapped + 1], state[k])
    state[_WORDS - 1] = _twisted(state[_WORDS - 1], state[0], state[_SHIFT - 1])
    state[_WORDS] = 0


@inlined
def _twisted(word: int, following: int, shifted: int) -> int:
    mixed = (word & 0x80000000) | (following & 0x7FFFFFFF)
    return shifted ^ (mixed >> 1) ^ (0x9908B0DF & -(mixed & 1))


@inlined
def _next_word(state: Ints) -> int:
    if state[_WORDS] == _WORDS:
        _twist(state)
    word = state[state[_WORDS]]
    state[_WORDS] += 1
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    return word ^ word >> 18


@inlined
def _uniform(state: Ints) -> float:
    word = _next_word(state)
    return word * 2.3283064365386963e-10 if word else 0.5 / (2**32 - 1)


@entry
def fill_uniforms(state: Ints, uniforms: Floats) -> None:
    for position in range(len(uniforms)):
        uniforms[position] = _uniform(state)


@entry
def fill_draws(state: Ints, n: int, rounding: bool, pool: Ints, draws: Ints) -> None:
    """Draw from 0..n-1; without replacement if `pool` holds those items."""
    bits, position, shrinks = 31, 0, int(len(pool) > 0)
    while position < len(draws):
        while bits and n <= 1 << (bits - 1):
            bits -= 1
        if rounding:
            index = int(n * _uniform(state))
        else:
            index = 0
            for _ in range(bits // 16 + 1):
                index = 65536 * index + (_next_word(state) >> 16)
            index &= (1 << bits) - 1
        # One that is too large gets overwritten, which is quicker than a branch.
        draws[position], is_kept = index, int(index < n)
        position, n = position + is_kept, n - is_kept * shrinks
    for position in range(len(draws) * shrinks):
        index = draws[position]
        draws[position], pool[index] = pool[index], pool[len(pool) - 1 - position]


@entry
def fill_counts(state: Ints, left: Ints, chances: Matrix, counts: Ints) -> None:
    """For each draw, take binomial counts from what is `left`, with its row of `chances` in turn.

    At a mean that is too great it stops, and that draw has -1 left.
    """
    steps = chances.shape[1]
    for draw in range(len(left)):
        for step in range(steps):
            size, chance = left[draw], chances[draw, step]
            rarer = min(chance, 1 - chance)
            if size * rarer >= INVERTED_MEAN:
                left[draw] = -1
                return
            count = _inverted_binomial(_uniform(state), size, rarer) if size and rarer > 0 else 0
            counts[draw * steps + step] = count = size - count if chance > 0.5 else count
            left[draw] -= count


@inlined
def _inverted_binomial(uniform: float, size: int, chance: float) -> int:
    odds, mass, count = chance / (1 - chance), (1 - chance) ** float(size), 0
    while uniform >= mass and count < size:
        uniform -= mass
        count += 1
        mass *= odds * (size + 1) / count - odds
    return count
