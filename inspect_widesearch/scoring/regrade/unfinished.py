"""A new log while it is being graded, kept so that a kill or a failed write loses no grade.

The log holds every trial from the start. A graded trial is written at once to a small file, a part, in a
hidden folder beside the log, and from time to time the parts are joined into the log.
"""

import re
import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout
from inspect_ai.log import (
    EvalLog,
    EvalSample,
    EvalStats,
    read_eval_log,
    recompute_metrics,
    write_eval_log_async,
)
from inspect_ai.model import ModelUsage

from inspect_widesearch._inspect.logfiles import PART, Edit, join_logs, read_samples
from inspect_widesearch.scoring.aggregate import RESCUED_SHARE
from inspect_widesearch.scoring.logs import LoggedTrial
from inspect_widesearch.scoring.scoreless import count_scoreless

TrialKey = tuple[str | int, int]
"""A sample's id and epoch."""

SAVING_SHARE = 0.05
"""Of the time, at most this much goes to joining."""

_PREFIX = ".grading-"


class UnfinishedLog:
    def __init__(
        self, log_dir: Path, job: str, header: EvalLog, sources: Callable[[Path], Sequence[Path]], edit: Edit
    ) -> None:
        """Take up the log that the same `job` left unfinished, or else begin one.

        `sources` gives the logs that hold the trials, and may write them to the folder that it is passed.
        """
        self._folder = log_dir / f"{_PREFIX}{job}"
        while not (lock := _locked(self._folder)):
            # The same command is running twice, as it may to measure a judge's noise.
            self._folder = log_dir / f"{_PREFIX}{job}-{uuid4().hex[:8]}"
        self._lock, began = lock, time.monotonic()
        left = _log_of(self._folder)
        self.resumed = left is not None
        self.path = left or _new_path(log_dir, header)
        if not left:
            for stale in _parts_in(self._folder):
                stale.unlink()
            (self._folder / "log").write_text(self.path.name, encoding="utf-8")
            join_logs(header, sources(self._folder), self.path, self._folder, edit)
        self.header = read_eval_log(self.path, header_only=True)
        self.trials = _light_trials([self.path, *_parts_in(self._folder)])
        """Without their gold, grades and explanations, which would fill the memory."""
        self._rest(began)

    async def keep(self, sample: EvalSample, stats: EvalStats) -> None:
        """`stats` is what grading it used."""
        part = self._folder / f"{time.time_ns()}-{uuid4().hex[:8]}{PART}"
        await write_eval_log_async(
            EvalLog(eval=self.header.eval, stats=stats, samples=[sample]), part, "eval"
        )

    def save_is_due(self) -> bool:
        return time.monotonic() > self._due and bool(_parts_in(self._folder))

    def save(self) -> None:
        began, parts = time.monotonic(), _parts_in(self._folder)
        header = self.header.model_copy(update={"stats": stats_with(self.header, parts)})
        self.trials |= _light_trials(parts)
        copy_context().run(_summarise, header, self.trials.values())
        join_logs(header, [self.path, *parts], self.path, self._folder)
        self.header = header
        for part in parts:
            part.unlink()
        self._rest(began)

    def close(self, finished: bool) -> None:
        self._lock.release()
        if finished:
            shutil.rmtree(self._folder, ignore_errors=True)

    def _rest(self, began: float) -> None:
        self._due = began + (time.monotonic() - began) / SAVING_SHARE


def parts_of(log: Path) -> list[Path]:
    """The trials that were graded for this log, and not yet joined into it when its grading was cut short."""
    return [part for folder in _folders_of(log) for part in _parts_in(folder)]


def discard_parts(log: Path) -> None:
    """Once another log has them."""
    for folder in _folders_of(log):
        with suppress(OSError):
            if lock := _locked(folder):
                lock.release()
                shutil.rmtree(folder)


def stats_with(header: EvalLog, parts: Iterable[Path]) -> EvalStats:
    stats = header.stats.model_copy(deep=True)
    for part in parts:
        used = read_eval_log(part, header_only=True, format="eval").stats
        for total, more in ((stats.model_usage, used.model_usage), (stats.role_usage, used.role_usage)):
            total.update({name: total.get(name, ModelUsage()) + usage for name, usage in more.items()})
    return stats


def _locked(folder: Path) -> FileLock | None:
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


def _folders_of(log: Path) -> list[Path]:
    return [folder for folder in log.parent.glob(f"{_PREFIX}*") if _log_of(folder) == log]


def _log_of(folder: Path) -> Path | None:
    name = (folder / "log").read_text(encoding="utf-8") if (folder / "log").is_file() else ""
    return log if (log := folder.parent / Path(name).name).is_file() else None


def _parts_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"[0-9]*{PART}"))


def _new_path(log_dir: Path, header: EvalLog) -> Path:
    """Named as Inspect names logs, and never over another."""
    spec = header.eval
    task = re.sub(r"[\W_]+", "-", spec.task.rpartition("/")[2])
    stem = f"{re.sub('[:+]', '-', spec.created)}_{task}_{spec.task_id}"
    path = log_dir / f"{stem}.eval"
    return log_dir / f"{stem}-{spec.eval_id[:8]}.eval" if path.exists() else path


def _light_trials(files: Iterable[Path]) -> dict[TrialKey, LoggedTrial]:
    trials = {}
    for trial in (trial for file in files for trial in read_samples(str(file), LoggedTrial)):
        del trial.metadata["problem"]
        for score in (trial.scores or {}).values():
            score.answer, score.explanation = (score.answer or "").strip()[:1], None
            second_pass = isinstance(score.value, dict) and RESCUED_SHARE in score.value
            for bulky in ("questions", "errata") if second_pass else ("questions", "errata", "grade"):
                (score.metadata or {}).pop(bulky, None)
        trials[trial.id, trial.epoch] = trial
    return trials


def _summarise(header: EvalLog, trials: Iterable[LoggedTrial]) -> None:
    header.samples = [
        EvalSample(
            id=t.id, epoch=t.epoch, input="", target="", metadata=t.metadata, scores=t.scores, error=t.error
        )
        for t in trials
    ]
    count_scoreless(sum(not sample.scores for sample in header.samples))
    recompute_metrics(header)
    header.samples = None
    if header.results:
        planned = len(header.eval.dataset.sample_ids or ()) * (header.eval.config.epochs or 1)
        header.results.total_samples = max(header.results.total_samples, planned)
