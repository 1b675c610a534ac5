"""A rule-based agent, which shows that every task can be solved with the two tools. The demo runs it too.

It is told what a task asks and how the sites are titled and worded. Every name and value comes from the text
that the tools return.
"""

import csv
import re
from collections.abc import Generator, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple, TypeVar
from urllib.parse import urljoin

from inspect_widesearch.grading.normalization.dates import read_dates
from inspect_widesearch.synthetic.facts import Register
from inspect_widesearch.synthetic.pages import NO_VALUE
from inspect_widesearch.synthetic.questions import UNPUBLISHED, header_of
from inspect_widesearch.synthetic.subjects import Attribute
from inspect_widesearch.synthetic.tasks import Field, Task
from inspect_widesearch.synthetic.words import PARTICLE, Unit, capital

T = TypeVar("T")

_LINK = re.compile(r"\[([^\[\]]+)\]\((\S+?)\)")
_DATE = r"\d{4}\D{1,2}\d\d?\D{1,2}\d\d?[日일]?|\d\d? \w+ \d{4}|\w+ \d\d?, \d{4}"
_PERSON = r"[A-Z]\w+ [A-Z]\w+|\w{4}"


class Call(NamedTuple):
    tool: str
    arguments: dict[str, str]


Steps = Generator[list[Call], list[str], T]
"""Yields the calls that can be made at once, and is sent their results."""


class Row(NamedTuple):
    """What has been read about one thing."""

    names: list[str]
    """The present one first."""
    region: str
    address: str
    values: dict[Field, str]


def solve(task: Task, trust_the_copy: bool = False) -> Steps[str]:
    """Returns the answer. With `trust_the_copy`, the outdated copy stands in for the official register."""
    register = task.register
    needed = [field.attribute for field in task.fields] + [
        condition.attribute for condition in task.conditions
    ]
    homes = {register.homes.get(attribute) for attribute in needed}
    rows = _fitting(task, (yield from _copied(task) if trust_the_copy else _listed(task)), so_far=True)
    if "guide" in homes:
        yield from _read_guides(register, rows)
        rows = _fitting(task, rows, so_far=True)
    if homes & {"box", "prose"} and not trust_the_copy:
        for row, text in zip(rows, (yield from _fetch([row.address for row in rows])), strict=True):
            row.values.update(_in_box(text, register) | _in_prose(text, register.at("prose"), register))
    rows = _fitting(task, rows, so_far=False)
    if "file" in homes:
        yield from _read_files(register, rows, task.years or [max(field.year for field in task.fields)])

    table = [[header_of(field, register.words) for field in task.fields], ["---"] * len(task.fields)]
    table += [
        [_cell(row, field, year) for field in task.fields] for row in rows for year in task.years or [0]
    ]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in table)


def _fitting(task: Task, rows: list[Row], so_far: bool) -> list[Row]:
    """`so_far` keeps a row whose value for a condition has yet to be read."""
    return [
        row
        for row in rows
        if all(c.holds(v) if (v := row.values.get(Field(c.attribute))) else so_far for c in task.conditions)
    ]


def _cell(row: Row, field: Field, year: int) -> str:
    known = {"name": row.names[0], "region": row.region, "year": str(year)}
    read = field._replace(year=field.year or year) if field.attribute.type == "yearly" else field
    return known.get(field.attribute.type) or row.values.get(read, UNPUBLISHED)


def _listed(task: Task) -> Steps[list[Row]]:
    register, rows = task.register, []
    links = yield from _links_on(register, "register")
    formerly = register.fill(register.words.prose["formerly"], former="")
    pages = {region: links[region] for region in task.regions}
    while pages:
        texts, onward = (yield from _fetch(list(pages.values()))), {}
        for region, text in zip(pages, texts, strict=True):
            for cells in _tables(text):
                ((name, address),) = _links(next(iter(cells.values())), pages[region]).items()
                if (note := cells[register.words.labels["notes"]]) != register.subject.gone:
                    names = [name, note.removeprefix(formerly)] if note else [name]
                    rows.append(Row(names, region, address, _in_cells(cells, register)))
            if following := _links(text, pages[region]).get(register.words.sites["next"]):
                onward[region] = following
        pages = onward
    return rows


def _copied(task: Task) -> Steps[list[Row]]:
    register = task.register
    links = yield from _links_on(register, "overview", "directory")
    texts = yield from _fetch(
        [links[register.fill(register.words.sites["copy"], region=r)] for r in task.regions]
    )
    return [
        Row([next(iter(cells.values()))], region, "", _in_cells(cells, register))
        for region, text in zip(task.regions, texts, strict=True)
        for cells in _tables(text)
    ]


