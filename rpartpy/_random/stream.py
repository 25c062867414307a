"""`RRandom`: the lines of an R script that draw random numbers."""

import math
import numbers
import secrets
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from rpartpy._extended_sums import compute_running_sums
from rpartpy._jit import runner
from rpartpy._messages import checks_keywords, choice, flag, number, whole_number
from rpartpy._random import strata, twister, weighted
from rpartpy._types import Floats, Ints, Mask

_LARGEST = 2**31 - 1
# Above this, R draws a sparse sample by rejecting repeats instead of by shuffling.
_HASHED_POPULATION = 10**7
_NORMAL_STEPS = 2**27  # one uniform picks a step, and the next a place within it
_NO_POOL = np.zeros(0, np.int64)

MAX_SEED = 2**64  # R stops at 2**31 - 1; a larger seed is taken modulo 2**32


class RRandom:
    """R's generator after `set.seed(seed)`, as one continuing stream.

    Each method advances it as R does, and so does a fit that gets it as `seed`. Positions count
    from 0, ready for `iloc`.

    Parameters
    ----------
    seed : int
    sample_kind : {"Rejection", "Rounding"}
        "Rounding" is how R sampled before version 3.6, as in books printed before 2019.

    Examples
    --------
    >>> import rpartpy as rp
    >>> random, cars = rp.RRandom(1), rp.datasets.load("car.test.frame")
    >>> fit = rp.rpart("Mileage ~ Weight", cars.iloc[random.sample(60, 40)], seed=random)
    """

    def __init__(self, seed: int, sample_kind: str = "Rejection") -> None:
        self.seed = whole_number("seed", seed, -MAX_SEED, MAX_SEED)
        self.sample_kind = choice("sample_kind", sample_kind, ("Rejection", "Rounding"))
        self._state = twister.seeded(self.seed)

    def __repr__(self) -> str:
        return f"RRandom({self.seed}, sample_kind={self.sample_kind!r})"

    @checks_keywords(n="Here it is x=.", p="Here it is prob=.")
    def sample(
        self, x: Any, size: float | None = None, replace: bool = False, prob: Any = None
    ) -> Any:
        """R's `sample`.

        Parameters
        ----------
        x : int or sequence
            An int gives positions, which are R's draws less one. A sequence gives its own elements:
            a Series or an Index as such, and any other as an array.
        size : number, optional
            By default as many as there are. A fraction is dropped.
        replace : bool
        prob : one weight per item, optional

        Examples
        --------
        >>> import rpartpy as rp
        >>> rp.RRandom(1).sample(10, 3) + 1
        array([9, 4, 7])
        >>> rp.RRandom(1).sample([1, 2], 8, replace=True, prob=[0.7, 0.3])
        array([1, 1, 1, 2, 1, 2, 2, 1])
        """
        if isinstance(x, numbers.Real):
            items, n = None, whole_number("x", x, 0, _LARGEST)
        else:
            n = len(items := _items(x))
        size = n if size is None else int(number("size", size, 0, _LARGEST))
        if size > n and not (flag("replace", replace) and n):
            raise ValueError(f"Cannot draw {size} of {n} items. Lower size, or pass replace=True.")
        if prob is None:
            positions = self._positions(n, size, bool(replace))
        else:
            positions = self._weighted_positions(_read_chances(prob, n), size, bool(replace))
        return positions if items is None else items.take(positions)

    @checks_keywords()
    def runif(self, n: int, min: Any = 0, max: Any = 1) -> Floats:
        """R's `runif`. Arrays of bounds are recycled to `n`.

        Examples
        --------
        >>> import rpartpy as rp
        >>> rp.RRandom(1).runif(3).round(4)
        array([0.2655, 0.3721, 0.5729])
        """
        low, high = _recycled(n, min=min, max=max)
        if (low > high).any():
            raise ValueError("min is above max. Swap them.")
        draws = low < high
        low[draws] += (high - low)[draws] * self._uniforms(int(draws.sum()))
        return low

    @checks_keywords(loc="Here it is mean=.", scale="Here it is sd=.")
    def rnorm(self, n: int, mean: Any = 0, sd: Any = 1) -> Floats:
        """R's `rnorm`, to within the last bit or two. Arrays are recycled to `n`.

        Examples
        --------
        >>> import rpartpy as rp
        >>> rp.RRandom(1).rnorm(3).round(4)
        array([-0.6265,  0.1836, -0.8356])
        """
        from scipy.special import ndtri

        mean, sd = _recycled(n, mean=mean, sd=sd)
        if (sd < 0).any():
            raise ValueError("sd cannot be negative. Pass its absolute value.")
        step, place = self._uniforms(2 * int(np.count_nonzero(sd))).reshape(-1, 2).T
        mean[sd > 0] += sd[sd > 0] * ndtri((np.floor(_NORMAL_STEPS * step) + place) / _NORMAL_STEPS)
        return mean

    @checks_keywords()
    def rbinom(self, n: int, size: Any, prob: Any) -> Ints:
        """R's `rbinom`, where the rarer outcome's mean is under 30. Arrays are recycled to `n`.

        Examples
        --------
        >>> import rpartpy as rp
        >>> rp.RRandom(1).rbinom(5, 10, 0.5)
        array([4, 4, 5, 7, 4])
        """
        size, prob = _recycled(n, size=size, prob=prob)
        if ((size < 0) | (size % 1 > 0) | (size >= _LARGEST) | (prob < 0) | (prob > 1)).any():
            raise ValueError("size must be whole numbers from 0 up, and prob from 0 to 1.")
        return self._counts(size.astype(np.int64), prob[:, None])[0]

    @checks_keywords()
    def rmultinom(self, n: int, size: int, prob: Any) -> Ints:
        """R's `rmultinom`, as categories by `n`. Each count's mean must be under 30.

        Examples
        --------
        >>> import rpartpy as rp
        >>> rp.RRandom(1).rmultinom(4, 10, [0.2, 0.8])
        array([[1, 1, 2, 4],
               [9, 9, 8, 6]])
        """
        chances = _read_chances(prob, np.size(prob))
        sizes = np.full(whole_number("n", n, 0, _LARGEST), whole_number("size", size, 0, _LARGEST))
        # Each is a share of what the earlier ones leave, which R keeps in extended precision.
        remainders = compute_running_sums(np.append(chances, -chances))[len(chances) - 1 : -2]
        shares = np.zeros(len(remainders))
        for k, (high, low) in enumerate(remainders.tolist()):
            if chances[k] > 0 and high >= 0:
                remainder = max(Fraction(high) + Fraction(low), Fraction(chances[k]))
                shares[k] = Fraction(chances[k]) / remainder
        return self._counts(sizes, np.tile(shares, (len(sizes), 1)))

    @checks_keywords(
        list="Leave it out: the result is always a plain array.", times="Call it that many times."
    )
    def create_data_partition(self, y: Any, p: float = 0.5) -> Ints:
        """caret's `createDataPartition`: the sorted positions of a training set.

        It takes the share `p`, rounded up, of each class of `y`, or of each quarter of its numbers.

        Examples
        --------
        >>> import rpartpy as rp
        >>> rp.RRandom(1).create_data_partition(list("aaaabbbb"), p=0.75)
        array([0, 2, 3, 4, 5, 6])
        """
        p, groups = number("p", p, 0, 1), strata.by_level(strata.read_outcome(y))
        chosen = [
            rows if len(rows) == 1 else self.sample(rows, math.ceil(len(rows) * p))
            for rows in groups
        ]
        return np.sort(np.concatenate(chosen))

    @checks_keywords(SplitRatio="Here it is ratio=.")
    def sample_split(self, y: Any, ratio: float = 2 / 3) -> Mask:
        """caTools' `sample.split`: True for the rows of a training set.

        It takes the share `ratio` of each value of `y`, or of all rows if over half the values
        differ. A `ratio` of 1 or more is a number of rows.

        Examples
        --------
        >>> import rpartpy as rp
        >>> rp.RRandom(1).sample_split(list("aaaabb"), ratio=0.5)
        array([ True,  True, False, False,  True, False])
        """
        outcome = strata.read_outcome(y)
        chosen, (groups, is_pooled) = np.zeros(len(y), bool), strata.by_appearance(outcome)
        ratio = number("ratio", ratio, 0, len(chosen) - 1)
        wanted = whole_number("A ratio of 1 or more", ratio) if ratio >= 1 else 0
        ratio = wanted / len(chosen) or ratio
        for rows in groups:
            count = int(len(rows) * ratio) if is_pooled else round(len(rows) * ratio)
            chosen[rows[self._uniforms(len(rows)).argsort(kind="stable")[: max(count, 1)]]] = True
        if wanted and (excess := int(chosen.sum()) - wanted):
            chosen[self.sample(np.flatnonzero(chosen == (excess > 0)), abs(excess))] = excess < 0
        return chosen

    def _uniforms(self, n: int) -> Floats:
        uniforms = np.empty(n)
        runner(twister.fill_uniforms, 8 * n)(self._state, uniforms)
        return uniforms

    def _positions(self, n: int, size: int, replace: bool) -> Ints:
        if replace or n <= _HASHED_POPULATION or size > n / 2:
            return self._draw(n, size, _NO_POOL if replace else np.arange(n))
        drawn: dict[int, None] = {}
        while len(drawn) < size:
            drawn |= dict.fromkeys(self._draw(n, size - len(drawn), _NO_POOL).tolist())
        return np.fromiter(drawn, np.int64)

    def _draw(self, n: int, size: int, pool: Ints) -> Ints:
        draws, rounds = np.empty(size, np.int64), self.sample_kind == "Rounding"
        runner(twister.fill_draws, 16 * size)(self._state, n, rounds, pool, draws)
        return draws

    def _weighted_positions(self, chances: Floats, size: int, replace: bool) -> Ints:
        if not replace and size > (possible := np.count_nonzero(chances)):
            raise ValueError(
                f"Only {possible} items have a chance. Lower size, or pass replace=True."
            )
        if not replace:
            return weighted.without_replacement(chances, self._uniforms(size))
        if not weighted.uses_aliases(chances):
            return weighted.with_replacement(chances, self._uniforms(size))
        (kept, aliases), n = weighted.alias_table(chances), len(chances)
        if self.sample_kind == "Rounding":
            tries = n * self._uniforms(size)
            items = tries.astype(np.int64)
            return np.where(tries < kept[items] + items, items, aliases[items])
        pairs = [(self._draw(n, 1, _NO_POOL)[0], self._uniforms(1)[0]) for _ in range(size)]
        return np.array([k if u < kept[k] else aliases[k] for k, u in pairs], np.int64)

    def _counts(self, sizes: Ints, chances: Floats) -> Ints:
        """By draw: a count for each column of `chances`, and then the rest."""
        state, counts = self._state.copy(), np.zeros(chances.size, np.int64)
        runner(twister.fill_counts, 24 * counts.size)(
            state, sizes, np.array(chances, order="C"), counts
        )
        if (sizes < 0).any():
            raise ValueError(
                f"A count has a mean of {twister.INVERTED_MEAN:.0f} or more, for which R's draws "
                "are not repeated here. Draw them in R and read them in, or use numpy.random."
            )
        self._state = state
        return np.vstack([counts.reshape(chances.shape).T, sizes])


