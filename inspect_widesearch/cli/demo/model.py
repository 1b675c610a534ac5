"""Defines rule-based stand-ins for the model. They know the synthetic web's layout, but not its facts."""

from collections.abc import Iterable, Sequence
from itertools import count

from inspect_ai.model import ChatMessage, ChatMessageTool, Model, ModelOutput, ModelUsage, get_model
from inspect_ai.tool import ToolCall, ToolInfo

from inspect_widesearch.synthetic.questions import problem_of
from inspect_widesearch.synthetic.scripted import Call, solve
from inspect_widesearch.synthetic.tasks import Task


def stand_in(tasks: Iterable[Task], careful: bool) -> Model:
    """Return a model that solves these tasks by a script.

    A careful one reads the official register. A hasty one trusts an outdated copy that ranks higher.
    """
    name = "careful-stand-in" if careful else "hasty-stand-in"
    by_question = {problem_of(task).question: task for task in tasks}
    ids = count()

    def generate(messages: list[ChatMessage], tools: list[ToolInfo], *_: object) -> ModelOutput:
        task = by_question[next(message.text for message in messages if message.role == "user")]
        step = next_step(task, careful, [m.text for m in messages if isinstance(m, ChatMessageTool)])
        if isinstance(step, str) and "submit" not in {tool.name for tool in tools}:
            return with_usage(ModelOutput.from_content(name, step), messages)
        calls = [Call("submit", {"answer": step})] if isinstance(step, str) else step
        output = ModelOutput.from_content(name, "", stop_reason="tool_calls")
        output.message.tool_calls = [ToolCall(f"call_{next(ids)}", *call) for call in calls]
        return with_usage(output, messages)

    return get_model(f"mockllm/{name}", custom_outputs=generate)


def next_step(task: Task, careful: bool, results: list[str]) -> list[Call] | str:
    """Return the script's next tool calls, or its answer, given all the tool results so far.

    A model keeps nothing between turns, so the script is run again from its start.
    """
    steps = solve(task, trust_the_copy=not careful)
    try:
        calls = next(steps)
        while results:
            answered = len(calls)
            calls = steps.send(results[:answered])
            results = results[answered:]
    except StopIteration as end:
        return str(end.value)
    return calls


def with_usage(output: ModelOutput, messages: Sequence[ChatMessage]) -> ModelOutput:
    """Set the output's usage at four characters a token, so that Inspect downloads no tokenizer."""
    read = sum(len(message.text) for message in messages) // 4
    written = len(output.message.text + str(output.message.tool_calls or "")) // 4
    output.usage = ModelUsage(input_tokens=read, output_tokens=written, total_tokens=read + written)
    return output
