"""Progress bars, in a terminal and in a notebook that is saved."""

import nbformat
from nbclient import NotebookClient

from dtnb import progress

SLOW_WORK = """
import os, time
from dtnb import progress
os.environ["DTNB_QUIET"], progress.PATIENCE = "", 0
for step in progress.progress(range(3), "Waiting", 3):
    time.sleep(0.11)
"""


def test_a_finished_bar_leaves_nothing_in_a_notebook():
    notebook, shown = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SLOW_WORK)]), []

    class Watching(NotebookClient):
        def process_message(self, message, *rest):
            shown.append(message["content"].get("data", {}).get("text/plain", ""))
            return super().process_message(message, *rest)

    Watching(notebook).execute()
    assert any(text.startswith("Waiting") and "2/3" in text for text in shown)
    assert [output.data for output in notebook.cells[0].outputs] == [{"text/plain": ""}]
    assert "widgets" not in notebook.metadata


def test_only_slow_work_gets_a_bar(monkeypatch, capsys):
    monkeypatch.setenv("DTNB_QUIET", "")
    assert list(progress.progress(range(3), "Waiting")) == [0, 1, 2]
    assert not capsys.readouterr().err
    monkeypatch.setattr(progress, "PATIENCE", -1)
    assert list(progress.progress(range(3), "Waiting")) == [0, 1, 2]
    assert "Waiting" in capsys.readouterr().err
