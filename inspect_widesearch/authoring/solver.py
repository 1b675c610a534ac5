"""Defines the solver that gets one step's reply from a model."""

from inspect_ai.agent import AgentPrompt, AgentState, AgentSubmit, react, run
from inspect_ai.model import Model, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolDef, ToolError

from inspect_widesearch._inspect.model_keys import hide_key_in_errors
from inspect_widesearch.authoring.draft import require_draft
from inspect_widesearch.authoring.steps import ROLES, Kind
from inspect_widesearch.authoring.topics import Topic
from inspect_widesearch.catalog.webs import frozen_web
from inspect_widesearch.errors import InputError
from inspect_widesearch.grading import has_table
from inspect_widesearch.grading.problem import column_name
from inspect_widesearch.web import Web

REPLY = "widesearch:reply"
"""A sample's store holds a usable reply under this key. Without one, the step is still to be done."""

SPARE_STEPS = 3
"""After `max_steps`, a model gets this many more calls to submit its answer and to correct it."""

_SYSTEM = "You are a careful researcher. Work without asking questions, and finish by calling submit()."
_FROZEN = (
    "The web here is a frozen archive, which your web tools read and bash does not. "
    "Use only facts that stand in its pages."
)
_TIME_IS_UP = "Your steps are used up. Call submit() now, with what you have."


@solver
def build_step(kind: Kind, max_steps: int, web: str | list[str] | None) -> Solver:
    frozen = frozen_web(web) if web else None

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        model = get_model(role=ROLES[kind], required=True)
        hide_key_in_errors(model)
        if kind == "recall":
            await _from_memory(state, model)
        else:
            await _until_usable(state, model, kind, max_steps, frozen)
        return state

    return solve


async def _from_memory(state: TaskState, model: Model) -> None:
    state.output = await model.generate(state.messages)
    state.messages.append(state.output.message)
    # "I do not know" is evidence about the model's memory. A reply that was cut off or withheld is not.
    if state.output.stop_reason in ("max_tokens", "model_length", "content_filter"):
        raise RuntimeError(f"The closed-book reply ended with `{state.output.stop_reason}`.")
    if not state.output.completion.strip():
        raise RuntimeError("The closed-book reply was empty.")
    state.store.set(REPLY, state.output.completion)


async def _until_usable(
    state: TaskState, model: Model, kind: Kind, max_steps: int, frozen: Web | None
) -> None:
    """Run an agent until it submits a usable answer. It is told what to correct in one that is not."""
    steps = 0
    fault = "nothing was submitted."

    async def submit(answer: str) -> str:
        nonlocal fault
        try:
            await _require_usable(kind, state, answer, frozen)
        except InputError as error:
            fault = str(error)
            raise ToolError(f"Correct this, and submit the whole answer again: {error}") from None
        state.store.set(REPLY, answer)
        return answer

    async def on_continue(agent: AgentState) -> bool | str:
        nonlocal steps
        steps += 1
        if steps < max_steps:
            return True
        return _TIME_IS_UP if steps < max_steps + SPARE_STEPS else False

    tool = ToolDef(
        submit, "submit", "Hand in your answer.", {"answer": "The whole answer, in the form asked for."}
    )
    agent = react(
        prompt=AgentPrompt(
            f"{_SYSTEM} {_FROZEN}" if frozen else _SYSTEM,
            handoff_prompt=None,
            assistant_prompt=None,
            submit_prompt=None,
        ),
        tools=state.tools,
        model=model,
        submit=AgentSubmit(tool=tool, answer_only=True, keep_in_messages=True),
        on_continue=on_continue,
        truncation="auto",
    )
    result = await run(agent, state.messages)
    state.messages, state.output = result.messages, result.output
    if REPLY not in state.store:
        raise RuntimeError(f"No usable answer after {steps} steps: {fault}")


async def _require_usable(kind: Kind, state: TaskState, answer: str, frozen: Web | None) -> None:
    if kind == "draft":
        await require_draft(Topic(**state.metadata["topic"]), answer, frozen)
    elif kind == "rewrite":
        if not answer.strip() or has_table(answer):
            raise InputError("the answer must be the request's text, without a table.")
    else:
        # If the verifier named its columns differently, its findings would count as disagreement.
        header = state.metadata["header"]
        if not has_table(answer) or any(column_name(label) not in column_name(answer) for label in header):
            raise InputError(f"the answer must hold a Markdown table with the header {' | '.join(header)}.")
