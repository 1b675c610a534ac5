"""Finds a short way from a task's question to its gold, from the mentions that the pages record.

The way fetches only URLs that a search or a link has shown, and searches only for words that the question or
a fetched page has given. It is short because it knows which pages matter, as no agent does.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple

from inspect_widesearch._util.text import markdown_table
from inspect_widesearch.synthetic.facts import Entity, Facts, Field, Value, text_of
from inspect_widesearch.synthetic.pages import Mention, Page
from inspect_widesearch.synthetic.question import problem_of
from inspect_widesearch.synthetic.task import Task
from inspect_widesearch.synthetic.web import LanguageWeb

Need = tuple[Entity, Field]
"""A need is one fact that has to be read, as it was on the day in question."""


class Call(NamedTuple):
    tool: str
    arguments: dict[str, Any]


class Route(NamedTuple):
    steps: list[list[Call]]
    """The calls of one step do not depend on each other."""
    pages: list[Page]

    @property
    def calls(self) -> int:
        return sum(map(len, self.steps))

    def up_to(self, calls: int) -> "Route":
        """Return the part of the way that so many calls cover."""
        steps = []
        for step in self.steps:
            if calls > 0:
                steps.append(step[:calls])
            calls -= len(step)
        fetches = sum(call.tool == "fetch" for step in steps for call in step)
        return Route(steps, self.pages[:fetches])


def answer_from(task: Task, pages: Sequence[Page]) -> str:
    """Return the table of a reader who has read just these pages, and has understood every sentence.

    Its rows come in the order in which the pages first name them.
    """
    query = task.query
    known = learnt_from(mention for page in pages for mention in page.mentions)
    named = dict.fromkeys(mention.entity for page in pages for mention in page.mentions)
    rows = [query.row(known, asset) for asset in named if query.admits(known, asset)]
    return markdown_table(
        [column.header(task.words, task.subject, query.day) for column in query.columns], rows
    )


def learnt_from(mentions: Iterable[Mention]) -> Facts:
    known = Facts()
    for mention in mentions:
        known.add(mention.entity, mention.field, mention.value, mention.since)
    return known


class _Reading(Facts):
    """A view of the truth that notes which of its facts are read."""

    def __init__(self, truth: Facts) -> None:
        self._truth = truth
        self.read: dict[Need, None] = {}

    def at(self, entity: Entity, field: Field, day: date) -> Value | None:
        value = self._truth.at(entity, field, day)
        if value is not None:
            self.read[entity, field] = None
        return value


def shortest_way(task: Task, web: LanguageWeb) -> Route:
    """Return a way to the gold. It is found greedily, so a still shorter one may exist.

    Raises:
        LookupError: A fact that the gold needs is on no page that can be reached, so the task is unsound.
    """
    return _Walk(task, web).route()


class _Walk:
    def __init__(self, task: Task, web: LanguageWeb) -> None:
        self.task = task
        self.engine = web.engine
        self.gives = {page: self._needs_met_by(page) for page in web.pages_about(task)}
        self.by_url = {page.url: page for page in self.gives}
        self.read: list[Page] = []
        self.in_reach: dict[Page, None] = {}
        self.steps: list[list[Call]] = []
        self.next_page = dict.fromkeys(_first_queries(task), 1)
        """For each query that the reader could think of by now, the next page of its hits."""
        self.results: dict[tuple[str, int], list[Page]] = {}

    def _needs_met_by(self, page: Page) -> set[Need]:
        """Return the facts that the page states as they still were on the day in question."""
        day = self.task.query.day
        met = set()
        for entity, field, _, since, _ in page.mentions:
            last_change = self.task.facts.since(entity, field, day)
            if last_change and last_change <= since <= day:
                met.add((entity, field))
        return met

    def route(self) -> Route:
        while needs := self._open_needs():
            wanted = self._cover(needs)
            reachable = [page for page in wanted if page in self.in_reach]
            if reachable:
                self._fetch(reachable)
            else:
                self._search(wanted)
        return Route(self.steps, self.read)

    def _open_needs(self) -> set[Need]:
        """Return what is still to be read of the gold's rows, and of rows that wrongly seem to belong."""
        task = self.task
        query = task.query
        known = learnt_from(mention for page in self.read for mention in page.mentions)
        truth = _Reading(task.facts)
        for asset in task.history.assets:
            if query.admits(task.facts, asset):
                query.admits(truth, asset)
                query.row(truth, asset)
            elif query.admits(known, asset):
                query.admits(truth, asset)
            else:
                continue
            # Only the report of a renaming shows that two names are one asset's.
            if not task.difficulty.register:
                truth.at(asset, "former_name", query.day)
        return set(truth.read).difference(*(self.gives[page] for page in self.read))

    def _cover(self, needs: set[Need]) -> list[Page]:
        """Return few pages that together meet the needs. Of two equal pages, one in reach is preferred."""
        useful = [page for page, gives in self.gives.items() if not needs.isdisjoint(gives)]
        chosen = []
        while needs:
            best = max(
                useful, key=lambda page: (len(self.gives[page] & needs), page in self.in_reach), default=None
            )
            if best is None or needs.isdisjoint(self.gives[best]):
                lacking = sorted(f"the {field} of {entity.name}" for entity, field in needs)
                raise LookupError(f"In {self.task.id}, no page gives {lacking[0]}.")
            chosen.append(best)
            needs = needs - self.gives[best]
        return chosen

    def _fetch(self, pages: list[Page]) -> None:
        self.steps.append([Call("fetch", {"url": page.url}) for page in pages])
        self.read += pages
        for page in pages:
            self.in_reach |= {self.by_url[url]: None for url in page.links()}
            for name in _names_on(page):
                self.next_page.setdefault(f'"{name}"', 1)

    def _search(self, wanted: list[Page]) -> None:
        """Make the search that shows most of the wanted pages. If none shows any, follow or page on."""
        found = {query: self._hits(query, page) for query, page in self.next_page.items()}
        found = {query: hits for query, hits in found.items() if hits}
        if not found:
            raise LookupError(f"In {self.task.id}, no search leads to {wanted[0].url}.")
        query = max(found, key=lambda query: sum(page in wanted for page in found[query]))
        arguments = {"query": query, "count": self.task.difficulty.hits, "page": self.next_page[query]}
        self.steps.append([Call("web_search", arguments)])
        self.next_page[query] += 1
        self.in_reach |= dict.fromkeys(found[query])

    def _hits(self, query: str, page: int) -> list[Page]:
        if (query, page) not in self.results:
            difficulty = self.task.difficulty
            stop = page * difficulty.hits
            ranked = self.engine.ranked(query, difficulty.query_words, stop - difficulty.hits, stop)
            self.results[query, page] = [hit for hit in ranked if hit in self.gives]
        return self.results[query, page]


def _first_queries(task: Task) -> list[str]:
    """Return the queries that can be made from the question's own words, which may lack the plural."""
    counties = [county.name for county in task.query.counties]
    plural = task.subject.words["plural"]
    topic = plural if plural in problem_of(task).question else task.subject.words["noun"]
    if not task.difficulty.clutter:
        # The search tool of such a world does not tell the model of quotation marks.
        with_topic = [f"{county} {topic}" for county in counties]
    elif topic == plural:
        with_topic = [f'"{county}" "{topic}"' for county in counties]
    else:
        # A word matches its plural, but a phrase such as "ferry" does not match "ferries".
        with_topic = [f'"{county}" {topic}' for county in counties]
    return [*with_topic, *(f'"{county}"' for county in counties)]


def _names_on(page: Page) -> Iterator[str]:
    """Yield the names of the assets, companies and towns that the page writes out."""
    for mention in page.mentions:
        if mention.written and (mention.field == "name" or isinstance(mention.value, Entity)):
            yield text_of(mention.value)
