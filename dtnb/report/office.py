"""What a deck and a document have in common."""

from datetime import UTC, datetime
from typing import Any

from dtnb.display.picture.measure import printable
from dtnb.report.content import Content


def label(properties: Any, content: Content) -> None:
    """Give a file the report's title and date, in place of those of the blank file that it started from."""
    properties.title, properties.language = printable(content.title)[:255], content.say.lang
    properties.author = properties.last_modified_by = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC).replace(tzinfo=None)
