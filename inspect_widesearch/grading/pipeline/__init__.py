"""Holds the steps that `corrected` and `ko` share: choose the table, match its rows, compare their cells."""
