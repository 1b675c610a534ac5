"""Finds an agent's replies in a trial's transcript, which is the same for any solver."""

from collections.abc import Sequence
from itertools import takewhile

from inspect_ai.event import Event, ModelEvent, SpanBeginEvent

from inspect_widesearch._inspect.running import starts_scoring
from inspect_widesearch.transcript.replies.finish import Finish, finish_of


def agent_events(events: Sequence[Event]) -> list[Event]:
    """The events up to the start of scoring."""
    return list(takewhile(lambda event: not starts_scoring(event), events))


def turns(events: Sequence[Event]) -> list[ModelEvent]:
    """Each model call that brought a reply of the lead's or of a sub-agent's."""
    calls = (event for event in events if isinstance(event, ModelEvent) and not event.error)
    # Other origins are a summary for compaction, say, or a tool that has the model sift its results.
    own = (call for call in calls if call.origin in ("agent", None) and call.output.choices)
    return [call for call in own if finish_of(call.output) is not Finish.OVERFLOW]


def leads_turns(events: Sequence[Event]) -> list[ModelEvent]:
    in_tool = spans_in_tools(events)
    return [call for call in turns(events) if call.span_id not in in_tool]


def spans_in_tools(events: Sequence[Event]) -> set[str]:
    spans: set[str] = set()
    for event in events:
        if isinstance(event, SpanBeginEvent) and (event.type == "tool" or event.parent_id in spans):
            spans.add(event.id)
    return spans


def sub_agents_started(events: Sequence[Event]) -> int:
    in_tool = spans_in_tools(events)
    return sum(isinstance(e, SpanBeginEvent) and e.type == "agent" and e.id in in_tool for e in events)
