"""A world: the tasks that a seed and some difficulties give, which share one web."""

from dataclasses import dataclass, fields
from functools import cached_property

from inspect_widesearch._util.sharing import shared_while_used
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.synthetic.country import Country, make_country
from inspect_widesearch.synthetic.difficulty import LARGE_FACTOR, TIERS, Difficulty
from inspect_widesearch.synthetic.question import problem_of
from inspect_widesearch.synthetic.rng import VERSION, Rng
from inspect_widesearch.synthetic.splits import Split, part_for
from inspect_widesearch.synthetic.subjects import SUBJECTS, subject_in
from inspect_widesearch.synthetic.task import Task, make_tasks
from inspect_widesearch.synthetic.words import LANGUAGES

STANDARD = ((TIERS["easy"], 1), (TIERS["medium"], 1), (TIERS["hard"], 2), (TIERS["expert"], 2))

_MOST_COUNTIES = 40
_MOST_ROWS = 1000
_MOST_ITEMS = 3000
"""One subject's tasks may have so many counties, rows and items of news in each language."""
_SUBJECTS_IN_A_SPLITS_WORLD = 3
"""A split's world asks about one subject. The others are there so that a search has wrong hits too."""


@dataclass(frozen=True)
class World:
    """Some tasks and their one web. A task is the same whichever other languages and subjects are there."""

    seed: int
    plan: tuple[tuple[Difficulty, int], ...] = STANDARD
    """Each difficulty, with its number of tasks for each subject and language."""
    languages: tuple[str, ...] = LANGUAGES
    subjects: tuple[str, ...] = SUBJECTS
    split: Split | None = None
    number: int = 0
    """A split has any number of small worlds for each seed, and this tells them apart."""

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
        name = f"synthetic:{self.seed}:{difficulty.name}"
        if self.split:
            return f"{name},split={self.split},language={self.languages[0]},number={self.number}"
        return f"{name},tasks={tasks}" if tasks > 1 else name

    @property
    def identity(self) -> str:
        """The name together with the generator's version, as in `synthetic:7 v2`."""
        return f"{self.name} v{VERSION}"

    @cached_property
    def countries(self) -> dict[Country, list[Task]]:
        """Each country with the tasks that are asked about it."""
        asked = self.subjects[:1] if self.split else self.subjects
        countries = {
            make_country(self._full_seed, language, difficulty, count, self.split): count
            for language in self.languages
            for difficulty, count in self.plan
        }
        return {country: self._tasks_on(asked, country, count) for country, count in countries.items()}

    def tasks_with_pages(self, country: Country) -> list[Task]:
        """Return the tasks whose pages are on the web. In a split's world, only the first is asked."""
        return self.countries[country] + (self._tasks_on(self.subjects[1:], country, 1) if self.split else [])

    @cached_property
    def tasks(self) -> dict[str, Task]:
        return {task.id: task for tasks in self.countries.values() for task in tasks}

    @cached_property
    def problems(self) -> list[Problem]:
        """The tasks as problems. Neighbours differ in language and tier, so that `--limit` gives a mix."""
        countries = list(self.countries.values())
        most = max(map(len, countries))
        return [problem_of(tasks[n]) for n in range(most) for tasks in countries if n < len(tasks)]

    @property
    def _full_seed(self) -> str:
        return f"{self.seed}-{self.split}{self.number}" if self.split else str(self.seed)

    def _tasks_on(self, subjects: tuple[str, ...], country: Country, count: int) -> list[Task]:
        in_language = [subject_in(country.words.language, subject) for subject in subjects]
        return [
            task for subject in in_language for task in make_tasks(self._full_seed, country, subject, count)
        ]


def world_of_split(split: Split, seed: int, number: int, difficulty: Difficulty, language: str) -> World:
    """Return one of a split's small worlds, which has one task."""
    subjects = Rng(seed, split, number, "subjects").shuffled(part_for(split, SUBJECTS))
    chosen = tuple(subjects[:_SUBJECTS_IN_A_SPLITS_WORLD])
    return World(seed, ((difficulty, 1),), (language,), chosen, split, number)


_world_with = shared_while_used(World, also_last=4)


def shared(world: World) -> World:
    """Return the equal world that is in use already, and so may have made its tasks, or else a new one."""
    return _world_with(*(getattr(world, field.name) for field in fields(world)))
