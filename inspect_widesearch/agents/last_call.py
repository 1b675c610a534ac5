"""Gets an answer out of a conversation that can take no further step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageTool,
    ChatMessageUser,
    Model,
    ModelName,
    ModelOutput,
    trim_messages,
)
from inspect_ai.tool import Tool, ToolChoice, ToolDef
from inspect_ai.util import suspend_turn_limit

from inspect_widesearch.agents.continuation import should_continue
from inspect_widesearch.agents.fault_checks import (
    NOT_SHOWN,
    emptied,
    raise_if_fault,
    require_emptied_accepted,
    rewritten,
)
from inspect_widesearch.agents.request import RefusedError, broken_reply, request
from inspect_widesearch.catalog.prompts.loop import LAST_CALL, SUBMIT_DESCRIPTION
from inspect_widesearch.tools.output import clip
from inspect_widesearch.transcript.ending import Refusal
from inspect_widesearch.transcript.replies import (
    SUBMIT,
    Finish,
    finish_of,
    is_cut_off,
    last_table,
    raw_texts,
)

CONTINUE = (
    "Your reply was cut off. Go on with it as plain text, with no introduction and "
    "without repeating what you wrote. If it stopped inside a row, begin with that row again."
)

NOTHING_WRITTEN = (
    "That reply held no text, as happens when reasoning takes up the whole output limit. Reason no further "
    "and call no tool: write what was asked for now, as plain text."
)
_BLANK_TRIES = 3
_CALL_CUT_OFF = "This call was cut off, and did not run."
AS_PLAIN_TEXT = (
    "Your answer did not arrive whole, as happens when a call is too long. Call no tool: write the whole "
    "final answer as plain text, from its start. If that is cut off too, you will be asked to go on."
)

# Each pair gives the share of a tool result that is shown: first of the earlier results, which the provider
# has accepted, and then of the latest ones. A page that trips a content filter is among the latest, and may
# have to go entirely.
_UNCUT = [(1.0, 1.0)]
_LATEST_CUT = [(1.0, 0.5), (1.0, 0.125), (1.0, 0.03)]
_ALL_CUT = [(0.5, 0.5), (0.125, 0.125), (0.03, 0.03)]
_LATEST_GONE = [(1.0, 0.0)]
_ALL_CUT_AND_LATEST_GONE = [(0.125, 0.0)]

_SHARES_AFTER = {
    # All results are cut at once, since a request that barely fits would leave no room for the answer.
    Refusal.OVERFLOW: [*_ALL_CUT, *_ALL_CUT_AND_LATEST_GONE],
    # Few requests are tried, since each such refusal is paid for and the model may simply be unwilling.
    Refusal.FILTER: _LATEST_GONE,
    Refusal.UNEXPLAINED: [*_LATEST_CUT, *_ALL_CUT, *_LATEST_GONE, *_ALL_CUT_AND_LATEST_GONE],
}
_SHARES_OTHERWISE = [*_UNCUT, *_SHARES_AFTER[Refusal.UNEXPLAINED]]


class _Attempt(NamedTuple):
    """One form in which the conversation can be sent."""

    history: list[ChatMessage]
    strict: bool
    """Whether to shape it for a server such as Bedrock, which wants a tool and speakers who take turns."""


@dataclass
class LastCall:
    """Asks a model for its answer without tools, in ever smaller requests until the provider accepts one."""

    model: Model
    history: list[ChatMessage]
    """The messages that the model was last sent, or would have been sent next."""
    refusal: RefusedError | None = None
    """The provider's refusal of the history, or of a later request, if there was one."""
    providers_tools: Sequence[Tool] = ()
    """The tools that the provider itself runs within one reply, such as a hosted agent's search."""
    exchange: list[ChatMessage] = field(default_factory=list)
    """The messages that follow the history. The caller should keep them, even if a limit ends the call."""
    output: ModelOutput | None = None
    """The model's latest reply, or None if it has given none."""

    async def ask(self, words: str | None = LAST_CALL) -> None:
        """Send `words` after the history, and ask again while the reply is cut off or blank.

        Raises:
            FaultError: The provider is why no answer comes.
        """
        if words:
            self.exchange.append(ChatMessageUser(content=words))
        attempts = await self._attempts()
        asked_for_text = False
        blanks = 0
        with suspend_turn_limit():
            while output := await self._first_accepted(attempts):
                self.output = output
                self.exchange.append(output.message)
                if is_cut_submission(output) and not asked_for_text:
                    self.exchange += [*not_run(output), ChatMessageUser(content=AS_PLAIN_TEXT)]
                    asked_for_text = True
                elif is_cut_submission(output) and finish_of(output) is Finish.BROKEN:
                    raise broken_reply(output)
                elif should_continue(self.exchange[:-1], output):
                    self.exchange.append(ChatMessageUser(content=CONTINUE))
                elif says_nothing(output) and blanks + 1 < _BLANK_TRIES:
                    blanks += 1
                    again = CONTINUE if _is_unfinished(self.exchange) else NOTHING_WRITTEN
                    self.exchange.append(ChatMessageUser(content=again))
                else:
                    return

    async def after_refusal(self, on_overflow: str) -> None:
        """Ask for the answer, unless `on_overflow` is `stop`. After unreadable calls, always ask."""
        if on_overflow == "answer" or self._after(Refusal.UNREADABLE_CALLS):
            await self.ask()

    @property
    def filtered(self) -> bool:
        return self._after(Refusal.FILTER)

    def _after(self, kind: Refusal) -> bool:
        return self.refusal is not None and self.refusal.kind is kind

    async def _first_accepted(self, attempts: list[_Attempt]) -> ModelOutput | None:
        """Return the reply to the first attempt that is accepted. Refused ones leave the list."""
        while attempts:
            history, strict = attempts[0]
            messages = [*history, *self.exchange]
            if strict:
                messages = list(_taking_turns(messages))
            tools = self._tools_for(messages)
            choice: ToolChoice = "auto" if strict or self.providers_tools else "none"
            try:
                return await request(self.model, messages, tools, choice)
            except RefusedError as refusal:
                del attempts[0]
                if refusal.kind is Refusal.UNREADABLE_CALLS:
                    self.refusal = refusal
                    break
                if refusal.kind is Refusal.FILTER and not self.filtered:
                    self.refusal = refusal
                    if attempts:
                        # A filter calls for other and fewer attempts.
                        attempts[:] = await self._attempts()
                elif refusal.kind is not Refusal.FILTER and not attempts:
                    # Every attempt was refused, so the provider itself may be at fault.
                    if not self.refusal and not any(message.role == "assistant" for message in messages):
                        await raise_if_fault(refusal, self.model, messages, tools, first=True)
                    await require_emptied_accepted(self.model, messages, tools, choice)
                    if not self.refusal:
                        self.refusal = refusal
        return None

    def _tools_for(self, messages: list[ChatMessage]) -> Sequence[Tool | ToolDef]:
        if self.providers_tools:
            return self.providers_tools
        # Anthropic and Bedrock refuse earlier tool calls in a request that defines no tool. For other
        # providers, Inspect leaves the tool out again when the choice is "none".
        return [_SUBMIT] if any(isinstance(message, ChatMessageTool) for message in messages) else []

    async def _attempts(self) -> list[_Attempt]:
        """Return the forms of the conversation to try, with ever less of it in them."""
        question = await trim_messages(self.history, preserve=0)
        if len(question) == len(self.history):
            return [_Attempt(question, strict=False)]
        histories = list(self._shortened_histories())
        draft = last_table(self.history)
        notes = [ChatMessageUser(content=f"The last table that you wrote:\n\n{draft}")] if draft else []
        # Any other provider may be a gateway to Bedrock, so the strict shape is tried there too.
        shapes = (True,) if ModelName(self.model).api == "bedrock" else (False, True)
        if self.filtered:
            return [_Attempt(histories[0], shapes[0]), _Attempt([*question, *notes], shapes[0])]
        latest_messages = await trim_messages(histories[-1], preserve=0.3)
        if len(latest_messages) > len(question):
            histories.append([*latest_messages, *notes])
        # The question is never sent alone. A provider that takes nothing else is at fault, and a model that
        # answered it from memory would be scored.
        smallest = [_Attempt([*emptied(self.history), *notes], strict) for strict in shapes]
        return [*(_Attempt(history, strict) for strict in shapes for history in histories), *smallest]

    def _shortened_histories(self) -> Iterator[list[ChatMessage]]:
        """Yield the history with its tool results cut ever shorter, and skip a cut that changes nothing."""
        shares = _SHARES_OTHERWISE
        if self.refusal and self.refusal.kind in _SHARES_AFTER:
            shares = _SHARES_AFTER[self.refusal.kind]
        replies = [n for n, message in enumerate(self.history) if isinstance(message, ChatMessageAssistant)]
        last_reply = max(replies, default=0)
        seen = set()
        for earlier_share, latest_share in shares:
            earlier = [_shortened(message, earlier_share) for message in self.history[:last_reply]]
            latest = [_shortened(message, latest_share) for message in self.history[last_reply:]]
            lengths = tuple(len(message.text) for message in earlier + latest)
            if lengths not in seen:
                seen.add(lengths)
                yield earlier + latest


