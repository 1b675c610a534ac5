"""Plans one task: its history, its query, and on which kind of page each value stands."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from statistics import mean
from typing import Literal

from inspect_widesearch.synthetic.country import Country
from inspect_widesearch.synthetic.difficulty import LARGE_FACTOR, Difficulty
from inspect_widesearch.synthetic.facts import Entity, Facts, Field, text_of
from inspect_widesearch.synthetic.history import History, make_history
from inspect_widesearch.synthetic.names import Names
from inspect_widesearch.synthetic.query import Path, Query, SizeCondition
from inspect_widesearch.synthetic.rng import VERSION, Rng
from inspect_widesearch.synthetic.subjects import Subject
from inspect_widesearch.synthetic.words import Words

Home = Literal["list", "table", "file", "profile"]
"""A value stands in the lists or the news, in a second site's table, in a file, or on an asset's own page."""

ID_PREFIX = f"syn{VERSION}-"
"""Ids name the generator's version, so that an answer to an older task is never graded against new gold."""
ITEMS_IN_A_DIGEST = (5, 7)
EVENTS_IN_A_DIGEST = (3, 5)
"""A digest of events also has two items of noise, so its length does not give it away."""
_PASSING_SHARE = 0.65
"""About this share of the assets in operation meets a condition."""
_UNPUBLISHED_SHARE = 0.2
"""Of the values that are missing from the obvious page, this share stands nowhere else either."""
_HOSTS_BESIDE_OWNERS = 10


@dataclass(frozen=True, eq=False)
class Task:
    id: str
    country: Country
    subject: Subject
    history: History
    query: Query
    homes: dict[Field, Home]
    """The home of each of an asset's fields that the web states, in the order of a list's columns."""
    gaps: dict[Entity, Field]
    """For some assets, the field that their list or their news leaves out."""
    hosts: list[str]
    """These words tell the task's hosts from those of the subject's other tasks."""

    @property
    def words(self) -> Words:
        return self.country.words

    @property
    def difficulty(self) -> Difficulty:
        return self.country.difficulty

    @property
    def facts(self) -> Facts:
        return self.history.facts

    @cached_property
    def members(self) -> list[Entity]:
        """The assets that have a row in the gold."""
        return [asset for asset in self.history.assets if self.query.admits(self.facts, asset)]

    def fields_at(self, home: Home) -> list[Field]:
        return [field for field, own_home in self.homes.items() if own_home == home]

    @cached_property
    def register_name(self) -> str:
        values = {"country": self.country.name, "plural": self.subject.words["plural"]}
        return self.words.say(self.words.data["sites"]["register"], Rng(self.id, "register"), **values)

    @cached_property
    def max_calls(self) -> int:
        """The task's budget. It is rounded up to a multiple of five, to say little of the number of rows."""
        return 5 * math.ceil(self.difficulty.budget * _calls_needed(self) / 5)


def make_tasks(seed: str, country: Country, subject: Subject, count: int) -> list[Task]:
    """Return a subject's first tasks in this country. Later tasks and other subjects do not affect them."""
    words = country.words
    names = Names(words, country.difficulty.tier, Rng(country.key, subject.id, "names"))
    prefix = f"{ID_PREFIX}{seed}-{words.language}-{country.difficulty.id}-{subject.id}"
    return [_make_task(f"{prefix}-{n}", country, subject, n, names) for n in range(1, count + 1)]


def _make_task(task_id: str, country: Country, subject: Subject, number: int, names: Names) -> Task:
    rng = Rng(task_id)
    difficulty = country.difficulty
    rows = difficulty.rows * rng.between(78, 122) / 100
    if rng.chance(difficulty.large):
        rows *= LARGE_FACTOR
    has_condition = rng.chance(difficulty.conditions)
    in_operation = max(3, round(rows / _PASSING_SHARE if has_condition else rows))

    counties = country.counties_of_task(number)
    history = make_history(country, subject, counties, in_operation, names, rng)
    homes, gap_field, columns = _columns(difficulty, rng)
    query = Query(tuple(counties), history.day, columns)
    if has_condition:
        query = replace(query, condition=_condition(query, history, rng))
    gaps = {}
    for asset in history.assets:
        if gap_field and rng.chance(difficulty.gaps):
            gaps[asset] = gap_field
            if rng.chance(_UNPUBLISHED_SHARE):
                history.facts.forget(asset, gap_field)
    hosts = [names.new("host") for _ in range(len(history.owners) + _HOSTS_BESIDE_OWNERS)]
    return Task(task_id, country, subject, history, query, homes, gaps, hosts)


