"""Turns a task into a problem: its question in words, its columns and its gold."""

from inspect_widesearch.grading.problem import Column, Problem, column_name
from inspect_widesearch.synthetic.query import Path
from inspect_widesearch.synthetic.rng import Rng
from inspect_widesearch.synthetic.task import Task

_METRICS = {
    **dict.fromkeys(("size", "detail", "figure", "founded"), "number_near"),
    "opened": "date_near",
}


def problem_of(task: Task) -> Problem:
    columns = tuple(_column(task, path) for path in task.query.columns)
    return Problem(
        id=task.id,
        question=_question(task, columns),
        language=task.words.language,
        columns=columns,
        key=(columns[0].name,),
        gold=tuple(task.query.table(task.facts, task.history.assets)),
        labels={"tier": task.difficulty.tier, "category": task.subject.id},
        needs_judge=False,
        max_calls=task.max_calls,
    )


def _column(task: Task, path: Path) -> Column:
    label = path.header(task.words, task.subject, task.query.day)
    metric = _METRICS.get(path.fields[-1], "exact_match")
    return Column(column_name(label), label, metric, criterion=0.0 if metric == "number_near" else None)


def _question(task: Task, columns: tuple[Column, ...]) -> str:
    words = task.words
    query = task.query
    difficulty = task.difficulty
    say = words.data["question"]
    is_dated = bool(difficulty.changes) or not difficulty.register
    request = [
        words.sentence(
            say["dated" if is_dated else "undated"],
            Rng(task.id, "question"),
            noun=task.subject.words["noun"],
            plural=task.subject.words["plural"],
            counties=words.any_of([county.name for county in query.counties]),
            country=task.country.name,
            date=words.date(query.day, words.data["dates_in_prose"][0]),
        )
    ]
    if query.condition:
        request.append(query.condition.in_words(words, task.subject))
    if is_dated:
        request.append(say["as_of"])
    if difficulty.register:
        request.append(words.fill(say["register"], register=task.register_name))
    elif query.asks_for("owner"):
        request.append(say["mergers"])

    notes = []
    if query.asks_for("kind"):
        kind = task.subject.words["kind"]
        choices = words.data["comma"].join(kind["choices"])
        notes.append(words.fill(say["choices"], label=words.header(kind["label"]), choices=choices))
    if query.asks_for("opened"):
        notes.append(say["dates"])
    notes.append(say["numbers"])
    if difficulty.gaps:
        notes.append(say["absent"])
    header = f"{say['columns']}\n| {' | '.join(column.label for column in columns)} |"
    return "\n\n".join([words.space.join(request), header, words.space.join(notes)])
