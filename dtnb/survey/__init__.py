"""Surveys: their variables, their weights, and the files that they come in."""

from dtnb.survey.io.reading import as_survey, bundled, example, read
from dtnb.survey.matching import Match
from dtnb.survey.notes import Note, Notice, SetAside
from dtnb.survey.survey import Survey
from dtnb.survey.variable import Code, Filter, Variable

__all__ = [
    "Code",
    "Filter",
    "Match",
    "Note",
    "Notice",
    "SetAside",
    "Survey",
    "Variable",
    "as_survey",
    "bundled",
    "example",
    "read",
]
