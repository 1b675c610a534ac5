"""Reads an HWPX file's header, which holds the formats and the lists that its paragraphs refer to."""

import re
from collections import defaultdict
from typing import NamedTuple, TypeAlias

from lxml import etree

from inspect_widesearch.web.reader.office.prose import numerals
from inspect_widesearch.web.reader.office.prose.paragraphs import Look

Element: TypeAlias = etree._Element

_FORMATS: dict[str, numerals.Numeral] = {
    "CIRCLED_DIGIT": numerals.CIRCLED,
    "ROMAN_CAPITAL": numerals.upper_roman,
    "ROMAN_SMALL": numerals.lower_roman,
    "LATIN_CAPITAL": numerals.UPPER_LETTER,
    "LATIN_SMALL": numerals.LOWER_LETTER,
    "CIRCLED_LATIN_CAPITAL": numerals.cyclic(numerals.series("Ⓐ", 26)),
    "CIRCLED_LATIN_SMALL": numerals.cyclic(numerals.series("ⓐ", 26)),
    "HANGUL_SYLLABLE": numerals.GANADA,
    "CIRCLED_HANGUL_SYLLABLE": numerals.cyclic(numerals.series("㉮", 14)),
    "HANGUL_JAMO": numerals.JAMO,
    "CIRCLED_HANGUL_JAMO": numerals.cyclic(numerals.series("㉠", 14)),
    "HANGUL_PHONETIC": numerals.KOREAN,
    "IDEOGRAPH": numerals.HANJA,
    "CIRCLED_IDEOGRAPH": numerals.CIRCLED_IDEOGRAPH,
    "DECAGON_CIRCLE": numerals.listed("갑을병정무기경신임계"),
    "DECAGON_CIRCLE_HANJA": numerals.HEAVENLY_STEMS,
    "SYMBOL": numerals.NOTE_SIGNS,
}
_PLACEHOLDER = re.compile(r"\^(10|[1-9nN])")
_MAX_LEVEL = 9
# Hangul saves plain text with the shape "3D" too, so only the shapes that it draws are listed.
_STRIKES = re.compile(r"SOLID|CIRCLE|.*(?:DASH|DOT|SLIM|THICK|WAVE).*")


class Label(NamedTuple):
    """A label is the number or the bullet before a paragraph."""

    text: str
    level: int
    kind: str
    """The kind is "NUMBER", "BULLET", or "OUTLINE" for a numbered heading."""


def integer(element: Element | None, attribute: str, default: int = 0) -> int:
    text = "" if element is None else element.get(attribute, "")
    return int(text) if re.fullmatch(r"-?[0-9]{1,10}", text) else default


def formatted(count: int, number_format: str) -> str:
    return _FORMATS.get(number_format, str)(count)


class Header:
    def __init__(self, root: Element) -> None:
        self.looks = {each.get("id"): _look(each) for each in root.iter("{*}charPr")}
        self._headings = {each.get("id"): each.find(".//{*}heading") for each in root.iter("{*}paraPr")}
        self._bullets = {each.get("id"): each.get("char", "") for each in root.iter("{*}bullet")}
        self._lists = {
            each.get("id"): {integer(head, "level") - 1: head for head in each.iter("{*}paraHead")}
            for each in root.iter("{*}numbering")
        }
        self._counters: dict[str, numerals.Counter] = defaultdict(numerals.Counter)

    def next_label(self, paragraph: Element, outline_id: str) -> Label | None:
        """Count the paragraph, and return its label if it has one. Headings use the list `outline_id`."""
        heading = self._headings.get(paragraph.get("paraPrIDRef"))
        if heading is None or heading.get("type") not in ("NUMBER", "BULLET", "OUTLINE"):
            return None
        kind = heading.get("type")
        level = min(max(integer(heading, "level"), 0), _MAX_LEVEL)
        if kind == "BULLET":
            return Label(self._bullets.get(heading.get("idRef"), ""), level, kind)
        return Label(
            self._next_number(outline_id if kind == "OUTLINE" else heading.get("idRef"), level), level, kind
        )

    def _next_number(self, list_id: str, level: int) -> str:
        levels = self._lists.get(list_id, {})
        if level not in levels:
            return ""

        def start(of_level: int) -> int:
            return integer(levels.get(of_level), "start", 1)

        counter = self._counters[list_id]
        counter.advance(level, start, restarts=lambda inner: True)

        def written(found: re.Match[str]) -> str:
            # "^n" stands for the numbers of all levels, as in 1.2.3, and "^N" adds a last point.
            if found[1] in "nN":
                path = ".".join(str(counter.numbers[outer]) for outer in range(level + 1))
                return f"{path}." if found[1] == "N" else path
            shown = int(found[1]) - 1
            number_format = levels[shown].get("numFormat", "") if shown in levels else ""
            return formatted(counter.numbers.get(shown, start(shown)), number_format)

        return _PLACEHOLDER.sub(written, levels[level].text or "")


def _look(settings: Element) -> Look:
    shift = ""
    if settings.find("{*}supscript") is not None:
        shift = "sup"
    elif settings.find("{*}subscript") is not None:
        shift = "sub"
    # The size is in hundredths of a point. The offset is a percentage of it, and counts downwards.
    size = integer(settings, "height", 1000) / 100
    height = -size * integer(settings.find("{*}offset"), "latin") / 100
    is_struck = any(_STRIKES.fullmatch(each.get("shape", "")) for each in settings.iterfind("{*}strikeout"))
    return Look(shift, height, is_struck)
