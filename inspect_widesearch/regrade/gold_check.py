"""Checks that a log's gold is that of the dataset which it claims, and finds the fingerprint to sign with.

A fingerprint is never copied from a log. It is computed from the log's own tasks if they are the whole
dataset, and otherwise from a copy of the dataset, with which each of the log's tasks must agree.
"""

import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from inspect_widesearch.catalog import Dataset, load_dataset
from inspect_widesearch.catalog.copies import TESTED, downloaded_hubs, hub_named, seed_named
from inspect_widesearch.catalog.datasets.fingerprint import UNVERIFIED, fingerprint, same_task, unverified
from inspect_widesearch.catalog.synthetic_wide_search import has_current_ids
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.regrade.choices import scorer_options
from inspect_widesearch.regrade.headers import task_filters
from inspect_widesearch.regrade.stored import StoredLog, TrialKey
from inspect_widesearch.regrade.wording import first_few


@dataclass
class GoldCheck:
    """What was found out about one log's gold."""

    fingerprint: str
    """The `dataset` field for the new signature."""
    dataset: Mapping[str, Problem] | None = None
    """Every task of the dataset with that fingerprint, or None if the gold is unverified."""
    remarks: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """The ways in which the gold is not what the log claims. Each makes the exit status 1."""


class Datasets:
    """Loads each dataset once for all the logs of a command, and tries a hub that failed only once."""

    def __init__(self) -> None:
        self._loaded: dict[tuple[str, str], Dataset | InputError] = {}

    def load(self, data: str, benchmark: str) -> Dataset:
        key = (data, benchmark)
        if key not in self._loaded:
            try:
                self._loaded[key] = load_dataset(data, benchmark)
            except InputError as error:
                self._loaded[key] = error
        found = self._loaded[key]
        if isinstance(found, InputError):
            raise found
        return found


def check_against(log: StoredLog, dataset: Dataset) -> GoldCheck:
    """Check a log whose gold the user replaces with `dataset`.

    The log's own gold may differ from it, unless the log claims this dataset's fingerprint.
    """
    check = GoldCheck(dataset.fingerprint, dataset.problems, faults=list(_contradictions(log)))
    differing = differing_tasks(log, dataset.problems)
    if log.claims == [dataset.fingerprint] and differing:
        check.faults.append(_differs_from(dataset, differing))
    elif log.claims == [dataset.fingerprint]:
        check.remarks.append(_agrees_with(log, dataset))
    elif differing:
        check.remarks.append(f"The gold of {dataset.location} replaces the log's in: {first_few(differing)}.")
    return check


def check_gold(log: StoredLog, others: Sequence[StoredLog], datasets: Datasets) -> GoldCheck:
    """Check a log that is graded against its own gold. `others` may hold the rest of its dataset."""
    tasks = _pooled_tasks(log, others)
    computed = fingerprint(tasks.values())
    check = GoldCheck(unverified(computed), faults=list(_contradictions(log)))
    if len(log.claims) > 1 and log.is_our_task:
        check.faults.append(f"Its samples claim different datasets: {first_few(log.claims)}.")
    if check.faults:
        return check

    is_whole = log.claims == [computed]
    if is_whole:
        check.fingerprint = computed
        check.dataset = tasks
    copy = _find_copy(log, is_whole, datasets, check.remarks)
    differing = differing_tasks(log, copy.problems) if copy else []
    if copy and _must_match(log, copy):
        if differing:
            check.faults.append(_differs_from(copy, differing))
            return GoldCheck(unverified(computed), faults=check.faults)
        return GoldCheck(copy.fingerprint, copy.problems, [_agrees_with(log, copy)])

    if copy and differing:
        check.remarks.append(
            f"Warning: the log names {copy.location}, and these tasks are not as they are there: "
            f"{first_few(differing)}. It was made from another revision, or its gold was edited."
        )
    if is_whole:
        check.remarks.append(_computed_from_the_log(log, computed))
    elif _claims_every_task(log):
        check.faults.append(
            "It holds every task of its dataset, and they do not have the fingerprint that it claims."
        )
    else:
        check.remarks.append(_how_to_verify(log))
    return check


def differing_tasks(log: StoredLog, dataset: Mapping[str, Problem]) -> list[str]:
    """Return the ids of the samples whose task the dataset lacks, or has in another form."""
    differing = set()
    for trial in log.trials:
        if trial.problem is None:
            continue
        sample_id = str(trial.key[0])
        # Someone else's task may rename its samples, but a sample with a task's id must hold that task.
        expected = dataset.get(sample_id) or dataset.get(trial.problem.id)
        if expected is None or not same_task(trial.problem, expected):
            differing.add(sample_id)
    return sorted(differing)


