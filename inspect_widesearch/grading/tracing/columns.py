"""Reads from a column's name what its numbers are: their subject, unit and year."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from inspect_widesearch._util.text import CJK
from inspect_widesearch.grading.normalization.magnitudes import header_scale
from inspect_widesearch.grading.normalization.units import NO_UNIT, Units, noted_measure, unit_beside
from inspect_widesearch.grading.tracing.figures import years_in
from inspect_widesearch.grading.tracing.words import visible

PERCENT = Decimal("0.01")

_EMPTY_WORD = re.compile(
    "a|about|all|amount|an|and|approx|approximately|are|around|as|at|be|billion|by|count|de|figure|for"
    "|from|had|has|have|in|is|it|its|million|no|number|of|on|or|over|per|that|the|their|thousand|to"
    "|total|value|was|were|which|while|with|year"
)
_TOPIC_WORD = re.compile(rf"[{CJK}]++|[A-Z]?[a-zà-ÿ]++|[A-Z]++(?![a-z])")
_RANK = re.compile(r"(?i)rank|\bpos(?:ition)?\b|\bplac(?:e|ing)\b|#|^no\b|\border\b|排名|名次|排行|序号|순위")
_SHARE = re.compile(
    r"(?i)%|percent|\brate|share|ratio|growth|change|margin|proportion|\babv|率|比|율|률|비중"
)
_UNIT_IN_NAME = re.compile(r"(?:^|[(\[/,]|\bin )\s*+([^()\[\]/,]{1,20}+)(?=[)\],]|$)")
_DIMENSIONS = {
    dimension: re.compile(words, re.IGNORECASE)
    for dimension, words in {
        "length": r"length|height|width|depth|distance|elevation|altitude|size|长|高度|海拔|길이|높이",
        "area": r"\barea|size|面积|면적",
        "mass": r"weight|\bmass|重量|무게",
        "money": r"price|cost|\bfees?\b|fare|revenue|sales|budget|income|gross|tuition"
        r"|价|费|收入|가격|요금|매출",
        "time": r"duration|time\b|\bage\b|length|\bdays|\bhours|时长|天数|年龄|시간|일수",
        "power": r"power|capacity|功率|容量|용량",
    }.items()
}


class Label(NamedTuple):
    """What a column's name says, in the answer's table or in a page's."""

    topic: frozenset[str]
    """The stems of its telling words. `Number of courses` has one, and `Value` has none."""
    units: Units
    scale: Decimal | None
    dimensions: frozenset[str]
    """What its words suggest that it measures, such as `money` for `Ticket price`."""
    years: frozenset[int]
    is_rank: bool
    is_share: bool


@lru_cache(maxsize=4_096)
def read_label(name: str) -> Label:
    name = visible(name)[:200].replace("_", " ")
    return Label(
        topic=topic_of(name),
        units=noted_measure(name).units or _units_named(name),
        scale=header_scale(name),
        dimensions=frozenset(dimension for dimension, words in _DIMENSIONS.items() if words.search(name)),
        years=frozenset(years_in(name)),
        is_rank=bool(_RANK.search(name)),
        is_share=bool(_SHARE.search(name)),
    )


def topic_of(text: str) -> frozenset[str]:
    """Return the stems of a text's telling words. In Chinese and Korean these are pairs of characters."""
    stems: set[str] = set()
    for word in map(str.lower, _TOPIC_WORD.findall(text)):
        if word[0] > "ÿ":
            stems.update(word[start : start + 2] for start in range(max(1, len(word) - 1)))
        elif len(word) > 1 and not _EMPTY_WORD.fullmatch(word):
            stems.add(re.sub(r"(?<=...)(?:ing|ed|ies|es|s|e|y)$", "", word)[:5])
    return frozenset(stems)


def _units_named(name: str) -> Units:
    """Return the unit of a name such as `Km`, `Length in km` or `Price $`."""
    for part in _UNIT_IN_NAME.findall(name):
        if " " not in part.strip() and (units := unit_beside("", part)):
            return units
    sign = re.search(r"[$£€¥₩]", name)
    return unit_beside(sign[0], "") if sign else NO_UNIT
