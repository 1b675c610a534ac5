"""A small task, and short ways to run it."""

import zipfile
from dataclasses import replace
from pathlib import Path

from inspect_ai import eval

from inspect_widesearch import wide_search
from inspect_widesearch.catalog.datasets import write_plain
from inspect_widesearch.grading.problem import Column, Problem
from inspect_widesearch.scoring.record import Record
from support.models import grader

RIVERS = Problem(
    id="rivers",
    question="List the rivers of Verrin with their mouth and length.",
    language="en",
    columns=(
        Column("river", "River", "exact_match", ("norm_str",)),
        Column("mouth", "Mouth", "llm_judge", ("norm_str",), "The same place."),
        Column("km", "Km", "number_near", ("extract_number",), 0.05),
    ),
    key=("river",),
    gold=(("Arle", "Port Verrin", "41"), ("Brenn", "Kelp Sound", "17")),
)


def table(*rows):
    return (
        "```markdown\n| River | Mouth | Km |\n|---|---|---|\n" + "".join(f"| {r} |\n" for r in rows) + "```"
    )


RIGHT = table("Arle | Port Verrin | 41", "Brenn | Kelp Sound | 17")
HALF = table("Arle | Port Verrin | 41", "Brenn | Kelp Sound | 71")
REWORDED = table("Arle | Port Verrin harbour | 41", "Brenn | Kelp Sound | 17")

OFFLINE = {"sandbox": "local", "prompts": "builtin", "fetch": False}


def rivers(folder, count=1):
    """A dataset of RIVERS, or of `count` numbered copies of it."""
    copies = [replace(RIVERS, id=f"rivers{n}", question=f"{n}: {RIVERS.question}") for n in range(count)]
    write_plain(folder, copies if count > 1 else [RIVERS])
    return str(folder)


def run(data, model, task=wide_search, options=None, **arguments):
    """One epoch without Docker, downloads or, unless the options ask for it, the fetch server."""
    arguments = {"epochs": 1, "model_roles": {"grader": grader()}} | arguments
    (log,) = eval(task(data=str(data), **OFFLINE | (options or {})), model=model, **arguments)
    return log


def score_of(sample):
    return sample.scores["table_scorer"]


def record_of(sample):
    return Record.read(score_of(sample).metadata)


def figures(log):
    return {name: metric.value for name, metric in log.results.scores[0].metrics.items()}


def tool_results(sample, function=None):
    return [m for m in sample.messages if m.role == "tool" and function in (None, m.function)]


def whole_text(log):
    """Everything in a log's file."""
    with zipfile.ZipFile(Path(log.location)) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())
