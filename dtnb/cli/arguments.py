"""What may be typed after `dtnb`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import dtnb
from dtnb.errors import Error
from dtnb.methods import registry

STUDIES = Path("dtnb-studies")


class Parser(ArgumentParser):
    """Tells of a mistake in one line, and takes no option by the start of its name."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        raise Error(f"{message}. See `{self.prog} --help`.")


def parse(arguments: Sequence[str]) -> Namespace:
    """The arguments by name. `jupyter` has those for JupyterLab: in `lab`, all from the first that is not ours."""
    parser = _parser()
    if "--open" in arguments and "--" in arguments:
        end = arguments.index("--")
        return parser.parse_args(arguments[:end], Namespace(jupyter=list(arguments[end + 1 :])))
    given, others = parser.parse_known_args(arguments)
    if given.command != "lab" or given.copy_only:
        return parser.parse_args(arguments, Namespace(jupyter=[]))
    first = list(arguments).index(others[0], 1) if others else len(arguments)
    given.folder = parser.parse_args(arguments[:first]).folder  # in "--port 9000", 9000 is no folder
    given.jupyter = [argument for argument in arguments[first:] if argument != "--"]
    return given


def _parser() -> Parser:
    parser = Parser(prog="dtnb", description="Explain a survey with a decision tree.")
    parser.add_argument("--version", action="version", version=f"dtnb {dtnb.__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, example: str) -> Parser:
        return commands.add_parser(name, help=summary, description=summary, epilog=f"Example: dtnb {name} {example}")

    new = command("new", "Write a notebook for your survey, ready to run.", "wave1.sav --target subscribes --open")
    _add_growing(new)
    add = new.add_argument
    add("-o", "--output", type=Path, metavar="OUT", help="a new .ipynb file (default: FILE's name, here)")
    add("--open", action="store_true", help="open it in JupyterLab, which gets the options after --")

    report = command("report", "Grow a tree and write a report.", "wave1.sav --target subscribes -o client.html")
    _add_growing(report)
    add = report.add_argument
    add(
        "-o",
        "--output",
        type=Path,
        metavar="OUT",
        help=".html, .pptx, .docx or .xlsx (default: FILE_report.html, here)",
    )
    add("--test", type=Path, metavar="FILE", help="other cases to judge the tree on")
    add("--test-weight", metavar="NAME", help="their weight, if it has another name than the tree's")
    add("--unseen", choices=("refuse", "missing"), default="refuse", help="for many answers that are new to the tree")
    add("--template", type=Path, metavar="FILE", help="a .pptx file whose look the deck takes")
    add("--title", help="the report's title (default: the target's label)")
    add("--withhold", type=int, default=5, metavar="N", help="hide segments of under N respondents (default: 5)")

    lab = command("lab", "Open the studies, or a notebook of yours, in JupyterLab.", "studies --port 9000")
    lab.usage = "%(prog)s [-h] [--copy-only] [FOLDER | NOTEBOOK] [JUPYTER OPTION ...]"
    add = lab.add_argument
    where = f"where the studies are copied to, keeping the files already there (default: {STUDIES}); or an .ipynb file"
    add("folder", type=Path, nargs="?", metavar="FOLDER", help=where)
    add("--copy-only", action="store_true", help="do not start JupyterLab")
    return parser


def _add_growing(parser: Parser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="the survey: SPSS, Stata, SAS, CSV, a workbook or Parquet")
    add("-t", "--target", required=True, metavar="NAME", help="the variable to explain, or a part of its question")
    add("--focus", action="append", metavar="ANSWER", help="the target's answer of interest; repeat it for several")
    add("--lang", choices=("en", "zh"), help="of pictures, tables and reports (default: zh for a Chinese target)")

    add = parser.add_argument_group("the tree").add_argument
    add("--predictors", nargs="+", metavar="NAME", help="the variables to explain it by (default: all that make sense)")
    add("--exclude", nargs="+", metavar="NAME", help="variables to leave out, or patterns such as 'q6*'")
    add(
        "--method",
        type=str.lower,
        choices=list(registry.METHODS),
        default=registry.DEFAULT,
        help="default: %(default)s",
    )
    add("--leaves", type=int, metavar="N", help="the number of segments (default: as many as hold up)")
    add("--max-depth", type=int, metavar="N", help="the most questions on the way to a segment")
    add("--min-child", type=float, metavar="N", help="the fewest cases in a segment; below 1, a share")

    add = parser.add_argument_group("weights and design").add_argument
    add("--weight", metavar="NAME", help="a survey weight (default: the file's WEIGHT BY)")
    add("--frequency", metavar="NAME", help="a count of identical respondents")
    add("--unweighted", action="store_true", help="ignore the file's WEIGHT BY")
    add("--strata", metavar="NAME", help="the strata")
    add("--cluster", metavar="NAME", help="the primary sampling units")
    add("--fpc", metavar="NAME", help="the finite population correction")
    add("--replicates", nargs="+", metavar="NAME", help="replicate weights, or a pattern such as 'brr_*'")
    add("--replication", metavar="KIND", help="how they were made: brr, fay, jackknife or bootstrap")
    add("--scale", type=float, metavar="X", help="the factor of the replicates' sum of squares, if not the usual one")

    add = parser.add_argument_group("reading the file").add_argument
    add("--encoding", metavar="NAME", help="such as gbk, if the file's text comes out wrong")
    add("--sheet", metavar="NAME", help="the sheet, in a workbook with several tables")
    add("--header", type=int, metavar="ROW", help="the row that holds the names, counted from 1")
    add("--separator", metavar="MARK", help="what parts the cells of a text file")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,")
