"""Finds an agent's answer in its conversation, however the agent ended."""

from collections.abc import Iterator, Sequence

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ModelOutput

from inspect_widesearch.grading import has_table

SUBMIT = "submit"

STOP = "widesearch:stop"
"""The key in a sample's store under which our agents say how they stopped."""

FAILED_SUB_AGENTS = "widesearch:failed_sub_agents"
"""The key in a sample's store that counts the sub-agents lost to an error."""


def final_answer(output: ModelOutput, messages: Sequence[ChatMessage]) -> str:
    """The completion if it holds a table; else the agent's last words that do; else the completion."""
    if has_table(output.completion):
        return output.completion
    return next(filter(has_table, said(messages)), output.completion)


def said(messages: Sequence[ChatMessage]) -> Iterator[str]:
    """What the agent submitted or wrote, latest first."""
    for message in reversed(messages):
        # An example answer in a task's own input is not the agent's.
        if isinstance(message, ChatMessageAssistant) and message.source != "input":
            for call in message.tool_calls or []:
                if call.function == SUBMIT:
                    yield from (text for text in call.arguments.values() if isinstance(text, str))
            yield message.text
