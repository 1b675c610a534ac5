"""Chooses the text that is graded as a trial's answer, in the same way for any agent."""

from collections.abc import Iterable, Sequence

from inspect_ai.event import Event, SampleInitEvent, SampleLimitEvent
from inspect_ai.solver import TaskState

from inspect_widesearch.grading import has_table, looks_like_answer
from inspect_widesearch.grading.limits import MAX_ROWS, max_rows
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.transcript.replies import (
    leads_turns,
    sayings,
    usable,
    within_limits,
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
    replies = sayings([usable(call.output).message for call in leads_turns(events)])
    *earlier, last = replies or [[]]
    # Inspect drops the reply that crosses a token or cost limit, though it was paid for.
    dropped = any(isinstance(e, SampleLimitEvent) and e.type in ("token", "cost") for e in events)
    # react()'s completion is the reply's text, which may hold a draft, and then what it submitted.
    first = [
        s.whole
        for s in last
        if dropped or completion.rstrip().endswith((s.written.rstrip(), s.whole.rstrip()))
    ]
    drafts = [saying.whole for reply in [last, *reversed(earlier)] for saying in reply]
    # An agent may have called its model without Inspect.
    others = [
        without_half_characters(text) for message in reversed(state.messages) for text in written(message)
    ]

    # The completion and the messages hold a cut-off reply as it came, with its unfinished row.
    cut = [text for reply in [*sayings(state.messages), *replies] for text in reply if text.was_cut]
    repaired = {text.written.strip(): text.whole for text in cut}
    completion = repaired.get(completion.strip(), completion)
    others = [repaired.get(text.strip(), text) for text in others]

    file = state.store.get(ANSWER_FILE, "")
    answer = best_table([file, *first, completion, *drafts, *others], problem) or file or completion
    if any(answer == text.whole for text in cut):
        return within_limits(answer, max_rows(problem))
    return answer


def row_limit(events: Sequence[Event]) -> int:
    """Return the most rows that can be graded in this trial. A task with a large gold table allows more."""
    start = next((event for event in events if isinstance(event, SampleInitEvent)), None)
    metadata = (start.sample.metadata or {}) if start else {}
    # The agents also run in other evals, whose samples carry no gold table.
    if not {"problem", "dataset"} <= metadata.keys():
        return MAX_ROWS
    return max_rows(Problem.from_json(metadata["problem"]))


def best_table(texts: Iterable[str], problem: Problem) -> str | None:
    """The first text with a table that fits the problem, unlike a list of sources; else the first table."""
    tables = [text for text in dict.fromkeys(texts) if has_table(text)]
    fitting = (text for text in tables if tables[1:] and looks_like_answer(text, problem))
    return next(fitting, tables[0] if tables else None)
