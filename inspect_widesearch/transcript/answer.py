"""Chooses the text that is graded as a trial's answer, in the same way for any agent."""

from collections.abc import Sequence

from inspect_ai.event import Event, SampleInitEvent
from inspect_ai.solver import TaskState

from inspect_widesearch.grading import best_table
from inspect_widesearch.grading.limits import MAX_ROWS, max_rows
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.transcript.record import Transcript
from inspect_widesearch.transcript.replies import (
    raw_texts,
    sendable,
    texts_by_reply,
    within_limits,
    without_lone_surrogates,
)

ANSWER_FILE = "widesearch:answer_file"
"""The key under which a sample's store holds the text of the file that the agent answered in."""


def choose_answer(state: TaskState, trial: Transcript, problem: Problem) -> str:
    """Return the text to grade, which is the best table among all that the agent left.

    An answer file is preferred, then the agent's completion, and then its replies from the last to the first.
    """
    completion = without_lone_surrogates(state.output.completion)
    # An answer that was made elsewhere is graded exactly as it was handed in, whatever its messages hold.
    if state.output.model.startswith("imported/"):
        return completion

    replies = texts_by_reply([sendable(reply.output).message for reply in trial.lead_replies])
    last_reply = replies[-1] if replies else []
    # Inspect leaves the reply that crosses a token or cost limit out of the completion. It was paid for.
    crossed_limit = trial.ran_out_of_tokens
    # The last reply's own text goes before a completion that merely ends in it. For example, react()'s
    # completion is the reply's words, which may hold a draft, and then what it submitted.
    final = [
        text.graded
        for text in last_reply
        if crossed_limit or completion.rstrip().endswith((text.raw.rstrip(), text.graded.rstrip()))
    ]
    drafts = [text.graded for reply in reversed(replies) for text in reply]
    # An agent may have called its model without Inspect, so that only its messages hold the replies.
    in_messages = [
        without_lone_surrogates(text) for message in reversed(state.messages) for text in raw_texts(message)
    ]

    # The completion and the messages hold a cut-off reply as it came, with its unfinished row.
    cut_texts = [
        text for reply in [*texts_by_reply(state.messages), *replies] for text in reply if text.was_cut
    ]
    repaired = {text.raw.strip(): text.graded for text in cut_texts}
    completion = repaired.get(completion.strip(), completion)
    in_messages = [repaired.get(text.strip(), text) for text in in_messages]

    file = state.store.get(ANSWER_FILE, "")
    answer = best_table([file, *final, completion, *drafts, *in_messages], problem)
    if answer is None:
        return file if file else completion
    if any(answer == text.graded for text in cut_texts):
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
