"""Recognises the unit or currency that a cell or a header names, in English, Chinese and Korean.

Units are told apart but never converted. A word that is not listed here, such as `visitors`, is no unit.
"""

import re
from collections import defaultdict
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from inspect_widesearch.grading.normalization.magnitudes import MAGNITUDE, header_scale


class Unit(NamedTuple):
    dimension: str
    name: str


Units = frozenset[Unit]
"""The set holds all that one spelling can mean: `pounds` is a mass or a currency. It is empty for no unit."""

NO_UNIT: Units = frozenset()

# Each string lists the spellings of one unit, with its name first. `_` stands for a space or a hyphen, which
# may be left out. Case does not matter, a plural `s` may follow, and `metre` and `litre` may end in `er`.
_SPELLINGS = {
    "length": [
        "metre m mtr 米 公尺 미터",
        "kilometre km 公里 千米 킬로미터",
        "decimetre dm 分米",
        "centimetre cm 厘米 公分 센티미터 센티",
        "millimetre mm 毫米 밀리미터",
        "micrometre μm micron 微米",
        "foot feet ft imperial_feet ′ ' ’ 英尺 呎 피트",
        'inch inches in. ′′ " ” 英寸 吋 인치',
        "yard yd 码 야드",
        "mile mi statute_mile 英里 哩 마일",
        "nautical_mile nmi nm 海里 해리",
        "fathom",
        "furlong",
        "里 华里",
        "尺",
        "丈",
    ],
    "area": [
        "square_metre m2 sq_m sq_metre 平方米 平米 제곱미터 평방미터",
        "square_kilometre km2 sq_km square_km sq_kilometre 平方公里 平方千米 제곱킬로미터 평방킬로미터",
        "hectare ha 公顷 헥타르",
        "acre ac 英亩 에이커",
        "square_mile mi2 sq_mi sq_mile 平方英里 제곱마일 평방마일",
        "square_foot square_feet ft2 sq_ft 平方英尺 제곱피트 평방피트",
        "亩",
        "평 坪",
    ],
    "volume": [
        "litre l ltr 升 公升 리터",
        "millilitre ml cc cm3 毫升 밀리리터",
        "centilitre cl",
        "decilitre dl",
        "hectolitre hl 헥토리터",
        "cubic_metre m3 kilolitre kl 立方米 세제곱미터 킬로리터",
        "cubic_foot cubic_feet ft3 cu_ft 立方英尺",
        "gallon gal us_gal us_gallon imperial_gallon 加仑 갤런",
        "barrel bbl 桶 배럴",
        "pint 品脱 파인트",
        "quart",
        "fluid_ounce fl_oz oz ounce",
    ],
    "mass": [
        "gram gramme g gm 克 公克 그램",
        "kilogram kilogramme kg kilo 公斤 千克 킬로그램",
        "milligram mg 毫克 밀리그램",
        "tonne t ton metric_ton metric_tonne mt 吨 噸 公吨 톤 미터톤",
        "kilotonne kiloton kt 킬로톤",
        "megatonne megaton mt 메가톤",
        "short_ton us_ton 短吨",
        "long_ton 长吨",
        "pound lb 磅 파운드",
        "ounce oz 盎司 온스",
        "斤 근",
    ],
    "power": [
        "watt w 瓦 瓦特 와트",
        "kilowatt kw 千瓦 킬로와트",
        "megawatt mw 兆瓦 메가와트",
        "gigawatt gw 吉瓦 기가와트",
        "terawatt tw 太瓦 테라와트",
        "horsepower hp bhp 马力 마력",
    ],
    "energy": [
        "watt_hour wh 瓦时 와트시",
        "kilowatt_hour kw_h 千瓦_时 千瓦小时 度 킬로와트_시",
        "megawatt_hour mw_h mw_hr mw_hour 兆瓦_时 兆瓦小时 메가와트_시 메가와트_아워",
        "gigawatt_hour gw_h 吉瓦_时 吉瓦小时 기가와트_시",
        "terawatt_hour tw_h 太瓦_时 테라와트_시",
        "joule j 焦耳",
        "kilojoule kj 千焦",
        "megajoule mj 兆焦",
        "gigajoule gj",
        "calorie cal kcal kilocalorie 千卡 卡路里 칼로리",
        "btu",
    ],
    "speed": ["km/h kph kmh 公里/小时 千米/小时", "mph", "m/s 米/秒", "knot kn kt 节 노트"],
    "electricity": ["volt v 伏 볼트", "kilovolt kv 千伏", "kva", "mva", "ampere amp 安培 암페어"],
    "frequency": ["hertz hz 赫兹", "kilohertz khz 千赫", "megahertz mhz 兆赫", "gigahertz ghz"],
    "temperature": ["celsius °c ° degree 摄氏度 度", "fahrenheit °f ° degree 华氏度 度"],
    "time": [
        "second sec 秒 초",
        "minute min 分钟 분",
        "hour h hr 小时 个小时 시간",
        "day d 天 日 일",
        "week wk 周 星期 주일",
        "month 个月 개월",
        "year yr 年 년 연도",
    ],
    "money": [
        "usd us$ us_dollar $ dollar 美元 美金 元 달러",
        "hkd hk$ $ dollar 港元 港币 元 달러",
        "other_dollar cad aud nzd sgd twd $ dollar 加元 澳元 元 달러",
        "eur € euro 欧元 유로",
        "gbp £ pound 英镑 파운드",
        "cny rmb ¥ yuan 人民币 元 위안",
        "jpy ¥ yen 日元 円 엔",
        "krw ₩ won 韩元 원",
        "inr ₹ rupee 卢比 루피",
        "rub ₽ rouble ruble 卢布 루블",
        "chf franc 法郎 프랑",
        "cent ¢ 美分 센트",
    ],
    "count": ["people person unit 人 人次 名 个 次 件 册 张 瓶 株 명 개 회 권 장 병 그루"],
    # These change what a number means, but `magnitudes.py` does not read them.
    "magnitude": [
        "unread dozen lakh crore quadrillion thou ths mill mio mrd bil b grand 兆 仟 佰 "
        "per_cent percentage per_mille ppm 百分之 百分点 个百分点 프로"
    ],
}
_CASE_MATTERS = {
    "mW": frozenset({Unit("power", "milliwatt")}),
    "mWh": frozenset({Unit("energy", "milliwatt_hour")}),
    "Mt": frozenset({Unit("mass", "megatonne")}),
}
_ALSO_A_MAGNITUDE = {"metre": 10**6, "millimetre": 10**6, "tonne": 10**12}
"""The symbols `m`, `mm` and `t` also stand for millions and trillions, as in the header `Viewers (m)`."""
_LENGTH_OR_MASS = re.compile(
    r"\b(?:height|length|depth|width|elevation|altitude|distance|span|diameter|thickness|rainfall|weight|mass"
    r"|tonnage)\b|[高长深宽厚重]度|海拔|身高|全长|距离|直径|重量|높이|길이|깊이|너비|고도|거리|무게|중량",
    re.IGNORECASE,
)

