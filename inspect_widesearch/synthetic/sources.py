"""On which pages each cell of a task's gold stands."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from inspect_widesearch.errors import InputError
from inspect_widesearch.synthetic.facts import Register, Thing
from inspect_widesearch.synthetic.pages import Form, Kind, Mention, Page
from inspect_widesearch.synthetic.sites import written
from inspect_widesearch.synthetic.subjects import Attribute
from inspect_widesearch.synthetic.tasks import Task, tasks_of


class Source(NamedTuple):
    """A place where a page states a value of a row's thing."""

    address: str
    kind: Kind
    form: Form
    name: str
    """What the page calls the thing: its present name, or else its former one."""
    written: str
    """The value in the site's own style. A spreadsheet or a CSV file drops the thousands separators."""
    true: bool
    """Whether it is the gold's value. If not, it is outdated."""
    converted: bool
    """Whether it is in another unit than the gold's, so that its digits differ."""


def sources(problem_id: str) -> list[list[list[Source]]]:
    """For each row of the problem's gold, and each cell of that row, every place that gives it a value."""
    task = task_named(problem_id)
    found = _sources_in(task.register)
    return [
        [found.get(_key(thing, field.attribute, field.year or year), []) for field in task.fields]
        for thing, year in task.rows
    ]


def task_named(problem_id: str) -> Task:
    seed = re.match(r"syn([0-9]{1,18})_", problem_id)
    if not seed or problem_id not in tasks_of(int(seed[1])):
        raise InputError(f"{problem_id!r} is not the id of a synthetic task, such as syn0_en_001.")
    return tasks_of(int(seed[1]))[problem_id]


def _key(thing: Thing, attribute: Attribute, year: int) -> tuple[Thing, Attribute, int]:
    return thing, attribute, year if attribute.type in ("yearly", "year") else 0


@lru_cache(maxsize=64)
def _sources_in(register: Register) -> dict[tuple[Thing, Attribute, int], list[Source]]:
    found = defaultdict(list)
    for writer in written(register):
        names = {m.thing: m.written for m in reversed(writer.mentions) if m.attribute.type == "name"}
        for mention in writer.mentions:
            converted = bool(writer.unit(mention.attribute).power)
            source = _source(mention, writer.page, names[mention.thing], converted)
            found[_key(mention.thing, mention.attribute, writer.page.year)].append(source)
    return dict(found)


def _source(mention: Mention, page: Page, name: str, converted: bool) -> Source:
    true = mention.value == mention.thing.value(mention.attribute, page.year)
    return Source(page.address, page.kind, mention.form, name, mention.written, true, converted)
