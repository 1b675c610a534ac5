"""Proves, before a run, that the internals of Inspect on which a score or a hidden key depends still work.

Each probe uses our own helper on real parts of Inspect and a scripted provider, and looks at what happened.
"""

from collections.abc import Sequence
from typing import Any

import anyio
from inspect_ai.agent import Agent, AgentState, agent, run
from inspect_ai.event import Event, ModelEvent, SpanBeginEvent
from inspect_ai.log import transcript
from inspect_ai.model import (
    ChatMessageAssistant,
    ChatMessageUser,
    GenerateConfig,
    Model,
    ModelCall,
    ModelName,
    ModelOutput,
    execute_tools,
)
from inspect_ai.solver import Generate, Solver, TaskState, basic_agent, solver
from inspect_ai.tool import Tool, ToolCall, ToolDef, ToolInfo, ToolParam, ToolParams

from inspect_widesearch._inspect import agents, models, running
from inspect_widesearch._inspect.model_keys import KEY_PROBES
from inspect_widesearch._inspect.probing import (
    Probe,
    ProviderResult,
    changed_inspect,
    require,
    scripted_model,
)
from inspect_widesearch._inspect.tool_arguments import complete_arguments

_FROM_PROVIDER = "The provider's reply."


def require_working_inspect() -> None:
    """Raise InputError if any probe fails. The probes run only the first time that this is called."""
    require(PROBES)


def require_solving_span(events: Sequence[Event]) -> None:
    """Check the events of a trial that has reached its first step. Only a real trial has this span."""
    if not any(map(running.starts_solving, events)):
        raise changed_inspect("tell where the agent's work starts in a transcript")


def require_scoring_span(events: Sequence[Event]) -> None:
    """Check the events of a trial that has been scored. Only a real trial has this span."""
    if not any(map(running.starts_scoring, events)):
        raise changed_inspect("tell the agent's requests from the judge's in a transcript")


async def _requests_are_intercepted() -> bool:
    model = await scripted_model(_plain_reply)

    async def respond(input: Any) -> ModelOutput:
        output = await model.generate(input)
        return ModelOutput.from_content("probe", output.completion.upper())

    with models.intercepting(model, respond):
        inside = await model.generate("Hello")
    outside = await model.generate("Hello")
    return inside.completion == _FROM_PROVIDER.upper() and outside.completion == _FROM_PROVIDER


async def _basic_agent_takes_our_replies() -> bool:
    async def provider() -> ProviderResult:
        return ModelOutput.for_tool_call("probe", "submit", {"answer": "the provider's"})

    async def ours() -> ModelOutput:
        return ModelOutput.for_tool_call("probe", "submit", {"answer": "ours"})

    model = await scripted_model(provider)
    _make_active(model, GenerateConfig())
    state = _new_state()
    await agents.run_basic_agent(basic_agent(init=[], message_limit=10), state, _no_generate, ours)
    return state.output.completion == "ours"


async def _finish_reasons_are_kept() -> bool:
    async def breaks_off() -> ProviderResult:
        call = ModelCall.create({}, {"choices": [{"finish_reason": "error"}]})
        return ModelOutput.from_content("probe", "Half a", "unknown"), call

    model = await scripted_model(breaks_off)
    with models.keeping_finish_reasons(model):
        output = await model.generate("Hello")
    details = output.choices[0].stop_details
    return details is not None and details.type == "error"


async def _run_settings_are_seen() -> bool:
    model = await scripted_model(_plain_reply)
    _make_active(model, GenerateConfig(max_tokens=7))
    settings = models.settings_in_force(model, GenerateConfig())
    # Settings that are unknown do no harm, but wrong ones would override the user's own output limit.
    return settings is None or settings.max_tokens == 7


