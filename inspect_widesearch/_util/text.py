"""Rules about characters, numbers and Markdown tables that several packages must apply in the same way."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

# Each range is written to stand inside a regular expression's brackets, as in `f"[{HAN}]"`.
HAN = "\u3400-\u9fff"
"""Chinese characters, which Japanese and Korean texts use too."""
KANA = "\u3040-\u30ff"
"""The two Japanese syllabaries."""
HANGUL = "\uac00-\ud7a3"
"""Korean syllables in their composed form, which is how NFC and NFKC write them."""
CJK = HAN + KANA + HANGUL
"""The letters of Chinese, Japanese and Korean."""

TABLE_RULE = re.compile(r"\|(?: ?:?-+:? ?\|)+$", re.MULTILINE)
"""Matches the line under the header of a well-formed Markdown table, such as `|---|:--|`."""

_ACCENT = re.compile("[\u0300-\u036f]")
_THOUSANDS_SEPARATOR = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")


def fold_accents(text: str) -> str:
    """Return the text without accents, so that `São Tomé` becomes `Sao Tome`. Hangul stays as it is."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))


def remove_thousands_separators(text: str) -> str:
    """Return the text with `1,200` written as `1200`. The comma in a list such as `1,2` stays."""
    return _THOUSANDS_SEPARATOR.sub("", text)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]] = ()) -> str:
    """Return a Markdown table. A cell's line breaks become spaces, and its bars are escaped."""

    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(" ".join(cell.splitlines()).replace("|", r"\|") for cell in cells) + " |"

    return "\n".join(map(line, [header, ["---"] * len(header), *rows]))


def remove_lone_surrogates(text: str) -> str:
    """Return the text without halves of characters, which cannot be encoded for a request or a log.

    JSON writes an emoji as two escapes, such as `\\ud83d\\ude00`, and a text that was cut off may hold only
    the first. Two halves that stand together become their character.
    """
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
