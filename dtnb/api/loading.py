"""`dtnb.load`."""

import os
from pathlib import Path

from dtnb.errors import Error
from dtnb.export.pmml.reading import from_pmml
from dtnb.files import PathLike
from dtnb.methods.fit import Fit
from dtnb.model import saved
from dtnb.tree import Tree

MOST_BYTES = 200_000_000


def load(path: PathLike) -> Tree:
    """Read a tree that `tree.save` wrote, or PMML from SPSS Statistics, Modeler or another program.

    It predicts, draws and exports. What needs rows needs `attach`.

    >>> tree.save("tree.json")
    >>> dtnb.load("tree.json") == tree
    True
    """
    contents = _contents(path)
    is_xml = contents.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")  # after any byte-order mark
    return Tree(Fit((from_pmml if is_xml else saved.from_json)(contents, path)))


def _contents(path: PathLike) -> bytes:
    if not isinstance(path, str | os.PathLike):
        raise Error(f"load needs the path of a saved tree, not {type(path).__name__}.")
    try:
        file = Path(path).expanduser()
        if (size := file.stat().st_size) > MOST_BYTES:
            raise Error(f"{path} has {size:,} bytes, and the limit for a tree is {MOST_BYTES:,}. {saved.FOR_DATA}")
        return file.read_bytes()
    except OSError as problem:
        raise Error(f"Cannot read {path}: {problem.strerror or problem}.") from None
