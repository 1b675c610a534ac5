"""Chooses the text that is graded as a trial's answer, in the same way for any agent."""

from collections.abc import Iterable, Sequence

from inspect_ai.event import Event, SampleLimitEvent
from inspect_ai.solver import TaskState

from inspect_widesearch.grading import has_table, looks_like_answer
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.transcript.replies import (
    leads_turns,
    sayings,
    usable,
    without_half_characters,
    written,
)

ANSWER_FILE = "widesearch:answer_file"
"""The key under which a sample's store holds the text of the file that the agent answered in."""


def choose_answer(state: TaskState, events: Sequence[Event], problem: Problem) -> str:
    """After an answer file, the completion comes first, unless it is only the last reply as it came."""
    completion = without_half_characters(state.output.completion)
    # An answer that was made elsewhere is graded exactly as it was handed in, whatever its messages hold.
    if state.output.model.startswith("imported/"):
        return completion
    *earlier, last = sayings([usable(call.output).message for call in leads_turns(events)]) or [[]]
    # Inspect drops the reply that crosses a token or cost limit, though it was paid for.
    dropped = any(isinstance(e, SampleLimitEvent) and e.type in ("token", "cost") for e in events)
    # react()'s completion is the reply's text, which may hold a draft, and then what it submitted.
    first = [s.whole for s in last if dropped or completion.rstrip().endswith(s.written.rstrip())]
    drafts = [saying.whole for reply in [last, *reversed(earlier)] for saying in reply]
    # An agent may have called its model without Inspect.
    others = [text for message in reversed(state.messages) for text in written(message)]
    file = state.store.get(ANSWER_FILE, "")
    texts = [file, *first, completion, *drafts, *map(without_half_characters, others)]
    return best_table(texts, problem) or file or completion


def best_table(texts: Iterable[str], problem: Problem) -> str | None:
    """The first text with a table that fits the problem, unlike a list of sources; else the first table."""
    tables = [text for text in dict.fromkeys(texts) if has_table(text)]
    fitting = (text for text in tables if tables[1:] and looks_like_answer(text, problem))
    return next(fitting, tables[0] if tables else None)
