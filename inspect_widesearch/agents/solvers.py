"""Our agents as solvers: the WideSearch paper's two baselines, and two that ask the model only once."""

from collections.abc import Awaitable, Callable
from functools import partial

from inspect_ai.model import ChatMessage, ChatMessageSystem, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool
from inspect_ai.util import LimitExceededError

from inspect_widesearch._inspect.models import intercepting
from inspect_widesearch._inspect.self_check import require_working_inspect
from inspect_widesearch._util.preflight import preflight
from inspect_widesearch.agents.fault_checks import raising_faults
from inspect_widesearch.agents.last_call import LastCall
from inspect_widesearch.agents.loop import Conversation, Policy
from inspect_widesearch.agents.sub_agents import Delegation, sub_agents_tool
from inspect_widesearch.agents.tool_source import trial_tools
from inspect_widesearch.catalog.prompts import load_prompts
from inspect_widesearch.catalog.prompts.loop import SEE_ABOVE
from inspect_widesearch.tools import native_search_tool
from inspect_widesearch.transcript.ending import STOP, Stop
from inspect_widesearch.transcript.replies import graded_texts, last_table


@solver
def system_prompt(agent: str = "single", prompts: str = "official") -> Solver:
    """Put the system prompt for the sample's language at the start of the conversation."""
    prompt_set = load_prompts(prompts)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.messages.insert(0, ChatMessageSystem(content=prompt_set.system_prompt(agent, _language(state))))
        return state

    return solve


@solver
def single_agent(
    max_steps: int = Policy.max_steps,
    on_overflow: str = Policy.on_overflow,
    compaction: str | None = Policy.compaction,
    compaction_threshold: float = Policy.compaction_threshold,
) -> Solver:
    """Run Inspect's basic_agent, with the prompt and the tools that earlier steps have set.

    The arguments are the tasks' options of the same names.
    """
    policy = Policy(max_steps, on_overflow, compaction, compaction_threshold)
    preflight(*policy.checks())

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        conversation = Conversation(state, get_model(), state.tools, policy, lead=True)
        return await _lead(state, partial(conversation.run, generate))

    return solve


@solver
def multi_agent(
    max_steps: int = Policy.max_steps,
    *,
    on_overflow: str = Policy.on_overflow,
    compaction: str | None = Policy.compaction,
    compaction_threshold: float = Policy.compaction_threshold,
    max_sub_agents: int = Delegation.max_sub_agents,
    sub_agent_steps: int | None = Delegation.sub_agent_steps,
    sub_agents_at_once: int = Delegation.sub_agents_at_once,
    prompts: str = "official",
) -> Solver:
    """Run `single_agent` with a tool that hands work to sub-agents. Their prompt comes from `prompts`."""
    policy = Policy(max_steps, on_overflow, compaction, compaction_threshold)
    delegation = Delegation(max_sub_agents, sub_agent_steps, sub_agents_at_once)
    preflight(*policy.checks(), *delegation.checks())
    prompt_set = load_prompts(prompts)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        prompt = prompt_set.system_prompt("single", _language(state))
        tools = [*state.tools, sub_agents_tool(state, generate, prompt, policy, delegation)]
        conversation = Conversation(state, get_model(), tools, policy, lead=True)
        return await _lead(state, partial(conversation.run, generate))

    return solve


@solver
def closed_book() -> Solver:
    """Ask the model once, without tools. A reply that is cut off is continued."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        return await _lead(state, partial(_one_reply, state, []))

    return solve


@solver
def hosted(native_search: bool = False, search_locale: str | None = None, block_leaks: bool = True) -> Solver:
    """Ask a service that does its own research, such as a deep research model, once.

    Some of these services search only if their own search is offered as a tool, which `native_search` does.
    """

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        locale = search_locale or state.metadata.get("language")
        tools = [native_search_tool(locale, block_leaks)] if native_search else []
        return await _lead(state, partial(_one_reply, state, tools))

    return solve


async def _one_reply(state: TaskState, providers_tools: list[Tool]) -> Stop:
    call = LastCall(get_model(), list(state.messages), providers_tools=providers_tools)
    try:
        await call.ask(None)
    finally:
        if call.output:
            state.output = call.output
        elif call.refusal and call.refusal.output:
            state.output = call.refusal.output
        state.messages.extend(call.exchange)
    return call.refusal.kind.stop if call.refusal and not call.output else Stop.PLAIN_TEXT


async def _lead(state: TaskState, work: Callable[[], Awaitable[Stop]]) -> TaskState:
    """Run the work of one of our agents, and record its answer and how it stopped, however it ends."""
    # In a task of the user's, nothing has made this check yet.
    require_working_inspect()
    # If our agent is a step of the user's solver, `fault_rules` must not handle its requests a second time.
    with intercepting(get_model(), None):
        async with raising_faults(state.store, custom=False):
            # A time limit or Ctrl-C arrives as a cancellation, which neither `except` clause catches.
            stop = Stop.INTERRUPTED
            try:
                stop = await work()
            except LimitExceededError as error:
                stop = Stop.named(f"{error.type}_limit")
                raise
            except Exception:
                stop = Stop.ERROR
                raise
            finally:
                state.store.set(STOP, str(stop))
                state.output.completion = _answer(state.messages) or state.output.completion
    return state


def _answer(messages: list[ChatMessage]) -> str | None:
    """Return the completion for a scorer: the last table in our tasks, or the last words in any other."""
    if trial_tools.get() is not None:
        return last_table(messages)
    return next((text for text in graded_texts(messages) if text.strip(' ."').lower() != SEE_ABOVE), None)


def _language(state: TaskState) -> str:
    return str(state.metadata.get("language", "en"))
