"""Grades without running an agent: either answers that were made elsewhere, or the trials of a log."""
