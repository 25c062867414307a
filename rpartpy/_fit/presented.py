"""A fit's report, and its look in a notebook."""

from __future__ import annotations

import os
from abc import abstractmethod
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rpartpy._document import html
from rpartpy._document.blocks import Block, Heading, Paragraph
from rpartpy._document.writers import write_report
from rpartpy._evaluate.confusion import confusion
from rpartpy._evaluate.gains import gains, target_codes
from rpartpy._evaluate.outcomes import count_outcomes, on_training_rows
from rpartpy._evaluate.pooling import pool_test_set
from rpartpy._evaluate.test_set import add_test_classes
from rpartpy._fit.drawn import DrawnFit
from rpartpy._fit.evaluation import Evaluation, Stability, check_belongs
from rpartpy._fit.judged import DEFAULT_LEVEL
from rpartpy._messages import checks_keywords
from rpartpy._report import sections
from rpartpy._report.methods import Procedure, methods_text
from rpartpy._report.overview import overview
from rpartpy._text.edits import forced_sentence
from rpartpy._tree.model import Training
from rpartpy._tree.privacy import check_no_ids
from rpartpy._types import Floats, Frame
from rpartpy._versions import __version__

NOTEBOOK_FIGURE_LEAVES = 16
NOTEBOOK_TEXT_NODES = 1_000


class Asked(NamedTuple):
    """The arguments of `report` that shape its content."""

    target: Any
    test_set: Training | None
    validation: Evaluation | None
    stability: Stability | None


