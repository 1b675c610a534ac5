"""One request to a model, with the ways in which providers refuse one told from their faults."""

import logging
import re
from typing import Any

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageTool,
    ChatMessageUser,
    GenerateConfig,
    Model,
    ModelOutput,
)
from inspect_ai.tool import ToolChoice
from inspect_ai.util import warn_once

from inspect_widesearch.agents.replies import usable, without_half_characters

logger = logging.getLogger(__name__)

OVERFLOW, FILTERED, REJECTED = "context_overflow", "refused", "request_rejected"

LOW_OUTPUT_LIMIT = 8192

_SCORE_REFUSALS = GenerateConfig(fail_on_refusal=False)
# Not 401, 402, 404 or 429, which are about the account or the service, whatever the request holds.
_ABOUT_THE_REQUEST = (400, 403, 413, 422, 451)
# This only names the stop. A refusal in any other words is dealt with in the same way.
_OVERFLOW = re.compile(r"context[ _](length|window|size)|(prompt|input) is too long", re.I)
# Most providers pass on a tool call that is cut off or is no JSON. Anthropic's client, Bedrock and Groq
# drop the whole reply, in these words.
_GARBLED_CALL = re.compile(
    "Unable to parse tool parameter JSON|invalid sequence as part of ToolUse|tool_use_failed"
)
_GARBLED_TRIES = 3
_LOST_CALL = "(A tool call that could not be read.)"
_CALL_AGAIN = (
    "That call did not run: it was too long, or its arguments were not valid JSON, as with a broken \\u "
    "escape. Make it again. If it was your final answer, call no tool, and write the answer as plain text."
)


class RefusedError(RuntimeError):
    """The provider will not answer this request, and may answer a smaller one."""

    def __init__(self, stop: str, words: str, output: ModelOutput | None = None) -> None:
        super().__init__(f"The provider refused the request: {words}")
        self.stop, self.words = stop, words
        self.output = output
        """What Inspect made of the refusal, if it knew the provider's words."""


async def request(
    model: Model,
    messages: list[ChatMessage],
    tools: Any = (),
    tool_choice: ToolChoice | None = None,
    config: GenerateConfig = _SCORE_REFUSALS,
    *args: Any,
    **kwargs: Any,
) -> ModelOutput:
    """`model.generate`, for a reply that can be sent back. Raises RefusedError."""
    for message in reversed(messages):
        if not isinstance(message, ChatMessageTool):
            break
        vars(message).update(without_half_characters(vars(message)))
    try:
        output = usable(await _generate(model, messages, tools, tool_choice, config, *args, **kwargs))
    except Exception as error:
        cause = error.__cause__ or error
        if not {_status(error), _status(cause)} & set(_ABOUT_THE_REQUEST):
            raise
        raise RefusedError(OVERFLOW if _OVERFLOW.search(str(cause)) else REJECTED, str(cause)) from error
    if stop := {"model_length": OVERFLOW, "content_filter": FILTERED}.get(output.stop_reason):
        raise RefusedError(stop, output.message.text, output)
    _warn_of_output_limit(model, output)
    return output


async def _generate(model: Model, messages: list[ChatMessage], *args: Any, **kwargs: Any) -> ModelOutput:
    for _ in range(_GARBLED_TRIES):
        try:
            return await model.generate(messages, *args, **kwargs)
        except Exception as error:
            # Only the start of the error itself, because Inspect's wrapper goes on to quote the request.
            cause = error.__cause__ or error
            if not _GARBLED_CALL.search(f"{error!s:.200} {cause} {getattr(cause, 'code', '')}"):
                raise
            messages = [
                *messages,
                ChatMessageAssistant(content=_LOST_CALL),
                ChatMessageUser(content=_CALL_AGAIN),
            ]
    raise RefusedError(
        REJECTED, f"{_GARBLED_TRIES} replies in a row held a tool call that could not be read."
    )


def _status(error: BaseException) -> object:
    """The HTTP status, where OpenAI's and Anthropic's clients keep it, or Google's, OpenRouter's or AWS's."""
    response = getattr(error, "response", None)
    if isinstance(response, dict):
        return response.get("code") or response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    return getattr(error, "status_code", None) or getattr(error, "code", None)


def _warn_of_output_limit(model: Model, output: ModelOutput) -> None:
    # Only the log has the limit as it was sent, which may be the provider's default.
    calls = (e for e in reversed(transcript().events) if isinstance(e, ModelEvent) and e.role == model.role)
    limit = next((call.config.max_tokens for call in calls), None)
    flag = f"max_tokens in --model-role {model.role}" if model.role else "--max-tokens"
    if limit and limit < LOW_OUTPUT_LIMIT:
        warn_once(
            logger,
            f"{model} may write only {limit:,} tokens in a reply, and many tables need more. "
            f"Set {flag} to 16384, or as high as the model allows.",
        )
    elif output.stop_reason == "max_tokens":
        warn_once(logger, f"A reply of {model} was cut off at its output limit. Raise that with {flag}.")
