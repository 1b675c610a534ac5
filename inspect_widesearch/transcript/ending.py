"""Decides who caused a trial to end as it did, and so whether it is scored. No other module decides that.

What the model did is scored, however badly it went, since otherwise its worst trials would leave the mean.
Any other failure is a fault: the trial ends in an error, is unscored, and `inspect eval-retry` repeats it.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

import httpx
from inspect_ai.tool import ToolError
from inspect_ai.util import LimitExceededError, Store

from inspect_widesearch.errors import ToolServiceError
from inspect_widesearch.tools.budget import budget_is_spent
from inspect_widesearch.tools.use import ToolUse, read_tool_use
from inspect_widesearch.transcript.record import Transcript
from inspect_widesearch.transcript.replies import (
    SUBMIT,
    Finish,
    finish_of,
    is_blank,
    is_written_call,
    last_table,
    provider_reason,
    sendable,
)
from inspect_widesearch.web.errors import is_agents_mistake

# These four are keys in a sample's store.
STOP = "widesearch:stop"
"""Holds the agent's `Stop`, where the transcript alone would not tell it."""
FAULT = "widesearch:fault"
"""Holds the blame and the cause of a `FaultError`, since an agent may have caught the error itself."""
FAILED_SUB_AGENTS = "widesearch:failed_sub_agents"
"""Holds the number of sub-agents that were lost to their provider."""
CALLS_ARRIVE = "widesearch:calls_arrive"
"""Holds the models that wrote their calls as text in this trial, though their server can parse calls."""

# Most providers pass on a tool call that is cut off or is not JSON. Anthropic's client, Bedrock, Groq, Ollama
# and llama.cpp fail with one of these errors instead, and so does any client for an integer of 5,000 digits.
UNREADABLE_CALL = re.compile(
    "Unable to parse tool parameter JSON|invalid sequence as part of ToolUse|tool_use_failed"
    "|error parsing tool call|Failed to parse tool call arguments|for integer string conversion"
)
_ABOUT_SIZE = re.compile("too (long|large)|length|tokens", re.I)


class Blame(StrEnum):
    """Who caused a trial's end. Only a trial that is blamed on the model is scored."""

    MODEL = "model"
    """The model under test, or the agent around it, caused the end."""
    PROVIDER = "provider"
    SERVICE = "service"
    """The sandbox failed, or a service behind a tool did."""
    SETUP = "setup"
    """The model's server, the agent or the sandbox is set up wrongly, so no later trial can fare better."""
    OTHER = "other"
    """Any other error occurred, such as a bug in Inspect or in this package."""


class Stop(StrEnum):
    """How the agent stopped. The values are in logs and in the names of metrics."""

    SUBMITTED = "submitted"
    PLAIN_TEXT = "plain_text"
    MAX_STEPS = "max_steps"
    MAX_CALLS = "max_calls"
    CONTEXT_OVERFLOW = "context_overflow"
    REQUEST_REJECTED = "request_rejected"
    REFUSED = "refused"
    TOKEN_LIMIT = "token_limit"
    COST_LIMIT = "cost_limit"
    MESSAGE_LIMIT = "message_limit"
    TURN_LIMIT = "turn_limit"
    CUSTOM_LIMIT = "custom_limit"
    INTERRUPTED = "interrupted"
    AGENT_ERROR = "agent_error"
    ERROR = "error"

    @classmethod
    def named(cls, name: str) -> "Stop":
        """Return the stop of this name. Inspect's other limits, such as `time_limit`, are INTERRUPTED."""
        return next((stop for stop in cls if stop == name), cls.INTERRUPTED)


class Refusal(Enum):
    """Why a request brought no reply."""

    OVERFLOW = auto()
    FILTER = auto()
    UNREADABLE_CALLS = auto()
    UNEXPLAINED = auto()
    """We do not know the provider's message. It may mean an overflow, a filter, no credit or a bug."""

    @property
    def stop(self) -> Stop:
        stops = {Refusal.OVERFLOW: Stop.CONTEXT_OVERFLOW, Refusal.FILTER: Stop.REFUSED}
        return stops.get(self, Stop.REQUEST_REJECTED)


@dataclass(frozen=True)
class Ending:
    """How a trial ended, and who caused that."""

    stop: Stop | None
    """How the agent stopped, or None if no model was called, as for an answer that was made elsewhere."""
    blame: Blame = Blame.MODEL
    cause: str = ""
    """What failed, in the words of whoever said so."""

    @property
    def scored(self) -> bool:
        return self.blame is Blame.MODEL


