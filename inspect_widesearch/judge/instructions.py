"""The form in which every kind of question passes from one decider to the next."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from inspect_widesearch.catalog.prompts import PromptSet
from inspect_widesearch.catalog.prompts.builtin import CLASSIFY
from inspect_widesearch.judge import exchange
from inspect_widesearch.judge.exchange import Item, Reading

# A judge reasons about each item and quotes it, so these keep a reply to a few thousand tokens.
BATCH_ITEMS = 40
BATCH_CHARACTERS = 3000

ALIGNMENTS = ("columns", "keys")

Context = str | tuple[str, ...]
"""What all the items of a request share.

It is the criterion for cells, the reference list for an alignment, the column's name for classifying errors,
or the task's question for an entity check.
"""
Judgement = bool | str | None
"""A verdict: yes or no, the class of an error, or an aligned value's counterpart, which may be None."""


@dataclass(frozen=True)
class Instructions:
    """All that a judge is told besides the items. `kind` and `column` are those of a `grading.Topic`."""

    kind: str
    column: str | None
    context: Context
    prompts: PromptSet
    controlled: bool = False
    """Whether to check the cells for prompt injection, as `controls` does."""

    @property
    def wording(self) -> tuple[str, str]:
        """The template, and the context as it is written into it."""
        if isinstance(self.context, tuple):
            return self.prompts.align, exchange.literal(list(self.context))
        if self.kind == "errors":
            return CLASSIFY, self.context
        if self.kind == "entity":
            return self.prompts.entity, self.context
        if self.kind == "cells":
            return self.prompts.match, self.context + self.prompts.strictness
        return self.prompts.match, self.context

    def batches(self, items: Iterable[Item]) -> Iterator[list[Item]]:
        """Split the items into lists that each make one request."""
        most = 1 if self.kind == "entity" else BATCH_ITEMS
        batch: list[Item] = []
        characters = 0
        for item in items:
            size = len(repr(item[0] if item[1] is None else item))
            if batch and (len(batch) == most or characters + size > BATCH_CHARACTERS):
                yield batch
                batch = []
                characters = 0
            batch.append(item)
            characters += size
        if batch:
            yield batch

    def write(self, items: Sequence[Item]) -> str:
        """Return the prompt that asks about these items."""
        template, context = self.wording
        if self.kind in ALIGNMENTS:
            return template.format(reference=context, response=exchange.literal([item[0] for item in items]))
        if self.kind == "entity":
            ((answer, entity),) = items
            return template.format(
                question=context, entity=entity, response=exchange.without_delimiters(answer)
            )
        return template.format(criterion=context, response=exchange.numbered(items))

    @property
    def reminder(self) -> str:
        """The text that is added to a request when it is tried again."""
        if self.kind == "entity":
            return "\n\nReply with nothing but Yes or No."
        return "\n\nEnd your reply with the complete ```json block, with every string copied exactly."

    def read(self, reply: str, items: Sequence[Item]) -> Reading:
        if self.kind == "entity":
            return exchange.read_yes_or_no(reply)
        entries = exchange.last_object(reply)
        if entries is None:
            return Reading()
        if self.kind in ALIGNMENTS:
            return exchange.read_alignment(entries, [item[0] for item in items], self.context)
        if self.kind == "errors":
            return exchange.read_classes(entries, items)
        return exchange.read_matches(entries, items)


class Decided(NamedTuple):
    """A verdict, and where it came from."""

    verdict: Judgement
    span: str | None = None
    """The id of the transcript's span that holds the request, or None for a stored verdict."""


class Decider(Protocol):
    async def decide(self, instructions: Instructions, items: Sequence[Item]) -> list[Decided]:
        """Return one result for each item, in order."""
        ...
