"""The first use of a kernel, in a process of its own."""

import errno
import os
import subprocess
import sys
import time
from pathlib import Path

import numba
import pytest

from dtnb.compiled import caching
from dtnb.compiled.caching import KernelCache
from dtnb.model.cells import _whole_numbers_to_bytes

PRELUDE = """
import os, time
import numpy as np
from dtnb.compiled import background, kernels
from dtnb.model.cells import _whole_numbers_to_bytes as kernel

def call(size=2):
    out = np.empty(size, np.uint8)
    assert kernel(np.resize([4.0, np.nan], size), out) and out[:2].tolist() == [5, 0]
    return "compiled" if kernel.overloads else "interpreted"
"""


def run(script, cache, **settings):
    """What the script prints, with "notice" for each time that the user is told to wait."""
    kept = {name: value for name, value in os.environ.items() if name.startswith("PYTHON") or "CACHE" not in name}
    settings = {"NUMBA_CACHE_DIR": str(cache), "DTNB_QUIET": "", "DTNB_COMPILE_FIRST": "", **settings}
    command = [sys.executable, "-c", PRELUDE + script]
    done = subprocess.run(command, env=kept | settings, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.split() + ["notice"] * done.stderr.count("is compiling")


def files_in(cache):
    return [path for path in cache.rglob("*") if path.is_file()]


def test_a_small_job_is_interpreted_until_another_process_has_compiled_it(tmp_path):
    script = """
background.GATHERING = 0
print(call())
while call() == "interpreted":
    time.sleep(0.1)
print(call())
"""
    assert run(script, tmp_path) == ["interpreted", "compiled"]
    assert [path.suffix for path in files_in(tmp_path)] == [".kernel"]


def test_a_process_that_ends_does_not_wait_and_leaves_no_half_entry(tmp_path):
    script = """
background.GATHERING, start, started = 0, background.start, []
background.start = lambda *task: started.append(start(*task)) or started[0]
print(call())
while not started:
    time.sleep(0.01)
print(started[0].pid)
"""
    state, worker = run(script, tmp_path)
    assert state == "interpreted"
    assert not files_in(tmp_path)
    if sys.platform == "linux":
        for _ in range(600):
            if not is_running(worker):
                break
            time.sleep(0.1)
        assert not is_running(worker)
        assert not files_in(tmp_path)


def is_running(process):
    try:
        return bool(Path(f"/proc/{process}/cmdline").read_bytes())
    except OSError:
        return False


def test_a_large_job_waits_with_a_notice_and_a_damaged_entry_is_compiled_again(tmp_path):
    assert run("print(call(10**6))", tmp_path) == ["compiled", "notice"]
    (entry,) = files_in(tmp_path)
    entry.write_bytes(b"")
    assert run("print(call(10**6))", tmp_path) == ["compiled", "notice"]
    assert run("print(call())", tmp_path) == ["compiled"]


def test_where_no_folder_is_writable_a_kernel_is_compiled_once_it_has_been_slow(tmp_path):
    (blocked := tmp_path / "file").touch()
    script = "print(call()); kernels.PATIENCE = 0; print(call())"
    only_there = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "DTNB_QUIET": "1"}
    assert run(script, blocked / "cache", **only_there) == ["interpreted", "compiled"]


@pytest.fixture
def entries(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return KernelCache(_whole_numbers_to_bytes.py_func)._cache_file


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-1], lambda b: b[:30] + b"?" + b[31:], bytes.upper])
def test_any_damage_makes_an_entry_absent(entries, damage, tmp_path):
    entries.save("key", "machine code " * 10)
    assert entries.load("key") == "machine code " * 10
    (entry,) = files_in(tmp_path)
    entry.write_bytes(damage(entry.read_bytes()))
    assert entries.load("key") is None


def test_a_full_disk_leaves_nothing_behind(entries, tmp_path, monkeypatch):
    def fill_up(path, content):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    entries.save("key", "machine code")
    assert not files_in(tmp_path)


def test_another_edition_replaces_the_entries(entries, tmp_path, monkeypatch):
    entries.save("key", "old")
    monkeypatch.setattr(caching, "_edition", lambda source: "next")
    assert entries.load("key") is None
    entries.save("key", "new")
    assert len(files_in(tmp_path)) == 1
