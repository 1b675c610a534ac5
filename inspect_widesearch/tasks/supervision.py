"""Watches over a run: makes the last checks before the first request, and stops a run that is failing."""

import logging
import math
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field

from inspect_ai.dataset import Sample
from inspect_ai.hooks import Hooks, RunEnd, hooks
from inspect_ai.log import (
    EvalSpec,
    ProvenanceData,
    invalidate_samples,
    read_eval_log_async,
    transcript,
    write_eval_log_async,
)
from inspect_ai.model import get_model, model_roles
from inspect_ai.scorer import SampleScore
from inspect_ai.util import EarlyStop, store
from pydantic import JsonValue

from inspect_widesearch._inspect.model_keys import hide_key_in_errors
from inspect_widesearch._inspect.running import when_trial_ends
from inspect_widesearch._inspect.self_check import require_scoring_span
from inspect_widesearch.agents.tool_warnings import failure_warnings
from inspect_widesearch.errors import FAILURES_IN_A_ROW, InputError
from inspect_widesearch.scoring.flag import FLAG
from inspect_widesearch.scoring.scoreless import count_scoreless
from inspect_widesearch.tools.use import ToolUse, added_up, read_tool_use
from inspect_widesearch.transcript.ending import Blame, recorded_fault, web_worked

logger = logging.getLogger(__name__)

VERSION_KEY = "widesearch_version"
"""The key for the tasks' version in the metadata of a task and of each of its samples."""
START_AFRESH = (
    "Their scores do not compare, so a retry would mix them. Start the run afresh, or finish it "
    "with the release of inspect-widesearch that started it."
)

TrialKey = tuple[str | int, int]
"""A trial, named by its sample's id and its epoch."""

_to_invalidate: dict[str, list[TrialKey]] = {}
"""For each run's task id, the trials that were scored before it became clear that the web was down."""


@dataclass
class _Progress:
    """What has happened so far in one run."""

    task_id: str
    planned: int
    without_web: list[TrialKey]
    """The trials that got nothing from the web since the last one that got something."""
    versions: dict[str | int | None, object]
    """The tasks' version that each sample of this run carries, by the sample's id."""
    scored: int = 0
    skipped: int = 0
    failures_in_a_row: int = 0
    setup_fault: str | None = None
    tools: dict[str, ToolUse] = field(default_factory=dict)
    uncompleted: set[TrialKey] = field(default_factory=set)
    """The trials that this run has started, and whose scores Inspect has not reported."""
    checked_spans: bool = False
    refusal: str | None = None
    """Why the run must not go on, if a completed trial has shown that its results could be wrong."""

    @property
    def web_is_down(self) -> bool:
        return len(self.without_web) >= FAILURES_IN_A_ROW

    @property
    def setup_is_wrong(self) -> bool:
        """Whether a trial blamed the setup, and no tool has run in any trial to show that it can work."""
        return bool(self.setup_fault) and not self.tools

    @property
    def is_hopeless(self) -> bool:
        if self.refusal or self.setup_is_wrong or self.web_is_down:
            return True
        return self.failures_in_a_row >= FAILURES_IN_A_ROW

    def ended(self, trial: TrialKey) -> None:
        """Count the trial as a failure if it ended without any score, as when its sandbox never started."""
        if trial in self.uncompleted:
            self.failures_in_a_row += 1

    def check_version(self, id: str | int, scores: dict[str, SampleScore]) -> None:
        """Refuse the run if it has taken over a trial from a log of another version of the tasks."""
        logged = [(score.sample_metadata or {}).get(VERSION_KEY) for score in scores.values()]
        if any(version != self.versions.get(id) for version in logged):
            self.refusal = f"The retried log was made by another version of this task. {START_AFRESH}"

    def check_spans(self) -> None:
        """Refuse the run if the transcript of its first scored trial does not show where scoring began."""
        if not self.checked_spans:
            self.checked_spans = True
            try:
                require_scoring_span(transcript().events)
            except InputError as error:
                self.refusal = str(error)


# One Task object may serve several models at once. Each run has a context of its own.
_progress: ContextVar[_Progress] = ContextVar("widesearch_progress")


