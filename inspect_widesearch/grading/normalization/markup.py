"""Removes what a reader would not count as part of a cell's value.

Every pattern here runs on untrusted text of any length, so none may backtrack or rescan without bound.
"""

import html
import re
import unicodedata
from functools import lru_cache

from inspect_widesearch.grading.normalization.citations import without_citation_marks
from inspect_widesearch.grading.normalization.latex import without_latex
from inspect_widesearch.grading.normalization.small_digits import (
    RAISED,
    TO_LOWERED,
    TO_RAISED,
    numbers_set_apart,
)
from inspect_widesearch.grading.normalization.urls import holds_url

_INVISIBLE = [0xAD, 0x34F, 0x61C, 0x180E, 0x3164, 0xFEFF, *range(0x200B, 0x2010), *range(0x202A, 0x202F)]
_INVISIBLE += [*range(0x2060, 0x2070), *range(0xFE00, 0xFE10), *range(0x9), *map(ord, "™®")]
# Full-width ASCII goes early, so that `（` and `＊` are markup too. The rest of NFKC must wait: it
# would turn a footnote's superscript into a digit.
_NARROW = dict.fromkeys(_INVISIBLE) | {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}

_MAY_HOLD_MARKUP = re.compile(r"[\\*_`~<&$(\[{【〔^†‡※\ue200¹²³⁰-⁹ᵃ-ᶻ]|://|turn\d")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_ANCHOR = re.compile(r"""<a\s[^<>]{0,200}?href=["']?([^"'<>\s]*+)[^<>]*+>([^<>]*+)</a>""", re.I)
_BARE_ANCHOR = re.compile(r"<a(?:\s[^<>]*+)?>([^<>]*+)</a>", re.I)
_AUTOLINK = re.compile(r"<(https?://[^<>\s]++)>")
# One attribute at least has a value, which tells a tag from `a <b and c> d`.
_ATTRIBUTES = r"""(?:\s++[\w-]++(?!=))*+\s++[\w-]++=(?:"[^"<]*+"|[^<>])*+"""
_BREAK = re.compile(rf"</?(?:br|p|div|li|ul|ol|hr|h[1-6]|pre)(?:{_ATTRIBUTES}|\s*+/?)>", re.I)
_TAG = re.compile(
    r"</?(?:b|i|u|em|strong|code|span|small|big|mark|sub|font|nobr|abbr|time|data|img|wbr|center|bdi|ins|tt|q)"
    rf"(?:{_ATTRIBUTES})?>",
    re.I,
)
_SUBSCRIPT = re.compile(r"<sub>(\d{1,9})</sub>", re.I)
_NUMERATOR = re.compile(r"<sup>(\d{1,3})</sup>(?=[⁄/]<sub>)", re.I)
_STRUCK = re.compile(r"~~([^~]++)~~")
_UNDERSCORES = re.compile(r"(?<![\w/])(_{1,3})(?! )((?:[^_]|(?<=[^\W_])_(?=[^\W_]))++)\1(?!\w)")
_STARS = re.compile(r"(?<=\d)( ?\* ?)(?=\d)|[*`]")
_ENTITY = re.compile(r"&#?\w{1,10};")

_TARGET = r"\(((?:[^()]|\([^()]*+\))*+)\)"
_LINK = re.compile(
    rf"!?\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\](?=\(\s?(?:<?https?:|www\.|[/#]|[\w-]++\.[a-z])){_TARGET}"
)
# ChatGPT's copy button writes `([Atlas][1])`, and lists the URLs below the reply.
_LISTED_LINK = r"\[([^\[\]]{2,}+)\]\[\d{1,3}\]"
_LINKED_CELL = re.compile(rf"^(?!\[[\d^]){_LISTED_LINK}$")
_SOURCE = rf"(?:{_LINK.pattern}|{_LISTED_LINK}|https?://(?:[^\s()]|\([^\s()]*+\))++)"
_SOURCE_LABEL = r"(?:(?:sources?|see|via|ref|(?:数据|资料)?来源|参考|出处|출처|참고)[:. ]*+)?"
_CITATION = re.compile(rf"(?<!\])\( ?{_SOURCE_LABEL}(?:{_SOURCE}[,;、 ]*+)++\)", re.I)
# A footnote may also be a link: `[[1]](URL)`, or `[1](URL)` at the end of a cell.
_NUMBERED_LINK = re.compile(
    rf"\[(?:\[\^?\d{{1,3}}\]|\^\d{{1,3}})\]{_TARGET}|(?<![$£€¥₩~≈约약#第-])\[\d\d?\]{_TARGET}(?= ?(?:\[|$))"
)

