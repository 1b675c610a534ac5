"""Reads the words and signs that scale a number in a cell or a header, such as `million` and `%`."""

import re
from decimal import Decimal
from functools import lru_cache

from inspect_widesearch._util.text import HANGUL

_EXPONENTS = {
    word: exponent
    for exponent, words in {
        -3: "‰",
        -2: "% percent pct 퍼센트",
        1: "十 십",
        2: "百 백 hundred",
        3: "千 천 thousand k",
        4: "万 萬 만",
        6: "million mil mln mn m",
        8: "亿 億 억",
        9: "billion bln bn b",
        12: "조 trillion trn tn t",
    }.items()
    for word in words.split()
}

# In 千克 and 百分点 the character belongs to a unit, and 百科 is an encyclopedia.
_CJK = r"(?:[十万萬亿億십백천만억조]|百(?![分帕科])|千(?![米克瓦卡焦伏帕赫]))"
_WORD = (
    r"(?ai:(?:hundred|thousand|million|billion|trillion)s?|mil|mln|mn|bln|bn|trn|tn|percent|pct)(?![A-Za-z])"
)
# A lower-case m is metres or minutes as often as millions.
_LETTER = r"[KkMBT](?![A-Za-z&])"

MAGNITUDE = re.compile(rf" ?({_CJK}|{_WORD}|{_LETTER}|[%‰]|퍼센트)")

_CURRENCY = r"(?:[A-Z]{0,3}[$£€¥₩]|[A-Z]{3} |人民币)"
_IN_HEADER = re.compile(
    rf"(?<![A-Za-z])(?P<word>{_WORD}(?: {_WORD})?)"
    rf"|(?:[(\[:,]|^[^(]*/|单位|단위) ?{_CURRENCY}? ?(?P<cjk>{_CJK}+)"
    rf"(?:(?![{HANGUL}](?<![원명개건톤달대권]))|(?<=[천만])(?=[회병장매석]\)|그루|리터))"
    rf"|(?P<unit>[十百千]?[万亿]+)(?:[美港欧日韩]?元|人次?|吨)$"
    rf"|(?:\(|\(in |\$) ?{_CURRENCY}?(?P<letter>[KkMB])(?: [A-Z]{{3}}| ?[$£€])?(?:\)|$)"
    r"|(?P<sign>%|百分比)|(?<![\d.])10\^(?P<power>-?\d\d?)"
    r"|\((?:in )?(?:[×x] ?)?(?:1|['’])?(?P<zeros>(?:,?000)++|(?<=1)0,?000)"
    r"(?:['’]?s| ?(?:people|persons|tonnes|人次?|吨|명|톤))?\)"
)
# These magnitudes are not the column's: `Cases per million`, `Visitors (converted from thousands)`.
_NOT_THE_SCALE = re.compile(rf"(?ai:\b(?:per [\d,. ]*|from |not (?:in )?)){_WORD}")


def factor(word: str) -> Decimal:
    return Decimal(10) ** _EXPONENTS[word.lower().removesuffix("s")]


@lru_cache(maxsize=4_096)
def header_scale(header: str) -> Decimal | None:
    """Return the magnitude that a cleaned header such as `Revenue (USD bn)` gives its bare numbers."""
    found = _IN_HEADER.search(_NOT_THE_SCALE.sub("", header[:200]))
    if not found:
        return None
    if found["zeros"]:  # As in `('000)` and `(×1,000)`.
        return Decimal(10) ** found["zeros"].count("0")
    scale = Decimal(10) ** int(found["power"] or 0)
    for word in MAGNITUDE.findall(found[found.lastgroup or 0].replace("百分比", "%")):
        scale *= factor(word)
    return scale
