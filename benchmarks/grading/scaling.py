"""Time and memory for the largest task and the most date-heavy one, and for ten times their rows.

Each measurement gets a forked process with empty caches, and a time is the least of five.
Exits with 1 if ten times the rows cost over 15 times as much.
"""

import asyncio
import gc
import multiprocessing
import sys
import time
import tracemalloc
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import product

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


def measure(original, shared, rules, times, traced):
    """CPU seconds, or with `traced` the peak of allocated megabytes."""
    problem, judge = enlarged(original, times), TimedJudge(shared)
    answer = answer_to(problem)

    async def run():
        start = time.process_time()
        result = await grade(problem, answer, judge, rules=rules)
        assert result.metrics["success_rate"] == 1, result.notes
        return time.process_time() - start - judge.seconds

    if traced:
        tracemalloc.start()
    seconds = asyncio.run(run())
    return tracemalloc.get_traced_memory()[1] / 1e6 if traced else seconds


def main(shared):
    problems, ratios = load_problems(shared / "data/widesearch"), []
    # Fixed costs would blur the ratio: the lazy imports, and the collector's walks over all that is imported.
    measure(replace(problems[TASKS[0]], gold=problems[TASKS[0]].gold[:1]), shared, "official", 1, False)
    gc.freeze()
    print(f"{'task':11}{'rules':11}{'CPU s':>8}{'at 10×':>8}{'ratio':>8}{'MB':>8}{'at 10×':>8}{'ratio':>8}")
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        for task, rules in product(TASKS, ("official", "corrected")):
            line = f"{task:11}{rules:11}"
            for traced, repeats in ((False, 5), (True, 1)):
                small, large = (
                    min(
                        pool.apply(measure, (problems[task], shared, rules, times, traced))
                        for _ in range(repeats)
                    )
                    for times in (1, 10)
                )
                ratios.append(large / small)
                line += f"{small:8.3f}{large:8.3f}{large / small:8.1f}"
            print(line, flush=True)
    return max(ratios) <= LIMIT


if __name__ == "__main__":
    sys.exit(not main(parser(__doc__).parse_args().shared))
