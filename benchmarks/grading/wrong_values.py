"""Measures what wrong numbers and dates earn on the synthetic tasks. It needs no data and no judge."""

import argparse
import asyncio
from datetime import date, timedelta
from statistics import mean

from inspect_widesearch import grade
from inspect_widesearch.authoring.tables import fenced_table, labels
from inspect_widesearch.synthetic import synthetic_web, world_named
from inspect_widesearch.synthetic.query import Path
from inspect_widesearch.synthetic.question import problem_of

SUFFIXES = ("", " million", "K", "万", "만", "%", " ft", "英尺", "피트", " dollars", "+")
DAYS_LATER = (0, 1, 20)


def columns_with(problem, metric):
    """Return the indexes of the columns outside the key that have this metric."""
    return [
        c
        for c, column in enumerate(problem.columns)
        if column.metric == metric and c not in problem.key_indexes
    ]


async def metrics_of(problem, columns, change):
    """Grade the gold table, with `change(r, c, cell)` in place of each published value of these columns."""
    rows = [
        [change(r, c, cell) if c in columns and cell != "N/A" else cell for c, cell in enumerate(row)]
        for r, row in enumerate(problem.gold)
    ]
    return (await grade(problem, fenced_table(labels(problem), rows))).metrics


async def report_successes(what, problems, metric, change):
    successes = [
        (await metrics_of(problem, columns, lambda r, c, cell: change(cell)))["success_rate"]
        for problem in problems
        if (columns := columns_with(problem, metric))
    ]
    print(f"{what:34} {sum(successes):.0f} of {len(successes)} tasks succeed")


async def row_f1_of_copier(world, task, suffix):
    """Return the row F1 of a policy that copies each count as its file prints it, and appends `suffix`."""
    printed = {
        mention.value: mention.written
        for page in synthetic_web(world).in_language(task.words.language).pages_about(task)
        for mention in page.mentions
        if mention.field == "figure"
    }
    column = task.query.columns.index(Path(("figure",)))
    return (await metrics_of(problem_of(task), [column], lambda r, c, cell: printed[cell] + suffix))["row_f1"]


async def main(seed):
    world = world_named(f"synthetic:{seed}")
    problems = world.problems
    for suffix in SUFFIXES:
        what = f"{suffix!r} after every number"
        await report_successes(what, problems, "number_near", lambda cell, suffix=suffix: cell + suffix)
    for days in DAYS_LATER:

        def later(cell, days=days):
            return str(date.fromisoformat(cell) + timedelta(days))

        await report_successes(f"every date {days} days later", problems, "date_near", later)

    # The English and Korean statistics offices print some counts in thousands.
    counts = [
        task
        for task in world.tasks.values()
        if task.query.asks_for("figure") and "unit" not in task.subject.words["figure"]
    ]
    for language in ("en", "ko"):
        chosen = [task for task in counts if task.words.language == language]
        for suffix in ("", "K"):
            scores = [await row_f1_of_copier(world, task, suffix) for task in chosen]
            what = f"{language}: counts as printed + {suffix!r}"
            print(f"{what:34} row F1 {mean(scores):.2f} on {len(scores)} tasks")


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--seed", type=int, default=0)
    asyncio.run(main(arguments.parse_args().seed))
