"""Reads the styles of an ods file, and turns its number styles into the codes of Excel's number formats."""

import re

from lxml import etree

from inspect_widesearch.web.reader.office.runs import Effect

_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_NUMBER = "{urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_DATE_CODES = {"year": "y", "month": "m", "day": "d", "hours": "h", "minutes": "m", "seconds": "s"}
_FIXED_CODES = {"day-of-week": "dddd", "am-pm": "AM/PM", "text-content": "@"}
_WITHOUT_CODE = (f"{_NUMBER}time-style", f"{_NUMBER}quarter", f"{_NUMBER}week-of-year")


class Styles:
    """The styles say how a cell shows its value, which text is raised, and which sheets are hidden."""

    def __init__(self) -> None:
        self.effects: dict[str, Effect] = {}
        self.hidden_sheets: set[str] = set()
        self._cell_styles: dict[str, tuple[str, str]] = {}
        """Each cell style has the names of its number style and of its parent."""
        self._codes: dict[str, str | None] = {}

    def add(self, parent: etree._Element) -> None:
        """Add the styles in an element such as `office:automatic-styles`."""
        for style in parent.iterchildren(f"{_STYLE}style"):
            name = style.get(f"{_STYLE}name")
            family = style.get(f"{_STYLE}family")
            if family == "table-cell":
                number_style = style.get(f"{_STYLE}data-style-name", "")
                self._cell_styles[name] = (number_style, style.get(f"{_STYLE}parent-style-name", ""))
            elif family == "text":
                for font in style.iterfind(f"{_STYLE}text-properties"):
                    self.effects[name] = _effect(font)
            elif family == "table" and any(each.get(f"{_TABLE}display") == "false" for each in style):
                self.hidden_sheets.add(name)
        number_styles = {style.get(f"{_STYLE}name"): style for style in parent.iterchildren(f"{_NUMBER}*")}
        sections = {name: _section(style) for name, style in number_styles.items()}
        for name, style in number_styles.items():
            conditional = [
                f"[{_condition(each)}]{sections.get(each.get(f'{_STYLE}apply-style-name'), 'General')}"
                for each in style.iterfind(f"{_STYLE}map")
            ]
            self._codes[name] = ";".join([*conditional, sections[name]]) if _has_code(style) else None

    def number_format(self, cell_style: str) -> str | None:
        """Return the number format that a cell style has or inherits, or "" if it has none.

        Return None if no code can stand for its number style. Its cells are then given as they were shown.
        """
        for _ in self._cell_styles:  # This bounds the walk, in case the parents form a loop.
            number_style, cell_style = self._cell_styles.get(cell_style, ("", ""))
            if number_style or not cell_style:
                return self._codes.get(number_style, "")
        return ""


def _effect(font: etree._Element) -> Effect:
    """Return a font's effect. Its position is `super`, `sub`, or a height such as `33%` or `-33%`."""
    position = font.get(f"{_STYLE}text-position", "0%").partition(" ")[0]
    if position.strip("-0.%"):
        return Effect.LOWERED if position.startswith(("sub", "-")) else Effect.RAISED
    is_struck = any(
        font.get(f"{_STYLE}text-line-through-{each}", "none") != "none" for each in ("style", "type")
    )
    return Effect.STRUCK if is_struck else Effect.NONE


def _has_code(style: etree._Element) -> bool:
    """Return False for a style that shows a time, a quarter, a week, or its author's default currency."""
    names_currency = all(symbol.text for symbol in style.iterfind(f"{_NUMBER}currency-symbol"))
    return names_currency and next(style.iter(*_WITHOUT_CODE), None) is None


def _condition(mapping: etree._Element) -> str:
    return str(mapping.get(f"{_STYLE}condition", "")).removeprefix("value()").replace("!=", "<>")


def _section(style: etree._Element) -> str:
    """Return the code for a number style's own parts, without the styles that its conditions choose."""
    pieces = []
    for part in style.iterchildren(f"{_NUMBER}*"):
        name = part.tag.removeprefix(_NUMBER)
        if name in ("text", "currency-symbol"):
            literal = _literal(part.text or "")
            is_percentage = style.tag == f"{_NUMBER}percentage-style"
            pieces.append(literal.replace("\\%", "%") if is_percentage else literal)
        elif name == "number":
            pieces.append(_number(part))
        elif name == "scientific-number":
            pieces.append("General")
        elif name == "fraction":
            whole = "# " if part.get(f"{_NUMBER}min-integer-digits") else ""
            places = "?" * int(part.get(f"{_NUMBER}min-denominator-digits", 1))
            pieces.append(f"{whole}?/{part.get(f'{_NUMBER}denominator-value', places)}")
        elif name in _DATE_CODES:
            pieces.append(_date_part(name, part))
        else:
            pieces.append(_FIXED_CODES.get(name, ""))
    return "".join(pieces)


def _literal(text: str) -> str:
    return re.sub("(?s).", r"\\\g<0>", text)


def _date_part(name: str, part: etree._Element) -> str:
    if name == "year" and part.get(f"{_NUMBER}calendar", "gregorian") != "gregorian":
        return "e"
    width = 2 if part.get(f"{_NUMBER}style") == "long" else 1
    return _DATE_CODES[name] * (width + 2 if part.get(f"{_NUMBER}textual") == "true" else width)


def _number(part: etree._Element) -> str:
    """Return the code for a number's digits. An embedded text's position counts from the point."""
    embedded = {
        int(each.get(f"{_NUMBER}position")): _literal(each.text or "")
        for each in part.iterfind(f"{_NUMBER}embedded-text")
    }
    zeros = int(part.get(f"{_NUMBER}min-integer-digits", 1))
    decimals = part.get(f"{_NUMBER}decimal-places")
    factor = float(part.get(f"{_NUMBER}display-factor", 1))
    if decimals is None and not embedded and zeros <= 1 and factor == 1:
        return "General"
    places = range(max(zeros, max(embedded, default=0) + 1))
    whole = "".join(("0" if place < zeros else "#") + embedded.get(place, "") for place in reversed(places))
    grouping = "#," if part.get(f"{_NUMBER}grouping") == "true" else ""
    required = "0" * int(part.get(f"{_NUMBER}min-decimal-places", decimals or 0))
    fraction = required.ljust(int(decimals or 0), "#")
    commas = "," * f"{factor:.0f}".count("000")
    point = "." if fraction else ""
    return grouping + whole + point + fraction + commas
