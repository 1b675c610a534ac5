"""The warnings that a reader must see before quoting a run's figures."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations, groupby
from typing import TypeVar

from inspect_widesearch.agents.tool_warnings import failure_warnings
from inspect_widesearch.analysis.gaps import INVALIDATED, gaps_of
from inspect_widesearch.analysis.gathering import alike
from inspect_widesearch.analysis.runs import Run
from inspect_widesearch.analysis.trial import Trial
from inspect_widesearch.catalog.datasets.fingerprint import UNVERIFIED
from inspect_widesearch.scoring.record import Signature, signature_differences

Key = TypeVar("Key", bound=Hashable)

FEW_TASKS = 20
"""With fewer tasks than this, a bootstrap's intervals are clearly too narrow."""

MAX_CAUSES_QUOTED = 3
MAX_TRIALS_PER_CAUSE = 3
MAX_EDITED_NAMED = 10


def caveats(runs: Sequence[Run], shows_intervals: bool = True) -> list[str]:
    """Return the warnings about missing scores, then those about single runs, then those across runs."""
    partial = [run for run in runs if run.reliability["trials/scored"] < run.expected_trials]
    same_gaps = _grouped(partial, lambda run: (run.board, _tasks_without_score(run)))
    warnings = [_partial_warning(group, runs) for group in same_gaps.values()]
    for run in runs:
        warnings += _single_run_warnings(run)
    for group in _grouped(runs, lambda run: run.benchmark).values():
        warnings += _signature_warnings(group)
        warnings += _frozen_web_warnings(group)
        warnings += _task_version_warnings(group)
        warnings += _scope_warnings(group)
    small = [run for run in runs if 1 < len(run.scored_tasks) < FEW_TASKS]
    if small and shows_intervals:
        whose = "" if len(small) == len(runs) else f" ({_names(small)})"
        warnings.append(f"Intervals over fewer than {FEW_TASKS} tasks are too narrow to rely on{whose}.")
    return warnings


def overlaps(runs: Sequence[Run]) -> list[str]:
    """Warn of runs that the user may have meant as parts of one run, but that share tasks."""
    return [
        f"{a.name} and {b.name} have the same settings but share tasks, so they are two runs. "
        "Their parts were joined in the order they started; name the logs to join them otherwise."
        for a, b in combinations(runs, 2)
        if _in_parts(a) and _in_parts(b) and alike(a, b)
    ]


def _partial_warning(runs: Sequence[Run], all_runs: Sequence[Run]) -> str:
    """Return one warning for all the runs that lack the same tasks."""
    sentences = []
    for coverage, group in _grouped(runs, _coverage).items():
        is_every_run = len(group) == len(all_runs)
        subject = "All runs" if is_every_run and len(group) > 2 else _names(group)
        verb = "is partial: its" if len(group) == 1 else "are partial: each one's"
        sentences.append(f"{subject} {verb} figures cover {coverage}.")
    sentences += [quoted_causes(runs), _tasks_without_score(runs[0])]
    if all(run.scored_tasks for run in runs):
        floors = []
        for run in runs:
            total = sum(trial.metrics.get(run.headline, 0) for trial in run.trials)
            floor = f"{100 * total / run.expected_trials:.1f}"
            floors.append(floor if len(runs) == 1 else f"{floor} for {run.name}")
        sentences.append(f"With the rest as zero, {runs[0].headline} would be {', '.join(floors)}.")
    return " ".join(filter(None, sentences))


def _coverage(run: Run) -> str:
    """Say how many trials were scored and why the others were not, as in `6 of 8 trials (2 invalidated)`."""
    expected = run.expected_trials
    states: Counter[str] = Counter()
    for gap in gaps_of(run):
        states[gap.state] += len(gap.trials)
    if absent := expected - len(run.trials):
        states["not in the logs"] = absent
    # The order is fixed, so that runs with the same counts share a sentence.
    listed = "; ".join(f"{count} {state}" for state, count in sorted(states.items()))
    return f"{expected - states.total()} of {expected} trials ({listed})"


def quoted_causes(runs: Sequence[Run]) -> str:
    """Quote each run's commonest reasons for a missing score, or return "" if none is recorded.

    A retry is of no use until such a cause, for example an empty balance, is fixed.
    """
    sentences = []
    for causes, group in _grouped(runs, _causes).items():
        if causes:
            whose = f" in {_names(group)}" if len(runs) > 1 else ""
            sentences.append(f"To be fixed first{whose}: {causes}.")
    return " ".join(sentences)


def _causes(run: Run) -> str:
    """List the run's commonest causes with their trials, as in `“HTTP 402” in ferries (trial 1)`."""
    gaps = [gap for gap in gaps_of(run) if gap.cause and gap.state != INVALIDATED]
    listed = []
    for gap in gaps[:MAX_CAUSES_QUOTED]:
        # In a warning, backticks mark a command of ours.
        cause = gap.cause.replace("`", "'")
        listed.append(f"“{cause}” in {_trial_names(gap.trials, MAX_TRIALS_PER_CAUSE)}")
    if others := sum(len(gap.trials) for gap in gaps[MAX_CAUSES_QUOTED:]):
        listed.append(f"other causes in {others} more")
    return "; ".join(listed)


