"""Runs a solver or an agent of the user's choice, such as `react()`, under the same rules as ours."""

from functools import partial
from typing import Any

from inspect_ai.log import transcript
from inspect_ai.model import (
    ChatMessage,
    ChatMessageTool,
    ChatMessageUser,
    GenerateConfig,
    Model,
    ModelOutput,
    get_model,
)
from inspect_ai.solver import Generate, Solver, TaskState, chain, solver
from inspect_ai.tool import ToolCall, ToolChoice
from inspect_ai.util import LimitExceededError, Store

from inspect_widesearch._inspect.models import Responder, intercepting
from inspect_widesearch._inspect.running import later_steps
from inspect_widesearch._inspect.self_check import require_solving_span, require_working_inspect
from inspect_widesearch.agents.answer_file import keep_answer_file
from inspect_widesearch.agents.fault_checks import raising_faults, request_step
from inspect_widesearch.agents.last_call import AS_PLAIN_TEXT, LastCall, is_cut_submission, not_run
from inspect_widesearch.agents.missing_tools import ToolCheck, tool_names
from inspect_widesearch.agents.request import RefusedError, request
from inspect_widesearch.agents.tool_source import TrialTools, trial_tools
from inspect_widesearch.tools.budget import trial_budget
from inspect_widesearch.transcript.ending import FAULT, STOP, FaultError, Refusal, record_fault
from inspect_widesearch.transcript.replies import SUBMIT, graded_texts, last_table
from inspect_widesearch.web.budget import OVER_BUDGET


