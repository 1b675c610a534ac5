"""Reads the numbers in cleaned text, with their signs and magnitudes."""

import re
from decimal import Decimal
from typing import NamedTuple

from inspect_widesearch.grading.normalization.magnitudes import MAGNITUDE, factor
from inspect_widesearch.grading.normalization.notation import plain_numbers

_MAX_LENGTH = 2_000
_DASH = "[-‐‒–—―−]"
_CURRENCY = r"(?:[A-Z]{0,3}[$£€¥₩₹₽]|USD|EUR|GBP|CNY|RMB|HKD|JPY|KRW|人民币)"

_DIGITS = re.compile(
    r"(?<!\d)(?!(?<=m)[23](?!\d|[.,]\d))"  # The 2 of km2 is part of the unit.
    r"(?:\d{1,3}(?: \d{3})+(?![\d,])|\d{4}(?=,\d{4}(?!\d))|\d+(?:,\d{3,}|,\d\d(?=,\d))*|(?<![\w.])(?=\.\d))"
    r"(?:\.\d+)?(?:[eE][-+]?\d\d?(?!\w))?"
)
# A dash that joins a word to a number, or that has a space on each side, is not a sign.
_MINUS = re.compile(
    rf"(?:(?:^|[:(≈~约약]|{_CURRENCY}) ?{_DASH} ?|(?<![A-Za-z\d]){_DASH}(?! )|− ?"
    r"|负|負|(?i:minus|negative) |마이너스 ?)"
    rf"(?:{_CURRENCY} ?)?$"
)
_IN_ACCOUNTS = re.compile(rf"{_CURRENCY}? ?\({_CURRENCY}?[\d,.]+%?\)\D*")
_THROUGH = re.compile(
    rf"(?:[^\s\d,;()]{{0,8}}?| [^\s\d,;()]{{1,8}}?) ?(?:{_DASH}{{1,2}}?|[~〜至到]|(?i:to)|에서|부터)"
    rf" ?(?P<minus>{_DASH})?{_CURRENCY}? ?(?P<late>{_DASH})?"
)
ALTERNATIVE = (
    r"(?<![A-Za-z])(?:and/or|[Oo]r|(?<!, )OR(?! \d{5})"  # `Salem, OR 97301` is in Oregon.
    r"|(?i:maybe|perhaps|possibly|alternatively|(?:could|might) (?:also )?be))"
    r"(?= )|或者?|或许|也可能是|또는|혹은|아니면"
)
"""This pattern matches a word that brings in another guess, such as `or` and `maybe`."""
_EITHER = re.compile(rf"[^\d()]{{0,12}}?(?:{ALTERNATIVE}|\band\b)[^\d()]{{0,16}}")
_LISTED = re.compile(r"(?P<unit>[^\d;,|、&]{0,30}?) ?(?P<mark>[;,/|、&]) ?(?P<lead>[^\d;,/|、&]{0,16})")
_BEFORE_NEGATIVE = re.compile(rf"(?:{ALTERNATIVE}|[/|、&]) ?{_DASH}(?! )")
"""This matches the ` or -` of `3 or -3`, whose dash is a minus sign and makes no range."""
_UNIT = re.compile(r"[^\d;,|、&]*+")


class Amount(NamedTuple):
    value: Decimal
    """The value has its sign and its magnitude applied: `-2K` is -2000."""
    scale: Decimal | None
    """This is the magnitude that was written, such as 1000 for `2K`, or None if there is none."""
    link: str = ""
    """The link to the previous amount is `through` in a range, `either` in a choice or a list, or else empty.
    """


class LocatedAmount(NamedTuple):
    amount: Amount
    before: str
    """This is the text between the previous amount and this one."""
    after: str
    """This is all the text that follows the amount and its magnitude."""


def read_numbers(text: str) -> list[Amount]:
    """Return every amount in the text, in order. Parts that add up, as in `1억 2천만`, are one amount."""
    return [located.amount for located in locate_numbers(text)]


