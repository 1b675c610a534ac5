"""Defines the five requests that a build makes of a model. The prompts are our own."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from inspect_widesearch.authoring.tables import fenced_table, labels
from inspect_widesearch.authoring.topics import Topic
from inspect_widesearch.grading.problem import Problem

Kind = Literal["draft", "recall", "members", "cells", "rewrite"]
Role = Literal["builder", "verifier"]

ROLES: dict[Kind, Role] = {
    "draft": "builder",
    "recall": "verifier",
    "members": "verifier",
    "cells": "verifier",
    "rewrite": "builder",
}
"""This gives the model that does each kind of step, in the order in which a topic goes through them."""
WITH_TOOLS: tuple[Kind, ...] = ("draft", "members", "cells")


@dataclass(frozen=True)
class Step:
    kind: Kind
    topic: Topic
    request: str
    header: tuple[str, ...] = ()
    """The reply must hold a table with this header, if one is given."""

    def key(self, model: str, web: str | None) -> str:
        """Return the key under which this step's reply is logged and reused.

        It covers the topic, the model and the request. For a step with tools it also covers the frozen web.
        """
        archives = [web] if web and self.kind in WITH_TOOLS else []
        return hashlib.sha256(
            json.dumps([self.topic.id, model, self.request, *archives]).encode()
        ).hexdigest()


_DRAFT = """\
Write one task for a benchmark of web research. A task asks for every member of a closed set, with a table \
of facts about each. Another researcher will rebuild your table from the question alone, and the task is \
kept only where the two agree.

Topic: {topic}
Language: {language}
Columns, counting the key: {columns}
Key columns: {key_columns}

Choose a set under this topic that has a sharp boundary and about 8 to 50 members, and facts that are \
settled, public and too obscure to know by heart. The key comes first and tells the rows apart; with two \
key columns a row is a pair, such as a season and a club. Take every cell from a page that you have opened.

Submit one JSON object with these fields:
- "question": in the language above. It defines the set, says what to leave out, gives the date as of which \
the facts hold, and explains each column with its unit. It gives away no cell. It ends by asking for one \
Markdown table under the header that follows; do not write that header, which is added for you.
- "as_of": that date, as YYYY-MM-DD.
- "columns": a list of {{"name": the header in the language above, "format": …, "sources": [the addresses \
of the pages that the column came from]}}. A format is name, location, text, url, int, float, date:YYYY, \
date:YYYY-MM, date:YYYY-MM-DD or enum:A|B|C. Numbers are graded within 5%, so a rank or a code is text. \
Text must match word for word, so keep it short.
- "rows": a list of rows, each a list of one string for each column. Write "/" where no value exists.
- "exclusions": what a careless researcher might include, and why it is out. It may be empty.

If the web holds no such set for this topic, submit {{"impossible": "the reason"}} instead."""

_RECALL = """\
Answer from memory: you have no tools. Give the whole table as well as you can, with your best guess \
wherever you are unsure.

{question}"""

_MEMBERS = """\
Find every member of the set that this request describes, searching the web for yourself.

<request>
{question}
</request>

Only membership matters here. In place of the request's table, submit one with just this header:

{header}"""

_CELLS = """\
Look up the facts that this request asks for, on the web and not from memory.

<request>
{question}
</request>

The rows are given. Submit this table with its empty cells filled in, leaving empty what you cannot find:

{blank}"""

_REWRITE = """\
Some columns of this request could not be confirmed. Rewrite it so that it no longer asks for them. Keep its \
language, the set that it describes, its date and all else as they are, and do not add the table's header.

Columns to remove: {dropped}
Columns to keep: {kept}

<request>
{question}
</request>

Submit the new request and nothing else."""


def draft(topic: Topic) -> Step:
    return Step("draft", topic, _DRAFT.format(**topic.model_dump()))


def recall(topic: Topic, problem: Problem) -> Step:
    return Step("recall", topic, _RECALL.format(question=problem.question))


def members(topic: Topic, problem: Problem) -> Step:
    header = tuple(labels(problem)[: topic.key_columns])
    return Step(
        "members", topic, _MEMBERS.format(question=problem.question, header=fenced_table(header)), header
    )


def cells(topic: Topic, problem: Problem) -> Step:
    rows = [[*row[: topic.key_columns], *[""] * (len(row) - topic.key_columns)] for row in problem.gold]
    blank = fenced_table(labels(problem), rows)
    return Step("cells", topic, _CELLS.format(question=problem.question, blank=blank), tuple(labels(problem)))


def rewrite(topic: Topic, question: str, kept: Sequence[str], dropped: Sequence[str]) -> Step:
    request = _REWRITE.format(question=question, kept=" | ".join(kept), dropped=" | ".join(dropped))
    return Step("rewrite", topic, request)
