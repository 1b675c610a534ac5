"""What scripted agents score on every synthetic task of several seeds, with only web_search and fetch.

    python benchmarks/synthetic_soundness.py [SEEDS]

Takes seeds 0 to SEEDS - 1, by default 5, at about a minute each. Exits 1 if a target is missed.
"""

import sys
from pathlib import Path
from statistics import mean, median

import anyio

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from inspect_widesearch.catalog import BENCHMARKS
from inspect_widesearch.synthetic import sources
from inspect_widesearch.synthetic.questions import problem_of
from inspect_widesearch.synthetic.tasks import tasks_of
from support.synthetic import Memory, best_copied_score, item_f1, scripted_trial

MAX_STEPS = BENCHMARKS["synthetic_wide_search"].max_steps
LEARNED_SEEDS = range(1000, 1010)


async def measure(seed, memory):
    """Prints the seed's figures, and returns whether they meet the targets."""
    tasks = list(tasks_of(seed).values())
    careful, calls, rounds, trusting, remembered, copied, on_one_page = [], [], [], [], [], [], 0
    for task in tasks:
        problem, trial = problem_of(task), await scripted_trial(task)
        careful.append(await item_f1(problem, trial.answer))
        if careful[-1] < 1:
            print(f"  {task.id} was not solved: {careful[-1]:.3f}")
        calls.append(trial.calls)
        rounds.append(trial.rounds)
        trusting.append(await item_f1(problem, (await scripted_trial(task, trust_the_copy=True)).answer))
        remembered.append(await item_f1(problem, memory.answer(problem)))
        if task.tier == "hard":
            copied.append(await best_copied_score(task))
        on_one_page += bool(set.intersection(*({s.address for s in row[0]} for row in sources(task.id))))
    print(
        f"seed {seed}: careful {careful.count(1)}/{len(tasks)} solved, "
        f"calls median {median(calls):g} most {max(calls)}, rounds of parallel calls most {max(rounds)}; "
        f"trusts the copy {mean(trusting):.3f}; memory {mean(remembered):.4f}; "
        f"copies a table, hard tier {mean(copied):.3f} (best task {max(copied):.2f}); "
        f"sets on one page {on_one_page}",
        flush=True,
    )
    return (
        min(careful) == 1
        and max(calls) < 0.6 * MAX_STEPS
        and mean(trusting) < 0.9
        and mean(remembered) <= 0.02
        and mean(copied) < 0.3
        and not on_one_page
    )


async def main(seeds):
    memory = Memory(LEARNED_SEEDS)
    return all([await measure(seed, memory) for seed in range(seeds)])


if __name__ == "__main__":
    sys.exit(not anyio.run(main, int(sys.argv[1]) if len(sys.argv) > 1 else 5))
