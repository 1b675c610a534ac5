"""Compares `trace` with what the synthetic web knows of where each cell stands."""

import random
from typing import NamedTuple

from inspect_widesearch import grade, trace
from inspect_widesearch.synthetic import synthetic_web
from inspect_widesearch.synthetic.facts import text_of
from inspect_widesearch.synthetic.pages import Table
from inspect_widesearch.synthetic.question import problem_of
from inspect_widesearch.web import Session
from support.grading import column, graded, problem, reply
from support.synthetic import as_table, pages_about


class Outcome(NamedTuple):
    language: str
    forms: set[str]
    """How the pages that were shown give the cell's value. It is empty if none does."""
    found: bool


def form_of(page):
    if page.url.endswith((".pdf", ".xlsx", ".csv")):
        return "file"
    return "table" if any(isinstance(block, Table) for block in page.blocks) else "prose"


def states(page, asset, field, value):
    """Return whether the page writes out this value of the asset."""
    written = (m for m in page.mentions if m.written and (m.entity, m.field) == (asset, field))
    return any(text_of(mention.value) == value for mention in written)


async def outcomes(world, task):
    """Show a third of the task's pages, and return what `trace` makes of each value of an asset's own."""
    pages = pages_about(world, task)
    chosen = random.Random(task.id).sample(pages, len(pages) // 3 + 1)
    session = Session(synthetic_web(world))
    shown = [(page.url, await session.fetch(page.url)) for page in chosen]
    problem = problem_of(task)
    result = await grade(problem, as_table(problem, problem.gold))
    assets = {task.query.row(task.facts, asset)[0]: asset for asset in task.members}
    cells = []
    for row, sightings in zip(result.matched, trace(result, shown).gold, strict=True):
        name = row[0].gold
        asset = assets[name]
        # A page that has only the asset's former name does not show the value with its row.
        named_on = [page for page in chosen if states(page, asset, "name", name)]
        for path, cell, sighting in list(zip(task.query.columns, row, sightings, strict=True))[1:]:
            if len(path.fields) == 1 and cell.gold != "N/A":
                forms = {form_of(page) for page in named_on if states(page, asset, *path.fields, cell.gold)}
                cells.append(Outcome(problem.language, forms, sighting.where == "with_row"))
    return cells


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
