"""A report for a client. `composing` works out its `Content` once, and there is a writer for each format."""

from dtnb.report.report import Report

__all__ = ["Report"]
