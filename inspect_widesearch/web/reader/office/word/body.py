"""Writes as HTML what a Word file's pages show."""

import email
import email.policy
import io
import re
import zipfile
from dataclasses import dataclass, field
from html import escape

from w3lib.encoding import html_to_unicode

from inspect_widesearch.web.reader.office.prose.paragraphs import PAGE_NUMBER, Look, Paragraph, labelled
from inspect_widesearch.web.reader.office.prose.symbols import TICKED, UNTICKED, in_font
from inspect_widesearch.web.reader.office.prose.tables import table_html
from inspect_widesearch.web.reader.office.word.equations import linear
from inspect_widesearch.web.reader.office.word.fields import Field
from inspect_widesearch.web.reader.office.word.notes import Notes
from inspect_widesearch.web.reader.office.word.numbering import Numbering
from inspect_widesearch.web.reader.office.word.package import Element, Package, R, W, child, is_on, name_of
from inspect_widesearch.web.reader.office.word.styles import RunFormat, Styles, heading_level
from inspect_widesearch.web.reader.office.word.tables import cells_of

_UNSHOWN = {"del", "moveFrom", "pPr", "rPr", "tcPr", "sdtPr", "sdtEndPr", "sectPr"}
_CHARACTERS = {"tab": " ", "ptab": " ", "noBreakHyphen": "-"}
_TRUE = ("1", "true", "on")
_HIDDEN_SHAPE = re.compile(r"visibility\s*:\s*hidden")


