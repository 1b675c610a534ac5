"""Results as text, as data, and as a page."""

from inspect_widesearch.report.page import write_report

__all__ = ["write_report"]