def says_nothing(output: ModelOutput) -> bool:
    """Return whether the reply has no text or call to use, as when it is all reasoning."""
    if output.message.tool_calls:
        return False
    # Inspect puts an apology in place of Gemini's malformed call.
    malformed = finish_of(output) is Finish.MALFORMED_CALL and not last_table([output.message])
    return malformed or not raw_texts(output.message)


def _is_unfinished(messages: Sequence[ChatMessage]) -> bool:
    """Return whether the last reply that has any text was cut off."""
    return next((is_cut_off(message) for message in reversed(messages) if raw_texts(message)), False)


def is_cut_submission(output: ModelOutput) -> bool:
    """Return whether the reply holds a `submit` call that was cut off.

    Providers send such a call as broken JSON or without its argument, and not all say that it was cut.
    """
    cut_off = finish_of(output) in (Finish.OUTPUT_LIMIT, Finish.BROKEN)
    return any(
        call.function == SUBMIT and (cut_off or call.parse_error or not call.arguments)
        for call in output.message.tool_calls or []
    )


def not_run(output: ModelOutput) -> list[ChatMessage]:
    """Return a result for each of the reply's calls that says it did not run. Providers require a result."""
    return [
        ChatMessageTool(content=_CALL_CUT_OFF, tool_call_id=call.id, function=call.function)
        for call in output.message.tool_calls or []
    ]


def _taking_turns(messages: list[ChatMessage]) -> Iterator[ChatMessage]:
    """Yield the messages, with a short reply before each user message that follows another or a tool result.

    Without it, Mistral's models refuse the request. For Bedrock, Inspect would move our words into the
    result, where a model may take them for a page's.
    """
    for message, following in zip(messages, [*messages[1:], None], strict=True):
        yield message
        if message.role in ("tool", "user") and isinstance(following, ChatMessageUser):
            yield ChatMessageAssistant(content="Noted.")


def _shortened(message: ChatMessage, share: float) -> ChatMessage:
    """Return a tool result cut to this share of its length, and any other message as it is."""
    if share == 1 or not isinstance(message, ChatMessageTool):
        return message
    if not share:
        return rewritten(message, content=NOT_SHOWN, error=None)
    return rewritten(message, content=clip(message.text, max(200, int(len(message.text) * share))))


async def _submit(answer: str) -> str:
    return answer


_SUBMIT = ToolDef(_submit, SUBMIT, SUBMIT_DESCRIPTION, {"answer": "Submitted answer"})