class Supervisor:
    """Stops a run whose trials keep failing. It is the task's `early_stopping`.

    Inspect's `fail_on_error` counts errors over the whole run, so it either ends a long run for scattered
    errors or lets a broken one go on. It also misses a judge that is down, and cancels the trials under way.
    """

    def __init__(self, on_start: Callable[[EvalSpec], None]) -> None:
        self.on_start = on_start

    async def start_task(self, task: EvalSpec, samples: list[Sample], epochs: int) -> str:
        self.on_start(task)
        for role in (get_model(), *model_roles().values()):
            models = role if isinstance(role, list) else [role]
            for model in models:
                hide_key_in_errors(model)
        # `inspect eval-set` tries a failed task again within the run, before its trials are invalidated.
        without_web = list(_to_invalidate.get(task.task_id, ()))
        versions = {sample.id: (sample.metadata or {}).get(VERSION_KEY) for sample in samples}
        _progress.set(_Progress(task.task_id, len(samples) * epochs, without_web, versions))
        return "widesearch"

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        progress = _progress.get()
        if progress.skipped or progress.is_hopeless:
            progress.skipped += 1
            return EarlyStop(id=id, epoch=epoch, reason="the trials before it were all failing")
        progress.uncompleted.add((id, epoch))
        when_trial_ends(lambda: progress.ended((id, epoch)))
        return None

    async def complete_sample(self, id: str | int, epoch: int, scores: dict[str, SampleScore]) -> None:
        progress = _progress.get()
        scores = {name: score for name, score in scores.items() if name != FLAG}
        scored = any(map(_has_value, scores.values()))
        if scored:
            progress.scored += 1
        # A trial taken over from an earlier log says nothing about how this run is going.
        if (id, epoch) not in progress.uncompleted:
            progress.check_version(id, scores)
            return
        progress.uncompleted.remove((id, epoch))
        if scores:
            progress.check_spans()
        # Under --no-score no scorer runs, and that is no failure.
        if scores and not scored:
            progress.failures_in_a_row += 1
        else:
            progress.failures_in_a_row = 0
        fault = recorded_fault(store())
        if fault and fault.blame is Blame.SETUP:
            progress.setup_fault = fault.cause
        tools = read_tool_use(store())
        progress.tools = added_up([progress.tools, tools])
        # This is None for a trial that shows nothing about the web, such as one that made no web call.
        worked = web_worked(tools)
        if worked is False:
            progress.without_web.append((id, epoch))
        elif worked and not progress.web_is_down:
            progress.without_web.clear()

    async def complete_task(self) -> dict[str, JsonValue]:
        progress = _progress.get()
        count_scoreless(len(progress.uncompleted))
        for warning in failure_warnings(progress.tools):
            logger.warning(warning)
        # These are errors, so that `inspect eval-retry` and `inspect eval-set` take the run up again.
        if progress.refusal:
            raise RuntimeError(f"Stopped early: {progress.refusal}")
        if progress.setup_is_wrong:
            raise RuntimeError(f"Stopped early: {progress.setup_fault}")
        if progress.web_is_down:
            _to_invalidate[progress.task_id] = progress.without_web
            # This is not done on import, because Inspect would then announce it at the start of every eval.
            hooks("invalidation", "Invalidates trials that ran while the web tools were down.")(_Invalidation)
            raise RuntimeError(
                f"Stopped early: {len(progress.without_web)} trials in a row got nothing from any web tool, "
                f"so they do not count, and {progress.skipped} were not started. Their tool calls say why. "
                "Fix that, then run `inspect eval-retry`."
            )
        if progress.skipped:
            raise RuntimeError(
                f"Stopped early: {FAILURES_IN_A_ROW} trials in a row were left unscored, so "
                f"{progress.skipped} were not started. The trials in the log say why. "
                "Fix that, then run `inspect eval-retry`."
            )
        if 0 < progress.scored < progress.planned:
            logger.warning(f"Partial result: {progress.scored} of {progress.planned} trials were scored.")
        return {"planned": progress.planned, "scored": progress.scored}


class _Invalidation(Hooks):
    """Marks the trials that ran while the web was down as invalid, so that `eval-retry` repeats them."""

    def enabled(self) -> bool:
        return bool(_to_invalidate)

    async def on_run_end(self, data: RunEnd) -> None:
        reason = "This trial and those around it got nothing from any web tool."
        for returned in data.logs:
            if trials := _to_invalidate.pop(returned.eval.task_id, None):
                log = await read_eval_log_async(returned.location)
                uuids = [
                    str(sample.uuid) for sample in log.samples or () if (sample.id, sample.epoch) in trials
                ]
                log = invalidate_samples(
                    log, uuids, ProvenanceData(author="inspect-widesearch", reason=reason)
                )
                await write_eval_log_async(log, returned.location)
                returned.invalidated = True
        _to_invalidate.clear()


def _has_value(sample: SampleScore) -> bool:
    """Tell whether a score of any scorer has a value. `Score.unscored` has NaN in its place."""
    return not (isinstance(sample.score.value, float) and math.isnan(sample.score.value))
