"""Joins a page's characters into words, its words into lines, and a line's close words into phrases."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from inspect_widesearch._util.text import HAN, KANA, remove_lone_surrogates
from inspect_widesearch.web.reader.pdf.pages import SLANTED, Glyph, Space

# Gaps are in units of the font's size.
_WORD_GAP = 0.1
_LETTER_SPACING = 0.3
"""The most by which the letters of one word are taken to be spread."""
_COLUMN_GAP = 0.75
_NUMBER_GAP = 0.42
"""Two numbers are two values at a smaller gap than words, but `1 200` is one."""

_RAISED = str.maketrans(
    "0123456789+-−()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
)
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_NUMBER = re.compile(r"[^\w\s]{0,3} ?\d[\d.,:/ –-]*[^\w\s]{0,4}[⁰-⁹¹²³ᵃ-ᶻ,]*")
_DOTS = ".·․…"
_LEADER_DOTS = 4
"""So many dots lead the eye from a label to its number. Fewer may mark a missing value."""
_PREFIX = re.compile(r"[$€£¥₩•●○■▪◦\uf000-\uf0ff]")
# Ligatures, and the radicals that Chromium and macOS write for the Chinese characters that look the same.
_LOOK_ALIKES = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")
_CONTROLS = re.compile("[\x00-\x1f\u200b\ufeff\ufffe]")
_UNNAMED_SIGN = re.compile(r"(?:[\x00-\x1f]|(?<![\ud800-\udbff])[\ud800-\udfff])(?=\.?\d)")
"""A journal's font may name no character for its minus or decimal point, which must not just vanish."""
_SYMBOL_FONT = str.maketrans("\uf02d\uf02b\uf0b1", "−+±")
"""Word writes these signs of the Symbol font as private characters."""
_UNSPACED = re.compile(f"[\u2e80-\u303f{KANA}{HAN}\uff00-\uff60]")


@dataclass(slots=True)
class Span:
    """A word, or words that follow each other on a line."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    order: int
    """When it was drawn."""
    after_space: bool = False
    """Whether a space character was drawn before it."""
    starts_cell: bool = False
    dotted_to: float | None = None
    """Where the dots end that follow it."""

    @property
    def middle(self) -> float:
        return self.baseline - self.size / 3

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


Line = list[Span]


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def words_by_turn(glyphs: list[Glyph]) -> dict[int, list[Span]]:
    words: dict[int, list[Span]] = defaultdict(list)
    for turn, run in groupby(_without_overprints(glyphs), lambda glyph: glyph.turn):
        for word in _words(list(run)):
            text = _LOOK_ALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), word.text)
            text = _UNNAMED_SIGN.sub("\ufffd", text.translate(_SYMBOL_FONT))
            # PDFium gives a rare Chinese character as two surrogates, and a broken font may give only one.
            word.text = remove_lone_surrogates(_CONTROLS.sub("", text))
            word.order = len(words[turn])
            words[turn] += [word] if word.text else []
    return words


def _without_overprints(glyphs: list[Glyph]) -> Iterator[Glyph]:
    """A font with no bold face is made bold by drawing it several times, each a little to the side."""
    drawn: dict[tuple[str, float, float], list[Glyph]] = defaultdict(list)
    last = None
    for glyph in glyphs:
        text, left, right, baseline, size, *_ = glyph
        near = drawn[text, left // 8, baseline // 8]
        # Both letters of the ligature "ff" have the same place.
        is_ligature = last and text.isalpha() and (last.left, last.baseline) == (left, baseline)
        reach = min((right - left) / 3, size / 8)
        if is_ligature or not any(
            abs(other.left - left) < reach and abs(other.baseline - baseline) < size / 8 for other in near
        ):
            # Filed under each square of 8 points in which a copy of it could start.
            for x in {(left - reach) // 8, (left + reach) // 8}:
                for y in {(baseline - size / 8) // 8, (baseline + size / 8) // 8}:
                    drawn[text, x, y].append(glyph)
            yield (last := glyph)


def _words(glyphs: list[Glyph]) -> Iterator[Span]:
    gaps = [math.inf, *((b.left - a.right) / max(a.size, b.size) for a, b in pairwise(glyphs)), math.inf]
    word, dots = None, 0
    for number, glyph in enumerate(glyphs):
        text, left, right, baseline, size, turn, space = glyph
        if word and turn == SLANTED:
            word.text += " " * bool(space) + text
            continue
        if word and abs(baseline - word.baseline) < 0.6 * word.size and left > word.left - size / 2:
            is_ligature = left == glyphs[number - 1].left
            is_close = space != Space.DRAWN and (
                is_ligature or not _parts_words(space, *gaps[number - 1 : number + 2])
            )
            if is_close and (dots < _LEADER_DOTS or text in _DOTS):
                if size < 0.9 * word.size and word.baseline - baseline > 0.15 * word.size:
                    text = text.translate(_RAISED)
                elif size < 0.9 * word.size and baseline - word.baseline > 0.1 * word.size:
                    # 101₂ must not become 1012, while CO2 is better found as it is.
                    text = text.translate(_LOWERED) if word.text[-1].isdigit() else text
                elif size * 0.9 > word.size and baseline - word.baseline > 0.15 * size:
                    word.text, word.baseline, word.size = word.text.translate(_RAISED), baseline, size
                word.text, word.right = word.text + text, max(word.right, right)
                dots = dots + 1 if text in _DOTS else 0
                continue
        if word:
            yield word
        word, dots = Span(text, left, right, baseline, size, 0, space == Space.DRAWN), 0
    if word:
        yield word


def _parts_words(space: Space, before: float, gap: float, after: float) -> bool:
    """A gap counts by how much it exceeds its neighbours, since a title's letters may all be spread."""
    spread = max(0, min((each for each in (before, after) if -0.5 < each < _LETTER_SPACING), default=0))
    if space == Space.GUESSED:
        # An italic "f" overhangs the gap that follows it.
        return spread < _WORD_GAP / 2 or gap > min(spread + _WORD_GAP, 2 * _WORD_GAP)
    return not -0.5 < gap < spread + _WORD_GAP