class FaultError(RuntimeError):
    """This error ends a trial that is not to be scored."""

    def __init__(self, blame: Blame, cause: str, refusal: Refusal | None = None) -> None:
        super().__init__(cause)
        self.blame = blame
        self.refusal = refusal


def ending_of(trial: Transcript, store: Store) -> Ending:
    """Return how a trial ended. The trial may have ended just now, or be read from a log."""
    stop = Stop.named(store.get(STOP)) if STOP in store else _stop_in(trial)
    # An agent may have caught the tool's error.
    for use in read_tool_use(store).values():
        if use.outage:
            return Ending(Stop.ERROR, Blame.SERVICE, use.outage)
    if fault := recorded_fault(store):
        return fault
    if trial.error:
        blame = Blame.PROVIDER if _failed_request(trial) else Blame.OTHER
        return Ending(Stop.ERROR, blame, trial.error[-1000:])
    if failure := _provider_failure(trial, stop):
        return Ending(Stop.ERROR, Blame.PROVIDER, provider_failing(failure))
    # An older release went on without a lost sub-agent, and recorded only this count.
    if lost := store.get(FAILED_SUB_AGENTS):
        return Ending(Stop.ERROR, Blame.PROVIDER, f"Sub-agents that were lost to their provider: {lost}.")
    if models := models_without_parser(trial, store):
        return Ending(Stop.ERROR, Blame.SETUP, _no_parser(models[0]))
    if stop in (Stop.SUBMITTED, Stop.PLAIN_TEXT) and budget_is_spent(store):
        return Ending(Stop.MAX_CALLS)
    return Ending(stop)


def ending_by(error: Exception, trial: Transcript, custom: bool, killed_container: bool) -> Ending:
    """Return the ending that an error brings about as it leaves an agent.

    Args:
        error: The error that the agent raised or let through.
        trial: The trial so far.
        custom: Whether the agent is the user's own, so that its code is under test too.
        killed_container: Whether the sandbox was stopped from inside, as by a command-line agent's own shell.
    """
    if isinstance(error, FaultError):
        return Ending(Stop.ERROR, error.blame, str(error))
    if isinstance(error, ToolServiceError):
        return Ending(Stop.ERROR, Blame.SERVICE, str(error))
    if failure := _failed_request(trial):
        return Ending(Stop.ERROR, Blame.PROVIDER, provider_failing(failure))
    # An agent's own error, such as the OpenAI Agents SDK's MaxTurnsExceeded, is scored. But an agent that
    # never got a reply was never tested.
    if custom and trial.replies and (killed_container or not _is_from_outside(error, trial)):
        return Ending(_limit_reached(trial) or Stop.AGENT_ERROR)
    return Ending(Stop.ERROR, Blame.OTHER, repr(error))


def blame_for_refusal(refusal: Refusal, smallest: bool) -> Blame | None:
    """Return who is to blame for a refused request, or None if only sending a smaller request can tell.

    `smallest` says that the request could not be smaller: it is the trial's first, or its contents have been
    taken out. A provider that refuses such a request is at fault, unless it names a filter or a bad call.
    """
    if refusal in (Refusal.FILTER, Refusal.UNREADABLE_CALLS):
        return Blame.MODEL
    if smallest:
        return Blame.PROVIDER
    return Blame.MODEL if refusal is Refusal.OVERFLOW else None


def blame_for_sub_agent(error: Exception, on_leads_model: bool) -> Blame:
    """Return who is to blame for a sub-agent whose request failed.

    The lead wrote the sub-agent's prompt, so the model is to blame if that prompt is too long. A refusal that
    only hints at size is believed if the sub-agent runs on the lead's model, which is known to work.
    """
    refusal = error.refusal if isinstance(error, FaultError) else None
    if refusal is Refusal.OVERFLOW:
        return Blame.MODEL
    if refusal and on_leads_model and _ABOUT_SIZE.search(str(error)):
        return Blame.MODEL
    return Blame.PROVIDER


def service_failures(tool: str, use: ToolUse) -> int:
    """Return how many of a tool's calls failed through no doing of the model's."""
    return sum(n for cause, n in use.failures.items() if not is_agents_mistake(tool, cause))


