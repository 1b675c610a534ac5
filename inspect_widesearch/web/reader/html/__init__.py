"""Turns HTML into Markdown. `walker` goes through the page, and the other modules each help with one job."""

import re

from inspect_widesearch.web.errors import PageError
from inspect_widesearch.web.reader.html.data import HEADING, data_in
from inspect_widesearch.web.reader.html.lines import REST
from inspect_widesearch.web.reader.html.repeats import without_repeats
from inspect_widesearch.web.reader.html.streaming import with_streamed_content
from inspect_widesearch.web.reader.html.walker import walk
from inspect_widesearch.web.reader.links import Links
from inspect_widesearch.web.reader.source import Source

# Many a site's "Export to Excel" sends a bare <table> as an .xls file.
_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|meta|table)\b", re.I)
_LITTLE = 1000
"""A page with fewer characters than this, apart from its links, may be only the frame that scripts fill."""


def matches(source: Source) -> bool:
    if source.raw or not source.is_text:
        return False
    head = source.decoded[1][:4000]
    declared = source.media_type
    return "html" in declared or bool(_START.match(head)) or (not declared and "<" in head)


def read(source: Source) -> str:
    encoding, html = source.decoded
    links = Links(source.url, encoding, source.abridged)
    page = walk(with_streamed_content(html), links)
    data = data_in(page.scripts)
    notes = [page.pager.note()]
    text = page.lines.text(page.title)
    if source.brief:
        text = without_repeats(text)
        text = links.shorten(text, len(text.partition(REST)[0]))
    if data.lines and (not source.brief or page.lines.prose_characters < _LITTLE):
        text = "\n".join((text, "", HEADING, *data.lines))
    elif data.lines:
        notes.append(data.note())
    if not text.strip():
        raise PageError("The page has no text. Scripts may build it, and raw=true shows them.", "unreadable")
    if source.brief:
        text = "\n".join((*filter(None, notes), text))
    return text.lstrip("\n")
