import errno
import os
import signal
import stat
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dtnb
from dtnb.files import check_output, replacing


@pytest.fixture
def wave(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("wave.csv").write_text("a\n1\n")
    return tmp_path / "wave.csv"


@pytest.mark.parametrize("name", ["wave.csv", "./folder/../wave.csv", "soft.csv", "hard.csv", "~/wave.csv"])
def test_a_source_is_known_by_whatever_path_it_is_named(wave, name, monkeypatch):
    monkeypatch.setenv("HOME", str(wave.parent))
    Path("folder").mkdir()
    Path("soft.csv").symlink_to(wave)
    Path("hard.csv").hardlink_to(wave)
    with pytest.raises(dtnb.Error, match="the data came from"), replacing(name, sources=[wave]) as scratch:
        scratch.write_text("lost")
    assert wave.read_text() == "a\n1\n"


def test_a_source_that_is_gone_or_elsewhere_is_no_obstacle(wave):
    assert check_output("wave.csv", [".csv"], ["gone.csv", wave.parent / "old/wave.csv"]) == Path("wave.csv")


def test_another_formats_suffix_is_refused(wave):
    assert check_output("TREE.JSON", [".json"]).name == "TREE.JSON"
    with pytest.raises(dtnb.Error, match=r"End the name in \.json or \.pmml"):
        check_output("tree.sav", [".json", ".pmml"])


def test_a_failure_leaves_the_old_file_and_nothing_else(wave):
    with pytest.raises(KeyError), replacing(wave) as scratch:
        scratch.write_text("half")
        raise KeyError
    assert wave.read_text() == "a\n1\n" and list(wave.parent.iterdir()) == [wave]


def test_the_scratch_file_is_a_sibling_with_ordinary_permissions(wave):
    with replacing("new.csv") as scratch:
        assert (scratch.parent, scratch.suffix) == (wave.parent, ".csv")
    assert Path("new.csv").stat().st_mode == wave.stat().st_mode
    wave.chmod(0o640)
    with replacing(wave):
        pass
    assert stat.S_IMODE(wave.stat().st_mode) == 0o640


@contextmanager
def room_for(size):
    """As on a full disk, the system refuses to let a file grow."""
    resource = pytest.importorskip("resource")
    before, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("name", ["a.sav", "a.zsav", "a.dta", "a.xlsx", "a.csv", "a.pdf", "a.png"])
def test_a_full_disk_is_named_as_the_cause(wave, name):
    survey = dtnb.Survey(pd.DataFrame(np.random.default_rng(0).random((200, 3)), columns=list("xyz")))
    thing = dtnb.cart(survey, "y").draw() if name.endswith(("pdf", "png")) else survey
    thing.save(name)
    whole = Path(name).read_bytes()
    for size in (100, len(whole) - 50):
        with pytest.raises(dtnb.Error, match=f"Cannot write {name}: {os.strerror(errno.EFBIG)}"), room_for(size):
            thing.save(name)
        assert Path(name).read_bytes() == whole and len(list(wave.parent.iterdir())) == 2
