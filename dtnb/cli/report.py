"""`dtnb report`: from a file to a report, with no notebook."""

from argparse import Namespace
from pathlib import Path

import dtnb
from dtnb.cli import growing
from dtnb.errors import Error
from dtnb.report.report import check_path


def run(given: Namespace) -> None:
    """Grow the tree, write its report, and print the findings."""
    output = (given.output or Path(f"{given.file.stem}_report.html")).expanduser()
    survey = growing.read(given)
    test = given.test and dtnb.read(given.test, weight=False if given.unweighted else None, encoding=given.encoding)
    for source in filter(None, (given.file, given.test)):
        if output.exists() and output.samefile(source.expanduser()):
            raise Error(f"The report would overwrite the data in {source}. Give -o another name.")
    check_path(output)
    limits = {"max_depth": given.max_depth, "min_child": given.min_child}
    tree = growing.grow(survey, given, **{name: limit for name, limit in limits.items() if limit is not None})
    if test is not None:
        _check_fits(tree, test, given.test)
    options = {"data": test, "title": given.title, "lang": given.lang, "withhold": given.withhold}
    print(tree.report(output, growing.focus(tree, given), **options))


def _check_fits(tree: dtnb.Tree, test: dtnb.Survey, file: Path) -> None:
    """With two files in play, a mistake has to say which it is in."""
    try:
        tree.fit.sample(test)
    except Error as mistake:
        raise Error(f"The tree cannot be tested on {file}. {mistake}") from None
