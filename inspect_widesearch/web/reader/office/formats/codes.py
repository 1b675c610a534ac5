"""Parses the code of a number format into sections and tokens, as ECMA-376 part 1, 18.8.31 defines them."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple


class Kind(StrEnum):
    """Each kind of token has the name of its group in `_TOKEN`."""

    LITERAL = "literal"
    GENERAL = "general"
    EXPONENT = "exponent"
    DIGIT = "digit"
    POINT = "point"
    COMMA = "comma"
    PERCENT = "percent"
    TEXT = "text"
    DATE = "date"


class Token(NamedTuple):
    kind: Kind
    text: str


_SECTION = re.compile(r'((?:"[^"]*"?|[\\_*].?|\[[^\]]*\]|[^;])*);', re.S)
_TOKEN = re.compile(
    r"""
    "(?P<quoted>[^"]*)"?
    | (?:\\|!(?=\.))(?P<escaped>.)  # In Chinese and Japanese Excel, `!` is typed for the backslash.
    | \[\$(?P<currency>[^\]-]*)[^\]]*\]
    | (?P<general>General|Standard|G/通用格式|G/標準|G/표준)
    | (?P<exponent>E[+-][0#]+)
    | (?P<date>\[(?:h+|m+|s+)\]|AM/PM|A/P|上午/下午|y+|m+|d+|h+|s+|e+|g+|b[12]|b+|a{3,4})
    | \[[^\]]*\] | [_*].  # Colours, conditions, numerals and padding add no words.
    | (?P<digit>[0#?]) | (?P<point>\.) | (?P<comma>,) | (?P<percent>%) | (?P<text>@)
    | (?P<literal>.)
    """,
    re.A | re.I | re.S | re.X,
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?(?:\d+\.?\d*|\.\d+)(?:E[+-]?\d+)?)\]", re.I)
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}


@dataclass(frozen=True, eq=False)
class Section:
    """A section is one of a format's parts between semicolons. Each applies to some of the values."""

    code: str

    @cached_property
    def tokens(self) -> tuple[Token, ...]:
        found = (match for match in _TOKEN.finditer(self.code) if match.lastgroup)
        return tuple(_token(str(match.lastgroup), match) for match in found)

    @cached_property
    def condition(self) -> tuple[str, float] | None:
        found = _CONDITION.search(self.code)
        return (found[1], float(found[2])) if found else None

    @cached_property
    def is_date(self) -> bool:
        """Return whether the section shows a date or a time. In `0.0 km`, the letters are only a unit."""
        symbols = "".join(token.text for token in self.tokens if token.kind != Kind.LITERAL)
        has_digits = re.search("[0#?@]", re.sub(r"(?i)(s\]?)[.,]0+", r"\1", symbols))
        return self.has(Kind.DATE) and not has_digits and not self.has(Kind.GENERAL)

    def has(self, kind: Kind) -> bool:
        return kind in self._kinds

    @cached_property
    def _kinds(self) -> set[Kind]:
        return {token.kind for token in self.tokens}


_GENERAL = Section("General")


def _token(group: str, match: re.Match[str]) -> Token:
    is_literal = group in ("quoted", "escaped", "currency")
    return Token(Kind.LITERAL if is_literal else Kind(group), match[group])


@lru_cache(maxsize=1024)
def sections_of(code: str) -> tuple[Section, ...]:
    return tuple(map(Section, _SECTION.findall(f"{code};"))) if code else (_GENERAL,)


def section_for(value: float, code: str) -> Section:
    """Return the section that shows a number.

    Unless they have conditions such as `[>=10000]`, the sections are for positive numbers, negative numbers
    and zero. One more, with `@`, is for text.
    """
    for section, condition in _choices(code):
        if condition is None or _COMPARISONS[condition[0]](value, condition[1]):
            return section
    return _GENERAL


@lru_cache(maxsize=1024)
def _choices(code: str) -> list[tuple[Section, tuple[str, float] | None]]:
    """Return the sections for numbers, each with its stated or implied condition."""
    sections = [section for section in sections_of(code)[:3] if not section.has(Kind.TEXT)]
    implied: list[tuple[str, float] | None] = [None]
    if len(sections) == 2:
        implied = [(">=", 0), None]
    elif len(sections) == 3:
        implied = [(">", 0), ("<", 0), None]
    return [(section, section.condition or other) for section, other in zip(sections, implied, strict=False)]
