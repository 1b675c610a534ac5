"""How right `trace` is on the synthetic web, which knows where each cell stands, and how fast it is.

For each task, an agent is shown a random third of its pages. A cell of the gold was shown with its row if
one of those pages gives its value and the row's name. Columns reached through the owner are left out.

Usage: python benchmarks/tracing.py [SEED]
"""

import asyncio
import sys
import time
from collections import Counter

from replay import shared

# isort: split
from inspect_widesearch import grade, load_problems, trace
from inspect_widesearch.synthetic import world_named
from support.archives import articles
from support.pages import read
from support.synthetic import as_table
from support.tracing import names_in_running_text, outcomes, precision_and_recall


def accuracy(seed: str) -> None:
    world = world_named(f"synthetic:{seed}")
    cells = [cell for task in world.tasks.values() for cell in asyncio.run(outcomes(world, task))]
    print("| Cells | Number | Precision | Recall |\n|---|---|---|---|")
    for name in ("all", "en", "zh", "ko"):
        chosen = [cell for cell in cells if name in ("all", cell.language)]
        print("| {} | {:,} | {:.1%} | {:.1%} |".format(name, len(chosen), *precision_and_recall(chosen)))
    for form, number in Counter(
        form for cell in cells if len(cell.forms) == 1 for form in cell.forms
    ).items():
        recall = precision_and_recall([cell for cell in cells if cell.forms == {form}])[1]
        print(f"| only in {form} | {number:,} | | {recall:.1%} |")


def speed() -> None:
    """Real gold tables of the median and the 90th percentile's size, against parts of real articles."""
    texts = (text[:20_000] for page in articles() if len(text := read(page["html"])) >= 10_000)
    pages = [(f"https://wiki.example/{n}", text) for n, text in enumerate(texts)]
    problems = sorted(load_problems(shared.SHARED / "data/widesearch").values(), key=lambda p: len(p.gold))
    for problem in (problems[100], problems[180]):
        result = asyncio.run(grade(problem, as_table(problem, problem.gold), rules="ko"))
        for shown in (pages[:25], pages[:50], pages[:100]):
            start = time.process_time()
            trace(result, shown)
            seconds, size = time.process_time() - start, sum(len(text) for _, text in shown)
            print(f"{len(problem.gold)} rows, {len(shown)} pages, {size:,} characters: {seconds:.2f} s")


def speed_in_running_text() -> None:
    """Trace a table whose rows all stand in one sentence."""
    for count in (525, 1_050, 2_100, 4_200):
        result, text = names_in_running_text(count)
        start = time.process_time()
        trace(result, [("https://wiki.example/list", text)])
        print(f"{count:,} names in {len(text):,} characters: {time.process_time() - start:.2f} s")


if __name__ == "__main__":
    # First, since collecting garbage is slower once the synthetic web is in memory.
    speed()
    speed_in_running_text()
    accuracy(sys.argv[1] if sys.argv[1:] else "0")
