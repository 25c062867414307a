"""What `rpart()` solves, and `grow`: the main tree and the folds' trees, spread over threads."""

import math
import queue
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from rpartpy._cart.folds import NO_FOLDS, Folds
from rpartpy._cart.kernel.growth import Task, Worker, find_best_splits, grow_trees
from rpartpy._cart.kernel.state import (
    CANCELLED,
    MAIN,
    MAIN_PROGRESS,
    NODE,
    UNORDERED,
    Branch,
    Data,
    Rules,
    Sample,
)
from rpartpy._cart.kernel.subsets import EXHAUSTIVE_LEVELS
from rpartpy._cart.kernel.surrogates import AGREEMENT
from rpartpy._cart.methods.base import CartMethod, Setup
from rpartpy._cart.prepare import affordable_threads, allocate_work, prepare, weighed
from rpartpy._jit import extension, interpreted, runner
from rpartpy._threads import progress_bar, spread
from rpartpy._types import Floats, Ints, Records

# A job of fewer loop passes ends too soon to need threads; or to need a progress bar and Ctrl-C.
_QUICK_STEPS, _WATCHED_STEPS = 3e6, 1e8
_ROOT = Branch()
# What the folds' trees are for: the cp table alone, or with design-based standard errors; or their
# values, or whole estimates, at any cp.
HeldOut = Literal["table", "errors", "values", "estimates"]


@dataclass(frozen=True)
class Problem:
    method: CartMethod
    setup: Setup
    data: Data
    rules: Rules
    folds: Folds

    @classmethod
    def of(
        cls,
        method: CartMethod,
        setup: Setup,
        rules: Rules,
        costs: Floats,
        folds: Folds,
        n_jobs: int | None,
    ) -> "Problem":
        setup = setup._replace(criterion=weighed(setup.criterion, setup.design))
        data = prepare(setup.design, costs, setup.criterion, n_jobs)
        return cls(method, setup, data, rules, folds)


class Forest(NamedTuple):
    spans: Records  # of the main tree, depth first, as are its nodes
    nodes: Records
    estimates: Floats  # flat, by node
    splits: Records
    branches: Records
    held_out_spans: Records  # of every fold's tree in turn
    held_out_estimates: Floats  # flat, if they were kept
    ends: Ints
    held_out_ends: Ints  # counted from the root of the row's own fold

    def held_out_nodes(self, folds: Folds, cps: Floats) -> Ints:
        """(rows, cps): the span of the node where the row stops in its fold's pruned tree."""
        spans = self.held_out_spans
        roots = np.searchsorted(spans["fold"], np.arange(len(folds.shares)))
        nodes = roots[folds.of_row] + self.held_out_ends
        stops = np.empty((len(cps), len(nodes)), np.int64)
        for column in np.argsort(cps):
            scaled = np.cumprod(np.append(cps[column] * self.nodes["risk"][0], folds.shares))[1:]
            thresholds = scaled[folds.of_row]
            while (rising := spans["high"][nodes] <= thresholds).any():
                nodes[rising] -= spans["up"][nodes[rising]]
            stops[column] = nodes
        return stops.T


class _Job:
    """A problem on one sample of its rows, made ready for the kernels."""

    def __init__(self, problem: Problem, sample: Sample, held_out: HeldOut = "table") -> None:
        criterion, data, others = problem.setup.criterion, problem.data, len(problem.data.x) - 1
        rules = problem.rules._replace(
            maxcompete=min(problem.rules.maxcompete, others),
            maxsurrogate=min(problem.rules.maxsurrogate, others),
        )
        if sample.times.max(initial=0) > 1:
            data = data._replace(columns=data.columns.copy())
            data.columns["has_ties"] = True
        self.signals = np.zeros(MAIN_PROGRESS + 1 + len(sample.fold_shares), np.int64)
        self.steps = (len(sample.fold_shares) + 1) * _steps_per_tree(
            data, rules, criterion.channels
        )
        self.is_compiled = criterion.kind > 0
        self._sides = weighed(AGREEMENT, problem.setup.design)
        self._new_work = partial(
            allocate_work,
            data,
            criterion,
            sample,
            self.signals,
            problem.setup.estimate_size,
            rules.maxdepth,
        )
        self.worker = self.new_worker()
        table = np.empty_like(self.worker.work.tables[0, : None if len(sample.folds) else 0])
        whole, price = np.zeros(1, NODE), np.zeros(int(held_out in ("table", "errors")))
        keeps_estimates = held_out in ("errors", "estimates")
        self.task = Task(criterion, data, sample, rules, whole, table, keeps_estimates, price)

    def new_worker(self) -> Worker:
        work = self._new_work()
        return Worker(work, self._sides._replace(labels=work.side))

    def bound(self, kernel: Any, progress: bool = False) -> Any:
        run = runner(kernel, self.steps, progress) if self.is_compiled else interpreted(kernel)
        return partial(run, self.task)


