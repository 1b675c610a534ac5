"""From the command's arguments to the logs to grade, with every check that costs nothing done first."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from pathlib import Path

from inspect_ai.dataset import Sample
from inspect_ai.log import (
    EvalLog,
    EvalSample,
    read_eval_log,
    read_eval_log_sample,
    read_eval_log_sample_async,
)

from inspect_widesearch.catalog import BENCHMARKS, Dataset, benchmark_named, benchmark_of, load_dataset
from inspect_widesearch.catalog.datasets.fingerprint import fingerprint
from inspect_widesearch.catalog.datasets.hubs import HUBS
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import RULES
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.logs import LoggedTrial, open_log
from inspect_widesearch.regrade import headers
from inspect_widesearch.regrade.choices import Regrader, ScoreFlags, resolve
from inspect_widesearch.regrade.grader import logged_grader, settings_left_out
from inspect_widesearch.regrade.imported import (
    ImportedAnswer,
    Inputs,
    as_sample,
    by_epoch,
    read_answers,
)
from inspect_widesearch.regrade.rescoring import agent_finished
from inspect_widesearch.scoring.record import Signature, signature_differences

TrialKey = tuple[str | int, int]
"""A sample's id and epoch."""


@dataclass(eq=False)
class Job:
    """One log to write."""

    name: str
    regrader: Regrader
    header: EvalLog
    load: Callable[[TrialKey], Awaitable[EvalSample]]
    trials: list[TrialKey]
    to_grade: list[TrialKey]
    """The other trials are copied, with any score that they have."""
    source_log: Path | None = None
    gold: Mapping[str, Sample] = field(default_factory=dict)
    """By task, to put in place of a log's own."""
    unscored: int = 0
    """In the source log."""
    remarks: list[str] = field(default_factory=list)


def plan(inputs: Inputs, flags: ScoreFlags) -> list[Job]:
    if flags.only_unscored and inputs.answers:
        raise InputError(
            f"--only-unscored completes a log, and {next(iter(inputs.answers))} is none. Name the log."
        )
    if flags.name and not inputs.answers:
        raise InputError("--name is for files of answers; a log keeps its model's name. Drop the option.")
    jobs = list(_answer_jobs(inputs.answers, flags)) if inputs.answers else []
    batch, dataset_of = headers.new_id(), cache(load_dataset)
    logs = [_log_job(path, flags, dataset_of) for path in inputs.logs]
    for job in logs if flags.only_unscored else _without_repeats(logs):
        headers.detach(job.header, job.name, batch, flags.only_unscored)
        jobs.append(job)
    for job in jobs:
        headers.name_scorer(job.header, job.regrader)
    return jobs


def _without_repeats(jobs: Sequence[Job]) -> list[Job]:
    """After `widesearch score logs`, that folder has a log and its regraded copy.

    If both would now be graded alike, the two results would be one run twice, so the copy is left out.
    """

    def result(job: Job, log_id: object) -> tuple[object, ...]:
        return log_id, job.regrader.signature(job.header.eval.dataset.location or "")

    originals, kept = {result(job, job.header.eval.eval_id): job for job in jobs}, []
    for job in jobs:
        original = originals.get(result(job, (job.header.eval.metadata or {}).get("regraded_from")), job)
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
    dataset = load_dataset(flags.data or benchmark_named(named or "").default_data, named)
    runs = read_answers(files, dataset.problems, flags.name)
    regrader = resolve(flags, dataset.benchmark, dataset.problems.values())
    for run, answers in runs.items():
        header, trials = headers.header_of_answers(run, answers, dataset), by_epoch(answers)
        load = partial(_answer_as_sample, trials, dataset, header.eval.model)
        yield _checked(Job(run, regrader, header, load, list(trials), list(trials)), dataset.problems, True)


async def _answer_as_sample(
    answers: Mapping[TrialKey, ImportedAnswer], dataset: Dataset, model: str, key: TrialKey
) -> EvalSample:
    return as_sample(answers[key], key[1], dataset, model)