class TreeFit(DrawnFit):
    """What `rpart`, `chaid` and `load` return: a fitted tree, which can draw and report itself."""

    _importance_meaning: str

    @abstractmethod
    def _title(self) -> str:
        """The kind of tree, such as "Regression tree"."""

    @abstractmethod
    def _settings(self) -> dict[str, Any]:
        """The arguments that shaped the tree, by name."""

    @abstractmethod
    def _method(self) -> Procedure:
        """The algorithm's own part of the methods paragraph."""

    @abstractmethod
    def _method_section(self) -> list[Block]:
        """The algorithm's own part of the report."""

    def _survival_section(self, asked: Asked) -> list[Block]:
        return []

    def _costs(self) -> Floats | None:
        """The loss matrix, unless every error costs 1."""
        if self._model.classes is None:
            return None
        loss = self._loss_matrix()
        return None if np.array_equal(loss, 1 - np.eye(len(loss))) else loss

    def _history(self) -> str:
        """What was done to the tree after it was grown."""
        if not self._model.edits:
            return ""
        return f"It was then edited: {'; '.join(self.edits)}. {forced_sentence(self._model)}"

    def _risk_meaning(self) -> str:
        return sections.risk_meaning(self._model, self._costs() is not None)

    @checks_keywords(test="Here it is newdata=.", data="Here it is newdata=.")
    def report(
        self,
        path: str | os.PathLike[str],
        *,
        title: str | None = None,
        target: Any = None,
        newdata: Frame = None,
        weights: Any = None,
        freq_weights: Any = None,
        survey_weights: Any = None,
        clusters: Any = None,
        strata: Any = None,
        validation: Evaluation | None = None,
        stability: Stability | None = None,
    ) -> None:
        """Write the methods, figures, rules, importance, errors and gains to a file.

        Parameters
        ----------
        path : str or path
            Ending in .html, .docx, .xlsx, .pptx, .md or .tex. The last two put their figures beside
            them, named as in "fit-tree.png" for "fit.md".
        title : str, optional
        target : class label or list of them, optional
            The class that colours the tree, and that gains are about. Those take the rarest
            by default.
        newdata : DataFrame, optional
            A test set, for a section of its own and for the gains.
        weights, freq_weights, survey_weights, clusters, strata : optional
            The test set's design, as for `evaluate`.
        validation, stability : optional
            What this fit's `validate()` and `stability()` returned.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.chaid("survived ~ sex + pclass", rp.datasets.load("ptitanic"))
        >>> fit.report("tree.html", validation=fit.validate(seed=1))
        """
        check_belongs(self._model, validation, stability)
        check_no_ids(self._model, "report()", names_surrogates=False)
        test_set = self._read_test_set(
            newdata, weights, freq_weights, survey_weights, clusters, strata
        )
        model = self._briefly().labelled
        parts = [model.names.term(part) for part in model.schema.response]
        response = parts[0] if model.schema.response_form == "Surv" else " per ".join(parts[::-1])
        default = f"{self._title()} for {response}"
        asked = Asked(target, test_set, validation, stability)
        blocks = partial(self._with(model)._report, asked)
        write_report(path, default if title is None else str(title), blocks)

    def _report(self, asked: Asked) -> list[Block]:
        from rpartpy._plot import pictures

        model, importance = self._model, self._labelled_importance()
        codes = () if asked.target is None else tuple(target_codes(model, asked.target))
        tested = self._tested(asked, codes)
        results = [tested, asked.validation, asked.stability]
        checks = [result for result in results if result is not None]
        # An earlier version may have grown a fit that was loaded.
        work = "This report was written" if self._training is None else "The analysis was done"
        methods = methods_text(
            model,
            self._method(),
            self._costs(),
            [result._method_sentence for result in checks],
            f"{work} with the Python package rpartpy, version {__version__}.",
        )
        counts = model.classes and confusion(model, on_training_rows(model))
        return [
            Heading("Methods"),
            Paragraph(methods),
            *sections.model_section(
                model, self._title(), self._settings(), self._history(), self._costs()
            ),
            *sections.data_section(model, self._training and self._training.design),
            Heading("Tree"),
            pictures.tree(self._subject(), codes or sections.telling_target(model)),
            *self._method_section(),
            *sections.rules_section(model),
            *self._survival_section(asked),
            *sections.importance_section(importance, self._importance_meaning),
            *([pictures.importance(importance)] if len(importance) > 1 else []),
            *sections.error_section(
                model, self.risk, self.cv_risk, self._risk_meaning(), any(results[:2])
            ),
            *sections.confusion_section(
                model, counts, "the training rows", "Confusion", model.is_weighted
            ),
            *(block for result in checks for block in result._section(model)),
            *self._gains_section(asked),
        ]

    def _tested(self, asked: Asked, codes: tuple[int, ...]) -> Evaluation | None:
        if asked.test_set is None:
            return None
        classes = self._model.classes
        target = classes.levels[codes[0]] if classes and len(codes) == 1 else None
        return self._evaluate_rows(asked.test_set, self._question(target, None), DEFAULT_LEVEL)

    def _gains_section(self, asked: Asked) -> list[Block]:
        from rpartpy._plot import pictures

        model, target = self._model, asked.target
        if sections.gains_obstacle(model) or len(model.tree) == 1:
            return []
        if target is None and model.classes is not None:
            target = model.classes.levels[model.rarest_class]
        codes, test_set, is_pooled = target_codes(model, target), asked.test_set, False
        if test_set is not None:
            model = add_test_classes(model, test_set)
            model, test_set, is_pooled, is_shown = pool_test_set(model, test_set)
            if not is_shown:
                return []
        table = gains(model, codes, count_outcomes(model, test_set), has_rules=False)
        if not table["gain"].sum() > 0:
            return []
        subject = sections.gains_subject(model, codes, "weight" in table)
        section = sections.gains_section(table, subject, test_set is not None, is_pooled)
        return [*section, pictures.gains(table, subject)]

    def _headline(self) -> str:
        return sections.headline(self._model, self._title())

    def _repr_html_(self) -> str:
        blocks: list[Block] = [Paragraph(self._headline())]
        if self._model.tree.is_leaf.sum() <= NOTEBOOK_FIGURE_LEAVES:
            from rpartpy._plot import pictures

            blocks.append(pictures.plain_tree(self._subject()))
        return html.fragment([*blocks, *overview(self._model.labelled)])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """A notebook stores the plain text too, and that of a huge tree runs to megabytes."""
        is_huge = len(self._model.tree) > NOTEBOOK_TEXT_NODES
        printer.text(f"{self._headline()}\nprint() shows it." if is_huge else str(self))
