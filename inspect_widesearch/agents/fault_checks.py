"""Finds out whether a trial met a fault, and makes sure that just those trials end in an error.

The rules are in `transcript/ending.py`. This module gathers their evidence, for which it sometimes sends the
provider a small request whose reply is not graded.
"""

import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any

from inspect_ai.log import transcript
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    ContentText,
    Model,
    ModelOutput,
    get_model,
    model_origin,
    model_roles,
)
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolChoice, ToolInfo, ToolParam, ToolParams
from inspect_ai.util import LimitExceededError, Store, store, suspend_turn_limit, warn_once

from inspect_widesearch._util.credentials import describe
from inspect_widesearch.agents.continuation import is_table_full
from inspect_widesearch.agents.request import RefusedError, request, servers_that_parse_calls
from inspect_widesearch.errors import InputError, ToolServiceError
from inspect_widesearch.tools.failures import FailedCallError
from inspect_widesearch.tools.sandbox import container_name, require_running
from inspect_widesearch.transcript import running_transcript
from inspect_widesearch.transcript.ending import (
    CALLS_ARRIVE,
    STOP,
    Blame,
    FaultError,
    Refusal,
    Stop,
    blame_for_refusal,
    ending_by,
    ending_of,
    models_without_parser,
    record_fault,
)

logger = logging.getLogger(__name__)

NOT_SHOWN = "[Not shown]"

_LONGEST_PROMPT = 4000
_LOOK_UP = ToolInfo(
    name="look_up",
    description="Look up a word.",
    parameters=ToolParams(
        properties={"word": ToolParam(type="string", description="A word.")}, required=["word"]
    ),
)


@solver
def essential(step: Solver) -> Solver:
    """Wrap a step of the setup so that its InputError stops the run, as when no firewall can be set up."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        try:
            return await step(state, generate)
        except InputError as error:
            record_fault(state.store, Blame.SETUP, str(error))
            raise

    return solve


@asynccontextmanager
async def raising_faults(store: Store, custom: bool) -> AsyncIterator[None]:
    """Wrap an agent's whole work, so that it ends in an error if and only if its trial is not to be scored.

    `inspect eval-retry` repeats just the trials that ended in an error. `custom` says that the agent is the
    user's, in which case an exception of its own is scored.
    """
    try:
        yield
    except LimitExceededError:
        await _raise_if_unscored(store)
        raise
    except Exception as error:
        killed_container = custom and await _killed_container()
        ending = ending_by(error, running_transcript(), custom, killed_container)
        if not ending.scored:
            # Inspect takes some of the other errors, such as an approver's, for an orderly end.
            if ending.blame is not Blame.OTHER:
                record_fault(store, ending.blame, ending.cause)
            raise
        if STOP not in store:
            store.set(STOP, str(ending.stop))
        transcript().info(f"The agent ended with an error of its own: {describe(error)}")
        warn_once(
            logger, f"An agent ended with {type(error).__name__}. Such trials are scored as they stand."
        )
    await _raise_if_unscored(store)


async def _killed_container() -> bool:
    """Return whether the trial's container has been stopped from inside."""
    # Inspect raises ProcessLookupError for a trial that has no sandbox.
    with suppress(ToolServiceError, ProcessLookupError):
        try:
            if name := await container_name():
                await require_running(name)
        except FailedCallError:
            return True
    return False


async def _raise_if_unscored(store: Store) -> None:
    # A model may write a call as text by its own mistake. One real call shows that its server works.
    trial = running_transcript()
    doubtful = models_without_parser(trial, store)
    for model in (get_model(), *model_roles().values()):
        if isinstance(model, Model) and str(model) in doubtful and await _calls_arrive(model):
            store.set(CALLS_ARRIVE, [*store.get(CALLS_ARRIVE, []), str(model)])
    # Asking for that call may itself have met a fault.
    ending = ending_of(running_transcript() if doubtful else trial, store)
    if not ending.scored:
        record_fault(store, ending.blame, ending.cause)
        raise FaultError(ending.blame, ending.cause)


async def _calls_arrive(model: Model) -> bool:
    """Return whether the model's server parses tool calls. If none has arrived yet, one is asked for."""
    if model.api not in servers_that_parse_calls:
        words = f"Call the tool {_LOOK_UP.name} with the word river."
        with suspend_turn_limit(), model_origin("helper"), suppress(RefusedError):
            await request(model, [ChatMessageUser(content=words)], [_LOOK_UP])
    return model.api in servers_that_parse_calls


