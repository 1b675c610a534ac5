"""Reads a trial's transcript for what it took and whether it failed, so that any agent is counted alike."""

from collections import Counter
from collections.abc import Sequence

from inspect_ai.event import ErrorEvent, Event, ModelEvent, SpanBeginEvent, ToolEvent
from inspect_ai.model import ContentToolUse

from inspect_widesearch.replies import SUBMIT
from inspect_widesearch.scoring.record import Effort


def agent_events(events: Sequence[Event]) -> list[Event]:
    """The events up to the start of scoring."""
    kept = []
    for event in events:
        if isinstance(event, SpanBeginEvent) and event.type == "scorers":
            break
        kept.append(event)
    return kept


def trial_error(events: Sequence[Event]) -> str | None:
    """An error is our side's or a service's. Grading what the agent had by then would blame the model."""
    return next((event.error.message[-1000:] for event in events if isinstance(event, ErrorEvent)), None)


def measure_effort(events: Sequence[Event], judge_tokens: int, failed_sub_agents: int) -> Effort | None:
    """None if no model was called, as for an answer made elsewhere."""
    if not any(isinstance(event, ModelEvent) for event in events):
        return None
    # What a model call counts as depends on the span that it is made in.
    kinds: dict[str | None, str] = {}
    counts: Counter[str] = Counter()
    calls: Counter[str] = Counter()
    tokens = 0
    for event in events:
        if isinstance(event, SpanBeginEvent):
            kinds[event.id] = kinds.get(event.parent_id, "lead")
            if event.type == "tool":
                kinds[event.id] = "tool"
            elif event.type == "agent" and kinds[event.id] == "tool":
                kinds[event.id] = "sub_agent"
                counts["spawned"] += 1
        elif isinstance(event, ToolEvent) and event.function != SUBMIT:
            calls[event.function] += 1
        elif isinstance(event, ModelEvent) and event.output.choices:
            tokens += event.output.usage.total_tokens if event.output.usage else 0
            if not event.error and event.output.stop_reason != "model_length":
                counts[kinds.get(event.span_id, "lead")] += 1
                calls.update(p.name for p in event.output.message.content if isinstance(p, ContentToolUse))
    start = next((e for e in events if isinstance(e, SpanBeginEvent) and e.type == "solvers"), events[0])
    return Effort(
        steps=counts["lead"],
        sub_agents=counts["spawned"],
        sub_agent_steps=counts["sub_agent"],
        failed_sub_agents=failed_sub_agents,
        tool_calls=dict(calls),
        agent_tokens=tokens,
        judge_tokens=judge_tokens,
        seconds=round((events[-1].timestamp - start.timestamp).total_seconds(), 3),
    )
