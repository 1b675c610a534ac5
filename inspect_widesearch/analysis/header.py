"""How a log's trials were made: the part of Inspect's header that the analysis uses."""

from dataclasses import dataclass
from typing import Any

from inspect_ai.log import EvalLog

LOCAL_SETTINGS = {
    *("data", "errata", "web", "judge_cache", "image", "sandbox", "extra_headers"),
    *("max_connections", "adaptive_connections", "max_retries", "timeout", "attempt_timeout"),
}
"""These may differ between the machines of one run. What the named files hold is in the signature."""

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
    """Its name, without the folder."""
    attempt_of: str
    """Inspect's task id, which a log shares with its retries."""
    date: str
    packages: dict[str, str]

    task: str
    task_version: int | str
    """0 for a task that has none, as for answers made elsewhere."""
    options: dict[str, Any]
    """The task's, defaults included."""
    passed: set[str]
    """The options that the user gave."""
    limits: dict[str, Any]
    regraded: bool

    model: str
    model_args: dict[str, Any]
    generation: dict[str, Any]
    """The model's settings that can change an answer."""
    sub_agent_model: str | None
    solver: str | None
    """None if the agent is one of ours."""
    solver_args: dict[str, Any]

    selected: set[str]
    """The tasks that this log set out to run."""
    listed: set[str]
    """The tasks before `--limit` or `--sample-id`. Someone else's task does not list them."""
    size: int
    """How many those are, which Inspect records for any task."""
    scopes: dict[str, set[str]]
    """The listed tasks of each scope, such as `en`."""
    full_size: tuple[int, int] | None
    """For a pilot, the tasks and the epochs of the run that it stands for."""


def read_header(log: EvalLog) -> Header:
    spec, metadata = log.eval, log.eval.metadata or {}
    listed, pilot = _ids(metadata.get("problems")), metadata.get("pilot")
    scopes = metadata.get("scopes") if isinstance(metadata.get("scopes"), dict) else None
    sub_agent = (spec.model_roles or {}).get("sub_agent")
    last_step = log.plan.steps[-1].solver if log.plan.steps else None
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
        solver=spec.solver or (None if (last_step or "").startswith("inspect_widesearch/") else last_step),
        solver_args=spec.solver_args or {},
        selected=_ids(spec.dataset.sample_ids),
        listed=listed,
        size=spec.dataset.samples or 0,
        scopes={scope: _ids(ids) & listed for scope, ids in (scopes or {}).items()},
        full_size=(pilot["tasks"], pilot["epochs"]) if isinstance(pilot, dict) else None,
    )


def _ids(value: object) -> set[str]:
    """Someone else's task may use a key of the metadata for something else."""
    return set(map(str, value)) if isinstance(value, list) else set()
