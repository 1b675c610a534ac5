"""The `widesearch score` command, which grades answers made elsewhere and checks or regrades logs."""

import os
import shlex
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import anyio
import click
from dotenv import find_dotenv, load_dotenv
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from inspect_widesearch.analysis import read_results
from inspect_widesearch.catalog import BENCHMARKS
from inspect_widesearch.errors import InputError, one_line
from inspect_widesearch.grading import RULES
from inspect_widesearch.logs import LoggedTrial
from inspect_widesearch.regrade.choices import ScoreFlags
from inspect_widesearch.regrade.headers import FILTERS, new_path
from inspect_widesearch.regrade.imported import find_files
from inspect_widesearch.regrade.jobs import Job, plan
from inspect_widesearch.regrade.trials import write_graded
from inspect_widesearch.regrade.wording import first_few
from inspect_widesearch.report.text import as_text
from inspect_widesearch.tasks.assembly import VERSION

SECONDS_BETWEEN_LINES = 30
_CACHE_NOTE = "A verdict that is in the cache is not paid for twice."


@click.command()
@click.argument("answers", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--benchmark",
    type=click.Choice(list(BENCHMARKS)),
    help="The benchmark that the tasks belong to.  [default: a log's or a folder's own, else wide_search]",
)
@click.option(
    "--data",
    help="Where the gold is: modelscope, huggingface or a folder.  [default: a log's own gold, else the hub]",
)
@click.option("--rules", type=click.Choice(list(RULES)), help="[default: a log's own, else the benchmark's]")
@click.option(
    "--grader",
    metavar="MODEL",
    help="The judge: a name, or settings as in '{model: NAME, temperature: 0.6}'.  [default: no model is "
    "asked; a log's verdicts and the cache answer]",
)
@click.option("--prompts", help="official, builtin or a folder.  [default: a log's own, else the task's]")
@click.option(
    "--judge-cache/--no-judge-cache",
    default=None,
    help="Reuse the judge's verdicts, and keep new ones.  [default: a log's own, else on]",
)
@click.option(
    "--semantic/--no-semantic", default=None, help="Add the second pass of the ko or the corrected rules."
)
@click.option(
    "--errata", metavar="FILE", help="A CSV file of errata, which are your corrections to the gold."
)
@click.option("--no-errata", is_flag=True, help="Grade a log without the errata that it names.")
@click.option(
    "--only-unscored", is_flag=True, help="Keep a log's scores, and grade the trials that have none."
)
@click.option("--language", multiple=True, help="Only the tasks in these languages, as in en,zh.")
@click.option("--tier", multiple=True, help="Only the tasks of these tiers.")
@click.option("--category", multiple=True, help="Only the tasks of these categories.")
@click.option("--kind", multiple=True, help="Only DeepWideSearch's deep2wide or wide2deep tasks.")
@click.option("--name", help="Take all the answers as one run, of this name.")
@click.option(
    "--log-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to write the new logs.  [default: INSPECT_LOG_DIR, else logs]",
)
def score(answers: tuple[Path, ...], log_dir: Path | None, **options: Any) -> None:
    """Grade answers made elsewhere, or a log again.

    ANSWERS are JSONL, JSON or CSV files with `instance_id` and `response` (and `trial_idx` and `run`, if
    there are several), Inspect logs, or folders of either. Each run becomes a new log. The exit status is 1
    if a trial was left unscored, or if a log's gold, scores or results are not what it claims.
    """
    # API keys are read from the same .env file that `inspect eval` reads.
    load_dotenv(find_dotenv(usecwd=True))
    filters = {}
    for label in FILTERS:
        given = options.pop(label)
        if given:
            filters[label] = ",".join(given).split(",")
    flags = ScoreFlags(**options, filters=filters)
    inputs = find_files(answers)
    if flags.errata and flags.no_errata:
        raise InputError("--errata and --no-errata contradict each other. Drop one.")
    if inputs.passed_over:
        names = [path.name for path in inputs.passed_over]
        _say(f"Passed over: {first_few(names)}. Name a file to grade it.")
    jobs = plan(inputs, flags, VERSION)
    if flags.grader and not any(job.regrader.model for job in jobs):
        _say("These rules use no judge, so --grader is ignored. Add --semantic for the second pass.")
    idle = [job for job in jobs if job.is_idle]
    for job in idle:
        for line in (f"{job.name} has no answer left to grade.", *job.remarks):
            _say(line)
    folder = log_dir or Path(os.environ.get("INSPECT_LOG_DIR") or "logs")
    try:
        paths, unscored = _grade_all([job for job in jobs if job not in idle], folder)
    except InputError as error:
        # Edited gold raises new questions for the judge, and then the edit is the cause worth knowing.
        raise InputError("\n".join([*_failed_checks(jobs), error.message])) from None
    paths += [job.source_log for job in idle if job.source_log]
    click.echo("\n" + as_text(read_results(paths)))
    click.echo(f"For the page: widesearch report {shlex.quote(str(paths[0].parent))}")
    unscored += sum(job.unscored for job in idle)
    failures = list(_failed_checks(jobs))
    if unscored:
        failures.append(f"Trials left without a score: {unscored}.")
    if failures:
        raise click.ClickException("\n".join(failures))


