"""Runs Inspect's basic_agent so that it ends when it should, and with whatever answer it has."""

from dataclasses import dataclass
from typing import NoReturn

from inspect_ai.model import ChatMessage, ChatMessageUser, Model, ModelOutput
from inspect_ai.solver import Generate, TaskState, basic_agent
from inspect_ai.tool import Tool
from inspect_ai.util import LimitExceededError, suspend_turn_limit

from inspect_widesearch._inspect.agents import run_basic_agent
from inspect_widesearch._util.options import Options, count, one_of, option
from inspect_widesearch.agents.continuation import is_table_full, should_continue
from inspect_widesearch.agents.fault_checks import request_step
from inspect_widesearch.agents.last_call import (
    AS_PLAIN_TEXT,
    CONTINUE,
    LastCall,
    is_cut_submission,
    not_run,
    says_nothing,
)
from inspect_widesearch.agents.memory import STRATEGIES, Memory
from inspect_widesearch.agents.request import RefusedError
from inspect_widesearch.catalog.prompts.loop import GO_ON, LAST_CALL, SUBMIT_DESCRIPTION, most_plain_replies
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import has_table
from inspect_widesearch.tools.budget import trial_budget
from inspect_widesearch.transcript.ending import Refusal, Stop
from inspect_widesearch.transcript.replies import graded_texts


def _threshold(name: str, value: object) -> None:
    is_share = isinstance(value, float) and 0 < value < 1
    is_tokens = isinstance(value, int) and value >= 1000
    if not is_share and not is_tokens:
        raise InputError(
            f"{name} must be a share of the context window, as 0.9, or at least 1000 tokens, not {value!r}."
        )


@dataclass(frozen=True)
class Policy(Options):
    """These options say how one agent is run, whether it is the lead or a sub-agent."""

    max_steps: int = option(50, "Model calls before the agent is asked for its answer.", count)
    on_overflow: str = option(
        "answer",
        "When the provider refuses the conversation: `answer` asks once more, `stop` grades what is written.",
        one_of("answer", "stop"),
    )
    compaction: str | None = option(
        None, f"One of Inspect's strategies for a full context: {', '.join(STRATEGIES)}.", one_of(*STRATEGIES)
    )
    compaction_threshold: float = option(
        0.9, "When to compact: a share of the context window, or a number of tokens.", _threshold
    )


class _Stopped(Exception):
    """This exception ends basic_agent, which by itself stops only for a submission."""

    def __init__(self, stop: Stop) -> None:
        self.stop = stop


