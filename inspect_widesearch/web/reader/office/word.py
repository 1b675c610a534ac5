"""Reads Word files (docx). Mammoth turns one into HTML, which is then read as a web page is."""

import io
import zipfile

from lxml import etree

from inspect_widesearch.web.reader.html.walker import walk
from inspect_widesearch.web.reader.links import Links
from inspect_widesearch.web.reader.office.limits import MAX_WORD_BYTES, archive_within
from inspect_widesearch.web.reader.source import Source

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_SHIFT = 4
"""Text raised by this many half points is a superscript. Converters from PDF shift plain text by less."""
# Mammoth does not look into styles, and a footnote mark may be typed with the style of a real one.
_STYLE_MAP = "r[style-name='footnote reference'] => sup\nr[style-name='endnote reference'] => sup"


def matches(source: Source) -> bool:
    # Word for the web names the main part document2.xml.
    return source.has_member("word/document.xml") or source.has_member("word/document2.xml")


def read(source: Source) -> str:
    import mammoth

    archive = archive_within(source, MAX_WORD_BYTES)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as copy:
        for name in archive.namelist():
            if name.endswith((".xml", ".rels")):
                xml = archive.read(name)
                copy.writestr(name, _with_shifts_named(xml) if b":position " in xml else xml)
    description_only = mammoth.images.img_element(lambda image: {})
    html = mammoth.convert_to_html(file, convert_image=description_only, style_map=_STYLE_MAP).value
    return walk(html, Links(source.url, "utf-8")).lines.text("")


def _with_shifts_named(xml: bytes) -> bytes:
    """Return the XML with raised and lowered text marked as a superscript or a subscript.

    Mammoth recognises these only by `vertAlign`. A footnote mark that is raised by `position` would run into
    the number before it.
    """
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
    """Return by how many half points a run of text is raised."""
    position = run.find(f"{_W}rPr/{_W}position")
    height = "0" if position is None else position.get(f"{_W}val", "0")
    return 2 * float(height[:-2]) if height.endswith("pt") else float(height)
