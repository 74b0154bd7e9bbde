"""A model as a JSON file, which docs/saved-format.md describes. This is its envelope: version and checksum."""

import hashlib
import json
import math
from typing import Any

from dtnb.errors import Error
from dtnb.files import PathLike
from dtnb.model.model import Model
from dtnb.model.saved.migration import migrate
from dtnb.model.saved.reading import model_from
from dtnb.model.saved.schema import Damage, SavedTree, Whole, parsed, require
from dtnb.model.saved.writing import described

FORMAT, VERSION = "dtnb-tree", 2
FOR_DATA = "For data, use dtnb.read."


def to_json(model: Model) -> bytes:
    """The file's contents. `privacy.redact` says what should be left out first."""
    document = {"format": FORMAT, "version": VERSION, **described(model)}
    text = _laid_out({**document, "checksum": checksum(document)}) + "\n"
    return text.encode(errors="backslashreplace")  # which is JSON's escape for a lone surrogate


def from_json(contents: bytes, path: PathLike) -> Model:
    """The model in a file of any version so far, or an error that says what is wrong with it."""
    document = _document(contents, path)
    try:
        if (version := parsed(document.get("version"), Whole, "version")) > VERSION:
            raise Error(f"{path} has format version {version}, and this dtnb reads up to {VERSION}. Upgrade dtnb.")
        require(version, "version", "1 or more")
        digest, tree = checksum(document), parsed(document, SavedTree)
        migrate(tree, version)
        model = model_from(tree)
        if document.get("checksum") != digest:
            raise Damage("its contents do not match its checksum")
    except Damage as damage:
        raise Error(f"{path} is damaged: {damage}. Get a fresh copy, or save the tree again.") from None
    return model


def checksum(document: dict[str, Any]) -> str:
    """A digest of the values, whatever their layout. A changed digit could pass every other check."""
    contents = {key: value for key, value in document.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(contents, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _document(contents: bytes, path: PathLike) -> dict[str, Any]:
    try:
        document = json.loads(contents, parse_float=_finite, parse_constant=_finite)
    except (ValueError, RecursionError) as problem:
        raise Error(f"{path} is damaged, or is no saved tree: it is not JSON ({problem}). {FOR_DATA}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise Error(f'{path} is no saved tree: it lacks "format": "{FORMAT}". {FOR_DATA}')
    return document


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is no finite number")
    return number


def _laid_out(value: Any, indent: str = "") -> str:
    """JSON with a line for each variable, node and step."""
    inner = indent + "  "
    if isinstance(value, dict) and "nodes" in value:
        lines = (f'{inner}"{key}": {_laid_out(item, inner)}' for key, item in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + _laid_out(item) for item in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
