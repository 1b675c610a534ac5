"""Notices a pager whose links run a script, so that a model does not take one page for the whole list."""

import re
from dataclasses import dataclass, field

from inspect_widesearch.web.reader.cuts import start_of
from inspect_widesearch.web.reader.html.styles import Attributes

_NEXT = re.compile(r"\W*(?:next(?: page)?|下一?页|下一?頁|后一?页|다음(?: ?페이지)?)\W*|[>›»]+", re.I)
_NUMBER = re.compile(r"\W?(\d{1,4})\W?")
_DOES_NOTHING = re.compile(r"\s*(?:void\s*\(?0?\)?)?;?\s*")


def script_of(attributes: Attributes) -> str | None:
    """What a link runs in place of opening an address."""
    href = attributes.get("href", "").strip()
    script = href[len("javascript:") :] if href.lower().startswith("javascript:") else None
    if script is None or _DOES_NOTHING.fullmatch(script):
        return attributes.get("onclick", script)
    return script


@dataclass
class Pager:
    numbers: dict[int, str] = field(default_factory=dict)
    """The script of each link whose label is a number."""
    onward: str | None = None

    def add(self, label: str, script: str) -> None:
        if found := _NUMBER.fullmatch(label):
            self.numbers[int(found[1])] = script
        elif _NEXT.fullmatch(label):
            self.onward = script

    def note(self) -> str:
        # A slide show has a "Next" too, but no numbers and no script that names a page.
        turns_page = self.onward is not None and (
            self.numbers or re.search(r"(?i)page|\([^)]*[1-9]", self.onward)
        )
        if (
            not turns_page
            and not any(number + 1 in self.numbers for number in self.numbers)
            and 2 not in self.numbers
        ):
            return ""
        script = self.onward or self.numbers.get(2) or next(iter(self.numbers.values()), "")
        call = "" if _DOES_NOTHING.fullmatch(script) else f": {start_of(' '.join(script.split()), 100)}"
        return (
            f"(There are more pages, but the pager's links run JavaScript and cannot be followed{call}. "
            "raw=true may show the address that the script asks for.)"
        )
