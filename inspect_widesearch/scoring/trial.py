"""Reads a trial's transcript for what it took and whether it failed, so that any agent is counted alike."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from inspect_ai.event import ErrorEvent, Event, ModelEvent, SampleLimitEvent, SpanBeginEvent, ToolEvent
from inspect_ai.model import ContentToolUse

from inspect_widesearch.agents.replies import SUBMIT, spans_in_tools, turns
from inspect_widesearch.scoring.record import Effort


def agent_events(events: Sequence[Event]) -> list[Event]:
    """The events up to the start of scoring."""
    return list(takewhile(lambda e: not (isinstance(e, SpanBeginEvent) and e.type == "scorers"), events))


def trial_error(events: Sequence[Event]) -> str | None:
    """An error is our side's or a service's. Grading what the agent had by then would blame the model."""
    return next((event.error.message[-1000:] for event in events if isinstance(event, ErrorEvent)), None)


def provider_failure(events: Sequence[Event], stop: str | None) -> str | None:
    """What the provider said, if the agent ended on a failed call and yet the trial had no error.

    That is so when a time limit comes during the retries, and when a gateway answers with nothing.
    """
    # A call that a time limit ends while the model is still writing is no failure of the provider's.
    calls = [e for e in events if isinstance(e, ModelEvent) and "call cancelled" not in (e.error or "")]
    if not calls or stop in ("submitted", "refused", "context_overflow", "request_rejected"):
        return None
    last = calls[-1]
    if last.output.choices and not last.error and last.output.stop_reason == "unknown":
        return None if last.output.message.text or last.output.message.tool_calls else "an empty reply"
    return last.error and last.error[-500:]


def stop_of(events: Sequence[Event]) -> str | None:
    """How an agent stopped that did not say so itself, as ours do. None if no model was called."""
    replies = [event.output for agent, event in turns(events) if agent == "lead"]
    if not replies:
        return None
    if trial_error(events):
        return "error"
    if any(call.function == SUBMIT for call in replies[-1].message.tool_calls or []):
        return "submitted"
    in_tool = spans_in_tools(events)
    if limits := [e.type for e in events if isinstance(e, SampleLimitEvent) and e.span_id not in in_tool]:
        return "interrupted" if limits[-1] in ("time", "working", "operator") else f"{limits[-1]}_limit"
    return "refused" if replies[-1].stop_reason == "content_filter" else "plain_text"


def offered_tools(events: Sequence[Event]) -> set[str]:
    return {tool.name for event in events if isinstance(event, ModelEvent) for tool in event.tools}


def measure_effort(events: Sequence[Event], judge_tokens: int, failed_sub_agents: int) -> Effort | None:
    """None if no model was called, as for an answer made elsewhere."""
    outputs = [event.output for event in events if isinstance(event, ModelEvent)]
    if not outputs:
        return None
    steps = Counter(agent for agent, _ in turns(events))
    calls = Counter(e.function for e in events if isinstance(e, ToolEvent) and e.function != SUBMIT)
    # A provider's own search is a part of its reply, and has no event.
    parts = (part for output in outputs if output.choices for part in output.message.content_list)
    calls.update(part.name for part in parts if isinstance(part, ContentToolUse))
    spans, in_tool = [event for event in events if isinstance(event, SpanBeginEvent)], spans_in_tools(events)
    start = next((span for span in spans if span.type == "solvers"), events[0])
    return Effort(
        steps=steps["lead"],
        sub_agents=sum(span.type == "agent" and span.id in in_tool for span in spans),
        sub_agent_steps=steps["sub_agent"],
        failed_sub_agents=failed_sub_agents,
        cut_off_replies=sum(bool(o.choices) and o.stop_reason == "max_tokens" for o in outputs),
        tool_calls=dict(calls),
        agent_tokens=sum(output.usage.total_tokens for output in outputs if output.usage),
        judge_tokens=judge_tokens,
        seconds=round((events[-1].timestamp - start.timestamp).total_seconds(), 3),
    )
