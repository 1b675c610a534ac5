"""Looks for signs that an agent met the answer key. The facts themselves are never a sign."""

import re
from collections.abc import Iterator, Sequence

from inspect_ai.event import Event, ModelEvent, ToolEvent
from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageTool, ContentText, ContentToolUse

from inspect_widesearch.catalog import BENCHMARKS, Benchmark
from inspect_widesearch.catalog.signs import LeakSign
from inspect_widesearch.grading.problem import Problem
from inspect_widesearch.scoring.record import Leak
from inspect_widesearch.transcript.replies import SUBMIT

CONTEXT = 60


def find_leaks(
    problem: Problem,
    events: Sequence[Event],
    messages: Sequence[ChatMessage],
    benchmark: Benchmark = BENCHMARKS["wide_search"],
) -> list[Leak] | None:
    """The first evidence of each sign, or None if there is no transcript of an agent to check."""
    texts = {text: where for where, text in reversed(list(_tool_traffic(events, messages)))}
    if not texts and not any(isinstance(event, ModelEvent) and event.role != "grader" for event in events):
        return None
    signs = [
        (s.name, s.word, re.compile(s.pattern, re.I)) for s in (*benchmark.leak_signs, *_own_signs(problem))
    ]
    found: dict[str, Leak] = {}
    for written, where in reversed(texts.items()):
        text = written.replace("\\_", "_")  # As page readers write an underscore in Markdown.
        lowered = text.lower()
        for sign, word, pattern in signs:
            if sign not in found and word in lowered and (hit := pattern.search(text)):
                quote = text[max(0, hit.start() - CONTEXT) : hit.end() + CONTEXT]
                found[sign] = Leak(sign=sign, where=where, quote=" ".join(quote.split()))
    return list(found.values())


def _own_signs(problem: Problem) -> list[LeakSign]:
    """A user's id or canary may be an ordinary word, so it counts only in a form that no honest page has."""
    name = re.escape(problem.id)
    serial = re.fullmatch(r"[^\W\d][\w-]{2,}[_-]0\d{2,}", problem.id) and problem.id not in problem.question
    pattern = rf"(?<![\w-]){name}(?![\w-])" if serial else rf"instance_id\W{{1,8}}{name}(?![\w-])"
    signs = [LeakSign("an instance id", problem.id.lower(), pattern)]
    if problem.canary and len(problem.canary) >= 12:
        signs.append(LeakSign("the canary", problem.canary.lower(), re.escape(problem.canary)))
    return signs


def _tool_traffic(events: Sequence[Event], messages: Sequence[ChatMessage]) -> Iterator[tuple[str, str]]:
    """(where, text) for every tool call and result.

    Events cover sub-agents. Messages cover agents that run their tools outside Inspect.
    """
    for event in events:
        if isinstance(event, ToolEvent) and event.function != SUBMIT:
            yield f"a call to {event.function}", str(event.arguments)
            yield f"a result of {event.function}", _text(event.result)
            yield f"a result of {event.function}", event.error.message if event.error else ""
        elif isinstance(event, ModelEvent) and event.role != "grader" and event.output.choices:
            yield from _in_message(event.output.message)
    for message in messages:
        yield from _in_message(message)


def _in_message(message: ChatMessage) -> Iterator[tuple[str, str]]:
    if isinstance(message, ChatMessageTool) and message.function != SUBMIT:
        yield f"a result of {message.function}", _text(message.content)
    elif isinstance(message, ChatMessageAssistant):
        for call in message.tool_calls or []:
            if call.function != SUBMIT:
                yield f"a call to {call.function}", str(call.arguments)
        for part in message.content if isinstance(message.content, list) else []:
            if isinstance(part, ContentToolUse):
                yield f"the provider's {part.name}", f"{part.arguments}\n{part.result}"
            elif isinstance(part, ContentText) and part.citations:
                yield "the provider's citations", str(part.citations)


def _text(result: object) -> str:
    if isinstance(result, list):
        return "\n".join(map(_text, result))
    if isinstance(result, ContentText):
        return f"{result.text} {result.citations or ''}"
    return result if isinstance(result, str) else ""
