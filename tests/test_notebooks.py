"""What nbval lets through: cells that were never run, and things that should not be saved in a notebook."""

import json
import re

import nbformat
import pytest

from dtnb.survey import bundled

README = bundled("data") / "README.md"
MACHINE_PATH = re.compile(r"(?<![\w.+/])/(home|Users|root|tmp|work|usr|opt|var|mnt)/|\b[A-Z]:\\\\|site-packages")


@pytest.fixture(params=sorted(bundled("notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
def notebook(request):
    return nbformat.read(request.param, 4)


def code_of(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_it_is_valid_and_opens_with_a_title(notebook):
    nbformat.validate(notebook)
    assert notebook.cells[0].cell_type == "markdown"
    assert notebook.cells[0].source.startswith("# ")


def test_it_ends_with_its_limits(notebook):
    headings = re.findall("^## (.*)", "\n".join(cell.source for cell in notebook.cells), re.MULTILINE)
    assert headings[-1] == "Limits" or not code_of(notebook)


def test_its_first_paragraph_names_simulated_or_reconstructed_data(notebook):
    kinds = re.findall(r"^\| `(\S+)` \| (simulated|reconstructed) ", README.read_text("utf-8"), re.MULTILINE)
    code, first = "".join(cell.source for cell in code_of(notebook)), notebook.cells[0].source.split("\n\n")[1]
    assert kinds
    assert [file for file, kind in kinds if file in code and kind not in first] == []


def test_every_cell_was_run_once_and_in_order(notebook):
    counts = [cell.execution_count for cell in code_of(notebook)]
    assert counts == list(range(1, len(counts) + 1))


def test_no_cell_failed_or_complained(notebook):
    outputs = [output for cell in code_of(notebook) for output in cell.outputs]
    assert [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"] == []


def test_no_cell_is_excused_from_nbval(notebook):
    for cell in code_of(notebook):
        assert not re.search("nbval|raises-exception", f"{cell.source} {cell.metadata}", re.IGNORECASE)


def test_it_holds_no_path_or_timing_of_a_machine(notebook):
    assert MACHINE_PATH.search(json.dumps(notebook)) is None
    assert not any("execution" in cell.metadata for cell in notebook.cells)


def test_it_holds_no_widget_state(notebook):
    assert "widgets" not in notebook.metadata


def test_a_builder_leaves_a_picture_that_needs_no_kernel(notebook):
    for cell in code_of(notebook):
        shown = [output.get("data", {}) for output in cell.outputs]
        if any("application/vnd.jupyter.widget-view+json" in data for data in shown):
            assert any("<img" in data.get("text/html", "") for data in shown)


def test_a_study_has_one_cell_of_settings_and_it_comes_first(notebook):
    is_settings = ["settings" in cell.metadata.get("tags", []) for cell in code_of(notebook)]
    assert is_settings == [i == 0 for i in range(len(is_settings))]
