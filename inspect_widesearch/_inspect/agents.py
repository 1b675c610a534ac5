"""Runs Inspect's `basic_agent` on replies that we fetch ourselves, since it takes no model as an argument."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from inspect_ai.model import ModelOutput, get_model
from inspect_ai.solver import Generate, Solver, TaskState

from inspect_widesearch._inspect.models import intercepting


async def run_basic_agent(
    agent: Solver, state: TaskState, generate: Generate, reply: Callable[[], Awaitable[ModelOutput]]
) -> None:
    """Run a `basic_agent` that takes each of its replies from `reply`, and not from the model."""

    async def respond(input: Any, *args: Any, **kwargs: Any) -> ModelOutput:
        # The agent sends the state's own list. Any other request is a tool's, such as one to sift results.
        if input is state.messages:
            return await reply()
        return await get_model().generate(input, *args, **kwargs)

    # Called as a chain, each step would get a span, and the viewer would draw the lead as a sub-agent.
    steps = agent if isinstance(agent, Sequence) else [agent]
    with intercepting(get_model(), respond):
        for step in steps:
            await step(state, generate)
