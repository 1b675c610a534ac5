"""Keeps raised, lowered and circled digits and fractions from joining a number.

NFKC writes each of these as plain digits, so that `120₃` would become 1203 and `1½` would become `11⁄2`.
"""

import re
import unicodedata

RAISED = "¹²³⁰⁴-⁹"
"""These are the raised digits, written to stand inside a regular expression's brackets."""
TO_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
TO_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

_LOWERED = "₀-₉"
_ENCLOSED = "①-⒛⓪-⓿❶-➓㉑-㉟㊱-㊿🄀-🄊"
_SMALL = RAISED + _LOWERED + _ENCLOSED
_NOTE_LETTERS = "ᵃᵇᶜᵈᵉᶠᵍ"
_FRACTIONS = "¼-¾⅐-⅟↉"
_DATE_SIGNS = "㋀-㋋㍘-㍰㏠-㏾"
"""Each of these is a month, an hour or a day in one character."""
_SQUARED_UNITS = "㍸㍹㎟-㎦㎨㎯"

_ANY = re.compile(f"[{_SMALL}{_NOTE_LETTERS}{_FRACTIONS}{_DATE_SIGNS}{_SQUARED_UNITS}]")
_BUILT_FRACTION = re.compile(
    rf"(?P<numerator>[{RAISED}]{{1,3}}+|(?<!\d)\d{{1,3}}+)[⁄/](?P<denominator>[{_LOWERED}]++)"
)
_NUMBER_ENDS = r"(?:(?<=\d)|(?<=\d[.,%十百千万萬亿億십백천만억조]))"
_MARK = re.compile(
    # A subscript belongs to a symbol such as the space group `P2₁/c`, and to a formula such as `CO₂`.
    rf"(?P<symbol>[A-Za-z](?:\d[{_LOWERED}])++)"
    rf"|(?P<word>[A-Za-z][{RAISED}{_LOWERED}]++)"
    rf"|{_NUMBER_ENDS}[⁽₍]?[{_SMALL}]++(?:[,˒][{_SMALL}]++)*+[⁾₎]?"
    rf"|(?<=\d)[{_NOTE_LETTERS}](?!\w)"
    # A mark may stand apart from its number, unless it begins a word, as in `120 ¹⁴C` or `120 ②Birch`.
    rf"|(?<=\d) [{_SMALL}]++(?!\w)"
    rf"|(?<![{_SMALL}^⁻⁺])(?:[{_SMALL}]++|[{_ENCLOSED}] )(?=\d)"
)
_MORE_DIGITS = re.compile(r"\d| \d{3}(?!\d)")
_JOINT = re.compile(
    rf"(?<=[\d{_SMALL}{_DATE_SIGNS}])(?=[{_FRACTIONS}{_DATE_SIGNS}])"
    rf"|(?<=[{RAISED}{_LOWERED}{_SQUARED_UNITS}¼-¾⅐-⅞↉])(?=[\d{_ENCLOSED}])"
    rf"|(?<=[{_ENCLOSED}])(?=[{_SMALL}])"
)


def numbers_set_apart(text: str) -> str:
    """Return the text in a form in which NFKC joins nothing to a number.

    A footnote mark beside a number is removed, so `120₃` and `①120` give `120`. A fraction gets a space
    before it, so `1½` gives `1 ½`. The digits in `CO₂` and `m²` stay.
    """
    if not _ANY.search(text):
        return text
    text = _BUILT_FRACTION.sub(_plain_fraction, text)
    return _JOINT.sub(" ", _MARK.sub(_without_mark, text))


def _plain_fraction(found: re.Match[str]) -> str:
    before = found.string[found.start() - 1 : found.start()]
    gap = " " if before.isdecimal() else ""
    return gap + unicodedata.normalize("NFKC", f"{found['numerator']}⁄{found['denominator']}")


def _without_mark(found: re.Match[str]) -> str:
    if found["symbol"]:
        return unicodedata.normalize("NFKC", found[0])
    if found["word"]:
        return found[0]
    before = found.string[max(found.start() - 2, 0) : found.start()].rstrip(" .,")
    parts_two_numbers = before[-1:].isdecimal() and _MORE_DIGITS.match(found.string, found.end())
    # A space would not be enough, since `120 130` may be one number.
    return "; " if parts_two_numbers else ""
