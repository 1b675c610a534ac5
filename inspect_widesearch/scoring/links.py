"""Links the verdicts in a score's explanation to the judge's requests, in `inspect view`."""

from collections.abc import Sequence

from inspect_ai.event import Event, ModelEvent

from inspect_widesearch.judge import DecisionLog
from inspect_widesearch.scoring.record import Record


def links_to_requests(record: Record, events: Sequence[Event]) -> dict[str, object]:
    """Return the score's metadata by which Inspect's viewer links `[E1]` to the judge's first request.

    The viewer links only citations that start with E (an event) or M (a message).
    """
    # A span holds one request. If it was sent again after an error, the last event has the reply.
    replies = {event.span_id: event.uuid for event in events if isinstance(event, ModelEvent)}
    by_span = cites(DecisionLog.from_json(record.questions))
    links = [{"type": "event", "id": replies.get(span), "cite": cite} for span, cite in by_span.items()]
    return {"scanner_references": links} if links else {}


def cites(questions: DecisionLog) -> dict[str, str]:
    """Number the spans of the judge's requests as `[E1]`, `[E2]` and so on."""
    spans = dict.fromkeys(decision.span for decision in questions.decisions if decision.span)
    return {span: f"[E{number}]" for number, span in enumerate(spans, 1)}
