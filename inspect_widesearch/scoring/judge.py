"""A judge backed by a language model: batches, second tries and the cache."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from inspect_ai.model import GenerateConfig, Model, ModelOutput
from inspect_ai.util import warn_once

from inspect_widesearch.concurrency import together
from inspect_widesearch.grading import ErrorClass
from inspect_widesearch.prompts import PromptSet
from inspect_widesearch.prompts.builtin import CLASSIFY
from inspect_widesearch.scoring import exchange
from inspect_widesearch.scoring.cache import VerdictCache, digest
from inspect_widesearch.scoring.exchange import Entries, Pair, Reading

logger = logging.getLogger(__name__)

# A judge reasons about each item and quotes it, so these keep a reply to a few thousand tokens.
BATCH_ITEMS = 40
BATCH_CHARACTERS = 3000
TRIES = 3

_REMINDER = "\n\nEnd your reply with the complete ```json block, with every string copied exactly."
_REFUSES_TEMPERATURE = re.compile(
    r"(unsupported|not support).{0,60}temperature|temperature.{0,60}(not support|deprecated|has to|must be)",
    re.I,
)


class JudgeError(RuntimeError):
    """The judge gave no usable verdict. This says nothing about the answer."""


@dataclass(frozen=True)
class _Question:
    """One kind of question, in one context. `about` is all that a verdict depends on but its item."""

    about: tuple[object, ...]
    write: Callable[[Sequence[Any]], str]
    read: Callable[[Entries, Sequence[Any]], Reading]


class ModelJudge:
    """Implements `Judge` and `ErrorClassifier`, and counts the tokens that it spends."""

    def __init__(self, model: Model, prompts: PromptSet, cache: VerdictCache | None) -> None:
        self.model, self.prompts, self.cache = model, prompts, cache
        self.tokens = 0
        self._temperature: float | None = 0
        thinking = model.config.model_dump(include={"reasoning_effort", "reasoning_tokens", "effort"})
        self._identity = (str(model), sorted(s for s in thinking.items() if s[1]))

    async def align(self, values: Sequence[str], reference: Sequence[str]) -> Mapping[str, str]:
        template, written = self.prompts.align, exchange.literal(list(reference))
        question = _Question(
            (template, written),
            lambda batch: template.format(response=exchange.literal(list(batch)), reference=written),
            partial(exchange.read_alignment, reference=reference),
        )
        counterparts = zip(values, await self._decide(question, values), strict=True)
        return {value: counterpart for value, counterpart in counterparts if counterpart is not None}

    async def match(self, pairs: Sequence[Pair], criterion: str) -> Sequence[bool]:
        return await self._decide(_about_pairs(self.prompts.match, criterion, exchange.read_matches), pairs)

    async def classify(self, pairs: Sequence[Pair], column: str) -> Sequence[ErrorClass]:
        return await self._decide(_about_pairs(CLASSIFY, column, exchange.read_classes), pairs)

    async def _decide(self, question: _Question, items: Sequence[Any]) -> list[Any]:
        context = digest(self._identity, question.about).hex()
        keys = [digest(context, item) for item in items]
        by_key = dict(zip(keys, items, strict=True))
        verdicts: dict[bytes, Any] = {}

        async def settle(batch: list[bytes]) -> None:
            new = dict(zip(batch, await self._ask(question, [by_key[key] for key in batch]), strict=True))
            verdicts.update(self.cache.keep(new) if self.cache else new)

        async def settle_all(wanted: list[bytes]) -> None:
            await together([partial(settle, batch) for batch in _batches(wanted, by_key)])

        if not self.cache:
            await settle_all(list(by_key))
        while self.cache and len(verdicts) < len(by_key):
            verdicts.update(self.cache.recall([key for key in by_key if key not in verdicts]))
            with self.cache.claim([key for key in by_key if key not in verdicts]) as (mine, others):
                await settle_all(mine)
            for request in others:
                await request.wait()
        return [verdicts[key] for key in keys]

    async def _ask(self, question: _Question, items: Sequence[Any], attempt: int = 1) -> list[Any]:
        output = await self._generate(question.write(items) + (_REMINDER if attempt > 1 else ""))
        # In a reply that was cut off, the last whole block may be a draft or a quotation.
        whole = not output.empty and output.stop_reason not in (
            "max_tokens",
            "model_length",
            "content_filter",
        )
        entries = exchange.last_block(output.completion) if whole else None
        reading = Reading() if entries is None else question.read(entries, items)
        verdicts = reading.clear | (reading.doubtful if attempt == TRIES else {})
        left = [index for index in range(len(items)) if index not in verdicts]
        if left and attempt == TRIES:
            raise JudgeError(
                f"{self.model} gave no usable verdict in {TRIES} tries. "
                f"Its last reply ended: {output.completion[-200:]!r}"
            )
        # Halves, because a shorter reply fits, and the same request would get the same reply.
        halves = [half for half in (left[: len(left) // 2], left[len(left) // 2 :]) if half]
        again = [partial(self._ask, question, [items[i] for i in half], attempt + 1) for half in halves]
        for half, answers in zip(halves, await together(again), strict=True):
            verdicts.update(zip(half, answers, strict=True))
        return [verdicts[index] for index in range(len(items))]

    async def _generate(self, prompt: str) -> ModelOutput:
        temperature = self._temperature
        try:
            output = await self.model.generate(prompt, config=GenerateConfig(temperature=temperature))
        except Exception as error:
            # Inspect's wrappers quote the whole request; the provider's own error says what went wrong.
            cause = error.__cause__ or error
            if temperature is not None and _REFUSES_TEMPERATURE.search(str(cause)):
                warn_once(logger, f"{self.model} refuses temperature 0, so it judges at its own default.")
                self._temperature = None
                return await self._generate(prompt)
            raise JudgeError(f"{self.model} failed: {type(cause).__name__}: {str(cause)[-500:]}") from error
        self.tokens += output.usage.total_tokens if output.usage else 0
        return output


def _about_pairs(
    template: str, criterion: str, read: Callable[[Entries, Sequence[Any]], Reading]
) -> _Question:
    return _Question(
        (template, criterion),
        lambda batch: template.format(criterion=criterion, response=exchange.numbered(batch)),
        read,
    )


def _batches(keys: list[bytes], items: Mapping[bytes, Any]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    characters = 0
    for key in keys:
        size = len(repr(items[key]))
        if batch and (len(batch) == BATCH_ITEMS or characters + size > BATCH_CHARACTERS):
            yield batch
            batch, characters = [], 0
        batch.append(key)
        characters += size
    if batch:
        yield batch
