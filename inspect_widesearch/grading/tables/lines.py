"""Picks out the lines of a reply that hold a pipe, and splits them into cells."""

import re
from collections.abc import Iterator
from typing import NamedTuple

PIPES = "|｜│"
ASCII_PIPE = re.compile(r"\|(?<!\\\|)")  # Any but an escaped one. Looking behind second is faster.
ANY_PIPE = re.compile(rf"(?<!\\)[{PIPES}]")
SPACED_PIPE = re.compile(rf"(?<!\S)[{PIPES}]|(?<!\\)[{PIPES}](?!\S)")

_HAS_PIPE = re.compile(f"[{PIPES}]")
_ESCAPED_PIPE = re.compile(rf"\\([{PIPES}])")
_RULE = re.compile(rf"(?=[^-–—－─=]*+[-–—－─=])[-–—－─=:：+\s{PIPES}]++")
# A fence, a quotation's `>` or the brace of the prompt's template may share a line with the table.
_BEFORE_ROW = re.compile(
    rf"(?:[^{PIPES}`]*+```(?i:markdown|md)?|\s*+>(?:\s?>)*+(?=\s|[{PIPES}]))?"
    rf"[\s\ufeff\u200b]*+(?:\{{\s*+(?=[{PIPES}]))?"
)
# `1. Towns | Atlas`, `- [Towns | Atlas](…)`, `[1] Towns | Atlas` and `### Towns | Atlas`.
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
    start: int
    text: str
    gap: str
    """What parts it from the pipe line before: `none`, `blank` lines or other `text`."""
    is_rule: bool
    among_sources: bool
    """Whether it begins with a label such as `Sources:`, or stands under one with no table in between."""

    @property
    def is_item(self) -> bool:
        """Whether it is drawn as an item of a list, or as a heading."""
        return _ITEM.match(self.text) is not None

    @property
    def opens(self) -> bool:
        """Whether it begins with an outer pipe."""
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
    start, gap, index = 0, "text", 0
    outer_pipes, under_label = True, False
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
            under_label = under_label and text[0] not in PIPES and not is_table_rule(text)
            parted = "text" if raw.lstrip().startswith("```") else gap
            line = PipeLine(start, text, parted, is_table_rule(text), under_label or bool(label))
            yield line
            outer_pipes = line.opens if line.is_rule else outer_pipes
            gap = "text" if raw.rstrip().endswith("```") else "none"
        elif gap != "text":
            gap = "text" if raw.strip() else "blank"
        start, index = start + len(raw) + 1, end


def pieces(text: str, delimiter: re.Pattern[str]) -> list[str]:
    found = list(map(str.strip, delimiter.split(text)))
    return [_ESCAPED_PIPE.sub(r"\1", piece) for piece in found] if "\\" in text else found


def cells(text: str, delimiter: re.Pattern[str]) -> list[str]:
    """The pieces, less the empty ones beyond the outer pipes."""
    found = pieces(text, delimiter)
    return found[not found[0] : len(found) - (not found[-1])]


def _end_of_row(texts: list[str], index: int) -> int:
    """The index after a row's last line. A line break inside a cell leaves the row open."""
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
    before = _BEFORE_ROW.match(line)
    text = line[before.end() if before else 0 :].rstrip().removesuffix("```").rstrip()
    unbraced = text.removesuffix("}").rstrip()
    return unbraced if unbraced[-1] in PIPES else text
