"""Reads a trial's transcript for its answer and what it took, so that any agent is treated alike."""

from collections import Counter
from collections.abc import Sequence

from inspect_ai.event import Event, ModelEvent, ToolEvent
from inspect_ai.model import ContentToolUse
from inspect_ai.util import Store

from inspect_widesearch._inspect.running import starts_solving
from inspect_widesearch.scoring.record import Effort
from inspect_widesearch.tools.use import read_tool_use
from inspect_widesearch.transcript.ending import FAILED_SUB_AGENTS
from inspect_widesearch.transcript.replies import (
    SUBMIT,
    Finish,
    finish_of,
    leads_turns,
    sub_agents_started,
    turns,
)


def offered_tools(events: Sequence[Event]) -> set[str]:
    return {tool.name for event in events if isinstance(event, ModelEvent) for tool in event.tools}


def _tool_calls(events: Sequence[Event], store: Store) -> Counter[str]:
    made = [event for event in events if isinstance(event, ToolEvent)]
    calls, ids = Counter(event.function for event in made), {event.id for event in made}
    # A bridged agent makes its calls outside Inspect. Those that the model went on from were made.
    asked = (call for turn in turns(events)[:-1] for call in turn.output.message.tool_calls or [])
    calls |= Counter(call.function for call in asked if call.id not in ids and call.function not in calls)
    calls |= Counter({name: use.calls for name, use in read_tool_use(store).items()})
    # A provider's own search is a part of its reply, and has no event.
    outputs = (event.output for event in events if isinstance(event, ModelEvent) and event.output.choices)
    parts = (part for output in outputs for part in output.message.content_list)
    calls.update(part.name for part in parts if isinstance(part, ContentToolUse))
    del calls[SUBMIT]
    return calls


def _failed_calls(events: Sequence[Event], store: Store) -> dict[str, dict[str, int]]:
    failed = {name: Counter(use.failures) for name, use in read_tool_use(store).items()}
    # Inspect checks a call's arguments before the tool, which counts its own failures, is reached.
    offered = offered_tools(events) - {SUBMIT}
    for call in (event for event in events if isinstance(event, ToolEvent)):
        # A bridge offers `fetch` under a name such as `mcp__web__fetch`.
        if call.error and call.error.type == "parsing" and any(n.endswith(call.function) for n in offered):
            failed.setdefault(call.function, Counter())["bad_arguments"] += 1
    return {name: dict(causes) for name, causes in failed.items() if causes}


def measure_effort(events: Sequence[Event], store: Store) -> Effort | None:
    """None if no model was called, as for an answer made elsewhere."""
    outputs = [event.output for event in events if isinstance(event, ModelEvent)]
    if not outputs:
        return None
    steps, tools = len(leads_turns(events)), read_tool_use(store).items()
    start = next(filter(starts_solving, events), events[0])
    return Effort(
        steps=steps,
        sub_agents=sub_agents_started(events),
        sub_agent_steps=len(turns(events)) - steps,
        failed_sub_agents=store.get(FAILED_SUB_AGENTS) or 0,
        cut_off_replies=sum(finish_of(output) is Finish.OUTPUT_LIMIT for output in outputs),
        failed_calls=_failed_calls(events, store),
        empty_calls={name: use.empty for name, use in tools if use.empty},
        tool_calls=dict(_tool_calls(events, store)),
        agent_tokens=sum(output.usage.total_tokens for output in outputs if output.usage),
        judge_tokens=0,
        seconds=round((events[-1].timestamp - start.timestamp).total_seconds(), 3),
    )
