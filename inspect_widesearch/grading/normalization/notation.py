"""Rewrites decimal commas, fractions, powers of ten and triangles for a minus as plain numbers."""

import re
from decimal import Decimal

_START = r"(?<![\d.,'’])(?<!\d:)"
_END = r"(?![.,'’]?\d)"
_GROUPED = r"[1-9]\d{0,2}(?:(?:\.\d{3})++|(?: \d{3})++|(?:['’]\d{3})++)"
# A comma before three digits is a thousands separator, except where other marks separate the thousands
# (`1.234,567`) or after a zero (`0,125`). A comma before a year may belong to a date or a list: `Nov 7,2014`.
_DECIMAL_COMMA = re.compile(
    rf"{_START}(?:(?P<grouped>{_GROUPED}|0),(?P<any>\d++)|(?P<whole>\d++),(?P<few>\d\d?|(?!19|20)\d{{4}}|\d{{5,}}+)){_END}"
)
_OTHER_THOUSANDS = re.compile(
    rf"{_START}[1-9]\d{{0,2}}(?:(?:\.\d{{3}}){{2,}}+{_END}|(?:['’]\d{{3}})++(?!\d))"
)

_MANTISSA = r"\d{1,20}+(?:,\d{3})*+(?:\.\d{1,20}+)?"
_POWER = re.compile(
    rf"{_START}(?:(?:(?P<low>{_MANTISSA})(?P<to> ?(?:[-–—~]|to) ?))?"
    rf"(?:(?P<mantissa>{_MANTISSA})|\((?P<central>{_MANTISSA}) ?± ?[\d.]++\))×)?"
    r"10\^(?P<exponent>-?\d\d?)(?!\d)"
)
FRACTION = r"(?<![\d.,⁄])(?:(\d{1,20}+(?:,\d{3})*+)[ +])?(\d\d?)⁄([1-9]\d{0,5}+)(?![\d⁄])"
"""This matches `1 1⁄2`, which is how `clean` writes `1½`. With a plain slash, `1/2` may be a date."""
_FRACTION = re.compile(FRACTION)
_E_NOTATION = re.compile(r"(?<![\w.])(\d\.\d{1,20}+)[eE]([-+−]?\d\d?)(?!\d)")

# Korean and Japanese accounts write a minus as △, and tickers a fall as ▽ or ▼. ▲ is a rise in a ticker and
# in Korean, and a minus only in Japanese accounts, which 円 gives away.
_TRIANGLE = re.compile(r"(?:[△▵▽▼▾] ?|[Δ∆]|▲ ?(?=[\d,.兆億万千百 ]{1,40}+円))(?=[$£€¥₩]?\d)")
_ONE_NUMBER = re.compile(r"\D*+\d[\d,]*+(?:\.\d++)?\D*+")


def plain_numbers(text: str) -> str:
    """Return the text with `1.234,5` written as `1234.5`, `1.2×10^6` as `1200000`, and `△747` as `-747`."""
    if "⁄" in text:
        text = _FRACTION.sub(_as_decimal, text)
    text = _DECIMAL_COMMA.sub(_with_point, _TRIANGLE.sub("-", text))
    text = _OTHER_THOUSANDS.sub(lambda number: re.sub(r"\D", "", number[0]), text)
    text = _E_NOTATION.sub(lambda number: _scaled(number[1], number[2].replace("−", "-")), text)
    return _POWER.sub(_written_out, text) if "^" in text else text


def in_one_notation(answer: str, gold: str) -> tuple[str, str]:
    """Return two cells that are compared as text with their numbers in plain digits.

    They are rewritten only if each then holds one number, since `lines 1,2` may be a list.
    """
    ours = plain_numbers(answer)
    theirs = plain_numbers(gold)
    return (ours, theirs) if _ONE_NUMBER.fullmatch(ours) and _ONE_NUMBER.fullmatch(theirs) else (answer, gold)


def _as_decimal(fraction: re.Match[str]) -> str:
    whole, numerator, denominator = fraction.groups("0")
    share = Decimal(numerator) / Decimal(denominator)
    if share >= 1:  # `24⁄7` is no fraction.
        return fraction[0]
    return f"{(Decimal(whole.replace(',', '')) + round(share, 12)).normalize():f}"


def _with_point(number: re.Match[str]) -> str:
    whole = re.sub(r"\D", "", number["grouped"] or number["whole"])
    return f"{whole}.{number['any'] or number['few']}"


def _written_out(power: re.Match[str]) -> str:
    mantissa = power["mantissa"] or power["central"] or "1"
    low = power["low"]
    # In `1.2–1.5×10^6` the power is that of both ends, and in `900–1.5×10^3` it is not.
    if low and Decimal(low.replace(",", "")) < Decimal(mantissa.replace(",", "")):
        low = _scaled(low, power["exponent"])
    return (low + power["to"] if low else "") + _scaled(mantissa, power["exponent"])


def _scaled(mantissa: str, exponent: str) -> str:
    return f"{Decimal(mantissa.replace(',', '')).scaleb(int(exponent)).normalize():f}"
