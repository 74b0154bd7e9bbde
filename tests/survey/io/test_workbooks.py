import datetime
import shutil
import subprocess

import openpyxl
import pandas as pd
import pytest

import dtnb
from tests.survey.cells import cells, essence
from tests.survey.io.test_tables import EXPECTED, ROWS, with_incomes


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.fixture(scope="module")
def shares(tmp_path_factory):
    """A title, and a table that does not start at A1, on the second sheet. One column only looks like percentages."""
    rows = [["Poll"], [], [None, "share", "typed", "plain", "day", "trams"]]
    rows += [[None, share, 12, share, datetime.date(2024, 1, 31), "Agree"] for share in (0.12, 0.12, 0.075, 0.57)]
    path = workbook(tmp_path_factory.mktemp("shares") / "a.xlsx", Notes=[["By post"]], Data=rows)
    book = openpyxl.load_workbook(path)
    for row, shape in zip(range(4, 8), ["0%", "0%", "0.0%", "0.00%"], strict=True):
        book["Data"].cell(row, 2).number_format, book["Data"].cell(row, 3).number_format = shape, '0"%"'
    book.save(path)
    return path


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_percentage_is_the_number_that_is_shown_as_in_the_csv(shares, read_text, suffix):
    if suffix != "xlsx":
        if not (office := shutil.which("soffice")):
            pytest.skip("LibreOffice is not installed")
        profile = f"-env:UserInstallation={(shares.parent / 'profile').as_uri()}"
        command = [office, profile, "--headless", "--convert-to", suffix, shares.name]
        subprocess.run(command, cwd=shares.parent, check=True, capture_output=True, timeout=200)
    codes = dtnb.read(shares.with_suffix(f".{suffix}")).codes
    assert cells(codes["share"]) == cells(read_text("x\n12%\n12%\n7.5%\n57%\n").codes["x"]) == [12, 12, 7.5, 57]
    assert codes.iloc[2].tolist()[1:] == [12, 0.075, pd.Timestamp("2024-01-31"), "Agree"]


def test_a_number_is_not_reread_because_some_text_has_decimal_commas(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Data=[["x", "typed"], [1.234, "0,5"], [2.345, "12,25"]])
    assert dtnb.read(path).codes.to_numpy().tolist() == [[1.234, 0.5], [2.345, 12.25]]


def test_a_platforms_sheet_is_chosen_among_several(tmp_path):
    main = [["age", "_uuid", "_index"], [30, "a", 1], [41, "b", 2]]
    members = [["sex", "_index", "_parent_index"], *[["F", 1, 1]] * 5]
    assert dtnb.read(workbook(tmp_path / "a.xlsx", members=members, main=main)).names[0] == "age"


@pytest.mark.parametrize(("name", "message"), [("a.ods", "Rename it to a.xlsx"), ("a.xls", "Rename it to a.xlsx")])
def test_a_workbook_under_another_suffix(shares, tmp_path, name, message):
    shutil.copy(shares, tmp_path / name)
    with pytest.raises(dtnb.Error, match=message):
        dtnb.read(tmp_path / name)


def test_workbooks(tmp_path):
    rows = [["Tram poll"], [], *([None, *row] for row in with_incomes(1234.5, None, "-980.25", 20500))]
    assert essence(dtnb.read(workbook(tmp_path / "a.xlsx", Notes=[["Made in 2024"]], Data=rows))) == EXPECTED
    path = workbook(tmp_path / "b.xlsx", One=ROWS, Two=[["day", "ok"], *[[datetime.date(2024, 1, 31), True]] * 5])
    with pytest.raises(dtnb.Error, match=r"'One', 'Two'.*sheet="):
        dtnb.read(path)
    assert dtnb.read(path, sheet="Two").codes.iloc[0].tolist() == [pd.Timestamp("2024-01-31"), True]
    assert essence(dtnb.read(path, sheet=1)) == EXPECTED


def test_a_stray_cell_in_the_far_corner_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "a", "oops"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(dtnb.Error, match="XFD1048576"):
        dtnb.read(tmp_path / "a.xlsx")
