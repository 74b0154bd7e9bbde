"""Decks and chapters as LibreOffice lays them out."""

import shutil

import pytest

from benchmarks.report_layout import faults, rendered, tree_of


@pytest.mark.skipif(not (shutil.which("soffice") and shutil.which("pdftotext")), reason="needs LibreOffice and Poppler")
def test_with_long_chinese_labels_nothing_overlaps_or_is_cut_off(tmp_path):
    """benchmarks/report_layout.py does the same for every size, language and format."""
    report = tree_of(4, "zh", is_long=True).report(tmp_path / "r.pptx", lang="zh", profile=["income"])
    assert faults(*rendered([report.path], tmp_path)) == []
