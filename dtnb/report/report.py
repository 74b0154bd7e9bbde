"""What a report holds, and the writing of it."""

import base64
import functools
import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dtnb.display import phrases
from dtnb.errors import Error
from dtnb.files import PathLike, replacing
from dtnb.model.saved.privacy import check_anonymous
from dtnb.report import method, workbook
from dtnb.report.findings import findings
from dtnb.report.pages import pages
from dtnb.report.study import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".html", ".htm", ".xlsx")


class Report:
    """A report that has been written. It shows its `findings`, and has its `tables` by name.

    >>> list(tree.report("client.xlsx").tables)
    ['Segments', 'Gains', 'Importance', 'Accuracy', 'Rules']
    """

    def __init__(self, study: Study, path: PathLike, title: str | None) -> None:
        self.path, self.say, model = Path(path), study.say, study.model
        check_path(self.path)
        check_anonymous(model, "a report")
        if study.evaluation.hidden[0]:
            raise Error(
                f"The data has fewer than {study.evaluation.withhold:g} respondents, so all would be withheld. "
                "Use withhold=0 to show them all."
            )
        self.title = model.target.title if title is None else str(title)
        self.facts = [model.target.title] * (title is not None)
        self.facts += [phrases.method(model, self.say), phrases.cases(model, self.say)]
        self.findings, self.caution = findings(study), method.caution(study)
        self.pages, self.tables, self.note = pages(study), study.tables(), method.note(study)
        self.charts = {name: _png(table.plot()) for name, table in self.tables.items() if table.charts}

    def write(self) -> None:
        """Write the file, whole or not at all."""
        with replacing(self.path) as scratch:
            if self.path.suffix.lower() == ".xlsx":
                workbook.write(self, [_png(page.picture.plot()) for page in self.pages], scratch)
            else:
                scratch.write_text(_template("page.html").render(report=self, say=self.say), "utf-8")

    def __repr__(self) -> str:
        lines = [
            line for found in self.findings for line in (f"- {found.claim}", f"  {found.who}", f"  {found.detail}")
        ]
        return "\n".join(filter(str.strip, [self.say("Wrote {path}", path=self.path), *lines, self.caution]))

    def _repr_html_(self) -> str:
        return _template("receipt.html").render(report=self, say=self.say)


def check_path(path: Path) -> None:
    """Refuse a name that says neither page nor workbook."""
    if path.suffix.lower() not in SUFFIXES:
        cure = "End the name in .html or .xlsx. For a PDF, print the .html from a browser."
        raise Error(f"Cannot write a report as {path.name!r}. {cure}")


def _png(figure: "Figure") -> bytes:
    figure.savefig(image := io.BytesIO(), format="png")
    return image.getvalue()


@functools.cache
def _template(name: str) -> Any:
    import jinja2

    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True)
    pages.filters["base64"] = lambda image: base64.b64encode(image).decode()
    return pages.get_template(name)
