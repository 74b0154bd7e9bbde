"""A report for a client: what it says, and the two forms that it is written in."""

from dtnb.report.report import Report

__all__ = ["Report"]
