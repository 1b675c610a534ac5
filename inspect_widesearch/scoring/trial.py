"""Reads a trial's transcript for what it took and whether it failed, so that any agent is counted alike."""

from collections import Counter
from collections.abc import Sequence

from inspect_ai.event import ErrorEvent, Event, ModelEvent, SpanBeginEvent, ToolEvent
from inspect_ai.model import ChatMessageAssistant, ContentToolUse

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


def provider_failure(events: Sequence[Event], stop: str | None) -> str | None:
    """What the provider said, if the agent ended on a failed call and yet the trial had no error.

    That is so when a time limit comes during the retries, and when a gateway answers with nothing.
    """
    calls = [e for e in events if isinstance(e, ModelEvent) and "call cancelled" not in (e.error or "")]
    if not calls or stop in ("submitted", "refused", "context_overflow"):
        return None
    last = calls[-1]
    if _has_reply(last) and last.output.stop_reason == "unknown":
        return None if last.output.message.text or last.output.message.tool_calls else "an empty reply"
    return last.error and last.error[-500:]


def last_reply(events: Sequence[Event]) -> ChatMessageAssistant | None:
    """The lead agent's, as the model gave it."""
    kinds = _span_kinds(events)
    for event in reversed(events):
        if isinstance(event, ModelEvent) and _has_reply(event) and kinds.get(event.span_id, "lead") == "lead":
            return event.output.message
    return None


def offered_tools(events: Sequence[Event]) -> set[str]:
    return {tool.name for event in events if isinstance(event, ModelEvent) for tool in event.tools}


def measure_effort(events: Sequence[Event], judge_tokens: int, failed_sub_agents: int) -> Effort | None:
    """None if no model was called, as for an answer made elsewhere."""
    if not any(isinstance(event, ModelEvent) for event in events):
        return None
    kinds = _span_kinds(events)
    steps: Counter[str] = Counter()
    calls: Counter[str] = Counter()
    tokens = 0
    for event in events:
        if isinstance(event, ToolEvent) and event.function != SUBMIT:
            calls[event.function] += 1
        elif isinstance(event, ModelEvent):
            tokens += event.output.usage.total_tokens if event.output.usage else 0
            if _has_reply(event):
                steps[kinds.get(event.span_id, "lead")] += 1
                calls.update(p.name for p in event.output.message.content if isinstance(p, ContentToolUse))
    agents = [e for e in events if isinstance(e, SpanBeginEvent) and e.type == "agent"]
    start = next((e for e in events if isinstance(e, SpanBeginEvent) and e.type == "solvers"), events[0])
    return Effort(
        steps=steps["lead"],
        sub_agents=sum(kinds.get(span.parent_id) == "tool" for span in agents),
        sub_agent_steps=steps["sub_agent"],
        failed_sub_agents=failed_sub_agents,
        tool_calls=dict(calls),
        agent_tokens=tokens,
        judge_tokens=judge_tokens,
        seconds=round((events[-1].timestamp - start.timestamp).total_seconds(), 3),
    )


def _has_reply(event: ModelEvent) -> bool:
    return bool(event.output.choices) and not event.error and event.output.stop_reason != "model_length"


def _span_kinds(events: Sequence[Event]) -> dict[str | None, str]:
    """Whose a model call is, by the span that it is made in: the `lead`'s, a `tool`'s or a `sub_agent`'s."""
    kinds: dict[str | None, str] = {}
    for event in events:
        if isinstance(event, SpanBeginEvent):
            inherited = kinds.get(event.parent_id, "lead")
            spawned = event.type == "agent" and inherited == "tool"
            kinds[event.id] = "tool" if event.type == "tool" else "sub_agent" if spawned else inherited
    return kinds
