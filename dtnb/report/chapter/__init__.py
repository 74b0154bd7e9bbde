"""A report as a Word chapter, for a thesis or a paper."""

from dtnb.report.chapter.sections import write

__all__ = ["write"]
