"""Simulates how often `widesearch compare` gives each verdict: python benchmarks/compare_error_rates.py

Each case draws 500 pairs of runs for each number of tasks, and judges them as the command does. The real
scores are the reference scorer's item F1 for the six runs in ../shared, under the scripted judge.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, partial

import numpy as np
from numpy.random import Generator
from replay import shared

from inspect_widesearch.analysis.gate.evidence import Floats, PairedScores
from inspect_widesearch.analysis.gate.verdict import judge_scores

REPEATS = 500
SIZES = (5, 10, 24, 50, 100, 200)

Runs = tuple[Floats, Floats]
"""The scores of BASE and of NEW, each with a row for each task and a column for each epoch."""


@cache
def real_scores() -> Floats:
    """Return a row of six scores for each task that has one in every real run."""
    by_task = defaultdict(list)
    for answer in shared.real_answers():
        if answer["official"]:
            by_task[answer["instance_id"]].append(answer["official"]["item_f1"])
    return np.array([scores for scores in by_task.values() if len(scores) == 6])


def equal(generator: Generator, tasks: int, base_epochs: int = 1, new_epochs: int = 1) -> Runs:
    """Draw tasks, and for each trial one of its task's six real scores. No score is drawn twice."""
    six = generator.permuted(generator.choice(real_scores(), tasks), axis=1)
    return six[:, :base_epochs], six[:, -new_epochs:]


def identical(generator: Generator, tasks: int) -> Runs:
    base, _ = equal(generator, tasks)
    return base, base


def scaled_down(generator: Generator, tasks: int, drop: float) -> Runs:
    base, new = equal(generator, tasks)
    return base, new * (1 - drop / real_scores().mean())


def emptied(generator: Generator, tasks: int, drop: float) -> Runs:
    base, new = equal(generator, tasks)
    is_empty = generator.random(new.shape) < drop / real_scores().mean()
    return base, np.where(is_empty, 0.0, new)


def collapsed(generator: Generator, tasks: int, drop: float) -> Runs:
    base = np.ones((tasks, 1))
    return base, np.where(generator.random(base.shape) < drop, 0.0, base)


def lopsided(generator: Generator, tasks: int) -> Runs:
    """Nine tasks in ten lose 5 points and the tenth gains 45, so that the mean stays the same."""
    base = np.full((tasks, 1), 0.5)
    return base, np.where(generator.random(base.shape) < 0.1, 0.95, 0.45)


CASES: dict[str, Callable[[Generator, int], Runs]] = {
    "Identical scores": identical,
    "Equal runs": equal,
    "Equal runs, 3 epochs each": partial(equal, base_epochs=3, new_epochs=3),
    "Equal runs, 1 epoch against 4": partial(equal, new_epochs=4),
    "Equal means: 90% of tasks lose 5 points, 10% gain 45": lopsided,
    "5.1 points lower: every score shrinks": partial(scaled_down, drop=0.051),
    "5.1 points lower: some answers are empty": partial(emptied, drop=0.051),
    "5.1 points lower: perfect tasks fall to 0": partial(collapsed, drop=0.051),
    "10 points lower: every score shrinks": partial(scaled_down, drop=0.1),
    "10 points lower: some answers are empty": partial(emptied, drop=0.1),
}


def main() -> None:
    print("The percentages of passes / regressions. The rest are inconclusive.\n")
    print("| NEW against BASE |", " | ".join(f"{tasks} tasks" for tasks in SIZES), "|")
    print("|---" * (len(SIZES) + 1) + "|")
    for number, (name, draw) in enumerate(CASES.items()):
        cells = []
        for tasks in SIZES:
            generator = np.random.default_rng([number, tasks])
            verdicts: Counter[str] = Counter()
            for _ in range(REPEATS):
                base, new = draw(generator, tasks)
                verdicts[judge_scores(PairedScores(list(base), list(new)), None).verdict] += 100
            cells.append(f"{verdicts['pass'] / REPEATS:.1f} / {verdicts['regression'] / REPEATS:.1f}")
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
