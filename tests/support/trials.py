"""One trial through a real provider's client, without the eval around it, which costs ten times as much."""

import asyncio
import contextvars
import os
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache
from unittest import mock

from inspect_ai._eval.task.generate import task_generate
from inspect_ai._eval.task.task import resolve_solver
from inspect_ai._sentinel._scope import sentinel_solving
from inspect_ai.dataset import Sample
from inspect_ai.event import ErrorEvent
from inspect_ai.log import EvalError
from inspect_ai.log._samples import active_sample
from inspect_ai.log._transcript import Transcript, init_transcript
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, GenerateConfig, ModelName, get_model
from inspect_ai.model._model import init_active_model, init_model_roles
from inspect_ai.solver import Plan, TaskState
from inspect_ai.tool import ToolDef
from inspect_ai.util import LimitExceededError, apply_limits, turn_limit
from inspect_ai.util._store import init_subtask_store

from inspect_widesearch import grade
from inspect_widesearch.agents import AgentOptions
from inspect_widesearch.agents.custom import fault_rules
from inspect_widesearch.agents.request import servers_that_parse_calls
from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.scoring.effort import measure_effort
from inspect_widesearch.tools.failures import FailedCallError, counted
from inspect_widesearch.tools.schema import portable
from inspect_widesearch.transcript import read_transcript
from inspect_widesearch.transcript.answer import choose_answer
from inspect_widesearch.transcript.ending import ending_of
from support.model_server import AGENT, calls, model_server
from support.runs import RIVERS

PAGES = {
    "first": f"Arle {'.' * 3900} Brenn",
    "second": f"forbidden {'.' * 11_000}",
    "numbers": " ".join(map(str, range(100_000, 101_101))),
}


def reads(page):
    return calls("read", page=page)


async def read(page: str) -> str:
    """Read a page.

    Args:
        page: Its name.
    """
    if page == "outage":
        raise ToolServiceError("Not enough credits")
    if page == "bug":
        raise KeyError(page)
    if page in ("http_403", "sandbox_killed"):
        raise FailedCallError("That failed.", page)
    return PAGES.get(page, page)


class _ExactJudge:
    async def align(self, values, reference):
        return {}

    async def match(self, pairs, criterion):
        return [False] * len(pairs)


@cache
def _row_f1(answer):
    return asyncio.run(grade(RIVERS, answer, _ExactJudge(), rules="official")).metrics["row_f1"]


@dataclass
class Trial:
    state: TaskState
    events: list
    requests: list
    """As the model's server got them."""
    error: Exception | None

    @property
    def transcript(self):
        return read_transcript(self.events, self.state.messages, self.state.store)

    @property
    def ending(self):
        return ending_of(self.transcript, self.state.store)

    @property
    def answer(self):
        return choose_answer(self.state, self.transcript, RIVERS)

    @property
    def effort(self):
        return measure_effort(self.transcript, self.state.store)

    @property
    def results(self):
        return [message.text for message in self.state.messages if message.role == "tool"]

    @property
    def outcome(self):
        """A scored trial's row F1 and stop, or whose fault an unscored one was."""
        # Only an error has a trial repeated.
        assert (self.error is None) == self.ending.scored, (self.error, self.ending)
        if not self.ending.scored:
            return self.ending.blame
        return _row_f1(self.answer), self.ending.stop


def _active_sample(transcript):
    """react() runs only within one."""
    names = dict.fromkeys(["task", "log_location", "model", "eval_id", "sample_uuid"], "trial")
    limits = dict.fromkeys(f"{kind}_limit" for kind in ("message", "token", "cost", "time", "working"))
    sample = Sample(RIVERS.question, id=1)
    return active_sample(
        sample=sample, epoch=1, fails_on_error=False, transcript=transcript, **names, **limits
    )


class Trials(ExitStack):
    """Keeps one server, and one client for each model, for all the tests."""

    def __init__(self):
        super().__init__()
        self.server, self.runner = self.enter_context(model_server()), self.enter_context(asyncio.Runner())
        self.models = {}

    def __call__(self, model, respond=None, solver=None, *, limit=None, roles=None, settings=None, **options):
        """`model` is a provider's, whose server replies as `respond` does, or a scripted one."""
        self.server.agent, self.server.requests[AGENT] = respond, []
        servers_that_parse_calls.clear()
        with mock.patch.dict(os.environ, self.server.env):
            roles = {role: self.model(name) for role, name in (roles or {}).items()}
            config = GenerateConfig(max_retries=0, **settings or {})
            work = self._run(self.model(model), solver, AgentOptions(**options), limit, roles, config)
            # `Runner.run` builds the repr of its result, which is the whole transcript.
            loop = self.runner.get_loop()
            return loop.run_until_complete(loop.create_task(work, context=contextvars.Context()))

    def model(self, name):
        if isinstance(name, str) and name not in self.models:
            self.models[name] = get_model(name, memoize=False)
        return self.models[name] if isinstance(name, str) else name

    async def _run(self, model, solver, options, limit, roles, config):
        init_active_model(model, config)
        init_model_roles(roles)
        init_transcript(transcript := Transcript(log_model_api=False))
        messages = [ChatMessageSystem(content="Be thorough."), ChatMessageUser(content=RIVERS.question)]
        state = TaskState(ModelName(model), 1, 1, RIVERS.question, messages, message_limit=10**6)
        init_subtask_store(state.store)
        state.tools = [portable(counted(ToolDef(read), state.store, True))] if options.has_tools else []

        async def generate(state, tool_calls="loop", **kwargs):
            return await task_generate(model, state, tool_calls, False, config.merge(kwargs))

        steps = [fault_rules(options.on_overflow), resolve_solver(solver or options.solver("builtin"))]
        limits = [turn_limit(options.max_steps), *filter(None, [limit])]
        failure = None
        try:
            async with _active_sample(transcript):
                with suppress(LimitExceededError), sentinel_solving(), apply_limits(limits):
                    await Plan(steps, internal=True)(state, generate)
        except Exception as error:
            failure = error
            transcript._event(
                ErrorEvent(error=EvalError(message=repr(error), traceback="", traceback_ansi=""))
            )
        return Trial(state, list(transcript.events), self.server.requests[AGENT], failure)
