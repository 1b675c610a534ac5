"""The one form in which every kind of question passes from decider to decider."""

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
"""A criterion, an alignment's reference list, an error's column, or the question that hides an entity."""
Judgement = bool | str | None
"""Yes or no; an error's class; or a value's counterpart, with None for none."""


@dataclass(frozen=True)
class Instructions:
    """All that a judge is told besides the items. `kind` and `column` are those of a `grading.Topic`."""

    kind: str
    column: str | None
    context: Context
    prompts: PromptSet
    controlled: bool = False
    """Whether to check for cells that give the judge orders. See `controls`."""

    @property
    def wording(self) -> tuple[str, str]:
        """The template, and the context as it is written into it."""
        if isinstance(self.context, tuple):
            return self.prompts.align, exchange.literal(list(self.context))
        template = {"errors": CLASSIFY, "entity": self.prompts.entity}.get(self.kind, self.prompts.match)
        return template, self.context + (self.prompts.strictness if self.kind == "cells" else "")

    def batches(self, items: Iterable[Item]) -> Iterator[list[Item]]:
        """The items of one request at a time."""
        most = 1 if self.kind == "entity" else BATCH_ITEMS
        batch: list[Item] = []
        characters = 0
        for item in items:
            size = len(repr(item[0] if item[1] is None else item))
            if batch and (len(batch) == most or characters + size > BATCH_CHARACTERS):
                yield batch
                batch, characters = [], 0
            batch.append(item)
            characters += size
        if batch:
            yield batch

    def write(self, items: Sequence[Item]) -> str:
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
        """What a second try adds to the request."""
        if self.kind == "entity":
            return "\n\nReply with nothing but Yes or No."
        return "\n\nEnd your reply with the complete ```json block, with every string copied exactly."

    def read(self, reply: str, items: Sequence[Item]) -> Reading:
        if self.kind == "entity":
            return exchange.read_yes_or_no(reply)
        if (entries := exchange.last_object(reply)) is None:
            return Reading()
        if self.kind in ALIGNMENTS:
            return exchange.read_alignment(entries, [item[0] for item in items], self.context)
        return (exchange.read_classes if self.kind == "errors" else exchange.read_matches)(entries, items)


class Decided(NamedTuple):
    """A verdict, and where it came from."""

    verdict: Judgement
    span: str | None = None
    """The id of the transcript's span that holds the request. None if nobody was asked."""


class Decider(Protocol):
    async def decide(self, instructions: Instructions, items: Sequence[Item]) -> list[Decided]:
        """One result for each item, in order."""
        ...
