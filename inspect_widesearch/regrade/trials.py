"""Grades a job's trials with the tasks' own scorer, and streams them into a new log a few at a time."""

import logging
from collections.abc import Callable
from contextvars import copy_context
from pathlib import Path

import anyio
from inspect_ai.event import ModelEvent
from inspect_ai.log import EvalLog, EvalSample, recompute_metrics
from inspect_ai.model import Model
from inspect_ai.scorer import Score

from inspect_widesearch._inspect.logfiles import streamed_log
from inspect_widesearch.errors import FAILURES_IN_A_ROW, InputError
from inspect_widesearch.judge.stored import NoStoredVerdictError
from inspect_widesearch.logs import LoggedTrial
from inspect_widesearch.regrade.grader import grader_advice
from inspect_widesearch.regrade.jobs import Job
from inspect_widesearch.regrade.rescoring import score_samples
from inspect_widesearch.regrade.stored import TrialKey
from inspect_widesearch.scoring.flag import FLAG, UNSCORED, flag_for
from inspect_widesearch.scoring.scoreless import count_scoreless
from inspect_widesearch.scoring.traced import reusing_trace_of
from inspect_widesearch.transcript.pairing import pair_results_with_calls

logger = logging.getLogger(__name__)

SCORER = "table_scorer"
AT_ONCE = 16
BYTES_AT_ONCE = 150_000_000
"""No further trial is read while those in memory take this much. One with 100 sub-agents may, alone."""


async def write_graded(job: Job, path: Path, advance: Callable[[], None]) -> list[LoggedTrial]:
    """Write the new log, and return its trials without their gold. The file appears only once it is whole.

    `advance` is called after each trial that is graded.
    """
    to_grade = set(job.to_grade)
    failures_in_a_row = 0
    written: list[LoggedTrial] = []
    bytes_in_memory: dict[TrialKey, int] = {}
    memory_freed = anyio.Condition()

    async def process(key: TrialKey, sample: EvalSample) -> None:
        nonlocal failures_in_a_row
        before = LoggedTrial.of(sample).score
        _set_task(job, sample)
        if job.header.eval.model.startswith("imported/"):
            # Earlier releases stored imported results where `inspect view` does not draw them.
            sample.messages = pair_results_with_calls(sample.messages)
        # Other scorers' scores are left out. So is an invalidated trial's, which Inspect would count.
        sample.scores = None
        if before and key not in to_grade and not sample.invalidation:
            _sign(before, job.fingerprint)
            flagged = flag_for(before)
            sample.scores = {SCORER: before, FLAG: flagged} if flagged else {SCORER: before}
        # After many failures the judge is taken to be down: each further trial would wait out its retries.
        if key in to_grade and failures_in_a_row < FAILURES_IN_A_ROW:
            with reusing_trace_of(before):
                sample = await _graded(job, sample, job.regrader.grader(before))
            failures_in_a_row = 0 if LoggedTrial.of(sample).status == "scored" else failures_in_a_row + 1
            advance()
        if key in to_grade:
            job.score_check.compare(key, before, LoggedTrial.of(sample).score)
            # Without a flag, `inspect view` would give a trial that was left ungraded only a green tick.
            sample.scores = sample.scores or {FLAG: Score(value=UNSCORED)}
        await write(sample)
        written.append(_for_the_summary(sample))
        async with memory_freed:
            del bytes_in_memory[key]
            memory_freed.notify()

    async with streamed_log(job.header, path) as write:
        async with anyio.create_task_group() as workers:
            for key in job.trials:
                async with memory_freed:
                    while len(bytes_in_memory) >= AT_ONCE or sum(bytes_in_memory.values()) >= BYTES_AT_ONCE:
                        await memory_freed.wait()
                sample = await job.load(key)
                bytes_in_memory[key] = _estimated_bytes(sample)
                workers.start_soon(process, key, sample)
        # The count of trials without a score is a context variable, which must not outlast this log.
        copy_context().run(_summarise, job.header, written)
    return written


def _set_task(job: Job, sample: EvalSample) -> None:
    """Give the sample the gold that it is graded against, and the labels and fingerprint that go with it."""
    gold = job.gold.get(str(sample.id))
    if gold:
        sample.target = gold.target
        sample.metadata = sample.metadata | (gold.metadata or {})
    labels = dict(LoggedTrial.of(sample).problem.labels)
    origin = {"benchmark": job.regrader.benchmark.id, "dataset": job.fingerprint}
    if job.web:
        origin["web"] = job.web
    sample.metadata = sample.metadata | labels | origin


def _sign(score: Score, fingerprint: str) -> None:
    """Put the computed fingerprint in a kept score's signature, which after an edit may be in its history."""
    for metadata in [score.metadata, *(edit.metadata for edit in score.history)]:
        if isinstance(metadata, dict) and isinstance(metadata.get("signature"), dict):
            metadata["signature"]["dataset"] = fingerprint


async def _graded(job: Job, sample: EvalSample, grader: Model | None) -> EvalSample:
    """Return the graded sample. If grading raises, return it ungraded, so that the other trials go on."""
    graded = sample.model_copy(update={"error": None})
    try:
        await score_samples(job.header, [graded], job.regrader.scorer, grader)
    except NoStoredVerdictError:
        raise InputError(
            f"{job.name}: {sample.id} needs a verdict that neither the log nor the cache holds, so nothing "
            f"was written. {grader_advice(job.regrader.role)}"
        ) from None
    except Exception as error:
        logger.warning(f"Grading {sample.id}, epoch {sample.epoch}, failed: {error!r}")
        return sample
    return graded


def _estimated_bytes(sample: EvalSample) -> int:
    """Estimate a sample's size in memory, where each model call has a copy of the messages it was sent."""
    text = sum(map(len, sample.attachments.values())) + sum(len(message.text) for message in sample.messages)
    sent = sum(len(event.input) for event in sample.events if isinstance(event, ModelEvent))
    return 2 * text + 1000 * sent + 4000 * len(sample.events)


def _for_the_summary(sample: EvalSample) -> LoggedTrial:
    trial = LoggedTrial.of(sample)
    trial.metadata = {name: value for name, value in trial.metadata.items() if name != "problem"}
    trial.scores = {name: _without_bulk(score) for name, score in (trial.scores or {}).items()}
    return trial


def _without_bulk(score: Score) -> Score:
    """Drop a score's trace, questions and explanation. They fill the memory, and no metric reads them."""
    metadata = score.metadata or {}
    # A record before format 4 has no account of its lost points, so the summary needs its trace.
    bulk = ("trace", "questions") if "lost" in metadata else ("questions",)
    kept = {name: value for name, value in metadata.items() if name not in bulk}
    return score.model_copy(update={"metadata": kept, "explanation": None})


def _summarise(header: EvalLog, trials: list[LoggedTrial]) -> None:
    """Compute the header's results from the trials, which Inspect needs in the form of samples."""
    header.samples = [
        EvalSample(
            id=t.id, epoch=t.epoch, input="", target="", metadata=t.metadata, scores=t.scores, error=t.error
        )
        for t in sorted(trials, key=lambda trial: (trial.epoch, str(trial.id)))
    ]
    count_scoreless(sum(SCORER not in (sample.scores or {}) for sample in header.samples))
    recompute_metrics(header)
    header.samples = None
    if header.results:
        planned = len(header.eval.dataset.sample_ids or ()) * (header.eval.config.epochs or 1)
        header.results.total_samples = max(header.results.total_samples, planned)