def _columns(difficulty: Difficulty, rng: Rng) -> tuple[dict[Field, Home], Field | None, tuple[Path, ...]]:
    """Choose the columns. Return each field's home, the field that has gaps, and the table's columns."""
    homes: dict[Field, Home] = {"size": "list"}
    if difficulty.hops or (difficulty.changes and not difficulty.register):
        homes["owner"] = "list"
    # Only a fact that never changes can stand on a page that has no date of its own.
    traits: list[Field] = ["kind", "detail"]
    unchanging: list[Field] = [*rng.shuffled(traits), "opened"]
    gap_field = unchanging.pop(0) if difficulty.gaps else None
    if gap_field:
        homes[gap_field] = "list"
    unchanging = rng.shuffled(unchanging)
    if difficulty.joins >= 1:
        homes[unchanging.pop()] = "table"
    if difficulty.joins >= 2:
        homes["figure"] = "file"
    if difficulty.joins >= 3:
        homes[unchanging.pop()] = "profile"

    hop: list[Path] = []
    if difficulty.hops == 1:
        hop = [Path(("owner", rng.pick(("office", "founded"))))]
    elif difficulty.hops == 2:
        hop = [Path(("owner", "office", "county"))]
    spare: list[Field] = [*unchanging, "town", "owner"]
    for field in rng.shuffled(spare):
        if len(homes) + len(hop) < difficulty.columns:
            homes.setdefault(field, "list")

    order: tuple[Field, ...] = ("town", "opened", "kind", "size", "detail", "figure", "owner")
    columns = (Path(("name",)), *(Path((field,)) for field in order if field in homes), *hop)
    # Every source gives the town, since it decides the county.
    published: dict[Field, Home] = {"town": "list"}
    return published | {field: homes[field] for field in rng.shuffled(homes)}, gap_field, columns


def _condition(query: Query, history: History, rng: Rng) -> SizeCondition:
    """Return a condition that most of the assets meet. Its bound is one asset's very size."""
    running = (asset for asset in history.assets if query.admits(history.facts, asset))
    sizes = [text_of(history.facts.at(asset, "size", query.day) or "0") for asset in running]
    is_lower_bound = rng.chance(0.5)
    sizes.sort(key=Decimal, reverse=is_lower_bound)
    bound = sizes[max(2, round(_PASSING_SHARE * len(sizes)) - 1)]
    return SizeCondition("at_least" if is_lower_bound else "at_most", bound)


def _calls_needed(task: Task) -> float:
    """Return a generous count of the calls that someone would need who knew just which pages to read.

    It comes from the history, so that a task has its budget before any page is written. `route.shortest_way`
    finds the real calls, and the tests compare the two.
    """
    difficulty = task.difficulty
    history = task.history
    members = set(task.members)
    owners = {task.facts.linked(asset, "owner", history.day) for asset in members}
    # Each owner and each missing value takes a search and a page. A second hop takes a page more.
    calls: float = len(owners) * {0: 0, 1: 2, 2: 3}[difficulty.hops] + 2 * len(members & task.gaps.keys())
    lists = 1 if difficulty.register else len(history.list_days)
    calls += difficulty.counties * (lists + 1) + len(history.listed_in) * lists / difficulty.page_rows
    if difficulty.register:
        # A county's second table and its file take a search and a page each, and a profile takes a page.
        profiles = len(members) if task.fields_at("profile") else 0
        return calls + 2 * difficulty.counties * min(2, difficulty.joins) + profiles

    events = [event for event in history.events if event.day <= history.day]
    inside = sum(event.entity not in history.outsiders for event in events)
    worth_reading = inside / mean(EVENTS_IN_A_DIGEST) + difficulty.counties
    noise = difficulty.noise * len(history.assets)
    digests = len(events) / mean(EVENTS_IN_A_DIGEST) + noise / mean(ITEMS_IN_A_DIGEST)
    return calls + worth_reading + digests / difficulty.hits + 2 * difficulty.counties