def _log_job(path: Path, flags: ScoreFlags, dataset_of: Callable[[str, str], Dataset]) -> Job:
    header, logged = open_log(str(path), gold_required=not flags.data)
    problems: dict[str, Problem] = {}
    graded: dict[TrialKey, bool] = {}
    kept: set[Signature] = set()
    unscored = edited = 0
    for trial in logged:
        metadata = trial.metadata
        problems |= {} if flags.data else {trial.problem.id: trial.problem}
        graded[trial.id, trial.epoch] = grade = _is_to_be_graded(path, trial, flags.only_unscored)
        unscored += trial.status != "scored"
        edited += bool(grade and trial.score and trial.score.history)
        if not grade and trial.status == "scored" and trial.outcome.record:
            kept.add(trial.outcome.record.signature)

    benchmark = benchmark_named(flags.benchmark) if flags.benchmark else benchmark_of(metadata, header.eval)
    dataset = dataset_of(flags.data, benchmark.id) if flags.data else None
    problems = dict(dataset.problems) if dataset else problems
    if dataset and (unknown := [task for task, _ in graded if str(task) not in problems]):
        raise InputError(
            f"{path} has the task {unknown[0]}, which {dataset.location} lacks. Check --benchmark, or "
            "drop --data to grade against the gold that the log holds."
        )
    regrader = resolve(flags, benchmark, problems.values(), header)
    for old in kept:
        new = regrader.signature(dataset.fingerprint if dataset else old.dataset)
        if changes := signature_differences([old, new.model_copy(update={"web": old.web})]):
            raise InputError(
                f"{path} was graded otherwise ({changes}), so its scores would be mixed. "
                "Use the log's own options, or drop --only-unscored to grade every trial again."
            )

    to_grade = [key for key in graded if graded[key]]
    job = Job(str(path), regrader, header, partial(_logged_sample, path), list(graded), to_grade, path)
    job.unscored = unscored
    if edited:
        job.remarks.append(f"Scores that were edited, and are graded anew without the edit: {edited}.")
    if regrader.model and (remark := settings_left_out(flags.grader, logged_grader(header), regrader.model)):
        job.remarks.append(remark)
    if dataset:
        job.gold = {name: dataset.sample(problem) for name, problem in problems.items()}
        header.eval.dataset.location = dataset.location
    return _checked(job, problems, bool(dataset) or fingerprint(problems.values()) == metadata.get("dataset"))


def _is_to_be_graded(path: Path, trial: LoggedTrial, only_unscored: bool) -> bool:
    """A trial that errored before its agent finished has no answer to be judged by."""
    if trial.status == "errored":
        return agent_finished(read_eval_log_sample(path, trial.id, trial.epoch))
    return trial.status == "unscored" or (trial.status == "scored" and not only_unscored)


async def _logged_sample(path: Path, key: TrialKey) -> EvalSample:
    if path.suffix == ".eval":
        return await read_eval_log_sample_async(path, *key)
    return _whole_log(path, path.stat().st_mtime_ns)[key].model_copy()


@lru_cache(maxsize=1)
def _whole_log(path: Path, modified: int) -> dict[TrialKey, EvalSample]:
    """A log in Inspect's `.json` format would otherwise be parsed anew for each sample."""
    return {(sample.id, sample.epoch): sample for sample in read_eval_log(path).samples or ()}


def _checked(job: Job, problems: Mapping[str, Problem], whole: bool) -> Job:
    """Check the rules and the errata against the gold, and leave out the tasks that the errata drop."""
    errata = job.regrader.trial_grader.errata
    for problem in problems.values():
        RULES[job.regrader.options.rules].require(problem, None)
    if any(problem.canary for problem in problems.values()):
        job.remarks.append("The log holds decrypted questions and gold. Do not publish it.")
    if not errata:
        return job
    if absent := errata.check(problems, whole):
        job.remarks.append(f"Errata for tasks that this log lacks were passed over: {', '.join(absent)}.")
    headers.drop_tasks(job.header, errata.dropped)
    if dropped := sorted(errata.dropped.intersection(str(task) for task, _ in job.trials)):
        job.remarks.append(f"Tasks that the errata drop: {', '.join(dropped)}.")
    job.trials, job.to_grade = (
        [key for key in keys if str(key[0]) not in errata.dropped] for keys in (job.trials, job.to_grade)
    )
    if not job.trials:
        raise InputError(f"{errata.path} drops every task of {job.name}, so nothing is left to grade.")
    return job
