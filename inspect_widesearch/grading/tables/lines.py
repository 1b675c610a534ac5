"""Picks out the lines of a reply that hold a pipe, and splits them into cells."""

import re
from collections.abc import Iterator
from typing import NamedTuple

PIPES = "|｜│"
# This matches a pipe that is not escaped. It is faster to match the pipe first and then look behind.
ASCII_PIPE = re.compile(r"\|(?<!\\\|)")
ANY_PIPE = re.compile(rf"(?<!\\)[{PIPES}]")
SPACED_PIPE = re.compile(rf"(?<!\S)[{PIPES}]|(?<!\\)[{PIPES}](?!\S)")

_HAS_PIPE = re.compile(f"[{PIPES}]")
_ESCAPED_PIPE = re.compile(rf"\\([{PIPES}])")
_RULE = re.compile(rf"(?=[^-–—－─=]*+[-–—－─=])[-–—－─=:：+\s{PIPES}]++")
# A code fence, a quotation's `>` or the brace of the prompt's template may share a line with the table.
_BEFORE_ROW = re.compile(
    rf"(?:[^{PIPES}`]*+```(?i:markdown|md)?|\s*+>(?:\s?>)*+(?=\s|[{PIPES}]))?"
    rf"[\s\ufeff\u200b]*+(?:\{{\s*+(?=[{PIPES}]))?"
)
# These are items: `1. Towns | Atlas`, `- [Towns | Atlas](…)`, `[1] Towns | Atlas` and `### Towns | Atlas`.
_ITEM = re.compile(
    r"(?:(?:[-*+•·–]|\d{1,3}[.)]|\*\*\d{1,3}[.)]\*\*|[a-z]\)|\(\d{1,3}\)|#{1,6}) |\d{1,3}、|[①-⑳]"
    r"|[\[【]\^?(?:[a-z]{1,10}: ?)?\d{1,3}[\]】]:?)"
    rf"\s*+[^\s{PIPES}]|\[[^\[\]]++\]\([^()]*+\)$"
)
_SOURCES = re.compile(
    r"[\s#*_>]*+(?:(?:data|key|main|primary) )?"
    r"(?:sources?|references?|citations?|bibliography|works cited"
    r"|further reading|see also|(?:foot)?notes?|links"
    r"|(?:数据|资料|信息|参考)?来源|参考(?:资料|文献|链接)?|[备附]?注|출처|참고 ?(?:자료|문헌)?)"
    r"(?: used| consulted| and \w++)?(?: ?[(（][^()（）|]*+[)）])?[*_\s]*+(?:[:：][*_\s]*+|$)",
    re.IGNORECASE,
)
_MAX_LINES_IN_ROW = 50


class PipeLine(NamedTuple):
    """A line of a reply that holds a pipe. A row with a line break inside a cell counts as one line."""

    start: int
    text: str
    gap: str
    """The gap says what lies between this line and the previous one with a pipe: `none`, `blank` or `text`.
    """
    is_rule: bool
    among_sources: bool
    """Whether the line begins with a label such as `Sources:`, or stands under one with no table between."""

    @property
    def is_item(self) -> bool:
        """Whether the line is drawn as an item of a list, or as a heading."""
        return _ITEM.match(self.text) is not None

    @property
    def opens(self) -> bool:
        """Whether the line begins with an outer pipe."""
        return self.text[0] in PIPES


def is_table_rule(line: str, table_rule: str = "") -> bool:
    """Return whether the line is a table's rule, the line under its header, in any way that models draw it.

    A rule has a pipe and a dash, and no text: `|---|:-:|`, `--- | ---`, `|-|-|`, `|===+===|`, `｜——｜`.

    Args:
        line: One line of a reply.
        table_rule: The rule of the table in which the line stands, if it has one already. In a table that
            is ruled with `|---|---|`, the line `| - | - |` is a row of absent values and not a second rule.
    """
    if _RULE.fullmatch(line) is None or _HAS_PIPE.search(line) is None:
        return False
    return "--" in line or "--" not in table_rule


def pipe_lines(reply: str) -> Iterator[PipeLine]:
    texts = reply.split("\n")
    index = 0
    start = 0  # This is where the line at `index` begins in the reply.
    gap = "text"
    outer_pipes = True  # This follows the last rule line.
    under_label = False
    while index < len(texts):
        end = _end_of_row(texts, index) if outer_pipes or gap != "none" else index + 1
        raw = "\n".join(texts[index:end])
        label = _SOURCES.match(raw)
        if label and label.end() == len(raw):
            under_label = True
        elif raw.lstrip().startswith("```"):
            under_label = False
        if _HAS_PIPE.search(raw):
            text = _trim(raw)
            is_rule = is_table_rule(text)
            if is_rule or text[0] in PIPES:
                under_label = False
            parted = "text" if raw.lstrip().startswith("```") else gap
            line = PipeLine(start, text, parted, is_rule, under_label or bool(label))
            yield line
            if line.is_rule:
                outer_pipes = line.opens
            gap = "text" if raw.rstrip().endswith("```") else "none"
        elif gap != "text":
            gap = "text" if raw.strip() else "blank"
        start += len(raw) + 1
        index = end


def pieces(text: str, delimiter: re.Pattern[str]) -> list[str]:
    """Split a line at the delimiter, and return the pieces stripped and with their pipes unescaped."""
    found = list(map(str.strip, delimiter.split(text)))
    return [_ESCAPED_PIPE.sub(r"\1", piece) for piece in found] if "\\" in text else found


def cells(text: str, delimiter: re.Pattern[str]) -> list[str]:
    """Return the line's pieces without the empty ones that lie outside its outer pipes."""
    found = pieces(text, delimiter)
    start = 0 if found[0] else 1
    end = len(found) if found[-1] else len(found) - 1
    return found[start:end]


def _end_of_row(texts: list[str], index: int) -> int:
    """Return the index after the last line of the row that begins at `index`.

    A row spans several lines if a cell holds a line break.
    """
    first = texts[index].strip()
    if first and first[0] in PIPES and first[-1] not in PIPES + "`" and not is_table_rule(first):
        for end in range(index + 1, min(len(texts), index + _MAX_LINES_IN_ROW)):
            text = texts[end].strip()
            if text.startswith("```") or (len(text) > 1 and text[0] in PIPES):
                break
            if text and text[-1] in PIPES:
                return end + 1
    return index + 1


def _trim(line: str) -> str:
    """Return the line without a code fence, a quotation's `>` or the braces of a template around it."""
    before = _BEFORE_ROW.match(line)
    text = line[before.end() if before else 0 :].rstrip().removesuffix("```").rstrip()
    unbraced = text.removesuffix("}").rstrip()
    return unbraced if unbraced[-1] in PIPES else text
