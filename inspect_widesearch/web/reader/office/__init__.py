"""Workbooks and Word files as Markdown."""
