"""Time and memory for the largest task and the most date-heavy one, at their size and at ten times their rows.

Each measurement gets a new process. Exits with 1 if ten times the rows cost over 15 times as much.
"""

import asyncio
import multiprocessing
import sys
import time
import tracemalloc
from dataclasses import replace
from datetime import datetime, timedelta

from inputs import TimedJudge, parser

from inspect_widesearch import grade, load_problems

TASKS = ("ws_zh_008", "ws_en_091")
LIMIT = 15


def enlarged(problem, times):
    """The gold repeated with new keys and dates, so that no cache can hide the cost of the added rows."""

    def cell(text, index, copy):
        if index in problem.key_indexes:
            return f"{text.strip()} #{copy}"
        if problem.columns[index].metric == "date_near":
            return f"{datetime.strptime(text.strip(), '%Y/%m/%d') + timedelta(days=3_000 * copy):%Y/%m/%d}"
        return text

    rows = [
        tuple(cell(text, i, copy) for i, text in enumerate(row))
        for copy in range(times)
        for row in problem.gold
    ]
    return replace(problem, gold=tuple(rows))


def answer_to(problem):
    """A right answer whose dates and numbers are written unlike the gold's, so that each must be read."""

    def cell(text, column):
        if column.metric == "date_near":
            return f"{datetime.strptime(text, '%Y/%m/%d'):%B %d, %Y}"
        return f"about {text}" if column.metric == "number_near" else " ".join(text.split())

    rows = [[column.label for column in problem.columns], ["---"] * len(problem.columns)]
    rows += [list(map(cell, row, problem.columns)) for row in problem.gold]
    return "```markdown\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows) + "\n```"


def measure(shared, task, rules, times, traced):
    """CPU seconds, or with `traced` the peak of allocated megabytes."""
    original, judge = load_problems(shared / "data/widesearch")[task], TimedJudge(shared)
    one_row = enlarged(replace(original, gold=original.gold[:1]), 1)
    asyncio.run(grade(one_row, answer_to(one_row), judge, rules=rules))  # Pays for the lazy imports.
    problem = enlarged(original, times)
    answer = answer_to(problem)

    async def run():
        start = time.process_time() - judge.seconds
        result = await grade(problem, answer, judge, rules=rules)
        assert result.metrics["success_rate"] == 1, result.notes
        return time.process_time() - judge.seconds - start

    if traced:
        tracemalloc.start()
    seconds = asyncio.run(run())
    return tracemalloc.get_traced_memory()[1] / 1e6 if traced else seconds


def main(shared):
    ratios = []
    print(f"{'task':11}{'rules':11}{'CPU s':>8}{'at 10×':>8}{'ratio':>8}{'MB':>8}{'at 10×':>8}{'ratio':>8}")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for task in TASKS:
            for rules in ("official", "corrected"):
                line = f"{task:11}{rules:11}"
                for traced in (False, True):
                    small, large = (pool.apply(measure, (shared, task, rules, n, traced)) for n in (1, 10))
                    ratios.append(large / small)
                    line += f"{small:8.2f}{large:8.2f}{large / small:8.1f}"
                print(line, flush=True)
    return max(ratios) <= LIMIT


if __name__ == "__main__":
    sys.exit(not main(parser(__doc__).parse_args().shared))
