"""The decider that asks a language model: batches, second tries and the temperature."""

import logging
import re
from collections.abc import Sequence
from copy import copy
from functools import partial
from typing import Any
from weakref import WeakSet

from inspect_ai.model import GenerateConfig, Model, ModelAPI, ModelOutput
from inspect_ai.util import current_span_id, span, warn_once

from inspect_widesearch._inspect.model_keys import hide_key_in_errors
from inspect_widesearch._util.concurrency import together
from inspect_widesearch.judge.brief import Brief, Finding
from inspect_widesearch.judge.exchange import Item, Reading

logger = logging.getLogger(__name__)

MAX_RETRIES = 8
"""About thirteen minutes of Inspect's back-off. Its default is to retry for ever."""
TRIES = 3

_COMPLAINT = (
    r"invalid|illegal|support|deprecated|has to|must|should|only|allow|permit|accept|cannot|range|greater"
    r"|positive|unknown|unrecognized|unexpected|不支持|非法|无效|不合法|必须|范围"
)
# Not `"temperature": 0`, which is how an error about something else quotes the request.
_TEMPERATURE = r"""temperature(?!\\?["']: ?0)"""
_REFUSES_TEMPERATURE = re.compile(
    rf"(?:{_COMPLAINT}).{{0,80}}{_TEMPERATURE}|{_TEMPERATURE}.{{0,80}}(?:{_COMPLAINT})", re.I | re.S
)
_refused_zero: WeakSet[ModelAPI] = WeakSet()


class JudgeError(RuntimeError):
    """The judge gave no usable verdict. This says nothing about the answer."""


class UnusableReplyError(JudgeError):
    """The model was reached, and its replies could not be read."""


class ModelDecider:
    """Asks at temperature 0 unless the model was given another, and counts the tokens that it spends."""

    def __init__(self, model: Model) -> None:
        hide_key_in_errors(model)
        self.model = copy(model)
        self.model.config = GenerateConfig(max_retries=MAX_RETRIES).merge(model.config)
        self.model.config.temperature = model.config.temperature or None
        self.tokens = 0

    async def decide(self, brief: Brief, items: Sequence[Item]) -> list[Finding]:
        replies = await together([partial(self._request, brief, batch) for batch in brief.batches(items)])
        return [finding for reply in replies for finding in reply]

    async def _request(self, brief: Brief, items: Sequence[Item]) -> list[Finding]:
        async with span(brief.column or brief.kind, type="judge"):
            return [Finding(verdict, current_span_id()) for verdict in await self._ask(brief, items)]

    async def _ask(self, brief: Brief, items: Sequence[Item], attempt: int = 1) -> list[Any]:
        output = await self._generate(brief.write(items) + (brief.reminder if attempt > 1 else ""))
        # In a reply that was cut off, the last whole block may be a draft or a quotation.
        cut_off = output.empty or output.stop_reason in ("max_tokens", "model_length", "content_filter")
        reading = Reading() if cut_off else brief.read(output.completion, items)
        verdicts = reading.clear | (reading.doubtful if attempt == TRIES else {})
        left = [index for index in range(len(items)) if index not in verdicts]
        if left and attempt == TRIES:
            raise UnusableReplyError(
                f"{self.model} gave no usable verdict in {TRIES} tries. "
                f"Its last reply ended: {output.completion[-200:]!r}"
            )
        # Halves, because a shorter reply fits, and the same request would get the same reply.
        halves = [half for half in (left[: len(left) // 2], left[len(left) // 2 :]) if half]
        again = [partial(self._ask, brief, [items[i] for i in half], attempt + 1) for half in halves]
        for half, answers in zip(halves, await together(again), strict=True):
            verdicts.update(zip(half, answers, strict=True))
        return [verdicts[index] for index in range(len(items))]

    async def _generate(self, prompt: str, try_zero: bool = True) -> ModelOutput:
        zero = try_zero and self.model.config.temperature is None and self.model.api not in _refused_zero
        try:
            output = await self.model.generate(prompt, config=GenerateConfig(temperature=0 if zero else None))
        except Exception as error:
            # Inspect's wrappers quote the whole request; the provider's own error says what went wrong.
            cause = error.__cause__ or error
            if not (zero and _REFUSES_TEMPERATURE.search(str(cause))):
                raise JudgeError(
                    f"{self.model} failed: {type(cause).__name__}: {str(cause)[-500:]}"
                ) from error
            output = await self._generate(prompt, try_zero=False)
            _refused_zero.add(self.model.api)
            warn_once(logger, f"{self.model} refuses temperature 0, so it judges at its own default.")
            return output
        self.tokens += output.usage.total_tokens if output.usage else 0
        return output
