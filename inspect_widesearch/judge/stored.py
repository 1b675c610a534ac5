"""The decider that asks no model. It answers from the verdicts that a trial records, and from the cache."""

from collections.abc import Sequence
from dataclasses import replace

from inspect_widesearch.errors import InputError
from inspect_widesearch.judge.cache import VerdictCache, name_in_first_release
from inspect_widesearch.judge.decisions import Decision
from inspect_widesearch.judge.exchange import Item
from inspect_widesearch.judge.identity import Identity
from inspect_widesearch.judge.instructions import Decided, Instructions


class NoStoredVerdictError(InputError):
    """Neither the log nor the cache has a verdict on a question, so only a model could answer it."""


class StoredDecider:
    """Answers from stored verdicts. It never writes to the cache, since a log's verdicts may be forged."""

    def __init__(self, judge: Identity, recorded: Sequence[Decision], cache: VerdictCache | None) -> None:
        self._judge = judge
        self._cache = cache
        self._recorded = {(d.kind, d.context, d.answer, d.gold): Decided(d.verdict) for d in recorded}

    async def decide(self, instructions: Instructions, items: Sequence[Item]) -> list[Decided]:
        found: dict[Item, Decided] = {}
        for item in items:
            question = (instructions.kind, instructions.context, *item)
            if question in self._recorded:
                found[item] = self._recorded[question]
        left = set(items) - found.keys()
        if self._cache and left:
            judge = replace(self._judge, server=self._judge.server or self._cache.server_of(self._judge))
            for name in filter(None, (name_in_first_release(judge), str(judge))):
                found |= self._cache.verdicts(name, instructions, left)
        if set(items) - found.keys():
            raise NoStoredVerdictError("The judge must be asked something that is not on record.")
        return [found[item] for item in items]
