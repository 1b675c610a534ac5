"""Keeps the trials of an agent from elsewhere, such as `react()`, that a provider's refusal would lose."""

from typing import Any

from inspect_ai.model import ChatMessage, ModelOutput
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolCall
from inspect_ai.util import LimitExceededError, Store

from inspect_widesearch.agents.last_call import AS_PLAIN_TEXT, LastCall, is_cut_submission, not_run
from inspect_widesearch.agents.replies import STOP, SUBMIT, best_table, said
from inspect_widesearch.agents.request import FILTERED, RefusedError, request
from inspect_widesearch.agents.stand_in import model_under_test, stand_in


@solver
def rescue(on_overflow: str) -> Solver:
    """A step of a task's setup. Our own agents put their stand-in in place of this one."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        stand_in(_Rescuer(state.store, on_overflow).respond)
        return state

    return solve


class _Rescuer:
    """What it asks of the model is in the transcript, where the scorer finds it, and not in the messages."""

    def __init__(self, store: Store, on_overflow: str) -> None:
        self.model, self.store, self.on_overflow = model_under_test(), store, on_overflow
        self.worked = False
        self.refused_size: int | None = None
        """The characters of the last request, if that was refused."""

    async def respond(
        self, input: str | list[ChatMessage], tools: Any = (), *args: Any, **kwargs: Any
    ) -> ModelOutput:
        # A call without tools is no step of an agent's, but a summary, say.
        if isinstance(input, str) or not tools:
            return await self.model.generate(input, tools, *args, **kwargs)
        if STOP in self.store:
            self.store.delete(STOP)
        try:
            output = await request(self.model, input, tools, *args, **kwargs)
        except RefusedError as refusal:
            return await self._refused(list(input), refusal)
        self.worked, self.refused_size = True, None
        return await self._whole_submission(list(input), output) if is_cut_submission(output) else output

    async def _refused(self, messages: list[ChatMessage], refusal: RefusedError) -> ModelOutput:
        """Get an answer while we can. Then the agent hears of an overflow, and may truncate and go on."""
        if not self.worked and refusal.stop != FILTERED:
            raise refusal
        size, before = sum(len(message.text) for message in messages), self.refused_size
        self.refused_size = size
        if self.worked and before is None:
            await LastCall(self.model, messages, refusal).after_refusal(self.on_overflow)
        self.store.set(STOP, refusal.stop)
        # A refused request is no turn, so nothing else would end an agent that keeps sending it.
        if not refusal.output and before is not None and size >= before:
            raise LimitExceededError("custom", value=size, limit=before, message=str(refusal))
        return refusal.output or ModelOutput.from_content(self.model.name, refusal.words, "model_length")

    async def _whole_submission(self, messages: list[ChatMessage], output: ModelOutput) -> ModelOutput:
        """The same call, with the table that the model then wrote as plain text."""
        call = LastCall(self.model, [*messages, output.message, *not_run(output)])
        await call.ask(AS_PLAIN_TEXT)
        if table := best_table(said(call.exchange)):
            calls = output.message.tool_calls or []
            calls[:] = [
                ToolCall(c.id, SUBMIT, {"answer": table}) if c.function == SUBMIT else c for c in calls
            ]
        return output
