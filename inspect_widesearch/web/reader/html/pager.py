"""Notices a pager whose links run a script, so that a model does not take one page for the whole list."""

import re
from dataclasses import dataclass, field

from inspect_widesearch.web.reader.cuts import start_of
from inspect_widesearch.web.reader.html.styles import Attributes

_NEXT = re.compile(r"\W*(?:next(?: page)?|下一?页|下一?頁|后一?页|다음(?: ?페이지)?)\W*|[>›»]+", re.I)
_NUMBER = re.compile(r"\W?(\d{1,4})\W?")
_DOES_NOTHING = re.compile(r"\s*(?:void\s*\(?0?\)?)?;?\s*")


def script_of(attributes: Attributes) -> str | None:
    """Return the script that a link runs when it is clicked, or None if it has none."""
    href = attributes.get("href", "").strip()
    script = href[len("javascript:") :] if href.lower().startswith("javascript:") else None
    if script is None or _DOES_NOTHING.fullmatch(script):
        return attributes.get("onclick", script)
    return script


@dataclass
class Pager:
    """A pager collects the links that run a script and are labelled with a number or with "Next"."""

    numbers: dict[int, str] = field(default_factory=dict)
    """This holds the script of each link whose label is a number, by that number."""
    next_script: str | None = None

    def add(self, label: str, script: str) -> None:
        if found := _NUMBER.fullmatch(label):
            self.numbers[int(found[1])] = script
        elif _NEXT.fullmatch(label):
            self.next_script = script

    def note(self) -> str:
        """Return a note that tells the model of the further pages, or "" if the links are no pager."""
        # A slide show has a "Next" too, but no numbers and no script that names a page.
        turns_page = self.next_script is not None and (
            self.numbers or re.search(r"(?i)page|\([^)]*[1-9]", self.next_script)
        )
        counts_pages = 2 in self.numbers or any(number + 1 in self.numbers for number in self.numbers)
        if not (turns_page or counts_pages):
            return ""
        script = self.next_script or self.numbers.get(2) or next(iter(self.numbers.values()), "")
        call = "" if _DOES_NOTHING.fullmatch(script) else f": {start_of(' '.join(script.split()), 100)}"
        return (
            f"(There are more pages, but the pager's links run JavaScript and cannot be followed{call}. "
            "raw=true may show the URL that the script asks for.)"
        )
