"""Gets an answer out of a conversation that can take no further step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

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

from inspect_widesearch.agents.continuation import goes_on
from inspect_widesearch.agents.fault_checks import (
    NOT_SHOWN,
    emptied,
    raise_if_fault,
    require_emptied_accepted,
    rewritten,
)
from inspect_widesearch.agents.request import RefusedError, broken_reply, request
from inspect_widesearch.tools.output import clip
from inspect_widesearch.transcript.ending import Refusal
from inspect_widesearch.transcript.replies import (
    SUBMIT,
    Finish,
    finish_of,
    is_cut_off,
    last_table,
    written,
)

SUBMIT_DESCRIPTION = "End the task. `answer` is your whole final answer, in the format that was asked for."
CONTINUE = (
    "Your reply was cut off. Go on with it as plain text, with no introduction and "
    "without repeating what you wrote. If it stopped inside a row, begin with that row again."
)

LAST_CALL = (
    "You can use no more tools. Write your final answer now, in full, from what you have found so far, "
    "in the language and format that were asked for."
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

# The share of each tool result that is shown: of the earlier ones, which the provider has accepted,
# and of the latest. A page that trips a content filter is among the latest, and may have to go entirely.
_LATEST_CUT = [(1, 0.5), (1, 0.125), (1, 0.03)]
_ALL_CUT = [(0.5, 0.5), (0.125, 0.125), (0.03, 0.03)]
_LATEST_GONE = [(1, 0.0), (0.125, 0.0)]


@dataclass
class LastCall:
    """`history` is what the model was last sent, or would have been, and `refusal` what came of that."""

    model: Model
    history: list[ChatMessage]
    refusal: RefusedError | None = None
    providers_tools: Sequence[Tool] = ()
    """Those that the provider runs within one reply, as a hosted agent's search."""
    exchange: list[ChatMessage] = field(default_factory=list)
    """What is said after the history. It is the caller's to keep, even if a limit ends the call."""
    output: ModelOutput | None = None

    async def ask(self, words: str | None = LAST_CALL) -> None:
        """Ask, and go on through cut-off replies. `output` stays None if the model will not answer.

        Raises FaultError if the provider is why no answer comes.
        """
        self.exchange += [ChatMessageUser(content=words)] if words else []
        requests, asked_for_text, blanks = await self._requests(), False, 0
        with suspend_turn_limit():
            while output := await self._first_accepted(requests):
                self.output = output
                self.exchange.append(output.message)
                if is_cut_submission(output) and not asked_for_text:
                    self.exchange += [*not_run(output), ChatMessageUser(content=AS_PLAIN_TEXT)]
                    asked_for_text = True
                elif is_cut_submission(output) and finish_of(output) is Finish.BROKEN:
                    raise broken_reply(output)
                elif goes_on(self.exchange[:-1], output):
                    self.exchange.append(ChatMessageUser(content=CONTINUE))
                elif says_nothing(output) and (blanks := blanks + 1) < _BLANK_TRIES:
                    again = CONTINUE if _is_unfinished(self.exchange) else NOTHING_WRITTEN
                    self.exchange.append(ChatMessageUser(content=again))
                else:
                    return

    async def after_refusal(self, on_overflow: str) -> None:
        if on_overflow == "answer" or self._after(Refusal.UNREADABLE_CALLS):
            await self.ask()

    @property
    def filtered(self) -> bool:
        return self._after(Refusal.FILTER)

    def _after(self, kind: Refusal) -> bool:
        return self.refusal is not None and self.refusal.kind is kind

    async def _first_accepted(self, requests: list[tuple[list[ChatMessage], bool]]) -> ModelOutput | None:
        while requests:
            history, strict = requests[0]
            messages = [*history, *self.exchange]
            if strict:
                messages = list(_taking_turns(messages))
            # Inspect leaves a tool out under "none", unless Anthropic needs it to read the earlier calls.
            submit = [_SUBMIT] if any(isinstance(message, ChatMessageTool) for message in messages) else []
            tools = self.providers_tools or submit
            choice: ToolChoice = "auto" if strict or self.providers_tools else "none"
            try:
                return await request(self.model, messages, tools, choice)
            except RefusedError as refusal:
                del requests[0]
                if refusal.kind is Refusal.UNREADABLE_CALLS:
                    self.refusal = refusal
                    break
                if refusal.kind is Refusal.FILTER and not self.filtered:
                    self.refusal = refusal
                    requests[:] = await self._requests() if requests else []
                elif refusal.kind is not Refusal.FILTER and not requests:
                    if not self.refusal and not any(message.role == "assistant" for message in messages):
                        await raise_if_fault(refusal, self.model, messages, tools, first=True)
                    await require_emptied_accepted(self.model, messages, tools, choice)
                    self.refusal = self.refusal or refusal
        return None

    async def _requests(self) -> list[tuple[list[ChatMessage], bool]]:
        """Ever smaller histories, and whether each is shaped for a strict server, such as Bedrock."""
        question = await trim_messages(self.history, preserve=0)
        if len(question) == len(self.history):
            return [(question, False)]
        histories = list(self._cut_down())
        draft = last_table(self.history)
        notes = [ChatMessageUser(content=f"The last table that you wrote:\n\n{draft}")] if draft else []
        # Bedrock wants a tool to call, and the speakers to take turns. So does a gateway to it.
        ways = (True,) if ModelName(self.model).api == "bedrock" else (False, True)
        if self.filtered:
            return [(histories[0], ways[0]), ([*question, *notes], ways[0])]
        if len(end := await trim_messages(histories[-1], preserve=0.3)) > len(question):
            histories.append([*end, *notes])
        # Never the question alone. A provider that takes nothing else is at fault, and a model that
        # answered it from memory would be scored.
        smallest = [([*emptied(self.history), *notes], way) for way in ways]
        return [*((history, way) for way in ways for history in histories), *smallest]

    def _cut_down(self) -> Iterator[list[ChatMessage]]:
        shares = {
            # A request that barely fits would leave no room for the answer.
            Refusal.OVERFLOW: [*_ALL_CUT, *_LATEST_GONE[1:]],
            # Each of these refusals is paid for, and the model may simply be unwilling.
            Refusal.FILTER: _LATEST_GONE[:1],
            Refusal.UNEXPLAINED: [*_LATEST_CUT, *_ALL_CUT, *_LATEST_GONE],
            None: [(1, 1), *_LATEST_CUT, *_ALL_CUT, *_LATEST_GONE],
        }
        replies = [n for n, message in enumerate(self.history) if isinstance(message, ChatMessageAssistant)]
        latest, seen = max(replies, default=0), set()
        for earlier, last in shares.get(self.refusal.kind if self.refusal else None, shares[None]):
            history = [_shortened(m, earlier if n < latest else last) for n, m in enumerate(self.history)]
            if (lengths := tuple(len(message.text) for message in history)) not in seen:
                seen.add(lengths)
                yield history


