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

# Gaps are measured in units of the font's size.
_WORD_GAP = 0.1
_LETTER_SPACING = 0.3
"""The letters of one word are taken to be at most this far apart."""
_COLUMN_GAP = 0.75
_NUMBER_GAP = 0.42
"""Two numbers count as separate values from this gap on. The space in `1 200` is narrower."""

_RAISED = str.maketrans(
    "0123456789+-−()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
)
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_MARKS = "[⁰-⁾¹²³₀-₎ᵃ-ᶻʰʲʳʷʸˡˢˣⁱⁿ①-⒛⓪-⓿❶-➓㉑-㉟㊱-㊿,]"
"""These raised, lowered or circled characters mark a number's footnotes."""
_FRACTION = "[¼-¾⅐-⅞]"
_NUMBER = re.compile(rf"[^\w\s]{{0,3}} ?(?:\d[\d.,:/⁄ –-]*{_FRACTION}?|{_FRACTION})[^\w\s]{{0,4}}{_MARKS}*")
_DOTS = ".·․…"
_LEADER_DOTS = 4
"""This many dots are a leader, as in `Total .... 12`. Fewer dots may mark a missing value."""
_PREFIX = re.compile(r"[$€£¥₩•●○■▪◦\uf000-\uf0ff]")
"""A currency sign or a bullet belongs to the word after it, even across a wide gap."""
_LOOK_ALIKES = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")
"""These are ligatures, and the radicals that Chromium and macOS write for look-alike Chinese characters."""
_CONTROLS = re.compile("[\x00-\x1f\u200b\ufeff\ufffe]")
_UNNAMED_SIGN = re.compile(r"(?:[\x00-\x1f]|(?<![\ud800-\udbff])[\ud800-\udfff])(?=\.?\d)")
"""A font may map its minus sign or decimal point to no character. Dropping it would change the number."""
_SYMBOL_FONT = str.maketrans("\uf02d\uf02b\uf0b1", "−+±")
"""Word writes these signs of the Symbol font as characters of Unicode's private use area."""
_UNSPACED = re.compile(f"[\u2e80-\u303f{KANA}{HAN}\uff00-\uff60]")
"""Chinese and Japanese, with their punctuation, are written without spaces between words."""


@dataclass(slots=True)
class Span:
    """A span is a word, or a phrase of words that follow each other on a line."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    order: int
    """This is the span's position in the order in which the page draws its words."""
    after_space: bool = False
    """This is true if the file draws a space character before the span."""
    starts_cell: bool = False
    """This is true if the word starts a table's cell although little space precedes it."""
    dotted_to: float | None = None
    """If leader dots follow the span, this is the x at which they end."""

    @property
    def middle(self) -> float:
        """Return the y of the middle of the letters."""
        return self.baseline - self.size / 3

    @property
    def centre(self) -> float:
        """Return the x that is halfway between the span's ends."""
        return (self.left + self.right) / 2


Line = list[Span]


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def words_by_turn(glyphs: list[Glyph]) -> dict[int, list[Span]]:
    """Join the glyphs into words, and group the words by the direction in which they run (`Glyph.turn`)."""
    words: dict[int, list[Span]] = defaultdict(list)
    for turn, run in groupby(_without_overprints(glyphs), lambda glyph: glyph.turn):
        for word in _words(list(run)):
            text = _LOOK_ALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), word.text)
            text = _UNNAMED_SIGN.sub("\ufffd", text.translate(_SYMBOL_FONT))
            # PDFium gives a rare Chinese character as two surrogates, and a broken font may give only one.
            word.text = remove_lone_surrogates(_CONTROLS.sub("", text))
            word.order = len(words[turn])
            if word.text:
                words[turn].append(word)
    return words