_PLAIN_EXPONENT = str.maketrans("⁺⁻−–⁰¹²³⁴⁵⁶⁷⁸⁹", "+---0123456789")
_EXPONENT = r"[-+−–]? ?\d\d?"
# A bare `10³` is ten with a footnote. It is a power with a times sign, a caret or a minus, or in `(10³ t)`.
_POWER_OF_TEN = re.compile(
    r"(?:(?P<times>(?<=[\d)]) ?(?:[×✕✖⨯xX*·⋅∙•]|\\\*) ?|× ?)|(?<![\d.,]))10(?:"
    rf" ?\^ ?(?:[({{]({_EXPONENT})[)}}]|({_EXPONENT})(?!\d)\^?)|(⁻[{RAISED}]{{1,2}})|<sup>([-−–]\d\d?)</sup>"
    rf"|(?<=\(10)([{RAISED}])(?= ?[^\W\d])"
    rf"|(?(times)(?:(⁺?[{RAISED}]{{1,2}})|<sup>({_EXPONENT})</sup>| ?\*\* ?({_EXPONENT})(?!\d))|(?!)))"
)
_CARET_UNIT = re.compile(r"(?<![A-Za-z])([kcmd]?m|ft|mi|in)(?:\^([23])(?![\d^])|<sup>([23])</sup>)")
_SQUARED_UNIT = re.compile(r"(?<![A-Za-z])([kcmd]?m|ft|mi|in)([²³])")
# A footnote is a mark in brackets, a dagger or a raised figure. The figure of ¹⁴C begins a word, and stays.
_FOOTNOTE = re.compile(
    r"\[\[\d[\d, ]{0,30}(?:\], ?\[\d{1,3}){0,19}\]\]"
    r"|\^?\[(?:\^[\w-]{1,20}|#?\d{1,3}(?: ?[,;、–-] ?\d{1,3}){0,19}|[a-z]"
    r"|(?i:note|nb|注|註|주) ?\d{1,3}|citation needed)\]"
    r"|(?<=\d\]), ?(?=\[\d{1,3}\])|【\d{1,3}(?:[:,、-][^【】]{0,80})?】"
    r"|(?i:<sup(?:\s[^<>]*+)?>[^<>]*+</sup>)|[†‡]|※$"
    rf"|⁽[{RAISED}]++⁾|(?<![{RAISED}])[{RAISED}]++(?:[,˒⁻][{RAISED}]++){{0,9}}(?![A-Za-z])"
    r"|(?<![ⁿʳˢᵗ])[ᵃ-ᶻ]$"  # The last letter of `1ˢᵗ` or `2ⁿᵈ` is no footnote.
)


@lru_cache(maxsize=65_536)
def clean(cell: str, addresses: bool = False) -> str:
    """Return the cell without markup, in NFKC and with single spaces.

    A link becomes its text, or its URL if `addresses` is set.
    """
    text = " ".join(cell.translate(_NARROW).split())
    if _MAY_HOLD_MARKUP.search(text):
        text = _CARET_UNIT.sub(r"\1\2\3", _POWER_OF_TEN.sub(_power, without_latex(text)))
        text = _ESCAPE.sub(r"\1", text).replace("&#91;", "[").replace("&#93;", "]")
        text = _without_links(_without_styles(without_citation_marks(text)), addresses)
        text = _without_footnotes(_UNDERSCORES.sub(r"\2", text.strip()))
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text).translate(_NARROW)
    return " ".join(unicodedata.normalize("NFKC", numbers_set_apart(text)).split())


def lines_of(cell: str) -> list[str]:
    """Return the cleaned lines of a cell, which are separated by `<br>` or by line breaks."""
    return [clean(line) for line in _BREAK.sub("\n", cell).split("\n")]


def _power(found: re.Match[str]) -> str:
    """Write a power of ten as `10^6`. This is done before a raised exponent can be taken for a footnote."""
    exponent = found[found.lastindex or 0].translate(_PLAIN_EXPONENT).replace(" ", "")
    return f"{'×' if found['times'] else ''}10^{int(exponent)}"


def _without_styles(text: str) -> str:
    text = _NUMERATOR.sub(lambda tag: tag[1].translate(TO_RAISED), text)
    text = _SUBSCRIPT.sub(lambda tag: tag[1].translate(TO_LOWERED), text)
    text = _BREAK.sub(" ", _TAG.sub("", text))
    text = _AUTOLINK.sub(r"\1", _BARE_ANCHOR.sub(r"\1", _ANCHOR.sub(_as_link, text)))
    text = _STARS.sub(lambda star: star[1] or "", text)
    # Text that is struck out beside other text has been withdrawn.
    return _STRUCK.sub("", text).strip() or _STRUCK.sub(r"\1", text)


def _as_link(anchor: re.Match[str]) -> str:
    target, text = anchor.groups()
    return f"[{text}]({target})" if _LINK.fullmatch(f"[{text}]({target})") else text


def _without_links(text: str, as_urls: bool) -> str:
    def value(text: str) -> str:
        return _LINK.sub(lambda link: f" {_link_url(link[2])} " if as_urls else link[1], text).strip()

    text = _LINKED_CELL.sub(r"\1", text)
    uncited = value(_NUMBERED_LINK.sub("", _CITATION.sub("", text)))
    # What looks like a citation is the value itself where nothing else in the cell could be.
    has_value = holds_url(uncited) if as_urls else bool(uncited)
    return uncited if has_value else value(text)


def _link_url(target: str) -> str:
    return target.strip().partition(" ")[0].strip("<>")


def _without_footnotes(text: str) -> str:
    text = _SQUARED_UNIT.sub(lambda unit: unicodedata.normalize("NFKC", unit[0]), numbers_set_apart(text))
    return _FOOTNOTE.sub("", text).strip() or text
