"""From the command's arguments to the logs to grade, with every check that costs nothing done first."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from inspect_ai.dataset import Sample
from inspect_ai.log import EvalLog, EvalSample, read_eval_log, read_eval_log_sample, write_eval_log

from inspect_widesearch._inspect.logfiles import PART, read_samples
from inspect_widesearch.catalog import BENCHMARKS, Dataset, benchmark_named, benchmark_of, load_dataset
from inspect_widesearch.catalog.datasets.fingerprint import fingerprint
from inspect_widesearch.catalog.datasets.hubs import HUBS
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import RULES
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.scoring.logs import LoggedTrial, open_log
from inspect_widesearch.scoring.record import signature_differences
from inspect_widesearch.scoring.regrade import headers
from inspect_widesearch.scoring.regrade.choices import Regrader, ScoreFlags, resolve
from inspect_widesearch.scoring.regrade.imported import Inputs, as_samples, by_epoch, read_answers
from inspect_widesearch.scoring.regrade.trials import agent_finished
from inspect_widesearch.scoring.regrade.unfinished import TrialKey, UnfinishedLog, parts_of, stats_with

SCORER = "table_scorer"


@dataclass(eq=False)
class Job:
    """One log to write."""

    name: str
    regrader: Regrader
    header: EvalLog
    sources: Callable[[Path], Sequence[Path]]
    origin: object
    """Its `repr` is the same whenever the same trials are to be graded against the same gold."""
    source_log: Path | None = None
    gold: Mapping[str, Sample] = field(default_factory=dict)
    """By task, to put in place of a log's own."""
    trials: list[TrialKey] = field(default_factory=list)
    to_grade: list[TrialKey] = field(default_factory=list)
    kept: dict[TrialKey, str] = field(default_factory=dict)
    """The trials whose score goes into the new log as it is, each with that score's name."""
    unscored: int = 0
    remarks: list[str] = field(default_factory=list)

    def begin(self, log_dir: Path) -> UnfinishedLog:
        regrader, trials = self.regrader, set(self.trials)

        def edit(sample: dict[str, Any]) -> dict[str, Any] | None:
            if (key := (sample["id"], sample["epoch"])) not in trials:
                return None
            # The new log has one scorer. An old score that outlived an interruption would mix two signatures.
            sample["scores"] = {SCORER: sample["scores"][self.kept[key]]} if key in self.kept else None
            sample["metadata"] = {**sample.get("metadata", {}), "benchmark": regrader.benchmark.id}
            if gold := self.gold.get(str(sample["id"])):
                sample |= {"target": gold.target, "metadata": sample["metadata"] | (gold.metadata or {})}
            return sample

        signature = regrader.trial_grader.signature(regrader.grader, "")
        same = repr((self.origin, regrader.benchmark.id, regrader.marking, signature)).encode()
        return UnfinishedLog(log_dir, hashlib.sha256(same).hexdigest()[:16], self.header, self.sources, edit)


def plan(inputs: Inputs, flags: ScoreFlags) -> list[Job]:
    if flags.only_unscored and inputs.answers:
        raise InputError(
            f"--only-unscored completes a log, and {next(iter(inputs.answers))} is none. Name the log."
        )
    if flags.name and not inputs.answers:
        raise InputError("--name is for files of answers; a log keeps its model's name. Drop the option.")
    jobs = list(_answer_jobs(inputs.answers, flags)) if inputs.answers else []
    batch, dataset_of = headers.new_id(), cache(load_dataset)
    jobs += [_log_job(path, flags, dataset_of, batch) for path in inputs.logs]
    for job in jobs:
        headers.name_scorer(job.header, job.regrader)
    return jobs


def _answer_jobs(files: dict[Path, str], flags: ScoreFlags) -> Iterator[Job]:
    named = flags.benchmark
    if not named and flags.data in (None, *HUBS):
        # A hub holds several benchmarks, and `--rules ko` is enough to say which is meant.
        named = next((b.id for b in BENCHMARKS.values() if b.rules == flags.rules), "wide_search")
    dataset = load_dataset(flags.data or benchmark_named(named or "").default_hub, named)
    runs = read_answers(files, dataset.problems, flags.name)
    regrader = resolve(flags, dataset.benchmark)
    for run, answers in runs.items():
        header = headers.header_of_answers(run, answers, dataset)
        read = sorted({str(answer.file) for answer in answers})
        header.eval.metadata = {**(header.eval.metadata or {}), "scored_from": _abridged(read)}
        samples = partial(as_samples, answers, dataset, header.eval.model)
        origin = dataset.fingerprint, [hashlib.sha256(repr(a[:4]).encode()).digest() for a in answers]
        job = Job(run, regrader, header, partial(_written, header, samples), origin)
        job.trials = job.to_grade = list(by_epoch(answers))
        yield _fitted(job, dataset.problems, whole=True)


