"""Blocks as Markdown, with GitHub's tables."""

import re
from collections.abc import Iterable

from rpartpy._document.blocks import Block, Fixed, Heading, Listing, Paragraph, laid_out
from rpartpy._document.cells import columns_of, one_line, tabulated

# A sign is escaped only where it could be markup, so that `age < 9` still reads well as source.
_MARKUP = re.compile(r"[\\`*\[\]|$#^]|(?<![^\W_])_|_(?![^\W_])|(?<! )~|~(?! )|<(?!=? )|&(?! )")
_ENTITIES = {"<": "&lt;", "&": "&amp;"}


def escape(text: str) -> str:
    return _MARKUP.sub(lambda sign: _ENTITIES.get(sign[0], "\\" + sign[0]), one_line(text))


def fragment(blocks: Iterable[Block], figure_prefix: str = "") -> str:
    return "\n\n".join(_block(block, figure_prefix) for block in laid_out(blocks)) + "\n"


def document(title: str, blocks: Iterable[Block], figure_prefix: str) -> str:
    return f"# {escape(title)}\n\n{fragment(blocks, figure_prefix)}"


def _block(block: Fixed, figure_prefix: str) -> str:
    if isinstance(block, Heading):
        return f"## {escape(block.text)}"
    if isinstance(block, Paragraph):
        return escape(block.text)
    if isinstance(block, Listing):
        columns = [column.escaped(escape) for column in columns_of(block.frame, block.in_full)]
        return tabulated(columns, "pipe")
    return f"![{block.name}]({figure_prefix}{block.file_name('png')})\n\n*{escape(block.caption)}*"
