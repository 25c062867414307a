"""A document as a list of blocks. Every string is plain text; each format escapes it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from rpartpy._document.marks import Sketch


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str


class Listing(NamedTuple):
    """A table. The frame's index is shown when it has a name."""

    frame: pd.DataFrame
    in_full: bool = False  # six digits of each number, rather than decimals that suit its column
    title: str = ""  # for where it stands alone, if its section's heading will not do


class Picture(NamedTuple):
    name: str  # fit for a file name
    caption: str
    rendered: Callable[[str], bytes]  # given "svg", "png" or "pdf"
    page: int = 1  # the pictures of one name are the pages of one PDF
    sketch: Sketch | None = None  # of a diagram's part

    def file_name(self, file_type: str) -> str:
        is_alone = file_type == "pdf" or self.page == 1
        return f"{self.name}.{file_type}" if is_alone else f"{self.name}-{self.page}.{file_type}"


class Tip(NamedTuple):
    """What a reader sees on pointing at a node."""

    title: str
    lines: Sequence[str]
    table: Sequence[Sequence[str]]
    folded: str  # stands for what is under it, once that is folded away


class Explorable(NamedTuple):
    caption: str
    sketch: Sketch
    tips: Mapping[int, Tip]  # by node
    fits_paper: bool


class Diagram(NamedTuple):
    """Nodes and their branches, which each format has laid out for the room that it has."""

    on_pages: Callable[[], list[Picture]]
    on_slides: Callable[[], list[Picture]]  # each node is one box
    on_screen: Callable[[], Explorable]


Fixed = Heading | Paragraph | Listing | Picture
Block = Fixed | Diagram


def laid_out(blocks: Iterable[Block], on_slides: bool = False) -> list[Fixed]:
    fixed: list[Fixed] = []
    for block in blocks:
        if isinstance(block, Diagram):
            fixed += block.on_slides() if on_slides else block.on_pages()
        else:
            fixed.append(block)
    return fixed
