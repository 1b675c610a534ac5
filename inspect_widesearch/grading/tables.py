"""Finds the tables in a reply."""

import re


def has_table(text: str) -> bool:
    """Whether a reply holds a table with a header and at least one row."""
    return bool(re.search(r"\|.*\n[ |:]*-[-|: ]*\n.*\|", text))
