"""Counts what a trial took: its steps, tool calls, tokens and time."""

from collections import Counter

from inspect_ai.util import Store

from inspect_widesearch.scoring.record import Effort
from inspect_widesearch.tools.budget import MAX_CALLS
from inspect_widesearch.tools.use import ToolUse, read_tool_use
from inspect_widesearch.transcript import Transcript
from inspect_widesearch.transcript.ending import FAILED_SUB_AGENTS
from inspect_widesearch.transcript.replies import Finish, finish_of


def measure_effort(transcript: Transcript, store: Store) -> Effort | None:
    """Return what the trial took, or None if no model was called, as for an answer made elsewhere."""
    if not transcript.requests:
        return None
    outputs = [request.output for request in transcript.requests]
    steps = len(transcript.lead_replies)
    tool_use = read_tool_use(store)
    return Effort(
        steps=steps,
        sub_agents=transcript.sub_agents,
        sub_agent_steps=len(transcript.replies) - steps,
        max_calls=store.get(MAX_CALLS),
        failed_sub_agents=store.get(FAILED_SUB_AGENTS) or 0,
        cut_off_replies=sum(finish_of(output) is Finish.OUTPUT_LIMIT for output in outputs),
        failed_calls=_failed_calls(transcript, tool_use),
        empty_calls={name: use.empty for name, use in tool_use.items() if use.empty},
        tool_calls=dict(_tool_calls(transcript, tool_use)),
        agent_tokens=sum(output.usage.total_tokens for output in outputs if output.usage),
        judge_tokens=0,
        seconds=round(transcript.seconds, 3),
    )


def _tool_calls(transcript: Transcript, tool_use: dict[str, ToolUse]) -> Counter[str]:
    """Count the calls that were run, by tool. `submit` is not counted."""
    answered = [call for call in transcript.calls if call.result and call.kind != "submit"]
    counts = Counter(call.tool for call in answered if call.ran_in_inspect)
    # A bridged agent runs its own tools. A call of one of Inspect's that has no event was not run.
    counts |= Counter(call.tool for call in answered if call.kind != "provider" and call.tool not in counts)
    # Our tools count their own calls, and so also those that an agent's code made without a model.
    counts |= Counter({name: use.calls for name, use in tool_use.items()})
    counts.update(call.tool for call in answered if call.kind == "provider")
    return counts


def _failed_calls(transcript: Transcript, tool_use: dict[str, ToolUse]) -> dict[str, dict[str, int]]:
    """Count the calls that failed, by tool and then by cause."""
    failed = {name: Counter(use.failures) for name, use in tool_use.items()}
    # Inspect checks a call's arguments before the tool, which counts its own failures, is reached.
    offered = transcript.offered_tools
    for call in transcript.calls:
        error = call.result.error if call.result else None
        if not (call.ran_in_inspect and call.kind != "submit" and error and error.type == "parsing"):
            continue
        # A bridge offers `fetch` under a name such as `mcp__web__fetch`.
        if any(name.endswith(call.tool) for name in offered):
            failed.setdefault(call.tool, Counter())["bad_arguments"] += 1
    return {name: dict(causes) for name, causes in failed.items() if causes}
