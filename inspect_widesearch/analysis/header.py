"""The part of an Inspect log's header that the analysis uses. It says how the trials were made."""

from dataclasses import dataclass
from typing import Any

from inspect_ai.log import EvalLog

LOCAL_SETTINGS = {
    *("data", "errata", "web", "judge_cache", "image", "sandbox", "extra_headers"),
    *("max_connections", "adaptive_connections", "max_retries", "timeout", "attempt_timeout"),
}
"""These settings may differ between the parts of one run. The signature covers what the named files hold."""

_LIMITS = {
    "epochs",
    "message_limit",
    "token_limit",
    "turn_limit",
    "time_limit",
    "working_limit",
    "cost_limit",
}


@dataclass(frozen=True)
class Header:
    file: str
    """The log's file name, without the folder."""
    attempt_of: str
    """Inspect's task id, which a log shares with its retries."""
    date: str
    packages: dict[str, str]

    task: str
    task_version: int | str
    """The version is 0 for a task that has none, as for answers that were made elsewhere."""
    options: dict[str, Any]
    """The task's options, defaults included."""
    passed: set[str]
    """The names of the options that the user gave."""
    limits: dict[str, Any]
    regraded: bool

    model: str
    model_args: dict[str, Any]
    generation: dict[str, Any]
    """The model's settings that can change an answer."""
    sub_agent_model: str | None
    solver: str | None
    """The solver's name, or None if the agent is one of ours."""
    solver_args: dict[str, Any]

    selected: set[str]
    """The ids of the tasks that this log set out to run."""
    listed: set[str]
    """The ids of the tasks before `--limit` or `--sample-id`. It is empty for someone else's Inspect task."""
    size: int
    """The number of tasks before `--limit` or `--sample-id`, which Inspect records in every log."""
    scopes: dict[str, set[str]]
    """The ids of the listed tasks in each scope, such as `en`."""
    full_size: tuple[int, int] | None
    """The numbers of tasks and epochs in the full run that a pilot stands for, or None if it is no pilot."""


def read_header(log: EvalLog) -> Header:
    spec = log.eval
    metadata = spec.metadata or {}
    listed = _ids(metadata.get("problems"))
    pilot = metadata.get("pilot")
    scopes = metadata.get("scopes") if isinstance(metadata.get("scopes"), dict) else None
    sub_agent = (spec.model_roles or {}).get("sub_agent")
    last_step = log.plan.steps[-1].solver if log.plan.steps else None
    agent_is_ours = last_step is not None and last_step.startswith("inspect_widesearch/")
    generation = spec.model_generate_config.merge(log.plan.config)
    return Header(
        file=log.location.rpartition("/")[2],
        attempt_of=spec.task_id,
        date=(log.stats.started_at or spec.created)[:10],
        packages=spec.packages,
        task=spec.task.rpartition("/")[2],
        task_version=spec.task_version,
        options=spec.task_args,
        passed=set(spec.task_args_passed),
        limits=spec.config.model_dump(include=_LIMITS, exclude_none=True),
        regraded="regraded_from" in metadata,
        model=spec.model,
        model_args=spec.model_args,
        generation=generation.model_dump(mode="json", exclude_none=True, exclude=LOCAL_SETTINGS),
        sub_agent_model=None if sub_agent is None or isinstance(sub_agent, list) else sub_agent.model,
        solver=spec.solver or (None if agent_is_ours else last_step),
        solver_args=spec.solver_args or {},
        selected=_ids(spec.dataset.sample_ids),
        listed=listed,
        size=spec.dataset.samples or 0,
        scopes={scope: _ids(ids) & listed for scope, ids in (scopes or {}).items()},
        full_size=(pilot["tasks"], pilot["epochs"]) if isinstance(pilot, dict) else None,
    )


def _ids(value: object) -> set[str]:
    """Return a list's ids as a set. Any other value gives none, as another task may use the same key."""
    return set(map(str, value)) if isinstance(value, list) else set()
