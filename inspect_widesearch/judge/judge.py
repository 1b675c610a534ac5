"""The judge as grading and other programs see it."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import anyio
from inspect_ai.model import Model, get_model

from inspect_widesearch._util.concurrency import together
from inspect_widesearch.catalog.prompts import PromptSet, load_prompts
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import ErrorClass, Grade, Judge, current_topic, grade
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.judge.background import BackgroundDecider, submit
from inspect_widesearch.judge.brief import Brief, Context, Decider
from inspect_widesearch.judge.cache import CachedDecider, VerdictCache
from inspect_widesearch.judge.exchange import Item
from inspect_widesearch.judge.identity import Identity
from inspect_widesearch.judge.model import ModelDecider

ANSWERS_AT_ONCE = 64


@dataclass(frozen=True)
class PromptedJudge:
    """Implements each of grading's protocols, by briefing a decider."""

    decider: Decider
    prompts_under: Callable[[str], PromptSet]
    """The prompts for a rule set's name."""

    async def align(self, values: Sequence[str], reference: Sequence[str]) -> Mapping[str, str]:
        found = await self._verdicts(("keys", "columns"), tuple(reference), [(v, None) for v in values])
        return {value: entry for value, entry in zip(values, found, strict=True) if entry is not None}

    async def match(self, pairs: Sequence[tuple[str, str]], criterion: str) -> Sequence[bool]:
        return await self._verdicts(("cells", "second_pass"), criterion, pairs)

    async def classify(self, pairs: Sequence[tuple[str, str]], column: str) -> Sequence[ErrorClass]:
        return await self._verdicts(("errors",), column, pairs)

    async def identifies(self, question: str, entity: str, answer: str) -> bool:
        return bool((await self._verdicts(("entity",), question, [(answer, entity)], "deep"))[0])

    async def _verdicts(
        self, kinds: Sequence[str], context: Context, items: Sequence[Item], rules: str = "official"
    ) -> list[Any]:
        """The first of `kinds`, and `rules`, hold when the caller is not `grade`, and so sets no topic."""
        topic = current_topic()
        kind = topic.kind if topic and topic.kind in kinds else kinds[0]
        prompts = self.prompts_under(topic.rules if topic else rules)
        brief = Brief(kind, topic.column if topic else None, context, prompts)
        findings = await self.decider.decide(brief, [(answer, gold) for answer, gold in items])
        return [finding.verdict for finding in findings]


def with_cache(decider: ModelDecider, cache: VerdictCache | None) -> Decider:
    return CachedDecider(decider, Identity.of(decider.model), cache) if cache else decider


def model_judge(model: str | Model, *, prompts: str = "official", cache: bool = True) -> PromptedJudge:
    """A judge for `grade` and `grade_batch`. Any number of threads and event loops may share it.

    Args:
        model: An Inspect model, or its name. It runs at temperature 0 unless its config sets another.
        prompts: `official`, `builtin`, or a checkout of the reference.
        cache: Keep verdicts on disk and reuse them, as the tasks do.
    """
    # get_model(None) would be the model under test.
    if not model or not isinstance(model, str | Model):
        raise InputError(f"model_judge takes an Inspect model or its name, not {type(model).__name__}.")
    prompts_under = functools.cache(functools.partial(load_prompts, prompts))
    prompts_under("official")
    verdicts = VerdictCache() if cache else None
    # A client of its own, since a remembered model's may be in use on the caller's loop.
    decider = BackgroundDecider(
        get_model(model, memoize=False), lambda own: with_cache(ModelDecider(own), verdicts)
    )
    return PromptedJudge(decider, prompts_under)


def grade_batch(
    answers: Iterable[tuple[Problem, str]],
    judge: Judge | None = None,
    *,
    rules: str = "official",
    semantic: bool = False,
) -> list[Grade]:
    """Grade each (problem, answer), side by side, and return the grades in that order.

    It blocks, and may be called from any thread, with or without a running event loop. If the judge
    fails, its error is raised: with the cache on, a second call pays only for what is left.
    """
    pairs = list(answers)
    for n, pair in enumerate(pairs):
        match pair:
            case (Problem(), str()):
                continue
        raise InputError(f"grade_batch takes pairs of a Problem and an answer's text. Item {n} is not one.")

    async def grade_all() -> list[Grade]:
        limit = anyio.Semaphore(ANSWERS_AT_ONCE)

        async def one(problem: Problem, answer: str) -> Grade:
            async with limit:
                return await grade(problem, answer, judge, rules=rules, semantic=semantic)

        return await together([functools.partial(one, *pair) for pair in pairs])

    future = submit(grade_all())
    try:
        return future.result()
    finally:
        future.cancel()