def _trial_names(trials: Sequence[Trial], most: int) -> str:
    named = ", ".join(f"{trial.task.id} (trial {trial.epoch})" for trial in trials[:most])
    return f"{named} and {len(trials) - most} more" if len(trials) > most else named


def _tasks_without_score(run: Run) -> str:
    """Return a sentence that names each task without a score. Over three in a row read `FIRST to LAST`."""
    lacking = run.expected - run.scored_tasks
    named = []
    for is_lacking, group in groupby(sorted(run.expected), key=lambda task: task in lacking):
        if is_lacking:
            ids = list(group)
            named += [f"{ids[0]} to {ids[-1]}"] if len(ids) > 3 else ids
    return f"Tasks without a score ({len(lacking)}): {', '.join(named)}." if lacking else ""


def _single_run_warnings(run: Run) -> Iterator[str]:
    counts = run.reliability
    if run.is_pilot and run.header.full_size:
        full_tasks, _ = run.header.full_size
        yield (
            f"{run.name} is a pilot of {run.expected_tasks} of the {full_tasks} tasks, so its scores "
            "are not a result for the whole benchmark."
        )
    if edited := [trial for trial in run.trials if trial.edited and trial.metrics]:
        listed = _trial_names(edited, MAX_EDITED_NAMED)
        yield (
            f"{run.name} has scores that were edited after grading ({len(edited)}): {listed}. "
            "The figures use the edited values, which neither the "
            "cells' verdicts nor the signature account for."
        )
    if any(signature.dataset.startswith(UNVERIFIED) for signature in run.signatures):
        yield (
            f"{run.name} was graded against its log's own gold, which could not be verified. "
            "Its scores do not compare with verified or published ones. "
            "To verify the gold, run `widesearch score LOG --data FOLDER`."
        )
    for warning in failure_warnings(run.tool_use):
        yield f"In {run.name}, {warning}"
    if cut := counts.get("trials/cut_off"):
        yield (
            f"{run.name} had a reply cut off at the output limit in {cut} of its {counts['trials/scored']} "
            "scored trials. Raise the limit with --max-tokens."
        )
    if hurt := counts.get("trials/lost_a_sub_agent"):
        yield f"{run.name} lost a sub-agent to an error in {hurt} of its scored trials."
    if mixed := signature_differences(run.signatures):
        yield (
            f"{run.name} mixes scores that do not compare ({mixed}). "
            "Grade it again with `widesearch score LOG --grader MODEL`."
        )


def _signature_warnings(runs: Sequence[Run]) -> Iterator[str]:
    groups: dict[Signature, list[Run]] = {}
    for run in runs:
        if not run.signatures:
            continue
        own = run.signatures[0]
        # Signatures can agree without being equal, since a setting that was not recorded agrees with any.
        same = next((other for other in groups if not signature_differences([own, other])), own)
        groups.setdefault(same, []).append(run)
    for a, b in combinations(groups, 2):
        yield (
            f"The signatures differ ({signature_differences([a, b])}), so the scores of "
            f"{_names(groups[a])} do not compare with those of {_names(groups[b])}."
        )


def _frozen_web_warnings(runs: Sequence[Run]) -> Iterator[str]:
    webs = _grouped(runs, lambda run: run.web if run.on_frozen_web else None)
    live = webs.pop(None, None)
    for web, own in webs.items():
        others = f", or with those of {_names(live)} on the live web" if live else ""
        yield (
            f"{_names(own)} ran on a frozen web ({web}), which may not hold all of the gold. "
            f"Such scores do not compare with published results{others}."
        )


def _scope_warnings(runs: Sequence[Run]) -> Iterator[str]:
    scopes = _grouped(runs, lambda run: run.scope)
    if len(scopes) > 1:
        listed = "; ".join(f"{scope} for {_names(own)}" for scope, own in scopes.items())
        yield f"The runs cover different scopes ({listed}). Compare them on a scope that they share."


def _task_version_warnings(runs: Sequence[Run]) -> Iterator[str]:
    """Warn if the runs' agents and tools are of different versions, which a signature does not show."""
    versions = _grouped((r for r in runs if r.header.task_version), lambda r: r.header.task_version)
    if len(versions) > 1:
        listed = "; ".join(f"{version} for {_names(own)}" for version, own in versions.items())
        yield f"The task's version differs ({listed}), so the agents and their tools were not the same."
    # Up to version 2, `inspect eval-retry` took over the trials of an earlier version.
    for run in (run for run in runs if run.header.task_version not in (0, 1)):
        if old := sum(bool(trial.record and trial.record.format == 1) for trial in run.trials):
            yield f"{_names([run])} holds trials from version 1 of the task ({old}), which had other tools."


def _in_parts(run: Run) -> bool:
    """Return whether the run's first log set out to run only some of the run's tasks."""
    return len(Run(run.logs[:1]).started) < run.expected_tasks


def _grouped(runs: Iterable[Run], key: Callable[[Run], Key]) -> dict[Key, list[Run]]:
    groups: dict[Key, list[Run]] = {}
    for run in runs:
        groups.setdefault(key(run), []).append(run)
    return groups


def _names(runs: Iterable[Run]) -> str:
    return ", ".join(run.name for run in runs)
