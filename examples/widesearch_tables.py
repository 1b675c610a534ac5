"""The training tasks as a taskset for verifiers 0.4, with a harness that plays them. See docs/train.md."""

import verifiers.v1 as vf
from openai import APIStatusError, AsyncOpenAI
from verifiers.v1.harnesses.utils.compaction import is_context_overflow

from inspect_widesearch import Episode, training_tasks

__all__ = ["EpisodeHarness", "Tables"]


class Config(vf.TasksetConfig):
    count: int = 1000
    tier: str | dict[str, float] = "starter"
    language: str | None = None
    split: str = "train"
    seed: int = 0


class EpisodeHarness(vf.Harness[vf.HarnessConfig]):
    """This harness gives each rollout an Episode, which runs the model's calls and decides when it ends."""

    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(self, ctx, trace, runtime, endpoint, secret, mcp_urls, data) -> vf.ProgramResult:
        episode = Episode(data.id)
        chat = [{"role": "system", "content": data.system_prompt}, {"role": "user", "content": data.prompt}]
        try:
            async with AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None) as client:
                while not episode.done:
                    completion = await client.chat.completions.create(
                        model=ctx.model, messages=chat, tools=episode.tools
                    )
                    reply = completion.choices[0].message.model_dump(exclude_none=True)
                    chat += [reply, *await episode.astep(reply)]
        except APIStatusError as error:
            if not is_context_overflow(error):
                raise
        finally:
            # verifiers also scores a rollout that one of its own limits has stopped.
            trace.info["item_f1"] = await episode.areward()
            trace.info["grounded"] = await episode.areward(grounded=True)
            trace.info["discovery"] = await episode.areward(discovery=1)
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")


class Table(vf.Task[vf.TaskData]):
    async def setup(self, trace: vf.Trace) -> None:
        if trace.agent.config.harness.id != "widesearch-tables":
            raise ValueError("Only this taskset's own harness has its tools. Drop --env.agent.harness.id.")

    @vf.reward(weight=1.0)
    async def item_f1(self, trace: vf.Trace) -> float:
        return trace.info["item_f1"]

    @vf.reward(weight=0.0)
    async def grounded(self, trace: vf.Trace) -> float:
        return trace.info["grounded"]

    @vf.reward(weight=0.0)
    async def discovery(self, trace: vf.Trace) -> float:
        return trace.info["discovery"]


class Tables(vf.Taskset[Table, Config]):
    def load(self):
        options = self.config.model_dump(include={"count", "tier", "language", "split", "seed"})
        for row in training_tasks(**options):
            system, question = Episode(row["task"]).prompt
            data = vf.TaskData(id=row["task"], system_prompt=system["content"], prompt=question["content"])
            yield Table(data, self.config.task)