@solver
def check_inspect() -> Solver:
    """Begin a task's setup by checking what only a real trial can show of Inspect, before any request."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        # The run's start has checked this too, unless the user replaced the task's `early_stopping`.
        require_working_inspect()
        require_solving_span(transcript().events)
        # This raises an error if the steps cannot be found.
        later_steps()
        return state

    return solve


@solver
def fault_rules(on_overflow: str, answer_file: str | None = None) -> Solver:
    """End a task's setup by running the user's solver from here, so that its requests and errors are seen.

    Setting `completed` afterwards keeps Inspect from running the solver a second time. Our own agents apply
    the rules themselves, so they are left to Inspect unless an answer file must be read when they end.
    """

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        tools = TrialTools(list(state.tools))
        trial_tools.set(tools)
        steps = later_steps()
        custom = not all(step.__module__.startswith("inspect_widesearch.") for step in steps)
        if not custom and not answer_file:
            return state
        model = get_model()
        tool_check = ToolCheck(tools, steps)
        requests = CustomRequests(model, state.store, on_overflow, tool_check)
        try:
            async with raising_faults(state.store, custom):
                try:
                    with intercepting(model, requests.respond):
                        state = await chain(steps)(state, generate)
                finally:
                    # An agent that was given a model of its own sends no request through `respond`.
                    tool_check.require_tools_were_offered()
        finally:
            if answer_file:
                await keep_answer_file(answer_file, state.store)
        state.completed = True
        return state

    return solve


class CustomRequests:
    """Handles the requests that the user's agent makes to the model under test, in one trial.

    It may add requests of its own, such as for a final answer. Those appear in the transcript, and not among
    the agent's messages.
    """

    def __init__(self, model: Model, store: Store, on_overflow: str, tool_check: ToolCheck) -> None:
        self.model = model
        self.store = store
        self.on_overflow = on_overflow
        self.tool_check = tool_check
        self.has_replied = False
        self.refused_size: int | None = None
        """The length in characters of the last request if it was refused, or else None."""

    async def respond(
        self,
        input: str | list[ChatMessage],
        tools: Any = (),
        tool_choice: ToolChoice | None = None,
        config: GenerateConfig | None = None,
        *others: Any,
        **kwargs: Any,
    ) -> ModelOutput:
        """Stand in for `Model.generate`, whose arguments this takes."""
        messages: list[ChatMessage] = (
            [ChatMessageUser(content=input)] if isinstance(input, str) else list(input)
        )
        kwargs |= {"tool_choice": tool_choice, "config": config}
        kwargs |= dict(zip(("cache", "on_stream"), others, strict=False))
        # The agent has gone on, so the outcome of its previous request is not how the trial ended.
        for key in {STOP, FAULT} & set(self.store.keys()):
            self.store.delete(key)
        try:
            self.tool_check.require_tools(tools)
            if tools and _went_over_budget(messages):
                return await self._final_answer(messages, tools)
            # `request_step` finds out whether a refusal is the provider's fault, which is needed only once.
            step = partial(request_step, first=not self.has_replied)
            send: Responder = step if self.refused_size is None else request
            try:
                output = await send(self.model, messages, tools, **kwargs)
            except RefusedError as refusal:
                return await self._refused(messages, tools, refusal)
            self.has_replied = True
            self.refused_size = None
            return await self._whole_submission(messages, output) if is_cut_submission(output) else output
        except FaultError as fault:
            record_fault(self.store, fault.blame, str(fault))
            raise

    async def _final_answer(self, messages: list[ChatMessage], tools: Any) -> ModelOutput:
        """Ask the model for its answer without tools, and return that as a reply with which the agent ends.

        The trial is not ended from here, since the request may be that of a sub-agent with a lead to answer.
        """
        last_call = LastCall(self.model, messages)
        await last_call.ask()
        texts = graded_texts(last_call.exchange)
        answer = last_table(last_call.exchange) or (texts[0] if texts else "")
        if SUBMIT in tool_names(tools):
            return ModelOutput.for_tool_call(self.model.name, SUBMIT, {"answer": answer}, content="")
        return ModelOutput.from_content(self.model.name, answer or "I have no answer.")

    async def _refused(self, messages: list[ChatMessage], tools: Any, refusal: RefusedError) -> ModelOutput:
        """Ask the model for its final answer, and return the refusal as an output for the agent.

        The agent sees an overflow as Inspect reports one, so it may truncate its messages and go on.
        """
        size = sum(len(message.text) for message in messages)
        previous_size = self.refused_size
        # A request without tools is not one of the agent's steps. It may ask for a summary, for example.
        is_step = bool(tools)
        declined_the_question = refusal.kind is Refusal.FILTER and not self.has_replied
        if previous_size is None and is_step and not declined_the_question:
            await LastCall(self.model, messages, refusal).after_refusal(self.on_overflow)
        self.refused_size = size
        self.store.set(STOP, str(refusal.kind.stop))
        if refusal.output:
            return refusal.output
        # A refused request does not count as a turn, so nothing else would end an agent that repeats it.
        if previous_size is not None and size >= previous_size:
            raise LimitExceededError("custom", value=size, limit=previous_size, message=str(refusal))
        return ModelOutput.from_content(self.model.name, refusal.words, "model_length")

    async def _whole_submission(self, messages: list[ChatMessage], output: ModelOutput) -> ModelOutput:
        """Fix a `submit` call that was cut off: ask for the table as plain text, and put it in the call."""
        last_call = LastCall(self.model, [*messages, output.message, *not_run(output)])
        await last_call.ask(AS_PLAIN_TEXT)
        if table := last_table(last_call.exchange):
            calls = output.message.tool_calls or []
            for place, call in enumerate(calls):
                if call.function == SUBMIT:
                    calls[place] = ToolCall(call.id, SUBMIT, {"answer": table})
        return output


def _went_over_budget(messages: list[ChatMessage]) -> bool:
    """Return whether a call in the conversation's last step was refused because the budget was spent."""
    budget = trial_budget.get()
    if budget is None or not budget.spent:
        return False
    for message in reversed(messages):
        if message.role == "assistant":
            break
        # A bridged agent hands the error back as the result's text.
        if isinstance(message, ChatMessageTool) and OVER_BUDGET in f"{message.error} {message.text}":
            return True
    return False
