"""Writes search hits as the model reads them."""

from collections.abc import Iterable

from inspect_widesearch._util.credentials import hide_secrets
from inspect_widesearch._util.text import remove_lone_surrogates
from inspect_widesearch.web.interface import Hit
from inspect_widesearch.web.reader.cuts import start_of
from inspect_widesearch.web.results import Excerpt, WebResult

NO_HITS = "No hits."
"""The result of a search that found nothing begins with these words."""
TITLE_CHARACTERS = 200
URL_CHARACTERS = 2000
SNIPPET_CHARACTERS = 4000


def format_hits(hits: Iterable[Hit], first_rank: int) -> WebResult:
    """Return search hits as a numbered list, which reads the same whichever service found them."""
    text = ""
    excerpts = []
    for rank, found in enumerate(hits, first_rank):
        hit = Hit(*map(hide_secrets, found))
        title = _shorten(one_line(hit.title), TITLE_CHARACTERS)
        url = _shorten(one_line(hit.url), URL_CHARACTERS)
        if text:
            text += "\n\n"
        text += "\n".join(filter(None, [f"{rank}. {title or '(no title)'}", url]))
        start = len(text)
        if hit.date:
            text += f"\nDate: {_shorten(one_line(hit.date), 40)}"
        # Snippets often hold tables, whose rows must stay apart. Indented, no line can pose as another hit.
        if snippet := "\n  ".join(filter(None, map(one_line, hit.snippet.splitlines()))):
            text += f"\n{_shorten(snippet, SNIPPET_CHARACTERS)}"
        excerpts.append(Excerpt(url, title, start, len(text)))
    return WebResult(text, excerpts)


def one_line(text: str) -> str:
    """Return the text on one line, and without half an emoji, which could not be sent on as JSON."""
    return " ".join(remove_lone_surrogates(text).split())


def _shorten(text: str, limit: int) -> str:
    """Cut the text to the limit, between words if there are any near, and never inside a number."""
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit - 30, limit + 1)
    return f"{start_of(text, limit if space < 0 else space).rstrip()}…"
