"""Writes as HTML what the sections of an HWPX file show."""

import re
from html import escape

from lxml import etree

from inspect_widesearch.web.reader.office.hwp.header import Element, Header, formatted, integer
from inspect_widesearch.web.reader.office.hwp.tables import cells_of
from inspect_widesearch.web.reader.office.prose.numerals import series
from inspect_widesearch.web.reader.office.prose.paragraphs import PAGE_NUMBER, Look, Paragraph, labelled
from inspect_widesearch.web.reader.office.prose.symbols import TICKED, UNTICKED, in_font, is_symbol
from inspect_widesearch.web.reader.office.prose.tables import table_html

_CHARACTERS = {"tab": " ", "nbSpace": " ", "fwSpace": " "}
_UNSHOWN = {"hiddenComment", "linesegarray", "shapeComment", "caption"}
# Hancom's fonts have signs of their own: the numbers to 20 in a white or a black box, and title brackets.
_HANCOM_SIGNS = str.maketrans(
    series("\U000f02b1", 20) + series("\U000f02ce", 20) + "\U000f0854\U000f0855",
    series("①", 20) * 2 + "《》",
)
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")


class Document:
    """A document reads sections in their order, and collects their notes, headers and footers."""

    def __init__(self, header: Header) -> None:
        self.notes: list[str] = []
        self.margins: list[str] = []
        self._header = header
        self._outline_id = ""
        self._is_deleted = False
        """This is true between the marks around a tracked deletion, which may be paragraphs apart."""
        self._links: dict[str, str] = {}
        """These are the URLs of the open links, by the ids of their fields."""

    def html(self, container: Element, has_headings: bool = True) -> str:
        """Return the HTML of the paragraphs in a section or a <hp:subList>."""
        return "".join(self._paragraph_html(each, has_headings) for each in container.iterfind("{*}p"))

    def _inner_html(self, owner: Element) -> str:
        """Return the HTML of the text in a cell, a caption, a note or a text box."""
        outer_links = self._links
        self._links = {}
        html = "".join(self.html(each, has_headings=False) for each in owner.iterfind("{*}subList"))
        self._links = outer_links
        return html

    def _paragraph_html(self, element: Element, has_headings: bool) -> str:
        for section in element.iterfind("{*}run/{*}secPr"):
            self._outline_id = section.get("outlineShapeIDRef", "")
        paragraph = Paragraph()
        for run in element.iterfind("{*}run"):
            self._read_children(run, paragraph, self._header.looks.get(run.get("charPrIDRef"), Look()))
        if self._is_deleted and paragraph.is_empty:
            return ""
        label = self._header.next_label(element, self._outline_id)
        if label is None:
            return paragraph.as_plain()
        if label.kind == "BULLET":
            return paragraph.as_bulleted(_shown(label.text), label.level)
        is_heading = label.kind == "OUTLINE" and has_headings
        return paragraph.as_plain(f"{_shown(label.text)} ", label.level + 1 if is_heading else 0)

    def _read_children(self, parent: Element, paragraph: Paragraph, look: Look) -> None:
        for element in parent:
            name = etree.QName(element).localname
            if name == "t":
                self._read_text(element, paragraph, look)
            elif name in ("deleteBegin", "deleteEnd"):
                self._is_deleted = name == "deleteBegin"
            elif name == "fieldEnd":
                self._links.pop(element.get("beginIDRef"), None)
            elif name == "ctrl":
                self._read_children(element, paragraph, look)
            elif name not in _UNSHOWN and not self._is_deleted:
                self._read_object(element, name, paragraph, look)

    def _read_text(self, text: Element, paragraph: Paragraph, look: Look) -> None:
        self._add_text(text.text, paragraph, look)
        for mark in text:
            name = etree.QName(mark).localname
            if name in ("deleteBegin", "deleteEnd"):
                self._is_deleted = name == "deleteBegin"
            elif name == "lineBreak" and not self._is_deleted:
                paragraph.add_html("<br>")
            self._add_text(_CHARACTERS.get(name, "") + (mark.tail or ""), paragraph, look)

    def _add_text(self, text: str | None, paragraph: Paragraph, look: Look) -> None:
        if text and not self._is_deleted:
            paragraph.add_text(_shown(text), look._replace(url=next(iter(self._links.values()), "")))

    def _read_object(self, element: Element, name: str, paragraph: Paragraph, look: Look) -> None:
        match name:
            case "tbl":
                self._read_table(element, paragraph)
                return
            case "footNote" | "endNote":
                self._read_note(element, paragraph, is_endnote=name == "endNote")
            case "header" | "footer":
                self.margins.append(self._inner_html(element))
            case "autoNum":
                paragraph.add_text(_automatic_number(element), look)
            case "fieldBegin":
                if element.get("type") == "HYPERLINK":
                    self._links[element.get("id")] = _url(element)
            case "switch":
                # Each branch shows the same thing, for another version of Hangul.
                for branch in element[:1]:
                    self._read_children(branch, paragraph, look)
            case "drawText":
                paragraph.floating.append(self._inner_html(element))
            case "dutmal":
                self._add_text(
                    f"{element.findtext('{*}mainText', '')}({element.findtext('{*}subText', '')})",
                    paragraph,
                    look,
                )
            case (
                "compose"
                | "equation"
                | "checkBtn"
                | "radioBtn"
                | "edit"
                | "comboBox"
                | "textart"
                | "chart"
                | "ole"
            ):
                paragraph.add_apart(_shown(_described(element, name)))
            case _:
                self._read_children(element, paragraph, look)
        paragraph.floating += map(self._inner_html, element.iterfind("{*}caption"))

    def _read_table(self, table: Element, paragraph: Paragraph) -> None:
        before = after = ""
        for caption in table.iterfind("{*}caption"):
            if caption.get("side") in ("TOP", "LEFT"):
                before = self._inner_html(caption)
            else:
                after = self._inner_html(caption)
        html = before + table_html(cells_of(table, self._inner_html)) + after
        if table.find("{*}pos[@treatAsChar='0']") is None:
            paragraph.add_html(html)
        else:
            paragraph.floating.append(html)

    def _read_note(self, note: Element, paragraph: Paragraph, is_endnote: bool) -> None:
        """Add a note's mark, and keep its text for the end."""
        saved = note.find(".//{*}autoNum")
        number = note.get("number", "") if saved is None else _numeral(saved)
        # Hangul marks both kinds of note as "1)".
        mark = f"[미주 {number}]" if is_endnote else f"[{number}]"
        paragraph.add_html(escape(mark))
        self.notes.append(labelled(mark, self._inner_html(note)))


