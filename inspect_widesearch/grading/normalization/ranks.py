"""Reads ranks, which may be marked as shared: `47=`, `T-47`, `47 (tie)`, `并列第47名`."""

import re
from collections.abc import Iterable
from functools import lru_cache

from inspect_widesearch.grading.normalization.text import fold, is_absent

# These match folded text, which has no spaces: `(3-way tie)`, `tied with Bern`.
_TIE = (
    r"(?:=|(?:\d\d?-way)?tied?(?:for|at|with[^()\[\]]++)?"
    r"|joint(?:ly)?|equal|eq\.|shared|exaequo|[并並]列|공동)"
)
_NUMBER_SIGN = r"(?:#|no\.?|第)?"
_PLACE = rf"{_NUMBER_SIGN}(?P<place>[1-9]\d{{0,4}})(?:st|nd|rd|th|\.|名|位|위|등)?(?:place)?"
_RANK = re.compile(
    rf"(?:{_NUMBER_SIGN}\(?(?P<before>{_TIE}|t)[-:)]?)?{_PLACE}(?:[-,]?[(\[]?(?P<after>{_TIE}|t))?[)\]]?"
)
_BAND = re.compile(r"\d++(?:-\d++|\+)")
_RANK_LABEL = re.compile(
    r"\b(?:rank(?:ing)?s?|pos(?:ition)?|place|standing|finish)\b|排名|名次|排行|순위|등수", re.I
)


def holds_ranks(label: str, gold: Iterable[str]) -> bool:
    """Return whether a column may hold ranks: its label says so, or each gold cell looks like one."""
    return bool(_RANK_LABEL.search(label)) or all(
        is_absent(cell)
        or _BAND.fullmatch(fold(cell))
        or (_RANK.fullmatch(fold(cell)) and _tie_mark(cell) != "t")
        for cell in gold
    )


@lru_cache(maxsize=65_536)
def untied(text: str, ranks: bool) -> str:
    """Return the bare place of a tied rank, such as `47` for `47=`. Any other text is returned as it is.

    If the column holds `ranks`, `3rd` and `T-34` are places too. Elsewhere `T-34` may be a tank.
    """
    found = _RANK.fullmatch(fold(text)) if len(text) < 60 and not text.isdigit() else None
    return found["place"] if found and (ranks or _tie_mark(text) not in (None, "t")) else text


def _tie_mark(text: str) -> str | None:
    found = _RANK.fullmatch(fold(text))
    return (found["before"] or found["after"]) if found else None
