"""A model as a JSON file, which docs/saved-format.md describes. This is its envelope: version and checksum."""

import hashlib
import json
from pathlib import Path
from typing import Any

from dtnb.errors import Error
from dtnb.files import PathLike, replacing
from dtnb.model.model import Model
from dtnb.model.saved.entry import Damage, Entry
from dtnb.model.saved.privacy import redact
from dtnb.model.saved.reading import model_from
from dtnb.model.saved.writing import described

FORMAT, VERSION = "dtnb-tree", 1
FOR_DATA = "For data, use dtnb.read."


def save(model: Model, path: PathLike) -> None:
    """Write the file, whole or not at all."""
    document = {"format": FORMAT, "version": VERSION, **described(redact(model))}
    text = _laid_out({**document, "checksum": checksum(document)}) + "\n"
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode(errors="backslashreplace"))  # which is JSON's escape for a lone surrogate


def load(path: PathLike) -> Model:
    """Read a file, or say what is wrong with it."""
    document = _parsed(path)
    try:
        if (version := Entry(document)["version"].whole(1)) > VERSION:
            raise Error(f"{path} has format version {version}, and this dtnb reads up to {VERSION}. Upgrade dtnb.")
        model = model_from(Entry(document))
        if document.get("checksum") != checksum(document):
            raise Damage("its contents do not match its checksum")
    except Damage as damage:
        raise Error(f"{path} is damaged: {damage}. Get a fresh copy, or save the tree again.") from None
    return model


def checksum(document: dict[str, Any]) -> str:
    """A digest of the values, whatever their layout. A changed digit could pass every other check."""
    contents = {key: value for key, value in document.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(contents, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _parsed(path: PathLike) -> dict[str, Any]:
    try:
        document = json.loads(Path(path).expanduser().read_bytes())
    except OSError as problem:
        raise Error(f"Cannot read {path}: {problem.strerror or problem}.") from None
    except TypeError:
        raise Error(f"load needs the path of a saved tree, not {type(path).__name__}.") from None
    except (ValueError, RecursionError) as problem:
        raise Error(f"{path} is damaged, or is no saved tree: it is not JSON ({problem}). {FOR_DATA}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise Error(f'{path} is no saved tree: it lacks "format": "{FORMAT}". {FOR_DATA}')
    return document


def _laid_out(value: Any, indent: str = "") -> str:
    """JSON with a line for each variable, node and step."""
    inner = indent + "  "
    if isinstance(value, dict) and "nodes" in value:
        lines = (f'{inner}"{key}": {_laid_out(item, inner)}' for key, item in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + _laid_out(item) for item in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
