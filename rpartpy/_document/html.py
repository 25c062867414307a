"""Blocks as HTML that needs no other file."""

import html
from base64 import b64encode
from collections.abc import Iterable
from importlib.resources import files

from rpartpy._document.blocks import Block, Diagram, Heading, Listing, Paragraph, Tip
from rpartpy._document.cells import columns_of, one_line, panels, tabulated
from rpartpy._document.svg import svg

_STYLE = """\
.rpartpy table { border-collapse: collapse; table-layout: auto; margin: 1em 0; font-size: 0.9em;
  font-variant-numeric: tabular-nums; border-top: 1.5px solid; border-bottom: 1.5px solid; }
.rpartpy th, .rpartpy td { padding: 0.25em 0.6em; text-align: left; vertical-align: top;
  max-width: none; overflow-wrap: break-word; }
.rpartpy th { border-bottom: 1px solid; vertical-align: bottom; }
.rpartpy tbody tr:nth-child(even) { background: #8881; }
.rpartpy figure { margin: 1.2em 0; text-align: center; }
.rpartpy img { max-width: 100%; }
.rpartpy figcaption { font-size: 0.9em; margin-top: 0.4em; }"""
_PAGE_STYLE = """\
body { font: 15px/1.5 system-ui, sans-serif; color: #1a1a1a; background: white;
  max-width: 54em; margin: 2.5em auto; padding: 0 1em; }
h1 { font-size: 1.7em; line-height: 1.25; }
h2 { font-size: 1.2em; margin-top: 2em; border-bottom: 1px solid #ccc; }
@page { margin: 2cm; }
@media print {
  body { font-size: 9.5pt; max-width: none; margin: 0; padding: 0; }
  h2, h2 + p { break-after: avoid; }
  tr, figure { break-inside: avoid; }
  img { max-height: 21cm; }
}"""
_TOOLS = """\
<div class="tools"><button name="in" aria-label="Zoom in">+</button>
<button name="out" aria-label="Zoom out">&minus;</button><button name="reset">Reset</button>
<span>Point at a node for its rule, and click to fold it. Keys: Tab, arrows, Enter, +, &minus;, 0.
</span></div>"""


def fragment(blocks: Iterable[Block]) -> str:
    body = "\n".join(map(_block, blocks))
    # The other two classes stop a notebook from setting text between dollar signs as mathematics.
    classes = "rpartpy tex2jax_ignore mathjax_ignore"
    return f'<div class="{classes}">\n<style>\n{_STYLE}\n</style>\n{body}\n</div>\n'


def document(title: str, blocks: Iterable[Block]) -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{_to_html(title)}</title>\n<style>\n{_PAGE_STYLE}\n</style>\n</head>\n"
        f"<body>\n<h1>{_to_html(title)}</h1>\n{fragment(blocks)}</body>\n</html>\n"
    )


def _to_html(text: str) -> str:
    return html.escape(one_line(text))


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"<h2>{_to_html(block.text)}</h2>"
    if isinstance(block, Paragraph):
        return f"<p>{_to_html(block.text)}</p>"
    if isinstance(block, Listing):  # tabulate escapes the cells
        columns = columns_of(block.frame, block.in_full)
        return "\n".join(tabulated(panel, "html") for panel in panels(columns))
    if isinstance(block, Diagram):
        return _explorer(block)
    source = f"data:image/svg+xml;base64,{b64encode(block.rendered('svg')).decode()}"
    caption = f"<figcaption>{_to_html(block.caption)}</figcaption>" if block.caption else ""
    return f'<figure><img alt="{block.name}" src="{source}">{caption}</figure>'


def _explorer(diagram: Diagram) -> str:
    caption, sketch, tips, fits_paper = diagram.on_screen()
    style, script = (
        files(__package__).joinpath(f"explorer.{kind}").read_text("utf-8") for kind in ("css", "js")
    )
    # Paper gets the whole, and then in parts if that is too small to read.
    parts = [] if fits_paper else diagram.on_pages()
    on_paper = "".join(
        f"<figure>{svg(part.sketch, tips)}"
        f"<figcaption>{_to_html(part.caption)}</figcaption></figure>"
        for part in parts
        if part.sketch
    )
    return (
        f'<div class="explorer">\n<style>\n{style}</style>\n<figure class="explorer">\n{_TOOLS}\n'
        f"{svg(sketch, tips)}\n<figcaption>{_to_html(caption)}</figcaption>\n"
        f'<div class="tips">\n{"".join(_tip(*item) for item in tips.items())}</div>\n'
        f'<script>\n{script}</script>\n</figure>\n<div class="on-paper">{on_paper}</div></div>'
    )


def _tip(node: int, tip: Tip) -> str:
    lines = "".join(f"<p>{_to_html(line)}</p>" for line in tip.lines)
    rows = "".join(
        f"<tr>{''.join(f'<td>{_to_html(cell)}</td>' for cell in row)}</tr>" for row in tip.table
    )
    label = _to_html(". ".join([tip.title, *tip.lines, *map(" ".join, tip.table)]))
    return (
        f'<div data-node="{node}" data-label="{label}"><strong>{_to_html(tip.title)}</strong>'
        f"{lines}<table>{rows}</table></div>\n"
    )
