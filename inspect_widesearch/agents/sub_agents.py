"""Builds `create_sub_agents`, the tool with which the multi-agent baseline hands out parts of its task."""

import json
from dataclasses import dataclass, replace
from functools import partial

import anyio
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessage, ChatMessageSystem, ChatMessageUser, get_model, model_roles
from inspect_ai.solver import Generate, TaskState
from inspect_ai.tool import Tool, ToolDef, ToolError
from inspect_ai.util import Store, span, suspend_turn_limit
from pydantic import BaseModel, Field

from inspect_widesearch._util.concurrency import together
from inspect_widesearch._util.credentials import describe
from inspect_widesearch._util.options import Options, count, option
from inspect_widesearch.agents.loop import Conversation, Policy
from inspect_widesearch.tools.budget import trial_budget
from inspect_widesearch.tools.output import clip
from inspect_widesearch.tools.schema import portable
from inspect_widesearch.transcript.ending import (
    FAILED_SUB_AGENTS,
    Blame,
    FaultError,
    Stop,
    blame_for_sub_agent,
)
from inspect_widesearch.transcript.replies import Finish, finish_of, texts_by_reply

ROLE = "sub_agent"
RESPONSE_CHARACTERS = 120_000
"""All the responses to one call may have this many characters together."""
CHARACTERS_EACH = 4_000
"""A call for more than 30 sub-agents may instead have this many characters for each."""

_SHARED_BUDGET = "Other agents draw on the same calls."


class SubAgent(BaseModel):
    prompt: str = Field(description="The whole task. The sub-agent sees nothing else.")
    index: int = Field(description="A number of your choice, by which you know its response.")


@dataclass(frozen=True)
class Delegation(Options):
    max_sub_agents: int = option(20, "Sub-agents for each trial of the `multi` agent, in all.", count)
    sub_agent_steps: int | None = option(None, "Each sub-agent's model calls; by default `max_steps`.", count)
    sub_agents_at_once: int = option(4, "Sub-agents of one trial that work at the same time.", count)


def sub_agents_tool(
    state: TaskState, generate: Generate, system_prompt: str, lead: Policy, delegation: Delegation
) -> Tool:
    """Return the tool for one trial. Sub-agents get the tools that it has now, so they cannot delegate."""
    tools = list(state.tools)
    most = delegation.max_sub_agents
    at_once = delegation.sub_agents_at_once
    model = get_model(role=ROLE, required=True) if ROLE in model_roles() else get_model()
    policy = replace(lead, max_steps=delegation.sub_agent_steps or lead.max_steps)
    slots = anyio.Semaphore(at_once)
    budget = trial_budget.get()
    started = 0

    async def respond(request: SubAgent) -> str:
        async with slots:
            if budget and budget.spent:
                return "[Not started: no tool calls are left.]"
            return await work(request)

    async def work(request: SubAgent) -> str:
        prompt = request.prompt
        if budget:
            prompt += f"\n\n{budget.notice(state.metadata.get('language', 'en'))} {_SHARED_BUDGET}"
        messages: list[ChatMessage] = [
            ChatMessageSystem(content=system_prompt),
            ChatMessageUser(content=prompt),
        ]
        own = TaskState(state.model, state.sample_id, state.epoch, request.prompt, messages)
        conversation = Conversation(own, model, tools, policy, lead=False)
        async with span(f"sub-agent {request.index}", type="agent"):
            try:
                with suspend_turn_limit():
                    stop = await conversation.run(generate)
            except Exception as error:
                # A limit or a tool's error ends the trial, just as it would if the lead had met it.
                if not conversation.request_failed:
                    raise
                on_leads_model = str(model) == str(get_model())
                if blame_for_sub_agent(error, on_leads_model) is not Blame.MODEL:
                    raise _lost(state.store, describe(error)) from error
                transcript().info(f"Sub-agent {request.index} failed: {describe(error)}")
                stop = Stop.REQUEST_REJECTED
        words = _last_words(own.messages)
        if stop is Stop.PLAIN_TEXT and not words and finish_of(own.output) is Finish.UNSTATED:
            raise _lost(state.store, "its replies were empty, and the provider gave no reason.")
        return words if stop in (Stop.SUBMITTED, Stop.PLAIN_TEXT) else f"[Stopped early: {stop}]\n{words}"

    async def create_sub_agents(sub_agents: list[SubAgent]) -> str:
        nonlocal started
        if not sub_agents:
            raise ToolError("sub_agents is empty.")
        sub_agents = [SubAgent.model_validate(entry) for entry in sub_agents]  # `portable` hands on dicts.
        allowed = sub_agents[: most - started]
        started += len(allowed)
        responses = await together([partial(respond, request) for request in allowed])
        responses = _fit(responses, max(RESPONSE_CHARACTERS, CHARACTERS_EACH * len(responses)))
        responses += [f"[Not started: all {most} sub-agents are used.]"] * (len(sub_agents) - len(allowed))
        results = [
            {"index": request.index, "prompt": request.prompt, "response": response}
            for request, response in zip(sub_agents, responses, strict=True)
        ]
        return json.dumps(results, ensure_ascii=False) + (budget.note() if budget else "")

    description = (
        f"Give parts of the task to sub-agents, which have your other tools and {policy.max_steps} steps "
        f"each. {at_once} work at a time, and you may create {most} in all. Returns each one's response."
    )
    if budget:
        description += " This call does not count against your budget of tool calls, but theirs do."
    parameters = {"sub_agents": "One entry for each sub-agent."}
    return portable(ToolDef(create_sub_agents, "create_sub_agents", description, parameters, max_output=0))


def _last_words(messages: list[ChatMessage]) -> str:
    """Return what a sub-agent wrote in its last reply, and then what it submitted there."""
    replies = texts_by_reply(messages)
    if not replies:
        return ""
    return "\n\n".join(dict.fromkeys(text.graded for text in reversed(replies[-1])))


def _lost(store: Store, cause: str) -> FaultError:
    """Count a sub-agent that its provider failed, and return the error that ends the trial unscored.

    The lead's table would lack that sub-agent's rows through no fault of the model's.
    """
    store.set(FAILED_SUB_AGENTS, store.get(FAILED_SUB_AGENTS, 0) + 1)
    return FaultError(Blame.PROVIDER, f"A sub-agent was lost to its provider: {cause}")


def _fit(responses: list[str], room: int) -> list[str]:
    """Return the responses with the longest ones cut, just far enough for all to fit in `room` characters."""
    lengths = sorted(map(len, responses))
    for position, length in enumerate(lengths):
        share = room // (len(lengths) - position)
        if length > share:
            return [clip(response, share) for response in responses]
        room -= length
    return responses