async def _cancelled_calls_are_recognised() -> bool:
    async def is_cancelled() -> ProviderResult:
        scope.cancel()
        await anyio.sleep_forever()
        return await _plain_reply()

    model = await scripted_model(is_cancelled)
    trial = transcript()
    with anyio.CancelScope() as scope:
        await model.generate("Hello")
    (call,) = (event for event in trial.events if isinstance(event, ModelEvent))
    return models.was_cancelled(call)


async def _unreadable_calls_are_recognised() -> bool:
    from inspect_ai.model._call_tools import parse_tool_call

    parameters = ToolParams(properties={"word": ToolParam(type="string")})
    tool = ToolInfo(name="look", description="Looks.", parameters=parameters)
    try:
        parse_tool_call("1", "look", "2024-13-45", [tool])
    except ValueError as error:
        return models.arose_in_reading_a_call(error)
    # An Inspect that reports such a call to the model leaves us nothing to recognise.
    return True


async def _short_calls_are_completed() -> bool:
    async def repeat(word: str, times: int) -> str:
        return word * times

    complete_arguments(repeat, lambda arguments: {"times": 2} | arguments)
    tool = ToolDef(repeat, "repeat", "Repeats.", {"word": "What.", "times": "How often."}).as_tool()
    return await _result_of(tool, {"word": "a"}) == "aa"


async def _sub_agents_have_spans() -> bool:
    @agent
    def widesearch_probe() -> Agent:
        async def execute(state: AgentState) -> AgentState:
            return state

        return execute

    async def delegate() -> str:
        await run(widesearch_probe(), "Hello")
        return ""

    trial = transcript()
    await _result_of(ToolDef(delegate, "delegate", "Delegates.", {}).as_tool(), {})
    spans = {event.type: event for event in trial.events if isinstance(event, SpanBeginEvent)}
    return spans["agent"].parent_id == spans["tool"].id


async def _later_steps_are_found() -> bool:
    from inspect_ai.solver import Plan

    found = []

    @solver
    def widesearch_probe() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            found.append(running.later_steps())
            # The setup's last step runs the later steps itself, and this must keep them from running again.
            state.completed = len(found) == 2
            return state

        return solve

    steps = [widesearch_probe() for _ in range(3)]
    await Plan(steps, internal=True)(_new_state(), _no_generate)
    return found == [steps[1:], steps[2:]]


async def _plain_reply() -> ProviderResult:
    return ModelOutput.from_content("probe", _FROM_PROVIDER)


async def _no_generate(state: TaskState, *args: Any, **kwargs: Any) -> TaskState:
    raise NotImplementedError("No step of a probe is expected to call generate().")


async def _result_of(tool: Tool, arguments: dict[str, Any]) -> str:
    call = ToolCall("1", ToolDef(tool).name, arguments)
    result = await execute_tools([ChatMessageAssistant(content="", tool_calls=[call])], [tool])
    return result.messages[0].text


def _make_active(model: Model, config: GenerateConfig) -> None:
    """Make this the model under test, with `config` as the run's settings, in the probe's context alone."""
    from inspect_ai.model._model import init_active_model

    init_active_model(model, config)


def _new_state() -> TaskState:
    return TaskState(ModelName("none/none"), 1, 1, "Hello", [ChatMessageUser(content="Hello")])


PROBES: dict[str, Probe] = {
    **KEY_PROBES,
    "apply its rules to an agent's requests": _requests_are_intercepted,
    "give basic_agent its replies": _basic_agent_takes_our_replies,
    "tell a reply that broke off from a whole one": _finish_reasons_are_kept,
    "see the run's output limit": _run_settings_are_seen,
    "tell a time limit from a provider's failure": _cancelled_calls_are_recognised,
    "tell a model's unreadable tool call from a provider's failure": _unreadable_calls_are_recognised,
    "fill in the optional arguments of a tool call": _short_calls_are_completed,
    "tell a sub-agent's replies from the lead's": _sub_agents_have_spans,
    running.FINDING_THE_SOLVER: _later_steps_are_found,
}
"""Each probe, under what this package cannot do if the probe fails."""
