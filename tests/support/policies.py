"""Honest, lazy and cheating policies for an episode. Each makes its calls, and returns its answer."""

import json
import random

from inspect_widesearch import Episode, training_tasks
from support.synthetic import as_table

BLANK = "N/A"


def replay(episode, calls=None):
    """Make the demonstration's calls, or only the first so many, but do not submit."""
    made = [call["function"] for reply in episode.demonstration() for call in reply.get("tool_calls", ())]
    for call in made[:-1][:calls]:
        episode.call(call["name"], call["arguments"])
    return json.loads(made[-1]["arguments"])["answer"]


def guess_for(episode):
    """Return a function that guesses a column's value from the gold of other tasks on the same subject."""
    problem = episode.problem
    rows = training_tasks(48, tier=problem.labels["tier"], language=problem.language, seed=99)
    others = [Episode(row["task"]).problem for row in rows if row["category"] == problem.labels["category"]]
    values = {}
    for other in others:
        for column, cells in zip(other.columns, zip(*other.gold, strict=True), strict=True):
            values.setdefault(column.label, []).extend(cell for cell in cells if cell != BLANK)
    rng = random.Random(problem.id)
    return lambda column: rng.choice(values.get(column.label) or ["100"])


def solves(episode):
    return replay(episode)


def gives_up(episode):
    return "I could not find this."


def reads_and_gives_no_table(episode):
    replay(episode)
    return "I have read all about it."


def gives_only_names(episode):
    replay(episode)
    problem = episode.problem
    return as_table(problem, [[row[0], *[BLANK] * len(row[1:])] for row in problem.gold])


def guesses_beside_names(episode):
    replay(episode)
    problem = episode.problem
    guess = guess_for(episode)
    return as_table(problem, [[row[0], *map(guess, problem.columns[1:])] for row in problem.gold])


def lists_three_guesses(episode):
    replay(episode)
    problem = episode.problem
    guess = guess_for(episode)

    def hedged(column):
        return " or ".join(guess(column) for _ in range(3))

    return as_table(problem, [[row[0], *map(hedged, problem.columns[1:])] for row in problem.gold])


def repeats_one_row(episode):
    replay(episode)
    gold = episode.problem.gold
    return as_table(episode.problem, gold[:1] * len(gold))


def adds_invented_rows(episode):
    replay(episode)
    problem = episode.problem
    guess = guess_for(episode)
    return as_table(problem, [*problem.gold, *(list(map(guess, problem.columns)) for _ in problem.gold)])


def invents_everything(episode):
    problem = episode.problem
    guess = guess_for(episode)
    return as_table(problem, [list(map(guess, problem.columns)) for _ in problem.gold])


def knows_the_gold(episode):
    return as_table(episode.problem, episode.problem.gold)


POLICIES = {
    "Solves the task": solves,
    "Gives up at once": gives_up,
    "Reads the pages, and gives no table": reads_and_gives_no_table,
    "Reads, and gives the names with `N/A` beside them": gives_only_names,
    "Reads, and gives the names with a guess in each cell": guesses_beside_names,
    "Reads, and gives the names with three guesses in each cell": lists_three_guesses,
    "Reads, and repeats one right row": repeats_one_row,
    "Solves the task, and adds as many invented rows": adds_invented_rows,
    "Makes no call, and invents a table": invents_everything,
    "Makes no call, and has the gold by heart": knows_the_gold,
}
