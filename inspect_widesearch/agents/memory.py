"""Decides what a model is sent of its conversation: all of it, or what Inspect's compaction leaves."""

import json
import logging
from collections.abc import Callable, Sequence
from typing import Any

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    CompactionAuto,
    CompactionEdit,
    CompactionStrategy,
    CompactionSummary,
    CompactionTrim,
    ContentToolUse,
    Model,
    ModelOutput,
    compaction,
)
from inspect_ai.tool import Tool
from inspect_ai.util import warn_once

from inspect_widesearch._inspect.models import ModelWrapper, freed_too_little
from inspect_widesearch._util.credentials import describe
from inspect_widesearch._util.text import remove_lone_surrogates
from inspect_widesearch.agents.last_call import LastCall
from inspect_widesearch.agents.request import RefusedError
from inspect_widesearch.transcript.ending import Blame, FaultError
from inspect_widesearch.transcript.replies import graded_texts

logger = logging.getLogger(__name__)

STRATEGIES: dict[str, Callable[..., CompactionStrategy]] = {
    "summary": CompactionSummary,
    "edit": CompactionEdit,
    "trim": CompactionTrim,
    "auto": CompactionAuto,
}

_BYTES_IN_A_TOKEN = 3


class Memory:
    """The model's view of `messages`, the agent's own list, which only grows so that the log is whole."""

    def __init__(
        self,
        model: Model,
        messages: list[ChatMessage],
        tools: Sequence[Tool],
        strategy: CompactionStrategy | None,
    ) -> None:
        self.messages = messages
        self.compacted: list[ChatMessage] = []
        """What the last compaction left of the messages before it."""
        self.compacted_count = 0
        """The number of messages that `compacted` stands for."""
        self.compactor = compaction(strategy, list(messages), tools, _Summariser(model)) if strategy else None

    def to_send(self) -> list[ChatMessage]:
        """Return the messages for the next request."""
        return [*self.compacted, *self.messages[self.compacted_count :]]

    async def compact(self, force: bool = False) -> bool:
        """Compact the conversation if it has passed the threshold, or in any case with `force`.

        Return False if there is no strategy, or if the compaction failed or freed too little.
        """
        if not self.compactor:
            return False
        try:
            self.compacted, summary = await self.compactor.compact_input(self.messages, force=force)
        except RuntimeError as error:
            if not isinstance(error, RefusedError | FaultError) and not freed_too_little(error):
                if type(error) is RuntimeError:
                    # Where our agent is a step of a user's solver, a bare error would pass for the user's.
                    raise FaultError(Blame.OTHER, f"A compaction failed: {describe(error)}") from error
                raise
            warn_once(logger, "A compaction failed, and its agent went on without. The transcript says why.")
            return False
        if summary:
            self.messages.append(summary)
        self.compacted_count = len(self.messages)
        return True

    async def record_usage(self, sent: list[ChatMessage], output: ModelOutput) -> None:
        """Correct our estimate of the conversation's size by the provider's count of what it was sent."""
        if self.compactor:
            await self.compactor.record_output(sent, output)


class _Summariser(ModelWrapper):
    """The model that compaction uses. It asks for a summary like an answer, so a cut one is continued."""

    async def generate(self, input: str | list[ChatMessage], *args: Any, **kwargs: Any) -> ModelOutput:
        assert isinstance(input, list)
        call = LastCall(self.model, input[:-1])
        await call.ask(input[-1].text)
        if call.refusal and not call.output:
            raise call.refusal
        texts = graded_texts(call.exchange)
        return ModelOutput.from_content(self.name, texts[0] if texts else "")

    async def count_tokens(self, input: str | list[ChatMessage], config: Any = None) -> int:
        """Estimate the tokens. Inspect's own count often downloads a vocabulary, which fails offline."""
        text = input if isinstance(input, str) else "".join(map(_all_text, input))
        return len(remove_lone_surrogates(text).encode()) // _BYTES_IN_A_TOKEN


def _all_text(message: ChatMessage) -> str:
    """Return the message's text, the results of its provider's searches and the arguments of its calls."""
    calls = message.tool_calls if isinstance(message, ChatMessageAssistant) else None
    arguments = [json.dumps(call.arguments, ensure_ascii=False) for call in calls or []]
    searches = [part.result for part in message.content_list if isinstance(part, ContentToolUse)]
    return "".join([message.text, *searches, *arguments])
