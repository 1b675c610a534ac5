"""Follows a Word file's fields. A field has an instruction, which is hidden, and a result, which is shown."""

import re
from dataclasses import dataclass

from inspect_widesearch.web.reader.office.prose.symbols import TICKED, UNTICKED, in_font
from inspect_widesearch.web.reader.office.word.package import Element, W, child, is_on, number, value

_URL = re.compile(r'\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\]\S*))', re.I)
_SYMBOL = re.compile(r'\s*SYMBOL\s+(\d{1,4})\b(?:.*\\f\s*"([^"]*)")?', re.I)
_PAGE_NUMBERS = ("PAGE", "NUMPAGES", "SECTIONPAGES")


@dataclass(eq=False)
class Field:
    instruction: str = ""
    form: Element | None = None
    """This is the <w:ffData> of a check box, a drop-down list or a text field in a form."""
    is_element: bool = False
    in_result: bool = False
    has_result: bool = False

    @property
    def kind(self) -> str:
        return "".join(self.instruction.upper().split()[:1])

    @property
    def is_page_number(self) -> bool:
        return self.kind in _PAGE_NUMBERS

    @property
    def url(self) -> str:
        found = _URL.match(self.instruction)
        return (found[1] or found[2] or "") if found else ""

    def drawn(self) -> str:
        """Return what Word draws for a field that saves no result, such as a check box."""
        box = child(self.form, "checkBox")
        if box is not None:
            state = "default" if child(box, "checked") is None else "checked"
            return TICKED if is_on(box, state) else UNTICKED
        choices = child(self.form, "ddList")
        if choices is not None:
            entries = dict(enumerate(map(value, choices.iterchildren(f"{W}listEntry"))))
            return entries.get(number(choices, "result", default=number(choices, "default")), "")
        if found := _SYMBOL.match(self.instruction):
            return in_font(chr(int(found[1])), found[2] or "")
        if self.kind == "EQ":
            return f" (equation: {self.instruction.strip()[2:].strip()}) "
        if self.kind == "MACROBUTTON":
            return "".join(self.instruction.split(maxsplit=2)[2:]).strip()
        if self.kind.startswith(("AUTONUM", "LISTNUM")):
            return " (automatic number) "
        return ""
