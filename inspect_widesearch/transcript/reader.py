"""Builds a `Transcript` from Inspect's events and messages. No other code walks through them for this."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from inspect_ai.event import ErrorEvent, Event, ModelEvent, SampleLimitEvent, SpanBeginEvent, ToolEvent
from inspect_ai.log import transcript as inspects_transcript
from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageTool, ContentText, ContentToolUse
from inspect_ai.tool import ToolCallError
from inspect_ai.util import Store, store

from inspect_widesearch._inspect.models import was_cancelled
from inspect_widesearch._inspect.running import starts_scoring, starts_solving
from inspect_widesearch.tools.budget import MAX_CALLS
from inspect_widesearch.tools.excerpts import read_excerpts
from inspect_widesearch.transcript.record import (
    SUB_AGENTS_TOOL,
    Call,
    CallKind,
    Citation,
    Hidden,
    Page,
    Request,
    Result,
    Transcript,
)
from inspect_widesearch.transcript.replies import SUBMIT, Finish, finish_of
from inspect_widesearch.web.budget import OVER_BUDGET, without_note

# Other origins are a summary for compaction, say, or a tool that has the model sift its results.
_AGENT_ORIGINS = ("agent", None)


def read_transcript(events: Sequence[Event], messages: Sequence[ChatMessage], store: Store) -> Transcript:
    """Read a running trial, or one from a log, up to the start of its scoring.

    The events also hold what sub-agents did, and what compaction later removed from the conversation. The
    messages add what an agent did outside Inspect. An imported conversation has nothing but messages.
    """
    reader = _Reader(store)
    reader.read_events(events)
    reader.read_messages(messages)
    return reader.transcript


def running_transcript() -> Transcript:
    """Read the trial that is running, as far as it has come."""
    return read_transcript(inspects_transcript().events, [], store())


def id_of_latest_call(tool: str, arguments: Mapping[str, Any]) -> str | None:
    """Return the id of the running trial's latest call of this tool with these arguments, if there is one.

    It is asked before every call of a bridged agent, so it looks back from the end and builds no record.
    """
    for event in reversed(inspects_transcript().events):
        if isinstance(event, ModelEvent) and event.output.choices:
            for call in event.output.message.tool_calls or []:
                if call.function == tool and call.arguments == arguments:
                    return call.id
    return None


class _Reader:
    def __init__(self, store: Store) -> None:
        self.transcript = Transcript()
        self._store = store
        self._sub_agent_by_span: dict[str | None, str] = {}
        self._calls_by_id: dict[str, list[Call]] = defaultdict(list)
        """Some servers give every call the same id, so one id may have many calls."""
        self._read_messages: set[str | None] = set()

    def read_events(self, events: Sequence[Event]) -> None:
        transcript = self.transcript
        before_scoring = []
        for event in events:
            if starts_scoring(event):
                transcript.reached_scoring = True
                break
            before_scoring.append(event)
        if not before_scoring:
            return
        start = next(filter(starts_solving, before_scoring), before_scoring[0])
        transcript.seconds = (before_scoring[-1].timestamp - start.timestamp).total_seconds()

        steps: list[ModelEvent | ToolEvent] = []
        for event in before_scoring:
            if isinstance(event, SpanBeginEvent):
                self._read_span(event)
            elif isinstance(event, SampleLimitEvent):
                transcript.ran_out_of_tokens |= event.type in ("token", "cost")
                if event.span_id not in self._sub_agent_by_span:
                    transcript.limit = event.type
            elif isinstance(event, ErrorEvent):
                transcript.error = transcript.error or event.error.message
            elif isinstance(event, ModelEvent):
                transcript.requests.append(self._request(event))
                transcript.last_step_crashed = False
                steps.append(event)
            elif isinstance(event, ToolEvent):
                transcript.last_step_crashed = bool(event.failed)
                steps.append(event)

        # In the order of their ends, a sub-agent's words come before the result that reports them.
        for step in sorted(steps, key=lambda step: step.completed or step.timestamp):
            if isinstance(step, ToolEvent):
                self._read_tool_event(step)
            else:
                self._read_conversation(step)

    def read_messages(self, messages: Sequence[ChatMessage]) -> None:
        is_imported = not self.transcript.requests
        for message in messages:
            # Some harnesses hand a tool's result to the model as the user's turn.
            if is_imported and message.role == "user" and self.transcript.timeline:
                call = self._add_call(message.id or "", "a message", {}, sub_agent=None)
                self._answer(call, message.text)
            else:
                self._read_earlier_message(message, sub_agent=None)
        if is_imported and any(call.kind == "delegation" for call in self.transcript.calls):
            self.transcript.hidden.add(Hidden.SUB_AGENTS)

    def _read_span(self, span: SpanBeginEvent) -> None:
        """Note whose span this is. Whatever calls a model from inside a tool counts as a sub-agent."""
        outer = self._sub_agent_by_span.get(span.parent_id)
        if outer and span.type == "agent":
            self.transcript.sub_agents += 1
            self._sub_agent_by_span[span.id] = span.id
        elif outer or span.type == "tool":
            self._sub_agent_by_span[span.id] = outer or span.id
        if span.name.rpartition("/")[2] == "hosted":
            self.transcript.hidden.add(Hidden.HOSTED_AGENT)

    def _request(self, event: ModelEvent) -> Request:
        has_output = not event.error and bool(event.output.choices)
        is_step = has_output and event.origin in _AGENT_ORIGINS
        return Request(
            model=event.model,
            tools=event.tools,
            output=event.output,
            sub_agent=self._sub_agent_by_span.get(event.span_id),
            is_reply=is_step and finish_of(event.output) is not Finish.OVERFLOW,
            error=event.error,
            cancelled=was_cancelled(event),
        )

    def _read_conversation(self, event: ModelEvent) -> None:
        sub_agent = self._sub_agent_by_span.get(event.span_id)
        # A bridged agent runs its own tools outside Inspect, so only its next request has the results.
        if event.origin in _AGENT_ORIGINS:
            for message in event.input:
                self._read_earlier_message(message, sub_agent)
        if event.output.choices:
            self._read_reply(event.output.message, sub_agent)

    def _read_earlier_message(self, message: ChatMessage, sub_agent: str | None) -> None:
        """Read a message of a conversation, which may be a copy of one that was read from an event."""
        if message.id in self._read_messages:
            return
        if isinstance(message, ChatMessageTool):
            self._read_tool_message(message, sub_agent)
        elif isinstance(message, ChatMessageAssistant):
            # A bridge or a compaction may give a reply a new id. Its calls keep theirs.
            calls = message.tool_calls or []
            is_copy = bool(self.transcript.requests and calls) and all(
                c.id in self._calls_by_id for c in calls
            )
            if not is_copy:
                self._read_reply(message, sub_agent)
        if message.id:
            self._read_messages.add(message.id)

    def _read_reply(self, message: ChatMessageAssistant, sub_agent: str | None) -> None:
        if message.id:
            self._read_messages.add(message.id)
        self.transcript.timeline.append(message)
        for part in message.content_list:
            if isinstance(part, ContentToolUse):
                self._read_providers_call(part, sub_agent)
            elif isinstance(part, ContentText) and part.citations:
                self._read_citations(part)
        for call in message.tool_calls or ():
            self._add_call(call.id, call.function, call.arguments, sub_agent)

    def _read_providers_call(self, use: ContentToolUse, sub_agent: str | None) -> None:
        if any(call.result and call.result.text == use.result for call in self._calls_by_id.get(use.id, ())):
            return
        call = self._add_call(use.id, use.name, {"arguments": use.arguments}, sub_agent, "provider")
        self._answer(call, use.result)
        if use.tool_type == "web_search":
            self.transcript.hidden.add(Hidden.PROVIDERS_SEARCH)

    def _read_citations(self, part: ContentText) -> None:
        self.transcript.hidden.add(Hidden.PROVIDERS_SEARCH)
        for citation in part.citations or ():
            # For most providers, `cited_text` is a span of the model's own reply.
            quote = citation.cited_text if isinstance(citation.cited_text, str) else ""
            if quote in part.text:
                quote = ""
            self.transcript.citations.append(
                Citation(getattr(citation, "url", ""), citation.title or "", quote)
            )

    def _read_tool_event(self, event: ToolEvent) -> None:
        call = self._unanswered(event.id, event.arguments)
        if call is None:
            call = self._add_call(event.id, event.function, event.arguments, sub_agent=None)
        # A bridge offers `fetch` to the model under a name such as `mcp__web__fetch`.
        call.tool = event.function
        call.kind = "delegation" if event.agent_span_id else _kind_of(event.function)
        call.ran_in_inspect = True
        if event.error and event.error.message == OVER_BUDGET:
            call.over_budget = True
        else:
            self._answer(call, event.result, event.error, crashed=bool(event.failed))

    def _read_tool_message(self, message: ChatMessageTool, sub_agent: str | None) -> None:
        call_id = message.tool_call_id or message.id or ""
        same_id = self._calls_by_id.get(call_id, [])
        text = self._without_note(message.text)
        if any(call.result and call.result.text == text for call in same_id):
            return
        call = self._unanswered(call_id)
        if call is None and same_id:
            # The event has the whole result, of which this is a copy that was cut or cleared.
            if same_id[-1].ran_in_inspect:
                return
            call = replace(same_id[-1])
        elif call is None:
            call = self._add_call(call_id, message.function or "a tool", {}, sub_agent)
        self._answer(call, message.content, message.error)

    def _unanswered(self, call_id: str, arguments: dict[str, Any] | None = None) -> Call | None:
        """Return the first call with this id that has no result, preferring one with these arguments."""
        waiting = [
            call for call in self._calls_by_id.get(call_id, ()) if not call.result and not call.over_budget
        ]
        alike = [call for call in waiting if call.arguments == arguments]
        return next(iter(alike or waiting), None)

    def _add_call(
        self,
        call_id: str,
        tool: str,
        arguments: dict[str, Any],
        sub_agent: str | None,
        kind: CallKind | None = None,
    ) -> Call:
        call = Call(call_id, tool, arguments, kind or _kind_of(tool), sub_agent)
        self.transcript.calls.append(call)
        self._calls_by_id[call_id].append(call)
        return call

    def _answer(
        self, call: Call, content: object, error: ToolCallError | None = None, crashed: bool = False
    ) -> None:
        texts = []
        citations: list[object] = []
        for part in content if isinstance(content, list) else [content]:
            if isinstance(part, ContentText):
                texts.append(part.text)
                citations += part.citations or []
            elif isinstance(part, str | int | float):
                texts.append(str(part))
            elif not error:
                self.transcript.hidden.add(Hidden.NOT_TEXT)
        text = self._without_note("\n".join(texts))
        if error:
            error = replace(error, message=self._without_note(error.message))
        call.result = Result(text, self._pages_in(text), " ".join(map(str, citations)), error, crashed)
        self.transcript.timeline.append(call)

    def _without_note(self, text: str) -> str:
        """Return a result without the count of calls that are left, which is no part of what a page said."""
        return without_note(text) if MAX_CALLS in self._store else text

    def _pages_in(self, text: str) -> list[Page] | None:
        excerpts = read_excerpts(self._store, text)
        if excerpts is None:
            return None
        pages = []
        for url, title, start, end in excerpts:
            heading = f"# {title}" if title else ""
            pages.append(Page(url, heading + text[start:end]))
        return pages


def _kind_of(tool: str) -> CallKind:
    if tool == SUBMIT:
        return "submit"
    return "delegation" if tool == SUB_AGENTS_TOOL else "tool"
