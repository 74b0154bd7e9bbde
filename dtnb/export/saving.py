"""A tree as a file, in the format that its name asks for."""

from pathlib import Path

from dtnb.errors import check_number
from dtnb.files import PathLike, check_output, replacing
from dtnb.model import Model, saved
from dtnb.model.saved.privacy import redact

SUFFIXES = (".json",)


def save(model: Model, path: PathLike, withhold: float) -> None:
    """Write the file, whole or not at all, without what would tell of fewer than `withhold` respondents."""
    check_number("withhold", withhold)
    check_output(path, SUFFIXES, model.info.sources)
    contents = saved.to_json(redact(model, withhold))
    with replacing(Path(path)) as scratch:
        scratch.write_bytes(contents)
