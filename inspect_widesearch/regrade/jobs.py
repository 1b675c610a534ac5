"""Turns the arguments of `widesearch score` into jobs, and makes every check that needs no judge."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path

from inspect_ai.dataset import Sample
from inspect_ai.log import (
    EvalLog,
    EvalSample,
    read_eval_log,
    read_eval_log_sample_async,
)

from inspect_widesearch.catalog import BENCHMARKS, Dataset, benchmark_named, load_dataset
from inspect_widesearch.catalog.copies import seed_named
from inspect_widesearch.catalog.datasets.hubs import HUBS
from inspect_widesearch.catalog.samples import load_samples
from inspect_widesearch.catalog.webs import frozen_web
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import RULES
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.regrade import headers
from inspect_widesearch.regrade.choices import Regrader, ScoreFlags, resolve
from inspect_widesearch.regrade.gold_check import Datasets, check_against, check_gold, differing_tasks
from inspect_widesearch.regrade.grader import logged_grader, settings_left_out
from inspect_widesearch.regrade.imported import (
    ImportedAnswer,
    Inputs,
    as_sample,
    by_epoch,
    read_answers,
)
from inspect_widesearch.regrade.score_check import ScoreCheck, check_results
from inspect_widesearch.regrade.stored import StoredLog, StoredTrial, TrialKey, read_stored
from inspect_widesearch.scoring.record import signature_differences


@dataclass(eq=False)
class Job:
    """The plan for one new log."""

    name: str
    regrader: Regrader
    header: EvalLog
    load: Callable[[TrialKey], Awaitable[EvalSample]]
    trials: list[TrialKey]
    to_grade: list[TrialKey]
    """The trials to grade. The others are copied, with any score that they have."""
    fingerprint: str
    """The `dataset` field of the new log's signature."""
    web: str | None = None
    """The identity of the web to sign the trials with, or None to leave each trial's own."""
    source_log: Path | None = None
    is_idle: bool = False
    """Whether the new log would have the same scores and signature as the source, and so is not written."""
    gold: Mapping[str, Sample] = field(default_factory=dict)
    """The samples of `--data` by task, whose gold replaces the log's."""
    unscored: int = 0
    """How many trials of the source log have no score."""
    remarks: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """The ways in which the source log is not what it claims, as far as they are known before grading."""
    score_check: ScoreCheck = field(default_factory=lambda: ScoreCheck(reads_answers_alike=True))


def plan(inputs: Inputs, flags: ScoreFlags, task_version: int) -> list[Job]:
    """Return a job for each run and each log. `task_version` is that of the installed tasks."""
    if flags.only_unscored and inputs.answers:
        raise InputError(
            f"--only-unscored completes a log, and {next(iter(inputs.answers))} is not one. Name the log."
        )
    if flags.name and not inputs.answers:
        raise InputError("--name is for files of answers; a log keeps its model's name. Drop the option.")
    if flags.filters and inputs.logs:
        raise InputError(
            f"--{next(iter(flags.filters))} is for files of answers, and {inputs.logs[0]} is a log, which "
            "keeps its own filters. Drop the option, or grade the log with a command of its own."
        )
    jobs = list(_answer_jobs(inputs.answers, flags)) if inputs.answers else []
    batch = headers.new_id()
    datasets = Datasets()
    stored = [read_stored(path, flags.benchmark, gold_required=not flags.data) for path in inputs.logs]
    logs = [_log_job(log, stored, flags, datasets, task_version) for log in stored]
    if not flags.only_unscored:
        logs = _without_repeats(logs)
    for job in logs:
        headers.detach(job.header, job.name, batch, flags.only_unscored)
        jobs.append(job)
    for job in jobs:
        headers.name_scorer(job.header, job.regrader)
        job.web = _web_of_answers(job, datasets)
    return jobs


def _web_of_answers(job: Job, datasets: Datasets) -> str | None:
    """Return the synthetic web's identity if the job grades imported answers to its tasks, or else None.

    Those tasks can be answered on no other web, so the answers get the signature that a run gets.
    """
    spec = job.header.eval
    seed = seed_named(spec.dataset.location)
    keeps_scores = len(job.to_grade) < len(job.trials)
    if not seed or not spec.model.startswith("imported/") or keeps_scores:
        return None
    # An old log may hold the tasks of another version of the generator.
    if datasets.load(seed, job.regrader.benchmark.id).fingerprint != job.fingerprint:
        return None
    return frozen_web(seed).identity


