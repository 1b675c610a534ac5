"""Asks a judge about cases whose verdicts are known."""

import random
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from inspect_widesearch._util.concurrency import together
from inspect_widesearch.catalog.prompts import PromptSet
from inspect_widesearch.errors import FAILURES_IN_A_ROW
from inspect_widesearch.judge import JudgeError
from inspect_widesearch.judge.exchange import Item
from inspect_widesearch.judge.instructions import Context, Decider, Instructions, Judgement
from inspect_widesearch.judge.model import UnusableReplyError

T = TypeVar("T")

AT_ONCE = 32


class Case(NamedTuple):
    """A question for the judge, with the verdict of the log or the labels. See `judge.Decision`."""

    task: str
    language: str
    kind: str
    column: str | None
    context: Context
    answer: str
    gold: str | None
    known: tuple[Judgement, ...]
    """The known verdicts. A pair may have several labels, and each counts as one comparison."""


def draw(cases: Sequence[Case], size: int | None, seed: int) -> list[Case]:
    """Return a random sample of the cases, in their original order. The same seed gives the same sample."""
    if size is None or size >= len(cases):
        return list(cases)
    return [cases[n] for n in sorted(random.Random(seed).sample(range(len(cases)), size))]


@dataclass
class Audit:
    """Collects a judge's verdicts. A failed request is skipped, and many in a row stop the audit."""

    decider: Decider
    prompts: PromptSet
    advance: Callable[[int], None]
    said: dict[Case, Judgement] = field(default_factory=dict)
    failure: JudgeError | None = None
    """The first error from the judge, if there was any."""
    _outages: int = 0

    @property
    def gave_up(self) -> bool:
        return self._outages >= FAILURES_IN_A_ROW

    async def ask(self, cases: Iterable[Case]) -> None:
        groups: dict[tuple[object, ...], dict[Item, list[Case]]] = {}
        for case in cases:
            group = groups.setdefault((case.task, case.kind, case.column, case.context), {})
            group.setdefault((case.answer, case.gold), []).append(case)
        requests = []
        for group in groups.values():
            first = next(iter(group.values()))[0]
            instructions = Instructions(first.kind, first.column, first.context, self.prompts)
            requests += [
                (instructions, {item: group[item] for item in batch}) for batch in instructions.batches(group)
            ]
        await self.each(requests, self._request)

    async def _request(self, request: tuple[Instructions, dict[Item, list[Case]]]) -> None:
        instructions, batch = request
        try:
            decided = await self.decider.decide(instructions, list(batch))
            for cases, found in zip(batch.values(), decided, strict=True):
                self.said |= dict.fromkeys(cases, found.verdict)
        finally:
            self.advance(sum(map(len, batch.values())))

    async def each(self, jobs: Iterable[T], work: Callable[[T], Awaitable[None]]) -> None:
        """Do `work` on the jobs, `AT_ONCE` at a time, until all are done or the audit gives up."""
        queue = deque(jobs)

        async def worker() -> None:
            while queue and not self.gave_up:
                job = queue.popleft()
                try:
                    await work(job)
                except JudgeError as error:
                    self.failure = self.failure or error
                    # A reply that cannot be read still shows that the provider is up.
                    self._outages = 0 if isinstance(error, UnusableReplyError) else self._outages + 1
                else:
                    self._outages = 0

        await together([worker] * AT_ONCE)