_GAP = r"[-. ·*]{0,2}"


def _spelling_key(spelling: str) -> str:
    return re.sub(r"[-_. ·*]", "", spelling.lower()).replace("meter", "metre").replace("liter", "litre")


def _spelling_pattern(spelling: str) -> str:
    if spelling == "in.":
        return r"in(?=\.?$|\.? ?[(,;/])"  # Anywhere else it is a preposition: `44 in 2023`.
    pattern = re.escape(spelling).replace("_", _GAP)
    pattern = pattern.replace("metre", "met(?:re|er)").replace("litre", "lit(?:re|er)")
    if not (spelling[-1].isascii() and spelling[-1].isalnum()):
        return pattern
    plural = "s?" if len(spelling) > 1 and spelling != "ha" else ""  # `120 has been reported` names no area.
    return rf"{pattern}{plural}(?![a-z\d])"


def _read_spellings() -> tuple[dict[str, Units], str]:
    """Return the meanings of each spelling, and a pattern that matches the longest spelling that it can."""
    meanings: dict[str, Units] = defaultdict(frozenset)
    spellings = set()
    for dimension, units in _SPELLINGS.items():
        for own_spellings in map(str.split, units):
            for spelling in own_spellings:
                meanings[_spelling_key(spelling)] |= {Unit(dimension, own_spellings[0])}
                spellings.add(spelling)
    longest_first = sorted(spellings, key=lambda spelling: (-len(spelling), spelling))
    return dict(meanings), "|".join(map(_spelling_pattern, longest_first))


