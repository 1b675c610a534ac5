"""Chooses the text to grade, for any solver."""

from collections.abc import Iterable, Iterator, Sequence

from inspect_ai.event import Event, ModelEvent, SampleLimitEvent, SpanBeginEvent
from inspect_ai.solver import TaskState

from inspect_widesearch.agents.replies.said import sayings, usable, without_half_characters, written
from inspect_widesearch.grading import has_table, looks_like_answer
from inspect_widesearch.grading.problem import Problem


def choose_answer(state: TaskState, events: Sequence[Event], problem: Problem) -> str:
    """The solver's own completion comes first, unless it is only the last reply as that arrived."""
    completion = without_half_characters(state.output.completion)
    replies = [usable(event.output).message for agent, event in turns(events) if agent == "lead"]
    *earlier, last = sayings(replies) or [[]]
    # Inspect drops the reply that crosses a token or cost limit, though it was paid for.
    dropped = any(isinstance(e, SampleLimitEvent) and e.type in ("token", "cost") for e in events)
    # react()'s completion is the reply's text, which may hold a draft, and then what it submitted.
    first = [s.whole for s in last if dropped or completion.rstrip().endswith(s.written.rstrip())]
    drafts = [saying.whole for reply in [last, *reversed(earlier)] for saying in reply]
    # An answer that was made elsewhere has no model call, and is graded exactly as it was written.
    others = [text for message in reversed(state.messages) for text in written(message)]
    texts = [*first, completion, *drafts, *map(without_half_characters, others)]
    return best_table(texts, problem) or completion


def best_table(texts: Iterable[str], problem: Problem | None = None) -> str | None:
    """The first text with a table that fits the problem, unlike a list of sources; else the first table."""
    tables = [text for text in dict.fromkeys(texts) if has_table(text)]
    fitting = (text for text in tables if problem and tables[1:] and looks_like_answer(text, problem))
    return next(fitting, tables[0] if tables else None)


def turns(events: Sequence[Event]) -> Iterator[tuple[str, ModelEvent]]:
    """Each model call that brought an agent's reply, and whose it is: the `lead`'s or a `sub_agent`'s."""
    in_tool = spans_in_tools(events)
    for event in events:
        # Other origins are a summary for compaction, say, or a tool that has the model sift its results.
        if not isinstance(event, ModelEvent) or event.origin not in ("agent", None) or event.error:
            continue
        if event.output.choices and event.output.stop_reason != "model_length":
            yield "sub_agent" if event.span_id in in_tool else "lead", event


def spans_in_tools(events: Sequence[Event]) -> set[str]:
    spans: set[str] = set()
    for event in events:
        if isinstance(event, SpanBeginEvent) and (event.type == "tool" or event.parent_id in spans):
            spans.add(event.id)
    return spans