def _failed_checks(jobs: Iterable[Job]) -> Iterator[str]:
    for job in jobs:
        faults = [*job.faults, *job.score_check.faults]
        if faults:
            yield one_line(f"{job.name} is not what it claims. {' '.join(faults)}")


def _grade_all(jobs: Sequence[Job], folder: Path) -> tuple[list[Path], int]:
    """Write the new logs. Return their paths, and how many of their trials have no score.

    Each log has a hidden name until all are whole, so a command that is killed leaves none behind.
    """
    parts = {job: folder / f".{job.header.eval.eval_id}.part" for job in jobs}
    paths = []
    unscored = 0
    try:
        # A folder that cannot be written to must be found out before the judge is paid.
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
        for job, part in parts.items():
            unscored += _grade(job, part)
        for job, part in parts.items():
            paths.append(part.rename(new_path(folder, job.header)))
    except KeyboardInterrupt:
        _say(f"Interrupted, and no log was written. Run the same command again. {_CACHE_NOTE}")
        raise
    except OSError as error:
        raise InputError(
            f"{folder} cannot be written to: {error.strerror or error}. Fix that, or pass another "
            f"--log-dir. {_CACHE_NOTE}"
        ) from None
    finally:
        for part in filter(Path.exists, parts.values()):
            part.unlink()
    for job, path in zip(jobs, paths, strict=True):
        for line in (f"Wrote {path}", *job.remarks):
            _say(line)
    return paths, unscored


def _grade(job: Job, path: Path) -> int:
    _say(f"Grading {job.name}: {len(job.to_grade)} of {len(job.trials)} trials")
    try:
        with _progress(len(job.to_grade)) as advance:
            trials = anyio.run(write_graded, job, path, advance)
    except ExceptionGroup as group:
        raise group.exceptions[0] from None
    job.remarks[:0] = [*_remarks(trials), *job.score_check.remarks]
    return sum(trial.status != "scored" for trial in trials)


def _remarks(trials: Iterable[LoggedTrial]) -> Iterator[str]:
    scores = [(trial, trial.score) for trial in trials if trial.score]
    empty = sum(trial.status == "scored" and not (score.answer or "").strip() for trial, score in scores)
    if empty:
        yield f"Empty answers, which score zero: {empty}."
    failed = next((trial for trial, score in scores if score.reason == "grader_failed"), None)
    if failed:
        yield f"The judge failed. The first cause: {failed.cause}"


@contextmanager
def _progress(total: int) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each trial, which draws a progress bar on a terminal.

    Elsewhere, as in a job's output file, it prints a line at each tenth of the trials, and also when
    `SECONDS_BETWEEN_LINES` have passed since the last line.
    """
    console = Console(stderr=True)
    if console.is_terminal:
        columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
        with Progress(*columns, console=console, transient=True) as bar:
            yield partial(bar.advance, bar.add_task("", total=total))
        return
    done = 0
    last_line_at = time.monotonic()

    def advance() -> None:
        nonlocal done, last_line_at
        done += 1
        reached_a_tenth = 10 * done // total > 10 * (done - 1) // total
        if reached_a_tenth or time.monotonic() > last_line_at + SECONDS_BETWEEN_LINES:
            last_line_at = time.monotonic()
            _say(f"  {done}/{total}")

    yield advance


def _say(text: str) -> None:
    click.echo(one_line(text), err=True)
