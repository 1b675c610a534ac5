"""Reads a gold table from a CSV file."""

import re
from collections.abc import Sequence
from pathlib import Path

from inspect_widesearch.catalog.datasets.files import Sheet, read_table
from inspect_widesearch.errors import InputError

DECIMAL_COMMA = re.compile(r"\D*\d[\d.\s]*,(\d{1,2}|\d{4,})\D*|\D*0,\d+\D*")
"""This matches a number whose comma must be a decimal mark, such as `41,5` or `0,125`."""
_EITHER_WAY = re.compile(r"\D*[1-9]\d{0,2}([.,]\d{3}|\.\d{3}[.,][\d.,]+)\D*")
"""This matches a number whose marks may be read in either way, such as `1,204` or `1.204`."""
_DECIMAL_POINT = re.compile(r"\D*[\d,]+\.(\d{1,2}|\d{4,})\D*|\D*\d+,\d{3}[.,][\d.,]+\D*")
"""This matches a number which shows that the file has decimal points, such as `41.5` or `1,204,000`."""


def read_gold(path: Path, names: Sequence[str], numbers: Sequence[str]) -> Sheet:
    """Return the columns `names` as raw text. `numbers` names those that will be graded as numbers."""
    table = read_table(path, names).select(names)
    if not table.rows:
        raise InputError(f"{path} has no rows under its header. Add the gold.")
    if table.delimiter == ";":
        _refuse_decimal_commas(path, table.select(numbers))
    return table


def _refuse_decimal_commas(path: Path, numbers: Sheet) -> None:
    """Raise InputError if a number in a file with semicolons may have a decimal comma.

    A spreadsheet separates cells with semicolons where the decimal mark is a comma. The `official` rules
    would read its 41,5 as 415, and no rules can tell what its 1,204 or 1.204 means.
    """
    # After an apostrophe a cell is text to the spreadsheet, which has then left it as it was.
    cells = [(number, cell) for number, row in numbers.rows.items() for cell in row if cell[:1] != "'"]
    has_points = any(_DECIMAL_POINT.fullmatch(cell) for _, cell in cells)
    for number, cell in cells:
        if DECIMAL_COMMA.fullmatch(cell) or (_EITHER_WAY.fullmatch(cell) and not has_points):
            raise InputError(
                f"{path}, row {number}: `{cell}` may be written for a decimal comma, as semicolons between "
                "cells suggest. Write numbers with a decimal point, and save with commas between cells."
            )
