"""Counts the items of automatic lists, and writes their numbers as `3`, `c`, `iii`, `③`, `다` or `三`.

A numeral that has no sign for a number gives it in digits, so the number itself is never changed.
"""

from collections.abc import Callable
from string import ascii_lowercase, ascii_uppercase

Numeral = Callable[[int], str]

_ROMAN = (
    *((1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC")),
    *((50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I")),
)
_MAX_REPEATS = 30


class Counter:
    """A counter holds the latest number at each level of one list. The outermost level is 0."""

    def __init__(self) -> None:
        self.numbers: dict[int, int] = {}

    def advance(self, level: int, start: Callable[[int], int], restarts: Callable[[int], bool]) -> None:
        """Count an item. `start` gives a level's first number, and `restarts` whether it begins again now."""
        for outer in range(level):
            # A list that opens at its second level shows 1.1, and then goes on with 2.
            self.numbers.setdefault(outer, start(outer))
        self.numbers[level] = self.numbers[level] + 1 if level in self.numbers else start(level)
        for inner in list(self.numbers):
            if inner > level and restarts(inner):
                del self.numbers[inner]


def series(first: str, count: int) -> str:
    """Return `count` characters that follow each other in Unicode, such as ① to ⑳."""
    return "".join(chr(ord(first) + step) for step in range(count))


def listed(signs: str) -> Numeral:
    """Return a numeral that has one sign for each number from 1."""
    return lambda number: signs[number - 1] if 1 <= number <= len(signs) else str(number)


def cyclic(signs: str) -> Numeral:
    """Return a numeral that starts again after its last sign, as 가 follows 하."""
    return lambda number: signs[(number - 1) % len(signs)] if number > 0 else str(number)


def repeating(signs: str) -> Numeral:
    """Return a numeral that doubles its signs after the last one, as aa and bb follow z."""

    def write(number: int) -> str:
        rounds, index = divmod(number - 1, len(signs))
        return signs[index] * (rounds + 1) if 0 <= rounds < _MAX_REPEATS else str(number)

    return write


def by_digit(digits: str) -> Numeral:
    """Return a numeral that has its own signs for 0 to 9, and writes 10 as 一〇."""
    table = str.maketrans("0123456789", digits)
    return lambda number: str(number).translate(table)


def counting(digits: str, units: str, *, is_chinese: bool = False) -> Numeral:
    """Return a numeral that names tens, hundreds and thousands, and writes 21 as 二十一 or 이십일.

    Chinese writes 101 as 一百零一. Korean and Japanese leave out the first 一 and the 零.
    """

    def write(number: int) -> str:
        if not 0 < number < 10_000:
            return str(number)
        text = ""
        follows_zero = False
        for place, digit in zip(range(len(str(number)) - 1, -1, -1), map(int, str(number)), strict=True):
            if digit:
                if follows_zero and is_chinese:
                    text += digits[0]
                is_implied = digit == 1 and place > 0 and (number < 20 or not is_chinese)
                text += "" if is_implied else digits[digit]
                text += units[place - 1] if place else ""
            follows_zero = digit == 0
        return text

    return write


def upper_roman(number: int) -> str:
    if not 0 < number < 4000:
        return str(number)
    text = ""
    for value, letters in _ROMAN:
        times, number = divmod(number, value)
        text += letters * times
    return text


def lower_roman(number: int) -> str:
    return upper_roman(number).lower()


CHINESE_DIGITS = "零一二三四五六七八九"
KOREAN_DIGITS = "영일이삼사오육칠팔구"

LOWER_LETTER = repeating(ascii_lowercase)
UPPER_LETTER = repeating(ascii_uppercase)
CIRCLED = listed(series("①", 20))
CIRCLED_IDEOGRAPH = listed(series("㊀", 10))
GANADA = cyclic("가나다라마바사아자차카타파하")
JAMO = cyclic("ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ")
KOREAN = counting(KOREAN_DIGITS, "십백천")
CHINESE = counting(CHINESE_DIGITS, "十百千", is_chinese=True)
HANJA = counting(CHINESE_DIGITS, "十百千")
HEAVENLY_STEMS = listed("甲乙丙丁戊己庚辛壬癸")
NOTE_SIGNS = repeating("*†‡§")
