"""A report on disk, in the format that its suffix names."""

import importlib
import os
import re
import zlib
from collections.abc import Callable
from pathlib import Path

from rpartpy._document import html, latex, markdown
from rpartpy._document.blocks import Block, Picture, laid_out
from rpartpy._files import check_destination, replace_file
from rpartpy._messages import import_extra

# For each format that keeps its figures beside it: the writer, and the figures' file type.
_WITH_FIGURE_FILES = {".md": (markdown.document, "png"), ".tex": (latex.document, "pdf")}
# For each of Office's formats: our module, and the library that it needs, to import and to install.
_OFFICE = {
    ".docx": ("word", "docx", "python-docx>=1.1"),
    ".xlsx": ("excel", "xlsxwriter", "XlsxWriter>=3.2"),
    ".pptx": ("slides", "pptx", "python-pptx>=1.0"),
}


def write_report(
    path: str | os.PathLike[str], title: str, content: Callable[[], list[Block]]
) -> None:
    """Nothing is written until every figure has been drawn."""
    path = Path(path).expanduser()
    suffix = path.suffix.casefold()
    if suffix not in (".html", ".htm", *_WITH_FIGURE_FILES, *_OFFICE):
        raise ValueError(
            f"The suffix of {path.name!r} names no format of report. Use .html, .md, .tex, .docx, "
            ".xlsx or .pptx."
        )
    check_destination(path)
    if suffix in _OFFICE:
        module, *library = _OFFICE[suffix]
        import_extra(*library)
        writer = importlib.import_module(f"rpartpy._document.{module}")
        files = {path: writer.document(title, content())}
    elif suffix in _WITH_FIGURE_FILES:
        files = _with_figures(path, title, content())
    else:
        files = {path: html.document(title, content()).encode()}
    for destination in files:
        check_destination(destination)
    for destination, data in files.items():
        replace_file(destination, data)


def _with_figures(path: Path, title: str, blocks: list[Block]) -> dict[Path, bytes]:
    document, file_type = _WITH_FIGURE_FILES[path.suffix.casefold()]
    fixed, prefix = laid_out(blocks), _figure_prefix(path.stem)
    figures = {
        path.with_name(prefix + block.file_name(file_type)): block.rendered(file_type)
        for block in fixed
        if isinstance(block, Picture)
    }
    return figures | {path: document(title, fixed, prefix).encode()}


def _figure_prefix(stem: str) -> str:
    """A start for file names that needs no escaping in a link, and that no other report shares."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "-", stem)
    return f"{stem}-" if plain == stem else f"{plain}-{zlib.crc32(os.fsencode(stem)):08x}-"
