"""Grading without an agent: answers made elsewhere, and the trials of a log."""