async def request_step(
    model: Model, messages: list[ChatMessage], tools: Any, first: bool, **arguments: Any
) -> ModelOutput:
    """Send the request of an agent's step. `first` says that the trial has had no reply yet.

    Raises:
        RefusedError: The request was refused for what the conversation holds, which is the model's doing.
        FaultError: The provider is at fault.
        LimitExceededError: The model's table is already larger than can be graded.
    """
    # Our own loop stops before this. A user's agent, such as react(), would urge the model on at each turn.
    if is_table_full(messages):
        store().set(STOP, str(Stop.PLAIN_TEXT))
        raise LimitExceededError(
            "custom", value=1, limit=1, message="The table has reached the size that can be graded."
        )
    try:
        return await request(model, messages, tools, **arguments)
    except RefusedError as refusal:
        await raise_if_fault(refusal, model, messages, tools, first)
        if refusal.kind is not Refusal.UNEXPLAINED:
            raise
    # The short request may have been accepted only because the provider had recovered by then.
    return await request(model, messages, tools, **arguments)


async def raise_if_fault(
    refusal: RefusedError, model: Model, messages: list[ChatMessage], tools: Any, first: bool
) -> None:
    """Raise FaultError if the provider is to blame for the refusal. `first` marks a trial's first request."""
    blame = blame_for_refusal(refusal.kind, smallest=first)
    if blame is None:
        await require_emptied_accepted(model, messages, tools)
    elif blame is not Blame.MODEL:
        raise FaultError(blame, str(refusal), refusal.kind) from refusal


async def require_emptied_accepted(
    model: Model, messages: list[ChatMessage], tools: Any, tool_choice: ToolChoice | None = None
) -> None:
    """Send the same request with its contents taken out, and raise FaultError if even that is refused."""
    try:
        with suspend_turn_limit(), model_origin("helper"):
            await request(model, emptied(messages), tools, tool_choice)
    except RefusedError as refusal:
        blame = blame_for_refusal(refusal.kind, smallest=True)
        if blame and blame is not Blame.MODEL:
            cause = f"The provider refuses even a short conversation without tool results: {refusal.words}"
            raise FaultError(blame, cause, refusal.kind) from refusal


def emptied(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """Return a short conversation of the same shape, with placeholders for its replies and tool results.

    It keeps the prompt, the last round, and the last two rounds that have tool calls. A round is a reply with
    the messages that answer it. Reasoning stays as it is, since providers sign it and some require it beside
    a call.
    """
    kept: list[ChatMessage] = []
    rounds: list[list[ChatMessage]] = []
    with_calls: list[int] = []
    for message in messages:
        if isinstance(message, ChatMessageAssistant):
            if message.tool_calls:
                with_calls.append(len(rounds))
            rounds.append([message])
        elif rounds:
            rounds[-1].append(message)
        else:
            kept.append(message)
    for position, messages_of_round in enumerate(rounds):
        if position in with_calls[-2:] or position == len(rounds) - 1:
            kept += messages_of_round
    return [_without_contents(message) for message in kept]


def _without_contents(message: ChatMessage) -> ChatMessage:
    if isinstance(message, ChatMessageSystem):
        return message
    if isinstance(message, ChatMessageTool):
        # An empty result stays empty, in case that is what the provider refuses.
        return rewritten(message, content=NOT_SHOWN, error=None) if message.text or message.error else message
    if isinstance(message, ChatMessageUser):
        return rewritten(message, content=message.text[:_LONGEST_PROMPT])
    parts = [ContentText(text=NOT_SHOWN) if isinstance(p, ContentText) else p for p in message.content_list]
    calls = [replace(call, arguments=dict.fromkeys(call.arguments, "")) for call in message.tool_calls or []]
    return rewritten(message, content=parts, tool_calls=calls or None)


def rewritten(message: ChatMessage, **changes: Any) -> ChatMessage:
    """Return a changed copy of the message. It gets a new id, by which the log tells it from the original."""
    fields = {name: value for name, value in vars(message).items() if name != "id"}
    return type(message)(**fields | changes)
