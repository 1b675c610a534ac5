"""A task as a problem: its question in words, its columns and its gold."""

from inspect_widesearch.grading.problem import Column, Problem, column_name
from inspect_widesearch.synthetic.dice import Dice
from inspect_widesearch.synthetic.facts import Register
from inspect_widesearch.synthetic.tasks import Condition, Field, Task, tasks_of
from inspect_widesearch.synthetic.words import Words, capital

UNPUBLISHED = "N/A"

_METRICS = {
    "number": "number_near",
    "yearly": "number_near",
    "year": "number_near",
    "date": "date_near",
    "website": "url_match",
}


def synthetic_problems(seed: int) -> list[Problem]:
    return [problem_of(task) for task in tasks_of(seed).values()]


def problem_of(task: Task) -> Problem:
    columns = tuple(_column(field, task.register.words) for field in task.fields)
    has_namesakes = len({thing.name for thing in task.members}) < len(task.members)
    key = ("name", "year", "region") if has_namesakes else ("name", "year")
    return Problem(
        id=task.id,
        question=_question(task, columns),
        language=task.register.words.language,
        columns=columns,
        key=tuple(
            c.name for c, field in zip(columns, task.fields, strict=True) if field.attribute.type in key
        ),
        gold=tuple(
            tuple(thing.value(field.attribute, field.year or year) or UNPUBLISHED for field in task.fields)
            for thing, year in task.rows
        ),
        labels={"tier": task.tier, "category": task.register.subject.id},
        needs_judge=False,
    )


def header_of(field: Field, words: Words) -> str:
    attribute, year = field
    label = words.fill(words.data["in_year"], label=attribute.label, year=year) if year else attribute.label
    return words.header(label, words.unit(attribute.unit))


def _column(field: Field, words: Words) -> Column:
    label, metric = header_of(field, words), _METRICS.get(field.attribute.type, "exact_match")
    return Column(column_name(label), label, metric, criterion=0.0 if metric == "number_near" else None)


def _question(task: Task, columns: tuple[Column, ...]) -> str:
    register, dice = task.register, Dice(task.id, "question")
    words, fill, say = register.words, register.fill, register.words.question
    types = {field.attribute.type for field in task.fields}
    everywhere = len(task.regions) == len(register.by_region)
    request = [
        fill(dice.pick(say["openings"])),
        fill(
            dice.pick(say["requests"]),
            regions=say["everywhere"] if everywhere else words.any_of(task.regions),
            conditions=say["and"].join(_condition(condition, register) for condition in task.conditions),
        ),
        fill(say["years"], low=task.years[0], high=task.years[-1]) if task.years else "",
    ]
    sources = [
        fill(say["authority"]),
        fill(say["figures"], statistics=fill(words.sites["statistics"])) if "yearly" in types else "",
        fill(say["start"], address=register.address) if task.tier == "easy" else "",
    ]
    notes = [
        *(
            fill(
                say["choices"],
                label=capital(attribute.label),
                choices=words.data["comma"].join(attribute.choices),
            )
            for attribute, _ in task.fields
            if attribute.choices
        ),
        say["dates"] if "date" in types else "",
        say["numbers"] if types & {"number", "yearly"} else "",
        say["absent"],
    ]
    header = f"{say['columns']}\n| {' | '.join(column.label for column in columns)} |"
    return "\n\n".join(words.space.join(filter(None, part)) for part in (request, sources, [header], notes))


def _condition(condition: Condition, register: Register) -> str:
    words, (attribute, test, bound, last_year) = register.words, condition
    value = words.amount(bound, words.unit(attribute.unit)) if attribute.type == "number" else bound
    phrase = words.fill(words.question[test], label=attribute.label, v=value, low=bound, high=last_year)
    says = words.fill(attribute.says, v=phrase, when=phrase)
    return words.fill(words.question["condition"], phrase=phrase, says=says)