def locate_numbers(text: str) -> list[LocatedAmount]:
    """Return the amounts that `read_numbers` gives, each with the text around it."""
    if len(text) > _MAX_LENGTH:
        return []
    text = plain_numbers(text)
    if len(text) > _MAX_LENGTH:  # Powers of ten have been written out.
        return []
    amounts: list[LocatedAmount] = []
    position = 0
    while found := _DIGITS.search(text, position):
        gap = text[position : found.start()]
        value, scale, position = _read_amount(text, found)
        after = text[position:]
        through = _THROUGH.fullmatch(gap) if amounts and not _BEFORE_NEGATIVE.search(gap) else None
        link = ""
        if through:
            link = "through"
            negative = bool(through["minus"] or through["late"])
        else:
            if amounts and (
                _is_listed(amounts[-1].amount.value, gap, value, after) or _EITHER.fullmatch(gap)
            ):
                link = "either"
            negative = bool(_MINUS.search(gap[-24:]) or _IN_ACCOUNTS.fullmatch(text))
        amounts.append(LocatedAmount(Amount(-value if negative else value, scale, link), gap, after))
    return amounts


def _is_listed(before: Decimal, gap: str, value: Decimal, after: str) -> bool:
    """Return whether `value` is another value of the same kind as the one before it, as in `120 km; 150 km`.

    `gap` is the text between the two, and `after` is the text that follows `value`.
    """
    found = _LISTED.fullmatch(gap)
    own_unit = _UNIT.findall(after)[0].strip(" ./$£€¥₩")
    if not found:  # A line break has become a space by now: `12 km 15 km`.
        return " " in gap and gap.strip(" $£€¥₩") == own_unit and not is_year(value)
    # Another unit marks a conversion or a remark: `120 m / 394 ft`, `120, 2019 census`.
    if own_unit and own_unit != found["unit"].strip(" .$£€¥₩"):
        return False
    if gap == "/":  # `8.5/10` and the season `2019/20` are one value.
        is_rating = before <= value and value in (5, 10, 100)
        return not is_rating and not is_year(before)
    if own_unit or not is_year(value) or is_year(before):
        return True
    # In `120, as of 2019` the year dates the value. In `120; 2019` it is a second value.
    return found["mark"] != "," and not found["lead"]


def is_year(value: Decimal) -> bool:
    return 1900 <= value <= 2100 and value % 1 == 0


def _read_amount(text: str, found: re.Match[str]) -> tuple[Decimal, Decimal | None, int]:
    """Return the amount that starts at `found`, its magnitude, and the index at which it ends."""
    parts: list[tuple[Decimal, Decimal]] = []
    while True:
        value = _digits(found)
        scale = Decimal(1)
        factors, end = _factors(text, found.end())
        for step in factors:
            # A large magnitude also scales the smaller parts before it: 2천 5백만 is 2,500만.
            while parts and parts[-1][1] < step:
                value += parts.pop()[0]
            value *= step
            scale *= step
        parts.append((value, scale))
        following = _DIGITS.match(text, end + 1 if text.startswith(" ", end) else end)
        if not following or not _is_lower_part(text, following, scale, spelled=text[end - 1].isascii()):
            total = sum((part for part, _ in parts), Decimal(0))
            _, largest = parts[0]
            return total, None if largest == 1 else largest, end
        found = following


def _is_lower_part(text: str, found: re.Match[str], scale: Decimal, spelled: bool) -> bool:
    """Return whether `found` continues an amount that so far ends in the magnitude `scale`.

    `2천만` continues `1억`. `spelled` says that the magnitude was an English word or letter.
    """
    factors, end = _factors(text, found.end())
    if scale <= 1 or text.startswith(("年", "년"), end):
        return False
    if not factors or factors[0] > scale:  # English has no forms like 5만 4321 and 1万2000亿.
        return not spelled and _digits(found) < scale
    return 1 < factors[0] < scale and _digits(found) * factors[0] < scale


def _digits(found: re.Match[str]) -> Decimal:
    return Decimal(found[0].replace(",", "").replace(" ", ""))


def _factors(text: str, position: int) -> tuple[list[Decimal], int]:
    """Return the magnitudes at `position`, and the index at which they end.

    Several count only if they ascend, as in 千万 and 万亿. Then they multiply.
    """
    factors: list[Decimal] = []
    while found := MAGNITUDE.match(text, position):
        step = factor(found[1])
        if factors and not 1 < factors[-1] < step:
            break
        factors.append(step)
        position = found.end()
    return factors, position
