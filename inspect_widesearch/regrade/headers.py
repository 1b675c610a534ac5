"""Prepares the header of a new log, which is made for imported answers or adapted from another log."""

import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

import anyio
from inspect_ai.log import EvalConfig, EvalDataset, EvalLog, EvalSpec, EvalStats

from inspect_widesearch.catalog import Benchmark, Dataset
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.regrade.choices import Regrader
from inspect_widesearch.regrade.imported import ImportedAnswer
from inspect_widesearch.regrade.rescoring import score_samples
from inspect_widesearch.scoring import headline, viewer

FILTERS = ("language", "tier", "category", "kind")
"""The options with which our tasks keep only the problems that have certain labels."""


def new_id() -> str:
    return uuid4().hex[:22]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def header_of_answers(
    run: str, answers: Sequence[ImportedAnswer], dataset: Dataset, filters: Mapping[str, list[str]]
) -> EvalLog:
    answered = {answer.task for answer in answers}
    files = sorted({str(answer.file) for answer in answers})
    spec = EvalSpec(
        eval_id=new_id(),
        run_id=new_id(),
        task_id=new_id(),
        created=now(),
        task=f"inspect_widesearch/{dataset.benchmark.id}",
        task_args=dict(filters),
        task_args_passed=dict(filters),
        dataset=EvalDataset(
            name=dataset.benchmark.id,
            location=dataset.location,
            samples=len(answered),
            sample_ids=[name for name in dataset.problems if name in answered],
        ),
        model=f"imported/{run}",
        config=EvalConfig(epochs=len({answer.trial for answer in answers})),
        packages={name: version(name) for name in ("inspect_ai", "inspect_widesearch")},
        metadata={
            # The reference harness writes a file for each trial, and then only its folder is named.
            "scored_from": files if len(files) <= 10 else sorted({str(Path(file).parent) for file in files}),
        },
    )
    log = EvalLog(status="success", eval=spec, stats=EvalStats(started_at=now(), completed_at=now()))
    list_tasks(log, dataset.benchmark, dataset.problems)
    return log


def new_path(folder: Path, log: EvalLog) -> Path:
    """Return an unused path, named as Inspect names logs. A `../` in the header cannot leave the folder."""
    spec = log.eval
    parts = spec.created, spec.task.rpartition("/")[2], spec.task_id
    stem = "_".join(re.sub(r"[\W_]+", "-", part)[:60] for part in parts)
    path = folder / f"{stem}.eval"
    return folder / f"{stem}-{spec.eval_id[:8]}.eval" if path.exists() else path


def detach(log: EvalLog, source: str, batch: str, same_run: bool) -> None:
    """Give the copy of a log an identity of its own.

    Inspect and the report take logs with the same `task_id` for attempts at one run. A log that is only
    completed with `--only-unscored` is the `same_run`, and keeps its `task_id`. Any other gets a new one,
    which the attempts that are regraded by one command share through its `batch`.
    """
    spec = log.eval
    if not same_run:
        spec.task_id = hashlib.sha256(f"{spec.task_id} {batch}".encode()).hexdigest()[:22]
        spec.metadata = {**(spec.metadata or {}), "regraded_from": spec.eval_id, "scored_from": [source]}
        spec.eval_set_id = None
    spec.eval_id = new_id()
    spec.run_id = batch
    spec.created = now()
    log.stats.completed_at = log.stats.completed_at or now()
    # A run that was killed is left as "started", which would say that a process is still writing the copy.
    if log.status == "started":
        log.status = "cancelled"


def name_scorer(log: EvalLog, regrader: Regrader) -> None:
    """Make the header say how the new log is graded, as a task's own would."""
    spec = log.eval
    options = regrader.options
    # Scoring no samples makes Inspect describe the scorers and the reducer in its own form.
    scored = anyio.run(score_samples, log, [], regrader.scorer).eval
    spec.scorers = scored.scorers
    spec.metrics = None
    spec.config.epochs_reducer = scored.config.epochs_reducer
    spec.headline_metric = headline(options.rules, regrader.benchmark)
    trust_content = spec.viewer.trust_content if spec.viewer else None
    spec.viewer = viewer(options.rules, options.semantic).model_copy(update={"trust_content": trust_content})
    roles = {role: model for role, model in (spec.model_roles or {}).items() if role != "grader"}
    if regrader.role:
        roles["grader"] = regrader.role
    spec.model_roles = roles or None

    # `inspect eval-retry` builds the task from its arguments, and must grade what it runs in the same way.
    # Our tasks take each of these options, even if an earlier release's log does not list it.
    was_run = bool(spec.task_args) and not spec.model.startswith("imported/")
    takes_all = was_run and spec.task.startswith("inspect_widesearch/")
    for option in ("rules", "semantic", "errata"):
        value = getattr(options, option)
        # An option that is missing, None or False is off in each case.
        has_changed = (spec.task_args.get(option) or None) != (value or None)
        if has_changed and (takes_all or option in spec.task_args):
            spec.task_args[option] = value
            spec.task_args_passed[option] = value


def task_filters(log: EvalLog) -> dict[str, list[str]]:
    """Return the values that each of the run's filters keeps, such as `{"language": ["en"]}`."""
    filters = {}
    for label in FILTERS:
        given = log.eval.task_args.get(label)
        if given is not None:
            values = given if isinstance(given, list) else [given]
            filters[label] = list(map(str, values))
    return filters


def list_tasks(log: EvalLog, benchmark: Benchmark, dataset: Mapping[str, Problem]) -> None:
    """Make the header of one of our tasks list all of the dataset's tasks that pass the run's filters.

    A report then calls a run partial even if the missing tasks were deleted from the old header too.
    """
    filters = task_filters(log)
    tasks = [
        problem
        for problem in dataset.values()
        if all(problem.labels.get(label) in values for label, values in filters.items())
    ]
    metadata = log.eval.metadata or {}
    log.eval.metadata = metadata
    if isinstance(metadata.get("pilot"), dict):
        metadata["pilot"]["tasks"] = len(tasks)
    else:
        metadata["problems"] = [problem.id for problem in tasks]
        metadata["scopes"] = benchmark.tasks_by_scope(tasks)


def drop_tasks(log: EvalLog, dropped: Collection[str]) -> None:
    """Remove the tasks that errata drop from the header, so that the run counts as complete without them."""
    dataset = log.eval.dataset
    metadata = log.eval.metadata or {}
    listed = set(map(str, dataset.sample_ids or ()))
    # After `--limit`, `dataset.samples` still counts every task. For imported answers it counts the answered.
    if dataset.samples != len(listed):
        listed.update(map(str, metadata.get("problems", ())))
    if dataset.samples:
        dataset.samples -= len(listed.intersection(dropped))
    if dataset.sample_ids:
        dataset.sample_ids = [task for task in dataset.sample_ids if str(task) not in dropped]
    if "problems" in metadata:
        metadata["problems"] = [task for task in metadata["problems"] if str(task) not in dropped]
