"""Ranks, which may be marked as shared: `47=`, `T-47`, `47 (tie)`, `并列第47名`."""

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
    """Whether a column may be one of ranks: its label says so, or each gold cell is a place or `101-150`."""
    return bool(_RANK_LABEL.search(label)) or all(
        is_absent(cell)
        or _BAND.fullmatch(fold(cell))
        or (_RANK.fullmatch(fold(cell)) and _tie_mark(cell) != "t")
        for cell in gold
    )


@lru_cache(maxsize=65_536)
def untied(text: str, ranks: bool) -> str:
    """The bare place, if the text is a tied rank. Among `ranks` also for `3rd`, and for `T-34`, a tank."""
    found = _RANK.fullmatch(fold(text)) if len(text) < 60 and not text.isdigit() else None
    return found["place"] if found and (ranks or _tie_mark(text) not in (None, "t")) else text


def _tie_mark(text: str) -> str | None:
    found = _RANK.fullmatch(fold(text))
    return (found["before"] or found["after"]) if found else None
