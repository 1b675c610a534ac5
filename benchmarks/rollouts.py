"""Tool calls a second, for 256 rollouts at once on one synthetic web, each of 20 calls and a grade.

A rollout searches for five of its rows, opens the first three hits of each search, and answers with half
of the gold. No page has been read before. Each process builds the web first, which is not timed.

Usage: python benchmarks/rollouts.py [PROCESSES]
"""

import asyncio
import re
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import Manager

from inspect_widesearch import grade, load_problems, open_web

WEB, ROLLOUTS, SEARCHES, PAGES = "synthetic:7", 256, 5, 3


async def rollout(problem, number: int) -> int:
    calls = 0
    async with open_web(WEB) as web:
        for step in range(SEARCHES):
            row = problem.gold[(number + 7 * step) % len(problem.gold)]
            hits = await web.search(f"{row[0]} {problem.columns[-1].label}")
            for address in re.findall(r"^https://\S+$", hits, re.M)[:PAGES]:
                await web.fetch(address)
                calls += 1
    rows = [[column.label for column in problem.columns], ["---"] * len(problem.columns), *problem.gold[::2]]
    result = await grade(problem, "".join(f"| {' | '.join(row)} |\n" for row in rows))
    assert result.metrics["item_precision"] == 1
    return calls + SEARCHES


async def batch(numbers: range, ready) -> tuple[int, float, float]:
    problems = list(load_problems(WEB).values())
    async with open_web(WEB) as web:
        for word in ("register", "名录", "목록"):
            await web.search(word)
    ready.wait()
    start, cpu = time.perf_counter(), time.process_time()
    calls = await asyncio.gather(*(rollout(problems[n % len(problems)], n) for n in numbers))
    return sum(calls), time.perf_counter() - start, time.process_time() - cpu


def work(numbers: range, ready) -> tuple[int, float, float]:
    return asyncio.run(batch(numbers, ready))


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1
    with Manager() as manager, ProcessPoolExecutor(count) as pool:
        shares = [range(first, ROLLOUTS, count) for first in range(count)]
        calls, seconds, cpu = zip(*pool.map(work, shares, [manager.Barrier(count)] * count), strict=True)
    total = sum(calls)
    print(f"{total:,} calls: {total / max(seconds):.0f} a second, {total / sum(cpu):.0f} a CPU second")
