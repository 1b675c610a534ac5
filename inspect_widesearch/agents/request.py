"""Sends one request to a model, tells a refusal from a fault, and sends it again where that can help."""

import re
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any
from weakref import WeakSet

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageTool,
    ChatMessageUser,
    GenerateConfig,
    Model,
    ModelAPI,
    ModelOutput,
)
from inspect_ai.tool import ToolChoice
from inspect_ai.util import suspend_turn_limit
from tenacity import AsyncRetrying, retry_if_exception

from inspect_widesearch._inspect.models import arose_in_reading_a_call, keeping_finish_reasons
from inspect_widesearch.agents.output_limit import OutputLimit
from inspect_widesearch.transcript.ending import UNREADABLE_CALL, Blame, FaultError, Refusal, provider_failing
from inspect_widesearch.transcript.replies import (
    SUBMIT,
    Finish,
    finish_of,
    is_blank,
    provider_reason,
    sendable,
    without_lone_surrogates,
)

# These HTTP statuses may be about what a request holds. 401, 402, 404 and 429 never are.
_ABOUT_THE_REQUEST = (400, 403, 413, 422, 451)
_OVERFLOW = re.compile(r"context[ _](length|window|size)|(prompt|input) is too long", re.I)

_BROKEN_TRIES = 3
_UNREADABLE_TRIES = 3
_LOST_CALL = "(A tool call that could not be read.)"
_CALL_AGAIN = (
    "That call did not run: it was too long, or its arguments were not valid JSON, as with a broken \\u "
    "escape. Make it again. If it was your final answer, call no tool, and write the answer as plain text."
)

servers_that_parse_calls: WeakSet[ModelAPI] = WeakSet()
"""The providers from which a real tool call has arrived, in any trial of this process."""


class RefusedError(RuntimeError):
    """The provider did not answer this request, and may answer another."""

    def __init__(self, kind: Refusal, words: str, output: ModelOutput | None = None) -> None:
        super().__init__(f"The provider refused the request: {words}")
        self.kind = kind
        self.words = words
        """The provider's own message."""
        self.output = output
        """The reply in which the refusal came, or None if it came as an error."""


async def request(
    model: Model,
    messages: list[ChatMessage],
    tools: Any = (),
    tool_choice: ToolChoice | None = None,
    config: GenerateConfig | None = None,
    **kwargs: Any,
) -> ModelOutput:
    """Call `model.generate`, and return a reply that can be sent back in a later request.

    Raises:
        RefusedError: The provider refused this request, and may take another.
        FaultError: The provider kept breaking its reply off. Its client's other errors pass through.
    """
    # Only the latest tool results are new, and a page among them may hold a lone surrogate.
    for message in reversed(messages):
        if not isinstance(message, ChatMessageTool):
            break
        vars(message).update(without_lone_surrogates(vars(message)))
    # A refusal is the model's answer, and is scored.
    config = (config or GenerateConfig()).merge(GenerateConfig(fail_on_refusal=False))
    arguments = {"tools": tools, "tool_choice": tool_choice, **kwargs}
    sending = _Request(model, messages, config, OutputLimit(model, config), arguments)
    return await AsyncRetrying(retry=retry_if_exception(sending.prepare_retry), reraise=True)(sending.send)


def broken_reply(output: ModelOutput) -> FaultError:
    """Return the fault for a reply that the provider broke off."""
    return FaultError(
        Blame.PROVIDER, provider_failing(f"a reply broke off with `{provider_reason(output)}`.")
    )