def says_nothing(output: ModelOutput) -> bool:
    """Whether it is all reasoning, say, or a call that the provider dropped."""
    if output.message.tool_calls:
        return False
    # Inspect puts an apology in place of Gemini's malformed call.
    malformed = finish_of(output) is Finish.MALFORMED_CALL and not last_table([output.message])
    return malformed or not written(output.message)


def _is_unfinished(messages: Sequence[ChatMessage]) -> bool:
    """Whether the last reply that has any text was cut off."""
    return next((is_cut_off(message) for message in reversed(messages) if written(message)), False)


def is_cut_submission(output: ModelOutput) -> bool:
    """Providers send such a call as broken JSON or without its argument, and not all say that it was cut."""
    cut_off = finish_of(output) in (Finish.OUTPUT_LIMIT, Finish.BROKEN)
    return any(
        call.function == SUBMIT and (cut_off or call.parse_error or not call.arguments)
        for call in output.message.tool_calls or []
    )


def not_run(output: ModelOutput) -> list[ChatMessage]:
    """The results that providers require for a reply's calls."""
    return [
        ChatMessageTool(content=_CALL_CUT_OFF, tool_call_id=call.id, function=call.function)
        for call in output.message.tool_calls or []
    ]


def _taking_turns(messages: list[ChatMessage]) -> Iterator[ChatMessage]:
    """With a reply before each of the user's messages that follows another, or a tool's result.

    Without one, Mistral's models refuse the request. For Bedrock, Inspect would move our words into the
    result, where a model may take them for a page's.
    """
    for message, following in zip(messages, [*messages[1:], None], strict=True):
        yield message
        if message.role in ("tool", "user") and isinstance(following, ChatMessageUser):
            yield ChatMessageAssistant(content="Noted.")


def _shortened(message: ChatMessage, share: float) -> ChatMessage:
    if share == 1 or not isinstance(message, ChatMessageTool):
        return message
    if not share:
        return rewritten(message, content=NOT_SHOWN, error=None)
    return rewritten(message, content=clip(message.text, max(200, int(len(message.text) * share))))


async def _submit(answer: str) -> str:
    return answer


_SUBMIT = ToolDef(_submit, SUBMIT, SUBMIT_DESCRIPTION, {"answer": "Submitted answer"})
