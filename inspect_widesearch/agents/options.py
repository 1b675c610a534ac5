"""The task options that choose the agent and its limits, and the steps that are built from them."""

from dataclasses import dataclass

from inspect_ai.agent import as_solver, react
from inspect_ai.solver import Solver

from inspect_widesearch._util.options import Options, one_of, option
from inspect_widesearch.agents.custom import check_inspect, fault_rules
from inspect_widesearch.agents.fault_checks import essential
from inspect_widesearch.agents.loop import Policy
from inspect_widesearch.agents.solvers import closed_book, hosted, multi_agent, single_agent, system_prompt
from inspect_widesearch.agents.sub_agents import Delegation
from inspect_widesearch.agents.tool_source import task_tools
from inspect_widesearch.errors import InputError
from inspect_widesearch.tools.budget import TASKS_OWN, call_budget, require_max_calls

_AGENTS = ("single", "multi", "react", "closed_book", "hosted")


def _path(name: str, value: object) -> None:
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"{name} must be a path in the sandbox, such as answer.md, not {value!r}.")


@dataclass(frozen=True)
class _Choice(Options):
    agent: str = option("single", f"One of: {', '.join(_AGENTS)}.", one_of(*_AGENTS))


@dataclass(frozen=True)
class AgentOptions(Delegation, Policy, _Choice):
    max_calls: int | str | None = option(
        TASKS_OWN,
        "Tool calls for each trial, by all its agents. `task` is the task's own budget if it has one, and "
        "`none` lifts that.",
        require_max_calls,
    )
    answer_file: str | None = option(
        None, "A file in the sandbox to which your agent writes its table.", _path
    )

    @property
    def has_tools(self) -> bool:
        return self.agent in ("single", "multi", "react")

    def setup(self, prompts: str, tools: Solver | None) -> list[Solver]:
        """Return the steps that run before any solver. A hosted agent gets no system prompt."""
        steps = [essential(check_inspect())]
        if self.agent != "hosted":
            steps.append(system_prompt("single" if self.agent == "react" else self.agent, prompts))
        if tools:
            steps += [call_budget(self.max_calls), essential(tools)]
        return [*steps, fault_rules(self.on_overflow, self.answer_file)]

    def solver(
        self,
        prompts: str,
        native_search: bool = False,
        search_locale: str | None = None,
        block_leaks: bool = True,
    ) -> Solver:
        """Return the chosen agent. The last three arguments are for a hosted agent's own search."""
        policy = vars(Policy.among(vars(self)))
        if self.agent == "multi":
            return multi_agent(prompts=prompts, **policy, **vars(Delegation.among(vars(self))))
        if self.agent == "react":
            return as_solver(react(tools=[task_tools()]))
        if self.agent == "hosted":
            return hosted(native_search, search_locale, block_leaks)
        return single_agent(**policy) if self.has_tools else closed_book()
