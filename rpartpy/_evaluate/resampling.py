"""Repeating the whole procedure behind a fit on other samples of its rows."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from rpartpy._data.resamples import Resample
from rpartpy._threads import progress_bar, spread
from rpartpy._tree.model import Model
from rpartpy._tree.router import route_matrix
from rpartpy._types import Floats, Ints

Result = TypeVar("Result")
# Each thread does so many jobs before their results are added up, or more if the rows are few.
_JOBS_PER_THREAD, _WAITING_ROWS = 2, 200_000


class Procedure(Protocol):
    """How a fit was made."""

    def refit(self, resample: Resample, random: np.random.Generator) -> Model:
        """Return the resample's model, which lists the edits that could be made on it."""

    def best_splits(self, resample: Resample) -> Floats:
        """For each of the fit's inner nodes: the best predictor for its rows, or -1; and that
        predictor's lowest and highest cut."""


class Plan(NamedTuple):
    procedure: Procedure
    x: Floats
    seed: int
    threads: int
    progress: bool

    def random(self, *job: int) -> np.random.Generator:
        """A stream for each job, so that no result depends on which thread ran it."""
        return np.random.default_rng([self.seed % 2**64, *job])

    def ends(self, model: Model) -> Ints:
        return route_matrix(model.tree, self.x)

    def in_turn(self, title: str, job: Callable[[int], Result], count: int) -> Iterator[Result]:
        """The results of jobs 0 to `count` - 1, of which only a few are held at a time."""
        step = self.threads * max(_JOBS_PER_THREAD, min(25, _WAITING_ROWS // self.x.shape[1]))
        with progress_bar(title, count, self.progress) as report:
            for start in range(0, count, step):
                yield from spread(job, range(start, min(start + step, count)), self.threads)
                report(min(start + step, count))
