"""Finds the one run that BASE or NEW stands for."""

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from inspect_widesearch.analysis.gathering import gather
from inspect_widesearch.analysis.header import read_header
from inspect_widesearch.analysis.redaction import Redactor
from inspect_widesearch.analysis.runs import Run, read_run_logs
from inspect_widesearch.errors import InputError
from inspect_widesearch.logs import FailedLog, failed_logs

_START_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d")
"""Inspect begins a log's file name with this time. Unlike the file's own date, it survives copying."""


class Side(NamedTuple):
    """One side of a comparison, as the user gave it."""

    source: str
    """A log, or a folder of logs."""
    pick: str | None = None
    """The name of one of the folder's runs, or a part of the name."""


def read_side(role: str, side: Side, redactor: Redactor) -> tuple[Run, list[str]]:
    """Return the run, named `role` (BASE or NEW), and a warning for each file that was left out."""
    logs, skipped = redactor.apply(*read_run_logs([side.source]))
    run = _picked(role, side, gather(logs))
    if skipped:
        for failed in failed_logs(side.source):
            if not _is_older(failed, run) and not _is_of_another_run(failed, run, side):
                raise InputError(
                    f"{failed.reason} It may be the newest log of {role}, so the folder's other logs are not "
                    "judged in its place. Repeat that run, move the file away, or name the log to compare."
                )
    run.name = role
    return run, skipped


def _picked(role: str, side: Side, runs: Sequence[Run]) -> Run:
    if side.pick is None:
        matches = list(runs)
        problem = f"{side.source} holds {len(runs)} runs."
    else:
        matches = [run for run in runs if run.name == side.pick]
        if not matches:
            matches = [run for run in runs if side.pick in run.name]
        problem = f"{side.pick!r} matches {len(matches) or 'none'} of the runs in {side.source}."
    if len(matches) == 1:
        return matches[0]
    choices = [f"  --{role.lower()}-run {shlex.quote(run.name)}" for run in matches or runs]
    raise InputError("\n".join([f"{problem} Choose {role} with one of:", *choices]))


def _is_older(failed: FailedLog, run: Run) -> bool:
    """Return whether the file names show that the run has a log that started after the failed one."""
    failed_at = _START_TIME.match(failed.file.rpartition("/")[2])
    if not failed_at:
        return False
    starts = (_START_TIME.match(log.header.file) for log in run.logs)
    return any(start[0] > failed_at[0] for start in starts if start)


def _is_of_another_run(failed: FailedLog, run: Run, side: Side) -> bool:
    """Return whether the failed log's header shows that it is not of the run that the user means.

    Unless the user picked a run, a log of the same task with another model may be just the run to judge.
    """
    if failed.header is None:
        return False
    header = read_header(failed.header)
    if header.task != run.header.task:
        return True
    if side.pick is None:
        return False
    traits = ("model", "options", "generation", "solver")
    return any(getattr(header, trait) != getattr(run.header, trait) for trait in traits)
