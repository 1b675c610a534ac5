"""Works out the automatic numbers of a Word file's paragraphs, which the file does not store."""

import re
from collections import defaultdict
from typing import NamedTuple

from inspect_widesearch.web.reader.office.prose import numerals
from inspect_widesearch.web.reader.office.prose.symbols import in_font
from inspect_widesearch.web.reader.office.word.package import Element, W, child, is_on, number, value
from inspect_widesearch.web.reader.office.word.styles import Styles, paragraph_settings

_LEVELS = range(9)
_PLACEHOLDER = re.compile(r"%([1-9])")


def _ordinal(count: int) -> str:
    endings = {} if count % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{count}{endings.get(count % 10, 'th')}"


_FORMATS: dict[str, numerals.Numeral] = {
    "none": lambda count: "",
    "decimalZero": "{:02}".format,
    "numberInDash": "- {} -".format,
    "ordinal": _ordinal,
    "ordinalText": _ordinal,
    "lowerLetter": numerals.LOWER_LETTER,
    "upperLetter": numerals.UPPER_LETTER,
    "lowerRoman": numerals.lower_roman,
    "upperRoman": numerals.upper_roman,
    "chicago": numerals.NOTE_SIGNS,
    "decimalEnclosedCircle": numerals.CIRCLED,
    "decimalEnclosedCircleChinese": numerals.CIRCLED,
    "decimalEnclosedParen": numerals.listed(numerals.series("⑴", 20)),
    "decimalEnclosedFullstop": numerals.listed(numerals.series("⒈", 20)),
    "decimalFullWidth": numerals.by_digit(numerals.series("０", 10)),
    "ganada": numerals.GANADA,
    "chosung": numerals.JAMO,
    "koreanCounting": numerals.KOREAN,
    "koreanDigital": numerals.by_digit(numerals.KOREAN_DIGITS),
    "koreanDigital2": numerals.by_digit(numerals.CHINESE_DIGITS),
    "chineseCounting": numerals.CHINESE,
    "chineseCountingThousand": numerals.CHINESE,
    "taiwaneseCounting": numerals.CHINESE,
    "taiwaneseCountingThousand": numerals.CHINESE,
    "japaneseCounting": numerals.HANJA,
    "chineseLegalSimplified": numerals.counting("零壹贰叁肆伍陆柒捌玖", "拾佰仟", is_chinese=True),
    "ideographLegalTraditional": numerals.counting("零壹貳參肆伍陸柒捌玖", "拾佰仟", is_chinese=True),
    "ideographDigital": numerals.by_digit("〇一二三四五六七八九"),
    "ideographEnclosedCircle": numerals.listed(numerals.series("㈠", 10)),
    "ideographTraditional": numerals.HEAVENLY_STEMS,
    "ideographZodiac": numerals.listed("子丑寅卯辰巳午未申酉戌亥"),
}


def formatted(count: int, number_format: Element | None) -> str:
    """Return a number as a <w:numFmt> writes it. A format that is not known gives digits."""
    if number_format is not None and (padded := re.match(r"0+1", number_format.get(f"{W}format", ""))):
        return str(count).zfill(len(padded[0]))
    return _FORMATS.get(value(number_format), str)(count)


class Label(NamedTuple):
    """A label is the number or the bullet before a paragraph."""

    text: str
    level: int
    is_bullet: bool


class _List(NamedTuple):
    """A list is a <w:num>. Lists with the same definition go on counting from each other."""

    definition: str
    levels: dict[int, Element]
    starts: dict[int, int]
    """These first numbers replace the definition's. They are how Word stores "Restart at 1"."""

    def start(self, level: int) -> int:
        return self.starts.get(level, number(self.levels.get(level), "start"))


class Numbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._definitions = {each.get(f"{W}abstractNumId"): each for each in root.iter(f"{W}abstractNum")}
        self._nums = {each.get(f"{W}numId"): each for each in root.iter(f"{W}num")}
        self._lists = {list_id: self._list(num) for list_id, num in self._nums.items()}
        self._counters: dict[str, numerals.Counter] = defaultdict(numerals.Counter)
        self._started: set[tuple[str, int]] = set()

    def next_label(self, paragraph: Element, styles: list[Element]) -> Label | None:
        """Count the paragraph, and return its label if it has one."""
        list_id = value(next(paragraph_settings(paragraph, styles, "numPr", "numId"), None))
        items = self._lists.get(list_id)
        if items is None or list_id == "0":
            return None
        level = _level_of(paragraph, styles, items)
        if level not in items.levels:
            return None
        numbers = self._count(list_id, level)
        settings = items.levels[level]
        if is_on(settings, "rPr", "vanish"):
            return None

        def written(found: re.Match[str]) -> str:
            shown = int(found[1]) - 1
            count = numbers.get(shown, items.start(shown))
            number_format = _format_of(items.levels.get(shown))
            # Legal numbering turns "IV.2" into "4.2".
            if is_on(settings, "isLgl") and value(number_format) != "decimalZero":
                return str(count)
            return formatted(count, number_format)

        text = value(settings, "lvlText")
        if value(_format_of(settings)) == "bullet":
            return Label(in_font(text, self._styles.of_run(settings, []).font), level, is_bullet=True)
        text = _PLACEHOLDER.sub(written, text)
        # A label that ends in a digit or a point could join a number after it.
        needs_space = value(settings, "suff") != "nothing" or text[-1:].isascii()
        return Label(f"{text} " if needs_space else text, level, is_bullet=False)

    def _count(self, list_id: str, level: int) -> dict[int, int]:
        items = self._lists[list_id]
        counter = self._counters[items.definition]
        for restarted in items.starts:
            if restarted <= level and (list_id, restarted) not in self._started:
                self._started.add((list_id, restarted))
                counter.numbers.pop(restarted, None)

        def restarts(inner: int) -> bool:
            return level < number(items.levels.get(inner), "lvlRestart", default=inner)

        counter.advance(level, items.start, restarts)
        return counter.numbers

    def _list(self, num: Element) -> _List:
        definition = value(num, "abstractNumId")
        # A definition may only name a list style, whose own list has the levels.
        for style in self._styles.chain(value(self._definitions.get(definition), "numStyleLink"))[:1]:
            linked = self._nums.get(value(style, "pPr", "numPr", "numId"))
            definition = value(linked, "abstractNumId", default=definition)
        levels = _by_level(self._definitions.get(definition), "lvl")
        starts = {}
        for level, override in _by_level(num, "lvlOverride").items():
            if child(override, "lvl") is not None:
                levels[level] = child(override, "lvl")
            if child(override, "startOverride") is not None:
                starts[level] = number(override, "startOverride")
        return _List(definition, levels, starts)


def _by_level(parent: Element | None, name: str) -> dict[int, Element]:
    children = () if parent is None else parent.iterchildren(W + name)
    found = {each.get(f"{W}ilvl", "0"): each for each in children}
    return {level: found[str(level)] for level in _LEVELS if str(level) in found}


def _level_of(paragraph: Element, styles: list[Element], items: _List) -> int:
    """Return a paragraph's level in its list. The list may tie a level to one of the paragraph's styles."""
    if child(paragraph, "pPr", "numPr", "ilvl") is None:
        tied = {value(settings, "pStyle"): level for level, settings in items.levels.items()}
        for style in styles:
            if style.get(f"{W}styleId") in tied:
                return tied[style.get(f"{W}styleId")]
            if child(style, "pPr", "numPr", "ilvl") is not None:
                break
    return number(next(paragraph_settings(paragraph, styles, "numPr", "ilvl"), None))


def _format_of(settings: Element | None) -> Element | None:
    # A format such as "001" stands inside an <mc:AlternateContent>.
    return None if settings is None else next(settings.iter(f"{W}numFmt"), None)
