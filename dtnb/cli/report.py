"""`dtnb report`: from a file to a report, with no notebook."""

from argparse import Namespace
from pathlib import Path

import dtnb
from dtnb.cli import growing
from dtnb.errors import Error
from dtnb.files import check_output
from dtnb.model import Wave
from dtnb.report.report import SUFFIXES


def run(given: Namespace) -> None:
    """Grow the tree, write its report, and print the findings."""
    sources = list(filter(None, (given.file, given.test, given.template)))
    output = check_output(given.output or f"{given.file.stem}_report.html", SUFFIXES, sources)
    survey = growing.read(given)
    test = given.test and dtnb.read(given.test, weight=False if given.unweighted else None, encoding=given.encoding)
    tree = growing.grow(survey, given)
    if test is not None:
        test = Wave(test, given.unseen or "refuse")
        _check_fits(tree, test, given.test)
    options = {"data": test, "title": given.title, "lang": given.lang, "withhold": given.withhold}
    print(tree.report(output, growing.focus(tree, given), **options))


def _check_fits(tree: dtnb.Tree, test: Wave, file: Path) -> None:
    """With two files in play, a mistake has to say which it is in."""
    try:
        tree.fit.sample(test)
    except Error as mistake:
        raise Error(f"The tree cannot be tested on {file}. {mistake}") from None