_MEANINGS, _ANY_SPELLING = _read_spellings()
_UNIT = re.compile(rf"(?:{_ANY_SPELLING})", re.IGNORECASE)
_BEFORE_NUMBER = re.compile(r"((?:US|HK)?\$|[£€¥₩₹₽]|(?<![A-Za-z])[A-Z]{3}|人民币|百分之) ?-?$")
_YEAR_OF_FIGURES = re.compile(r"\d++ ?[年년]")
_ASIDE = re.compile(r"[(\[]([^()\[\]]{1,40})[)\]]")
# A note may also follow its number without brackets: `44, ft`, `44 in thousands`, `44-million`.
_NOTE = re.compile(rf"{_ASIDE.pattern}|(?<=\d)(?:, | (?=in )|-)([^\d()]{{1,40}})$")
_IN_THOUSANDS = re.compile(r"[×x] ?1,?000|['’]?000s?|1,?000s")
_OPENING_QUOTE = re.compile("[\"'‘“]")
_NOTE_BEGINS = re.compile(r"^(?i:(?:figures |numbers |values )?in |units?: ?|(?:单位|단위) ?:? ?)")
_COUNTED_NOUN = re.compile(r"[a-z]++|단위")


def unit_beside(before: str, after: str) -> Units:
    """Return the currency that precedes a number (`$44m`), or else the unit that follows it (`44 ft`)."""
    if found := _BEFORE_NUMBER.search(before[-12:]):
        leading = frozenset(unit for unit in _meanings(found[1]) if unit.dimension in ("money", "magnitude"))
        if leading:
            return leading
    if _OPENING_QUOTE.search(before):  # The mark that closes `"44"` does not stand for inches.
        after = after.lstrip("\"'’”")
    found = _UNIT.match(after.lstrip(" -"))
    return _meanings(found[0]) if found else NO_UNIT


class Measure(NamedTuple):
    """The magnitude and the unit that a note such as `(thousand tonnes)` gives a number."""

    scale: Decimal | None = None
    units: Units = NO_UNIT


@lru_cache(maxsize=4_096)
def noted_measure(text: str) -> Measure:
    """Return what the last note of a measure says in a cleaned header or cell, as in `Height (ft)`."""
    notes = [in_brackets or at_end for in_brackets, at_end in _NOTE.findall(text[:200])]
    measures = (_read_note(note) for note in reversed(notes))
    return next((measure for measure in measures if measure is not None), Measure())


def without_measure(header: str) -> str:
    """Return a cleaned header without its notes of a measure. Other parentheses, such as `(2023)`, stay."""
    return _ASIDE.sub(lambda aside: "" if _read_note(aside[1]) else aside[0], header)


def counted_units(label: str) -> Units:
    """Return the units that fit a column of counts: `people` always, and `hours` under `Teaching hours`."""
    words = _YEAR_OF_FIGURES.sub("", label)
    starts = (found.start() for found in re.finditer(r"(?<![A-Za-z])\w|[^\x00-\x7f]", words))
    named = (_meanings(found[0]) for start in starts if (found := _UNIT.match(words, start)))
    return _meanings("people") | {unit for units in named for unit in units if unit.dimension == "time"}


def contradict(ours: Units, theirs: Units) -> bool:
    """Return whether two spellings measure the same dimension in different units, as `ft` and `m` do."""
    same_dimension = {unit.dimension for unit in ours} & {unit.dimension for unit in theirs}
    return bool(same_dimension) and not ours & theirs


def may_hide_magnitude(units: Units, scale: Decimal | None, label: str, answers_units: Units) -> bool:
    """Return whether a bare number in these units might be meant in the magnitude `scale`.

    Tables of money and of counts often leave "in millions" to a caption. A number in `MW` is what it says.
    An `m` may mean millions, unless the column's `label` names a length or the answer gives the unit too.
    """
    if not units or any(unit.dimension in ("money", "count", "magnitude") for unit in units):
        return True
    if answers_units & units or _LENGTH_OR_MASS.search(label):
        return False
    return any(_ALSO_A_MAGNITUDE.get(unit.name, 0) == scale for unit in units)


def _read_note(aside: str) -> Measure | None:
    """Return the measure if the aside is nothing else. `converted from kW` is a remark, and gives None."""
    note = _NOTE_BEGINS.sub("", aside.strip())
    if _IN_THOUSANDS.fullmatch(note):
        return Measure(Decimal(1000))
    rest = note
    while found := MAGNITUDE.match(rest):
        rest = rest[found.end() :]
    scale = header_scale(f"({note})") if rest != note else None
    rest = rest.strip().removeprefix("of ")
    if _UNIT.fullmatch(rest):
        return Measure(scale, _meanings(rest))
    if scale and (not rest or _COUNTED_NOUN.fullmatch(rest)):
        return Measure(scale)
    return None


def _meanings(spelling: str) -> Units:
    key = _spelling_key(spelling)
    return _CASE_MATTERS.get(spelling) or _MEANINGS.get(key) or _MEANINGS.get(key.removesuffix("s"), NO_UNIT)