def web_worked(tools: Mapping[str, ToolUse]) -> bool | None:
    """Return whether any call to a web tool brought something.

    The result is None if the trial shows nothing about the web: it made no call, or all its calls failed by
    the agent's own mistakes. One trial that got nothing is scored. Only many in a row show that the
    web is down.
    """
    web = {name: use for name, use in tools.items() if use.web}
    if any(use.calls > use.empty + use.failed for use in web.values()):
        return True
    if any(use.empty or service_failures(name, use) for name, use in web.items()):
        return False
    return None


def models_without_parser(trial: Transcript, store: Store) -> list[str]:
    """Return the models that wrote tool calls as text, and from which no real tool call ever arrived."""
    parsed = set(store.get(CALLS_ARRIVE, []))
    for request in trial.requests:
        if request.output.choices and request.output.message.tool_calls:
            parsed.add(request.model)
    doubtful = (reply for reply in trial.replies if reply.model not in parsed)
    models = {reply.model for reply in doubtful if is_written_call(reply.output.message, reply.tools)}
    # If tools ran though no call arrived, the agent reads its model's calls from the text by itself.
    if read_tool_use(store) and not parsed:
        return []
    return sorted(models)


def record_fault(store: Store, blame: Blame, cause: str) -> None:
    store.set(FAULT, {"blame": blame.value, "cause": cause})


def recorded_fault(store: Store) -> Ending | None:
    fault = store.get(FAULT)
    return Ending(Stop.ERROR, Blame(fault["blame"]), fault["cause"]) if fault else None


def provider_failing(words: str) -> str:
    return f"The trial ended while the model's provider was failing: {words}"


def _no_parser(model: str) -> str:
    return (
        f"{model} writes its tool calls as text, and none arrives as a call, so no tool can run. Its server "
        "needs a parser for them: start vLLM with --enable-auto-tool-choice --tool-call-parser NAME, SGLang "
        "with --tool-call-parser NAME, or llama.cpp with --jinja and a chat template whose calls it reads. "
        "Or let Inspect write and read the calls: use the openai-api provider with -M emulate_tools=true."
    )


def _stop_in(trial: Transcript) -> Stop | None:
    """Work out from the transcript how an agent stopped that did not record it."""
    replies = trial.lead_replies
    if not replies:
        return None
    last = replies[-1].output
    if any(call.function == SUBMIT for call in sendable(last).message.tool_calls or []):
        return Stop.SUBMITTED
    if limit := _limit_reached(trial):
        return limit
    return Stop.REFUSED if finish_of(last) is Finish.FILTERED else Stop.PLAIN_TEXT


def _limit_reached(trial: Transcript) -> Stop | None:
    return Stop.named(f"{trial.limit}_limit") if trial.limit else None


def _failed_request(trial: Transcript) -> str | None:
    """Return the error of the last request to a model, or None if it had none or the model caused it."""
    finished = [request for request in trial.requests if not request.cancelled]
    error = finished[-1].error if finished else None
    return error[-500:] if error and not UNREADABLE_CALL.search(error) else None


def _provider_failure(trial: Transcript, stop: Stop | None) -> str | None:
    """Return how the provider was failing when a trial ended without an error, or None if it was not.

    For example, a time limit may end the trial while a request is being retried.
    """
    if stop in (Stop.SUBMITTED, Stop.REFUSED, Stop.CONTEXT_OVERFLOW, Stop.REQUEST_REJECTED):
        return None
    if failure := _failed_request(trial):
        return failure
    replies = [reply.output for reply in trial.lead_replies]
    if not replies:
        return None
    last = replies[-1]
    finish = finish_of(last)
    if finish is Finish.BROKEN:
        return f"a reply broke off with `{provider_reason(last)}`."
    # After a table, a blank reply with no reason may be a `submit` that a gateway dropped.
    if finish is Finish.UNSTATED and is_blank(last) and not last_table([r.message for r in replies]):
        return "an empty reply."
    return None


def _is_from_outside(error: BaseException, trial: Transcript) -> bool:
    """Return whether an error that left an agent came from a tool, the network or Inspect."""
    if isinstance(error, BaseExceptionGroup):
        return any(_is_from_outside(inner, trial) for inner in error.exceptions)
    # These are the agent's own: it let a failed tool call end it, missed a file that its model should have
    # written, or wrapped the error of a limit.
    if isinstance(error, ToolError | FileNotFoundError) or isinstance(error.__cause__, LimitExceededError):
        return False
    return (
        trial.last_step_crashed
        or isinstance(error, OSError | httpx.HTTPError | ToolServiceError | FaultError)
        or type(error).__module__.startswith("inspect_ai.")
        or bool(error.__cause__ and _is_from_outside(error.__cause__, trial))
    )
