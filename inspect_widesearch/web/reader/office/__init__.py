"""Turns workbooks, Word files and Hangul files into Markdown."""
