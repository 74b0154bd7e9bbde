"""`dtnb new`: the notebook "Your own survey", with the settings of the user's file."""

import os
import re
from argparse import Namespace
from pathlib import Path
from typing import Any

import nbformat

from dtnb.analysis.rates import focus_of
from dtnb.cli import growing, jupyter
from dtnb.errors import Error
from dtnb.files import check_output, replacing
from dtnb.survey import bundled


def run(given: Namespace) -> None:
    """Check the settings against the file, and write the notebook."""
    output = check_output(given.output or f"{given.file.stem}.ipynb", [".ipynb"])
    if os.path.lexists(output):
        raise Error(f"{output} is there already. Open it with `dtnb lab {output}`, or give -o another name.")
    root = growing.grow(growing.read(given), given, grow=False)
    focus_of(root.model, focus := growing.focus(root, given))
    settings = {
        "FILE": _seen_from(output, given.file),
        "TARGET": root.model.target.name,
        "FOCUS": focus,
        "PREDICTORS": given.predictors,
        "EXCLUDE": given.exclude,
        "OPTIONS": growing.limits(given),
        "READING": growing.other_reading_options(given),
        "METHOD": given.method,
        "LANG": given.lang,
        "REPORT": f"{output.stem}_report.html",
    } | {option.upper(): value for option, value in growing.reading_options(given).items()}
    with replacing(output) as scratch:
        nbformat.write(_fitted(settings, root.model.target.title, given.file.name), scratch)
    if given.open:
        print(f"Wrote {output}. In JupyterLab, choose Run > Run All Cells.")
        jupyter.open_notebook(output, given.jupyter)
    else:
        print(f"Wrote {output}. Open it with `dtnb lab {output}`, and choose Run > Run All Cells.")


def _seen_from(notebook: Path, file: Path) -> str:
    """A relative path if the file is in or under the notebook's folder, so that they can be moved together."""
    file, folder = file.expanduser().absolute(), notebook.absolute().parent
    return (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()


def _fitted(settings: dict[str, Any], question: str, file: str) -> nbformat.NotebookNode:
    notebook = nbformat.read(bundled("notebooks") / "your_survey.ipynb", as_version=4)
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
        if "opening" in cell.metadata.get("tags", ()):
            cell.source = f"# {_inert(question)}\n\nWhich groups of respondents in {_inert(file)} differ on this?"
        if "settings" in cell.metadata.get("tags", ()):
            cell.source = re.sub(
                r"^(\w+) = .*?(?=  #|$)", lambda line: _set(line[1], settings), cell.source, flags=re.M
            )
    return notebook


def _set(name: str, settings: dict[str, Any]) -> str:
    value = settings[name]
    if isinstance(value, list) and len(repr(value)) > 70:
        return f"{name} = [\n" + "".join(f"    {item!r},\n" for item in value) + "]"
    return f"{name} = {value!r}"


def _inert(text: str) -> str:
    """Users' text for a Markdown cell, where it must become no markup, link or formula."""
    escaped = re.sub(r"[\\`*_\[\]<>&#~|!:@]", lambda mark: f"&#{ord(mark[0])};", " ".join(text.split()))
    return escaped.replace("$", "<span>&#36;</span>")
