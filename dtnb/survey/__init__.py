"""Surveys: their variables, their weights, and the files that they come in."""

from dtnb.survey.io.reading import as_survey, bundled, example, read
from dtnb.survey.matching import Match
from dtnb.survey.survey import Survey
from dtnb.survey.variable import Code, Variable

__all__ = ["Code", "Match", "Survey", "Variable", "as_survey", "bundled", "example", "read"]