def _without_repeats(jobs: Sequence[Job]) -> list[Job]:
    """Leave out a log's regraded copy if the log itself is about to be graded in the same way.

    After `widesearch score logs`, that folder holds both, and the two results would be one run twice.
    """
    by_log = {(job.header.eval.eval_id, job.regrader.signature(job.fingerprint)): job for job in jobs}
    kept = []
    for job in jobs:
        source_id = str((job.header.eval.metadata or {}).get("regraded_from"))
        original = by_log.get((source_id, job.regrader.signature(job.fingerprint)), job)
        if original is job:
            kept.append(job)
        else:
            original.remarks.append(f"Passed over {job.name}, which holds the same trials.")
    return kept


def _answer_jobs(files: dict[Path, str], flags: ScoreFlags) -> Iterator[Job]:
    named = flags.benchmark
    if not named and flags.data in (None, *HUBS):
        # A hub holds several benchmarks, and `--rules ko` is enough to say which is meant.
        named = next((b.id for b in BENCHMARKS.values() if b.rules == flags.rules and b.hubs), "wide_search")
    data = flags.data or benchmark_named(named or "").default_data
    dataset = load_dataset(data, named)
    wanted = set(dataset.problems)
    if flags.filters:
        wanted = {str(sample.id) for sample in load_samples(data, dataset.benchmark.id, **flags.filters)}
    runs = read_answers(files, dataset.problems, flags.name)
    regrader = resolve(flags, dataset.benchmark, dataset.problems.values())
    for run, given in runs.items():
        answers = [answer for answer in given if answer.task in wanted]
        if not answers:
            options = " and ".join(f"--{label}" for label in flags.filters)
            raise InputError(f"{run} has no answer to a task that passes {options}. Choose other tasks.")
        header = headers.header_of_answers(run, answers, dataset, flags.filters)
        trials = by_epoch(answers)
        load = partial(_answer_as_sample, trials, dataset, header.eval.model)
        job = Job(run, regrader, header, load, list(trials), list(trials), dataset.fingerprint)
        if len(answers) < len(given):
            job.remarks.append(f"Answers that the filters leave out: {len(given) - len(answers)}.")
        yield _checked(job, dataset.problems, whole=True)


async def _answer_as_sample(
    answers: Mapping[TrialKey, ImportedAnswer], dataset: Dataset, model: str, key: TrialKey
) -> EvalSample:
    return as_sample(answers[key], key[1], dataset, model)


def _log_job(
    log: StoredLog, logs: Sequence[StoredLog], flags: ScoreFlags, datasets: Datasets, task_version: int
) -> Job:
    """Plan the grading of `log`, which is one of the command's `logs`."""
    header = log.header
    dataset = datasets.load(flags.data, log.benchmark.id) if flags.data else None
    if dataset:
        _require_tasks(log, dataset)
    problems = dataset.problems if dataset else log.problems
    regrader = resolve(flags, log.benchmark, problems.values(), header)
    gold = check_against(log, dataset) if dataset else check_gold(log, logs, datasets)
    other_gold = set(differing_tasks(log, dataset.problems)) if dataset else set()

    to_grade = [trial for trial in log.trials if _is_to_be_graded(trial, flags.only_unscored)]
    kept = [trial for trial in log.trials if trial.status == "scored" and flags.only_unscored]
    if kept and gold.faults:
        raise InputError(
            f"{log.path} is not what it claims, so its scores cannot be kept. {' '.join(gold.faults)} "
            "Drop --only-unscored to grade every trial again."
        )
    _require_same_grading(log, kept, regrader, gold.fingerprint if other_gold else None)

    result_remarks, result_faults = check_results(log)
    signed_alike = all(trial.signature and trial.signature.dataset == gold.fingerprint for trial in kept)
    job = Job(
        name=str(log.path),
        regrader=regrader,
        header=header,
        load=partial(_logged_sample, log.path),
        trials=list(dict.fromkeys(trial.key for trial in log.trials)),
        to_grade=list(dict.fromkeys(trial.key for trial in to_grade)),
        fingerprint=gold.fingerprint,
        source_log=log.path,
        is_idle=not to_grade and signed_alike,
        unscored=sum(trial.status != "scored" for trial in log.trials),
        remarks=[*gold.remarks, *result_remarks],
        faults=[*gold.faults, *result_faults],
        score_check=ScoreCheck(_reads_answers_alike(log, task_version), other_gold),
    )
    if kept:
        job.remarks.append(f"Stored scores that were kept without being checked: {len(kept)}.")
    edited = sum(trial.edited for trial in to_grade)
    if edited:
        job.remarks.append(f"Scores that were edited, and are graded anew without the edit: {edited}.")
    if regrader.model:
        left_out = settings_left_out(flags.grader, logged_grader(header), regrader.model)
        if left_out:
            job.remarks.append(left_out)
    if dataset:
        job.gold = {name: dataset.sample(problem) for name, problem in problems.items()}
        header.eval.dataset.location = dataset.location
    if gold.dataset and log.is_our_task:
        headers.list_tasks(header, log.benchmark, gold.dataset)
    return _checked(job, problems, whole=gold.dataset is not None and len(problems) == len(gold.dataset))