@dataclass
class _Request:
    """One request, and what its earlier tries have met."""

    model: Model
    messages: list[ChatMessage]
    config: GenerateConfig
    limit: OutputLimit
    arguments: dict[str, Any]
    broken: int = 0
    """The number of tries whose reply the provider broke off."""
    unreadable: int = 0
    """The number of tries whose tool call the provider could not read."""
    repeated: bool = False
    """Whether the request has been sent again after an unexplained refusal."""
    counted: bool = False
    """Whether a try has counted against the turn limit. Inspect would count each try with an output."""

    async def send(self) -> ModelOutput:
        config = self.config.merge(GenerateConfig(max_tokens=self.limit.max_tokens))
        turn_counting = suspend_turn_limit() if self.counted else nullcontext()
        try:
            with keeping_finish_reasons(self.model), turn_counting:
                output = await self.model.generate(self.messages, config=config, **self.arguments)
        except Exception as error:
            if kind := _refusal_in(error):
                raise RefusedError(kind, str(error.__cause__ or error)) from error
            raise
        self.counted = True
        finish = finish_of(output)
        if output.empty:
            raise FaultError(Blame.PROVIDER, provider_failing("a response that holds no reply."))
        if finish is Finish.BROKEN and not _can_be_completed(output):
            raise broken_reply(output)
        if finish is Finish.MALFORMED_CALL and output.message.tool_calls:
            raise RefusedError(Refusal.UNREADABLE_CALLS, provider_reason(output))
        if finish is Finish.OVERFLOW:
            raise RefusedError(Refusal.OVERFLOW, output.message.text, sendable(output))
        if finish is Finish.FILTERED:
            raise RefusedError(Refusal.FILTER, output.message.text, sendable(output))
        tokens = output.usage.output_tokens if output.usage else 0
        self.limit.note_reply(cut_off=finish is Finish.OUTPUT_LIMIT, tokens=tokens)
        if output.message.tool_calls:
            servers_that_parse_calls.add(self.model.api)
        return sendable(output)

    def prepare_retry(self, error: BaseException) -> bool:
        """Change the request if it needs changing, and return whether to send it again."""
        kind = error.kind if isinstance(error, RefusedError) else None
        if kind is Refusal.UNREADABLE_CALLS:
            self.unreadable += 1
            lost_call = ChatMessageAssistant(content=_LOST_CALL)
            self.messages = [*self.messages, lost_call, ChatMessageUser(content=_CALL_AGAIN)]
            return self.unreadable < _UNREADABLE_TRIES
        if isinstance(error, FaultError):
            self.broken += 1
            return self.broken < _BROKEN_TRIES
        # A gateway passes on its upstream's brief failure as a 400, such as "Provider returned error".
        if kind is Refusal.UNEXPLAINED and not self.repeated:
            self.repeated = True
            return True
        if kind in (Refusal.UNEXPLAINED, Refusal.OVERFLOW):
            return self.limit.lower()
        return False


def _can_be_completed(output: ModelOutput) -> bool:
    """Return whether a reply that the provider broke off is worth keeping, and need not be asked for again.

    Text is continued, and the answer in a `submit` call is asked for as plain text.
    """
    if output.message.tool_calls:
        return any(call.function == SUBMIT for call in output.message.tool_calls)
    return not is_blank(output)


def _refusal_in(error: Exception) -> Refusal | None:
    """Return the kind of refusal that a client's error stands for, or None if it is no refusal."""
    cause = error.__cause__ or error
    # Only the start of the error itself is read, because Inspect's wrapper goes on to quote the request.
    words = f"{error!s:.200} {cause} {getattr(cause, 'code', '')}"
    if UNREADABLE_CALL.search(words) or arose_in_reading_a_call(cause):
        return Refusal.UNREADABLE_CALLS
    if {_status(error), _status(cause)} & set(_ABOUT_THE_REQUEST):
        return Refusal.OVERFLOW if _OVERFLOW.search(str(cause)) else Refusal.UNEXPLAINED
    return None


def _status(error: BaseException) -> object:
    """Return an error's HTTP status, which each vendor's client keeps in a different place."""
    response = getattr(error, "response", None)
    if isinstance(response, dict):
        # SageMaker answers 424 for any error of the model's server, and gives that one's status beside it.
        status = response.get("code") or response.get("OriginalStatusCode")
        return status or response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    return getattr(error, "status_code", None) or getattr(error, "code", None)
