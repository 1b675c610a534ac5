"""Works out the formatting of a Word file's paragraphs and runs, which may come from their styles."""

import re
from collections.abc import Iterator

from inspect_widesearch.web.reader.office.prose.paragraphs import Look
from inspect_widesearch.web.reader.office.word.package import Element, W, child, is_on, number, points, value

_HEADING = re.compile(r"heading ?([1-9])")
_SHIFTS = {"superscript": "sup", "subscript": "sub"}
_NOTE_MARKS = ("footnote reference", "endnote reference")
_OUTLINE_LEVELS = 9


class Styles:
    def __init__(self, root: Element) -> None:
        self._by_id = {style.get(f"{W}styleId"): style for style in root.iterchildren(f"{W}style")}
        self._chains: dict[str, list[Element]] = {}
        self._defaults = child(root, "docDefaults", "rPrDefault", "rPr")
        self._normal = ""
        for style_id, style in self._by_id.items():
            if style.get(f"{W}type") == "paragraph" and style.get(f"{W}default") in ("1", "true", "on"):
                self._normal = style_id

    def chain(self, style_id: str) -> list[Element]:
        """Return a style, followed by those that it is based on."""
        if style_id not in self._chains:
            chain: list[Element] = []
            style = self._by_id.get(style_id)
            while style is not None and style not in chain:
                chain.append(style)
                style = self._by_id.get(value(style, "basedOn"))
            self._chains[style_id] = chain
        return self._chains[style_id]

    def of_paragraph(self, paragraph: Element) -> list[Element]:
        return self.chain(value(paragraph, "pPr", "pStyle")) or self.chain(self._normal)

    def of_run(self, owner: Element | None, paragraph_styles: list[Element]) -> "RunFormat":
        """Return the format of a run. For that of a paragraph's mark, `owner` is the paragraph's <w:pPr>."""
        direct = child(owner, "rPr")
        return RunFormat(direct, self.chain(value(direct, "rStyle")), paragraph_styles, self._defaults)


class RunFormat:
    """A run's format says whether its text is shown, and how."""

    def __init__(
        self,
        direct: Element | None,
        character_styles: list[Element],
        paragraph_styles: list[Element],
        defaults: Element | None,
    ) -> None:
        self._direct = _settings([direct])
        self._character = _settings([child(style, "rPr") for style in character_styles])
        self._paragraph = _settings([child(style, "rPr") for style in paragraph_styles])
        self._all = _settings([defaults]) | self._paragraph | self._character | self._direct
        # A footnote mark may be typed, with the style of a real one.
        self._is_note_mark = any(value(style, "name").lower() in _NOTE_MARKS for style in character_styles)

    @property
    def is_hidden(self) -> bool:
        return self._toggle("vanish")

    @property
    def font(self) -> str:
        fonts = self._all.get(f"{W}rFonts")
        return "" if fonts is None else str(fonts.get(f"{W}ascii") or fonts.get(f"{W}hAnsi", ""))

    def look(self) -> Look:
        alignment = value(self._all.get(f"{W}vertAlign"), default="superscript" if self._is_note_mark else "")
        height = points(value(self._all.get(f"{W}position")), per_point=2)
        is_struck = self._toggle("strike") or is_on(self._all.get(f"{W}dstrike"))
        return Look(_SHIFTS.get(alignment, ""), height, is_struck)

    def _toggle(self, name: str) -> bool:
        """Return a switch that two styles turn off again if both set it. The run's own setting is final."""
        tag = W + name
        if tag not in self._direct and tag in self._character and tag in self._paragraph:
            return is_on(self._character[tag]) != is_on(self._paragraph[tag])
        return is_on(self._all.get(tag))


def _settings(layers: list[Element | None]) -> dict[str, Element]:
    """Return the settings in some <w:rPr> elements by their tags. The first to have a setting decides."""
    return {setting.tag: setting for layer in reversed(layers) if layer is not None for setting in layer}


def paragraph_settings(paragraph: Element, styles: list[Element], *path: str) -> Iterator[Element]:
    """Yield a paragraph's own setting and then those of its styles, so that the first one decides."""
    for owner in (paragraph, *styles):
        found = child(owner, "pPr", *path)
        if found is not None:
            yield found


def heading_level(paragraph: Element, styles: list[Element]) -> int:
    """Return the level of a heading from 1, or 0 for body text."""
    found = _HEADING.fullmatch(value(styles[0], "name").lower()) if styles else None
    if found:
        return int(found[1])
    level = number(next(paragraph_settings(paragraph, styles, "outlineLvl"), None), default=_OUTLINE_LEVELS)
    return level + 1 if 0 <= level < _OUTLINE_LEVELS else 0
