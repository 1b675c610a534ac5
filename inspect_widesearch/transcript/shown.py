"""Reads from a trial's transcript what its agents were shown, apart from what they wrote themselves."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote_plus

from inspect_ai.event import Event, ModelEvent, SpanBeginEvent, ToolEvent
from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageTool, ContentText, ContentToolUse

from inspect_widesearch.grading import Grade
from inspect_widesearch.grading.tracing import Trace, trace

_OUR_WEB_TOOLS = ("fetch", "web_search")
_DELEGATE = "create_sub_agents"
_PAGE_HEAD = re.compile(r"^Contents of (\S+):$", re.MULTILINE)
_ADDRESS = re.compile(r"https?://[^\s\"'<>\\|]+")
_QUERY_IN_ADDRESS = re.compile(r"[?&](?:q|query|search|wd|keyword)=([^&#\s\"']+)")
_WORD = re.compile(r"[^\W_]+")


class Shown(NamedTuple):
    pages: list[tuple[str, str]]
    """The address, or else the tool's name, and the text of each result."""
    complete: bool
    """False if the agent also read what the log does not hold, as with a provider's own search."""


def trace_trial(grade: Grade, events: Sequence[Event], messages: Sequence[ChatMessage]) -> Trace | None:
    """None for an answer that came without a transcript. `events` end before the scoring."""
    shown = read_shown(events, messages)
    return trace(grade, shown.pages, complete=shown.complete) if shown else None


def read_shown(events: Sequence[Event], messages: Sequence[ChatMessage]) -> Shown | None:
    """Events also hold what sub-agents saw, and what compaction removed. An imported answer has none."""
    reader, ran_here = _Reader(), False
    for step in _in_order(events):
        if isinstance(step, ToolEvent):
            reader.delegations.update([step.id] if step.agent_span_id else [])
            reader.result(step.id, step.function, "" if step.error else step.result)
        elif isinstance(step, ModelEvent):
            ran_here = True
            # A bridged agent runs its tools outside Inspect, so only its next request has the results.
            for message in (*step.input, *(choice.message for choice in step.output.choices[:1])):
                reader.message(message)
    for message in messages:
        # Some harnesses hand a tool's result to the model as the user's turn.
        if not ran_here and message.role == "user" and reader.own_lines:
            reader.result(message.id or message.text, "a message", message.text)
        reader.message(message)
    if not (ran_here or reader.pages or reader.delegations):
        return None
    is_hosted = any(isinstance(e, SpanBeginEvent) and e.name.rpartition("/")[2] == "hosted" for e in events)
    # An imported transcript lacks what its sub-agents read.
    is_hidden = is_hosted or (not ran_here and bool(reader.delegations))
    return Shown(reader.pages, reader.complete and not is_hidden)


def _in_order(events: Sequence[Event]) -> list[ToolEvent | ModelEvent]:
    """By when each ended, so that a sub-agent's words are known before the result that reports them."""
    steps = [event for event in events if isinstance(event, ToolEvent | ModelEvent)]
    return sorted(steps, key=lambda step: step.completed or step.timestamp)


class _Reader:
    def __init__(self) -> None:
        self.pages: list[tuple[str, str]] = []
        self.complete = True
        self.own_lines: set[str] = set()
        """Every line that a model wrote, as text or in a call."""
        self.delegations: set[str] = set()
        """The calls that ran another agent, whose report is a model's words."""
        self._own_words: set[str] = set()
        """The words of the calls so far, which `echo`, or a later `cat`, gives back in another layout."""
        self._arguments: dict[str, list[str]] = {}
        self._seen: set[tuple[str, str | None]] = set()

    def message(self, message: ChatMessage) -> None:
        if isinstance(message, ChatMessageTool):
            content = "" if message.error else message.content
            self.result(message.tool_call_id or message.id or "", message.function or "a tool", content)
        elif isinstance(message, ChatMessageAssistant) and ("reply", message.id) not in self._seen:
            self._seen.add(("reply", message.id))
            self._reply(message)

    def _reply(self, message: ChatMessageAssistant) -> None:
        self.own_lines.update(map(str.strip, message.text.split("\n")))
        for call in message.tool_calls or ():
            texts = self._arguments[call.id] = list(_strings(call.arguments))
            self.own_lines.update(line.strip() for text in texts for line in text.split("\n"))
            self.delegations.update([call.id] if call.function == _DELEGATE else [])
            if call.function not in _OUR_WEB_TOOLS:
                self._own_words.update(_WORD.findall(re.sub(r"\\[nt]", " ", " ".join(texts)).casefold()))
        for part in message.content_list:
            if isinstance(part, ContentToolUse):
                self._arguments[part.id] = [part.arguments]
                self.result(part.id, part.name, part.result)
                self.complete &= part.tool_type != "web_search"
            elif isinstance(part, ContentText) and part.citations:
                # Only Anthropic quotes the page. The others' `cited_text` is a span of the model's own reply.
                quotes = [
                    c
                    for c in part.citations
                    if isinstance(c.cited_text, str) and c.cited_text not in part.text
                ]
                self.pages += [(getattr(c, "url", ""), f"# {c.title or ''}\n{c.cited_text}") for c in quotes]
                self.complete = False

    def result(self, call_id: str, tool: str, content: Any) -> None:
        parts = content if isinstance(content, list) else [content]
        texts = [part.text if isinstance(part, ContentText) else part for part in parts]
        text = "\n".join(str(each) for each in texts if isinstance(each, str | int | float))
        # Some servers give every call the same id.
        if (call_id, text) in self._seen or call_id in self.delegations or not (parts and any(parts)):
            return
        self._seen.add((call_id, text))
        self.complete &= all(isinstance(each, str | int | float) for each in texts)  # We read no images.
        arguments = self._arguments.get(call_id, [])
        address = _PAGE_HEAD.search(text, 0, 2000)
        named = _ADDRESS.search(" ".join(arguments))
        text = _without_queries(_PAGE_HEAD.sub("", text, 1), arguments)
        if tool not in _OUR_WEB_TOOLS:
            text = "\n".join(line for line in text.split("\n") if not self._is_own(line))
        self.pages.append((address[1] if address else named[0] if named else tool, text))

    def _is_own(self, line: str) -> bool:
        words = _WORD.findall(line.casefold())
        return bool(words) and (line.strip() in self.own_lines or self._own_words.issuperset(words))


def _without_queries(text: str, arguments: list[str]) -> str:
    """A search engine repeats the query: in quotes, after `Results for`, or in its page's title."""
    for argument in (each for each in arguments if each.strip() and each in text):
        text = re.sub(
            rf"(?m)(?<=[\"“']){re.escape(argument)}(?=[\"”'])|(?:(?<=for )|(?<=: )){re.escape(argument)}\W?$",
            "",
            text,
        )
    for query in _QUERY_IN_ADDRESS.findall(" ".join(arguments)):
        text = text.replace(unquote_plus(query), "", 1)
    return text


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
    elif isinstance(value, str):
        yield value
