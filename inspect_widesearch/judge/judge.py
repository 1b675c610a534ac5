"""The judge's public interface, which the rules and a user's own programs call."""

import functools
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from inspect_ai.model import Model, get_model

from inspect_widesearch._util.concurrency import together
from inspect_widesearch.catalog.prompts import PromptSet, load_prompts
from inspect_widesearch.errors import FAILURES_IN_A_ROW, InputError
from inspect_widesearch.grading import RULES, ErrorClass, Grade, Judge, current_topic, grade
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.judge.background import BackgroundDecider, submit
from inspect_widesearch.judge.cache import CachedDecider, VerdictCache
from inspect_widesearch.judge.controls import ControlledDecider
from inspect_widesearch.judge.exchange import Item
from inspect_widesearch.judge.identity import Identity
from inspect_widesearch.judge.instructions import Context, Decider, Instructions
from inspect_widesearch.judge.model import JudgeError, ModelDecider, UnusableReplyError

ANSWERS_AT_ONCE = 64
_EARNING = ("keys", "cells", "second_pass")
"""The kinds of question in which a yes earns points."""


@dataclass(frozen=True)
class PromptedJudge:
    """Implements each of grading's protocols, by passing each question to a decider."""

    decider: Decider
    prompts_under: Callable[[str], PromptSet]
    """A function that returns the prompts for a rule set, given its name."""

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
        """Ask the decider about the items, and return the verdicts in order.

        `grade` says through `current_topic` which of `kinds` it asks, and under which rules. A program that
        calls `judge.match(...)` itself sets no topic, and then the first of `kinds` and `rules` are used.
        """
        topic = current_topic()
        kind = topic.kind if topic and topic.kind in kinds else kinds[0]
        prompts = self.prompts_under(topic.rules if topic else rules)
        # A benchmark's own rules are defined by what its judge says, even under prompt injection.
        controlled = bool(topic and not RULES[topic.rules].is_reference and kind in _EARNING)
        instructions = Instructions(kind, topic.column if topic else None, context, prompts, controlled)
        decided = await self.decider.decide(instructions, [(answer, gold) for answer, gold in items])
        return [one.verdict for one in decided]


def with_cache(decider: ModelDecider, cache: VerdictCache | None) -> Decider:
    """Wrap a model's decider in the check for prompt injection, and then in the cache if there is one."""
    controlled = ControlledDecider(decider)
    return CachedDecider(controlled, Identity.of(decider.model), cache) if cache else controlled


def model_judge(model: str | Model, *, prompts: str = "official", cache: bool = True) -> PromptedJudge:
    """Return a judge for `grade` and `grade_batch`. Any number of threads and event loops may share it.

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
    # The judge needs a client of its own, since that of a memoized model may be in use on the caller's loop.
    decider = BackgroundDecider(
        get_model(model, memoize=False), lambda own: with_cache(ModelDecider(own), verdicts)
    )
    return PromptedJudge(decider, prompts_under)


def grade_batch(
    answers: Iterable[tuple[Problem, str]],
    judge: Judge | None = None,
    *,
    rules: str = "corrected",
    semantic: bool = False,
) -> list[Grade]:
    """Grade each (problem, answer) concurrently, and return the grades in that order.

    It blocks, and may be called from any thread, with or without a running event loop. If the judge
    fails on some answers, the rest are still graded, and the JudgeError that is raised has them as `grades`.
    """
    pairs = list(answers)
    for n, pair in enumerate(pairs):
        match pair:
            case (Problem(), str()):
                continue
        raise InputError(f"grade_batch takes pairs of a Problem and an answer's text. Item {n} is not one.")

    grades: dict[int, Grade] = {}
    errors: list[JudgeError] = []
    queue = deque(enumerate(pairs))
    outages = 0

    async def worker() -> None:
        nonlocal outages
        # Once the provider seems down, each further answer would only wait out its retries.
        while outages < FAILURES_IN_A_ROW and queue:
            n, (problem, answer) = queue.popleft()
            try:
                grades[n] = await grade(problem, answer, judge, rules=rules, semantic=semantic)
            except JudgeError as error:
                errors.append(error)
                if not isinstance(error, UnusableReplyError):
                    outages += 1
            else:
                outages = 0

    future = submit(together([worker] * ANSWERS_AT_ONCE))
    try:
        future.result()
    finally:
        future.cancel()
    if errors:
        failure = JudgeError(f"{len(pairs) - len(grades)} of {len(pairs)} answers have no grade. {errors[0]}")
        failure.grades = [grades.get(n) for n in range(len(pairs))]
        raise failure from errors[0]
    return [grades[n] for n in range(len(pairs))]
