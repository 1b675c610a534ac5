"""Reads a trial's transcript for its answer and what it took, so that any agent is treated alike."""

from collections import Counter
from collections.abc import Iterable, Sequence

from inspect_ai.event import Event, ModelEvent, SampleLimitEvent, ToolEvent
from inspect_ai.model import ContentToolUse
from inspect_ai.solver import TaskState
from inspect_ai.util import Store

from inspect_widesearch._inspect.running import starts_solving
from inspect_widesearch.agents.answer_file import ANSWER_FILE
from inspect_widesearch.agents.ending import FAILED_SUB_AGENTS
from inspect_widesearch.agents.replies import (
    SUBMIT,
    Finish,
    finish_of,
    leads_turns,
    sayings,
    sub_agents_started,
    turns,
    usable,
    without_half_characters,
    written,
)
from inspect_widesearch.grading import has_table, looks_like_answer
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.scoring.record import Effort
from inspect_widesearch.tools.use import read_tool_use


def choose_answer(state: TaskState, events: Sequence[Event], problem: Problem) -> str:
    """After an answer file, the completion comes first, unless it is only the last reply as it came."""
    completion = without_half_characters(state.output.completion)
    # An answer that was made elsewhere is graded exactly as it was handed in, whatever its messages hold.
    if state.output.model.startswith("imported/"):
        return completion
    *earlier, last = sayings([usable(call.output).message for call in leads_turns(events)]) or [[]]
    # Inspect drops the reply that crosses a token or cost limit, though it was paid for.
    dropped = any(isinstance(e, SampleLimitEvent) and e.type in ("token", "cost") for e in events)
    # react()'s completion is the reply's text, which may hold a draft, and then what it submitted.
    first = [s.whole for s in last if dropped or completion.rstrip().endswith(s.written.rstrip())]
    drafts = [saying.whole for reply in [last, *reversed(earlier)] for saying in reply]
    # An agent may have called its model without Inspect.
    others = [text for message in reversed(state.messages) for text in written(message)]
    file = state.store.get(ANSWER_FILE, "")
    texts = [file, *first, completion, *drafts, *map(without_half_characters, others)]
    return best_table(texts, problem) or file or completion


def best_table(texts: Iterable[str], problem: Problem) -> str | None:
    """The first text with a table that fits the problem, unlike a list of sources; else the first table."""
    tables = [text for text in dict.fromkeys(texts) if has_table(text)]
    fitting = (text for text in tables if tables[1:] and looks_like_answer(text, problem))
    return next(fitting, tables[0] if tables else None)


def offered_tools(events: Sequence[Event]) -> set[str]:
    return {tool.name for event in events if isinstance(event, ModelEvent) for tool in event.tools}


def _tool_calls(events: Sequence[Event], store: Store) -> Counter[str]:
    made = [event for event in events if isinstance(event, ToolEvent)]
    calls, ids = Counter(event.function for event in made), {event.id for event in made}
    # A bridged agent makes its calls outside Inspect. Those that the model went on from were made.
    asked = (call for turn in turns(events)[:-1] for call in turn.output.message.tool_calls or [])
    calls |= Counter(call.function for call in asked if call.id not in ids and call.function not in calls)
    calls |= Counter({name: use.calls for name, use in read_tool_use(store).items()})
    # A provider's own search is a part of its reply, and has no event.
    outputs = (event.output for event in events if isinstance(event, ModelEvent) and event.output.choices)
    parts = (part for output in outputs for part in output.message.content_list)
    calls.update(part.name for part in parts if isinstance(part, ContentToolUse))
    del calls[SUBMIT]
    return calls


def _failed_calls(events: Sequence[Event], store: Store) -> dict[str, dict[str, int]]:
    failed = {name: Counter(use.failures) for name, use in read_tool_use(store).items()}
    # Inspect checks a call's arguments before the tool, which counts its own failures, is reached.
    offered = offered_tools(events) - {SUBMIT}
    for call in (event for event in events if isinstance(event, ToolEvent)):
        # A bridge offers `fetch` under a name such as `mcp__web__fetch`.
        if call.error and call.error.type == "parsing" and any(n.endswith(call.function) for n in offered):
            failed.setdefault(call.function, Counter())["bad_arguments"] += 1
    return {name: dict(causes) for name, causes in failed.items() if causes}


def measure_effort(events: Sequence[Event], store: Store) -> Effort | None:
    """None if no model was called, as for an answer made elsewhere."""
    outputs = [event.output for event in events if isinstance(event, ModelEvent)]
    if not outputs:
        return None
    steps, tools = len(leads_turns(events)), read_tool_use(store).items()
    start = next(filter(starts_solving, events), events[0])
    return Effort(
        steps=steps,
        sub_agents=sub_agents_started(events),
        sub_agent_steps=len(turns(events)) - steps,
        failed_sub_agents=store.get(FAILED_SUB_AGENTS) or 0,
        cut_off_replies=sum(finish_of(output) is Finish.OUTPUT_LIMIT for output in outputs),
        failed_calls=_failed_calls(events, store),
        empty_calls={name: use.empty for name, use in tools if use.empty},
        tool_calls=dict(_tool_calls(events, store)),
        agent_tokens=sum(output.usage.total_tokens for output in outputs if output.usage),
        judge_tokens=0,
        seconds=round((events[-1].timestamp - start.timestamp).total_seconds(), 3),
    )
