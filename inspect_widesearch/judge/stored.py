"""The decider that asks no model: it has the verdicts that a trial records, and those in the cache."""

from collections.abc import Sequence
from dataclasses import replace

from inspect_widesearch.errors import InputError
from inspect_widesearch.judge.cache import VerdictCache, name_in_first_release
from inspect_widesearch.judge.decisions import Decision
from inspect_widesearch.judge.exchange import Item
from inspect_widesearch.judge.identity import Identity
from inspect_widesearch.judge.instructions import Decided, Instructions


class NoStoredVerdictError(InputError):
    """Only a model could answer this question."""


class StoredDecider:
    """Never writes to the cache: a log is anyone's file, and its verdicts must decide no other run."""

    def __init__(self, judge: Identity, recorded: Sequence[Decision], cache: VerdictCache | None) -> None:
        self._judge, self._cache = judge, cache
        self._recorded = {(d.kind, d.context, d.answer, d.gold): Decided(d.verdict) for d in recorded}

    async def decide(self, instructions: Instructions, items: Sequence[Item]) -> list[Decided]:
        about = instructions.kind, instructions.context
        found = {item: one for item in items if (one := self._recorded.get((*about, *item)))}
        if self._cache and (left := set(items) - found.keys()):
            judge = replace(self._judge, server=self._judge.server or self._cache.server_of(self._judge))
            for name in filter(None, (name_in_first_release(judge), str(judge))):
                found |= self._cache.verdicts(name, instructions, left)
        if set(items) - found.keys():
            raise NoStoredVerdictError("The judge must be asked something that is not on record.")
        return [found[item] for item in items]
