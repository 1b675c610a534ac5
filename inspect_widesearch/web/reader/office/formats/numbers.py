"""Writes a number that is not a date, with the unit, currency and scale that its format holds."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from inspect_widesearch.web.reader.office.formats.codes import Kind, Section, Token

_DASHES = "-−–—－"
_BRACKETS = "()（）"
_SIGNS = str.maketrans("", "", _DASHES + _BRACKETS)
_FRACTION = re.compile(r"(?P<whole>[0#?,]+[ -]+)?[0#?]+ */ *(?:(?P<fixed>[1-9]\d*)|(?P<free>[0#?]+))")
_SIGN_CONDITIONS = {None, (">", 0), (">=", 0), ("<", 0)}
_ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)


@dataclass(frozen=True)
class Layout:
    """A layout is what a section does to a number: `"$"0.0,,"M"` has a prefix, a scale and a suffix."""

    prefix: str
    suffix: str
    whole: tuple[Token, ...] = ()
    """These are the places for digits before the decimal point, and the literals between them."""
    decimals: tuple[Token, ...] = ()
    power: int = 0
    """The number is shown times ten to this power: 2 for a percentage, and -3 for thousands."""
    is_recast: bool = False
    """A recast number is shown in another unit, or has literals among its digits, as `0"."0000` has."""
    zeros: int = 0
    """The number is padded with zeros to this many digits, as in the postal code 00501."""
    keeps_two_decimals: bool = False
    """The format `0.00` keeps its last zero, since 2020.10 may stand for October 2020."""
    fraction: re.Match[str] | None = None


def plain(value: float) -> str:
    """Return a number with the 15 digits that a spreadsheet keeps, so that 0.1 + 0.2 is 0.3."""
    text = f"{value + 0.0:.15g}"
    return f"{Decimal(text):f}" if "e" in text and 1e-10 < abs(value) < 1e21 else text


def written(value: float, section: Section, first: Section) -> str:
    """Return the number as `section` shows it. `first` is the format's section for positive numbers."""
    layout = _layout(section)
    # An accounting format's section for zero is `"-"??`, whose places for digits only pad the dash.
    is_padding = (
        value == 0 and section is not first and not re.search("(?i)0|general", _symbols(section.tokens))
    )
    if layout is None or is_padding:
        return _words_alone(value, section)
    size = abs(value)
    note = ""
    if layout.is_recast:
        digits, is_exact = _recast(size, layout)
        note = "" if is_exact else f" (stored as {plain(value)})"
    else:
        digits = _fraction(size, layout.fraction) or _unrounded(size, layout)
    prefix, suffix = _negative_words(section, first) if value < 0 else (layout.prefix, layout.suffix)
    return f"{prefix}{digits}{suffix}".strip() + note


def _words_alone(value: float, section: Section) -> str:
    """Return what a section without digits shows, such as `n/a`. A hidden number is given, as is a zero."""
    words = "".join(token.text for token in section.tokens if token.kind != Kind.DIGIT).strip()
    is_accounting_zero = value == 0 and not _telling(words)
    return words if words and not is_accounting_zero else plain(value)


def _telling(words: str) -> set[str]:
    """Return the characters of `words` that are not spaces, dashes, brackets or currency signs."""
    return {each for each in words.translate(_SIGNS) if unicodedata.category(each) not in ("Sc", "Zs", "Cc")}


@lru_cache(maxsize=1024)
def _negative_words(section: Section, first: Section) -> tuple[str, str]:
    """Return the text before and after the digits of a negative number.

    Brackets and red ink become a minus sign. Words that only negative numbers have, as in `△5` or `5 down`,
    stand for the sign, and a minus beside them would reverse it.
    """
    layout = _layout(section)
    assert layout
    words = layout.prefix + layout.suffix
    if section is first and not section.condition:
        is_bracketed = layout.prefix.strip().endswith(tuple(_BRACKETS))
        return (f"{layout.prefix}-" if is_bracketed else f"-{layout.prefix.lstrip()}"), layout.suffix
    positive = _layout(first)
    own_words = _telling(words) - _telling(positive.prefix + positive.suffix if positive else "") - {"%"}
    is_only_for_negatives = {first.condition, section.condition} <= _SIGN_CONDITIONS
    if own_words and is_only_for_negatives:
        return layout.prefix, layout.suffix
    prefix = layout.prefix.translate(_SIGNS).lstrip()
    suffix = layout.suffix.rstrip().rstrip(_DASHES)
    if set(layout.prefix) & set(_BRACKETS):
        suffix = re.sub("[)）](?=[^)）]*$)", "", suffix)
    return f"-{prefix}", suffix


def _unrounded(size: float, layout: Layout) -> str:
    text = plain(size * 10**layout.power)
    if layout.keeps_two_decimals and f"{size:.2f}".startswith(text):
        text = f"{size:.2f}"
    whole, point, decimals = text.partition(".")
    return whole.zfill(layout.zeros) + point + decimals


