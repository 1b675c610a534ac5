"""Refuses an agent that was created without the task's tools, since its scores would all be near 0."""

from collections.abc import Sequence

from inspect_ai.agent import react
from inspect_ai.solver import Solver
from inspect_ai.tool import Tool, ToolDef, ToolInfo, ToolSource
from inspect_ai.util import registry_info

from inspect_widesearch.agents.tool_source import TrialTools
from inspect_widesearch.transcript import running_transcript
from inspect_widesearch.transcript.ending import Blame, FaultError

_NO_TOOLS = (
    "The agent has none of the task's tools, so it could look nothing up. For Inspect's react(), use "
    "-T agent=react in place of --solver react. Create any other agent with "
    "tools=[inspect_widesearch.task_tools()]. To run without tools on purpose, add -T agent=closed_book."
)

_BOOKKEEPING = {
    *("submit", "think", "memory", "todo_write", "update_plan", "skill"),
    *("agent", "agent_status", "agent_wait", "agent_cancel", "agent_list"),
}
"""The tools that Inspect's agents bring with them. None of these can look anything up."""

OfferedTool = Tool | ToolDef | ToolInfo | ToolSource


class ToolCheck:
    """Watches what one trial's agent offers its model, until it is clear that the agent has tools."""

    def __init__(self, trial: TrialTools, steps: Sequence[Solver]) -> None:
        self.trial = trial
        self.passed = not trial.tools
        # react(submit=False) offers no tool at all. So may a step that only writes a plan, which is fine.
        self.starts_with_react = bool(steps) and _name_of(steps[0]) == registry_info(react).name

    def require_tools(self, offered: Sequence[OfferedTool] | ToolSource) -> None:
        """Raise a fault that stops the run if a request offers only tools such as `submit` and `think`."""
        if self.passed or self.trial.taken:
            return
        tools = [offered] if isinstance(offered, ToolSource) else offered
        if not all(map(_is_bookkeeping, tools)):
            self.passed = True
        elif tools or self.starts_with_react:
            raise FaultError(Blame.SETUP, _NO_TOOLS)

    def require_tools_were_offered(self) -> None:
        """Make the same check afterwards, on all the requests of the trial together."""
        if self.passed or self.trial.taken:
            return
        requests = running_transcript().requests
        if requests:
            self.require_tools([tool for request in requests for tool in request.tools])


def tool_names(offered: Sequence[OfferedTool] | ToolSource) -> set[str]:
    """Return the names of the tools in a request. Those that a `ToolSource` would give are left out."""
    tools = [] if isinstance(offered, ToolSource) else offered
    return {_described(tool).name for tool in tools if not isinstance(tool, ToolSource)}


def _described(tool: Tool | ToolDef | ToolInfo) -> ToolDef | ToolInfo:
    return tool if isinstance(tool, ToolDef | ToolInfo) else ToolDef(tool)


def _is_bookkeeping(tool: OfferedTool) -> bool:
    if isinstance(tool, ToolSource):
        return False
    described = _described(tool)
    # `AgentSubmit(name="finish")` renames the submit tool, and leaves it its one argument.
    return described.name in _BOOKKEEPING or list(described.parameters.properties) == ["answer"]


def _name_of(step: Solver) -> str | None:
    try:
        return registry_info(step).name
    except ValueError:
        return None
