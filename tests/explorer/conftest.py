import pytest

import dtnb
from tests.explorer.lab import CHROMIUM, jupyterlab


@pytest.fixture(scope="session")
def cable():
    return dtnb.example("cable_tv")


@pytest.fixture(scope="session")
def start(cable):
    """AGE at 40.5; then TVDAY (nodes 3 and 4) and EDUCATE (5 and 6)."""
    return dtnb.cart(cable, "NEWSCHAN")


@pytest.fixture
def builder(start):
    return dtnb.explore(start)


@pytest.fixture(scope="package")
def lab(tmp_path_factory):
    """One JupyterLab for all the tests in a browser. Whatever they do, its pages ask for nothing from outside."""
    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH to drive JupyterLab with")
    with jupyterlab(tmp_path_factory.mktemp("lab")) as server:
        yield server
    own = (server.url, server.url.replace("http", "ws", 1), f"blob:{server.url}", "data:")
    assert any("anywidget" in url for url in server.requests)
    assert [url for url in server.requests if not url.startswith(own)] == []


@pytest.fixture(scope="package")
def notebook(lab):
    """One notebook in Chromium, with one kernel."""
    return lab.open(lab.chromium(), "shared.ipynb")
