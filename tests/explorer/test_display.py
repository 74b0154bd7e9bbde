"""What a notebook keeps of the builder, and its words."""

import re
from pathlib import Path
from threading import RLock

import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

import dtnb
from dtnb.explorer.view.widget import Widget
from dtnb.text.words import chinese

WIDGET = "application/vnd.jupyter.widget-view+json"


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    yield InteractiveShell.instance()
    InteractiveShell.clear_instance()


def outputs_of(builder):
    with capture_output() as captured:
        builder._ipython_display_()
    return [output.data for output in captured.outputs]


def test_the_output_is_the_same_each_time_but_for_the_widgets_id_which_nbval_skips(shell, start):
    first, second = (outputs_of(dtnb.explore(start)) for _ in range(2))
    assert first[1].pop(WIDGET) != second[1].pop(WIDGET)
    assert first == second
    assert start._repr_mimebundle_()["text/html"] in first[0]["text/html"]


def test_the_widgets_state_holds_nothing_of_the_data(builder):
    widget = Widget(builder.session, RLock())
    before = widget.get_state()
    widget.receive({"do": "collapse"})
    assert builder.tree.n_leaves == 1
    assert widget.get_state() == before
    assert "AGE" not in str(before)


def test_a_fault_reaches_the_page_as_well_as_the_log(builder, monkeypatch):
    widget, sent = Widget(builder.session, RLock()), []
    monkeypatch.setattr(widget, "send", sent.append)
    with pytest.raises(ValueError, match="seven"):
        widget.receive({"do": "select", "value": "seven"})
    assert "seven" in sent[0]["fault"]


def test_every_phrase_of_the_templates_is_in_the_chinese_catalogue():
    sources = " ".join(path.read_text("utf-8") for path in Path(dtnb.explorer.__file__).parent.rglob("*.html"))
    phrases = {phrase for _, phrase in re.findall(r"""say\((["'])(.*?)\1""", sources)}
    assert len(phrases) > 50
    assert phrases - chinese().keys() == set()
