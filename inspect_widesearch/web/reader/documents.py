"""Turns a downloaded file into text. This is a pure function, shared by the live web and the frozen ones."""

from collections.abc import Callable
from typing import NamedTuple

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader import html, pdf, plain
from inspect_widesearch.web.reader.office import ods, word, xls, xlsx
from inspect_widesearch.web.reader.source import Source


class Kind(NamedTuple):
    """A kind of document has a name for error messages, a test that recognises it, and a reader."""

    name: str
    matches: Callable[[Source], bool]
    read: Callable[[Source], str]


KINDS = (
    Kind("PDF", pdf.matches, pdf.read),
    Kind("workbook", xlsx.matches, xlsx.read),
    Kind("workbook", xls.matches, xls.read),
    Kind("workbook", ods.matches, ods.read),
    Kind("Word file", word.matches, word.read),
    Kind("page", html.matches, html.read),
    Kind("file", plain.matches, plain.read),
)
"""The first kind that matches reads the file. Each imports its library only then, so trials start quickly."""


def read_page(
    body: bytes,
    content_type: str,
    url: str,
    *,
    raw: bool = False,
    brief: bool = True,
    abridged: dict[str, str] | None = None,
) -> str:
    """Return the document as Markdown, or raise PageError. With `raw`, HTML and other text stay as they are.

    With `brief=False` the text is meant for `find`. It includes the data in the page's scripts, and every
    link has its whole URL, so that a line can be quoted alone.

    If the dict `abridged` is given, a very long URL is cut and ends in a key, such as `…1f0c9a2e`. The whole
    URL is stored in `abridged` under that key.
    """
    source = Source(body, content_type, url, raw, brief, abridged)
    kind = next((kind for kind in KINDS if kind.matches(source)), None)
    if kind is None:
        what = f"{source.media_type[:80] or 'no declared type'}, {len(body):,} bytes"
        raise PageError(f"It is a binary file ({what}), which cannot be read as text.", "unreadable")
    try:
        text = kind.read(source)
    except PageError:
        raise
    except ImportError as error:
        raise PageError(
            f"The {kind.name} cannot be read: this image has no {error.name}.", "unreadable"
        ) from None
    except Exception as error:  # Parsers raise all kinds for a damaged file.
        message = f"The {kind.name} cannot be read: it may be damaged ({type(error).__name__})."
        raise PageError(message, "unreadable") from error
    if not text.strip():
        raise PageError(f"The {kind.name} has no text.", "unreadable")
    return text
