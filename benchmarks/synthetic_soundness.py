"""Walks the shortest way of every synthetic task with the real tools, and tries lazy ways too.

    python benchmarks/synthetic_soundness.py [SEEDS]

It takes the standard set and the starter tasks of seeds 0 to SEEDS - 1, by default 3. It exits with 1 if
a way misses the gold, or needs more than nine tenths of its task's budget.
"""

import sys
from pathlib import Path
from statistics import mean, median

import anyio
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from inspect_widesearch.synthetic import TIERS, world_named
from support.synthetic import Memory, item_f1, score_of_lists_alone, score_of_the_best_page, walk

LEARNED = [f"synthetic:{seed}{tier}" for seed in range(1000, 1005) for tier in ("", ":starter")]


async def measure(world, memory):
    for problem in world.problems:
        task = world.tasks[problem.id]
        trial = await walk(world, task)
        yield {
            "tier": problem.labels["tier"],
            "rows": len(problem.gold),
            "solved": await item_f1(problem, trial.answer) == 1,
            "calls": trial.calls,
            "budget": problem.max_calls,
            "share": trial.calls / problem.max_calls,
            "lists": await score_of_lists_alone(world, task),
            "page": await score_of_the_best_page(world, task),
            "memory": await item_f1(problem, memory.answer(problem)),
        }


async def main(seeds):
    memory = Memory(LEARNED)
    worlds = (world_named(f"synthetic:{seed}{tier}") for seed in range(seeds) for tier in ("", ":starter"))
    tasks = pd.DataFrame([row for world in worlds async for row in measure(world, memory)])
    print("| Tier | Solved | Rows | Calls | Budget | Largest share | No news | Best page | Memory |")
    for tier in TIERS:
        own = tasks[tasks.tier == tier]
        medians = " | ".join(f"{median(own[name]):g}" for name in ("rows", "calls", "budget"))
        means = " | ".join(f"{mean(own[name]):.3f}" for name in ("lists", "page", "memory"))
        print(f"| {tier} | {own.solved.sum()} of {len(own)} | {medians} | {own.share.max():.0%} | {means} |")
    return tasks.solved.all() and tasks.share.max() <= 0.9


if __name__ == "__main__":
    sys.exit(not anyio.run(main, int(sys.argv[1]) if len(sys.argv) > 1 else 3))
