"""Word files since 2007. Mammoth turns one into HTML, which is then read as a page is."""

import io

from inspect_widesearch.web.reader.html.walker import walk
from inspect_widesearch.web.reader.links import Links
from inspect_widesearch.web.reader.office.limits import MAX_WORD_BYTES, archive_within
from inspect_widesearch.web.reader.source import Source


def matches(source: Source) -> bool:
    # Word for the web names it document2.xml.
    return source.has_member("word/document.xml") or source.has_member("word/document2.xml")


def read(source: Source) -> str:
    import mammoth

    archive_within(source, MAX_WORD_BYTES)
    description_only = mammoth.images.img_element(lambda image: {})
    html = mammoth.convert_to_html(io.BytesIO(source.body), convert_image=description_only).value
    return walk(html, Links(source.url, "utf-8")).lines.text("")
