"""Word files since 2007. Mammoth turns one into HTML, which is then read as a page is."""

import io
import zipfile

from lxml import etree

from inspect_widesearch.web.reader.html.walker import walk
from inspect_widesearch.web.reader.links import Links
from inspect_widesearch.web.reader.office.limits import MAX_WORD_BYTES, archive_within
from inspect_widesearch.web.reader.source import Source

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_SHIFT = 4
"""In half points, the least that makes a superscript. Converters from PDF shift plain text by less."""
# Mammoth does not look into styles, and a footnote mark may be typed with the style of a real one.
_STYLE_MAP = "r[style-name='footnote reference'] => sup\nr[style-name='endnote reference'] => sup"


def matches(source: Source) -> bool:
    # Word for the web names it document2.xml.
    return source.has_member("word/document.xml") or source.has_member("word/document2.xml")


def read(source: Source) -> str:
    import mammoth

    archive = archive_within(source, MAX_WORD_BYTES)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            if name.endswith((".xml", ".rels")):
                xml = archive.read(name)
                copy.writestr(name, _with_shifts_named(xml) if b":position " in xml else xml)
    description_only = mammoth.images.img_element(lambda image: {})
    html = mammoth.convert_to_html(file, convert_image=description_only, style_map=_STYLE_MAP).value
    return walk(html, Links(source.url, "utf-8")).lines.text("")


def _with_shifts_named(xml: bytes) -> bytes:
    """Mammoth knows a superscript only by `vertAlign`. One set by `position` would join its number."""
    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
    for paragraph in root.iter(f"{_W}p"):
        heights = {run: _height(run) for run in paragraph.iter(f"{_W}r") if run.findtext(f"{_W}t")}
        # A whole line may be raised, to centre it in its cell.
        level = min(heights.values(), key=abs, default=0)
        for run, height in heights.items():
            if abs(height - level) >= _SHIFT:
                shift = "superscript" if height > level else "subscript"
                etree.SubElement(run.find(f"{_W}rPr"), f"{_W}vertAlign", {f"{_W}val": shift})
    return bytes(etree.tostring(root))


def _height(run: etree._Element) -> float:
    position = run.find(f"{_W}rPr/{_W}position")
    height = "0" if position is None else position.get(f"{_W}val", "0")
    return 2 * float(height[:-2]) if height.endswith("pt") else float(height)
