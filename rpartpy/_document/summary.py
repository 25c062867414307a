"""The object that `summary()` returns."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rpartpy._document import html, latex, markdown
from rpartpy._document.blocks import Block


class Summary:
    """A fit's summary. `str` gives the text."""

    def __init__(self, text: Callable[[], str], blocks: Callable[[], list[Block]]) -> None:
        self._text = text
        self._blocks = blocks

    def __getstate__(self) -> dict[str, Any]:
        """Keep the text and the tables, and not the fit that they were made from."""
        return {"_text": partial(str, self._text()), "_blocks": self._blocks().copy}

    def __str__(self) -> str:
        return self._text()

    __repr__ = __str__

    def as_markdown(self) -> str:
        """The summary as headings and pipe tables.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
        >>> fit.summary().as_markdown().splitlines()[0]
        '## Classification tree'
        """
        return markdown.fragment(self._blocks())

    def as_latex(self) -> str:
        """The summary as headings and tabulars, to paste into a document. It needs no package.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
        >>> "Classification tree" in fit.summary().as_latex()
        True
        """
        return latex.fragment(self._blocks())

    def as_html(self) -> str:
        """The summary as one <div> of headings and tables.

        Examples
        --------
        >>> import rpartpy as rp
        >>> fit = rp.rpart("Kyphosis ~ .", rp.datasets.load("kyphosis"), seed=1)
        >>> fit.summary().as_html()[:4]
        '<div'
        """
        return html.fragment(self._blocks())