def fresh_seed() -> int:
    return secrets.randbelow(_LARGEST)


def _items(x: Any) -> Any:
    if isinstance(x, pd.Series | pd.Index):
        return x
    if np.ndim(x) != 1:
        raise TypeError(
            "x must be a number of items, or one sequence of them. For rows of a frame, write "
            "data.iloc[random.sample(len(data), size)]."
        )
    return np.asarray(x) if isinstance(x, np.ndarray | range) else pd.Series(x).to_numpy()


def _read_chances(prob: Any, n: int) -> Floats:
    if np.shape(prob) != (n,):
        raise ValueError(f"prob must list one weight for each of the {n} items.")
    (weights,) = _recycled(n, prob=prob)
    if (weights < 0).any() or not weights.any():
        raise ValueError("The weights in prob must be from 0 up, and some must be above 0.")
    return weights / weights.cumsum()[-1]  # summed in order, as R does


def _recycled(n: int, **arguments: Any) -> list[Floats]:
    arrays, n = [], whole_number("n", n, 0, _LARGEST)
    for name, given in arguments.items():
        values = pd.to_numeric(pd.Series(np.ravel(given)), errors="coerce").to_numpy(
            float, na_value=np.nan
        )
        if not (len(values) and np.isfinite(values).all()):
            raise ValueError(f"{name} must be finite numbers, not {given!r:.60}.")
        arrays.append(np.tile(values, -(-n // len(values)))[:n])
    return arrays
