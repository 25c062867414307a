"""Blocks as plain text, for a terminal."""

import textwrap
from collections.abc import Iterable

from rpartpy._document.blocks import Block, Heading, Listing, Paragraph
from rpartpy._document.cells import columns_of, one_line, tabulated

_WIDTH = 80


def fragment(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Listing):
            parts.append(tabulated(columns_of(block.frame, block.in_full), "plain"))
        elif isinstance(block, Heading | Paragraph):
            parts.append(textwrap.fill(one_line(block.text), _WIDTH))
    return "\n\n".join(parts)
