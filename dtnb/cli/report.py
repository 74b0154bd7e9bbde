"""`dtnb report`: from a file to a report, with no notebook."""

from argparse import Namespace
from pathlib import Path

import dtnb
from dtnb.cli import growing
from dtnb.errors import Error
from dtnb.files import check_output
from dtnb.model import Wave
from dtnb.report.report import check_path


def run(given: Namespace) -> None:
    """Grow the tree, write its report, and print the findings."""
    if not given.test and (given.test_weight or given.unseen != "refuse"):
        raise Error("--test-weight and --unseen say how to take a test file. Add --test, or leave them out.")
    sources = list(filter(None, (given.file, given.test, given.template)))
    output = check_output(given.output or f"{given.file.stem}_report.html", sources=sources)
    check_path(output)
    survey = growing.read(given)
    test = given.test and growing.read_test(given)
    tree, wave = growing.grow(survey, given), Wave.optional(test, given.unseen, given.test_weight)
    if wave is not None:
        _check_fits(tree, wave, given.test)
    options = {"data": wave, "title": given.title, "lang": given.lang, "withhold": given.withhold}
    if given.template:
        options["template"] = given.template
    print(tree.report(output, growing.focus(tree, given), **options))


def _check_fits(tree: dtnb.Tree, test: Wave, file: Path) -> None:
    """With two files in play, a mistake has to say which it is in."""
    try:
        tree.fit.sample(test)
    except Error as mistake:
        cure = "The command has --unseen missing and --test-weight."
        raise Error(f"The tree cannot be tested on {file}. {mistake} {cure}") from None
