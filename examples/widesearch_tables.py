"""The synthetic benchmark as a taskset for verifiers 0.4. See docs/train.md."""

import verifiers.v1 as vf

from inspect_widesearch import grade, load_problems

__all__ = ["Tables"]

SEEDS = {"train": 1, "test": 0}
"""No two seeds share a fact. Seed 0 is the standard set, so never train on it."""


class Config(vf.TasksetConfig):
    split: str = "train"
    url: str = "http://127.0.0.1:8000/mcp"
    """The URL at which `widesearch serve` offers the web of that split's seed."""


class Data(vf.TaskData):
    web: str


class Web(vf.Toolset[vf.SharedToolsetConfig]):
    TOOL_PREFIX = None


class Table(vf.Task[Data]):
    @vf.reward(weight=1.0)
    async def item_f1(self, trace: vf.Trace) -> float:
        problem = load_problems(self.data.web)[self.data.id]
        return (await grade(problem, trace.last_reply)).metrics["item_f1"]


class Tables(vf.Taskset[Table, Config]):
    def load(self) -> list[Table]:
        web = f"synthetic:{SEEDS[self.config.split]}"
        problems = load_problems(web).values()
        return [
            Table(Data(id=problem.id, prompt=problem.question, web=web), self.config.task)
            for problem in problems
        ]

    @classmethod
    def toolsets(cls, config: Config) -> list[vf.Toolset]:
        return [Web(vf.SharedToolsetConfig(url=config.url))]
