"""A report as a PowerPoint deck, in which every text, shape, chart and table can be edited."""

from dtnb.report.deck.slides import write

__all__ = ["write"]
