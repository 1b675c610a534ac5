"""Checks a task's options and puts its parts together. Both benchmarks are built here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from inspect_ai import Epochs, Task
from inspect_ai.dataset import Dataset
from inspect_ai.log import EvalSpec
from inspect_ai.model import GenerateConfig
from inspect_ai.solver import Solver

from inspect_widesearch import agent, scoring
from inspect_widesearch.errors import InputError
from inspect_widesearch.preflight import Preflight, on_command_line, preflight, require_count, require_switch
from inspect_widesearch.prompts import load_prompts
from inspect_widesearch.supervision import Supervisor


@dataclass(frozen=True)
class Team:
    """Which agent runs, and its limits."""

    agent: str
    max_steps: int
    max_sub_agents: int
    sub_agent_steps: int | None

    def solver(self, prompts: str) -> Solver:
        require_count("max_steps", self.max_steps)
        require_count("max_sub_agents", self.max_sub_agents)
        if self.sub_agent_steps is not None:
            require_count("sub_agent_steps", self.sub_agent_steps)
        match self.agent:
            case "single":
                return agent.single_agent(self.max_steps)
            case "multi":
                return agent.multi_agent(self.max_steps, self.max_sub_agents, self.sub_agent_steps, prompts)
            case "closed_book":
                return agent.closed_book()
        raise InputError(
            f"There is no agent named {self.agent!r}. Choose one of: single, multi, closed_book."
        )


def assemble(
    load: Callable[[], Dataset],
    team: Team,
    workspace: agent.Workspace,
    *,
    rules: str,
    prompts: str,
    judge_cache: bool,
    semantic: bool = False,
    epochs: int,
    version: int,
) -> Task:
    """Raises one InputError that lists everything that is missing."""
    tools = team.agent != "closed_book"
    found = Preflight()
    judged = found.check(partial(scoring.uses_judge, rules, semantic))
    dataset = found.check(load)
    solver = found.check(
        partial(team.solver, prompts if found.check(partial(load_prompts, prompts)) else "builtin")
    )
    for name, switch in {"fetch": workspace.fetch, "judge_cache": judge_cache, "semantic": semantic}.items():
        found.check(partial(require_switch, name, switch))
    for check in workspace.checks() if tools else [partial(_require_no_tools, workspace)]:
        found.check(check)
    # A program may create the task first and name the grader later. Then the check waits for the run.
    if judged and (found.missing or on_command_line()):
        found.check(scoring.require_grader)
    found.finish()
    assert dataset is not None and solver is not None

    def on_start(run: EvalSpec) -> None:
        checks: list[Callable[[], None]] = [scoring.require_grader] if judged else []
        if workspace.search == "native":
            checks.append(partial(agent.require_native_search, run.model))
        if tools:
            checks += [partial(_require_same_sandbox, run, workspace), partial(agent.equip_agent, run)]
        preflight(*checks)

    return Task(
        dataset=dataset,
        setup=[
            agent.system_prompt(team.agent, prompts),
            *([workspace.setup()] if tools else []),
        ],
        solver=solver,
        sandbox=workspace.sandbox_spec() if tools else None,
        scorer=scoring.table_scorer(rules, prompts, judge_cache, semantic),
        epochs=Epochs(epochs, scoring.over_trials()),
        headline_metric=scoring.headline(rules),
        config=GenerateConfig(max_retries=scoring.MAX_RETRIES),
        # Our agents stop by themselves. This holds any other solver to the same number of steps.
        turn_limit=team.max_steps,
        # Without one, basic_agent as --solver would stop at 50 messages, which is 24 steps.
        message_limit=1_000_000,
        # The scorer then sees an errored trial, and counts it as unscored.
        score_on_error=True,
        fail_on_error=0.9,
        early_stopping=Supervisor(on_start),
        viewer=scoring.viewer(rules),
        version=version,
        metadata={"problems": [sample.id for sample in dataset]},
    )


def _require_no_tools(workspace: agent.Workspace) -> None:
    if workspace.search or workspace.mcp:
        raise InputError(
            "The closed_book agent has no tools. Drop `search` and `mcp`, or choose another agent."
        )


def _require_same_sandbox(run: EvalSpec, workspace: agent.Workspace) -> None:
    """The tools are set up for the task's sandbox: on the host, for one, bash is kept from the keys."""
    if (
        run.sandbox
        and run.sandbox.type != workspace.sandbox
        and "local" in (run.sandbox.type, workspace.sandbox)
    ):
        raise InputError(
            f"Choose the sandbox with the task option, -T sandbox={run.sandbox.type}, not with --sandbox."
        )
