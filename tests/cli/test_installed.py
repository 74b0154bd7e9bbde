"""The package as a user gets it: outside the checkout, from a wheel and from a git URL."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SOURCES = ("dtnb", "data", "notebooks", "pyproject.toml", "README.md", "LICENSE", ".gitignore")
CLUTTER = (
    "notebooks/scored.sav",
    "notebooks/client.html",
    "notebooks/.ipynb_checkpoints/a.ipynb",
    "dtnb/__pycache__/a.nbi",
)
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check")
GIT = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")


def run(*command, cwd, **environment):
    done = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working files, committed in a repository of their own."""
    folder = tmp_path_factory.mktemp("repository")
    for name in SOURCES:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", ".*"))
        else:
            shutil.copy(ROOT / name, folder)
    for command in (["init"], ["add", "."], ["commit", "-m", "All"]):
        run(*GIT, *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository):
    for name in CLUTTER:
        (repository / name).parent.mkdir(exist_ok=True)
        (repository / name).touch()
    run(sys.executable, "-m", "hatchling", "build", "--target=wheel", cwd=repository)
    return next(repository.glob("dist/*.whl"))


def installed(requirement, folder):
    """The programs of a new environment, which sees this one's libraries but not the checkout."""
    venv.create(folder / "env", symlinks=True)
    libraries = Path(sysconfig.get_path("purelib", "venv", {"base": folder / "env"}))
    (libraries / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    run(folder / "env/bin/python", "-m", "pip", "install", *OFFLINE, "--no-compile", requirement, cwd=folder)
    return folder / "env/bin", libraries / "dtnb"


def contents(package):
    files = (path for path in package.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(package): path.read_bytes() for path in files}


def test_the_wheel_holds_all_that_is_needed_and_no_clutter(repository, wheel):
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name}
    tracked = run("git", "ls-files", "dtnb", "data", "notebooks", cwd=repository).splitlines()
    assert packed == {name if name.startswith("dtnb/") else f"dtnb/bundled/{name}" for name in tracked}
    assert {".otf", ".html", ".css", ".js", ".toml", ".sav", ".csv", ".ipynb"} <= {Path(name).suffix for name in packed}


def test_installed_from_a_wheel_or_from_git_the_command_and_the_notebooks_run(repository, wheel, tmp_path):
    """The two installs are the same to the byte, so the one that is run speaks for both."""
    programs, package = installed(wheel, tmp_path)
    other_programs, other = installed(f"git+{repository.as_uri()}", tmp_path / "git")
    assert contents(package) == contents(other)
    assert "0 left as they were" in run(other_programs / "dtnb", "lab", "--copy-only", cwd=tmp_path / "git")

    for compiled in ROOT.glob("dtnb/**/__pycache__/*.kernel"):  # or it would compile every kernel again
        (folder := package / compiled.parent.relative_to(ROOT / "dtnb")).mkdir(exist_ok=True)
        shutil.copy(compiled, folder)
    run(programs / "dtnb", "lab", "studies", "--copy-only", cwd=tmp_path)
    notebooks = tmp_path / "studies/notebooks"
    assert {path.name for path in notebooks.iterdir()} == {path.name for path in ROOT.glob("notebooks/*.ipynb")}
    run(
        programs / "dtnb",
        "report",
        "../data/cable_tv.sav",
        "-t",
        "NEWSCHAN",
        "-o",
        "r.xlsx",
        "--lang=zh",
        cwd=notebooks,
    )
    assert zipfile.is_zipfile(notebooks / "r.xlsx")
    assert (
        run(programs / "python", "-c", RUN_ALL, cwd=notebooks, MPLBACKEND="Agg")
        .splitlines()[-1]
        .startswith(str(package))
    )
    assert "General happiness" in (notebooks / "happiness_report.html").read_text("utf-8")


RUN_ALL = """
import glob, nbformat, dtnb
from IPython import InteractiveShell

shell = InteractiveShell.instance()
for name in glob.glob("*.ipynb"):
    shell.reset()
    for cell in nbformat.read(name, 4).cells:
        if cell.cell_type == "code":
            shell.run_cell(cell.source).raise_error()
print(dtnb.__file__)
"""
