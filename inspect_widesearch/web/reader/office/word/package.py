"""Opens the parts of a Word file, and reads the kinds of value that their XML holds."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote

from lxml import etree

Element: TypeAlias = etree._Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"

# A file that is saved as "Strict Open XML" has the same elements in other namespaces.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(wordprocessingml|officeDocument)/")
_MAIN_TYPE = re.compile(rb"(?:wordprocessingml\.(?:document|template)|ms-word\.[\w.]+)\.main\+xml")
_USUAL_MAIN = "word/document.xml"
_MEASURE = re.compile(r"(-?\d{1,9}(?:\.\d+)?)(pt|in|cm|mm|pc|pi)?")
_POINTS = {"pt": 1, "in": 72, "cm": 72 / 2.54, "mm": 7.2 / 2.54, "pc": 12, "pi": 12}


class Relationship(NamedTuple):
    kind: str
    """The kind is the last word of the relationship's type, such as "styles" or "hyperlink"."""
    target: str
    """The target is a part's name in the package, or else a URL."""


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._members = _members(archive)
        self._relationships: dict[str, dict[str, Relationship]] = {}
        mains = (each.target for each in self.relationships("").values() if each.kind == "officeDocument")
        self.main = next(mains, _USUAL_MAIN)

    def read(self, name: str) -> bytes:
        """Return a part's bytes, which are empty if the file lacks it."""
        member = self._members.get(name.lower())
        return self._archive.read(member) if member else b""

    def xml(self, name: str) -> Element:
        """Return a part's root, or an empty element if the file lacks the part."""
        xml = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", self.read(name))
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(xml or b"<missing/>", parser)

    def relationships(self, name: str) -> dict[str, Relationship]:
        """Return what a part refers to, by the ids that it uses."""
        if name in self._relationships:
            return self._relationships[name]
        folder, file = posixpath.split(name)
        found = self._relationships[name] = {}
        for each in self.xml(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = each.get("Target", "")
            if each.get("TargetMode") != "External":
                path = posixpath.join("/", folder, unquote(target).replace("\\", "/"))
                target = posixpath.normpath(path).lstrip("/")
            found[each.get("Id")] = Relationship(each.get("Type", "").rpartition("/")[2], target)
        return found

    def part_for(self, kind: str) -> str:
        """Return the name of the document's part of a kind such as "styles" or "footnotes"."""
        names = (each.target for each in self.relationships(self.main).values() if each.kind == kind)
        return next(names, f"word/{kind}.xml")


def _members(archive: zipfile.ZipFile) -> dict[str, str]:
    """Return the archive's names by their plain forms. Word ignores their case and the kind of slash."""
    return {name.replace("\\", "/").lstrip("/").lower(): name for name in archive.namelist()}


def holds_document(archive: zipfile.ZipFile) -> bool:
    members = _members(archive)
    if _USUAL_MAIN in members:
        return True
    # The main part may have any name. Word for the web calls it document2.xml.
    try:
        with archive.open(members["[content_types].xml"]) as types:
            return bool(_MAIN_TYPE.search(types.read(1_000_000)))
    except Exception:  # The part is missing, or zipfile raised one of its many errors for a damaged file.
        return False


def name_of(element: Element) -> str:
    """Return an element's name without its namespace."""
    return str(element.tag).rpartition("}")[2]


def child(element: Element | None, *path: str) -> Element | None:
    """Return the element at the end of a path of Word's own elements, such as "pPr", "numPr"."""
    for name in path:
        if element is None:
            break
        element = next(element.iterchildren(W + name), None)
    return element


def value(element: Element | None, *path: str, default: str = "") -> str:
    found = child(element, *path)
    return default if found is None else str(found.get(f"{W}val", default))


def number(element: Element | None, *path: str, default: int = 0) -> int:
    found = _MEASURE.match(value(element, *path))
    return int(float(found[1])) if found else default


def is_on(element: Element | None, *path: str) -> bool:
    """Return whether a switch such as <w:vanish/> is there and not turned off."""
    found = child(element, *path)
    return found is not None and value(found) not in ("0", "false", "off")


def points(measure: str, per_point: int) -> float:
    """Return a length in points. It names its unit, or else `per_point` of it make one point."""
    found = _MEASURE.match(measure)
    if not found:
        return 0
    return float(found[1]) * _POINTS[found[2]] if found[2] else float(found[1]) / per_point


def within(element: Element, name: str) -> Iterator[Element]:
    """Yield a table's rows or a row's cells, also those inside content controls and other wrappers."""
    for each in element:
        if each.tag == W + name:
            yield each
        elif name_of(each) in ("sdt", "sdtContent", "customXml", "ins", "moveTo"):
            yield from within(each, name)