def _abridged(files: list[str]) -> list[str]:
    """The reference harness's folder has a file for each trial."""
    return files if len(files) <= 10 else sorted({str(Path(file).parent) for file in files})


def _log_job(path: Path, flags: ScoreFlags, dataset_of: Callable[[str, str], Dataset], batch: str) -> Job:
    header, logged = open_log(str(path), gold_required=not flags.data)
    first, parts = next(logged), parts_of(path)
    benchmark = (
        benchmark_named(flags.benchmark) if flags.benchmark else benchmark_of(first.metadata, header.eval)
    )
    regrader = resolve(flags, benchmark, header)
    dataset = dataset_of(flags.data, benchmark.id) if flags.data else None
    origin = (
        header.eval.eval_id,
        path.stat().st_mtime_ns,
        dataset and dataset.fingerprint,
        flags.only_unscored,
    )
    job = Job(str(path), regrader, header, partial(_log_files, path, header, parts), origin, path)
    problems = dict(dataset.problems) if dataset else {}
    fates: dict[TrialKey, _Fate] = {}
    for trial in chain([first], logged, *(read_samples(str(part), LoggedTrial) for part in parts)):
        if not dataset:
            problems[trial.problem.id] = trial.problem
        elif str(trial.id) not in problems:
            raise InputError(
                f"{path} has the task {trial.id}, which {dataset.location} lacks. Check --benchmark, or "
                "drop --data to grade against the gold that the log holds."
            )
        if flags.only_unscored:
            _require_same_signature(path, trial, regrader, dataset)
        fates[trial.id, trial.epoch] = _fate(path, trial, flags.only_unscored)
    job.trials, job.to_grade = list(fates), [key for key, fate in fates.items() if fate.graded]
    job.kept = {key: fate.kept for key, fate in fates.items() if fate.kept}
    job.unscored = sum(not fate.scored for fate in fates.values())
    if edited := sum(fate.graded and fate.edited for fate in fates.values()):
        job.remarks.append(f"Scores that were edited, and are graded anew without the edit: {edited}.")
    if dataset:
        job.gold = {name: dataset.sample(problem) for name, problem in problems.items()}
        header.eval.dataset.location = dataset.location
    header.stats = stats_with(header, parts)
    headers.detach(header, batch, flags.only_unscored)
    if not flags.only_unscored:
        header.eval.metadata = {**(header.eval.metadata or {}), "scored_from": [str(path)]}
    whole = dataset is not None or fingerprint(problems.values()) == first.metadata.get("dataset")
    return _fitted(job, problems, whole)


class _Fate(NamedTuple):
    graded: bool
    kept: str | None
    scored: bool
    edited: bool


def _fate(path: Path, trial: LoggedTrial, only_unscored: bool) -> _Fate:
    """A trial that errored before its agent finished has no answer to be judged by."""
    scored = trial.status == "scored"
    if trial.status == "errored":
        graded = agent_finished(read_eval_log_sample(path, trial.id, trial.epoch))
    else:
        graded = trial.status == "unscored" or (scored and not only_unscored)
    name = next((name for name, score in (trial.scores or {}).items() if score is trial.score), None)
    # Inspect's metrics would count an invalidated trial's score like any other.
    kept = None if graded or trial.invalidation else name
    return _Fate(graded, kept, scored, bool(trial.score and trial.score.history))


def _require_same_signature(
    path: Path, trial: LoggedTrial, regrader: Regrader, dataset: Dataset | None
) -> None:
    if trial.status != "scored" or not (record := trial.outcome.record):
        return
    gold = dataset.fingerprint if dataset else trial.metadata["dataset"]
    new = regrader.trial_grader.signature(regrader.grader, gold).model_copy(
        update={"web": record.signature.web}
    )
    if changes := signature_differences([record.signature, new]):
        raise InputError(
            f"{path} was graded otherwise ({changes}), so its scores would be mixed. "
            "Use the log's own options, or drop --only-unscored to grade every trial again."
        )


def _fitted(job: Job, problems: Mapping[str, Problem], whole: bool) -> Job:
    """Check the rules and the errata against the gold, and leave out the tasks that the errata drop."""
    rules, errata = job.regrader.marking.rules, job.regrader.trial_grader.errata
    if RULES[rules].needs_entity and not all(problem.entity for problem in problems.values()):
        raise InputError(
            f"The {rules} rules check a hidden entity, which these tasks lack. Pass other --rules."
        )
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


def _log_files(path: Path, header: EvalLog, parts: Sequence[Path], scratch: Path) -> Sequence[Path]:
    if path.suffix == ".eval":
        return [path, *parts]
    return _written(header, lambda: read_eval_log(path).samples or [], scratch)


def _written(header: EvalLog, samples: Callable[[], list[EvalSample]], scratch: Path) -> Sequence[Path]:
    write_eval_log(EvalLog(eval=header.eval, samples=samples()), scratch / f"source{PART}", "eval")
    return [scratch / f"source{PART}"]
