"""Writes a document's paragraphs as HTML, and turns the finished HTML into text."""

from dataclasses import dataclass, field
from html import escape
from itertools import groupby
from typing import NamedTuple

from inspect_widesearch.web.reader.html.walker import walk
from inspect_widesearch.web.reader.links import Links
from inspect_widesearch.web.reader.office.prose.symbols import BOXES_AND_TICKS

PAGE_NUMBER = "#"
"""This stands for the page's number in a header or footer, where the saved one is that of just any page."""

_SHIFT = 2
"""Text raised by this many points is a superscript. Converters from PDF shift plain text by less."""


class Look(NamedTuple):
    """A look is the part of a run's formatting that changes what its text means."""

    shift: str = ""
    """The shift is "sup" for a superscript, "sub" for a subscript, and otherwise empty."""
    height: float = 0
    """The text is raised by this many points."""
    is_struck: bool = False
    url: str = ""


class _Run(NamedTuple):
    html: str
    look: Look | None
    """The look is None for what is not the paragraph's own text, such as a picture or a note's mark."""


@dataclass
class Paragraph:
    runs: list[_Run] = field(default_factory=list)
    floating: list[str] = field(default_factory=list)
    """This is the HTML of text boxes and the like. It follows the paragraph, so as not to split a word."""

    @property
    def is_empty(self) -> bool:
        return not any(run.html.strip() for run in self.runs)

    def add_text(self, text: str, look: Look) -> None:
        if text:
            self.runs.append(_Run(escape(text, quote=False), look))

    def add_html(self, html: str) -> None:
        self.runs.append(_Run(html, None))

    def add_apart(self, text: str) -> None:
        """Add text that must not touch its neighbours, such as an equation."""
        self.add_html(f" {escape(text)} ")

    def add_picture(self, description: str) -> None:
        self.add_html(f'<img alt="{escape(description)}">' if description else " ")

    def as_plain(self, number: str = "", heading: int = 0) -> str:
        """Return the paragraph's HTML after its automatic number. `heading` is from 1, or 0 for body text."""
        tag = f"h{min(heading, 6)}" if heading else "div"
        return f"<{tag}>{escape(number)}{self._inline()}</{tag}>{''.join(self.floating)}"

    def as_bulleted(self, bullet: str, level: int) -> str:
        """Return the paragraph's HTML as an item of a list. A bullet that says something is kept."""
        is_worded = len(bullet) > 1 and any(map(str.isalnum, bullet))
        if is_worded or bullet in BOXES_AND_TICKS or self.is_empty:
            return self.as_plain(f"{bullet} ")
        depth = level + 1
        return f"{'<ul>' * depth}<li>{self._inline()}</li>{'</ul>' * depth}{''.join(self.floating)}"

    def _inline(self) -> str:
        # A whole line may be raised, to centre it in its cell.
        heights = (run.look.height for run in self.runs if run.look and run.html.strip())
        baseline = min(heights, key=abs, default=0)
        pieces = []
        for url, linked in groupby(self.runs, lambda run: run.look.url if run.look else ""):
            html = ""
            # An editor splits runs anywhere, and the "-" and "3" of one exponent must stay together.
            for tags, runs in groupby(linked, lambda run: _tags(run.look, baseline)):
                text = "".join(run.html for run in runs)
                for tag in tags if text.strip() else ():
                    text = f"<{tag}>{text}</{tag}>"
                html += text
            pieces.append(f'<a href="{escape(url)}">{html}</a>' if url else html)
        return "".join(pieces)


def _tags(look: Look | None, baseline: float) -> list[str]:
    if look is None:
        return []
    shift = look.shift
    if not shift and abs(look.height - baseline) >= _SHIFT:
        shift = "sup" if look.height > baseline else "sub"
    return [tag for tag in (shift, "s" if look.is_struck else "") if tag]


def labelled(label: str, html: str) -> str:
    """Return paragraphs with a label, such as a footnote's mark, at the start of the first."""
    opening = "<div>" if html.startswith("<div>") else ""
    return f"<div>{opening}{escape(label)} {html.removeprefix(opening)}</div>"


def as_text(body: str, margins: list[str], url: str) -> str:
    """Return a document as Markdown. `margins` is the HTML of its headers and footers, which come last."""

    def text_of(html: str) -> str:
        return walk(html, Links(url, "utf-8")).lines.text("")

    text = text_of(body)
    worded = [margin for margin in dict.fromkeys(map(text_of, margins)) if any(map(str.isalnum, margin))]
    if worded:
        text += "\n\n# Page headers and footers\n" + "\n\n".join(worded)
    return text.lstrip("\n")
