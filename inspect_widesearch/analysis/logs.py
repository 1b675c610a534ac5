"""From Inspect's log files to trials."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from inspect_ai.log import EvalLog, list_eval_logs, read_eval_log

from inspect_widesearch.analysis.samples import BareSample, BareScore, read_samples
from inspect_widesearch.analysis.trial import Status, Trial, redact
from inspect_widesearch.errors import InputError
from inspect_widesearch.problem import Problem
from inspect_widesearch.scoring.record import Record

Source = str | os.PathLike[str] | EvalLog

_problem = lru_cache(maxsize=512)(Problem.from_json)


@dataclass(frozen=True)
class Log:
    header: EvalLog
    trials: list[Trial]


def read_logs(sources: Iterable[Source], redacted: bool | None) -> tuple[list[Log], list[str]]:
    """Each log once, and a warning for each file of a folder that was left out."""
    logs: dict[str, Log] = {}
    skipped = []
    for source in sources:
        location = source.location if isinstance(source, EvalLog) else os.fspath(source)
        folder = Path(location).is_dir() or ("://" in location and not location.endswith((".eval", ".json")))
        files = [info.name for info in list_eval_logs(location)] if folder else [location]
        if not files:
            raise InputError(f"{location} holds no Inspect log. Answers go through `widesearch score` first.")
        for file in sorted(name.removeprefix("file://") for name in files):
            try:
                if (place := file if "://" in file else str(Path(file).resolve())) not in logs:
                    logs[place] = _read(file, redacted)
            except _NotReadError as error:
                if not folder:
                    raise
                skipped.append(f"Left out: {error}")
    if not logs:
        raise InputError("\n".join(["There is no WideSearch log to report on.", *skipped]))
    return list(logs.values()), skipped


class _NotReadError(InputError):
    """A file that is no reason to give up on the rest of its folder."""


def _read(file: str, redacted: bool | None) -> Log:
    try:
        log, samples = read_eval_log(file, header_only=True), list(read_samples(file))
    except FileNotFoundError:
        raise _NotReadError(f"{file} is missing. Name a log, or a folder of logs.") from None
    except Exception as error:
        # The message may quote the log, which may be sealed.
        raise _NotReadError(
            f"{file} is not a readable Inspect log ({type(error).__name__}). Answers made elsewhere go "
            "through `widesearch score` first; for a damaged log, try `inspect log recover`."
        ) from error
    if not samples:
        raise _NotReadError(f"{file} holds no trial (its status is {log.status}).")
    if not all(isinstance(sample.metadata.get("problem"), str) for sample in samples):
        raise _NotReadError(f"{file} is a log of {log.eval.task}, whose samples are not WideSearch problems.")
    trials = [_trial(sample, log.eval.model) for sample in samples]
    hidden = [trial.problem.canary is not None if redacted is None else redacted for trial in trials]
    return Log(log, [redact(trial) if hide else trial for trial, hide in zip(trials, hidden, strict=True)])


def _trial(sample: BareSample, model: str) -> Trial:
    found = ((score, Record.read(score.metadata)) for score in (sample.scores or {}).values())
    # Where a log was scored more than once, the first score is the one that its headline reports.
    score, record = next(
        ((score, record) for score, record in found if record), (BareScore(value=None), None)
    )
    status: Status = "errored" if sample.error else "unscored"
    metrics = {}
    if sample.invalidation:
        status = "invalidated"
    elif record and record.grade and isinstance(score.value, dict):
        status, metrics = "scored", {name: float(figure) for name, figure in score.value.items()}
    return Trial(
        # Someone else's task may have renamed its samples, and Inspect counts tasks by those names.
        problem=replace(_problem(sample.metadata["problem"]), id=str(sample.id)),
        epoch=sample.epoch,
        status=status,
        metrics=metrics,
        record=record,
        answer=hash((model, sample.epoch, score.answer)),
        cost=_cost(sample, model),
    )


def _cost(sample: BareSample, model: str) -> float:
    """The agent's cost in dollars, without the judge's, if Inspect knew the model's prices."""
    if model not in sample.model_usage or sample.model_usage[model].total_cost is None:
        return math.nan
    judge = sample.role_usage.get("grader")
    total = sum(usage.total_cost or 0 for usage in sample.model_usage.values())
    return total - (judge.total_cost or 0 if judge else 0)
