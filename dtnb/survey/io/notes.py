"""What a reader has to say about a file and its columns."""

from dtnb.survey.notes import NoteKind


class FileNote(NoteKind):
    """How a file was read, and what of it was skipped."""

    TEXT = "Text in {encoding}, separated by {separator}."
    SHEET = "Sheet {name!r}."
    ONE_OF_THE_SHEETS = "Sheet {name!r} of {names}."
    FORMAT = "{format} file."
    FORMAT_AND_ENCODING = "{format} file, text in {encoding}."
    PORTABLE = "SPSS portable file: codes declared missing are read as empty."
    CATALOG = "Labels from {name}."
    NO_CATALOG = "The labels of the formats {formats} are in a .sas7bcat file. Put it beside the data."
    PLATFORM = "An export of {platform}."
    ONLY_TESTS = "Every row is a preview, a test or spam."
    TITLES = "Skipped above the header: {titles}."
    LABEL_ROW = "The row below the names is read as labels: {labels}."
    EMPTY_ROWS = "Empty rows skipped: {n:,}."
    SHORT_ROWS = "Rows with too few cells, read as ending in empty ones: {n:,}."
    FOOTER = "Skipped below the data: {text!r}."


class Separator(NoteKind):
    """The names of what parts the cells of a text file."""

    TABS = "tabs"
    SEMICOLONS = "semicolons"
    BARS = "bars"
    COMMAS = "commas"


class CellNote(NoteKind):
    """How a column's cells were read."""

    MISSING = "Read as missing: {cells}."
    NUMBERS = "Numbers such as {cell!r} are read as {number}."
    SPELLINGS = "Spellings merged: {cells}."
    UNCLEAR_DATES = "Kept as text: the order of day and month is unclear, or a date is impossible."
    IMPOSSIBLE_DATES = "Impossible dates or times read as missing: {n:,}."