def _fraction(size: float, pattern: re.Match[str] | None) -> str:
    """Return the number as a fraction such as `1 1/3`, or "" unless the format shows one that is exact."""
    if not pattern or size % 1 == 0:
        return ""
    if pattern["fixed"]:
        denominator = int(pattern["fixed"])
    else:
        denominator = Fraction(size).limit_denominator(10 ** len(pattern["free"]) - 1).denominator
    numerator = round(size * denominator)
    if abs(numerator / denominator - size) > size * 1e-12:
        return ""
    whole, rest = divmod(numerator, denominator)
    return f"{whole} {rest}/{denominator}" if pattern["whole"] and whole else f"{numerator}/{denominator}"


def _recast(size: float, layout: Layout) -> tuple[str, bool]:
    """Return the digits as they are shown, and whether rounding has left the number as it is."""
    exact = Decimal(f"{size:.15g}").scaleb(layout.power)
    places = sum(token.kind == Kind.DIGIT for token in layout.decimals)
    rounded = _ROUNDING.quantize(exact, Decimal(1).scaleb(-places))
    whole, _, decimals = f"{rounded:f}".partition(".")
    # The whole part fills its places from the right, and the first place takes all the digits that are left.
    before = "".join(reversed(_filled(layout.whole[::-1], whole.lstrip("0")[::-1])))
    after = "".join(_filled(layout.decimals, decimals.rstrip("0")))
    if before[:1] in ("", "."):
        before = f"0{before}"
    return f"{before}.{after}" if after else before, rounded == exact


def _filled(places: Sequence[Token], digits: str) -> list[str]:
    """Return the digits in their places, in order. A place that is left over shows a zero if it is a `0`."""
    pieces = []
    for token in places:
        if token.kind == Kind.DIGIT:
            pieces.append(digits[:1] or token.text.strip("#?"))
            digits = digits[1:]
        else:
            # In `#"."####`, the literal point needs the zeros after it, or 0.0012 would read as .12.
            if token.text == ".":
                pieces = [piece or "0" for piece in pieces]
            pieces.append(token.text)
    return [*pieces, *digits]


@lru_cache(maxsize=1024)
def _layout(section: Section) -> Layout | None:
    """Return the section's layout, or None if it shows only words."""
    tokens = section.tokens
    places = [index for index, token in enumerate(tokens) if token.kind in (Kind.DIGIT, Kind.GENERAL)]
    if not places:
        return None
    start, end = places[0], places[-1] + 1
    if start and tokens[start - 1].kind == Kind.POINT:
        start -= 1
    percents = sum(token.kind == Kind.PERCENT for token in tokens)
    rest = "".join(token.text for token in tokens[start:])
    if fraction := _FRACTION.match(rest):
        return Layout(_words(tokens[:start]), rest[fraction.end() :], power=2 * percents, fraction=fraction)
    while end < len(tokens) and tokens[end].kind in (Kind.COMMA, Kind.POINT, Kind.EXPONENT):
        end += 1
    prefix = _words(tokens[:start])
    suffix = _words(tokens[end:])
    # Chinese formats divide by 10,000 with two commas and a percent sign, which a line break hides.
    shown_suffix = re.sub(r"\s*[\r\n]\s*%+", "", suffix)
    if section.has(Kind.GENERAL) or section.has(Kind.EXPONENT):
        return Layout(prefix, suffix, power=2 * percents)
    body = tokens[start:end]
    symbols = _symbols(body)
    # A comma divides by 1,000 unless a digit's place follows it.
    thousands = sum(map(len, re.findall(r",+(?=\.|$)", symbols)))
    whole, decimals = _around_point(body)
    literals = "".join(token.text for token in whole + decimals if token.kind != Kind.DIGIT)
    # The literals of `# ##0` and `##\,##\,##0` only separate thousands.
    if not symbols.startswith("0") and not literals.strip(" \xa0,'"):
        whole = tuple(token for token in whole if token.kind == Kind.DIGIT)
        literals = ""
    # The words of `0",000"` continue the number, so no further decimals may come between.
    continues = re.match(r"[.,]?\d", suffix) or re.search(r"\d[.,]?$", prefix)
    return Layout(
        prefix,
        shown_suffix,
        whole,
        decimals,
        power=2 * percents - 3 * thousands,
        is_recast=bool(thousands or literals or continues or percents > 1 or shown_suffix != suffix),
        zeros=len(whole) if re.fullmatch(r"0+(?:\..*)?", symbols) else 0,
        keeps_two_decimals=symbols == "0.00" and not percents,
    )


def _around_point(body: Sequence[Token]) -> tuple[tuple[Token, ...], tuple[Token, ...]]:
    """Return the tokens before and after the decimal point, without commas."""
    kept = tuple(token for token in body if token.kind != Kind.COMMA)
    point = next((index for index, token in enumerate(kept) if token.kind == Kind.POINT), len(kept))
    return kept[:point], kept[point + 1 :]


def _symbols(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens if token.kind != Kind.LITERAL)


def _words(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens)