def mark_tight_cells(lines: list[Line]) -> None:
    """A number set to the right may be only a space's width from the next cell.

    On a page that draws its spaces, a gap with none parts cells if a word above or below starts there too.
    """
    close = [
        (number, a, b)
        for number, line in enumerate(lines)
        for a, b in pairwise(line)
        if _WORD_GAP < (b.left - a.right) / b.size < _COLUMN_GAP
        and not _UNSPACED.search(a.text[-1] + b.text[0])
    ]
    bare = [(number, word) for number, _, word in close if not word.after_space]
    if len(bare) > len(close) / 2:
        return
    for number, word in bare:
        near = (each for line in lines[max(number - 2, 0) : number + 3] for each in line if each is not word)
        word.starts_cell = any(abs(each.left - word.left) < 0.3 and not each.after_space for each in near)


def lines_of(spans: Iterable[Span]) -> list[Line]:
    """From the top down, each from left to right."""
    lines: list[Line] = []
    for span in sorted(spans, key=lambda span: span.middle):
        if lines and span.middle - lines[-1][0].middle < 0.45 * min(span.size, lines[-1][0].size):
            lines[-1].append(span)
        else:
            lines.append([span])
    return [sorted(line, key=lambda span: span.left) for line in lines]


def phrases_of(line: Line) -> Line:
    """A line's words, joined except across a gap that may part two columns."""
    phrases: Line = []
    words = _with_leaders_joined(line)
    for before, word in zip([None, *words], words, strict=False):
        if len(phrases) == 1 and _is_spread_name(phrases[0], word):
            phrases[0].text, phrases[0].right = phrases[0].text + word.text, word.right
        elif before and _is_one_phrase(before, word, starts_it=phrases[-1].text == before.text):
            # A word whose font changes may be drawn in pieces, with other words in between.
            touches = abs(word.left - before.right) < 0.08 * word.size and word.order != before.order + 1
            last = phrases[-1]
            is_raised = word.size < 0.9 * before.size and before.baseline - word.baseline > 0.15 * before.size
            text = word.text.translate(_RAISED) if is_raised else word.text
            touches &= not (last.text[-1].isdigit() and text[0].isdigit())
            last.text, last.right = last.text + " " * (not touches) + text, max(last.right, word.right)
        else:
            phrases.append(replace(word))
    return phrases


def _is_spread_name(first: Span, second: Span) -> bool:
    """Chinese tables spread a label of two characters, such as 北　京, to the width of the longer ones."""
    return (
        bool(re.fullmatch(f"[{HAN}]{{2}}", first.text + second.text))
        and second.left - first.right < 3.2 * first.size
    )


def _is_one_phrase(before: Span, word: Span, starts_it: bool) -> bool:
    gap = (word.left - before.right) / max(before.size, word.size)
    if starts_it and _PREFIX.fullmatch(before.text):
        return gap < 6  # Accounts set "$" at the left of its cell, and the amount at the right.
    if word.starts_cell:
        return False
    if gap < _NUMBER_GAP:
        return True
    return gap < _COLUMN_GAP and not (is_number(before.text) and is_number(word.text))


def _with_leaders_joined(line: Line) -> Line:
    """A label takes the dots after it as text but not as width, or it would reach into the next column."""
    words: Line = []
    for word in line:
        if words and not word.text.strip(_DOTS) and _is_leader(word, words[-1]):
            words[-1] = replace(words[-1], text=words[-1].text + word.text, dotted_to=word.right)
        elif (label := word.text.rstrip(_DOTS)) and len(word.text) - len(label) >= _LEADER_DOTS:
            share = 2 * len(label) / (len(label) + len(word.text))  # A dot is half as wide as a letter.
            words.append(
                replace(word, right=word.left + share * (word.right - word.left), dotted_to=word.right)
            )
        else:
            words.append(word)
    return words


def _is_leader(dots: Span, before: Span) -> bool:
    is_close = dots.left - (before.dotted_to or before.right) < _COLUMN_GAP * dots.size
    return len(dots.text) >= _LEADER_DOTS or (
        is_close and (len(dots.text) == 1 or not is_number(before.text))
    )


def runs_on(line: Span, after: Span, right: float) -> bool:
    """Whether a sentence goes on from one line to the next, in a column whose edge is `right`."""
    is_full = line.right > right - 2 * line.size and not line.text.endswith(("。", "：", "；"))
    return after.text[0].islower() or (is_full and bool(_UNSPACED.match(line.text[-1])))


def unwrapped(lines: Iterable[str]) -> str:
    """The lines of one cell as one."""
    text = ""
    for line in filter(None, lines):
        if is_number(text.rpartition("<br>")[2]) and is_number(line):
            text += "<br>"
        elif text and not (_UNSPACED.match(text[-1]) and _UNSPACED.match(line)):
            text += "" if text[-1] == "-" and text[-2:-1].isalnum() else " "
        text += line
    return text
