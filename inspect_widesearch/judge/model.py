"""The decider that asks a language model. It batches the items, and asks again after an unusable reply."""

import logging
import math
import re
from collections.abc import Sequence
from copy import copy
from functools import partial
from weakref import WeakSet

from inspect_ai.model import GenerateConfig, Model, ModelAPI, ModelOutput
from inspect_ai.util import current_span_id, span, warn_once
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt

from inspect_widesearch._inspect.model_keys import hide_key_in_errors
from inspect_widesearch._util.concurrency import together
from inspect_widesearch.grading import Grade
from inspect_widesearch.judge.exchange import Item, Reading
from inspect_widesearch.judge.instructions import Decided, Instructions

logger = logging.getLogger(__name__)

MAX_RETRIES = 8
"""This many retries take about thirteen minutes of Inspect's back-off. Its default is to retry for ever."""
TRIES = 3
"""How often an item is asked about before the lack of a usable verdict is an error."""

_COMPLAINT = (
    r"invalid|illegal|support|deprecated|has to|must|should|only|allow|permit|accept|cannot|range|greater"
    r"|positive|unknown|unrecognized|unexpected|不支持|非法|无效|不合法|必须|范围"
)
# This does not match `"temperature": 0`, which is how an error about something else quotes the request.
_TEMPERATURE = r"""temperature(?!\\?["']: ?0)"""
_REFUSES_TEMPERATURE = re.compile(
    rf"(?:{_COMPLAINT}).{{0,80}}{_TEMPERATURE}|{_TEMPERATURE}.{{0,80}}(?:{_COMPLAINT})", re.I | re.S
)
_refused_zero: WeakSet[ModelAPI] = WeakSet()


class JudgeError(RuntimeError):
    """The judge gave no usable verdict. This says nothing about the answer."""

    grades: Sequence[Grade | None] = ()
    """If `grade_batch` raised this, each answer's grade in order, with None where the judge failed."""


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

    async def decide(self, instructions: Instructions, items: Sequence[Item]) -> list[Decided]:
        replies = await together(
            [partial(self._request, instructions, batch) for batch in instructions.batches(items)]
        )
        return [one for reply in replies for one in reply]

    async def _request(self, instructions: Instructions, items: Sequence[Item]) -> list[Decided]:
        """Ask about one batch, and again for each verdict that the reply lacks. Inspect retries errors."""
        decided: dict[Item, Decided] = {}

        async def ask(part: list[Item], attempt: int) -> str:
            reminder = instructions.reminder if attempt > 1 else ""
            # Each request has a span of its own, so that a verdict leads to the reply that gave it.
            async with span(instructions.column or instructions.kind, type="judge"):
                span_id = current_span_id()
                output = await self._generate(instructions.write(part) + reminder)
            # In a reply that was cut off, the last whole block may be a draft or a quotation.
            cut_off = output.empty or output.stop_reason in ("max_tokens", "model_length", "content_filter")
            reading = Reading() if cut_off else instructions.read(output.completion, part)
            usable = reading.clear | (reading.doubtful if attempt == TRIES else {})
            decided.update({part[index]: Decided(verdict, span_id) for index, verdict in usable.items()})
            return output.completion

        tries = AsyncRetrying(
            retry=retry_if_exception_type(UnusableReplyError), stop=stop_after_attempt(TRIES), reraise=True
        )
        async for attempt in tries:
            with attempt:
                number = attempt.retry_state.attempt_number
                left = [item for item in items if item not in decided]
                # The second try sends halves and the third quarters. The same request would fail again,
                # and a shorter reply is less likely to be cut off.
                size = math.ceil(len(left) / 2 ** (number - 1))
                parts = [left[start : start + size] for start in range(0, len(left), size)]
                replies = await together([partial(ask, part, number) for part in parts])
                bad = [
                    reply for reply, part in zip(replies, parts, strict=True) if set(part) - decided.keys()
                ]
                if bad:
                    raise UnusableReplyError(
                        f"{self.model} gave no usable verdict in {TRIES} tries. "
                        f"Its last reply ended: {bad[0][-200:]!r}"
                    )
        return [decided[item] for item in items]

    async def _generate(self, prompt: str, try_zero: bool = True) -> ModelOutput:
        """Send one request, at temperature 0 unless the model has its own or has refused 0 before."""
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