def _contradictions(log: StoredLog) -> Iterator[str]:
    """Yield the ways in which a log disagrees with itself, which need no dataset to be seen."""
    forms: dict[tuple[str, str], list[Problem]] = {}
    samples_of: dict[tuple[str, str], set[str]] = {}
    signed_otherwise = set()
    first_with_uuid: dict[str, TrialKey] = {}
    copied = set()
    for trial in log.trials:
        if trial.problem is None:
            continue
        sample_id = str(trial.key[0])
        forms.setdefault((sample_id, trial.claimed), []).append(trial.problem)
        samples_of.setdefault((trial.problem.id, trial.claimed), set()).add(sample_id)
        if trial.uuid and first_with_uuid.setdefault(trial.uuid, trial.key) != trial.key:
            copied.add(sample_id)
        signed = trial.signature.dataset if trial.signature and trial.status == "scored" else trial.claimed
        if signed != trial.claimed and not signed.startswith(UNVERIFIED):
            signed_otherwise.add(sample_id)

    changing = [task for (task, _), own in forms.items() if not all(same_task(own[0], p) for p in own)]
    if changing:
        yield f"These tasks are not the same in every epoch: {first_few(changing)}."
    repeated = [task for (task, _), samples in samples_of.items() if len(samples) > 1]
    if repeated:
        yield f"These tasks are each held by several samples, and so count twice: {first_few(repeated)}."
    if copied:
        yield f"These tasks have a trial that is a copy of another: {first_few(copied)}."
    if signed_otherwise:
        yield f"These samples and their scores claim different datasets: {first_few(signed_otherwise)}."


def _pooled_tasks(log: StoredLog, others: Sequence[StoredLog]) -> dict[str, Problem]:
    """Return the log's tasks, with those of the other logs that claim its dataset and do not contradict it.

    The parts of a run, or a log and its retry, are then verified together and get one signature.
    """
    pooled = log.problems
    if log.claims == [fingerprint(pooled.values())]:
        return pooled
    for other in others:
        if other is log or other.claims != log.claims:
            continue
        for name, problem in other.problems.items():
            if not same_task(pooled.setdefault(name, problem), problem):
                return log.problems
    return pooled


def _find_copy(log: StoredLog, is_whole: bool, datasets: Datasets, remarks: list[str]) -> Dataset | None:
    """Return a copy that has the log's claimed fingerprint, or else the copy that the log names, or None."""
    benchmark = log.benchmark
    is_tested = log.claims == [TESTED.get(benchmark.id)]
    if is_whole and is_tested:
        return None
    location = log.header.eval.dataset.location
    if _is_of_another_generator(log):
        return None
    named = seed_named(location) or hub_named(location, benchmark)
    sources = [*downloaded_hubs(benchmark), named]
    if is_tested and not named:
        sources.append(benchmark.default_data)

    named_copy = None
    for source in dict.fromkeys(filter(None, sources)):
        try:
            copy = datasets.load(source, benchmark.id)
        except InputError as error:
            cause = error.message.rpartition("Cause: ")[2].splitlines()[0]
            remarks.append(f"{benchmark.title} could not be loaded from {source}, to check the gold: {cause}")
            continue
        if log.claims == [copy.fingerprint]:
            return copy
        if source == named:
            named_copy = copy
    return named_copy


def _is_of_another_generator(log: StoredLog) -> bool:
    """Return whether the log has synthetic tasks that the installed generator no longer makes."""
    return bool(seed_named(log.header.eval.dataset.location)) and not has_current_ids(log.problems)


def _must_match(log: StoredLog, copy: Dataset) -> bool:
    """Return whether an honest log would agree with this copy.

    A hub has revisions, so its copy counts only if it has the claimed fingerprint. A seed always gives the
    same tasks under one version of the generator.
    """
    return log.claims == [copy.fingerprint] or bool(seed_named(copy.location))


def _claims_every_task(log: StoredLog) -> bool:
    """Return whether the header says that no task of the dataset is missing from the log."""
    spec = log.header.eval
    metadata = spec.metadata or {}
    # Errata may drop tasks, and a log that was regraded with other gold may still list its first dataset.
    may_lack_tasks = (
        task_filters(log.header)
        or "pilot" in metadata
        or "regraded_from" in metadata
        or spec.task_args.get("errata")
        or scorer_options(log.header).get("errata")
    )
    if not log.is_our_task or may_lack_tasks or log.claims[0].startswith(UNVERIFIED):
        return False
    listed = metadata.get("problems")
    return isinstance(listed, list) and set(map(str, listed)) == log.problems.keys()


def _agrees_with(log: StoredLog, dataset: Dataset) -> str:
    counts = f"{len(log.problems)} of its {len(dataset.problems)} tasks"
    return f"The gold is that of {dataset.location}, and the log holds {counts}."


def _differs_from(dataset: Dataset, tasks: Collection[str]) -> str:
    return f"It claims the gold of {dataset.location}, and differs from it in: {first_few(tasks)}."


def _computed_from_the_log(log: StoredLog, computed: str) -> str:
    remark = f"The log's own tasks have the fingerprint that it claims, {computed}."
    tested = TESTED.get(log.benchmark.id, computed)
    if tested == computed:
        return remark
    return f"{remark} That is not the tested copy of {log.benchmark.title}, which has {tested}."


def _how_to_verify(log: StoredLog) -> str:
    if _is_of_another_generator(log):
        return (
            "The gold could not be verified, since another version of the generator made these tasks. "
            "They are graded against the gold in the log, and the signature says so."
        )
    location = log.header.eval.dataset.location
    source = seed_named(location) or hub_named(location, log.benchmark) or location or "FOLDER"
    return (
        "The gold could not be verified, since the log holds only a part of a dataset that is not at hand. "
        f"The signature says so. If you have the dataset, name it, as in --data {shlex.quote(source)}"
    )
