"""How far to trust a tree: on a test set, by cross-validation, and under resampling."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from rpartpy._data.design import Design
from rpartpy._data.folds import check_folds_keep_clusters, read_folds
from rpartpy._data.sampling_units import get_cluster_indices, group_units
from rpartpy._evaluate.gains import target_code
from rpartpy._evaluate.measures import measures, rank_measures
from rpartpy._evaluate.observed import Observed, Question, Scored, Segments
from rpartpy._evaluate.outcomes import totalled
from rpartpy._evaluate.pooling import MIN_SHOWN_ROWS, pool_test_set
from rpartpy._evaluate.resampling import Plan, Procedure
from rpartpy._evaluate.stability import stability
from rpartpy._evaluate.test_set import add_test_classes
from rpartpy._fit.base import Fit
from rpartpy._fit.evaluation import Evaluation, Stability
from rpartpy._messages import checks_keywords, number, whole_number
from rpartpy._random.stream import RRandom, fresh_seed
from rpartpy._report import judgement
from rpartpy._report.judgement import Findings, LeafFindings
from rpartpy._threads import thread_count
from rpartpy._tree.model import Training
from rpartpy._tree.privacy import withhold_ids
from rpartpy._types import Floats, Frame, Ints

if TYPE_CHECKING:
    from rpartpy._plot.subject import Subject

DEFAULT_LEVEL = 0.95
_SEEDS = {"random_state": "Here it is seed=."}


class JudgedFit(Fit):
    @abstractmethod
    def _loss_matrix(self) -> Floats:
        """Of a classification tree: the cost of each error, true class by predicted class."""

    @abstractmethod
    def _procedure(self, training: Training, purpose: str) -> Procedure: ...

    @abstractmethod
    def _subject(self) -> Subject: ...

    def _observed(self, design: Design) -> Observed:
        return Observed.of(design, None)

    @checks_keywords()
    def evaluate(
        self,
        newdata: Frame = None,
        *,
        target: Hashable = None,
        threshold: float | None = None,
        weights: Any = None,
        freq_weights: Any = None,
        survey_weights: Any = None,
        clusters: Any = None,
        strata: Any = None,
        level: float = DEFAULT_LEVEL,
    ) -> Evaluation:
        """Measure the tree on rows that did not grow it.

        Parameters
        ----------
        newdata : DataFrame, optional
            A test set. Without it, the training rows are described, with no intervals.
        target : class label, optional
            The class for sensitivity, AUC and their kin. By default the rarer of two.
        threshold : float, optional
            Predict the target when its probability is above this.
        weights, freq_weights, survey_weights : column name or one value per row, optional
            Those of the test set; by default its column of the name that weighted the fit.
            `weights` are of the fit's kind, and `weights=1` counts each row once.
        clusters, strata : column name, one label per row or False, optional
            Those of the test set; by default its columns of the fit's names. False is none.
        level : float
            Of the confidence intervals.

        Examples
        --------
        >>> import rpartpy as rp
        >>> data = rp.datasets.load("ptitanic")
        >>> score = rp.chaid("survived ~ .", data[::2]).evaluate(data[1::2])
        >>> score.metrics.loc[["accuracy", "auc"]].round(2)  # doctest: +NORMALIZE_WHITESPACE
                  estimate  lower  upper
        measure
        accuracy      0.78   0.74   0.81
        auc           0.82   0.79   0.86
        """
        level, question = read_level(level), self._question(target, threshold)
        test_set = self._read_test_set(
            newdata, weights, freq_weights, survey_weights, clusters, strata
        )
        return self._evaluate_rows(test_set, question, level)

    def _evaluate_rows(
        self, test_set: Training | None, question: Question, level: float
    ) -> Evaluation:
        """Return the evaluation of `test_set`, or without one of the training rows."""
        from rpartpy._evaluate.intervals import Precision, interval, metrics_table, node_table
        from rpartpy._evaluate.validation import confusion_cells

        model = add_test_classes(self._model, test_set)
        question = question.with_class_count(model.probabilities.shape[1])
        design, ends = test_set or self._rows("evaluate() without newdata")
        ends = ends.astype(np.int64, copy=False)
        rows = self._observed(design)
        outcomes = None if model.schema.response_form else totalled(model, design, ends)
        pooled = test_set and pool_test_set(model, test_set)
        nodes = node_table(model, ends, rows, question.target, None if test_set is None else level)
        shown = LeafFindings(model, nodes, is_pooled=False)
        segments = Segments.of(model, ends, rows, question.target)
        highest_score = float(segments.score.max(initial=0))
        if pooled is not None and pooled.is_pooled:
            pooled_rows = pooled.model, pooled.rows.ends, rows, question.target
            table_by_pool = node_table(*pooled_rows, level) if pooled.is_shown else None
            shown = LeafFindings(pooled.model, table_by_pool, is_pooled=True)
            segments = Segments.of(*pooled_rows)
        ends, rows = ends[rows.weights > 0], rows.reweighted(rows.weights)
        self._check_classes(rows, "newdata" if test_set is not None else "The training data")
        scored, table = Scored.of(model, ends, rows, question), {}
        found = measures(model, scored, question) | rank_measures(model, scored, question.target)
        for name, measure in found.items():
            bounds = np.nan, np.nan
            if test_set is not None:
                precision = Precision.of(measure, scored, rows.units)
                bounds = interval(measure.form, measure.estimate, precision, level)
            table[name] = measure.estimate, *bounds
        findings = Findings(
            model,
            question,
            metrics_table(table),
            confusion_cells(scored, len(question.loss)),
            [segments],
            highest_score,
            nodes,
            outcomes,
            shown,
            is_shown=test_set is None or rows.counts.sum() >= MIN_SHOWN_ROWS,
        )
        row_count = int(nodes["n"].iloc[0])
        title, basis, sentence = judgement.describe_evaluation(
            model, design, row_count, None if test_set is None else level
        )
        return Evaluation(title, basis, findings, sentence)

    @checks_keywords(xval="Here it is folds=.", cv="Here it is folds=.", **_SEEDS)
    def validate(
        self,
        folds: Any = 10,
        repeats: int = 5,
        *,
        seed: int | RRandom | None = None,
        target: Hashable = None,
        threshold: float | None = None,
        level: float = DEFAULT_LEVEL,
        n_jobs: int | None = None,
        progress: bool = True,
    ) -> Evaluation:
        """Cross-validate the whole procedure: binning, growth and the rule that pruned this fit.

        Parameters
        ----------
        folds : int, or a label per row
            A number of folds is drawn, of whole clusters if the fit has clusters or labels as
            `xval`. Labels are used as given, once.
        repeats : int
            How many times to draw the folds.
        seed : int or RRandom, optional
            By default a fresh one, which the result keeps as `seed`.
        target, threshold, level
            As for `evaluate`.
        n_jobs, progress
            As for the fit. The result does not depend on them.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.chaid("survived ~ sex + pclass", rp.datasets.load("ptitanic"))
        >>> fit.validate(seed=1).metrics.loc[["auc"]].round(2)  # doctest: +NORMALIZE_WHITESPACE
                 estimate  lower  upper
        measure
        auc          0.82   0.79   0.85
        """
        from rpartpy._evaluate.validation import validate

        model, level, question = self._model, read_level(level), self._question(target, threshold)
        plan, design = self._plan("validate()", seed, n_jobs, progress), self._rows("").design
        rows, repeats = self._observed(design), whole_number("repeats", repeats, 1)
        self._check_classes(rows, "The training data")
        requested, size = (
            read_folds(folds, design, design.source, argument="folds"),
            int(model.n[0]),
        )
        if isinstance(requested, int) and not 2 <= requested <= size:
            raise ValueError(
                f"folds must be from 2 to the number of rows, {size:,}, not {requested}."
            )
        check_folds_keep_clusters(requested, design, "folds")
        labels = design.fold_labels
        has_clusters = get_cluster_indices(rows.units) is not None
        if labels is None and not has_clusters and not isinstance(requested, int):
            labels = requested
        rows = _group_rows(rows, labels)
        group_count = _count_groups(rows)
        chosen = requested
        if isinstance(requested, int) and 0 < group_count <= requested:
            assert rows.units is not None
            chosen = rows.units.drop_empty_units().unit_indices
        repeats = repeats if isinstance(chosen, int) else 1
        found = validate(model, rows, question, plan, chosen, repeats, level)
        title, basis, sentence = judgement.describe_validation(
            model, requested, repeats, group_count, level, found.lacking_edits, len(found.segments)
        )
        highest_score = max(part.score.max(initial=0) for part in found.segments)
        findings = Findings(
            model, question, found.metrics, found.cells, found.segments, highest_score
        )
        return Evaluation(title, basis, findings, sentence, plan.seed)

    @checks_keywords(B="Here it is resamples=.", **_SEEDS)
    def stability(
        self,
        resamples: int = 200,
        *,
        seed: int | RRandom | None = None,
        target: Hashable = None,
        level: float = DEFAULT_LEVEL,
        n_jobs: int | None = None,
        progress: bool = True,
    ) -> Stability:
        """See which variables, splits and predictions survive bootstrap refits.

        Clusters, or the labels that were given as `xval`, are resampled whole, within any strata.

        Parameters
        ----------
        resamples : int
        level : float
            The share of a split's cuts that its range covers.
        seed, target, n_jobs, progress
            As for `validate`.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
        >>> fit.stability(seed=1).variables.round(1)  # doctest: +NORMALIZE_WHITESPACE
                  used  root
        variable
        Start      0.9   0.8
        Age        0.5   0.0
        Number     0.3   0.1
        """
        model, level, code = self._model, read_level(level), self._question(target, None).target
        plan, (design, ends) = self._plan("stability()", seed, n_jobs, progress), self._rows("")
        rows = _group_rows(self._observed(design), design.fold_labels)
        resamples = whole_number("resamples", resamples, 1)
        self._check_classes(rows, "The training data")
        found = stability(model, ends.astype(np.int64), rows, code, plan, resamples, level)
        is_stratified = rows.units is not None and len(rows.units.stratum_sizes) > 1
        fit = self._with(self._briefly())._shareable()
        return Stability(
            model,
            judgement.Resampled(found, code, resamples, level, _count_groups(rows), is_stratified),
            design.index,
            fit._subject,
            fit._with(withhold_ids(fit._model))._subject,
            plan.seed,
        )

    def _question(self, target: Hashable, threshold: float | None) -> Question:
        model = self._model
        if model.classes is None:
            if target is not None or threshold is not None:
                raise ValueError(
                    "target and threshold are for classes, and this tree predicts a number. Leave "
                    "them out, or refit with factor(y) as the response."
                )
            return Question(None, None, np.zeros((0, 0)))
        has_many = np.count_nonzero(model.class_weights[0]) > 2
        if has_many and target is None and threshold is None:
            return Question(None, None, self._loss_matrix())
        threshold = None if threshold is None else number("threshold", threshold, 0, 1)
        return Question(target_code(model, target), threshold, self._loss_matrix(), not has_many)

    def _check_classes(self, rows: Observed, subject: str) -> None:
        if self._model.classes is not None and not np.ptp(own := rows.y[rows.weights > 0]):
            raise ValueError(
                f"{subject} has only one class, {self._model.classes.levels[int(own[0])]!r}, so "
                "nothing shows how well the tree tells classes apart. Add rows of another class, "
                "or count the errors with confusion()."
            )

    def _plan(self, purpose: str, seed: Any, n_jobs: int | None, progress: bool) -> Plan:
        training = self._rows(purpose)
        if isinstance(seed, RRandom):
            seed = int(seed.sample(2**31 - 1, 1, replace=True)[0])
        seed = fresh_seed() if seed is None else whole_number("seed", seed, -(2**63))
        asked = self._model.n_jobs if n_jobs is None else n_jobs
        threads = thread_count(asked, training.design.x.size)
        return Plan(self._procedure(training, purpose), training.design.x, seed, threads, progress)


def _group_rows(rows: Observed, labels: Ints | None) -> Observed:
    return rows if labels is None else rows._replace(units=group_units(rows.units, labels))


def _count_groups(rows: Observed) -> int:
    cluster_indices = get_cluster_indices(rows.units)
    return 0 if cluster_indices is None else len(np.unique(cluster_indices))


def read_level(level: float) -> float:
    if not 0 < number("level", level) < 1:
        raise ValueError(f"level must be between 0 and 1, such as 0.95, not {level!r}.")
    return float(level)
