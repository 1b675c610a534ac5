"""The text that a web tool gives the model, together with where each page's own words stand in it."""

from typing import NamedTuple

from inspect_widesearch._util.credentials import hide_secrets
from inspect_widesearch.web.fetcher import PagePart


class Excerpt(NamedTuple):
    """`text[start:end]` of a tool's result is taken from the page at this URL. A hit has a title too."""

    url: str
    title: str
    start: int
    end: int


class WebResult(NamedTuple):
    """A tool's text, and its excerpts. What lies outside the excerpts is the tool's own wording."""

    text: str
    excerpts: list[Excerpt]


def format_page(part: PagePart) -> WebResult:
    """Return a part of a page as the fetch tool shows it, in the form that mcp-server-fetch has."""
    url = hide_secrets(part.url)[:1000]
    head = f"Contents of {url}:\n"
    text = head + hide_secrets(part.text)
    excerpt = Excerpt(url, "", len(head), len(text))
    if part.note:
        gap = "\n\n" if part.text else ""
        text += f"{gap}<error>{part.note}</error>"
    return WebResult(text, [excerpt])
