"""Counts a trial's calls as its budget does, and records which of them first showed the gold's cells."""

from collections import Counter
from collections.abc import Mapping

import anyio
from inspect_ai.util import Store

from inspect_widesearch.grading.tracing import Trace
from inspect_widesearch.scoring.record import Discovery, NoCurve, Record
from inspect_widesearch.tools.use import causes_in_order, read_tool_use
from inspect_widesearch.transcript import Call, Hidden, Transcript
from inspect_widesearch.transcript.shown import read_shown
from inspect_widesearch.web.errors import is_lost_call


def count_calls(transcript: Transcript, store: Store) -> int | None:
    """Return the number of calls that count, or None if the log does not hold them all.

    If the agent called none of the task's tools, the calls of its own tools are counted in their place.
    """
    has_messages = bool(transcript.requests or transcript.calls)
    if not has_messages or transcript.hidden - {Hidden.NOT_TEXT}:
        return None
    tool_use = read_tool_use(store)
    if not tool_use:
        return len(_counted_calls(transcript, store))
    return sum(use.calls - lost_calls(tool, use.failures) for tool, use in tool_use.items())


def lost_calls(tool: str, failures: Mapping[str, int]) -> int:
    """Return how many of a tool's failures, which are counted by cause, were a service's fault."""
    return sum(count for cause, count in failures.items() if is_lost_call(tool, cause))


async def add_discovery(record: Record, transcript: Transcript, store: Store) -> None:
    """Write to a graded trial's record what each call was the first to show, or why that is not known."""
    if record.trace is None:
        record.discovery = "no_messages" if record.no_trace == "no_messages" else "no_trace"
        return
    found = Trace.from_json(record.trace)
    record.discovery = await anyio.to_thread.run_sync(_discover, transcript, store, found)


def _discover(transcript: Transcript, store: Store, found: Trace) -> Discovery | NoCurve:
    shown = read_shown(transcript)
    calls = _counted_calls(transcript, store)
    if shown is None or not shown.complete or len(calls) != count_calls(transcript, store):
        return "hidden_calls"
    call_of_page = [call for call, pages in shown.by_call.items() for _ in pages]
    first_pages = [page for page in found.first_shown if page is not None]
    # A stored trace is reused in regrading, and someone may have cut the log's transcript since.
    if any(page >= len(call_of_page) for page in first_pages):
        return "hidden_calls"
    new_cells = Counter(call_of_page[page] for page in first_pages)
    if new_cells.keys() - set(calls):
        return "other_tools"
    return Discovery(gold_cells=len(found.first_shown), new_cells=[new_cells[call] for call in calls])


def _counted_calls(transcript: Transcript, store: Store) -> list[Call]:
    """Return the calls that count, in the order in which their results came."""
    tool_use = read_tool_use(store)
    causes = {tool: causes_in_order(store, tool) for tool in tool_use}
    counted = []
    for call in transcript.timeline:
        if not isinstance(call, Call) or call.kind != "tool" or call.result is None:
            continue
        error = call.result.error
        if tool_use and call.tool not in tool_use:
            continue
        # A call with bad arguments never reaches its tool, and nor does one that an approver rejects.
        if error and error.type in ("parsing", "approval"):
            continue
        if error and causes.get(call.tool):
            cause = causes[call.tool].pop(0)
            if is_lost_call(call.tool, cause):
                continue
        counted.append(call)
    return counted
