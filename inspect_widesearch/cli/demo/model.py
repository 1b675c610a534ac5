"""Defines scripted stand-ins for the model.

A stand-in is told which calls lead to the gold. It makes them with the real tools, and its table holds what
the pages that it fetched are recorded to state.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import count

from inspect_ai.model import ChatMessage, ChatMessageAssistant, Model, ModelOutput, ModelUsage, get_model
from inspect_ai.tool import ToolCall, ToolInfo

from inspect_widesearch.synthetic import World, synthetic_web
from inspect_widesearch.synthetic.route import Call, Route, answer_from, shortest_way
from inspect_widesearch.synthetic.task import Task


def stand_in(world: World, careful: bool) -> Model:
    """Return a model that solves the world's tasks. A hasty one answers when half of its calls are made."""
    name = "careful-stand-in" if careful else "hasty-stand-in"
    ids = count()

    def generate(messages: list[ChatMessage], tools: list[ToolInfo], *_: object) -> ModelOutput:
        request = next(message.text for message in messages if message.role == "user")
        task = world.tasks[next(p.id for p in world.problems if request.startswith(p.question))]
        route = _route(world, task)
        if not careful:
            route = route.up_to(route.calls // 2)
        step = next_step(task, route, sum(isinstance(message, ChatMessageAssistant) for message in messages))
        if isinstance(step, str) and "submit" not in {tool.name for tool in tools}:
            return with_usage(ModelOutput.from_content(name, step), messages)
        calls = [Call("submit", {"answer": step})] if isinstance(step, str) else step
        output = ModelOutput.from_content(name, "", stop_reason="tool_calls")
        output.message.tool_calls = [ToolCall(f"call_{next(ids)}", *call) for call in calls]
        return with_usage(output, messages)

    return get_model(f"mockllm/{name}", custom_outputs=generate)


def next_step(task: Task, route: Route, steps_made: int) -> list[Call] | str:
    """Return the route's next tool calls, or the answer if it has none left."""
    return route.steps[steps_made] if steps_made < len(route.steps) else answer_from(task, route.pages)


@lru_cache(maxsize=16)
def _route(world: World, task: Task) -> Route:
    return shortest_way(task, synthetic_web(world).in_language(task.words.language))


def with_usage(output: ModelOutput, messages: Sequence[ChatMessage]) -> ModelOutput:
    """Set the output's usage at four characters a token, so that Inspect downloads no tokenizer."""
    read = sum(len(message.text) for message in messages) // 4
    written = len(output.message.text + str(output.message.tool_calls or "")) // 4
    output.usage = ModelUsage(input_tokens=read, output_tokens=written, total_tokens=read + written)
    return output
