"""Reads the CSV file of topics from which tasks are built."""

import hashlib
import json
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from inspect_widesearch.catalog.datasets.entry import Language, Word
from inspect_widesearch.catalog.datasets.files import read_table, validated
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import column_name

REQUIRED = ("topic", "columns", "key_columns", "language")


class Topic(BaseModel):
    model_config = ConfigDict(frozen=True)

    topic: Word
    columns: int = Field(ge=2, le=30)
    key_columns: int = Field(ge=1, le=2)
    language: Language
    category: str = ""

    @property
    def id(self) -> str:
        """Return the id of the topic's task, which does not depend on the topic's place in its file.

        The id is a hash, since it is published and must not show the topic.
        """
        text = json.dumps([self.topic, self.columns, self.key_columns, self.language])
        return f"task_{hashlib.sha256(text.encode()).hexdigest()[:8]}"


def read_topics(path: Path) -> list[Topic]:
    try:
        table = read_table(path, REQUIRED)
    except InputError as error:
        raise InputError(f"{error}\nA topics file is a CSV with the header {','.join(REQUIRED)}.") from None
    names = [column_name(label) for label in table.header]
    rows: dict[str, int] = {}
    topics = []
    for number, row in table.rows.items():
        try:
            topic = validated(
                Topic, {name: " ".join(cell.split()) for name, cell in zip(names, row, strict=True)}
            )
        except InputError as error:
            raise InputError(f"{path}, row {number}: {error}") from None
        if topic.columns <= topic.key_columns:
            raise InputError(f"{path}, row {number}: `columns` includes the key, so make it at least 3.")
        if rows.setdefault(topic.id, number) != number:
            raise InputError(f"{path}, row {number} repeats row {rows[topic.id]}. Delete one.")
        topics.append(topic)
    if not topics:
        raise InputError(f"{path} has no topics under its header. Write one on each row.")
    return topics
