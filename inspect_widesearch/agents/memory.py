"""What a model is sent of its conversation: all of it, or what one of Inspect's compactions leaves."""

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
from inspect_widesearch.agents.last_call import LastCall
from inspect_widesearch.agents.request import RefusedError
from inspect_widesearch.transcript.ending import Blame, FaultError
from inspect_widesearch.transcript.replies import said

logger = logging.getLogger(__name__)

STRATEGIES: dict[str, Callable[..., CompactionStrategy]] = {
    "summary": CompactionSummary,
    "edit": CompactionEdit,
    "trim": CompactionTrim,
    "auto": CompactionAuto,
}

_BYTES_IN_A_TOKEN = 3


class Memory:
    """`messages` is the agent's own list, which grows and is never cut."""

    def __init__(
        self,
        model: Model,
        messages: list[ChatMessage],
        tools: Sequence[Tool],
        strategy: CompactionStrategy | None,
    ) -> None:
        self.messages, self.kept, self.seen = messages, list[ChatMessage](), 0
        self.compactor = compaction(strategy, list(messages), tools, _Summariser(model)) if strategy else None

    def recall(self) -> list[ChatMessage]:
        return [*self.kept, *self.messages[self.seen :]]

    async def compact(self, force: bool = False) -> bool:
        """Compact if the threshold is passed. False if there is no strategy, or it cannot free enough."""
        if not self.compactor:
            return False
        try:
            self.kept, summary = await self.compactor.compact_input(self.messages, force=force)
        except RuntimeError as error:
            if not isinstance(error, RefusedError | FaultError) and not freed_too_little(error):
                if type(error) is RuntimeError:
                    # Where our agent is a step of a user's solver, a bare error would pass for the user's.
                    raise FaultError(Blame.OTHER, f"A compaction failed: {describe(error)}") from error
                raise
            warn_once(logger, "A compaction failed, and its agent went on without. The transcript says why.")
            return False
        self.messages.extend([summary] if summary else [])
        self.seen = len(self.messages)
        return True

    async def note(self, sent: list[ChatMessage], output: ModelOutput) -> None:
        """The provider's count of what it was sent corrects our estimate."""
        if self.compactor:
            await self.compactor.record_output(sent, output)


class _Summariser(ModelWrapper):
    """The model as compaction sees it. A summary is asked for as an answer is, and so is never cut short."""

    async def generate(self, input: str | list[ChatMessage], *args: Any, **kwargs: Any) -> ModelOutput:
        assert isinstance(input, list)
        call = LastCall(self.model, input[:-1])
        await call.ask(input[-1].text)
        if call.refusal and not call.output:
            raise call.refusal
        return ModelOutput.from_content(self.name, "".join(said(call.exchange)[:1]))

    async def count_tokens(self, input: str | list[ChatMessage], config: Any = None) -> int:
        """An estimate. For most providers, Inspect's own downloads a vocabulary, which fails offline."""
        text = input if isinstance(input, str) else "".join(map(_all_text, input))
        return len(text.encode(errors="replace")) // _BYTES_IN_A_TOKEN


def _all_text(message: ChatMessage) -> str:
    calls = message.tool_calls or [] if isinstance(message, ChatMessageAssistant) else []
    searches = [part.result for part in message.content_list if isinstance(part, ContentToolUse)]
    return "".join([message.text, *searches, *(json.dumps(c.arguments, ensure_ascii=False) for c in calls)])
