"""Defines one erratum, and writes errata so that a spreadsheet does not alter them."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from inspect_widesearch.errors import InputError

# A spreadsheet would run `=1+1`, and would rewrite `007`, `1.50`, `2020-03-01` and `May 2020`.
_ALTERED = re.compile(
    r"'*(?:[=+\-@\t\r].*|0\d+|\d{12,}|[$€£¥]\d[\d.,]*|\d+[-/.,:%eE年][\d\-/.,:% 月日]*|(?i:true|false)"
    r"|(?:\d\d? )?(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[ -][\d, ]+)",
    re.S,
)


class Erratum(BaseModel):
    """One row of an errata file."""

    model_config = ConfigDict(frozen=True)

    action: str = ""
    """The action is `replace`, `accept`, `reject`, `drop_row` or `drop_task`. An empty one switches it off.
    """
    task: str
    key: str = ""
    """The key names the row, as `key_text` writes it. An empty key means every row that has `gold` in
    `column`.
    """
    column: str = ""
    gold: str = ""
    """This is the gold cell as the dataset has it, so that a later change in the dataset is noticed."""
    value: str = ""
    """The value is the new gold, or the answer to accept or reject."""
    reason: str = ""


COLUMNS = tuple(Erratum.model_fields)


def key_text(cells: Iterable[str]) -> str:
    return " / ".join(cells)


def guarded(text: str) -> str:
    """Return the text with an apostrophe before it if a spreadsheet would otherwise alter it or run it."""
    return f"'{text}" if _ALTERED.fullmatch(text.lstrip(" ")) else text


def unguarded(cell: str) -> str:
    """Return the cell without the apostrophe that `guarded` adds."""
    return cell[1:] if cell.startswith("'") and _ALTERED.fullmatch(cell[1:]) else cell


def draft_text(entries: Iterable[Erratum]) -> str:
    """Return an errata file with nothing switched on. Each action stands in the column `suggested`."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*COLUMNS, "suggested"])
    for entry in dict.fromkeys(entries):
        cells = ["", *(getattr(entry, name) for name in COLUMNS[1:]), entry.action]
        writer.writerow(guarded(" ".join(cell.split())) for cell in cells)
    return text.getvalue()


def write_draft(path: Path, entries: Iterable[Erratum]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Without the byte-order mark Excel takes the file for a legacy encoding.
        with path.open("x", encoding="utf-8-sig", newline="") as file:
            file.write(draft_text(entries))
    except FileExistsError:
        raise InputError(
            f"{path} exists, and may hold your edits. Name another file for the draft."
        ) from None
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Name another file.") from None
