"""Grades the trials of a log with the tasks' own scorer, holding only a few of them at a time."""

import logging
from collections import deque
from collections.abc import Callable, Sequence

import anyio
from inspect_ai import score_async
from inspect_ai.event import ModelEvent
from inspect_ai.log import EvalLog, EvalSample, EvalStats, read_eval_log_sample_async

from inspect_widesearch.agents.replies import STOP
from inspect_widesearch.errors import FAILURES_IN_A_ROW
from inspect_widesearch.scoring import over_trials
from inspect_widesearch.scoring.logs import LoggedTrial
from inspect_widesearch.scoring.regrade.choices import Regrader
from inspect_widesearch.scoring.regrade.unfinished import TrialKey, UnfinishedLog
from inspect_widesearch.scoring.trial import agent_events, provider_failure, trial_error

logger = logging.getLogger(__name__)

AT_ONCE = 16
BYTES_AT_ONCE = 150_000_000
"""No further trial is read while those in hand weigh this much, as one with 100 sub-agents may alone."""


def agent_finished(sample: EvalSample) -> bool:
    """A trial that was cancelled or timed out while it waited for the judge still has its answer."""
    before_scoring = agent_events(sample.events)
    failed = trial_error(before_scoring) or provider_failure(before_scoring, sample.store.get(STOP))
    return not sample.error or (len(before_scoring) < len(sample.events) and not failed)


async def grade_trials(
    log: UnfinishedLog, trials: Sequence[TrialKey], regrader: Regrader, advance: Callable[[], None]
) -> None:
    queue, failures = deque(trials), 0
    weights: dict[TrialKey, int] = {}

    async def grade(key: TrialKey, sample: EvalSample) -> None:
        nonlocal failures
        sample.error = None
        try:
            stats = (await score_samples(log.header, [sample], regrader)).stats
        except Exception as error:
            logger.warning(f"Grading {sample.id}, epoch {sample.epoch}, failed: {error!r}")
        else:
            await log.keep(sample, stats)
        failures = 0 if LoggedTrial.of(sample).status == "scored" else failures + 1
        del weights[key]
        advance()

    async with anyio.create_task_group() as workers:
        while queue or weights:
            if failures >= FAILURES_IN_A_ROW:
                # The judge is taken to be down, and each further trial would wait out its retries.
                queue.clear()
            if log.save_is_due():
                # Here and not in a worker, so that the file is not replaced while a trial is read from it.
                await anyio.to_thread.run_sync(log.save)
            if queue and len(weights) < AT_ONCE and sum(weights.values()) < BYTES_AT_ONCE:
                sample = await read_eval_log_sample_async(log.path, *(key := queue.popleft()))
                weights[key] = _weight(sample)
                workers.start_soon(grade, key, sample)
            else:
                await anyio.sleep(0.01)


def _weight(sample: EvalSample) -> int:
    """Roughly its bytes in memory. Each model call gets a copy of the messages that it was sent."""
    text = sum(map(len, sample.attachments.values())) + sum(len(message.text) for message in sample.messages)
    sent = sum(len(event.input) for event in sample.events if isinstance(event, ModelEvent))
    return 2 * text + 1000 * sent + 4000 * len(sample.events)


async def score_samples(header: EvalLog, samples: list[EvalSample], regrader: Regrader) -> EvalLog:
    """Inspect's scoring, in place and on a log of its own, so that one trial's failure costs no other."""
    # Inspect would set up every model that the header names, and ask for their keys.
    unset = dict.fromkeys(("model_roles", "metrics", "headline_metric"))
    spec = header.eval.model_copy(update={**unset, "config": header.eval.config.model_copy()})
    return await score_async(
        EvalLog(eval=spec, stats=EvalStats(), samples=samples),
        [regrader.scorer],
        epochs_reducer=over_trials(),
        model="none",
        model_roles={"grader": regrader.grader} if regrader.grader else None,
        action="overwrite",
        display="none",
        copy=False,
    )
