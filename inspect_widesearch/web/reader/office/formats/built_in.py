"""Holds the number formats that xlsx and xls files name only by an id (ECMA-376 part 1, 18.8.30)."""

from collections.abc import Iterable

_DATE = "yyyy-mm-dd"
_MONTH = "yyyy-mm"
_DAY = 'm"月"d"日"'

# The ids that are left out show a plain number.
_COMMON = {
    2: "0.00",
    9: "0%",
    10: "0.00%",
    12: "# ?/?",
    13: "# ??/??",
    16: "d-mmm",
    17: _MONTH,
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    32: "h:mm",
    33: "h:mm:ss",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    67: "0%",
    68: "0.00%",
    **dict.fromkeys((14, 15, 22, *range(27, 32), *range(34, 37), *range(50, 59), *range(71, 82)), _DATE),
}

# Excel writes out the code of a currency format. Libraries such as openpyxl give only the id, for dollars.
_DOLLARS = dict.fromkeys((5, 6, 7, 8, 42, 44), '"$"#,##0')

# These are the Windows character sets by which a font names its script.
_JAPANESE = 128
_KOREAN = 129
_CHINESE = 134
_TRADITIONAL_CHINESE = 136
_BY_CHARACTER_SET = {
    _JAPANESE: dict.fromkeys((34, 52, 55), _MONTH) | dict.fromkeys((35, 53, 56), _DAY),
    _KOREAN: dict.fromkeys((28, 29, 51, 54, 58), "mm-dd"),
    _CHINESE: dict.fromkeys((27, 36, 50, 52, 57), _MONTH) | dict.fromkeys((28, 29, 51, 53, 54, 58), _DAY),
    _TRADITIONAL_CHINESE: {},
}
_BACKSLASH_CURRENCY = {_JAPANESE: "¥", _KOREAN: "₩"}


def codes_by_id(own: dict[int, str], character_sets: Iterable[int]) -> dict[int, str]:
    """Return a workbook's number formats: the built-in ones, and its `own`.

    An East Asian id means a whole date in one country and only a month in another. The file does not name its
    country, so the first East Asian character set among its fonts decides. Without one, the date is whole.
    """
    character_set = next((each for each in character_sets if each in _BY_CHARACTER_SET), 0)
    # Japanese and Korean fonts draw the backslash as their currency's sign.
    if sign := _BACKSLASH_CURRENCY.get(character_set):
        own = {key: code.replace('"\\"', f'"{sign}"') for key, code in own.items()}
    return _COMMON | _BY_CHARACTER_SET.get(character_set, _DOLLARS) | own
