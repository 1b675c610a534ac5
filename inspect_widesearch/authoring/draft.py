"""Reads and checks the draft that the builder submits, and turns it into a problem."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BaseModel, Field, StringConstraints

from inspect_widesearch.authoring.check import check_problem
from inspect_widesearch.authoring.tables import fenced_table, labels
from inspect_widesearch.authoring.topics import Topic
from inspect_widesearch.catalog.datasets.entry import Word
from inspect_widesearch.catalog.datasets.evaluation import pipeline_for
from inspect_widesearch.catalog.datasets.files import parse_object, validated
from inspect_widesearch.catalog.datasets.sealed_gold import CellText
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Column, Problem, column_name
from inspect_widesearch.web import PageError, Web

_FORMATS = r"^(name|location|text|url|int|float(:\d+)?|date(:YYYY(-MM(-DD)?)?)?|enum:.+)$"


class DraftColumn(BaseModel):
    name: Word
    format: str = Field(pattern=_FORMATS)
    sources: list[Annotated[str, StringConstraints(pattern=r"^https?://\S+$")]] = Field(min_length=1)

    def column(self, is_key: bool) -> Column:
        return pipeline_for(self.format, is_key).column(self.name, self.format)


class Draft(BaseModel):
    question: Word
    as_of: date
    columns: list[DraftColumn]
    rows: list[list[CellText]] = Field(min_length=2)
    exclusions: list[str] = []

    def problem(self, topic: Topic) -> Problem:
        columns = tuple(c.column(is_key=i < topic.key_columns) for i, c in enumerate(self.columns))
        return Problem(
            id=topic.id,
            question=with_header(self.question, [column.label for column in columns]),
            language=topic.language,
            columns=columns,
            key=tuple(column.name for column in columns[: topic.key_columns]),
            gold=tuple(tuple(cell.strip() for cell in row) for row in self.rows),
            labels={"category": topic.category},
        )

    def sourcing(self, problem: Problem) -> str:
        """Return `exhaustive_only` if the key's sources give every column, and otherwise `cross_source`."""
        listing = {url for column in self.columns[: len(problem.key)] for url in column.sources}
        return "exhaustive_only" if listing.issuperset(self.sources(problem)) else "cross_source"

    def sources(self, problem: Problem) -> list[str]:
        kept = [column for column in self.columns if column.name in labels(problem)]
        return list(dict.fromkeys(url for column in kept for url in column.sources))


class Declined(BaseModel):
    """The builder found no such set. If it could not say so, it would invent one."""

    impossible: Word


def with_header(question: str, header: list[str]) -> str:
    """Return the question with the table's header after it.

    We add the header, and not the builder, so that it always agrees with the gold.
    """
    return f"{question.strip()}\n\n{fenced_table(header)}"


def read_draft(reply: str) -> Draft | Declined:
    # Models often put a code fence or a sentence around the object.
    text = reply[max(reply.find("{"), 0) : reply.rfind("}") + 1]
    fields: dict[str, Any] = parse_object(text, parse_float=Decimal, strict=False)
    return validated(Declined, fields) if fields.get("impossible") else validated(Draft, fields)


async def require_draft(topic: Topic, reply: str, frozen: Web | None = None) -> None:
    """Raise an InputError that tells the builder what to correct, if its reply is no usable draft."""
    draft = read_draft(reply)
    if isinstance(draft, Declined):
        return
    names = [column_name(column.name) for column in draft.columns]
    if len(names) != topic.columns or len(set(names)) < len(names):
        raise InputError(f"`columns` must have exactly {topic.columns} entries, each with a name of its own.")
    for number, row in enumerate(draft.rows, 1):
        if len(row) != topic.columns or not all(map(str.strip, row)):
            raise InputError(
                f'row {number} must have {topic.columns} cells, with "/" where there is no value.'
            )
    sources = draft.sources(draft.problem(topic))
    absent = [url for url in sources if not await _has_page(frozen, url)] if frozen else []
    if absent:
        raise InputError(f"every source must be a page of the archive, and these are not: {' '.join(absent)}")
    if findings := await check_problem(draft.problem(topic), "ko", range(1, len(draft.rows) + 1)):
        raise InputError("\n".join(findings))


async def _has_page(web: Web, url: str) -> bool:
    try:
        await web.download(url)
    except PageError:
        return False
    return True
