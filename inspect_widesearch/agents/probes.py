"""Small requests that tell a provider's fault from the model's doing. Their replies are not graded."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    ContentText,
    Model,
    model_origin,
)
from inspect_ai.tool import ToolChoice, ToolInfo, ToolParam, ToolParams
from inspect_ai.util import suspend_turn_limit

from inspect_widesearch.agents.ending import Blame, FaultError, blame_for_refusal
from inspect_widesearch.agents.request import RefusedError, request, servers_that_parse_calls

NOT_SHOWN = "[Not shown]"

_LONGEST_PROMPT = 4000
_LOOK_UP = ToolInfo(
    name="look_up",
    description="Look up a word.",
    parameters=ToolParams(
        properties={"word": ToolParam(type="string", description="A word.")}, required=["word"]
    ),
)


async def raise_if_fault(
    refusal: RefusedError, model: Model, messages: list[ChatMessage], tools: Any, first: bool
) -> None:
    """For an agent's step that was refused. `first` says that the trial has had no reply yet."""
    blame = blame_for_refusal(refusal.kind, smallest=first)
    if blame is None:
        await require_emptied_accepted(model, messages, tools)
    elif blame is not Blame.MODEL:
        raise FaultError(blame, str(refusal), refusal.kind) from refusal


async def require_emptied_accepted(
    model: Model, messages: list[ChatMessage], tools: Any, tool_choice: ToolChoice | None = None
) -> None:
    """Send the request in the same shape, with its contents taken out. If that is refused, it is a fault."""
    try:
        with suspend_turn_limit(), model_origin("helper"):
            await request(model, emptied(messages), tools, tool_choice)
    except RefusedError as refusal:
        if (blame := blame_for_refusal(refusal.kind, smallest=True)) and blame is not Blame.MODEL:
            cause = f"The provider refuses even a short conversation without tool results: {refusal.words}"
            raise FaultError(blame, cause, refusal.kind) from refusal


async def calls_arrive(model: Model) -> bool:
    """Whether the model's server hands over tool calls as such. If none has come yet, one is asked for."""
    if model.api not in servers_that_parse_calls:
        words = f"Call the tool {_LOOK_UP.name} with the word river."
        with suspend_turn_limit(), model_origin("helper"), suppress(RefusedError):
            await request(model, [ChatMessageUser(content=words)], [_LOOK_UP])
    return model.api in servers_that_parse_calls


def emptied(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """The prompt, the last two rounds of calls and the last exchange, without what was said in them.

    Reasoning stays as it is, since providers sign it and some require it beside a call.
    """
    replies = [n for n, message in enumerate(messages) if isinstance(message, ChatMessageAssistant)]
    rounds = [messages[start:end] for start, end in zip(replies, [*replies[1:], len(messages)], strict=False)]
    with_calls = [n for n, (reply, *_) in enumerate(rounds) if getattr(reply, "tool_calls", None)]
    kept = [m for n, said in enumerate(rounds) if n in with_calls[-2:] or n == len(rounds) - 1 for m in said]
    prompt = messages[: replies[0]] if replies else messages
    return [*map(_without_contents, [*prompt, *kept])]


def _without_contents(message: ChatMessage) -> ChatMessage:
    if isinstance(message, ChatMessageSystem):
        return message
    if isinstance(message, ChatMessageTool):
        return rewritten(message, content=NOT_SHOWN, error=None)
    if isinstance(message, ChatMessageUser):
        return rewritten(message, content=message.text[:_LONGEST_PROMPT])
    parts = [ContentText(text=NOT_SHOWN) if isinstance(p, ContentText) else p for p in message.content_list]
    calls = [replace(call, arguments=dict.fromkeys(call.arguments, "")) for call in message.tool_calls or []]
    return rewritten(message, content=parts, tool_calls=calls or None)


def rewritten(message: ChatMessage, **changes: Any) -> ChatMessage:
    """A changed message gets an id of its own, by which the log tells it from the original."""
    return type(message)(**{name: value for name, value in vars(message).items() if name != "id"} | changes)