def _shown(text: str) -> str:
    """Return the text with Unicode's characters for Hancom's own. Hangul draws symbols in Wingdings."""
    text = _PRIVATE_USE.sub(
        lambda found: in_font(found[0], "Wingdings") if is_symbol(found[0]) else found[0], text
    )
    return text.translate(_HANCOM_SIGNS)


def _numeral(automatic: Element) -> str:
    """Return the saved number of a table, a figure or a note, in its format."""
    settings = automatic.find("{*}autoNumFormat")
    number_format = "" if settings is None else settings.get("type", "")
    if number_format == "USER_CHAR":
        return str(settings.get("userChar", ""))
    return formatted(integer(automatic, "num"), number_format)


def _automatic_number(automatic: Element) -> str:
    kind = automatic.get("numType")
    if kind in ("FOOTNOTE", "ENDNOTE"):
        return ""  # A note's mark is already written before its text.
    if kind in ("PAGE", "TOTAL_PAGE"):
        return PAGE_NUMBER
    settings = automatic.find("{*}autoNumFormat")
    around = {} if settings is None else settings.attrib
    return f"{around.get('prefixChar', '')}{_numeral(automatic)}{around.get('suffixChar', '')}"


def _url(link: Element) -> str:
    """Return a link's URL, which is saved as in `https\\://example.org;1;0;0;`."""
    command = link.findtext("{*}parameters/{*}stringParam[@name='Command']", "")
    target = re.split(r"(?<!\\);", command)[0]
    url = re.sub(r"\\(.)", r"\1", target)
    return url if url.lower().startswith(("http://", "https://")) else ""


def _described(element: Element, name: str) -> str:
    """Return the text for an object that is drawn rather than typed."""
    match name:
        case "compose":
            # Characters are set over each other, most often to put a number in a circle.
            return f"({element.get('composeText') or element.text or ''})"
        case "equation":
            return f"(equation: {element.findtext('{*}script', '').strip()})"
        case "checkBtn" | "radioBtn":
            return f"{TICKED if element.get('value') == 'CHECKED' else UNTICKED} {element.get('caption', '')}"
        case "edit":
            return str(element.findtext("{*}text", ""))
        case "comboBox":
            first = element.find("{*}listItem")
            return str(element.get("selectedValue") or ("" if first is None else first.get("value", "")))
        case "textart":
            return re.sub("[␍␊]", " ", element.get("text", ""))
    return "(chart, not read)" if name == "chart" else "(embedded object, not read)"
