"""Reports for Word, Excel and PowerPoint, read back."""

import sys

import docx
import numpy as np
import openpyxl
import pandas as pd
import pptx
import pytest
from pptx.enum.shapes import MSO_SHAPE_TYPE
from shown_fits import AWKWARD_CLASSES, AWKWARD_NAME, fit

import rpartpy as rp

LEVELS = ["=1+1", "+SUM(A1)", "http://example.org/x", "007", "<w:b/>&\x07"]


def spreadsheet_bait():
    x = np.arange(500) % 5
    return rp.chaid("y ~ .", pd.DataFrame({"y": np.array(LEVELS)[x], "=A1": x}))


def test_word_has_real_headings_tables_and_described_pictures(tmp_path):
    tree = fit("awkward")
    tree.report(tmp_path / "fit.docx", title="<b> & \x00")
    word = docx.Document(tmp_path / "fit.docx")
    headings = [p.text for p in word.paragraphs if p.style.name == "Heading 1"]
    assert headings[:4] == ["Methods", "Model", "Data", "Tree"]
    cells = {cell.text for table in word.tables for row in table.rows for cell in row.cells}
    assert {*tree.rules()["rule"], *AWKWARD_CLASSES, AWKWARD_NAME} <= cells
    assert len(word.inline_shapes) == 4
    assert all(shape._inline.docPr.get("descr") for shape in word.inline_shapes)
    assert (word.core_properties.author, word.core_properties.title) == ("", "<b> &  ")


def test_excel_has_a_sheet_per_table_with_numbers_in_full(tmp_path):
    tree = fit("chaid")
    tree.report(tmp_path / "fit.xlsx")
    sheets = pd.read_excel(tmp_path / "fit.xlsx", None, index_col=0)
    assert list(sheets) == [
        "Report", "Data", "Tests", "Rules", "Variable importance", "Error", "Confusion", "Gains",
    ]  # fmt: skip
    assert np.allclose(sheets["Rules"]["probability"], tree.rules()["probability"], 1e-15, 0)
    splits = tree.nodes.dropna(subset="p_value")
    assert np.allclose(sheets["Tests"][["df", "adjusted p"]], splits[["df", "p_value"]], 1e-12, 0)


def test_a_level_stays_text_in_excel(tmp_path):
    spreadsheet_bait().report(tmp_path / "fit.xlsx", title="=2+2")
    book = openpyxl.load_workbook(tmp_path / "fit.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert {*LEVELS[:4], "=A1", "=2+2"} <= {cell.value for cell in cells}
    assert not any(cell.hyperlink and cell.hyperlink.target for cell in cells)


def test_text_past_excels_limit_says_that_it_was_cut(tmp_path):
    fit("iris").with_labels({"Petal.Width": "w " * 17_000}).report(tmp_path / "fit.xlsx")
    rule = openpyxl.load_workbook(tmp_path / "fit.xlsx")["Rules"]["B3"].value
    assert (len(rule), rule[-14:]) == (32_767, "Excel's limit)")


@pytest.mark.parametrize("name", ["kyphosis", "chaid", "60 leaves", "lone root", "awkward"])
def test_the_tree_on_slides_is_boxes_with_connectors_glued_to_them(name, tmp_path):
    fit(name).report(tmp_path / "fit.pptx")
    deck, parents = pptx.Presentation(tmp_path / "fit.pptx"), {}
    for slide in (own for own in deck.slides if own.shapes.title.text.startswith("Tree")):
        assert MSO_SHAPE_TYPE.PICTURE not in [shape.shape_type for shape in slide.shapes]
        numbers = {
            str(shape.shape_id): int(shape.text_frame.text.partition("Node ")[2].split()[0])
            for shape in slide.shapes
            if shape.name.startswith("Rounded")
        }
        for link in slide.shapes._spTree.xpath("./p:cxnSp"):
            parent, child = link.xpath(".//a:stCxn/@id | .//a:endCxn/@id")
            parents[numbers[child]] = numbers[parent]
    assert parents == fit(name).nodes["parent"].dropna().to_dict()
    for shape in (shape for slide in deck.slides for shape in slide.shapes):
        if shape.shape_type != MSO_SHAPE_TYPE.LINE:
            assert 0 <= shape.left <= shape.left + shape.width <= deck.slide_width
            assert 0 <= shape.top <= shape.top + shape.height <= deck.slide_height


@pytest.mark.parametrize("name", ["kyphosis", "chaid", "60 leaves"])
def test_a_connector_is_drawn_from_the_one_box_to_the_other(name, tmp_path):
    """PowerPoint draws what the file says, and LibreOffice finds a way of its own."""
    fit(name).report(tmp_path / "fit.pptx")
    gaps = []
    for slide in pptx.Presentation(tmp_path / "fit.pptx").slides:
        shapes = {str(shape.shape_id): shape for shape in slide.shapes}
        for link in slide.shapes._spTree.xpath("./p:cxnSp"):
            half = complex(link.cx * (-1) ** link.flipH, link.cy * (-1) ** link.flipV) / 2
            half *= np.exp(1j * np.radians(link.rot))
            middle = complex(link.x + link.cx / 2, link.y + link.cy / 2)
            for end, tag in (middle - half, "stCxn"), (middle + half, "endCxn"):
                (glue,) = link.xpath(f".//a:{tag}")
                box = shapes[glue.get("id")]
                across, down = [(0.5, 0), (0, 0.5), (0.5, 1), (1, 0.5)][int(glue.get("idx"))]
                site = complex(box.left + across * box.width, box.top + down * box.height)
                gaps.append(abs(end - site))
    assert max(gaps) < pptx.util.Pt(1)


def test_an_empty_cell_does_not_make_its_row_taller(tmp_path):
    fit("kyphosis").report(tmp_path / "fit.pptx")
    slides = pptx.Presentation(tmp_path / "fit.pptx").slides
    cells = [cell for slide in slides for cell in slide.shapes._spTree.xpath(".//a:tc")]
    assert {bool(cell.xpath(".//a:r")) for cell in cells if not cell.text} == {False}


@pytest.mark.parametrize("suffix", ["docx", "pptx"])
def test_markup_and_control_characters_do_not_break_a_file(suffix, tmp_path):
    spreadsheet_bait().report(path := tmp_path / f"fit.{suffix}")
    if suffix == "docx":
        tables = docx.Document(path).tables
    else:
        slides = pptx.Presentation(path).slides
        tables = [shape.table for slide in slides for shape in slide.shapes if shape.has_table]
    assert "<w:b/>& " in {cell.text for table in tables for row in table.rows for cell in row.cells}


@pytest.mark.parametrize(
    ("suffix", "module", "package"),
    [
        ("docx", "docx", "python-docx"),
        ("xlsx", "xlsxwriter", "XlsxWriter"),
        ("pptx", "pptx", "python-pptx"),
    ],
)
def test_a_missing_library_gets_the_install_command(suffix, module, package, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=f'pip install "{package}'):
        fit("iris").report(tmp_path / f"fit.{suffix}")
    assert not list(tmp_path.iterdir())