def _without_overprints(glyphs: list[Glyph]) -> Iterator[Glyph]:
    """Yield the glyphs without those that only repeat an earlier one at nearly the same position.

    A font with no bold face is made bold by drawing each character several times, a little to the side.
    """
    drawn: dict[tuple[str, float, float], list[Glyph]] = defaultdict(list)
    last = None
    for glyph in glyphs:
        text, left, right, baseline, size, *_ = glyph
        near = drawn[text, left // 8, baseline // 8]
        # Both letters of the ligature "ff" have the same position.
        is_ligature = last and text.isalpha() and (last.left, last.baseline) == (left, baseline)
        reach = min((right - left) / 3, size / 8)
        if is_ligature or not any(
            abs(other.left - left) < reach and abs(other.baseline - baseline) < size / 8 for other in near
        ):
            # The glyph is filed under each square of 8 by 8 points in which a copy of it could start.
            for x in {(left - reach) // 8, (left + reach) // 8}:
                for y in {(baseline - size / 8) // 8, (baseline + size / 8) // 8}:
                    drawn[text, x, y].append(glyph)
            last = glyph
            yield glyph


def _words(glyphs: list[Glyph]) -> Iterator[Span]:
    """Join glyphs that all run in one direction into words. A run of slanted text becomes a single span."""
    # `gaps[n]` is the gap before glyph n.
    gaps = [math.inf, *((b.left - a.right) / max(a.size, b.size) for a, b in pairwise(glyphs)), math.inf]
    word = None
    trailing_dots = 0
    for number, glyph in enumerate(glyphs):
        text, left, right, baseline, size, turn, space = glyph
        if word and turn == SLANTED:
            word.text += f" {text}" if space else text
            continue
        if word and abs(baseline - word.baseline) < 0.6 * word.size and left > word.left - size / 2:
            is_ligature = left == glyphs[number - 1].left
            is_close = space != Space.DRAWN and (
                is_ligature or not _separates_words(space, *gaps[number - 1 : number + 2])
            )
            if is_close and (trailing_dots < _LEADER_DOTS or text in _DOTS):
                is_smaller = size < 0.9 * word.size
                if is_smaller and word.baseline - baseline > 0.15 * word.size:
                    text = text.translate(_RAISED)
                elif is_smaller and baseline - word.baseline > 0.1 * word.size:
                    # 101₂ must not become 1012, while CO2 is better found as it is.
                    text = text.translate(_LOWERED) if word.text[-1].isdigit() else text
                elif size * 0.9 > word.size and baseline - word.baseline > 0.15 * size:
                    # The word so far was a superscript, as the first character of ¹Source is.
                    word.text = word.text.translate(_RAISED)
                    word.baseline = baseline
                    word.size = size
                word.text += text
                word.right = max(word.right, right)
                trailing_dots = trailing_dots + 1 if text in _DOTS else 0
                continue
        if word:
            yield word
        word = Span(text, left, right, baseline, size, 0, space == Space.DRAWN)
        trailing_dots = 0
    if word:
        yield word


def _separates_words(space: Space, before: float, gap: float, after: float) -> bool:
    """Return whether `gap`, between two letters, is a space between words.

    A title's letters may all be spread, so the gap is measured against the gaps `before` and `after` it.
    """
    spread = max(0, min((each for each in (before, after) if -0.5 < each < _LETTER_SPACING), default=0))
    if space == Space.GUESSED:
        # An italic "f" overhangs the gap that follows it.
        return spread < _WORD_GAP / 2 or gap > min(spread + _WORD_GAP, 2 * _WORD_GAP)
    return not -0.5 < gap < spread + _WORD_GAP


def mark_tight_cells(lines: list[Line]) -> None:
    """Set `starts_cell` on the words that begin a table's cell after a gap no wider than a space.

    A right-aligned number may stand that close to the next cell. On a page that draws its spaces as
    characters, a gap without one separates cells if a word above or below starts at the same x.
    """
    after_small_gap = [
        (number, word)
        for number, line in enumerate(lines)
        for before, word in pairwise(line)
        if _WORD_GAP < (word.left - before.right) / word.size < _COLUMN_GAP
        and not _UNSPACED.search(before.text[-1] + word.text[0])
    ]
    without_space = [(number, word) for number, word in after_small_gap if not word.after_space]
    if len(without_space) > len(after_small_gap) / 2:
        return  # This page does not draw its spaces.
    for number, word in without_space:
        near = (each for line in lines[max(number - 2, 0) : number + 3] for each in line if each is not word)
        word.starts_cell = any(abs(each.left - word.left) < 0.3 and not each.after_space for each in near)


def lines_of(spans: Iterable[Span]) -> list[Line]:
    """Group the spans into lines. The lines run from the top down, and each from left to right."""
    lines: list[Line] = []
    for span in sorted(spans, key=lambda span: span.middle):
        if lines and span.middle - lines[-1][0].middle < 0.45 * min(span.size, lines[-1][0].size):
            lines[-1].append(span)
        else:
            lines.append([span])
    return [sorted(line, key=lambda span: span.left) for line in lines]


def phrases_of(line: Line) -> Line:
    """Join a line's words into phrases. A gap that may separate two columns ends a phrase."""
    phrases: Line = []
    words = _with_leaders_joined(line)
    for before, word in zip([None, *words], words, strict=False):
        if len(phrases) == 1 and _is_spread_name(phrases[0], word):
            phrases[0].text += word.text
            phrases[0].right = word.right
        elif before and _is_one_phrase(before, word, before_is_first=phrases[-1].text == before.text):
            phrase = phrases[-1]
            is_raised = word.size < 0.9 * before.size and before.baseline - word.baseline > 0.15 * before.size
            text = word.text.translate(_RAISED) if is_raised else word.text
            # A word whose font changes may be drawn in pieces, with other words in between.
            is_piece = abs(word.left - before.right) < 0.08 * word.size and word.order != before.order + 1
            if is_piece and not (phrase.text[-1].isdigit() and text[0].isdigit()):
                phrase.text += text
            else:
                phrase.text += f" {text}"
            phrase.right = max(phrase.right, word.right)
        else:
            phrases.append(replace(word))
    return phrases


def _is_spread_name(first: Span, second: Span) -> bool:
    """Return whether the spans are a Chinese label of two characters, such as 北 京.

    Tables spread such a label to the width of the longer ones.
    """
    return (
        bool(re.fullmatch(f"[{HAN}]{{2}}", first.text + second.text))
        and second.left - first.right < 3.2 * first.size
    )


def _is_one_phrase(before: Span, word: Span, before_is_first: bool) -> bool:
    gap = (word.left - before.right) / max(before.size, word.size)
    if before_is_first and _PREFIX.fullmatch(before.text):
        return gap < 6  # Financial tables put "$" at the left of a cell, and the amount at its right.
    if word.starts_cell:
        return False
    if gap < _NUMBER_GAP:
        return True
    return gap < _COLUMN_GAP and not (is_number(before.text) and is_number(word.text))


def _with_leaders_joined(line: Line) -> Line:
    """Attach leader dots, as in `Total .... 12`, to the label before them.

    The dots count for the label's text but not for its width, or it would reach into the next column.
    """
    words: Line = []
    for word in line:
        label = word.text.rstrip(_DOTS)
        if words and not label and _is_leader(word, words[-1]):
            words[-1] = replace(words[-1], text=words[-1].text + word.text, dotted_to=word.right)
        elif label and len(word.text) - len(label) >= _LEADER_DOTS:
            share = 2 * len(label) / (len(label) + len(word.text))  # A dot is half as wide as a letter.
            label_ends = word.left + share * (word.right - word.left)
            words.append(replace(word, right=label_ends, dotted_to=word.right))
        else:
            words.append(word)
    return words


def _is_leader(dots: Span, before: Span) -> bool:
    """Return whether a word of dots is a leader, rather than a cell that marks a missing value."""
    is_close = dots.left - (before.dotted_to or before.right) < _COLUMN_GAP * dots.size
    return len(dots.text) >= _LEADER_DOTS or (
        is_close and (len(dots.text) == 1 or not is_number(before.text))
    )


def runs_on(line: Span, after: Span, right: float) -> bool:
    """Return whether a sentence continues from `line` to `after`, in a column whose right edge is `right`."""
    is_full = line.right > right - 2 * line.size and not line.text.endswith(("。", "：", "；"))
    return after.text[0].islower() or (is_full and bool(_UNSPACED.match(line.text[-1])))


def unwrapped(lines: Iterable[str]) -> str:
    """Join the lines of one cell or paragraph into a single line.

    Two numbers are kept apart by `<br>`. No space is added within Chinese text or after a word's hyphen.
    """
    text = ""
    for line in filter(None, lines):
        if is_number(text.rpartition("<br>")[2]) and is_number(line):
            text += "<br>"
        elif text:
            is_unspaced = _UNSPACED.match(text[-1]) and _UNSPACED.match(line)
            is_hyphenated = text[-1] == "-" and text[-2:-1].isalnum()
            if not (is_unspaced or is_hyphenated):
                text += " "
        text += line
    return text
