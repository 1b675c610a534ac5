"""Scripted agents on the synthetic web, for the tests and the benchmarks. All use only the two tools."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from typing import NamedTuple
from urllib.parse import urljoin

from inspect_widesearch import load_problems
from inspect_widesearch._util.text import markdown_table
from inspect_widesearch.grading import grade
from inspect_widesearch.synthetic import World, synthetic_web
from inspect_widesearch.synthetic.question import problem_of
from inspect_widesearch.synthetic.route import answer_from, shortest_way
from inspect_widesearch.synthetic.web import download_of
from inspect_widesearch.web import Session

SAMPLE = World(0, subjects=("trails",))
"""Eighteen tasks of the standard set on a web of their own, which is quick to write."""


class Trial(NamedTuple):
    answer: str
    calls: int
    shown: list[str]
    """The text of each call's result."""


def pages_about(world, task):
    return synthetic_web(world).in_language(task.words.language).pages_about(task)


def way_of(world, task):
    return shortest_way(task, synthetic_web(world).in_language(task.words.language))


async def walk(world, task):
    """Follow the task's shortest way with the real tools, and assert that an agent could have done so.

    Each URL and each word of a query must have been shown by an earlier step, and each value that the answer
    rests on must be in the text that one call of fetch returned.
    """
    session = Session(synthetic_web(world))
    tools = {"web_search": session.search, "fetch": session.fetch}
    route = way_of(world, task)
    pages = {page.url: page for page in route.pages}
    shown = []
    urls = set()
    question = problem_of(task).question
    for step in route.steps:
        known = "\n".join([question, *shown])
        known_urls = set(urls)
        for tool, arguments in step:
            text = await tools[tool](**arguments)
            shown.append(text)
            if tool == "web_search":
                phrases = re.findall(r'"(.+?)"', arguments["query"])
                words = arguments["query"].replace('"', " ").split()
                urls |= set(re.findall(r"^https://\S+$", text, re.M))
                assert all(word in known for word in [*phrases, *words]), task.id
                continue
            page = pages[arguments["url"]]
            assert page.url in known_urls
            urls |= {urljoin(page.url, link) for link in re.findall(r"\]\((\S+?)\)", text)}
            text = _squeezed(text)
            assert all(_squeezed(mention.written) in text for mention in page.mentions), page.url
    return Trial(answer_from(task, route.pages), route.calls, shown)


def _squeezed(text):
    """A PDF's reader may change the spaces between words, and a workbook has no thousands separators."""
    return re.sub(r"[\s,]", "", text)


def as_table(problem, rows):
    return markdown_table([column.label for column in problem.columns], rows) + "\n"


async def item_f1(problem, answer):
    return (await grade(problem, answer)).metrics["item_f1"]


async def score_of_lists_alone(world, task):
    """Return the item F1 of a reader who understands every page but the news."""
    lists = [page for page in pages_about(world, task) if not is_news(task, page)]
    return await item_f1(problem_of(task), answer_from(task, lists))


async def score_of_the_best_page(world, task):
    """Return the highest item F1 that any one page gives."""
    pages = sorted(pages_about(world, task), key=lambda page: len(page.mentions))[-5:]
    return max([await item_f1(problem_of(task), answer_from(task, [page])) for page in pages])


def is_news(task, page):
    is_prose = all(isinstance(block, str) for block in page.blocks)
    return not task.difficulty.register and is_prose and page.day is not None


class Memory:
    """Learns the gold of other seeds, and answers with the names and values that it saw most often."""

    def __init__(self, worlds):
        self.names, self.values = defaultdict(Counter), defaultdict(Counter)
        for problem in (problem for world in worlds for problem in load_problems(world).values()):
            topic = problem.language, problem.labels["category"]
            self.names[topic].update({row[0]: 1 for row in problem.gold})
            for row in problem.gold:
                for column, cell in zip(problem.columns, row, strict=True):
                    self.values[topic, column.label][cell] += 1
                    self.values[topic, column.label, row[0]][cell] += 1

    def answer(self, problem):
        """It is told how many rows the gold has."""
        topic = problem.language, problem.labels["category"]

        def likeliest(label, name):
            seen = self.values.get((topic, label, name)) or self.values.get((topic, label)) or Counter([""])
            return seen.most_common(1)[0][0]

        names = [name for name, _ in self.names[topic].most_common(len(problem.gold))]
        return as_table(
            problem, [[name, *(likeliest(c.label, name) for c in problem.columns[1:])] for name in names]
        )


def all_pages(world):
    web = synthetic_web(world)
    return [page for language in world.languages for page in web.in_language(language).pages.values()]


async def digests(world):
    """Return digests of a world's tasks, of every byte of its web, and of each request's hits."""
    tasks = [
        (
            p.id,
            p.question,
            p.key,
            p.gold,
            p.max_calls,
            sorted(p.labels.items()),
            [(c.label, c.metric, c.criterion) for c in p.columns],
        )
        for p in world.problems
    ]
    pages = hashlib.sha256()
    for download in map(download_of, all_pages(world)):
        pages.update(
            f"{download.url} {download.content_type} {len(download.body)}\n".encode() + download.body
        )
    web = synthetic_web(world)
    hits = [await web.search(problem.question.partition("\n")[0], 10, 1) for problem in world.problems]
    return {
        "tasks": hashlib.sha256(json.dumps(tasks).encode()).hexdigest(),
        "pages": pages.hexdigest(),
        "search": hashlib.sha256(json.dumps(hits).encode()).hexdigest(),
    }