class Conversation:
    """Runs one agent. basic_agent calls the tools, and takes each of the model's replies from this class."""

    def __init__(self, state: TaskState, model: Model, tools: list[Tool], policy: Policy, lead: bool) -> None:
        self.state = state
        self.model = model
        self.tools = tools
        self.policy = policy
        self.lead = lead
        strategy = None
        if policy.compaction:
            strategy = STRATEGIES[policy.compaction](threshold=policy.compaction_threshold)
        self.memory = Memory(model, state.messages, tools, strategy)
        self.steps = 0
        self.plain_replies = 0
        """The number of replies in a row, up to now, that had no tool call."""
        self.request_failed = False
        """Whether the error that ended the agent came from a request to its model, and not from a tool."""

    async def run(self, generate: Generate) -> Stop:
        """Work until the agent stops, and return how it stopped."""
        agent = basic_agent(
            init=[],
            # basic_agent's default of 50 messages would allow only 24 steps.
            message_limit=self.state.message_limit or 10**9,
            continue_message=GO_ON,
            submit_description=SUBMIT_DESCRIPTION,
        )
        # basic_agent adds `submit` to the state's tools, which a later solver should not find there.
        tools_before = list(self.state.tools)
        self.state.tools = list(self.tools)
        try:
            await run_basic_agent(agent, self.state, generate, self._respond)
        except _Stopped as stopped:
            return stopped.stop
        finally:
            self.state.tools = tools_before
        return Stop.SUBMITTED

    async def _respond(self) -> ModelOutput:
        try:
            return await self._step_or_stop()
        except Exception as error:
            self.request_failed = not isinstance(error, _Stopped | LimitExceededError)
            raise

    async def _step_or_stop(self) -> ModelOutput:
        budget = trial_budget.get()
        if budget and budget.spent:
            await self._last_call(Stop.MAX_CALLS)
        if self.steps >= self.policy.max_steps:
            await self._last_call(Stop.MAX_STEPS)
        try:
            return await self._step()
        except RefusedError as refusal:
            if self.steps or refusal.kind is not Refusal.FILTER or not refusal.output:
                await self._last_call(refusal.kind.stop, refusal)
            # The model declined the question itself.
            self._keep(refusal.output)
            raise _Stopped(Stop.REFUSED) from None

    async def _step(self) -> ModelOutput:
        """Return the next reply for basic_agent to act on. All the parts of a cut-off reply are one step."""
        with suspend_turn_limit():
            await self.memory.compact()
        output = await self._reply()
        self.steps += 1
        while should_continue(self.state.messages, output):
            self._keep(output, ChatMessageUser(content=CONTINUE))
            with suspend_turn_limit():
                output = await self._reply()
        if is_table_full([*self.state.messages, output.message]):
            self._keep(output)
            raise _Stopped(Stop.PLAIN_TEXT)
        if is_cut_submission(output):
            self._keep(output, *not_run(output))
            await self._last_call(Stop.PLAIN_TEXT, words=AS_PLAIN_TEXT)
        if output.message.tool_calls:
            self.plain_replies = 0
            return output
        self.plain_replies += 1
        plain_texts = graded_texts([*self.state.messages, output.message])[: self.plain_replies]
        drafted = any(map(has_table, plain_texts))
        if not self.lead or self.plain_replies >= most_plain_replies(drafted):
            self._keep(output)
            if says_nothing(output) and not drafted:
                await self._last_call(Stop.PLAIN_TEXT)
            raise _Stopped(Stop.PLAIN_TEXT)
        if self.steps >= self.policy.max_steps:
            self._keep(output)
            await self._last_call(Stop.MAX_STEPS)
        return output

    async def _reply(self, may_compact: bool = True) -> ModelOutput:
        """Send the conversation. If it may have been refused for its size, compact it and try again."""
        sent = self.memory.to_send()
        is_trials_first = self.lead and self.steps == 0
        try:
            output = await request_step(self.model, sent, self.state.tools, first=is_trials_first)
        except RefusedError as refusal:
            # The provider's window may be smaller than Inspect believes, and so come before the threshold.
            may_be_too_long = self.steps > 0 and refusal.kind in (Refusal.OVERFLOW, Refusal.UNEXPLAINED)
            if not may_compact or not may_be_too_long:
                raise
            with suspend_turn_limit():
                if not await self.memory.compact(force=True):
                    raise
                return await self._reply(may_compact=False)
        await self.memory.record_usage(sent, output)
        return output

    def _keep(self, output: ModelOutput, *answers: ChatMessage) -> None:
        """Add a reply that basic_agent will not see to the conversation, with the messages that answer it."""
        self.state.output = output
        self.state.messages.extend([output.message, *answers])

    async def _last_call(
        self, stop: Stop, refusal: RefusedError | None = None, words: str = LAST_CALL
    ) -> NoReturn:
        """Ask the model for its answer, and then end the agent with `stop`."""
        call = LastCall(self.model, self.memory.to_send(), refusal)
        try:
            if refusal:
                await call.after_refusal(self.policy.on_overflow)
            else:
                await call.ask(words)
        finally:
            if call.output:
                self.state.output = call.output
                self.state.messages.extend(call.exchange)
        raise _Stopped(Stop.REFUSED if call.filtered else stop)
