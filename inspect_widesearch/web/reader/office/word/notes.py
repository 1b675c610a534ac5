"""Numbers a Word file's footnotes or endnotes."""

from inspect_widesearch.web.reader.office.prose.numerals import lower_roman
from inspect_widesearch.web.reader.office.word.numbering import formatted
from inspect_widesearch.web.reader.office.word.package import Element, Package, W, child, number


class Notes:
    """This class holds the notes of one kind, which is "footnote" or "endnote".

    They are counted through the whole document, even where Word starts again on each page, so that a mark
    leads to one note in a text without pages.
    """

    def __init__(self, package: Package, document: Element, kind: str) -> None:
        self.part = package.part_for(f"{kind}s")
        self.unread = {note.get(f"{W}id"): note for note in package.xml(self.part)}
        self.html: list[str] = []
        self._kind = kind
        self._marks: dict[str, str] = {}
        self._settings = next(document.iter(f"{W}{kind}Pr"), None)

    def mark(self, note_id: str) -> str:
        """Return a note's mark, such as `[3]`. A note that had none yet is given the next."""
        if note_id not in self._marks:
            count = number(self._settings, "numStart", default=1) + len(self._marks)
            number_format = child(self._settings, "numFmt")
            is_roman = number_format is None and self._kind == "endnote"
            self._marks[note_id] = f"[{lower_roman(count) if is_roman else formatted(count, number_format)}]"
        return self._marks[note_id]
