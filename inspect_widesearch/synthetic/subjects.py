"""The subjects that tasks are about, such as wind farms. Each is one file in data/subjects/."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Any

from inspect_widesearch.synthetic.words import read_data

SUBJECTS = (
    *("wind-farms", "lighthouses", "ferries", "artisans", "breweries", "trails"),
    *("radio-stations", "libraries", "nature-reserves", "festivals", "football-clubs", "apple-varieties"),
)


@dataclass(frozen=True, eq=False)
class Subject:
    """A subject in one language. wind-farms.toml explains every key of `numbers` and of `words`."""

    id: str
    numbers: dict[str, Any]
    words: dict[str, Any]

    def number(self, field: str, digits: int) -> str:
        """Return a size or a detail as the gold writes it. Its file gives ranges in whole `digits`."""
        return f"{Decimal(digits).scaleb(self.numbers[field].get('power', 0)).normalize():f}"

    def amount(self, field: str, number: str) -> str:
        """Return a size or a detail as a sentence has it, such as `1,200 seats`."""
        return str(self.words[field]["amount"]).format(n=f"{Decimal(number):,f}")


@cache
def subject_in(language: str, subject_id: str) -> Subject:
    data = _subject_file(subject_id)
    return Subject(subject_id, data["numbers"], data[language])


@cache
def _subject_file(subject_id: str) -> dict[str, Any]:
    return read_data("subjects", f"{subject_id}.toml")
