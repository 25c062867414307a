"""Blocks as LaTeX. A fragment needs no package; a document needs only standard ones."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable

from rpartpy._document.bidi import LEFT_TO_RIGHT_MARK
from rpartpy._document.blocks import Block, Fixed, Heading, Listing, Paragraph, laid_out
from rpartpy._document.cells import (
    PAGE_WIDTH,
    Column,
    columns_of,
    one_line,
    panels,
    tabulated,
    widths,
)

_MATHS_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega leq geq neq infty"
)
_MATHS = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ≤≥≠∞", _MATHS_NAMES.split(), strict=True))
_ESCAPES = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "#$%&_{}"},
        # At the start of a row, these would be read as arguments of the \\ before it.
        **{sign: f"{{{sign}}}" for sign in "[]*"},
        **{sign: rf"\ensuremath{{\{name}}}" for sign, name in _MATHS.items()},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "'": r"\textquotesingle{}",
        "`": r"\textasciigrave{}",
        '"': r'\texttt{"}',
    }
)
_UNBROKEN_ROWS = 14  # a table this short is kept on one page
_LIGATURE = re.compile(r"([-,])(?=\1)")
_PREAMBLE = r"""\documentclass[10pt]{article}
\usepackage[a4paper,margin=2cm]{geometry}
\usepackage{iftex,graphicx,array,booktabs,longtable}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}
  %% pdflatex shows a character that it lacks by its code. For other scripts, use lualatex.
  \newcommand{\fallback}[2]{\ifcsname u8:\detokenize{#1}\endcsname\else
    \DeclareUnicodeCharacter{#2}{[U+#2]}\fi}
%s\else
  \usepackage{fontspec}
\fi
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\setlength{\emergencystretch}{3em}
\setlength{\tabcolsep}{4.5pt}
\setlength{\LTleft}{0pt}
\newsavebox{\picturebox}
%% A figure keeps its own size unless the page is smaller.
\newcommand{\fitted}[2][1]{\sbox{\picturebox}{\includegraphics[page=#1]{#2}}%%
  \includegraphics[page=#1,keepaspectratio,height=0.85\textheight,
    width=\ifdim\wd\picturebox>\linewidth\linewidth\else\wd\picturebox\fi]{#2}}
"""


def escape(text: str) -> str:
    composed = unicodedata.normalize("NFC", one_line(text).replace(LEFT_TO_RIGHT_MARK, ""))
    return _LIGATURE.sub(r"\1{}", composed.translate(_ESCAPES))


def fragment(blocks: Iterable[Block], figure_prefix: str = "", paged: bool = False) -> str:
    """With `paged`, tables run on over pages, which needs the packages of `document`."""
    return "\n\n".join(_block(block, figure_prefix, paged) for block in laid_out(blocks)) + "\n"


def document(title: str, blocks: Iterable[Block], figure_prefix: str) -> str:
    body = f"{{\\LARGE\\bfseries {escape(title)}\\par}}\n\n{fragment(blocks, figure_prefix, True)}"
    foreign = sorted(sign for sign in set(body) if not sign.isascii())
    fallbacks = "".join(f"  \\fallback{{{sign}}}{{{ord(sign):04X}}}\n" for sign in foreign)
    return f"{_PREAMBLE % fallbacks}\\begin{{document}}\n{body}\\end{{document}}\n"


def _block(block: Fixed, figure_prefix: str, paged: bool) -> str:
    if isinstance(block, Heading):
        return f"\\subsection*{{{escape(block.text)}}}"
    if isinstance(block, Paragraph):
        return escape(block.text)
    if isinstance(block, Listing):
        columns = columns_of(block.frame, block.in_full)
        return "\n\n".join(_table(panel, paged) for panel in panels(columns))
    page = f"[{block.page}]" * (block.page > 1)
    return (
        f"\\begin{{center}}\n\\fitted{page}{{{figure_prefix}{block.file_name('pdf')}}}\\\\*[4pt]\n"
        f"{{\\small {escape(block.caption)}}}\n\\end{{center}}"
    )


def _table(columns: list[Column], paged: bool) -> str:
    from tabulate import DataRow, Line, TableFormat

    ragged = r">{\raggedright\arraybackslash}" if paged else ""
    layout, escaped = "", [column.escaped(escape) for column in columns]
    for k, (column, width) in enumerate(zip(columns, widths(columns), strict=True)):
        wrapping = f"{ragged}p{{{width / PAGE_WIDTH:.2f}\\linewidth}}"
        layout += "r" if column.is_numeric else wrapping if width < column.width else "l"
        if column.is_numeric and width < column.width:
            lines = r"\\".join(map(escape, textwrap.wrap(column.header, int(width))))
            escaped[k] = escaped[k]._replace(header=f"\\shortstack[r]{{{lines}}}")
    is_long = paged and len(columns[0].cells) > _UNBROKEN_ROWS
    rules = r"\toprule", r"\midrule" + r"\endhead" * is_long, r"\bottomrule"
    above, under_header, below = (Line(rule if paged else r"\hline", "", "", "") for rule in rules)
    row = DataRow("", "&", r"\\")
    table_format = TableFormat(above, under_header, None, below, row, row, 1, None)
    body = tabulated(escaped, table_format)
    name = "longtable" if is_long else "tabular"
    return f"{{\\small\\begin{{{name}}}{{{layout}}}\n{body}\n\\end{{{name}}}}}"