def _require_tasks(log: StoredLog, dataset: Dataset) -> None:
    for trial in log.trials:
        task, _ = trial.key
        if str(task) not in dataset.problems:
            raise InputError(
                f"{log.path} has the task {task}, which {dataset.location} lacks. Check --benchmark, or "
                "drop --data to grade against the gold that the log holds."
            )


def _require_same_grading(
    log: StoredLog, kept: Sequence[StoredTrial], regrader: Regrader, other_dataset: str | None
) -> None:
    """Refuse to put new scores beside kept ones that were graded in another way.

    `other_dataset` is the fingerprint of the user's `--data`, if its gold is not the log's.
    """
    for old in {trial.signature for trial in kept if trial.signature}:
        new = regrader.signature(other_dataset or old.dataset).model_copy(update={"web": old.web})
        changes = signature_differences([old, new])
        if changes:
            raise InputError(
                f"{log.path} was graded otherwise ({changes}), so its scores would be mixed. "
                "Use the log's own options, or drop --only-unscored to grade every trial again."
            )


def _is_to_be_graded(trial: StoredTrial, only_unscored: bool) -> bool:
    is_kept = only_unscored and trial.status == "scored"
    return trial.has_answer and not is_kept


def _reads_answers_alike(log: StoredLog, task_version: int) -> bool:
    """Return whether the log's answers are known to have been chosen as the installed tasks choose them.

    An imported answer is always graded as it was handed in. Someone else's task may not record our version.
    """
    spec = log.header.eval
    version = spec.task_version if log.is_our_task else (spec.metadata or {}).get("widesearch_version")
    return spec.model.startswith("imported/") or version == task_version


async def _logged_sample(path: Path, key: TrialKey) -> EvalSample:
    if path.suffix == ".eval":
        return await read_eval_log_sample_async(path, *key)
    return _whole_log(path, path.stat().st_mtime_ns)[key].model_copy()


@lru_cache(maxsize=1)
def _whole_log(path: Path, modified: int) -> dict[TrialKey, EvalSample]:
    """Parse a `.json` log once for all its samples. `modified` keeps a changed file out of the cache."""
    return {(sample.id, sample.epoch): sample for sample in read_eval_log(path).samples or ()}


def _checked(job: Job, problems: Mapping[str, Problem], whole: bool) -> Job:
    """Check the rules and the errata against the gold, and leave out the tasks that the errata drop.

    If `problems` are the `whole` dataset, an erratum for any other task is an error.
    """
    errata = job.regrader.trial_grader.errata
    for problem in problems.values():
        RULES[job.regrader.options.rules].require(problem, None)
    if any(problem.canary for problem in problems.values()):
        job.remarks.append("The log holds decrypted questions and gold. Do not publish it.")
    if not errata:
        return job
    absent = errata.check(problems, whole)
    if absent:
        job.remarks.append(f"Errata for tasks that this log lacks were passed over: {', '.join(absent)}.")
    headers.drop_tasks(job.header, errata.dropped)
    dropped = sorted(errata.dropped.intersection(str(task) for task, _ in job.trials))
    if dropped:
        job.remarks.append(f"Tasks that the errata drop: {', '.join(dropped)}.")
    job.trials = [(task, epoch) for task, epoch in job.trials if str(task) not in errata.dropped]
    job.to_grade = [(task, epoch) for task, epoch in job.to_grade if str(task) not in errata.dropped]
    if not job.trials:
        raise InputError(f"{errata.path} drops every task of {job.name}, so nothing is left to grade.")
    return job
