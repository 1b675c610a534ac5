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
    model_origin,
    trim_messages,
)
from inspect_ai.tool import Tool, ToolChoice, ToolDef
from inspect_ai.util import suspend_turn_limit

from inspect_widesearch.agents.replies import SUBMIT, best_table, is_cut_off, said
from inspect_widesearch.agents.request import FILTERED, OVERFLOW, REJECTED, RefusedError, request
from inspect_widesearch.tools.output import clip

SUBMIT_DESCRIPTION = "End the task. `answer` is your whole final answer, in the format that was asked for."
CONTINUE = (
    "Your reply was cut off at the output limit. Go on with it as plain text, with no introduction and "
    "without repeating what you wrote. If it stopped inside a row, begin with that row again."
)
MOST_PARTS = 100
"""A reply is continued this many times at most."""

LAST_CALL = (
    "You can use no more tools. Write your final answer now, in full, from what you have found so far, "
    "in the language and format that were asked for."
)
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

        Raises RefusedError if the provider accepts no request at all, which is a fault.
        """
        self.exchange += [ChatMessageUser(content=words)] if words else []
        requests, asked_for_text = await self._requests(), False
        with suspend_turn_limit():
            while output := await self._first_accepted(requests):
                self.output = output
                self.exchange.append(output.message)
                if is_cut_submission(output) and not asked_for_text:
                    self.exchange += [*not_run(output), ChatMessageUser(content=AS_PLAIN_TEXT)]
                    asked_for_text = True
                elif goes_on(self.exchange):
                    self.exchange.append(ChatMessageUser(content=CONTINUE))
                else:
                    return

    async def after_refusal(self, on_overflow: str) -> None:
        if on_overflow == "answer":
            await self.ask()
        elif self.refusal and self.refusal.stop == REJECTED:
            # An empty account is a 400 too. The conversation was to blame only if the question alone passes.
            probe = ChatMessageUser(content="Do not answer that yet. Reply with the one word OK.")
            messages = list(_taking_turns([*await trim_messages(self.history, preserve=0), probe]))
            with suspend_turn_limit(), model_origin("helper"):
                await request(self.model, messages)

    async def _first_accepted(self, requests: list[tuple[list[ChatMessage], bool]]) -> ModelOutput | None:
        while requests:
            history, strict = requests[0]
            messages = [*history, *self.exchange]
            if strict:
                messages = list(_taking_turns(messages))
            # Inspect leaves a tool out under "none", unless Anthropic needs it to read the earlier calls.
            tools = [_SUBMIT] if any(isinstance(message, ChatMessageTool) for message in messages) else []
            choice: ToolChoice = "auto" if strict or self.providers_tools else "none"
            try:
                return await request(self.model, messages, self.providers_tools or tools, choice)
            except RefusedError as refusal:
                del requests[0]
                if refusal.stop != FILTERED and not requests:
                    raise
                if refusal.stop == FILTERED and not self.filtered:
                    self.refusal = refusal
                    requests[:] = await self._requests() if requests else []
        return None

    @property
    def filtered(self) -> bool:
        return self.refusal is not None and self.refusal.stop == FILTERED

    async def _requests(self) -> list[tuple[list[ChatMessage], bool]]:
        """Ever smaller histories, and whether each is shaped for a strict server, such as Bedrock."""
        question = await trim_messages(self.history, preserve=0)
        if len(question) == len(self.history):
            return [(question, False)]
        histories = list(self._cut_down())
        draft = best_table(said(self.history))
        notes = [ChatMessageUser(content=f"The last table that you wrote:\n\n{draft}")] if draft else []
        histories.append([*await trim_messages(histories[-1], preserve=0.3), *notes])
        # Bedrock wants a tool to call, and the speakers to take turns. So does a gateway to it.
        ways = (True,) if ModelName(self.model).api == "bedrock" else (False, True)
        if self.filtered:
            ways, histories = ways[:1], histories[:1]
        bare = [([*question, *notes], way) for way in ways]
        return [*((history, way) for way in ways for history in histories), *bare]

    def _cut_down(self) -> Iterator[list[ChatMessage]]:
        shares = {
            None: [(1, 1), *_LATEST_CUT, *_ALL_CUT, *_LATEST_GONE],
            # A request that barely fits would leave no room for the answer.
            OVERFLOW: [*_ALL_CUT, *_LATEST_GONE[1:]],
            # Each of these refusals is paid for, and the model may simply be unwilling.
            FILTERED: _LATEST_GONE[:1],
        }.get(self.refusal.stop if self.refusal else None, [*_LATEST_CUT, *_ALL_CUT, *_LATEST_GONE])
        replies = [n for n, message in enumerate(self.history) if isinstance(message, ChatMessageAssistant)]
        latest, seen = max(replies, default=0), set()
        for earlier, last in shares:
            history = [_shortened(m, earlier if n < latest else last) for n, m in enumerate(self.history)]
            if (lengths := tuple(len(message.text) for message in history)) not in seen:
                seen.add(lengths)
                yield history


def goes_on(messages: Sequence[ChatMessage]) -> bool:
    """Whether the last reply was cut off, and got further than the one before it."""
    replies = [message for message in messages if isinstance(message, ChatMessageAssistant)]
    if not replies or not is_cut_off(replies[-1]):
        return False
    parts = next((n for n, reply in enumerate(reversed(replies)) if not is_cut_off(reply)), len(replies))
    return parts < MOST_PARTS and _progress(replies[-parts:]) > _progress(replies[-parts:-1])


def _progress(parts: Sequence[ChatMessage]) -> int:
    """The length of the joined text, in which a line that is repeated counts once."""
    return sum(len(line) for text in said(parts)[:1] for line in set(text.split("\n")))


def is_cut_submission(output: ModelOutput) -> bool:
    """Providers send such a call as broken JSON or without its argument, and not all say that it was cut."""
    return any(
        call.function == SUBMIT
        and (output.stop_reason == "max_tokens" or call.parse_error or not call.arguments)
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
    text = clip(message.text, max(200, int(len(message.text) * share))) if share else "[Not shown]"
    # A changed message needs an id of its own, by which the log tells it from the original.
    left_out = {"id", "content"} if share else {"id", "content", "error"}
    return ChatMessageTool(**{k: v for k, v in vars(message).items() if k not in left_out}, content=text)


async def _submit(answer: str) -> str:
    return answer


_SUBMIT = ToolDef(_submit, SUBMIT, SUBMIT_DESCRIPTION, {"answer": "Submitted answer"})
