"""The workbook, read back."""

import textwrap

import openpyxl
import pandas as pd
import pytest
from scipy.stats import binomtest

from tests.report.trees import HOSTILE, by_group, hostile, three


def test_it_holds_numbers_and_pictures(tmp_path):
    book = openpyxl.load_workbook(three().report(tmp_path / "r.xlsx").path)
    parts = ["Segments", "The tree", "Who they are", "Profile", "Gains", "Accuracy", "Importance", "Rules"]
    assert book.sheetnames == ["Findings", *parts, "Method and data"]
    assert len(book["The tree"]._images) == len(book["Gains"]._images) == 1
    interval = binomtest(80, 100).proportion_ci(method="wilson")
    first = [cell.value for cell in book["Segments"][5]]
    assert first[:2] == ["A", "group: P"] and first[2:] == pytest.approx([0.25, 100, 0.8, *interval, 80 / 0.375])
    assert book["Segments"]["E5"].number_format == "0%"
    assert [cell.value for cell in book["Accuracy"][8]][:4] == ["All", 300, 100, 0.775]
    rows = list(book["Profile"].values)
    owners = next(i for i, row in enumerate(rows) if row[0] == "Yes")
    assert rows[owners][1:] == pytest.approx((0.275, 0.9, 0, 0.1)) and rows[owners + 1][2] == "B C"


def test_rows_are_tall_enough_and_long_headings_wrap(tmp_path):
    answers = [f"{word} " * 30 for word in ("first", "second", "third")]
    report = by_group(pd.DataFrame({"group": answers * 40, "y": answers * 40})).report(tmp_path / "r.xlsx")
    book, wrapped = openpyxl.load_workbook(report.path), 0
    for sheet in book:
        widths = {at: kind.width for kind in sheet.column_dimensions.values() for at in range(kind.min, kind.max + 1)}
        for cell in (cell for row in sheet for cell in row if cell.value and cell.alignment.wrap_text):
            lines = len(textwrap.wrap(cell.value, int(widths[cell.column])))
            assert (sheet.row_dimensions[cell.row].height or 15) >= 15 * lines
            wrapped += lines > 1
    assert wrapped > 10 and book["Answers"].column_dimensions["E"].width < 20


def test_labels_are_no_formulas_or_links(tmp_path):
    report = hostile().report(tmp_path / "r.xlsx", title="=4+4", lang="zh")
    cells = [cell for sheet in openpyxl.load_workbook(report.path) for row in sheet for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"} and not any(cell.hyperlink for cell in cells)
    assert {*HOSTILE, "=4+4"} <= {cell.value for cell in cells}
