"""Office files and figures under other fonts and scripts."""

import re
import zipfile
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pytest

import rpartpy as rp
from rpartpy._document.cells import one_line

MARK, LOW, HIGH, AGE = "\u200e", "נמוך", "גבוה מאוד", "גיל"
DIGIT_TWIPS, CELL_MARGIN_TWIPS = 0.636 * 9 * 20, 140  # DejaVu Sans at 9 points
FIT = rp.rpart("survived ~ .", rp.datasets.load("ptitanic"), seed=1)


def read_parts(path):
    with zipfile.ZipFile(path) as file:
        return {name: file.read(name).decode() for name in file.namelist() if name.endswith(".xml")}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"10 < {AGE} <= 20", f"10 < {MARK}{AGE}{MARK} <= 20"),
        (f"{LOW}, {HIGH}", f"{MARK}{LOW}{MARK}, {MARK}{HIGH}{MARK}"),
        (HIGH, HIGH),
        ("a\u202eb", "a b"),
    ],
)
def test_right_to_left_names_are_isolated(text, expected):
    assert one_line(text) == expected == one_line(expected)


def test_word_columns_fit_their_numbers_in_a_wide_font(tmp_path):
    FIT.report(tmp_path / "fit.docx")
    parts = read_parts(tmp_path / "fit.docx")
    cells = re.findall(
        r'<w:tcW w:w="(\d+)"(?:(?!</w:tc>).)*>(\d+)</w:t>', parts["word/document.xml"]
    )
    assert len(cells) > 20
    assert all(int(width) >= len(text) * DIGIT_TWIPS + CELL_MARGIN_TWIPS for width, text in cells)
    assert re.findall(r'compatibilityMode"[^>]*val="(\d+)', parts["word/settings.xml"]) == ["15"]


def test_workbook_rows_are_as_tall_as_their_wrapped_text(tmp_path):
    fit = FIT.with_labels({"sex": "a question of many words " * 8})
    fit.report(tmp_path / "fit.xlsx", title="a long title " * 400)
    book = openpyxl.load_workbook(tmp_path / "fit.xlsx")
    for sheet, column in ((book["Report"], "A"), (book["Rules"], "B")):
        long_cells = [cell for cell in sheet[column] if len(cell.value or "") > 100]
        assert len(long_cells) > 5
        for cell in long_cells:
            assert len(cell.value) / 86 * 15 <= sheet.row_dimensions[cell.row].height < 409


@pytest.mark.parametrize("suffix", ["docx", "xlsx", "pptx"])
def test_control_characters_in_a_caption_leave_the_xml_well_formed(suffix, tmp_path):
    data = rp.datasets.load("stagec")
    fit = rp.rpart("Surv(pgtime, pgstat) ~ .", data, xval=0, cp=0, minsplit=8).prune(leaves=12)
    fit.with_labels({"pgtime": "years\x0b\x01"}).report(path := tmp_path / f"fit.{suffix}")
    assert all(ElementTree.fromstring(part) is not None for part in read_parts(path).values())


def test_slide_text_is_never_under_one_point(tmp_path):
    data = pd.DataFrame({"g": [f"{'W' * 3000}{k % 2}" for k in range(40)], "y": [0, 1] * 20})
    rp.rpart("y ~ g", data, xval=0).report(tmp_path / "fit.pptx")
    sizes = re.findall(r'rPr sz="(\d+)"', "".join(read_parts(tmp_path / "fit.pptx").values()))
    assert min(map(int, sizes)) >= 100


def test_a_workbook_shows_each_cp_rounded_up(tmp_path):
    fit = rp.rpart("age ~ .", rp.datasets.load("ptitanic"), cp=0.002, seed=1)
    fit.report(tmp_path / "fit.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "fit.xlsx")["Pruning"]["A"][1:]
    shown = [round(cell.value, len(cell.number_format) - 2) for cell in cells]
    assert [len(fit.prune(cp).cptable) for cp in shown] == fit.cptable.index.tolist()
