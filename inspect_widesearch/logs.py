"""Reads our scores from Inspect's logs. Reports, audits and regrading all use this module."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from inspect_ai.log import EvalError, EvalLog, EvalSample, list_eval_logs, read_eval_log
from inspect_ai.model import ModelUsage
from inspect_ai.scorer import Score
from pydantic import BaseModel

from inspect_widesearch._inspect.logfiles import read_samples
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.scoring.outcome import Outcome, outcome_of

Source = str | os.PathLike[str] | EvalLog
Status = Literal["scored", "unscored", "errored", "invalidated"]
Taken = TypeVar("Taken")

_problem = lru_cache(maxsize=512)(Problem.from_json)


class LoggedTrial(BaseModel):
    """An `EvalSample` without its transcript, which is nearly all of its bytes."""

    id: int | str
    epoch: int
    uuid: str | None = None
    metadata: dict[str, Any] = {}
    scores: dict[str, Score] | None = None
    model_usage: dict[str, ModelUsage] = {}
    role_usage: dict[str, ModelUsage] = {}
    error: EvalError | None = None
    invalidation: Any = None

    @classmethod
    def of(cls, sample: EvalSample) -> "LoggedTrial":
        return cls.model_validate(sample, from_attributes=True)

    @property
    def has_gold(self) -> bool:
        return isinstance(self.metadata.get("problem"), str)

    @property
    def problem(self) -> Problem:
        return _problem(self.metadata["problem"])

    @cached_property
    def score(self) -> Score | None:
        """The score from our scorer. If there are several, it is the first, which the headline reports."""
        return next((score for score in (self.scores or {}).values() if outcome_of(score).record), None)

    @cached_property
    def outcome(self) -> Outcome:
        outcome = outcome_of(self.score) if self.score else Outcome({}, None)
        return outcome._replace(metrics={}) if self.invalidation else outcome

    @property
    def status(self) -> Status:
        if self.invalidation or (self.score and self.score.reason == "excluded"):
            return "invalidated"
        if self.outcome.metrics:
            return "scored"
        return "errored" if self.error else "unscored"

    @property
    def cause(self) -> str | None:
        """The failure that left the trial without a score, or None if the log records none."""
        record = self.outcome.record
        if record and record.cause:
            return record.cause
        return self.error.message if self.error else None


class ScoredLog(NamedTuple):
    header: EvalLog
    trials: Iterator[LoggedTrial]
    """The trials are read from the file one at a time. To save memory, keep only what you need of each."""


class NotOurLogError(InputError):
    """A file is not a readable log of our tasks. In a folder, it is skipped and the rest are read."""


class OtherEvalError(NotOurLogError):
    """A file is a sound log of some other evaluation."""


class FailedLog(NamedTuple):
    """A log that may be of our tasks, but that is damaged or holds no trial."""

    file: str
    header: EvalLog | None
    """The header is None if it cannot be read either."""
    reason: str


def open_log(file: str, gold_required: bool = True) -> ScoredLog:
    """Read a log's header now, and its trials as they are iterated. Both may raise NotOurLogError."""
    with _reading(file):
        header = read_eval_log(file, header_only=True)

    def trials() -> Iterator[LoggedTrial]:
        trial = None
        with _reading(file):
            for trial in read_samples(file, LoggedTrial):
                if gold_required and not trial.has_gold:
                    raise OtherEvalError(
                        f"{file} is a log of {header.eval.task}, whose samples carry no gold table. "
                        "If their ids are a dataset's, grade it with `widesearch score --data`."
                    )
                if trial.has_gold:
                    _problem(trial.metadata["problem"])  # A damaged task must fail here, with a clear error.
                yield trial
        if trial is None:
            raise NotOurLogError(f"{file} holds no trial (its status is {header.status}).")

    return ScoredLog(header, trials())


@contextmanager
def _reading(file: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError:
        raise NotOurLogError(f"{file} is missing. Name a log, or a folder of logs.") from None
    except Exception as error:
        # The error's own message is left out, since it may quote a log that holds decrypted gold.
        raise NotOurLogError(
            f"{file} is not a readable Inspect log ({type(error).__name__}). Answers made elsewhere go "
            "through `widesearch score` first; for a damaged log, try `inspect log recover`."
        ) from error


def read_logs(sources: Iterable[Source], take: Callable[[ScoredLog], Taken]) -> tuple[list[Taken], list[str]]:
    """Call `take` once on each log. Return its results, and a warning for each file that was skipped."""
    logs: dict[str, Taken] = {}
    skipped = []
    for source in sources:
        location = source.location if isinstance(source, EvalLog) else os.fspath(source)
        files = _log_files(location)
        if not files:
            raise InputError(f"{location} holds no Inspect log. Answers go through `widesearch score` first.")
        for file in files:
            place = file if "://" in file else str(Path(file).resolve())
            if place in logs:
                continue
            try:
                logs[place] = take(open_log(file))
            except NotOurLogError as error:
                if not _is_folder(location):
                    raise
                skipped.append(f"Left out: {error}")
    if not logs:
        raise InputError("\n".join(["There is no WideSearch log to read.", *skipped]))
    return list(logs.values()), skipped


def failed_logs(folder: str) -> Iterator[FailedLog]:
    """Yield the logs that `read_logs` skips in this folder, except those of other evaluations."""
    for file in _log_files(folder):
        header = None
        try:
            header, trials = open_log(file)
            for _ in trials:
                pass  # Damage to a trial shows only when it is read.
        except OtherEvalError:
            continue
        except NotOurLogError as error:
            yield FailedLog(file, header, error.message)


def _is_folder(location: str) -> bool:
    is_remote_folder = "://" in location and not location.endswith((".eval", ".json"))
    return Path(location).is_dir() or is_remote_folder


def _log_files(location: str) -> list[str]:
    names = [info.name for info in list_eval_logs(location)] if _is_folder(location) else [location]
    return sorted(name.removeprefix("file://") for name in names)
