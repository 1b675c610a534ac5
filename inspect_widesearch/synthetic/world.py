"""A world: the tasks that a seed and some difficulties give, and the name by which users ask for it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

import yaml

from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.synthetic.country import Country, make_country
from inspect_widesearch.synthetic.difficulty import LARGE_FACTOR, TIERS, Difficulty
from inspect_widesearch.synthetic.question import problem_of
from inspect_widesearch.synthetic.subjects import SUBJECTS, subject_in
from inspect_widesearch.synthetic.task import Task, make_tasks
from inspect_widesearch.synthetic.words import LANGUAGES, words_in

STANDARD = ((TIERS["easy"], 1), (TIERS["medium"], 1), (TIERS["hard"], 2), (TIERS["expert"], 2))

_NAME = re.compile(r"synthetic:([0-9]{1,18})(?::(.{1,500}))?")
_MOST_COUNTIES = 40
_MOST_ROWS = 1000
_MOST_ITEMS = 3000
"""One subject's tasks may have so many counties, rows and items of news in each language."""


@dataclass(frozen=True)
class World:
    """Some tasks and their one web. A task is the same whichever other languages and subjects are there."""

    seed: int
    plan: tuple[tuple[Difficulty, int], ...] = STANDARD
    """Each difficulty, with its number of tasks for each subject and language."""
    languages: tuple[str, ...] = LANGUAGES
    subjects: tuple[str, ...] = SUBJECTS

    def __post_init__(self) -> None:
        for difficulty, tasks in self.plan:
            rows = tasks * difficulty.rows * (1 + difficulty.large * (LARGE_FACTOR - 1))
            items = rows * (1 + difficulty.outsiders) * (1 + difficulty.changes + difficulty.noise)
            if tasks * difficulty.counties > _MOST_COUNTIES or rows > _MOST_ROWS or items > _MOST_ITEMS:
                raise InputError(
                    f"This world would be too large. One subject's tasks may have {_MOST_COUNTIES} counties, "
                    f"{_MOST_ROWS:,} rows and {_MOST_ITEMS:,} items of news together. Lower `tasks`, `rows` "
                    "or `noise`, and use more seeds."
                )

    @property
    def name(self) -> str:
        """The name that `world_named` reads, such as `synthetic:7` or `synthetic:7:hard,rows=60`."""
        if self.plan == STANDARD:
            return f"synthetic:{self.seed}"
        ((difficulty, tasks),) = self.plan
        return f"synthetic:{self.seed}:{difficulty.name}" + (f",tasks={tasks}" if tasks > 1 else "")

    @cached_property
    def countries(self) -> dict[Country, list[Task]]:
        """Each country with its tasks."""
        found = {}
        for language in self.languages:
            for difficulty, count in self.plan:
                country = make_country(self.seed, words_in(language), difficulty, count)
                subjects = [subject_in(language, subject) for subject in self.subjects]
                found[country] = [
                    task for subject in subjects for task in make_tasks(self.seed, country, subject, count)
                ]
        return found

    @cached_property
    def tasks(self) -> dict[str, Task]:
        return {task.id: task for tasks in self.countries.values() for task in tasks}

    @cached_property
    def problems(self) -> list[Problem]:
        """The tasks as problems. Neighbours differ in language and tier, so that `--limit` gives a mix."""
        countries = list(self.countries.values())
        most = max(map(len, countries))
        return [problem_of(tasks[n]) for n in range(most) for tasks in countries if n < len(tasks)]


def world_named(name: str) -> World:
    """Return the world of a name such as `synthetic:7` or `synthetic:7:hard,hops=1`."""
    parts = _NAME.fullmatch(name)
    if not parts:
        raise InputError(f"{name!r} names no seed. Give a whole number from 0, as in synthetic:7.")
    plan = (_read_settings(parts[2]),) if parts[2] else STANDARD
    return _shared(World(int(parts[1]), plan))


def world_name(seed: object, difficulty: object) -> str:
    """Return a world's name from a task's options. Inspect's `-T` splits `hard,hops=1` into a list."""
    if isinstance(difficulty, Difficulty):
        difficulty = difficulty.name
    elif isinstance(difficulty, Mapping):
        settings = dict(difficulty)
        difficulty = [
            settings.pop("tier", "starter"),
            *(f"{name}={value}" for name, value in settings.items()),
        ]
    if isinstance(difficulty, list | tuple):
        difficulty = ",".join(map(str, difficulty))
    return world_named(f"synthetic:{seed}:{difficulty}" if difficulty else f"synthetic:{seed}").name


@lru_cache(maxsize=4)
def _shared(world: World) -> World:
    """Return the first equal world that was asked for, whose tasks may have been made already."""
    return world


def _read_settings(text: str) -> tuple[Difficulty, int]:
    tier, *pairs = (part.strip() for part in text.split(","))
    settings: dict[str, object] = {}
    for pair in pairs:
        name, _, value = pair.partition("=")
        if not re.fullmatch(r"[\w.-]{1,20}", value):
            raise InputError(
                f"{pair!r} is not a setting with its value. Write them as in hard,rows=60,hops=1."
            )
        settings[name] = yaml.safe_load(value)
    tasks = settings.pop("tasks", 1)
    if type(tasks) is not int or tasks < 1:
        raise InputError(f"The setting tasks must be a whole number of at least 1, not {tasks!r}.")
    return Difficulty.of(tier, settings), tasks
