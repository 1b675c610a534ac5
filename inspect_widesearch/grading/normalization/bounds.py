"""Finds the words that make a number or a date a bound or a span rather than one value: `over 44`, `44 ± 5`.

`about 44` still gives one value. So does `up to 44`, which is how a capacity is usually stated.
"""

import re

from inspect_widesearch._util.text import HANGUL
from inspect_widesearch.grading.normalization.dates import MONTH_NAME, TIME_OF_DAY, Date, month_number
from inspect_widesearch.grading.normalization.numbers import ALTERNATIVE, is_year, locate_numbers
from inspect_widesearch.grading.normalization.text import plain_marks, without_asides

_BEFORE_NUMBER = re.compile(
    r"(?:[<>≤≥≠]=?|\b(?:over|under|above|below|beyond|not|at (?:least|most)|(?:upwards|in excess) of"
    r"|(?:more|less|fewer|greater|higher|lower|larger|smaller) than|exceed(?:s|ing)?|min(?:imum|\.)?(?: of)?)"
    r"|超过?|逾|[大小多少高低]于|至少|至多|最少|不[到足是]|최소|적어도) ?$",
    re.IGNORECASE,
)
_AFTER_NUMBER = re.compile(
    r"[多余여]| ?[×x*] ?\d"
    r"|[^\d(),;]{0,20}?(?:[+±]|~$|\bplus\b|(?:[(,] ?)?\bat (?:least|most)\b"
    r"|(?:[(,] ?)?\b(?:or|and) (?:more|less|fewer|over|under|above|below|up|higher|lower)\b"
    r"|以[上下内]|이[상하내]|미만|초과|남짓)",
    re.IGNORECASE,
)
_DATE_BOUND = re.compile(
    r"[<>≤≥≠±]|\+/-|\b(?:before|after|until|by|not|prior to|(?:earlier|later) than) (?:the )?"
    rf"(?:\d|{MONTH_NAME})|\bor (?:earlier|later|before|after)\b"
    rf"|[之以][前后]|[\d日号][前后](?!后)|[早晚]于|이[전후]|[\d일] ?[전후](?![{HANGUL}])"
)
_LINK = rf"(?:[-~/&、至到]|\b(?:to|through|and)\b|부터|{ALTERNATIVE})"
_LINK_BEFORE = re.compile(rf"{_LINK} ?$")
_LINK_AFTER = re.compile(rf"(?:st|nd|rd|th|[月日号월일])? ?(?:,|{_LINK})")
_DATE_PART = re.compile(rf"\d++|{MONTH_NAME}")


def is_number_bound(text: str) -> bool:
    """Return whether the first number of a cleaned cell is only a bound, or one end of a span."""
    first, *others = locate_numbers(text)
    if _BEFORE_NUMBER.search(first.before[-30:]) or _AFTER_NUMBER.match(first.after):
        return True
    # A span that descends, such as `44-40`, is not read as a range. In `4400 - 2023`, a year dates the value.
    return bool(others) and others[0].amount.link == "through" and not is_year(others[0].amount.value)


def is_date_bound(text: str, date: Date) -> bool:
    """Return whether a cleaned cell gives the date only as a bound, or as one of several days or months.

    Examples are `before 3 March 1987` and `3-25 March 1987`.
    """
    text = TIME_OF_DAY.sub(" ", without_asides(plain_marks(text.lower())))
    if _DATE_BOUND.search(text):
        return True
    own_parts = {date.year, date.year % 100, date.month, date.day}
    for part in _DATE_PART.finditer(text):
        if part[0].isdigit():
            is_other = len(part[0]) <= 2 and int(part[0]) not in own_parts
        else:
            is_other = month_number(part[0]) != date.month
        if is_other and (_LINK_BEFORE.search(text[: part.start()]) or _LINK_AFTER.match(text, part.end())):
            return True
    return False