def best_splits(problem: Problem, times: Ints, places: Ints, spans: Ints) -> Floats:
    """For the rows whose place lies in each of `spans`: the best predictor, or -1, and its cut."""
    job = _Job(problem, Sample(times.astype(np.int64), *NO_FOLDS[:2], _ROOT))
    best = np.full((len(spans), 2), -1.0)
    job.bound(find_best_splits)(job.worker, times.astype(np.int64), places, spans, best)
    return best


def bind_loss_kernel(problem: Problem, kernel: Any) -> Any:
    """Return `kernel` bound to a task, and to a worker that records each row's loss."""
    job = _Job(problem, Sample(np.zeros(0, np.int64), *NO_FOLDS[:2], _ROOT))
    work = job.worker.work._replace(row_losses=np.zeros(len(problem.setup.design)))
    return partial(job.bound(kernel), job.worker._replace(work=work))


def grow(
    problem: Problem,
    times: Ints | None = None,
    branch: Branch = _ROOT,
    n_jobs: int | None = None,
    progress: bool = False,
    held_out: HeldOut = "table",
) -> Forest:
    """Grow a branch and its folds' trees, on each row once or so many `times`."""
    taken, rows = np.array([] if times is None else times, np.int64), len(problem.setup.design)
    job = _Job(problem, Sample(taken, *problem.folds[:2], branch), held_out)
    # The main tree starts first: it takes longest, and tells the folds how far they need grow.
    trees, ends = np.arange(MAIN, len(problem.folds.shares)), np.zeros((2, rows), np.int32)
    grow_some = job.bound(grow_trees, progress)
    is_quick = job.steps < _QUICK_STEPS / (1 if job.is_compiled else 3)
    is_slow = job.steps > _WATCHED_STEPS or not (job.is_compiled and extension())
    is_watched = is_slow and not is_quick
    shared_steps = int(job.steps) if job.is_compiled and not is_quick else 0
    threads = affordable_threads(problem.data.x, n_jobs, shared_steps)
    # A call costs as much as a small tree, so short jobs make one for each thread.
    size = 1 if job.task.keeps_estimates or is_watched else math.ceil(len(trees) / threads)
    batches = [trees[max(stop - size, 0) : stop] for stop in range(len(trees), 0, -size)][::-1]
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    idle.put(job.worker)

    def grow_batch(folds: Ints) -> Any:
        try:
            worker = idle.get_nowait()
        except queue.Empty:
            worker = job.new_worker()
        grown = grow_some(worker, folds, ends)
        idle.put(worker)
        return grown if folds[0] == MAIN else (grown[0], grown[2])  # its spans and estimates

    if len(batches) > 1:
        grow_some(job.worker, trees[:0], ends)
    total = (int(taken.sum()) or rows) * max(1, len(trees) - 1)
    with progress_bar("Growing", total, progress and is_watched) as report:
        (spans, nodes, *main), *others = spread(
            grow_batch,
            batches,
            threads,
            poll=(lambda: report(job.signals[MAIN_PROGRESS:].sum())) if is_watched else None,
            cancel=lambda: job.signals.put(CANCELLED, 1),
        )
    folds = [spans[len(nodes) :], np.zeros(0)]
    if others:
        folds = list(map(np.concatenate, zip(folds, *others, strict=True)))
    return Forest._make((spans[: len(nodes)], nodes, *main, *folds, *ends))


def _steps_per_tree(data: Data, rules: Rules, channels: int) -> float:
    """A rough count of the loop passes that one tree takes."""
    predictors, rows = data.x.shape
    depth = min(rules.maxdepth, max(1, rows // max(rules.minsplit, 2)).bit_length() + 1)
    steps = rows * (predictors + 2) * depth * (channels + 2.0)
    if channels > 2:
        levels = data.columns["levels"][data.columns["stream"] == UNORDERED]
        steps += 8 * channels * depth * (2.0 ** np.minimum(levels, EXHAUSTIVE_LEVELS)).sum()
    return steps
