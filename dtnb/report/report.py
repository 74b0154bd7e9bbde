"""Writing a report, and what is handed back."""

import importlib
from pathlib import Path

from dtnb.errors import Error
from dtnb.files import PathLike, check_output, replacing
from dtnb.model.disclosure import check_anonymous
from dtnb.report.composing import compose
from dtnb.report.study import Study
from dtnb.text.templates import environment

WRITERS = {".html": "webpage", ".htm": "webpage", ".pptx": "deck", ".docx": "chapter", ".xlsx": "workbook"}
"""By suffix, the module whose `write` takes a `Content` and a path. Each is imported when it is needed."""


class Report:
    """A report that has been written. It shows its `findings`, and has its `tables` by name.

    >>> list(tree.report("client.xlsx").tables)[:2]
    ['Segments', 'Profile']
    """

    def __init__(self, study: Study, path: PathLike, title: str | None, template: PathLike | None = None) -> None:
        self.path, self._template = check_path(path), template
        self._sources = [*study.sources, *([] if template is None else [template])]
        check_output(path, sources=self._sources)
        if template is not None and self.path.suffix.lower() != ".pptx":
            raise Error("template= is for a deck. End the name in .pptx, or leave the template out.")
        check_anonymous(study.model, "a report")
        if study.evaluation.hidden[0]:
            raise Error(
                f"The data has fewer than {study.evaluation.withhold:g} respondents, so all would be withheld. "
                "Use withhold=0 to show them all."
            )
        self.content, self.tables = compose(study, title)
        self.findings = self.content.findings

    def write(self) -> None:
        """Write the file, whole or not at all."""
        writer = importlib.import_module(f"{__package__}.{WRITERS[self.path.suffix.lower()]}")
        options = {} if self._template is None else {"template": Path(self._template).expanduser()}
        with replacing(self.path, sources=self._sources) as scratch:
            writer.write(self.content, scratch, **options)

    def __repr__(self) -> str:
        lines = [
            text for found in self.findings for text in (f"- {found.claim}", f"  {found.who}", f"  {found.detail}")
        ]
        return "\n".join(filter(str.strip, [self._wrote, *lines, self.content.caution]))

    def _repr_html_(self) -> str:
        return environment(__package__).get_template("receipt.html").render(content=self.content, wrote=self._wrote)

    @property
    def _wrote(self) -> str:
        return self.content.say("Wrote {path}", path=self.path)


def check_path(path: PathLike) -> Path:
    """The path of a report, unless it names none of the formats."""
    if str(path).lower().endswith(".pdf"):
        raise Error("Cannot write a report as a PDF. End the name in .html, and print that from a browser.")
    return check_output(path, WRITERS)
