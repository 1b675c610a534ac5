"""Compares `trace` with what the synthetic web knows of where each cell stands."""

import random
import re
from typing import NamedTuple

from inspect_widesearch import grade, open_web, trace
from inspect_widesearch.synthetic import sources
from support.grading import column, graded, problem, reply
from support.synthetic import as_table


class Outcome(NamedTuple):
    language: str
    forms: set[str]
    """How the pages that were shown give the cell's true value. Empty if none does."""
    found: bool


async def read_some(problem):
    """A third of the pages that say anything of the problem's rows, 60 at most, as fetch gives them."""
    addresses = sorted({source.address for row in sources(problem.id) for cell in row for source in cell})
    chosen = random.Random(problem.id).sample(addresses, min(60, len(addresses) // 3 + 1))
    shown = []
    async with open_web(f"synthetic:{problem.id[3:].partition('_')[0]}") as web:
        for address in chosen:
            shown.append((address, await web.fetch(address)))
            while more := re.search(r"start_index of (\d+)", shown[-1][1][-300:]):
                shown.append((address, await web.fetch(address, start_index=int(more[1]))))
    return shown


async def outcomes(problem):
    """For each cell outside the key that has a value."""
    shown = await read_some(problem)
    read = {address for address, _ in shown}
    result = await grade(problem, as_table(problem, problem.gold))
    places = dict(zip(problem.gold, sources(problem.id), strict=True))
    return [
        Outcome(
            problem.language,
            {s.form for s in where if s.true and s.address in read},
            sighting.where == "with_row",
        )
        for row, sightings in zip(result.matched, trace(result, shown).gold, strict=True)
        for column, (where, sighting) in enumerate(
            zip(places[tuple(cell.gold for cell in row)], sightings, strict=True)
        )
        if where and column not in result.key
    ]


def names_in_running_text(count):
    """Return the grade of a table with so many rows, and one sentence that gives them all."""
    letters = str.maketrans("0123456789", "abdeilmnor")
    rows = [[f"Upper K{f'{n:05}'.translate(letters)} Water", str(100 + n * 7 % 900)] for n in range(count)]
    task = problem(["River", column("Length (km)", "number_near", 0.0)], rows)
    text = ", ".join(f"the {name} runs for {length} km" for name, length in rows)
    return graded(task, reply(task, rows), "corrected"), text


def precision_and_recall(cells):
    both = sum(cell.found and bool(cell.forms) for cell in cells)
    return both / sum(cell.found for cell in cells), both / sum(bool(cell.forms) for cell in cells)
