"""The first tasks of a split, each of which has a small world and a web of its own."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice

import anyio

from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.synthetic.difficulty import Difficulty
from inspect_widesearch.synthetic.rng import VERSION
from inspect_widesearch.synthetic.splits import Split
from inspect_widesearch.synthetic.web import synthetic_web
from inspect_widesearch.synthetic.words import LANGUAGES
from inspect_widesearch.synthetic.world import World, world_of_split
from inspect_widesearch.web import Download, Hit, Web


def worlds_of_split(
    split: Split, seed: int, mix: Mapping[Difficulty, float], languages: tuple[str, ...]
) -> Iterator[World]:
    """Yield a split's worlds without end. Any first few have the difficulties in the shares of the mix."""
    made: Counter[Difficulty] = Counter()
    for number in count():
        difficulty = min(mix, key=lambda each: (made[each] + 0.5) / mix[each])
        language = languages[made[difficulty] % len(languages)]
        made[difficulty] += 1
        yield world_of_split(split, seed, number, difficulty, language)


@dataclass(frozen=True)
class SplitTasks:
    """The tasks that `training_tasks` gives for one difficulty, as a dataset for an eval."""

    split: Split
    seed: int
    difficulty: Difficulty
    languages: tuple[str, ...]
    count: int

    @property
    def name(self) -> str:
        """The name that `tasks_named` reads, such as `synthetic:0:starter,split=test,count=50`."""
        languages = "" if self.languages == LANGUAGES else f",language={'-'.join(self.languages)}"
        return (
            f"synthetic:{self.seed}:{self.difficulty.name},split={self.split}{languages},count={self.count}"
        )

    @cached_property
    def worlds(self) -> dict[str, World]:
        """Each task's world, by the task's id."""
        endless = worlds_of_split(self.split, self.seed, {self.difficulty: 1}, self.languages)
        return {task_id: world for world in islice(endless, self.count) for task_id in world.tasks}

    @cached_property
    def problems(self) -> list[Problem]:
        return [problem for world in self.worlds.values() for problem in world.problems]


class SplitWebs(Web):
    """Stands for all the webs of a split's tasks. It cannot be searched itself, but gives each task's web."""

    def __init__(self, tasks: SplitTasks) -> None:
        self.tasks = tasks
        self.identity = f"{tasks.name} v{VERSION}"

    async def of_task(self, task_id: str) -> Web:
        if task_id not in self.tasks.worlds:
            raise InputError(
                f"{task_id} is not one of the tasks of {self.tasks.name}, so it has no web there."
            )
        web = synthetic_web(self.tasks.worlds[task_id])
        await anyio.to_thread.run_sync(web.in_language, web.world.languages[0], abandon_on_cancel=True)
        return web

    async def search(self, query: str, count: int, page: int) -> list[Hit]:
        raise self._not_one_web()

    async def download(self, url: str) -> Download:
        raise self._not_one_web()

    def _not_one_web(self) -> InputError:
        return InputError(
            f"Each task of {self.tasks.name} has a web of its own. Open the one that the `task` of a row of "
            "training_tasks names."
        )
