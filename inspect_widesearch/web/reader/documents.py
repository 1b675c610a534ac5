"""Turns a downloaded file into text. This is a pure function, shared by the live web and the frozen ones."""

from collections.abc import Callable
from typing import NamedTuple

from inspect_widesearch.web.errors import PageError, too_large
from inspect_widesearch.web.reader import html, pdf, plain
from inspect_widesearch.web.reader.office import hwp, ods, word, xls, xlsx, xml2003
from inspect_widesearch.web.reader.source import Source


class Kind(NamedTuple):
    """A kind of document has a name for error messages, a test that recognises it, and a reader."""

    name: str
    matches: Callable[[Source], bool]
    read: Callable[[Source], str]
    has_brief_form: bool = False
    """Whether the reader heeds `Source.brief`. If not, `find` searches the text that was already read."""


class Document(NamedTuple):
    text: str
    abridged: dict[str, str]
    """A very long URL is cut, and ends in a key such as `…1f0c9a2e`. This maps the key to the URL."""
    has_brief_form: bool


KINDS = (
    Kind("PDF", pdf.matches, pdf.read),
    Kind("workbook", xlsx.matches, xlsx.read),
    Kind("workbook", xls.matches, xls.read),
    Kind("workbook", ods.matches, ods.read),
    Kind("workbook", xml2003.matches, xml2003.read),
    Kind("Word file", word.matches, word.read),
    Kind("HWP file", hwp.matches, hwp.read),
    Kind("page", html.matches, html.read, has_brief_form=True),
    Kind("file", plain.matches, plain.read),
)
"""The first kind that matches reads the file. Each imports its library only then, so trials start quickly."""


MAX_CHARACTERS = 50_000_000
"""A longer text is refused, since it would be kept in the memory of the user's own process."""


def read_page(body: bytes, content_type: str, url: str, *, raw: bool = False, brief: bool = True) -> str:
    """Return the text that `read_document` gives, but with no URL abridged."""
    return _read(Source(body, content_type, url, raw, brief, None))[0]


def read_document(body: bytes, content_type: str, url: str, *, raw: bool, brief: bool) -> Document:
    """Return the document as Markdown, or raise PageError. With `raw`, HTML and other text stay as they are.

    With `brief=False` the text is meant for `find`. It includes the data in the page's scripts, and every
    link has its whole URL, so that a line can be quoted alone.

    Nothing here limits memory or time. A file from outside is read through `web.capped`.
    """
    abridged: dict[str, str] = {}
    text, kind = _read(Source(body, content_type, url, raw, brief, abridged))
    return Document(text, abridged, kind.has_brief_form)


def _read(source: Source) -> tuple[str, Kind]:
    kind = next((kind for kind in KINDS if kind.matches(source)), None)
    if kind is None:
        what = f"{source.media_type[:80] or 'no declared type'}, {len(source.body):,} bytes"
        raise PageError(f"It is a binary file ({what}), which cannot be read as text.", "unreadable")
    try:
        text = kind.read(source)
    except (PageError, MemoryError):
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
    if len(text) > MAX_CHARACTERS:
        raise too_large(f"its text has over {MAX_CHARACTERS:,} characters")
    return text, kind
