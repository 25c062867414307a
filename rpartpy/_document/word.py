"""Blocks as a Word document, with its own headings and tables."""

from collections.abc import Iterable
from html import escape
from io import BytesIO
from typing import Any

from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Inches, Pt, RGBColor

from rpartpy._document.blocks import Block, Heading, Listing, Paragraph, Picture, laid_out
from rpartpy._document.cells import (
    COLUMN_GAP,
    Column,
    columns_of,
    one_line,
    panels,
    widths,
)
from rpartpy._document.office import picture_of, set_properties

_TEXT_WIDTH, _TALLEST_PICTURE = Cm(17), Cm(21.5)
# Across the page, in DejaVu Sans: the wide font that replaces Calibri on most Linux machines.
_TABLE_CHARACTERS = 84
_WORD_2013 = "15"  # a lower compatibilityMode opens in compatibility mode
_UNBROKEN_ROWS = 14  # a table this short is kept on one page
_TABLE_STYLE = f"""\
<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="Ruled">
  <w:name w:val="Ruled"/>
  <w:tblPr>
    <w:tblBorders><w:top w:val="single" w:sz="8"/><w:bottom w:val="single" w:sz="8"/></w:tblBorders>
    <w:tblCellMar><w:left w:w="70" w:type="dxa"/><w:right w:w="70" w:type="dxa"/></w:tblCellMar>
  </w:tblPr>
  <w:tblStylePr w:type="firstRow">
    <w:tcPr><w:tcBorders><w:bottom w:val="single" w:sz="4"/></w:tcBorders></w:tcPr>
  </w:tblStylePr>
</w:style>"""


def document(title: str, blocks: Iterable[Block]) -> bytes:
    word = _blank()
    set_properties(word.core_properties, title)
    word.add_heading(one_line(title), 0)
    fixed = laid_out(blocks)
    for block, following in zip(fixed, [*fixed[1:], None], strict=True):
        if isinstance(block, Heading):
            word.add_heading(one_line(block.text), 1)
        elif isinstance(block, Paragraph):
            paragraph = word.add_paragraph(one_line(block.text))
            paragraph.paragraph_format.keep_with_next = isinstance(following, Listing) or None
        elif isinstance(block, Listing):
            for panel in panels(columns_of(block.frame, block.in_full), _TABLE_CHARACTERS):
                # Two tables with no paragraph between them would become one.
                word.add_paragraph(style="Cell")._p.addprevious(parse_xml(_table(panel)))
        else:
            _add_picture(word, block)
    word.save(file := BytesIO())
    return file.getvalue()


def _blank() -> Any:
    word = Document()
    page, styles = word.sections[0], word.styles
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    styles["Normal"].font.name, styles["Normal"].font.size = "Calibri", Pt(10.5)
    styles["Normal"].paragraph_format.space_after = Pt(6)
    styles["Title"].font.size = Pt(20)
    styles["Heading 1"].paragraph_format.space_before = Pt(14)
    styles["Caption"].font.bold, styles["Caption"].font.color.rgb = False, RGBColor(64, 64, 64)
    styles["Caption"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    cell = styles.add_style("Cell", WD_STYLE_TYPE.PARAGRAPH)
    cell.base_style, cell.font.size, cell.paragraph_format.line_spacing = styles["Normal"], Pt(9), 1
    cell.paragraph_format.space_before = cell.paragraph_format.space_after = Pt(1.5)
    styles.element.append(parse_xml(_TABLE_STYLE))
    (mode,) = word.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']")
    mode.set(qn("w:val"), _WORD_2013)
    return word


def _add_picture(word: Any, picture: Picture) -> None:
    image, inches = picture_of(picture)
    scale = min(1, _TEXT_WIDTH.inches / inches[0], _TALLEST_PICTURE.inches / inches[1])
    paragraph = word.add_paragraph()
    paragraph.alignment, paragraph.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
    shape = paragraph.add_run().add_picture(image, width=Inches(scale * inches[0]))
    shape._inline.docPr.set("descr", one_line(picture.caption))
    word.add_paragraph(one_line(picture.caption), "Caption")


def _table(columns: list[Column]) -> str:
    """As XML, since python-docx takes a hundred times as long cell by cell."""
    sizes = [width + COLUMN_GAP for width in widths(columns, _TABLE_CHARACTERS)]
    twips = [round(size / _TABLE_CHARACTERS * _TEXT_WIDTH.twips) for size in sizes]
    rows = list(zip(*([column.header, *column.cells] for column in columns), strict=True))

    def cell(text: str, column: Column, width: int, position: int) -> str:
        stays = position < len(rows) - 1 and (len(rows) <= _UNBROKEN_ROWS or not position)
        look = "<w:keepNext/>" * stays + '<w:jc w:val="right"/>' * column.is_numeric
        return (
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>'
            f'<w:vAlign w:val="{"top" if position else "bottom"}"/></w:tcPr>'
            f'<w:p><w:pPr><w:pStyle w:val="Cell"/>{look}</w:pPr>'
            f"<w:r>{'' if position else '<w:rPr><w:b/></w:rPr>'}"
            f'<w:t xml:space="preserve">{escape(text)}</w:t></w:r></w:p></w:tc>'
        )

    body = "".join(
        f"<w:tr><w:trPr><w:cantSplit/>{'' if position else '<w:tblHeader/>'}</w:trPr>"
        + "".join(cell(*own, position) for own in zip(texts, columns, twips, strict=True))
        + "</w:tr>"
        for position, texts in enumerate(rows)
    )
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in twips)
    return (
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblStyle w:val="Ruled"/>'
        f'<w:tblW w:w="{sum(twips)}" w:type="dxa"/><w:tblLayout w:type="fixed"/>'
        f'<w:tblLook w:val="0420" w:firstRow="1"/></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{body}</w:tbl>"
    )
