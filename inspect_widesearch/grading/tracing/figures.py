"""Finds the numbers in a page's text, and reads what stands beside each: its sign, unit and role."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from inspect_widesearch.grading.normalization.dates import MONTH_NAME
from inspect_widesearch.grading.normalization.magnitudes import MAGNITUDE
from inspect_widesearch.grading.normalization.notation import FRACTION
from inspect_widesearch.grading.normalization.numbers import Amount, read_numbers
from inspect_widesearch.grading.normalization.units import Units, unit_beside

Role = Literal["amount", "year", "date", "time", "rank", "code", "range"]
"""What the digits are for. 10 is an `amount` in `10 km`, a `time` in `10:00` and a `code` in `A10`."""

_DIGITS = r"\d{1,30}+(?:[.,'’]\d{1,30}+| \d{3}(?![\d,])){0,9}+"
_FIGURE = re.compile(
    rf"(?:{FRACTION}|{_DIGITS}|(?<![\w.])\.\d{{1,30}}+)(?:[eE][-+]?\d\d?(?!\w)| ?[×x] ?10\^[-−]?\d\d?)?"
    rf"(?:[十百千万萬亿億십백천만억조]++ ?{_DIGITS}(?![年년])){{0,4}}(?:{MAGNITUDE.pattern}){{0,3}}"
)
_TIMES = re.compile(r" ?[×x] ?(?=10\^)")
_YEAR = re.compile(
    r"(?<![\d.,$£€])(1[89]\d\d|20\d\d)(?![\d%]|[.,]\d{3}|\.\d(?![\d.]))(?:[-–/](\d\d)(?![-/\d]))?"
)
_CURRENCY = r"(?:[A-Z]{0,3}[$£€¥₩] ?)?"
_MINUS = re.compile(rf"(?:(?<![\w%)-])[-–]|− ?|[△▽▼负負] ?|(?i:minus|negative) |마이너스 ?){_CURRENCY}$")
_LOSS = re.compile(
    r"(?i)\b(?:loss|lost|deficit|down|fell|fall|drop|declin|decreas|shr[aiu]nk|contract|below)|亏|降|减|跌|감소|적자|하락|손실"
)

_DASH = "[-–—~]"
# Each role has a pattern for the text that ends at the number, and one for the text that follows it.
_SIGNS_OF_ROLES: list[tuple[Role, str, str]] = [
    ("time", r"(?<!\d)\d\d?:", r":\d\d(?!\d)| ?[ap]\.?m\b| o'clock"),
    (
        "date",
        r"(?<!\d)\d{4}[-/.](?:\d\d?[-/.])?|\d[-/]\d\d?[-/]|\d ?[月월] ?",
        r"[-/]\d\d?[-/]\d|[-/]\d{4}(?!\d)| ?[月월]",
    ),
    ("rank", r"#|\bno\. ?|№ ?|\brank(?:ed|s|ing)?:? |第|排名", r"(?:st|nd|rd|th)\b|위|位"),
    ("code", r"(?<![a-z])(?!rs|rmb|usd|eur|gbp|x)[a-z]++|(?-i:[A-Z]{2})-|\btop |[a-z][/_=]", r"_"),
    ("range", rf"\d%?{_DASH}{_CURRENCY}", rf"{_DASH}{_CURRENCY}\d"),
]
_ROLES = [
    (role, re.compile(f"(?:{before})$", re.IGNORECASE), re.compile(after, re.IGNORECASE))
    for role, before, after in _SIGNS_OF_ROLES
]
_MONTH_BEFORE = re.compile(rf"{MONTH_NAME} $", re.IGNORECASE)
_MONTH_AFTER = re.compile(rf"(?:st|nd|rd|th)?(?: of)?[- ](?=[A-Z])(?i:{MONTH_NAME})")
_LIST_NUMBER_END = re.compile(r"[.)、] ?[^\d\s]")


class Figure(NamedTuple):
    """One number as it stands in a sentence or a cell."""

    amount: Amount
    """The number with its magnitude, but without its sign."""
    text: str
    """The whole sentence or cell."""
    start: int
    end: int
    is_fragment: bool = False
    """True for the 12 and the 500 of `12 500`, which may be two numbers or one."""

    @property
    def written(self) -> str:
        return self.text[self.start : self.end]

    @property
    def before(self) -> str:
        return self.text[max(0, self.start - 16) : self.start]

    @property
    def after(self) -> str:
        return self.text[self.end : self.end + 24]

    @property
    def units(self) -> Units:
        """The unit beside the number. A currency comes first, since the `m` of `$4m` is no metre."""
        return _units_beside(self.before[-5:], "") or _units_beside("", self.after)

    @property
    def is_negative(self) -> bool:
        return bool(_MINUS.search(self.before))

    @property
    def may_be_negative(self) -> bool:
        """Whether it has a minus, stands in parentheses as accounts write a loss, or is called a loss."""
        in_parentheses = self.before.rstrip("$£€¥ ").endswith("(") and self.after.lstrip().startswith(")")
        return self.is_negative or in_parentheses or bool(_LOSS.search(self.text))

    @property
    def role(self) -> Role:
        written = self.written
        if len(written) == 4 and _YEAR.match(written):
            return "amount" if self.units and not self.after.startswith(("年", "년")) else "year"
        if len(written) == len(self.text):
            return "amount"
        if len(written) <= 2 and (_MONTH_BEFORE.search(self.before) or _MONTH_AFTER.match(self.after)):
            return "date"
        if self.start == 0 and written.isdigit() and _LIST_NUMBER_END.match(self.after):
            return "rank"
        if self.amount.scale and self.amount.scale > 1000:
            return "amount"
        for role, before, after in _ROLES:
            if before.search(self.before) or after.match(self.after):
                return role
        return "amount"


@lru_cache(maxsize=16_384)
def figures_in(text: str) -> list[Figure]:
    """Return the numbers in a text that has been through `visible`, in order."""
    figures = []
    for found in _FIGURE.finditer(text):
        amounts = _amounts(found[0])
        figures += [Figure(amount, text, *found.span(), len(amounts) > 1) for amount in amounts]
        if re.search(r"\d \d", found[0]) and "⁄" not in found[0]:
            for part in re.finditer(r"\d\S*+(?: \D++)?", found[0]):
                span = (found.start() + part.start(), found.start() + part.end())
                figures += [Figure(amount, text, *span, True) for amount in _amounts(part[0])]
    return figures


def years_in(text: str) -> set[int]:
    """Return the years that a text names. A season such as `2023-24` names two."""
    years = set()
    for year, next_year in _YEAR.findall(text):
        years.add(int(year))
        if next_year and int(next_year) == (int(year) + 1) % 100:
            years.add(int(year) + 1)
    return years


@lru_cache(maxsize=16_384)
def _amounts(written: str) -> list[Amount]:
    if written.isdecimal():
        return [Amount(Decimal(written), None)]
    return read_numbers(_TIMES.sub("×", written).replace("−", "-"))


_units_beside = lru_cache(maxsize=4_096)(unit_beside)
