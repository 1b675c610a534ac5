"""Decides which logs make one run, and gives each run a name."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from inspect_widesearch.analysis.header import LOCAL_SETTINGS
from inspect_widesearch.analysis.runs import Run, RunLog
from inspect_widesearch.scoring.record import signature_differences


def gather(logs: Sequence[RunLog]) -> list[Run]:
    """Join a log with its retries, and parts that have the same settings and no task in common.

    `logs` must come oldest first.
    """
    attempts = defaultdict(list)
    for log in logs:
        attempts[log.header.attempt_of].append(log)
    runs: list[Run] = []
    for part in map(Run, attempts.values()):
        for index, run in enumerate(runs):
            if alike(run, part) and run.started.isdisjoint(part.started):
                runs[index] = Run(run.logs + part.logs)
                break
        else:
            runs.append(part)
    _name_runs(runs)
    return runs


def alike(a: Run, b: Run) -> bool:
    """Return whether two runs have the same model, task, settings and signature."""
    same_task = all(
        getattr(a.header, name) == getattr(b.header, name)
        for name in ("model", "task", "task_version", "model_args")
    )
    same_grading = not signature_differences(a.signatures[:1] + b.signatures[:1])
    return same_task and same_grading and _settings(a) == _settings(b)


def _settings(run: Run) -> dict[str, Any]:
    header = run.header
    settings = {
        **header.options,
        "solver": header.solver,
        **header.solver_args,
        **header.generation,
        "sub_agent": header.sub_agent_model,
        **header.limits,
        "regraded": header.regraded,
    }
    return {name: value for name, value in settings.items() if name not in LOCAL_SETTINGS}


def _name_runs(runs: Sequence[Run]) -> None:
    """Name each run by its model and what sets it apart from that model's other runs.

    An example is `openai/gpt-5 (search=serper)`. Runs that would still share a name are numbered.
    """
    taken: Counter[str] = Counter()
    for run in runs:
        name = run.header.model.removeprefix("imported/")
        if differences := _distinguishing_traits(run, runs):
            name += f" ({', '.join(differences)})"
        taken[name] += 1
        run.name = name if taken[name] == 1 else f"{name} #{taken[name]}"


def _distinguishing_traits(run: Run, runs: Sequence[Run]) -> list[str]:
    header = run.header
    same_model = [other for other in runs if other.header.model == header.model]
    same_task = [_traits(other) for other in same_model if other.header.task == header.task]
    differences = [header.task] if len(same_task) < len(same_model) else []
    at_default = header.options.keys() - header.passed
    for name, value in _traits(run).items():
        # An older log lacks the options that came later. At its default, such an option is no difference.
        if_absent = value if name in at_default else None
        if _readable(value) and any(other.get(name, if_absent) != value for other in same_task):
            differences.append(name if value is True else f"{name}={value}")
    return differences


def _traits(run: Run) -> dict[str, Any]:
    """Return everything that may appear in a run's name after its model."""
    traits = _settings(run) | {"version": run.header.task_version}
    if run.signatures:
        signature = run.signatures[0]
        # The task's option `prompts` covers the agent and the judge, so it overrides the signature's.
        traits = {"prompts": signature.prompts} | traits
        traits |= signature.model_dump(include={"rules", "judge", "errata"})
    # A frozen web is named by its first archive's name and date, without the id.
    return traits | {"web": run.web.partition(" (")[0][:40] if run.web else None}


def _readable(value: object) -> bool:
    """Return whether a setting fits in a name. A long or nested one, such as a prompt, does not."""
    return isinstance(value, str | int | float) and value is not False and len(str(value)) <= 40