def _read_guides(register: Register, rows: list[Row]) -> Steps[None]:
    links, regions = (yield from _links_on(register, "series")), {row.region for row in rows}
    guides = [(r, address) for title, address in links.items() for r in regions if r in title]
    for (region, _), text in zip(
        guides, (yield from _fetch([address for _, address in guides])), strict=True
    ):
        for row in (row for row in rows if row.region == region):
            starts = [
                frame.partition("{name}")[0] + name
                for frame in register.words.prose["first"]
                for name in row.names
            ]
            for paragraph in (line for line in text.splitlines() if line.startswith(tuple(starts))):
                row.values.update(_in_prose(paragraph, register.at("guide"), register))


def _read_files(register: Register, rows: list[Row], years: Sequence[int]) -> Steps[None]:
    links, title = (yield from _links_on(register, "reports")), register.words.sites["report"]
    files = [(region, year) for region in dict.fromkeys(row.region for row in rows) for year in years]
    texts = yield from _fetch(
        [links[register.fill(title, region=region, year=year)] for region, year in files]
    )
    by_name = {(row.region, name): row for row in rows for name in row.names}
    for (region, year), text in zip(files, texts, strict=True):
        for cells in _tables(text):
            if row := by_name.get((region, cells.get(register.subject.name.label, ""))):
                row.values.update(_in_cells(cells, register, year))


def _links_on(register: Register, page: str, site: str = "") -> Steps[dict[str, str]]:
    """Searches for the page with a known title, and returns its links by their words."""
    names = [register.words.sites[each] for each in (page, site) if each]
    title = capital(register.fill(" - ".join(names)))
    (hits,) = yield [Call("web_search", {"query": title})]
    (address, *_) = re.findall(rf"^\d+\. {re.escape(title)}(?: - .*)?\n(\S+)", hits, re.M)
    (text,) = yield from _fetch([address])
    return _links(text, address)


def _fetch(addresses: list[str]) -> Steps[list[str]]:
    return (yield [Call("fetch", {"url": address}) for address in addresses]) if addresses else []


def _links(text: str, base: str) -> dict[str, str]:
    return {words: urljoin(base, address) for words, address in _LINK.findall(text)}


def _markdown_rows(text: str) -> list[list[str]]:
    lines = [line.strip() for line in text.splitlines() if line.startswith("|") and "---" not in line]
    return [[cell.strip() for cell in line[1:-1].split("|")] for line in lines]


def _tables(text: str) -> Iterator[dict[str, str]]:
    """Each row of a page's one table, or of a CSV file, by its header. A PDF repeats that on each page."""
    rows = [
        row for row in _markdown_rows(text) or csv.reader(text.splitlines()[1:]) if sum(map(bool, row)) > 2
    ]
    return (dict(zip(rows[0], row, strict=True)) for row in rows if row != rows[0])


def _units(attribute: Attribute, register: Register) -> list[Unit]:
    return [register.words.unit(attribute.unit, other) for other in (True, False)]


def _in_cells(cells: dict[str, str], register: Register, year: int = 0) -> dict[Field, str]:
    return {
        Field(attribute, year): _value(cell, attribute, unit)
        for attribute in register.subject.attributes
        for unit in _units(attribute, register)
        if (cell := cells.get(register.words.header(attribute.label, unit), NO_VALUE)) != NO_VALUE
    }


def _in_box(text: str, register: Register) -> dict[Field, str]:
    """A label stands in the cell or on the line before its value."""
    return {
        Field(attribute): found[1]
        for attribute in register.at("box")
        if (
            found := re.search(
                rf"^(?:\| )?{capital(attribute.label)}(?: \| |\n|: )(.+?)(?: \|)?$", text, re.M
            )
        )
    }


def _in_prose(text: str, attributes: list[Attribute], register: Register) -> dict[Field, str]:
    words, values = register.words, dict[Field, str]()
    for attribute in attributes:
        says = attribute.says.replace("{when}", words.data["on_day"])
        frames = [*words.prose["first"], *words.prose["later"]]
        wordings = [says, *(frame[frame.index("{label}") :] for frame in frames if "{label}" in frame)]
        for unit in _units(attribute, register):
            number = words.fill(words.data["amount"], number=r"\d[\d,]*(?:\.\d+)?", unit=unit.symbol).strip()
            value = {"date": _DATE, "number": number, "person": _PERSON}.get(attribute.type)
            for wording in wordings:
                literal = PARTICLE.sub("{particle}", wording.replace("a(n)", "an?")).replace(".", r"\.")
                pattern = literal.format(
                    label=attribute.label,
                    particle="[가-힣]{1,2}",
                    v=f"({value or '|'.join(attribute.choices)})",
                )
                if found := re.search(pattern, text):
                    values.setdefault(Field(attribute), _value(found[1], attribute, unit))
    return values


def _value(text: str, attribute: Attribute, unit: Unit) -> str:
    """In the form that the questions ask for."""
    match attribute.type:
        case "date":
            return read_dates(text)[0].first_day().isoformat()
        case "number" | "yearly":
            digits = text.removesuffix(unit.symbol).replace(",", "")
            return f"{Decimal(digits).scaleb(-unit.power).normalize():f}"
        case "choice":
            return next(choice for choice in attribute.choices if choice.lower() == text.lower())
    return text
