"""The header of the log that is about to be graded: made for answers, or taken from another log."""

import hashlib
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from uuid import uuid4

import anyio
from inspect_ai.log import EvalConfig, EvalDataset, EvalLog, EvalSpec, EvalStats

from inspect_widesearch.catalog import Dataset
from inspect_widesearch.scoring import headline, viewer
from inspect_widesearch.scoring.regrade.choices import Regrader
from inspect_widesearch.scoring.regrade.imported import ImportedAnswer
from inspect_widesearch.scoring.regrade.trials import score_samples


def new_id() -> str:
    return uuid4().hex[:22]


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def header_of_answers(run: str, answers: Sequence[ImportedAnswer], dataset: Dataset) -> EvalLog:
    answered = {answer.task for answer in answers}
    spec = EvalSpec(
        eval_id=new_id(),
        run_id=new_id(),
        task_id=new_id(),
        created=now(),
        task=f"inspect_widesearch/{dataset.benchmark.id}",
        dataset=EvalDataset(
            name=dataset.benchmark.id,
            location=dataset.location,
            samples=len(dataset.problems),
            sample_ids=[name for name in dataset.problems if name in answered],
        ),
        model=f"imported/{run}",
        config=EvalConfig(epochs=len({answer.trial for answer in answers})),
        packages={name: version(name) for name in ("inspect_ai", "inspect_widesearch")},
        metadata={"problems": list(dataset.problems)},
    )
    return EvalLog(status="success", eval=spec, stats=EvalStats(started_at=now(), completed_at=now()))


def detach(log: EvalLog, batch: str, same_run: bool) -> None:
    """Give the copy of a log an identity of its own.

    To Inspect and to the report, logs with one `task_id` are attempts at one run. A log that was only
    completed keeps it. Attempts that are regraded together, in one `batch`, share a new one.
    """
    spec = log.eval
    if not same_run:
        spec.task_id = hashlib.sha256(f"{spec.task_id} {batch}".encode()).hexdigest()[:22]
        spec.metadata = {**(spec.metadata or {}), "regraded_from": spec.eval_id}
        spec.eval_set_id = None
    spec.eval_id, spec.run_id, spec.created = new_id(), batch, now()
    log.stats.completed_at = log.stats.completed_at or now()
    # No process is writing to the copy of a killed run.
    if log.status == "started":
        log.status = "cancelled"


def name_scorer(log: EvalLog, regrader: Regrader) -> None:
    """Make the header say how the new log is graded, as a task's own would."""
    spec, marking = log.eval, regrader.marking
    scored = anyio.run(score_samples, log, [], regrader).eval
    spec.scorers, spec.metrics = scored.scorers, None
    spec.config.epochs_reducer = scored.config.epochs_reducer
    spec.headline_metric = headline(marking.rules, regrader.benchmark)
    spec.viewer = viewer(marking.rules, marking.semantic).model_copy(
        update={"trust_content": spec.viewer and spec.viewer.trust_content}
    )
    roles = {role: model for role, model in (spec.model_roles or {}).items() if role != "grader"}
    spec.model_roles = (roles | {"grader": regrader.role} if regrader.role else roles) or None
    # `inspect eval-retry` builds the task from these, and must grade what it runs in the same way.
    # Our tasks take every one of them, even if an earlier release's log does not list it.
    ours = spec.task.startswith("inspect_widesearch/") and spec.task_args
    for option in ("rules", "semantic", "errata"):
        value = getattr(marking, option)
        if (ours or option in spec.task_args) and (spec.task_args.get(option) or None) != (value or None):
            spec.task_args[option] = spec.task_args_passed[option] = value


def drop_tasks(log: EvalLog, dropped: Collection[str]) -> None:
    """The run is then complete without them, and not partial."""
    dataset, metadata = log.eval.dataset, log.eval.metadata or {}
    listed = {*map(str, dataset.sample_ids or ()), *map(str, metadata.get("problems", ()))}
    if dataset.samples:
        dataset.samples -= len(listed.intersection(dropped))
    if dataset.sample_ids:
        dataset.sample_ids = [task for task in dataset.sample_ids if str(task) not in dropped]
    if "problems" in metadata:
        metadata["problems"] = [task for task in metadata["problems"] if str(task) not in dropped]
