"""A tree's facts as people say them."""

from dtnb.display.phrases.conditions import answers, asked, clause, evidence, in_short, listing, rule
from dtnb.display.phrases.headings import cases, facts, key, left_out, method, notices, work
from dtnb.display.phrases.stops import stopped
from dtnb.text.formats import BLANK, count, mean, p_value, percent, threshold

__all__ = [
    "BLANK",
    "answers",
    "asked",
    "cases",
    "clause",
    "count",
    "evidence",
    "facts",
    "in_short",
    "key",
    "left_out",
    "listing",
    "mean",
    "method",
    "notices",
    "p_value",
    "percent",
    "rule",
    "stopped",
    "threshold",
    "work",
]
