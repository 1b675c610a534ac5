"""Turns workbooks and Word files into Markdown."""
