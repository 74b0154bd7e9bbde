"""What a notebook's cell remembers of its builder, so that running the cell again brings the edits back."""

import hashlib
from dataclasses import dataclass
from typing import Any, Self

import msgspec

from dtnb.editing.history import Edit
from dtnb.explorer.choices import Choices
from dtnb.explorer.script import Script
from dtnb.tree import Tree


@dataclass(frozen=True)
class Memo:
    """It is JSON in the cell's metadata. It is only ever read as data, and holds no more than the code does."""

    starts: tuple[str, ...]
    """The fingerprints of the trees that these edits were made on."""
    result: str
    """The fingerprint of the tree that they gave."""
    earlier_edits: tuple[Edit, ...]
    own_edits: tuple[Edit, ...]
    choices: Choices | None

    @classmethod
    def of(cls, script: Script, shown: str) -> Self:
        """The memo of a script. `shown` is the fingerprint of the tree that the cell's own code gives."""
        start = script.start
        starts = sorted({shown, fingerprint(start.tree), fingerprint(start.tree.unedited())} - {""})
        return cls(tuple(starts), fingerprint(script.tree), script.earlier_edits, script.own_edits, start.choices)

    @classmethod
    def read(cls, kept: object) -> Self | None:
        """The memo in a cell's metadata; None if there is none that can be read."""
        try:
            return msgspec.convert(kept, cls)
        except msgspec.ValidationError:
            return None

    def written(self) -> dict[str, Any]:
        """As JSON's values."""
        return msgspec.to_builtins(self)


def fingerprint(tree: Tree) -> str:
    """The same for trees with the same conditions and names, whatever their ids and cases."""
    model = tree.model
    outline = [(node.depth, str(node.branch_condition), node.name) for node in model.nodes]
    return hashlib.sha256(ascii((model.target.name, outline)).encode()).hexdigest()[:16]
