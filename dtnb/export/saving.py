"""A tree as a file, in the format that its name asks for."""

from dtnb.errors import check_number
from dtnb.export.pmml.writing import to_pmml
from dtnb.files import PathLike, check_output, replacing
from dtnb.model import Model, saved
from dtnb.model.saved.privacy import redact

SUFFIXES = (".json", ".pmml", ".xml")


def save(model: Model, path: PathLike, withhold: float) -> None:
    """Write the file, whole or not at all, without what would tell of fewer than `withhold` respondents."""
    check_number("withhold", withhold)
    is_json = check_output(path, SUFFIXES, model.info.sources).suffix.lower() == ".json"
    contents = saved.to_json(redact(model, withhold)) if is_json else to_pmml(model, "refuse", withhold).encode()
    with replacing(path) as scratch:
        scratch.write_bytes(contents)