class Document:
    """A document holds what all the text of a Word file shares: styles, lists and notes."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self.root = package.xml(package.main)
        self.styles = Styles(package.xml(package.part_for("styles")))
        self.numbering = Numbering(package.xml(package.part_for("numbering")), self.styles)
        self.notes = {kind: Notes(package, self.root, kind) for kind in ("footnote", "endnote")}

    def body(self) -> str:
        """Return the HTML of the main text, followed by its notes."""
        html = _Story(self, self.package.main).html(self.root)
        return html + "".join(note for notes in self.notes.values() for note in notes.html)

    def margins(self) -> list[str]:
        """Return the HTML of each header and footer that some page shows."""
        settings = self.package.xml(self.package.part_for("settings"))
        relationships = self.package.relationships(self.package.main)
        parts = []
        for reference in self.root.iter(f"{W}headerReference", f"{W}footerReference"):
            is_shown = {
                "first": is_on(reference.getparent(), "titlePg"),
                "even": is_on(settings, "evenAndOddHeaders"),
            }
            if is_shown.get(reference.get(f"{W}type"), True) and reference.get(f"{R}id") in relationships:
                parts.append(relationships[reference.get(f"{R}id")].target)
        return [_Story(self, part, is_margin=True).html(self.package.xml(part)) for part in parts]


@dataclass
class _Story:
    """A story is one flow of text, such as the main text, a note, a header or a text box."""

    document: Document
    part: str
    is_margin: bool = False
    has_headings: bool = True
    """This is false inside a table or a note, where a heading's style only sets the font."""
    blocks: list[str] = field(default_factory=list)
    paragraph: Paragraph = field(default_factory=Paragraph)
    paragraph_styles: list[Element] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    """These fields are open, the outermost first. One may reach over many paragraphs."""

    def html(self, container: Element) -> str:
        self._read_children(container)
        self._end_open_paragraph()
        return "".join(self.blocks)

    def _inner_html(self, container: Element) -> str:
        return _Story(self.document, self.part, self.is_margin, has_headings=False).html(container)

    def _target(self, relationship_id: str | None) -> str:
        found = self.document.package.relationships(self.part).get(relationship_id or "")
        return found.target if found else ""

    def _read_children(self, parent: Element) -> None:
        for element in parent:
            match name_of(element):
                case "p":
                    self._read_paragraph(element)
                case "r":
                    self._read_run(element)
                case "tbl":
                    self._end_open_paragraph()
                    self.blocks.append(table_html(cells_of(element, self._inner_html)))
                case "hyperlink":
                    self._read_field(element, f'HYPERLINK "{self._target(element.get(f"{R}id"))}"')
                case "fldSimple":
                    self._read_field(element, element.get(f"{W}instr", ""))
                case "sdt":
                    self._read_control(element)
                case "oMath" | "oMathPara":
                    self.paragraph.add_apart(linear(element))
                case "AlternateContent":
                    self._read_children(_alternative(element))
                case "altChunk":
                    self._end_open_paragraph()
                    self.blocks.append(
                        _imported(self.document.package.read(self._target(element.get(f"{R}id"))))
                    )
                case name if name not in _UNSHOWN:
                    self._read_children(element)

    def _read_paragraph(self, element: Element) -> None:
        styles = self.paragraph_styles = self.document.styles.of_paragraph(element)
        self._read_children(element)
        # Only a condition's instruction runs on. Any other lacks its end, and would hide all that follows.
        self.fields = [each for each in self.fields if each.in_result or each.kind == "IF"]
        settings = child(element, "pPr")
        if any(child(settings, "rPr", change) is not None for change in ("del", "moveFrom")):
            return  # The paragraph's end is deleted, so what is left of it opens the next paragraph.
        ends_section = child(settings, "sectPr") is not None
        if self.paragraph.is_empty and (
            ends_section or self.document.styles.of_run(settings, styles).is_hidden
        ):
            self._end_open_paragraph()
            return
        label = self.document.numbering.next_label(element, styles)
        heading = heading_level(element, styles) if self.has_headings else 0
        if label is None:
            self.blocks.append(self.paragraph.as_plain(heading=heading))
        elif label.is_bullet and not heading:
            self.blocks.append(self.paragraph.as_bulleted(label.text, label.level))
        else:
            self.blocks.append(self.paragraph.as_plain("" if label.is_bullet else label.text, heading))
        self.paragraph = Paragraph()

    def _end_open_paragraph(self) -> None:
        if self.paragraph.runs or self.paragraph.floating:
            self.blocks.append(self.paragraph.as_plain())
            self.paragraph = Paragraph()

    def _read_control(self, control: Element) -> None:
        """Read a content control. Word saves a check box's sign in it, but other programs may not."""
        self._read_children(control)
        box = control.find(f"{W}sdtPr/{{*}}checkbox")
        if box is not None and next(control.iter(f"{W}t", f"{W}sym", f"{W}delText"), None) is None:
            is_ticked = any(state in _TRUE for each in box.iterfind("{*}checked") for state in each.values())
            self._add_text(TICKED if is_ticked else UNTICKED, Look())

    def _read_field(self, element: Element, instruction: str) -> None:
        """Read a field that is one element around its result. Most lie between marks in runs instead."""
        whole = Field(instruction, in_result=True, is_element=True)
        self.fields.append(whole)
        self._read_children(element)
        self._end_field(whole, Look())

    def _end_field(self, ended: Field, look: Look | None) -> None:
        """End an open field. The look is that of its last run, or None if that run is hidden."""
        self.fields.remove(ended)
        if look is None:
            return
        if self.is_margin and ended.is_page_number:
            self._add_text(PAGE_NUMBER, look)
        elif not ended.has_result:
            self._add_text(ended.drawn(), look)

    def _add_text(self, text: str, look: Look) -> None:
        for each in self.fields:
            if not each.in_result or (self.is_margin and each.is_page_number):
                return
        for each in self.fields:
            each.has_result |= bool(text.strip())
            look = look._replace(url=each.url or look.url)
        self.paragraph.add_text(text, look)

    def _read_run(self, run: Element) -> None:
        self._read_run_content(run, self.document.styles.of_run(run, self.paragraph_styles))

    def _read_run_content(self, parent: Element, run_format: RunFormat) -> None:
        look = None if run_format.is_hidden else run_format.look()
        for element in parent:
            name = name_of(element)
            if name in ("fldChar", "instrText"):
                self._read_field_mark(element, look)
            elif look is None:
                continue
            elif name == "t":
                self._add_text(in_font(element.text or "", run_format.font), look)
            elif name == "sym":
                code = int(element.get(f"{W}char", "FFFD"), 16)
                self._add_text(in_font(chr(code), element.get(f"{W}font", run_format.font)), look)
            elif name in _CHARACTERS:
                self._add_text(_CHARACTERS[name], look)
            elif name in ("br", "cr"):
                self.paragraph.add_html("<br>")
            elif name in ("footnoteReference", "endnoteReference"):
                if self._read_note(element, self.document.notes[name.removesuffix("Reference")]):
                    look = look._replace(shift="sup")
            elif name == "ruby":
                self._read_ruby(element, look)
            elif name == "AlternateContent":
                self._read_run_content(_alternative(element), run_format)
            elif name in ("drawing", "pict", "object"):
                self._read_drawing(element)

    def _read_field_mark(self, mark: Element, look: Look | None) -> None:
        kind = mark.get(f"{W}fldCharType")
        innermost = next((each for each in reversed(self.fields) if not each.is_element), None)
        if kind == "begin":
            self.fields.append(Field(form=child(mark, "ffData")))
        elif innermost is None:
            return
        elif kind == "separate":
            innermost.in_result = True
        elif kind == "end":
            self._end_field(innermost, look)
        else:
            innermost.instruction += mark.text or ""

    def _read_note(self, reference: Element, notes: Notes) -> bool:
        """Add a note's mark, and keep its text for the end. Return whether a typed mark follows instead."""
        note_id = reference.get(f"{W}id")
        is_typed = reference.get(f"{W}customMarkFollows") in _TRUE
        mark = "" if is_typed else notes.mark(note_id)
        self.paragraph.add_html(escape(mark))
        note = notes.unread.pop(note_id, None)
        if note is not None:
            notes.html.append(
                labelled(mark, _Story(self.document, notes.part, has_headings=False).html(note))
            )
        return is_typed

    def _read_ruby(self, ruby: Element, look: Look) -> None:
        """Read text that has its pronunciation above it, as 漢(han)."""
        for base in ruby.iterchildren(f"{W}rubyBase"):
            self._read_children(base)
        for above in ruby.iterchildren(f"{W}rt"):
            self._add_text("(", look)
            self._read_children(above)
            self._add_text(")", look)

    def _read_drawing(self, drawing: Element) -> None:
        """Read the text in a picture, a shape or an embedded object, or say what is there."""
        for element in drawing:
            properties = element.find("{*}docPr")
            is_hidden = properties is not None and properties.get("hidden") in _TRUE
            if is_hidden or _HIDDEN_SHAPE.search(element.get("style", "")):
                continue
            match name_of(element):
                case "txbxContent":
                    self.paragraph.floating.append(self._inner_html(element))
                case "AlternateContent":
                    self._read_drawing(_alternative(element))
                case "docPr" if element.get("descr"):
                    self.paragraph.add_picture(element.get("descr"))
                case "imagedata":
                    self.paragraph.add_picture(drawing.get("alt", ""))
                case "textpath":
                    self.paragraph.floating.append(f"<div>{escape(element.get('string', ''))}</div>")
                case "relIds":
                    self._read_smart_art(self.document.package.xml(self._target(element.get(f"{R}dm"))))
                case "chart":
                    self.paragraph.add_apart("(chart, not read)")
                case "OLEObject":
                    what = (
                        "equation" if element.get("ProgID", "").startswith("Equation") else "embedded object"
                    )
                    self.paragraph.add_apart(f"({what}, not read)")
                case _:
                    self._read_drawing(element)

    def _read_smart_art(self, data: Element) -> None:
        for line in data.iter("{*}p"):
            text = "".join(each.text or " " for each in line.iter("{*}t", "{*}br"))
            self.paragraph.floating.append(f"<div>{escape(text)}</div>")


def _alternative(element: Element) -> Element:
    """Return one of the copies in an <mc:AlternateContent>, in which Word saves a text box twice."""
    # Only the fallback gives an emoji as text. For all else, the first copy is the fuller one.
    is_emoji = element.find("{*}Choice/{*}symEx") is not None
    return element[-1 if is_emoji else 0] if len(element) else element


def _imported(file: bytes) -> str:
    """Return the HTML of a file that Word merges in on opening. Sites that export to Word use this."""
    if file.startswith(b"PK\x03\x04"):
        return Document(Package(zipfile.ZipFile(io.BytesIO(file)))).body()
    if file.startswith(b"{\\rtf"):
        return "<div>(text in RTF, not read)</div>"
    message = email.message_from_bytes(file.lstrip(), policy=email.policy.default)
    page = message.get_body(("html",)) if "MIME-Version" in message else None
    if page is None:
        html = html_to_unicode(None, file)[1]
    else:
        payload = page.get_payload(decode=True)
        assert isinstance(payload, bytes)
        html = html_to_unicode(page["Content-Type"], payload)[1]
    return f"<div>{html}</div>"
