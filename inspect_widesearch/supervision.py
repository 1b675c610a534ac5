"""Watches over a run: last checks before the first token, and a stop if every trial is failing."""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field

from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSpec
from inspect_ai.scorer import SampleScore
from inspect_ai.util import EarlyStop
from pydantic import JsonValue

logger = logging.getLogger(__name__)

FAILURES_IN_A_ROW = 20


@dataclass
class _Progress:
    planned: int
    scored: int = 0
    failures_in_a_row: int = 0
    skipped: int = 0
    started: set[tuple[str | int, int]] = field(default_factory=set)


# One Task object may serve several models at once. Each run has a context of its own.
_progress: ContextVar[_Progress] = ContextVar("widesearch_progress")


class Supervisor:
    """An Inspect `EarlyStopping`.

    `fail_on_error` counts errors over the whole run, so it either ends a long run for scattered errors or
    lets a broken one go on. It also misses a judge that is down, and cancels the trials under way.
    """

    def __init__(self, on_start: Callable[[EvalSpec], None]) -> None:
        self.on_start = on_start

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        self.on_start(task)
        _progress.set(_Progress(planned=len(samples) * epochs))
        return "widesearch"

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        progress = _progress.get()
        if progress.skipped or progress.failures_in_a_row >= FAILURES_IN_A_ROW:
            progress.skipped += 1
            return EarlyStop(id=id, epoch=epoch, reason="the trials before it were all failing")
        progress.started.add((id, epoch))
        return None

    async def complete_sample(self, id: str | int, epoch: int, scores: dict[str, SampleScore]) -> None:
        progress = _progress.get()
        scored = any(isinstance(sample.score.value, dict) for sample in scores.values())
        progress.scored += scored
        # A trial taken over from an earlier log says nothing about how this run is going.
        if scores and (id, epoch) in progress.started:
            progress.failures_in_a_row = 0 if scored else progress.failures_in_a_row + 1

    async def complete_task(self) -> dict[str, JsonValue]:
        progress = _progress.get()
        if progress.skipped:
            # As an error, so that `inspect eval-retry` and `inspect eval-set` take the run up again.
            raise RuntimeError(
                f"Stopped early: {FAILURES_IN_A_ROW} trials in a row were left unscored, so "
                f"{progress.skipped} were not started. The scores in the log say why. "
                "Mend that, then run `inspect eval-retry`."
            )
        if 0 < progress.scored < progress.planned:
            logger.warning(f"Partial result: {progress.scored} of {progress.planned} trials were scored.")
        return {"planned": progress.planned, "scored": progress.scored}
