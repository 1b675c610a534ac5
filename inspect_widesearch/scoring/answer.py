"""Chooses the text to grade, among all that an agent submitted and wrote."""

from collections.abc import Iterator, Sequence

from inspect_ai.event import Event, SampleLimitEvent
from inspect_ai.solver import TaskState

from inspect_widesearch.grading import has_table, looks_like_answer
from inspect_widesearch.problem import Problem
from inspect_widesearch.replies import said
from inspect_widesearch.scoring.trial import last_reply


def choose_answer(state: TaskState, events: Sequence[Event], problem: Problem) -> str:
    """The latest table that looks like an answer; else the latest table; else the completion.

    So a list of sources after "see above", or the tail of a reply that was cut off, displaces nothing.
    """
    tables = [text for text in dict.fromkeys(_candidates(state, events)) if has_table(text)]
    if len(tables) > 1:
        return next((text for text in tables if looks_like_answer(text, problem)), tables[0])
    return tables[0] if tables else state.output.completion


def _candidates(state: TaskState, events: Sequence[Event]) -> Iterator[str]:
    completion = state.output.completion
    if reply := last_reply(events):
        # Inspect drops the reply that crosses a token or cost limit, though it was paid for.
        dropped = any(isinstance(e, SampleLimitEvent) and e.type in ("token", "cost") for e in events)
        # react() puts the reply's text, which may hold a draft, in front of what it submitted.
        yield from (text for text in said([reply]) if dropped or completion.endswith(text.strip()))
    yield completion
    yield from said(state.messages)
