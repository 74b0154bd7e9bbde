import nbformat
import pytest

import dtnb
from dtnb.display.remarks import remark
from dtnb.survey import bundled


@pytest.fixture
def run(monkeypatch):
    """Run a notebook's code, with other settings than its first cell has, and give the names that it defined.

    Its sentences on the results are in "said".
    """
    monkeypatch.chdir(bundled("notebooks"))

    def run(name, **settings):
        first, *cells = (cell.source for cell in nbformat.read(f"{name}.ipynb", 4).cells if cell.cell_type == "code")
        names = {}
        exec(first, names)
        names.update(settings)
        said = []
        monkeypatch.setattr(dtnb, "remark", lambda *told, **lead: said.append(repr(remark(*told, **lead))), False)
        exec("\n".join(cells), names)
        return names | {"said": "\n".join(said)}

    return run
