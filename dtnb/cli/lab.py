"""`dtnb lab`: the studies and their data, copied to the user's folder and opened in JupyterLab."""

import os
import shutil
from argparse import Namespace
from pathlib import Path

from dtnb.cli import jupyter
from dtnb.cli.arguments import STUDIES
from dtnb.errors import Error
from dtnb.files import replacing
from dtnb.survey import bundled

CONTENTS = {"notebooks": ("*.ipynb",), "data": ("*.sav", "*.csv", "README.md", "scripts/*.py")}


def run(given: Namespace) -> None:
    """Open a notebook; or copy the studies, and open their index."""
    folder = (given.folder or STUDIES).expanduser()
    if folder.suffix == ".ipynb":
        if given.copy_only or not folder.is_file():
            raise Error(f"Cannot open the notebook {folder}. Name one that is there, without --copy-only.")
        jupyter.open_notebook(folder, given.jupyter)
        return
    _copy_studies(folder)
    if given.copy_only:
        return
    here, index = Path.cwd(), folder / "notebooks/index.ipynb"
    if given.folder is None and any(here.glob("*.ipynb")):  # such as those that `dtnb new` wrote
        jupyter.launch(here, here / index, given.jupyter, listed=here)
    else:
        jupyter.launch(folder.resolve(), folder.resolve() / index.relative_to(folder), given.jupyter)


def _copy_studies(folder: Path) -> None:
    files = {
        folder / name / file.relative_to(bundled(name)): file
        for name, patterns in CONTENTS.items()
        for pattern in patterns
        for file in sorted(bundled(name).glob(pattern))
    }
    absent = [copy for copy in files if not os.path.lexists(copy)]
    for copy in absent:
        _copy(files[copy], copy)
    print(f"The studies are in {folder}: {len(absent)} files copied, {len(files) - len(absent)} left as they were.")


def _copy(original: Path, copy: Path) -> None:
    try:
        copy.parent.mkdir(parents=True, exist_ok=True)
    except OSError as problem:
        raise Error(f"Cannot make the folder {copy.parent}: {problem.strerror}. Name another FOLDER.") from None
    with replacing(copy) as scratch:
        shutil.copyfile(original, scratch)
