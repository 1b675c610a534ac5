"""Which logs make one run, and what to call it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from inspect_widesearch.analysis.header import LOCAL_SETTINGS
from inspect_widesearch.analysis.runs import Run, RunLog
from inspect_widesearch.scoring.record import signature_differences


def gather(logs: Sequence[RunLog]) -> list[Run]:
    """Join a log with its retries, and parts that have the same settings and no task in common.

    `logs` come oldest first.
    """
    attempts = defaultdict(list)
    for log in logs:
        attempts[log.header.attempt_of].append(log)
    runs: list[Run] = []
    for part in map(Run, attempts.values()):
        if whole := next((run for run in runs if alike(run, part) and not run.started & part.started), None):
            runs[runs.index(whole)] = Run(whole.logs + part.logs)
        else:
            runs.append(part)
    _name(runs)
    return runs


def alike(a: Run, b: Run) -> bool:
    """Whether two runs have the same model, task, settings and signature."""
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


def _name(runs: Sequence[Run]) -> None:
    """The model, then whatever tells its runs apart."""
    taken: Counter[str] = Counter()
    for run in runs:
        header = run.header
        same_model = [other for other in runs if other.header.model == header.model]
        others = [_traits(other) for other in same_model if other.header.task == header.task]
        # An older log lacks the options that came later. At its default, such an option is no difference.
        defaults = header.options.keys() - header.passed
        apart = [header.task] if len(others) < len(same_model) else []
        apart += [
            name if value is True else f"{name}={value}"
            for name, value in _traits(run).items()
            if _readable(value)
            and any(other.get(name, value if name in defaults else None) != value for other in others)
        ]
        name = header.model.removeprefix("imported/") + (f" ({', '.join(apart)})" if apart else "")
        taken[name] += 1
        run.name = name if taken[name] == 1 else f"{name} #{taken[name]}"


def _traits(run: Run) -> dict[str, Any]:
    traits = _settings(run) | {"version": run.header.task_version}
    for signature in run.signatures[:1]:
        # The option `prompts` covers the agent's prompts as well as the judge's, so it goes over the latter.
        traits = {"prompts": signature.prompts} | traits
        traits |= signature.model_dump(include={"rules", "judge", "errata"})
    # The first archive's name and date, without its id.
    return traits | {"web": run.web and run.web.partition(" (")[0][:40]}


def _readable(value: object) -> bool:
    """Long or nested settings, such as a prompt or request headers, have no place in a name."""
    return isinstance(value, str | int | float) and value is not False and len(str(value)) <= 40
