"""The exports of survey platforms, known by their header rows. Each has a file, and a place in `PLATFORMS`."""

from dtnb.survey.io.platforms.google_forms import GoogleForms
from dtnb.survey.io.platforms.kobo import KoboToolbox
from dtnb.survey.io.platforms.limesurvey import LimeSurvey
from dtnb.survey.io.platforms.microsoft_forms import MicrosoftForms
from dtnb.survey.io.platforms.qualtrics import Qualtrics
from dtnb.survey.io.platforms.redcap import REDCap
from dtnb.survey.io.platforms.surveymonkey import SurveyMonkey
from dtnb.survey.io.platforms.wenjuanxing import Wenjuanxing
from dtnb.survey.io.tables.layout import Layout, Rows

PLATFORMS = (Qualtrics, SurveyMonkey, Wenjuanxing, LimeSurvey, KoboToolbox, REDCap, MicrosoftForms, GoogleForms)


def platform_layout(rows: Rows) -> Layout | None:
    """The layout of a platform's export whose header is the first of `rows`, if it is one."""
    filled = [position for position, row in enumerate(rows) if any(row)]
    if filled[:1] != [0]:
        return None
    padded = [*map(rows.__getitem__, filled), *[[""] * len(rows[0])] * (3 - len(filled))]
    if layout := next(filter(None, (platform.of(padded) for platform in PLATFORMS)), None):
        layout.depth = filled[layout.depth - 1] + 1  # with any empty rows among those of the header
    return layout
