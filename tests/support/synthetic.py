"""Scripted agents on the synthetic web, for the tests and the benchmarks. All use only the two tools."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from typing import NamedTuple

from inspect_widesearch.grading import grade
from inspect_widesearch.synthetic import synthetic_problems, synthetic_web
from inspect_widesearch.synthetic.questions import problem_of
from inspect_widesearch.synthetic.scripted import solve
from inspect_widesearch.synthetic.web import download_of
from inspect_widesearch.web import Session


class Trial(NamedTuple):
    answer: str
    rounds: int
    """The steps of a model that makes many calls at once."""
    calls: int
    shown: list[tuple[str, str]]
    """The address or query, and the text, of each call."""


async def scripted_trial(task, trust_the_copy=False):
    session, steps = Session(synthetic_web(task.register.seed)), solve(task, trust_the_copy)
    tools = {"web_search": session.search, "fetch": session.fetch}
    results, rounds, shown = None, 0, []
    try:
        while True:
            calls = steps.send(results)
            results = [await tools[tool](**arguments) for tool, arguments in calls]
            shown += [(*call.arguments.values(), text) for call, text in zip(calls, results, strict=True)]
            rounds += 1
    except StopIteration as end:
        return Trial(end.value, rounds, len(shown), shown)


def as_table(problem, rows):
    lines = [[column.label for column in problem.columns], ["---"] * len(problem.columns), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


async def item_f1(problem, answer):
    return (await grade(problem, answer)).metrics["item_f1"]


async def best_copied_score(task):
    """Searches for the request, and copies the best-scoring table among the hits, under the right header."""
    problem, session = problem_of(task), Session(synthetic_web(task.register.seed))
    hits = await session.search(problem.question.partition("\n")[0])
    scores = [0.0]
    for address in re.findall(r"^https://\S+$", hits, re.M):
        text = await session.fetch(address)
        rows = [line[2:-2].split(" | ") for line in text.splitlines() if line.startswith("| ")]
        # It is given what a page's title says, since a model would fill that in.
        region = next((region for region in task.register.by_region if region in text[:300]), "")
        cells = [
            {task.register.subject.region.label: region} | dict(zip(rows[0], r, strict=False))
            for r in rows[1:]
        ]
        copied = [[row.get(column.label, "") for column in problem.columns] for row in cells]
        scores.append(await item_f1(problem, as_table(problem, copied)))
    return max(scores)


class Memory:
    """Learns the gold of other seeds, and answers with the names and values that it saw most often."""

    def __init__(self, seeds):
        self.names, self.values = defaultdict(Counter), defaultdict(Counter)
        for problem in (problem for seed in seeds for problem in synthetic_problems(seed)):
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


async def digests(seed):
    """Of a seed's tasks, of every byte of its web, and of the ranking for each task's request."""
    problems, web = synthetic_problems(seed), synthetic_web(seed)
    tasks = [
        (
            p.id,
            p.question,
            p.key,
            p.gold,
            sorted(p.labels.items()),
            [(c.label, c.metric, c.criterion) for c in p.columns],
        )
        for p in problems
    ]
    pages = hashlib.sha256()
    for download in map(download_of, await web.pages()):
        pages.update(
            f"{download.url} {download.content_type} {len(download.body)}\n".encode() + download.body
        )
    ranked = [[hit.url for hit in await web.search(p.question.partition("\n")[0], 10, 1)] for p in problems]
    return {
        "tasks": hashlib.sha256(json.dumps(tasks).encode()).hexdigest(),
        "pages": pages.hexdigest(),
        "search": hashlib.sha256(json.dumps(ranked).encode()).hexdigest(),
    }
